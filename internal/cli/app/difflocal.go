package app

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
)

// diffLocal has the API render local files, and compares the result with what it tells of the app's objects.
func (g *group) diffLocal(ctx context.Context, app *argo.Application, local localFiles) (*rpc.Diff, error) {
	sources := app.Spec.AllSources()
	if len(sources) != 1 || sources[0].Chart != "" {
		return nil, fmt.Errorf("--local stands in only for an app's one source, and not for a chart of a Helm repository; in a clone, use: moor plan %s", refOf(app))
	}
	packed, err := local.pack(ctx, sources[0].Path)
	if err != nil {
		return nil, fmt.Errorf("--local: %w", err)
	}
	rendered, err := rpc.GetManifestsWithFiles.Call(ctx, g.conn, []*rpc.ManifestUpload{
		{Query: &rpc.ManifestUploadQuery{Name: app.Name, AppNamespace: app.Namespace, Checksum: fmt.Sprintf("%x", sha256.Sum256(packed))}},
		{Chunk: &rpc.FileChunk{Chunk: packed}},
	})
	if err != nil {
		return nil, fmt.Errorf("--local: %w", err)
	}
	managed, err := rpc.ManagedResources.Call(ctx, g.conn, &rpc.ResourcesQuery{ApplicationName: app.Name, AppNamespace: app.Namespace})
	if err != nil {
		return nil, err
	}
	var states []string
	for _, item := range managed.Items {
		states = append(states, item.NormalizedLiveState)
	}
	live, err := byKey(states)
	if err != nil {
		return nil, err
	}
	wanted, err := byKey(rendered.Manifests)
	if err != nil {
		return nil, err
	}
	// The namespace that Moor creates for an app is in no file.
	own := manifest.Key{Kind: "Namespace", Name: app.Spec.Destination.Namespace}
	if policy := app.Spec.SyncPolicy; wanted[own] == nil && policy != nil && policy.ManagedNamespaceMetadata != nil {
		delete(live, own)
	}
	for key := range wanted {
		if key.GroupKind() == manifest.SecretKind && live[key] != nil {
			g.note("The local values of Secrets are not compared; 'moor plan %s' compares them", refOf(app))
			break
		}
	}
	return &rpc.Diff{Objects: differences(live, wanted)}, nil
}

// byKey reads objects in JSON. It leaves out nulls and hooks, and the record of the last apply.
func byKey(texts []string) (map[manifest.Key]map[string]any, error) {
	objects := map[manifest.Key]map[string]any{}
	for _, text := range texts {
		var o unstructured.Unstructured
		if err := kjson.Unmarshal([]byte(cmp.Or(text, "null")), &o.Object); err != nil {
			return nil, fmt.Errorf("an object in the API's reply: %w", err)
		}
		if o.Object != nil && !manifest.Marks(o.GetAnnotations()).IsHook() {
			unstructured.RemoveNestedField(o.Object, "metadata", "annotations", manifest.LastApplied)
			if len(o.GetAnnotations()) == 0 {
				o.SetAnnotations(nil)
			}
			objects[manifest.Key{Group: o.GroupVersionKind().Group, Kind: o.GetKind(), Namespace: o.GetNamespace(), Name: o.GetName()}] = o.Object
		}
	}
	return objects, nil
}

func differences(live, wanted map[manifest.Key]map[string]any) (objects []rpc.ObjectDiff) {
	for key, body := range wanted {
		if live[key] == nil {
			objects = append(objects, rpc.ObjectDiff{Key: key, State: rpc.DiffMissing, Object: body})
		} else if fields := changedFields("", live[key], body); fields != nil {
			objects = append(objects, rpc.ObjectDiff{Key: key, State: rpc.DiffModified, Fields: fields})
		}
	}
	for key, body := range live {
		if wanted[key] == nil {
			objects = append(objects, rpc.ObjectDiff{Key: key, State: rpc.DiffExtra, Object: body})
		}
	}
	slices.SortFunc(objects, func(a, b rpc.ObjectDiff) int { return strings.Compare(a.String(), b.String()) })
	return objects
}

// changedFields descends into maps. A list is one field.
func changedFields(path string, live, wanted any) (fields []rpc.FieldDiff) {
	if reflect.DeepEqual(live, wanted) {
		return nil
	}
	before, _ := live.(map[string]any)
	after, _ := wanted.(map[string]any)
	if before == nil || after == nil {
		return []rpc.FieldDiff{{Path: strings.TrimPrefix(path, "."), Live: live, Git: wanted}}
	}
	both := maps.Clone(before)
	maps.Copy(both, after)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		fields = append(fields, changedFields(path+"."+name, before[name], after[name])...)
	}
	return fields
}

package plan

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/diff"
	"github.com/moorcd/moor/internal/manifest"
)

// ActionPatch returns the step in which a resource action sends a merge patch to a live item.
func ActionPatch(of *Item, patch json.RawMessage) (*Step, error) {
	return patchStep(of, patch, manifest.ActionManager)
}

func patchStep(of *Item, patch json.RawMessage, manager string) (*Step, error) {
	var after, fields map[string]any
	patched, err := jsonpatch.MergePatch(of.Live.JSON(), patch)
	if err == nil {
		err = kjson.Unmarshal(patched, &after)
	}
	if err == nil {
		err = kjson.Unmarshal(patch, &fields)
	}
	item := &Item{Key: of.Key, Resource: of.Resource, Live: of.Live}
	if err == nil {
		item.Desired, err = manifest.New(after, manifest.Origin{})
	}
	if err != nil {
		return nil, fmt.Errorf("%s: the patch: %w", of.Key, err)
	}
	if of.Desired != nil {
		item.Desired.SecretPaths = of.Desired.SecretPaths
	}
	item.Verdict.Changes = patchedFields(fields, "")
	s := &Step{Item: item, Verb: Update, Phase: argo.SyncPhaseSync}
	send := func(subresource string, body map[string]any) {
		manifest.SetField(body, string(of.Live.UID), "metadata", "uid")
		request := target{item, "Strict"}.patch(manager, encode(body))
		request.Path = strings.Replace(request.Path, "?", subresource+"?", 1)
		s.Requests = append(s.Requests, request)
	}
	if status, set := fields["status"]; set && of.Resource.HasStatus {
		delete(fields, "status")
		send("/status", map[string]any{"status": status})
	}
	if len(fields) > 0 {
		send("", fields)
	}
	return s, nil
}

// patchedFields names what a merge patch sets. The values are left out, as they may be secret.
func patchedFields(patch map[string]any, prefix string) (changes []diff.Change) {
	for _, name := range slices.Sorted(maps.Keys(patch)) {
		if inner, ok := patch[name].(map[string]any); ok && len(inner) > 0 {
			changes = append(changes, patchedFields(inner, prefix+name+".")...)
		} else {
			changes = append(changes, diff.Change{Path: prefix + name})
		}
	}
	return changes
}

// Discard returns the step that deletes an object which Moor has made for its own work.
func Discard(resource manifest.Resource, live *manifest.Live) *Step {
	item := &Item{Key: live.Key, Resource: resource, Live: live}
	return &Step{Item: item, Verb: Prune, Phase: argo.SyncPhaseSync, Requests: deletion(item, "background", false)}
}

// Publish returns the step that writes an object which Moor has worked out, over live if that is set.
func Publish(resource manifest.Resource, object *manifest.Object, live *manifest.Live) *Step {
	item := &Item{Key: object.Key, Resource: resource, Desired: object, Live: live}
	s, body := &Step{Item: item, Verb: Create, Phase: argo.SyncPhaseSync}, object.Body()
	if live != nil {
		before := live.Body()
		s.Verb, item.Verdict.Changes = Update, diff.Between(
			map[string]any{"apiVersion": before["apiVersion"], "kind": before["kind"], "data": before["data"]},
			map[string]any{"apiVersion": before["apiVersion"], "kind": before["kind"], "data": object.Body()["data"]})
		manifest.SetField(body, live.ResourceVersion, "metadata", "resourceVersion")
	}
	s.Requests = []manifest.Request{target{item, "Strict"}.apply(encode(body))}
	return s
}

// ActionCreate returns the step in which a resource action creates an object. It fails where the name is taken, and so replaces nothing.
func ActionCreate(resource manifest.Resource, object *manifest.Object) *Step {
	item := &Item{Key: object.Key, Resource: resource, Desired: object}
	request := target{item, "Strict"}.request(http.MethodPost, "", jsonType, manifest.ActionManager, object.JSON)
	return &Step{Item: item, Verb: Create, Phase: argo.SyncPhaseSync, Requests: []manifest.Request{request}}
}

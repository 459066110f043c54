package plan

import (
	"fmt"
	"net/http"
	"net/url"
	"reflect"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
)

// ManualPatch returns the step in which a person's patch makes after of the very version of an item that is live. It is nil if nothing changes.
func ManualPatch(of *Item, after *manifest.Live) (*Step, error) {
	from, to := of.Live.Body(), after.Body()
	owners := func(body map[string]any) any { return manifest.Field(body, "metadata", "ownerReferences") }
	switch {
	case after.Owner != of.Live.Owner:
		return nil, fmt.Errorf("%s: a patch may not change the marks that say which app has it", of.Key)
	case of.Live.Marks.Protected() && !reflect.DeepEqual(owners(from), owners(to)):
		return nil, fmt.Errorf("%s is protected, and with other owners Kubernetes could delete it", of.Key)
	}
	for _, body := range []map[string]any{from, to} {
		for _, name := range []string{"managedFields", "generation", "resourceVersion"} {
			manifest.RemoveField(body, "metadata", name)
		}
	}
	if reflect.DeepEqual(from, to) {
		return nil, nil
	}
	// The patch replaces lists as a whole, and so holds only for this version.
	manifest.SetField(to, of.Live.ResourceVersion, "metadata", "resourceVersion")
	patch, err := jsonpatch.CreateMergePatch(encode(from), encode(to))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", of.Key, err)
	}
	return ActionPatch(of, patch)
}

// Removal is how a person wants an object deleted. With neither set, it stays until all that it owns is gone.
type Removal struct{ Force, Orphan bool }

// ManualDeletion returns the plan in which a person deletes the very object that an item has. all are the app's items.
func ManualDeletion(of *Item, all []*Item, how Removal) (*Plan, error) {
	if of.GroupKind() == manifest.CRDKind {
		return nil, fmt.Errorf("%s is not deleted, since all objects of its kind would go too, whichever app has them", of.Key)
	}
	options := map[string]any{"apiVersion": "v1", "kind": "DeleteOptions", "preconditions": map[string]any{"uid": of.Live.UID}, "propagationPolicy": "Foreground"}
	switch {
	case how.Orphan:
		options["propagationPolicy"] = "Orphan"
	case how.Force:
		options["propagationPolicy"], options["gracePeriodSeconds"] = "Background", 0
	}
	request := manifest.Request{Method: http.MethodDelete, Path: of.Resource.Path(of.Namespace, of.Name), ContentType: jsonType, Body: encode(options)}
	p := newPlan(all, Options{})
	item := &Item{Key: of.Key, Resource: of.Resource, Live: of.Live}
	p.Steps = []*Step{{Item: item, Verb: Prune, Phase: argo.SyncPhaseSync, Requests: []manifest.Request{request}}}
	return p, nil
}

// Terminal returns the step that starts a program on a terminal, in a container of a pod.
func Terminal(pod *Item, container, program string) *Step {
	options := url.Values{"container": {container}, "command": {program}, "stdin": {"true"}, "stdout": {"true"}, "tty": {"true"}}
	request := manifest.Request{Method: http.MethodGet, Path: pod.Resource.Path(pod.Namespace, pod.Name) + "/exec?" + options.Encode()}
	item := &Item{Key: pod.Key, Resource: pod.Resource, Live: pod.Live}
	return &Step{Item: item, Verb: Enter, Phase: argo.SyncPhaseSync, Requests: []manifest.Request{request}}
}

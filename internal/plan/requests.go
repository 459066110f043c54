package plan

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/diff"
	"github.com/moorcd/moor/internal/manifest"
)

const (
	jsonType  = "application/json"
	applyType = "application/apply-patch+yaml"
	mergeType = "application/merge-patch+json"
)

// Write is how an item is written, and how that is tried first.
type Write struct {
	// Requests do it, in order.
	Requests []manifest.Request
	// Probe, sent as a dry run, answers with the object as it would be.
	Probe manifest.Request
	// Fit, if set, is a dry run that tells only whether server-side apply takes the manifest.
	Fit *manifest.Request
}

// target builds the requests for one object.
type target struct {
	item *Item
	// validation is the fieldValidation parameter.
	validation string
}

func (o Options) target(item *Item) target {
	if o.Of(item).Get("Validate") == "false" {
		return target{item, "Ignore"}
	}
	return target{item, "Strict"}
}

func (t target) request(method, name, contentType, manager string, body []byte) manifest.Request {
	path := t.item.Resource.Path(t.item.Namespace, name) + "?fieldManager=" + manager + "&fieldValidation=" + t.validation
	if contentType == applyType {
		path += "&force=true"
	}
	return manifest.Request{Method: method, Path: path, ContentType: contentType, Body: body}
}

func (t target) apply(body []byte) manifest.Request {
	return t.request(http.MethodPatch, t.item.Name, applyType, manifest.FieldManager, body)
}

func (t target) patch(manager string, body []byte) manifest.Request {
	return t.request(http.MethodPatch, t.item.Name, mergeType, manager, body)
}

func (t target) post(body []byte) manifest.Request {
	return t.request(http.MethodPost, "", jsonType, manifest.FieldManager, body)
}

// Create returns the write that creates an item.
func (o Options) Create(item *Item, way Way) Write {
	t := o.target(item)
	request := t.apply(diff.Creation(item.Desired, item.Compare))
	if way.ThreeWay != "" {
		request = t.post(diff.WithLastApplied(item.Desired))
	}
	if item.Live == nil {
		return Write{Requests: []manifest.Request{request}, Probe: request}
	}
	// While the old object stands, "already exists" is how the server says that the new one is valid.
	return Write{Requests: []manifest.Request{request}, Probe: t.post(item.Desired.JSON)}
}

// Update returns the write that changes a live item.
func (o Options) Update(item *Item, pair *diff.Pair, way Way) Write {
	t := o.target(item)
	if way.ThreeWay != "" {
		edit := pair.ThreeWay(way.Wide)
		return Write{Requests: []manifest.Request{t.patch(manifest.FieldManager, edit.Patch)}, Probe: t.patch(manifest.FieldManager, edit.Probe)}
	}
	edit := pair.ServerSide(way.Wide)
	unpinned := t.apply(edit.Unpinned)
	if edit.Patch == nil {
		return Write{Requests: []manifest.Request{t.apply(edit.Apply)}, Probe: unpinned}
	}
	return Write{
		Requests: []manifest.Request{t.patch(manifest.RepairManager, edit.Patch), t.apply(edit.Apply)},
		Probe:    t.patch(manifest.RepairManager, edit.Probe), Fit: &unpinned,
	}
}

// Replace returns the write that replaces a live item. An apply follows, which
// changes nothing but records which fields are Git's.
func (o Options) Replace(item *Item, pair *diff.Pair, way Way) Write {
	t := o.target(item)
	put := t.request(http.MethodPut, item.Name, jsonType, manifest.FieldManager, pair.Replacement())
	write := Write{Requests: []manifest.Request{put}, Probe: put}
	if way.ThreeWay == "" {
		apply := t.apply(pair.ServerSide(false).Unpinned)
		write.Requests, write.Fit = append(write.Requests, apply), &apply
	}
	return write
}

// deletion returns the requests that delete the very object that was compared.
// With unchanged, they also fail if it has been touched since, say by a new owner.
func deletion(item *Item, propagation string, unchanged bool) []manifest.Request {
	requests := release(item)
	if item.Live.Deleting {
		return requests
	}
	preconditions := map[string]any{"uid": item.Live.UID}
	if unchanged && len(requests) == 0 {
		preconditions["resourceVersion"] = item.Live.ResourceVersion
	}
	return append(requests, manifest.Request{
		Method: http.MethodDelete, Path: item.Resource.Path(item.Namespace, item.Name), ContentType: jsonType,
		Body: encode(map[string]any{
			"apiVersion": "v1", "kind": "DeleteOptions", "preconditions": preconditions,
			"propagationPolicy": strings.ToUpper(propagation[:1]) + propagation[1:],
		}),
	})
}

// release returns the request that takes the hook finalizer off, if it is on.
func release(item *Item) []manifest.Request {
	if !slices.Contains(item.Live.Finalizers, manifest.HookFinalizer) {
		return nil
	}
	rest := slices.DeleteFunc(slices.Clone(item.Live.Finalizers), func(f string) bool { return f == manifest.HookFinalizer })
	return []manifest.Request{editMetadata(item, map[string]any{"metadata": map[string]any{"finalizers": rest}})}
}

// editMetadata returns a patch for the compared version of an object.
func editMetadata(item *Item, patch map[string]any) manifest.Request {
	manifest.SetField(patch, item.Live.ResourceVersion, "metadata", "resourceVersion")
	return target{item, "Ignore"}.patch(manifest.RepairManager, encode(patch))
}

// encode returns the JSON of plain maps, lists and strings, which cannot fail.
func encode(value any) []byte {
	data, _ := json.Marshal(value)
	return data
}

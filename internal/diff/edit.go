package diff

import (
	"reflect"

	"github.com/moorcd/moor/internal/manifest"
)

// Edit holds the bodies of the requests that make a live object what Git says.
type Edit struct {
	// Patch is a JSON merge patch to send first, or nil.
	Patch []byte
	// Apply is the body of the server-side apply, or nil.
	Apply []byte
	// Probe is a JSON merge patch with the effect of the two together, since dry
	// runs cannot be chained. It is nil where a dry run of Apply tells all.
	Probe []byte
	// Unpinned is Apply with no resourceVersion, for that dry run.
	Unpinned []byte
}

// ServerSide returns the edit by server-side apply. A patch comes first where
// apply alone would leave something behind: fields that another manager set
// before Moor adopted the object, and whatever has taken the place of a field of
// Git's. With wide, that patch also clears what people set beside such a field.
func (p *Pair) ServerSide(wide bool) Edit {
	merged, going, displaced := p.merge(p.want, wide)
	edit := Edit{Unpinned: []byte(encode(p.want))}
	patch := map[string]any{}
	if displaced || going != nil && len(p.entries) == 0 {
		patch = mergePatch(p.have, merged)
	}
	if entries, changed := p.upgrade(going); changed {
		manifest.SetField(patch, entries, "metadata", "managedFields")
	}
	edit.Apply = edit.Unpinned
	switch {
	case len(patch) > 0:
		edit.Probe = []byte(encode(mergePatch(p.have, merged)))
		edit.Patch = p.pin(patch)
	case p.pinned:
		edit.Apply = p.pin(p.want)
	}
	return edit
}

// ThreeWay returns the edit by a single patch, for manifests that server-side
// apply refuses. Like client-side apply it records what it sent in an annotation.
func (p *Pair) ThreeWay(wide bool) Edit {
	want, _ := reveal(p.want).(map[string]any)
	manifest.SetField(want, lastApplied(p.desired), "metadata", "annotations", manifest.LastApplied)
	merged, _, _ := p.merge(want, wide)
	patch := mergePatch(p.have, merged)
	return Edit{Probe: []byte(encode(patch)), Patch: p.pin(patch)}
}

// Replacement returns the body that replaces the object. It keeps finalizers,
// which belong to the controllers that must clean up after the object.
func (p *Pair) Replacement() []byte {
	body := shallow(p.want)
	if finalizers := manifest.Field(p.have, "metadata", "finalizers"); finalizers != nil {
		metadata := shallow(body["metadata"])
		metadata["finalizers"] = finalizers
		body["metadata"] = metadata
	}
	return p.pin(body)
}

// pin encodes a body that the server accepts only for the compared version of the object.
func (p *Pair) pin(body map[string]any) []byte {
	body = shallow(body)
	metadata := shallow(body["metadata"])
	metadata["resourceVersion"] = p.resourceVersion
	body["metadata"] = metadata
	return []byte(encode(body))
}

// mergePatch returns the JSON merge patch from one map to another.
func mergePatch(from, to map[string]any) map[string]any {
	patch := map[string]any{}
	for name := range from {
		if _, stays := to[name]; !stays {
			patch[name] = nil
		}
	}
	for name, value := range to {
		before, wasMap := from[name].(map[string]any)
		after, isMap := value.(map[string]any)
		switch {
		case reflect.DeepEqual(from[name], value):
		case wasMap && isMap:
			patch[name] = mergePatch(before, after)
		default:
			patch[name] = value
		}
	}
	return patch
}

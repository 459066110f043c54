package resources

import (
	"encoding/json"
	"slices"

	"github.com/moorcd/moor/internal/diff"
	"github.com/moorcd/moor/internal/manifest"
)

// maskedData stands for a value in a Secret. It is base64, since clients decode Secrets.
const maskedData = "++++++++"

// mask makes what may be shown of one app's objects.
//
// A live object may hold a secret that an earlier render took in, and that is no longer known. So where an app
// takes secrets, a live text is shown only if the present render holds it too, or its field is no place for one.
type mask struct {
	*manifest.Redactor
	// takes says that the app's renders may take secrets, and blind that not even those of its last sync are known.
	takes, blind bool
	rendered     map[string]bool
}

func newMask(known *manifest.Redactor, rendered []*manifest.Object, takes, recalled bool) *mask {
	m := &mask{Redactor: known, takes: takes || known.Given(), blind: takes && !recalled, rendered: map[string]bool{}}
	for _, object := range rendered {
		if m.AddObject(object); m.takes {
			eachText(object.Body(), "", func(text, _ string) string { m.rendered[text] = true; return text })
		}
	}
	return m
}

// freeText are the fields below which people put values of their own.
var freeText = []string{"value", "args", "command", "data", "binaryData", "annotations"}

// eachText returns a copy of a value with each text replaced. below is the outermost field of freeText on the way to it, or "".
func eachText(value any, below string, replace func(text, below string) string) any {
	switch v := value.(type) {
	case map[string]any:
		body := make(map[string]any, len(v))
		for name, child := range v {
			if below == "" && slices.Contains(freeText, name) {
				body[name] = eachText(child, name, replace)
			} else {
				body[name] = eachText(child, below, replace)
			}
		}
		return body
	case []any:
		list := make([]any, len(v))
		for i, child := range v {
			list[i] = eachText(child, below, replace)
		}
		return list
	case string:
		return replace(v, below)
	}
	return value
}

// vouched hides the texts that the present render lacks: those of free text or, with all, any.
func (m *mask) vouched(value any, all bool) any {
	return eachText(value, "", func(text, below string) string {
		if (all || below != "") && !m.rendered[text] {
			return manifest.Masked
		}
		return text
	})
}

// desired returns the body of an object in Git.
func (m *mask) desired(object *manifest.Object, tracking manifest.Tracking) map[string]any {
	body := object.Body()
	shown, _ := m.Value(body, object.SecretPaths).(map[string]any)
	// Clients set the tracking marks anew before they compare.
	m.keepNames(body, shown, []string{"metadata", "annotations", manifest.TrackingID}, []string{"metadata", "labels", tracking.Label()})
	return withMaskedData(shown)
}

// name returns the name of an object as clients need it to ask for the object. That a Secret holds
// the same text, as one may hold its namespace, is no reason to hide it: the app's status lists it too.
func (m *mask) name(name string) string {
	if m.Given() {
		return m.Name(name)
	}
	return name
}

// keepNames puts back into the shown form of a body its name, its namespace, and more texts that are made of names.
func (m *mask) keepNames(body, shown map[string]any, more ...[]string) {
	for _, path := range append(more, []string{"metadata", "name"}, []string{"metadata", "namespace"}) {
		if name, ok := manifest.Field(body, path...).(string); ok {
			manifest.SetField(shown, m.name(name), path...)
		}
	}
}

// live returns the body of a live object. desired is its manifest, or nil.
func (m *mask) live(object *manifest.Live, desired *manifest.Object) map[string]any {
	known := m.Clone()
	known.AddLive(object)
	original := object.Body()
	body := original
	var paths []string
	if desired != nil {
		paths = desired.SecretPaths
	}
	if m.blind || m.Given() || m.takes && desired == nil {
		body, _ = m.vouched(original, m.blind || desired == nil && !object.Dependent && m.Given()).(map[string]any)
		for _, path := range [][]string{
			{"apiVersion"}, {"kind"}, {"status"}, {"metadata", "name"}, {"metadata", "namespace"}, {"metadata", "uid"},
			{"metadata", "resourceVersion"}, {"metadata", "creationTimestamp"}, {"metadata", "deletionTimestamp"}, {"metadata", "ownerReferences"},
		} {
			if value := manifest.Field(original, path...); value != nil {
				manifest.SetField(body, value, path...)
			}
		}
		// The keys of list items stand in them.
		manifest.RemoveField(body, "metadata", "managedFields")
	}
	shown, _ := known.Patch(body, paths).(map[string]any)
	m.keepNames(original, shown)
	return withMaskedData(shown)
}

func withMaskedData(body map[string]any) map[string]any {
	if data, ok := body["data"].(map[string]any); ok && body["kind"] == manifest.SecretKind.Kind && body["apiVersion"] == "v1" {
		for key, value := range data {
			if data[key] = maskedData; value == maskedData+diff.Differs {
				data[key] = maskedData + "++++"
			}
		}
	}
	return body
}

// before returns the live value of a change whose secret paths the comparison has masked.
func (m *mask) before(change diff.Change) any {
	value := change.Before
	if _, list := value.([]any); m.blind || m.Given() && (change.After == nil || list) {
		value = m.vouched(value, true)
	}
	return m.Value(value, nil)
}

// fact returns a text that was taken from a live object's spec.
func (m *mask) fact(text string) string {
	if m.blind && !m.rendered[text] {
		return manifest.Masked
	}
	return m.Prose(text)
}

func (m *mask) key(key manifest.Key) manifest.Key {
	key.Namespace, key.Name = m.name(key.Namespace), m.name(key.Name)
	return key
}

// encode returns the JSON of what was decoded from JSON, which cannot fail.
func encode(body map[string]any) string {
	data, _ := json.Marshal(body)
	return string(data)
}

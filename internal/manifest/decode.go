package manifest

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// Decode reads the objects of a file, as Documents reads it. Every document that
// is not empty must be a valid object or a List of them. An error names the
// file, the line and, where known, the object and the field.
func Decode(file string, data []byte) ([]*Object, error) {
	text, err := Text(data)
	if err != nil {
		return nil, inFile(file, err)
	}
	var objects []*Object
	for d, err := range parse(text) {
		if err != nil {
			return nil, inFile(file, err)
		}
		if objects, err = appendObjects(objects, d.value, d.place(file)); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// FromValue is Decode for a value that is already decoded: an object, a List, or
// an array of those. Nil gives no objects. It does not change value.
func FromValue(value any, origin Origin) ([]*Object, error) {
	items, isArray := value.([]any)
	if !isArray {
		return appendObjects(nil, value, place{origin: origin})
	}
	var objects []*Object
	for i, item := range items {
		var err error
		if objects, err = appendObjects(objects, item, place{origin: origin}.item(i)); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// place is where a value stands in its file, as closely as is known.
type place struct {
	origin Origin
	// node outlines the value, and offset turns its lines into the file's. Node may be nil.
	node   *yaml.Node
	offset int
	// position tells the items of an array apart where lines cannot, as in "item 2: ".
	position string
}

func (p parsed) place(file string) place {
	return place{origin: Origin{File: file, Line: p.line(p.outline)}, node: p.outline, offset: p.offset}
}

// field returns the place of the value at a path of keys, or of its nearest known parent.
func (p place) field(path ...string) place {
	for _, name := range path {
		parent := p.node
		p.node = nil
		if parent == nil || parent.Kind != yaml.MappingNode {
			break
		}
		for i := 0; i < len(parent.Content); i += 2 {
			if key := parent.Content[i]; key.Value == name {
				p.node, p.origin.Line = parent.Content[i+1], key.Line+p.offset
			}
		}
	}
	return p
}

func (p place) item(i int) place {
	if p.node == nil || p.node.Kind != yaml.SequenceNode || i >= len(p.node.Content) {
		p.node, p.position = nil, fmt.Sprintf("%sitem %d: ", p.position, i+1)
		return p
	}
	p.node = p.node.Content[i]
	p.origin.Line = p.node.Line + p.offset
	return p
}

func (p place) fail(problem string) error { return errorAt(p.origin, p.position+problem) }

// appendObjects appends the object that value is, or the items of the List that it is.
func appendObjects(objects []*Object, value any, at place) ([]*Object, error) {
	body, isMap := value.(map[string]any)
	if value == nil || isMap && len(body) == 0 {
		return objects, nil
	}
	if !isList(body) {
		object, err := newChecked(value, at)
		return append(objects, object), err
	}
	items, _ := body["items"].([]any)
	itemsAt := at.field("items")
	for i, item := range items {
		if item == nil {
			continue
		}
		object, err := newChecked(withListKind(item, body), itemsAt.item(i))
		if err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	return objects, nil
}

// isList reports whether body stands for its items. A named object of another
// kind whose items are not objects stays itself, so that it cannot vanish.
func isList(body map[string]any) bool {
	kind, _ := body["kind"].(string)
	value, hasItems := body["items"]
	items, isArray := value.([]any)
	switch {
	case kind == "" || !hasItems || value != nil && !isArray:
		return false
	case value == nil && hasKeyBeyond(body, "apiVersion", "kind", "metadata", "items"):
		return false
	case strings.HasSuffix(kind, "List") || Field(body, "metadata", "name") == nil:
		return true
	}
	return len(items) > 0 && Field(items[0], "kind") != nil
}

func hasKeyBeyond(body map[string]any, keys ...string) bool {
	for key := range body {
		if !slices.Contains(keys, key) {
			return true
		}
	}
	return false
}

// withListKind gives an item the kind that its list implies: the API server
// leaves it out of the items of a ConfigMapList.
func withListKind(item any, list map[string]any) any {
	body, isMap := item.(map[string]any)
	listKind, _ := list["kind"].(string)
	kind, typed := strings.CutSuffix(listKind, "List")
	if !isMap || !typed || kind == "" || body["kind"] != nil || body["apiVersion"] != nil {
		return item
	}
	body = maps.Clone(body)
	body["kind"], body["apiVersion"] = kind, list["apiVersion"]
	return body
}

func newChecked(value any, at place) (*Object, error) {
	body, isMap := value.(map[string]any)
	if _, isArray := value.([]any); isArray {
		return nil, at.fail("expected a Kubernetes object, found a list; put --- between objects, or make them the items of a List")
	} else if !isMap {
		return nil, at.fail("expected a Kubernetes object, found " + typeName(value))
	}
	if f := firstFlaw(body); f != nil {
		return nil, at.field(f.path...).fail(subject(body) + strings.Join(f.path, ".") + " " + f.problem)
	}
	object, err := New(body, at.origin)
	if err != nil {
		return nil, at.fail(subject(body) + err.Error())
	}
	return object, nil
}

// subject names a flawed object as far as it can, as in "ConfigMap a: ".
func subject(body map[string]any) string {
	kind, _ := body["kind"].(string)
	name, _ := Field(body, "metadata", "name").(string)
	if kind == "" && name != "" {
		kind = "object"
	}
	if kind == "" {
		return ""
	}
	if strings.ContainsFunc(name, isInvisible) {
		name = strconv.Quote(name)
	}
	return strings.TrimSpace(kind+" "+name) + ": "
}

func isInvisible(r rune) bool { return !unicode.IsPrint(r) }

// flaw is what is wrong with one field.
type flaw struct {
	path    []string
	problem string
}

func firstFlaw(body map[string]any) *flaw {
	for _, name := range []string{"apiVersion", "kind"} {
		if f := textFlaw(body, true, name); f != nil {
			return f
		}
	}
	apiVersion, _ := body["apiVersion"].(string)
	if parts := strings.Split(apiVersion, "/"); len(parts) > 2 || parts[len(parts)-1] == "" {
		return &flaw{[]string{"apiVersion"}, "must be a version or group/version, such as v1 or apps/v1"}
	}
	switch {
	case isList(body):
		return &flaw{[]string{"items"}, "belongs to a List inside a List; only one level is expanded"}
	case body["kind"] == "List" && body["items"] == nil:
		return missing(body, "items")
	case body["kind"] == "List":
		return &flaw{[]string{"items"}, "is " + typeName(body["items"]) + "; it must be a list"}
	case body["metadata"] == nil:
		return missing(body, "metadata")
	}
	return metadataFlaw(body)
}

func metadataFlaw(body map[string]any) *flaw {
	metadata, isMap := body["metadata"].(map[string]any)
	if !isMap {
		return &flaw{[]string{"metadata"}, "is " + typeName(body["metadata"]) + "; it must be a map"}
	}
	generated := metadata["generateName"] != nil && metadata["generateName"] != ""
	for _, name := range []string{"name", "generateName", "namespace"} {
		if f := textFlaw(body, name == "name" && !generated, "metadata", name); f != nil {
			return f
		}
		// These become part of a URL's path.
		text, _ := metadata[name].(string)
		if text == "." || text == ".." || strings.ContainsAny(text, "/%") {
			return &flaw{[]string{"metadata", name}, `may not be "." or "..", nor contain "/" or "%"`}
		}
		if strings.ContainsFunc(text, isInvisible) {
			return &flaw{[]string{"metadata", name}, "contains a line break or an invisible character"}
		}
	}
	for _, name := range []string{"labels", "annotations"} {
		entries, isMap := metadata[name].(map[string]any)
		if !isMap && metadata[name] != nil {
			return &flaw{[]string{"metadata", name}, "is " + typeName(metadata[name]) + "; it must be a map"}
		}
		var wrong []string
		for key, value := range entries {
			if _, isText := value.(string); !isText && value != nil {
				wrong = append(wrong, key)
			}
		}
		if len(wrong) > 0 {
			return textFlaw(body, false, "metadata", name, slices.Min(wrong))
		}
	}
	return nil
}

// textFlaw checks a field that must be a string.
func textFlaw(body map[string]any, required bool, path ...string) *flaw {
	value := Field(body, path...)
	if _, isText := value.(string); !isText && value != nil {
		return &flaw{path, "is " + typeName(value) + "; quote it"}
	}
	if required && (value == nil || value == "") {
		return missing(body, path...)
	}
	return nil
}

func missing(body map[string]any, path ...string) *flaw {
	parent, _ := Field(body, path[:len(path)-1]...).(map[string]any)
	name := path[len(path)-1]
	if _, present := parent[name]; present {
		return &flaw{path, "is empty"}
	}
	if similar, found := keyLike(parent, name); found {
		return &flaw{path, fmt.Sprintf("is missing; is %q a misspelling?", similar)}
	}
	return &flaw{path, "is missing"}
}

func typeName(value any) string {
	switch value.(type) {
	case map[string]any:
		return "a map"
	case []any:
		return "a list"
	case string:
		return "text"
	case bool:
		return "a boolean"
	}
	return "a number"
}

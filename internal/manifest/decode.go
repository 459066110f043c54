package manifest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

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

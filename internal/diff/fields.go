package diff

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	kjson "k8s.io/apimachinery/pkg/util/json"
)

// fields is a set of paths in the form of metadata.managedFields: "f:name" steps
// into a map, "k:{...}" and "v:..." into a list, and "." is the parent itself.
// nil is a path outside the set, and an empty value is a leaf.
//
// These sets also tell the shape of an object, so no schema is needed: a list's
// keys stand in its "k:" steps, and a map or list that is a leaf is atomic.
type fields map[string]fields

func parseFields(value any) fields {
	steps, _ := value.(map[string]any)
	set := make(fields, len(steps))
	for step, child := range steps {
		set[canonical(step)] = parseFields(child)
	}
	return set
}

// canonical spells a list step as itemStep does; JSON encoders differ in what they escape.
func canonical(step string) string {
	if len(step) < 2 || step[0] == 'f' || !strings.ContainsAny(step, "\\<>&\u2028\u2029") {
		return step
	}
	var value any
	if kjson.Unmarshal([]byte(step[2:]), &value) != nil {
		return step
	}
	return step[:2] + encode(value)
}

// encode returns the JSON of a value that was decoded from JSON, which cannot fail.
func encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

func (f fields) leaf() bool { return f != nil && len(f) == 0 }

// union returns the paths in either set. It may share parts with both.
func (f fields) union(g fields) fields {
	if f == nil {
		return g
	}
	if g == nil {
		return f
	}
	set := make(fields, len(f)+len(g))
	for step, child := range f {
		set[step] = child.union(g[step])
	}
	for step, child := range g {
		if set[step] == nil {
			set[step] = child
		}
	}
	return set
}

// split divides f into the leaves that g holds too, and the others. An empty part is nil.
func (f fields) split(g fields) (in, out fields) {
	switch {
	case f == nil || g == nil:
		return nil, f
	case f.leaf():
		return f, nil
	}
	for step, child := range f {
		other := g[step]
		if step == "." {
			other = g
		}
		a, b := child.split(other)
		in, out = in.with(step, a), out.with(step, b)
	}
	return in, out
}

// without returns f less the whole subtrees at the leaves of g, or nil if nothing is left.
func (f fields) without(g fields) fields {
	switch {
	case f == nil || g.leaf():
		return nil
	case g == nil || f.leaf():
		return f
	}
	var set fields
	for step, child := range f {
		set = set.with(step, child.without(g[step]))
	}
	return set
}

// with adds a child, unless that is nil, and returns the set.
func (f fields) with(step string, child fields) fields {
	if child == nil {
		return f
	}
	if f == nil {
		f = fields{}
	}
	f[step] = child
	return f
}

// covers reports whether every path of g is in f.
func (f fields) covers(g fields) bool {
	if g == nil {
		return true
	}
	if f == nil {
		return false
	}
	for step, child := range g {
		if step != "." && !f[step].covers(child) {
			return false
		}
	}
	return true
}

// listShape says how the items of a list are told apart.
type listShape struct {
	keys []string
	set  bool
	// known is the set that the shape was read from.
	known fields
}

func (s listShape) atomic() bool { return s.keys == nil && !s.set }

func (f fields) listShape() listShape {
	shape := listShape{known: f}
	for step := range f {
		if strings.HasPrefix(step, "v:") {
			return listShape{set: true}
		}
		var key map[string]json.RawMessage
		if strings.HasPrefix(step, "k:") && json.Unmarshal([]byte(step[2:]), &key) == nil {
			for name := range key {
				if !slices.Contains(shape.keys, name) {
					shape.keys = append(shape.keys, name)
				}
			}
		}
	}
	return shape
}

// itemStep returns the step that leads to a list item.
func (s listShape) itemStep(item any) string {
	item = reveal(item)
	if s.set {
		return "v:" + encode(item)
	}
	body, _ := item.(map[string]any)
	key := make(map[string]any, len(s.keys))
	for _, name := range s.keys {
		if value, ok := body[name]; ok {
			key[name] = reveal(value)
		} else if name == "protocol" {
			// The one defaulted key that manifests leave out all the time.
			key[name] = "TCP"
		}
	}
	if len(key) < len(s.keys) {
		return s.complete(key)
	}
	return "k:" + encode(key)
}

// complete returns the step of the live item that agrees with a key whose other fields are defaulted.
func (s listShape) complete(key map[string]any) string {
	for _, step := range slices.Sorted(maps.Keys(s.known)) {
		var full map[string]any
		if strings.HasPrefix(step, "k:") && kjson.Unmarshal([]byte(step[2:]), &full) == nil && len(key) > 0 && elaborates("", full, key) {
			return step
		}
	}
	return "k:" + encode(key)
}

// index returns the step of each item, and the position of each step. It fails
// if two items have one key: such a list can only be taken as a whole.
func (s listShape) index(items []any) (steps []string, positions map[string]int, ok bool) {
	steps, positions = make([]string, len(items)), make(map[string]int, len(items))
	for i, item := range items {
		steps[i] = s.itemStep(item)
		positions[steps[i]] = i
	}
	return steps, positions, len(positions) == len(items)
}

// named returns the paths that a manifest sets, given the shape of its object.
func named(value any, shape fields) fields {
	set := fields{}
	switch v := value.(type) {
	case map[string]any:
		if shape.leaf() {
			return set
		}
		for name, child := range v {
			set["f:"+name] = named(child, shape["f:"+name])
		}
	case []any:
		list := shape.listShape()
		if list.atomic() {
			return set
		}
		for _, item := range v {
			step := list.itemStep(item)
			set[step] = named(item, shape[step])
		}
	}
	return set
}

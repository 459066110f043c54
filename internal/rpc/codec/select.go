package codec

import (
	"encoding/json"
	"reflect"
	"strings"
)

// Selection says which fields of a reply are wanted. The zero value wants all.
type Selection struct {
	names   nameTree
	exclude bool
}

// nameTree holds dotted names. A name that stands for all that is under it leads to nil.
type nameTree map[string]nameTree

// Select reads dotted names that commas keep apart. A leading "-" turns them all into fields to leave out.
func Select(list string) Selection {
	list, exclude := strings.CutPrefix(list, "-")
	s := Selection{exclude: exclude}
	for path := range strings.SplitSeq(list, ",") {
		if path = strings.TrimSpace(path); path != "" {
			if s.names == nil {
				s.names = nameTree{}
			}
			s.names.add(strings.SplitN(path, ".", maxDepth))
		}
	}
	// A list keeps its metadata, which says where the next page starts.
	if _, lists := s.names["items"]; lists && !exclude {
		s.names["metadata"] = nil
	}
	return s
}

func (t nameTree) add(path []string) {
	inner, known := t[path[0]]
	switch {
	case len(path) == 1:
		t[path[0]] = nil
	case !known:
		t[path[0]] = nameTree{}
		t.add(path)
	case inner != nil:
		inner.add(path[1:])
	}
}

// Apply returns a value whose JSON is the wanted part of the reply's. What is not wanted is never encoded.
func (s Selection) Apply(reply any) any {
	if s.names == nil {
		return reply
	}
	return s.pick(reflect.ValueOf(reply), s.names)
}

func (s Selection) pick(v reflect.Value, names nameTree) any {
	for v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if !v.IsValid() {
		return nil
	}
	picked := map[string]any{}
	take := func(name string, value reflect.Value) {
		if inner, named := names[name]; inner != nil {
			picked[name] = s.pick(value, inner)
		} else if named != s.exclude {
			picked[name] = value.Interface()
		}
	}
	switch {
	case Opaque(v.Type()):
		// If it cannot be encoded, the encoder of the reply says so.
		if data, err := json.Marshal(v.Interface()); err == nil {
			value, _ := generic(data)
			return s.pick(reflect.ValueOf(value), names)
		}
	case v.Kind() == reflect.Struct:
		for _, f := range Fields(v.Type()) {
			if value := f.of(v); value.IsValid() && !f.omits(value) {
				take(f.JSON, value)
			}
		}
		return picked
	case v.Kind() == reflect.Map && !v.IsNil():
		for key, value := range v.Seq2() {
			take(key.String(), value)
		}
		return picked
	case v.Kind() == reflect.Slice && !v.IsNil() && !isBytes(v.Type()):
		items := make([]any, v.Len())
		for i := range items {
			items[i] = s.pick(v.Index(i), names)
		}
		return items
	}
	return v.Interface()
}

func (f Field) omits(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Struct:
		return f.omitZero && v.IsZero()
	case reflect.Slice, reflect.Map:
		return f.omitEmpty && v.Len() == 0 || f.omitZero && v.IsNil()
	default:
		return (f.omitEmpty || f.omitZero) && v.IsZero()
	}
}

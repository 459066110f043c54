package manifest

import (
	"encoding/json"
	"reflect"
)

// Field returns the value at a path of map keys, or nil.
func Field(value any, path ...string) any {
	for _, name := range path {
		parent, ok := value.(map[string]any)
		if !ok {
			return nil
		}
		value = parent[name]
	}
	return value
}

// Items returns the list at a path of map keys, or nil.
func Items(value any, path ...string) []any {
	list, _ := Field(value, path...).([]any)
	return list
}

// TextAt returns the string at a path of map keys, or "".
func TextAt(value any, path ...string) string {
	text, _ := Field(value, path...).(string)
	return text
}

// MapLeaves copies a decoded value, passing each leaf through change.
func MapLeaves(value any, change func(any) any) any {
	switch v := value.(type) {
	case map[string]any:
		clone := make(map[string]any, len(v))
		for name, child := range v {
			clone[name] = MapLeaves(child, change)
		}
		return clone
	case []any:
		clone := make([]any, len(v))
		for i, child := range v {
			clone[i] = MapLeaves(child, change)
		}
		return clone
	}
	return change(value)
}

// EqualJSON reports whether two values are stored alike: empty is absent, and times have whole seconds.
func EqualJSON(a, b any) bool {
	if reflect.DeepEqual(a, b) {
		return true
	}
	first, errA := json.Marshal(a)
	second, errB := json.Marshal(b)
	return errA == nil && errB == nil && string(first) == string(second)
}

package diff

import (
	"reflect"
	"slices"
)

// yieldUnkeyed is yieldList where ignored values are kept and the items have no key. An item takes those of its
// live twin, wherever that stands, and a live item that is ignored whole keeps its place.
func (y *yielder) yieldUnkeyed(want, have []any) []any {
	want = slices.DeleteFunc(slices.Clone(want), isHidden)
	compared := slices.DeleteFunc(slices.Clone(have), isHidden)
	out := make([]any, len(want))
	for i, twin := range twins(want, compared) {
		if out[i] = reveal(want[i]); twin >= 0 {
			out[i] = y.yield("", want[i], compared[twin], owners{}, true)
		}
	}
	for i, h := range have {
		if isHidden(h) {
			out, y.copied = slices.Insert(out, min(i, len(out)), reveal(h)), true
		}
	}
	return out
}

// twins returns for each wanted item the position of the live one that it stands for, or -1. That one says the same
// outside ignored fields, or else has its name. If as many are left on both sides, they have been edited in place.
func twins(want, have []any) []int {
	found, taken := slices.Repeat([]int{-1}, len(want)), make([]bool, len(have))
	pair := func(alike func(w, h any) bool) {
		for i, w := range want {
			for j, h := range have {
				if found[i] < 0 && !taken[j] && alike(w, h) {
					found[i], taken[j] = j, true
				}
			}
		}
	}
	pair(sameUnlessHidden)
	pair(func(w, h any) bool { return itemName(w) != "" && itemName(w) == itemName(h) })
	if len(want) == len(have) {
		pair(func(_, _ any) bool { return true })
	}
	return found
}

func itemName(item any) string {
	fields, _ := item.(map[string]any)
	name, _ := fields["name"].(string)
	return name
}

func sameUnlessHidden(a, b any) bool {
	if isHidden(a) || isHidden(b) {
		return true
	}
	switch a := a.(type) {
	case map[string]any:
		b, ok := b.(map[string]any)
		for _, fields := range []map[string]any{a, b} {
			for name := range fields {
				ok = ok && sameUnlessHidden(a[name], b[name])
			}
		}
		return ok
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, sameUnlessHidden)
	}
	return reflect.DeepEqual(a, b)
}

func holdsHidden(value any) bool {
	switch v := value.(type) {
	case map[string]any:
		for _, child := range v {
			if holdsHidden(child) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(v, holdsHidden)
	}
	return isHidden(value)
}

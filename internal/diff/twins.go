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

// twins returns for each wanted item the position of the live one that it stands for, or -1. That one says the same outside
// ignored fields, or that and more, or has its name. If as many are left on both sides, they have been edited in place.
func twins(want, have []any) []int {
	found := likenesses(want, have)
	for i := range found {
		for j := 0; found[i] < 0 && len(want) == len(have); j++ {
			if !slices.Contains(found, j) {
				found[i] = j
			}
		}
	}
	return found
}

func likenesses(want, have []any) []int {
	found, taken := slices.Repeat([]int{-1}, len(want)), make([]bool, len(have))
	for _, alike := range []func(w, h any) bool{
		func(w, h any) bool { return covers(h, w) && covers(w, h) },
		func(w, h any) bool { return covers(h, w) },
		func(w, h any) bool { return itemName(w) != "" && itemName(w) == itemName(h) },
	} {
		pair := func(i, j int) {
			if found[i] < 0 && !taken[j] && !isHidden(want[i]) && !isHidden(have[j]) && alike(want[i], have[j]) {
				found[i], taken[j] = j, true
			}
		}
		// Of items that are alike, each keeps its place.
		for i := range min(len(want), len(have)) {
			pair(i, i)
		}
		for i := range want {
			for j := range have {
				pair(i, j)
			}
		}
	}
	return found
}

// inPlace reports whether two lists can be read side by side, since no item is known to have moved.
func inPlace(want, have []any) bool {
	for i, twin := range likenesses(want, have) {
		if twin >= 0 && twin != i {
			return false
		}
	}
	return len(want) == len(have)
}

func itemName(item any) string {
	fields, _ := item.(map[string]any)
	name, _ := fields["name"].(string)
	return name
}

// covers reports whether whole says all that part does, outside ignored fields.
func covers(whole, part any) bool {
	if isHidden(whole) || isHidden(part) {
		return true
	}
	switch part := part.(type) {
	case map[string]any:
		fields, ok := whole.(map[string]any)
		for name, value := range part {
			ok = ok && covers(fields[name], value)
		}
		return ok
	case []any:
		items, ok := whole.([]any)
		return ok && slices.EqualFunc(items, part, covers)
	}
	return reflect.DeepEqual(whole, part)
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

package lint

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/moorcd/moor/internal/manifest"
)

// fieldPath leads from the top of a document to a value.
type fieldPath []step

// step is a key of a map, or an item of a list.
type step struct {
	key    string
	isItem bool
	index  int
	// name is the item's own, if it has one. Unlike its index, it outlasts a patch.
	name string
}

func field(keys ...string) fieldPath { return fieldPath(nil).key(keys...) }

func (p fieldPath) key(keys ...string) fieldPath {
	p = slices.Clip(p)
	for _, key := range keys {
		p = append(p, step{key: key})
	}
	return p
}

func (p fieldPath) item(index int, value any) fieldPath {
	return append(slices.Clip(p), step{isItem: true, index: index, name: textAt(value, "name")})
}

// back returns the key of the step that lies n before the last, or "".
func (p fieldPath) back(n int) string {
	if n >= len(p) {
		return ""
	}
	return p[len(p)-1-n].key
}

func (p fieldPath) has(keys ...string) bool {
	return slices.ContainsFunc(p, func(s step) bool { return slices.Contains(keys, s.key) })
}

// in returns the value that p leads to, or nil.
func (p fieldPath) in(value any) any {
	for _, s := range p {
		if list, _ := value.([]any); s.isItem && s.index < len(list) {
			value = list[s.index]
		} else {
			value = manifest.Field(value, s.key)
		}
	}
	return value
}

// below reports whether p leads to or into what one of the JSON pointers does.
func (p fieldPath) below(pointers []string) bool {
	return slices.ContainsFunc(pointers, func(pointer string) bool {
		steps := manifest.SplitPointer(pointer)
		return len(steps) <= len(p) && slices.EqualFunc(steps, p[:len(steps)], func(name string, s step) bool {
			return name == s.key || s.isItem && name == strconv.Itoa(s.index)
		})
	})
}

// plainName matches the keys that are shown. Any other may be a value that a slip has joined to its key.
func plainName(key string) bool {
	return utf8.RuneCountInString(key) <= 120 && nameLetters.MatchString(key)
}

// With a count in the pattern, it would take 3 MiB in every process.
var nameLetters = regexp.MustCompile(`^[\pL\pN_./$-]+$`)

// String returns the form used in messages, such as "spec.containers[web].image".
func (p fieldPath) String() string {
	var text strings.Builder
	for _, s := range p {
		switch {
		case s.isItem && plainName(s.name):
			text.WriteString("[" + s.name + "]")
		case s.isItem:
			text.WriteString("[" + strconv.Itoa(s.index) + "]")
		case plainName(s.key):
			text.WriteString("." + s.key)
		default:
			text.WriteString("." + manifest.Masked)
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

// walk visits a value and all within it, keys in order.
func walk(at fieldPath, value any, visit func(fieldPath, any)) {
	visit(at, value)
	switch v := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			walk(at.key(key), v[key], visit)
		}
	case []any:
		for i, item := range v {
			walk(at.item(i, item), item, visit)
		}
	}
}

func textAt(value any, keys ...string) string { return scalar(manifest.Field(value, keys...)) }

// scalar returns a text or a number as text, and "" for anything else.
func scalar(value any) string {
	switch v := value.(type) {
	case string:
		return v
	case int64:
		return strconv.FormatInt(v, 10)
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return ""
}

// standIn matches a value that some tool replaces before the cluster sees it.
var standIn = regexp.MustCompile(`ENC\[|\$\{\w|\$\(\w|\{\{|<path:|^\$\w+$|^<[^<>]+>$|^(ref\+\w+://|vault:|op://)`)

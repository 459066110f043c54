package health

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// field is a place in an object. An absent field reads as zero. So does one of the wrong type, which is also noted in
// problem, so that a rule can be written without error handling and still never trust a value that it could not read.
type field struct {
	value   any
	path    string
	problem *string
}

// at descends along a dotted path of keys.
func (f field) at(path string) field {
	for key := range strings.SplitSeq(path, ".") {
		f = f.key(key)
	}
	return f
}

func (f field) key(name string) field {
	return field{as[map[string]any](f, "a map")[name], f.path + "." + name, f.problem}
}

func (f field) present() bool { return f.value != nil }
func (f field) text() string  { return as[string](f, "a string") }
func (f field) isTrue() bool  { return as[bool](f, "a boolean") }
func (f field) number() int64 { return f.numberOr(0) }

func (f field) numberOr(absent int64) int64 {
	switch value := f.value.(type) {
	case nil:
		return absent
	case float64:
		return int64(value)
	case int:
		return int64(value)
	}
	return as[int64](f, "a number")
}

// word reads an enumeration, which may be written as a name, a number or a boolean.
func (f field) word() string {
	switch value := f.value.(type) {
	case bool:
		return strconv.FormatBool(value)
	case int, int64, float64:
		return strconv.FormatInt(f.number(), 10)
	}
	return f.text()
}

func (f field) time() time.Time {
	parsed, err := time.Parse(time.RFC3339, f.text())
	if err != nil && f.present() {
		f.complain("a time")
	}
	return parsed
}

func (f field) items() []field {
	if empty, ok := f.value.(map[string]any); ok && len(empty) == 0 {
		// An empty list that has passed through Lua comes back as an empty map.
		return nil
	}
	var items []field
	for i, value := range as[[]any](f, "a list") {
		items = append(items, field{value, f.path + "[" + strconv.Itoa(i) + "]", f.problem})
	}
	return items
}

// keys returns the keys of a map in order, so that the same object always gets the same message.
func (f field) keys() []string {
	return slices.Sorted(maps.Keys(as[map[string]any](f, "a map")))
}

func as[T any](f field, want string) T {
	value, ok := f.value.(T)
	if !ok && f.present() {
		f.complain(want)
	}
	return value
}

func (f field) complain(want string) {
	*f.problem = cmp.Or(*f.problem, strings.TrimPrefix(f.path, ".")+" is not "+want)
}

// condition is an entry of status.conditions. The zero value stands for one that is absent.
type condition struct {
	name, status, reason, message string
	// entry gives the fields that only some conditions have.
	entry field
}

type conditions []condition

func (f field) conditions() conditions {
	var all conditions
	for _, entry := range f.items() {
		status := entry.key("status")
		if unquoted, ok := status.value.(bool); ok {
			status.value = strconv.FormatBool(unquoted)
		}
		all = append(all, condition{
			name: entry.key("type").text(), status: status.text(),
			reason: entry.key("reason").text(), message: entry.key("message").text(), entry: entry,
		})
	}
	return all
}

// named returns the last condition of a type, since some controllers append to the list instead of updating it.
func (all conditions) named(name string) condition {
	var last condition
	for _, c := range all {
		if c.name == name {
			last = c
		}
	}
	return last
}

func (c condition) present() bool { return c.name != "" }
func (c condition) isTrue() bool  { return strings.EqualFold(c.status, "True") }
func (c condition) isFalse() bool { return strings.EqualFold(c.status, "False") }

// explain returns the most telling text that the condition has.
func (c condition) explain() string {
	return cmp.Or(c.message, c.reason, c.name+" is "+cmp.Or(c.status, "Unknown"))
}

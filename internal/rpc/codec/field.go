// Package codec turns the API's messages into JSON, URL parameters and protobuf, and back. It works by reflection
// from their struct tags, so that no message is defined twice.
package codec

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// The limits on the shape of a request. A body within its size limit could still take a thousand times that to hold,
// since an item of two bytes may stand for a large struct.
const (
	maxDepth = 100
	maxItems = 200_000
)

var (
	errTooDeep = fmt.Errorf("it is nested deeper than the limit of %d levels", maxDepth)
	errTooMany = fmt.Errorf("its lists hold more than the limit of %d items", maxItems)
)

// Field is a field of a message as JSON sees it. Those of inline structs count as the message's own.
type Field struct {
	reflect.StructField
	// JSON is its name there.
	JSON string
	// Owner is the struct that declares it.
	Owner reflect.Type

	protoName           string
	omitEmpty, omitZero bool
}

var fieldsByType sync.Map

// Fields returns the fields that a struct has in JSON. Nobody changes them.
func Fields(t reflect.Type) []Field {
	if known, ok := fieldsByType.Load(t); ok {
		return known.([]Field)
	}
	var fields []Field
	for f := range t.Fields() {
		tag := strings.Split(f.Tag.Get("json"), ",")
		switch {
		case !f.IsExported() && !f.Anonymous || tag[0] == "-":
		case f.Anonymous && tag[0] == "" && Bare(f.Type).Kind() == reflect.Struct:
			for _, inner := range Fields(Bare(f.Type)) {
				inner.Index = slices.Concat(f.Index, inner.Index)
				fields = append(fields, inner)
			}
		default:
			_, protoName, _ := strings.Cut(f.Tag.Get("protobuf"), "name=")
			protoName, _, _ = strings.Cut(protoName, ",")
			fields = append(fields, Field{
				StructField: f, JSON: cmp.Or(tag[0], f.Name), Owner: t, protoName: cmp.Or(protoName, f.Name),
				omitEmpty: slices.Contains(tag[1:], "omitempty"), omitZero: slices.Contains(tag[1:], "omitzero"),
			})
		}
	}
	fieldsByType.Store(t, fields)
	return fields
}

// of returns the field of a struct. It is not valid if it is in an inline struct that is nil.
func (f Field) of(v reflect.Value) reflect.Value {
	field, _ := v.FieldByIndexErr(f.Index)
	return field
}

// fieldNamed prefers the exact name, and then takes any case, as encoding/json does.
func fieldNamed(t reflect.Type, name string) (Field, bool) {
	fields := Fields(t)
	i := slices.IndexFunc(fields, func(f Field) bool { return f.JSON == name })
	if i < 0 {
		i = slices.IndexFunc(fields, func(f Field) bool { return strings.EqualFold(f.JSON, name) || f.protoName == name })
	}
	if i < 0 {
		return Field{}, false
	}
	return fields[i], true
}

// Opaque reports whether a type has a JSON form of its own, as a time has.
func Opaque(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]())
}

// Bare returns a type without its pointers.
func Bare(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}

// made follows pointers, and makes what is not there.
func made(v reflect.Value) reflect.Value {
	for ; v.Kind() == reflect.Pointer; v = v.Elem() {
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
	}
	return v
}

func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
}

// TypeAt returns the type of the field with a dotted name, or nil. The name "*" is the message itself.
func TypeAt(t reflect.Type, path string) reflect.Type {
	if path == "*" {
		return t
	}
	for name := range strings.SplitSeq(path, ".") {
		if t = Bare(t); t.Kind() != reflect.Struct || Opaque(t) {
			return nil
		}
		f, ok := fieldNamed(t, name)
		if !ok {
			return nil
		}
		t = f.Type
	}
	return t
}

// At returns a pointer to a field that TypeAt finds, and makes the structs on the way.
func At(message any, path string) any {
	if path == "*" {
		return message
	}
	v := reflect.ValueOf(message)
	for name := range strings.SplitSeq(path, ".") {
		f, _ := fieldNamed(Bare(v.Type()), name)
		for _, i := range f.Index {
			v = made(v).Field(i)
		}
	}
	return v.Addr().Interface()
}

// Get returns the value of a field that TypeAt finds, or nil if a pointer on the way is nil. It changes nothing.
func Get(message any, path string) any {
	if path == "*" {
		return message
	}
	v := reflect.Indirect(reflect.ValueOf(message))
	for name := range strings.SplitSeq(path, ".") {
		f, _ := fieldNamed(v.Type(), name)
		if v = reflect.Indirect(f.of(v)); !v.IsValid() {
			return nil
		}
	}
	return v.Interface()
}

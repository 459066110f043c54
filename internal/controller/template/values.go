package template

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	yamlv2 "go.yaml.in/yaml/v2"
	"sigs.k8s.io/yaml"
)

const (
	// MaxValue bounds one value with all that is in it, in the bytes of Size.
	MaxValue = 8 << 20
	maxDepth = 100
)

var (
	// ErrTooLarge is the error of a value above MaxValue.
	ErrTooLarge = fmt.Errorf("a value is larger than %d MiB", MaxValue>>20)
	errTooDeep  = fmt.Errorf("a value contains itself, or is nested more than %d deep", maxDepth)
)

// Size is what a value would take if nothing in it were shared.
type Size struct{ values, text int }

// Bytes estimates the memory.
func (s Size) Bytes() int { return s.values*16 + s.text }

// Weigh measures a value. It gives up with an error at one that is too large or too deep to print.
func Weigh(v any) (Size, error) {
	var size Size
	err := size.add(reflect.ValueOf(v), 0)
	return size, err
}

func (s *Size) add(v reflect.Value, depth int) (err error) {
	if depth > maxDepth {
		return errTooDeep
	}
	s.values++
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	switch v.Kind() {
	case reflect.String:
		s.text += v.Len()
	case reflect.Pointer:
		err = s.add(v.Elem(), depth+1)
	case reflect.Slice:
		if v.Type().Elem().Kind() == reflect.Uint8 {
			s.text += v.Len()
			break
		}
		for i := 0; i < v.Len() && err == nil; i++ {
			err = s.add(v.Index(i), depth+1)
		}
	case reflect.Map:
		for entries := v.MapRange(); err == nil && entries.Next(); {
			if err = s.add(entries.Key(), depth+1); err == nil {
				err = s.add(entries.Value(), depth+1)
			}
		}
	case reflect.Struct:
		for i := 0; i < v.NumField() && err == nil; i++ {
			if field := v.Field(i); field.CanInterface() {
				err = s.add(field, depth+1)
			}
		}
	}
	if err == nil && s.Bytes() > MaxValue {
		return ErrTooLarge
	}
	return err
}

// Clone copies all that a template could change in a value, and keeps its types.
func Clone[T any](value T) T {
	var clone any
	switch v := any(value).(type) {
	case map[string]any:
		v = maps.Clone(v)
		for key, inner := range v {
			v[key] = Clone(inner)
		}
		clone = v
	case []any:
		clone = cloneAll(v)
	case []map[string]any:
		clone = cloneAll(v)
	case map[string]string:
		clone = maps.Clone(v)
	case []string:
		clone = slices.Clone(v)
	default:
		return value
	}
	return clone.(T)
}

func cloneAll[T any](values []T) []T {
	values = slices.Clone(values)
	for i, v := range values {
		values[i] = Clone(v)
	}
	return values
}

// Decode reads YAML or JSON as Kubernetes does, unless its aliases make it too large.
func Decode(text string, into any) error {
	if err := checkAliases(text); err != nil {
		return err
	}
	return yaml.Unmarshal([]byte(text), into)
}

// checkAliases weighs a document while the strings of its aliases are still shared.
func checkAliases(text string) error {
	if !strings.Contains(text, "&") || !strings.Contains(text, "*") {
		return nil
	}
	var shared any
	if err := yamlv2.Unmarshal([]byte(text), &shared); err != nil {
		return err
	}
	_, err := Weigh(shared)
	return err
}

package template

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/moorcd/moor/api/argo"
)

// Fill replaces each string in the struct that target points to: fields, map keys and what is in free-form
// JSON. Since each is replaced on its own, no result can reach into another. Keys whose value is null are dropped.
// An error starts with the path of the field.
func Fill(target any, replace func(string) (string, error)) error {
	err := (&filler{replace: replace}).fill(reflect.ValueOf(target))
	if at, ok := errors.AsType[*fieldError](err); ok {
		return fmt.Errorf("%s: %w", strings.TrimPrefix(at.path, "."), at.error)
	}
	return err
}

type fieldError struct {
	path string
	error
}

func under(step string, err error) error {
	if at, ok := errors.AsType[*fieldError](err); ok {
		return &fieldError{step + at.path, at.error}
	}
	return &fieldError{step, err}
}

type filler struct {
	replace func(string) (string, error)
	bytes   int
}

func (f *filler) text(text string) (string, error) {
	text, err := f.replace(text)
	if f.bytes += len(text); err == nil && f.bytes > MaxValue {
		return "", ErrTooLarge
	}
	return text, err
}

func (f *filler) fill(v reflect.Value) error {
	switch v.Kind() {
	case reflect.String:
		text, err := f.text(v.String())
		v.SetString(text)
		return err
	case reflect.Pointer:
		return f.fill(v.Elem())
	case reflect.Interface:
		if !v.IsNil() {
			filled, err := f.copy(v.Elem())
			v.Set(filled)
			return err
		}
	case reflect.Slice:
		for i := range v.Len() {
			if err := f.fill(v.Index(i)); err != nil {
				return under(fmt.Sprintf("[%d]", i), err)
			}
		}
	case reflect.Map:
		return f.entries(v)
	case reflect.Struct:
		return f.fields(v)
	}
	return nil
}

// copy fills a value that cannot be set in place.
func (f *filler) copy(v reflect.Value) (reflect.Value, error) {
	filled := reflect.New(v.Type()).Elem()
	filled.Set(v)
	return filled, f.fill(filled)
}

func (f *filler) fields(v reflect.Value) error {
	switch free := v.Addr().Interface().(type) {
	case *argo.JSON:
		return f.json(&free.Raw)
	case *runtime.RawExtension:
		return f.json(&free.Raw)
	}
	for i := range v.NumField() {
		if !v.Field(i).CanSet() {
			continue
		}
		if err := f.fill(v.Field(i)); err != nil {
			if name, _, _ := strings.Cut(v.Type().Field(i).Tag.Get("json"), ","); name != "" {
				return under("."+name, err)
			}
			return err
		}
	}
	return nil
}

// entries lets a key that is written out win over one that a template makes equal to it.
func (f *filler) entries(v reflect.Value) error {
	if v.Len() == 0 {
		return nil
	}
	written := make(map[string]reflect.Value, v.Len())
	for key, value := range v.Seq2() {
		if value.Kind() != reflect.Interface || !value.IsNil() {
			written[key.String()] = value
		}
	}
	v.Clear()
	for _, key := range slices.Sorted(maps.Keys(written)) {
		value, err := f.copy(written[key])
		if err != nil {
			return under("."+key, err)
		}
		name, err := f.text(key)
		if err != nil {
			return under("."+key, err)
		}
		if at := reflect.ValueOf(name); name == key || !v.MapIndex(at).IsValid() {
			v.SetMapIndex(at, value)
		}
	}
	return nil
}

func (f *filler) json(raw *[]byte) error {
	if len(*raw) == 0 {
		return nil
	}
	var decoded any
	err := json.Unmarshal(*raw, &decoded)
	if err == nil {
		err = f.fill(reflect.ValueOf(&decoded))
	}
	if err == nil {
		*raw, err = json.Marshal(decoded)
	}
	return err
}

// ReleaseAll calls Release on each string that Fill would replace. A target with no held brace is left as it is.
func ReleaseAll(target any) error {
	if encoded, err := json.Marshal(target); err != nil || !strings.Contains(string(encoded), heldBrace) {
		return err
	}
	return Fill(target, func(text string) (string, error) { return Release(text), nil })
}

package diff

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// KnownField is a field of a custom resource that holds one of Kubernetes' own types. The API server stores it as
// it is written, so a dry run cannot tell that an operator which wrote back 1 for 1000m has changed nothing.
type KnownField struct {
	path []string
	kind reflect.Type
}

// Known checks a field such as spec.template.spec, whose path may pass through lists, and a type such as core/v1/PodSpec.
func Known(field, typeName string) (KnownField, error) {
	known := KnownField{strings.Split(field, "."), knownTypes()[typeName]}
	switch {
	case slices.Contains(known.path, ""):
		return known, fmt.Errorf("field %q is not a path such as spec.template.spec", field)
	case known.kind == nil:
		return known, fmt.Errorf("type %q is not core/Quantity, meta/v1/Duration or a type of core/v1 such as core/v1/PodSpec", typeName)
	}
	return known, nil
}

var (
	quantityType = reflect.TypeFor[resource.Quantity]()
	durationType = reflect.TypeFor[metav1.Duration]()
)

var knownTypes = sync.OnceValue(func() map[string]reflect.Type {
	types := map[string]reflect.Type{"core/Quantity": quantityType, "meta/v1/Duration": durationType}
	core := reflect.TypeFor[corev1.Pod]().PkgPath()
	var add func(reflect.Type)
	add = func(t reflect.Type) {
		if name := "core/v1/" + t.Name(); t.PkgPath() == core && types[name] == nil {
			types[name] = t
		} else if t.Name() != "" {
			return
		}
		switch t.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Map:
			add(t.Elem())
		case reflect.Struct:
			for field := range t.Fields() {
				add(field.Type)
			}
		}
	}
	scheme := runtime.NewScheme()
	// An empty scheme has nothing to conflict with.
	_ = corev1.AddToScheme(scheme)
	for _, t := range scheme.AllKnownTypes() {
		add(t)
	}
	// Only a kind of another group holds this one.
	add(reflect.TypeFor[corev1.TopologySelectorTerm]())
	return types
})

// respell gives want the live spelling of each value in the field that means the same. It changes want in place.
func (k KnownField) respell(want, have any) any {
	if w, h, ok := both[[]any](want, have); ok {
		// Items that are paired wrongly do no harm: a value gives way only to its equal.
		for i := range min(len(w), len(h)) {
			w[i] = k.respell(w[i], h[i])
		}
		return want
	}
	w, h, isMap := both[map[string]any](want, have)
	switch {
	case len(k.path) > 0:
		if name := k.path[0]; isMap && w[name] != nil {
			w[name] = KnownField{k.path[1:], k.kind}.respell(w[name], h[name])
		}
	case k.kind == quantityType || k.kind == durationType:
		a, okA := decodeAs(k.kind, want)
		b, okB := decodeAs(k.kind, have)
		if okA && okB && equality.Semantic.DeepEqual(a, b) {
			return have
		}
	case k.kind.Kind() == reflect.Pointer || k.kind.Kind() == reflect.Slice:
		return KnownField{kind: k.kind.Elem()}.respell(want, have)
	case isMap && k.kind.Kind() == reflect.Map:
		for name := range w {
			w[name] = KnownField{kind: k.kind.Elem()}.respell(w[name], h[name])
		}
	case isMap && k.kind.Kind() == reflect.Struct:
		respellStruct(k.kind, w, h)
	}
	return want
}

func respellStruct(kind reflect.Type, want, have map[string]any) {
	for field := range kind.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		value, wanted := want[name]
		switch _, live := have[name]; {
		case field.Anonymous && name == "":
			KnownField{kind: field.Type}.respell(want, have)
		case wanted && live:
			want[name] = KnownField{kind: field.Type}.respell(value, have[name])
		case wanted && strings.Contains(options, "omitempty"):
			// Written back, false, 0 and the like are left out.
			if decoded, ok := decodeAs(field.Type, value); ok && equality.Semantic.DeepEqual(decoded, reflect.Zero(field.Type).Interface()) && isBlank(value) {
				delete(want, name)
			}
		}
	}
}

// isBlank reports whether a value is false, 0, "" or empty.
func isBlank(value any) bool {
	return slices.Contains([]string{"false", "0", `""`, "[]", "{}"}, encode(value))
}

func decodeAs(kind reflect.Type, value any) (decoded any, ok bool) {
	target := reflect.New(kind)
	ok = value != nil && json.Unmarshal([]byte(encode(value)), target.Interface()) == nil
	return target.Elem().Interface(), ok
}

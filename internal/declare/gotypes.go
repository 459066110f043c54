package declare

import (
	"encoding/json"
	"reflect"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

var stableVersion = regexp.MustCompile(`^v\d+$`)

// AddScheme adds the stable kinds of a scheme that can be listed. Go types
// do not say which fields are required or which values are allowed.
func (s *Set) AddScheme(scheme *runtime.Scheme) {
	for kind, t := range scheme.AllKnownTypes() {
		_, isObject := reflect.New(t).Interface().(metav1.Object)
		if isObject && stableVersion.MatchString(kind.Version) && scheme.Recognizes(kind.GroupVersion().WithKind(kind.Kind+"List")) {
			name := s.defineStruct(t)
			s.kinds[kind] = name
		}
	}
}

// defineStruct defines a type under the name that an API server gives it.
func (s *Set) defineStruct(t reflect.Type) string {
	host, path, _ := strings.Cut(t.PkgPath(), "/")
	name := reverse(host) + "." + strings.ReplaceAll(path, "/", ".") + "." + t.Name()
	if s.definitions[name] == nil {
		definition := &shape{Type: "object", Description: descriptions(t)[""], Properties: map[string]*shape{}}
		s.define(name, definition)
		s.addFields(definition, t)
	}
	return name
}

func descriptions(t reflect.Type) map[string]string {
	if described, ok := reflect.Zero(t).Interface().(interface{ SwaggerDoc() map[string]string }); ok {
		return described.SwaggerDoc()
	}
	return nil
}

func (s *Set) addFields(to *shape, t reflect.Type) {
	for field := range t.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" && field.Anonymous && field.Type.Kind() == reflect.Struct:
			s.addFields(to, field.Type)
		case name != "" && name != "-":
			to.Properties[name] = s.shapeOf(field.Type)
			to.Properties[name].Description = descriptions(t)[name]
		}
	}
}

func (s *Set) shapeOf(t reflect.Type) *shape {
	switch reflect.New(t).Interface().(type) {
	case *resource.Quantity, *intstr.IntOrString:
		return &shape{IntOrString: true}
	case *metav1.Time, *metav1.MicroTime, *metav1.Duration, *[]byte:
		return &shape{Type: "string"}
	case json.Marshaler:
		return &shape{}
	}
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.Pointer:
		return s.shapeOf(t.Elem())
	case t.Kind() == reflect.Struct:
		return &shape{Ref: refPrefix + s.defineStruct(t)}
	case t.Kind() == reflect.Slice:
		return &shape{Type: "array", Items: s.shapeOf(t.Elem())}
	case t.Kind() == reflect.Map:
		return &shape{Type: "object", Additional: s.shapeOf(t.Elem())}
	case t.Kind() == reflect.String:
		return &shape{Type: "string"}
	case t.Kind() == reflect.Bool:
		return &shape{Type: "boolean"}
	case zero.CanInt() || zero.CanUint() || zero.CanFloat():
		return &shape{Type: "number"}
	}
	return &shape{}
}

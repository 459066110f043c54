package declare

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const step = "  "

// writer collects the declarations that the kinds need.
type writer struct {
	*Set
	// metadata is the name of ObjectMeta's definition.
	metadata string
	kindOf   map[string]schema.GroupVersionKind
	names    map[string]name
	// queue holds the definitions that are named and not yet declared.
	queue    []string
	declared map[name]string
}

// TypeScript returns a module that exports a type for each kind, as in apps.v1.Deployment, and their union, Resource.
// The same set always gives the same text.
func (s *Set) TypeScript() string {
	w := writer{
		Set: s, metadata: s.defineStruct(reflect.TypeFor[metav1.ObjectMeta]()),
		kindOf: map[string]schema.GroupVersionKind{}, names: map[string]name{}, declared: map[name]string{},
	}
	var union strings.Builder
	for _, kind := range slices.SortedFunc(maps.Keys(s.kinds), func(a, b schema.GroupVersionKind) int { return cmp.Compare(a.String(), b.String()) }) {
		if _, seen := w.kindOf[s.kinds[kind]]; !seen {
			w.kindOf[s.kinds[kind]] = kind
			union.WriteString("\n" + step + "| " + w.name(s.kinds[kind]).String())
		}
	}
	for i := 0; i < len(w.queue); i++ {
		w.declare(w.queue[i])
	}
	var out strings.Builder
	out.WriteString("/** An object of any kind below. */\nexport type Resource =" + cmp.Or(union.String(), " never") + ";\n")
	namespaces := map[string][]string{}
	for _, n := range slices.SortedFunc(maps.Keys(w.declared), func(a, b name) int { return cmp.Compare(a.local, b.local) }) {
		namespaces[n.namespace] = append(namespaces[n.namespace], w.declared[n])
	}
	for _, namespace := range slices.Sorted(maps.Keys(namespaces)) {
		fmt.Fprintf(&out, "\nexport namespace %s {\n%s}\n", namespace, strings.Join(namespaces[namespace], "\n"))
	}
	return out.String()
}

// name returns what a definition is called, and sees to it that it is declared.
func (w *writer) name(definition string) name {
	n, named := w.names[definition]
	if named {
		return n
	}
	for n = nameOf(definition); w.declared[n] != ""; {
		n.local += "_"
	}
	w.names[definition], w.declared[n], w.queue = n, definition, append(w.queue, definition)
	return n
}

// declare writes an alias and not an interface, since only an alias fits where any object may stand.
func (w *writer) declare(definition string) {
	s := w.definitions[definition]
	if kind, ok := w.kindOf[definition]; ok {
		s = w.asObject(s, []any{kind.GroupVersion().String()}, []any{kind.Kind})
		delete(s.Properties, "status")
		s.Required = append(s.Required, "metadata")
	}
	n := w.names[definition]
	text := w.typeOf(s, place{indent: step, fromGo: fromGo(definition)})
	w.declared[n] = comment(s.Description, step) + step + "type " + n.local + " = " + text + ";\n"
}

// asObject returns a copy with the fields that every object has, whether or not its schema lists them.
func (w *writer) asObject(s *shape, apiVersions, kinds []any) *shape {
	object := *s
	object.Type, object.Embedded, object.Properties = "object", false, map[string]*shape{}
	maps.Copy(object.Properties, s.Properties)
	object.Properties["apiVersion"] = &shape{Type: "string", Enum: apiVersions}
	object.Properties["kind"] = &shape{Type: "string", Enum: kinds}
	object.Properties["metadata"] = &shape{Ref: refPrefix + w.metadata}
	object.Required = slices.Concat(s.Required, []string{"apiVersion", "kind"})
	return &object
}

// place is where a type is written.
type place struct {
	indent string
	// fromGo is false inside a CRD.
	fromGo bool
}

func (w *writer) typeOf(s *shape, at place) string { return strings.Join(w.choices(s, at), " | ") }

// choices returns the members of a union, often just one.
func (w *writer) choices(s *shape, at place) []string {
	if s == nil {
		return []string{"unknown"}
	}
	choices := w.valueChoices(s, at)
	if s.Nullable && !slices.Contains(choices, "null") {
		return append(choices, "null")
	}
	return choices
}

func (w *writer) valueChoices(s *shape, at place) (choices []string) {
	composite := func(value any) bool {
		_, isMap := value.(map[string]any)
		_, isList := value.([]any)
		return isMap || isList
	}
	switch {
	case s.forbidden:
		return []string{"never"}
	case len(s.Enum) > 0 && !slices.ContainsFunc(s.Enum, composite):
		for _, value := range s.Enum {
			choices = append(choices, literal(value))
		}
		return choices
	case s.Ref != "":
		return w.reference(strings.TrimPrefix(s.Ref, refPrefix), at)
	case s.IntOrString || s.Format == "int-or-string":
		return []string{"string", "number"}
	case s.Type == "string" || s.Type == "boolean":
		return []string{s.Type}
	case s.Type == "integer" || s.Type == "number":
		return []string{"number"}
	case s.Type == "array":
		if choices = w.choices(s.Items, at); len(choices) > 1 {
			return []string{"(" + strings.Join(choices, " | ") + ")[]"}
		}
		return []string{choices[0] + "[]"}
	case s.Embedded:
		return []string{w.object(w.asObject(s, nil, nil), at)}
	case s.Type == "object" || len(s.Properties) > 0:
		return []string{w.object(s, at)}
	case len(s.AllOf) == 1:
		return w.choices(s.AllOf[0], at)
	case len(s.OneOf)+len(s.AnyOf) == 0:
		return []string{"unknown"}
	}
	for _, choice := range slices.Concat(s.OneOf, s.AnyOf) {
		choices = append(choices, w.choices(choice, at)...)
	}
	return choices
}

func (w *writer) reference(definition string, at place) []string {
	_, isKind := w.kindOf[definition]
	switch s := w.definitions[definition]; {
	case s == nil:
		return []string{"unknown"}
	case strings.HasSuffix(definition, ".api.resource.Quantity") || s.Format == "int-or-string":
		return []string{"string", "number"}
	case isKind:
		// As a part of another object, such as a StatefulSet's claim, it need not name its kind.
		return []string{"Partial<" + w.name(definition).String() + ">"}
	case s.Type == "string":
		return w.choices(&shape{Type: s.Type, Enum: s.Enum}, at)
	}
	return []string{w.name(definition).String()}
}

func (w *writer) object(s *shape, at place) string {
	if len(s.Properties) == 0 {
		values := "unknown"
		if s.Additional != nil {
			values = w.typeOf(s.Additional, at)
		} else if !s.Open && !at.fromGo {
			values = "never"
		}
		return "{ [key: string]: " + values + " }"
	}
	inner := place{indent: at.indent + step, fromGo: at.fromGo}
	var out strings.Builder
	out.WriteString("{\n")
	for _, field := range slices.Sorted(maps.Keys(s.Properties)) {
		property, mark := cmp.Or(s.Properties[field], &shape{}), "?"
		if slices.Contains(s.Required, field) && !defaulted(property, at) {
			mark = ""
		}
		fmt.Fprintf(&out, "%s%s%s%s: %s;\n", comment(property.Description, inner.indent), inner.indent, propertyName(field), mark, w.typeOf(property, inner))
	}
	if s.Open || s.Additional != nil && !s.Additional.forbidden {
		out.WriteString(inner.indent + "[key: string]: unknown;\n")
	}
	return out.String() + at.indent + "}"
}

// defaulted reports whether the API server fills in a field. For Go types it also lists zero values as defaults.
func defaulted(s *shape, at place) bool {
	return s.Default != nil && (!at.fromGo || !slices.Contains([]string{`""`, "0", "false", "{}"}, literal(s.Default)))
}

package lint

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/moorcd/moor/internal/manifest"
)

// shape is what a value may be, whether a Go type or a CRD says so. A nil shape allows anything.
type shape struct {
	// kind is a type of JSON Schema, or "" for any.
	kind   string
	fields map[string]*shape
	// closed says that a map has no keys beyond fields. Otherwise rest is their shape, or that of a list's items.
	closed   bool
	rest     *shape
	required []string
	enum     []any
	// form names what valid accepts, for a value with rules of its own.
	form  string
	valid func(value any) bool
}

var (
	kindNames = map[string]string{"object": "a map", "array": "a list", "string": "text", "boolean": "a boolean", "integer": "a whole number", "number": "a number"}
	formNames = map[string]string{"Quantity": "a quantity, such as 500m or 2Gi", "IntOrString": "a whole number or text", "Time": "a time, such as 2026-01-31T12:00:00Z"}
)

func kindOf(value any) string {
	switch v := value.(type) {
	case map[string]any:
		return "object"
	case []any:
		return "array"
	case string:
		return "string"
	case bool:
		return "boolean"
	case float64:
		if v != float64(int64(v)) {
			return "number"
		}
	}
	return "integer"
}

// check returns what is wrong with a value. In a fragment, fields may be missing and a patch's directives present.
func (s *shape) check(at fieldPath, value any, isFragment bool) (problems []problem) {
	if s == nil || value == nil {
		return nil
	}
	wrong := func(text, fix string) []problem {
		if standIn.MatchString(scalar(value)) {
			return nil
		}
		return []problem{{rule: badSchema, at: at, text: text, fix: fix}}
	}
	switch kind := kindOf(value); {
	case s.kind == "string" && kind != s.kind && kind != "object" && kind != "array":
		return wrong("is "+kindNames[kind]+", and must be text", "Put it in quotes.")
	case s.kind != "" && kind != s.kind && (s.kind != "number" || kind != "integer"):
		return wrong("is "+kindNames[kind]+", and must be "+kindNames[s.kind], "Write "+kindNames[s.kind]+".")
	case s.valid != nil && !s.valid(value):
		return wrong("is not "+s.form, "Write "+s.form+".")
	case len(s.enum) > 0 && !slices.ContainsFunc(s.enum, func(allowed any) bool { return reflect.DeepEqual(allowed, value) }):
		allowed, _ := json.Marshal(s.enum) // It was decoded.
		return wrong("has a value that is not allowed", "Write one of "+string(allowed)+".")
	}
	switch v := value.(type) {
	case []any:
		for i, item := range v {
			problems = append(problems, s.rest.check(at.item(i, item), item, isFragment)...)
		}
	case map[string]any:
		problems = s.checkFields(at, v, isFragment)
	}
	return problems
}

func (s *shape) checkFields(at fieldPath, value map[string]any, isFragment bool) (problems []problem) {
	missing := slices.DeleteFunc(slices.Clone(s.required), func(name string) bool { return isFragment || value[name] != nil })
	for _, key := range slices.Sorted(maps.Keys(value)) {
		inner, known := s.fields[key]
		switch {
		case len(at) == 0 && (key == "status" || key == "sops"), isFragment && strings.HasPrefix(key, "$"):
		case known:
			problems = append(problems, inner.check(at.key(key), value[key], isFragment)...)
		case !s.closed:
			problems = append(problems, s.rest.check(at.key(key), value[key], isFragment)...)
		default:
			p := problem{rule: badSchema, at: at.key(key), text: "is not a known field", fix: "Check its spelling and its indentation, or remove it."}
			if meant := nearest(key, slices.Sorted(maps.Keys(s.fields))); meant != "" {
				p.fix = "Did you mean " + meant + "?"
				missing = slices.DeleteFunc(missing, func(name string) bool { return name == meant })
			}
			problems = append(problems, p)
		}
	}
	for _, name := range missing {
		problems = append(problems, problem{rule: badSchema, at: at.key(name), text: "is required", fix: "Add the field."})
	}
	return problems
}

// nearest returns the name that word is most likely a misspelling of, or "".
func nearest(word string, names []string) (best string) {
	limit := min(len(word)/3, 2) + 1
	for _, name := range names {
		if distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(name)); distance < limit {
			best, limit = name, distance
		}
	}
	return best
}

// goShapes holds the shapes of Go types, some of which contain themselves.
type goShapes map[reflect.Type]*shape

func (known goShapes) of(t reflect.Type) *shape {
	if t.Kind() == reflect.Pointer {
		return known.of(t.Elem())
	}
	if s, found := known[t]; found {
		return s
	}
	s := &shape{}
	known[t] = s
	switch kind := t.Kind(); {
	case reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()):
		s.form, s.valid = cmp.Or(formNames[t.Name()], "a valid "+t.Name()), func(value any) bool {
			text, err := json.Marshal(value)
			return err == nil && json.Unmarshal(text, reflect.New(t).Interface()) == nil
		}
	case kind == reflect.Struct:
		s.kind, s.closed, s.fields = "object", true, map[string]*shape{}
		known.addFields(s, t)
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		s.kind, s.form, s.valid = "string", "base64", func(value any) bool {
			_, err := base64.StdEncoding.DecodeString(scalar(value))
			return err == nil
		}
	case kind == reflect.Slice:
		s.kind, s.rest = "array", known.of(t.Elem())
	case kind == reflect.Map:
		s.kind, s.rest = "object", known.of(t.Elem())
	case kind == reflect.String:
		s.kind = "string"
	case kind == reflect.Bool:
		s.kind = "boolean"
	case kind == reflect.Float32, kind == reflect.Float64:
		s.kind = "number"
	case kind >= reflect.Int && kind <= reflect.Uint64:
		s.kind = "integer"
	}
	return s
}

func (known goShapes) addFields(s *shape, t reflect.Type) {
	for f := range t.Fields() {
		switch name, _, _ := strings.Cut(f.Tag.Get("json"), ","); {
		case name == "" && f.Anonymous && f.Type.Kind() == reflect.Struct:
			known.addFields(s, f.Type)
		case name != "-" && f.IsExported():
			s.fields[cmp.Or(name, f.Name)] = known.of(f.Type)
		}
	}
}

// shapeOfSchema reads a CRD's schema. metadata is the shape of that field, for a schema of a whole object.
func shapeOfSchema(schema any, metadata *shape) *shape {
	if _, isMap := schema.(map[string]any); !isMap {
		return nil
	}
	isSet := func(key string) bool { return manifest.Field(schema, key) == true }
	s := &shape{enum: manifest.Items(schema, "enum"), fields: map[string]*shape{}}
	if kind := textAt(schema, "type"); kindNames[kind] != "" {
		s.kind = kind
	}
	if isSet("x-kubernetes-int-or-string") {
		s.form, s.valid = formNames["IntOrString"], func(value any) bool { return kindOf(value) == "integer" || kindOf(value) == "string" }
	}
	properties, _ := manifest.Field(schema, "properties").(map[string]any)
	for name, property := range properties {
		s.fields[name] = shapeOfSchema(property, nil)
	}
	for _, name := range manifest.Items(schema, "required") {
		if property := properties[scalar(name)]; manifest.Field(property, "default") == nil && manifest.Field(property, "nullable") != true {
			s.required = append(s.required, scalar(name))
		}
	}
	if metadata != nil || isSet("x-kubernetes-embedded-resource") {
		s.fields["apiVersion"], s.fields["kind"], s.fields["metadata"] = nil, nil, metadata
	}
	rest := manifest.Field(schema, "additionalProperties")
	s.closed = s.kind == "object" && (rest == nil || rest == false) && !isSet("x-kubernetes-preserve-unknown-fields")
	if s.kind == "array" {
		rest = manifest.Field(schema, "items")
	}
	s.rest = shapeOfSchema(rest, nil)
	return s
}

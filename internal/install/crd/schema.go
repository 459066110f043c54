package crd

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"
)

type schema = apiextensions.JSONSchemaProps

// builtIn reports whether a field is one that every object keeps, whatever its schema says.
func builtIn(at, name string) bool {
	return at == "" && slices.Contains([]string{"apiVersion", "kind", "metadata"}, name)
}

func below(at, name string) string { return strings.TrimPrefix(at+"."+name, ".") }

func versionOf(d *Definition, name string) *apiextensions.CustomResourceDefinitionVersion {
	if i := slices.IndexFunc(d.Spec.Versions, func(v apiextensions.CustomResourceDefinitionVersion) bool { return v.Name == name && v.Served }); i >= 0 {
		return &d.Spec.Versions[i]
	}
	return nil
}

func schemaOf(v *apiextensions.CustomResourceDefinitionVersion) *schema {
	if v.Schema == nil {
		return nil
	}
	return v.Schema.OpenAPIV3Schema
}

// HasStatus reports whether a version has the subresource status.
func HasStatus(v *apiextensions.CustomResourceDefinitionVersion) bool {
	return v.Subresources != nil && v.Subresources.Status != nil
}

// lacks names what one definition has less than another.
func lacks(have, want *Definition) (lacking []string) {
	for i := range want.Spec.Versions {
		wanted := &want.Spec.Versions[i]
		switch had := versionOf(have, wanted.Name); {
		case !wanted.Served:
		case had == nil:
			lacking = append(lacking, "version "+wanted.Name)
		default:
			if HasStatus(wanted) && !HasStatus(had) {
				lacking = append(lacking, "the subresource status")
			}
			lacking = append(lacking, MissingFields(schemaOf(had), schemaOf(wanted))...)
		}
	}
	return lacking
}

// MissingFields returns the paths of the fields of want that have would prune, or hold with another type or fewer values.
func MissingFields(have, want *apiextensions.JSONSchemaProps) []string {
	return missing("", have, want)
}

func missing(at string, have, want *schema) (fields []string) {
	if have == nil || want == nil {
		return nil
	}
	if have.Type != "" && want.Type != "" && have.Type != want.Type || slices.ContainsFunc(want.Enum, func(v apiextensions.JSON) bool { return !allows(have, v.Raw) }) {
		return []string{at}
	}
	if keepsAll(want) && !keepsAll(have) && have.AdditionalProperties == nil || want.AdditionalProperties != nil && have.AdditionalProperties == nil && !keepsAll(have) {
		fields = append(fields, below(at, "*"))
	}
	for _, name := range slices.Sorted(maps.Keys(want.Properties)) {
		if present, kept := fieldOf(have, name); !kept && !builtIn(at, name) {
			fields = append(fields, below(at, name))
		} else if !builtIn(at, name) {
			fields = append(fields, missing(below(at, name), present, new(want.Properties[name]))...)
		}
	}
	if have.Items != nil && want.Items != nil {
		fields = append(fields, missing(at+"[]", have.Items.Schema, want.Items.Schema)...)
	}
	if have.AdditionalProperties != nil && want.AdditionalProperties != nil {
		fields = append(fields, missing(below(at, "*"), have.AdditionalProperties.Schema, want.AdditionalProperties.Schema)...)
	}
	return fields
}

func keepsAll(s *schema) bool { return ptr.Deref(s.XPreserveUnknownFields, false) }

// fieldOf says whether a schema keeps a field, and by which schema. That is nil if anything goes.
func fieldOf(s *schema, name string) (field *schema, kept bool) {
	if known, is := s.Properties[name]; is {
		return &known, true
	}
	if s.AdditionalProperties != nil {
		return s.AdditionalProperties.Schema, true
	}
	return nil, keepsAll(s)
}

func allows(s *schema, value []byte) bool {
	return len(s.Enum) == 0 || slices.ContainsFunc(s.Enum, func(v apiextensions.JSON) bool { return string(v.Raw) == string(value) })
}

// lost returns the paths of the values that a schema would prune or refuse.
func lost(at string, value any, s *schema) (paths []string) {
	if s == nil || value == nil {
		return nil
	}
	if !fits(value, s) {
		return []string{at}
	}
	switch v := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			if builtIn(at, name) || s.XEmbeddedResource && builtIn("", name) {
				continue
			}
			if field, kept := fieldOf(s, name); kept {
				paths = append(paths, lost(below(at, name), v[name], field)...)
			} else {
				paths = append(paths, below(at, name))
			}
		}
	case []any:
		for _, item := range v {
			if s.Items != nil {
				paths = append(paths, lost(at+"[]", item, s.Items.Schema)...)
			}
		}
	}
	return paths
}

func fits(value any, s *schema) bool {
	types := []string{"", "number"}
	switch value.(type) {
	case map[string]any:
		types[1] = "object"
	case []any:
		types[1] = "array"
	case string:
		types[1] = "string"
	case bool:
		types[1] = "boolean"
	case int64:
		types = append(types, "integer")
	}
	if len(s.Enum) > 0 {
		// What was decoded from JSON encodes again.
		if text, _ := json.Marshal(value); !allows(s, text) {
			return false
		}
	}
	return slices.Contains(types, s.Type)
}

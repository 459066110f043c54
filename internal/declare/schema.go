// Package declare turns the schemas of Kubernetes kinds into TypeScript declarations.
package declare

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Set holds kinds and the definitions that they use. Of two with one name, the later counts. Its zero value is empty.
type Set struct {
	definitions map[string]*shape
	// kinds holds the name of each kind's definition.
	kinds map[schema.GroupVersionKind]string
}

// shape is the part of an OpenAPI schema that a TypeScript type can express.
type shape struct {
	Ref         string            `json:"$ref"`
	Type        string            `json:"type"`
	Format      string            `json:"format"`
	Description string            `json:"description"`
	Properties  map[string]*shape `json:"properties"`
	Required    []string          `json:"required"`
	Additional  *shape            `json:"additionalProperties"`
	Items       *shape            `json:"items"`
	Enum        []any             `json:"enum"`
	Default     any               `json:"default"`
	Nullable    bool              `json:"nullable"`
	AllOf       []*shape          `json:"allOf"`
	AnyOf       []*shape          `json:"anyOf"`
	OneOf       []*shape          `json:"oneOf"`

	IntOrString bool         `json:"x-kubernetes-int-or-string"`
	Open        bool         `json:"x-kubernetes-preserve-unknown-fields"`
	Embedded    bool         `json:"x-kubernetes-embedded-resource"`
	Kinds       []kindOfSpec `json:"x-kubernetes-group-version-kind"`

	// forbidden is the schema "false", which no value meets.
	forbidden bool
}

// UnmarshalJSON also reads true and false, which are schemas.
func (s *shape) UnmarshalJSON(data []byte) error {
	if text := string(data); text == "true" || text == "false" {
		s.forbidden = text == "false"
		return nil
	}
	type plain shape
	return json.Unmarshal(data, (*plain)(s))
}

type kindOfSpec struct{ Group, Version, Kind string }

const refPrefix = "#/components/schemas/"

func (s *Set) define(name string, definition *shape) {
	if s.definitions == nil {
		s.definitions, s.kinds = map[string]*shape{}, map[schema.GroupVersionKind]string{}
	}
	s.definitions[name] = definition
}

// AddOpenAPI adds the kinds that can be applied from an API server's OpenAPI v3 document for one group and version.
func (s *Set) AddOpenAPI(data []byte) error {
	var document struct {
		Paths map[string]struct {
			Patch struct {
				Kind kindOfSpec `json:"x-kubernetes-group-version-kind"`
			}
		}
		Components struct{ Schemas map[string]*shape }
	}
	if err := json.Unmarshal(data, &document); err != nil {
		return fmt.Errorf("not an OpenAPI document: %w", err)
	}
	applied := map[kindOfSpec]bool{}
	for path, methods := range document.Paths {
		if strings.HasSuffix(path, "/{name}") {
			applied[methods.Patch.Kind] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(document.Components.Schemas)) {
		definition := document.Components.Schemas[name]
		if definition == nil {
			continue
		}
		// An extension server brings its own copy of shared definitions, which may be older.
		if s.definitions[name] == nil || len(definition.Kinds) > 0 {
			s.define(name, definition)
		}
		for _, kind := range definition.Kinds {
			if applied[kind] {
				s.kinds[schema.GroupVersionKind(kind)] = name
			}
		}
	}
	return nil
}

// AddCRD adds the served versions of a CustomResourceDefinition.
func (s *Set) AddCRD(body map[string]any) error {
	var crd struct {
		APIVersion string
		Spec       struct {
			Group    string
			Names    struct{ Kind string }
			Versions []struct {
				Name   string
				Served bool
				Schema struct{ OpenAPIV3Schema *shape }
			}
		}
	}
	data, err := json.Marshal(body)
	if err == nil {
		err = json.Unmarshal(data, &crd)
	}
	switch {
	case crd.APIVersion != "apiextensions.k8s.io/v1":
		return fmt.Errorf("apiVersion is %q, not apiextensions.k8s.io/v1", crd.APIVersion)
	case err != nil:
		return fmt.Errorf("a field has the wrong type: %w", err)
	case crd.Spec.Group == "" || crd.Spec.Names.Kind == "" || len(crd.Spec.Versions) == 0:
		return errors.New("spec needs group, names.kind and versions")
	}
	for i, version := range crd.Spec.Versions {
		if version.Name == "" || version.Schema.OpenAPIV3Schema == nil {
			return fmt.Errorf("spec.versions[%d] needs name and schema.openAPIV3Schema", i)
		}
		kind := schema.GroupVersionKind{Group: crd.Spec.Group, Version: version.Name, Kind: crd.Spec.Names.Kind}
		if !version.Served {
			delete(s.kinds, kind)
			continue
		}
		name := reverse(kind.Group) + "." + kind.Version + "." + kind.Kind
		s.define(name, version.Schema.OpenAPIV3Schema)
		s.kinds[kind] = name
	}
	return nil
}

// reverse turns example.com into com.example, as the names of definitions have it, and back.
func reverse(domain string) string {
	labels := strings.Split(domain, ".")
	slices.Reverse(labels)
	return strings.Join(labels, ".")
}

// Keep drops the kinds of all groups but those that match a pattern. It fails if a pattern matches none.
// A pattern is a group, "core", or "*." and the end of a group.
func (s *Set) Keep(patterns []string) error {
	if len(patterns) == 0 {
		return nil
	}
	kinds := slices.Collect(maps.Keys(s.kinds))
	for _, pattern := range patterns {
		if !slices.ContainsFunc(kinds, func(k schema.GroupVersionKind) bool { return Matches([]string{pattern}, k.Group) }) {
			return fmt.Errorf("no kind is in a group %q", pattern)
		}
	}
	maps.DeleteFunc(s.kinds, func(k schema.GroupVersionKind, _ string) bool { return !Matches(patterns, k.Group) })
	return nil
}

// Matches reports whether Keep keeps a group.
func Matches(patterns []string, group string) bool {
	if group == "" {
		group = "core"
	}
	return len(patterns) == 0 || slices.ContainsFunc(patterns, func(pattern string) bool {
		return pattern == group || strings.HasPrefix(pattern, "*.") && strings.HasSuffix(group, pattern[1:])
	})
}

// Len returns the number of kinds. Each version counts.
func (s *Set) Len() int { return len(s.kinds) }

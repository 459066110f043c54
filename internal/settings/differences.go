package settings

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/itchyny/gojq"

	"github.com/moorcd/moor/api/argo"
)

const (
	customizationsKey       = "resource.customizations"
	ignoreDifferencesPrefix = customizationsKey + ".ignoreDifferences."
)

// IgnoreDifferences returns the rules that hold for every app, in a fixed order.
// Group and Kind are globs, as in an Application. Appending to the result is safe.
func (c *Customizations) IgnoreDifferences() []argo.ResourceIgnoreDifferences {
	return slices.Clip(c.ignoreDifferences)
}

type ignoredFields struct {
	JSONPointers          []string `json:"jsonPointers"`
	JQPathExpressions     []string `json:"jqPathExpressions"`
	ManagedFieldsManagers []string `json:"managedFieldsManagers"`
}

// readIgnoreDifferences reads the single older key, then the key of each kind, which replaces it.
func readIgnoreDifferences(r *reader) []argo.ResourceIgnoreDifferences {
	byKind := map[string]ignoredFields{}
	read(r, customizationsKey, &byKind, parseCustomizations)
	for _, key := range slices.Sorted(maps.Keys(r.data)) {
		name, ok := strings.CutPrefix(key, ignoreDifferencesPrefix)
		if !ok {
			continue
		}
		if name == "all" {
			name = "*_*"
		}
		if strings.Count(name, "_") > 1 || name == "" || strings.HasSuffix(name, "_") {
			r.fail(key, errors.New("the key must end in <group>_<Kind>, in <Kind> for the core group, or in all"))
			continue
		}
		var fields ignoredFields
		read(r, key, &fields, parseIgnoredFields)
		byKind[withGroup(strings.Replace(name, "_", "/", 1))] = fields
	}
	var rules []argo.ResourceIgnoreDifferences
	for _, name := range slices.Sorted(maps.Keys(byKind)) {
		fields := byKind[name]
		if len(fields.JSONPointers)+len(fields.JQPathExpressions)+len(fields.ManagedFieldsManagers) == 0 {
			continue
		}
		group, kind, _ := strings.Cut(name, "/")
		rules = append(rules, argo.ResourceIgnoreDifferences{
			Group: group, Kind: kind,
			JSONPointers: fields.JSONPointers, JQPathExpressions: fields.JQPathExpressions, ManagedFieldsManagers: fields.ManagedFieldsManagers,
		})
	}
	return rules
}

// withGroup writes a core kind as "/Kind".
func withGroup(name string) string {
	if strings.Contains(name, "/") {
		return name
	}
	return "/" + name
}

func parseCustomizations(value string) (map[string]ignoredFields, error) {
	customizations, err := fromYAML[map[string]map[string]any](value)
	if err != nil {
		return nil, err
	}
	byKind := map[string]ignoredFields{}
	for _, name := range slices.Sorted(maps.Keys(customizations)) {
		rule := customizations[name]["ignoreDifferences"]
		yaml, isText := rule.(string)
		if !isText && rule != nil {
			return nil, fmt.Errorf("%s: ignoreDifferences must be text; write | after the colon", name)
		}
		if byKind[withGroup(name)], err = parseIgnoredFields(yaml); err != nil {
			return nil, fmt.Errorf("%s: ignoreDifferences: %w", name, err)
		}
	}
	return byKind, nil
}

func parseIgnoredFields(value string) (ignoredFields, error) {
	fields, err := fromYAML[ignoredFields](value)
	if err != nil {
		return fields, err
	}
	for _, expression := range fields.JQPathExpressions {
		if _, err := gojq.Parse(expression); err != nil {
			return fields, fmt.Errorf("jqPathExpressions: %q: %w", expression, err)
		}
	}
	return fields, nil
}

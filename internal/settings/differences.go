package settings

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/diff"
)

// IgnoreDifferences returns the rules that hold for every app, in a fixed order.
// Group and Kind are globs, as in an Application. Appending to the result is safe.
func (c *Customizations) IgnoreDifferences() []argo.ResourceIgnoreDifferences {
	return slices.Clip(c.ignoreDifferences)
}

// KnownFields returns the fields of a kind that hold Kubernetes' own types. As in Argo CD, a Rollout's pod is one unless the user lists others.
func (c *Customizations) KnownFields(kind schema.GroupKind) []diff.KnownField {
	fields := c.knownFields.find(kind)
	if fields == nil && kind == (schema.GroupKind{Group: "argoproj.io", Kind: "Rollout"}) {
		pod, _ := diff.Known("spec.template.spec", "core/v1/PodSpec")
		return []diff.KnownField{pod}
	}
	return fields
}

type ignoredFields struct {
	JSONPointers          []string `json:"jsonPointers"`
	JQPathExpressions     []string `json:"jqPathExpressions"`
	ManagedFieldsManagers []string `json:"managedFieldsManagers"`
}

func ignoreRules(ignored map[string]ignoredFields) (rules []argo.ResourceIgnoreDifferences) {
	for _, kinds := range slices.SortedFunc(maps.Keys(ignored), func(a, b string) int { return strings.Compare(withGroup(a), withGroup(b)) }) {
		fields := ignored[kinds]
		if len(fields.JSONPointers)+len(fields.JQPathExpressions)+len(fields.ManagedFieldsManagers) == 0 {
			continue
		}
		group, kind, _ := strings.Cut(withGroup(kinds), "/")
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

func parseIgnoredFields(value string) (ignoredFields, error) {
	fields, err := fromYAML[ignoredFields](value)
	if err != nil {
		return fields, err
	}
	return fields, diff.CheckRule(argo.ResourceIgnoreDifferences{JSONPointers: fields.JSONPointers, JQPathExpressions: fields.JQPathExpressions})
}

func parseKnownFields(value string) ([]diff.KnownField, error) {
	entries, err := fromYAML[[]struct {
		Field string `json:"field"`
		Type  string `json:"type"`
	}](value)
	if err != nil {
		return nil, err
	}
	fields := make([]diff.KnownField, len(entries))
	for i, entry := range entries {
		if fields[i], err = diff.Known(entry.Field, entry.Type); err != nil {
			return nil, fmt.Errorf("entry %d: %w", i+1, err)
		}
	}
	return fields, nil
}

// readCompareOptions checks two keys that need no effect: Moor never compares a status or the rules
// of an aggregated role, and does not compare again when only a status has changed.
func readCompareOptions(r *reader) {
	read(r, "resource.compareoptions", new(map[string]any), fromYAML[map[string]any])
	read(r, "resource.ignoreResourceUpdatesEnabled", new(bool), boolean)
}

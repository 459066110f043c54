package generate

import (
	"encoding/json"
	"fmt"
	"maps"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/template"
)

// MaxNesting is how many matrix and merge generators may enclose a generator.
const MaxNesting = 2

// Decoder reads a free-form field of a child, which is its "matrix" or its "merge".
type Decoder func(field string, data []byte, into any) error

// Lenient is the Decoder that passes over unknown keys. An error starts with the field's name.
func Lenient(field string, data []byte, into any) error {
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s: %w", field, err)
	}
	return nil
}

// EntryOf gives a child of a matrix or merge the form of a set's own entries.
func EntryOf(child *argo.ApplicationSetNestedGenerator, decode Decoder) (*argo.ApplicationSetGenerator, error) {
	entry := &argo.ApplicationSetGenerator{
		List: child.List, Clusters: child.Clusters, Git: child.Git, SCMProvider: child.SCMProvider, PullRequest: child.PullRequest,
		ClusterDecisionResource: child.ClusterDecisionResource, Plugin: child.Plugin, Selector: child.Selector,
	}
	if child.Matrix != nil {
		if err := decode("matrix", child.Matrix.Raw, &entry.Matrix); err != nil {
			return nil, err
		}
	}
	if child.Merge != nil {
		if err := decode("merge", child.Merge.Raw, &entry.Merge); err != nil {
			return nil, err
		}
	}
	return entry, nil
}

func children(place string, written []argo.ApplicationSetNestedGenerator, depth int) ([]*argo.ApplicationSetGenerator, error) {
	if depth >= MaxNesting {
		return nil, fmt.Errorf("%s: is nested too deep; a matrix or merge inside another cannot hold a third", place)
	}
	entries := make([]*argo.ApplicationSetGenerator, len(written))
	for i := range written {
		var err error
		if entries[i], err = EntryOf(&written[i], Lenient); err != nil {
			return nil, fmt.Errorf("%s.%w", childPlace(place, i), err)
		}
	}
	return entries, nil
}

func childPlace(parent string, i int) string { return fmt.Sprintf("%s.generators[%d]", parent, i) }

// child returns the rows of an entry whose parent is at depth.
func (r *run) child(place string, entry *argo.ApplicationSetGenerator, depth int) ([]row, error) {
	switch generators := r.generators(entry, depth+1); len(generators) {
	case 0:
		return nil, fmt.Errorf("%s: %w", place, errNoGenerator)
	case 1:
		return r.selected(place, generators[0], entry.Selector)
	default:
		return nil, fmt.Errorf("%s: has both %s and %s; give each its own entry", place, generators[0].name, generators[1].name)
	}
}

// overlay returns base with a copy of top laid over it. Objects are merged, and all else is replaced.
// It may change base.
func overlay(base, top any) any {
	baseTexts, baseIsTexts := base.(map[string]string)
	if topTexts, ok := top.(map[string]string); ok && baseIsTexts {
		// The type shows in templates: index gives "" for a missing key.
		maps.Copy(baseTexts, topTexts)
		return baseTexts
	}
	merged, above := asObject(base), asObject(top)
	if len(merged) == 0 || above == nil {
		return template.Clone(top)
	}
	if len(above) == 0 {
		return base
	}
	for key, value := range above {
		merged[key] = overlay(merged[key], value)
	}
	return merged
}

func asObject(value any) map[string]any {
	object, _ := value.(map[string]any)
	if texts, ok := value.(map[string]string); ok {
		object = make(map[string]any, len(texts))
		for key, text := range texts {
			object[key] = text
		}
	}
	return object
}

// overlayRow is overlay for rows, of which either may be nil.
func overlayRow(base, top row) row {
	if base == nil {
		base = row{}
	}
	for key, value := range top {
		base[key] = overlay(base[key], value)
	}
	return base
}

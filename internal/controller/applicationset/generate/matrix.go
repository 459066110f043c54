package generate

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/applicationset/generate/template"
)

func (r *run) matrix(place string, g *argo.MatrixGenerator, depth int) ([]row, error) {
	if len(g.Generators) != 2 {
		return nil, fmt.Errorf("%s: needs two generators, and has %d", place, len(g.Generators))
	}
	entries, err := children(place, g.Generators, depth)
	if err != nil {
		return nil, err
	}
	firsts, err := r.child(childPlace(place, 0), entries[0], depth)
	if err != nil {
		return nil, err
	}
	var (
		rows, seconds []row
		last          *argo.ApplicationSetGenerator
	)
	for i, first := range firsts {
		firsts[i] = nil
		inRow := func(err error) error {
			return fmt.Errorf("%w (with row %d%s of the first generator)", err, i+1, describe(first))
		}
		entry, err := r.interpolate(entries[1], first)
		if err != nil {
			return nil, inRow(fmt.Errorf("%s.%w", childPlace(place, 1), err))
		}
		// A second generator that uses nothing of the first runs once.
		if !reflect.DeepEqual(entry, last) {
			if seconds, err = r.child(childPlace(place, 1), entry, depth); err != nil {
				return nil, inRow(err)
			}
			last = entry
		}
		for _, second := range seconds {
			both, err := r.combine(first, second)
			if err == nil {
				err = r.used.row(both, len(rows)+1)
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", place, err)
			}
			rows = append(rows, both)
		}
	}
	return rows, nil
}

// combine lets the first row win in Go templates. In the plain language both must agree.
func (r *run) combine(first, second row) (row, error) {
	if r.set.Spec.GoTemplate {
		return overlayRow(template.Clone(second), first), nil
	}
	both := make(row, len(first)+len(second))
	for key, value := range first {
		both[key] = asText(value)
	}
	for _, key := range slices.Sorted(maps.Keys(second)) {
		value := asText(second[key])
		if other, present := both[key]; present && other != value {
			return nil, fmt.Errorf("the two generators give the parameter %q different values; rename one, or set pathParamPrefix on a Git generator", key)
		}
		both[key] = value
	}
	return both, nil
}

// asText leaves a string shared among the rows that have it.
func asText(value any) any {
	if _, ok := value.(string); ok {
		return value
	}
	return fmt.Sprint(value)
}

// interpolate fills in a matrix's second generator with a row of its first. An error starts with the field's name.
func (r *run) interpolate(written *argo.ApplicationSetGenerator, first row) (*argo.ApplicationSetGenerator, error) {
	if len(first) == 0 {
		return written, nil
	}
	entry := written.DeepCopy()
	// The entry's own selector is taken as written. Values and elementsYaml have rules of their own.
	entry.Selector = nil
	name, values := valuesOf(entry)
	templates := *values
	*values = nil
	if entry.List != nil {
		entry.List.ElementsYaml = ""
	}
	err := template.Fill(entry, func(text string) (string, error) { return r.language.ExpandFirst(text, first) })
	if err != nil {
		return nil, err
	}
	if entry.List != nil && written.List.ElementsYaml != "" {
		if entry.List.ElementsYaml, err = r.language.ExpandDocument(written.List.ElementsYaml, first); err != nil {
			return nil, fmt.Errorf("list.elementsYaml: %w", err)
		}
	}
	size := 0
	for _, key := range slices.Sorted(maps.Keys(templates)) {
		templates[key], err = r.language.ExpandIfKnown(templates[key], first)
		if size += len(templates[key]); err == nil && size > template.MaxValue {
			err = template.ErrTooLarge
		}
		if err != nil {
			return nil, fmt.Errorf("%s.values.%s: %w", name, key, err)
		}
	}
	*values, entry.Selector = templates, written.Selector
	return entry, nil
}

// valuesOf points to the values of an entry's generator, or to a spare map if it can have none.
func valuesOf(entry *argo.ApplicationSetGenerator) (generator string, values *map[string]string) {
	switch {
	case entry.Clusters != nil:
		return "clusters", &entry.Clusters.Values
	case entry.Git != nil:
		return "git", &entry.Git.Values
	case entry.SCMProvider != nil:
		return "scmProvider", &entry.SCMProvider.Values
	case entry.PullRequest != nil:
		return "pullRequest", &entry.PullRequest.Values
	case entry.Plugin != nil:
		return "plugin", &entry.Plugin.Values
	}
	return "", new(map[string]string)
}

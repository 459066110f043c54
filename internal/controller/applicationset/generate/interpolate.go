package generate

import (
	"fmt"
	"maps"
	"slices"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/template"
)

// interpolate fills in a matrix's second generator with a row of its first. An error starts with the field's name.
func (r *run) interpolate(written *argo.ApplicationSetGenerator, first row) (*argo.ApplicationSetGenerator, error) {
	if len(first) == 0 {
		return written, nil
	}
	entry := written.DeepCopy()
	// The entry's own selector is taken as written. Values and elementsYaml have rules of their own.
	entry.Selector = nil
	if entry.List != nil {
		entry.List.ElementsYaml = ""
	}
	holders := valuesIn(entry)
	for i, holder := range holders {
		holders[i].written, *holder.field = *holder.field, nil
	}
	err := template.Fill(entry, func(text string) (string, error) { return r.language.ExpandFirst(text, first) })
	if err != nil {
		return nil, err
	}
	entry.Selector = written.Selector
	if entry.List != nil && written.List.ElementsYaml != "" {
		if entry.List.ElementsYaml, err = r.language.ExpandDocument(written.List.ElementsYaml, first); err != nil {
			return nil, fmt.Errorf("list.elementsYaml: %w", err)
		}
	}
	size := 0
	for _, holder := range holders {
		values := holder.written
		for _, key := range slices.Sorted(maps.Keys(values)) {
			values[key], err = r.language.ExpandIfKnown(values[key], first)
			if size += len(values[key]); err == nil && size > template.MaxValue {
				err = template.ErrTooLarge
			}
			if err != nil {
				return nil, fmt.Errorf("%s.values.%s: %w", holder.place, key, err)
			}
		}
		*holder.field = values
	}
	return entry, nil
}

// valuesHolder is the values of one generator.
type valuesHolder struct {
	place   string
	field   *map[string]string
	written map[string]string
}

// valuesIn finds the values of an entry's generator, or those of its children.
func valuesIn(entry *argo.ApplicationSetGenerator) (found []valuesHolder) {
	add := func(prefix string, g argo.ApplicationSetNestedGenerator) {
		if g.Clusters != nil {
			found = append(found, valuesHolder{place: prefix + "clusters", field: &g.Clusters.Values})
		}
		if g.Git != nil {
			found = append(found, valuesHolder{place: prefix + "git", field: &g.Git.Values})
		}
		if g.SCMProvider != nil {
			found = append(found, valuesHolder{place: prefix + "scmProvider", field: &g.SCMProvider.Values})
		}
		if g.PullRequest != nil {
			found = append(found, valuesHolder{place: prefix + "pullRequest", field: &g.PullRequest.Values})
		}
		if g.Plugin != nil {
			found = append(found, valuesHolder{place: prefix + "plugin", field: &g.Plugin.Values})
		}
	}
	add("", argo.ApplicationSetNestedGenerator{
		Clusters: entry.Clusters, Git: entry.Git, SCMProvider: entry.SCMProvider, PullRequest: entry.PullRequest, Plugin: entry.Plugin,
	})
	if entry.Matrix != nil {
		for i, child := range entry.Matrix.Generators {
			add(childPlace("matrix", i)+".", child)
		}
	}
	if entry.Merge != nil {
		for i, child := range entry.Merge.Generators {
			add(childPlace("merge", i)+".", child)
		}
	}
	return found
}

package generate

import (
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/template"
)

var errNoGenerator = errors.New("has no generator; use list, clusters, git, matrix, merge, pullRequest, scmProvider or plugin")

// generator is one of the generators that an entry can have.
type generator struct {
	name     string
	template *argo.ApplicationSetTemplate
	// rows returns rows that the caller may change. Its errors start with the place that it is given.
	rows func(place string) ([]row, error)
}

// generators returns those of an entry that lies inside depth matrix and merge generators.
func (r *run) generators(entry *argo.ApplicationSetGenerator, depth int) (found []generator) {
	if g := entry.List; g != nil {
		found = append(found, generator{"list", &g.Template, leaf(r, g, nil, r.list)})
	}
	if g := entry.Clusters; g != nil {
		found = append(found, generator{"clusters", &g.Template, leaf(r, g, g.Values, r.clusters)})
	}
	if g := entry.Git; g != nil {
		found = append(found, generator{"git", &g.Template, leaf(r, g, g.Values, r.git)})
	}
	if g := entry.SCMProvider; g != nil {
		found = append(found, generator{"scmProvider", &g.Template, leaf(r, g, g.Values, r.repositories)})
	}
	if g := entry.ClusterDecisionResource; g != nil {
		found = append(found, generator{"clusterDecisionResource", &g.Template, func(place string) ([]row, error) {
			return nil, fmt.Errorf("%s: Moor does not have this generator; use clusters with a selector, or a plugin", place)
		}})
	}
	if g := entry.PullRequest; g != nil {
		found = append(found, generator{"pullRequest", &g.Template, leaf(r, g, g.Values, r.pullRequests)})
	}
	if g := entry.Matrix; g != nil {
		found = append(found, generator{"matrix", &g.Template, func(place string) ([]row, error) { return r.matrix(place, g, depth) }})
	}
	if g := entry.Merge; g != nil {
		found = append(found, generator{"merge", &g.Template, func(place string) ([]row, error) { return r.merge(place, g, depth) }})
	}
	if g := entry.Plugin; g != nil {
		found = append(found, generator{"plugin", &g.Template, leaf(r, g, g.Values, r.plugin)})
	}
	return found
}

// leaf runs a generator that has no children. Its fields are final here, but its values are expanded once more,
// so they are passed apart and keep their held braces.
func leaf[G interface{ DeepCopy() G }](r *run, spec G, values map[string]string, generate func(G, *table) error) func(string) ([]row, error) {
	return func(place string) ([]row, error) {
		final, rows := spec.DeepCopy(), &table{run: r, values: values}
		err := template.ReleaseAll(final)
		if err == nil {
			err = generate(final, rows)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", place, err)
		}
		return rows.rows, nil
	}
}

// selected returns the rows of a generator that match its entry's selector.
func (r *run) selected(place string, g generator, selector *metav1.LabelSelector) ([]row, error) {
	wanted, err := parseSelector(selector)
	if err != nil {
		return nil, fmt.Errorf("%s.selector: %w", place, err)
	}
	rows, err := g.rows(place + "." + g.name)
	if err != nil {
		return nil, err
	}
	if rows, err = wanted.filter(rows); err != nil {
		return nil, fmt.Errorf("%s.selector: %w", place, err)
	}
	return rows, nil
}

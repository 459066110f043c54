package generate

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/template"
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
		if err := r.ctx.Err(); err != nil {
			return nil, fmt.Errorf("%s: %w", place, err)
		}
		// A template can add to its row without limit.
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

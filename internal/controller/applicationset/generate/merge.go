package generate

import (
	"encoding/json"
	"fmt"
	"maps"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/template"
)

func (r *run) merge(place string, g *argo.MergeGenerator, depth int) ([]row, error) {
	if len(g.Generators) < 2 {
		return nil, fmt.Errorf("%s: needs two generators or more, and has %d", place, len(g.Generators))
	}
	if len(g.MergeKeys) == 0 {
		return nil, fmt.Errorf("%s: has no mergeKeys", place)
	}
	entries, err := children(place, g.Generators, depth)
	if err != nil {
		return nil, err
	}
	var (
		merged []row
		places map[string]int
	)
	for i, entry := range entries {
		rows, err := r.child(childPlace(place, i), entry, depth)
		if err != nil {
			return nil, err
		}
		keyed, err := byMergeKeys(rows, g.MergeKeys)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", childPlace(place, i), err)
		}
		if i == 0 {
			merged, places = rows, keyed
			continue
		}
		for key, from := range keyed {
			if to, found := places[key]; found && (r.set.Spec.GoTemplate || merged[to] == nil) {
				merged[to] = overlayRow(merged[to], rows[from])
			} else if found {
				maps.Copy(merged[to], rows[from])
			}
		}
	}
	return merged, nil
}

// byMergeKeys returns the index of each row under the values of its keys. A missing key is a value like any other.
func byMergeKeys(rows []row, keys []string) (map[string]int, error) {
	keyed := make(map[string]int, len(rows))
	for i, params := range rows {
		values := make([]any, len(keys))
		for k, key := range keys {
			values[k] = params[template.Release(key)]
		}
		if _, err := template.Weigh(values); err != nil {
			return nil, err
		}
		encoded, err := json.Marshal(values)
		if err != nil {
			return nil, err
		}
		if other, taken := keyed[string(encoded)]; taken {
			return nil, fmt.Errorf("rows %d%s and %d%s have the same values for the mergeKeys %q",
				other+1, describe(rows[other]), i+1, describe(params), keys)
		}
		keyed[string(encoded)] = i
	}
	return keyed, nil
}

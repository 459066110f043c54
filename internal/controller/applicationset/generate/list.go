package generate

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/template"
)

func (r *run) list(g *argo.ListGenerator, rows *table) error {
	for i, element := range g.Elements {
		params, err := r.element(element)
		if err == nil {
			err = rows.add(params)
		}
		if err != nil {
			return fmt.Errorf("elements[%d]: %w", i, err)
		}
	}
	if len(g.ElementsYaml) > maxFileBytes {
		return fmt.Errorf("elementsYaml: is larger than %d MiB", maxFileBytes>>20)
	}
	var decoded any
	if err := template.Decode(g.ElementsYaml, &decoded); err != nil {
		return fmt.Errorf("elementsYaml: %w", err)
	}
	// These stay nested in both languages.
	elements, ok := objects(decoded)
	if !ok {
		return errors.New("elementsYaml: is not a list of objects")
	}
	for _, params := range elements {
		if err := rows.add(params); err != nil {
			return fmt.Errorf("elementsYaml: %w", err)
		}
	}
	return nil
}

func (r *run) element(element argo.JSON) (row, error) {
	var fields map[string]any
	if err := json.Unmarshal(element.Raw, &fields); err != nil {
		return nil, errors.New("is not an object")
	}
	if r.set.Spec.GoTemplate {
		return fields, nil
	}
	params := maps.Clone(fields)
	if values, present := fields["values"]; present {
		nested, ok := values.(map[string]any)
		if !ok {
			return nil, errors.New("values: is not an object")
		}
		delete(params, "values")
		for key, value := range nested {
			params["values."+key] = value
		}
	}
	for _, key := range slices.Sorted(maps.Keys(params)) {
		if _, ok := params[key].(string); !ok {
			return nil, fmt.Errorf("%s: is not a string; quote it, or set spec.goTemplate", key)
		}
	}
	return params, nil
}

// objects returns the items of a decoded list. Null stands for an empty list, and for an empty object.
func objects(decoded any) (found []map[string]any, ok bool) {
	items, ok := decoded.([]any)
	for _, item := range items {
		object, isObject := item.(map[string]any)
		if !isObject && item != nil {
			return nil, false
		}
		found = append(found, object)
	}
	return found, ok || decoded == nil
}

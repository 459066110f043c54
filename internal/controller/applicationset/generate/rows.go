package generate

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/moorcd/moor/internal/controller/template"
)

type row = template.Row

// table collects the rows of one generator.
type table struct {
	*run
	// values are the generator's templates of further parameters.
	values map[string]string
	rows   []row
}

// add gives a row the generator's values, none of which can see another, and keeps it.
func (t *table) add(params row) error {
	values := make(map[string]string, len(t.values))
	size := 0
	for _, key := range slices.Sorted(maps.Keys(t.values)) {
		value, err := t.language.Expand(t.values[key], params)
		if size += len(value); err == nil && size > template.MaxValue {
			err = template.ErrTooLarge
		}
		if err != nil {
			return fmt.Errorf("values.%s: %w", key, err)
		}
		values[template.Release(key)] = template.Release(value)
	}
	if !t.set.Spec.GoTemplate {
		for key, value := range values {
			params["values."+key] = value
		}
	} else if len(values) > 0 {
		params["values"] = values
	}
	t.rows = append(t.rows, params)
	return t.used.row(params, len(t.rows))
}

// document turns an object of JSON into a row: nested for Go templates, and otherwise flat.
func (r *run) document(object map[string]any) (row, error) {
	if _, err := template.Weigh(object); err != nil {
		return nil, err
	}
	params := row{}
	if r.set.Spec.GoTemplate {
		maps.Copy(params, template.Clone(object))
		return params, nil
	}
	flat, err := flatten(object)
	for key, value := range flat {
		params[key] = value
	}
	return params, err
}

// flatten gives each value below params a dotted key, and prints it as Go does: 1000000 is 1e+06 and null is <nil>.
func flatten(params row) (map[string]string, error) {
	flat, size := map[string]string{}, 0
	var add func(key string, value any)
	add = func(key string, value any) {
		if size += len(key); size > template.MaxValue {
			return
		}
		switch value := value.(type) {
		case map[string]any:
			for _, name := range slices.Sorted(maps.Keys(value)) {
				add(key+"."+name, value[name])
			}
		case map[string]string:
			for name, text := range value {
				add(key+"."+name, text)
			}
		case []any:
			for i, item := range value {
				add(key+"."+strconv.Itoa(i), item)
			}
		default:
			flat[key] = fmt.Sprint(value)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(params)) {
		add(key, params[key])
	}
	if size > template.MaxValue {
		return nil, template.ErrTooLarge
	}
	return flat, nil
}

// describe names the file, folder or pull request that a row came from. It leaves out what a file or a plugin
// has put in the row, which may be secret.
func describe(params row) string {
	at, _ := params["path"].(map[string]any)
	if _, flat := params["path.basename"]; flat {
		at = row{"path": params["path"], "filename": params["path.filename"]}
	}
	switch {
	case at["filename"] != nil:
		return fmt.Sprintf(" (%.200v/%.200v)", at["path"], at["filename"])
	case at["path"] != nil:
		return fmt.Sprintf(" (%.200v)", at["path"])
	case params["head_sha"] != nil && params["number"] != nil:
		return fmt.Sprintf(" (pull request %.20v)", params["number"])
	case params["server"] != nil && params["nameNormalized"] != nil:
		return fmt.Sprintf(" (cluster %.200v)", params["nameNormalized"])
	}
	return ""
}

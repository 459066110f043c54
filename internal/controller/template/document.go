package template

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"
)

var (
	harmless = regexp.MustCompile(`^\w[\w./ -]*$`)
	standIn  = regexp.MustCompile(`moorvalue\d+x`)

	errBreaksOut = errors.New("a value with a quote or a line break in it would change other fields; print it with toJson")
)

// ExpandDocument is Expand for a text that is then read as YAML or JSON. A value that is printed after the
// start of a line is kept to its own field: if it would spoil the syntax it is taken as text, and if it would
// change other fields that is an error. A value that starts a line is the author's way to write YAML.
func (l *Language) ExpandDocument(text string, row Row) (string, error) {
	out, err := l.run(text, row, l.missingKey)
	if err != nil {
		return "", err
	}
	expanded, values := out.text.String(), map[string]string{}
	outline := out.rewrite(func(v value) string {
		before := strings.TrimRight(expanded[:v.start], " \t")
		startsLine := before == "" || strings.HasSuffix(before, "\n") || v.author&writesLines != 0 && strings.HasPrefix(v.text, "\n")
		if startsLine || harmless.MatchString(v.text) {
			return v.text
		}
		name := "moorvalue" + strconv.Itoa(len(values)) + "x"
		values[name] = v.text
		return name
	})
	var meant, got any
	switch {
	case len(values) == 0 || !parses(outline, &meant):
		return expanded, nil
	case !parses(expanded, &got):
		return withValues(meant, values)
	case !sameOutline(meant, got):
		return "", errBreaksOut
	}
	return expanded, nil
}

func parses(text string, into *any) bool {
	return json.Unmarshal([]byte(text), into) == nil || Decode(text, into) == nil
}

func withValues(outline any, values map[string]string) (string, error) {
	encoded, err := json.Marshal(outline)
	return standIn.ReplaceAllStringFunc(string(encoded), func(name string) string {
		value, ok := values[name]
		if !ok {
			return name
		}
		quoted, _ := json.Marshal(value)
		return string(quoted[1 : len(quoted)-1])
	}), err
}

// sameOutline reports whether got differs from meant only where that has stand-ins.
func sameOutline(meant, got any) bool {
	whole := func(v any) bool { text, _ := v.(string); return text != "" && standIn.FindString(text) == text }
	switch meant := meant.(type) {
	case string:
		return standIn.MatchString(meant) || meant == got
	case []any:
		list, ok := got.([]any)
		// One value may hold several items, as in [{{ join "," .files }}].
		return ok && (slices.ContainsFunc(meant, whole) || slices.EqualFunc(meant, list, sameOutline))
	case map[string]any:
		fields, ok := got.(map[string]any)
		several := false
		for key, value := range meant {
			several = several || whole(key) && value == nil
			if other, found := fields[key]; !standIn.MatchString(key) && (!found || !sameOutline(value, other)) {
				return false
			}
		}
		return ok && (several || len(fields) == len(meant))
	}
	return meant == got
}

// ToJSON converts a YAML document. One that is JSON already is returned as it is.
func ToJSON(text string) ([]byte, error) {
	if json.Valid([]byte(text)) {
		return []byte(text), nil
	}
	if err := checkAliases(text); err != nil {
		return nil, err
	}
	return yaml.YAMLToJSON([]byte(text))
}

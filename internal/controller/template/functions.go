package template

import (
	"fmt"
	"strings"
	gotemplate "text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"
)

func functions() gotemplate.FuncMap {
	f := sprig.TxtFuncMap()
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(f, name)
	}
	f["normalize"] = Normalize
	f["slugify"] = slugify
	f["toYaml"] = func(v any) (string, error) {
		text, err := yaml.Marshal(v)
		return strings.TrimSuffix(string(text), "\n"), err
	}
	f["fromYaml"] = func(text string) (map[string]any, error) {
		decoded := map[string]any{}
		err := Decode(text, &decoded)
		return decoded, err
	}
	f["fromYamlArray"] = func(text string) ([]any, error) {
		decoded := []any{}
		err := Decode(text, &decoded)
		return decoded, err
	}

	// These are built in. Naming them here puts them under the meter.
	f["print"], f["printf"], f["println"] = fmt.Sprint, fmt.Sprintf, fmt.Sprintln
	f["html"], f["js"], f["urlquery"] = gotemplate.HTMLEscaper, gotemplate.JSEscaper, gotemplate.URLQueryEscaper

	// Merging a map into a part of itself overflows the stack, so the sources are copied first.
	for _, name := range []string{"merge", "mergeOverwrite"} {
		merge := f[name].(func(Row, ...Row) any)
		f[name] = func(into Row, sources ...Row) any { return merge(into, Clone(sources)...) }
	}
	for _, name := range []string{"mustMerge", "mustMergeOverwrite"} {
		merge := f[name].(func(Row, ...Row) (any, error))
		f[name] = func(into Row, sources ...Row) (any, error) { return merge(into, Clone(sources)...) }
	}
	return f
}

// slugify takes a name, after an optional length and whether to cut between words.
func slugify(arguments ...any) (string, error) {
	name, length, wholeWords, ok := "", SlugLength, true, true
	for i, argument := range arguments {
		switch i {
		case len(arguments) - 1:
			name, ok = argument.(string)
		case 0:
			length, ok = argument.(int)
		case 1:
			wholeWords, ok = argument.(bool)
		}
		if !ok {
			return "", fmt.Errorf("argument %d is a %T; write slugify [length [true|false]] text", i+1, argument)
		}
	}
	name = Normalize(name)
	if !wholeWords {
		return Slug(name[:min(max(length, 0), len(name))], 0), nil
	}
	return Slug(name, length), nil
}

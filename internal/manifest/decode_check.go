package manifest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

func newChecked(value any, at place) (*Object, error) {
	body, isMap := value.(map[string]any)
	if _, isArray := value.([]any); isArray {
		return nil, at.fail("expected a Kubernetes object, found a list; put --- between objects, or make them the items of a List")
	} else if !isMap {
		return nil, at.fail("expected a Kubernetes object, found " + typeName(value))
	}
	if f := firstFlaw(body); f != nil {
		return nil, at.field(f.path...).fail(subject(body) + strings.Join(f.path, ".") + " " + f.problem)
	}
	object, err := New(body, at.origin)
	if err != nil {
		return nil, at.fail(subject(body) + err.Error())
	}
	return object, nil
}

// subject names a flawed object as far as it can, as in "ConfigMap a: ".
func subject(body map[string]any) string {
	kind, _ := body["kind"].(string)
	name, _ := Field(body, "metadata", "name").(string)
	if kind == "" && name != "" {
		kind = "object"
	}
	if kind == "" {
		return ""
	}
	if strings.ContainsFunc(name, isInvisible) {
		name = strconv.Quote(name)
	}
	return strings.TrimSpace(kind+" "+name) + ": "
}

func isInvisible(r rune) bool { return !unicode.IsPrint(r) }

// flaw is what is wrong with one field.
type flaw struct {
	path    []string
	problem string
}

func firstFlaw(body map[string]any) *flaw {
	for _, name := range []string{"apiVersion", "kind"} {
		if f := textFlaw(body, true, name); f != nil {
			return f
		}
	}
	apiVersion, _ := body["apiVersion"].(string)
	if parts := strings.Split(apiVersion, "/"); len(parts) > 2 || parts[len(parts)-1] == "" {
		return &flaw{[]string{"apiVersion"}, "must be a version or group/version, such as v1 or apps/v1"}
	}
	switch {
	case isList(body):
		return &flaw{[]string{"items"}, "belongs to a List inside a List; only one level is expanded"}
	case body["kind"] == "List" && body["items"] == nil:
		return missing(body, "items")
	case body["kind"] == "List":
		return &flaw{[]string{"items"}, "is " + typeName(body["items"]) + "; it must be a list"}
	case body["metadata"] == nil:
		return missing(body, "metadata")
	}
	return metadataFlaw(body)
}

func metadataFlaw(body map[string]any) *flaw {
	metadata, isMap := body["metadata"].(map[string]any)
	if !isMap {
		return &flaw{[]string{"metadata"}, "is " + typeName(body["metadata"]) + "; it must be a map"}
	}
	generated := metadata["generateName"] != nil && metadata["generateName"] != ""
	for _, name := range []string{"name", "generateName", "namespace"} {
		if f := textFlaw(body, name == "name" && !generated, "metadata", name); f != nil {
			return f
		}
		// These become part of a URL's path.
		text, _ := metadata[name].(string)
		if text == "." || text == ".." || strings.ContainsAny(text, "/%") {
			return &flaw{[]string{"metadata", name}, `may not be "." or "..", nor contain "/" or "%"`}
		}
		if strings.ContainsFunc(text, isInvisible) {
			return &flaw{[]string{"metadata", name}, "contains a line break or an invisible character"}
		}
	}
	for _, name := range []string{"labels", "annotations"} {
		entries, isMap := metadata[name].(map[string]any)
		if !isMap && metadata[name] != nil {
			return &flaw{[]string{"metadata", name}, "is " + typeName(metadata[name]) + "; it must be a map"}
		}
		var wrong []string
		for key, value := range entries {
			if _, isText := value.(string); !isText && value != nil {
				wrong = append(wrong, key)
			}
		}
		if len(wrong) > 0 {
			return textFlaw(body, false, "metadata", name, slices.Min(wrong))
		}
	}
	return nil
}

// textFlaw checks a field that must be a string.
func textFlaw(body map[string]any, required bool, path ...string) *flaw {
	value := Field(body, path...)
	if _, isText := value.(string); !isText && value != nil {
		return &flaw{path, "is " + typeName(value) + "; quote it"}
	}
	if required && (value == nil || value == "") {
		return missing(body, path...)
	}
	return nil
}

func missing(body map[string]any, path ...string) *flaw {
	parent, _ := Field(body, path[:len(path)-1]...).(map[string]any)
	name := path[len(path)-1]
	if _, present := parent[name]; present {
		return &flaw{path, "is empty"}
	}
	if similar, found := keyLike(parent, name); found {
		return &flaw{path, fmt.Sprintf("is missing; is %q a misspelling?", similar)}
	}
	return &flaw{path, "is missing"}
}

func typeName(value any) string {
	switch value.(type) {
	case map[string]any:
		return "a map"
	case []any:
		return "a list"
	case string:
		return "text"
	case bool:
		return "a boolean"
	}
	return "a number"
}

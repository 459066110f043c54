package policy

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

// maskedChange stands for a secret value that the cluster does not hold yet, so that before and after still differ.
const maskedChange = "(hidden, changed)"

// lastApplied is a copy of the whole object, in which no path can be masked.
var lastApplied = []string{"metadata", "annotations", manifest.LastApplied}

func secretPaths(item *plan.Item) (paths [][]string) {
	if item.GroupKind() == manifest.SecretKind {
		paths = [][]string{{"data"}, {"stringData"}}
	}
	if item.Desired != nil {
		for _, pointer := range item.Desired.SecretPaths {
			if path := manifest.SplitPointer(pointer); !slices.Equal(path, lastApplied) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// maskedAfter masks by place, not by value: else a Secret that holds "latest" would hide that tag from every rule.
func maskedAfter(item *plan.Item) map[string]any {
	body, paths := bare(item.Desired.Body()), secretPaths(item)
	if len(paths) == 0 {
		return body
	}
	old := map[string]any{}
	if item.Live != nil {
		rewrite(item.Live.Body(), nil, func(path []string, leaf any) any {
			old[strings.Join(path, "\x00")] = leaf
			return leaf
		})
	}
	rewrite(body, nil, func(path []string, leaf any) any {
		switch {
		case !within(path, paths, false):
			return leaf
		case item.Live != nil && old[strings.Join(path, "\x00")] != leaf:
			return maskedChange
		}
		return manifest.Masked
	})
	return body
}

// maskedBefore has no record of where the live object's secrets are. It goes by the desired object's
// paths, wherever a list's items have moved, and by the known values. What Git shows in clear stays.
func maskedBefore(item *plan.Item, redact func(string) string) map[string]any {
	body, paths := bare(item.Live.Body()), secretPaths(item)
	public := map[any]bool{}
	if item.Desired != nil {
		rewrite(bare(item.Desired.Body()), nil, func(path []string, leaf any) any {
			public[leaf] = public[leaf] || !within(path, paths, false)
			return leaf
		})
	}
	rewrite(body, nil, func(path []string, leaf any) any {
		text, isText := leaf.(string)
		switch {
		case within(path, paths, false), !public[leaf] && within(path, paths, true):
			return manifest.Masked
		case isText && !public[leaf] && !within(path, identity, false):
			return redact(text)
		}
		return leaf
	})
	return body
}

// identity is what rules select objects by.
var identity = [][]string{{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "namespace"}, {"metadata", "labels"}}

// maskContext hides the known values in the parts of an app that can carry them into a render.
func maskContext(body map[string]any, redact func(string) string) {
	for _, name := range []string{"app", "project"} {
		bare(body[name].(map[string]any))
	}
	rewrite(body["app"], nil, func(path []string, leaf any) any {
		text, isText := leaf.(string)
		switch {
		case !isText:
		case path[len(path)-1] == "repoURL":
			if address, err := url.Parse(text); err == nil && address.User != nil && strings.HasPrefix(address.Scheme, "http") {
				address.User = nil
				return address.String()
			}
		case slices.ContainsFunc(path, func(name string) bool {
			return slices.Contains([]string{"helm", "kustomize", "directory", "plugin", "info", "annotations"}, name)
		}):
			return redact(text)
		}
		return leaf
	})
}

func bare(body map[string]any) map[string]any {
	manifest.RemoveField(body, "metadata", "managedFields")
	if annotations, ok := manifest.Field(body, "metadata", "annotations").(map[string]any); ok {
		delete(annotations, manifest.LastApplied)
	}
	return body
}

// within reports whether a path starts with one of roots; with anyIndex, whatever its places in lists.
func within(path []string, roots [][]string, anyIndex bool) bool {
	return slices.ContainsFunc(roots, func(root []string) bool {
		return len(root) <= len(path) && slices.EqualFunc(root, path[:len(root)], func(a, b string) bool {
			return a == b || anyIndex && isIndex(a) && isIndex(b)
		})
	})
}

func isIndex(step string) bool { return strings.Trim(step, "0123456789") == "" }

// rewrite replaces the texts and numbers of a decoded document, in place.
func rewrite(value any, path []string, change func(path []string, leaf any) any) any {
	switch v := value.(type) {
	case map[string]any:
		for name, child := range v {
			v[name] = rewrite(child, append(path, name), change)
		}
	case []any:
		for i, child := range v {
			v[i] = rewrite(child, append(path, strconv.Itoa(i)), change)
		}
	case nil, bool:
	default:
		return change(path, value)
	}
	return value
}

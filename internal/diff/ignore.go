package diff

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gobwas/glob"
	"github.com/itchyny/gojq"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
)

const jqLimit = time.Second

// Rules are compiled ignoreDifferences entries.
type Rules []Rule

// Rule says which fields of which objects are ignored.
type Rule struct {
	group, kind     *glob.Pattern
	name, namespace string
	pointers        [][]string
	queries         map[string]*gojq.Code
	managers        []string
}

// Compile checks and compiles ignoreDifferences entries.
func Compile(entries []argo.ResourceIgnoreDifferences) (Rules, error) {
	rules := make(Rules, len(entries))
	for i, e := range entries {
		if err := rules[i].compile(e); err != nil {
			return nil, fmt.Errorf("ignoreDifferences[%d].%w", i, err)
		}
	}
	return rules, nil
}

// CheckRule says why Compile would refuse an entry, or nil.
func CheckRule(e argo.ResourceIgnoreDifferences) error { return new(Rule).compile(e) }

func (r *Rule) compile(e argo.ResourceIgnoreDifferences) (err error) {
	*r = Rule{name: e.Name, namespace: e.Namespace, managers: e.ManagedFieldsManagers, queries: map[string]*gojq.Code{}}
	if r.group, err = glob.Compile(e.Group); err != nil {
		return fmt.Errorf("group: %w", err)
	}
	if r.kind, err = glob.Compile(e.Kind); err != nil {
		return fmt.Errorf("kind: %w", err)
	}
	for _, pointer := range e.JSONPointers {
		if !strings.HasPrefix(pointer, "/") {
			return fmt.Errorf("jsonPointers: %q does not start with /", pointer)
		}
		r.pointers = append(r.pointers, manifest.SplitPointer(pointer))
	}
	for _, expression := range e.JQPathExpressions {
		query, err := gojq.Parse("path(" + expression + "\n)")
		if err == nil {
			r.queries[expression], err = gojq.Compile(query)
		}
		if err != nil {
			return fmt.Errorf("jqPathExpressions: %q: %w", expression, err)
		}
	}
	return nil
}

// Paths returns a rule that ignores some fields of the object that it is used for.
func Paths(paths [][]string) Rule { return Rule{pointers: paths} }

// For returns the rules that concern an object.
func (rules Rules) For(key manifest.Key) Rules {
	var matching Rules
	for _, r := range rules {
		if r.group.Match(key.Group) && r.kind.Match(key.Kind) &&
			(r.name == "" || r.name == key.Name) && (r.namespace == "" || r.namespace == key.Namespace) {
			matching = append(matching, r)
		}
	}
	return matching
}

// hidden wraps an ignored value. Wrapping it, where removing would do for a
// diff, keeps list positions and lets a sync copy the value.
type hidden struct{ value any }

func isHidden(value any) bool {
	_, ok := value.(hidden)
	return ok
}

// reveal returns a value with nothing hidden in it.
func reveal(value any) any {
	return manifest.MapLeaves(value, func(leaf any) any {
		if h, ok := leaf.(hidden); ok {
			return reveal(h.value)
		}
		return leaf
	})
}

// hide returns a copy of body in which all that the rules ignore is hidden.
func (rules Rules) hide(body map[string]any, entries []entry) (map[string]any, error) {
	if len(rules) == 0 {
		return body, nil
	}
	clone, _ := reveal(body).(map[string]any)
	for _, r := range rules {
		paths, err := r.paths(body)
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			hidePath(clone, path)
		}
		for _, e := range entries {
			if slices.Contains(r.managers, e.manager) && !e.fields.leaf() {
				hideFields(clone, e.fields)
			}
		}
	}
	return clone, nil
}

func (r *Rule) paths(body map[string]any) ([][]string, error) {
	paths := slices.Clone(r.pointers)
	if len(r.queries) == 0 {
		return paths, nil
	}
	input := manifest.MapLeaves(body, func(leaf any) any {
		if n, ok := leaf.(int64); ok {
			return int(n)
		}
		return leaf
	})
	ctx, cancel := context.WithTimeout(context.Background(), jqLimit)
	defer cancel()
	for expression, query := range r.queries {
		results := query.RunWithContext(&heapWatch{Context: ctx}, input)
		for result, ok := results.Next(); ok; result, ok = results.Next() {
			if err, failed := result.(error); failed {
				if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, errGrowth) {
					// Or the next expression would have its allowance on top of this one's garbage.
					debug.FreeOSMemory()
				}
				if errors.Is(err, context.DeadlineExceeded) {
					return nil, fmt.Errorf("ignoreDifferences: jq expression %q ran past its limit of %s", expression, jqLimit)
				}
				if errors.Is(err, errGrowth) {
					return nil, fmt.Errorf("ignoreDifferences: jq expression %q %w", expression, err)
				}
				// An expression that does not fit this object ignores nothing more in it.
				break
			}
			steps, _ := result.([]any)
			path := make([]string, len(steps))
			for i, step := range steps {
				path[i] = fmt.Sprint(step)
			}
			paths = append(paths, path)
		}
	}
	return paths, nil
}

func hidePath(value any, path []string) any {
	if len(path) == 0 {
		return hidden{value}
	}
	switch v := value.(type) {
	case map[string]any:
		if child, ok := v[path[0]]; ok {
			v[path[0]] = hidePath(child, path[1:])
		}
	case []any:
		if i, err := strconv.Atoi(path[0]); err == nil && i >= -len(v) && i < len(v) {
			i = (i + len(v)) % len(v)
			v[i] = hidePath(v[i], path[1:])
		}
	}
	return value
}

func hideFields(value any, set fields) any {
	if set == nil {
		return value
	}
	if set.leaf() {
		return hidden{value}
	}
	switch v := value.(type) {
	case map[string]any:
		for name, child := range v {
			v[name] = hideFields(child, set["f:"+name])
		}
	case []any:
		if shape := set.listShape(); !shape.atomic() {
			for i, item := range v {
				v[i] = hideFields(item, set[shape.itemStep(item)])
			}
		}
	}
	return value
}

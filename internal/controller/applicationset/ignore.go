package applicationset

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/diff"
	"github.com/moorcd/moor/internal/manifest"
)

// ignoreRules are a set's ignoreApplicationDifferences.
type ignoreRules struct{ diff.Rules }

func compileIgnoreRules(entries argo.ApplicationSetIgnoreDifferences) (ignoreRules, error) {
	general := make([]argo.ResourceIgnoreDifferences, len(entries))
	for i, e := range entries {
		general[i] = argo.ResourceIgnoreDifferences{Group: "*", Kind: "*", Name: e.Name, JSONPointers: e.JSONPointers, JQPathExpressions: e.JQPathExpressions}
	}
	rules, err := diff.Compile(general)
	return ignoreRules{rules}, respelled(err)
}

// respelled names the set's field in an error about an app's field of the same purpose.
func respelled(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(strings.Replace(err.Error(), "ignoreDifferences", "spec.ignoreApplicationDifferences", 1))
}

// spare returns want with the ignored fields as have has them, or have itself if nothing else differs.
func (r ignoreRules) spare(name string, have, want governed) (governed, error) {
	rules := r.For(manifest.Key{Name: name})
	if len(rules) == 0 {
		return want, nil
	}
	live, err := pick(rules, name, have)
	if err != nil {
		return want, err
	}
	desired, err := pick(rules, name, want)
	if err != nil {
		return want, err
	}
	if live.rest.equals(desired.rest) {
		return have, nil
	}
	merged, err := transplant(live, desired, true)
	if check, errPick := pick(rules, name, merged); err == nil && errPick == nil && check.rest.equals(desired.rest) {
		return merged, nil
	}
	// The template has rearranged a list, so a position in the live one means something else now.
	return transplant(live, desired, false)
}

// picked is an app, split by the rules.
type picked struct {
	whole map[string]any
	// paths are the ignored fields that exist, in the order of the lists that they lie in.
	paths [][]string
	rest  governed
}

func pick(rules diff.Rules, name string, g governed) (p picked, err error) {
	if err := convert(g, &p.whole); err != nil {
		return p, err
	}
	manifest.SetField(p.whole, name, "metadata", "name")
	if p.paths, err = rules.Ignored(p.whole); err != nil {
		return p, respelled(err)
	}
	p.paths = slices.DeleteFunc(p.paths, func(path []string) bool {
		_, exists, _ := follow(p.whole, path)
		return !exists || len(path) == 0
	})
	slices.SortFunc(p.paths, func(a, b []string) int { return slices.CompareFunc(a, b, compareSteps) })
	// What lies below an ignored field goes with it.
	var outermost [][]string
	for _, path := range p.paths {
		if n := len(outermost) - 1; n < 0 || !slices.Equal(outermost[n], path[:min(len(path), len(outermost[n]))]) {
			outermost = append(outermost, path)
		}
	}
	p.paths = outermost
	err = convert(p.without(true), &p.rest)
	return p, err
}

// compareSteps puts shorter steps first, which orders the positions of a list by number.
func compareSteps(a, b string) int {
	if len(a) != len(b) {
		return len(a) - len(b)
	}
	return strings.Compare(a, b)
}

// without returns the app less its ignored fields. Those inside lists stay unless inLists is set.
func (p picked) without(inLists bool) any {
	var body any = p.whole
	for _, path := range slices.Backward(p.paths) {
		if _, _, listed := follow(p.whole, path); inLists || !listed {
			body = cut(body, path)
		}
	}
	return body
}

// transplant returns desired with live's ignored fields in place of its own.
func transplant(live, desired picked, inLists bool) (merged governed, err error) {
	body := desired.without(inLists)
	for _, path := range live.paths {
		if _, _, listed := follow(live.whole, path); inLists || !listed {
			body = graft(body, live.whole, path)
		}
	}
	err = convert(body, &merged)
	return merged, err
}

// follow returns what is at a path, and whether the way there leads through a list.
func follow(value any, path []string) (found any, exists, listed bool) {
	for _, step := range path {
		switch v := value.(type) {
		case map[string]any:
			value, exists = v[step]
		case []any:
			i, err := strconv.Atoi(step)
			if listed, exists = true, err == nil && i >= 0 && i < len(v); exists {
				value = v[i]
			}
		default:
			exists = false
		}
		if !exists {
			return nil, false, listed
		}
	}
	return value, true, listed
}

// cut returns a copy of value without what is at a path, which must exist.
func cut(value any, path []string) any {
	if list, isList := value.([]any); isList {
		i, _ := strconv.Atoi(path[0])
		if list = slices.Clone(list); len(path) == 1 {
			return slices.Delete(list, i, i+1)
		}
		list[i] = cut(list[i], path[1:])
		return list
	}
	fields := fieldsOf(value)
	if len(path) == 1 {
		delete(fields, path[0])
	} else {
		fields[path[0]] = cut(fields[path[0]], path[1:])
	}
	return fields
}

// graft returns a copy of value with what from has at a path, which must exist there.
func graft(value, from any, path []string) any {
	if len(path) == 0 {
		return from
	}
	below, _, inList := follow(from, path[:1])
	if !inList {
		fields := fieldsOf(value)
		fields[path[0]] = graft(fields[path[0]], below, path[1:])
		return fields
	}
	list, _ := value.([]any)
	i, _ := strconv.Atoi(path[0])
	if list = slices.Clone(list); len(path) == 1 {
		return slices.Insert(list, min(i, len(list)), below)
	}
	if i < len(list) {
		list[i] = graft(list[i], below, path[1:])
	}
	return list
}

// fieldsOf returns a copy of a JSON object, or an empty one for anything else.
func fieldsOf(value any) map[string]any {
	fields, _ := value.(map[string]any)
	clone := make(map[string]any, len(fields))
	maps.Copy(clone, fields)
	return clone
}

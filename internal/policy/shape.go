package policy

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// objectFields are the top-level fields of the kinds that are commonly deployed.
// Any other is taken for an object's only in a rule that also looks at the kind.
var objectFields = strings.Fields(`apiVersion kind metadata spec status data stringData binaryData type immutable
	rules subjects roleRef aggregationRule webhooks secrets imagePullSecrets automountServiceAccountToken subsets
	provisioner parameters reclaimPolicy allowVolumeExpansion volumeBindingMode mountOptions allowedTopologies
	value globalDefault preemptionPolicy handler overhead scheduling addressType endpoints ports template`)

// choices are the values that some fields can have.
var choices = map[string][]string{
	"steps._.action": {create, update, replace, remove, exec},
	"operation.type": {"sync", "heal", "delete", "action", "prune", "cleanup", "canary", "run", "outputs"},
}

func isSteps(name string) bool { return name == "steps" }

func isContext(name string) bool { return fieldsOf(reflect.TypeFor[contextDocument]())[name] != nil }

func isObjectField(name string) bool { return slices.Contains(objectFields, name) }

// first returns the first read of a top-level field that matches, or nil.
func (r *reads) first(match func(name string) bool) *read {
	for _, one := range r.list {
		for _, f := range one.fields {
			if len(f) > 0 && match(f[0]) {
				return &read{fields: []field{f}, where: one.where}
			}
		}
	}
	return nil
}

// named returns the first read of one top-level field, or nil.
func (r *reads) named(name string) *read {
	return r.first(func(other string) bool { return other == name })
}

// whole reports whether the rule takes the input as one value, or goes through its fields.
func (r *reads) whole() bool {
	return r.named(each) != nil || slices.ContainsFunc(r.list, func(one read) bool {
		return slices.ContainsFunc(one.fields, func(f field) bool { return len(f) == 0 })
	})
}

// onObject reports whether the rule is about one object rather than the plan.
// It is an error to read what neither has, as such a rule would never fire, or always.
func (r *reads) onObject() (bool, error) {
	if r.missing != nil {
		return false, r.missing
	}
	object := r.first(isObjectField)
	unknown := r.first(func(name string) bool {
		return name != each && !isSteps(name) && !isContext(name) && !isObjectField(name)
	})
	ofStep := r.first(func(name string) bool {
		return !isObjectField(name) && fieldsOf(reflect.TypeFor[stepDocument]())[name] != nil
	})
	switch {
	case ofStep != nil:
		return false, fmt.Errorf("%s: there is no %s: a step has that field, as in \"some step in input.steps\"", at(ofStep.where), ofStep.fields[0][:1])
	case unknown != nil && r.named("kind") == nil:
		return false, fmt.Errorf("%s: there is no input.%s: a plan has app, destination, operation, project and steps; if it is a field of an object, test input.kind too",
			at(unknown.where), unknown.fields[0][0])
	case object != nil && r.first(isSteps) != nil:
		return false, fmt.Errorf("%s: the rule reads both input.steps, of a plan, and input.%s, of an object; a step has its object in before and after",
			at(object.where), object.fields[0][0])
	}
	for _, one := range r.list {
		if err := one.check(); err != nil {
			return false, fmt.Errorf("%s: %w", at(one.where), err)
		}
	}
	// A rule that only takes the input as a whole, as walk does, is conftest's.
	return object != nil || len(r.list) > 0 && r.first(isSteps) == nil && r.first(isContext) == nil, nil
}

// check finds fault with a read if none of its fields can be meant.
func (r read) check() (err error) {
	for _, f := range r.fields {
		if err = f.check(r.equals); err == nil {
			break
		}
	}
	return err
}

func (f field) check(equals ast.Value) error {
	if len(f) == 0 || !isSteps(f[0]) && !isContext(f[0]) {
		return nil
	}
	t := reflect.TypeFor[planDocument]()
	for i, name := range f {
		for t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		switch kind := t.Kind(); {
		case kind == reflect.Map, kind == reflect.Slice && name == each:
			t = t.Elem()
		case kind == reflect.Interface, kind == reflect.Struct && (name == each || encodesItself(t)):
			return nil
		case kind != reflect.Struct:
			return fmt.Errorf("there is no %s: %s has no fields", f[:i+1], f[:i])
		default:
			fields := fieldsOf(t)
			if t = fields[name]; t == nil {
				return fmt.Errorf("there is no %s: %s has %s", f[:i+1], f[:i], strings.Join(slices.Sorted(maps.Keys(fields)), ", "))
			}
		}
	}
	switch value := equals.(type) {
	case ast.String:
		if kind := t.Kind(); kind != reflect.String && kind != reflect.Interface && kind != reflect.Pointer && !encodesItself(t) {
			return fmt.Errorf("%s is never %s: it is no string", f, value)
		}
		if known := choices[strings.Join(f, ".")]; known != nil && !slices.Contains(known, string(value)) {
			return fmt.Errorf("%s is never %s: it is one of %s", f, value, strings.Join(known, ", "))
		}
	case ast.Null:
		if len(f) == 3 && isSteps(f[0]) {
			return fmt.Errorf("%s is never null: it is left out, which \"not\" tests", f)
		}
	}
	return nil
}

func (f field) String() string {
	return strings.ReplaceAll("input."+strings.Join(f, "."), "."+each, "[_]")
}

func encodesItself(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[interface{ MarshalJSON() ([]byte, error) }]())
}

// fieldsOf returns the fields of a struct under their names in JSON.
func fieldsOf(t reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for f := range t.Fields() {
		switch name, _, _ := strings.Cut(f.Tag.Get("json"), ","); {
		case name == "" && f.Anonymous:
			maps.Copy(fields, fieldsOf(f.Type))
		case name != "" && name != "-":
			fields[name] = f.Type
		}
	}
	return fields
}

package policy

import (
	"fmt"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// field is a path into the input.
type field []string

// each stands in a field for a list's items, or for a name that is known only at run time.
const each = "_"

// read is a place where a rule looks at the input.
type read struct {
	// fields has several entries where a variable may stand for several things.
	fields []field
	// equals is the constant that the field is compared with, if any.
	equals ast.Value
	where  *ast.Location
}

// reads collects what a compiled rule reads of the input: itself, and through variables, other rules and functions.
type reads struct {
	compiler *ast.Compiler
	list     []read
	// missing is the first reference to data that no rule defines.
	missing error
	used    map[*ast.Rule]bool
	results map[call][]field
}

type call struct {
	rule      *ast.Rule
	arguments string
}

func newReads(compiler *ast.Compiler, used map[*ast.Rule]bool) *reads {
	return &reads{compiler: compiler, used: used, results: map[call][]field{}}
}

func (r *reads) follow(rules []*ast.Rule) {
	for _, rule := range rules {
		r.call(rule, []field{{}}, nil)
	}
}

// call follows a rule, and returns the fields that its value may be.
func (r *reads) call(rule *ast.Rule, input []field, arguments [][]field) []field {
	key := call{rule, fmt.Sprintf("%q %q", input, arguments)}
	if result, ok := r.results[key]; ok {
		return result
	}
	r.used[rule], r.results[key] = true, nil
	var result []field
	for branch := rule; branch != nil; branch = branch.Else {
		s := scope{reads: r, vars: map[ast.Var][]field{}, input: input, where: branch.Location}
		for i, parameter := range branch.Head.Args[:min(len(branch.Head.Args), len(arguments))] {
			s.bind(parameter, arguments[i])
		}
		s.walk(branch.Body)
		if branch.Head.RuleKind() == ast.SingleValue && len(branch.Head.Ref()) == 1 {
			result = union(result, s.resolve(branch.Head.Value))
		} else {
			s.walk(branch.Head)
		}
	}
	r.results[key] = result
	return result
}

// scope knows which fields the variables of one body stand for.
type scope struct {
	*reads
	vars  map[ast.Var][]field
	input []field
	where *ast.Location
}

func (s scope) walk(node any) {
	ast.NewGenericVisitor(func(x any) bool {
		switch x := x.(type) {
		case *ast.Expr:
			s.expression(x)
			return true
		case ast.Ref:
			s.reference(x)
			return true
		}
		return false
	}).Walk(node)
}

func (s scope) expression(e *ast.Expr) {
	if e.Location != nil {
		s.where = e.Location
	}
	for _, with := range e.With {
		if value := s.resolve(with.Value); with.Target.Value.Compare(ast.InputRootRef) == 0 {
			s.input = value
		}
	}
	switch terms := e.Terms.(type) {
	case *ast.Every:
		s.bind(terms.Value, below(s.resolve(terms.Domain), each))
		s.walk(terms.Body)
	case []*ast.Term:
		s.operation(e.Operator(), terms[1:])
	default:
		s.walk(terms)
	}
}

func (s scope) operation(operator ast.Ref, operands []*ast.Term) {
	values := make([][]field, len(operands))
	for i, operand := range operands {
		values[i] = s.resolve(operand)
	}
	switch name := operator.String(); {
	case name == ast.Equality.Name || name == ast.Equal.Name || name == ast.NotEqual.Name:
		for i := range 2 {
			if name == ast.Equality.Name {
				s.bind(operands[i], values[1-i])
			}
			if ast.IsScalar(operands[i].Value) {
				s.note(values[1-i], operands[i].Value)
			}
		}
	case name == ast.Member.Name:
		ast.WalkTerms(operands[1], func(t *ast.Term) bool {
			if _, text := t.Value.(ast.String); text {
				s.note(values[0], t.Value)
			}
			_, set := t.Value.(ast.Set)
			_, array := t.Value.(*ast.Array)
			return !set && !array
		})
	case name == ast.ObjectGet.Name && len(operands) == 4:
		path := operands[1:2]
		if array, ok := operands[1].Value.(*ast.Array); ok {
			path = nil
			array.Foreach(func(t *ast.Term) { path = append(path, t) })
		}
		s.bind(operands[3], s.descend(values[0], path))
	case operator.HasPrefix(ast.DefaultRootRef):
		for _, function := range s.compiler.GetRulesExact(operator) {
			if result := s.call(function, s.input, values); len(operands) > len(function.Head.Args) {
				s.bind(operands[len(operands)-1], result)
			}
		}
	}
}

func (s scope) bind(term *ast.Term, fields []field) {
	if name, ok := term.Value.(ast.Var); ok {
		s.vars[name] = union(s.vars[name], fields)
	}
}

// resolve notes what a term reads, and returns the fields that it may be.
func (s scope) resolve(term *ast.Term) []field {
	switch value := term.Value.(type) {
	case ast.Var:
		return s.reference(ast.Ref{term})
	case ast.Ref:
		return s.reference(value)
	}
	s.walk(term)
	return nil
}

func (s scope) reference(ref ast.Ref) []field {
	switch name, _ := ref[0].Value.(ast.Var); {
	case ref[0].Equal(ast.InputRootDocument):
		return s.descend(s.input, ref[1:])
	case !ref[0].Equal(ast.DefaultRootDocument):
		return s.descend(s.vars[name], ref[1:])
	}
	rules := s.compiler.GetRulesDynamicWithOpts(ref, ast.RulesOptions{})
	if len(rules) == 0 && s.missing == nil {
		s.missing = fmt.Errorf("%s: no rule of this policy defines %s", at(s.where), ref.GroundPrefix())
	}
	var fields []field
	for _, rule := range rules {
		if value, depth := s.call(rule, s.input, nil), len(rule.Module.Package.Path)+1; depth <= len(ref) {
			fields = union(fields, s.extend(value, ref[depth:]))
		}
	}
	s.note(fields, nil)
	return fields
}

func (s scope) descend(fields []field, path []*ast.Term) []field {
	fields = s.extend(fields, path)
	s.note(fields, nil)
	return fields
}

func (scope) extend(fields []field, path []*ast.Term) []field {
	for _, term := range path {
		name, ok := term.Value.(ast.String)
		if !ok {
			name = each
		}
		fields = below(fields, string(name))
	}
	return fields
}

func (s scope) note(fields []field, equals ast.Value) {
	if len(fields) > 0 {
		s.list = append(s.list, read{fields, equals, s.where})
	}
}

func below(fields []field, name string) (longer []field) {
	for _, f := range fields {
		longer = append(longer, append(slices.Clip(f), name))
	}
	return longer
}

// mostFields bounds the work on a policy whose values branch again and again.
const mostFields = 32

func union(a, b []field) []field {
	for _, f := range b {
		if len(a) < mostFields && !slices.ContainsFunc(a, func(other field) bool { return slices.Equal(f, other) }) {
			a = append(slices.Clip(a), f)
		}
	}
	return a
}

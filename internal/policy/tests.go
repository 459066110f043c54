package policy

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	regoprint "github.com/open-policy-agent/opa/v1/topdown/print"
)

// TestResult is the outcome of one of a user's tests.
type TestResult struct {
	// Name includes the package, and Place is the file and line.
	Name, Place string
	Skipped     bool
	// Failures start with a file and line. A test with several cases has one for each that fails.
	Failures []string
	// Printed is the output of print.
	Printed []string
}

// Test compiles all modules together, whatever their Policy, with the checks and limits
// of Compile. It runs the rules named test_*, and skips those named todo_test_*.
func Test(ctx context.Context, modules []Module) (results []TestResult, err error) {
	p := &policy{}
	if err := safely(func() (err error) {
		if p.compiler, err = compile(modules, true); err != nil {
			return err
		}
		return p.findRules()
	}); err != nil {
		return nil, err
	}
	p.keepStylesApart()
	for _, definition := range definitions(p.compiler) {
		skipped := strings.HasPrefix(nameOf(definition), "todo_")
		if !isTestName(nameOf(definition)) || len(definition.Head.Args) > 0 || definition.Default {
			continue
		}
		t := &test{compiler: p.compiler, definition: definition}
		result := TestResult{
			Name:  strings.TrimPrefix(definition.Module.Package.Path.String(), "data.") + "." + nameOf(definition),
			Place: at(definition.Location), Skipped: skipped,
		}
		if !skipped {
			result.Failures, result.Printed = t.run(ctx), t.output()
		}
		results = append(results, result)
	}
	return results, context.Cause(ctx)
}

func isTestName(name string) bool {
	return strings.HasPrefix(strings.TrimPrefix(name, "todo_"), "test_")
}

// keepStylesApart makes a test that asks for deny see what Evaluate would: no rule
// on objects holds for an input with steps, and no rule on the plan for an object.
func (p *policy) keepStylesApart() {
	guard := func(r *rule, fields ...string) {
		if r.definition.Default || r.definition.Else != nil {
			return
		}
		var body ast.Body
		for _, name := range fields {
			absent := ast.NewExpr(ast.NewTerm(ast.InputRootRef.Append(ast.StringTerm(name))))
			absent.Negated = true
			body = append(body, absent)
		}
		r.definition.Body = ast.NewBody(append(body, r.definition.Body...)...)
	}
	for _, r := range p.onObject {
		guard(r, "steps")
	}
	for _, r := range p.onPlan {
		guard(r, "kind", "metadata", "spec")
	}
}

// test is one rule named test_*.
type test struct {
	compiler   *ast.Compiler
	definition *ast.Rule

	// mu guards printed from a query that outlives its time.
	mu      sync.Mutex
	printed []string
}

// Print keeps a line of the test's output.
func (t *test) Print(call regoprint.Context, line string) error {
	const mostLines = 1000
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.printed) < mostLines {
		t.printed = append(t.printed, at(call.Location)+": "+shorten(line))
	}
	return nil
}

func (t *test) output() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.printed)
}

// run returns the failures. The variables in a test's head, as in test_tags[name], tell its cases apart.
func (t *test) run(ctx context.Context) (failures []string) {
	ctx, cancel := limited(ctx, planTime)
	defer cancel()
	head, body := t.definition.Head, slices.Clone(t.definition.Body)
	label := ast.ArrayTerm(head.Ref()[1:]...)
	if head.RuleKind() == ast.MultiValue {
		label = ast.ArrayTerm(head.Key)
	} else {
		body.Append(ast.Equality.Expr(head.Value, ast.BooleanTerm(true)).SetLocation(head.Location))
	}
	// reach returns the cases that get through the first expressions.
	reach := func(expressions int, hook regoprint.Hook) (map[string]bool, error) {
		answers, err := run(ctx, t.compiler, newQuery(binding(body[:expressions], label)).WithPrintHook(hook), at(t.definition.Location))
		cases := map[string]bool{}
		for _, a := range answers {
			cases[strings.TrimPrefix(a.String(), "[]")] = true
		}
		return cases, err
	}
	passed, err := reach(len(body), t)
	if err != nil {
		return []string{err.Error()}
	}
	start := 0
	for name := range label.Vars() {
		start = max(start, 1+slices.IndexFunc(body, func(e *ast.Expr) bool { return e.Vars(ast.VarVisitorParams{SkipClosures: true}).Contains(name) }))
	}
	open, err := reach(start, nil)
	if err == nil && len(open) == 0 {
		return []string{at(t.definition.Location) + ": the test has no cases"}
	}
	maps.DeleteFunc(open, func(name string, _ bool) bool { return passed[name] })
	for i := start; err == nil && len(open) > 0 && i < len(body); i++ {
		var further map[string]bool
		further, err = reach(i+1, nil)
		for _, name := range slices.Sorted(maps.Keys(open)) {
			if err == nil && !further[name] {
				failures = append(failures, strings.TrimSpace(falsehood(body[i])+" "+name))
				delete(open, name)
			}
		}
	}
	if err != nil {
		failures = append(failures, err.Error())
	}
	return failures
}

func falsehood(e *ast.Expr) string {
	if e.Location == nil {
		return "the test does not hold"
	}
	text, _, _ := strings.Cut(string(e.Location.Text), "\n")
	return fmt.Sprintf("%s: false or undefined: %s", at(e.Location), strings.TrimSpace(text))
}

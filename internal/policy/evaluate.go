package policy

import (
	"context"
	"fmt"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/moorcd/moor/internal/plan"
)

// evaluate stops at the policy's first failure: one denial is enough, and each may take a second.
func (p *policy) evaluate(ctx context.Context, docs *documents) []Finding {
	if p.err != nil {
		return []Finding{{Level: Deny, Policy: p.name, Message: "does not compile: " + p.err.Error(), Failed: true}}
	}
	e := &evaluation{policy: p, docs: docs}
	for _, message := range p.unread {
		e.findings = append(e.findings, Finding{Level: Warn, Policy: p.name, Message: message})
	}
	if err := safely(func() error { return e.all(ctx) }); err != nil {
		return append(e.findings, Finding{Level: Deny, Policy: p.name, Message: "could not be evaluated: " + err.Error(), Step: e.step, Failed: true})
	}
	return e.findings
}

// evaluation is one policy at work on one plan.
type evaluation struct {
	*policy
	docs     *documents
	findings []Finding
	// step is the one whose object is being judged.
	step *plan.Step
}

func (e *evaluation) all(ctx context.Context) error {
	input := e.docs.context
	if slices.ContainsFunc(e.onPlan, func(r *rule) bool { return r.steps }) {
		input = e.docs.plan
	}
	ctx, cancel := limited(ctx, planTime)
	defer cancel()
	for _, r := range e.onPlan {
		if err := e.rule(ctx, r, input()); err != nil {
			return err
		}
	}
	for _, w := range e.docs.writes {
		if w.after != nil && len(e.onObject) > 0 {
			e.step = w.step
			if err := e.object(ctx, w.after()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *evaluation) object(ctx context.Context, object *ast.Term) error {
	var withContext *ast.Term
	if slices.ContainsFunc(e.onObject, func(r *rule) bool { return r.context }) {
		withContext = merged(object, e.docs.context())
	}
	ctx, cancel := limited(ctx, objectTime)
	defer cancel()
	for _, r := range e.onObject {
		input := object
		if r.context {
			input = withContext
		}
		if err := e.rule(ctx, r, input); err != nil {
			return err
		}
	}
	return nil
}

func (e *evaluation) rule(ctx context.Context, r *rule, input *ast.Term) error {
	answers, err := run(ctx, e.compiler, newQuery(r.query).WithInput(input), r.place)
	if err == nil && len(answers) > 0 && r.exception != nil {
		var excused []*ast.Term
		if excused, err = run(ctx, e.compiler, newQuery(r.exception).WithInput(input), r.place); len(excused) > 0 {
			return nil
		}
	}
	for _, value := range answers {
		e.add(r, value)
	}
	return err
}

// add makes findings of an answer. One of a form that Moor does not know still counts.
func (e *evaluation) add(r *rule, value *ast.Term) {
	finding := Finding{Level: r.level, Policy: e.name, Step: e.step, Message: value.String()}
	switch v := value.Value.(type) {
	case ast.Boolean:
		if !v {
			return
		}
		finding.Message = ""
	case ast.String:
		finding.Message = string(v)
	case ast.Set:
		v.Foreach(func(item *ast.Term) { e.add(r, item) })
		return
	case *ast.Array:
		v.Foreach(func(item *ast.Term) { e.add(r, item) })
		return
	case ast.Object:
		if message := v.Get(ast.StringTerm("msg")); message != nil {
			if text, ok := message.Value.(ast.String); ok {
				finding.Message = string(text)
			}
		}
		if finding.Step == nil {
			finding.Step = e.docs.stepOf(v.Get(ast.StringTerm("step")))
		}
	}
	if finding.Message == "" {
		finding.Message = fmt.Sprintf("the rule %s holds (%s)", r.name, r.place)
	}
	e.findings = append(e.findings, finding)
}

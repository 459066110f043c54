package pipeline

import (
	"context"

	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

// Preview is the plan that an attempt would begin with.
type Preview struct {
	Plan     *plan.Plan
	Decision gate.Decision
	// Redactor knows the app's secrets.
	Redactor *manifest.Redactor
	// DigestKey is the key for the plan's digest.
	DigestKey []byte
	// Trials holds, for each step that has a manifest, the outcome of a dry run of its write,
	// whether the plan makes that or not. It says what the next change to the object would meet.
	Trials map[*plan.Step]plan.Verdict
}

// Preview plans an attempt as Advance does, and writes nothing. Follow must have covered it.
func (p *Pass) Preview(ctx context.Context, e Execution) (Preview, error) {
	e.DryRun = true
	items, pl, decision, _, err := p.plan(ctx, &e)
	if err != nil {
		return Preview{}, err
	}
	denied := map[*plan.Step]bool{}
	for _, denial := range decision.Denied {
		denied[denial.Step] = true
	}
	// A trial changes the verdict of its item, and the plan must keep the one that the controller would act on.
	var steps []*plan.Step
	var copies []*plan.Item
	for _, s := range pl.Steps {
		if s.Desired != nil && s.Holder == "" && !denied[s] && s.Problem == nil && s.Blocked(e.Results) == "" {
			steps, copies = append(steps, s), append(copies, new(*s.Item))
		}
	}
	if err := p.judge(ctx, copies, items, e.Options, true); err != nil {
		return Preview{}, p.redactor(items).error(err)
	}
	preview := Preview{Plan: pl, Decision: decision, Trials: make(map[*plan.Step]plan.Verdict, len(steps))}
	p.redactor(items).with(func(known *manifest.Redactor) { preview.Redactor = known })
	if preview.DigestKey, err = p.DigestKey(ctx); err != nil {
		return Preview{}, err
	}
	for i, s := range steps {
		preview.Trials[s] = copies[i].Verdict
	}
	return preview, nil
}

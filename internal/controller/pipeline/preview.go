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
	preview, items, err := p.preview(ctx, e)
	if err != nil {
		return Preview{}, err
	}
	// A trial changes the verdict of its item, and the plan must keep the one that the controller would act on.
	steps := preview.triable(e.Results)
	copies := make([]*plan.Item, len(steps))
	for i, s := range steps {
		copies[i] = new(*s.Item)
	}
	if err := p.judge(ctx, copies, items, e.Options, true); err != nil {
		return Preview{}, p.redactor(items).error(err)
	}
	preview.Trials = make(map[*plan.Step]plan.Verdict, len(steps))
	for i, s := range steps {
		preview.Trials[s] = copies[i].Verdict
	}
	return preview, nil
}

// Rehearse returns the plan that Advance would have just before its first write: the one that
// is made when all writes that can be tried have had their dry runs. It has no Trials.
func (p *Pass) Rehearse(ctx context.Context, e Execution) (Preview, error) {
	// The policies need see only the second plan.
	policies := p.Policies
	p.Policies = nil
	first, items, err := p.preview(ctx, e)
	if p.Policies = policies; err != nil {
		return Preview{}, err
	}
	var untried []*plan.Item
	for _, s := range first.triable(e.Results) {
		if s.Applies() && !s.Verdict.Verified {
			untried = append(untried, s.Item)
		}
	}
	if len(untried) == 0 && policies == nil {
		return first, nil
	}
	if err := p.judge(ctx, untried, items, e.Options, true); err != nil {
		return Preview{}, p.redactor(items).error(err)
	}
	second, _, err := p.preview(ctx, e)
	return second, err
}

func (p *Pass) preview(ctx context.Context, e Execution) (preview Preview, items []*plan.Item, err error) {
	e.DryRun = true
	if items, preview.Plan, preview.Decision, _, err = p.plan(ctx, &e); err != nil {
		return Preview{}, nil, err
	}
	p.redactor(items).with(func(known *manifest.Redactor) { preview.Redactor = known })
	preview.DigestKey, err = p.DigestKey(ctx)
	return preview, items, err
}

// triable returns the steps whose manifests may be sent in a dry run now.
func (p Preview) triable(results *plan.Results) (steps []*plan.Step) {
	denied := map[*plan.Step]bool{}
	for _, denial := range p.Decision.Denied {
		denied[denial.Step] = true
	}
	for _, s := range p.Plan.Steps {
		if s.Desired != nil && s.Holder == "" && !denied[s] && s.Problem == nil && s.Blocked(results) == "" {
			steps = append(steps, s)
		}
	}
	return steps
}

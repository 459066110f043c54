package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan/report"
	"github.com/moorcd/moor/internal/policy"
	"github.com/moorcd/moor/internal/pulumi"
)

// Options say how a command runs a stack.
type Options struct {
	// Env is the command's own, and wins over the Stack's.
	Env []string
	// Policies bind beside the cluster's.
	Policies *policy.Set
	// Person, if set, returns who is about to apply the plan.
	Person func() string
	// Uncommitted says that the program has changes which are in no commit.
	Uncommitted bool
}

// Proposal is a stack's plan, made in this process by the runner that a Job has.
type Proposal struct {
	// Report is the plan as people see it.
	Report report.App

	s       *subject
	options Options
	in      *inputs
	// found is what the preview has returned.
	found   *pulumi.Result
	verdict *verdict
	// outputs is the plan of spec.outputs, if the stack has no other change.
	outputs *verdict
}

// Propose runs a stack's preview, and changes nothing. The Stack need not be stored. The caller closes the proposal.
func Propose(ctx context.Context, plane *control.Plane, visitor *application.Visitor, stack *moor.Stack, options Options) (*Proposal, error) {
	if stack.DeletionTimestamp != nil {
		return nil, errors.New("the Stack is being deleted")
	}
	s, err := open(ctx, plane, visitor, stack, stack.Spec.Runner.Namespace)
	if err != nil {
		return nil, err
	}
	p := &Proposal{s: s, options: options}
	if err := p.preview(ctx); err != nil {
		s.close()
		return nil, err
	}
	return p, nil
}

// Close ends the proposal's use of the cluster.
func (p *Proposal) Close() { p.s.close() }

func (p *Proposal) operation() policy.Operation {
	if p.options.Person == nil {
		return policy.Operation{Type: string(moor.ForSync), Automatic: true}
	}
	return policy.Operation{Type: string(moor.ForSync), User: p.options.Person()}
}

func (p *Proposal) preview(ctx context.Context) (err error) {
	if p.in, err = p.s.read(ctx, ""); err != nil {
		return err
	}
	if p.found, err = p.run(ctx, pulumi.Preview, pulumi.Pretend, func(string) {}); err != nil {
		return err
	}
	stack := p.s.stack
	q := questionFor(stack, &stack.Status, &control.StackRecord{Changes: p.found.Changes, Empty: p.found.Resources == 0}, p.in.digest, moor.ForSync)
	q.operation, q.policies, q.uncommitted = p.operation(), p.options.Policies, p.options.Uncommitted
	if p.verdict, err = p.s.judge(ctx, q); err != nil {
		return err
	}
	meta, shown := Meta(stack, p.in.revision), p.verdict
	if !p.found.Changes.Writes() && len(p.verdict.decision.Denied) == 0 {
		if p.outputs, err = p.s.judgeOutputs(ctx, p.found.Outputs, p.operation(), p.options.Policies); err != nil {
			return err
		} else if len(p.outputs.plan.Steps) > 0 {
			p.verdict, shown = p.outputs, p.outputs
		}
	}
	if p.found.Missing {
		meta.Notes = append(meta.Notes, "the backend has no such stack, so it is created")
	}
	if stack.Spec.Suspend {
		p.verdict.decision.Closed = "spec.suspend is set"
	}
	p.Report = *shown.report(meta)
	return nil
}

func (p *Proposal) run(ctx context.Context, action pulumi.Action, ifAbsent pulumi.Absence, tell func(string)) (*pulumi.Result, error) {
	spec := &p.s.stack.Spec
	order := p.in.orderFor(spec, action, moor.ForSync, nil)
	if order.IfAbsent, order.Attended = ifAbsent, true; action == pulumi.Apply {
		order.Previewed = p.found.Changes
	}
	env, unread := slices.Clone(p.options.Env), ""
	for _, variable := range identityFor(&spec.Runner, action).Env {
		if slices.ContainsFunc(p.options.Env, func(own string) bool { return strings.HasPrefix(own, variable.Name+"=") }) {
			continue
		}
		value := variable.Value
		if variable.Secret != nil {
			var err error
			// The user may have a login of their own, under another name.
			if value, err = p.s.secret(ctx, *variable.Secret); err != nil {
				unread += fmt.Sprintf("\n%s is not set: %v", variable.Name, err)
				continue
			}
		}
		env = append(env, variable.Name+"="+value)
	}
	result := pulumi.Run(ctx, order, env, tell)
	if result.Error != "" {
		return nil, errors.New(result.Error + unread)
	}
	return result, nil
}

// Check says why the plan may not be applied, given the digests that its user approves, or nil.
func (p *Proposal) Check(ctx context.Context, approved []string) error {
	return p.check(ctx, approved, false)
}

func (p *Proposal) check(ctx context.Context, approved []string, spend bool) error {
	v := p.verdict
	switch d := v.decision; {
	case len(d.Denied) > 0:
		return application.Refusal{Reason: "denied: " + pipeline.Objections(d.Denied)}
	case d.Closed != "":
		return application.Refusal{Reason: d.Closed}
	case len(d.Approvals) > 0 && !slices.Contains(approved, v.digest):
		return application.Refusal{Reason: fmt.Sprintf("the plan needs approval: %s. To give it, add: --approve %s", pipeline.Objections(d.Approvals), v.digest)}
	}
	unrecorded := application.Refusal{Reason: fmt.Sprintf(
		"a Policy of the cluster wants the plan approved. With the Stack in the cluster, run: moor stack approve %s --digest %s", mark(p.s.stack), v.digest)}
	if p.s.plane.Stacks.Stored(manifest.NameOf(p.s.stack)) == nil && !v.policyAsks {
		return nil
	}
	_, err := p.s.plane.Stores.Stacks.ChangeStatus(ctx, manifest.NameOf(p.s.stack), func(stored *moor.Stack) error {
		switch approval := stored.Status.Approval.In(p.s.stack.ProjectName()); {
		case stored.Status.Run != nil:
			return fmt.Errorf("the controller has a run of this stack, Job %s; let that end", stored.Status.Run.Job)
		case stored.Spec.Suspend:
			return application.Refusal{Reason: "spec.suspend is set on the Stack in the cluster"}
		case v.policyAsks && (approval == nil || approval.Digest != v.digest):
			return unrecorded
		case v.policyAsks && spend:
			stored.Status.Approval = nil
		}
		return nil
	})
	if apierrors.IsNotFound(err) {
		return unrecorded
	}
	return err
}

// Apply updates the stack, and writes its outputs. tell is given lines of progress.
func (p *Proposal) Apply(ctx context.Context, approved []string, tell func(string)) error {
	if err := p.s.plane.Confirm(ctx, time.Now()); err != nil {
		return err
	}
	// A window may have closed while the plan was read.
	p.verdict.decision.Closed = cmp.Or(p.verdict.decision.Closed, p.s.closed(true))
	if err := p.check(ctx, approved, true); err != nil {
		return err
	}
	outputs, consented := p.outputs, slices.Contains(approved, p.verdict.digest)
	if outputs == nil {
		if _, err := p.verdict.decision.Consented().Permit(p.verdict.plan.Steps); err != nil {
			return err
		}
		result, err := p.update(ctx, tell)
		if p.tellController(ctx, tell); err != nil {
			return err
		}
		if outputs, err = p.s.judgeOutputs(ctx, result.Outputs, p.operation(), p.options.Policies); err != nil {
			return err
		}
		// What a Policy holds is not released by a digest that none has asked to have recorded.
		consented = consented && (p.verdict.policyAsks || !outputs.policyAsks)
	}
	if consented {
		outputs.decision = outputs.decision.Consented()
	}
	if _, err := p.s.send(ctx, outputs.decision, outputs.plan.Steps...); errors.As(err, &denial{}) {
		return application.Refusal{Reason: "the stack is up to date, but its outputs are not written: " + err.Error()}
	} else if err != nil {
		return err
	}
	return nil
}

// tellController has it look at the stack again, or it would go on with the status and the outputs from before the update.
func (p *Proposal) tellController(ctx context.Context, tell func(string)) {
	key := manifest.NameOf(p.s.stack)
	if p.s.plane.Stacks.Stored(key) == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	if _, err := p.s.plane.Stores.Stacks.Annotate(ctx, key, moor.StackRefresh, time.Now().UTC().Format(time.RFC3339Nano), func(*moor.Stack) error { return nil }); err != nil {
		tell(fmt.Sprintf("the controller does not know of this update (%v); run: moor stack refresh %s", err, mark(p.s.stack)))
	}
}

func (p *Proposal) update(ctx context.Context, tell func(string)) (*pulumi.Result, error) {
	if p.found.Missing {
		// A saved plan has its secrets under the key of the stack that was only pretended.
		if _, err := p.run(ctx, pulumi.Init, "", tell); err != nil {
			return nil, err
		}
		again, err := p.run(ctx, pulumi.Preview, pulumi.Create, tell)
		if err != nil {
			return nil, err
		} else if !slices.Equal(again.Changes.Fingerprint(), p.found.Changes.Fingerprint()) {
			return nil, errors.New("the stack is created, and its preview has other steps than were shown; plan again")
		}
		p.found = again
	}
	return p.run(ctx, pulumi.Apply, "", tell)
}

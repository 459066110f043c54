package application

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/live"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

// cleanupPatience is how long a sync that has ended, or was interrupted, may take to let go of its hooks.
const cleanupPatience = 30 * time.Second

// Refusal is the error for a sync that the gate does not let run.
type Refusal struct{ Reason string }

func (r Refusal) Error() string { return r.Reason }

// Check says why the proposal may not run now, given the digests that its user approves, or nil.
func (p *Proposal) Check(ctx context.Context, approved []string) error {
	d, r := p.Decision, p.look.r
	switch asks := slices.Concat(d.Approvals, d.Held); {
	case len(d.Denied) > 0:
		return Refusal{"denied: " + pipeline.Objections(d.Denied)}
	case d.Closed != "":
		return Refusal{d.Closed}
	case r.stored.DeletionTimestamp != nil:
		return errors.New("the Application is being deleted")
	case len(p.Plan.Canaries) > 0:
		return Refusal{fmt.Sprintf("the plan has the canary %s, which only the controller can run; commit the change, and let the app sync", p.Plan.Canaries[0].Object.Name)}
	case len(asks) > 0 && !slices.Contains(approved, p.Digest):
		return Refusal{fmt.Sprintf("the plan needs approval: %s. To give it, add: --approve %s", pipeline.Objections(asks), p.Digest)}
	}
	if err := p.alone(); err != nil {
		return err
	}
	return p.clusterApproves(ctx, false)
}

// alone keeps two syncs of one app from running at once.
func (p *Proposal) alone() error {
	r := p.look.r
	if stored := r.c.plane.Apps.Stored(manifest.NameOf(r.app)); stored != nil && stored.Operation != nil {
		return errors.New("the Application has an operation of the controller's; let that end, or end it by removing the field operation")
	}
	return nil
}

// clusterApproves looks for the approval that the cluster's Policies ask for. With spend, it serves no other sync.
func (p *Proposal) clusterApproves(ctx context.Context, spend bool) error {
	if !p.clusterAsks {
		return nil
	}
	r := p.look.r
	stored := r.c.plane.Apps.Stored(manifest.NameOf(r.app))
	if stored == nil {
		return Refusal{"a Policy of the cluster wants the plan approved, and only an Application that is in the cluster can have an approval; create it first"}
	}
	found := false
	err := r.c.plane.ChangeState(ctx, stored, func(spec *moor.ApplicationStateSpec) {
		if found = spec.Approval.In(projectName(stored)) != nil && spec.Approval.Digest == p.Digest; found && spend {
			spec.Approval = nil
		}
	})
	if err == nil && !found {
		return Refusal{fmt.Sprintf("a Policy of the cluster wants the plan approved. To approve it, run: moor app approve %s --digest %s", manifest.NameOf(stored), p.Digest)}
	}
	return err
}

// RunOptions say what a run is held to, and who hears of it.
type RunOptions struct {
	// Approved are the digests that the user approves.
	Approved []string
	// Shown is the plan that the user has seen. The run destroys nothing else.
	Shown *plan.Plan
	// Tell is given a line whenever a step begins or ends, or the run waits for something else.
	Tell func(string)
}

// once is a proposal that is being carried out.
type once struct {
	*Proposal
	RunOptions
	r *run
	// latest is the plan of the moment.
	latest *plan.Plan
	hold   *moor.PlanHold
	began  bool
	// told holds the last line about each step, and under "" that about the wait.
	told map[string]string
}

// Run carries the proposal out, with no retry. However it ends, it lets go of its hooks.
func (p *Proposal) Run(ctx context.Context, options RunOptions) error {
	if err := p.Check(ctx, options.Approved); err != nil {
		return err
	}
	o := &once{Proposal: p, RunOptions: options, r: p.look.r, told: map[string]string{}}
	o.r.ctx = ctx
	outcome, err := o.advance(ctx)
	if o.began {
		cleaning, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupPatience)
		defer cancel()
		if failure := o.cleanUp(cleaning, outcome); failure != nil {
			err = errors.Join(err, fmt.Errorf("let go of the hooks: %w", failure))
		}
	}
	return err
}

func (o *once) advance(ctx context.Context) (plan.Outcome, error) {
	for {
		progress, err := o.step(ctx)
		if live.IsUnreachable(err) {
			progress, err = pipeline.Progress{Message: "waiting for the cluster: " + err.Error()}, nil
		}
		switch {
		case err == nil && progress.Ended && progress.Outcome == plan.Succeeded:
			return plan.Succeeded, nil
		case ctx.Err() != nil && o.told[""] != "":
			return plan.Abandoned, fmt.Errorf("%w while %s", context.Cause(ctx), o.told[""])
		case ctx.Err() != nil || err != nil:
			return plan.Abandoned, cmp.Or(context.Cause(ctx), err)
		case progress.Denied:
			return progress.Outcome, Refusal{"denied: " + progress.Message}
		case progress.Ended:
			return progress.Outcome, errors.New("the sync failed: " + progress.Message)
		case progress.Held:
			return plan.Abandoned, Refusal{progress.Message}
		}
		o.tell("", progress.Message)
		// If ctx has ended, the next step says so.
		_ = o.look.v.await(ctx, progress.Retry)
	}
}

// step is what one reconcile does of an operation.
func (o *once) step(ctx context.Context) (pipeline.Progress, error) {
	r, state := o.r, o.r.app.Status.OperationState
	if o.began && r.pinned.Unserved {
		desired, err := r.desired(pipeline.Ask{})
		if err != nil {
			return pipeline.Progress{}, err
		}
		r.pinned, r.view.desired = desired, desired
	}
	e, err := o.execution()
	if err != nil {
		return pipeline.Progress{}, err
	}
	build := e.Plan
	e.Plan = func(items []*plan.Item) *plan.Plan {
		o.tellResults(e.Results)
		o.latest = build(items)
		return o.latest
	}
	e.Closed = func() string { return r.closed(true, state.StartedAt.Time) }
	e.Approve, e.Consent, e.Fence = o.approve, o.consent, func() error { return o.fence(ctx, e.Results) }
	progress, err := r.pass.Advance(ctx, e)
	if progress.Ended {
		e.Results.Close(progress.Outcome)
	}
	state.SyncResult.Resources = e.Results.List
	o.tellResults(e.Results)
	return progress, err
}

// fence is asked before each wave.
func (o *once) fence(ctx context.Context, results *plan.Results) error {
	if err := o.alone(); err != nil {
		return err
	}
	if err := o.r.confirm(time.Now()); errors.Is(err, errStale) {
		return Refusal{"a restore has been found or accepted since the plan was made; plan again"}
	} else if err != nil {
		return err
	}
	shown := map[types.UID]bool{}
	for _, s := range o.Shown.Steps {
		if destroys(s) {
			shown[s.Live.UID] = true
		}
	}
	for _, s := range o.latest.Steps {
		if destroys(s) && results.Pending(s) && !shown[s.Live.UID] {
			return fmt.Errorf("the cluster has changed, and the sync would now %s %s, which its plan did not show; plan again", s.Verb, s)
		}
	}
	if !o.began {
		if err := o.clusterApproves(ctx, true); err != nil {
			return err
		}
	}
	o.began = true
	return nil
}

// destroys reports whether a step deletes or replaces an object, other than an earlier run of a hook.
func destroys(s *plan.Step) bool {
	return s.Live != nil && !s.Live.Deleting && (s.Hook == "" || !s.Live.Marks.IsHook()) && (s.Removes() || s.Verb == plan.Recreate || s.Verb == plan.Replace)
}

// approve covers the deletions that were held in the plan which Check let through.
func (o *once) approve(guarded []*plan.Step) (gate.Approval, error) {
	approved := map[types.UID]bool{}
	for _, held := range o.Decision.Held {
		approved[held.Step.Live.UID] = true
	}
	if i := slices.IndexFunc(guarded, func(s *plan.Step) bool { return !approved[s.Live.UID] }); i >= 0 {
		return gate.Approval{}, Refusal{fmt.Sprintf("the deletion of %s has come to need approval; plan again", guarded[i])}
	}
	return gate.Approval{Approved: approved}, nil
}

// consent covers what is left of the plan that Check let through.
func (o *once) consent(request gate.Request) (digest string, approved bool, err error) {
	if len(o.Decision.Approvals) > 0 {
		approval := &moor.Approval{Digest: o.Digest}
		if o.hold == nil {
			whole := gate.Request{Plan: o.Plan, Key: o.DigestKey, Pending: func(*plan.Step) bool { return true }}
			o.hold, _ = gate.Consent(nil, approval, whole, time.Now())
		}
		request.Begun = true
		if _, approved = gate.Consent(o.hold, approval, request, time.Now()); approved {
			return o.Digest, true, nil
		}
	}
	return "", false, Refusal{"the plan has changed and needs a new approval: " + pipeline.Objections(request.Reasons) + "; plan again"}
}

func (o *once) cleanUp(ctx context.Context, outcome plan.Outcome) error {
	r := o.r
	r.ctx = ctx
	if outcome == plan.Abandoned {
		// A write that was cut off may have arrived, and the watch not have told yet.
		for _, s := range o.latest.Steps {
			if s.Hook != "" && s.Served() {
				_, _ = r.pass.Destination.Cluster.Read(ctx, s.Resource, s.Key)
			}
		}
	}
	if err := r.follow(); err != nil {
		return err
	}
	for tries := 1; ; tries++ {
		items, err := r.pass.Compare(ctx, pipeline.Comparison{})
		if err != nil {
			return err
		}
		spared, err := r.pass.CleanUp(ctx, plan.Cleanup(items, attemptID(r.app.Status.OperationState), outcome), items)
		if spared != "" {
			o.tell("", "not deleted: "+spared)
		}
		// A hook that is still running changes under the patch.
		if err == nil || tries == 5 {
			return err
		}
	}
}

func (o *once) tellResults(results *plan.Results) {
	for _, result := range results.List {
		if result.Status == "" || result.Message == string(plan.Unchanged) {
			continue
		}
		name, line := manifest.Key{Kind: result.Kind, Namespace: result.Namespace, Name: result.Name}.String(), result.Message
		if result.HookType != "" {
			name = string(result.HookType) + " hook " + name
		}
		if result.HookPhase == argo.OperationFailed {
			line = "failed: " + line
		} else if result.HookType != "" && result.HookPhase == argo.OperationSucceeded {
			line = "succeeded"
		}
		o.tell(result.Group+"/"+name, name+": "+line)
	}
}

func (o *once) tell(about, line string) {
	if o.told[about] != line {
		o.told[about] = line
		o.Tell(o.Redactor.Prose(line))
	}
}

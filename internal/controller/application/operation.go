package application

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/live"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
	"github.com/moorcd/moor/internal/words"
)

// operate carries the app's operation as far as it can go now, and reports whether it changed anything.
func (r *run) operate() (wrote bool, err error) {
	if r.sparing = r.restored() != ""; !running(r.app) {
		if proceeds, err := r.takeUp(); !proceeds {
			return false, err
		}
	}
	state := r.app.Status.OperationState
	switch {
	case state.Phase == argo.OperationTerminating || r.app.Operation == nil:
		return true, r.abort(plan.Terminated, "Operation terminated")
	case state.Operation.Sync == nil:
		r.finish(argo.OperationError, "operation.sync is required")
		return false, nil
	case recordOf(state).destination != "" && recordOf(state).destination != digestOf(r.app.Spec.Destination):
		// To go on would run its hooks again in the new place, and prune what it has just made.
		return true, r.abort(plan.Abandoned, "spec.destination changed while the sync was running")
	case state.FinishedAt != nil && !r.retryDue():
		return false, nil
	}
	unpinned := manifest.PinnedRevisions(state) == nil
	if err := r.pin(); err != nil {
		return false, r.cannotPin(state, err)
	}
	if unpinned && state.Operation.InitiatedBy.Automated && recordOf(state).rolledBack == "" {
		r.weighMoves()
	}
	r.askAgain()
	execution, err := r.execution()
	if err != nil {
		r.fail(argo.OperationError, err.Error())
		return false, nil
	}
	execution.FollowsGit = state.Operation.InitiatedBy.Automated
	return r.advance(execution)
}

// takeUp begins the operation that is asked for, and reports whether it may go on now.
func (r *run) takeUp() (proceeds bool, err error) {
	if err := r.confirmAfresh(); err != nil {
		return false, err
	}
	if expires, err := time.Parse(time.RFC3339Nano, InfoOf(r.app.Operation, moor.CommandExpires)); err == nil && time.Now().After(expires) {
		r.begin()
		r.finish(argo.OperationError, "the hub's command has expired before it could begin")
		return false, nil
	}
	if r.rollback != nil && r.app.Operation.InitiatedBy.Automated && !goesBack(r.app, r.app.Operation) {
		// An ApplicationSet's rollout asks for each new revision, whatever it renders.
		r.begin()
		r.finish(argo.OperationFailed, "the app is pinned by a rollback")
		return false, nil
	}
	if InfoOf(r.app.Operation, InfoExpectedPlan) == "" {
		err = r.settlePin()
	}
	unpinnable := errors.Is(err, control.ErrNoPins)
	if err != nil && !unpinnable {
		return false, err
	}
	if r.begin(); unpinnable {
		return false, r.interrupted(err)
	}
	return true, nil
}

// cannotPin has an operation wait or fail, whose sources could not be read at their revisions.
func (r *run) cannotPin(state *argo.OperationState, err error) error {
	if live.IsUnreachable(err) || live.IsBusy(err) {
		return r.interrupted(err)
	}
	away := r.ctx.Err() == nil && errors.As(err, &pipeline.FetchError{})
	if away && r.st.pinFailed.IsZero() {
		r.st.pinFailed = time.Now()
	}
	if away && len(state.SyncResult.Resources) > 0 {
		// What is half done is not given up because a repository is away.
		state.Message = words.Shorten("waiting for the repository: "+err.Error(), maxMessage)
		r.again(10 * time.Second)
		return nil
	}
	r.fail(argo.OperationError, err.Error())
	return r.ctx.Err()
}

// begin makes the state of a new operation.
func (r *run) begin() {
	last := r.app.Status.OperationState
	state := &argo.OperationState{
		Operation: *r.app.Operation.DeepCopy(), Phase: argo.OperationRunning, StartedAt: *stampOf(time.Now()),
		SyncResult: &argo.SyncOperationResult{},
	}
	if last != nil && last.SyncResult != nil {
		state.SyncResult.ManagedNamespaceMetadata = last.SyncResult.ManagedNamespaceMetadata
	}
	rec := carried(last)
	rec.id, rec.release = r.stored.ResourceVersion+"-"+startOf(state), release(&r.app.Status, r.view.items)
	if rec.expected = InfoOf(r.app.Operation, InfoExpectedPlan); r.rollback != nil {
		rec.pin = r.rollback.For
	}
	if goesBack(r.app, r.app.Operation) {
		rec.rollback, rec.rolledBack = InfoOf(r.app.Operation, InfoRollback), InfoOf(r.app.Operation, infoAutoRollback)
	}
	rec.probation = rec.before(r.app, rec.rollback != "" && isFull(r.app.Operation.Sync))
	rec.store(state)
	r.app.Status.OperationState, r.pinned, r.st.pinned = state, nil, nil
}

// release says whether the next sync is what Helm would call an install. A first
// sync that failed leaves it one; objects that were there before make it an upgrade.
func release(status *argo.ApplicationStatus, items []*plan.Item) string {
	last := status.OperationState
	switch {
	case len(status.History) > 0 || appliedOutput(last) != "":
		return plan.Upgrade
	case recordOf(last).release != plan.Install && slices.ContainsFunc(items, func(item *plan.Item) bool {
		return item.Managed() && item.Live != nil && item.Holder == "" && item.Namespace != ""
	}):
		return plan.Upgrade
	}
	return plan.Install
}

// pin renders what the operation syncs, and fixes its commits for all later reconciles.
func (r *run) pin() error {
	state, spec := r.app.Status.OperationState, &r.app.Spec
	if state.SyncResult == nil {
		state.SyncResult = &argo.SyncOperationResult{}
	}
	if r.pass == nil {
		return r.invalid
	}
	if err := checkSpec(r.pass.Subject); err != nil {
		return err
	}
	sync := state.Operation.Sync
	ask := pipeline.Ask{Sources: spec.AllSources(), Revisions: sync.Revisions, Manifests: sync.Manifests}
	multiple := spec.HasMultipleSources()
	if len(sync.Sources) > 0 {
		ask.Sources, multiple = sync.Sources, true
	} else if sync.Source != nil && !multiple {
		ask.Sources = argo.ApplicationSources{*sync.Source}
	}
	if !multiple {
		ask.Revisions = []string{sync.Revision}
	}
	if pinned := manifest.PinnedRevisions(state); pinned != nil {
		ask.Sources, ask.Revisions, multiple = pinnedSources(state), pinned, len(state.SyncResult.Sources) > 0
	} else if state.RetryCount > 0 && state.Operation.Retry.Refresh {
		ask.Revisions = nil
		if ask.Sources = spec.AllSources(); ask.Sources != nil {
			multiple = spec.HasMultipleSources()
		}
	}
	desired := r.view.desired
	if desired == nil || ask.Manifests != nil || !slices.Equal(ask.Revisions, desired.Revisions) || !reflect.DeepEqual(ask.Sources, desired.Sources) {
		var err error
		if desired, err = r.desired(ask); err != nil {
			return err
		}
	}
	r.pinned, r.st.pinned = desired, desired.Output
	if manifest.PinnedRevisions(state) != nil {
		return nil
	}
	if result := state.SyncResult; multiple {
		result.Sources, result.Revisions = desired.Sources, desired.Revisions
	} else {
		result.Source, result.Revision = desired.Sources[0], desired.Revisions[0]
	}
	rec := recordOf(state)
	rec.output, rec.spec, rec.inputs = short(desired.Digest), specDigest(r.app, desired.Sources), inputsDigest(r.app, desired)
	if rec.destination, rec.rotation = digestOf(spec.Destination), r.additions.Rotation; !r.additions.HelmLifecycle {
		rec.release = ""
	}
	rec.store(state)
	return nil
}

func attemptID(state *argo.OperationState) string {
	return recordOf(state).id + "." + strconv.FormatInt(state.RetryCount, 10)
}

// execution describes the operation's present attempt to the pipeline.
func (r *run) execution() (*pipeline.Execution, error) {
	state := r.app.Status.OperationState
	sync := state.Operation.Sync
	options := r.policyOptions()
	options.Sync, options.Prune, options.Only = manifest.Options(sync.SyncOptions), sync.Prune && !r.sparing, sync.Resources
	options.Automatic = state.Operation.InitiatedBy.Automated
	attempt := plan.Attempt{ID: attemptID(state), Revision: r.pinned.Revisions[0], Started: state.StartedAt.Unix(), Phases: plan.SyncHooks}
	attempt.Release = recordOf(state).release
	if strategy := sync.SyncStrategy; strategy != nil && strategy.Apply != nil {
		options.Force, attempt.Phases = strategy.Apply.Force, nil
	} else if strategy != nil && strategy.Hook != nil {
		options.Force = strategy.Hook.Force
	}
	if len(sync.Resources) > 0 {
		attempt.Phases = nil
	}
	e := &pipeline.Execution{
		Comparison: r.comparison(r.pinned, options), Results: plan.NewResults(state.SyncResult.Resources), DryRun: sync.DryRun,
		Rules:   gate.Rules{FailOnShared: options.Sync.On("FailOnSharedResource"), Uncommitted: len(sync.Manifests) > 0},
		Approve: r.approve, Consent: r.consent, Operation: policyOperation(&state.Operation),
		Warn: func(warnings []gate.Objection) { r.noteWarning(pipeline.Objections(warnings)) },
	}
	e.Operation.Rollback = recordOf(state).rollback != ""
	if len(r.pinned.Canaries) > 0 {
		e.Sync, e.FindVarying = r.canarySync(e.Comparison), true
	}
	var err error
	if e.Hooks, err = attempt.Instances(r.pinned.Objects, options.Tracking, r.pass.Claim()); err != nil {
		return nil, err
	}
	for _, source := range r.pinned.Sources {
		e.Rules.Sources = append(e.Rules.Sources, source.RepoURL)
	}
	if e.Rules.Retreat = recordOf(state).retreat; e.Rules.Retreat != "" {
		e.FindVarying = true
	}
	if options.Automatic {
		e.Rules.MassDeletion = new(gate.Share(r.pass.Settings.MassDeletion))
	}
	if options.Prune {
		e.Removes = func(item *plan.Item) bool { return item.Extra() && !item.Deferred() && options.Selects(item.Key) }
	}
	e.Plan = func(items []*plan.Item) *plan.Plan {
		rec := recordOf(state)
		if waves := plan.PruneWaves(items); !e.Results.Wrote() && len(waves) > 1 {
			rec.pruneWaves = strings.Trim(fmt.Sprint(waves), "[]")
			rec.store(state)
		}
		options.PruneWaves = rec.waves()
		return plan.Sync(items, options)
	}
	e.Closed = func() string { return r.barrier(&state.Operation, state.StartedAt.Time, e.Results.Wrote()) }
	e.Fence = func() error {
		state.SyncResult.Resources, state.Message = e.Results.List, "one or more tasks are running"
		return r.fence()
	}
	r.expect(e)
	return e, nil
}

func (r *run) advance(e *pipeline.Execution) (wrote bool, err error) {
	state := r.app.Status.OperationState
	var progress pipeline.Progress
	if err = r.follow(); err == nil {
		progress, err = r.pass.Advance(r.ctx, e)
	}
	state.SyncResult.Resources = e.Results.List
	if err = cmp.Or(err, r.ctx.Err()); err != nil {
		return progress.Wrote, r.interrupted(err)
	}
	if r.executed, r.held = e, progress.Held; !progress.Ended {
		state.Message = words.Shorten(progress.Message, maxMessage)
		r.again(progress.Retry)
		if !e.Results.HookRunning() && r.view.current() && r.barred == "" && r.rollback == nil && superseded(r.app, state, r.view.desired) {
			r.again(time.Millisecond)
		}
		return progress.Wrote, nil
	}
	if progress.Outcome == plan.Succeeded {
		// A plan that writes nothing has passed no fence.
		if err := r.commit(); err != nil {
			return progress.Wrote, r.interrupted(err)
		}
	}
	if progress.Denied {
		r.noteDenial()
	}
	if err := r.cleanUp(attemptID(state), progress.Outcome); err != nil {
		return progress.Wrote, err
	}
	e.Results.Close(progress.Outcome)
	state.SyncResult.Resources = e.Results.List
	switch {
	case progress.Outcome != plan.Succeeded && rejected(e):
		// A retry could only find the same.
		r.finish(argo.OperationFailed, "one or more objects failed to sync: "+progress.Message)
	case progress.Outcome != plan.Succeeded:
		r.fail(argo.OperationFailed, "one or more objects failed to sync: "+progress.Message)
	case r.sparing && state.Operation.Sync.Prune:
		r.finish(argo.OperationSucceeded, "successfully synced, but pruned nothing: the app is held after a restore")
	default:
		r.finish(argo.OperationSucceeded, "successfully synced (all tasks run)")
	}
	return progress.Wrote || len(e.Hooks) > 0, nil
}

// interrupted notes why an attempt could not go on, and returns an error only if nothing may be stored.
func (r *run) interrupted(cause error) error {
	switch {
	case errors.Is(cause, errStale) || r.ctx.Err() != nil:
		return cause
	case errors.Is(cause, errOtherPlan):
		r.finish(argo.OperationFailed, cause.Error())
	case errors.Is(cause, control.ErrNoPins):
		r.finish(argo.OperationError, "an automatic sync would undo the rollback: "+cause.Error())
	case errors.As(cause, &pipeline.SpecError{}):
		r.fail(argo.OperationError, cause.Error())
	default:
		r.app.Status.OperationState.Message = words.Shorten("waiting for the cluster: "+cause.Error(), maxMessage)
		r.again(5 * time.Second)
	}
	return nil
}

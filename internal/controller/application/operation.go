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
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

// operate carries the app's operation as far as it can go now, and reports whether it changed anything.
func (r *run) operate() (wrote bool, err error) {
	if !running(r.app) {
		r.begin()
	}
	state := r.app.Status.OperationState
	switch {
	case state.Phase == argo.OperationTerminating || r.app.Operation == nil:
		return true, r.abort(plan.Terminated, "Operation terminated")
	case state.Operation.Sync == nil:
		r.finish(argo.OperationError, "operation.sync is required")
		return false, nil
	case state.FinishedAt != nil && !r.retryDue():
		return false, nil
	}
	if err := r.pin(); err != nil {
		if r.ctx.Err() == nil && errors.As(err, &pipeline.FetchError{}) && len(state.SyncResult.Resources) > 0 {
			// What is half done is not given up because a repository is away.
			state.Message = shorten("waiting for the repository: "+err.Error(), maxMessage)
			r.again(10 * time.Second)
			return false, nil
		}
		r.fail(argo.OperationError, err.Error())
		return false, r.ctx.Err()
	}
	execution, err := r.execution()
	if err != nil {
		r.fail(argo.OperationError, err.Error())
		return false, nil
	}
	return r.advance(execution)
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
	record{id: r.stored.ResourceVersion + "-" + strconv.FormatInt(state.StartedAt.Unix(), 36), baseline: appliedOutput(last)}.store(state)
	r.app.Status.OperationState, r.pinned, r.st.pinned = state, nil, nil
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
	if pinned := pinnedRevisions(state); pinned != nil {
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
	if pinnedRevisions(state) != nil {
		return nil
	}
	if result := state.SyncResult; multiple {
		result.Sources, result.Revisions = desired.Sources, desired.Revisions
	} else {
		result.Source, result.Revision = desired.Sources[0], desired.Revisions[0]
	}
	rec := recordOf(state)
	rec.output, rec.spec = short(desired.Digest), specDigest(spec, desired.Sources)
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
	options.Sync, options.Prune, options.Only = manifest.Options(sync.SyncOptions), sync.Prune, sync.Resources
	options.Automatic = state.Operation.InitiatedBy.Automated
	attempt := plan.Attempt{ID: attemptID(state), Revision: r.pinned.Revisions[0], Started: state.StartedAt.Unix(), Phases: plan.SyncHooks}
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
		Rules: gate.Rules{FailOnShared: options.Sync.On("FailOnSharedResource")}, Approve: r.approve,
	}
	var err error
	if e.Hooks, err = attempt.Instances(r.pinned.Objects, options.Tracking, r.pass.Claim()); err != nil {
		return nil, err
	}
	for _, source := range r.pinned.Sources {
		e.Rules.Sources = append(e.Rules.Sources, source.RepoURL)
	}
	if options.Automatic {
		e.Rules.MassDeletion = new(gate.Share(r.pass.Settings.MassDeletion))
	}
	if sync.Prune {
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
	e.Fence = func() error {
		state.SyncResult.Resources, state.Message = e.Results.List, "one or more tasks are running"
		return r.save(true)
	}
	return e, nil
}

func (r *run) advance(e *pipeline.Execution) (wrote bool, err error) {
	state := r.app.Status.OperationState
	var progress pipeline.Progress
	if err = r.follow(); err == nil {
		progress, err = r.pass.Advance(r.ctx, e)
	}
	state.SyncResult.Resources = e.Results.List
	switch {
	case errors.Is(err, errStale) || r.ctx.Err() != nil:
		return false, cmp.Or(err, r.ctx.Err())
	case errors.As(err, &pipeline.SpecError{}):
		r.fail(argo.OperationError, err.Error())
		return progress.Wrote, nil
	case err != nil:
		state.Message = shorten("waiting for the cluster: "+err.Error(), maxMessage)
		r.again(5 * time.Second)
		return progress.Wrote, nil
	case !progress.Ended:
		state.Message = shorten(progress.Message, maxMessage)
		r.again(progress.Retry)
		if !e.Results.HookRunning() && r.view.err == nil && superseded(r.app, state, r.view.desired) {
			r.again(time.Millisecond)
		}
		return progress.Wrote, nil
	}
	if err := r.cleanUp(attemptID(state), progress.Outcome); err != nil {
		return progress.Wrote, err
	}
	e.Results.Close(progress.Outcome)
	state.SyncResult.Resources = e.Results.List
	if progress.Outcome == plan.Succeeded {
		r.finish(argo.OperationSucceeded, "successfully synced (all tasks run)")
	} else {
		r.fail(argo.OperationFailed, "one or more objects failed to sync: "+progress.Message)
	}
	return progress.Wrote || len(e.Hooks) > 0, nil
}

// cleanUp deletes an attempt's hooks by their policy, and lets go of the rest.
// The results are stored first: with its object, a hook's outcome would be lost.
func (r *run) cleanUp(attempt string, outcome plan.Outcome) error {
	if r.pass == nil {
		return nil
	}
	if err := r.follow(); err != nil {
		return err
	}
	items, err := r.pass.Compare(r.ctx, pipeline.Comparison{})
	if err != nil {
		return err
	}
	cleanup := plan.Cleanup(items, attempt, outcome)
	if len(cleanup.Steps) > 0 && attempt != "" {
		if err := r.save(true); err != nil {
			return err
		}
	}
	return r.pass.Carry(r.ctx, cleanup, items)
}

// abort ends the running operation before its time. It is not retried.
func (r *run) abort(outcome plan.Outcome, message string) error {
	state := r.app.Status.OperationState
	if err := r.cleanUp(attemptID(state), outcome); errors.Is(err, errStale) {
		return err
	} else if err != nil {
		// Whoever terminates an operation must get out of it, even with the cluster away.
		message += "; its hooks could not be cleaned up: " + err.Error()
	}
	if state.SyncResult != nil {
		results := plan.NewResults(state.SyncResult.Resources)
		results.Close(outcome)
		state.SyncResult.Resources = results.List
	}
	r.finish(argo.OperationFailed, message)
	return nil
}

// displace replaces an automatic operation that only waits by one for the newer commit or spec.
func (r *run) displace() {
	state, desired := r.app.Status.OperationState, r.view.desired
	if !superseded(r.app, state, desired) || plan.NewResults(state.SyncResult.Resources).HookRunning() {
		return
	}
	r.finish(argo.OperationFailed, displaced)
	if refusal := wipesOut(automated(r.app), desired, r.view.items); refusal != "" {
		r.notice = &argo.ApplicationCondition{Type: argo.ApplicationConditionSyncError, Message: refusal}
	} else if r.app.Operation == nil {
		r.app.Operation, r.st.heals = automaticOperation(r.app, desired), nil
	}
}

// fail ends an attempt, and the operation unless it may be retried.
func (r *run) fail(phase argo.OperationPhase, message string) {
	state := r.app.Status.OperationState
	retry := state.Operation.Retry
	delay, err := retryDelay(retry, state.RetryCount+1)
	switch {
	case err != nil:
		r.finish(phase, fmt.Sprintf("%s (not retried: operation.%v)", message, err))
	case retry.Limit < 0 || state.RetryCount < retry.Limit:
		state.RetryCount++
		state.FinishedAt = stampOf(time.Now())
		state.Message = fmt.Sprintf("%s. Retrying attempt #%d at %s", shorten(message, maxMessage), state.RetryCount,
			state.FinishedAt.Add(delay).UTC().Format(time.RFC3339))
		r.again(max(time.Until(state.FinishedAt.Add(delay)), minRetryDelay))
	case state.RetryCount > 0:
		r.finish(phase, fmt.Sprintf("%s (retried %d times)", shorten(message, maxMessage-32), state.RetryCount))
	default:
		r.finish(phase, message)
	}
}

// retryDue begins the next attempt if its time has come.
func (r *run) retryDue() bool {
	state := r.app.Status.OperationState
	// The strategy was read when the retry was scheduled.
	delay, _ := retryDelay(state.Operation.Retry, state.RetryCount)
	if left := time.Until(state.FinishedAt.Add(max(delay, minRetryDelay))); left > 0 {
		r.again(left)
		return false
	}
	state.FinishedAt = nil
	if result := state.SyncResult; result != nil && state.Operation.Retry.Refresh {
		state.SyncResult = &argo.SyncOperationResult{ManagedNamespaceMetadata: result.ManagedNamespaceMetadata}
	} else if result != nil {
		result.Resources = nil
	}
	if r.pass != nil && pinnedRevisions(state) == nil {
		r.pass.FetchedSince = time.Now()
	}
	return true
}

// finish ends the operation.
func (r *run) finish(phase argo.OperationPhase, message string) {
	state, status := r.app.Status.OperationState, &r.app.Status
	state.Phase, state.Message, state.FinishedAt = phase, shorten(message, maxMessage), stampOf(time.Now())
	// One that was written while this one ran is next.
	if r.app.Operation != nil && equalJSON(asWritten(*r.app.Operation), asWritten(state.Operation)) {
		r.app.Operation = nil
	}
	r.pinned, r.st.pinned = nil, nil
	r.releaseHold()
	sync := state.Operation.Sync
	if !phase.Successful() || sync.DryRun {
		if state.Operation.InitiatedBy.Automated && !phase.Successful() && message != displaced {
			r.notice = &argo.ApplicationCondition{Type: argo.ApplicationConditionSyncError, Message: failedAttempt(state)}
		}
		return
	}
	if manifest.Options(sync.SyncOptions).On("CreateNamespace") {
		state.SyncResult.ManagedNamespaceMetadata = r.pass.NamespaceMetadata()
	}
	if isFull(sync) {
		status.History = withHistory(status.History, state, r.app.Spec.RevisionHistoryLimit)
	}
}

const displaced = "displaced by a newer commit or spec"

// withHistory appends a successful operation, and drops what is over the limit.
func withHistory(history argo.RevisionHistories, state *argo.OperationState, limit *int64) argo.RevisionHistories {
	result := state.SyncResult
	entry := argo.RevisionHistory{
		Revision: result.Revision, Revisions: result.Revisions, Source: result.Source, Sources: result.Sources,
		DeployStartedAt: new(state.StartedAt), DeployedAt: *state.FinishedAt, InitiatedBy: state.Operation.InitiatedBy,
	}
	if len(history) > 0 {
		entry.ID = history[len(history)-1].ID + 1
	}
	keep := argo.RevisionHistoryLimit
	if limit != nil {
		keep = int(max(*limit, 0))
	}
	history = append(history, entry)
	return history[max(len(history)-keep, 0):]
}

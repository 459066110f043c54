package application

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
	"github.com/moorcd/moor/internal/words"
)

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
	spared, err := r.pass.CleanUp(r.ctx, cleanup, items)
	if spared != "" && running(r.app) {
		r.noteWarning("Not deleted: " + spared)
	}
	return err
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

// displace replaces an automatic operation that only waits by one for the
// newer commit or spec, and a heal that waits for its retry by one of other objects.
func (r *run) displace() {
	state, desired := r.app.Status.OperationState, r.view.desired
	if policy := automated(r.app); policy != nil && state.FinishedAt != nil && state.Phase == argo.OperationRunning && !superseded(r.app, state, desired) {
		drifted := mendable(r.view.items, r.app, isSet(policy.Prune))
		d := r.unlessBarred(func(backoffs *heals) autoSync {
			return healOthers(r.app, automaticOperation(r.app, desired), drifted, backoffs, time.Now())
		})
		if r.again(d.wait); d.operation != nil {
			r.finish(argo.OperationFailed, displaced)
			r.app.Operation = cmp.Or(r.app.Operation, d.operation)
		}
		return
	}
	if !superseded(r.app, state, desired) || plan.NewResults(state.SyncResult.Resources).HookRunning() ||
		!r.mayBegin(automaticOperation(r.app, desired)) {
		return
	}
	r.finish(argo.OperationFailed, displaced)
	if recordOf(state).retreat != "" && !wroteAnything(state) && r.app.Status.Sync.Status == argo.SyncStatusCodeSynced {
		// The app is back at what it has had all along, and its hooks have run for that.
		return
	}
	if refusal := wipesOut(automated(r.app), desired, r.view.items); refusal != "" {
		r.notice = &argo.ApplicationCondition{Type: argo.ApplicationConditionSyncError, Message: refusal}
	} else if r.app.Operation == nil {
		r.app.Operation, r.st.heals = automaticOperation(r.app, desired), nil
	}
}

// finish ends the operation.
func (r *run) finish(phase argo.OperationPhase, message string) {
	state, status := r.app.Status.OperationState, &r.app.Status
	state.Phase, state.Message, state.FinishedAt = phase, words.Shorten(message, maxMessage), stampOf(time.Now())
	// One that was written while this one ran is next.
	if r.app.Operation != nil && manifest.EqualJSON(asWritten(*r.app.Operation), asWritten(state.Operation)) {
		r.app.Operation = nil
	}
	r.pinned, r.st.pinned = nil, nil
	r.releaseHold()
	r.spendApproval()
	sync := state.Operation.Sync
	if sync != nil {
		// They may hold Secrets, and are needed no longer.
		sync.Manifests = nil
	}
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
		status.History = keepingHealthy(r.app, withHistory(slices.Clone(status.History), state, r.app.Spec.RevisionHistoryLimit))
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

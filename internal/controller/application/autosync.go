package application

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

// automated returns an app's automatic sync policy, or nil if that is off.
func automated(app *argo.Application) *argo.SyncPolicyAutomated {
	policy := app.Spec.SyncPolicy
	if policy == nil || policy.Automated == nil || policy.Automated.Enabled != nil && !*policy.Automated.Enabled {
		return nil
	}
	return policy.Automated
}

// automaticOperation returns the full sync of an app's policy to what is desired.
func automaticOperation(app *argo.Application, desired *pipeline.Desired) *argo.Operation {
	policy := app.Spec.SyncPolicy
	operation := &argo.Operation{
		Sync:        &argo.SyncOperation{Prune: isSet(policy.Automated.Prune), SyncOptions: policy.SyncOptions},
		InitiatedBy: argo.OperationInitiator{Automated: true},
		Retry:       argo.RetryStrategy{Limit: defaultRetries},
	}
	if policy.Retry != nil {
		operation.Retry = *policy.Retry
	}
	if app.Spec.HasMultipleSources() {
		operation.Sync.Sources, operation.Sync.Revisions = desired.Sources, desired.Revisions
	} else {
		operation.Sync.Source, operation.Sync.Revision = &desired.Sources[0], desired.Revisions[0]
	}
	return operation
}

// attempted reports whether an operation was after what is desired now. Another
// commit with the same output is no news, and neither is other output at the
// same commit: a chart may make up a password at each render.
func attempted(app *argo.Application, state *argo.OperationState, desired *pipeline.Desired) bool {
	if state == nil {
		return false
	}
	revisions := manifest.PinnedRevisions(state)
	if revisions == nil {
		// It never got as far as Git, so it says nothing about any commit.
		return false
	}
	r := recordOf(state)
	if r.spec == "" {
		return slices.Equal(revisions, desired.Revisions) && manifest.EqualJSON(pinnedSources(state), desired.Sources)
	}
	return r.inputs == inputsDigest(app, desired) || r.spec == specDigest(app, desired.Sources) && r.output == short(desired.Digest)
}

// samePolicy reports whether an automatic operation was made from the app's present policy.
func samePolicy(app *argo.Application, state *argo.OperationState) bool {
	sync := state.Operation.Sync
	return !state.Operation.InitiatedBy.Automated || sync == nil ||
		sync.Prune == isSet(automated(app).Prune) && slices.Equal(sync.SyncOptions, app.Spec.SyncPolicy.SyncOptions)
}

// superseded reports whether a newer commit or spec displaces a running operation.
func superseded(app *argo.Application, state *argo.OperationState, desired *pipeline.Desired) bool {
	if !state.Operation.InitiatedBy.Automated || state.Phase != argo.OperationRunning || automated(app) == nil || manifest.PinnedRevisions(state) == nil {
		return false
	}
	return !attempted(app, state, desired) || !samePolicy(app, state)
}

// autoSync is what an app's policy makes of a comparison.
type autoSync struct {
	operation *argo.Operation
	// refusal is the message of a SyncError condition.
	refusal string
	// wait is when a self-heal that is backing off is due.
	wait time.Duration
}

// decide says whether to start an automatic sync of an idle app.
func decide(app *argo.Application, desired *pipeline.Desired, items []*plan.Item, backoffs *heals, now time.Time) autoSync {
	policy, last := automated(app), app.Status.OperationState
	if policy == nil {
		return autoSync{}
	}
	drifted := mendable(items, app, isSet(policy.Prune))
	backoffs.observe(drifted, now)
	if len(drifted) == 0 || app.Status.Sync.Status != argo.SyncStatusCodeOutOfSync {
		return autoSync{}
	}
	operation := automaticOperation(app, desired)
	if refusal := wipesOut(policy, desired, items); refusal != "" {
		return autoSync{refusal: refusal}
	}
	switch {
	case !attempted(app, last, desired), !last.Phase.Successful() && (!samePolicy(app, last) || remedied(last, items)):
		*backoffs = nil
		return autoSync{operation: operation}
	case catchesUp(last, desired):
		operation.Sync.SyncStrategy = &argo.SyncStrategy{Apply: &argo.SyncStrategyApply{}}
		return autoSync{operation: operation}
	case last.Phase.Successful() && !isSet(policy.SelfHeal):
		if operation.Sync.Resources = vanished(last, items); operation.Sync.Resources == nil {
			return autoSync{}
		}
		return autoSync{operation: operation}
	case last.Phase.Successful():
		return healing(app, operation, drifted, backoffs, now)
	}
	d := healOthers(app, operation, drifted, backoffs, now)
	if d.operation == nil {
		d.refusal = failedAttempt(last)
	}
	return d
}

// remedied reports whether an object that a sync could not change has been deleted, as the failure advised.
func remedied(state *argo.OperationState, items []*plan.Item) bool {
	failed := failures(state)
	return slices.ContainsFunc(items, func(item *plan.Item) bool {
		return item.Live == nil && strings.Contains(failed[item.Key], plan.Immutable)
	})
}

// vanished returns the objects that an automatic sync could not create because they were being deleted, once one of them is gone.
func vanished(state *argo.OperationState, items []*plan.Item) (owed []argo.SyncOperationResource) {
	if state.SyncResult == nil || !state.Operation.InitiatedBy.Automated {
		return nil
	}
	for _, r := range state.SyncResult.Resources {
		if r != nil && r.Message == plan.Vanishing {
			owed = append(owed, argo.SyncOperationResource{Group: r.Group, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name})
		}
	}
	if !slices.ContainsFunc(items, func(item *plan.Item) bool {
		return item.Managed() && item.Live == nil && plan.Options{Only: owed}.Selects(item.Key)
	}) {
		return nil
	}
	return owed
}

// failures returns the objects that an operation's attempt has failed on, each with the cause.
func failures(state *argo.OperationState) map[manifest.Key]string {
	failed := map[manifest.Key]string{}
	if state.SyncResult != nil {
		for _, r := range state.SyncResult.Resources {
			if r != nil && r.HookPhase == argo.OperationFailed {
				failed[manifest.Key{Group: r.Group, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}] = r.Message
			}
		}
	}
	return failed
}

// healOthers heals around a heal that has failed: one object that cannot be healed
// must not leave the others to drift, and one of those may be what it needs.
func healOthers(app *argo.Application, operation *argo.Operation, drifted []manifest.Key, backoffs *heals, now time.Time) autoSync {
	last := app.Status.OperationState
	failed := failures(last)
	if sync := last.Operation.Sync; len(failed) == 0 || !last.Operation.InitiatedBy.Automated || sync == nil || len(sync.Resources) == 0 {
		return autoSync{}
	}
	others := slices.DeleteFunc(slices.Clone(drifted), func(key manifest.Key) bool { return failed[key] != "" })
	return healing(app, operation, others, backoffs, now)
}

// healing narrows a full operation to the drifted objects that are due, if the app heals itself.
func healing(app *argo.Application, operation *argo.Operation, drifted []manifest.Key, backoffs *heals, now time.Time) autoSync {
	if !isSet(automated(app).SelfHeal) {
		return autoSync{}
	}
	last := app.Status.OperationState
	due, wait := backoffs.take(drifted, now)
	if len(due) == 0 {
		return autoSync{wait: wait}
	}
	for _, key := range due {
		operation.Sync.Resources = append(operation.Sync.Resources, argo.SyncOperationResource{Group: key.Group, Kind: key.Kind, Namespace: key.Namespace, Name: key.Name})
	}
	operation.Sync.SelfHealAttemptsCount = 1
	if last.Operation.Sync != nil {
		operation.Sync.SelfHealAttemptsCount += last.Operation.Sync.SelfHealAttemptsCount
	}
	return autoSync{operation: operation, wait: wait}
}

func failedAttempt(state *argo.OperationState) string {
	return fmt.Sprintf("Failed last sync attempt to %s: %s", revisionsOf(state), state.Message)
}

// wipesOut refuses a sync that would leave nothing of an app.
func wipesOut(policy *argo.SyncPolicyAutomated, desired *pipeline.Desired, items []*plan.Item) string {
	if !isSet(policy.Prune) || isSet(policy.AllowEmpty) || !slices.ContainsFunc(items, (*plan.Item).Extra) ||
		slices.ContainsFunc(items, func(item *plan.Item) bool { return item.Managed() && !item.Implied }) {
		return ""
	}
	return fmt.Sprintf("Skipping sync attempt to %s: auto-sync will wipe out all resources. If that is meant, set spec.syncPolicy.automated.allowEmpty",
		strings.Join(desired.Revisions, ", "))
}

// mendable returns the objects that a sync would bring into line.
func mendable(items []*plan.Item, app *argo.Application, prune bool) []manifest.Key {
	options := plan.Options{Sync: manifest.Options(app.Spec.SyncPolicy.SyncOptions)}
	var keys []manifest.Key
	for _, item := range items {
		switch {
		case item.Managed() && item.OutOfSync() && item.Holder == "" && (item.Live == nil || !item.Live.Deleting),
			prune && item.Extra() && !item.Live.Deleting && !item.Deferred() && !options.Spares(item, "Prune"):
			keys = append(keys, item.Key)
		}
	}
	return keys
}

package stack

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/pulumi"
	"github.com/moorcd/moor/internal/words"
)

// The bounds of a status.
const (
	maxMessage     = 4096
	maxOutputs     = 100
	maxOutputBytes = 256
	maxReasons     = 50
)

// minDriftInterval keeps an interval of zero from running Jobs back to back.
const minDriftInterval = 5 * time.Second

func (r *reconcile) show(phase moor.StackPhase, sync argo.SyncStatusCode, health argo.HealthStatusCode, message string) {
	r.status.Phase, r.status.Sync, r.status.Health, r.status.Message = phase, sync, health, words.Shorten(message, maxMessage)
}

// showFor shows a stack that is on its way to the end of a purpose.
func (r *reconcile) showFor(purpose moor.StackPurpose, inputs string, phase moor.StackPhase, message string) {
	sync, health := standing(r.status, purpose, inputs, phase)
	r.show(phase, sync, health, message)
}

// standing says how such a stack is doing. Drift, and the look for it, does not make a stack unhealthy.
func standing(status *moor.StackStatus, purpose moor.StackPurpose, inputs string, phase moor.StackPhase) (argo.SyncStatusCode, argo.HealthStatusCode) {
	sync, health := argo.SyncStatusCodeOutOfSync, argo.HealthStatusProgressing
	lastFailed := status.LastPreview != nil && status.LastPreview.Error != "" && status.LastPreview.Inputs == inputs
	if purpose == moor.ForHeal && phase != moor.StackUpdating {
		if health = argo.HealthStatusHealthy; !status.Drifted && lastFailed {
			sync = argo.SyncStatusCodeUnknown
		} else if !status.Drifted {
			sync = argo.SyncStatusCodeSynced
		}
	}
	if phase == moor.StackFailed || phase == moor.StackDenied && purpose != moor.ForHeal || phase != moor.StackUpdating && (lastFailed || failedUpdate(status, inputs) != "") {
		health = argo.HealthStatusDegraded
	}
	return sync, health
}

// failedUpdate says why the last update has failed, if it was of some inputs and the stack has not come right since.
func failedUpdate(status *moor.StackStatus, inputs string) string {
	last := status.LastUpdate
	if last == nil || last.Inputs != inputs || last.Failures == 0 {
		return ""
	}
	return last.Error
}

// finish adds what follows from the rest.
func finish(status *moor.StackStatus, generation int64) {
	ready := metav1.Condition{
		Type: "Ready", Status: metav1.ConditionFalse, Reason: cmp.Or(string(status.Phase), "New"), Message: status.Message, ObservedGeneration: generation,
	}
	if status.Sync == argo.SyncStatusCodeSynced && status.Health == argo.HealthStatusHealthy {
		ready.Status = metav1.ConditionTrue
	}
	status.ObservedGeneration = generation
	meta.SetStatusCondition(&status.Conditions, ready)
}

// restoreOf names the last restore that may have rewound a stack, or is "".
func restoreOf(stack *moor.Stack, hold *guard.Hold) string {
	name := stack.Annotations[moor.StackRestored]
	if hold != nil && !stack.CreationTimestamp.After(hold.At) {
		name += hold.ID
	}
	return name
}

// noteRestore forgets all that a restore may have brought back, and reports whether there has been a new one.
func noteRestore(status *moor.StackStatus, restore string) bool {
	if restore == "" || restore == status.Restore {
		return false
	}
	status.Restore, status.Restored, status.Settled = restore, true, ""
	status.Approval, status.Plan, status.LastPreview = nil, nil, nil
	return true
}

// noteDrift asks for a comparison if a person has, or if it is time. It returns when the next is due, or zero.
func noteDrift(stack *moor.Stack, status *moor.StackStatus, now time.Time) (due time.Time) {
	if asked := stack.Annotations[moor.StackRefresh]; asked != status.Refreshed {
		if status.Refreshed = asked; asked != "" {
			status.DriftDue, status.LastPreview = true, nil
		}
	}
	if stack.Spec.Drift == nil || status.DriftDue {
		return time.Time{}
	}
	due = cmp.Or(status.DriftCheckedAt, &stack.CreationTimestamp).Add(max(stack.Spec.Drift.Interval.Duration, minDriftInterval))
	if now.Before(due) {
		return due
	}
	if status.DriftDue = true; status.LastPreview != nil && status.LastPreview.Purpose == moor.ForHeal && status.LastPreview.Error == "" {
		status.LastPreview = nil
	}
	return time.Time{}
}

// purposeOf says what the next plan of a stack is for.
func purposeOf(stack *moor.Stack, status *moor.StackStatus, inputs string) moor.StackPurpose {
	switch {
	case stack.DeletionTimestamp != nil:
		return moor.ForDestroy
	case status.Settled != inputs:
		return moor.ForSync
	case status.Drifted || status.DriftDue:
		return moor.ForHeal
	}
	return moor.ForOutputs
}

// dropPlan ends the wait of a plan that is no longer the stack's. Its approval must not serve if the same plan comes back.
func dropPlan(status *moor.StackStatus) {
	if status.Plan != nil && status.Approval != nil && status.Approval.Digest == status.Plan.Digest {
		status.Approval = nil
	}
	status.Plan = nil
}

// noteEnd takes a run that has ended into the status. It reports whether the state now equals the run's inputs.
func noteEnd(status *moor.StackStatus, result *pulumi.Result, now time.Time) (settled bool) {
	run := status.Run
	run.FinishedAt, run.Error = &metav1.Time{Time: now}, words.Shorten(result.Error, maxMessage)
	if run.Action == string(pulumi.Init) && run.Error == "" && !result.Missing {
		run.Error = "the backend has the stack, but not for the identity in spec.runner.preview"
	}
	if run.Error != "" {
		run.Failures++
	}
	status.Run, status.Leftover, status.LastPreview = nil, run.DeepCopy(), nil
	switch action := pulumi.Action(run.Action); {
	case action == pulumi.Apply && (run.Error == "" || result.Began):
		status.LastUpdate, status.Approval, status.Plan, settled = run, nil, nil, run.Error == ""
		if settled && run.Purpose == moor.ForHeal {
			status.Drifted = false
		}
	case run.Error != "":
		// An update that has changed nothing is tried again as a preview is, and keeps its approval.
		status.LastPreview = run
	case action == pulumi.Preview:
		status.LastPreview = run
		same := result.Changes != nil && !result.Changes.Writes() && len(result.Changes.Refusals) == 0
		if settled = same && run.Purpose != moor.ForDestroy; run.Purpose == moor.ForHeal && result.Changes != nil {
			status.Drifted, status.DriftDue, status.DriftCheckedAt = !same, false, run.FinishedAt
		}
	}
	if settled {
		if dropPlan(status); status.LastUpdate != nil {
			status.LastUpdate.Failures = 0
		}
		status.Settled, status.Restored, status.Resources = run.Inputs, false, int32(result.Resources)
	}
	return settled
}

// shownOutputs returns outputs as a status has them.
func shownOutputs(outputs pulumi.Outputs) map[string]string {
	shown, names := map[string]string{}, slices.Sorted(maps.Keys(outputs))
	for _, name := range names[:min(len(names), maxOutputs)] {
		value := manifest.Masked
		if !outputs[name].Secret {
			value = words.Shorten(new(manifest.Redactor).Prose(outputs[name].Text()), maxOutputBytes)
		}
		shown[words.Shorten(name, maxOutputBytes)] = value
	}
	return shown
}

package application

import (
	"fmt"
	"strings"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/canary"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/manifest"
)

// happening is a change in an app that people want to hear of.
type happening struct {
	reason, message string
	warning         bool
}

// happenings compares two stored versions of an app. Reasons are Argo CD's.
func happenings(before, after *argo.Application) []happening {
	var list []happening
	was, is := before.Status.OperationState, after.Status.OperationState
	if is != nil && recordOf(is).restated != "" {
		if was == nil || recordOf(was).id != recordOf(is).id {
			list = append(list, happening{"OperationRestated", "The witness has a sync to " + revisionsOf(is) + " that the status had lost", false})
		}
	} else if is != nil {
		same := was != nil && recordOf(was).id == recordOf(is).id
		if was != nil && !same && !was.Phase.Completed() {
			list = append(list, happening{"OperationCompleted", "Sync operation to " + revisionsOf(was) + " was displaced by a newer one", false})
		}
		if !same {
			by := "automated sync"
			if who := is.Operation.InitiatedBy; !who.Automated {
				by = strings.TrimSuffix("sync by "+who.Username, " by ")
			}
			list = append(list, happening{"OperationStarted", "Initiated " + by + " to " + revisionsOf(is), false})
		}
		switch {
		case !is.Phase.Completed() || same && was.Phase.Completed():
		case is.Phase.Successful():
			list = append(list, happening{"OperationCompleted", "Sync operation to " + revisionsOf(is) + " succeeded", false})
		default:
			list = append(list, happening{"OperationCompleted", "Sync operation to " + revisionsOf(is) + " failed: " + is.Message, true})
		}
	}
	// What goes without saying when a sync starts or succeeds would double the Events of a mass sync.
	began, done := running(after) && len(list) > 0, len(list) > 0 && is.Phase.Successful()
	if from, to := before.Status.Sync.Status, after.Status.Sync.Status; from != to && (!done || to != argo.SyncStatusCodeSynced) && (!began || to != argo.SyncStatusCodeOutOfSync) {
		list = append(list, happening{"ResourceUpdated", fmt.Sprintf("Updated sync status: %s -> %s", from, to), false})
	}
	if from, to := before.Status.Health.Status, after.Status.Health.Status; from != to && (!done || to != argo.HealthStatusProgressing) && (!began || from != "") {
		list = append(list, happening{"ResourceUpdated", fmt.Sprintf("Updated health status: %s -> %s", from, to), false})
	}
	for _, condition := range after.Status.Conditions {
		if old := conditionOf(&before.Status, condition.Type); strings.HasSuffix(condition.Type, "Error") && (old == nil || old.Message != condition.Message) {
			list = append(list, happening{condition.Type, condition.Message, true})
		} else if condition.Type == conditionRestore && old == nil {
			list = append(list, happening{condition.Type, condition.Message, true})
		}
	}
	return list
}

func revisionsOf(state *argo.OperationState) string {
	if revisions := manifest.PinnedRevisions(state); revisions != nil {
		return strings.Join(revisions, ", ")
	}
	return "its target revision"
}

// canaryEvent returns what people want to hear of a run's change, if anything.
func canaryEvent(before, after *moor.CanaryRun) (control.Event, bool) {
	event := control.Event{Message: "The " + canary.Describe(after)}
	switch {
	case after.Subject == "":
		return event, false
	case before == nil:
		event.Reason, event.Message = "CanaryStarted", fmt.Sprintf("The canary %s has started for %s", after.Name, strings.Join(after.Revisions, ", "))
	case canary.Paused(after) && (!canary.Paused(before) || before.Step != after.Step):
		event.Reason = "CanaryPaused"
	case after.Phase == moor.CanaryPromoted && before.Phase != after.Phase:
		event.Reason = "CanaryPromoted"
	case after.Reason != "" && before.Reason == "":
		event.Reason, event.Warning, event.Message = "CanaryAborted", after.Rejected, fmt.Sprintf("The canary %s is aborted: %s", after.Name, after.Reason)
	}
	return event, event.Reason != ""
}

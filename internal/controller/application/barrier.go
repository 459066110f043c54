package application

import (
	"fmt"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

// Types of the conditions that say why an app is left as it is.
const (
	conditionPaused = "Paused"
	// conditionWaiting is given to an app whose automatic sync would have begun by now.
	conditionWaiting = "SyncWaiting"
)

// paused says that the app is paused and why, or "". It has the app looked at again when the pause ends.
func (r *run) paused() string { return r.pausedBy(r.c.plane.Paused(r.stored)) }

func (r *run) pausedBy(pause *moor.Pause) string {
	if pause == nil {
		return ""
	}
	text := "paused"
	if pause.By != "" {
		text += " by " + pause.By
	}
	if pause.Until != nil {
		text += " until " + pause.Until.UTC().Format(time.RFC3339)
		r.againAt(pause.Until.Time)
	}
	return text + ": " + pause.Reason
}

func (r *run) windows() gate.Windows {
	return r.pass.Limits().Windows(r.app.Name, r.app.Spec.Destination.Namespace)
}

// closed says why nothing may be written for the app now, or "". started is when the sync in question began, if it has.
func (r *run) closed(manual bool, started time.Time) string {
	if reason := r.paused(); reason != "" {
		return reason
	}
	// Until there are findings, nobody knows what a person's sync would bring back.
	if reason := r.restored(); reason != "" && (!manual || r.restore.Pending != "") {
		return reason
	}
	windows, now := r.windows(), time.Now()
	reason := windows.Closed(now, started, manual)
	if change := windows.Change(now); reason != "" && !change.IsZero() {
		r.againAt(change)
	}
	return reason
}

// barrier says why an operation may not write now, or "". One that has written waits for no
// dependency, and neither does a self-heal or an automatic rollback, which only put back what was there.
func (r *run) barrier(operation *argo.Operation, started time.Time, wrote bool) string {
	automatic := operation.InitiatedBy.Automated
	if reason := r.closed(!automatic, started); reason != "" {
		return reason
	}
	if reason := r.failingCredentials(operation); reason != "" {
		return reason
	}
	if wrote || automatic && (len(operation.Sync.Resources) > 0 || InfoOf(operation, infoAutoRollback) != "") {
		return ""
	}
	return r.awaitDependencies()
}

// mayBegin reports whether an automatic operation can start now, and notes why not.
func (r *run) mayBegin(operation *argo.Operation) bool {
	r.barred = r.barrier(operation, time.Time{}, false)
	return r.barred == ""
}

// unlessBarred takes the operation out of a decision if it cannot start now. A heal that is not begun does not back off.
func (r *run) unlessBarred(decision func(*heals) autoSync) autoSync {
	backoffs := r.st.heals.clone()
	d := decision(&r.st.heals)
	if d.operation != nil && !r.mayBegin(d.operation) {
		d.operation, r.st.heals = nil, backoffs
	}
	return d
}

// outdated reports whether an automatic operation would be displaced, were it the app's own policy that started it and not a rollout.
func (r *run) outdated() bool {
	state := r.app.Status.OperationState
	if automated(r.app) != nil || r.rollback != nil || !running(r.app) || !state.Operation.InitiatedBy.Automated || manifest.PinnedRevisions(state) == nil {
		return false
	}
	return r.view.desired != nil && r.view.current() && !attempted(r.app, state, r.view.desired) && !plan.NewResults(state.SyncResult.Resources).HookRunning()
}

// barrierConditions shows a pause, a waiting or outdated sync and what would keep any sync waiting for ever.
func (r *run) barrierConditions() []argo.ApplicationCondition {
	conditions := restoreConditions(r.restored())
	if pause := r.paused(); pause != "" {
		conditions = append(conditions, argo.ApplicationCondition{Type: conditionPaused, Message: "The app is " + pause})
	} else if r.barred != "" && r.restored() == "" {
		conditions = append(conditions, argo.ApplicationCondition{Type: conditionWaiting, Message: "The automatic sync is " + r.barred})
	}
	if _, err := r.c.graph().needs(manifest.NameOf(r.app)); err != nil {
		conditions = append(conditions, argo.ApplicationCondition{Type: conditionDependency, Message: err.Error()})
	}
	if r.outdated() {
		conditions = append(conditions, argo.ApplicationCondition{Type: control.SyncOutdated, Message: "The running sync only waits, and a newer commit or spec has other output"})
	}
	if r.pass != nil {
		if err := r.windows().Fault(); err != nil {
			conditions = append(conditions, argo.ApplicationCondition{Type: argo.ApplicationConditionSyncError, Message: fmt.Sprintf("No sync can run: %s", err)})
		}
	}
	return conditions
}

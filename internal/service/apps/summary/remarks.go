package summary

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/canary"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/words"
)

// rules are in the order of their urgency. Each returns nil if it has nothing to say.
var rules = []struct {
	kind   rpc.RemarkKind
	remark func(Facts) *rpc.Remark
	// calm says that nobody has to act.
	calm bool
}{
	{rpc.RemarkError, Facts.broken, false},
	{rpc.RemarkFailed, Facts.failed, false},
	{rpc.RemarkDegraded, Facts.degraded, false},
	{rpc.RemarkDisconnected, Facts.disconnected, false},
	{rpc.RemarkRestore, Facts.restored, false},
	{rpc.RemarkApproval, Facts.unapproved, false},
	{rpc.RemarkDeleting, Facts.deleting, false},
	{rpc.RemarkPaused, Facts.paused, false},
	{rpc.RemarkPinned, Facts.pinned, false},
	{rpc.RemarkWaiting, Facts.waiting, false},
	{rpc.RemarkOutOfSync, Facts.outOfSync, false},
	{rpc.RemarkUnknown, Facts.unknown, false},
	{rpc.RemarkSyncing, Facts.syncing, true},
	{rpc.RemarkProgressing, Facts.progressing, true},
	{rpc.RemarkIgnored, Facts.ignored, true},
}

var errorTexts = map[string]string{
	argo.ApplicationConditionComparisonError:  "Cannot be compared with Git",
	argo.ApplicationConditionInvalidSpecError: "Its spec cannot be used",
	argo.ApplicationConditionDeletionError:    "Its deletion cannot go on",
	argo.ApplicationConditionSyncError:        "Cannot sync",
	moor.ConditionAgentError:                  "Its agent cannot run it",
	moor.ConditionCommandError:                "Its agent missed a command",
	"DependencyError":                         "Its dependencies cannot be met",
}

func (f Facts) broken() *rpc.Remark {
	for _, c := range f.App.Status.Conditions {
		switch {
		case !strings.HasSuffix(c.Type, "Error"):
		case strings.HasPrefix(c.Message, "Failed last sync attempt") && f.failed() != nil:
		case c.Type == argo.ApplicationConditionDeletionError && f.unapproved() != nil:
		default:
			return &rpc.Remark{Text: cmp.Or(errorTexts[c.Type], "Has an error"), Detail: c.Message, Since: c.LastTransitionTime}
		}
	}
	return nil
}

func (f Facts) running() bool {
	state := f.App.Status.OperationState
	return state != nil && !state.Phase.Completed()
}

func (f Facts) busy() bool { return f.App.Operation != nil || f.running() }

func (f Facts) failed() *rpc.Remark {
	switch state := f.App.Status.OperationState; {
	case state == nil, state.Operation.Sync != nil && state.Operation.Sync.DryRun:
	case state.Phase == argo.OperationRunning && state.FinishedAt != nil:
		return &rpc.Remark{Text: "Sync failed, and will be tried again", Detail: state.Message}
	case !f.busy() && !state.Phase.Successful():
		return &rpc.Remark{Text: "Last sync failed", Detail: state.Message, Since: state.FinishedAt}
	}
	return nil
}

func (f Facts) degraded() *rpc.Remark    { return f.health(argo.HealthStatusDegraded) }
func (f Facts) progressing() *rpc.Remark { return f.health(argo.HealthStatusProgressing) }

// health names the objects to which an app owes a health, if it has that one.
func (f Facts) health(code argo.HealthStatusCode) *rpc.Remark {
	if f.App.Status.Health.Status != code {
		return nil
	}
	remark := &rpc.Remark{Text: string(code), Since: f.App.Status.Health.LastTransitionTime}
	if objects := f.objects(func(r *argo.ResourceStatus) bool { return r.Health != nil && r.Health.Status == code }); len(objects) > 0 {
		verb := " is "
		if len(objects) > 1 {
			verb = " are "
		}
		remark.Text, remark.Detail = some(objects, 1)+verb+string(code), objects[0].Health.Message
	}
	return remark
}

func (f Facts) disconnected() *rpc.Remark {
	return f.condition(moor.ConditionDisconnected, "Agent disconnected")
}

func (f Facts) restored() *rpc.Remark {
	const text = "Held after a restore"
	if f.Restore != "" {
		// It begins as the text does, and ends with commands.
		_, why, _ := strings.Cut(f.Restore, ": ")
		why, _, _ = strings.Cut(why, ". To see ")
		return &rpc.Remark{Text: text, Detail: why}
	}
	// A restore of an agent's cluster is known only by this.
	return f.condition("RestoreHold", text)
}

func (f Facts) unapproved() *rpc.Remark {
	switch {
	case f.Plan != nil:
		return &rpc.Remark{Text: "Plan waits for approval", Detail: strings.Join(f.Plan.Reasons, "; "), Since: &f.Plan.ListedAt}
	case f.Deletions != nil:
		var objects []*argo.ResourceStatus
		for _, d := range f.Deletions.Deletions {
			objects = append(objects, &argo.ResourceStatus{Kind: d.Kind, Name: d.Name})
		}
		return &rpc.Remark{Text: counted(len(objects), "deletion waits", "deletions wait") + " for approval", Detail: some(objects, 2), Since: &f.Deletions.ListedAt}
	}
	return nil
}

func (f Facts) deleting() *rpc.Remark {
	if f.App.DeletionTimestamp == nil {
		return nil
	}
	return &rpc.Remark{Text: "Being deleted", Since: f.App.DeletionTimestamp}
}

func (f Facts) paused() *rpc.Remark {
	if f.Pause == nil {
		// An app that is paused in its agent's cluster has only this.
		return f.condition("Paused", "Paused")
	}
	return &rpc.Remark{Text: "Paused" + by(f.Pause.By), Detail: f.Pause.Reason}
}

func (f Facts) pinned() *rpc.Remark {
	const text = "Pinned by a rollback"
	if f.Pin == nil {
		return f.condition("Pinned", text)
	}
	if f.Pin.Reason != "" {
		return &rpc.Remark{Text: "Rolled back automatically", Detail: "That was since " + f.Pin.Reason, Since: &f.Pin.At}
	}
	return &rpc.Remark{Text: text, Detail: "Rolled back" + by(f.Pin.By) + ", so it does not sync by itself", Since: &f.Pin.At}
}

func (f Facts) waiting() *rpc.Remark {
	for _, run := range cmp.Or(f.Canaries, &moor.CanaryRuns{}).Runs {
		if canary.Paused(&run) {
			return &rpc.Remark{Text: "Canary " + run.Name + " waits to be promoted", Detail: fmt.Sprintf("It has %d%% of the traffic", run.Share)}
		}
	}
	return cmp.Or(f.condition("SyncWaiting", "Sync is waiting"), f.condition(moor.ConditionAgentPending, "Waits for its agent"))
}

func (f Facts) outOfSync() *rpc.Remark {
	if f.App.Status.Sync.Status != argo.SyncStatusCodeOutOfSync || f.busy() || f.App.DeletionTimestamp != nil {
		return nil
	}
	objects := f.objects(func(r *argo.ResourceStatus) bool { return r.Status == argo.SyncStatusCodeOutOfSync })
	switch {
	case len(objects) == 0:
		return &rpc.Remark{Text: "Differs from Git"}
	case f.App.Status.Health.Status == argo.HealthStatusMissing:
		return &rpc.Remark{Text: counted(len(objects), "object is", "objects are") + " not deployed", Detail: some(objects, 2)}
	}
	return &rpc.Remark{Text: counted(len(objects), "object differs", "objects differ") + " from Git", Detail: some(objects, 2)}
}

func (f Facts) unknown() *rpc.Remark {
	switch status := &f.App.Status; {
	case f.busy(), f.ignored() != nil:
	case status.Sync.Status == "":
		return &rpc.Remark{Text: "Not compared with Git yet"}
	case status.Sync.Status == argo.SyncStatusCodeUnknown:
		return &rpc.Remark{Text: "Sync status is unknown"}
	case status.Health.Status == "":
		return &rpc.Remark{Text: "Health is unknown"}
	default:
		return cmp.Or(f.health(argo.HealthStatusUnknown), f.health(argo.HealthStatusMissing))
	}
	return nil
}

func (f Facts) syncing() *rpc.Remark {
	switch state := f.App.Status.OperationState; {
	case !f.busy(), f.failed() != nil, f.unapproved() != nil:
		return nil
	case !f.running():
		return &rpc.Remark{Text: "Sync requested"}
	case state.Phase == argo.OperationTerminating:
		return &rpc.Remark{Text: "Sync is being terminated"}
	default:
		return &rpc.Remark{Text: "Syncing", Detail: state.Message, Since: &state.StartedAt}
	}
}

func (f Facts) ignored() *rpc.Remark {
	if !strings.EqualFold(f.App.Annotations["argocd.argoproj.io/skip-reconcile"], "true") {
		return nil
	}
	return &rpc.Remark{Text: "Not reconciled", Detail: "It has skip-reconcile, so its status may be old"}
}

func (f Facts) condition(kind, text string) *rpc.Remark {
	conditions := f.App.Status.Conditions
	if i := slices.IndexFunc(conditions, func(c argo.ApplicationCondition) bool { return c.Type == kind }); i >= 0 {
		return &rpc.Remark{Text: text, Detail: conditions[i].Message, Since: conditions[i].LastTransitionTime}
	}
	return nil
}

func (f Facts) objects(wanted func(*argo.ResourceStatus) bool) (objects []*argo.ResourceStatus) {
	for i := range f.App.Status.Resources {
		if r := &f.App.Status.Resources[i]; !r.Hook && wanted(r) {
			objects = append(objects, r)
		}
	}
	return objects
}

// some names the first few objects, and counts the others.
func some(objects []*argo.ResourceStatus, few int) string {
	var names []string
	for _, r := range objects {
		names = append(names, r.Kind+" "+r.Name)
	}
	return words.Some(names, few)
}

func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

func by(user string) string {
	if user == "" {
		return ""
	}
	return " by " + user
}

// Package why says in a few lines why an app is not Synced or not Healthy. It takes values and returns values.
package why

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/rpc"
)

// Facts are what is known of an app. They hold no secret.
type Facts struct {
	App *argo.Application
	// Name is what commands call the app.
	Name string
	Now  time.Time
	// Policy is nil if automatic sync is off.
	Policy *argo.SyncPolicyAutomated
	Pause  *moor.Pause
	// Window and ManualWindow say why a sync window forbids an automatic sync, and a person's.
	Window, ManualWindow string
	Differences          []rpc.ObjectDiff
	// Objects are the app's own that are ailing. It is nil if the cluster was not seen, and the status then stands in.
	Objects []*Object
	// Unseen says what could not be read.
	Unseen []string
}

// Explain returns the reasons for an app's status.
func Explain(f Facts) rpc.Why {
	status := &f.App.Status
	w := rpc.Why{Sync: cmp.Or(status.Sync.Status, argo.SyncStatusCodeUnknown), Health: cmp.Or(status.Health.Status, argo.HealthStatusUnknown)}
	switch sync, health := w.Sync == argo.SyncStatusCodeUnknown, w.Health == argo.HealthStatusUnknown; {
	case sync && health:
		w.Summary = fmt.Sprintf("The status of %s is unknown.", f.Name)
	case sync:
		w.Summary = fmt.Sprintf("%s is %s, and its sync status is unknown.", f.Name, w.Health)
	case health:
		w.Summary = fmt.Sprintf("%s is %s, and its health is unknown.", f.Name, w.Sync)
	default:
		w.Summary = fmt.Sprintf("%s is %s and %s.", f.Name, w.Sync, w.Health)
	}
	w.Reasons = slices.Concat(f.standing(), f.conditions(), f.barriers(), f.operation(), f.policy(), f.differences(), f.health(), f.unseen())
	return w
}

// Join returns an agent's explanation, led by the conditions that only its hub has, such as that the agent has refused a new spec.
func Join(hub Facts, agent rpc.Why) rpc.Why {
	own := slices.DeleteFunc(hub.conditions(), func(r rpc.Reason) bool {
		return slices.ContainsFunc(agent.Reasons, func(theirs rpc.Reason) bool {
			return theirs.Text == r.Text || theirs.Topic == rpc.TopicWindow && strings.Contains(r.Text, "sync window")
		})
	})
	if len(own) == 0 {
		return agent
	}
	w := Explain(hub)
	w.Reasons = slices.Concat(own, agent.Reasons)
	return w
}

func (f Facts) outOfSync() bool { return f.App.Status.Sync.Status == argo.SyncStatusCodeOutOfSync }

// standing says when the status is not about an app in its ordinary life.
func (f Facts) standing() []rpc.Reason {
	switch app := f.App; {
	case strings.EqualFold(app.Annotations["argocd.argoproj.io/skip-reconcile"], "true"):
		return []rpc.Reason{{
			Topic: rpc.TopicCondition, Text: "Moor leaves it alone, so its status may be old.", Next: "Remove its annotation argocd.argoproj.io/skip-reconcile.",
		}}
	case app.DeletionTimestamp != nil:
		return []rpc.Reason{{Topic: rpc.TopicOperation, Text: "Its deletion began " + f.ago(app.DeletionTimestamp.Time) + "."}}
	case app.Status.ReconciledAt == nil && len(app.Status.Conditions) == 0:
		return []rpc.Reason{{Topic: rpc.TopicCondition, Text: "No controller has looked at it yet.", Next: "If that lasts, check that moor run is running and holds the Lease."}}
	}
	return nil
}

var conditionLeads = map[string]string{
	argo.ApplicationConditionComparisonError:  "Moor cannot compare it with Git: ",
	argo.ApplicationConditionInvalidSpecError: "Its spec cannot be used: ",
	argo.ApplicationConditionDeletionError:    "Its deletion cannot go on: ",
}

// conditions leaves out the warnings that change no status, and what other reasons tell better.
func (f Facts) conditions() (reasons []rpc.Reason) {
	for _, c := range f.App.Status.Conditions {
		switch {
		case strings.HasSuffix(c.Type, "Warning"), c.Type == "Paused":
		case f.Window != "" && f.outOfSync() && strings.Contains(c.Message, f.Window):
		case f.failed() && strings.HasPrefix(c.Message, "Failed last sync attempt"):
		default:
			reasons = append(reasons, rpc.Reason{Topic: rpc.TopicCondition, Text: sentence(conditionLeads[c.Type] + c.Message)})
		}
	}
	return atMost(reasons, rpc.TopicCondition, "condition", "moor app get "+f.Name)
}

func (f Facts) barriers() (reasons []rpc.Reason) {
	if p := f.Pause; p != nil {
		text := "It is paused"
		if p.By != "" {
			text += " by " + p.By
		}
		if p.Until != nil {
			text += " until " + p.Until.UTC().Format(time.RFC3339)
		}
		reasons = append(reasons, rpc.Reason{Topic: rpc.TopicPause, Text: sentence(text + ": " + p.Reason), Next: "moor app resume " + f.Name})
	}
	switch {
	case !f.outOfSync():
	case f.ManualWindow != "":
		reasons = append(reasons, rpc.Reason{Topic: rpc.TopicWindow, Text: sentence("Syncs are " + f.ManualWindow)})
	case f.Window != "" && f.Policy != nil:
		reasons = append(reasons, rpc.Reason{Topic: rpc.TopicWindow, Text: sentence("Automatic syncs are " + f.Window), Next: "moor app sync " + f.Name})
	}
	return reasons
}

// policy says why nothing is under way to mend a difference.
func (f Facts) policy() (reasons []rpc.Reason) {
	if !f.outOfSync() || f.busy() || f.App.DeletionTimestamp != nil {
		return nil
	}
	isSet := func(flag *bool) bool { return flag != nil && *flag }
	// A note says that more than the policy is in the way.
	extra := slices.ContainsFunc(f.Differences, func(d rpc.ObjectDiff) bool { return d.State == rpc.DiffExtra && d.Note == "" })
	changed := slices.ContainsFunc(f.Differences, func(d rpc.ObjectDiff) bool { return d.State != rpc.DiffExtra && d.Note == "" })
	sync := "moor app sync " + f.Name
	if extra {
		sync += " --prune"
	}
	if f.Policy == nil {
		return []rpc.Reason{{Topic: rpc.TopicPolicy, Text: "Automatic sync is off, so it waits for someone to sync it.", Next: sync}}
	}
	if changed && !isSet(f.Policy.SelfHeal) && f.syncedThisRevision() {
		reasons = append(reasons, rpc.Reason{Topic: rpc.TopicPolicy, Text: "Self-heal is off, so changes in the cluster stay until the next sync.", Next: sync})
	}
	if extra && !isSet(f.Policy.Prune) {
		reasons = append(reasons, rpc.Reason{Topic: rpc.TopicPolicy, Text: "Automatic pruning is off, so objects that have left Git stay.", Next: sync})
	}
	return reasons
}

func (f Facts) unseen() (reasons []rpc.Reason) {
	// A condition that is an error has told of the same cause.
	if slices.ContainsFunc(f.App.Status.Conditions, func(c argo.ApplicationCondition) bool { return conditionLeads[c.Type] != "" }) {
		return nil
	}
	for _, text := range f.Unseen {
		reasons = append(reasons, rpc.Reason{Topic: rpc.TopicCondition, Text: sentence("Not all could be seen: " + text)})
	}
	return reasons
}

package hub

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/application"
)

// complaintLife is how long an app shows that a command was not carried out, unless there is a newer one.
const complaintLife = 10 * time.Minute

var (
	// hubsOwn are the types of the conditions that no agent can report, and shared those that either side may give.
	hubsOwn = []string{moor.ConditionDisconnected, moor.ConditionAgentPending, moor.ConditionAgentError, moor.ConditionAgentWarning, moor.ConditionCommandError}
	shared  = []string{argo.ApplicationConditionInvalidSpecError, argo.ApplicationConditionDeletionError, application.ConditionRestore}
)

type conditions []argo.ApplicationCondition

func (list *conditions) add(kind, format string, args ...any) {
	*list = append(*list, argo.ApplicationCondition{Type: kind, Message: fmt.Sprintf(format, args...)})
}

func (list conditions) find(kind string) *argo.ApplicationCondition {
	if i := slices.IndexFunc(list, func(c argo.ApplicationCondition) bool { return c.Type == kind }); i >= 0 {
		return &list[i]
	}
	return nil
}

func (list conditions) without(kinds ...string) conditions {
	return slices.DeleteFunc(slices.Clone(list), func(c argo.ApplicationCondition) bool { return slices.Contains(kinds, c.Type) })
}

// qualify adds what the hub has to say to a status, and takes back all in it that is not known to hold now.
func (r *revision) qualify() {
	status, stored := &r.next.Status, &r.app.Status
	own, health := r.doubts()
	if r.invalid != nil && r.touch != missing {
		own.add(argo.ApplicationConditionInvalidSpecError, "%s%s", r.invalid, r.ifPresent(". Agent "+r.agent+" goes on with the app as it last had it"))
	}
	if r.held != "" {
		own.add(application.ConditionRestore, "The app is %s%s", r.held, r.ifPresent(". Agent "+r.agent+" goes on with it as it last had it"))
	}
	if wait := r.deletionWait(); wait != "" {
		own.add(argo.ApplicationConditionDeletionError, "%s", wait)
	}
	own = slices.Concat(own, r.warnings(), r.complaints())

	theirs := conditions(status.Conditions).without(hubsOwn...)
	switch {
	case r.report != nil:
	case r.touch == awaited:
		theirs = conditions(status.Conditions).without(moor.ConditionCommandError)
		for _, c := range own {
			theirs = theirs.without(c.Type)
		}
	case r.touch == silent && application.Answers(r.app):
		theirs = theirs.without(shared...)
	default:
		theirs = nil
	}
	all := slices.Concat(theirs, own)
	for i := range all {
		all[i].LastTransitionTime = nil
	}
	status.Conditions = application.Stamp(all, stored.Conditions, r.now)
	if c := conditions(status.Conditions).find(moor.ConditionDisconnected); c != nil && conditions(stored.Conditions).find(c.Type) == nil {
		c.LastTransitionTime = new(metav1.NewTime(r.lastSeen.Truncate(time.Second)))
	}

	if health == "" && r.deleting() && (r.entry == nil || !r.entry.deleting) {
		health = argo.HealthStatusProgressing
	}
	if health != "" || r.invalid != nil {
		status.Sync.Status = argo.SyncStatusCodeUnknown
		for i := range status.Resources {
			if resource := &status.Resources[i]; !resource.Hook {
				resource.Status = argo.SyncStatusCodeUnknown
			}
		}
	}
	if health != "" {
		for i := range status.Resources {
			status.Resources[i].Health = nil
		}
		if status.Health = (argo.AppHealthStatus{Status: health, LastTransitionTime: stored.Health.LastTransitionTime}); stored.Health.Status != health {
			status.Health.LastTransitionTime = new(metav1.NewTime(r.now.Truncate(time.Second)))
		}
	}
}

func (r *revision) ifPresent(text string) string {
	if r.entry.present() {
		return text
	}
	return ""
}

// doubts says why the status at hand is not the present one of the present spec, and which health to show in its place. Otherwise that is "".
func (r *revision) doubts() (list conditions, health argo.HealthStatusCode) {
	switch {
	case r.touch == missing:
		list.add(moor.ConditionAgentError, "There is no Agent %q, so the app waits, and nothing of it is deleted. Correct spec.destination, or run: moor agent create NAME", r.agent)
	case r.touch == silent && r.lastSeen.IsZero() && !r.revoked:
		list.add(moor.ConditionAgentPending, "Agent %s has not connected yet. See: moor agent get %[1]s", r.agent)
	case r.touch == silent:
		list.add(moor.ConditionDisconnected, "%s", r.lastKnown())
	case r.entry == nil && r.touch == mute:
		list.add(moor.ConditionAgentError, "Agent %s is connected, and does not report its apps. See: moor agent get %[1]s", r.agent)
	case r.entry == nil && r.touch == awaited && application.Answers(r.app):
		return nil, ""
	case r.entry != nil && r.entry.fault != "":
		list.add(moor.ConditionAgentError, "The report of agent %s cannot be shown: %s", r.agent, r.entry.fault)
	case r.refusal() != "" && !r.deleting():
		if list.add(moor.ConditionAgentError, "Agent %s refuses the app: %s", r.agent, r.entry.refusal); r.taken() {
			return list, ""
		}
	case r.taken():
		return nil, ""
	case r.deleting():
		return nil, argo.HealthStatusProgressing
	case r.invalid != nil || r.held != "":
	case r.awaits != "":
		list.add(moor.ConditionAgentPending, "The spec has not gone to agent %s: the app is %s", r.agent, r.awaits)
		return list, argo.HealthStatusProgressing
	default:
		list.add(moor.ConditionAgentPending, "Agent %s has yet to answer the app's present spec", r.agent)
		return list, argo.HealthStatusProgressing
	}
	return list, argo.HealthStatusUnknown
}

// lastKnown says that the agent is away, when the data is from and what it was. Only the stored condition remembers that.
func (r *revision) lastKnown() string {
	const lead = ". The data is from "
	state, stored := "Disconnected", &r.app.Status
	if r.revoked {
		state = "Disconnected, since it is revoked"
	}
	first := fmt.Sprintf("Agent %s is %s", r.agent, state)
	if c := conditions(stored.Conditions).find(moor.ConditionDisconnected); c != nil && strings.HasPrefix(c.Message, "Agent "+r.agent+" ") {
		if _, data, found := strings.Cut(c.Message, lead); found {
			return first + lead + data
		}
	}
	if r.lastSeen.IsZero() {
		return first
	}
	was := "it had not reported the app as it is now"
	if application.Answers(r.app) {
		was = fmt.Sprintf("the app was %s and %s", cmp.Or(stored.Sync.Status, argo.SyncStatusCodeUnknown), cmp.Or(stored.Health.Status, argo.HealthStatusUnknown))
	}
	return first + lead + r.lastSeen.UTC().Format(time.RFC3339) + ", when " + was
}

// deletionWait says why a deletion does not go on by itself, or "". Of a hold, its own condition tells.
func (r *revision) deletionWait() string {
	if !r.deleting() || r.local || r.held != "" {
		return ""
	}
	leave := fmt.Sprintf("To leave its objects and let it go, run: moor app delete %s/%s --cascade=false", r.app.Namespace, r.app.Name)
	switch {
	case r.touch == missing:
		return fmt.Sprintf("there is no Agent %q to delete it. The finalizers stay, so that nothing is left behind unnoticed. %s", r.agent, leave)
	case r.touch == silent && !r.admitted:
		return fmt.Sprintf("waiting for agent %s, which cannot connect. %s", r.agent, leave)
	case r.touch == silent:
		return fmt.Sprintf("waiting for agent %s to connect", r.agent)
	case !r.entry.present():
		return ""
	}
	return cmp.Or(r.reprieve(), r.refusal())
}

func (r *revision) warnings() (list conditions) {
	if r.local || r.touch == awaited && r.entry == nil {
		return nil
	}
	if pause := r.state.Pause; pause != nil {
		if pause.Until != nil {
			r.wakeAt(pause.Until.Time)
		}
		if !r.pausedThere() {
			list.add(moor.ConditionAgentWarning, "The app is paused on the hub, and agent %s has not said that it is paused there", r.agent)
		}
	}
	if r.pausedThere() && r.entry.pause.Until != nil {
		r.wakeAt(r.entry.pause.Until.Time)
	}
	if r.apart && application.Automated(r.app) {
		list.add(moor.ConditionAgentWarning, "The app depends on apps that agent %s does not run. A new spec or a requested sync waits for those, and a new commit does not", r.agent)
	}
	return list
}

func (r *revision) complaints() (list conditions) {
	last := conditions(r.app.Status.Conditions).find(moor.ConditionCommandError)
	switch {
	case r.complaint != "":
		list.add(moor.ConditionCommandError, "%s", r.complaint)
		r.wakeAt(r.now.Add(complaintLife))
	case last != nil && last.LastTransitionTime != nil && !r.issued && r.now.Before(last.LastTransitionTime.Add(complaintLife)):
		list = append(list, *last)
		r.wakeAt(last.LastTransitionTime.Add(complaintLife))
	}
	return list
}

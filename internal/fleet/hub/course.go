package hub

import (
	"fmt"
	"slices"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/manifest"
)

// touch is how a hub stands with an agent.
type touch int

const (
	// missing says that there is no such Agent.
	missing touch = iota
	// silent says that it is not connected.
	silent
	// awaited says that it may be about to report, as it is when a term begins. What is stored stands meanwhile.
	awaited
	// mute says that it is connected, and its report is overdue.
	mute
	// heard says that all of its apps are known.
	heard
)

// contact is what a hub knows of an agent as a whole.
type contact struct {
	touch touch
	// admitted and revoked are for a silent agent. One that is neither has yet to enrol.
	admitted, revoked bool
	// lastSeen is set for a silent agent, unless it has never connected.
	lastSeen time.Time
}

// course is all that the decisions about one of an agent's apps rest on.
type course struct {
	app *argo.Application
	// name is the app's on the agent. local says that app only shows one that was made there.
	agent, name string
	local       bool
	contact
	// entry is nil unless the agent has reported this very app.
	entry *entry
	// lacks says that the agent does not have the app, and will not make it from anything that it has been sent.
	lacks bool
	state moor.ApplicationStateSpec
	// edition identifies what the agent's status must answer.
	edition string
	// invalid is why the spec may not go down. placed says that the app may still use its project, its destination and its name there.
	invalid error
	placed  bool
	// held is why a restore holds the app. void says that its operation was found after one, and unsure that nobody knows yet.
	held         string
	void, unsure bool
	// beside are the names of its dependencies on the same agent, and apart says that it has others. awaits is why it must wait for those.
	beside []string
	apart  bool
	awaits string
	// dependents is why its deletion must wait for other apps.
	dependents string
	now        time.Time
}

func (c *course) finalizer() string { return moor.AgentFinalizerPrefix + c.agent }

func (c *course) deleting() bool { return c.app.DeletionTimestamp != nil }

// taken reports whether the agent's status is about the present spec.
func (c *course) taken() bool {
	return c.entry.present() && (c.local || c.entry.taken == c.edition)
}

// refusal says why the agent has not taken in the app or its tombstone, or "".
func (c *course) refusal() string {
	if c.entry == nil || c.entry.refusal == "" {
		return ""
	}
	return fmt.Sprintf("agent %s refuses it: %s", c.agent, c.entry.refusal)
}

// untouchable reports whether the agent is to be told nothing new of the app.
func (c *course) untouchable() bool { return c.held != "" || c.void || application.Skipped(c.app) }

// listed reports whether the app is in the agent's assignment, and live whether it is there with its spec.
func (c *course) listed() (listed, live bool) {
	switch {
	case c.local:
		return false, false
	case c.untouchable() || c.invalid != nil:
		return c.entry != nil || c.placed, false
	case c.deleting():
		// The agent must hear of what ends the wait.
		return true, c.entry.present() && (c.reprieve() != "" || c.behind())
	case c.entry == nil && !slices.Contains(c.app.Finalizers, c.finalizer()):
		// Without the finalizer, a deletion could pass the agent by.
		return false, false
	}
	return true, c.awaits == "" || c.taken()
}

// cascade returns the finalizers that have the app's objects deleted with it.
func (c *course) cascade() []string {
	return slices.DeleteFunc(slices.Clone(c.app.Finalizers), func(f string) bool { return !application.IsCascadeFinalizer(f) })
}

// reprieve says what a person must see to before the objects of a deleted app may go, or "".
func (c *course) reprieve() string {
	switch {
	case len(c.cascade()) == 0:
		return ""
	case !c.placed:
		return c.invalid.Error()
	case c.state.Pause != nil:
		return "paused: " + c.state.Pause.Reason
	case c.pausedThere():
		return fmt.Sprintf("paused on agent %s: %s", c.agent, c.entry.pause.Reason)
	case manifest.Marks(c.app.Annotations).Protected():
		return "the Application is protected: its objects stay until its annotation " + manifest.Protect + ` is "false"`
	case c.entry != nil && c.entry.deleting:
		return ""
	}
	return c.dependents
}

func (c *course) pausedThere() bool {
	return c.entry != nil && c.entry.pause != nil && (c.entry.pause.Until == nil || c.now.Before(c.entry.pause.Until.Time))
}

// behind reports whether the agent is about to take in a spec that a cascade should go by.
func (c *course) behind() bool {
	return len(c.cascade()) > 0 && c.invalid == nil && !c.taken() && !c.entry.deleting && c.entry.refusal == ""
}

// buried reports whether the agent is to delete the app now.
func (c *course) buried() bool {
	return !c.local && c.deleting() && !c.untouchable() && c.entry.present() && c.reprieve() == "" && !c.behind()
}

// finalizers returns those that the app should have.
func (c *course) finalizers() []string {
	own, all := c.finalizer(), slices.Clone(c.app.Finalizers)
	ours := func(f string) bool {
		return f == own || application.IsCascadeFinalizer(f) || application.IsHookFinalizer(f)
	}
	switch {
	case c.local, c.deleting() && c.lacks && !c.untouchable():
		return slices.DeleteFunc(all, ours)
	case c.deleting() || slices.Contains(all, own) || c.touch == missing:
	case c.entry.present() || c.invalid == nil && (c.touch > silent || c.admitted):
		// The agent's copy has those of delete hooks.
		return append(slices.DeleteFunc(all, application.IsHookFinalizer), own)
	}
	return all
}

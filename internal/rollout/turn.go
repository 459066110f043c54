package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/words"
)

// agentsShown is how many agents a reason names.
const agentsShown = 5

// Plan is the hub's automatic upgrade. It is off if it has no Environments.
type Plan struct {
	// Environments are upgraded in this order. Agents of others are left alone.
	Environments []string
	Digest       string
	Window       gate.Period
	// Pause is how long an environment runs the image before the next begins.
	Pause time.Duration
	// AtOnce is how many agents are upgraded at a time.
	AtOnce int
}

// Turn is what a plan does at one moment.
type Turn struct {
	// Agents are to be asked now, and must begin before Until.
	Agents []string
	Until  time.Time
	// Why says, for people, how far the plan has got and what it waits for.
	Why string
	// Halted says that it waits for a person.
	Halted bool
}

// UnderWay reports whether an upgrade, which may be nil, has begun or still can.
func UnderWay(u *moor.AgentUpgrade, now time.Time) bool {
	return u != nil && (u.Phase == moor.UpgradeRolling || u.Phase == moor.UpgradeAsked && now.Before(u.Until.Time))
}

// Next returns the turn of the first environment that is not done. One is done when each of its agents is connected and
// has run the image for the pause: an agent that fell silent after its upgrade must not pass for a success.
func (p Plan) Next(agents []*moor.Agent, now time.Time) Turn {
	if len(p.Environments) == 0 {
		return Turn{Why: "off"}
	}
	for i, name := range p.Environments {
		e := p.sort(agents, name, now)
		open, change := p.Window.At(now)
		switch rested := e.latest.Add(p.Pause); {
		case len(e.failed) > 0:
			return Turn{Halted: true, Why: fmt.Sprintf("halted in %s, where the upgrade of %s did not succeed; mend that, then run: moor agent upgrade %s --image %s",
				name, words.Some(e.failed, agentsShown), e.failed[0], p.Digest)}
		case len(e.due) > 0 && open && len(e.busy) < p.AtOnce:
			due := e.due[:min(len(e.due), p.AtOnce-len(e.busy))]
			return Turn{Agents: due, Until: change, Why: fmt.Sprintf("upgrading %s in %s", words.Some(slices.Concat(e.busy, due), agentsShown), name)}
		case len(e.busy) > 0:
			return Turn{Why: fmt.Sprintf("upgrading %s in %s", words.Some(e.busy, agentsShown), name)}
		case len(e.due) > 0 && change.IsZero():
			return Turn{Halted: true, Why: name + " is next, but the schedule has no window to come"}
		case len(e.due) > 0:
			return Turn{Why: fmt.Sprintf("%s is next, in the window that opens at %s", name, change.UTC().Format(time.RFC3339))}
		case len(e.silent) > 0:
			return Turn{Why: fmt.Sprintf("waiting in %s for %s to connect", name, words.Some(e.silent, agentsShown))}
		case now.Before(rested) && i < len(p.Environments)-1:
			return Turn{Why: fmt.Sprintf("%s is upgraded, and the next waits until %s", name, rested.UTC().Format(time.RFC3339))}
		}
	}
	return Turn{Why: "done: all agents of " + strings.Join(p.Environments, ", ") + " run " + p.Digest}
}

// environment has the names of the agents that are not done, and when the last of the others was.
type environment struct {
	due, busy, failed, silent []string
	latest                    time.Time
}

func (p Plan) sort(agents []*moor.Agent, name string, now time.Time) (e environment) {
	agents = slices.SortedFunc(slices.Values(agents), func(a, b *moor.Agent) int { return cmp.Compare(a.Name, b.Name) })
	for _, agent := range agents {
		status := &agent.Status
		if agent.Spec.Environment != name || status.State != moor.AgentConnected && status.State != moor.AgentDisconnected {
			continue
		}
		last := &moor.AgentUpgrade{}
		if status.Upgrade != nil && status.Upgrade.Digest == p.Digest {
			last = status.Upgrade
		}
		switch {
		case status.ImageDigest != p.Digest && (last.Phase == moor.UpgradeFailed || last.Phase == moor.UpgradeRefused):
			e.failed = append(e.failed, agent.Name)
		case UnderWay(status.Upgrade, now):
			e.busy = append(e.busy, agent.Name)
		case status.State != moor.AgentConnected:
			e.silent = append(e.silent, agent.Name)
		case status.ImageDigest != p.Digest:
			e.due = append(e.due, agent.Name)
		case last.Since.After(e.latest):
			e.latest = last.Since.Time
		}
	}
	return e
}

package upgrade

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/fleet/pace"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/link"
	"github.com/moorcd/moor/internal/rollout"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/upgrades"
	"github.com/moorcd/moor/internal/version"
	"github.com/moorcd/moor/internal/words"
)

const (
	maxMessage = 1024
	// tick is how often the hub looks whether a window has opened or an order has lapsed, and burst how long it lets changes gather.
	tick, burst = 10 * time.Second, 250 * time.Millisecond
)

// Hub is the hub's side. An order is the status.upgrade of an Agent, in the phase Asked.
type Hub struct {
	plane   *control.Plane
	log     *slog.Logger
	changed chan struct{}
	writes  *pace.Writes
}

// NewHub must be called before the plane runs.
func NewHub(plane *control.Plane, agents *link.Server, log *slog.Logger) *Hub {
	h := &Hub{plane: plane, log: log, changed: make(chan struct{}, 1), writes: pace.NewWrites()}
	wire.ExchangeUpgrade.Handle(agents, h.exchange)
	plane.OnChange(func(*control.Snapshot) { h.wake() })
	plane.Agents.OnChange(func(before, after *moor.Agent) {
		if id := orderOf(after, time.Now()).ID; id != "" && id != orderOf(before, time.Now()).ID {
			agents.Nudge(after.Name, wire.UpgradeTopic)
		}
		h.wake()
	})
	return h
}

func (h *Hub) wake() {
	select {
	case h.changed <- struct{}{}:
	default:
	}
}

func orderOf(agent *moor.Agent, now time.Time) *wire.UpgradeOrder {
	if agent == nil || !rollout.UnderWay(agent.Status.Upgrade, now) || agent.Status.Upgrade.Phase != moor.UpgradeAsked {
		return &wire.UpgradeOrder{}
	}
	return &wire.UpgradeOrder{ID: agent.Status.Upgrade.ID, Digest: agent.Status.Upgrade.Digest, Hub: version.Moor()}
}

// take puts what an agent reports into its status, and says whether that has changed it.
func take(status *moor.AgentStatus, report *wire.UpgradeReport, now time.Time) (changed bool) {
	digest, _ := rollout.ParseDigest(report.Digest)
	changed, status.ImageDigest = digest != status.ImageDigest, digest
	phases := []moor.UpgradePhase{moor.UpgradeAsked, moor.UpgradeRolling, moor.UpgradeDone, moor.UpgradeRefused, moor.UpgradeFailed}
	u := status.Upgrade
	switch {
	case u == nil || report.Phase == moor.UpgradeAsked && u.Phase != moor.UpgradeAsked:
		return changed
	case u.ID != report.ID && u.Phase == moor.UpgradeRolling:
		report = &wire.UpgradeReport{Phase: moor.UpgradeFailed, Message: "the agent no longer knows of it, so its Deployment was replaced meanwhile"}
	case u.ID != report.ID || !slices.Contains(phases, report.Phase):
		return changed
	}
	next := *u
	if next.Phase, next.Message = report.Phase, words.Shorten(report.Message, maxMessage); next == *u {
		return changed
	} else if next.Phase != u.Phase {
		next.Since = metav1.NewTime(now)
	}
	status.Upgrade = &next
	return true
}

func (h *Hub) exchange(ctx context.Context, peer link.Peer, report *wire.UpgradeReport) (*wire.UpgradeOrder, error) {
	errGone := rpc.Errorf(rpc.NotFound, "the hub has no such agent")
	key := types.NamespacedName{Namespace: h.plane.Namespace, Name: peer.Name}
	agent := h.plane.Agents.Get(key)
	if agent == nil || agent.UID != peer.UID {
		return nil, errGone
	}
	if status := agent.Status; take(&status, report, time.Now()) {
		err := h.writes.Do(ctx, peer.Name, func() (err error) {
			agent, err = h.plane.Stores.Agents.ChangeStatus(ctx, key, func(agent *moor.Agent) error {
				if agent.UID != peer.UID {
					return errGone
				}
				take(&agent.Status, report, time.Now())
				return nil
			})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return orderOf(agent, time.Now()), nil
}

// Lead carries out the automatic upgrade, and ends the orders that have lapsed.
func (h *Hub) Lead(term context.Context) {
	for said := "off"; ; {
		agents, now := h.plane.Agents.List(), time.Now()
		plan := h.plane.Settings().Upgrades.Plan
		turn := plan.Next(agents, now)
		if h.plane.RestoreHold().Active() {
			// The settings may be from before the restore.
			turn = rollout.Turn{Why: said}
		}
		if turn.Why != said {
			h.log.Info("automatic upgrade of agents", "state", turn.Why, "halted", turn.Halted)
			said = turn.Why
		}
		var err error
		for _, agent := range agents {
			if slices.Contains(turn.Agents, agent.Name) {
				_, failure := upgrades.Ask(term, h.plane, agent, plan.Digest, "", turn.Until)
				err = errors.Join(err, failure)
			} else if lapsed(agent.Status.Upgrade, plan, now) {
				err = errors.Join(err, h.lapse(term, agent))
			}
		}
		if err != nil && term.Err() == nil {
			h.log.Warn("cannot write the upgrade of an agent", "error", err)
		}
		select {
		case <-term.Done():
			return
		case <-h.changed:
		case <-time.After(tick):
		}
		select {
		case <-term.Done():
		case <-time.After(burst):
		}
	}
}

// lapsed reports whether an order has run out or, if it is automatic, is no longer what the plan wants.
func lapsed(u *moor.AgentUpgrade, plan rollout.Plan, now time.Time) bool {
	return u != nil && u.Phase == moor.UpgradeAsked && (!rollout.UnderWay(u, now) || u.By == "" && (len(plan.Environments) == 0 || u.Digest != plan.Digest))
}

func (h *Hub) lapse(ctx context.Context, seen *moor.Agent) error {
	_, err := h.plane.Stores.Agents.ChangeStatus(ctx, types.NamespacedName{Name: seen.Name}, func(agent *moor.Agent) error {
		if u := agent.Status.Upgrade; u != nil && u.ID == seen.Status.Upgrade.ID && u.Phase == moor.UpgradeAsked {
			u.Phase, u.Since, u.Message = moor.UpgradeLapsed, metav1.Now(), cmp.Or(u.Message, "the agent had not begun it")
		}
		return nil
	})
	return err
}

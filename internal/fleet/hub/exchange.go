package hub

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/fair"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/link"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
)

// exchange takes in a report and answers with the agent's orders. It writes nothing: the apps that the report concerns are queued.
func (h *Hub) exchange(ctx context.Context, from link.Peer, report *wire.Report) (*wire.Orders, error) {
	t := h.term.Load()
	if t == nil {
		return nil, rpc.Errorf(rpc.Unavailable, "the hub has not read its apps yet")
	}
	p := t.peer(from.Name)
	if p == nil || p.uid != from.UID {
		return nil, rpc.Errorf(rpc.Unavailable, "the hub has no Agent %s now", from.Name)
	}
	var hold *guard.Hold
	// No agent is told what a restore has brought back, nor anything that the witness does not have.
	orders, err := h.witness.Exchange(ctx, p.name, report.Voucher, func() []types.NamespacedName { return t.keysOf(p.name) }, func() (*wire.Orders, error) {
		hold = h.plane.RestoreHold()
		return t.answer(p, report, time.Now()), nil
	})
	if now := h.plane.RestoreHold(); err == nil && now != hold && slices.ContainsFunc(t.keysOf(p.name), func(key types.NamespacedName) bool {
		held := guard.Key{Kind: guard.App, Namespace: key.Namespace, Name: key.Name}
		return now.Holds(held) && !hold.Holds(held)
	}) {
		return nil, rpc.Errorf(rpc.Unavailable, "the hub has just been restored")
	}
	return orders, err
}

// keysOf returns the apps that an agent has been assigned, or has yet to let go of.
func (t *term) keysOf(agent string) []types.NamespacedName {
	return slices.DeleteFunc(t.byAgent.of(agent), func(key types.NamespacedName) bool {
		app := t.plane.Apps.Get(key)
		if app == nil {
			return true
		}
		own, _ := t.plane.AgentOf(app)
		owner, _ := moor.LocalApp(app)
		return owner != "" || own != agent && !slices.Contains(holders(app), agent)
	})
}

func (t *term) answer(p *peer, report *wire.Report, now time.Time) *wire.Orders {
	p.mu.Lock()
	defer p.mu.Unlock()
	assigned := func(name string, uid types.UID) bool {
		app := t.origin(name, uid)
		return app != nil && slices.Contains(mentioned(app), p.name)
	}
	changed, known := p.take(report, rand.Text(), assigned)
	if !known {
		return &wire.Orders{}
	}
	if p.reported.IsZero() {
		// From now on each review plans the next.
		t.stir(p.name)
	}
	p.reported = now
	if p.dropped && !p.warned {
		p.warned = true
		t.log.Warn("an agent reports more apps of its own than the hub shows", "agent", p.name, "apps", maxLocal, "bytes", maxLocalBytes)
	}
	maps.DeleteFunc(p.pushed, func(name string, pushed ticket) bool {
		_, done := p.entries[name].outcome(pushed.id)
		return done || !now.Before(pushed.until)
	})
	orders := t.orders(p, now)
	orders.Reported, p.told = p.reports.name, fingerprint(orders)
	p.sure, p.offered = orders.Digest != "" && orders.Digest == report.Assigned, nil
	if orders.Assignment != nil {
		for _, app := range orders.Assignment.Apps {
			if !app.Frozen {
				p.offered = append(p.offered, app.UID)
			}
		}
	}
	if p.sure {
		orders.Assignment = nil
	}
	t.wakeReported(p, report, changed)
	return orders
}

// wakeReported queues the apps that a report may have changed. p is locked.
func (t *term) wakeReported(p *peer, report *wire.Report, changed []string) {
	class := fair.Prompt
	if report.Base == "" || len(changed) > 2*writers {
		class = fair.Bulk
	}
	for _, name := range changed {
		for _, app := range t.named(name) {
			if slices.Contains(mentioned(app), p.name) {
				t.due.Add(class, manifest.NameOf(app))
			}
		}
		shown := types.NamespacedName{Namespace: t.plane.Namespace, Name: localName(p.name, name)}
		if e := p.entries[name]; e != nil && e.described || t.plane.Apps.Get(shown) != nil {
			t.due.Add(class, shown)
		}
	}
	if report.Base == "" {
		// What is missing from it has changed too.
		p.shown = contact{touch: awaited}
	}
	if p.whole != (p.shown.touch == heard) {
		t.stir(p.name)
	}
	parting := false
	for _, key := range t.byAgent.of(p.name) {
		if app := t.plane.Apps.Get(key); app != nil && t.parts(app, p.name) {
			parting = true
			t.due.Add(class, key)
		}
	}
	// Only a report under the new assignment proves that an app is gone for good, and the agent may have no other cause for one.
	if parting && p.whole && !p.sure && p.chased != p.told {
		p.chased = p.told
		t.link.Nudge(p.name, wire.AppsTopic)
	}
}

// parts reports whether an app waits for an agent to be rid of it.
func (t *term) parts(app *argo.Application, agent string) bool {
	if own, _ := t.plane.AgentOf(app); own == agent {
		return app.DeletionTimestamp != nil
	}
	return slices.Contains(holders(app), agent)
}

package witness

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/link"
	"github.com/moorcd/moor/internal/rpc"
)

// Patience is how long a Moor that has started with no witness waits for one from its hub, or from its agents, before it works
// without. It is longer than the pause between an agent's attempts to connect.
const Patience = 20 * time.Second

// Hub is the hub's side.
type Hub struct {
	plane    *control.Plane
	server   *link.Server
	requests *semaphore.Weighted

	mu sync.Mutex
	// heard are the agents whose vouchers prove no restore that is not on record.
	heard  map[string]bool
	keptAt map[string]time.Time
}

// NewHub is called before the plane runs, which has a sentry.
func NewHub(plane *control.Plane, server *link.Server) *Hub {
	h := &Hub{plane: plane, server: server, requests: semaphore.NewWeighted(requestsAtOnce), heard: map[string]bool{}, keptAt: map[string]time.Time{}}
	wire.RecallWitness.Handle(server, h.recall)
	wire.KeepWitness.Handle(server, h.keep)
	plane.Agents.OnChange(func(before, after *moor.Agent) {
		if after == nil {
			h.mu.Lock()
			defer h.mu.Unlock()
			delete(h.heard, before.Name)
			delete(h.keptAt, before.Name)
		}
	})
	return h
}

// Awaits reports whether an agent that may connect has yet to show its voucher.
func (h *Hub) Awaits() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, agent := range h.plane.Agents.List() {
		if agent.Status.Key != nil && !h.heard[agent.Name] {
			return true
		}
	}
	return false
}

// Exchange has answer make the orders for an agent once its voucher has been heard, and vouches for them. own lists that agent's apps.
func (h *Hub) Exchange(ctx context.Context, agent string, shown *wire.Voucher, own func() []types.NamespacedName, answer func() (*wire.Orders, error)) (*wire.Orders, error) {
	key := h.server.Directory.Key()
	if key == nil {
		return nil, rpc.Errorf(rpc.Unavailable, "the hub has lost its key")
	}
	issuer := issuer{name: key.String() + " " + agent, key: key.Derive("moor witness voucher")}
	last, err := issuer.check(shown)
	if err != nil {
		return nil, &rpc.Error{Code: rpc.PermissionDenied, Err: err}
	}
	if err := h.hear(ctx, agent, last, shown, own); err != nil {
		return nil, coded(err)
	}
	orders, err := answer()
	if err != nil {
		return nil, err
	}
	keys := h.keysOf(agent, own(), nil)
	if last.with(moved(h.plane.Sentry.Witnessed(keys), h.plane.Namespace, ""), orders) == last {
		orders.Voucher = short(shown)
		return orders, nil
	}
	// This also proves that the orders are not from after a restore that is yet to be noticed.
	w, err := h.plane.Sentry.Attest(ctx, keys)
	if err != nil {
		return nil, coded(err)
	}
	orders.Voucher = issuer.issue(moved(w, h.plane.Namespace, ""), orders, last)
	return orders, nil
}

func coded(err error) error {
	if errors.Is(err, guard.ErrPending) {
		return rpc.Errorf(rpc.Unavailable, "the hub gives no orders for now: its %w", err)
	}
	return err
}

// hear returns once the hold has all that a voucher, whose head may be empty, can tell.
func (h *Hub) hear(ctx context.Context, agent string, last head, shown *wire.Voucher, own func() []types.NamespacedName) error {
	sentry := h.plane.Sentry
	t := guard.Testimony{Witness: guard.Witness{Mark: last.Mark}, From: "agent " + agent, Partial: true}
	if err := sentry.Hear(ctx, t); err != nil {
		return err
	}
	h.mu.Lock()
	h.heard[agent] = true
	h.mu.Unlock()
	if !sentry.Unheard(last.Mark) {
		return nil
	} else if len(shown.Apps) == 0 {
		// After any failure an agent shows all.
		return rpc.Errorf(rpc.Unavailable, "the hub's etcd has been restored, and it gives no orders until it has seen all of the agent's voucher")
	}
	apps, err := unpack(shown.Apps)
	if err != nil {
		return fmt.Errorf("the hub cannot read the agent's voucher: %w", err)
	}
	t.Intents = moved(apps.Witness, "", h.plane.Namespace).Intents
	return sentry.Amend(ctx, t, h.keysOf(agent, own(), t.Intents))
}

// keysOf returns the keys of which an agent may speak: those of its apps, and those that were its apps by a voucher and that nobody else speaks of.
func (h *Hub) keysOf(agent string, own []types.NamespacedName, vouched map[guard.Key]*guard.Intent) []guard.Key {
	keys := make([]guard.Key, 0, len(own))
	for _, name := range own {
		if app := h.plane.Apps.Get(name); app != nil {
			if owner, _ := h.plane.AgentOf(app); owner == agent {
				keys = append(keys, guard.KeyOf(guard.App, app))
			}
		}
	}
	for key := range vouched {
		if h.plane.Apps.Get(types.NamespacedName{Namespace: key.Namespace, Name: key.Name}) == nil || h.plane.RestoreHold().Finding(key).Unwitnessed() {
			keys = append(keys, key)
		}
	}
	return keys
}

// moved returns a witness with the keys of one namespace in another. A voucher has "" for the control
// namespace, since a backup may be restored into another.
func moved(w guard.Witness, from, to string) guard.Witness {
	intents := make(map[guard.Key]*guard.Intent, len(w.Intents))
	for key, intent := range w.Intents {
		if key.Namespace == from {
			key.Namespace = to
		}
		intents[key] = intent
	}
	return guard.Witness{Mark: w.Mark, Intents: intents}
}

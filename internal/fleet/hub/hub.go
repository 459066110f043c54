// Package hub is the hub's side of apps. It tells each agent which apps it has, and shows on those what the agent reports.
//
// The decisions take values: a course has all facts about one app, orders are made from an agent's courses, and a
// revision is what a course does to the app. All that must outlast a term is stored in the app.
package hub

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/fair"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/fleet/witness"
	"github.com/moorcd/moor/internal/link"
)

const (
	// writers is how many apps are written at once, beside as many that someone waits for.
	writers = 6
	// holdBack is how long mass work waits for what someone waits for.
	holdBack = 100 * time.Millisecond
)

// Hub assigns apps to agents while its process leads.
type Hub struct {
	plane *control.Plane
	apps  *application.Controller
	link  *link.Server
	// witness vouches for all orders.
	witness *witness.Hub
	log     *slog.Logger

	// byAgent has each app under the names that it mentions, and abroad those outside the control namespace under their own.
	byAgent, abroad index
	// configured is the last configuration that was announced.
	configured *control.Snapshot
	term       atomic.Pointer[term]
}

// term is what a leader knows. A new one learns it all from the apps and from the agents' first reports.
type term struct {
	*Hub
	// due are the apps that may need a write, and stirred the agents whose orders or presence may have changed.
	due     *fair.Queue[types.NamespacedName]
	stirred *fair.Queue[string]

	mu    sync.Mutex
	peers map[string]*peer
	notes map[types.NamespacedName]note
}

// note is what a term remembers of the few apps that need it.
type note struct {
	// voidedFor and provedFor name the holds for which that is done.
	voidedFor, provedFor string
	// leaving is an agent that has the app, though the app no longer names it.
	leaving  string
	failures int
}

// New returns a hub that has made no request yet. It must be made after the controller, and before the plane runs.
func New(plane *control.Plane, apps *application.Controller, server *link.Server, witness *witness.Hub, log *slog.Logger) *Hub {
	h := &Hub{plane: plane, apps: apps, link: server, witness: witness, log: log}
	wire.Exchange.Handle(server, h.exchange)
	h.listen()
	return h
}

// Lead keeps the agents' apps current for one term, with the plane ready.
func (h *Hub) Lead(ctx context.Context) {
	t := &term{Hub: h, peers: map[string]*peer{}, notes: map[types.NamespacedName]note{}, stirred: &fair.Queue[string]{Slots: 1}}
	t.due = &fair.Queue[types.NamespacedName]{Slots: writers, Patience: holdBack, Flow: func(key types.NamespacedName) string {
		if app := h.plane.Apps.Get(key); app != nil {
			return app.Spec.Destination.Server + app.Spec.Destination.Name
		}
		return ""
	}}
	h.term.Store(t)
	defer h.term.CompareAndSwap(t, nil)
	t.wakeAll(nil)

	var group sync.WaitGroup
	defer group.Wait()
	group.Go(func() {
		for turn := t.stirred.Take(ctx); turn != nil; turn = t.stirred.Take(ctx) {
			t.review(turn.Key)
			turn.Done()
		}
	})
	for turn := t.due.Take(ctx); turn != nil; turn = t.due.Take(ctx) {
		group.Go(func() {
			defer turn.Done()
			t.work(ctx, turn.Key)
		})
	}
}

// named returns the apps of all namespaces that have a name.
func (h *Hub) named(name string) (apps []*argo.Application) {
	for _, key := range append(h.abroad.of(name), types.NamespacedName{Namespace: h.plane.Namespace, Name: name}) {
		if app := h.plane.Apps.Get(key); app != nil {
			apps = append(apps, app)
		}
	}
	return apps
}

// origin returns the app that an agent's was made for, or nil.
func (h *Hub) origin(name string, uid types.UID) *argo.Application {
	if uid == "" {
		return nil
	}
	for _, app := range h.named(name) {
		if app.UID == uid {
			return app
		}
	}
	return nil
}

func (t *term) noteOf(key types.NamespacedName) note {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.notes[key]
}

func (t *term) amend(key types.NamespacedName, change func(*note)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	n := t.notes[key]
	if change(&n); n == (note{}) {
		delete(t.notes, key)
	} else {
		t.notes[key] = n
	}
}

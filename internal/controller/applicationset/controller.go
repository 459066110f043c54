// Package applicationset is the controller of ApplicationSets. It keeps the apps
// of each set equal to those that package generate makes of it.
package applicationset

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/settings"
	"github.com/moorcd/moor/internal/source/forge"
	"github.com/moorcd/moor/internal/worker"
)

// staleRetry is how long a watch is given to bring a change that a write ran into.
const staleRetry = 100 * time.Millisecond

// Controller reconciles ApplicationSets.
type Controller struct {
	store   store
	sets    *control.Watched[*argo.ApplicationSet]
	sources *pipeline.Sources
	hosts   *forge.Hosts
	log     *slog.Logger
	// term is nil unless this process leads.
	term atomic.Pointer[term]
}

// term is what the controller keeps while it leads. All of it can be lost.
type term struct {
	queue workqueue.TypedDelayingInterface[types.NamespacedName]
	began time.Time

	mu     sync.Mutex
	states map[types.NamespacedName]*state
	// asked is when a webhook last asked for each set to be generated, until that begins.
	asked map[types.NamespacedName]time.Time
}

// state is what one reconcile of a set leaves for the next.
type state struct {
	uid        types.UID
	generation *generation
	// hold is known once holdLoaded is set.
	hold       *moor.DeletionHold
	holdLoaded bool
	// vouched is what a rollout's apps were last refreshed for.
	vouched  [32]byte
	failures int
}

// New adds ApplicationSets to what a plane that does not run yet watches, and returns their controller.
func New(plane *control.Plane, sources *pipeline.Sources, log *slog.Logger) *Controller {
	c := &Controller{store: store{plane}, sources: sources, hosts: &forge.Hosts{}, log: log}
	c.sets = control.NewWatched(plane, plane.Argo, "applicationsets", &argo.ApplicationSet{}, control.WatchOptions{
		Namespaces: func(s *settings.Settings) settings.Namespaces { return s.ApplicationSets.Namespaces }, Optional: true,
	})
	c.listen()
	return c
}

// Lead reconciles until ctx ends, and returns when the last reconcile has. The plane must be ready.
func (c *Controller) Lead(ctx context.Context) {
	if c.sets.Absent() {
		c.log.Warn("the cluster has no CRD for ApplicationSets; they work once it is installed", "command", control.InstallCRDs)
	}
	t := &term{
		queue: workqueue.NewTypedDelayingQueue[types.NamespacedName](), began: time.Now(),
		states: map[types.NamespacedName]*state{}, asked: map[types.NamespacedName]time.Time{},
	}
	c.term.Store(t)
	defer c.term.Store(nil)
	context.AfterFunc(ctx, t.queue.ShutDown)
	c.wakeAll(nil)

	var group sync.WaitGroup
	defer group.Wait()
	for {
		key, ended := t.queue.Get()
		if ended {
			return
		}
		// There is no pool of workers for a slow generator to use up. The queue hands a set out once at a time.
		group.Go(func() {
			defer t.queue.Done(key)
			c.work(ctx, t, key)
		})
	}
}

func (c *Controller) work(ctx context.Context, t *term, key types.NamespacedName) {
	set := c.sets.Get(key)
	st := t.stateOf(key, set)
	if set == nil || ctx.Err() != nil {
		return
	}
	r := &run{c: c, t: t, ctx: ctx, st: st, set: set, restore: c.store.RestoreHold()}
	switch err := r.reconcileSafely(); {
	case ctx.Err() != nil:
		return
	case errors.Is(err, errStale):
		r.again(staleRetry)
	case err != nil:
		c.log.Error("reconcile failed", "applicationset", key.String(), "error", err)
		r.again(worker.Backoff(time.Second, st.failures, time.Minute))
		st.failures++
	default:
		st.failures = 0
	}
	if r.after > 0 {
		t.queue.AddAfter(key, r.after)
	}
}

// reconcileSafely keeps a fault that one set's input triggers from stopping all the others.
func (r *run) reconcileSafely() (err error) {
	defer worker.Recover(&err)
	return r.reconcile()
}

// stateOf returns the state of a set, or forgets one that has gone.
func (t *term) stateOf(key types.NamespacedName, set *argo.ApplicationSet) *state {
	t.mu.Lock()
	defer t.mu.Unlock()
	if set == nil {
		delete(t.states, key)
		delete(t.asked, key)
	} else if st := t.states[key]; st == nil || st.uid != set.UID {
		t.states[key] = &state{uid: set.UID}
	}
	return t.states[key]
}

func (t *term) ask(key types.NamespacedName, now time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.asked[key] = now
	t.queue.Add(key)
}

// takeAsked returns when a webhook asked for a set since the last call, or zero.
func (t *term) takeAsked(key types.NamespacedName) time.Time {
	t.mu.Lock()
	defer t.mu.Unlock()
	defer delete(t.asked, key)
	return t.asked[key]
}

// Sets returns the ApplicationSets that the controller watches.
func (c *Controller) Sets() *control.Watched[*argo.ApplicationSet] { return c.sets }

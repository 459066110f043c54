// Package application is the controller of Applications. It runs the pipeline
// for each app when something wakes it, and keeps all progress in the app's status.
package application

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/manifest"
)

// skipReconcile, on an Application or on the Secret of its cluster, keeps the controller away from it.
const skipReconcile = "argocd.argoproj.io/skip-reconcile"

const (
	workers = 16
	// slotPatience is how long a reconcile may wait on a repository before its worker takes on another app.
	slotPatience = 500 * time.Millisecond
)

// Controller reconciles the Applications of a control plane.
type Controller struct {
	plane   *control.Plane
	sources *pipeline.Sources
	log     *slog.Logger
	store   *store

	destinations *destinations
	dependents   dependents
	readers      readers

	queue   priorityqueue.PriorityQueue[types.NamespacedName]
	slots   chan struct{}
	leading atomic.Bool
	// polled is when the last poll began.
	polled atomic.Pointer[time.Time]

	mu     sync.Mutex
	states map[types.NamespacedName]*state
	// contenders are the apps that render an object which another app holds.
	contenders map[types.NamespacedName]bool
}

// New returns a controller that has made no request yet. It must be made before the plane runs.
func New(plane *control.Plane, sources *pipeline.Sources, log *slog.Logger) *Controller {
	c := &Controller{
		plane: plane, sources: sources, log: log, store: &store{plane.Argo},
		slots: make(chan struct{}, workers), queue: priorityqueue.New[types.NamespacedName](""),
		states: map[types.NamespacedName]*state{}, contenders: map[types.NamespacedName]bool{},
	}
	c.dependents.naming = map[types.NamespacedName]map[types.NamespacedName]bool{}
	c.destinations = newDestinations(c)
	c.polled.Store(&time.Time{})
	c.listen()
	return c
}

// Close frees the queue. No term may be running.
func (c *Controller) Close() { c.queue.ShutDown() }

// Lead reconciles until ctx ends, and returns when the last reconcile has. It is called
// once for each term, with the plane ready.
func (c *Controller) Lead(ctx context.Context) {
	// The key of no app wakes the loop below.
	defer context.AfterFunc(ctx, func() { c.wake(urgent, types.NamespacedName{}) })()
	c.sources.Renderer.Warm()
	now := time.Now()
	c.polled.Store(&now)
	c.mu.Lock()
	// Another replica may have led since the last term.
	for _, st := range c.states {
		st.hold, st.holdLoaded = nil, false
		st.standing.Store(nil)
	}
	c.mu.Unlock()
	c.destinations.begin(ctx)
	c.leading.Store(true)
	defer c.leading.Store(false)
	c.wakeAll(normal, nil)

	var group sync.WaitGroup
	defer group.Wait()
	group.Go(func() { c.poll(ctx) })
	for {
		c.slots <- struct{}{}
		key, _, _ := c.queue.GetWithPriority()
		if ctx.Err() != nil {
			c.queue.Done(key)
			c.wake(normal, key)
			<-c.slots
			return
		}
		group.Go(func() {
			defer func() { <-c.slots }()
			defer c.queue.Done(key)
			c.work(ctx, key)
		})
	}
}

// Reconciles reports whether an app is this process's to reconcile, while it leads.
func (c *Controller) Reconciles(app *argo.Application) bool {
	return c.plane.Apps.Covers(app.Namespace) && !isTrue(app.Annotations[skipReconcile]) && !clusterSkipped(app, c.plane.Current())
}

func (c *Controller) work(ctx context.Context, key types.NamespacedName) {
	st := c.stateOf(key)
	after, err := c.reconcileSafely(ctx, key, st)
	switch {
	case ctx.Err() != nil:
		return
	case errors.Is(err, errStale):
		// The newer Application is on its way through the watch, or was read already.
		after = time.Millisecond
	case err != nil:
		c.log.Error("reconcile failed", "app", key.String(), "error", err)
		st.failures++
		after = backoff(time.Second, st.failures-1, time.Minute)
	default:
		st.failures = 0
	}
	if after > 0 {
		c.queue.AddWithOpts(priorityqueue.AddOpts{After: after, Priority: new(normal)}, key)
	}
}

// reconcileSafely keeps a fault that one app's input triggers from stopping all the others.
func (c *Controller) reconcileSafely(ctx context.Context, key types.NamespacedName, st *state) (after time.Duration, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("panic: %v\n%s", fault, debug.Stack())
		}
	}()
	return c.reconcile(ctx, key, st)
}

// aside runs f, and gives up the worker's slot if that takes long, so that a slow repository starves nobody.
func (c *Controller) aside(f func()) {
	timer := time.AfterFunc(slotPatience, func() { <-c.slots })
	defer func() {
		if !timer.Stop() {
			c.slots <- struct{}{}
		}
	}()
	f()
}

func (c *Controller) instance(app *argo.Application) string {
	return manifest.InstanceName(app.Namespace, app.Name, c.plane.Namespace)
}

// backoff doubles first n times, up to a limit.
func backoff(first time.Duration, n int, limit time.Duration) time.Duration {
	return min(first<<min(n, 20), limit)
}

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
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/manifest"
)

// skipReconcile, on an Application, keeps the controller away from it.
const skipReconcile = "argocd.argoproj.io/skip-reconcile"

const (
	workers = 16
	// slotPatience is how long a reconcile may wait on a repository before its worker takes on another app.
	slotPatience = 500 * time.Millisecond
)

// Controller reconciles the Applications of a control namespace.
type Controller struct {
	config    *rest.Config
	namespace string
	sources   *pipeline.Sources
	log       *slog.Logger

	store    *store
	events   *recorder
	apps     cache.SharedIndexInformer
	projects cache.SharedIndexInformer
	setup    *setup

	queue   priorityqueue.PriorityQueue[types.NamespacedName]
	slots   chan struct{}
	leading atomic.Bool
	// polled is when the last poll began.
	polled atomic.Pointer[time.Time]

	mu     sync.Mutex
	states map[types.NamespacedName]*state
	// contenders are the apps that render an object which another app holds.
	contenders map[types.NamespacedName]bool
	local      *destination
	// term ends with this process's leadership.
	term context.Context
}

// New returns a controller that has made no request yet.
func New(config *rest.Config, namespace string, sources *pipeline.Sources, log *slog.Logger) (*Controller, error) {
	store, err := newStore(config)
	if err != nil {
		return nil, err
	}
	c := &Controller{
		config: config, namespace: namespace, sources: sources, log: log, store: store,
		events: newRecorder(store.core, log), slots: make(chan struct{}, workers),
		queue:  priorityqueue.New[types.NamespacedName](""),
		states: map[types.NamespacedName]*state{}, contenders: map[types.NamespacedName]bool{},
		apps:     store.informer("applications", namespace, &argo.Application{}),
		projects: store.informer("appprojects", namespace, &argo.AppProject{}),
	}
	c.polled.Store(&time.Time{})
	c.setup = newSetup(store.core, namespace, log, c.setupChanged)
	return c, c.listen()
}

// Check says what the cluster lacks for the controller to work, or nil.
func (c *Controller) Check(ctx context.Context) error {
	return c.store.checkInstalled(ctx, c.namespace)
}

// Watch keeps the view of the control namespace current until ctx ends. Standbys run it too.
func (c *Controller) Watch(ctx context.Context) {
	var group sync.WaitGroup
	group.Go(func() { c.apps.RunWithContext(ctx) })
	group.Go(func() { c.projects.RunWithContext(ctx) })
	group.Go(func() { c.setup.run(ctx) })
	group.Wait()
	c.queue.ShutDown()
}

// Ready says why the controller cannot work yet, or nil.
func (c *Controller) Ready() error {
	if !c.apps.HasSynced() || !c.projects.HasSynced() {
		return errors.New("the Applications and AppProjects have not been listed yet")
	}
	return c.setup.ready()
}

// Lead reconciles until ctx ends, and returns when the last reconcile has. It is called once for each term.
func (c *Controller) Lead(ctx context.Context) {
	// The key of no app wakes the loop below.
	defer context.AfterFunc(ctx, func() { c.wake(urgent, types.NamespacedName{}) })()
	for c.Ready() != nil {
		select {
		case <-ctx.Done():
			return
		case <-time.After(20 * time.Millisecond):
		}
	}
	c.sources.Renderer.Warm()
	if err := c.store.ensureDefaultProject(ctx, c.namespace, c.projects); err != nil {
		c.log.Error("cannot create the default project", "error", err)
	}
	now := time.Now()
	c.polled.Store(&now)
	c.mu.Lock()
	// Another replica may have led since the last term.
	c.term, c.local = ctx, nil
	for _, st := range c.states {
		st.hold, st.holdLoaded = nil, false
	}
	c.mu.Unlock()
	c.leading.Store(true)
	defer c.leading.Store(false)
	c.wakeAll(normal, nil)

	var group sync.WaitGroup
	defer group.Wait()
	group.Go(func() { c.events.run(ctx) })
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
	return app.Namespace == c.namespace && !isTrue(app.Annotations[skipReconcile])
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
	return manifest.InstanceName(app.Namespace, app.Name, c.namespace)
}

// backoff doubles first n times, up to a limit.
func backoff(first time.Duration, n int, limit time.Duration) time.Duration {
	return min(first<<min(n, 20), limit)
}

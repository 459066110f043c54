// Package application is the controller of Applications. It runs the pipeline
// for each app when something wakes it, and keeps all progress in the app's status.
package application

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/credentials"
	"github.com/moorcd/moor/internal/controller/fair"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/worker"
)

// skipReconcile, on an Application or on the Secret of its cluster, keeps the controller away from it.
const skipReconcile = "argocd.argoproj.io/skip-reconcile"

const (
	// workers is how many apps are reconciled at once, beside as many urgent ones.
	workers = 8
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
	// credentials is nil in a controller that never leads.
	credentials *credentials.Watcher
	// refreshElsewhere is nil in a process that is no hub.
	refreshElsewhere func(*argo.Application)

	// stacks is nil in a process that runs none.
	stacks Stacks
	// queue is nil in a controller that never leads.
	queue   *fair.Queue[types.NamespacedName]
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
		states: map[types.NamespacedName]*state{}, contenders: map[types.NamespacedName]bool{},
	}
	c.queue = c.newQueue()
	c.dependents.naming = map[types.NamespacedName]map[types.NamespacedName]bool{}
	c.destinations = newDestinations(c)
	c.polled.Store(&time.Time{})
	c.listen()
	return c
}

// newQueue returns a queue in which the apps of one repository and cluster are a flow.
func (c *Controller) newQueue() *fair.Queue[types.NamespacedName] {
	return &fair.Queue[types.NamespacedName]{Slots: workers, Patience: slotPatience, Flow: func(key types.NamespacedName) string {
		app := c.app(key)
		if app == nil || len(app.Spec.AllSources()) == 0 {
			return ""
		}
		return app.Spec.AllSources()[0].RepoURL + " " + app.Spec.Destination.Server + app.Spec.Destination.Name
	}}
}

// Lead reconciles until ctx ends, and returns when the last reconcile has. It is called
// once for each term, with the plane ready.
func (c *Controller) Lead(ctx context.Context) {
	c.sources.Renderer.Warm()
	now := time.Now()
	c.polled.Store(&now)
	c.mu.Lock()
	// Another replica may have led since the last term.
	for _, st := range c.states {
		st.hold, st.holdLoaded, st.parked = nil, false, nil
		st.canaries, st.ailingSince = canaryState{}, time.Time{}
		st.standing.Store(nil)
	}
	c.mu.Unlock()
	c.destinations.begin(ctx)
	watchCredentials := c.beginCredentials()
	c.leading.Store(true)
	defer c.leading.Store(false)
	c.wakeAll(fair.Bulk, nil)
	// What the last leader has left half done goes first.
	c.wakeAll(fair.Prompt, func(app *argo.Application) bool { return app.Operation != nil || running(app) })

	var group sync.WaitGroup
	defer group.Wait()
	group.Go(func() { c.poll(ctx) })
	group.Go(func() { watchCredentials(ctx) })
	for turn := c.queue.Take(ctx); turn != nil; turn = c.queue.Take(ctx) {
		group.Go(func() {
			defer turn.Done()
			c.work(ctx, turn)
		})
	}
}

// Reconciles reports whether an app is this process's to reconcile, while it leads.
func (c *Controller) Reconciles(app *argo.Application) bool {
	return !c.elsewhere(app) && !c.ignores(app)
}

func (c *Controller) ignores(app *argo.Application) bool {
	return !c.plane.Apps.Covers(app.Namespace) || Skipped(app) || clusterSkipped(app, c.plane.Current())
}

func (c *Controller) work(ctx context.Context, turn *fair.Turn[types.NamespacedName]) {
	key, st := turn.Key, c.stateOf(turn.Key)
	st.turn = turn
	after, err := c.reconcileSafely(ctx, key, st)
	switch st.turn = nil; {
	case ctx.Err() != nil:
		return
	case errors.Is(err, errStale):
		// The newer Application is on its way through the watch, or was read already.
		after = time.Millisecond
	case err != nil:
		c.log.Error("reconcile failed", "app", key.String(), "error", err)
		st.failures++
		after = worker.Backoff(time.Second, st.failures-1, time.Minute)
	default:
		st.failures = 0
	}
	if after > 0 {
		class := fair.Prompt
		if st.blind > 0 || st.failures > 0 {
			// A repository that is away may have thousands of apps.
			class = fair.Bulk
		}
		c.queue.AddAfter(class, key, after)
	}
}

// reconcileSafely keeps a fault that one app's input triggers from stopping all the others.
func (c *Controller) reconcileSafely(ctx context.Context, key types.NamespacedName, st *state) (after time.Duration, err error) {
	defer worker.Recover(&err)
	return c.reconcile(ctx, key, st)
}

func (c *Controller) instance(app *argo.Application) string {
	return manifest.InstanceName(app.Namespace, app.Name, c.plane.Namespace)
}

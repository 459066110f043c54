// Package stack is the controller of Stacks. It never runs a program itself: each preview and update is a Job, and
// all progress is in the Stack's status, so that any process can take it up. A command does the same through a Proposal.
package stack

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/fair"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/source"
	"github.com/moorcd/moor/internal/worker"
)

const workers = 4

// Controller reconciles the Stacks of a control plane.
type Controller struct {
	plane   *control.Plane
	apps    *application.Controller
	visitor *application.Visitor
	// runnerImage is Moor's own. If it is empty, the users' images must have the program.
	runnerImage string
	log         *slog.Logger
	queue       *fair.Queue[types.NamespacedName]
	leading     atomic.Bool

	mu     sync.Mutex
	states map[types.NamespacedName]*state
}

// state is what a term remembers of a stack. Losing it costs a look at Git.
type state struct {
	// asked is how fresh its view of Git should be. looked was stored with a view that was as fresh as asOf. The controller's lock guards these.
	asked, asOf time.Time
	looked      *moor.Stack

	// seen is what the inputs were when they were last read, and wantedSince when they first were that.
	seen        sighting
	wantedSince time.Time
	failures    int
}

// New returns a controller that has made no request yet. It must be made before the plane runs.
func New(plane *control.Plane, apps *application.Controller, visitor *application.Visitor, runnerImage string, log *slog.Logger) *Controller {
	c := &Controller{
		plane: plane, apps: apps, visitor: visitor, runnerImage: runnerImage, log: log, states: map[types.NamespacedName]*state{},
		queue: &fair.Queue[types.NamespacedName]{Slots: workers, Patience: time.Second},
	}
	apps.UseStacks(c)
	plane.Stacks.OnChange(c.stackChanged)
	plane.OnChange(func(*control.Snapshot) { c.wakeAll() })
	plane.OnPolicyChange(c.wakeAll)
	plane.OnProjectChange(func(func(string) bool) { c.wakeAll() })
	plane.OnRestoreHold(func(before, after *guard.Hold) {
		if before == nil && after != nil || before != nil && (after == nil || before.ID != after.ID || before.Pending != after.Pending) {
			c.wakeAll()
		}
	})
	return c
}

// stackChanged passes over the controller's own writes, after which it knows itself when to go on.
func (c *Controller) stackChanged(before, after *moor.Stack) {
	switch key := manifest.NameOf(cmp.Or(after, before)); {
	case after == nil:
		// Another may have waited to take its place.
		c.Wake(key)
		c.wakeAll()
	case before == nil, before.UID != after.UID, before.Generation != after.Generation, !maps.Equal(before.Annotations, after.Annotations),
		after.Status.Approval != nil && !reflect.DeepEqual(before.Status.Approval, after.Status.Approval):
		c.Looked(key, time.Now())
	}
}

// Wake implements application.Stacks.
func (c *Controller) Wake(key types.NamespacedName) { c.queue.Add(fair.Prompt, key) }

func (c *Controller) wakeAll() {
	for _, stack := range c.plane.Stacks.List() {
		c.queue.Add(fair.Bulk, manifest.NameOf(stack))
	}
}

// Looked implements application.Stacks.
func (c *Controller) Looked(key types.NamespacedName, since time.Time) *moor.Stack {
	c.mu.Lock()
	defer c.mu.Unlock()
	st := c.stateOf(key)
	if !st.asOf.Before(since) {
		return st.looked
	}
	if st.asked.Before(since) {
		st.asked = since
		c.Wake(key)
	}
	return nil
}

// stateOf is called with the lock held.
func (c *Controller) stateOf(key types.NamespacedName) *state {
	if c.states[key] == nil {
		c.states[key] = &state{}
	}
	return c.states[key]
}

// Pushed has the stacks that follow what was pushed look at Git.
func (c *Controller) Pushed(_ context.Context, push source.Push) error {
	for _, stack := range c.plane.Stacks.List() {
		if !push.Concerns(stack.Spec.Source.RepoURL, stack.Spec.Source.TargetRevision) {
			continue
		} else if !c.leading.Load() {
			return control.ErrStandby
		}
		c.Looked(manifest.NameOf(stack), time.Now())
	}
	return nil
}

// Missed has all stacks look at Git.
func (c *Controller) Missed() {
	now := time.Now()
	for _, stack := range c.plane.Stacks.List() {
		c.Looked(manifest.NameOf(stack), now)
	}
}

// Lead reconciles until ctx ends, and returns when the last reconcile has. Jobs go on without it.
func (c *Controller) Lead(ctx context.Context) {
	c.mu.Lock()
	// Another replica may have led since the last term.
	clear(c.states)
	c.mu.Unlock()
	c.leading.Store(true)
	defer c.leading.Store(false)
	c.Missed()
	var group sync.WaitGroup
	defer group.Wait()
	for turn := c.queue.Take(ctx); turn != nil; turn = c.queue.Take(ctx) {
		group.Go(func() {
			defer turn.Done()
			turn.Aside(func() { c.work(ctx, turn.Key) })
		})
	}
}

func (c *Controller) work(ctx context.Context, key types.NamespacedName) {
	c.mu.Lock()
	r := &reconcile{c: c, ctx: ctx, st: c.stateOf(key), began: time.Now()}
	r.asOf = r.st.asked
	c.mu.Unlock()

	switch err := r.safely(key); {
	case ctx.Err() != nil:
		return
	case errors.Is(err, errStale):
		r.again(time.Millisecond)
	case err != nil:
		c.log.Error("reconcile failed", "stack", key.String(), "error", err)
		r.st.failures++
		r.again(worker.Backoff(time.Second, r.st.failures-1, time.Minute))
	case r.stored == nil:
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.plane.Stacks.Get(key) == nil {
			delete(c.states, key)
		}
		return
	default:
		r.st.failures = 0
		r.publish()
	}
	if r.after > 0 {
		c.queue.AddAfter(fair.Prompt, key, r.after)
	}
}

// safely keeps a fault that one stack's input triggers from stopping all the others.
func (r *reconcile) safely(key types.NamespacedName) (err error) {
	defer worker.Recover(&err)
	return r.run(key)
}

// publish makes the outcome of a reconcile known to those that wait for the stack.
func (r *reconcile) publish() {
	r.c.mu.Lock()
	st := r.st
	news := st.looked == nil || st.looked.ResourceVersion != r.stored.ResourceVersion || !st.asOf.Equal(r.asOf)
	st.looked, st.asOf = r.stored, r.asOf
	if st.asked.Before(r.asOf) {
		st.asked = r.asOf
	}
	r.c.mu.Unlock()
	if news {
		r.c.apps.StackLooked(r.stored)
	}
}

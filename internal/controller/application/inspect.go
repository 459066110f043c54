package application

import (
	"cmp"
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/fair"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/manifest"
)

// Inspection is what the first reconcile of an app would find, and begin.
type Inspection struct {
	// Stored is the app as it is, and Status what the controller would make of its status.
	Stored *argo.Application
	Status argo.ApplicationStatus
	// Skipped says that the controller would leave the app alone.
	Skipped bool
	// Rendered says that the app's sources gave its objects. Err is why there is no preview.
	Rendered bool
	Err      error
	// Unreachable says that the cause lies with the app's cluster.
	Unreachable bool
	// Operation is the sync that would run at once: an automatic one, or one that is under way or asked for.
	Operation *argo.Operation
	// Preview is of a full sync that prunes, whatever the app's policy. It is empty for an app that is being deleted.
	pipeline.Preview
}

// Inspect looks at every app as a new leader would, and writes nothing. It calls found
// for each, from several goroutines. The plane must be ready, and no term may be running.
func (c *Controller) Inspect(ctx context.Context, found func(*Inspection)) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	c.destinations.begin(ctx)
	apps, queue := map[types.NamespacedName]*argo.Application{}, c.newQueue()
	for _, app := range c.plane.Apps.List() {
		if c.elsewhere(app) {
			continue
		}
		apps[manifest.NameOf(app)] = app
		queue.Add(fair.Bulk, manifest.NameOf(app))
		// A state asks for a fetch that is newer than itself. Made now, all can share one.
		c.stateOf(manifest.NameOf(app))
	}
	began := time.Now()
	var group sync.WaitGroup
	defer group.Wait()
	for range apps {
		turn := queue.Take(context.WithoutCancel(ctx))
		group.Go(func() {
			defer turn.Done()
			c.stateOf(turn.Key).turn = turn
			found(c.inspect(ctx, apps[turn.Key], began))
		})
	}
}

func (c *Controller) inspect(ctx context.Context, app *argo.Application, began time.Time) *Inspection {
	in := &Inspection{Stored: app, Skipped: !c.Reconciles(app)}
	if in.Skipped || app.DeletionTimestamp != nil {
		return in
	}
	r := c.newRun(ctx, c.stateOf(manifest.NameOf(app)), app)
	unswept := r.awaitSweep(began)
	r.look(false)
	r.report()
	r.choose()
	r.report()
	in.Status, in.Operation = *r.app.Status.DeepCopy(), r.app.Operation
	if in.Rendered, in.Err = r.view.desired != nil, cmp.Or(r.view.err, unswept); in.Err == nil {
		in.Preview, in.Err = r.preview()
	}
	in.Unreachable = in.Err != nil && r.pass != nil && r.pass.Destination.Cluster.Reachable() != nil
	return in
}

// awaitSweep is takeSweep for a run that cannot come back later.
func (r *run) awaitSweep(since time.Time) error {
	if r.pass == nil {
		return nil
	}
	r.attach()
	sweep, err := r.pass.Sweep(r.ctx, since)
	if r.st.setSweepSince(time.Time{}); err == nil {
		r.st.swept = sweep.Kinds(r.pass.Instance)
	}
	return err
}

// preview plans a full sync of the view, with pruning. It leaves the run's app fit for nothing else.
func (r *run) preview() (pipeline.Preview, error) {
	r.app.Operation = &argo.Operation{
		Sync:        &argo.SyncOperation{Prune: true, DryRun: true, SyncOptions: argo.SyncOptions(r.pass.SyncOptions())},
		InitiatedBy: argo.OperationInitiator{Automated: automated(r.app) != nil},
	}
	r.begin()
	r.pinned = r.view.desired
	e, err := r.execution()
	if err == nil {
		err = r.follow()
	}
	if err != nil {
		return pipeline.Preview{}, err
	}
	return r.pass.Preview(r.ctx, *e)
}

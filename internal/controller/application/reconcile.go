package application

import (
	"context"
	"errors"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/credentials"
	"github.com/moorcd/moor/internal/controller/fair"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
	"github.com/moorcd/moor/internal/worker"
)

// run is one reconcile of one app.
type run struct {
	c   *Controller
	ctx context.Context
	st  *state
	// stored is the app as the API server has it, and app the copy that becomes the next version.
	stored, app *argo.Application
	// pass is nil if the app's project or destination cannot be found; invalid then says why.
	pass    *pipeline.Pass
	invalid error
	// attempt knows whether what has failed did so since a change of its credentials. It is nil in a visit.
	attempt *credentials.Attempt
	// additions are the app's switches. If they are not valid, rendering says so.
	additions pipeline.Additions
	// view is the latest comparison with Git.
	view view
	// pinned is what the running operation syncs.
	pinned *pipeline.Desired
	// executed is its attempt, as far as this reconcile has taken it. held says that it waits for a person or a window.
	executed *pipeline.Execution
	held     bool
	// canaries are the app's runs, once they have been read.
	canaries *moor.CanaryRuns
	// rollback is the pin that keeps automatic syncs off, or nil.
	rollback *moor.Pin
	// restore is the hold of the last restore, or nil, as it was at began. sparing says that it keeps a person's sync from pruning.
	restore *guard.Hold
	began   time.Time
	sparing bool
	// refreshed says that the refresh annotation has been acted on.
	refreshed bool
	// notice is a SyncError or DeletionError to report, and warning a RollbackWarning.
	notice, warning *argo.ApplicationCondition
	// barred is why an automatic sync has not begun.
	barred string
	// asOf is how fresh the view of Git must be.
	asOf time.Time
	// after is when to look again even if nothing happens.
	after time.Duration
}

// reconcile brings one app a step further. It never waits for the cluster: it
// returns, and a watch event or the returned delay brings it back.
func (c *Controller) reconcile(ctx context.Context, key types.NamespacedName, st *state) (time.Duration, error) {
	if st.parked != nil {
		return c.resume(ctx, st)
	}
	watched := c.app(key)
	gone := watched == nil || c.elsewhere(watched)
	if st.latest != nil && (gone || watched.UID != st.latest.UID) {
		c.forget(ctx, st)
	}
	if gone {
		c.drop(key)
		return 0, nil
	}
	stored := st.newest(watched)
	if !c.Reconciles(stored) {
		return 0, nil
	}
	defer func(began time.Time) {
		c.plane.Metrics.Reconciled(key.Namespace, serverOf(stored, c.plane.Current()), time.Since(began))
	}(time.Now())
	r := c.newRun(ctx, st, stored)
	err := r.confirm(time.Time{})
	switch {
	case err != nil:
	case r.restore != nil && r.restore.Pending != "":
		err = r.markPending()
	case stored.DeletionTimestamp != nil:
		err = r.finalize()
	default:
		err = r.converge()
	}
	if apierrors.IsNotFound(err) && c.app(key) == nil {
		return 0, nil
	}
	return r.after, err
}

func (c *Controller) newRun(ctx context.Context, st *state, stored *argo.Application) *run {
	r := &run{c: c, ctx: ctx, st: st, stored: stored, app: stored.DeepCopy(), restore: c.plane.RestoreHold()}
	if refreshOf(stored) != "" || stored.Operation != nil && !running(stored) {
		st.ask(time.Now(), true)
	}
	if !st.failingSince.IsZero() && !st.retryAt.After(time.Now()) {
		// The apps of one repository retry at about the same time, and share the attempt.
		st.refetch = later(st.refetch, st.retryAt.Add(-worker.Backoff(time.Second/2, st.blind, 30*time.Second)))
	}
	if !st.pinFailed.IsZero() && time.Since(st.pinFailed) >= time.Second {
		// The stores repeat a failure to whoever asks for nothing fresher.
		st.refetch, st.pinFailed = later(st.refetch, st.pinFailed), time.Time{}
	}
	asked, rediscover, _ := st.wishes()
	polled := *c.polled.Load()
	r.asOf = later(later(asked, st.refetch), polled)
	current := c.plane.Current()
	r.attempt = c.credentials.Attempt(current)
	subject, err := c.subjectUnder(current, stored, &c.stateOf(manifest.NameOf(stored)).memo)
	if r.began, r.invalid = time.Now(), err; err == nil {
		if r.attempt != nil {
			subject.Trials = r.attempt
		}
		subject.Restored = r.restored()
		r.additions, _ = subject.Additions()
		r.pass = &pipeline.Pass{
			Subject: subject, Sources: c.sources, Peers: peers{c},
			FetchedSince: r.asOf, CatalogSince: later(rediscover, polled),
		}
		if st.turn != nil {
			r.pass.Wait = st.turn.Aside
		}
	}
	return r
}

func running(app *argo.Application) bool {
	return app.Status.OperationState != nil && !app.Status.OperationState.Phase.Completed()
}

// converge compares an app, carries on or starts its operation, and stores the outcome.
func (r *run) converge() error {
	r.dropForeignHistory()
	r.look(refreshOf(r.stored) == string(argo.RefreshTypeHard))
	r.announceOutputs()
	if err := r.void(); err != nil {
		return err
	}
	if err := r.loadPin(); err != nil {
		return err
	}
	if r.refreshed = refreshOf(r.stored) != ""; r.refreshed {
		delete(r.app.Annotations, argo.AnnotationKeyRefresh)
	}
	r.report()
	r.keepHookFinalizers()
	if err := r.weigh(); err != nil {
		return err
	}
	backoffs := r.st.heals.clone()
	r.choose()
	wrote, err := false, error(nil)
	if r.app.Operation != nil || running(r.app) {
		wrote, err = r.operate()
	}
	if errors.Is(err, errStale) && !running(r.stored) {
		// The heal was never begun.
		r.st.heals = backoffs
	}
	if err != nil {
		return err
	}
	if wrote {
		r.compare()
	}
	if err := r.tendCanaries(); err != nil {
		return err
	}
	r.report()
	if err := r.watchHealth(wrote); err != nil {
		return err
	}
	if wrote && r.park() {
		return nil
	}
	return r.conclude()
}

// conclude stores the outcome of a reconcile.
func (r *run) conclude() error {
	if r.canWait() {
		r.c.wake(fair.Idle, manifest.NameOf(r.app))
	} else if err := r.save(false); err != nil {
		return err
	}
	r.publish()
	if r.view.items != nil {
		r.st.memo.Collect()
	}
	if r.view.current() && r.app.Operation == nil && r.app.Status.Sync.Status == argo.SyncStatusCodeSynced {
		r.pass.Shed(r.view.desired)
	}
	return r.tidy()
}

// choose starts an automatic sync, or displaces one, if the policy asks for it.
func (r *run) choose() {
	v := &r.view
	if !v.current() {
		return
	}
	switch {
	case r.rollback != nil:
	case running(r.app):
		r.displace()
	case r.app.Operation == nil:
		d := r.unlessBarred(func(backoffs *heals) autoSync {
			return decide(r.forDecision(), v.desired, v.items, backoffs, time.Now())
		})
		r.app.Operation = d.operation
		r.again(d.wait)
		if d.refusal != "" {
			r.notice = &argo.ApplicationCondition{Type: argo.ApplicationConditionSyncError, Message: d.refusal}
		}
	}
}

// again asks for another reconcile after a delay, unless one is due sooner.
func (r *run) again(delay time.Duration) {
	if delay > 0 && (r.after == 0 || delay < r.after) {
		r.after = delay
	}
}

func (r *run) againAt(t time.Time) { r.again(max(time.Until(t), time.Millisecond)) }

// tidy does what is left when an operation has ended: it lets go of hooks, and
// deletes the configuration that old pods no longer need.
func (r *run) tidy() error {
	if running(r.app) || !r.view.current() {
		return nil
	}
	items := r.view.items
	if _, err := r.pass.CleanUp(r.ctx, plan.Cleanup(items, "", plan.Abandoned), items); err != nil {
		return err
	}
	// What Git has dropped may be what a rollback has put back.
	if r.rollback != nil || !slices.ContainsFunc(items, (*plan.Item).Deferred) || r.closed(false, time.Time{}) != "" {
		return nil
	}
	if err := r.confirmAfresh(); err != nil {
		return err
	}
	waiting, spared, err := r.pass.PruneOverdue(r.ctx, items, r.policyOptions())
	if spared != r.st.spared {
		// The status has been stored already.
		r.st.spared = spared
		r.again(time.Millisecond)
	}
	if waiting {
		// Pods are not watched.
		r.again(15 * time.Second)
	}
	return err
}

// forget lets go of an app that is gone, or has gone to an agent. A hook that it left running would be held by its finalizer for ever.
func (c *Controller) forget(ctx context.Context, st *state) {
	app := st.latest
	if running(app) || listsCanary(app) {
		if r := c.newRun(ctx, st, app); r.pass != nil {
			if err := errors.Join(r.cleanUp("", plan.Abandoned), r.sweepCanaries()); err != nil {
				c.log.Error("cannot let go of the hooks and canaries of a deleted app", "app", manifest.NameOf(app).String(), "error", err)
			}
		}
	}
	c.destinations.forget(c.instance(app))
	c.mu.Lock()
	delete(c.contenders, manifest.NameOf(app))
	c.mu.Unlock()
	c.sources.Forget(c.instance(app))
	c.plane.Metrics.Forget(manifest.NameOf(app))
	c.wakeContenders(manifest.NameOf(app))
	c.wakeReaders(manifest.NameOf(app))
	st.latest, st.swept, st.heals, st.hold, st.holdLoaded, st.fetched = nil, nil, nil, nil, false, time.Time{}
	st.wantedSince, st.outputs, st.lifted = time.Time{}, nil, ""
	st.marked, st.weighedFor, st.canaries, st.ailingSince = "", "", canaryState{}, time.Time{}
	st.standing.Store(nil)
	st.memo.Reset()
}

// drop frees the state of an app that does not exist or is an agent's, unless it has just appeared again.
func (c *Controller) drop(key types.NamespacedName) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if app := c.app(key); app == nil || c.elsewhere(app) {
		delete(c.states, key)
	}
}

func (r *run) self() manifest.Key {
	return manifest.Key{Group: manifest.ApplicationKind.Group, Kind: manifest.ApplicationKind.Kind, Namespace: r.app.Namespace, Name: r.app.Name}
}

package application

import (
	"context"
	"errors"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/fair"
	"github.com/moorcd/moor/internal/manifest"
)

// A write of an Application costs the API server as much as the apply of several small objects. These are the two that are put off.

// healthPatience is how long, in a mass sync, the end of an operation waits to be stored together with the health that follows.
const healthPatience = 2 * time.Second

// canWait reports whether all that is new is the commit at which a Synced app was compared, and nobody waits for that.
// A commit to a monorepo does that to every other app, and each write costs the API server more than a small sync.
func (r *run) canWait() bool {
	was, next := r.stored.Status.Sync, *r.app
	if is := next.Status.Sync; is.Status != argo.SyncStatusCodeSynced || is.Revision == was.Revision && slices.Equal(is.Revisions, was.Revisions) {
		return false
	}
	if r.st.turn == nil || r.st.turn.Class == fair.Idle || r.st.again || len(r.c.dependents.of(manifest.NameOf(r.app), true)) > 0 {
		return false
	}
	next.Status = trimmed(next.Status, statusBudget)
	next.Status.Sync.Revision, next.Status.Sync.Revisions = was.Revision, was.Revisions
	return len(changes(r.stored, &next)) == 0
}

// park puts off the write that ends a sync, if other apps are waiting and the next write is likely to follow at once.
// Should the process die meanwhile, the next leader ends the operation, as after a death just before any write.
func (r *run) park() bool {
	state := r.app.Status.OperationState
	if r.st.turn == nil || r.st.turn.Class == fair.Urgent || !state.Phase.Successful() || r.app.Operation != nil || !r.progressing() ||
		r.c.queue.Waiting(fair.Bulk) == 0 || len(r.c.dependents.of(manifest.NameOf(r.app), true)) > 0 {
		return false
	}
	r.st.parked, r.st.parkedUntil = r, time.Now().Add(healthPatience)
	r.again(healthPatience)
	return true
}

func (r *run) progressing() bool { return r.app.Status.Health.Status == argo.HealthStatusProgressing }

// resume carries a parked reconcile on, and ends it unless there is still cause to wait.
func (c *Controller) resume(ctx context.Context, st *state) (time.Duration, error) {
	r := st.parked
	st.parked, r.ctx, r.after, r.pass.Wait = nil, ctx, 0, st.turn.Aside
	r.compare()
	r.report()
	watched := c.app(manifest.NameOf(r.app))
	undisturbed := watched != nil && !newer(watched.ResourceVersion, r.stored.ResourceVersion) && st.turn.Class != fair.Urgent
	if left := time.Until(st.parkedUntil); left > 0 && undisturbed && r.progressing() {
		st.parked = r
		return left, nil
	}
	// What has woken the app may be more than this reconcile knows of.
	defer c.wake(st.turn.Class, manifest.NameOf(r.app))
	if err := r.conclude(); !apierrors.IsNotFound(err) && !errors.Is(err, errStale) {
		return r.after, err
	}
	return 0, nil
}

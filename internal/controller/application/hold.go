package application

import (
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

// approve lists the deletions that wait in the app's companion object, and says which are approved.
func (r *run) approve(guarded []*plan.Step) (gate.Approval, error) {
	st := r.st
	if !st.holdLoaded {
		hold, err := r.c.plane.Hold(r.ctx, r.app)
		if err != nil {
			return gate.Approval{}, err
		}
		st.hold, st.holdLoaded = hold, true
	}
	// A list counts only for the operation or deletion that made it.
	hold := st.hold
	if hold != nil && hold.For != r.holdScope() {
		hold = nil
	}
	approval := gate.Approve(hold, guarded, r.stored.Annotations[manifest.DeletionApproved], time.Now())
	if approval.Hold != st.hold {
		approval.Hold.For = r.holdScope()
		if err := r.c.plane.SaveHold(r.ctx, r.app, approval.Hold); err != nil {
			return gate.Approval{}, err
		}
		st.hold = approval.Hold
	}
	return approval, nil
}

func (r *run) holdScope() string { return holdScope(r.app) }

// holdScope names what an app's holds must be for to count.
func holdScope(app *argo.Application) string {
	if running(app) {
		return recordOf(app.Status.OperationState).id
	}
	return deletionAttempt
}

// releaseHold empties the list when its operation has ended. It is void by then, so a failure is only untidy.
func (r *run) releaseHold() {
	if r.st.hold == nil || r.st.hold.For != recordOf(r.app.Status.OperationState).id {
		return
	}
	if err := r.c.plane.SaveHold(r.ctx, r.app, nil); err != nil {
		r.c.log.Warn("cannot clear the list of held deletions", "app", manifest.NameOf(r.app).String(), "error", err)
	}
	r.st.hold = nil
}

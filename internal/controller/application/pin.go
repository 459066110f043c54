package application

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/source/git"
)

// Only the controller makes a pin: it stores it before the rollback begins, and notes it in the record of the operation.
// So whoever sees that operation knows of the pin, however far the watch of ApplicationStates lags.

// conditionPinned is given to an app that a rollback keeps from syncing by itself.
const conditionPinned = "Pinned"

// loadPin finds the pin that is in force, and lifts it if the app has new output.
func (r *run) loadPin() error {
	pin := r.c.plane.State(r.stored).Pin
	if noted := recordOf(r.stored.Status.OperationState).pin; noted != "" && noted != r.st.lifted && (pin == nil || pin.For != noted) {
		state, err := r.c.plane.ReadState(r.ctx, r.stored)
		if err != nil {
			return err
		}
		if pin = state.Pin; pin == nil {
			r.st.lifted = noted
		}
	}
	if pin == nil || pin.For == r.st.lifted {
		return nil
	}
	if r.rollback = pin; r.view.current() && !r.pinStays() && r.outgrown(pin.From) {
		return r.liftPin("the app has new output at " + strings.Join(r.view.desired.Revisions, ", "))
	}
	return nil
}

// outgrown reports whether a new commit or spec has changed the app's output. Other output
// from the same inputs is no news: a chart may make up a password at each render.
func (r *run) outgrown(from moor.Rendering) bool {
	desired := r.view.desired
	now := renderingOf(r.app, desired)
	switch {
	case now.Output == from.Output:
		return false
	case now.Spec != from.Spec || len(from.Revisions) != len(now.Revisions):
		return true
	case slices.Equal(now.Revisions, from.Revisions):
		return false
	}
	// If the commits since have touched nothing that the render read, the older one gives the very same result.
	question := digestOf([]moor.Rendering{from, now})
	if r.st.sameAsPinned == question {
		return false
	}
	older, err := r.pass.Desired(r.ctx, pipeline.Ask{Revisions: from.Revisions})
	switch {
	case err == nil && older.Digest == desired.Digest:
		r.st.sameAsPinned = question
		return false
	case errors.As(err, &pipeline.FetchError{}) && !errors.Is(err, git.ErrRevision) && desired.UsesHelm:
		// In doubt the pin stays.
		r.again(30 * time.Second)
		return false
	}
	return true
}

func renderingOf(app *argo.Application, desired *pipeline.Desired) moor.Rendering {
	return moor.Rendering{Revisions: desired.Revisions, Spec: specDigest(app, desired.Sources), Output: short(desired.Digest)}
}

func (r *run) liftPin(why string) error {
	pin, lifted := r.rollback, false
	err := r.c.plane.ChangeState(r.ctx, r.app, func(spec *moor.ApplicationStateSpec) {
		if lifted = spec.Pin != nil && spec.Pin.For == pin.For; lifted {
			spec.Pin = nil
		}
	})
	if err != nil {
		return err
	}
	if r.rollback, r.st.lifted = nil, pin.For; lifted {
		r.c.plane.Events.Record(manifest.ApplicationKind.WithVersion(argo.GroupVersion.Version), r.app, control.Event{Reason: "PinLifted", Message: "The pin is lifted: " + why})
	}
	return nil
}

// settlePin is called before an operation begins or, if it names a plan, before its first write. A rollback pins an app that syncs by itself, and any other full sync ends a pin.
func (r *run) settlePin() error {
	operation := r.app.Operation
	if !isFull(operation.Sync) {
		return nil
	}
	id, err := strconv.ParseInt(InfoOf(operation, InfoRollback), 10, 64)
	revisions := pipeline.RevisionsOf(argo.RevisionHistory{Revision: operation.Sync.Revision, Revisions: operation.Sync.Revisions})
	reason := InfoOf(operation, infoAutoRollback)
	switch rollsBack := err == nil && !r.isDesired(operation.Sync, revisions); {
	case !rollsBack && r.rollback != nil:
		return r.liftPin("the app is being synced")
	case !rollsBack, automated(r.app) == nil && r.rollback == nil && reason == "":
		return nil
	}
	pin := &moor.Pin{
		For: r.stored.ResourceVersion, HistoryID: id, Revisions: revisions,
		By: operation.InitiatedBy.Username, Reason: reason, At: *stampOf(time.Now()), From: r.rolledBackFrom(reason != ""),
	}
	if pin.For == r.st.lifted {
		// It was lifted before its operation was stored.
		r.st.lifted = ""
	}
	if err := r.c.plane.SavePin(r.ctx, r.app, pin); err != nil {
		return err
	}
	r.rollback = pin
	return nil
}

// isDesired reports whether a sync is to what the spec asks for anyway.
func (r *run) isDesired(sync *argo.SyncOperation, revisions []string) bool {
	sources := (&argo.ApplicationSpec{Source: sync.Source, Sources: sync.Sources}).AllSources()
	return r.view.current() && slices.Equal(revisions, r.view.desired.Revisions) && manifest.EqualJSON(sources, r.view.desired.Sources)
}

// rolledBackFrom returns what an automatic sync would bring back: what the spec renders or, if it does not now, what was last synced.
// An automatic rollback goes by the latter alone: a newer commit may be the fix.
func (r *run) rolledBackFrom(automatic bool) moor.Rendering {
	last := r.app.Status.OperationState
	switch {
	case r.view.desired != nil && (!automatic || attempted(r.app, last, r.view.desired)):
		return renderingOf(r.app, r.view.desired)
	case r.rollback != nil:
		return r.rollback.From
	case last != nil && !running(r.app) && manifest.PinnedRevisions(last) != nil:
		return moor.Rendering{Revisions: manifest.PinnedRevisions(last), Spec: specDigest(r.app, pinnedSources(last)), Output: recordOf(last).output}
	}
	from := moor.Rendering{Spec: specDigest(r.app, r.app.Spec.AllSources()), Output: appliedOutput(last)}
	if history := r.app.Status.History; len(history) > 0 {
		from.Revisions = pipeline.RevisionsOf(history[len(history)-1])
	}
	return from
}

func (r *run) pinConditions() []argo.ApplicationCondition {
	pin := r.rollback
	if pin == nil {
		return nil
	}
	by := ""
	if pin.By != "" {
		by = " by " + pin.By
	} else if pin.Reason != "" {
		by = ", which Moor made since " + pin.Reason
	}
	return []argo.ApplicationCondition{{Type: conditionPinned, Message: fmt.Sprintf(
		"The app is pinned by a rollback to %s (history %d)%s. It is neither synced nor healed automatically until a commit changes its output, or you run: moor app resume %s",
		strings.Join(pin.Revisions, ", "), pin.HistoryID, by, manifest.NameOf(r.app))}}
}

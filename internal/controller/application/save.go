package application

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/manifest"
)

// save stores the app, if it has changed or must be proved unchanged. A change
// by someone else is carried along where it cannot have mattered, and is errStale otherwise.
func (r *run) save(fence bool) error {
	for {
		next := *r.app
		next.Status = trimmed(r.app.Status, statusBudget)
		ops := changes(r.stored, &next)
		if len(ops) == 0 && !fence {
			return nil
		}
		if len(ops) > 0 && r.app.DeletionTimestamp == nil {
			// At rest nothing is written, so this is when the status last changed or a refresh was asked for.
			r.app.Status.ReconciledAt = stampOf(time.Now())
			next.Status.ReconciledAt = r.app.Status.ReconciledAt
			ops = changes(r.stored, &next)
		}
		written, err := r.c.store.patch(r.ctx, r.stored, ops)
		if err == nil {
			r.saved(written)
			return nil
		}
		// A patch that no longer fits the object is refused as invalid before its version is looked at.
		if !apierrors.IsConflict(err) && !apierrors.IsInvalid(err) {
			return fmt.Errorf("store the status: %w", err)
		}
		if err := r.rebase(err, fence); err != nil {
			return err
		}
	}
}

func (r *run) saved(written *argo.Application) {
	for _, h := range happenings(r.stored, written) {
		r.c.plane.Events.Record(manifest.ApplicationKind.WithVersion(argo.GroupVersion.Version), written, control.Event{Reason: h.reason, Message: h.message, Warning: h.warning})
	}
	r.count(r.stored, written)
	if r.refreshed {
		// Setting the annotation again while it is there leaves no trace, so a
		// commit made during this reconcile would wait for the next poll.
		r.st.refetch, r.refreshed = time.Now(), false
	}
	r.stored, r.st.latest = written, written
	if r.view.err == nil && r.view.items != nil {
		r.st.swept = nil
	}
}

func (r *run) rebase(cause error, fence bool) error {
	current, err := r.c.store.get(r.ctx, manifest.NameOf(r.stored))
	if err != nil {
		return fmt.Errorf("read the Application again: %w", err)
	}
	if current.ResourceVersion == r.stored.ResourceVersion {
		return fmt.Errorf("store the status: %w", cause)
	}
	old := r.stored
	if current.UID != old.UID {
		return errStale
	}
	r.st.latest = current
	sameIntent := reflect.DeepEqual(current.Spec, old.Spec) && (current.DeletionTimestamp == nil) == (old.DeletionTimestamp == nil) &&
		r.c.Reconciles(current)
	// The results of a wave that has run are stored whatever the spec says by now.
	keepResults := running(old) && !fence
	if !manifest.EqualJSON(current.Status, old.Status) || !manifest.EqualJSON(current.Operation, old.Operation) ||
		!slices.Equal(current.Finalizers, old.Finalizers) && (old.DeletionTimestamp != nil || !slices.Equal(old.Finalizers, r.app.Finalizers)) ||
		!sameIntent && !running(old) {
		return errStale
	}
	if slices.Equal(old.Finalizers, r.app.Finalizers) {
		r.app.Finalizers = current.Finalizers
	}
	if refreshOf(current) != refreshOf(old) {
		r.app.Annotations = current.Annotations
	}
	r.stored = current
	if !sameIntent && !keepResults {
		return errors.Join(r.save(false), errStale)
	}
	return nil
}

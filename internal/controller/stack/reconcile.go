package stack

import (
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/words"
)

// errStale says that the Stack has changed since it was read.
var errStale = errors.New("the Stack has changed")

// sharedPoll lets the stacks of one repository whose polls fall close together share a request.
const sharedPoll = 10 * time.Second

// reconcile is one look at one stack.
type reconcile struct {
	c   *Controller
	ctx context.Context
	st  *state
	// stored is the last version that is known to be, and nil if the stack is gone. status is what it should say.
	stored *moor.Stack
	status *moor.StackStatus
	// asOf is how fresh the view of Git is.
	began, asOf time.Time
	// after, if set, is when to look again.
	after time.Duration
}

// sighting is what the inputs were under some conditions.
type sighting struct {
	conditions                conditions
	digest, revision, program string
}

type conditions struct {
	uid        types.UID
	generation int64
	asOf       time.Time
	upstream   string
	project    *argo.AppProject
}

func (r *reconcile) again(after time.Duration) {
	if after = max(after, time.Millisecond); r.after == 0 || after < r.after {
		r.after = after
	}
}

func (r *reconcile) run(key types.NamespacedName) error {
	stores := r.c.plane.Stores
	if !r.c.plane.Stacks.Covers(key.Namespace) {
		return nil
	}
	stack, err := stores.Stacks.Get(r.ctx, key)
	if apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return err
	}
	if held := slices.Contains(stack.Finalizers, moor.StackFinalizer); !held && stack.DeletionTimestamp != nil {
		return nil
	} else if !held {
		if stack, err = stores.Stacks.SetFinalizers(r.ctx, stack, append(stack.Finalizers, moor.StackFinalizer)); err != nil {
			return staleOr(err)
		}
	}
	r.stored, r.status = stack, stack.Status.DeepCopy()
	if interval := r.c.plane.Settings().Reconciliation; interval > 0 {
		if time.Since(r.asOf) >= interval {
			r.asOf = r.began.Add(-min(sharedPoll, interval/2))
		}
		r.again(time.Until(r.asOf.Add(interval)))
	}
	if noteRestore(r.status, restoreOf(stack, r.c.plane.RestoreHold())) {
		r.announce("RestoreNoticed", "A restore has voided its plan and any approval", true)
	}
	if err := r.advance(); err != nil || r.stored == nil {
		return err
	}
	return r.save()
}

func staleOr(err error) error {
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return errStale
	}
	return err
}

// advance goes as far as it can without waiting. What is wrong with the stack goes into its status, and is no error.
func (r *reconcile) advance() error {
	if r.status.Run != nil {
		if err := r.follow(); err != nil || r.status.Run != nil {
			return err
		}
	}
	if err := r.tidy(); err != nil {
		return err
	}
	if r.stored.DeletionTimestamp != nil && r.stored.Spec.DeletionPolicy != moor.DeletionDestroy {
		r.announce("ResourcesRetained", "The Stack is deleted, and its resources stay", false)
		return r.release()
	}
	// The Stack was read afresh, so a new spec may be here before the event that asks for a new look at Git.
	if r.status.Refreshed != r.stored.Annotations[moor.StackRefresh] || r.status.ObservedGeneration != r.stored.Generation {
		r.asOf = r.began
	}
	if due := noteDrift(r.stored, r.status, time.Now()); !due.IsZero() {
		r.again(time.Until(due))
	}
	s, err := r.open(r.stored.Spec.Runner.Namespace)
	if err != nil {
		return r.blocked(err)
	}
	defer s.close()
	return r.decide(s)
}

func (r *reconcile) open(namespace string) (*subject, error) {
	s, err := open(r.ctx, r.c.plane, r.c.visitor, r.stored, namespace)
	if err == nil {
		s.FetchedSince = r.asOf
	}
	return s, err
}

// sight says what the inputs are. It reads them only if they may have changed.
func (r *reconcile) sight(s *subject) (sighting, error) {
	now := conditions{r.stored.UID, r.stored.Generation, r.asOf, upstream(r.c.plane, r.stored), s.Project}
	if r.st.seen.conditions == now {
		return r.st.seen, nil
	}
	in, err := s.read(r.ctx, "")
	if err != nil && r.stored.DeletionTimestamp != nil && r.status.Revision != "" {
		// The commit that deletes a Stack often deletes its program too, or its branch goes.
		in, err = s.read(r.ctx, r.status.Revision)
	}
	if err != nil {
		return sighting{}, err
	}
	if in.digest != r.st.seen.digest {
		r.st.wantedSince = time.Now()
	}
	r.st.seen = sighting{now, in.digest, in.revision, words.Shorten(in.order.ProjectName(), maxOutputBytes)}
	return r.st.seen, nil
}

// blocked shows why nothing can be said of the stack, and tries again in a while.
func (r *reconcile) blocked(err error) error {
	if r.ctx.Err() != nil {
		return err
	}
	health := argo.HealthStatusDegraded
	if errors.As(err, &pipeline.FetchError{}) && r.status.Health == argo.HealthStatusHealthy && r.status.ObservedGeneration == r.stored.Generation {
		// A Git host that is away does the resources no harm.
		health = argo.HealthStatusHealthy
	}
	r.show(moor.StackFailed, argo.SyncStatusCodeUnknown, health, err.Error())
	r.again(30 * time.Second)
	return nil
}

// save stores the status, if the Stack is still the version that it was worked out from.
func (r *reconcile) save() error {
	finish(r.status, r.stored.Generation)
	if equality.Semantic.DeepEqual(&r.stored.Status, r.status) {
		return nil
	}
	before := r.stored.Status
	stored, err := r.c.plane.Stores.Stacks.ChangeStatus(r.ctx, manifest.NameOf(r.stored), func(stack *moor.Stack) error {
		if stack.ResourceVersion != r.stored.ResourceVersion {
			return errStale
		}
		stack.Status = *r.status
		return nil
	})
	if err != nil {
		return staleOr(err)
	}
	r.stored, r.status = stored, stored.Status.DeepCopy()
	if phase := r.status.Phase; phase != before.Phase && (phase == moor.StackNeedsApproval || phase == moor.StackDenied || phase == moor.StackFailed) {
		r.announce(string(phase), r.status.Message, phase != moor.StackNeedsApproval)
	}
	return nil
}

func (r *reconcile) announce(reason, message string, warning bool) {
	r.c.plane.Events.Record(moor.GroupVersion.WithKind("Stack"), r.stored, control.Event{Reason: reason, Message: message, Warning: warning})
}

// release lets a deleted Stack go.
func (r *reconcile) release() error {
	if err := r.c.plane.DropStackRecord(r.ctx, r.stored); err != nil {
		return err
	}
	rest := slices.DeleteFunc(slices.Clone(r.stored.Finalizers), func(name string) bool { return name == moor.StackFinalizer })
	if _, err := r.c.plane.Stores.Stacks.SetFinalizers(r.ctx, r.stored, rest); err != nil {
		return staleOr(err)
	}
	r.stored = nil
	return nil
}

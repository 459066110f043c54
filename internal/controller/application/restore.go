package application

import (
	"cmp"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/fair"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

const (
	// conditionRestore is given to an app that is held after a restore.
	conditionRestore = "RestoreHold"
	// bulkTrust is for how long one comparison with the witness serves the apps of a mass sync that were waiting before it.
	bulkTrust = 250 * time.Millisecond

	voided = "voided: it was found after a restore of etcd, and may have run before"
)

func guardKey(app *argo.Application) guard.Key { return guard.KeyOf(guard.App, app) }

// restored says why a restore holds the app, or "".
func (r *run) restored() string { return r.restore.Reason(guardKey(r.app)) }

// confirm makes sure that nothing which the run has read is from after a restore that it does not know of.
func (r *run) confirm(since time.Time) error {
	if err := r.c.plane.Confirm(r.ctx, since); err != nil {
		return err
	}
	if r.c.plane.RestoreHold().Alters(r.restore, guardKey(r.app)) {
		return errStale
	}
	return nil
}

// confirmAfresh is confirm for what is about to begin. It costs a request, which all who wait share.
func (r *run) confirmAfresh() error {
	if r.st.turn != nil && r.st.turn.Class == fair.Bulk {
		return r.confirm(later(r.began.Add(-bulkTrust), r.asOf))
	}
	return r.confirm(r.began)
}

// fence stores the app before a wave.
func (r *run) fence() error {
	if err := r.confirm(time.Time{}); err != nil {
		return err
	}
	return r.save(true)
}

func restoreConditions(reason string) []argo.ApplicationCondition {
	if reason == "" {
		return nil
	}
	return []argo.ApplicationCondition{{Type: conditionRestore, Message: "The app is " + reason}}
}

// markPending is all that is done for an app while a hold has no findings. The watch may show what etcd no longer has.
func (r *run) markPending() error {
	c, ctx, st, reason := r.c, r.ctx, r.st, r.restored()
	mark := r.restore.ID + reason
	if st.marked == mark {
		return nil
	}
	app, err := c.store.get(ctx, manifest.NameOf(r.app))
	if err == nil {
		next, before := *app, app.Status.Conditions
		others := slices.DeleteFunc(slices.Clone(before), func(c argo.ApplicationCondition) bool { return c.Type == conditionRestore })
		next.Status.Conditions = stamp(append(others, restoreConditions(reason)...), before, time.Now())
		if ops := changes(app, &next); len(ops) > 0 {
			_, err = c.store.patch(ctx, app, ops)
		}
	}
	if err != nil && !apierrors.IsNotFound(err) {
		return err
	}
	st.marked = mark
	return nil
}

// void ends the operation that the app had when a restore was found, and stores that.
func (r *run) void() error {
	key := guardKey(r.app)
	if f := r.restore.Finding(key); f == nil || f.Operation != string(r.app.UID) || r.st.voidedFor == r.restore.ID {
		return nil
	}
	had := r.app.Operation != nil || running(r.app)
	if state := r.app.Status.OperationState; running(r.app) {
		if err := r.abort(plan.Abandoned, voided); err != nil {
			return err
		}
		rec := recordOf(state)
		rec.voided, r.notice = "true", nil
		rec.store(state)
	}
	r.app.Operation = nil
	if err := r.save(had); err != nil {
		return err
	}
	if had {
		r.c.plane.Events.Record(manifest.ApplicationKind.WithVersion(argo.GroupVersion.Version), r.app, control.Event{Warning: true, Reason: "OperationVoided", Message: "The operation is " + voided})
	}
	r.st.voidedFor = r.restore.ID
	r.c.plane.Sentry.Voided(r.restore, key)
	return nil
}

// departure says how a held app is not as it was witnessed, or "". Nothing vouches for one that has no witnessed intent.
func (r *run) departure(f *guard.Finding) string {
	if f.Witnessed == nil {
		return f.Why
	}
	return Intents(r.c.plane)(r.app).Departure(f.Witnessed)
}

// pinStays reports whether what a restore has left of the app's spec must not lift its pin.
func (r *run) pinStays() bool {
	f := r.restore.Finding(guardKey(r.app))
	return r.restored() != "" && (f == nil || f.Witnessed == nil || f.Witnessed.Pin != "")
}

// weigh gives a held app's status back what the witness knows of it, and says whether the app may resume by itself.
func (r *run) weigh() error {
	key, v := guardKey(r.app), &r.view
	f := r.restore.Finding(key)
	idle := v.current() && r.app.Operation == nil && !running(r.app)
	if r.restored() == "" {
		if idle && r.acceptedUnseen(f) {
			r.restate(f)
		} else if idle && r.app.Status.Sync.Status == argo.SyncStatusCodeSynced {
			r.noteBehind(false)
		}
		return nil
	}
	if idle {
		r.restate(f)
	}
	why := r.departure(f)
	switch {
	case why != "":
	case v.err != nil:
		why = "it cannot be compared with Git"
	case !idle:
		return nil
	default:
		why = cmp.Or(unsettled(r.app, f.Witnessed, v.desired), unclaimed(r.app, v.items, r.restore))
	}
	if why == "" {
		// This proves that the app is as the watch has it.
		if err := r.save(r.st.weighedFor != r.restore.ID); err != nil {
			return err
		}
		r.st.weighedFor = r.restore.ID
	}
	r.c.plane.Sentry.Weighed(r.restore, key, why)
	return nil
}

// acceptedUnseen reports whether an app was released before its status could be given the witnessed sync, as when Git was away.
func (r *run) acceptedUnseen(f *guard.Finding) bool {
	if f == nil || f.Witnessed == nil || f.Present == nil || r.app.CreationTimestamp.After(r.restore.At) {
		return false
	}
	last := r.app.Status.OperationState
	return (last == nil || !last.StartedAt.After(r.restore.At)) && restated(r.app, f.Witnessed.Sync, r.view.desired) != nil
}

// restate puts the witnessed sync in the place of an older one, so that its hooks do not seem to be due.
func (r *run) restate(f *guard.Finding) {
	status := &r.app.Status
	if f.Witnessed != nil {
		if state := restated(r.app, f.Witnessed.Sync, r.view.desired); state != nil {
			if status.OperationState = state; state.Phase.Successful() {
				status.History = withHistory(status.History, state, r.app.Spec.RevisionHistoryLimit)
			}
			r.compare()
			r.report()
		}
	}
	state := status.OperationState
	disturbed := f.State != guard.Matched && f.State != guard.Unsettled || recordOf(state).restated != ""
	r.noteBehind(disturbed && state != nil && state.Phase.Successful() && status.Sync.Status == argo.SyncStatusCodeOutOfSync)
}

// noteBehind records whether the cluster is not as the last sync left it, because of a restore.
func (r *run) noteBehind(behind bool) {
	state := r.app.Status.OperationState
	rec := recordOf(state)
	if behind == (rec.behind != "") {
		return
	}
	if rec.behind = ""; behind {
		rec.behind = "true"
	}
	rec.store(state)
}

// catchesUp reports whether an app is due a sync with no hooks: they have run, and a restore has undone or cut short the rest.
func catchesUp(last *argo.OperationState, desired *pipeline.Desired) bool {
	rec := recordOf(last)
	return rec.behind != "" || rec.voided != "" && appliedOutput(last) == short(desired.Digest)
}

// holdDeletion says why a restore keeps a deletion from touching the cluster, or "".
func (r *run) holdDeletion() string {
	reason := r.restored()
	if f := r.restore.Finding(guardKey(r.app)); reason != "" {
		r.c.plane.Sentry.Weighed(r.restore, f.Key, cmp.Or(r.departure(f), "its deletion was under way"))
	}
	return reason
}

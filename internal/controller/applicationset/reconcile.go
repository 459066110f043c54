package applicationset

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/manifest"
)

// run is one reconcile of one set.
type run struct {
	c   *Controller
	t   *term
	ctx context.Context
	st  *state
	// set is the newest known version.
	set *argo.ApplicationSet
	// restore is the hold of the last restore, or nil.
	restore *guard.Hold
	// confirmed says that the API server has vouched for set.
	confirmed bool
	outcome   outcome
	// after is when to look again even if nothing happens.
	after time.Duration
}

// again asks for another reconcile after a delay, unless one is due sooner.
func (r *run) again(delay time.Duration) {
	if delay = max(delay, time.Millisecond); r.after == 0 || delay < r.after {
		r.after = delay
	}
}

func (r *run) fail(reason, message string) { r.outcome.failure = note{reason, message} }

// reconcile brings a set's apps a step further, and reports. It never waits for an app.
func (r *run) reconcile() error {
	if !r.c.store.Apps.Current() || !r.c.store.States.Current() {
		// The settings have just named more namespaces.
		r.again(time.Second)
		return nil
	}
	if err := r.confirm(time.Time{}); err != nil || r.restore != nil && r.restore.Pending != "" {
		return err
	}
	if r.set.DeletionTimestamp != nil && r.held() {
		r.stayHeld("its deletion was under way")
		return r.saveStatus()
	} else if r.set.DeletionTimestamp != nil {
		return r.finalize()
	}
	if err := r.guardDeletion(r.c.store.surroundings(r.set.Namespace)); err != nil {
		return err
	}
	g := r.generated()
	// Generators may take long.
	present := r.c.sets.Get(manifest.NameOf(r.set))
	if present == nil || present.UID != r.set.UID || present.Generation != r.set.Generation || r.ctx.Err() != nil {
		return errStale
	}
	r.set = present
	var err error
	if g.failure != (note{}) {
		r.outcome = outcome{ungenerated: true, failure: g.failure}
	} else if err = r.converge(g); errors.Is(err, errStale) || err != nil && r.outcome.failure == (note{}) {
		return err
	}
	if r.held() && r.outcome.pending.reason != reasonRestore {
		r.stayHeld("its apps cannot be generated")
	}
	if err := r.saveStatus(); err != nil {
		return err
	}
	if value, asked := r.set.Annotations[RefreshAnnotation]; asked && g.refresh != nil && *g.refresh == value {
		rest := maps.Clone(r.set.Annotations)
		delete(rest, RefreshAnnotation)
		if err := r.patchSet(patchOp{"add", "/metadata/annotations", rest}); err != nil {
			return err
		}
		g.refresh = nil
	}
	return err
}

// converge makes the changes that the generated apps call for. Deletions come last, and only if all else went well.
func (r *run) converge(g *generation) error {
	s := r.c.store.surroundings(r.set.Namespace)
	if g.world.outdated(false) {
		// A cluster whose Secret was being replaced when the generators ran must not lose its apps.
		return errStale
	}
	changes, err := decide(r.set, g.apps, s)
	if err != nil {
		r.fail(reasonInvalid, err.Error())
		return nil
	}
	if len(changes.Skip) > 0 {
		r.fail(reasonInvalid, summarize(changes.Skip))
		r.again(lastRetry)
	}
	if r.held() {
		r.stayHeld(unvouched(&changes, len(s.steps(r.set)) > 0, r.restore))
		return nil
	}
	if s.settings.ApplicationSets.DryRun {
		if len(changes.Create)+len(changes.Update)+len(changes.Delete) > 0 {
			r.outcome.pending = note{reasonDryRun, fmt.Sprintf("applicationsetcontroller.dryrun is set. Apps to create: %d, to update: %d, to delete: %d",
				len(changes.Create), len(changes.Update), len(changes.Delete))}
		}
		return nil
	}
	due, err := r.deletions(&changes, s)
	if err != nil {
		return err
	}
	steps := s.steps(r.set)
	if len(steps) > 0 {
		r.outcome.rollout = new(roll(steps, changes.members, r.set.Status.ApplicationStatus, r.st.vouched, time.Now()))
	}
	if r.outcome.rollout != nil && len(changes.Update)+len(r.outcome.rollout.syncs) > 0 || r.outcome.pending.reason == reasonHeld && len(changes.Create) > 0 {
		// After the writes nothing else would tell a successor what they were for.
		if err := r.saveStatus(); err != nil {
			return err
		}
	}
	for _, round := range changes.rounds() {
		if err := errors.Join(r.create(round.create), r.update(round.update, note{"updated", "updated"})); err != nil {
			return errors.Join(err, r.proceed())
		}
	}
	return errors.Join(r.proceed(), r.delete(due))
}

// deletions returns the apps to delete now, and notes why any others stay.
func (r *run) deletions(changes *Changes, s surroundings) (due []*argo.Application, err error) {
	if !r.st.holdLoaded {
		if r.st.hold, err = r.c.store.loadHold(r.ctx, r.set); err != nil {
			return nil, err
		}
		r.st.holdLoaded = true
	}
	hold, waiting := weigh(r.set, changes, r.st.hold, time.Now())
	if hold != r.st.hold {
		if err := r.c.store.saveHold(r.ctx, r.set, hold); err != nil {
			r.fail(reasonDelete, err.Error())
			return nil, err
		}
		r.st.hold = hold
	}
	if waiting != "" {
		r.outcome.pending = note{reasonHeld, waiting}
		return nil, nil
	}
	due = changes.due(r.set, s.steps(r.set))
	if len(changes.Keep) > 0 {
		r.outcome.pending = note{reasonKept, summarize(changes.Keep)}
	} else if len(due) < len(changes.Delete) {
		r.outcome.pending = note{reasonDeleting, "the apps that are no longer generated are being deleted in the reverse order of the steps"}
	}
	return due, nil
}

// proceed does what the rollout has decided, if there is one.
func (r *run) proceed() error {
	rollout := r.outcome.rollout
	if rollout == nil {
		return nil
	}
	if rollout.soon {
		r.again(time.Second)
	}
	var refreshes []Update
	for _, app := range rollout.refresh {
		refreshes = append(refreshes, Update{app, refreshing(app)})
	}
	err := errors.Join(r.update(refreshes, note{}), r.update(rollout.stops, note{"SyncDisplaced", "ended the outdated sync of"}),
		r.update(rollout.syncs, note{"SyncRequested", "asked for a sync of"}))
	if err != nil {
		return err
	}
	r.st.vouched = rollout.vouched
	return nil
}

// guardDeletion gives the set a finalizer if its apps must not simply go with it.
func (r *run) guardDeletion(s surroundings) error {
	needed := len(s.steps(r.set)) > 0 && deletesInReverse(r.set)
	for _, app := range s.ownedBy(r.set) {
		needed = r.paused(app) || protected(app) || needed
	}
	if !needed || s.settings.ApplicationSets.DryRun || slices.Contains(r.set.Finalizers, argo.ResourcesFinalizerName) {
		return nil
	}
	return r.patchSet(patchOp{"add", "/metadata/finalizers", append(slices.Clip(r.set.Finalizers), argo.ResourcesFinalizerName)})
}

// paused reports whether an app is, and sees to a reconcile when that ends by itself.
func (r *run) paused(app *argo.Application) bool {
	pause := r.c.store.Paused(app)
	if pause != nil && pause.Until != nil {
		r.again(time.Until(pause.Until.Time))
	}
	return pause != nil
}

func (r *run) saveStatus() error {
	before := r.set.Status
	status := report(r.set, r.outcome, r.c.store.surroundings(r.set.Namespace), time.Now())
	if same(before, status) {
		return nil
	}
	for i := range status.ApplicationStatus {
		// Older versions of Argo CD left out what the schema now requires.
		status.ApplicationStatus[i].TargetRevisions = append([]string{}, status.ApplicationStatus[i].TargetRevisions...)
	}
	if err := r.patchSet(patchOp{"add", "/status", status}, "status"); err != nil {
		return fmt.Errorf("store the status: %w", err)
	}
	for kind, n := range map[argo.ApplicationSetConditionType]note{
		argo.ApplicationSetConditionErrorOccurred: r.outcome.failure, argo.ApplicationSetConditionResourcesUpToDate: r.outcome.pending,
	} {
		if n != (note{}) && conditionOf(&before, kind).Message != conditionOf(&status, kind).Message {
			r.announce(n.reason, n.message, n.reason != reasonDeleting)
		}
	}
	return nil
}

package applicationset

import (
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
)

// finalize sees to the apps of a set that is being deleted, where Kubernetes must not simply collect them.
func (r *run) finalize() error {
	s := r.c.store.surroundings(r.set.Namespace)
	if s.settings.ApplicationSets.DryRun {
		return nil
	}
	owned := s.ownedBy(r.set)
	switch {
	case slices.Contains(r.set.Finalizers, metav1.FinalizerOrphanDependents):
		// Kubernetes lets go of them.
	case !s.policy(r.set).delete:
		var releases []Update
		for _, app := range owned {
			releases = append(releases, Update{app, released(app, r.set)})
		}
		if err := r.update(releases, note{"Released", "let go of"}); err != nil {
			return r.reportFailure(err)
		}
	case !slices.Contains(r.set.Finalizers, argo.ResourcesFinalizerName):
	case len(owned) > 0 && (deletesInReverse(r.set) || slices.ContainsFunc(owned, s.paused) || slices.ContainsFunc(owned, protected)):
		return r.dismantle(owned)
	}
	rest := slices.DeleteFunc(slices.Clone(r.set.Finalizers), func(name string) bool { return name == argo.ResourcesFinalizerName })
	if len(rest) == len(r.set.Finalizers) {
		return nil
	}
	// The answer is the last that is seen of the set, so there is no watch to wait for.
	_, err := r.c.store.patchSet(r.ctx, r.set, patchOp{"add", "/metadata/finalizers", rest})
	return err
}

// dismantle deletes the apps whose turn it is. Their going brings the set back here.
func (r *run) dismantle(owned []*argo.Application) error {
	changes := Changes{Delete: owned}
	for _, app := range owned {
		if app.DeletionTimestamp == nil && r.paused(app) {
			changes.Keep = append(changes.Keep, Remark{app.Name, keptPaused})
		} else if app.DeletionTimestamp == nil && protected(app) {
			changes.Keep = append(changes.Keep, Remark{app.Name, keptProtected})
		}
	}
	if r.outcome.pending = (note{reasonDeleting, "the set waits for its apps to be deleted"}); len(changes.Keep) > 0 {
		r.outcome.pending = note{reasonKept, summarize(changes.Keep)}
	}
	if err := r.delete(changes.due(r.set, stepsOf(r.set))); err != nil {
		return r.reportFailure(err)
	}
	return r.saveStatus()
}

func (r *run) reportFailure(err error) error {
	if r.outcome.failure == (note{}) {
		return err
	}
	return errors.Join(err, r.saveStatus())
}

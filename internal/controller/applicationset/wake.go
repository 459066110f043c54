package applicationset

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/manifest"
)

// News of apps is gathered for a while, and the longer the more a set has, since its status lists them all.
const (
	gatherTime       = 100 * time.Millisecond
	gatherTimePerApp = 2 * time.Millisecond
)

// listen wakes sets. Whether a woken set runs its generators again is for its reconcile to say.
func (c *Controller) listen() {
	c.sets.OnChange(func(before, after *argo.ApplicationSet) {
		if before == nil || after == nil || before.UID != after.UID || before.Generation != after.Generation ||
			!maps.Equal(before.Annotations, after.Annotations) || !slices.Equal(before.Finalizers, after.Finalizers) {
			c.wake(manifest.NameOf(cmp.Or(after, before)), 0)
		}
	})
	c.store.Apps.OnChange(c.appChanged)
	c.store.States.OnChange(func(before, after *moor.ApplicationState) {
		c.wakeOwner(c.store.Apps.Get(manifest.NameOf(cmp.Or(after, before))))
	})
	c.store.OnChange(func(*control.Snapshot) { c.wakeAll(nil) })
	c.store.OnRestoreHold(func(before, after *guard.Hold) {
		c.wakeAll(func(set *argo.ApplicationSet) bool { return after.Alters(before, guardKey(set)) })
	})
	// Any set may generate an app of any project.
	c.store.OnProjectChange(func(func(string) bool) { c.wakeAll(nil) })
}

func (c *Controller) wake(key types.NamespacedName, after time.Duration) {
	if t := c.term.Load(); t != nil {
		t.queue.AddAfter(key, after)
	}
}

func (c *Controller) wakeAll(which func(*argo.ApplicationSet) bool) {
	for _, set := range c.sets.List() {
		if which == nil || which(set) {
			c.wake(manifest.NameOf(set), 0)
		}
	}
}

func (c *Controller) wakeOwner(app *argo.Application) {
	if app == nil || setOf(app) == nil {
		return
	}
	if set := c.sets.Get(types.NamespacedName{Namespace: app.Namespace, Name: setOf(app).Name}); set != nil {
		c.wake(manifest.NameOf(set), gatherTime+gatherTimePerApp*time.Duration(set.Status.ResourcesCount))
	}
}

func (c *Controller) appChanged(before, after *argo.Application) {
	if before != nil && (after == nil || !same(before.OwnerReferences, after.OwnerReferences)) {
		// The name is free for a set that had to do without it.
		c.wakeAll(func(set *argo.ApplicationSet) bool {
			return set.Namespace == before.Namespace && !owns(set, before) &&
				(conditionOf(&set.Status, argo.ApplicationSetConditionErrorOccurred).Reason == reasonInvalid || setOf(before) == nil)
		})
	} else if before != nil && (setOf(before) == nil || !newsworthy(before, after)) {
		return
	}
	c.wakeOwner(before)
	c.wakeOwner(after)
}

// newsworthy reports whether an app has changed in a way that its set reads.
func newsworthy(before, after *argo.Application) bool {
	phase := func(app *argo.Application) argo.OperationPhase {
		return cmp.Or(app.Status.OperationState, &argo.OperationState{}).Phase
	}
	return before.UID != after.UID || (before.DeletionTimestamp == nil) != (after.DeletionTimestamp == nil) ||
		before.Status.Health.Status != after.Status.Health.Status || phase(before) != phase(after) || operating(before) != operating(after) ||
		outdated(before) != outdated(after) || !same(before.Status.Sync, after.Status.Sync) || !governedOf(before).equals(governedOf(after))
}

package application

import (
	"cmp"
	"context"
	"math/rand/v2"
	"path"
	"reflect"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/fair"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/source"
)

// crowd is how many apps that are asked for at once are no longer each someone's concern.
const crowd = 2 * workers

func (c *Controller) wake(class fair.Class, keys ...types.NamespacedName) {
	if c.queue != nil {
		c.queue.Add(class, c.wakeStacks(keys)...)
	}
}

// hurry wakes apps that someone waits for. A crowd of them must not hold up a heal.
func (c *Controller) hurry(keys ...types.NamespacedName) {
	if c.queue != nil && c.queue.Waiting(fair.Urgent)+len(keys) <= crowd {
		c.wake(fair.Urgent, keys...)
	} else {
		c.wake(fair.Bulk, keys...)
	}
}

// keyOfInstance is the reverse of Controller.instance.
func (c *Controller) keyOfInstance(instance string) types.NamespacedName {
	if namespace, name, ok := strings.Cut(instance, "_"); ok {
		return types.NamespacedName{Namespace: namespace, Name: name}
	}
	return types.NamespacedName{Namespace: c.plane.Namespace, Name: instance}
}

func (c *Controller) app(key types.NamespacedName) *argo.Application { return c.plane.Apps.Get(key) }

func (c *Controller) wakeAll(class fair.Class, which func(*argo.Application) bool) {
	var keys []types.NamespacedName
	for _, app := range c.plane.Apps.List() {
		if (which == nil || which(app)) && c.minds(app) {
			keys = append(keys, manifest.NameOf(app))
		}
	}
	c.wake(class, keys...)
}

// minds reports whether an app is no agent's, or has gone to one and is not forgotten yet.
func (c *Controller) minds(app *argo.Application) bool {
	if !c.elsewhere(app) {
		return true
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.states[manifest.NameOf(app)] != nil
}

// objectChanged is told by the live cache. Objects may name apps that are not this controller's.
func (c *Controller) objectChanged(instance string) {
	key := c.keyOfInstance(instance)
	switch app := c.app(key); {
	case app == nil:
	case app.Status.Sync.Status == argo.SyncStatusCodeSynced && app.Status.Health.Status != argo.HealthStatusProgressing && !running(app):
		// It was at rest, so this may be drift.
		c.wake(fair.Urgent, key)
	default:
		c.wake(fair.Prompt, key)
	}
}

// wakeContenders wakes the apps that wait for an object, since its holder may have let go.
func (c *Controller) wakeContenders(except types.NamespacedName) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key := range c.contenders {
		if key != except {
			c.wake(fair.Prompt, key)
		}
	}
}

func (c *Controller) listen() {
	c.plane.Apps.OnChange(c.relationsChanged)
	c.plane.Apps.OnChange(c.appChanged)
	c.plane.Stacks.OnChange(c.stackChanged)
	c.plane.OnChange(c.setupChanged)
	c.plane.OnRestoreHold(func(before, after *guard.Hold) {
		c.wakeAll(fair.Bulk, func(app *argo.Application) bool { return after.Alters(before, guardKey(app)) })
	})
	c.plane.OnPolicyChange(func() { c.wakeAll(fair.Routine, nil) })
	c.plane.OnProjectChange(func(affected func(project string) bool) {
		c.wakeAll(fair.Bulk, func(app *argo.Application) bool { return affected(projectName(app)) })
		c.wakeReadersOfProjects(affected)
	})
	c.plane.States.OnChange(func(before, after *moor.ApplicationState) {
		state := cmp.Or(after, before)
		c.hurry(types.NamespacedName{Namespace: state.Namespace, Name: state.Name})
	})
}

func (c *Controller) appChanged(old, app *argo.Application) {
	if app == nil {
		c.wake(fair.Prompt, manifest.NameOf(old))
		return
	}
	if c.elsewhere(app) {
		if c.minds(app) {
			c.wake(fair.Prompt, manifest.NameOf(app))
		}
		c.wake(fair.Prompt, c.dependents.of(manifest.NameOf(app), true)...)
		return
	}
	st := c.stateOf(manifest.NameOf(app))
	if old == nil || old.UID != app.UID || !reflect.DeepEqual(old.Spec.Destination, app.Spec.Destination) {
		st.setSweepSince(time.Now())
	}
	switch {
	case old == nil:
		st.ask(time.Now(), true)
		c.wake(fair.Bulk, manifest.NameOf(app))
	case old.UID != app.UID, !reflect.DeepEqual(old.Spec, app.Spec), !c.Reconciles(old) && c.Reconciles(app):
		st.ask(time.Now(), true)
		c.hurry(manifest.NameOf(app))
	case refreshOf(app) != "" && refreshOf(old) != refreshOf(app), old.Operation == nil && app.Operation != nil && !running(app):
		// The reconcile reads these itself, since it may see them before this handler does.
		c.hurry(manifest.NameOf(app))
	default:
		c.wake(fair.Prompt, manifest.NameOf(app))
	}
}

func refreshOf(app *argo.Application) string {
	if value, ok := app.Annotations[argo.AnnotationKeyRefresh]; ok && value != string(argo.RefreshTypeHard) {
		return string(argo.RefreshTypeNormal)
	}
	return app.Annotations[argo.AnnotationKeyRefresh]
}

func (c *Controller) setupChanged(current *control.Snapshot) {
	c.sources.Git.SetMaxStoreBytes(current.Settings.Limits.StoreBytes)
	c.wakeAll(fair.Routine, nil)
}

// poll wakes all apps at once, so that each repository is asked once however many apps it has.
func (c *Controller) poll(ctx context.Context) {
	for {
		current, changed := c.plane.Watch()
		var due <-chan time.Time
		if interval := current.Settings.Reconciliation; interval > 0 {
			interval += rand.N(current.Settings.ReconciliationJitter + 1)
			due = time.After(time.Until(c.polled.Load().Add(interval)))
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
		case now := <-due:
			c.polled.Store(&now)
			c.wakeAll(fair.Routine, nil)
		}
	}
}

// Pushed refreshes the apps that follow what was pushed, those whose folders it touched first.
func (c *Controller) Pushed(_ context.Context, push source.Push) error {
	now := time.Now()
	var touched, others []types.NamespacedName
	for _, app := range c.plane.Apps.List() {
		sources := slices.DeleteFunc(slices.Clone(app.Spec.AllSources()), func(s argo.ApplicationSource) bool {
			return !push.Concerns(s.RepoURL, s.TargetRevision) && !push.ConcernsChart(s.RepoURL, s.Chart)
		})
		switch {
		case len(sources) == 0 || c.ignores(app):
			continue
		case !c.leading.Load():
			return control.ErrStandby
		case c.elsewhere(app):
			if c.refreshElsewhere != nil {
				c.refreshElsewhere(app)
			}
			continue
		case slices.ContainsFunc(sources, func(s argo.ApplicationSource) bool { return touches(push.Changed, s.Path) }):
			touched = append(touched, manifest.NameOf(app))
		default:
			others = append(others, manifest.NameOf(app))
		}
		c.stateOf(manifest.NameOf(app)).ask(now, false)
	}
	c.hurry(touched...)
	c.wake(fair.Routine, others...)
	return nil
}

func touches(files []string, dir string) bool {
	prefix := strings.TrimPrefix(path.Clean("/"+dir)+"/", "/")
	return slices.ContainsFunc(files, func(file string) bool { return prefix == "/" || strings.HasPrefix(file, prefix) })
}

package application

import (
	"context"
	"errors"
	"math/rand/v2"
	"path"
	"reflect"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/source"
)

// Priorities of the queue. What someone waits for goes before what is only likely to find nothing.
const (
	routine = -1
	normal  = 0
	urgent  = 1
)

func keyOf(app *argo.Application) types.NamespacedName {
	return types.NamespacedName{Namespace: app.Namespace, Name: app.Name}
}

func (c *Controller) wake(priority int, keys ...types.NamespacedName) {
	c.queue.AddWithOpts(priorityqueue.AddOpts{Priority: &priority}, keys...)
}

// keyOfInstance is the reverse of Controller.instance.
func (c *Controller) keyOfInstance(instance string) types.NamespacedName {
	if namespace, name, ok := strings.Cut(instance, "_"); ok {
		return types.NamespacedName{Namespace: namespace, Name: name}
	}
	return types.NamespacedName{Namespace: c.namespace, Name: instance}
}

func (c *Controller) app(key types.NamespacedName) *argo.Application {
	object, _, _ := c.apps.GetStore().GetByKey(key.String())
	app, _ := object.(*argo.Application)
	return app
}

func (c *Controller) allApps() []*argo.Application {
	objects := c.apps.GetStore().List()
	apps := make([]*argo.Application, 0, len(objects))
	for _, object := range objects {
		if app, ok := object.(*argo.Application); ok {
			apps = append(apps, app)
		}
	}
	return apps
}

func (c *Controller) wakeAll(priority int, which func(*argo.Application) bool) {
	var keys []types.NamespacedName
	for _, app := range c.allApps() {
		if which == nil || which(app) {
			keys = append(keys, keyOf(app))
		}
	}
	c.wake(priority, keys...)
}

// objectChanged is told by the live cache. Objects may name apps that are not this controller's.
func (c *Controller) objectChanged(instance string) {
	if key := c.keyOfInstance(instance); c.app(key) != nil {
		c.wake(normal, key)
	}
}

// wakeContenders wakes the apps that wait for an object, since its holder may have let go.
func (c *Controller) wakeContenders(except types.NamespacedName) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key := range c.contenders {
		if key != except {
			c.wake(normal, key)
		}
	}
}

func (c *Controller) listen() error {
	_, errApps := c.apps.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(object any) { c.appChanged(nil, object) },
		UpdateFunc: c.appChanged,
		DeleteFunc: func(object any) {
			if name, err := cache.DeletionHandlingObjectToName(object); err == nil {
				c.wake(normal, name.AsNamespacedName())
			}
		},
	})
	projectChanged := func(object any) {
		if name, err := cache.DeletionHandlingObjectToName(object); err == nil {
			c.wakeAll(normal, func(app *argo.Application) bool { return projectName(app) == name.Name })
		}
	}
	_, errProjects := c.projects.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: projectChanged, UpdateFunc: func(_, object any) { projectChanged(object) }, DeleteFunc: projectChanged,
	})
	return errors.Join(errApps, errProjects)
}

func (c *Controller) appChanged(before, after any) {
	old, _ := before.(*argo.Application)
	app, ok := after.(*argo.Application)
	if !ok {
		return
	}
	st, priority := c.stateOf(keyOf(app)), normal
	if old == nil || old.UID != app.UID || !reflect.DeepEqual(old.Spec.Destination, app.Spec.Destination) {
		st.setSweepSince(time.Now())
	}
	switch {
	case old == nil:
		st.ask(time.Now(), true)
	case old.UID != app.UID, !reflect.DeepEqual(old.Spec, app.Spec), !c.Reconciles(old) && c.Reconciles(app):
		st.ask(time.Now(), true)
		priority = urgent
	case refreshOf(app) != "" && refreshOf(old) != refreshOf(app), old.Operation == nil && app.Operation != nil:
		// The reconcile reads these itself, since it may see them before this handler does.
		priority = urgent
	}
	c.wake(priority, keyOf(app))
}

func refreshOf(app *argo.Application) string {
	if value, ok := app.Annotations[argo.AnnotationKeyRefresh]; ok && value != string(argo.RefreshTypeHard) {
		return string(argo.RefreshTypeNormal)
	}
	return app.Annotations[argo.AnnotationKeyRefresh]
}

func (c *Controller) setupChanged(current *snapshot) {
	c.sources.Git.SetMaxStoreBytes(current.settings.Limits.StoreBytes)
	c.wakeAll(routine, nil)
}

// poll wakes all apps at once, so that each repository is asked once however many apps it has.
func (c *Controller) poll(ctx context.Context) {
	for {
		current, changed := c.setup.watch()
		var due <-chan time.Time
		if interval := current.settings.Reconciliation; interval > 0 {
			interval += rand.N(current.settings.ReconciliationJitter + 1)
			due = time.After(time.Until(c.polled.Load().Add(interval)))
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
		case now := <-due:
			c.polled.Store(&now)
			c.wakeAll(routine, nil)
		}
	}
}

// Pushed refreshes the apps that follow what was pushed, those whose folders it touched first.
func (c *Controller) Pushed(ctx context.Context, push source.Push) error {
	now := time.Now()
	var touched, others []types.NamespacedName
	var failures error
	for _, app := range c.allApps() {
		sources := slices.DeleteFunc(slices.Clone(app.Spec.AllSources()), func(s argo.ApplicationSource) bool {
			return !push.Concerns(s.RepoURL, s.TargetRevision)
		})
		switch {
		case len(sources) == 0 || !c.Reconciles(app):
			continue
		case !c.leading.Load():
			failures = errors.Join(failures, c.store.requestRefresh(ctx, app))
			continue
		case slices.ContainsFunc(sources, func(s argo.ApplicationSource) bool { return touches(push.Changed, s.Path) }):
			touched = append(touched, keyOf(app))
		default:
			others = append(others, keyOf(app))
		}
		c.stateOf(keyOf(app)).ask(now, false)
	}
	c.wake(urgent, touched...)
	c.wake(routine, others...)
	return failures
}

func touches(files []string, dir string) bool {
	prefix := strings.TrimPrefix(path.Clean("/"+dir)+"/", "/")
	return slices.ContainsFunc(files, func(file string) bool { return prefix == "/" || strings.HasPrefix(file, prefix) })
}

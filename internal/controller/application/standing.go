package application

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/depend"
	"github.com/moorcd/moor/internal/controller/fair"
	"github.com/moorcd/moor/internal/manifest"
)

// standing is what this process last found of an app. Dependents go by it, and not by the
// stored status, which may be from before a commit, a change of the spec or a restart.
type standing struct {
	// app is the version that was stored, and asOf how fresh its view of Git was.
	app  *argo.Application
	asOf time.Time
	// stale says that the app's repository did not answer.
	stale bool
}

// unready says why dependents must wait for an app, or "". watched is its latest known version.
func (s standing) unready(watched *argo.Application) string {
	switch status := &s.app.Status; {
	case s.app.UID != watched.UID, newer(watched.ResourceVersion, s.app.ResourceVersion) && !manifest.EqualJSON(watched.Spec, s.app.Spec):
		return "is being refreshed"
	case s.stale:
		return "cannot reach its repository"
	case s.app.Operation != nil || running(s.app):
		return "is syncing"
	case status.Sync.Status != argo.SyncStatusCodeSynced:
		return "is " + string(status.Sync.Status)
	case status.Health.Status != argo.HealthStatusHealthy:
		return "is " + string(status.Health.Status)
	}
	return ""
}

// otherCommit returns the commit that an app is at, if it follows the same ref as one of some sources and is not at their commit.
func otherCommit(app *argo.Application, sources argo.ApplicationSources, revisions []string) string {
	at := app.Status.Sync.Revisions
	if !app.Spec.HasMultipleSources() {
		at = []string{app.Status.Sync.Revision}
	}
	for i, theirs := range app.Spec.AllSources() {
		for j, ours := range sources {
			if sameRef(ours, theirs) && ours.Chart == theirs.Chart && i < len(at) && at[i] != revisions[j] &&
				manifest.NormalizeRepoURL(ours.RepoURL) == manifest.NormalizeRepoURL(theirs.RepoURL) {
				return at[i]
			}
		}
	}
	return ""
}

// dependents knows which apps name which.
type dependents struct {
	mu     sync.Mutex
	naming map[types.NamespacedName]map[types.NamespacedName]bool
}

// update takes in a change of an app. Either version may be nil.
func (d *dependents) update(before, after *argo.Application) {
	was, _ := dependenciesOf(before)
	is, _ := dependenciesOf(after)
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, key := range was {
		if delete(d.naming[key], manifest.NameOf(before)); len(d.naming[key]) == 0 {
			delete(d.naming, key)
		}
	}
	for _, key := range is {
		if d.naming[key] == nil {
			d.naming[key] = map[types.NamespacedName]bool{}
		}
		d.naming[key][manifest.NameOf(after)] = true
	}
}

// of returns the apps that name an app and, with all, those that name them in turn.
func (d *dependents) of(key types.NamespacedName, all bool) []types.NamespacedName {
	d.mu.Lock()
	defer d.mu.Unlock()
	found, seen := slices.Collect(maps.Keys(d.naming[key])), maps.Clone(d.naming[key])
	for i := 0; all && i < len(found); i++ {
		for next := range d.naming[found[i]] {
			if !seen[next] {
				seen[next], found = true, append(found, next)
			}
		}
	}
	return found
}

func (c *Controller) graph() graph { return c.node }

// relationsChanged wakes the apps for which it matters that another has come, gone, or names others now.
func (c *Controller) relationsChanged(before, after *argo.Application) {
	if before != nil && after != nil && before.Annotations[dependsOn] == after.Annotations[dependsOn] &&
		(before.DeletionTimestamp == nil) == (after.DeletionTimestamp == nil) {
		return
	}
	c.dependents.update(before, after)
	named, _ := dependenciesOf(before)
	c.wake(fair.Prompt, append(named, c.dependents.of(manifest.NameOf(cmp.Or(after, before)), true)...)...)
}

// publish makes the outcome of a reconcile known to the app's dependents.
func (r *run) publish() {
	now := standing{app: r.stored, asOf: r.asOf, stale: r.view.stale}
	if last := r.st.standing.Swap(&now); last == nil || last.app.ResourceVersion != now.app.ResourceVersion || !last.asOf.Equal(now.asOf) || last.stale != now.stale {
		r.c.wake(fair.Prompt, r.c.dependents.of(manifest.NameOf(r.app), true)...)
	}
}

// awaitDependencies says which app this one waits for and why, or "". Each must have
// looked at Git since this one found what it wants to sync, and is made to if it has not.
func (r *run) awaitDependencies() string {
	needed, err := r.c.graph().needs(manifest.NameOf(r.app))
	if err != nil {
		return "waiting for its dependencies: " + err.Error()
	}
	own := r.ownStacks()
	if len(needed)+len(own) == 0 {
		return ""
	}
	wanted := ""
	if desired := r.view.desired; desired != nil {
		wanted = inputsDigest(r.app, desired)
	}
	if r.st.wanted != wanted || r.st.wantedSince.IsZero() {
		r.st.wanted, r.st.wantedSince = wanted, time.Now()
	}
	return cmp.Or(r.awaitAll(needed), r.awaitOwnStacks(own))
}

func (r *run) awaitAll(needed []types.NamespacedName) (first string) {
	for _, key := range needed {
		if why := r.awaitDependency(key); why != "" && first == "" {
			first = depend.Waiting(manifest.NameOf(r.app), key, why)
		}
	}
	return first
}

// parentOf returns the instance name of the app that deploys an app, or "".
func (c *Controller) parentOf(app *argo.Application) string {
	return c.plane.Current().Settings.Tracking.Owner(objectKeyOf(app), app.Labels, app.Annotations)
}

func (r *run) awaitDependency(key types.NamespacedName) string {
	// The parent is read first: once it says that it has written the dependency, the watch has that too.
	instance := r.c.parentOf(r.app)
	parent, app := r.c.app(r.c.keyOfInstance(instance)), r.c.node(key)
	switch {
	case app == nil:
		return "does not exist"
	case app.DeletionTimestamp != nil:
		return "is being deleted"
	case r.c.ignores(app):
		return "is left alone for the annotation " + skipReconcile
	case instance != r.c.instance(r.app) && r.c.parentOf(app) == instance && aboutToChange(parent, app):
		// Nothing wakes this app if the parent's sync ends without that.
		r.again(2 * time.Second)
		return "is about to be changed by app " + depend.NameFor(manifest.NameOf(r.app), manifest.NameOf(parent))
	case depend.IsStack(key):
		return r.awaitStack(key)
	case r.c.elsewhere(app):
		return r.awaitElsewhere(app)
	}
	st := r.c.stateOf(key)
	found := st.standing.Load()
	if found == nil || found.asOf.Before(r.st.wantedSince) {
		st.ask(r.st.wantedSince, false)
		r.c.hurry(key)
		return "is being refreshed"
	}
	if why := found.unready(app); why != "" || r.view.desired == nil {
		return why
	}
	commit := otherCommit(found.app, r.view.desired.Sources, r.view.desired.Revisions)
	if commit == "" {
		return ""
	}
	// It looked later, so it is this app that is behind.
	r.st.refetch = time.Now()
	r.again(time.Second)
	return "is at another commit, " + commit
}

// awaitDependents is the first stage of a deletion: what needs the app goes before it.
func (r *run) awaitDependents() *waiting {
	var names []string
	stays := false
	for _, key := range r.c.dependents.of(manifest.NameOf(r.app), false) {
		dependent := r.c.node(key)
		if dependent == nil {
			continue
		}
		_, refusal := r.c.plane.ProjectFor(projectName(dependent), dependent.Namespace)
		if r.c.graph().holdsDeletion(dependent, r.app, r.c.plane.Namespace, refusal == nil) {
			names, stays = append(names, depend.NameFor(manifest.NameOf(r.app), key)), stays || dependent.DeletionTimestamp == nil
		}
	}
	if len(names) == 0 {
		return nil
	}
	slices.Sort(names)
	message := "waiting for the apps that depend on it to go: " + strings.Join(names, ", ")
	if stays {
		message += ". Delete them, or take this app out of their annotation " + dependsOn
	}
	return &waiting{message, stays}
}

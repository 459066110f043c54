package hub

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/controller/depend"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/manifest"
)

func guardKey(app *argo.Application) guard.Key { return guard.KeyOf(guard.App, app) }

// voids reports whether a hold, which may be nil, has found an app with an operation that is yet to be voided.
func voids(hold *guard.Hold, app *argo.Application) bool {
	f := hold.Finding(guardKey(app))
	return f != nil && f.Operation == string(app.UID)
}

// course gathers the facts about an app of an agent. p is nil if the Agent is missing, and locked otherwise.
func (t *term) course(app *argo.Application, p *peer, with contact, hold *guard.Hold, now time.Time) *course {
	c := &course{app: app, contact: with, now: now, placed: true}
	c.agent, c.name = t.plane.AgentOf(app)
	owner, _ := moor.LocalApp(app)
	c.local = owner == c.agent && app.Namespace == t.plane.Namespace
	c.unsure = hold != nil && hold.Pending != ""
	if p != nil && with.touch > silent {
		if e := p.entries[c.name]; e != nil && (c.local && t.showsLocal(p, c.name) || !c.local && e.uid == app.UID) {
			c.entry = e
		}
		c.lacks = p.lacks(app)
	}
	if c.local {
		return c
	}
	c.state, c.edition, c.held = t.plane.State(app), editionOf(app), hold.Reason(guardKey(app))
	c.void = !c.unsure && voids(hold, app) && t.noteOf(manifest.NameOf(app)).voidedFor != hold.ID
	if c.placed, c.invalid = t.apps.Vet(app); c.placed && c.entry == nil && t.outranked(app, c.agent, p) {
		// The other app is not named, since it may be another tenant's.
		c.placed, c.invalid = false, fmt.Errorf("agent %s has an app %s of another namespace, and an app keeps its name on its agent; rename this one", c.agent, app.Name)
	}
	if c.deleting() {
		c.dependents = t.apps.AwaitsDependents(app)
	}
	t.findDependencies(c)
	return c
}

// outranked reports whether another app has the name on an agent: the one that the agent reports or, with none, the oldest.
func (t *term) outranked(app *argo.Application, agent string, p *peer) bool {
	if p != nil {
		if e := p.entries[app.Name]; e != nil && t.origin(app.Name, e.uid) != nil {
			return e.uid != app.UID
		}
	}
	return slices.ContainsFunc(t.named(app.Name), func(other *argo.Application) bool {
		if cmp.Or(other.CreationTimestamp.Compare(app.CreationTimestamp.Time), cmp.Compare(other.Namespace, app.Namespace)) >= 0 {
			return false
		}
		if theirs, name := t.plane.AgentOf(other); theirs != agent || name != app.Name {
			return false
		}
		placed, _ := t.apps.Vet(other)
		return placed
	})
}

func (t *term) findDependencies(c *course) {
	self := manifest.NameOf(c.app)
	direct, _ := depend.Direct(c.app)
	if _, err := depend.Graph(t.plane.Apps.Get).Needs(self); err != nil {
		c.awaits = "waiting for its dependencies: " + err.Error()
	}
	for _, key := range direct {
		if depend.IsStack(key) {
			if why := depend.Unready(t.plane.Stacks.Get(depend.StackAt(key))); why != "" && c.awaits == "" {
				c.awaits = depend.Waiting(self, key, why)
			}
			c.apart = true
			continue
		}
		dependency := t.plane.Apps.Get(key)
		if dependency != nil {
			if agent, name := t.plane.AgentOf(dependency); agent == c.agent && name != "" {
				c.beside = append(c.beside, name)
				continue
			}
			c.apart = true
		}
		if why := application.Unready(dependency); why != "" && c.awaits == "" {
			c.awaits = fmt.Sprintf("waiting for app %s, which %s", depend.NameFor(self, key), why)
		}
	}
}

// showsLocal reports whether an app of an agent is none of the hub's, and is described well enough to be shown. p is locked.
func (t *term) showsLocal(p *peer, name string) bool {
	e := p.entries[name]
	if !e.present() || !e.described || t.origin(name, e.uid) != nil {
		return false
	}
	// An app that a backup has brought back has another UID, and takes the old one's place when it is released.
	return e.uid == "" || !slices.ContainsFunc(t.named(name), func(app *argo.Application) bool {
		agent, _ := t.plane.AgentOf(app)
		return agent == p.name
	})
}

// orders returns those of a locked peer. They are empty while the hub cannot tell what it should say.
func (t *term) orders(p *peer, now time.Time) *wire.Orders {
	current, hold, agent := t.plane.Current(), t.plane.RestoreHold(), t.agent(p.name)
	cluster, known := current.Clusters.Agent(p.name)
	if !known || agent == nil || !p.whole || hold != nil && hold.Pending != "" || !t.plane.Apps.Current() || !t.plane.States.Current() {
		return &wire.Orders{}
	}
	var courses []*course
	ours, projects := map[types.UID]bool{}, map[string]*argo.AppProject{}
	for _, key := range t.byAgent.of(p.name) {
		app := t.plane.Apps.Get(key)
		if app == nil {
			continue
		}
		if name, _ := t.plane.AgentUnder(current, app); name != p.name {
			continue
		}
		c := t.course(app, p, contact{touch: heard}, hold, now)
		if projects[app.Spec.ProjectName()] == nil {
			projects[app.Spec.ProjectName()] = t.plane.Project(app.Spec.ProjectName())
		}
		if c.agent != p.name || c.invalid == nil && !c.local && projects[app.Spec.ProjectName()] == nil {
			// The Agent or the project has gone this very moment, and will wake the agent again.
			return &wire.Orders{}
		}
		courses, ours[app.UID] = append(courses, c), true
	}
	var leavers []leaver
	for name, e := range p.entries {
		if ours[e.uid] || !e.present() {
			continue
		}
		if app := t.origin(name, e.uid); app != nil {
			to := app.Spec.Destination
			found, err := current.Clusters.Find(to.Server, to.Name, app.Spec.ProjectName())
			project, errProject := t.plane.ProjectFor(app.Spec.ProjectName(), app.Namespace)
			leavers = append(leavers, leaver{
				app: app, pause: t.plane.State(app).Pause, held: hold.Holds(guardKey(app)) || application.Skipped(app),
				settled: err == nil && errProject == nil && found.Server != cluster.Server && (!found.Local() || current.Settings.InClusterEnabled) &&
					receives(found, t.agent(found.Name), project, to.Namespace),
			})
			t.amend(manifest.NameOf(app), func(n *note) { n.leaving = p.name })
		}
	}
	w := world{
		cluster: cluster, tracking: current.Settings.Tracking, policies: t.plane.PoliciesOf,
		project: func(name string) *argo.AppProject { return projects[name] },
	}
	if agent.Spec.ShareCredentials {
		w.repositories = &current.Repositories
	}
	return w.orders(courses, leavers, p.pushed)
}

package hub

import (
	"cmp"
	"crypto/rand"
	"maps"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/depend"
	"github.com/moorcd/moor/internal/controller/fair"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/link"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/settings"
)

// gather lets a burst of changes share one nudge.
const gather = 20 * time.Millisecond

func (h *Hub) leading(do func(*term)) {
	if t := h.term.Load(); t != nil {
		do(t)
	}
}

func (h *Hub) listen() {
	h.plane.Apps.OnChange(h.appChanged)
	h.plane.Stacks.OnChange(func(before, after *moor.Stack) {
		for _, dependent := range h.apps.Dependents(depend.KeyOf(cmp.Or(after, before))) {
			h.leading(func(t *term) { t.wake(fair.Prompt, h.plane.Apps.Get(dependent)) })
		}
	})
	h.plane.States.OnChange(func(before, after *moor.ApplicationState) {
		state := cmp.Or(after, before)
		h.leading(func(t *term) {
			t.wake(fair.Prompt, h.plane.Apps.Get(types.NamespacedName{Namespace: state.Namespace, Name: state.Name}))
		})
	})
	h.plane.Agents.OnChange(func(before, after *moor.Agent) {
		agent := cmp.Or(after, before)
		if before == nil || after == nil || before.UID != after.UID || before.Generation != after.Generation ||
			(before.Status.Key == nil) != (after.Status.Key == nil) {
			h.leading(func(t *term) { t.wakeAgent(agent.Name, nil) })
		} else if before.Status.State != after.Status.State {
			h.leading(func(t *term) { t.stir(agent.Name) })
		}
	})
	h.plane.OnChange(h.configure)
	h.plane.OnPolicyChange(func() {
		h.leading(func(t *term) {
			for _, agent := range h.plane.Agents.List() {
				t.stir(agent.Name)
			}
		})
	})
	h.plane.OnProjectChange(func(affected func(project string) bool) {
		h.leading(func(t *term) { t.wakeAll(func(app *argo.Application) bool { return affected(app.Spec.ProjectName()) }) })
	})
	h.plane.OnRestoreHold(func(before, after *guard.Hold) {
		h.leading(func(t *term) {
			t.wakeAll(func(app *argo.Application) bool {
				return after.Alters(before, guardKey(app)) || voids(after, app) != voids(before, app)
			})
		})
	})
	h.link.OnPresence(func(agent string, _ link.Presence) { h.leading(func(t *term) { t.stir(agent) }) })
	h.apps.OnRefreshElsewhere(func(app *argo.Application) { h.leading(func(t *term) { t.push(app) }) })
}

// configure wakes only the agents that have changed, if nothing else has.
func (h *Hub) configure(current *control.Snapshot) {
	last := h.configured
	h.configured = current
	h.leading(func(t *term) {
		if !current.OnlyAgentsDiffer(last) {
			t.wakeAll(nil)
			return
		}
		for _, pair := range [][2]settings.Clusters{{last.Clusters, current.Clusters}, {current.Clusters, last.Clusters}} {
			for _, agent := range pair[0].Agents() {
				if other, found := pair[1].Agent(agent.Name); !found || !maps.Equal(other.Labels, agent.Labels) {
					t.wakeAgent(agent.Name, nil)
				}
			}
		}
	})
}

func (h *Hub) appChanged(before, after *argo.Application) {
	app := cmp.Or(after, before)
	key := manifest.NameOf(app)
	h.byAgent.move(key, mentioned(before), mentioned(after))
	if key.Namespace != h.plane.Namespace && before == nil {
		h.abroad.move(key, nil, []string{key.Name})
	} else if key.Namespace != h.plane.Namespace && after == nil {
		h.abroad.move(key, []string{key.Name}, nil)
	}
	t := h.term.Load()
	if t == nil {
		return
	}
	for _, dependent := range h.apps.Dependents(key) {
		t.wake(fair.Prompt, h.plane.Apps.Get(dependent))
	}
	if before != nil && after != nil && asksTheSame(before, after) {
		// Only the status has changed, and that may have been someone else's doing.
		if t.concerns(after) {
			t.due.Add(fair.Routine, key)
		}
		return
	}
	class := fair.Bulk
	if before != nil && after != nil && (after.Operation != nil || refreshOf(after) != "") && t.due.Waiting(fair.Urgent) < 2*writers {
		class = fair.Urgent
	}
	t.wake(class, before)
	t.wake(class, after)
	needed, _ := depend.Direct(before)
	for _, dependency := range needed {
		t.wake(fair.Prompt, h.plane.Apps.Get(dependency))
	}
	for _, namesake := range h.named(key.Name) {
		t.wake(fair.Bulk, namesake)
	}
	if after == nil {
		t.forget(before)
	}
}

// forget lets go of an app that is gone. An agent may have a local one to show under its name, or in its place.
func (t *term) forget(app *argo.Application) {
	t.amend(manifest.NameOf(app), func(n *note) { *n = note{} })
	if t.concerns(app) {
		t.plane.Metrics.Forget(manifest.NameOf(app))
	}
	for _, agent := range mentioned(app) {
		t.wakeLocal(agent, app.Name)
	}
	if agent, name := splitLocal(app.Name); app.Namespace == t.plane.Namespace {
		t.wakeLocal(agent, name)
	}
}

// asksTheSame reports whether two versions of an app give its agent the same orders.
func asksTheSame(a, b *argo.Application) bool {
	first, second := a.Status.OperationState, b.Status.OperationState
	return a.UID == b.UID && (a.DeletionTimestamp == nil) == (b.DeletionTimestamp == nil) && slices.Equal(a.Finalizers, b.Finalizers) &&
		maps.Equal(a.Annotations, b.Annotations) && maps.Equal(a.Labels, b.Labels) && noted(first, infoTerminate) == noted(second, infoTerminate) &&
		reflect.DeepEqual(a.Operation, b.Operation) && reflect.DeepEqual(a.Spec, b.Spec)
}

// concerns reports whether an app is an agent's, or has been.
func (t *term) concerns(app *argo.Application) bool {
	agent, _ := t.plane.AgentOf(app)
	return agent != "" || slices.ContainsFunc(app.Finalizers, moor.IsAgentFinalizer)
}

// wake has an app, which may be nil, and the orders of its agents looked at.
func (t *term) wake(class fair.Class, app *argo.Application) {
	if app == nil {
		return
	}
	if agent := t.noteOf(manifest.NameOf(app)).leaving; agent != "" {
		t.stir(agent)
	}
	if t.concerns(app) {
		t.due.Add(class, manifest.NameOf(app))
		for _, agent := range mentioned(app) {
			t.stir(agent)
		}
	}
}

func (t *term) stir(agent string) { t.stirred.AddAfter(fair.Prompt, agent, gather) }

// wakeAgent wakes the apps of an agent that which accepts. A nil which means all.
func (t *term) wakeAgent(agent string, which func(*argo.Application) bool) {
	for _, key := range t.byAgent.of(agent) {
		if app := t.plane.Apps.Get(key); app != nil && (which == nil || which(app)) {
			t.wake(fair.Bulk, app)
		}
	}
	if t.agent(agent) != nil || t.knows(agent) {
		t.stir(agent)
	}
}

func (t *term) wakeAll(which func(*argo.Application) bool) {
	names := t.byAgent.names()
	for _, agent := range t.plane.Agents.List() {
		names = append(names, agent.Name)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		t.wakeAgent(name, which)
	}
}

func (t *term) wakeLocal(agent, name string) {
	if name != "" && t.agent(agent) != nil {
		t.due.Add(fair.Bulk, types.NamespacedName{Namespace: t.plane.Namespace, Name: localName(agent, name)})
	}
}

// push has an agent look at Git for an app. It is not stored: to repeat a refresh does no harm, and a lost one is made up for by the agent's own poll.
func (t *term) push(app *argo.Application) {
	agent, _ := t.plane.AgentOf(app)
	if owner, _ := moor.LocalApp(app); owner != "" {
		return
	}
	if p := t.peer(agent); p != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.pushed == nil {
			p.pushed = map[string]ticket{}
		}
		p.pushed[app.Name] = ticket{rand.Text(), time.Now().Add(refreshLife), agent}
		t.stir(agent)
	}
}

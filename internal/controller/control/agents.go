package control

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	"k8s.io/client-go/tools/cache"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/settings"
)

// agentsPause lets a burst of changes of Agents share one announcement.
const agentsPause = 500 * time.Millisecond

// AgentOf returns the agent that an app belongs to, which need not exist, and the app's name there. For an ordinary app
// both are "". localName alone is "" for an app that claims to show a local one and does not: no agent is given it.
func (p *Plane) AgentOf(app *argo.Application) (agent, localName string) {
	return p.AgentUnder(p.Current(), app)
}

// AgentUnder is AgentOf for one configuration, which may be nil.
func (p *Plane) AgentUnder(current *Snapshot, app *argo.Application) (agent, localName string) {
	if agent, name := moor.LocalApp(app); agent != "" && app.Namespace == p.Namespace {
		return agent, name
	}
	var clusters settings.Clusters
	if current != nil {
		clusters = current.Clusters
	}
	agent = agentAmong(clusters, app)
	if _, claims := app.Annotations[moor.LocalAppAnnotation]; agent == "" || claims {
		return agent, ""
	}
	return agent, app.Name
}

func agentAmong(clusters settings.Clusters, app *argo.Application) string {
	to := app.Spec.Destination
	if to.Server != "" || to.Name == "" {
		return settings.AgentAt(to.Server)
	}
	_, exists := clusters.Agent(to.Name)
	assigned := slices.Contains(app.Finalizers, moor.AgentFinalizerPrefix+to.Name)
	if !exists && !assigned {
		return ""
	}
	// An app stays with its agent while that is missing, or a Secret has the name too.
	if found, err := clusters.Find("", to.Name, ""); found.Agent || assigned && err != nil {
		return to.Name
	}
	return ""
}

// agentClusters keeps the Agents among the clusters of the configuration.
type agentClusters struct {
	plane *Plane
	dirty chan struct{}
	taken atomic.Bool
}

func newAgentClusters(plane *Plane) *agentClusters {
	a := &agentClusters{plane: plane, dirty: make(chan struct{}, 1)}
	plane.watches = append(plane.watches, a)
	plane.Agents.OnChange(func(before, after *moor.Agent) {
		if before == nil || after == nil || before.Spec.Environment != after.Spec.Environment || !maps.Equal(before.Labels, after.Labels) {
			a.mark()
		}
	})
	return a
}

func (a *agentClusters) mark() {
	select {
	case a.dirty <- struct{}{}:
	default:
	}
}

func (a *agentClusters) run(ctx context.Context) {
	if !cache.WaitFor(ctx, "", a.plane.Agents.home.told.HasSyncedChecker()) {
		return
	}
	for {
		a.settle()
		a.taken.Store(true)
		a.plane.setup.announceAgents()
		select {
		case <-ctx.Done():
			return
		case <-time.After(agentsPause):
		}
		select {
		case <-ctx.Done():
			return
		case <-a.dirty:
		}
	}
}

func (a *agentClusters) ready() error {
	if !a.taken.Load() {
		return fmt.Errorf("the agents %w", errNotYet)
	}
	return nil
}

// settle puts the Agents into the configuration. Telling of that is the costly part, and is left to run.
func (a *agentClusters) settle() {
	s := a.plane.setup
	s.mu.Lock()
	defer s.mu.Unlock()
	var agents settings.Clusters
	for _, agent := range a.plane.Agents.List() {
		agents = append(agents, settings.AgentCluster(agent))
	}
	if agents = settings.Clusters(nil).WithAgents(agents); reflect.DeepEqual(agents, s.agents) {
		return
	}
	if s.agents = agents; s.current != nil {
		next := *s.current
		next.Clusters = next.Clusters.WithAgents(agents)
		s.current, s.unannounced = &next, true
		a.mark()
	}
}

func (s *setup) announceAgents() {
	s.settling.Lock()
	defer s.settling.Unlock()
	s.mu.Lock()
	current, listeners := s.current, s.listeners
	if s.unannounced {
		close(s.changed)
		s.changed, s.unannounced = make(chan struct{}), false
	} else {
		listeners = nil
	}
	s.mu.Unlock()
	for _, listener := range listeners {
		listener(current)
	}
}

// OnlyAgentsDiffer reports whether all else is as in an earlier configuration, which may be nil.
func (s *Snapshot) OnlyAgentsDiffer(before *Snapshot) bool {
	return before != nil && s.Settings == before.Settings && s.Edition == before.Edition && (s.Problem == nil) == (before.Problem == nil)
}

package application

import (
	"reflect"
	"slices"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/fair"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/metrics"
)

// Measure returns what the controller knows now. Sets are not its business.
func (c *Controller) Measure() metrics.State {
	current, renders := c.plane.Current(), c.sources.Renderer.Stats()
	state := metrics.State{
		Leading: c.leading.Load(), SettingsValid: current != nil && current.Problem == nil, Renders: renders.Renders, RenderHits: renders.Hits,
	}
	if !state.Leading {
		return state
	}
	state.Queue, state.Clusters = c.queue.Waiting(fair.Urgent, fair.Prompt, fair.Bulk, fair.Routine), c.destinations.measure()
	for _, agent := range c.plane.Agents.List() {
		state.Clusters = append(state.Clusters, metrics.Cluster{
			Server: agent.Server(), Name: agent.Name, Version: agent.Status.Kubernetes, Reachable: agent.Status.State == moor.AgentConnected, Agent: true,
		})
	}
	for _, app := range c.plane.Apps.List() {
		own := c.plane.States.Get(manifest.NameOf(app))
		held := own != nil && own.Spec.PlanHold != nil && own.Spec.Approval.In(projectName(app)) == nil ||
			own != nil && own.Spec.DeletionHold != nil && len(own.Spec.DeletionHold.Deletions) > 0
		state.Apps = append(state.Apps, metrics.App{Application: app, Server: serverOf(app, current), Paused: c.plane.Paused(app) != nil, Held: held})
	}
	return state
}

// serverOf returns the server that an app deploys to, or "" if that is unknown.
func serverOf(app *argo.Application, current *control.Snapshot) string {
	if to := app.Spec.Destination; to.Server == "" {
		cluster, _ := current.Clusters.Find("", to.Name, projectName(app))
		return cluster.Server
	}
	return manifest.RedactURL(app.Spec.Destination.Server)
}

// measure has one entry for each server, however many logins it has.
func (ds *destinations) measure() (clusters []metrics.Cluster) {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	for _, conn := range ds.connections {
		if len(conn.users) == 0 {
			continue
		}
		server := manifest.RedactURL(conn.server)
		i := slices.IndexFunc(clusters, func(c metrics.Cluster) bool { return c.Server == server })
		if i < 0 {
			i, clusters = len(clusters), append(clusters, metrics.Cluster{Server: server, Name: conn.id.name, Reachable: true, Connected: conn.since})
		}
		cluster := &clusters[i]
		if catalog := conn.view.Known(); catalog != nil {
			cluster.Version = catalog.Version
		}
		kinds, objects := conn.view.Size()
		cluster.Kinds, cluster.Objects, cluster.Reachable = cluster.Kinds+kinds, cluster.Objects+objects, cluster.Reachable && conn.view.Reachable() == nil
	}
	return clusters
}

// count notes what a write of the app has done to its operation.
func (r *run) count(before, after *argo.Application) {
	was, is, m := before.Status.OperationState, after.Status.OperationState, r.c.plane.Metrics
	if is == nil || is.Operation.Sync == nil || recordOf(is).restated != "" {
		return
	}
	same := was != nil && recordOf(was).id == recordOf(is).id
	if !same && is.Operation.Sync.SelfHealAttemptsCount > 0 {
		m.SelfHeal(projectName(after))
	}
	if !is.Phase.Completed() || same && was.Phase.Completed() {
		return
	}
	m.Synced(after, serverOf(after, r.c.plane.Current()))
	if d := r.view.desired; d != nil && !d.Committed.IsZero() && followedCommit(after) && slices.Equal(d.Revisions, manifest.PinnedRevisions(is)) {
		m.Applied(projectName(after), time.Since(d.Committed))
	}
}

// followedCommit reports whether the operation that has just ended took an app to a new revision of the same sources, unasked.
// A first sync or an edit of the spec may lead to a commit of any age.
func followedCommit(app *argo.Application) bool {
	state, history := app.Status.OperationState, app.Status.History
	if !state.Phase.Successful() || !state.Operation.InitiatedBy.Automated || !isFull(state.Operation.Sync) || len(history) < 2 {
		return false
	}
	last, now := history[len(history)-2], history[len(history)-1]
	return !slices.Equal(pipeline.RevisionsOf(last), pipeline.RevisionsOf(now)) && reflect.DeepEqual(last.Source, now.Source) && reflect.DeepEqual(last.Sources, now.Sources)
}

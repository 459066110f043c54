package clusters

import (
	"context"
	"fmt"

	"github.com/moorcd/moor/internal/live"
	"github.com/moorcd/moor/internal/live/login"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
	"github.com/moorcd/moor/internal/service/remotes"
	"github.com/moorcd/moor/internal/settings"
)

func (s *service) probe(cluster settings.Cluster) remotes.Probe {
	return remotes.Probe{
		Key: fmt.Sprintf("%q %x %v", cluster.Secret, cluster.Connection(), cluster.Err),
		Try: func(ctx context.Context) (string, error) {
			config, err := login.Config(cluster, s.env.Plane.Config)
			if err != nil {
				return "", err
			}
			return live.Version(ctx, config)
		},
	}
}

// untried reports whether a login is one for the server's machine, while the call runs on the user's.
func untried(c *api.Caller, cluster settings.Cluster) bool {
	return c.Local && !cluster.Local() && borrows(cluster)
}

// describe returns clusters with what can be found out about them.
func (s *service) describe(ctx context.Context, c *api.Caller, fresh bool, clusters ...settings.Cluster) []rpc.Cluster {
	var probes []remotes.Probe
	for _, cluster := range clusters {
		if !cluster.Agent && !untried(c, cluster) {
			probes = append(probes, s.probe(cluster))
		}
	}
	outcomes, counts, items := s.probes.Ask(ctx, fresh, probes...), s.appCounts(), make([]rpc.Cluster, len(clusters))
	for i, cluster := range clusters {
		outcome := remotes.Outcome{State: rpc.ConnectionState{Status: rpc.ConnectionUnknown, Message: "only a Moor server tries this kind of login"}}
		if cluster.Agent {
			outcome = s.agentOutcome(cluster.Name)
		} else if !untried(c, cluster) {
			outcome, outcomes = outcomes[0], outcomes[1:]
		}
		items[i] = *reply(cluster, s.env.Plane.Secret(cluster.Secret))
		items[i].Info = rpc.ClusterInfo{ConnectionState: outcome.State, ServerVersion: outcome.Version, ApplicationsCount: counts[identityOf(cluster)]}
		items[i].ConnectionState, items[i].ServerVersion = outcome.State, outcome.Version
	}
	return items
}

// describeWhole adds what the cluster serves. With that, argocd renders a local chart: were it missing, a sync would prune what the chart leaves out.
func (s *service) describeWhole(ctx context.Context, c *api.Caller, cluster settings.Cluster) (*rpc.Cluster, error) {
	item := &s.describe(ctx, c, true, cluster)[0]
	if cluster.Agent || untried(c, cluster) || item.ConnectionState.Status == rpc.ConnectionFailed {
		return item, nil
	}
	_, err := remotes.Probe{Try: func(ctx context.Context) (string, error) {
		config, err := login.Config(cluster, s.env.Plane.Config)
		if err == nil {
			item.Info.APIVersions, err = live.APIVersions(ctx, config)
		}
		return "", err
	}}.Run(ctx)
	if err != nil && item.ConnectionState.Status == rpc.ConnectionSuccessful {
		return nil, rpc.Errorf(rpc.Unavailable, "cluster %s: %w", cluster.Server, err)
	} else if err != nil {
		item.ConnectionState.Status, item.ConnectionState.Message = rpc.ConnectionFailed, err.Error()
		item.Info.ConnectionState = item.ConnectionState
	}
	return item, nil
}

// destination is how the apps of a project name a cluster.
type destination struct{ server, name, project string }

// destinations counts the apps that have each.
func (s *service) destinations() map[destination]int64 {
	counts := map[destination]int64{}
	for _, app := range s.env.Plane.Apps.List() {
		counts[destination{app.Spec.Destination.Server, app.Spec.Destination.Name, app.Spec.ProjectName()}]++
	}
	return counts
}

// identityOf tells clusters apart: several Secrets may have one server, and an agent has no Secret.
func identityOf(cluster settings.Cluster) string { return cluster.Secret + " " + cluster.Server }

// appCounts are by identityOf.
func (s *service) appCounts() map[string]int64 {
	counts, clusters := map[string]int64{}, s.env.Plane.Current().Clusters
	for d, apps := range s.destinations() {
		// A Secret that is not valid is still returned.
		if cluster, _ := clusters.Find(d.server, d.name, d.project); cluster.Server != "" {
			counts[identityOf(cluster)] += apps
		}
	}
	return counts
}

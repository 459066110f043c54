// Package clusters serves the clusters that apps deploy to.
package clusters

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
	"github.com/moorcd/moor/internal/service/remotes"
	"github.com/moorcd/moor/internal/settings"
)

type service struct {
	env    *api.Env
	probes *remotes.Probes
}

// Handlers returns the package's part of the API.
func Handlers(env *api.Env) []api.Handler {
	s := &service{env, remotes.NewProbes()}
	return []api.Handler{
		api.Unary(rpc.ListClusters, s.list), api.Unary(rpc.GetCluster, s.get),
		api.Unary(rpc.CreateCluster, s.create), api.Unary(rpc.UpdateCluster, s.update), api.Unary(rpc.DeleteCluster, s.delete),
		api.Unary(rpc.InvalidateClusterCache, s.invalidate),
	}
}

// all returns the clusters that apps can name.
func (s *service) all() settings.Clusters {
	current := s.env.Plane.Current()
	return slices.DeleteFunc(slices.Clone(current.Clusters.WithLocal()), func(cluster settings.Cluster) bool {
		return cluster.Local() && !current.Settings.InClusterEnabled
	})
}

func may(rights access.Rights, action string, cluster settings.Cluster) bool {
	return rights(access.Clusters, action, remotes.Object(cluster.Project, cluster.Server))
}

// target returns the server and the name that a query asks for. Either or both may be empty.
func target(q *rpc.ClusterQuery) (server, name string, err error) {
	switch id := cmp.Or(q.ID, &rpc.ClusterID{}); {
	case id.Value == "":
		server, name = q.Server, q.Name
	case id.Type == "name":
		name = id.Value
	case id.Type == "name_escaped":
		if name, err = url.QueryUnescape(id.Value); err != nil {
			return "", "", rpc.Errorf(rpc.InvalidArgument, "id.value: %w", err)
		}
	default:
		server = id.Value
	}
	return strings.TrimRight(server, "/"), name, nil
}

func (s *service) matching(c *api.Caller, action, server, name string) settings.Clusters {
	return slices.DeleteFunc(s.all(), func(cluster settings.Cluster) bool {
		return server != "" && cluster.Server != server || name != "" && cluster.Name != name || !may(c.May, action, cluster)
	})
}

// find returns the cluster that a query names, for a caller who may take an action on it. The name tells apart the
// Secrets for one server. A cluster that is missing is refused as one that is forbidden.
func (s *service) find(c *api.Caller, action string, q *rpc.ClusterQuery) (settings.Cluster, error) {
	server, name, err := target(q)
	if err != nil {
		return settings.Cluster{}, err
	}
	if server == "" && name == "" {
		return settings.Cluster{}, rpc.Errorf(rpc.InvalidArgument, "the request names no cluster")
	}
	found := s.matching(c, action, server, name)
	if len(found) == 0 && server != "" {
		found = s.matching(c, action, server, "")
	}
	asked := cmp.Or(manifest.RedactURL(server), name)
	switch {
	case len(found) == 0 && c.Local:
		return settings.Cluster{}, rpc.Errorf(rpc.NotFound, "there is no cluster %s", asked)
	case len(found) == 0:
		return settings.Cluster{}, api.ErrDenied
	case action != access.Get && found[0].Agent && len(found) == 1:
		return settings.Cluster{}, errAgent(found[0].Name)
	case action != access.Get && found[0].Agent:
		return settings.Cluster{}, rpc.Errorf(rpc.FailedPrecondition, "%s stands for an Agent and for the Secret %s; use the server", asked, found[1].Secret)
	case len(found) > 1 && action != access.Get:
		var secrets []string
		for _, cluster := range found {
			secrets = append(secrets, cluster.Secret+" for "+cluster.String())
		}
		return settings.Cluster{}, rpc.Errorf(rpc.FailedPrecondition, "%s stands for the Secrets %s; use the name or the server that only one has",
			asked, strings.Join(secrets, ", "))
	}
	return found[max(0, slices.IndexFunc(found, func(cluster settings.Cluster) bool { return cluster.Project == "" }))], nil
}

func (s *service) list(ctx context.Context, c *api.Caller, q *rpc.ClusterQuery) (*rpc.ClusterList, error) {
	server, name, err := target(q)
	if err != nil {
		return nil, err
	}
	return &rpc.ClusterList{Items: s.describe(ctx, c, false, s.matching(c, access.Get, server, name)...)}, nil
}

func (s *service) get(ctx context.Context, c *api.Caller, q *rpc.ClusterQuery) (*rpc.Cluster, error) {
	cluster, err := s.find(c, access.Get, q)
	if err != nil {
		return nil, err
	}
	return s.describeWhole(ctx, c, cluster)
}

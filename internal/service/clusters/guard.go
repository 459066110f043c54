package clusters

import (
	"fmt"
	"slices"
	"strings"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/remotes"
	"github.com/moorcd/moor/internal/settings"
)

// borrows reports whether a cluster may be reached with what Moor's own machine holds: its account, its cloud identity or its programs.
func borrows(cluster settings.Cluster) bool {
	return cluster.Local() || cluster.Config.AWS != nil || cluster.Config.Exec != nil
}

// change is a write to one cluster, with all that is needed to judge it.
type change struct {
	action string
	// before is zero for a new cluster, and after for one that is removed.
	before, after settings.Cluster
	// others are all the other clusters.
	others       settings.Clusters
	destinations map[destination]int64
}

// judge says why a caller may not make a change, or nil. The right on the cluster itself has been checked.
func (ch change) judge(rights access.Rights) error {
	if why := ch.privilege(); why != "" && !ch.overAll(rights) {
		return rpc.Errorf(rpc.PermissionDenied, "permission denied: %s; that takes the right to %s all clusters", why, ch.action)
	}
	if ch.action == access.Delete || ch.after.Name == ch.before.Name {
		return nil
	}
	taken := slices.ContainsFunc(ch.others, func(other settings.Cluster) bool {
		return other.Name == ch.after.Name && other.Server != ch.after.Server
	})
	if taken || ch.after.Name == argo.KubernetesInClusterName && !ch.after.Local() {
		return rpc.Errorf(rpc.AlreadyExists, "another cluster has the name %q; choose another", ch.after.Name)
	}
	return nil
}

// overAll also heeds a rule that takes some clusters out of a wildcard.
func (ch change) overAll(rights access.Rights) bool {
	return remotes.MayAll(rights, access.Clusters, ch.action) &&
		!slices.ContainsFunc(ch.others, func(other settings.Cluster) bool { return !may(rights, ch.action, other) })
}

// privilege says how a change reaches beyond its own cluster, or "".
func (ch change) privilege() string {
	before, after := ch.before, ch.after
	shared := func(cluster settings.Cluster) bool {
		return slices.ContainsFunc(ch.others, func(other settings.Cluster) bool { return other.Server == cluster.Server })
	}
	moved := after.Server != before.Server || after.Project != before.Project
	switch {
	case ch.action == access.Delete && (before.Local() || shared(before)):
		return "without this Secret, its apps would reach the server with another login"
	case ch.action == access.Delete:
		return ""
	case borrows(after) && (moved || after.Connection() != before.Connection()):
		return "the local cluster, awsAuthConfig and execProviderConfig use Moor's own identity"
	case moved && shared(after):
		return "another Secret declares the same server"
	}
	for d := range ch.destinations {
		byServer, byName := moved && strings.TrimRight(d.server, "/") == after.Server, (moved || after.Name != before.Name) && d.name == after.Name
		if after.Project != "" && d.project != after.Project && (byServer || byName) {
			return fmt.Sprintf("apps outside project %s have this name or server as their destination", after.Project)
		}
	}
	return ""
}

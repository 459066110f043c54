package clusters

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
	"github.com/moorcd/moor/internal/service/remotes"
	"github.com/moorcd/moor/internal/settings"
)

// OfProject returns the clusters that belong to a project, with no login and no connection state.
func OfProject(env *api.Env, project string) (found []*rpc.Cluster) {
	for _, cluster := range env.Plane.Current().Clusters {
		if project != "" && cluster.Project == project {
			found = append(found, reply(cluster, env.Plane.Secret(cluster.Secret)))
		}
	}
	return found
}

// reply returns what may be shown of a cluster whose Secret has data. A field that is not named here never leaves the server.
func reply(cluster settings.Cluster, data map[string][]byte) *rpc.Cluster {
	config := cluster.Config
	r := &rpc.Cluster{
		Server: manifest.RedactURL(cluster.Server), Name: cluster.Name, Project: cluster.Project,
		Namespaces: slices.Clone(cluster.Namespaces), ClusterResources: cluster.ClusterResources,
		Labels: maps.Clone(cluster.Labels), Annotations: maps.Clone(cluster.Annotations),
		Config: rpc.ClusterConfig{
			TLS:      rpc.ClusterTLS{Insecure: config.TLS.Insecure, ServerName: config.TLS.ServerName},
			ProxyURL: manifest.RedactURL(config.ProxyURL), DisableCompression: config.DisableCompression,
		},
	}
	if config.AWS != nil {
		r.Config.AWS = &rpc.ClusterAWS{ClusterName: config.AWS.ClusterName, RoleARN: config.AWS.RoleARN, Profile: config.AWS.Profile}
	}
	if shard, err := strconv.ParseInt(strings.TrimSpace(string(data["shard"])), 10, 64); err == nil {
		r.Shard = &shard
	}
	if asked, err := time.Parse(time.RFC3339, cluster.Annotations[argo.AnnotationKeyRefresh]); err == nil {
		r.RefreshRequestedAt = &metav1.Time{Time: asked}
	}
	maps.DeleteFunc(r.Labels, hiddenLabel)
	maps.DeleteFunc(r.Annotations, hiddenAnnotation)
	return r
}

func hiddenLabel(key, _ string) bool { return key == settings.SecretTypeLabel }

// hiddenAnnotation is true for Moor's own marks, and for those in which tools keep a copy of the whole Secret.
func hiddenAnnotation(key, value string) bool {
	return key == remotes.ManagedBy || key == argo.AnnotationKeyRefresh || key == "objectset.rio.cattle.io/applied" ||
		strings.Contains(key, "last-applied") || strings.Contains(value, `"data"`) || strings.Contains(value, `"stringData"`)
}

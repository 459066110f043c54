package generate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/template"
	"github.com/moorcd/moor/internal/settings"
)

func (r *run) clusters(g *argo.ClusterGenerator, rows *table) error {
	clusters, err := selectClusters(r.world.Clusters(), g.Selector)
	if err != nil {
		return err
	}
	for _, cluster := range clusters {
		if err := rows.add(r.clusterRow(cluster)); err != nil {
			return fmt.Errorf("cluster %s: %w", cluster, err)
		}
	}
	if g.FlatList {
		rows.rows = []row{{"clusters": rows.rows}}
	}
	return nil
}

// selectClusters returns one cluster for each name, in the order of the names. The local cluster comes last
// if it has no Secret, and then only when nothing is selected on.
func selectClusters(all settings.Clusters, written metav1.LabelSelector) (settings.Clusters, error) {
	everything := len(written.MatchLabels)+len(written.MatchExpressions) == 0
	// Argo CD overwrites this label, whatever the selector asks of it.
	delete(written.MatchLabels, settings.SecretTypeLabel)
	selector, err := metav1.LabelSelectorAsSelector(&written)
	if err != nil {
		return nil, fmt.Errorf("selector: %w", err)
	}
	byName := map[string]settings.Cluster{}
	for _, cluster := range all {
		switch other, taken := byName[cluster.Name]; {
		case cluster.Secret == "" && !cluster.Agent || !selector.Matches(labels.Set(cluster.Labels)):
		case cluster.Server == "" && cluster.Err != nil:
			return nil, cluster.Err
		case taken && other.Agent:
			return nil, settings.ErrClash(cluster)
		case taken && other.Server != cluster.Server:
			return nil, fmt.Errorf("the Secrets %s and %s give the name %q to different servers; rename one", other.Secret, cluster.Secret, cluster.Name)
		default:
			byName[cluster.Name] = cluster
		}
	}
	selected := settings.Clusters(slices.SortedFunc(maps.Values(byName), func(a, b settings.Cluster) int { return cmp.Compare(a.Name, b.Name) }))
	if everything {
		return selected.WithLocal(), nil
	}
	return selected, nil
}

func (r *run) clusterRow(cluster settings.Cluster) row {
	params := row{"name": cluster.Name, "nameNormalized": template.Normalize(cluster.Name), "server": cluster.Server, "project": cluster.Project}
	metadata := map[string]any{}
	if r.set.Spec.GoTemplate && (cluster.Secret != "" || cluster.Agent) {
		params["metadata"] = metadata
	}
	for kind, entries := range map[string]map[string]string{"labels": cluster.Labels, "annotations": cluster.Annotations} {
		if !r.set.Spec.GoTemplate {
			for key, value := range entries {
				params["metadata."+kind+"."+key] = value
			}
		} else if len(entries) > 0 {
			metadata[kind] = maps.Clone(entries)
		}
	}
	return params
}

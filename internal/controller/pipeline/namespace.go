package pipeline

import (
	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/diff"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

// NamespaceMetadata returns the labels and annotations that the app keeps on its namespace, or nil.
func (s *Subject) NamespaceMetadata() *argo.ManagedNamespaceMetadata {
	if s.App.Spec.SyncPolicy == nil {
		return nil
	}
	return s.App.Spec.SyncPolicy.ManagedNamespaceMetadata
}

// impliedNamespace returns the Namespace that CreateNamespace=true asks for, or
// nil if there is nothing to do. It has no tracking mark, so it is never pruned.
func (p *Pass) impliedNamespace(c Comparison, existing *manifest.Live) (*manifest.Object, error) {
	key, metadata := p.namespaceKey(), p.NamespaceMetadata()
	if !c.Options.Sync.On("CreateNamespace") || key.Name == "" || c.Desired.Find(key) != nil || existing != nil && metadata == nil {
		return nil, nil
	}
	if err := p.Destination.Cluster.Admits(key); err != nil && metadata != nil {
		return nil, InvalidSpec("spec.syncPolicy.managedNamespaceMetadata: %w", err)
	} else if err != nil {
		// Whoever limited the login to namespaces has made them.
		return nil, nil // There is nothing to do.
	}
	body := map[string]any{"apiVersion": "v1", "kind": key.Kind, "metadata": map[string]any{"name": key.Name}}
	if metadata != nil {
		for section, values := range map[string]map[string]string{"labels": metadata.Labels, "annotations": metadata.Annotations} {
			for name, value := range values {
				manifest.SetField(body, value, "metadata", section, name)
			}
		}
	}
	return manifest.New(body, manifest.Origin{})
}

// othersMetadata returns a rule that ignores the labels and annotations that the
// app has never asked for. Apps that share a namespace write under one manager
// name, and would otherwise take turns removing each other's.
func (p *Pass) othersMetadata(item *plan.Item, before *argo.ManagedNamespaceMetadata) diff.Rule {
	var paths [][]string
	live := item.Live.Body()
	for _, section := range []string{"labels", "annotations"} {
		values, _ := manifest.Field(live, "metadata", section).(map[string]any)
		for name := range values {
			ours := name == manifest.TrackingID && item.Live.Owner == p.Instance
			for _, metadata := range []*argo.ManagedNamespaceMetadata{before, p.NamespaceMetadata()} {
				if metadata != nil {
					_, asked := map[string]map[string]string{"labels": metadata.Labels, "annotations": metadata.Annotations}[section][name]
					ours = ours || asked
				}
			}
			if !ours {
				paths = append(paths, []string{"metadata", section, name})
			}
		}
	}
	return diff.Paths(paths)
}

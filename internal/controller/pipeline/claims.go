package pipeline

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

var (
	claimKind    = schema.GroupKind{Kind: "PersistentVolumeClaim"}
	statefulSets = manifest.Resource{GroupVersionKind: schema.GroupVersionKind{Group: "apps", Version: "v1", Kind: "StatefulSet"}, Plural: "statefulsets", Namespaced: true}
	// ordinal ends the name of a StatefulSet's claim, after that of the template and its own.
	ordinal = regexp.MustCompile(`-\d+$`)
)

// spareClaims makes dependent each volume claim that has left Git and that a StatefulSet, of any app, uses by its name.
// People write such a claim to resize or restore a volume, and it names no owner.
func (p *Pass) spareClaims(ctx context.Context, items []*plan.Item) error {
	listed := map[string][]string{}
	for _, item := range items {
		if item.GroupKind() != claimKind || !item.Extra() || !ordinal.MatchString(item.Name) {
			continue
		}
		stem := ordinal.ReplaceAllString(item.Name, "")
		used := slices.ContainsFunc(items, func(other *plan.Item) bool {
			return other.Managed() && other.GroupKind() == statefulSets.GroupKind() && other.Namespace == item.Namespace && slices.Contains(claimStems(other.Desired.Body()), stem)
		})
		if _, known := listed[item.Namespace]; !used && !known {
			sets, err := p.Destination.Cluster.As("").List(ctx, statefulSets, item.Namespace)
			if err != nil {
				return fmt.Errorf("%s is no longer in Git, and may be a StatefulSet's: %w", item.Key, err)
			}
			listed[item.Namespace] = nil
			for _, set := range sets {
				listed[item.Namespace] = append(listed[item.Namespace], claimStems(set.Body())...)
			}
		}
		if used || slices.Contains(listed[item.Namespace], stem) {
			item.Live = new(*item.Live)
			item.Live.Dependent = true
		}
	}
	return nil
}

func claimStems(set map[string]any) (stems []string) {
	templates, _ := manifest.Field(set, "spec", "volumeClaimTemplates").([]any)
	for _, template := range templates {
		body, _ := template.(map[string]any)
		stems = append(stems, fmt.Sprint(manifest.Field(body, "metadata", "name"), "-", manifest.Field(set, "metadata", "name")))
	}
	return stems
}

package pipeline

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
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
// People write such a claim to resize or restore a volume, and it names no owner. If the set is to go, the claim is in the same plan.
func (p *Pass) spareClaims(ctx context.Context, c Comparison, items []*plan.Item) error {
	option := "Prune"
	if c.Cascade {
		option = "Delete"
	} else if c.Desired == nil {
		return nil
	}
	listed := map[string][]*manifest.Live{}
	for _, item := range items {
		if item.GroupKind() != claimKind || !item.Extra() || !ordinal.MatchString(item.Name) {
			continue
		}
		uses := func(set map[string]any) bool {
			return slices.Contains(claimStems(set), ordinal.ReplaceAllString(item.Name, ""))
		}
		own := slices.IndexFunc(items, func(set *plan.Item) bool {
			return set.GroupKind() == statefulSets.GroupKind() && set.Namespace == item.Namespace &&
				(set.Live != nil && uses(set.Live.Body()) || set.Managed() && uses(set.Desired.Body()))
		})
		if own >= 0 && items[own].Extra() && !c.Options.Spares(items[own], option) && (!c.Cascade || !items[own].Live.Marks.KeptByHelm()) {
			item.ClaimedBy = items[own]
			continue
		}
		used := own >= 0
		if !used {
			sets, known := listed[item.Namespace]
			var err error
			if !known {
				sets, err = p.Destination.Cluster.As("").List(ctx, statefulSets, item.Namespace)
			}
			if err != nil && !apierrors.IsForbidden(err) {
				return fmt.Errorf("find out whether a StatefulSet uses %s: %w", item.Key, err)
			} else if err == nil {
				listed[item.Namespace] = sets
			}
			used = err != nil || slices.ContainsFunc(sets, func(set *manifest.Live) bool { return uses(set.Body()) })
		}
		if used {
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

package canary

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

// servesNow reports whether an item is a Service of the real pods that the sync has a step for.
func (r *Release) servesNow(item *plan.Item) bool {
	return item.GroupKind() == serviceKind && item.Namespace == r.Deployment.Namespace && r.steps[item] != nil && r.steps[item].Applies() &&
		item.Live != nil && r.Deployment.Live != nil && selects(serviceSelector(item.Live.Body()), podLabels(r.Deployment.Live.Body()))
}

// strands says why no version of a Service can serve both the old pods and the new, or nil.
func (r *Release) strands(item *plan.Item) error {
	if !r.servesNow(item) {
		return nil
	}
	now, next := item.Live.Body(), item.Desired.Body()
	if changes(item, "spec.selector") && !selects(serviceSelector(next), podLabels(r.Deployment.Live.Body())) {
		return fmt.Errorf("the new selector of %s misses the running pods; label those in one commit, and change it in the next", item.Key)
	}
	if port := lostPort(now, next); port != "" && lostPort(next, now) != "" {
		return fmt.Errorf("port %s of %s changes, so it cannot serve the old pods beside the new; add the new port in one commit and drop the old in the next, or give targetPort a name", port, item.Key)
	}
	return nil
}

// lostPort returns a port that one version of a Service has and another lacks, or "". A port that had no name may get one.
func lostPort(from, to map[string]any) string {
	way := func(port any) string {
		own := fmt.Sprint(manifest.Field(port, "port"))
		if target := manifest.Field(port, "targetPort"); target != nil {
			return fmt.Sprint(own, " ", cmp.Or(manifest.TextAt(port, "protocol"), "TCP"), " ", target)
		}
		return fmt.Sprint(own, " ", cmp.Or(manifest.TextAt(port, "protocol"), "TCP"), " ", own)
	}
	for _, port := range manifest.Items(from, "spec", "ports") {
		if !slices.ContainsFunc(manifest.Items(to, "spec", "ports"), func(other any) bool {
			name := manifest.TextAt(port, "name")
			return way(other) == way(port) && (name == "" || name == manifest.TextAt(other, "name"))
		}) {
			return fmt.Sprint(manifest.Field(port, "port"))
		}
	}
	return ""
}

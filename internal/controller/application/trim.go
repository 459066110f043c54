package application

import (
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/moorcd/moor/api/argo"
)

// statusBudget leaves a third of etcd's default 1.5 MiB to the spec and the managed fields.
const statusBudget = 1 << 20

// trimmed returns a status that fits a budget in bytes. It drops the entries of
// objects with which all is well, then old history, then other entries, but
// always keeps one of each kind: those are the record of what the app has written.
func trimmed(status argo.ApplicationStatus, budget int) argo.ApplicationStatus {
	size := func() int {
		// A status holds nothing that JSON cannot.
		data, _ := json.Marshal(&status)
		return len(data)
	}
	// Only many objects or inline values in many history entries make a status large.
	if len(status.Resources) < 100 && len(status.History) < 2 && (status.OperationState == nil || status.OperationState.SyncResult == nil ||
		len(status.OperationState.SyncResult.Resources) < 100) || size() <= budget {
		return status
	}
	status = *status.DeepCopy()
	var results *argo.ResourceResults
	if state := status.OperationState; state != nil && state.SyncResult != nil {
		results = &state.SyncResult.Resources
	}
	trimResults := func(needless func(*argo.ResourceResult) bool) {
		if results != nil {
			*results = keepKinds(*results, needless, func(r *argo.ResourceResult) schema.GroupKind { return schema.GroupKind{Group: r.Group, Kind: r.Kind} })
		}
	}
	trimResources := func(needless func(argo.ResourceStatus) bool) {
		status.Resources = keepKinds(status.Resources, needless, func(r argo.ResourceStatus) schema.GroupKind { return schema.GroupKind{Group: r.Group, Kind: r.Kind} })
	}
	failures := 0
	for _, step := range []func(){
		func() {
			// A resumed operation finds these unchanged. It would run hooks and replaced Jobs again.
			trimResults(func(r *argo.ResourceResult) bool {
				return r.HookType == "" && r.HookPhase != argo.OperationFailed && r.Kind != "Job" && r.Kind != "Pod"
			})
		},
		func() {
			trimResources(func(r argo.ResourceStatus) bool {
				return r.Status == argo.SyncStatusCodeSynced && (r.Health == nil || r.Health.Status == argo.HealthStatusHealthy)
			})
		},
		func() { status.History = status.History[max(len(status.History)-1, 0):] },
		func() { trimResources(func(argo.ResourceStatus) bool { return true }) },
		func() {
			trimResults(func(r *argo.ResourceResult) bool {
				if r.HookPhase == argo.OperationFailed {
					failures++
					return failures > conditionsPerType
				}
				return r.HookType == ""
			})
			status.Summary = argo.ApplicationSummary{}
		},
	} {
		if step(); size() <= budget {
			break
		}
	}
	return status
}

// keepKinds removes the needless entries, except the first of each kind.
func keepKinds[S ~[]E, E any](entries S, needless func(E) bool, kindOf func(E) schema.GroupKind) S {
	seen := map[schema.GroupKind]bool{}
	return slices.DeleteFunc(entries, func(entry E) bool {
		first := !seen[kindOf(entry)]
		seen[kindOf(entry)] = true
		return needless(entry) && !first
	})
}

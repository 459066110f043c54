package application

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
)

func TestTrimmedFitsAndForgetsNoKindOrHook(t *testing.T) {
	r := rand.New(rand.NewPCG(11, 11))
	hooks := func(status *argo.ApplicationStatus) int {
		return len(slices.DeleteFunc(slices.Clone(status.OperationState.SyncResult.Resources), func(r *argo.ResourceResult) bool { return r.HookType == "" }))
	}
	for round := range 40 {
		result := &argo.SyncOperationResult{}
		status := argo.ApplicationStatus{OperationState: &argo.OperationState{SyncResult: result}, History: make(argo.RevisionHistories, r.IntN(10))}
		for i := range 100 + r.IntN(300) {
			kind, name := fmt.Sprint("Kind", r.IntN(1+r.IntN(30))), fmt.Sprint("object-", i)
			status.Resources = append(status.Resources, argo.ResourceStatus{Kind: kind, Name: name, Status: []argo.SyncStatusCode{"Synced", "OutOfSync"}[r.IntN(2)]})
			entry := &argo.ResourceResult{Kind: kind, Name: name, HookPhase: []argo.OperationPhase{"Succeeded", "Running", "Failed"}[r.IntN(3)]}
			if r.IntN(40) == 0 {
				entry.HookType, entry.HookPhase = argo.HookTypePreSync, argo.OperationSucceeded
			}
			result.Resources = append(result.Resources, entry)
		}
		original, budget := status.DeepCopy(), 9000+r.IntN(30000)
		got := trimmed(status, budget)
		data, err := json.Marshal(got)
		switch {
		case err != nil || len(data) > budget:
			t.Errorf("round %d: %d bytes for a budget of %d, %v", round, len(data), budget, err)
		case len(recordedKinds(&argo.ApplicationStatus{Resources: got.Resources})) != len(recordedKinds(&status)) || hooks(&got) != hooks(&status):
			t.Errorf("round %d: a kind or a hook's result is lost", round)
		case !manifest.EqualJSON(&status, original) || !manifest.EqualJSON(trimmed(got, budget), got) || !manifest.EqualJSON(trimmed(status, statusBudget), status):
			t.Errorf("round %d: it changes its argument, or a status that fits", round)
		}
	}
}

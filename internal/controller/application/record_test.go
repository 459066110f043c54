package application

import (
	"slices"
	"testing"
	"time"

	"github.com/moorcd/moor/api/argo"
)

func TestRecordRoundTrip(t *testing.T) {
	state := parsed[argo.OperationState](`operation: {info: [{name: reason, value: mine}, null, {name: moorcd.io/baseline, value: forged}]}`)
	for _, want := range []record{{id: "1", output: "o", spec: "s", pruneWaves: "-1 5"}, {id: "2", baseline: "b", pruneWaves: "-1 5"}} {
		if want.store(state); recordOf(state) != want || !slices.Equal(want.waves(), []int{-1, 5}) {
			t.Errorf("got %+v with waves %v, want %+v", recordOf(state), want.waves(), want)
		}
	}
	if info := asWritten(state.Operation).Info; len(info) != 1 || info[0].Value != "mine" {
		t.Errorf("the user's own info is %v", info)
	}
}

func TestOnlyAFullSyncCountsAsApplied(t *testing.T) {
	for text, want := range map[string]string{
		`phase: Succeeded, operation: {sync: {}}`:                                "new",
		`phase: Failed, operation: {sync: {}}`:                                   "old",
		`phase: Running, operation: {sync: {}}`:                                  "old",
		`phase: Succeeded, operation: {sync: {dryRun: true}}`:                    "old",
		`phase: Succeeded, operation: {sync: {resources: [{kind: A, name: a}]}}`: "old",
	} {
		state := parsed[argo.OperationState](text)
		if (record{id: "1", output: "new", baseline: "old"}).store(state); appliedOutput(state) != want {
			t.Errorf("%s: got %s, want %s", text, appliedOutput(state), want)
		}
	}
}

func TestWithHistory(t *testing.T) {
	state := syncOf(appWith("automated: {}"), argo.OperationSucceeded)
	for limit, want := range map[*int64][]int64{nil: {2, 3, 4, 5, 6, 7, 8, 9, 10, 11}, new(int64(2)): {10, 11}, new(int64(0)): nil, new(int64(-1)): nil} {
		var history argo.RevisionHistories
		for range 12 {
			history = withHistory(history, state, limit)
		}
		var ids []int64
		for _, entry := range history {
			if ids = append(ids, entry.ID); entry.Revision != "c1" || entry.Source.Path != "p" || !entry.InitiatedBy.Automated {
				t.Errorf("an entry is %+v", entry)
			}
		}
		if !slices.Equal(ids, want) {
			t.Errorf("got %v, want %v", ids, want)
		}
	}
}

func TestARecordLeftInALaterOperationDoesNotCount(t *testing.T) {
	state := &argo.OperationState{StartedAt: *stampOf(time.Unix(1000, 0))}
	record{id: "7-" + startOf(state), output: "o"}.store(state)
	if recordOf(state).output != "o" {
		t.Error("an operation has lost its own record")
	}
	state.StartedAt = *stampOf(time.Unix(2000, 0))
	if got := recordOf(state); got != (record{id: "2000"}) {
		t.Errorf("a later operation has the record %+v", got)
	}
}

package application

import (
	"slices"
	"testing"

	"github.com/moorcd/moor/api/argo"
)

func TestHappenings(t *testing.T) {
	operation := func(id, phase string) string {
		return `operationState: {phase: ` + phase + `, message: why, syncResult: {revision: c` + id + `}, operation: {initiatedBy: {username: ops}, info: [{name: moorcd.io/id, value: "` + id + `"}]}}`
	}
	const started, broken = "Initiated sync by ops to c1", `conditions: [{type: SyncError, message: why}, {type: AWarning, message: hm}]`
	for _, c := range []struct {
		before, after string
		want          []string
	}{
		{"", operation("1", "Running"), []string{started}},
		{"", operation("1", "Succeeded"), []string{started, "Sync operation to c1 succeeded"}},
		{operation("1", "Running"), operation("1", "Running"), nil},
		{operation("1", "Running"), operation("1", "Failed"), []string{"warning: Sync operation to c1 failed: why"}},
		{operation("1", "Failed"), operation("1", "Failed"), nil},
		{operation("0", "Running"), operation("1", "Running"), []string{"Sync operation to c0 was displaced by a newer one", started}},
		{"sync: {status: OutOfSync}, health: {status: Missing}", "sync: {status: Synced}, health: {status: Healthy}",
			[]string{"Updated sync status: OutOfSync -> Synced", "Updated health status: Missing -> Healthy"}},
		{"", operation("1", "Running") + ", sync: {status: OutOfSync}, health: {status: Missing}", []string{started}},
		{operation("1", "Running"), operation("1", "Succeeded") + ", sync: {status: Synced}, health: {status: Progressing}", []string{"Sync operation to c1 succeeded"}},
		{operation("1", "Running"), operation("1", "Succeeded") + ", sync: {status: OutOfSync}, health: {status: Degraded}",
			[]string{"Sync operation to c1 succeeded", "Updated sync status:  -> OutOfSync", "Updated health status:  -> Degraded"}},
		{"", broken, []string{"warning: why"}},
		{broken, broken, nil},
	} {
		var got []string
		for _, h := range happenings(parsed[argo.Application]("status: {"+c.before+"}"), parsed[argo.Application]("status: {"+c.after+"}")) {
			if h.warning {
				h.message = "warning: " + h.message
			}
			got = append(got, h.message)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("from {%s} to {%s}: got %q, want %q", c.before, c.after, got, c.want)
		}
	}
}

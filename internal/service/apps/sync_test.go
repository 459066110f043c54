package apps

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/rpc"
)

func TestSyncRequests(t *testing.T) {
	spec := parse[argo.ApplicationSpec](t, "sources: [{}, {}], syncPolicy: {syncOptions: [A=true, Prune=confirm], retry: {limit: 3}}")
	for request, want := range map[string]string{
		``:                                      `["" ""] [A=true Prune=confirm] 3`,
		`revisions: [v2], sourcePositions: [2]`: `["" "v2"] [A=true Prune=confirm] 3`,
		`syncOptions: {items: [B=true, Prune=true]}, retryStrategy: {limit: 1}`: `["" ""] [B=true Prune=true Prune=confirm] 1`,
		`syncOptions: {items: [Prune=false]}`:                                   `["" ""] [Prune=false] 3`,
		`revision: v2`:                                                          "the app has 2 sources",
		`sourcePositions: [1]`:                                                  "each revision needs its position",
		`revisions: [a], sourcePositions: [0]`:                                  "0 is not between 1 and 2",
		`revisions: [a, b], sourcePositions: [1, 1]`:                            "source 1 is given two",
		`retryStrategy: {backoff: {duration: soon}}`:                            `"soon" is not a duration`,
		`resources: [{kind: Pod}]`:                                              "resources[0] needs",
		`infos: [null, {name: moorcd.io/rollback}]`:                             "reserved",
		`planDigest: abc`:                                                       "64 hexadecimal digits",
	} {
		q := parse[rpc.ApplicationSyncRequest](t, request)
		revisions, err := askedRevisions(spec, q)
		var operation *argo.Operation
		if err == nil {
			operation, err = operationFor(spec, q)
		}
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%q %v %d", revisions, operation.Sync.SyncOptions, operation.Retry.Limit)
		}
		if !strings.Contains(got, want) || err != nil && rpc.CodeOf(err) != rpc.InvalidArgument {
			t.Errorf("%s: got %s, want %s", request, got, want)
		}
	}
}

func TestRollbackNamesWhatWasSynced(t *testing.T) {
	const history = `status: {history: [{id: 1, revision: r1, source: {repoURL: a}}, {id: 2, revisions: [r2], sources: [{repoURL: b}]},
  {id: 3, source: {repoURL: a}}]}`
	for _, c := range []struct {
		spec string
		id   int64
		want string
	}{
		{"source: {}", 1, "revision: r1, source: {repoURL: a}"},
		{"source: {}", 2, "revisions: [r2], sources: [{repoURL: b}]"},
		{"sources: [{}, {}]", 1, "revisions: [r1], sources: [{repoURL: a}]"},
		{"source: {}", 3, ""},
		{"source: {}", 4, ""},
	} {
		operation, err := rollbackTo(parse[argo.Application](t, "spec: {"+c.spec+"}, "+history), &rpc.ApplicationRollbackRequest{ID: c.id})
		if (err != nil) != (c.want == "") || err == nil && !sameJSON(operation.Sync, parse[argo.SyncOperation](t, "syncStrategy: {apply: {}}, "+c.want)) {
			t.Errorf("%+v: got %+v, %v", c, operation, err)
		}
	}
}

func TestPauseRequests(t *testing.T) {
	now := time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)
	for _, c := range []struct{ reason, until, want string }{
		{"x", "", "<nil>"},
		{"x", " 90m ", "2027-03-01 13:30:00"},
		{"x", "2027-03-01T18:00:00Z", "2027-03-01 18:00:00"},
		{" ", "", "say why"},
		{strings.Repeat("x", maxReason+1), "", "longer than"},
		{"x", "2d", "neither a length"},
		{"x", "-1h", "not in the future"},
	} {
		pause, err := newPause(c.reason, c.until, now)
		got := fmt.Sprint(err)
		if err == nil && pause.Until != nil {
			got = pause.Until.UTC().String()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%q: got %s, want %s", c.until, got, c.want)
		}
	}
}

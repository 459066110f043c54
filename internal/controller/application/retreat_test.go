package application

import (
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/pipeline"
)

// at reads sources such as "repository/path@target=commit". The path "chart" stands for a chart.
func at(text string) *pipeline.Desired {
	d := &pipeline.Desired{}
	for word := range strings.FieldsSeq(text) {
		parts := strings.FieldsFunc(word, func(r rune) bool { return strings.ContainsRune("/@=", r) })
		src := argo.ApplicationSource{RepoURL: "https://git.example/" + parts[0], Path: parts[1], TargetRevision: strings.Trim(parts[2], "-")}
		if src.Path == "chart" {
			src.Path, src.Chart = "", "chart"
		}
		d.Sources, d.Revisions = append(d.Sources, src), append(d.Revisions, parts[3])
	}
	return d
}

func TestWhatAnApplicationSaysOfAMove(t *testing.T) {
	for name, c := range map[string]struct{ synced, spec, operation, want string }{
		"a branch has moved":         {"r/a@main=2", "r/a@main=1", "", "2>1"},
		"another target":             {"r/a@main=2", "r/a@v1=1", "", "2>1 edited"},
		"HEAD spelt out":             {"r/a@-=2", "r/a@HEAD=1", "", "2>1"},
		"another path":               {"r/a@main=2", "r/b@main=1", "", "2>1"},
		"another repository":         {"r/a@main=2", "s/a@main=1", "", "none"},
		"a chart":                    {"r/chart@1.x=2", "r/chart@1.x=1", "", "none"},
		"an old operation":           {"r/a@main=2", "r/a@main=2", "r/a@main=1", "2>1 overtaken"},
		"one with its old target":    {"r/a@v2=2", "r/a@v2=2", "r/a@v1=1", "2>1 overtaken"},
		"one of two is edited":       {"r/a@main=2 r/b@main=2", "r/a@main=2 r/b@v1=1", "", "2>2, 2>1 edited"},
		"sources change places":      {"r/a@v1=1 r/b@v2=2", "r/b@v2=2 r/a@v1=1", "", "2>2, 1>1"},
		"a source is added in front": {"r/a@main=2", "s/b@main=7 r/a@main=1", "", "none, 2>1"},
	} {
		synced, spec, to := at(c.synced), at(c.spec), at(c.operation)
		if c.operation == "" {
			to = spec
		}
		last := argo.RevisionHistory{Sources: synced.Sources, Revisions: synced.Revisions}
		if len(synced.Sources) == 1 {
			last = argo.RevisionHistory{Source: synced.Sources[0], Revision: synced.Revisions[0]}
		}
		var got []string
		for _, m := range moves(last, spec.Sources, spec, to) {
			text := fmt.Sprint(m.From, ">", m.To, map[bool]string{true: " edited"}[m.Edited], map[bool]string{true: " overtaken"}[m.Overtaken])
			if m.From == "" {
				text = "none"
			}
			got = append(got, text)
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestTheLastWriteThatAStatusKnows(t *testing.T) {
	deployed, finished, now := time.Unix(100, 0), time.Unix(200, 0), time.Unix(300, 0)
	operation := func(phase argo.OperationPhase, results int, dryRun bool) *argo.OperationState {
		return &argo.OperationState{
			Phase: phase, FinishedAt: &metav1.Time{Time: finished}, Operation: argo.Operation{Sync: &argo.SyncOperation{DryRun: dryRun}},
			SyncResult: &argo.SyncOperationResult{Resources: make([]*argo.ResourceResult, results)},
		}
	}
	for name, c := range map[string]struct {
		state *argo.OperationState
		want  time.Time
	}{
		"no operation":           {nil, deployed},
		"a dry run":              {operation(argo.OperationSucceeded, 1, true), deployed},
		"one that never wrote":   {operation(argo.OperationFailed, 0, false), deployed},
		"one that failed midway": {operation(argo.OperationFailed, 1, false), finished},
		"one that is under way":  {operation(argo.OperationRunning, 1, false), now},
	} {
		if got := lastWrite(argo.RevisionHistory{DeployedAt: metav1.Time{Time: deployed}}, c.state, now); !got.Equal(c.want) {
			t.Errorf("%s: got %d, want %d", name, got.Unix(), c.want.Unix())
		}
	}
}

package pipeline

import (
	"slices"
	"strings"
	"testing"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/render"
)

func TestPinMovesOnlyTheRepositoryOfTheFirstPath(t *testing.T) {
	sources := argo.ApplicationSources{
		{RepoURL: "https://charts.example", Chart: "db"},
		{RepoURL: "https://git.example/a.git", Ref: "values"},
		{RepoURL: "https://git.example/a", Path: "db"},
		{RepoURL: "https://git.example/b", Path: "more"},
	}
	if got, want := pin(sources, "v1"), []string{"", "v1", "v1", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAReaderLearnsOnlyTheSecretsInOutputs(t *testing.T) {
	got := secretsIn([]byte(`{"url": "u:swordfish@db", "more": [{"token": "aHVudGVyMg==", "port": 5432}]}`), []string{"swordfish", "hunter2", "unrelated"})
	if want := []string{"aHVudGVyMg==", "swordfish", "u:swordfish@db"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOutputsOfSeveralSources(t *testing.T) {
	s := &Subject{App: &argo.Application{Spec: argo.ApplicationSpec{Sources: make(argo.ApplicationSources, 4)}}}
	results := []*render.Result{{Outputs: []byte(`{"b":1}`)}, {}, {Outputs: []byte(`{"a":null}`)}, {Outputs: []byte(`{"a":2}`)}}
	if got, err := mergeOutputs(s, results[:3]); err != nil || string(got) != `{"a":null,"b":1}` {
		t.Errorf("got %s, %v", got, err)
	}
	if _, err := mergeOutputs(s, results); err == nil || !strings.Contains(err.Error(), `spec.sources[3]: an earlier source also has the output "a"`) {
		t.Errorf("the error is %v", err)
	}
}

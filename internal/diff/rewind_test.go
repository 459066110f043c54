package diff

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/internal/manifest"
)

const editedWorkload = `
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {a.b/c: old}
  managedFields:
  - manager: argocd-controller
    operation: Apply
    time: "2026-01-01T00:00:00Z"
    fieldsV1:
      f:metadata: {f:labels: {f:a.b/c: {}}}
      f:spec: {f:containers: {'k:{"name":"main"}': {.: {}, f:name: {}, f:args: {}}, 'k:{"name":"side"}': {.: {}, f:name: {}}}}
  - manager: kubectl-scale
    operation: Update
    time: "2026-01-02T00:00:00Z"
    fieldsV1: {f:spec: {f:replicas: {}}}
  - manager: kubectl-edit
    operation: Update
    time: "2026-01-03T00:00:00Z"
    fieldsV1: {f:spec: {f:containers: {'k:{"name":"main"}': {f:image: {}}}}}
spec:
  replicas: 5
  defaulted: true
  containers: [{name: side}, {name: main, image: "web:2", args: [a, b], cpu: 500m}]
`

func bodyFrom(t *testing.T, text string) (body map[string]any) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), &body); err != nil {
		t.Fatal(err)
	}
	return body
}

func TestBlame(t *testing.T) {
	live, err := manifest.ParseLive([]byte(encode(bodyFrom(t, editedWorkload))), schema.GroupVersionKind{}, manifest.Tracking{})
	if err != nil {
		t.Fatal(err)
	}
	day := func(n int) time.Time { return time.Date(2026, 1, n, 0, 0, 0, 0, time.UTC) }
	ours := Author{"argocd-controller", day(1), true}
	for path, want := range map[string]Author{
		"spec.replicas":                      {"kubectl-scale", day(2), false},
		"spec.containers[name=main].image":   {"kubectl-edit", day(3), false},
		"spec.containers[name=main]":         {"kubectl-edit", day(3), false},
		"spec.containers[name=main].args[1]": ours,
		"spec.containers[name=side]":         ours,
		`metadata.labels["a.b/c"]`:           ours,
		"spec.containers[name=main].cpu":     {},
		"spec.replicasToo":                   {},
	} {
		if got := Blame(live, []Change{{Path: path, Before: 1}}, nil)[0]; got != want {
			t.Errorf("%s: got %v, want %v", path, got, want)
		}
	}
	if got := Blame(live, []Change{{Path: "spec.replicas"}}, nil)[0]; got != (Author{}) {
		t.Errorf("an absent field has the author %v", got)
	}
}

func TestRewind(t *testing.T) {
	const git = `{metadata: {name: web}, spec: {replicas: 2, paused: true, containers: [{name: main, image: "web:1", args: [a, c], cpu: "0.5"}, {name: new}]}}`
	const main = `{name: main, image: "web:1", args: [a, c], cpu: "0.5"}`
	for name, c := range map[string]struct {
		paths []string
		want  string
	}{
		"no change": {nil, git},
		"a value":   {[]string{"spec.replicas"}, `{metadata: {name: web}, spec: {replicas: 5, paused: true, containers: [` + main + `, {name: new}]}}`},
		"new and dropped fields": {
			[]string{"spec.paused", `metadata.labels["a.b/c"]`},
			`{metadata: {name: web, labels: {a.b/c: old}}, spec: {replicas: 2, containers: [` + main + `, {name: new}]}}`,
		},
		"within an item": {
			[]string{"spec.containers[name=main].image", "spec.containers[name=main].args[1]"},
			`{metadata: {name: web}, spec: {replicas: 2, paused: true, containers: [{name: main, image: "web:2", args: [a, b], cpu: "0.5"}, {name: new}]}}`,
		},
		"new and dropped items": {
			[]string{"spec.containers[name=new]", "spec.containers[name=side]"},
			`{metadata: {name: web}, spec: {replicas: 2, paused: true, containers: [` + main + `, {name: side}]}}`,
		},
		"order": {
			[]string{"spec.containers (order)", "spec.containers[name=side]"},
			`{metadata: {name: web}, spec: {replicas: 2, paused: true, containers: [{name: side}, ` + main + `, {name: new}]}}`,
		},
	} {
		var changes []Change
		for _, path := range c.paths {
			changes = append(changes, Change{Path: path})
		}
		want, have := bodyFrom(t, git), bodyFrom(t, editedWorkload)
		if d := cmp.Diff(bodyFrom(t, c.want), Rewind(Masked{want, want}, Masked{have, have}, changes)); d != "" {
			t.Errorf("%s (-want +got):\n%s", name, d)
		}
	}
}

func TestRewindTellsMaskedValuesApart(t *testing.T) {
	shown := bodyFrom(t, "data: {a: x, b: x}")
	got := Rewind(Masked{bodyFrom(t, "data: {a: one, b: same}"), shown}, Masked{bodyFrom(t, "data: {a: two, b: same}"), shown}, []Change{{Path: "data.a"}})
	if d := cmp.Diff(bodyFrom(t, "data: {a: x differs, b: x}"), got); d != "" {
		t.Error(d)
	}
}

package agent

import (
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/settings"
)

var noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

// decode reads pieces of YAML into one value, each over the last.
func decode[T any](t *testing.T, pieces ...string) *T {
	t.Helper()
	value := new(T)
	for _, piece := range pieces {
		if err := yaml.UnmarshalStrict([]byte(piece), value); err != nil {
			t.Fatal(err)
		}
	}
	return value
}

// testWorld has been assigned the app shop of the project prod, and has stored nothing. allow holds keys of the allow-list, each with its value.
func testWorld(t *testing.T, allow ...string) (*world, *wire.App) {
	t.Helper()
	keys := map[string]string{}
	for i := 0; i < len(allow); i += 2 {
		keys["agent.allow."+allow[i]] = allow[i+1]
	}
	parsed, err := settings.Parse(map[string]string{"application.instanceLabelKey": "example.com/app", "globalProjects": "[{projectName: all}]"}, nil, keys)
	if err != nil {
		t.Fatal(err)
	}
	w := &world{
		namespace: "argocd", config: &control.Snapshot{Settings: parsed}, now: noon, policed: func(string) bool { return false },
		apps: map[string]*argo.Application{}, projects: map[string]*argo.AppProject{},
		assignment: newAssignment("d", decode[wire.Assignment](t, `
cluster: {name: eu, server: 'agent://eu'}
projects: [{name: prod, spec: {sourceRepos: ['*'], destinations: [{server: '*', namespace: '*'}]}}]
apps:
- name: shop
  uid: u1
  edition: e1
  spec: {project: prod, source: {repoURL: 'https://git.test/acme/shop'}, destination: {name: eu, namespace: shop}}`)),
	}
	return w, w.assignment.apps["shop"]
}

// ownApp returns an app shop that was made in the agent's cluster.
func ownApp(t *testing.T, pieces ...string) *argo.Application {
	t.Helper()
	return decode[argo.Application](t, append([]string{`
metadata: {name: shop, namespace: argocd, uid: local}
spec: {project: default, source: {repoURL: 'https://git.test/own', targetRevision: main}, destination: {name: in-cluster, namespace: shop}}`}, pieces...)...)
}

// store takes in an assigned app and its project.
func store(t *testing.T, w *world, given *wire.App) *argo.Application {
	t.Helper()
	app, project := decode[argo.Application](t, "metadata: {name: shop, namespace: argocd}"), decode[argo.AppProject](t, "metadata: {name: hub-prod}")
	expect(t, w.setProject(project, w.assignment.Projects[0]), "")
	expect(t, w.setApp(app, given), "")
	app.UID, project.UID = "local", "local"
	w.apps[app.Name], w.projects[project.Name] = app, project
	return app
}

// expect checks that an error holds some words, or with none that there is no error.
func expect(t *testing.T, err error, words string) {
	t.Helper()
	if (err == nil) != (words == "") || err != nil && !strings.Contains(err.Error(), words) {
		t.Errorf("got the error %v, want %q", err, words)
	}
}

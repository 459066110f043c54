package e2e

import (
	"encoding/json"
	"testing"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/plan/report"
	"github.com/moorcd/moor/internal/rpc"
)

func (s *story) asSent(o object) (manifest map[string]any) {
	s.Helper()
	s.must(json.Unmarshal(s.encode(o), &manifest))
	return manifest
}

func (s *story) previewOf(update bool, spec ...string) *rpc.AppPreviewRequest {
	return &rpc.AppPreviewRequest{Application: s.asSent(s.application(spec...)), Update: update}
}

func TestAPIPreviewsAnUnsavedApp(t *testing.T) {
	s := begin(t)
	s.add(project("spec: {sourceRepos: ['_repo_']}"))
	owner, maker, reader := s.tenant("owner", "get", "create", "update"), s.tenant("maker", "create"), s.tenant("reader", "get")
	s.commit(app(configMap("a"), secret("db", "stringData: {password: "+planMarker+"}")).and(files{
		"next/b.yaml": configMap("b"), "broken/a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: [",
	}))
	preview := callPast(s, owner, rpc.PreviewApplication, s.previewOf(false, ownProject), rpc.InvalidArgument, "the project does not exist")
	s.check(preview.Plan.Counts == report.Counts{Create: 2}, "counts: %+v", preview.Plan.Counts)
	s.replyHolds(preview, "password", "!"+planMarker, "!"+planMarker64)
	s.replyHolds(call(s, maker, rpc.PreviewApplication, s.previewOf(false, ownProject)), "the right to get", `!"plan"`)
	callFails(s, reader, rpc.PreviewApplication, s.previewOf(false, ownProject), rpc.PermissionDenied, "create")
	callFails(s, owner, rpc.PreviewApplication, s.previewOf(false), rpc.PermissionDenied, "create")
	callFails(s, owner, rpc.PreviewApplication, s.previewOf(false, ownProject, "source: {repoURL: '_repo_/other'}"), rpc.InvalidArgument, "not permitted")
	callFails(s, owner, rpc.PreviewApplication, s.previewOf(false, ownProject, "source: {path: broken}"), rpc.FailedPrecondition, "a.yaml")
	callFails(s, owner, rpc.PreviewApplication, s.previewOf(false, ownProject, "source: {pth: x}"), rpc.InvalidArgument, `unknown field "spec.source.pth"`)
	s.check(s.live(s.ref()) == nil && len(s.writes()) == 0, "a preview has written: %v", s.writes())

	s.create(ownProject)
	s.synced()
	callFails(s, owner, rpc.PreviewApplication, s.previewOf(false, ownProject), rpc.AlreadyExists, "already")
	callFails(s, reader, rpc.PreviewApplication, s.previewOf(true, ownProject), rpc.PermissionDenied, "update")
	callFails(s, owner, rpc.PreviewApplication, s.previewOf(true), rpc.PermissionDenied, "moves the app")
	before := len(s.writes())
	preview = call(s, owner, rpc.PreviewApplication, s.previewOf(true, ownProject, "source: {path: next}"))
	s.check(preview.Plan.Counts == report.Counts{Create: 1, Delete: 2}, "counts: %+v", preview.Plan.Counts)
	s.replyHolds(preview, "!"+planMarker, "!"+planMarker64)
	s.replyHolds(call(s, owner, rpc.GetPlan, &rpc.PlanQuery{Name: s.appName}), `!"steps"`)
	s.rests()
	s.check(len(s.writes()) == before, "a preview has led to writes: %v", s.writes()[before:])
}

func TestAPIPreviewLeavesAnAppItsSecretsAndRenders(t *testing.T) {
	s := begin(t)
	s.add(secret("more", "stringData: {values.yaml: 'password: first-swordfish'}"))
	s.commit(chart("", showing("url://{{ .Values.password }}@db/{{ randAlpha 9 }}")))
	s.switchOn("helm-values-from", "moorcd.io/helm-values-from: secret/more", manual)
	s.becomes(argo.SyncStatusCodeOutOfSync)
	s.sync()
	s.synced()
	admin := s.as(s.adminToken())
	rendered := func() string {
		return string(s.encode(call(s, admin, rpc.GetPlan, &rpc.PlanQuery{Name: s.appName}).Digest))
	}
	before := rendered()
	// Without the annotation, no render leads to the secret that the cluster still holds.
	for _, value := range []string{"one", "two", "three"} {
		edit := s.previewOf(true, ownProject, manual, "source: {helm: {parameters: [{name: password, value: "+value+"}]}}")
		s.replyHolds(call(s, admin, rpc.PreviewApplication, edit), `"update":1`, "!swordfish")
	}
	s.check(rendered() == before && s.refresh().Status.Sync.Status == argo.SyncStatusCodeSynced, "the previews have displaced the app's render")
}

func TestAPIPreviewsASet(t *testing.T) {
	s := begin(t)
	s.commit(app(configMap("a")))
	admin := s.as(s.adminToken())
	set := func(elements, path string) object {
		return thing("argoproj.io/v1alpha1", "ApplicationSet", "_name_", "metadata: {namespace: _control_}", `spec:
  generators: [{list: {elements: `+elements+`}}]
  template:
    metadata: {name: '_name_-{{env}}'}
    spec: {project: default, source: {repoURL: '_repo_', path: `+path+`}, destination: {name: in-cluster, namespace: _name_}}`)
	}
	save := func(o object, generation int64) *rpc.SetCreateRequest {
		q := &rpc.SetCreateRequest{Upsert: true, Generation: generation}
		s.must(json.Unmarshal(s.encode(o), &q.Set))
		return q
	}
	first, second := set("[{env: a}, {env: b}]", "app"), set("[{env: b}, {env: c}, {env: D}]", "next")
	s.replyHolds(call(s, admin, rpc.PreviewSet, &rpc.SetPreviewRequest{Set: s.asSent(first)}), `"create":[{"name":"_name_-a"`, "_name_-b")
	stored := call(s, admin, rpc.CreateSet, save(first, 0))
	defer call(s, admin, rpc.DeleteSet, &rpc.SetQuery{Name: s.name})
	s.eventually("the set has made its apps", func() bool {
		return string(s.encode(call(s, admin, rpc.PreviewSet, &rpc.SetPreviewRequest{Name: s.name}))) == "{}"
	})
	callFails(s, admin, rpc.PreviewSet, &rpc.SetPreviewRequest{Set: s.asSent(second)}, rpc.AlreadyExists, "already")
	s.replyHolds(call(s, admin, rpc.PreviewSet, &rpc.SetPreviewRequest{Set: s.asSent(second), Update: true}),
		`"create":[{"name":"_name_-c"`, `"update":[{"name":"_name_-b"`, `"delete":[{"name":"_name_-a"`, `"cascades":true`, `"skip":[{"name":"_name_-D"`, "is not deleted until")
	callFails(s, admin, rpc.CreateSet, save(second, stored.Generation+1), rpc.Aborted, "meanwhile")
	call(s, admin, rpc.CreateSet, save(set("[{env: a}, {env: b}]", "next"), stored.Generation))
}

func TestFleetPreviewNamesWhatTheHubRenders(t *testing.T) {
	s := beginHub(t)
	s.agent("eu", agentSetup{})
	s.commit(app(configMap("a"), secret("db", "stringData: {password: "+planMarker+"}")))
	admin, maker := s.as(s.adminToken()), s.as(s.userToken("ann", "p, ann, applications, *, */*, allow"))
	s.replyHolds(call(s, admin, rpc.PreviewApplication, s.previewOf(false, toAgent("eu"))), "only agent eu", `"name":"db"`, `!"plan"`, "!"+planMarker)
	s.replyHolds(call(s, admin, rpc.PreviewApplication, s.previewOf(false, toAgent("eu"), "source: {path: nowhere}")), "could not render", `!"objects"`)
	s.replyHolds(call(s, maker, rpc.PreviewApplication, s.previewOf(false, toAgent("eu"))), "the right to get its repositories", `!"objects"`)
}

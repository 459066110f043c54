package e2e

import (
	"net/http"
	"testing"

	"github.com/moorcd/moor/test/chartserver"
)

func TestSourceValueFileByURL(t *testing.T) {
	s, server := begin(t), chartserver.Start(t, nil)
	server.RequireAuth("ada", chartPassword)
	server.Put("env/prod.yaml", []byte("text: first"))
	s.add(secret("_name_", "metadata: {namespace: _control_, labels: {argocd.argoproj.io/secret-type: repo-creds}}",
		"stringData: {url: '"+server.URL+"/env', username: ada, password: "+chartPassword+"}"))
	s.add(project("spec: {sourceRepos: [_repo_]}"))
	s.propose(chart("text: own", showing("{{ .Values.text }}")), ownProject,
		"source: {helm: {ignoreMissingValueFiles: true, valueFiles: ['"+server.URL+"/env/prod.yaml']}}")
	s.comesToSay(server.URL, "not permitted in project _name_")
	s.check(server.Requests("") == 0, "the server was asked")

	s.edit("AppProject/_control_/_name_", "spec: {sourceRepos: [_repo_, '"+server.URL+"/**']}")
	s.comesTo("ConfigMap/a", "first")
	server.Put("env/prod.yaml", []byte("text: second"))
	s.comesTo("ConfigMap/a", "second")
	server.Fail(http.StatusServiceUnavailable)
	s.comesToSay("prod.yaml", "503")
	s.has("ConfigMap/a", value, "second")
	s.tellsNoOne(chartPassword)
}

func TestSourceRemoteBaseWithinTheProject(t *testing.T) {
	s := begin(t)
	base := s.newRepo("-base")
	base.RequireAuth("ada", chartPassword)
	s.commitTo(base, "main", saying("first").and(files{"app/kustomization.yaml": "resources: [a.yaml]"}))
	s.chartSecret("base", "url: '"+base.URL+"', username: ada, password: "+chartPassword)
	s.add(project("spec: {sourceRepos: [_repo_]}"))
	s.propose(files{"app/kustomization.yaml": "resources: ['" + base.URL + "//app?ref=main']"}, ownProject)
	s.comesToSay("_name_-base", "not permitted in project _name_")

	s.edit("AppProject/_control_/_name_", "spec: {sourceRepos: [_repo_, '"+base.URL+"']}")
	s.comesTo("ConfigMap/a", "first")
	s.commitTo(base, "main", saying("second"))
	s.comesTo("ConfigMap/a", "second")
	s.tellsNoOne(chartPassword)
}

package e2e

import (
	"net/http"
	"testing"

	"github.com/moorcd/moor/test/chartserver"
	"github.com/moorcd/moor/test/gitserver"
)

func kustomizing(text string) files { return files{"app/kustomization.yaml": text} }

// remoteBase returns a second repository, whose folder base holds the ConfigMap "a" with a text.
func (s *story) remoteBase(text string) *gitserver.Repo {
	s.Helper()
	repo := s.newRepo("-base")
	s.commitTo(repo, "main", files{"base/kustomization.yaml": "resources: [a.yaml]", "base/a.yaml": showing(text)})
	return repo
}

func TestSourceKustomizeRemoteBaseFollowsItsBranch(t *testing.T) {
	s, web := begin(t), chartserver.Start(t, nil)
	base := s.remoteBase("one")
	web.Put("raw/b.yaml", s.encode(configMap("b")))
	s.deploy(kustomizing("namePrefix: p-\nresources: ['" + base.URL + "//base?ref=main', '" + web.URL + "/raw/b.yaml']"))
	s.has("ConfigMap/p-a", value, "one")

	s.commitTo(base, "main", files{"base/a.yaml": showing("two")})
	s.comesTo("ConfigMap/p-a", "two")

	web.Fail(http.StatusNotFound)
	s.comesToSay("app/kustomization.yaml", web.URL+"/raw/b.yaml", "404")
	web.Intercept(nil)
	s.commitTo(base, "main", files{"base": gitserver.Delete, "README.md": "It has moved."})
	s.comesToSay(base.URL, "base", "does not exist")
	s.exist("ConfigMap/p-a", "ConfigMap/p-b")
	s.wroteTimes(0, "delete")
}

func TestSourceKustomizeRemoteBaseNeedsTheProjectAndALogin(t *testing.T) {
	s := begin(t)
	base := s.remoteBase("private")
	base.RequireAuth("ada", chartPassword)
	s.add(project("spec: {sourceRepos: [_repo_]}"))
	s.propose(kustomizing("resources: ['"+base.URL+"/base']"), ownProject)
	s.comesToSay(base.URL, "not permitted in project _name_")

	s.edit("AppProject/_control_/_name_", "spec: {sourceRepos: [_repo_, '"+base.URL+"']}")
	login := s.chartSecret("login", "url: '"+base.URL+"', username: ada, password: wrong-"+chartPassword)
	s.comesToSay(base.URL, "Secret _name_-login")
	s.edit(login, "stringData: {password: "+chartPassword+"}")
	s.comesTo("ConfigMap/a", "private")
	s.tellsNoOne(chartPassword)

	// A kept result is no way round the project.
	s.edit("AppProject/_control_/_name_", "spec: {sourceRepos: [_repo_]}")
	s.comesToSay(base.URL, "not permitted in project _name_")
	s.exist("ConfigMap/a")
}

func TestSourceKustomizeHelmCharts(t *testing.T) {
	s, server := beginAlone(t, "{}"), chartserver.Start(t, nil)
	server.RequireAuth("ada", chartPassword)
	server.Publish("web", "1.0.0", nil)
	s.chartSecret("login", "type: helm, url: '"+server.URL+"', username: ada, password: "+chartPassword)
	s.propose(kustomizing("nameSuffix: -k\nhelmCharts: [{name: web, repo: '" + server.URL + "', version: 1.x, valuesInline: {text: inline}}]"))
	s.comesToSay("helmCharts[0] (web)", "--enable-helm", "kustomize.buildOptions")
	s.check(server.Requests("") == 0, "the repository was asked")

	s.edit("ConfigMap/_control_/argocd-cm", "data: {kustomize.buildOptions: --enable-helm}")
	s.comesTo("ConfigMap/web-k", "1.0.0 inline")
	s.reportsNothing()
	server.Publish("web", "1.1.0", nil)
	s.comesTo("ConfigMap/web-k", "1.1.0 inline")

	server.Fail(http.StatusServiceUnavailable)
	s.comesToSay("helmCharts[0] (web)", server.URL, "503")
	s.wroteTimes(0, "delete")
	s.tellsNoOne(chartPassword)
}

package e2e

import (
	"crypto/sha256"
	"crypto/tls"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/test/certs"
	"github.com/moorcd/moor/test/chartserver"
	"github.com/moorcd/moor/test/proxy"
	"github.com/moorcd/moor/test/registry"
)

const chartPassword = "marker-swordfish"

// fromChart is the source of the chart "web". Its ConfigMap "web" holds its version and the value "text".
func fromChart(repoURL, version string) string {
	return fmt.Sprintf("source: {repoURL: '%s', chart: web, targetRevision: '%s', path: null}", repoURL, version)
}

// chartSecret adds a repository Secret, named after the story and a suffix, and returns its reference.
func (s *story) chartSecret(suffix, fields string) string {
	s.Helper()
	s.add(secret("_name_-"+suffix, "metadata: {namespace: _control_, labels: {argocd.argoproj.io/secret-type: repository}}", "stringData: {"+fields+"}"))
	return "Secret/_control_/_name_-" + suffix
}

// comesTo refreshes until the app is Synced and a ConfigMap holds a text. Moor may not have seen a new Secret at first.
func (s *story) comesTo(ref, text string) *argo.Application {
	s.Helper()
	s.eventually(ref+" holds "+text, func() bool {
		return s.refresh().Status.Sync.Status == argo.SyncStatusCodeSynced && s.get(ref, value) == text
	})
	return s.synced()
}

// comesToSay refreshes until the app is Unknown and its messages hold all the words.
func (s *story) comesToSay(words ...string) {
	s.Helper()
	s.eventually(fmt.Sprintf("the app is Unknown and says %q", words), func() bool {
		app := s.refresh()
		return app.Status.Sync.Status == argo.SyncStatusCodeUnknown && s.holdsAll(messages(app), words)
	})
}

// privateCharts starts a server that wants ada's password and has the chart "web" 1.0.0.
// It returns the server's URL, the other fields of its Secret and the source.
type privateCharts func(s *story, config *tls.Config) (url, fields, source string)

func privateRepository(s *story, config *tls.Config) (url, fields, source string) {
	server := chartserver.Start(s, config)
	server.RequireAuth("ada", chartPassword)
	server.Publish("web", "1.0.0", nil)
	return server.URL, "type: helm", fromChart(server.URL, "1.x")
}

// mendsAccess takes an app from nothing set up to Synced, one mistake at a time.
func mendsAccess(t *testing.T, start privateCharts) {
	t.Parallel()
	for _, way := range []string{"direct", "proxy"} {
		t.Run(way, func(t *testing.T) {
			s, ca, tunnel := beginAlone(t, "{}"), certs.New(t), proxy.Start(t)
			url, fields, source := start(s, ca.ServerConfig())
			login := s.chartSecret("login", fields+", url: '"+url+"'")
			if way == "proxy" {
				tunnel.RequireAuth("pat", "proxy-"+chartPassword)
				s.edit(login, "stringData: {proxy: '"+tunnel.URLWith("pat", "wrong-"+chartPassword)+"'}")
			}
			s.create(source)
			if way == "proxy" {
				s.comesToSay(url, "proxy", "407", "_name_-login")
				s.tellsNoOne(chartPassword)
				s.edit(login, "stringData: {proxy: '"+tunnel.URLWith("pat", "proxy-"+chartPassword)+"'}")
			}
			s.comesToSay(url, "unknown authority", "argocd-tls-certs-cm")

			trusting := func(ca *certs.CA) string { return fmt.Sprintf("data: {127.0.0.1: %q}", ca.Cert) }
			s.add(thing("v1", "ConfigMap", "argocd-tls-certs-cm", "metadata: {namespace: _control_, labels: {app.kubernetes.io/part-of: argocd}}", trusting(certs.New(t))))
			s.comesToSay(url, "not signed by an authority", "argocd-tls-certs-cm")
			s.edit("ConfigMap/_control_/argocd-tls-certs-cm", trusting(ca))
			s.comesToSay(url, "401", "no repository Secret gives a login")

			s.edit(login, "stringData: {username: ada, password: wrong-"+chartPassword+"}")
			s.comesToSay(url, "401", "Secret _name_-login")
			s.tellsNoOne(chartPassword)
			s.wroteNothing()

			s.edit(login, "stringData: {password: "+chartPassword+"}")
			s.comesTo("ConfigMap/web", "1.0.0 default")
			s.tellsNoOne(chartPassword)
			s.check(len(tunnel.Requests()) > 0 == (way == "proxy"), "the proxy saw %q", tunnel.Requests())

			// What is cached is of no use without the password.
			s.edit(login, "stringData: {username: eve}")
			s.comesToSay("401")
			s.exist("ConfigMap/web")
		})
	}
}

func TestSourceHelmAccess(t *testing.T) { mendsAccess(t, privateRepository) }

func TestSourceHelmVersions(t *testing.T) {
	s, server := begin(t), chartserver.Start(t, nil)
	for _, version := range []string{"1.0.0", "1.1.0-rc.1", "2.0.0"} {
		server.Publish("web", version, nil)
	}
	s.create(fromChart(server.URL, "^1.0.0"))
	s.synced("1.0.0")
	server.Publish("web", "1.2.0", nil)
	s.refresh()
	s.synced("1.2.0")
	s.has("ConfigMap/web", value, "1.2.0 default")

	s.change("source: {targetRevision: 1.1.0-rc.1}")
	s.synced("1.1.0-rc.1")
	s.change("source: {targetRevision: 3.x}")
	s.reports(argo.ApplicationConditionComparisonError, "3.x", "the highest is 2.0.0")
	s.has("ConfigMap/web", value, "1.1.0-rc.1 default")
}

func TestSourceHelmHardRefreshFindsAVersionPublishedAgain(t *testing.T) {
	s, server := begin(t), chartserver.Start(t, nil)
	server.Publish("web", "1.0.0", nil)
	s.create(fromChart(server.URL, "1.0.0"))
	s.synced("1.0.0")
	server.Publish("web", "1.0.0", chartserver.Files{"values.yaml": "text: again"})
	s.refreshAs("hard")
	s.gets("ConfigMap/web", value, "1.0.0 again")
}

func TestSourceHelmWithValuesFromGit(t *testing.T) {
	s, server := begin(t), chartserver.Start(t, nil)
	server.Publish("web", "1.0.0", nil)
	s.commit(files{"env/prod.yaml": "text: first"})
	s.create("source: null", "sources: [{repoURL: '"+server.URL+"', chart: web, targetRevision: 1.0.0, helm: {valueFiles: [$values/env/prod.yaml]}}, {repoURL: _repo_, ref: values}]")
	s.gets("ConfigMap/web", value, "1.0.0 first")
	sha := s.commit(files{"env/prod.yaml": "text: second"})
	revisions := strings.Join(s.comesTo("ConfigMap/web", "1.0.0 second").Status.Sync.Revisions, " ")
	s.check(revisions == "1.0.0 "+sha, "the revisions are %s", revisions)
}

// dependingOn is a chart in Git with only dependencies, each a YAML map without its braces.
func dependingOn(dependencies ...string) files {
	return files{"app/Chart.yaml": "{apiVersion: v2, name: umbrella, version: 0.1.0, dependencies: [{" + strings.Join(dependencies, "}, {") + "}]}"}
}

// chartLock is the Chart.lock that helm dependency update writes for dependencies and their chosen versions.
func (s *story) chartLock(wanted, chosen []string) string {
	s.Helper()
	var lists [2][]*helmchart.Dependency
	for i, list := range [][]string{wanted, chosen} {
		s.must(yaml.Unmarshal([]byte("[{"+strings.Join(list, "}, {")+"}]"), &lists[i]))
	}
	return string(s.encode(helmchart.Lock{Digest: fmt.Sprintf("sha256:%x", sha256.Sum256(s.encode(lists))), Dependencies: lists[1]}))
}

func TestSourceHelmDependencies(t *testing.T) {
	s, server, images := begin(t), chartserver.Start(t, nil), registry.Start(t, certs.New(t).ServerConfig())
	server.RequireAuth("ada", chartPassword)
	images.RequireToken("ada", chartPassword)
	for _, version := range []string{"1.0.0", "1.1.0"} {
		server.Publish("web", version, nil)
		server.Publish("queue", version, nil)
		images.PushChart("team", "db", version, nil)
	}
	s.chartSecret("helm", "type: helm, name: _name_, url: '"+server.URL+"', username: ada, password: "+chartPassword)
	s.chartSecret("oci", "type: helm, enableOCI: 'true', insecure: 'true', url: '"+images.Host+"/team', username: ada, password: "+chartPassword)
	web, db := "name: web, repository: '"+server.URL+"', version: ", "name: db, repository: 'oci://"+images.Host+"/team', version: "
	tree := dependingOn(web+"1.x", web+"1.x, alias: admin", db+"^1.0.0", "name: queue, repository: '@_name_', version: 1.x")
	s.commit(tree.and(files{"app/values.yaml": "admin: {text: aliased}"}))
	s.create()
	s.comesTo("ConfigMap/db", "1.1.0 default")
	s.has("ConfigMap/queue", value, "1.1.0 default")

	s.commit(dependingOn(web+"1.x", web+"1.x, alias: admin", db+"^1.0.0").and(files{
		"app/Chart.lock": s.chartLock([]string{web + "1.x", web + "1.x, alias: admin", db + "^1.0.0"}, []string{web + "1.0.0", web + "1.0.0", db + "1.0.0"}),
	}))
	s.comesTo("ConfigMap/db", "1.0.0 default")
	s.has("ConfigMap/web", value, "1.0.0 default")
	s.has("ConfigMap/admin", value, "1.0.0 aliased")
	s.tellsNoOne(chartPassword)
}

func TestSourceHelmDependenciesOutsideTheProject(t *testing.T) {
	s, public, private := begin(t), chartserver.Start(t, nil), chartserver.Start(t, nil)
	public.Publish("web", "1.0.0", nil)
	private.Publish("web", "2.0.0", nil)
	private.RequireAuth("ada", chartPassword)
	s.chartSecret("helm", "type: helm, url: '"+private.URL+"', username: ada, password: "+chartPassword)
	s.add(project("spec: {sourceRepos: [_repo_]}"))
	s.deploy(dependingOn("name: web, version: 1.0.0, repository: '"+public.URL+"'"), ownProject)
	s.has("ConfigMap/web", value, "1.0.0 default")

	s.edit("AppProject/_control_/_name_", "spec: {sourceRepos: ['*', '!"+public.URL+"']}")
	s.comesToSay(public.URL, "not permitted in project _name_")

	s.edit("AppProject/_control_/_name_", "spec: {sourceRepos: [_repo_]}")
	s.comesTo("ConfigMap/web", "1.0.0 default")
	s.commit(dependingOn("name: web, version: 2.0.0, repository: '" + private.URL + "'"))
	s.comesToSay("401", "no Secret was used", "not permitted in project _name_")
	s.edit("AppProject/_control_/_name_", "spec: {sourceRepos: [_repo_, '"+private.URL+"']}")
	s.comesTo("ConfigMap/web", "2.0.0 default")

	images := registry.Start(t, certs.New(t).ServerConfig())
	images.PushChart("team", "web", "3.0.0", nil)
	images.RequireToken("ada", chartPassword)
	s.chartSecret("registry", "type: helm, enableOCI: 'true', insecure: 'true', url: '"+images.Host+"', username: ada, password: "+chartPassword)
	s.edit("AppProject/_control_/_name_", "spec: {sourceRepos: [_repo_, '"+images.Host+"']}")
	s.commit(dependingOn("name: web, version: 3.0.0, repository: 'oci://" + images.Host + "/team'"))
	s.comesTo("ConfigMap/web", "3.0.0 default")
}

func TestSourceHelmRepositoryThatIsDown(t *testing.T) {
	s, server, healthy := begin(t), chartserver.Start(t, nil), chartserver.Start(t, nil)
	server.Publish("web", "1.0.0", nil)
	healthy.Publish("db", "1.0.0", nil)
	other := s.sibling("other")
	s.create(fromChart(server.URL, "1.x"), "syncPolicy: {automated: {allowEmpty: true}}")
	other.create(fromChart(healthy.URL, "1.x"), "source: {chart: db}")
	s.synced("1.0.0")

	server.Fail(http.StatusServiceUnavailable)
	s.comesToSay(server.URL, "get the index", "503")
	healthy.Publish("db", "1.1.0", nil)
	other.comesTo("ConfigMap/db", "1.1.0 default")

	server.Intercept(nil)
	server.Put("index.yaml", []byte("apiVersion: v1\nentries: {}\n"))
	s.comesToSay(`no chart named "web"`)
	s.wroteTimes(0, "delete")
	server.Publish("web", "1.1.0", nil)
	s.comesTo("ConfigMap/web", "1.1.0 default")
}

func TestSourceHelmIndexIsSharedByApps(t *testing.T) {
	s, server := beginAlone(t, "{timeout.reconciliation: 1h}"), chartserver.Start(t, nil)
	named := chartserver.Files{"templates/all.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: '{{ .Release.Name }}'}}"}
	server.Publish("web", "1.0.0", named)
	// A new app asks whether the index has changed, which costs the server no more than a 304.
	var whole atomic.Int64
	server.Intercept(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("If-None-Match") == "" {
				whole.Add(1)
			}
			next.ServeHTTP(w, r)
		})
	})
	var apps []*story
	for i := range 12 {
		apps = append(apps, s.sibling(fmt.Sprint(i)))
		apps[i].create(fromChart(server.URL, []string{"1.0.0", "1.x"}[i%2]))
	}
	for _, app := range apps {
		app.synced("1.0.0")
	}
	s.check(whole.Load() == 2, "there were %d downloads, want one of the index and one of the chart", whole.Load())

	before := server.Requests("index.yaml")
	s.restart(func() { server.Publish("web", "1.1.0", named) })
	for i := 1; i < len(apps); i += 2 {
		apps[i].synced("1.1.0")
	}
	asked := server.Requests("index.yaml") - before
	s.check(asked == 1, "after a restart the index was asked for %d times", asked)
	s.check(server.Requests("1.0.0.tgz") == 1, "the chart was fetched again after the restart")
}

// beginWithMoorConfig is beginAlone for a Moor that has some data in its moor-cm from the start, and so before any app.
func beginWithMoorConfig(t *testing.T, data string) *story {
	t.Helper()
	s := newStory(t)
	s.cluster = shared.cluster
	s.prepare()
	s.setConfig("argocd-cm", "installationID", s.name)
	s.setControl("ConfigMap", "moor-cm", object{"data": parse(data)})
	s.open()
	s.addReplica()
	return s
}

func TestSourceHelmChartOverTheLimit(t *testing.T) {
	s, server := beginWithMoorConfig(t, "{limits.artifactSize: 1Mi}"), chartserver.Start(t, nil)
	server.Publish("web", "1.0.0", chartserver.Files{"padding": strings.Repeat("\x00", 2<<20)})
	s.create(fromChart(server.URL, "1.0.0"))
	s.comesToSay("1Mi", "limits.artifactSize")
	s.edit("ConfigMap/_control_/moor-cm", "data: {limits.artifactSize: 4Mi}")
	s.comesTo("ConfigMap/web", "1.0.0 default")
}

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/moorcd/moor/test/gitserver"
)

func TestApplicationSetFollowsGit(t *testing.T) {
	s := beginAlone(t, "{}")
	s.commit(environments("a", "b"))
	s.repo.RequireAuth("ada", "swordfish")
	s.add(project())
	s.addSet(s.applicationSet(
		"generators: [{git: {repoURL: _repo_, revision: HEAD, directories: [{path: 'envs/*'}], requeueAfterSeconds: 0}}]",
		"template: {metadata: {name: '_name_-{{.path.basename}}', labels: null}, spec: {project: _name_, source: {path: '{{.path.path}}'}}}"))
	s.setReports("ParametersGenerated=False", "spec.generators[0].git")
	s.setGitSecret(object{"url": s.repo.URL, "username": "ada", "password": "swordfish", "project": s.name})
	s.appears("ConfigMap/a")
	s.appears("ConfigMap/b")

	push := gitHosts(s.repo.URL)[0]
	s.commit(environments("c"))
	s.check(s.deliver(push, "") == http.StatusOK, "the push was refused")
	s.appears("ConfigMap/c")

	// A standby passes a push on.
	s.addReplica()
	s.replicas[0], s.replicas[1] = s.replicas[1], s.replicas[0]
	s.commit(files{"envs/b/b.yaml": gitserver.Delete})
	s.check(s.deliver(push, "") == http.StatusOK, "the standby refused the push")
	s.goes(appOf("b"), "ConfigMap/b")

	s.edit("AppProject/_name_", "spec: {signatureKeys: [{keyID: 4AEE18F83AFDEB23}]}")
	s.setReports("ParametersGenerated=False", "signed")
	s.commit(files{"envs/c/c.yaml": gitserver.Delete})
	s.refreshSet()
	s.exist(appOf("a"), appOf("c"))
	s.has(setRef, setHealth, "Degraded")
	s.tellsNoOne("swordfish")
}

func TestApplicationSetFollowsClusters(t *testing.T) {
	s := beginAlone(t, "{}")
	s.commit(environments("a"))
	s.addSet(s.applicationSet(idleApps, "generators: [{clusters: {selector: {matchLabels: {wanted: 'yes'}}}}]",
		"template: {metadata: {name: '_name_-{{.name}}', labels: null}, spec: {source: {path: envs/a}, destination: {server: null, name: '{{.name}}'}}}"))
	s.gets(setRef, setHealth, "Healthy")
	register := func() {
		s.add(secret("home", "stringData: {name: home, server: 'https://kubernetes.default.svc'}",
			"metadata: {namespace: _control_, labels: {argocd.argoproj.io/secret-type: cluster, wanted: 'yes'}}"))
	}
	register()
	s.appears(appOf("home"))
	first := s.get(appOf("home"), uid)

	s.remove("Secret/_control_/home")
	s.setReports("ResourcesUpToDate=False", "_name_-home", "cluster is gone")
	register()
	s.setReports("ResourcesUpToDate=True")
	s.has(appOf("home"), uid, first)

	s.edit("Secret/_control_/home", "metadata: {labels: {wanted: 'no'}}")
	s.goes(appOf("home"))
}

func TestApplicationSetOfATenantAsksAGitHost(t *testing.T) {
	s := beginAlone(t, "{}")
	s.commit(environments("a"))
	var requests, open atomic.Int64
	open.Store(1)
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1); !strings.HasSuffix(r.Header.Get("Authorization"), " tenant-swordfish") {
			http.Error(w, `{"message": "Bad credentials"}`, http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `[{"number": %d, "state": "open", "title": "t", "user": {"login": "ada"}, "head": {"ref": "main", "sha": %q}, "base": {"ref": "main"}}]`,
			open.Load(), strings.Repeat("a", 40))
	}))
	t.Cleanup(host.Close)
	const ref, message = "ApplicationSet/_name_/_name_", "{.status.health.message}"
	says := func(words ...string) {
		s.Helper()
		s.eventually(fmt.Sprintf("the set says %q", words), func() bool { return s.holdsAll(s.get(ref, message), words) })
	}
	s.add(project("spec: {sourceNamespaces: [_name_]}"))
	s.add(secret("token", "metadata: {namespace: _control_}", "stringData: {token: control-swordfish}"))
	s.setParams("{namespaces: _name_, enable.scm.providers: 'false', enable.tokenref.strict.mode: 'true'}")
	s.addSet(s.applicationSet(
		"generators: [{pullRequest: {github: {owner: acme, repo: shop, api: '"+host.URL+"', tokenRef: {secretName: token, key: token}}}}]",
		"template: {metadata: {name: 'pr-{{.number}}', namespace: _control_, labels: null}, spec: {project: _name_, source: {path: envs/a}}}",
	).with("metadata: {namespace: _name_}"))
	says("application.namespaces")
	s.setConfig("argocd-cmd-params-cm", "application.namespaces", s.name)
	says("enable.scm.providers")
	s.setParams("{enable.scm.providers: 'true'}")
	says("allowed.scm.providers")
	s.setParams("{allowed.scm.providers: '" + host.URL + "'}")
	says("Secret _name_/token", "not found")

	review := gitHost{"github", object{"action": "opened", "repository": object{"full_name": "acme/shop"}}, func(_, _ string) map[string]string {
		return map[string]string{"X-GitHub-Event": "pull_request"}
	}}
	s.add(secret("token", "stringData: {token: tenant-swordfish}"))
	s.deliver(review, "")
	says("scm-creds")
	s.check(requests.Load() == 0, "the host was asked before that was allowed")
	s.edit("Secret/token", "metadata: {labels: {argocd.argoproj.io/secret-type: scm-creds}}")
	s.deliver(review, "")
	s.gets(ref, "{.status.resources[*].namespace}/"+setApps+" {.status.resources[*].status}", "_name_/pr-1 Synced")

	asked := requests.Load()
	s.edit("Application/_name_/pr-1", "spec: {source: {path: other}}")
	s.gets("Application/_name_/pr-1", "{.spec.source.path}", "envs/a")
	s.check(requests.Load() == asked, "an app's news made Moor ask the host")
	open.Store(2)
	s.deliver(review, "")
	s.gets(ref, setApps, "pr-2")

	// With this region no login could begin, whatever Moor made of the rest.
	s.edit(ref, "spec: {generators: [{scmProvider: {awsCodeCommit: {region: No Region}}}]}")
	says("only a set in the control namespace")
	s.exist("Application/_name_/pr-2")
	s.tellsNoOne("swordfish")
}

func TestApplicationSetOfATenantReadsOnlyWhatItsProjectMay(t *testing.T) {
	s := beginAlone(t, "{}")
	s.commit(environments("a"))
	s.repo.RequireAuth("ada", "swordfish")
	s.setGitSecret(object{"url": s.repo.URL, "username": "ada", "password": "swordfish"})
	s.add(project("spec: {sourceNamespaces: [_name_], sourceRepos: null}"))
	s.setParams("{namespaces: _name_}")
	s.setConfig("argocd-cmd-params-cm", "application.namespaces", s.name)
	refs := map[string]string{"_name_-plain": "_name_", "_name_-templated": `'{{print "_name_"}}'`}
	for name, project := range refs {
		s.addSet(s.applicationSet("generators: [{git: {repoURL: _repo_, revision: HEAD, directories: [{path: 'envs/*'}]}}]", idleApps,
			"template: {metadata: {name: "+name+", labels: null}, spec: {project: "+project+", source: {path: envs/a}}}",
		).with("metadata: {namespace: _name_, name: " + name + "}"))
		s.eventually("the set is refused", func() bool {
			return strings.Contains(s.get("ApplicationSet/_name_/"+name, "{.status.health.message}"), "sourceRepos")
		})
		s.absent("Application/_name_/" + name)
	}
	s.edit("AppProject/_name_", "spec: {sourceRepos: [_repo_]}")
	for name := range refs {
		s.appears("Application/_name_/" + name)
	}
}

func TestApplicationSetIsNotHeldUpByAnother(t *testing.T) {
	s := begin(t)
	s.commit(environments("a"))
	asked, answer := make(chan struct{}, 1), make(chan struct{})
	plugin := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		select {
		case asked <- struct{}{}:
		default:
		}
		<-answer
		fmt.Fprint(w, `{"output": {"parameters": [{"env": "slow"}]}}`)
	}))
	t.Cleanup(plugin.Close)
	release := sync.OnceFunc(func() { close(answer) })
	defer release()
	s.setControl("Secret", "_name_", object{"stringData": object{"token": "swordfish"}})
	s.setControl("ConfigMap", "_name_", object{"data": object{"baseUrl": plugin.URL, "token": "$_name_:token", "requestTimeout": "600"}})
	s.addSet(s.applicationSet(idleApps, "generators: [{plugin: {configMapRef: {name: _name_}}}]").with("metadata: {name: _name_-slow}"))
	s.eventually("the plugin is asked", func() bool { return len(asked) > 0 })
	s.addSet(s.applicationSet(idleApps, rows("a")))
	s.appears(appOf("a"))
	release()
	s.appears(appOf("slow"))
}

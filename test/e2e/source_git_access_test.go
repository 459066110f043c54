package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/test/certs"
	"github.com/moorcd/moor/test/gitserver"
	"github.com/moorcd/moor/test/proxy"
)

const gitPassword = "git-swordfish"

// setControl makes or changes an object in the control namespace.
func (s *story) setControl(kind, name string, fields object) {
	s.Helper()
	if ref := kind + "/_control_/" + name; s.live(ref) != nil {
		s.edit(ref, string(s.encode(fields)))
		return
	}
	s.add(thing("v1", kind, name, "metadata: {namespace: _control_, labels: {app.kubernetes.io/part-of: argocd}}", string(s.encode(fields))))
}

func (s *story) setConfig(name, key, text string) {
	s.Helper()
	s.setControl("ConfigMap", name, object{"data": object{key: text}})
}

// setGitSecret makes or changes the story's repository Secret.
func (s *story) setGitSecret(data object) {
	s.Helper()
	s.setControl("Secret", "_name_", object{"stringData": data, "metadata": object{"labels": object{"argocd.argoproj.io/secret-type": "repository"}}})
}

// isRefused waits until the app is Unknown for a reason that holds all the words, and returns what it says.
func (s *story) isRefused(words ...string) (said string) {
	s.Helper()
	s.eventually(fmt.Sprintf("the app is Unknown and says %q", words), func() bool {
		app := s.refresh()
		said = messages(app)
		return app.Status.Sync.Status == argo.SyncStatusCodeUnknown && s.holdsAll(said, words)
	})
	return said
}

// reaches waits until a change of the settings has let a commit through.
func (s *story) reaches(sha string) {
	s.Helper()
	s.eventually("the commit is found", func() bool { return s.refresh().Status.Sync.Revision == sha })
	s.synced(sha)
}

func TestSourceGitOverHTTPS(t *testing.T) {
	s, ca, stranger := beginAlone(t, "{}"), certs.New(t), certs.New(t)
	s.repo.URL = s.repo.At(gitserver.ServeTLS(t, shared.git, ca.MutualConfig()))
	s.repo.RequireAuth("ada", gitPassword)
	sha := s.propose(saying("first"))
	s.isRefused("unknown authority", "argocd-tls-certs-cm", "_repo_")
	s.setConfig("argocd-tls-certs-cm", "127.0.0.1", stranger.Cert)
	s.isRefused("not signed by an authority")
	s.setConfig("argocd-tls-certs-cm", "127.0.0.1", ca.Cert)
	s.isRefused("wants a client certificate")

	wrong, right := stranger.Client(), ca.Client()
	s.setGitSecret(object{"url": s.repo.URL, "tlsClientCertData": wrong.Cert, "tlsClientCertKey": wrong.Key, "username": "eve", "password": gitPassword})
	s.isRefused("refused the client certificate of Secret _name_")
	s.setGitSecret(object{"tlsClientCertData": right.Cert, "tlsClientCertKey": right.Key})
	s.isRefused("authentication failed", "Secret _name_")
	s.tellsNoOne(gitPassword)
	s.setGitSecret(object{"username": "ada"})
	s.reaches(sha)

	s.repo.Require(func(r *http.Request) bool { return r.Header.Get("Authorization") == "Bearer "+gitPassword })
	sha = s.commit(saying("second"))
	s.isRefused("authentication failed")
	s.exist("ConfigMap/a")
	s.setGitSecret(object{"bearerToken": gitPassword})
	s.reaches(sha)
	s.tellsNoOne(gitPassword)
	s.tellsNoOne(strings.Split(right.Key, "\n")[2])
}

func TestSourceGitOverSSH(t *testing.T) {
	s, user, host, stranger := beginAlone(t, "{}"), gitserver.NewSSHKey(t), gitserver.NewSSHKey(t), gitserver.NewSSHKey(t)
	base := shared.git.ServeSSH(t, gitserver.SSH{User: user, HostKeys: []ssh.Signer{host}})
	s.repo.URL = s.repo.At(base)
	sha := s.propose(saying("first"))
	line := regexp.MustCompile(`\S+ ssh-ed25519 \S+`).FindString(s.isRefused("unknown", "argocd-ssh-known-hosts-cm"))
	s.setConfig("argocd-ssh-known-hosts-cm", "ssh_known_hosts", line)
	s.isRefused("sshPrivateKey")
	s.setGitSecret(object{"url": s.repo.URL, "sshPrivateKey": stranger.Private})
	s.isRefused("refused the SSH key of Secret _name_")
	s.setGitSecret(object{"sshPrivateKey": user.Private})
	s.reaches(sha)
	s.ship(saying("second"))

	s.setConfig("argocd-ssh-known-hosts-cm", "ssh_known_hosts", gitserver.HostName(base)+" "+stranger.Public)
	s.isRefused("host key", "has changed")
	s.has("ConfigMap/a", value, "second")
	s.tellsNoOne(strings.Split(user.Private, "\n")[3])
}

// behindProxy moves the story's repository to a name that only the test proxy can find.
func (s *story) behindProxy(ca *certs.CA) {
	s.repo.URL = strings.Replace(s.repo.At(gitserver.ServeTLS(s, shared.git, ca.ServerConfig("git.test"))), "127.0.0.1", "git.test", 1)
}

func TestSourceGitThroughItsOwnProxy(t *testing.T) {
	s, ca, through := beginAlone(t, "{}"), certs.New(t), proxy.Start(t)
	through.RequireAuth("ada", gitPassword)
	s.repo.URL = s.repo.At(gitserver.ServeTLS(t, shared.git, ca.ServerConfig()))
	s.setGitSecret(object{"url": s.repo.URL, "proxy": through.URLWith("eve", gitPassword)})
	sha := s.propose(saying("first"))
	s.isRefused("proxy", "Secret _name_", "407")
	s.tellsNoOne(gitPassword)
	s.setGitSecret(object{"proxy": through.URLWith("ada", gitPassword)})
	s.eventually("the proxy is used", func() bool { s.refresh(); return len(through.Requests()) > 0 })
	s.isRefused("unknown authority")
	s.setConfig("argocd-tls-certs-cm", "127.0.0.1", ca.Cert)
	s.reaches(sha)
	s.tellsNoOne(gitPassword)
}

func TestSourceGitThroughTheEnvironmentsProxy(t *testing.T) {
	s, ca, through := beginAlone(t, "{}"), certs.New(t), proxy.Start(t)
	through.RequireAuth("ada", gitPassword)
	s.behindProxy(ca)
	s.setConfig("argocd-tls-certs-cm", "git.test", ca.Cert)
	s.relaunchWith(t.TempDir(), fmt.Sprintf("HTTPS_PROXY='%s' NO_PROXY=other.test", through.URLWith("ada", gitPassword)))

	s.deploy(saying("first"))
	s.tellsNoOne(gitPassword)
}

func TestSourceGitHubApp(t *testing.T) {
	s, ca, github := beginAlone(t, "{}"), certs.New(t), gitserver.NewGitHubApp(t)
	s.setConfig("argocd-tls-certs-cm", "127.0.0.1", ca.Cert)
	s.repo = s.newRepo("/shop")
	s.repo.Require(github.Admits)
	s.setGitSecret(object{
		"url": s.repo.URL, "githubAppID": "1", "githubAppInstallationID": gitserver.InstallationID, "githubAppPrivateKey": github.PrivateKey,
		"githubAppEnterpriseBaseUrl": gitserver.ServeTLS(t, github, ca.ServerConfig()) + "/api/v3",
	})
	sha := s.propose(saying("first"))
	s.isRefused("GitHub App of Secret _name_", "401")
	s.setGitSecret(object{"githubAppID": gitserver.AppID})
	s.reaches(sha)
	s.ship(saying("second"))
	github.EndTokens()
	s.ship(saying("third"))
	tokens, _ := github.Tokens()
	s.check(len(tokens) == 2, "%d tokens were issued, want one, and one more after its end", len(tokens))
	for _, token := range tokens {
		s.tellsNoOne(token)
	}
}

func TestSourceGitThatFailsAPollIsNotReportedUntilSomeoneAsks(t *testing.T) {
	s := beginAlone(t, "{timeout.reconciliation: 1s, timeout.reconciliation.jitter: 0s}")
	var failing atomic.Bool
	var failures atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !failing.Load() {
			shared.git.ServeHTTP(w, r)
			return
		}
		failures.Add(1)
		w.WriteHeader(http.StatusBadGateway)
	}))
	t.Cleanup(server.Close)
	s.repo.URL = s.repo.At(server.URL)
	s.deploy(saying("first"))

	failing.Store(true)
	s.eventually("some polls have failed", func() bool { return failures.Load() > 2 })
	s.has(s.ref(), "{.status.sync.status}{.status.conditions}", "Synced")
	s.remove("ConfigMap/a")
	s.becomes(argo.SyncStatusCodeOutOfSync)
	s.isRefused("502")
	s.absent("ConfigMap/a")
	failing.Store(false)
	s.appears("ConfigMap/a")
}

func TestSourceGitThatFailsTheCommitOfARunningSyncIsAskedAgain(t *testing.T) {
	s := beginAlone(t, "{timeout.reconciliation: 1h}")
	var refused atomic.Value
	refused.Store("none")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(bytes.NewReader(body)); bytes.Contains(body, []byte("want "+refused.Load().(string))) {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		shared.git.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	s.repo.URL = s.repo.At(server.URL)
	sha := s.commit(app(task("gate").hanging().hook("PreSync"), configMap("a")))
	s.appears("ServiceAccount/default")
	s.create()
	s.appears("Pod/gate")
	s.restart(func() {
		s.commit(in("other", configMap("b")))
		refused.Store(sha)
	})
	s.says("waiting for the repository", "502")
	refused.Store("none")
	s.release("gate")
	s.appears("ConfigMap/a")
}

func TestSourceGitThatFailsAffectsOnlyItsApps(t *testing.T) {
	// Where the listing fails the fetch must too, or a listing that is already under way would bring the second commit.
	each(t, map[string][]string{"listing": {http.MethodGet, http.MethodPost}, "fetch": {http.MethodPost}}, func(s *story, methods []string) {
		var failing atomic.Bool
		held, release := make(chan struct{}, 100), make(chan struct{})
		other := s.sibling("other")
		other.repo = s.newRepo("-other")
		base := gitserver.ServeTLS(s, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !failing.Load() || !slices.Contains(methods, r.Method) || !strings.HasPrefix(r.URL.Path, "/"+s.name+".git") {
				shared.git.ServeHTTP(w, r)
				return
			}
			select {
			case held <- struct{}{}:
			default:
			}
			select {
			case <-release:
			case <-s.Context().Done():
			}
			w.WriteHeader(http.StatusBadGateway)
		}), certs.New(s).ServerConfig())
		s.repo.URL, other.repo.URL = s.repo.At(base), other.repo.At(base)
		s.setControl("Secret", "_name_", object{
			"stringData": object{"url": base, "insecure": "true"}, "metadata": object{"labels": object{"argocd.argoproj.io/secret-type": "repo-creds"}},
		})
		first := s.propose(saying("first"), "syncPolicy: {automated: {allowEmpty: true}}")
		s.reaches(first)

		failing.Store(true)
		second := s.commit(saying("second"))
		s.notify(first, second, "")
		s.eventually("the server holds a request", func() bool { return len(held) > 0 })
		other.deploy(app(configMap("b")))
		other.ship(app(configMap("c")))
		close(release)
		s.isRefused("_repo_", "502")
		s.has("ConfigMap/a", value, "first")
		s.check(other.refresh().Status.Sync.Status == argo.SyncStatusCodeSynced, "the other app is not Synced")
		failing.Store(false)
		s.reaches(second)
		s.wroteTimes(0, "delete")
	})
}

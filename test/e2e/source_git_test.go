package e2e

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strings"
	"testing"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/test/gitserver"
)

func saying(text string) files { return app(configMap("a", "data: {k: '"+text+"'}")) }

func TestSourceRevisions(t *testing.T) {
	s := begin(t)
	first := s.commit(saying("first"))
	for _, tag := range []string{"v1.2.0", "v1.10.0", "v1.11.0-rc.1", "v2.0.0", "1.2", "web/v1.5.0"} {
		s.commit(saying(tag))
		s.git("-c", "user.name=Test", "-c", "user.email=test@example.com", "tag", "--message=release", tag, "main")
	}
	s.commit(saying("main"))
	s.commitTo(s.repo, "feature/x", saying("feature"))
	s.create()
	for _, c := range []struct{ source, want string }{
		{"targetRevision: ''", "main"},
		{"targetRevision: feature/x", "feature"},
		{"targetRevision: HEAD", "main"},
		{"targetRevision: refs/heads/feature/x", "feature"},
		{"targetRevision: v1.2.0", "v1.2.0"},
		{"targetRevision: '" + first + "'", "first"},
		{"targetRevision: 1.x", "v1.10.0"},
		{"targetRevision: '" + first[:8] + "'", "first"},
		{"targetRevision: '>=1.0.0'", "v2.0.0"},
		{"targetRevision: '1.2'", "1.2"},
		{"targetRevision: '1.*', tagPrefix: web/", "web/v1.5.0"},
	} {
		s.change("source: {" + c.source + "}")
		s.settlesAs(argo.SyncStatusCodeSynced)
		s.check(s.get("ConfigMap/a", value) == c.want, "{%s} gave %q, want %q", c.source, s.get("ConfigMap/a", value), c.want)
	}
}

func TestSourceFollowsNewTagsAndRewrittenBranches(t *testing.T) {
	s := begin(t)
	first := s.commit(saying("first"))
	s.git("tag", "v1.0.0", "main")
	s.create("source: {targetRevision: ^1.0.0}")
	s.synced(first)
	second := s.commit(saying("second"))
	s.git("tag", "v1.1.0", "main")
	s.refresh()
	s.synced(second)

	s.change("source: {targetRevision: main}")
	s.git("update-ref", "refs/heads/main", first)
	s.refresh()
	s.synced(first)
	s.has("ConfigMap/a", value, "first")
}

func TestSourceRefusesAnAmbiguousName(t *testing.T) {
	s := begin(t)
	s.commit(saying("tag"))
	s.git("tag", "release", "main")
	s.commitTo(s.repo, "release", saying("branch"))
	s.create("source: {targetRevision: release}")
	s.says("ambiguous")
	s.settle()
	s.wroteNothing()

	s.change("source: {targetRevision: refs/tags/release}")
	s.gets("ConfigMap/a", value, "tag")
}

func TestSourceThatIsMissingPrunesNothing(t *testing.T) {
	type row struct{ source, word string }
	each(t, map[string]row{
		"branch":     {"targetRevision: nowhere", "nowhere"},
		"commit":     {"targetRevision: " + strings.Repeat("ab", 20), "abababa"},
		"range":      {"targetRevision: 9.x", "9.x"},
		"folder":     {"path: nowhere", "nowhere"},
		"repository": {"repoURL: _repo_-nowhere", "nowhere"},
	}, func(s *story, c row) {
		s.deploy(app(configMap("a")), "syncPolicy: {automated: {allowEmpty: true}}")
		s.change("source: {" + c.source + "}")
		s.reports(argo.ApplicationConditionComparisonError, c.word)
		s.settlesAs(argo.SyncStatusCodeUnknown)
		s.exist("ConfigMap/a")
	})
}

func TestSourceCredentials(t *testing.T) {
	type row struct{ kind, url string }
	each(t, map[string]row{
		"for the repository": {"repository", "/team/shop.git"},
		"spelt otherwise":    {"repository", "/team/shop"},
		"for a prefix":       {"repo-creds", "/team"},
	}, func(s *story, c row) {
		const wrong, right = "wrong-swordfish", "right-swordfish"
		base := shared.git.URL + "/_name_"
		s.repo = s.newRepo("/team/shop")
		s.repo.RequireAuth("ada", right)
		s.propose(app(configMap("a")))
		s.reports(argo.ApplicationConditionComparisonError)

		s.add(secret("_name_", "metadata: {namespace: _control_, labels: {argocd.argoproj.io/secret-type: "+c.kind+"}}",
			"stringData: {url: '"+base+c.url+"', username: ada, password: "+wrong+"}"))
		s.settlesAs(argo.SyncStatusCodeUnknown)
		s.tellsNoOne(wrong)

		s.edit("Secret/_control_/_name_", "stringData: {password: "+right+"}")
		s.eventually("the new password is used", func() bool { return s.refresh().Status.Sync.Status == argo.SyncStatusCodeSynced })
		s.tellsNoOne(right)
	})
}

func TestSourceCredentialsStopAtPathBoundaries(t *testing.T) {
	s := begin(t)
	s.add(secret("_name_", "metadata: {namespace: _control_, labels: {argocd.argoproj.io/secret-type: repo-creds}}",
		"stringData: {url: '"+shared.git.URL+"/_name_/team', username: ada, password: swordfish}"))
	other := s.sibling("other")
	s.repo, other.repo = s.newRepo("/team/shop"), s.newRepo("/team-two/shop")
	s.repo.RequireAuth("ada", "swordfish")
	other.repo.RequireAuth("ada", "swordfish")
	s.propose(app(configMap("a")))
	s.eventually("the credentials are used", func() bool { return s.refresh().Status.Sync.Status == argo.SyncStatusCodeSynced })
	other.propose(app(configMap("b")))
	other.settlesAs(argo.SyncStatusCodeUnknown)
}

func TestSourceIgnoresLinksThatItDoesNotRead(t *testing.T) {
	s := begin(t)
	s.deploy(in("shared", configMap("a")).and(files{
		"app/a.yaml": gitserver.Symlink("../shared/a.yaml"),
		"stray":      gitserver.Symlink("../outside"),
	}))
	s.exist("ConfigMap/a")
}

func TestSourceIsPolled(t *testing.T) {
	s := beginAlone(t, "{timeout.reconciliation: 1s, timeout.reconciliation.jitter: 0s}")
	s.deploy(saying("first"))
	s.synced(s.commit(saying("second")))
	s.has("ConfigMap/a", value, "second")
}

// notify sends GitHub's push webhook, signed if there is a key, and returns the status of the reply.
func (s *story) notify(before, after, key string) int {
	s.Helper()
	s.needsThePort()
	body := s.encode(object{
		"ref": "refs/heads/main", "before": before, "after": after,
		"commits":    []object{{"id": after, "modified": []string{"app/a.yaml"}}},
		"repository": object{"html_url": strings.TrimSuffix(s.repo.URL, ".git"), "clone_url": s.repo.URL, "default_branch": "main"},
	})
	request, err := http.NewRequestWithContext(s.Context(), http.MethodPost, s.replicas[0].URL+"/api/webhook", bytes.NewReader(body))
	s.must(err)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-GitHub-Event", "push")
	if key != "" {
		mac := hmac.New(sha256.New, []byte(key))
		mac.Write(body)
		request.Header.Set("X-Hub-Signature-256", "sha256="+hex.EncodeToString(mac.Sum(nil)))
	}
	response, err := http.DefaultClient.Do(request)
	s.must(err)
	defer response.Body.Close()
	return response.StatusCode
}

func TestSourceWebhook(t *testing.T) {
	each(t, map[string]string{"branch": "main", "HEAD": "HEAD"}, func(s *story, revision string) {
		before := s.deploy(saying("first"), "source: {targetRevision: "+revision+"}")
		after := s.commit(saying("second"))
		status := s.notify(before, after, "")
		s.check(status/100 == 2, "the webhook answered %d", status)
		s.synced(after)
	})
}

func TestSourceWebhookWithASecret(t *testing.T) {
	s := beginAlone(t, "{}")
	before := s.deploy(saying("first"))
	s.add(secret("argocd-secret", "metadata: {namespace: _control_, labels: {app.kubernetes.io/part-of: argocd}}",
		"stringData: {webhook.github.secret: swordfish}"))
	s.eventually("an unsigned push is refused", func() bool { return s.notify(before, before, "")/100 == 4 })
	after := s.commit(saying("second"))
	s.check(s.notify(before, after, "wrong")/100 == 4, "a push with a wrong signature was not refused")
	s.check(s.notify(before, after, "swordfish")/100 == 2, "a signed push was refused")
	s.synced(after)
}

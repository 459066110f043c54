package e2e

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"net/http"
	"strings"
	"testing"
)

// gitHost is how one kind of host announces a push to main.
type gitHost struct {
	name string
	body object
	// headers has the secret, or a signature that was made with it.
	headers func(secret, signature string) map[string]string
}

func gitHosts(url string) []gitHost {
	type headers = map[string]string
	const main = "refs/heads/main"
	page := strings.TrimSuffix(url, ".git")
	github := object{"ref": main, "repository": object{"html_url": page, "default_branch": "main"}}
	return []gitHost{
		{"github", github, func(_, signature string) headers {
			return headers{"X-GitHub-Event": "push", "X-Hub-Signature-256": "sha256=" + signature}
		}},
		{"gogs", github, func(_, signature string) headers {
			return headers{"X-Gitea-Event": "push", "X-Gogs-Event": "push", "X-GitHub-Event": "push", "X-Gitea-Signature": signature}
		}},
		{"gitlab", object{"object_kind": "push", "ref": main, "project": object{"web_url": page}}, func(secret, _ string) headers {
			return headers{"X-Gitlab-Event": "Push Hook", "X-Gitlab-Token": secret}
		}},
		{"bitbucket", object{
			"push":       object{"changes": []object{{"new": object{"type": "branch", "name": "main"}}}},
			"repository": object{"links": object{"html": object{"href": page}}},
		}, func(secret, _ string) headers { return headers{"X-Event-Key": "repo:push", "X-Hook-UUID": secret} }},
		{"bitbucketserver", object{
			"changes":    []object{{"ref": object{"id": "refs/heads/other"}}, {"ref": object{"id": main}}},
			"repository": object{"links": object{"clone": []object{{"name": "http", "href": url}}}},
		}, func(_, signature string) headers {
			return headers{"X-Event-Key": "repo:refs_changed", "X-Hub-Signature": "sha256=" + signature}
		}},
		{"azuredevops", object{
			"eventType": "git.push", "resource": object{"refUpdates": []object{{"name": main}}, "repository": object{"remoteUrl": page, "defaultBranch": main}},
		}, func(secret, _ string) headers {
			return headers{"X-Vss-Activityid": "1", "Authorization": "Basic " + base64.StdEncoding.EncodeToString([]byte("ada:"+secret))}
		}},
	}
}

func (s *story) deliver(from gitHost, secret string) int {
	s.Helper()
	s.needsThePort()
	body, mac := s.encode(from.body), hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	request, err := http.NewRequestWithContext(s.Context(), http.MethodPost, s.replicas[0].URL+"/api/webhook", bytes.NewReader(body))
	s.must(err)
	for name, value := range from.headers(secret, hex.EncodeToString(mac.Sum(nil))) {
		request.Header.Set(name, value)
	}
	response, err := http.DefaultClient.Do(request)
	s.must(err)
	defer response.Body.Close()
	return response.StatusCode
}

func TestSourceWebhookOfEachHost(t *testing.T) {
	s := beginAlone(t, "{timeout.reconciliation: 0s}")
	s.deploy(saying("first"), "source: {targetRevision: HEAD}")
	s.setControl("Secret", "hooks", object{"stringData": object{"token": "gitlab-swordfish"}})
	s.setControl("Secret", "argocd-secret", object{"stringData": object{
		"webhook.github.secret": "github-swordfish", "webhook.gogs.secret": "gogs-swordfish", "webhook.gitlab.secret": "$hooks:token",
		"webhook.bitbucket.uuid": "bitbucket-swordfish", "webhook.bitbucketserver.secret": "bitbucketserver-swordfish",
		"webhook.azuredevops.username": "ada", "webhook.azuredevops.password": "$azure", "azure": "azuredevops-swordfish",
	}})
	hosts := gitHosts(s.repo.URL)
	s.eventually("the secrets are read", func() bool { return s.deliver(hosts[0], "") == http.StatusUnauthorized })
	for _, host := range hosts {
		sha := s.commit(saying(host.name))
		for _, wrong := range []string{"", "wrong-swordfish"} {
			s.check(s.deliver(host, wrong) == http.StatusUnauthorized, "%s was let in with the secret %q", host.name, wrong)
		}
		s.check(s.deliver(host, host.name+"-swordfish") == http.StatusOK, "%s was refused", host.name)
		s.synced(sha)
	}
	s.tellsNoOne("swordfish")
}

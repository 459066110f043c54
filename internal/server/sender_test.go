package server

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestSenders(t *testing.T) {
	const (
		gitLab = `{"event_name": "tag_push", "ref": "refs/tags/v1", "project": {"web_url": "https://example.com/shop", "default_branch": "main"}}`
		cloud  = `{"repository": {"links": {"html": {"href": "https://example.com/shop"}}}, "push": {"changes": [
			{"new": {"type": "branch", "name": "a"}, "old": null}, {"new": null, "old": {"type": "annotated_tag", "name": "v1"}}]}}`
		server = `{"changes": [{"ref": {"id": "refs/heads/a"}}, {"refId": "refs/heads/b"}],
			"repository": {"links": {"clone": [{"href": "https://example.com/shop", "name": "http"}]}}}`
		azure = `{"eventType": "git.push", "resource": {"refUpdates": [{"name": "refs/heads/a"}],
			"repository": {"remoteUrl": "https://example.com/shop", "defaultBranch": "refs/heads/main"}}}`
	)
	secrets := map[string]string{
		"github.secret": "hub", "gogs.secret": "tea", "gitlab.secret": "lab\n", "bitbucket.uuid": "{id}", "bitbucket.secret": "cloud",
		"bitbucketserver.secret": "server", "azuredevops.username": "ada", "azuredevops.password": "azure",
	}
	login := func(pair string) string {
		return "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte(pair))
	}
	for _, test := range []struct{ body, headers, want string }{
		{payload, "X-Gitea-Event: push, X-GitHub-Event: push, X-Gitea-Signature: " + sign("tea", payload)[7:], "200 refs/heads/main of main"},
		{payload, "X-Gogs-Event: push, X-Gogs-Signature: " + sign("hub", payload)[7:], "401"},
		{gitLab, "X-Gitlab-Event: Tag Push Hook, X-Gitlab-Token: lab", "200 refs/tags/v1 of main"},
		{gitLab, "X-Gitlab-Event: System Hook, X-Gitlab-Token: lab", "200 refs/tags/v1 of main"},
		{gitLab, "X-Gitlab-Event: Issue Hook, X-Gitlab-Token: lab", "200"},
		{gitLab, "X-Gitlab-Event: Push Hook", "401"},
		{cloud, "X-Event-Key: repo:push, X-Hook-UUID: id, X-Hub-Signature: " + sign("cloud", cloud), "200 refs/heads/a of  refs/tags/v1 of "},
		{cloud, "X-Event-Key: repo:push, X-Hook-UUID: id", "401"},
		{cloud, "X-Event-Key: repo:push, X-Hub-Signature: " + sign("cloud", cloud), "401"},
		{server, "X-Event-Key: repo:refs_changed, X-Hub-Signature: " + sign("server", server), "200 refs/heads/a of  refs/heads/b of "},
		{server, "X-Event-Key: repo:refs_changed", "401"},
		{server, "X-Event-Key: diagnostics:ping", "200"},
		{azure, "X-Vss-Activityid: 1, " + login("ada:azure"), "200 refs/heads/a of main"},
		{azure, "X-Vss-Activityid: 1, " + login("eve:azure"), "401"},
		{`{"eventType": "build.complete"}`, "X-Vss-Activityid: 1, " + login("ada:azure"), "200"},
		{azure[:40], "X-Vss-Activityid: 1, " + login("ada:azure"), "400"},
	} {
		request := httptest.NewRequest(http.MethodPost, "/api/webhook", strings.NewReader(test.body))
		for header := range strings.SplitSeq(test.headers, ", ") {
			name, value, _ := strings.Cut(header, ": ")
			request.Header.Set(name, value)
		}
		refresher := &recorder{}
		s := &Server{Refresher: refresher, WebhookSecret: func(key string) []byte { return []byte(secrets[strings.TrimPrefix(key, "webhook.")]) }}
		got := send(s, request)[:3]
		for _, push := range refresher.pushes {
			if push.URLs[0] == "https://example.com/shop" {
				got += fmt.Sprintf(" %s of %s", push.Ref, push.DefaultBranch)
			}
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", test.headers, got, test.want)
		}
	}
}

func TestPackageEvents(t *testing.T) {
	event := func(version string) string {
		return `{"action": "published", "package": {"name": "charts/web", "owner": {"login": "Acme"}, "package_version": ` + version + `}}`
	}
	const tagged = `"container_metadata": {"tag": {"name": "1.2.3"}}`
	for name, test := range map[string]struct{ body, secret, want, pushed string }{
		"a tag": {event(`{` + tagged + `}`), "hub", "200 ok", "[oci://ghcr.io/Acme/charts/web] refs/tags/1.2.3"},
		"an enterprise server": {
			event(`{"package_url": "containers.example.com/acme/charts/web:1.2.3", ` + tagged + `}`), "hub",
			"200 ok", "[oci://containers.example.com/acme/charts/web] refs/tags/1.2.3",
		},
		"a digest alone": {event(`{"container_metadata": {"tag": {"name": ""}}}`), "hub", "200 ignored", ""},
		"no container":   {event(`{"container_metadata": null}`), "hub", "200 ignored", ""},
		"no version":     {event("null"), "hub", "200 ignored", ""},
		"cut short":      {event("{"), "hub", "400 the payload is not a package event", ""},
		"a wrong secret": {event(`{` + tagged + `}`), "other", "401", ""},
	} {
		request := httptest.NewRequest(http.MethodPost, "/api/webhook", strings.NewReader(test.body))
		request.Header.Set("X-GitHub-Event", "package")
		request.Header.Set("X-Hub-Signature-256", sign(test.secret, test.body))
		refresher, pushed := &recorder{}, ""
		got := send(&Server{Refresher: refresher, WebhookSecret: func(string) []byte { return []byte("hub") }}, request)
		for _, push := range refresher.pushes {
			pushed += fmt.Sprintf("%s %s", push.URLs, push.Ref)
		}
		if !strings.HasPrefix(got, test.want) || pushed != test.pushed {
			t.Errorf("%s: got %q and the push %q, want %q and %q", name, got, pushed, test.want, test.pushed)
		}
	}
}

func TestNoWebhookBeforeTheSecretsAreKnown(t *testing.T) {
	request := httptest.NewRequest(http.MethodPost, "/api/webhook", strings.NewReader(payload))
	request.Header.Set("X-GitHub-Event", "push")
	if got := send(&Server{Refresher: &recorder{}, Ready: func() error { return errors.New("starting") }}, request); !strings.HasPrefix(got, "503") {
		t.Errorf("got %q", got)
	}
}

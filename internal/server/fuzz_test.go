package server

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/moorcd/moor/internal/source"
)

func FuzzWebhook(f *testing.F) {
	events := []struct{ header, event, body string }{
		{"X-GitHub-Event", "push", payload},
		{"X-Gitea-Event", "push", payload},
		{"X-Gitlab-Event", "System Hook", `{"event_name": "push", "ref": "refs/heads/a", "project": {"web_url": "https://example.com/shop"}}`},
		{"X-Event-Key", "repo:push", `{"repository": {"links": {"html": {"href": "https://example.com/shop"}}}, "push": {"changes": [{"old": {"type": "tag", "name": "v1"}}]}}`},
		{"X-Event-Key", "repo:refs_changed", `{"changes": [{"refId": "refs/heads/b"}], "repository": {"links": {"clone": [{"href": "ssh://git@example.com/shop"}]}}}`},
		{"X-Vss-Activityid", "1", `{"eventType": "git.push", "resource": {"refUpdates": [{"name": "refs/heads/a"}], "repository": {"sshUrl": "git@ssh.dev.azure.com:v3/a/b/c"}}}`},
		{"X-GitHub-Event", "pull_request", `{"action": "opened", "repository": {"full_name": "acme/shop"}, "object_attributes": {"target_project_id": 7}}`},
		{"X-GitHub-Event", "package", `{"package": {"package_version": {"package_url": "ghcr.io/acme/web:1", "container_metadata": {"tag": {"name": "1"}}}}}`},
	}
	for i, e := range events {
		f.Add(uint8(i), []byte(e.body))
	}
	f.Fuzz(func(t *testing.T, host uint8, body []byte) {
		deliver := func(body []byte, secret string) (int, []source.Push) {
			e, refresher, response := events[int(host)%len(events)], &recorder{}, httptest.NewRecorder()
			request := httptest.NewRequest(http.MethodPost, "/api/webhook", bytes.NewReader(body))
			request.Header.Set(e.header, e.event)
			newWebhook(&Server{Refresher: refresher, WebhookSecret: func(string) []byte { return []byte(secret) }}).ServeHTTP(response, request)
			return response.Code, refresher.pushes
		}
		if code, pushes := deliver(body, "secret"); code != http.StatusUnauthorized || len(pushes) > 0 {
			t.Errorf("with no signature, it gets %d and refreshes %v", code, pushes)
		}
		code, pushes := deliver(body, "")
		if code != http.StatusOK && (code != http.StatusBadRequest || len(pushes) > 0) || len(pushes) > maxRefs {
			t.Errorf("it gets %d, and refreshes %d refs", code, len(pushes))
		}
		for _, push := range pushes {
			if push.Ref == "" || len(push.URLs) == 0 || slices.Contains(push.URLs, "") || push.Concerns("", push.Ref) {
				t.Errorf("%+v is no push to a ref of a repository", push)
			}
			for _, address := range push.URLs {
				if push.Concerns(address, "HEAD") && !strings.HasPrefix(push.Ref, "refs/heads/") {
					t.Errorf("%s moves HEAD", push.Ref)
				}
			}
		}
		if bytes.HasPrefix(body, []byte("{")) {
			if formCode, formPushes := deliver([]byte("payload="+url.QueryEscape(string(body))), ""); formCode != code || !cmp.Equal(formPushes, pushes) {
				t.Errorf("as JSON it gets %d and %v, and as a form %d and %v", code, pushes, formCode, formPushes)
			}
		}
		if review, _, err := parseReview(body); err == nil && (len(review.Repository) == 0 || slices.Contains(review.Repository, "")) {
			t.Errorf("the pull request is of the repositories %q", review.Repository)
		}
	})
}

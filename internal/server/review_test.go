package server

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/moorcd/moor/internal/source"
)

type setRecorder struct {
	recorder
	reviews []source.Review
}

func (r *setRecorder) Reviewed(_ context.Context, review source.Review) error {
	r.reviews = append(r.reviews, review)
	return nil
}

func TestPullRequestEvents(t *testing.T) {
	const github = `{"action": "opened", "pull_request": {}, "repository": {"full_name": "Acme/shop"}}`
	const gitlab = `{"object_kind": "merge_request", "project": {"path_with_namespace": "acme/shop"}, "object_attributes": {"target_project_id": 7}}`
	for name, test := range map[string]struct{ header, body, want, concerns string }{
		"GitHub":           {"X-GitHub-Event=pull_request", github, "200 ok", "acme/shop"},
		"Gitea":            {"X-Gitea-Event=pull_request", github, "200 ok", "acme/shop"},
		"GitLab":           {"X-Gitlab-Event=Merge Request Hook", gitlab, "200 ok", "7"},
		"GitLab, system":   {"X-Gitlab-Event=System Hook", gitlab, "200 ok", "acme/shop"},
		"Bitbucket Cloud":  {"X-Event-Key=pullrequest:created", `{"pullrequest": {"id": 1}, "repository": {"full_name": "acme/shop"}}`, "200 ok", "acme/shop"},
		"Bitbucket Server": {"X-Event-Key=pr:merged", `{"pullRequest": {"toRef": {"repository": {"slug": "shop", "project": {"key": "ACME"}}}}}`, "200 ok", "acme/shop"},
		"Azure DevOps": {
			"X-Vss-Activityid=1", `{"eventType": "git.pullrequest.created", "resource": {"repository": {"name": "shop", "project": {"name": "acme"}}}}`, "200 ok", "acme/shop",
		},
		"an idle action": {"X-GitHub-Event=pull_request", strings.Replace(github, "opened", "assigned", 1), "200 ignored", ""},
		"no repository":  {"X-GitHub-Event=pull_request", `{"action": "opened"}`, "400 the payload is not a pull request event", ""},
		"cut short":      {"X-GitHub-Event=pull_request", github[:20], "400 the payload is not a pull request event", ""},
	} {
		request := httptest.NewRequest(http.MethodPost, "/api/webhook", strings.NewReader(test.body))
		header, event, _ := strings.Cut(test.header, "=")
		request.Header.Set(header, event)
		sets := &setRecorder{}
		if got := send(&Server{Refresher: &recorder{}, Sets: sets}, request); !strings.HasPrefix(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
		told := len(sets.reviews) == 1 && sets.reviews[0].Concerns(test.concerns) && !sets.reviews[0].Concerns("acme", "other")
		if told != (test.concerns != "") || test.concerns == "" && len(sets.reviews) > 0 {
			t.Errorf("%s: the sets were told of %v", name, sets.reviews)
		}
	}
}

func TestPullRequestEventsNeedTheSecret(t *testing.T) {
	request := httptest.NewRequest(http.MethodPost, "/api/webhook", strings.NewReader(`{"repository": {"full_name": "acme/shop"}}`))
	request.Header.Set("X-GitHub-Event", "pull_request")
	sets := &setRecorder{}
	got := send(&Server{Refresher: &recorder{}, Sets: sets, WebhookSecret: func(string) []byte { return []byte("s") }}, request)
	if !strings.HasPrefix(got, "401") || len(sets.reviews) > 0 {
		t.Errorf("got %q, and the sets were told of %v", got, sets.reviews)
	}
}

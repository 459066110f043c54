package server

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/moorcd/moor/internal/source"
)

type recorder struct {
	pushes []source.Push
	err    error
}

func (r *recorder) Pushed(_ context.Context, push source.Push) error {
	r.pushes = append(r.pushes, push)
	return r.err
}

func send(s *Server, request *http.Request) string {
	response := httptest.NewRecorder()
	s.Handler().ServeHTTP(response, request)
	return fmt.Sprintf("%d %s", response.Code, response.Body)
}

func TestHealth(t *testing.T) {
	for want, cause := range map[string]error{"200 ok\n": nil, "503 no CRDs\n": errors.New("no CRDs")} {
		if got := send(&Server{Ready: func() error { return cause }}, httptest.NewRequest(http.MethodGet, "/healthz", nil)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

const payload = `{"ref": "refs/heads/main",
	"repository": {"html_url": "https://example.com/shop", "ssh_url": "git@example.com:shop.git", "default_branch": "main"},
	"commits": [{"added": ["b"], "modified": ["a"]}, {"removed": ["b"]}]}`

func sign(secret, body string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(body))
	return fmt.Sprintf("sha256=%x", mac.Sum(nil))
}

func TestWebhook(t *testing.T) {
	const limit = 1 << 20
	form := "payload=" + url.QueryEscape(payload)
	large := payload + strings.Repeat(" ", limit-len(payload))
	for name, test := range map[string]struct {
		event, body, secret, signature string
		chunked                        bool
		want                           string
	}{
		"push":                {event: "push", body: payload, want: "200 ok"},
		"form":                {event: "push", body: form, want: "200 ok"},
		"signed":              {event: "push", body: payload, secret: "s", signature: sign("s", payload), want: "200 ok"},
		"signed form":         {event: "push", body: form, secret: "s\n", signature: sign("s", form), want: "200 ok"},
		"at the limit":        {event: "push", body: large, secret: "s", signature: sign("s", large), want: "200 ok"},
		"unsigned":            {event: "push", body: payload, secret: "s", want: "401 the X-Hub-Signature-256 header is missing"},
		"wrong secret":        {event: "push", body: payload, secret: "s", signature: sign("t", payload), want: "401 the signature does not match"},
		"secret of a newline": {event: "push", body: payload, secret: "\n", signature: sign("", payload), want: "401"},
		"bad signature":       {event: "ping", body: "{}", secret: "s", signature: "sha256=zz", want: "401"},
		"ping":                {event: "ping", body: "{}", want: "200 pong"},
		"other event":         {event: "issues", body: "{}", want: `200 ignored the "issues" event`},
		"no event":            {body: payload, want: "400 the headers are not those"},
		"not JSON":            {event: "push", body: "hello", want: "400 the body is neither"},
		"cut short":           {event: "push", body: payload[:30], want: "400 the payload is not a push event"},
		"no repository":       {event: "push", body: `{"ref": "refs/heads/main"}`, want: "400 the payload is not a push event"},
		"too large":           {event: "push", body: large + " ", want: "413 the body is larger than the limit of 1048576 bytes (webhook.maxPayloadSizeMB"},
		"too large, chunked":  {event: "push", body: large + " ", chunked: true, want: "413"},
	} {
		var body io.Reader = strings.NewReader(test.body)
		if test.chunked {
			body = io.MultiReader(body)
		}
		request := httptest.NewRequest(http.MethodPost, "/api/webhook", body)
		request.Header.Set("X-GitHub-Event", test.event)
		request.Header.Set("X-Hub-Signature-256", test.signature)
		refresher := &recorder{}
		s := &Server{Refresher: refresher, WebhookSecret: func(string) []byte { return []byte(test.secret) }, WebhookBytes: func() int64 { return limit }}
		if got := send(s, request); !strings.HasPrefix(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
		var want []source.Push
		if test.want == "200 ok" {
			want = []source.Push{{
				URLs: []string{"https://example.com/shop", "git@example.com:shop.git"}, Ref: "refs/heads/main", DefaultBranch: "main", Changed: []string{"a", "b"},
			}}
		}
		if diff := cmp.Diff(want, refresher.pushes); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestWebhookRefusals(t *testing.T) {
	s := &Server{Refresher: &recorder{err: errors.New("app shop is private")}}
	for _, test := range []struct{ method, header, want string }{
		{http.MethodGet, "X-GitHub-Event", "405"},
		{http.MethodPost, "X-Other-Event", "400 the headers are not those"},
		{http.MethodPost, "X-GitHub-Event", "503 the apps could not be refreshed; Moor's log says why\n"},
	} {
		request := httptest.NewRequest(test.method, "/api/webhook", strings.NewReader(payload))
		request.Header.Set(test.header, "push")
		if got := send(s, request); !strings.HasPrefix(got, test.want) {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}

package client

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/moorcd/moor/internal/rpc"
)

func TestWhatAnswersInTheServersPlace(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	defer elsewhere.Close()
	for want, c := range map[string]struct {
		status            int
		contentType, body string
		code              rpc.Code
	}{
		"answered 200 OK with a web page":          {200, "text/html; charset=utf-8", "<html>Sign in", rpc.Unknown},
		"answered 502 Bad Gateway with a web page": {502, "text/html", "<html>", rpc.Unavailable},
		"answered 404 Not Found with something":    {404, "application/json", `{"message": "no Route matched"}`, rpc.Unknown},
		"redirects to " + elsewhere.URL + "/in, ":  {307, "", "", rpc.Unknown},
		"speaks TLS":  {400, "", "Client sent an HTTP request to an HTTPS server.", rpc.Unavailable},
		"broke off":   {200, "application/json", `{"Version": "v`, rpc.Unavailable},
		"100% denied": {403, "application/json", `{"code": 7, "message": "100% denied"}`, rpc.PermissionDenied},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", elsewhere.URL+"/in?state=1")
			w.Header().Set("Content-Type", c.contentType)
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		}))
		_, err := rpc.GetVersion.Call(t.Context(), New(Options{URL: server.URL, Token: "t"}), &rpc.Empty{})
		if rpc.CodeOf(err) != c.code || !strings.Contains(err.Error(), want) {
			t.Errorf("got code %d, %v; want %s", rpc.CodeOf(err), err, want)
		}
		server.Close()
	}
}

func TestAnErrorDoesNotQuoteTheQuery(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer server.Close()
	_, err := rpc.ValidateRepository.Call(t.Context(), New(Options{URL: server.URL}), &rpc.RepoAccessQuery{Repo: "r", Password: "hunter2"})
	if rpc.CodeOf(err) != rpc.Unavailable || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}

func TestLocate(t *testing.T) {
	for want, query := range map[string]rpc.PodLogsQuery{
		"/api/v1/applications/team%2Fa%3F/logs?filter=%26&follow=true": {Name: "team/a?", Follow: true, Filter: "&"},
		"/api/v1/applications/a/pods/p/logs":                           {Name: "a", PodName: "p"},
		"the request gives no name":                                    {},
		`name cannot be ".."`:                                          {Name: ".."},
	} {
		_, got, err := locate(rpc.PodLogs.Method, &query)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

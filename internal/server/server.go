// Package server is Moor's HTTP port. Handlers only translate: the work is done
// by what a Server is given.
package server

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"

	"github.com/moorcd/moor/internal/service"
	"github.com/moorcd/moor/internal/source"
)

// Refresher is told of pushes.
type Refresher interface {
	// Pushed has the apps that a push concerns look at their sources again. It
	// should not wait for them: GitHub gives a webhook ten seconds.
	Pushed(ctx context.Context, push source.Push) error
}

// SetRefresher is told of pushes and of pull requests.
type SetRefresher interface {
	Refresher
	// Reviewed has the ApplicationSets that list a repository's pull requests do so again. It should not wait for them.
	Reviewed(ctx context.Context, review source.Review) error
}

// Server answers HTTP requests. Its functions are called for each request, so
// that settings can change while it runs.
type Server struct {
	// API does the work of all calls. If nil, there are none.
	API *service.API
	// Refresher must be set.
	Refresher Refresher
	// Sets refreshes ApplicationSets. If nil, pull request events are ignored.
	Sets SetRefresher
	// WebhookSecret returns the value of a key such as webhook.github.secret. If it
	// is nil or returns nothing, the webhooks that the key is for need no secret.
	WebhookSecret func(key string) []byte
	// WebhookBytes returns the size limit of a webhook's body. If nil, the default setting holds.
	WebhookBytes func() int64
	// Ready returns why Moor is not working yet, or nil. If nil, it always is.
	Ready func() error
	// Log is where refused webhooks are reported. If nil, nowhere.
	Log *slog.Logger
}

// Handler serves GET /healthz and POST /api/webhook.
func (s *Server) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", s.health)
	mux.Handle("POST /api/webhook", newWebhook(s))
	return mux
}

func (s *Server) health(w http.ResponseWriter, _ *http.Request) {
	if s.Ready != nil {
		if err := s.Ready(); err != nil {
			reply(w, http.StatusServiceUnavailable, err.Error())
			return
		}
	}
	reply(w, http.StatusOK, "ok")
}

func reply(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, _ = fmt.Fprintln(w, message) // The client may be gone.
}

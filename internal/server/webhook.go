package server

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/moorcd/moor/internal/settings"
)

const (
	// Anyone may post a webhook, so only a few large bodies are held at a time.
	smallBodyBytes = 256 << 10
	maxLargeBodies = 2
	bodyTimeout    = 30 * time.Second
)

// webhook receives word of pushes from Git hosts.
type webhook struct {
	server *Server
	log    *slog.Logger
	// large has a slot for each request whose body is larger than smallBodyBytes.
	large chan struct{}
}

func newWebhook(s *Server) *webhook {
	return &webhook{server: s, log: cmp.Or(s.Log, slog.New(slog.DiscardHandler)), large: make(chan struct{}, maxLargeBodies)}
}

// answer is the reply to a webhook, which its sender shows in a list of deliveries.
type answer struct {
	status  int
	message string
}

func (h *webhook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a := h.receive(w, r)
	if a.status >= http.StatusBadRequest {
		h.log.WarnContext(r.Context(), "Refused a webhook", "status", a.status, "cause", a.message, "from", r.RemoteAddr)
	}
	reply(w, a.status, a.message)
}

func (h *webhook) receive(w http.ResponseWriter, r *http.Request) answer {
	event := r.Header.Get("X-GitHub-Event")
	if event == "" {
		return answer{http.StatusBadRequest, unknownSender(r.Header)}
	}
	limit := settings.Defaults().Limits.WebhookBytes
	if h.server.WebhookBytes != nil {
		limit = h.server.WebhookBytes()
	}
	if r.ContentLength > limit {
		return tooLarge(limit)
	}
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(bodyTimeout)) // Not every writer has deadlines.
	reader := http.MaxBytesReader(w, r.Body, limit)
	body, err := io.ReadAll(io.LimitReader(reader, smallBodyBytes))
	if err == nil && len(body) == smallBodyBytes {
		select {
		case h.large <- struct{}{}:
			defer func() { <-h.large }()
		case <-time.After(bodyTimeout):
			return answer{http.StatusServiceUnavailable, "too many large webhooks at once"}
		}
		var rest []byte
		rest, err = io.ReadAll(reader)
		body = append(body, rest...)
	}
	if overLimit := (*http.MaxBytesError)(nil); errors.As(err, &overLimit) {
		return tooLarge(limit)
	} else if err != nil {
		return answer{http.StatusBadRequest, "the body did not arrive in full"}
	}
	return h.github(r, event, body)
}

func tooLarge(limit int64) answer {
	return answer{http.StatusRequestEntityTooLarge,
		fmt.Sprintf("the body is larger than the limit of %d bytes (webhook.maxPayloadSizeMB in argocd-cm)", limit)}
}

func unknownSender(header http.Header) string {
	for _, host := range [][2]string{
		{"X-Gitlab-Event", "GitLab"}, {"X-Event-Key", "Bitbucket"}, {"X-Gogs-Event", "Gogs"}, {"X-Vss-Activityid", "Azure DevOps"},
	} {
		if header.Get(host[0]) != "" {
			return host[1] + " webhooks are not supported, only GitHub's; polling finds the push"
		}
	}
	return "the X-GitHub-Event header is missing; only GitHub webhooks are supported"
}

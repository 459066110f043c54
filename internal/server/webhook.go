package server

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/moorcd/moor/internal/settings"
)

const (
	// Anyone may post a webhook, so only a few large bodies are held at a time.
	smallBodyBytes = 256 << 10
	maxLargeBodies = 2
	bodyTimeout    = 30 * time.Second
)

// webhook receives word of pushes and pull requests from Git hosts.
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
	from, known := senderOf(r.Header)
	if !known {
		return answer{http.StatusBadRequest, "the headers are not those of a webhook from GitHub, GitLab, Bitbucket, Gitea, Gogs or Azure DevOps"}
	}
	// Until then the secrets are not known.
	if h.server.Ready != nil && h.server.Ready() != nil {
		return answer{http.StatusServiceUnavailable, "Moor is not ready; /healthz says why"}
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
	d := delivery{Request: r, body: body, secret: h.server.WebhookSecret}
	if d.secret == nil {
		d.secret = func(string) []byte { return nil }
	}
	return h.act(from, d)
}

func (h *webhook) act(from sender, d delivery) answer {
	if err := from.verify(d); err != nil {
		return answer{http.StatusUnauthorized, err.Error()}
	}
	switch event := from.event(d); {
	case event != "" && event == from.ping:
		return answer{http.StatusOK, "pong"}
	case slices.Contains(from.pushes, event):
		return h.push(from, d)
	case slices.Contains(from.reviews, event) && h.server.Sets != nil:
		return h.review(d)
	default:
		return answer{http.StatusOK, fmt.Sprintf("ignored the %.40q event; only pushes, packages and pull requests refresh anything", event)}
	}
}

func (h *webhook) push(from sender, d delivery) answer {
	parsed, err := from.parse(d.body)
	if errors.Is(err, errNoTag) {
		return answer{http.StatusOK, "ignored the event; " + err.Error()}
	} else if err != nil {
		return answer{http.StatusBadRequest, err.Error()}
	}
	all, err := parsed.split()
	if err != nil {
		return answer{http.StatusBadRequest, err.Error()}
	}
	for _, push := range all {
		err = errors.Join(err, h.server.Refresher.Pushed(d.Context(), push))
		if h.server.Sets != nil {
			err = errors.Join(err, h.server.Sets.Pushed(d.Context(), push))
		}
	}
	return h.refreshed(d, err)
}

func (h *webhook) review(d delivery) answer {
	review, matters, err := parseReview(d.body)
	switch {
	case err != nil:
		return answer{http.StatusBadRequest, err.Error()}
	case !matters:
		return answer{http.StatusOK, "ignored the event; it changes nothing that a generator reads"}
	}
	return h.refreshed(d, h.server.Sets.Reviewed(d.Context(), review))
}

func (h *webhook) refreshed(d delivery, err error) answer {
	if err != nil {
		// The sender may be anyone, so the cause stays in the log.
		h.log.ErrorContext(d.Context(), "Could not refresh apps after a webhook", "error", err)
		return answer{http.StatusServiceUnavailable, "the apps could not be refreshed; Moor's log says why"}
	}
	return answer{http.StatusOK, "ok"}
}

func tooLarge(limit int64) answer {
	return answer{http.StatusRequestEntityTooLarge,
		fmt.Sprintf("the body is larger than the limit of %d bytes (webhook.maxPayloadSizeMB in argocd-cm)", limit)}
}

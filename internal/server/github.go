package server

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/source"
)

func (h *webhook) github(r *http.Request, event string, body []byte) answer {
	if h.server.WebhookSecret != nil {
		if err := verifyGitHub(h.server.WebhookSecret(), r.Header.Get("X-Hub-Signature-256"), body); err != nil {
			return answer{http.StatusUnauthorized, err.Error()}
		}
	}
	if event == "ping" {
		return answer{http.StatusOK, "pong"}
	}
	if event != "push" {
		return answer{http.StatusOK, fmt.Sprintf("ignored the %.40q event; only push events refresh apps", event)}
	}
	push, err := parseGitHubPush(body)
	if err != nil {
		return answer{http.StatusBadRequest, err.Error()}
	}
	if err := h.server.Refresher.Pushed(r.Context(), push); err != nil {
		// The sender may be anyone, so the cause stays in the log.
		h.log.ErrorContext(r.Context(), "Could not refresh apps after a push", "error", err)
		return answer{http.StatusServiceUnavailable, "the apps could not be refreshed; Moor's log says why"}
	}
	return answer{http.StatusOK, "ok"}
}

func verifyGitHub(secret []byte, signature string, body []byte) error {
	if len(secret) == 0 {
		return nil
	}
	if signature == "" {
		return errors.New("the X-Hub-Signature-256 header is missing; give the webhook the secret in webhook.github.secret")
	}
	given, err := hex.DecodeString(strings.TrimPrefix(signature, "sha256="))
	// A secret that went through echo ends in a newline that GitHub's copy lacks.
	for _, key := range [][]byte{secret, bytes.TrimRight(secret, "\r\n")} {
		mac := hmac.New(sha256.New, key)
		mac.Write(body)
		if err == nil && len(key) > 0 && hmac.Equal(given, mac.Sum(nil)) {
			return nil
		}
	}
	return errors.New("the signature does not match webhook.github.secret")
}

type gitHubPush struct {
	Ref        string `json:"ref"`
	Repository struct {
		HTMLURL       string `json:"html_url"`
		CloneURL      string `json:"clone_url"`
		SSHURL        string `json:"ssh_url"`
		DefaultBranch string `json:"default_branch"`
	} `json:"repository"`
	Commits []struct {
		Added    []string `json:"added"`
		Modified []string `json:"modified"`
		Removed  []string `json:"removed"`
	} `json:"commits"`
}

// parseGitHubPush tells JSON from a form by the body, since curl labels both as a form.
func parseGitHubPush(body []byte) (source.Push, error) {
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		form, err := url.ParseQuery(string(body))
		if err != nil || !form.Has("payload") {
			return source.Push{}, errors.New("the body is neither a JSON object nor a form with a payload field")
		}
		body = []byte(form.Get("payload"))
	}
	var event gitHubPush
	if err := json.Unmarshal(body, &event); err != nil {
		return source.Push{}, fmt.Errorf("the payload is not a push event: %w", err)
	}
	repository := event.Repository
	push := source.Push{
		URLs:          slices.DeleteFunc([]string{repository.HTMLURL, repository.CloneURL, repository.SSHURL}, func(u string) bool { return u == "" }),
		Ref:           event.Ref,
		DefaultBranch: repository.DefaultBranch,
	}
	if push.Ref == "" || len(push.URLs) == 0 {
		return source.Push{}, errors.New("the payload is not a push event: it needs ref, and repository.html_url or repository.clone_url")
	}
	for _, commit := range event.Commits {
		push.Changed = append(push.Changed, slices.Concat(commit.Added, commit.Modified, commit.Removed)...)
	}
	slices.Sort(push.Changed)
	push.Changed = slices.Compact(push.Changed)
	return push, nil
}

package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/api/argo"
	gotemplate "github.com/moorcd/moor/internal/controller/template"
	"github.com/moorcd/moor/internal/notify/deliver"
)

type keys = map[string]string

const (
	token   = "t0ken-s3cret"
	awkward = "say \"hi\"\nBcc: x@example.com \\n <b>&a=1"
	// commitMessage is the action that gives awkward.
	commitMessage = "{{(call .repo.GetCommitMetadata .app.status.sync.revision).Message}}"
)

func parse(configMap keys, secret ...string) *Config {
	data := map[string][]byte{"token": []byte(token + "\n")}
	for i := 0; i < len(secret); i += 2 {
		data[secret[i]] = []byte(secret[i+1])
	}
	return Parse(Input{
		ConfigMap: configMap, Secret: data, Shared: deliver.Shared{Threads: deliver.NewThreads()},
		Language: func(ctx context.Context) (Language, error) { return gotemplate.Go(ctx, nil) },
	})
}

const syncedApp = `
metadata: {name: shop, namespace: argocd, labels: {tier: front}}
spec:
  source: {repoURL: 'https://ada:s3cret@example.com/acme/shop.git', helm: {parameters: [{name: tag, value: v2}]}}
status:
  sourceType: Helm
  sync: {status: Synced, revision: abc}
  health: {status: Healthy, lastTransitionTime: '2026-01-01T10:00:05Z'}
  operationState:
    phase: Succeeded
    startedAt: '2026-01-01T10:00:00Z'
    finishedAt: '2026-01-01T10:00:03Z'
    operation: {sync: {}, info: [{name: ticket, value: T-1}]}
    syncResult: {revision: abc}`

// subject returns a synced app, with pieces of YAML read over it.
func subject(t *testing.T, changes ...string) Subject {
	t.Helper()
	app := &argo.Application{}
	for _, piece := range append([]string{syncedApp}, changes...) {
		if err := yaml.Unmarshal([]byte(piece), app); err != nil {
			t.Fatal(err)
		}
	}
	return Subject{
		App: app, URL: "https://moor.example.com/", Now: func() time.Time { return time.Date(2026, 1, 1, 13, 0, 0, 0, time.UTC) },
		Commit: func(_ context.Context, repoURL, revision string) (Commit, error) {
			if revision == "lost" {
				return Commit{}, errors.New("the server is away")
			}
			return Commit{Message: awkward, Author: "Ada", Tags: []string{repoURL[strings.LastIndex(repoURL, "/")+1:]}}, nil
		},
	}
}

func send(t *testing.T, c *Config, s Subject, to string, templates ...string) error {
	t.Helper()
	f := Finding{Subscription: Subscription{To: ParseDestination(to)}, Templates: templates}
	message, err := c.Compose(t.Context(), s, f)
	if err != nil {
		return err
	}
	return c.Send(t.Context(), f.To, message)
}

func final(err error) bool {
	failure, ok := errors.AsType[*deliver.Failure](err)
	return ok && failure.Final
}

// receiver stands for any service. It keeps each request as "METHOD URI AUTHORIZATION BODY".
type receiver struct {
	url      string
	mu       sync.Mutex
	requests []string
}

// receive starts one. answers holds a body, or a status and a body, by "METHOD PATH".
func receive(t *testing.T, answers keys) *receiver {
	r := &receiver{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.requests = append(r.requests, strings.TrimSpace(fmt.Sprintf("%s %s %s %s", request.Method, request.RequestURI, cmp.Or(request.Header.Get("Authorization"), "-"), body)))
		answer, status := answers[request.Method+" "+request.URL.Path], 0
		if _, err := fmt.Sscanf(answer, "%d", &status); err == nil && status >= http.StatusOK {
			answer = answer[len("200 "):]
			w.Header().Set("Location", answer)
			w.WriteHeader(status)
		}
		_, _ = io.WriteString(w, answer)
	}))
	t.Cleanup(server.Close)
	r.url = server.URL
	return r
}

func (r *receiver) take() (requests []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	requests, r.requests = r.requests, nil
	return requests
}

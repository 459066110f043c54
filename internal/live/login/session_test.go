package login

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// issuing returns a client whose nth login gives the nth answer, good for an hour. "-" fails.
func (s *scene) issuing(answers ...string) (client *http.Client, logins *atomic.Int32) {
	logins = new(atomic.Int32)
	s.cloud.HandleFunc("/computeMetadata/", func(w http.ResponseWriter, _ *http.Request) {
		answer := answers[min(int(logins.Add(1)), len(answers))-1]
		if answer == "-" {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		_, _ = fmt.Fprintf(w, `{"access_token": %q, "expires_in": 3600}`, answer)
	})
	return must(s.client(s.helper("gcp", ""))), logins
}

func TestLifeOfAToken(t *testing.T) {
	type step struct {
		after  time.Duration
		want   string
		logins int32
	}
	const down = "error: log in with cluster Secret prod: GKE"
	for name, c := range map[string]struct {
		answers string
		steps   []step
	}{
		"kept until near its end":    {"a b", []step{{0, "a", 1}, {57 * time.Minute, "a", 1}, {90 * time.Second, "b", 2}}},
		"outlasts a failed renewal":  {"a - - b", []step{{0, "a", 1}, {59 * time.Minute, "a", 2}, {0, "a", 2}, {time.Minute, down, 3}, {retryPause, "b", 4}}},
		"a failure is not hammered":  {"- a", []step{{0, down, 1}, {time.Second, down, 1}, {retryPause, "a", 2}}},
		"replaced after a 401":       {"bad a", []step{{0, "a", 2}, {time.Minute, "a", 2}}},
		"a 401 is not hammered":      {"bad bad a", []step{{0, "error: 401", 2}, {time.Second, "error: 401", 2}, {retryPause, "a", 3}}},
		"not used again after a 401": {"bad - a", []step{{0, down, 2}, {time.Second, down, 2}, {retryPause, "a", 3}}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			client, logins := s.issuing(strings.Fields(c.answers)...)
			for i, step := range c.steps {
				s.pass(step.after)
				got, err := s.post(client, "", "")
				s.expect(got, err, step.want)
				if logins.Load() != step.logins {
					t.Fatalf("step %d: %d logins, want %d", i, logins.Load(), step.logins)
				}
			}
		})
	}
}

func TestRequestsShareALoginAndKeepTheirBodies(t *testing.T) {
	s := newScene(t)
	client, logins := s.issuing("bad", "a")
	var group sync.WaitGroup
	for i := range 20 {
		group.Go(func() {
			got, err := s.post(client, "", fmt.Sprint(i))
			s.expect(got, err, fmt.Sprint("a", i))
		})
	}
	group.Wait()
	if logins.Load() != 2 {
		t.Errorf("%d logins, want 2", logins.Load())
	}
}

func TestARequestThatGivesUpLeavesTheLoginToOthers(t *testing.T) {
	s := newScene(t)
	ctx, cancel := context.WithCancel(t.Context())
	release := make(chan struct{})
	session := &session{now: s.now, limit: s.limit, fetch: func(ctx context.Context) (*credential, error) {
		cancel()
		<-release
		return &credential{token: "a"}, ctx.Err()
	}}
	if _, err := session.get(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	close(release)
	if got, err := session.get(t.Context()); err != nil || got.token != "a" {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestATokenDoesNotFollowARedirect(t *testing.T) {
	s := newScene(t)
	s.cloud.HandleFunc("/elsewhere", func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprint(w, "login:", r.Header.Get("Authorization"))
	})
	client, _ := s.issuing("a")
	got, err := s.post(client, s.expand("/?redirect=<plain>/elsewhere"), "")
	s.expect(got, err, "login:")
}

package live

import (
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/rest"
)

// remote returns a scene whose view probes, and sends its requests through fault while that is set.
func remote(t *testing.T, fault *atomic.Pointer[roundTripper]) *scene {
	s := newScene(t)
	config := rest.CopyConfig(server.Config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			if f := fault.Load(); f != nil {
				return (*f)(r)
			}
			return promptly(next, r)
		})
	})
	s.Cluster = must(Connect(t.Context(), config, Options{Name: "far", Probe: 2 * time.Second, ReachChanged: func() { s.told.Store("reach", true) }}))
	return s
}

// promptly answers probes of the shared server itself. Their limit is short here, and a busy server would pass for one that is down.
func promptly(next http.RoundTripper, r *http.Request) (*http.Response, error) {
	if r.URL.Path == "/readyz" && strings.HasSuffix(server.Config.Host, "//"+r.URL.Host) {
		return reply(http.StatusOK, "ok"), nil
	}
	return next.RoundTrip(r)
}

func answering(code int) roundTripper {
	return func(*http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: code, Body: io.NopCloser(strings.NewReader("a secret"))}, nil
	}
}

// The watch that is open when the fault begins stays so, and reports nothing.
func TestAnOutageEndsAllTrustUntilItIsOver(t *testing.T) {
	for want, fault := range map[string]roundTripper{
		errCut.Error():    func(*http.Request) (*http.Response, error) { return nil, errCut },
		"401":             answering(http.StatusUnauthorized),
		"not ready":       answering(http.StatusServiceUnavailable),
		"does not answer": func(*http.Request) (*http.Response, error) { <-t.Context().Done(); return nil, errCut },
	} {
		var broken atomic.Pointer[roundTripper]
		s := remote(t, &broken)
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			s.T = t
			s.put(configMaps, "before", s.a, nil)
			s.follow(s.a, Interest{configMaps: nil})
			s.awaitNames(s.a, configMaps, "before")

			broken.Store(&fault)
			s.awaitNews("reach")
			if got := s.names(s.a, configMaps); !strings.Contains(got, "cluster far is unreachable") || !strings.Contains(got, want) || strings.Contains(got, "secret") {
				t.Errorf("the app has %q", got)
			}
			if _, err := s.Sweep(t.Context(), time.Now()); !IsUnreachable(err) {
				t.Errorf("a sweep gives %v", err)
			}

			s.remove(configMaps, "before")
			s.put(configMaps, "meanwhile", s.a, nil)
			broken.Store(nil)
			s.awaitNames(s.a, configMaps, "meanwhile")
		})
	}
}

func TestARequestThatHangsEndsWithTheOutage(t *testing.T) {
	var broken atomic.Pointer[roundTripper]
	s := remote(t, &broken)
	must(s.Read(t.Context(), configMaps, s.key(configMaps, "a")))
	broken.Store(new(roundTripper(func(*http.Request) (*http.Response, error) { <-t.Context().Done(); return nil, errCut })))
	waits := 0
	ctx := WithWait(t.Context(), func(request func()) { waits++; request() })
	if _, err := s.DryRun(ctx, s.applying(configMaps, "a", "", nil)); !IsUnreachable(err) || waits != 1 {
		t.Errorf("got %v after %d waits", err, waits)
	}
}

func TestOneFailedRequestIsNoOutage(t *testing.T) {
	var broken atomic.Pointer[roundTripper]
	s := remote(t, &broken)
	broken.Store(new(roundTripper(func(r *http.Request) (*http.Response, error) {
		if r.URL.Path == "/readyz" {
			// Not every login may ask.
			return answering(http.StatusForbidden)(r)
		}
		return answering(http.StatusInternalServerError)(r)
	})))
	if _, err := s.Read(t.Context(), configMaps, s.key(configMaps, "a")); err == nil || IsUnreachable(err) || s.Reachable() != nil {
		t.Errorf("got %v, and of the cluster %v", err, s.Reachable())
	}
}

package checkup

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"
)

const (
	// troubleLasts is how long failed requests count, and troubleCount how many make a finding.
	troubleLasts = time.Minute
	troubleCount = 3
)

// Traffic learns of the API server from the requests that Moor makes anyway, such as the renewals of its Lease.
type Traffic struct {
	// Namespace is the control namespace. Only requests for its objects count.
	Namespace string

	mu sync.Mutex
	// failures came with less than troubleLasts between them. The last was at failed.
	failures int
	failed   time.Time
	status   int
	// refusals and misses count the answers 403 and 404.
	refusals, misses uint64
	clock            reading
}

// Transport is for rest.Config.Wrap.
func (t *Traffic) Transport(next http.RoundTripper) http.RoundTripper { return observed{t, next} }

type observed struct {
	traffic *Traffic
	next    http.RoundTripper
}

// WrappedRoundTripper lets idle connections be found and closed.
func (o observed) WrappedRoundTripper() http.RoundTripper { return o.next }

func (o observed) RoundTrip(request *http.Request) (*http.Response, error) {
	sent := time.Now()
	response, err := o.next.RoundTrip(request)
	_, below, ours := strings.Cut(request.URL.Path, "/namespaces/"+o.traffic.Namespace+"/")
	if ours && !request.URL.Query().Has("dryRun") && !errors.Is(request.Context().Err(), context.Canceled) {
		o.traffic.note(response, sent, !strings.Contains(below, "/"))
	}
	return response, err
}

// note takes a response, which is nil if none came.
func (t *Traffic) note(response *http.Response, sent time.Time, collection bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	now, status := time.Now(), 0
	if response != nil {
		status = response.StatusCode
		// The date has whole seconds.
		if date, err := http.ParseTime(response.Header.Get("Date")); err == nil && now.Sub(sent) < time.Second {
			t.clock = reading{theirs: date.Add(time.Second / 2), at: now}
		}
	}
	switch {
	case status == http.StatusForbidden:
		t.refusals++
	case status == http.StatusNotFound && collection:
		t.misses++
	case status == 0, status == http.StatusUnauthorized, status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
		if now.Sub(t.failed) > troubleLasts {
			t.failures = 0
		}
		t.failures, t.failed, t.status = t.failures+1, now, status
	}
}

func (t *Traffic) counts() (refusals, misses uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.refusals, t.misses
}

func (t *Traffic) lastReading() reading {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.clock
}

func (t *Traffic) judge(now time.Time) Finding {
	t.mu.Lock()
	defer t.mu.Unlock()
	const within = "within the last minute, the API server has "
	switch {
	case t.failures < troubleCount || now.Sub(t.failed) > troubleLasts:
		return Pass()
	case t.status == 0:
		return Warn(within+"left requests unanswered", "Check that it runs, and that no NetworkPolicy or proxy stands between it and the agent's pod.")
	case t.status == http.StatusUnauthorized:
		return Warn(within+"refused the agent's login", "If the agent's ServiceAccount was made anew, restart its pod.")
	case t.status == http.StatusTooManyRequests:
		return Warn(within+"turned requests away as too many", "Lower its load, or give the agent's ServiceAccount a FlowSchema with more shares.")
	}
	return Warn(fmt.Sprintf("%sanswered requests with %d %s", within, t.status, http.StatusText(t.status)), "Check its log, its etcd and its admission webhooks.")
}

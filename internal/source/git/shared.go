package git

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"
)

// shared is what the remotes and stores of one Stores have in common.
type shared struct {
	dir           string
	timeout       time.Duration
	limit         func() int64
	now           func() time.Time
	observe       func(url string, fetch bool, took time.Duration, err error)
	caches        *caches
	transports    *lru[[32]byte, http.RoundTripper]
	installations *lru[installationKey, *installation]

	// ctx ends at Close. Shared work runs under it, and not under any caller's.
	ctx    context.Context
	cancel context.CancelCauseFunc
	mu     sync.Mutex
	work   sync.WaitGroup
	hosts  map[string]slots
}

// slots bound the work for one host.
type slots struct{ listings, processes chan struct{} }

func (s *shared) slotsOf(host string) slots {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, known := s.hosts[host]; !known {
		s.hosts[host] = slots{make(chan struct{}, maxListingsPerHost), make(chan struct{}, maxProcessesPerHost)}
	}
	return s.hosts[host]
}

// background runs f in a goroutine that close waits for. After close f still
// runs, so that it wakes its waiters, but finds ctx ended.
func (s *shared) background(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		go f()
		return
	}
	s.work.Go(f)
}

func (s *shared) close() {
	s.mu.Lock()
	s.cancel(errClosed)
	s.mu.Unlock()
	s.work.Wait()
	s.transports.clear()
	s.caches.close()
}

// withTimeout returns a context for shared work, whose cause names the time limit.
func (s *shared) withTimeout(limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(s.ctx, limit, fmt.Errorf("timed out after %s", limit))
}

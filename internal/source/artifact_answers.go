package source

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// answerIdleTime is how long an answer that nobody asks for stays in memory.
const answerIdleTime = time.Hour

// PinTime is how long what was fetched for an exact version is trusted without asking its server again.
const PinTime = time.Hour

var errAnswersClosed = errors.New("Moor is shutting down")

// Answers remembers what servers have said, by question. The zero value is ready
// to use, and it is safe for concurrent use.
type Answers[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]*answers[V]
	swept   time.Time
	closed  bool
	work    sync.WaitGroup
}

// Question is one request of Answers.
type Question[V any] struct {
	// NotBefore is how fresh the answer must be. If zero, any earlier answer will do.
	NotBefore time.Time
	// Stands, if set, says that the latest answer, given to a request that started then, will do in spite of NotBefore.
	Stands func(value V, started time.Time) bool
	// Timeout bounds Ask.
	Timeout time.Duration
	// Ask asks the server. Previous is the last answer that was no failure, or else zero.
	Ask func(ctx context.Context, previous V) (V, error)
}

type answers[V any] struct {
	latest, running *answer[V]
	previous        V
	used            time.Time
}

type answer[V any] struct {
	started time.Time
	cancel  context.CancelCauseFunc
	done    chan struct{}
	value   V
	err     error
}

// Get returns the latest answer for a key if its request started at or after
// NotBefore, and otherwise waits for one that does. Requests are shared by all
// callers and outlive one whose ctx ends. A failure is repeated by the same rule,
// so only a later NotBefore tries again. No key waits for another.
func (a *Answers[K, V]) Get(ctx context.Context, key K, q Question[V]) (value V, err error) {
	if now := time.Now(); q.NotBefore.After(now) {
		q.NotBefore = now
	}
	for {
		found, final := a.next(key, q)
		if found == nil {
			return value, errAnswersClosed
		}
		if !final {
			select {
			case <-found.done:
			case <-ctx.Done():
				return value, context.Cause(ctx)
			}
		}
		if final || !found.started.Before(q.NotBefore) {
			return found.value, found.err
		}
	}
}

// next returns an answer that will do, or else the one to wait for.
func (a *Answers[K, V]) next(key K, q Question[V]) (found *answer[V], final bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed {
		return nil, false
	}
	entry := a.entry(key)
	if last := entry.latest; last != nil {
		if !last.started.Before(q.NotBefore) || last.err == nil && q.Stands != nil && q.Stands(last.value, last.started) {
			return last, true
		}
	}
	if entry.running == nil {
		a.start(entry, q)
	}
	return entry.running, false
}

func (a *Answers[K, V]) entry(key K) *answers[V] {
	now := time.Now()
	if now.Sub(a.swept) > time.Minute {
		a.swept = now
		for other, entry := range a.entries {
			if entry.running == nil && now.Sub(entry.used) > answerIdleTime {
				delete(a.entries, other)
			}
		}
	}
	entry := a.entries[key]
	if entry == nil {
		if a.entries == nil {
			a.entries = map[K]*answers[V]{}
		}
		entry = &answers[V]{}
		a.entries[key] = entry
	}
	entry.used = now
	return entry
}

func (a *Answers[K, V]) start(entry *answers[V], q Question[V]) {
	shared, cancel := context.WithCancelCause(context.Background())
	run := &answer[V]{started: time.Now(), cancel: cancel, done: make(chan struct{})}
	entry.running = run
	previous := entry.previous
	a.work.Go(func() {
		defer cancel(nil)
		ctx, stop := context.WithTimeoutCause(shared, q.Timeout, fmt.Errorf("timed out after %s", q.Timeout))
		defer stop()
		run.value, run.err = q.Ask(ctx, previous)
		a.mu.Lock()
		defer a.mu.Unlock()
		if entry.latest, entry.running = run, nil; run.err == nil {
			entry.previous = run.value
		}
		close(run.done)
	})
}

// Forget drops the answers that gone reports, so that their servers are asked again.
func (a *Answers[K, V]) Forget(gone func(K) bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for key, entry := range a.entries {
		if entry.running == nil && gone(key) {
			delete(a.entries, key)
		}
	}
}

// Close ends all requests and waits for them. Get fails from then on.
func (a *Answers[K, V]) Close() {
	a.mu.Lock()
	a.closed = true
	for _, entry := range a.entries {
		if entry.running != nil {
			entry.running.cancel(errAnswersClosed)
		}
	}
	a.entries = nil
	a.mu.Unlock()
	a.work.Wait()
}

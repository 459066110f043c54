// Package fence keeps a leader from starting requests once its Lease may have run out.
//
// To cancel a context is not enough. A process that was frozen wakes with all its timers due, and its workers may run
// before the timer that would stop them. After a suspend the timers are not even due.
package fence

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"
)

// ErrLapsed is the cause of a term that has outlived its last renewal.
var ErrLapsed = errors.New("this replica no longer holds the Lease")

// Limits count from the moment at which the last successful renewal was sent.
type Limits struct {
	// Hold is when requests begin to wait for the next renewal, which then has no queue of theirs to wait in.
	Hold time.Duration
	// Lapse is when the term ends.
	Lapse time.Duration
}

// Fence belongs to one term. Once it has closed, it stays so.
type Fence struct {
	limits Limits
	now    func() time.Time
	cancel context.CancelCauseFunc

	mu      sync.Mutex
	renewed time.Time
	closed  bool
	timer   *time.Timer
	// changed is closed by the next renewal, or with the fence.
	changed chan struct{}
}

type key struct{}

// New begins a term. Its context ends with parent or when the fence closes. All contexts
// that are made from it carry the fence, also those that outlive it. The caller closes the fence.
func New(parent context.Context, renewed time.Time, limits Limits) (context.Context, *Fence) {
	term, cancel := context.WithCancelCause(parent)
	f := &Fence{limits: limits, now: time.Now, cancel: cancel, renewed: renewed, changed: make(chan struct{})}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.timer = time.AfterFunc(limits.Lapse-time.Since(renewed), f.Close)
	return context.WithValue(term, key{}, f), f
}

// Renew notes a successful renewal that was sent at some time, and reports whether the term goes on.
func (f *Fence) Renew(sent time.Time) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.lookLocked(); f.closed {
		return false
	}
	f.renewed = sent
	f.timer.Reset(f.limits.Lapse - f.now().Sub(sent))
	close(f.changed)
	f.changed = make(chan struct{})
	return true
}

// Close ends the term. It may be called again.
func (f *Fence) Close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closeLocked()
}

func (f *Fence) closeLocked() {
	if !f.closed {
		f.closed = true
		f.timer.Stop()
		// The context ends first, so that no caller takes a refusal for a failure of its work.
		f.cancel(ErrLapsed)
		close(f.changed)
	}
}

// lookLocked returns the age of the last renewal, and closes the fence if that is too high. It reads
// both clocks: the monotonic one stands still during a suspend, and the wall clock can be set back.
func (f *Fence) lookLocked() time.Duration {
	now := f.now()
	age := max(now.Sub(f.renewed), now.Round(0).Sub(f.renewed.Round(0)))
	if age >= f.limits.Lapse {
		f.closeLocked()
	}
	return age
}

// state says whether requests must wait or be refused, and returns a channel that is closed when that may have changed.
func (f *Fence) state() (held, closed bool, changed <-chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	age := f.lookLocked()
	return age >= f.limits.Hold, f.closed, f.changed
}

// Lasts reports whether a term goes on, by the clocks and not only by its context.
func Lasts(term context.Context) bool {
	if f, ok := term.Value(key{}).(*Fence); ok {
		f.state()
	}
	return term.Err() == nil
}

// Pass is called just before a request is sent. It waits while a renewal is overdue, and
// fails once the fence has closed. A context of no term, such as an API call's, always passes.
func Pass(ctx context.Context) error {
	f, ok := ctx.Value(key{}).(*Fence)
	if !ok {
		return nil
	}
	for {
		held, closed, changed := f.state()
		if closed {
			return ErrLapsed
		} else if !held {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Transport calls Pass for each request.
func Transport(next http.RoundTripper) http.RoundTripper { return transport{next} }

type transport struct{ next http.RoundTripper }

// WrappedRoundTripper lets client-go find the transport below.
func (t transport) WrappedRoundTripper() http.RoundTripper { return t.next }

// RoundTrip sends a request that passes.
func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := Pass(request.Context()); err != nil {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, err
	}
	return t.next.RoundTrip(request)
}

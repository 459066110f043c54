package pipeline

import (
	"context"
	"sync"

	"github.com/moorcd/moor/internal/live"
)

// waits makes one call of Pass.Wait out of waits that are nested or overlap.
type waits struct {
	mu    sync.Mutex
	count int
	// over ends the call, and resumed is closed when that has returned.
	over, resumed chan struct{}
}

// wait runs a function that may block. Any goroutine of the pass may call it.
func (p *Pass) wait(f func()) {
	if p.Wait != nil {
		p.waits.enter(p.Wait)
		defer p.waits.leave()
	}
	f()
}

// Waiting returns a context in which requests to a remote cluster count as waits, so that one which hangs holds no worker.
func (p *Pass) Waiting(ctx context.Context) context.Context { return live.WithWait(ctx, p.wait) }

func (w *waits) enter(wait func(func())) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.count++; w.count > 1 {
		return
	}
	over, resumed := make(chan struct{}), make(chan struct{})
	w.over, w.resumed = over, resumed
	go func() {
		defer close(resumed)
		wait(func() { <-over })
	}()
}

func (w *waits) leave() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.count--; w.count == 0 {
		close(w.over)
		<-w.resumed
	}
}

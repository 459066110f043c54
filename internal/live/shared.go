package live

import (
	"context"
	"sync"
	"time"
)

// shared runs an expensive read once for all who ask for it at about the same time.
type shared[T any] struct {
	read func() (T, error)
	// rest is how many times its own duration a read is followed by none.
	rest int

	mu      sync.Mutex
	last    reading[T]
	running chan struct{}
}

type reading[T any] struct {
	value          T
	err            error
	started, ended time.Time
}

// since returns the newest result of a read that started at notBefore or later, making one if need be.
// A failure is an answer only for those who were waiting when it happened.
func (s *shared[T]) since(ctx context.Context, notBefore time.Time) (T, error) {
	for asked := time.Now(); ; {
		s.mu.Lock()
		last := s.last
		if !last.started.IsZero() && !last.started.Before(notBefore) && (last.err == nil || !last.ended.Before(asked)) {
			s.mu.Unlock()
			return last.value, last.err
		}
		if s.running == nil {
			s.running = make(chan struct{})
			time.AfterFunc(time.Until(last.ended.Add(time.Duration(s.rest)*last.ended.Sub(last.started))), s.run)
		}
		running := s.running
		s.mu.Unlock()
		select {
		case <-running:
		case <-ctx.Done():
			var none T
			return none, ctx.Err()
		}
	}
}

// latest returns the value of the last read, however old.
func (s *shared[T]) latest() T {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.last.value
}

func (s *shared[T]) run() {
	r := reading[T]{started: time.Now()}
	r.value, r.err = s.read()
	r.ended = time.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.last = r
	close(s.running)
	s.running = nil
}

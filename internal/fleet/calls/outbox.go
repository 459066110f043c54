package calls

import (
	"context"
	"sync"
	"time"

	"github.com/moorcd/moor/internal/fleet/wire"
)

// outbox lies between a handler and the link. A handler that is a batch ahead of its caller waits.
type outbox struct {
	filled, drained chan struct{}

	mu   sync.Mutex
	data []byte
	end  *wire.End
}

func newOutbox() *outbox {
	return &outbox{filled: make(chan struct{}, 1), drained: make(chan struct{}, 1)}
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// put takes over a line.
func (o *outbox) put(ctx context.Context, line []byte) error {
	for !o.tryPut(line) {
		select {
		case <-o.drained:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	signal(o.filled)
	return nil
}

func (o *outbox) tryPut(line []byte) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case len(o.data) >= batchBytes:
		return false
	case len(o.data) == 0:
		o.data = line
	default:
		o.data = append(o.data, line...)
	}
	return true
}

func (o *outbox) close(end *wire.End) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.end = end
	signal(o.filled)
}

// take returns a batch with no id or number. It is empty if nothing has come within a heartbeat, or ctx has ended.
func (o *outbox) take(ctx context.Context) wire.Batch {
	for due := time.After(heartbeat); ; {
		if batch := o.tryTake(); len(batch.Data) > 0 || batch.End != nil {
			signal(o.drained)
			return batch
		}
		select {
		case <-o.filled:
		case <-due:
			return wire.Batch{}
		case <-ctx.Done():
			return wire.Batch{}
		}
	}
}

func (o *outbox) tryTake() (batch wire.Batch) {
	o.mu.Lock()
	defer o.mu.Unlock()
	n := min(len(o.data), batchBytes)
	if batch.Data, o.data = o.data[:n:n], o.data[n:]; len(o.data) == 0 {
		o.data, batch.End = nil, o.end
	}
	return batch
}

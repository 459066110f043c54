package render

import (
	"context"
	"time"

	"github.com/moorcd/moor/internal/render/wire"
)

const (
	// patience is how long a child waits for an input from outside. After that
	// it is freed for other apps, and the render starts over once the input is
	// there. So a server that is slow or down holds up only the apps that use it.
	patience = 200 * time.Millisecond
	// maxRestarts ends a render that asks for something else each time that it starts.
	maxRestarts = 500
)

// call is one fetch, which every attempt of a render shares.
type call struct {
	done chan struct{}
	got  fetched
	err  error
}

// pendingError ends an attempt that would have to wait for a call.
type pendingError struct{ call *call }

func (pendingError) Error() string { return "an input has not arrived yet" }

// calls are the fetches of one render.
type calls struct {
	fetch func(wire.Need) (fetched, error)
	made  map[question]*call
}

// newCalls returns calls that last as long as ctx: the wait for a server is not part of a render's time.
func newCalls(ctx context.Context, in *Input) calls {
	return calls{func(need wire.Need) (fetched, error) { return in.fetch(ctx, need) }, map[question]*call{}}
}

// get returns a call that is done, or a pendingError.
func (c calls) get(q question, need wire.Need) (*call, error) {
	if earlier := c.made[q]; earlier != nil {
		<-earlier.done
		return earlier, nil
	}
	started := &call{done: make(chan struct{})}
	c.made[q] = started
	go func() {
		defer close(started.done)
		started.got, started.err = c.fetch(need)
	}()
	if need.Kind != wire.Generate {
		timer := time.NewTimer(patience)
		defer timer.Stop()
		select {
		case <-started.done:
			return started, nil
		case <-timer.C:
		}
	}
	return nil, pendingError{started}
}

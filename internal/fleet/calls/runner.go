package calls

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/link"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/words"
)

const (
	retryPause = 500 * time.Millisecond
	// postPatience is how long the link may take for a request, which the hub may hold for a heartbeat.
	postPatience = 2 * heartbeat
)

var errOver = rpc.Errorf(rpc.Canceled, "nobody waits for the call any more")

// runner fetches calls and runs each once, for one term.
type runner struct {
	client *link.Client
	log    *slog.Logger
	serve  func(ctx context.Context, call *wire.Call, send func(reply any) error) error

	// have holds what stops each call. Only lead's goroutine uses it. A call stays, also when it is
	// done, until the hub has said that it is over, and each query names it: so it is never got twice.
	have    map[string]context.CancelCauseFunc
	running sync.WaitGroup
}

func (r *runner) lead(term context.Context) {
	defer r.running.Wait()
	id, nudged := rand.Text(), r.client.Nudged(wire.CallsTopic)
	r.have = map[string]context.CancelCauseFunc{}
	// A nudge may have been taken in the last term.
	again := time.After(0)
	for {
		select {
		case <-term.Done():
			return
		case <-nudged:
		case <-again:
		}
		// A new connection nudges.
		if again = nil; !r.client.State().Connected {
			continue
		}
		switch more, err := r.fetch(term, id); {
		case rpc.CodeOf(err) == rpc.Unimplemented:
		case err != nil:
			r.log.Debug("cannot fetch the hub's calls", "error", err)
			again = time.After(retryPause)
		case more:
			again = time.After(0)
		}
	}
}

func (r *runner) fetch(term context.Context, id string) (more bool, err error) {
	ctx, cancel := context.WithTimeout(term, postPatience)
	defer cancel()
	asked := time.Now()
	calls, err := wire.FetchCalls.Call(ctx, r.client, &wire.CallsQuery{Runner: id, Have: slices.Collect(maps.Keys(r.have))})
	if err != nil {
		return false, err
	}
	for _, id := range calls.Over {
		if stop := r.have[id]; stop != nil {
			stop(errOver)
			delete(r.have, id)
		}
	}
	for _, call := range calls.New {
		// The hub keeps to this limit itself.
		if r.have[call.ID] != nil || len(r.have) >= maxCalls {
			continue
		}
		ctx, stop := context.WithCancelCause(term)
		r.have[call.ID] = stop
		late := time.Since(asked) > call.Within
		r.running.Go(func() {
			defer stop(nil)
			r.run(ctx, &call, late)
		})
	}
	return calls.More, nil
}

// run returns once the handler has.
func (r *runner) run(ctx context.Context, call *wire.Call, late bool) {
	box := newOutbox()
	var handler sync.WaitGroup
	defer handler.Wait()
	serving, stop := context.WithCancel(ctx)
	defer stop()
	if late {
		box.close(endOf(rpc.Errorf(rpc.DeadlineExceeded, "the call took too long to reach it, and was not begun")))
	} else {
		handler.Go(func() { box.close(endOf(r.answer(serving, call, box))) })
	}
	for number := 1; ctx.Err() == nil; number++ {
		batch := box.take(ctx)
		batch.ID, batch.Number = call.ID, number
		if err := r.post(ctx, &batch); err != nil || batch.End != nil {
			if err != nil && !errors.Is(err, errOver) && ctx.Err() == nil {
				r.log.Warn("cannot answer a call of the hub", "method", call.Method, "user", call.Pass.User, "error", err)
			}
			return
		}
	}
}

func (r *runner) answer(ctx context.Context, call *wire.Call, box *outbox) error {
	if call.Limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, call.Limit)
		defer cancel()
	}
	return r.serve(ctx, call, func(reply any) error {
		line, err := json.Marshal(reply)
		if err != nil {
			return err
		} else if len(line) > maxReplyBytes {
			return errLargeReply
		}
		return box.put(ctx, append(line, '\n'))
	})
}

// post repeats a batch for as long as the hub answers that its caller is busy.
func (r *runner) post(ctx context.Context, batch *wire.Batch) error {
	for heard := time.Now(); ; {
		attempt, cancel := context.WithTimeout(ctx, postPatience)
		receipt, err := wire.PostBatch.Call(attempt, r.client, batch)
		switch cancel(); {
		case err == nil && receipt.Over:
			return errOver
		case err == nil && receipt.Taken:
			return nil
		case err == nil:
			heard = time.Now()
		case time.Since(heard) > silence:
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(retryPause):
		}
	}
}

func endOf(err error) *wire.End {
	if err == nil {
		return &wire.End{}
	}
	return &wire.End{Code: rpc.CodeOf(err), Message: words.Shorten(err.Error(), maxMessage)}
}

package calls

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/rpc"
)

var (
	errNotFetched = errors.New("it has not asked for the call in time")
	errSilent     = errors.New("it has fallen silent")
	errForgotten  = errors.New("the hub no longer has the call, since its leader has changed or its replies were not read")
	errRestarted  = errors.New("it has been restarted")
)

// queue holds the calls of a hub's leader, by agent and id. An agent reaches only those under its own name.
type queue struct {
	mu    sync.Mutex
	calls map[string]map[string]*pending
	count int
}

// pending is a call whose caller waits. All that changes is guarded by the queue's mutex.
type pending struct {
	wire.Call
	// begin is the last moment at which the agent may start on it.
	begin           time.Time
	filled, drained chan struct{}

	// runner is set once the call has been given out, and had once that runner is known to have it.
	runner string
	had    bool
	// due is when the call fails unless its agent is heard of.
	due time.Time
	// slot holds the batch of that number until the caller takes it.
	number  int
	slot    *wire.Batch
	failure error
	// forget removes a call whose caller has gone without a word.
	forget *time.Timer
}

// add queues a call, which the caller removes.
func (q *queue) add(agent string, call wire.Call) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case len(q.calls[agent]) >= maxCalls:
		return rpc.Errorf(rpc.ResourceExhausted, "it has %d calls under way, which is the limit; end a followed log or tree", maxCalls)
	case q.count >= maxHubCalls:
		return rpc.Errorf(rpc.ResourceExhausted, "the hub has %d calls to agents under way, which is the limit; try again later", maxHubCalls)
	case q.calls == nil:
		q.calls = map[string]map[string]*pending{}
	}
	if q.calls[agent] == nil {
		q.calls[agent] = map[string]*pending{}
	}
	p := &pending{Call: call, filled: make(chan struct{}, 1), drained: make(chan struct{}, 1), begin: time.Now().Add(call.Within)}
	p.due, p.forget = p.begin, time.AfterFunc(unread, func() { q.remove(agent, call.ID) })
	q.calls[agent][call.ID] = p
	q.count++
	return nil
}

// remove ends a call. unsent says that its agent has surely never been given it.
func (q *queue) remove(agent, id string) (unsent bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	p := q.calls[agent][id]
	if p == nil {
		return false
	}
	q.count--
	if delete(q.calls[agent], id); len(q.calls[agent]) == 0 {
		delete(q.calls, agent)
	}
	p.forget.Stop()
	signal(p.drained)
	return p.runner == ""
}

func (p *pending) fail(cause error) {
	if p.failure == nil {
		p.failure = cause
	}
	signal(p.filled)
}

// fail ends the calls of an agent.
func (q *queue) fail(agent string, cause error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, p := range q.calls[agent] {
		p.fail(cause)
	}
}

// fetch gives a call out again until its runner is known to have it, since an answer may be lost. It never gives it to another.
func (q *queue) fetch(agent string, query *wire.CallsQuery) *wire.Calls {
	q.mu.Lock()
	defer q.mu.Unlock()
	answer, size := &wire.Calls{}, 0
	for _, id := range query.Have {
		if p := q.calls[agent][id]; p == nil || p.failure != nil {
			answer.Over = append(answer.Over, id)
		} else if p.runner == query.Runner {
			p.had = true
		}
	}
	for _, p := range q.calls[agent] {
		call := p.Call
		switch call.Within = time.Until(p.begin); {
		case p.runner != "" && p.runner != query.Runner:
			p.fail(errRestarted)
		case p.had || p.failure != nil || call.Within <= 0:
		case size > 0 && size+len(p.Request) > batchBytes:
			answer.More = true
		default:
			p.runner, p.due = query.Runner, time.Now().Add(silence)
			answer.New, size = append(answer.New, call), size+len(p.Request)
		}
	}
	return answer
}

// post waits, for a heartbeat at most, until the caller has made room for a batch.
func (q *queue) post(ctx context.Context, agent string, batch *wire.Batch) (*wire.Receipt, error) {
	if len(batch.Data) > batchBytes {
		return nil, rpc.Errorf(rpc.InvalidArgument, "a batch may hold %d bytes", batchBytes)
	}
	for due := time.After(heartbeat); ; {
		receipt, drained := q.tryPost(agent, batch)
		if drained == nil {
			return &receipt, nil
		}
		select {
		case <-drained:
		case <-due:
			return &wire.Receipt{}, nil
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// tryPost returns a receipt, or what to wait for.
func (q *queue) tryPost(agent string, batch *wire.Batch) (wire.Receipt, <-chan struct{}) {
	q.mu.Lock()
	defer q.mu.Unlock()
	p := q.calls[agent][batch.ID]
	if p == nil || p.runner == "" || p.failure != nil {
		return wire.Receipt{Over: true}, nil
	}
	switch p.had, p.Request, p.due = true, nil, time.Now().Add(silence); {
	case batch.Number <= p.number:
	case batch.Number > p.number+1:
		p.fail(errors.New("a part of its reply is missing"))
		return wire.Receipt{Over: true}, nil
	case len(batch.Data) == 0 && batch.End == nil:
		p.number++
	case p.slot != nil:
		return wire.Receipt{}, p.drained
	default:
		p.number, p.slot = p.number+1, batch
		signal(p.filled)
	}
	return wire.Receipt{Taken: true}, nil
}

// next returns a call's next batch, or why none will come. After a heartbeat with neither, it returns an empty one.
func (q *queue) next(ctx context.Context, agent, id string) (*wire.Batch, error) {
	q.mu.Lock()
	p := q.calls[agent][id]
	q.mu.Unlock()
	if p == nil {
		return nil, errForgotten
	}
	p.forget.Reset(unread)
	for beat := time.After(heartbeat); ; {
		batch, wait, err := q.tryNext(p)
		if batch != nil || err != nil {
			return batch, err
		}
		select {
		case <-beat:
			return &wire.Batch{}, nil
		case <-p.filled:
		case <-time.After(wait):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

func (q *queue) tryNext(p *pending) (batch *wire.Batch, wait time.Duration, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch wait = time.Until(p.due); {
	case p.slot != nil:
		batch, p.slot = p.slot, nil
		signal(p.drained)
		return batch, 0, nil
	case wait <= 0 && p.runner == "":
		p.fail(errNotFetched)
	case wait <= 0:
		p.fail(errSilent)
	}
	return nil, wait, p.failure
}

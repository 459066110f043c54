package calls

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/link"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

// What the replica that has a caller asks of the leader, which may be itself.
var (
	openCall  = link.Errand[opening, opened]{Name: "calls/open"}
	nextBatch = link.Errand[ticket, wire.Batch]{Name: "calls/next"}
	closeCall = link.Errand[ticket, closed]{Name: "calls/close"}
)

type (
	opening struct {
		Agent string
		Call  wire.Call
	}
	// opened has an End if the call was not queued.
	opened struct{ Refusal *wire.End }
	ticket struct{ Agent, ID string }
	closed struct{ Unsent bool }
)

// closePatience is how long a call that has ended waits to tell the leader.
const closePatience = 2 * time.Second

// Hub is the api.Courier of a hub's replica.
type Hub struct {
	server *link.Server
	// stored returns an Agent, or nil. edition is that of an assigned app.
	stored  func(name string) *moor.Agent
	edition func(*argo.Application) string
	queue   queue
}

// NewHub registers the ops and errands.
func NewHub(server *link.Server, stored func(name string) *moor.Agent, edition func(*argo.Application) string) *Hub {
	h := &Hub{server: server, stored: stored, edition: edition}
	wire.FetchCalls.Handle(server, func(_ context.Context, peer link.Peer, q *wire.CallsQuery) (*wire.Calls, error) {
		if q.Runner == "" || len(q.Have) > 8*maxCalls {
			return nil, rpc.Errorf(rpc.InvalidArgument, "the query needs a runner, and may name %d calls", 8*maxCalls)
		}
		return h.queue.fetch(peer.Name, q), nil
	})
	wire.PostBatch.Handle(server, func(ctx context.Context, peer link.Peer, batch *wire.Batch) (*wire.Receipt, error) {
		return h.queue.post(ctx, peer.Name, batch)
	})
	openCall.Handle(server, h.open)
	nextBatch.Handle(server, h.next)
	closeCall.Handle(server, func(_ context.Context, t *ticket) (*closed, error) {
		unsent := h.queue.remove(t.Agent, t.ID)
		if !unsent {
			server.Nudge(t.Agent, wire.CallsTopic)
		}
		return &closed{unsent}, nil
	})
	server.OnPresence(func(agent string, p link.Presence) {
		if p.Known && !p.Connected {
			h.queue.fail(agent, errors.New("it has lost its link"))
		}
	})
	return h
}

func (h *Hub) open(_ context.Context, o *opening) (*opened, error) {
	err := absence(h.stored(o.Agent), h.server.Presence(o.Agent), time.Now())
	if err == nil {
		err = h.queue.add(o.Agent, o.Call)
	}
	if err != nil {
		return &opened{endOf(err)}, nil
	}
	h.server.Nudge(o.Agent, wire.CallsTopic)
	return &opened{}, nil
}

func (h *Hub) next(ctx context.Context, t *ticket) (*wire.Batch, error) {
	batch, err := h.queue.next(ctx, t.Agent, t.ID)
	if err != nil && ctx.Err() == nil {
		return nil, rpc.Errorf(rpc.Unavailable, "%w%s", err, dataAge(h.server.Presence(t.Agent).LastSeen, time.Now()))
	}
	return batch, err
}

// absence says why an agent, which may be nil, is not worth waiting for. Early in a term, one that was connected may be about to come back.
func absence(agent *moor.Agent, p link.Presence, now time.Time) error {
	switch {
	case agent == nil:
		return rpc.Errorf(rpc.FailedPrecondition, "the hub has no such Agent")
	case p.Connected, !p.Known && agent.Status.State == moor.AgentConnected:
		return nil
	case agent.Status.State == moor.AgentRevoked:
		return rpc.Errorf(rpc.FailedPrecondition, "it is revoked%s", dataAge(p.LastSeen, now))
	case agent.Status.Key == nil:
		return rpc.Errorf(rpc.Unavailable, "it has not connected yet")
	}
	return rpc.Errorf(rpc.Unavailable, "it is Disconnected%s", dataAge(p.LastSeen, now))
}

func dataAge(lastSeen, now time.Time) string {
	if lastSeen.IsZero() {
		return ""
	}
	return fmt.Sprintf("; the hub's data from it is %s old, from %s", max(now.Sub(lastSeen), 0).Round(time.Second), lastSeen.UTC().Format(time.RFC3339))
}

// Carry implements api.Courier.
func (h *Hub) Carry(ctx context.Context, e *api.Errand, receive func(reply any) error) error {
	call, err := h.callFor(e)
	if err != nil {
		return fmt.Errorf("agent %s: %w; %w", e.Agent, err, api.ErrUndelivered)
	}
	if call.Limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, call.Within+call.Limit, rpc.Errorf(rpc.DeadlineExceeded, "it has not answered within %s", call.Limit))
		defer cancel()
	}
	o, err := openCall.Call(ctx, h.server, &opening{e.Agent, call})
	if err == nil && o.Refusal != nil {
		return rpc.Errorf(o.Refusal.Code, "agent %s: %s; %w", e.Agent, o.Refusal.Message, api.ErrUndelivered)
	}
	t, answers := &ticket{e.Agent, call.ID}, &replies{method: e.Method}
	var end *wire.End
	var own error
	if err == nil {
		end, err = h.follow(ctx, t, answers, func(reply any) error {
			own = receive(reply)
			return own
		})
	}
	unsent := h.close(ctx, t)
	switch {
	case own != nil:
		return own
	case err == nil:
		err = answers.end(end)
	case unsent:
		err = fmt.Errorf("%w; %w", err, api.ErrUndelivered)
	case kinds[e.Method] == edits:
		err = fmt.Errorf("%w; the change may or may not have been made", err)
	}
	if err != nil {
		return fmt.Errorf("agent %s: %w", e.Agent, err)
	}
	return nil
}

func (h *Hub) callFor(e *api.Errand) (call wire.Call, err error) {
	call = wire.Call{ID: rand.Text(), Within: pickUp, App: e.Local, Pass: e.Pass, Method: e.Method.Name}
	if !e.Method.Streams {
		call.Limit = unaryLimit
	}
	if owner, _ := moor.LocalApp(e.App); owner == "" {
		call.UID, call.Edition = e.App.UID, h.edition(e.App)
	} else if kinds[e.Method] == edits {
		return call, rpc.Errorf(rpc.FailedPrecondition, "app %s was made in its cluster, and is read-only on the hub", e.Local)
	}
	if e.Local == "" {
		return call, rpc.Errorf(rpc.FailedPrecondition, "it is not given app %s; 'moor app get %s' says why", e.App.Name, e.Pass.Name)
	}
	if call.Request, err = json.Marshal(e.Request); len(call.Request) > maxRequest {
		return call, rpc.Errorf(rpc.ResourceExhausted, "the request has %d MiB as JSON, over the limit of %d MiB for one that goes to an agent", len(call.Request)>>20, maxRequest>>20)
	}
	return call, err
}

// follow returns the agent's last word, or why there is none.
func (h *Hub) follow(ctx context.Context, t *ticket, answers *replies, receive func(any) error) (*wire.End, error) {
	for {
		batch, err := nextBatch.Call(ctx, h.server, t)
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		} else if err != nil {
			return nil, err
		}
		for data := batch.Data; len(data) > 0; {
			var reply any
			if reply, data, err = answers.next(data); reply != nil {
				err = receive(reply)
			}
			if err != nil {
				return nil, err
			}
		}
		if batch.End != nil {
			return batch.End, nil
		}
	}
}

// close reports whether the agent has surely never been given the call.
func (h *Hub) close(ctx context.Context, t *ticket) (unsent bool) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closePatience)
	defer cancel()
	// A leader that is not told forgets the call by itself.
	c, err := closeCall.Call(ctx, h.server, t)
	return err == nil && c.Unsent
}

package calls

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/link"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
	"github.com/moorcd/moor/internal/service/resources"
	"github.com/moorcd/moor/test/linktest"
)

type serveFunc = func(ctx context.Context, call *wire.Call, send func(any) error) error

// fleet is a hub with the agent "eu", over a real link.
type fleet struct {
	*linktest.Hub
	t       *testing.T
	courier *Hub
	client  *link.Client
}

func newCourier(server *link.Server) *Hub {
	enrolled := &moor.Agent{Status: moor.AgentStatus{State: moor.AgentConnected, Key: &moor.AgentKey{}}}
	return NewHub(server, func(string) *moor.Agent { return enrolled }, func(*argo.Application) string { return "1" })
}

func newFleet(t *testing.T) *fleet {
	t.Parallel()
	f := &fleet{Hub: linktest.NewHub(t), t: t}
	f.courier = newCourier(f.Server)
	f.client = f.Connect("eu", "1")
	return f
}

func (f *fleet) answer(serve serveFunc) (stop func()) {
	return linktest.Start(f.t, (&runner{client: f.client, log: slog.New(slog.DiscardHandler), serve: serve}).lead)
}

func errand(m *rpc.Method) *api.Errand {
	return &api.Errand{App: &argo.Application{ObjectMeta: metav1.ObjectMeta{Name: "shop", UID: "u"}}, Agent: "eu", Local: "shop", Method: m, Request: struct{}{}}
}

// begin makes a call whose replies are passed over.
func (f *fleet) begin(m *rpc.Method) <-chan error {
	done := make(chan error, 1)
	go func() { done <- f.courier.Carry(f.t.Context(), errand(m), func(any) error { return nil }) }()
	return done
}

// fetch acts as an agent would, by hand.
func (f *fleet) fetch(runner string, have ...string) (calls *wire.Calls) {
	f.t.Helper()
	calls, err := wire.FetchCalls.Call(f.t.Context(), f.client, &wire.CallsQuery{Runner: runner, Have: have})
	if err != nil {
		f.t.Fatal(err)
	}
	return calls
}

func (f *fleet) awaitCall(runner string) (id string) {
	linktest.Await(f.t, "a call is offered", func() bool {
		for _, call := range f.fetch(runner).New {
			id = call.ID
		}
		return id != ""
	})
	return id
}

func (f *fleet) isIdle() {
	f.t.Helper()
	f.courier.queue.mu.Lock()
	defer f.courier.queue.mu.Unlock()
	if q := &f.courier.queue; q.count != 0 || len(q.calls) != 0 {
		f.t.Errorf("the hub still has %d calls", q.count)
	}
}

func fails(t *testing.T, err error, code rpc.Code, text string) {
	t.Helper()
	if err == nil || rpc.CodeOf(err) != code || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v (%s), want %s with %q", err, rpc.CodeOf(err), code, text)
	}
}

func TestEachHandlerOfResourcesCanBeCalled(t *testing.T) {
	handlers := resources.Handlers(&api.Env{})
	for _, h := range handlers {
		// The one only compares what the request holds, and a hub gets no shell.
		if (kinds[h.Method] == 0) != (h.Method == rpc.ServerSideDiff.Method || h.Method == rpc.OpenTerminal.Method) {
			t.Errorf("%s has the kind %d", h.Method.Name, kinds[h.Method])
		}
	}
	if len(kinds) != len(handlers)-2 || methodNamed(rpc.SyncApplication.Name) != nil {
		t.Error("a hub can call a method that is not about an app's objects")
	}
}

func TestLargeRepliesAndErrorsPassALeaderAndAStandby(t *testing.T) {
	f := newFleet(t)
	large := strings.Repeat("é\n\"", batchBytes)
	f.answer(func(_ context.Context, call *wire.Call, send func(any) error) error {
		if call.Method == rpc.GetDiff.Name {
			return rpc.Errorf(rpc.InvalidArgument, "no such revision")
		}
		return send(&rpc.ResourceResponse{Manifest: large})
	})
	for _, courier := range []*Hub{f.courier, newCourier(f.Standby())} {
		var got string
		err := courier.Carry(t.Context(), errand(rpc.GetResource.Method), func(reply any) error {
			got = reply.(*rpc.ResourceResponse).Manifest
			return nil
		})
		if err != nil || got != large {
			t.Errorf("got %d of %d bytes, and %v", len(got), len(large), err)
		}
		fails(t, courier.Carry(t.Context(), errand(rpc.GetDiff.Method), nil), rpc.InvalidArgument, "agent eu: no such revision")
	}
	f.isIdle()
}

func TestAStreamWaitsForItsCallerAndEndsWithIt(t *testing.T) {
	f := newFleet(t)
	const lineBytes, lines = 1 << 10, 8 * batchBytes >> 10
	var sent atomic.Int64
	ended := make(chan struct{})
	f.answer(func(_ context.Context, _ *wire.Call, send func(any) error) error {
		defer close(ended)
		for i := 0; ; i++ {
			if err := send(&rpc.LogEntry{PodName: strconv.Itoa(i), Content: strings.Repeat("x", lineBytes)}); err != nil {
				return err
			}
			sent.Add(1)
		}
	})
	enough, got := errors.New("enough"), 0
	err := f.courier.Carry(t.Context(), errand(rpc.PodLogs.Method), func(reply any) error {
		// One batch is being read, one is at the hub, one on its way, and one in the outbox.
		if got == 0 {
			linktest.Await(t, "the agent is ahead", func() bool { return sent.Load()*lineBytes > batchBytes/2 })
		}
		if ahead := (int(sent.Load()) - got) * lineBytes; ahead > 4*batchBytes+lineBytes {
			return fmt.Errorf("the agent is %d bytes ahead", ahead)
		} else if name := reply.(*rpc.LogEntry).PodName; name != strconv.Itoa(got) {
			return fmt.Errorf("line %d is %s", got, name)
		} else if got++; got == lines/2 {
			f.Cut()
			f.Mend()
		} else if got == lines {
			return enough
		}
		return nil
	})
	if !errors.Is(err, enough) {
		t.Fatal(err)
	}
	<-ended
	f.isIdle()
}

func TestCallsRunOnceOverALinkThatBreaks(t *testing.T) {
	f := newFleet(t)
	var ran sync.Map
	f.answer(func(_ context.Context, call *wire.Call, send func(any) error) error {
		if _, again := ran.LoadOrStore(call.ID, true); again {
			t.Errorf("call %s has run twice", call.ID)
		}
		f.Cut()
		f.Mend()
		return send(&rpc.Empty{})
	})
	var all []<-chan error
	for range 5 {
		all = append(all, f.begin(rpc.DeleteResource.Method))
	}
	for _, done := range all {
		if err := <-done; err != nil {
			t.Error(err)
		}
	}
}

func TestACallIsGivenToOneRunnerOfOneAgent(t *testing.T) {
	f := newFleet(t)
	other := f.Connect("us", "2")
	done := f.begin(rpc.DeleteResource.Method)
	id := f.awaitCall("first")
	if len(f.fetch("first").New) != 1 || len(f.fetch("first", id).New)+len(f.fetch("first").New) != 0 {
		t.Error("a call must be offered again until its runner has said that it has it, and then no more")
	}
	theirs, err := wire.FetchCalls.Call(t.Context(), other, &wire.CallsQuery{Runner: "first"})
	if err != nil || len(theirs.New) > 0 {
		t.Errorf("another agent has got %+v, %v", theirs, err)
	}
	receipt, err := wire.PostBatch.Call(t.Context(), other, &wire.Batch{ID: id, Number: 1, Data: []byte("{}\n"), End: &wire.End{}})
	if err != nil || receipt.Taken {
		t.Errorf("another agent's answer has got %+v, %v", receipt, err)
	}
	if len(f.fetch("second").New) != 0 {
		t.Error("a restarted agent was given the call")
	}
	err = <-done
	if fails(t, err, rpc.Unavailable, "may or may not have been made"); errors.Is(err, api.ErrUndelivered) {
		t.Error("a call that was given out counts as undelivered")
	}
}

func TestAnAgentsRepliesAreNotTrusted(t *testing.T) {
	f := newFleet(t)
	for want, batch := range map[string]wire.Batch{
		"is no ApplicationTree": {Number: 1, Data: []byte("[]\n")},
		"second reply":          {Number: 1, Data: []byte("{}\n{}\n")},
		"without its reply":     {Number: 1, Data: []byte("{"), End: &wire.End{}},
		"is missing":            {Number: 2, Data: []byte("{}\n")},
		"xx…":                   {Number: 1, End: &wire.End{Code: rpc.Unauthenticated, Message: strings.Repeat("x", 2*maxMessage)}},
	} {
		done := f.begin(rpc.ResourceTree.Method)
		batch.ID = f.awaitCall("r")
		if _, err := wire.PostBatch.Call(t.Context(), f.client, &batch); err != nil {
			t.Fatal(err)
		}
		if err := <-done; err == nil || !strings.Contains(err.Error(), want) || rpc.CodeOf(err) == rpc.Unauthenticated {
			t.Errorf("got %.200v, want %q", err, want)
		}
	}
	_, err := wire.PostBatch.Call(t.Context(), f.client, &wire.Batch{Number: 1, Data: make([]byte, batchBytes+1)})
	fails(t, err, rpc.InvalidArgument, "a batch may hold")
	f.isIdle()
}

func TestOneReplyIsBounded(t *testing.T) {
	many := `{"nodes":[` + strings.Repeat("null,", maxReplyValues) + "null]}\n"
	if _, _, err := (&replies{method: rpc.ResourceTree.Method}).next([]byte(many)); !errors.Is(err, errLargeReply) {
		t.Errorf("many values: %v", err)
	}
	quoted := `{"notes":["\"` + strings.Repeat(",", maxReplyValues) + "\"]}\n"
	if reply, _, err := (&replies{method: rpc.ResourceTree.Method}).next([]byte(quoted)); reply == nil {
		t.Errorf("commas in a text: %v", err)
	}
	full := &replies{method: rpc.ResourceTree.Method, partial: make([]byte, maxReplyBytes)}
	if _, _, err := full.next([]byte("x")); !errors.Is(err, errLargeReply) {
		t.Errorf("many bytes: %v", err)
	}
}

func TestCallsEndWithTheirAgent(t *testing.T) {
	f := newFleet(t)
	var running atomic.Int32
	f.answer(func(ctx context.Context, _ *wire.Call, _ func(any) error) error {
		running.Add(1)
		<-ctx.Done()
		return ctx.Err()
	})
	var all []<-chan error
	for range maxCalls {
		all = append(all, f.begin(rpc.PodLogs.Method))
	}
	linktest.Await(t, "all run", func() bool { return running.Load() == maxCalls })
	fails(t, <-f.begin(rpc.PodLogs.Method), rpc.ResourceExhausted, "calls under way")
	f.Cut()
	for _, done := range all {
		fails(t, <-done, rpc.Unavailable, "lost its link")
	}
	err := <-f.begin(rpc.DeleteResource.Method)
	if fails(t, err, rpc.Unavailable, "it is Disconnected; the hub's data from it is "); !errors.Is(err, api.ErrUndelivered) {
		t.Errorf("%v does not count as undelivered", err)
	}
	f.isIdle()
}

func TestAbsence(t *testing.T) {
	now := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	agent := func(state moor.AgentState, key *moor.AgentKey) *moor.Agent {
		return &moor.Agent{Status: moor.AgentStatus{State: state, Key: key}}
	}
	gone := link.Presence{LastSeen: now.Add(-90 * time.Second)}
	for want, err := range map[string]error{
		"<nil>":                     absence(agent(moor.AgentConnected, &moor.AgentKey{}), gone, now),
		"the hub has no such Agent": absence(nil, gone, now),
		"it has not connected yet":  absence(agent("", nil), link.Presence{Known: true}, now),
		"it is Disconnected; the hub's data from it is 1m30s old, from 2030-01-01T11:58:30Z": absence(agent(moor.AgentDisconnected, &moor.AgentKey{}), gone, now),
		"it is revoked; the hub's data from it is 1m30s old, from 2030-01-01T11:58:30Z":      absence(agent(moor.AgentRevoked, nil), gone, now),
	} {
		if fmt.Sprint(err) != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

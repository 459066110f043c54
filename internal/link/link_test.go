package link_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/moorcd/moor/internal/link"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/test/linktest"
)

type note struct{ Text string }

var echo = link.Op[note, note]{Name: "echo", AnyReplica: true}

// newHub returns a hub that answers echo with the caller's name and the text.
func newHub(t *testing.T, options ...func(*link.Server)) *linktest.Hub {
	t.Parallel()
	hub := linktest.NewHub(t, options...)
	echo.Handle(hub.Server, func(_ context.Context, peer link.Peer, n *note) (*note, error) {
		return &note{peer.Name + ":" + n.Text}, nil
	})
	return hub
}

func echoes(t *testing.T, c *link.Client, name, text string) {
	t.Helper()
	if answer, err := echo.Call(t.Context(), c, &note{text}); err != nil {
		t.Fatal(err)
	} else if answer.Text != name+":"+text {
		t.Fatalf("the answer is %.80q", answer.Text)
	}
}

func fires(t *testing.T, nudged <-chan struct{}) {
	t.Helper()
	select {
	case <-nudged:
	case <-time.After(time.Minute):
		t.Fatal("no nudge came")
	}
}

func TestCallsCarryTheSignersNameAndTheHandlersCode(t *testing.T) {
	hub := newHub(t)
	failing := link.Op[note, note]{Name: "failing"}
	failing.Handle(hub.Server, func(context.Context, link.Peer, *note) (*note, error) {
		return nil, rpc.Errorf(rpc.PermissionDenied, "not yours")
	})
	a, b := hub.Connect("a", "1"), hub.Connect("b", "2")
	echoes(t, a, "a", "hello")
	echoes(t, b, "b", strings.Repeat("large ", 1<<20))
	if _, err := failing.Call(t.Context(), a, &note{}); rpc.CodeOf(err) != rpc.PermissionDenied || err.Error() != "not yours" {
		t.Errorf("a handler's error came as %v", err)
	}
	if _, err := (link.Op[note, note]{Name: "later"}).Call(t.Context(), a, &note{}); rpc.CodeOf(err) != rpc.Unimplemented {
		t.Errorf("an unknown op gives %v", err)
	}
	if _, err := echo.Call(t.Context(), a, &note{strings.Repeat("x", link.MaxMessage)}); rpc.CodeOf(err) != rpc.ResourceExhausted {
		t.Errorf("too large a request gives %v", err)
	}
}

func TestNudgesAndPresence(t *testing.T) {
	hub := newHub(t)
	a := hub.Connect("a", "1")
	apps, other := a.Nudged("apps"), a.Nudged("other")
	fires(t, apps)
	fires(t, other)
	hub.Server.Nudge("a", "apps")
	fires(t, apps)
	if p := hub.Server.Presence("a"); !p.Connected || !p.Known || p.Protocol != link.Protocol {
		t.Errorf("presence is %+v", p)
	}
	hub.NewTerm()
	fires(t, other)

	changes := make(chan link.Presence, 16)
	hub.Server.OnPresence(func(_ string, p link.Presence) { changes <- p })
	hub.Cut()
	for p := range changes {
		if !p.Connected {
			break
		}
	}
	if state := a.State(); state.Connected || state.Fault == nil {
		t.Errorf("with the link cut, the state is %+v", state)
	}
	hub.Mend()
	fires(t, other)
	if p := <-changes; !p.Connected {
		t.Errorf("with the link mended, presence is %+v", p)
	}
}

func TestStandbysPassRequestsAndErrandsToTheLeader(t *testing.T) {
	hub := newHub(t)
	errand := link.Errand[note, note]{Name: "errand"}
	errand.Handle(hub.Server, func(_ context.Context, n *note) (*note, error) { return &note{"led " + n.Text}, nil })
	standby := hub.Standby()
	a := &link.Client{Keeper: linktest.NewKeeper(hub.Token("a", "1", linktest.Serve(t, standby).URL))}
	echoes(t, a, "a", strings.Repeat("large ", 1<<18))
	for _, server := range []*link.Server{standby, hub.Server} {
		if answer, err := errand.Call(t.Context(), server, &note{"it"}); err != nil || answer.Text != "led it" {
			t.Errorf("the errand gives %v, %v", answer, err)
		}
	}
	if _, err := (link.Op[note, note]{Name: errand.Name}).Call(t.Context(), a, &note{}); rpc.CodeOf(err) != rpc.Unimplemented {
		t.Errorf("an agent that asks for an errand gets %v", err)
	}
	hub.EndTerm()
	if err := a.Ping(t.Context()); link.FaultOf(err) == nil || link.FaultOf(err).Reason != link.NoLeader {
		t.Errorf("with no leader, a ping gives %v", err)
	}
	if _, err := errand.Call(t.Context(), standby, &note{}); rpc.CodeOf(err) != rpc.Unavailable {
		t.Errorf("with no leader, the errand gives %v", err)
	}
}

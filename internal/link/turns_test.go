package link_test

import (
	"context"
	"crypto/tls"
	"net/http/httptest"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/moorcd/moor/internal/link"
	"github.com/moorcd/moor/test/linktest"
)

func TestPollsAndErrandsPassAQueueOfRequests(t *testing.T) {
	const agents, each, turns = 6, 8, 32
	hub := newHub(t, func(s *link.Server) { s.Timing.Turn = time.Hour })
	var begun atomic.Int32
	slow, finish := link.Op[note, note]{Name: "slow", AnyReplica: true}, make(chan struct{})
	slow.Handle(hub.Server, func(_ context.Context, _ link.Peer, n *note) (*note, error) {
		begun.Add(1)
		<-finish
		return n, nil
	})
	errand := link.Errand[note, note]{Name: "errand"}
	errand.Handle(hub.Server, func(_ context.Context, n *note) (*note, error) { return n, nil })
	nudged := hub.Connect("idle", "1").Nudged("apps")
	fires(t, nudged)
	var clients []*link.Client
	for n := range agents {
		clients = append(clients, hub.Client(strconv.Itoa(n), "1"))
		echoes(t, clients[n], strconv.Itoa(n), "x")
	}
	var calls sync.WaitGroup
	for n := range agents * each {
		calls.Go(func() {
			if _, err := slow.Call(t.Context(), clients[n%agents], &note{}); err != nil {
				t.Error(err)
			}
		})
	}
	linktest.Await(t, "all turns are taken", func() bool { return begun.Load() >= turns })
	for range 2 {
		hub.Server.Nudge("idle", "apps")
		fires(t, nudged)
	}
	if _, err := errand.Call(t.Context(), hub.Standby(), &note{}); err != nil {
		t.Error(err)
	}
	if n := begun.Load(); n != turns {
		t.Errorf("the hub works on %d requests at once", n)
	}
	close(finish)
	calls.Wait()
}

// serveTLS counts the handshakes of each kind.
func serveTLS(t *testing.T, hub *linktest.Hub) (server *httptest.Server, whole, resumed *atomic.Int32) {
	server, whole, resumed = httptest.NewUnstartedServer(hub.Server), new(atomic.Int32), new(atomic.Int32)
	server.TLS = &tls.Config{VerifyConnection: func(state tls.ConnectionState) error {
		if state.DidResume {
			resumed.Add(1)
		} else {
			whole.Add(1)
		}
		return nil
	}}
	server.StartTLS()
	t.Cleanup(server.Close)
	return server, whole, resumed
}

func TestAHubWithNoLeaderRefusesOnOneConnection(t *testing.T) {
	hub := newHub(t)
	server, whole, resumed := serveTLS(t, hub)
	client := pod(linktest.NewKeeper(hub.Token("a", "1", server.URL)))
	echoes(t, client, "a", "x")
	hub.EndTerm()
	// On a busy machine net/http itself gives a connection up now and then.
	linktest.Await(t, "ten refusals need no handshake", func() bool {
		before := whole.Load() + resumed.Load()
		for range 10 {
			faults(t, client.Ping(t.Context()), link.NoLeader)
		}
		return whole.Load()+resumed.Load() == before
	})
}

func TestAnAgentThatConnectsCostsFewHandshakes(t *testing.T) {
	// No call gives up its wait for the one before.
	hub := newHub(t, func(s *link.Server) { s.Timing.Poll, s.Timing.Patience = time.Hour, time.Hour })
	server, whole, resumed := serveTLS(t, hub)
	client := &link.Client{Keeper: linktest.NewKeeper(hub.Token("a", "1", server.URL)), Timing: hub.Server.Timing}
	var calls sync.WaitGroup
	for topic := range 12 {
		nudged := client.Nudged(strconv.Itoa(topic))
		calls.Go(func() {
			<-nudged
			if _, err := echo.Call(t.Context(), client, &note{}); err != nil {
				t.Error(err)
			}
		})
	}
	linktest.Start(t, client.Run)
	calls.Wait()
	// net/http may dial a spare one, when a connection comes free just too late.
	if whole.Load() != 1 || resumed.Load() > 3 {
		t.Errorf("there were %d whole handshakes and %d resumed", whole.Load(), resumed.Load())
	}
	before := resumed.Load()
	server.CloseClientConnections()
	linktest.Await(t, "a new connection resumes the session", func() bool { return resumed.Load() > before })
}

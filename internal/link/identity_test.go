package link_test

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/moorcd/moor/internal/link"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/test/linktest"
)

// pod returns one more process of an agent.
func pod(keeper link.Keeper) *link.Client {
	return &link.Client{Keeper: keeper, Timing: linktest.Timing}
}

func connects(t *testing.T, c *link.Client) (stop func()) {
	t.Helper()
	stop = linktest.Start(t, c.Run)
	linktest.Await(t, "the agent is connected", func() bool { return c.State().Connected })
	return stop
}

func faults(t *testing.T, err error, want link.Reason, words ...string) {
	t.Helper()
	fault := link.FaultOf(err)
	if fault == nil || fault.Reason != want || fault.Cause == "" || fault.Remedy == "" {
		t.Fatalf("want %s with a cause and a remedy, got %#v from %v", want, fault, err)
	}
	for _, word := range words {
		if !strings.Contains(fault.Error(), word) {
			t.Errorf("%q lacks %q", fault, word)
		}
	}
}

func comesTo(t *testing.T, c *link.Client, want link.Reason) {
	t.Helper()
	linktest.Await(t, "the agent's fault is "+string(want), func() bool {
		fault := c.State().Fault
		return fault != nil && fault.Reason == want
	})
}

func kept(k *linktest.Keeper) (now link.Kept) {
	k.Change(func(stored *link.Kept) { now = *stored })
	return now
}

func give(k *linktest.Keeper, token string) { k.Change(func(kept *link.Kept) { kept.Token = token }) }

func TestATokenAdmitsOneKeyUntilItExpires(t *testing.T) {
	hub := newHub(t)
	token := hub.Token("a", "1", hub.URL)
	first := linktest.NewKeeper(token)
	echoes(t, pod(first), "a", "x")
	faults(t, pod(linktest.NewKeeper(token)).Ping(t.Context()), link.TokenSpent, "moor agent token a")
	give(first, "")
	echoes(t, pod(first), "a", "with no token")

	late := hub.Client("b", "2")
	hub.Change("b", func(m *link.Member) { m.Expires = time.Now() })
	faults(t, late.Ping(t.Context()), link.TokenExpired)
	faults(t, pod(linktest.NewKeeper("")).Ping(t.Context()), link.NoToken)
	faults(t, pod(linktest.NewKeeper(token[:len(token)-9])).Ping(t.Context()), link.BadToken, "cut short")

	// One agent's token does not make another.
	forged, err := link.ParseToken(hub.Token("c", "3", hub.URL))
	if err != nil {
		t.Fatal(err)
	}
	for _, forged.Agent = range []string{"a", "b"} {
		faults(t, pod(linktest.NewKeeper(forged.Text())).Ping(t.Context()), link.TokenSpent)
	}
	first.Change(func(k *link.Kept) { k.Identity = k.Identity[:40] })
	faults(t, pod(first).Ping(t.Context()), link.BadIdentity)
}

// mortal is a keeper whose process dies at one of its writes, just before or after it.
type mortal struct {
	link.Keeper
	// steps counts down the moments before and after each write.
	steps atomic.Int32
}

var errDead = errors.New("dead")

func (m *mortal) Save(ctx context.Context, loaded, next []byte) error {
	if m.steps.Add(-1) < 0 {
		return errDead
	}
	if err := m.Keeper.Save(ctx, loaded, next); m.steps.Add(-1) >= 0 {
		return err
	}
	return errDead
}

func TestEnrolmentSurvivesACrashAtEachStep(t *testing.T) {
	for steps := range int32(4) {
		t.Run("", func(t *testing.T) {
			hub := newHub(t)
			keeper := linktest.NewKeeper(hub.Token("a", "1", hub.URL))
			dying := &mortal{Keeper: keeper}
			dying.steps.Store(steps)
			faults(t, pod(dying).Ping(t.Context()), link.KeeperFailed)
			if taken := hub.Member("a").Key != nil; taken != (steps >= 2) {
				t.Errorf("after %d steps, the hub has a key: %t", steps, taken)
			}
			echoes(t, pod(keeper), "a", "x")
		})
	}
}

func TestEnrolmentSurvivesALostReply(t *testing.T) {
	hub := newHub(t)
	var lost atomic.Bool
	lossy := linktest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := httptest.NewRecorder()
		if hub.Server.ServeHTTP(answer, r); hub.Member("a").Key != nil && !lost.Swap(true) {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		w.Header().Set("Content-Type", answer.Header().Get("Content-Type"))
		_, _ = w.Write(answer.Body.Bytes())
	}))
	keeper := linktest.NewKeeper(hub.Token("a", "1", lossy.URL))
	faults(t, pod(keeper).Ping(t.Context()), link.Gateway)
	echoes(t, pod(keeper), "a", "x")
}

func TestTwoPodsEnrolAtOnce(t *testing.T) {
	hub := newHub(t)
	keeper, results := linktest.NewKeeper(hub.Token("a", "1", hub.URL)), make(chan error)
	for range 4 {
		go func() { results <- pod(keeper).Ping(t.Context()) }()
	}
	for range 4 {
		if err := <-results; err != nil {
			t.Error(err)
		}
	}
}

func TestRotationOutlastsOtherPodsAndRestoresOnBothSides(t *testing.T) {
	hub := newHub(t)
	keeper := linktest.NewKeeper(hub.Token("a", "1", hub.URL))
	other := pod(keeper)
	echoes(t, other, "a", "x")
	firstKey, first := hub.Member("a").Key, kept(keeper)

	leader := pod(keeper)
	leader.Timing.Rotation = time.Nanosecond
	stop := connects(t, leader)
	for range 3 {
		last := hub.Member("a").Key
		hub.Server.Nudge("a", "apps")
		linktest.Await(t, "the hub has another key", func() bool { return !bytes.Equal(hub.Member("a").Key, last) })
	}
	stop()
	echoes(t, other, "a", "by a pod that had the first key")
	current := hub.Member("a").Key

	thief := linktest.NewKeeper("")
	thief.Change(func(k *link.Kept) { k.Identity = first.Identity })
	faults(t, pod(thief).Ping(t.Context()), link.UnknownKey)

	hub.Change("a", func(m *link.Member) { m.Key = firstKey })
	echoes(t, other, "a", "to a restored hub")
	if !bytes.Equal(hub.Member("a").Key, current) {
		t.Error("the restored hub has not caught up")
	}

	for _, restored := range [][]byte{first.Identity, nil} {
		keeper.Change(func(k *link.Kept) { k.Identity = restored })
		echoes(t, &link.Client{Keeper: keeper, Memory: other.Memory}, "a", "from a restored cluster")
		echoes(t, pod(keeper), "a", "after its next restart")
	}
}

func TestRevocationEndsAllAtOnce(t *testing.T) {
	// No poll ends by itself.
	hub := newHub(t, func(s *link.Server) { s.Timing.Poll = time.Hour })
	entered, slow := make(chan struct{}), link.Op[note, note]{Name: "slow"}
	slow.Handle(hub.Server, func(ctx context.Context, _ link.Peer, _ *note) (*note, error) {
		close(entered)
		<-ctx.Done()
		return &note{"a credential"}, nil
	})
	a, b := hub.Connect("a", "1"), hub.Connect("b", "2")
	go func() {
		<-entered
		hub.Revoke("a")
	}()
	answer, err := slow.Call(t.Context(), a, &note{})
	if faults(t, err, link.Revoked); answer != nil || rpc.CodeOf(err) != rpc.Unauthenticated {
		t.Errorf("a call that was under way gives %v, %v", answer, rpc.CodeOf(err))
	}
	comesTo(t, a, link.Revoked)
	if p := hub.Server.Presence("a"); p.Connected || !p.Known {
		t.Errorf("presence is %+v", p)
	}
	echoes(t, b, "b", "x")

	hub.Change("b", func(m *link.Member) { *m = link.Member{} })
	comesTo(t, b, link.UnknownAgent)
	hub.Token("b", "3", hub.URL)
	comesTo(t, b, link.TokenSpent)
}

func TestANewTokenEnrolsAgainAndABadOneCostsNothing(t *testing.T) {
	hub := newHub(t)
	spent := hub.Token("a", "1", hub.URL)
	keeper := linktest.NewKeeper(spent)
	a := pod(keeper)
	connects(t, a)
	first := hub.Member("a").Key
	give(keeper, hub.Token("a", "1", hub.URL))
	a.Reload()
	linktest.Await(t, "the hub has another key", func() bool { return !bytes.Equal(hub.Member("a").Key, first) })

	for token, reason := range map[string]link.Reason{spent: link.TokenSpent, "moor-agent-1.x": link.BadToken} {
		give(keeper, token)
		a.Reload()
		linktest.Await(t, "the token is refused", func() bool { return a.State().TokenFault != nil && a.State().TokenFault.Reason == reason })
		echoes(t, a, "a", "x")
		echoes(t, pod(keeper), "a", "after a restart")
	}

	next := linktest.NewHub(t)
	give(keeper, next.Token("moved", "9", next.URL))
	a.Reload()
	linktest.Await(t, "the agent is with its new hub", func() bool { return next.Server.Presence("moved").Connected })
	if state := a.State(); state.Name != "moved" || state.TokenFault != nil {
		t.Errorf("the state is %+v", state)
	}
}

func TestACopiedIdentityIsTurnedAwayAndReported(t *testing.T) {
	for name, c := range map[string]struct {
		younger   time.Duration
		copyFirst bool
	}{"a clone of etcd": {}, "a copied Secret": {younger: time.Hour}, "a copied Secret that comes first": {time.Hour, true}} {
		t.Run(name, func(t *testing.T) {
			hub := newHub(t, func(s *link.Server) { s.Timing.Patience = time.Minute })
			keeper, copied := linktest.NewKeeper(hub.Token("a", "1", hub.URL)), linktest.NewKeeper("")
			original, twin := pod(keeper), pod(copied)
			echoes(t, original, "a", "x")
			copied.Change(func(k *link.Kept) { *k = kept(keeper); k.Born = k.Born.Add(c.younger) })
			if c.copyFirst {
				connects(t, twin)
			}
			connects(t, original)
			if !c.copyFirst {
				linktest.Start(t, twin.Run)
			}
			comesTo(t, twin, link.Duplicate)
			if p := hub.Server.Presence("a"); !p.Connected || p.Trouble == nil || p.Trouble.Reason != link.Duplicate {
				t.Errorf("presence is %+v", p)
			}
			orders := link.Op[note, note]{Name: "orders"}
			orders.Handle(hub.Server, func(context.Context, link.Peer, *note) (*note, error) { return &note{}, nil })
			_, err := orders.Call(t.Context(), twin, &note{})
			faults(t, err, link.NotPolling)
			if _, err := orders.Call(t.Context(), original, &note{}); err != nil {
				t.Errorf("the original gets %v", err)
			}
		})
	}
}

func TestASuccessorIsNoCopy(t *testing.T) {
	hub := newHub(t)
	// The first pod's poll stays open, as behind a proxy that has not noticed its death.
	deaf := linktest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		hub.Server.ServeHTTP(w, r.WithContext(t.Context()))
	}))
	keeper := linktest.NewKeeper(hub.Token("a", "1", deaf.URL))
	old, next := pod(keeper), pod(keeper)
	stop := connects(t, old)
	if err := next.Ping(t.Context()); err != nil {
		t.Errorf("a standby's ping gives %v", err)
	}
	stop()
	connects(t, next)
	if p := hub.Server.Presence("a"); !p.Connected || p.Trouble != nil {
		t.Errorf("presence is %+v", p)
	}
}

// Package linktest connects a link.Server and its link.Clients over loopback HTTP. What they store is kept in memory.
package linktest

import (
	"bytes"
	"context"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/internal/link"
)

// Timing is short, so that a test soon sees an agent come and go.
var Timing = link.Timing{Poll: 2 * time.Second, Patience: 6 * time.Second, Backoff: 200 * time.Millisecond, Grace: 2 * time.Second}

// Hub is a link.Directory, and a Server that uses it. All of it stops when the test ends.
type Hub struct {
	Server *link.Server
	URL    string

	t       testing.TB
	key     *link.HubKey
	http    *httptest.Server
	cut     atomic.Bool
	endTerm func()

	mu      sync.Mutex
	members map[string]link.Member
}

// NewHub returns a hub that leads already. Each option may change its Server first.
func NewHub(t testing.TB, options ...func(*link.Server)) *Hub {
	t.Helper()
	h := &Hub{t: t, key: newKey(t), members: map[string]link.Member{}, endTerm: func() {}}
	h.Server = &link.Server{Directory: h, Timing: Timing}
	for _, option := range options {
		option(h.Server)
	}
	h.http = Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if h.cut.Load() {
			panic(http.ErrAbortHandler)
		}
		h.Server.ServeHTTP(w, r)
	}))
	h.URL = h.http.URL
	h.NewTerm()
	return h
}

func newKey(t testing.TB) *link.HubKey {
	t.Helper()
	text, err := link.NewHubKey()
	if err != nil {
		t.Fatal(err)
	}
	key, err := link.ParseHubKey(text)
	if err != nil {
		t.Fatal(err)
	}
	return key
}

// Token returns a sound token of a hub that does not exist, for an agent that is never run.
func Token(t testing.TB) string {
	t.Helper()
	token, err := link.NewToken("https://hub.invalid", newKey(t), "unused")
	if err != nil {
		t.Fatal(err)
	}
	return token.Text()
}

// Serve serves a handler until the test ends, and does not wait for open polls then.
func Serve(t testing.TB, handler http.Handler) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		_ = server.Config.Close()
		server.Close()
	})
	return server
}

// Start runs a function until the test ends, or until it is stopped. To stop it waits for it.
func Start(t testing.TB, run func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var group sync.WaitGroup
	group.Go(func() { run(ctx) })
	stop = func() {
		cancel()
		group.Wait()
	}
	t.Cleanup(stop)
	return stop
}

// Await fails the test unless something holds within a minute.
func Await(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); <-time.After(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

// NewTerm ends the server's term and begins another, as a restart would.
func (h *Hub) NewTerm() {
	h.endTerm()
	h.endTerm = Start(h.t, h.Server.Lead)
	Await(h.t, "the hub leads", h.Server.Leading)
}

// EndTerm leaves the hub with no leader.
func (h *Hub) EndTerm() { h.endTerm() }

// Standby returns another replica, which does not lead.
func (h *Hub) Standby() *link.Server { return &link.Server{Directory: h, Timing: h.Server.Timing} }

// Cut breaks all connections to the hub, and each new one until Mend.
func (h *Hub) Cut() {
	h.cut.Store(true)
	h.http.CloseClientConnections()
}

// Mend undoes Cut.
func (h *Hub) Mend() { h.cut.Store(false) }

// Token makes a member if there is none, and returns a token for it that leads to a URL.
func (h *Hub) Token(name string, uid types.UID, url string) string {
	token, err := link.NewToken(url, h.key, name)
	if err != nil {
		h.t.Fatal(err)
	}
	h.Change(name, func(m *link.Member) { m.UID, m.Token, m.Expires = uid, token.Digest(), time.Now().Add(time.Hour) })
	return token.Text()
}

// Client returns the client of a new agent. It enrols when it is first used, and polls once it is Run.
func (h *Hub) Client(name string, uid types.UID) *link.Client {
	return &link.Client{Keeper: NewKeeper(h.Token(name, uid, h.URL)), Timing: h.Server.Timing}
}

// Connect returns the client of a new agent, which is connected and runs until the test ends.
func (h *Hub) Connect(name string, uid types.UID) *link.Client {
	h.t.Helper()
	client := h.Client(name, uid)
	Start(h.t, client.Run)
	Await(h.t, name+" is connected", func() bool { return client.State().Connected })
	return client
}

// Change edits a member. One with no UID is gone.
func (h *Hub) Change(name string, change func(*link.Member)) {
	h.mu.Lock()
	member := h.members[name]
	change(&member)
	if h.members[name] = member; member.UID == "" {
		delete(h.members, name)
	}
	h.mu.Unlock()
	h.Server.Recheck(name)
}

// Revoke shuts an agent out.
func (h *Hub) Revoke(name string) {
	h.Change(name, func(m *link.Member) { *m = link.Member{UID: m.UID, Revoked: true} })
}

// Key is of link.Directory.
func (h *Hub) Key() *link.HubKey { return h.key }

// Leader is of link.Directory.
func (h *Hub) Leader() string { return h.URL }

// Names is of link.Directory.
func (h *Hub) Names() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Collect(maps.Keys(h.members))
}

// Member is of link.Directory.
func (h *Hub) Member(name string) link.Member {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.members[name]
}

// Admit is of link.Directory.
func (h *Hub) Admit(_ context.Context, name string, decide func(link.Member) (link.Admission, error)) (err error) {
	h.Change(name, func(m *link.Member) {
		var granted link.Admission
		if granted, err = decide(*m); granted.Key != nil {
			m.Key, m.Revoked = granted.Key, false
		}
		if granted.Redeemed {
			m.Token = ""
		}
	})
	return err
}

// Keeper is a link.Keeper.
type Keeper struct {
	mu   sync.Mutex
	kept link.Kept
}

// NewKeeper returns a keeper that has only a token.
func NewKeeper(token string) *Keeper { return &Keeper{kept: link.Kept{Token: token, Born: time.Now()}} }

// Change edits what is kept.
func (k *Keeper) Change(change func(*link.Kept)) {
	k.mu.Lock()
	defer k.mu.Unlock()
	change(&k.kept)
}

// Load is of link.Keeper.
func (k *Keeper) Load(context.Context) (kept link.Kept, _ error) {
	k.Change(func(stored *link.Kept) { kept = *stored })
	return kept, nil
}

// Save is of link.Keeper.
func (k *Keeper) Save(_ context.Context, loaded, next []byte) (err error) {
	k.Change(func(stored *link.Kept) {
		if err = link.ErrOutrun; bytes.Equal(stored.Identity, loaded) {
			stored.Identity, err = next, nil
		}
	})
	return err
}

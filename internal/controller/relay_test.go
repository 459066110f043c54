package controller

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/source"
	"github.com/moorcd/moor/test/sandbox"
)

func TestAHintIsSmallAndHoldsNoSecret(t *testing.T) {
	addresses := []string{
		"https://ada:swordfish@example.com/Acme/shop?token=swordfish", "git@example.com:acme/shop.git",
		"ssh://git:swordfish@ssh.example.com:443/acme/shop", "git@ssh.dev.azure.com:v3/acme/my%20shop/shop",
	}
	changed := []string{"README.md"}
	for i := range 10_000 {
		changed = append(changed, fmt.Sprintf("apps/%d/swordfish.yaml", i))
	}
	for _, address := range addresses {
		text, err := hint{Push: &source.Push{URLs: []string{address}, Ref: "refs/heads/main", Changed: changed}}.encode()
		if err != nil || len(text) > maxHintBytes || strings.Contains(text, "swordfish") {
			t.Fatalf("%s: %v: %.200s", address, err, text)
		}
		var h hint
		if err := json.Unmarshal([]byte(text), &h); err != nil || !h.Push.Concerns(address, "main") || !slices.Contains(h.Push.Changed, "apps/0/") {
			t.Errorf("%s: %v: %.200s", address, err, text)
		}
	}
	if _, err := (hint{Review: &source.Review{Repository: changed}}).encode(); err == nil {
		t.Error("a hint of any size is accepted")
	}
}

// ear reports what it hears. Without a channel it is a standby's.
type ear chan string

func (e ear) hear(what string) error {
	if e == nil {
		return control.ErrStandby
	}
	e <- what
	return nil
}

func (e ear) Pushed(_ context.Context, push source.Push) error  { return e.hear(push.Ref) }
func (e ear) Reviewed(_ context.Context, r source.Review) error { return e.hear(r.Repository[0]) }
func (e ear) Missed()                                           { _ = e.hear("all") }

func TestTheLeaderHearsOfEachWebhook(t *testing.T) {
	ctx, stop := context.WithTimeout(t.Context(), 5*time.Minute)
	defer stop()
	cluster, err := sandbox.Start(ctx, sandbox.Options{APIServerOnly: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Stop)
	relay := func(apps, sets ear) *Relay {
		r, err := NewRelay(cluster.Config, "default", slog.Default(), apps, sets)
		if err != nil {
			t.Fatal(err)
		}
		return r
	}
	hears := func(e ear, want ...string) {
		t.Helper()
		var got []string
		for range want {
			select {
			case what := <-e:
				got = append(got, what)
			case <-ctx.Done():
			}
		}
		if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
			t.Fatalf("heard %q, want %q", got, want)
		}
	}
	var refs []string
	for i := range 20 {
		refs = append(refs, fmt.Sprint("refs/heads/", i%10))
	}
	standbys := []*Relay{relay(nil, nil), relay(nil, nil)}
	pushAtOnce := func() {
		var group sync.WaitGroup
		for i, ref := range refs {
			group.Go(func() {
				if err := standbys[i%2].Pushed(ctx, source.Push{Ref: ref}); err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
	}

	// These race to create the Lease, and the leader's watch is not there to see them.
	pushAtOnce()
	apps, sets := make(ear, 100), make(ear, 100)
	leader := relay(apps, sets)
	go leader.Leading(leader.Run)(ctx)
	hears(apps, "all")
	hears(sets, "all")

	pushAtOnce()
	hears(apps, refs...)
	if err := standbys[0].Reviews().Reviewed(ctx, source.Review{Repository: []string{"acme/shop"}}); err != nil {
		t.Fatal(err)
	}
	hears(sets, append(refs, "acme/shop")...)
}

func TestHowLongAStandbyWaits(t *testing.T) {
	start := time.Now()
	held := func(holder string, renewal int) *coordinationv1.Lease {
		// The holder's clock is far behind.
		renewed := metav1.NewMicroTime(time.Unix(int64(renewal), 0))
		return &coordinationv1.Lease{Spec: coordinationv1.LeaseSpec{HolderIdentity: &holder, RenewTime: &renewed, LeaseDurationSeconds: new(int32(15))}}
	}
	for name, c := range map[string]struct {
		then *coordinationv1.Lease
		want time.Duration
	}{
		"renewed":     {held("other", 2), 15 * time.Second},
		"not renewed": {held("other", 1), 5 * time.Second},
		"deleted":     {nil, 5 * time.Second},
		"given up":    {held("", 2), 0},
		"its own":     {held("self", 2), 0},
	} {
		e := &election{identity: "self", board: &Board{}, log: slog.New(slog.DiscardHandler)}
		e.see(held("other", 1), start)
		now := start.Add(10 * time.Second)
		if e.see(c.then, now); e.wait(now) != c.want {
			t.Errorf("%s: it waits %s, want %s", name, e.wait(now), c.want)
		}
	}
}

package witness

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/guard"
)

var shop = guard.Key{Kind: guard.App, Namespace: "argocd", Name: "shop"}

func witnessAt(epoch, counter uint64, spec string) guard.Witness {
	return guard.Witness{
		Mark:    guard.Mark{Anchor: "a", Term: "t", Epoch: epoch, Counter: counter},
		Intents: map[guard.Key]*guard.Intent{shop: {Spec: spec, Revisions: []string{fmt.Sprint(counter)}}},
	}
}

var one = issuer{"hub one", []byte("secret")}

func TestAHubHearsOnlyWhatItHasIssued(t *testing.T) {
	issue := func(i issuer, counter uint64, spec string) *wire.Voucher {
		return i.issue(witnessAt(0, counter, spec), &wire.Orders{}, head{})
	}
	for name, c := range map[string]struct {
		alter   func(*wire.Voucher)
		counter uint64
		err     error
	}{
		"as issued":               {func(*wire.Voucher) {}, 7, nil},
		"only its head":           {func(v *wire.Voucher) { v.Apps = nil }, 7, nil},
		"another counter outside": {func(v *wire.Voucher) { v.Counter = 99 }, 7, nil},
		"another counter inside":  {func(v *wire.Voucher) { v.Head = bytes.Replace(v.Head, []byte(":7"), []byte(":99"), 1) }, 0, errForged},
		"the apps of another":     {func(v *wire.Voucher) { v.Apps = issue(one, 7, "2").Apps }, 0, errForged},
		"no seal":                 {func(v *wire.Voucher) { v.Seal = nil }, 0, errForged},
		"a key of its own":        {func(v *wire.Voucher) { *v = *issue(issuer{one.name, []byte("guess")}, 99, "1") }, 0, errForged},
		"another agent's":         {func(v *wire.Voucher) { *v = *issue(issuer{"hub two", one.key}, 99, "1") }, 0, nil},
		"another agent's, renamed": {func(v *wire.Voucher) {
			*v = *issue(issuer{"hub two", one.key}, 99, "1")
			v.Issuer = one.name
		}, 0, errForged},
	} {
		voucher := issue(one, 7, "1")
		c.alter(voucher)
		if h, err := one.check(voucher); !errors.Is(err, c.err) || h.Mark.Counter != c.counter {
			t.Errorf("%s: got %d and %v, want %d and %v", name, h.Mark.Counter, err, c.counter, c.err)
		}
	}
}

func TestWhatNeedsANewVoucher(t *testing.T) {
	sync := wire.Command{ID: "1", Operation: &argo.Operation{}}
	last, err := one.check(one.issue(witnessAt(0, 7, "1"), &wire.Orders{Digest: "d", Commands: []wire.Command{sync}}, head{}))
	if err != nil {
		t.Fatal(err)
	}
	sync.Within++
	for name, c := range map[string]struct {
		witness guard.Witness
		orders  wire.Orders
		want    bool
	}{
		"a beat and a commit": {witnessAt(0, 9, "1"), wire.Orders{Digest: "d"}, false},
		"no assignment yet":   {witnessAt(0, 9, "1"), wire.Orders{}, false},
		"a repeated command":  {witnessAt(0, 9, "1"), wire.Orders{Digest: "d", Commands: []wire.Command{sync}}, false},
		"a refresh":           {witnessAt(0, 9, "1"), wire.Orders{Digest: "d", Commands: []wire.Command{{ID: "2", Refresh: argo.RefreshTypeHard}}}, false},
		"a new command":       {witnessAt(0, 9, "1"), wire.Orders{Digest: "d", Commands: []wire.Command{{ID: "2", Terminate: true}}}, true},
		"a tombstone":         {witnessAt(0, 9, "1"), wire.Orders{Digest: "d", Tombstones: []wire.Tombstone{{App: "shop"}}}, true},
		"a new assignment":    {witnessAt(0, 9, "1"), wire.Orders{Digest: "e"}, true},
		"a new spec":          {witnessAt(0, 9, "2"), wire.Orders{Digest: "d"}, true},
		"a restore":           {witnessAt(1, 9, "1"), wire.Orders{Digest: "d"}, true},
	} {
		if got := last.with(c.witness, &c.orders) != last; got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestAnAgentHeedsNoHubThatIsBehind(t *testing.T) {
	at := func(i issuer, epoch, counter uint64) *wire.Voucher {
		return i.issue(witnessAt(epoch, counter, "1"), &wire.Orders{}, head{})
	}
	kept := at(one, 1, 7)
	for name, c := range map[string]struct {
		next   *wire.Voucher
		heeded bool
	}{
		"the same": {short(kept), true}, "later": {at(one, 1, 8), true}, "a restore on record": {at(one, 2, 3), true}, "another hub": {at(issuer{name: "other"}, 0, 1), true},
		"none": {nil, false}, "behind": {at(one, 1, 6), false}, "an earlier epoch": {at(one, 0, 99), false}, "a part of a later one": {short(at(one, 1, 8)), false},
	} {
		if err := succeeds(c.next, kept); (err == nil) != c.heeded {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestOnlyItsAgentOpensAWitness(t *testing.T) {
	sealer, errOwn := newSealer(bytes.Repeat([]byte{1}, keySize))
	other, errOther := newSealer(bytes.Repeat([]byte{2}, keySize))
	if err := errors.Join(errOwn, errOther); err != nil {
		t.Fatal(err)
	}
	w := witnessAt(0, 7, "1")
	sealed, whole := seal(sealer, w)
	got, err := unseal(sealer, sealed)
	if diff := cmp.Diff(w, got.Witness); err != nil || !whole || got.Partial || diff != "" {
		t.Errorf("%v, whole %t (-want +got):\n%s", err, whole, diff)
	}
	if _, err := unseal(other, sealed); err == nil {
		t.Error("another key opens it")
	}
	sealed[len(sealed)/2]++
	if _, err := unseal(sealer, sealed); err == nil {
		t.Error("it opens after a change")
	}

	for _, size := range []struct {
		apps  int
		whole bool
	}{{700, true}, {3000, false}} {
		for i := range size.apps {
			digest := func() string { return guard.Digest(rand.Text()) }
			commit := []string{(digest() + digest() + digest())[:40]}
			w.Intents[guard.Key{Kind: guard.App, Namespace: "argocd", Name: fmt.Sprint("app-", i)}] = &guard.Intent{
				Spec: digest(), Project: digest(), Sources: []string{fmt.Sprint("https://git.example.com/app-", i, ".git deploy at HEAD")},
				Revisions: commit, Sync: &guard.Sync{Revisions: commit, Spec: digest(), Inputs: digest(), Output: digest()},
			}
		}
		sealed, whole = seal(sealer, w)
		got, err = unseal(sealer, sealed)
		if err != nil || whole != size.whole || got.Partial == whole || got.Mark != w.Mark || len(sealed) > wire.MaxWitness {
			t.Errorf("%d apps: %d bytes, whole %t, with the mark %+v: %v", size.apps, len(sealed), whole, got.Mark, err)
		}
	}
}

package witness

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/fleet/checkup"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/link"
)

// longestPause is the most that an agent waits after a failure. A new connection ends the wait.
const longestPause = 30 * time.Second

// Agent is the agent's side.
type Agent struct {
	plane  *control.Plane
	client *link.Client
	log    *slog.Logger
	locker locker

	// keeping is false while Argo CD syncs the apps, which heeds no hold.
	keeping atomic.Bool
	// heard says that the hub has given its copy, or has said that it has none.
	heard atomic.Bool
	// taken says that the hub has answered the last report, and so needs no more than the head of the voucher.
	taken atomic.Bool
	// lack, if set, is why the hub's copy is not all that it should be.
	lack atomic.Pointer[checkup.Finding]
}

// hubCopy is what an agent knows of the hub's copy of its witness.
type hubCopy struct {
	// current says that no connection has begun, and nothing has failed, since the hub has said what it has.
	current bool
	version string
	// digest is that of the sealed form.
	digest, gist string
	partial      bool
}

// NewAgent is called before the plane runs, which has a sentry.
func NewAgent(plane *control.Plane, client *link.Client, checks *checkup.List, log *slog.Logger) *Agent {
	a := &Agent{plane: plane, client: client, log: log, locker: locker{secrets: plane.Stores.Secrets}}
	checks.Add("witness", a.check)
	return a
}

// Awaits reports whether the hub has yet to say what it has.
func (a *Agent) Awaits() bool { return !a.heard.Load() }

// Exchange has call make a report with the voucher that the agent keeps. It returns the orders only if they may be heeded.
func (a *Agent) Exchange(ctx context.Context, call func(*wire.Voucher) (*wire.Orders, error)) (*wire.Orders, error) {
	kept, err := a.locker.open(ctx)
	if err != nil {
		return nil, err
	}
	shown := kept.voucher
	if a.taken.Swap(false) {
		shown = short(shown)
	}
	orders, err := call(shown)
	if err != nil {
		return nil, err
	}
	if err := succeeds(orders.Voucher, kept.voucher); err != nil {
		return nil, err
	}
	if next := orders.Voucher; next != nil && (kept.voucher == nil || !bytes.Equal(next.Seal, kept.voucher.Seal)) {
		if err := a.locker.put(ctx, next); err != nil {
			return nil, err
		}
	}
	a.taken.Store(true)
	return orders, nil
}

// Lead lasts for all of a term, after which another replica may take a later voucher.
func (a *Agent) Lead(term context.Context) {
	<-term.Done()
	a.locker.forget()
}

// Keep hears the hub's copy of the witness, and then keeps that up to date for as long as the sentry leads.
func (a *Agent) Keep(term context.Context) {
	a.keeping.Store(true)
	defer a.keeping.Store(false)
	connected := a.client.Nudged(wire.WitnessTopic)
	var theirs hubCopy
	for pause := copyPause; term.Err() == nil; {
		var again <-chan time.Time
		changed := a.plane.Sentry.Kept()
		if err := a.deposit(term, &theirs); err != nil {
			a.failed(term, err, theirs.gist)
			theirs.current, changed, again, pause = false, nil, time.After(pause), min(2*pause, longestPause)
		} else {
			a.succeeded(theirs)
			select {
			case <-term.Done():
			case <-time.After(copyPause):
			}
			pause = copyPause
		}
		select {
		case <-term.Done():
		case <-connected:
			// The hub may have been restored.
			theirs.current = false
		case <-changed:
		case <-again:
		}
	}
}

// deposit replaces no copy that has not been heard.
func (a *Agent) deposit(ctx context.Context, theirs *hubCopy) error {
	kept, err := a.locker.open(ctx)
	if err != nil {
		return err
	}
	if !theirs.current {
		if err := a.recall(ctx, kept, theirs); err != nil {
			return err
		}
	}
	if gist(a.plane.Sentry.Witnessed(nil)) == theirs.gist {
		return nil
	}
	w, err := a.plane.Sentry.Attest(ctx, nil)
	if err != nil {
		return err
	}
	sealed, whole := seal(kept.sealer, w)
	stored, err := wire.KeepWitness.Call(ctx, a.client, &wire.KeptWitness{Version: theirs.version, Sealed: sealed})
	if err == nil {
		*theirs = hubCopy{current: true, version: stored.Version, digest: wire.Digest(sealed), gist: gist(w), partial: !whole}
	}
	return err
}

func (a *Agent) recall(ctx context.Context, kept contents, theirs *hubCopy) error {
	stored, err := wire.RecallWitness.Call(ctx, a.client, &wire.WitnessQuery{Known: theirs.digest})
	if err != nil {
		return err
	}
	switch {
	case stored.Version == "":
		*theirs = hubCopy{}
	case len(stored.Sealed) > 0:
		t, err := unseal(kept.sealer, stored.Sealed)
		if err != nil {
			a.log.Warn("cannot use the witness that the hub has kept, and will replace it", "error", err)
			*theirs = hubCopy{}
			break
		}
		t.From = "the hub"
		if err := a.plane.Sentry.Hear(ctx, t); err != nil {
			return err
		}
		*theirs = hubCopy{digest: wire.Digest(stored.Sealed), gist: gist(t.Witness), partial: t.Partial}
	}
	theirs.current, theirs.version = true, stored.Version
	a.heard.Store(true)
	return nil
}

func (a *Agent) succeeded(theirs hubCopy) {
	if a.lack.Store(nil); theirs.partial {
		a.lack.Store(new(checkup.Warn(
			fmt.Sprintf("the witness has more than the %d KiB that the hub keeps, so the hub can prove a restore of etcd but not say what it has rewound", wire.MaxWitness>>10),
			keepTheFolder)))
	}
}

func (a *Agent) failed(term context.Context, err error, theirs string) {
	if term.Err() != nil || errors.Is(err, guard.ErrPending) || gist(a.plane.Sentry.Witnessed(nil)) == theirs {
		return
	}
	const cause = "the hub does not have the latest witness, so a restore of etcd could not be proved once the data folder is lost: "
	lack := checkup.Warn(cause+"it cannot be reached", "mend the link; the agent then sends it by itself")
	if link.FaultOf(err) == nil {
		lack = checkup.Warn(cause+err.Error(), "let the agent write Secrets, and the hub ConfigMaps, in their namespaces; the agent then sends it by itself")
	}
	a.lack.Store(&lack)
}

const keepTheFolder = "keep --data-dir on a volume that outlives the pod and is not restored with etcd"

func (a *Agent) check(context.Context) checkup.Finding {
	sentry := a.plane.Sentry
	if !a.keeping.Load() || sentry.Waiting() {
		return checkup.Finding{}
	} else if warning := sentry.Warning(); warning != "" {
		return checkup.Warn(warning, "if etcd has been restored lately, look at each app with moor app diff; see docs/fleet-recovery.md")
	} else if lack := a.lack.Load(); lack != nil {
		return *lack
	}
	return checkup.Pass()
}

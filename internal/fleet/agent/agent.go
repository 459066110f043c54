package agent

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/flowcontrol"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/fleet/checkup"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/fleet/witness"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/link"
)

const (
	// gather is how long a local change waits for the next ones. Past a burst, exchanges are paced.
	gather                            = 50 * time.Millisecond
	exchangesPerSecond, exchangeBurst = 2, 10
	// A failure is followed by a pause that doubles.
	firstPause, longestPause = 500 * time.Millisecond, 30 * time.Second
)

// Options are what an agent's apps need. All must be set.
type Options struct {
	Plane   *control.Plane
	Client  *link.Client
	Witness *witness.Agent
	Checks  *checkup.List
	// Attached says that Argo CD syncs the apps.
	Attached bool
	Log      *slog.Logger
}

// Apps is the agent's side of apps.
type Apps struct {
	Options
	// changed calls for an exchange, and unbounded for a look at what needs no hub.
	changed, unbounded signal
	outcome            atomic.Pointer[outcome]
	argoCD             atomic.Pointer[sighting]

	// writing is held for each pass that may write, and guards nameless, which is nil until it is known.
	writing  sync.Mutex
	nameless *bool
}

type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// New is called before the plane runs.
func New(options Options) *Apps {
	a := &Apps{Options: options, changed: make(signal, 1), unbounded: make(signal, 1)}
	both := func() { a.changed.raise(); a.unbounded.raise() }
	plane := a.Plane
	plane.Apps.OnChange(func(before, after *argo.Application) {
		if cmp.Or(after, before).Namespace == plane.Namespace && (before == nil || after == nil || !onlyPolled(*before, *after)) {
			a.changed.raise()
		}
		if after != nil && after.Operation != nil && (before == nil || before.Operation == nil) {
			a.unbounded.raise()
		}
	})
	plane.States.OnChange(func(_, _ *moor.ApplicationState) { a.changed.raise() })
	plane.OnPolicyChange(a.changed.raise)
	plane.OnProjectChange(func(func(string) bool) { both() })
	plane.OnChange(func(*control.Snapshot) { both() })
	plane.OnRestoreHold(func(before, after *guard.Hold) {
		if before != after {
			both()
		}
	})
	a.addChecks()
	return a
}

// onlyPolled reports whether an app has changed in nothing but the time of its last comparison.
func onlyPolled(before, after argo.Application) bool {
	if lags(&before.Status) != lags(&after.Status) {
		return false
	}
	after.ResourceVersion, after.Generation, after.Status.ReconciledAt = before.ResourceVersion, before.Generation, before.Status.ReconciledAt
	return reflect.DeepEqual(before, after)
}

// Lead works for one term. The plane's view must be whole.
func (a *Apps) Lead(term context.Context) {
	var group sync.WaitGroup
	defer group.Wait()
	defer a.outcome.Store(nil)
	sighted := make(signal, 1)
	group.Go(func() {
		controller.WatchParts(term, a.Plane.Config, a.Plane.Namespace, func(parts []controller.Part, err error) {
			last := a.argoCD.Load()
			seen := last.next(parts, err)
			if a.argoCD.Store(seen); last == nil || last.syncs != seen.syncs || last.unattended(a.Attached) != seen.unattended(a.Attached) {
				a.changed.raise()
			}
			sighted.raise()
			a.Checks.Changed()
		})
	})
	select {
	case <-term.Done():
	case <-sighted:
		group.Go(func() { a.keepBounds(term) })
		// With no witness yet, a restore that has undone the receipts of commands would go unnoticed. Like the controllers, it waits only so long.
		_ = wait.PollUntilContextTimeout(term, gather, witness.Patience, true, func(context.Context) (bool, error) {
			return a.Attached || !a.Plane.Sentry.Waiting() || !a.Witness.Awaits(), nil
		})
		(&session{Apps: a}).run(term)
	}
}

// look returns the world as the plane's view has it.
func (a *Apps) look(given assignment) *world {
	plane, argoCD := a.Plane, a.argoCD.Load()
	w := &world{
		// While Argo CD runs, it is what syncs the apps, whether or not the agent was told so.
		namespace: plane.Namespace, attached: a.Attached || argoCD.syncs, unattended: argoCD.unattended(a.Attached),
		config: plane.Current(), hold: plane.RestoreHold(),
		now: time.Now(), assignment: given, apps: map[string]*argo.Application{}, projects: map[string]*argo.AppProject{},
		policed: func(project string) bool { _, version := plane.Policies(project); return version != "" },
	}
	for _, app := range plane.Apps.List() {
		if app.Namespace == plane.Namespace {
			w.apps[app.Name] = app
		}
	}
	for _, project := range plane.StoredProjects() {
		w.projects[project.Name] = project
	}
	return w
}

// session is what one term knows of the hub.
type session struct {
	*Apps
	assignment assignment
	findings   findings
	ledger     ledger
}

func backoff(last time.Duration) time.Duration { return min(max(2*last, firstPause), longestPause) }

// run exchanges whenever either side has news or a report is due, and takes in each answer. So nothing is put back while the hub is away.
func (s *session) run(ctx context.Context) {
	nudged, pace := s.Client.Nudged(wire.AppsTopic), flowcontrol.NewTokenBucketRateLimiter(exchangesPerSecond, exchangeBurst)
	var pause time.Duration
	for pace.Wait(ctx) == nil {
		select {
		case <-s.changed:
		default:
		}
		changed, retry := s.changed, (<-chan time.Time)(nil)
		heard, settled := s.exchange(ctx)
		if !heard {
			changed = nil
		}
		if heard && settled {
			pause = 0
		} else {
			pause = backoff(pause)
			retry = time.After(wait.Jitter(pause, 0.5))
		}
		select {
		case <-ctx.Done():
		case <-nudged:
		case <-retry:
		case <-time.After(wait.Jitter(wire.ReportEvery*3/4, 0.25)):
		case <-changed:
			select {
			case <-ctx.Done():
			case <-time.After(gather):
			}
		}
	}
}

// exchange sends one report and acts on the answer. It says whether the hub has heard it, and whether nothing is left to try again.
func (s *session) exchange(ctx context.Context) (heard, settled bool) {
	w := s.look(s.assignment)
	names := slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(w.apps)), maps.Keys(s.assignment.apps)))))
	report := s.ledger.next(names, func(name string) (wire.AppReport, bool) {
		var state moor.ApplicationStateSpec
		if app := w.apps[name]; app != nil {
			state = s.Plane.State(app)
		}
		return w.describe(name, state, s.findings)
	})
	report.Assigned = s.assignment.digest
	sent := time.Now()
	orders, err := s.Witness.Exchange(ctx, func(voucher *wire.Voucher) (*wire.Orders, error) {
		report.Voucher = voucher
		return wire.Exchange.Call(ctx, s.Client, &report)
	})
	if err != nil {
		// The link's own check says why it is down.
		if ctx.Err() == nil && s.Client.State().Connected {
			s.Log.Warn("cannot report to the hub", "error", err)
		}
		return false, false
	}
	s.ledger.arrived(&report, orders.Reported)
	if orders.Assignment != nil && orders.Digest != "" {
		s.assignment = newAssignment(orders.Digest, orders.Assignment)
	}
	current, before := orders.Digest != "" && orders.Digest == s.assignment.digest, s.findings
	err = s.takeIn(ctx, orders, current, sent)
	s.publish(ctx, before, current, err)
	if report.More && orders.Reported != "" || report.Base != "" && orders.Reported == "" || report.Assigned != s.assignment.digest || !reflect.DeepEqual(before, s.findings) {
		s.changed.raise()
	}
	return report.Base != "" || orders.Reported != "", err == nil && current
}

// publish tells the log and the checks how a take-in went.
func (s *session) publish(ctx context.Context, before findings, current bool, err error) {
	if ctx.Err() != nil || !current && err == nil {
		return
	}
	for name, reason := range s.findings.refusals {
		if before.refusals[name] != reason {
			s.Log.Warn("an app is not as the hub asks", "app", name, "reason", reason)
		}
	}
	last := s.outcome.Swap(&outcome{s.findings.refusals, err})
	if err != nil && (last == nil || last.failure == nil) {
		s.Log.Warn("cannot store what the hub assigns", "error", err)
	}
	if last == nil || (last.failure == nil) != (err == nil) || !maps.Equal(last.refusals, s.findings.refusals) {
		s.Checks.Changed()
	}
}

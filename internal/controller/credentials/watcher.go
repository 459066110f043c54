// Package credentials follows the Secrets that hold logins and certificates. The apps that use a changed one are its
// trial; what no app uses is tried here. It tells of failures, and of certificates that are about to expire.
package credentials

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/credential"
	"github.com/moorcd/moor/internal/metrics"
	"github.com/moorcd/moor/internal/settings"
)

const (
	// reviewInterval is how often the clock and the files of the serving certificate are looked at.
	reviewInterval = time.Minute
	// reviewPause lets a burst of changes share one write.
	reviewPause = 200 * time.Millisecond
)

// Watcher works while its process leads. Set the fields before the first term.
type Watcher struct {
	// Serving returns the certificate that the port has, if it was given one. It is nil without TLS.
	Serving func() (credential.Certificate, bool)
	// ServesFiles says that no Secret has a say in that.
	ServesFiles bool

	plane   *control.Plane
	sources *pipeline.Sources
	log     *slog.Logger
	poked   chan struct{}

	// measured is nil unless the process leads.
	measured atomic.Pointer[metrics.Credentials]
	expiring atomic.Pointer[[]warning]

	mu     sync.Mutex
	ledger *credential.Ledger
	// current is the newest configuration that the ledger has seen.
	current *control.Snapshot
	// changes have not been told of yet. cleared says that apps may still blame a change which they no longer should.
	changes []credential.Change
	cleared bool
}

// New returns a watcher that has made no request yet.
func New(plane *control.Plane, sources *pipeline.Sources, log *slog.Logger) *Watcher {
	w := &Watcher{plane: plane, sources: sources, log: log, poked: make(chan struct{}, 1)}
	plane.OnEdit(w.poke)
	return w
}

func (w *Watcher) poke() {
	select {
	case w.poked <- struct{}{}:
	default:
	}
}

// Measure returns what the watcher knows, which is nothing unless the process leads.
func (w *Watcher) Measure() (known metrics.Credentials) {
	if measured := w.measured.Load(); measured != nil {
		known = *measured
	}
	return known
}

// Begin takes over what the last leader knew, with the plane ready, and must return before any app is looked at.
// The function that it returns does the rest of the term's work. wake is given the apps that have something else to say now.
func (w *Watcher) Begin(wake func(which func(*argo.Application) bool)) (run func(term context.Context)) {
	ledger, err := credential.Load(w.plane.Secret(settings.CredentialsSecret)[ledgerKey], time.Now())
	if err != nil {
		w.log.Warn("the record of changed credentials cannot be read, and is begun anew", "secret", settings.CredentialsSecret, "error", err)
	}
	w.mu.Lock()
	w.ledger, w.current, w.changes, w.cleared = ledger, nil, nil, false
	w.observe(w.plane.Current())
	w.mu.Unlock()
	t := &term{Watcher: w, wake: wake, told: map[credential.Ref]string{}, slots: make(chan struct{}, maxProbes)}
	w.expiring.Store(&[]warning{})
	t.reviewCertificates(w.plane.Current())
	return t.run
}

// own reads each Secret once, so that a verdict is never on a version whose change the ledger has not seen.
func (w *Watcher) own() credential.Own {
	read := map[string]*corev1.Secret{}
	secret := func(name string) *corev1.Secret {
		if _, known := read[name]; !known {
			read[name] = w.plane.WholeSecret(name)
		}
		return read[name]
	}
	return credential.Own{Settings: w.plane.ConfigMap(settings.ArgoCDConfigMap), Secret: secret, Serving: w.Serving != nil && !w.ServesFiles}
}

func routesOf(current *control.Snapshot) credential.Routes {
	return credential.Routes{Repositories: current.Repositories, Clusters: current.Clusters}
}

// observe must be called with w.mu held. It returns Moor's own Secrets as the ledger has seen them.
func (w *Watcher) observe(current *control.Snapshot) credential.Own {
	if w.current == nil || current.Edition >= w.current.Edition {
		w.current = current
	}
	world := credential.World{Edition: w.current.Edition, Routes: routesOf(w.current), Objects: w.current.Origins, Own: w.own(), Apps: w.targets}
	w.changes = append(w.changes, w.ledger.Observe(world, time.Now())...)
	return world.Own
}

// targets is credential.World.Apps.
func (w *Watcher) targets() map[credential.Target]bool {
	targets := map[credential.Target]bool{}
	for _, app := range w.plane.Apps.List() {
		if agent, _ := w.plane.AgentOf(app); agent != "" {
			continue
		}
		compared := app.Status.Sync.Status == argo.SyncStatusCodeSynced || app.Status.Sync.Status == argo.SyncStatusCodeOutOfSync
		for _, target := range pipeline.Targets(app) {
			targets[target] = targets[target] || compared
		}
	}
	return targets
}

// tried takes in the outcome of a try.
func (w *Watcher) tried(target credential.Target, edition uint64, failure error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if news := w.ledger.Tried(target, edition, failure, time.Now()); news != credential.NoNews {
		w.cleared = w.cleared || news == credential.Cleared
		w.poke()
	}
}

// term is what only the watcher's own goroutine uses.
type term struct {
	*Watcher
	wake func(which func(*argo.Application) bool)
	// told holds, for each object that is not known to work, the failure that was announced, or "".
	told map[credential.Ref]string
	// certificates are those of an edition of the configuration.
	certificates []credential.Certificate
	edition      uint64
	// warned are the warnings that were announced.
	warned []warning
	// storeAt is when the ledger may be written again after a failure, and refusal the last that was logged.
	storeAt time.Time
	refusal string

	probes sync.WaitGroup
	slots  chan struct{}
}

func (t *term) run(ctx context.Context) {
	defer t.measured.Store(nil)
	defer t.probes.Wait()
	for {
		due := time.After(t.review(ctx))
		select {
		case <-ctx.Done():
			return
		case <-time.After(reviewPause):
		}
		select {
		case <-ctx.Done():
			return
		case <-t.poked:
		case <-due:
		}
	}
}

// review acts on all that has happened, and returns how long nothing else is due.
func (t *term) review(ctx context.Context) time.Duration {
	t.mu.Lock()
	own := t.observe(t.plane.Current())
	due, next := t.ledger.Due(t.targets, time.Now())
	verdicts, current, changes, cleared := t.ledger.Judge(own), t.current, t.changes, t.cleared
	data, empty := t.ledger.Encode(), t.ledger.Empty()
	t.changes, t.cleared = nil, false
	t.mu.Unlock()

	for _, target := range due {
		t.probes.Go(func() { t.probe(ctx, target, current) })
	}
	if cleared {
		t.wake(func(app *argo.Application) bool { return app.Status.Sync.Status == argo.SyncStatusCodeUnknown })
	}
	// What an Event has told is then known to the next leader too.
	t.store(ctx, data, empty)
	measured := metrics.Credentials{Certificates: t.reviewCertificates(current), Verdicts: verdicts}
	t.measured.Store(&measured)
	t.announce(changes, verdicts)
	if next.IsZero() {
		return reviewInterval
	}
	return min(time.Until(next), reviewInterval)
}

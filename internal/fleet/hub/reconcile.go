package hub

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/fair"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/words"
	"github.com/moorcd/moor/internal/worker"
)

var appKind = argo.GroupVersion.WithKind("Application")

func (t *term) work(ctx context.Context, key types.NamespacedName) {
	due, err := t.reconcileSafely(ctx, key)
	failures := 0
	switch {
	case ctx.Err() != nil:
		return
	case errors.Is(err, errStale):
		// The watch brings the newer version, and wakes the app sooner.
		due = time.Now().Add(time.Second)
	case err != nil:
		t.log.Error("cannot store the status of an agent's app", "app", key.String(), "error", err)
		failures = t.noteOf(key).failures + 1
		due = time.Now().Add(min(time.Second<<min(failures-1, 6), time.Minute))
	}
	t.amend(key, func(n *note) { n.failures = failures })
	if !due.IsZero() {
		t.due.AddAfter(fair.Bulk, key, max(time.Until(due), time.Millisecond))
	}
}

// reconcileSafely keeps a fault that one report triggers from stopping the hub.
func (t *term) reconcileSafely(ctx context.Context, key types.NamespacedName) (due time.Time, err error) {
	defer worker.Recover(&err)
	if err := t.plane.Confirm(ctx, time.Time{}); err != nil {
		return time.Time{}, err
	}
	return t.reconcile(ctx, key)
}

// reconcile brings one app on the hub up to date, and returns when time alone will change it.
func (t *term) reconcile(ctx context.Context, key types.NamespacedName) (time.Time, error) {
	app, hold := t.plane.Apps.Get(key), t.plane.RestoreHold()
	if app == nil {
		return time.Time{}, t.showLocal(ctx, key, hold)
	}
	agent, _ := t.plane.AgentOf(app)
	if agent == "" || application.Skipped(app) {
		next := *app
		next.Finalizers = t.withoutFormer(app, app.Finalizers, agent, hold)
		return time.Time{}, t.store(ctx, app, &next, false)
	}
	c, p, gone := t.look(app, agent, hold)
	if gone {
		return time.Time{}, t.remove(ctx, app)
	}
	if report := c.entry.report(); c.local && report != nil {
		if owner := t.agent(agent); owner != nil {
			c.app = likeness(app, owner, report, t.plane.Settings().Tracking)
		}
	}
	r := revise(c, rand.Text)
	r.next.Finalizers = t.withoutFormer(app, r.next.Finalizers, agent, hold)
	// The state goes first, so that a status which says that a plan waits has that plan to approve.
	errState := t.storeState(ctx, r)
	weighs := c.held != "" && !c.unsure
	why := ""
	if weighs {
		why = departure(t.plane, app, hold.Finding(guardKey(app)))
	}
	// A write, even of nothing, proves that the app is as the watch has it.
	err := t.store(ctx, app, r.next, c.void || weighs && why == "" && t.noteOf(key).provedFor != hold.ID)
	if apierrors.IsInvalid(err) && r.report != nil {
		t.reject(p, c, err)
		return time.Now(), nil
	} else if err != nil {
		return time.Time{}, err
	}
	t.tell(app, r, hold)
	if weighs {
		if why == "" {
			t.amend(key, func(n *note) { n.provedFor = hold.ID })
		}
		t.plane.Sentry.Weighed(hold, guardKey(app), why)
	}
	return r.due, errState
}

// look returns the course of an app and its peer, which may be nil. gone says that the app shows a local one which is no more.
func (t *term) look(app *argo.Application, agent string, hold *guard.Hold) (c *course, p *peer, gone bool) {
	now := time.Now()
	if p = t.peer(agent); p == nil {
		return t.course(app, nil, contact{touch: missing}, hold, now), nil, false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	c = t.course(app, p, t.contact(p, now), hold, now)
	return c, p, c.local && c.touch == heard && c.entry == nil && !c.deleting()
}

func (t *term) reject(p *peer, c *course, why error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.reject(c.name, c.entry, why.Error())
}

// withoutFormer returns finalizers without those of the other agents that are known to be rid of an app.
func (t *term) withoutFormer(app *argo.Application, finalizers []string, own string, hold *guard.Hold) []string {
	for _, agent := range holders(app) {
		if agent == own || hold.Holds(guardKey(app)) {
			continue
		}
		if p := t.peer(agent); p != nil {
			p.mu.Lock()
			if p.lacks(app) {
				finalizers = slices.DeleteFunc(slices.Clone(finalizers), func(f string) bool { return f == moor.AgentFinalizerPrefix+agent })
			}
			p.mu.Unlock()
		}
	}
	return finalizers
}

// showLocal makes the app that shows one of an agent's cluster, if a key is that of one.
func (t *term) showLocal(ctx context.Context, key types.NamespacedName, hold *guard.Hold) error {
	agent, name := splitLocal(key.Name)
	owner, p := t.agent(agent), t.peer(agent)
	if owner == nil || p == nil || key.Namespace != t.plane.Namespace || len(validation.IsDNS1123Subdomain(key.Name)) > 0 {
		return nil
	}
	p.mu.Lock()
	var c *course
	if report := p.entries[name].report(); report != nil && t.showsLocal(p, name) {
		now := time.Now()
		c = t.course(likeness(nil, owner, report, t.plane.Settings().Tracking), p, t.contact(p, now), hold, now)
	}
	p.mu.Unlock()
	if c == nil || c.entry == nil {
		return nil
	}
	err := t.create(ctx, revise(c, rand.Text).next)
	if apierrors.IsInvalid(err) {
		t.log.Warn("an app of an agent's cluster cannot be shown", "agent", agent, "app", name, "error", words.Shorten(err.Error(), maxText))
		t.reject(p, c, err)
		return nil
	}
	return err
}

func (t *term) storeState(ctx context.Context, r *revision) error {
	if r.local || r.report == nil || r.unsure {
		return nil
	}
	state := r.state
	if reflectState(&state, r.report); state == r.state {
		return nil
	}
	return t.plane.ChangeState(ctx, r.app, func(spec *moor.ApplicationStateSpec) { reflectState(spec, r.report) })
}

// departure says how a held app is not as it was witnessed, or "". Its pin does not count, since only the agent keeps that.
func departure(plane *control.Plane, app *argo.Application, f *guard.Finding) string {
	if f.Witnessed == nil {
		return f.Why
	}
	intent := application.Intents(plane)(app)
	intent.Pin = f.Witnessed.Pin
	why := intent.Departure(f.Witnessed)
	if why == "" && intent.Deleting {
		return "its deletion was under way"
	}
	return why
}

// tell makes known what a stored revision has done. The agent has the Events of all that it does itself.
func (t *term) tell(before *argo.Application, r *revision, hold *guard.Hold) {
	switch {
	case r.void && before.Operation != nil:
		t.plane.Events.Record(appKind, before, control.Event{
			Warning: true, Reason: "OperationVoided", Message: "The operation is voided: it was found after a restore of etcd, and may have run before",
		})
	case r.void && noted(before.Status.OperationState, infoTerminate) == "":
		// Orders are made from the watch, so only now is there no command left to send.
		t.amend(manifest.NameOf(before), func(n *note) { n.voidedFor = hold.ID })
		t.plane.Sentry.Voided(hold, guardKey(before))
		t.stir(r.agent)
	}
	if r.failure != "" {
		t.plane.Events.Record(appKind, before, control.Event{Warning: true, Reason: "OperationCompleted", Message: "Sync operation failed: " + r.failure})
	}
	was, is := before.Status.OperationState, r.next.Status.OperationState
	if is != nil && is.Operation.Sync != nil && is.Phase.Completed() && (running(was) || runOf(was) != runOf(is)) {
		t.plane.Metrics.Synced(r.next, moor.AgentScheme+r.agent)
	}
}

package notification

import (
	"fmt"
	"runtime/debug"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/notify"
)

// work judges the versions of one app that wait, and records what has been sent. It waits for no service.
func (t *term) work(uid types.UID) {
	t.mu.Lock()
	a := t.apps[uid]
	var versions []*argo.Application
	if a != nil {
		versions, a.versions = a.versions, nil
	}
	t.mu.Unlock()
	if a == nil {
		return
	}
	for _, app := range versions {
		t.judge(a, app)
	}
	if err := t.record(t.lingering, a); err != nil && t.ctx.Err() == nil {
		t.log.Warn("cannot record the notifications that were sent", "error", err)
		t.queue.AddRateLimited(uid)
		return
	}
	t.queue.Forget(uid)
	t.mu.Lock()
	defer t.mu.Unlock()
	if a.atRest() {
		delete(t.apps, uid)
	}
}

// contain keeps a fault that one app's input triggers from stopping the process. It must be deferred.
func (c *Controller) contain() {
	if fault := recover(); fault != nil {
		c.log.Error("a notification met a fault in Moor", "error", c.world.Config().Redact(fmt.Sprintf("panic: %v\n%s", fault, debug.Stack())))
	}
}

// unheralded reports whether a version of an agent's app is no news: its spec is on its way to the agent, or it only shows
// an app of the agent's cluster, which must not choose what the hub fetches or sends.
func unheralded(app *argo.Application) bool {
	agent, _ := moor.LocalApp(app)
	return agent != "" || app.Status.Health.Status == argo.HealthStatusProgressing &&
		slices.ContainsFunc(app.Status.Conditions, func(c argo.ApplicationCondition) bool { return c.Type == moor.ConditionAgentPending })
}

func (t *term) judge(a *tracked, app *argo.Application) {
	defer t.contain()
	if unheralded(app) {
		return
	}
	config, subject := t.world.Config(), t.world.Subject(app)
	subscriptions, problems := config.Subscriptions(app, subject.Project)
	if len(subscriptions)+len(problems) > 0 && !t.unrivalled() {
		return
	}
	findings, more := config.Evaluate(t.ctx, subject, subscriptions)
	if problems = append(problems, more...); t.ctx.Err() != nil {
		return
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	for _, problem := range problems {
		if !slices.Contains(a.problems, problem) && !a.gone {
			t.warn(app, reasonInvalid, problem)
		}
	}
	a.problems = problems
	if !a.knowsMore(app.ResourceVersion) {
		a.ledger.Load(app.Annotations[notify.Annotation])
	}
	due, changed := a.ledger.Take(config, findings)
	a.unrecorded = a.unrecorded || changed
	for _, d := range due {
		t.post(a, d, subject)
	}
}

func (t *term) warn(app *argo.Application, reason, message string) {
	t.plane.Events.Record(argo.GroupVersion.WithKind("Application"), app, control.Event{Warning: true, Reason: reason, Message: message})
}

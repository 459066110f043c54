package application

import (
	"cmp"
	"strings"
	"testing"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

func summary(d autoSync) string {
	if d.operation == nil {
		return d.refusal
	}
	text := "sync " + d.operation.Sync.Revision
	for _, r := range d.operation.Sync.Resources {
		text += " " + r.Name
	}
	if d.operation.Sync.Prune {
		text += " with prune"
	}
	return text
}

func TestDecide(t *testing.T) {
	const (
		plain, healing, pruning = "automated: {}", "automated: {selfHeal: true}", "automated: {selfHeal: true, prune: true}"
		good, bad               = argo.OperationSucceeded, argo.OperationFailed
		failed                  = "Failed last sync attempt to c1: why"
	)
	drift := items{drifted("a"), synced("b")}
	for _, c := range []struct {
		name, policy   string
		last           argo.OperationPhase
		commit, output string
		since          func(*argo.Application)
		items          items
		want           string
	}{
		{name: "manual", items: drift},
		{name: "turned off", policy: "automated: {enabled: false}", items: drift},
		{name: "never synced", policy: plain, items: drift, want: "sync c1"},
		{name: "in sync", policy: pruning, items: items{synced("a"), missing("h", manifest.Hook, "PreSync")}},
		{name: "a new commit", policy: plain, last: good, commit: "c2", output: "o2", items: drift, want: "sync c2"},
		{name: "someone else's commit", policy: plain, last: good, commit: "c2", items: drift},
		{name: "a new random password", policy: plain, last: good, output: "o2", items: drift},
		{name: "a new destination", policy: plain, last: good, since: func(a *argo.Application) { a.Spec.Destination.Namespace = "b" }, items: drift, want: "sync c1"},
		{name: "self-heal", policy: healing, last: good, items: append(items{extra("x"), missing("m")}, drift...), want: "sync c1 m a"},
		{name: "after Argo CD's sync", policy: healing, last: good, since: func(a *argo.Application) { a.Status.OperationState.Operation.Info = nil }, items: drift, want: "sync c1 a"},
		{name: "a failure is not repeated", policy: healing, last: bad, items: drift, want: failed},
		{name: "not even for someone else's commit", policy: healing, last: bad, commit: "c2", items: drift, want: failed},
		{name: "but for new options", policy: plain, last: bad, since: func(a *argo.Application) { a.Spec.SyncPolicy.SyncOptions = []string{"Replace=true"} }, items: drift, want: "sync c1"},
		{name: "extras without prune", policy: healing, items: items{synced("a"), extra("x")}},
		{name: "extras with prune", policy: pruning, items: items{synced("a"), extra("x")}, want: "sync c1 with prune"},
		{name: "what no sync would mend", policy: pruning, last: good, items: items{
			with(drifted("held"), func(i *plan.Item) { i.Holder = "b" }), with(extra("going"), func(i *plan.Item) { i.Live.Deleting = true }),
			extra("spared", manifest.SyncOptions, "Prune=false"), extra("deferred", manifest.PruneAfter, "Deployment/web"),
		}},
		{name: "nothing would be left", policy: pruning, items: items{extra("x"), missing("h", manifest.Hook, "Sync")}, want: "Skipping sync attempt to c1: auto-sync will wipe out all resources"},
		{name: "allowEmpty", policy: "automated: {prune: true, allowEmpty: true}", items: items{extra("x")}, want: "sync c1 with prune"},
	} {
		app := appWith(c.policy)
		if c.last != "" {
			app.Status.OperationState = syncOf(app, c.last)
		}
		if c.since != nil {
			c.since(app)
		}
		_, app.Status.Sync.Status = describe(c.items, plan.Options{})
		d := decide(app, desiredAt(app, cmp.Or(c.commit, "c1"), cmp.Or(c.output, "o1")), c.items, new(heals), noon)
		if got, _, _ := strings.Cut(summary(d), ". "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestSuperseded(t *testing.T) {
	app := appWith("automated: {}")
	state := syncOf(app, argo.OperationRunning)
	if superseded(app, state, desiredAt(app, "c2", "o1")) || !superseded(app, state, desiredAt(app, "c2", "o2")) {
		t.Error("a commit must displace an automatic sync exactly if it changes the output")
	}
	if state.Operation.InitiatedBy.Automated = false; superseded(app, state, desiredAt(app, "c2", "o2")) {
		t.Error("a person's sync is displaced")
	}
}

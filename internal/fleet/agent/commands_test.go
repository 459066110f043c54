package agent

import (
	"fmt"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/guard"
)

const history = "[{id: 3, revision: old, source: {repoURL: 'https://git.test/own', helm: {values: inline}}}]"

func TestObey(t *testing.T) {
	const sync, rollback = "operation: {sync: {}}", "operation: {sync: {revision: old, source: {repoURL: x}}, info: [{name: moorcd.io/rollback, value: '3'}]}"
	commands, acme := []string{"localApps", "commands"}, []string{"repositories", "https://git.test/acme/*"}
	for name, c := range map[string]struct {
		allow                 []string
		local, attached, held bool
		command, want         string
	}{
		"a sync":                      {command: sync},
		"one that is not allowed":     {allow: []string{"actions", "refresh"}, command: sync, want: "action sync"},
		"one for an earlier app":      {command: "{uid: u0, refresh: hard}", want: "another one"},
		"one with no UID":             {allow: commands, command: "{uid: '', refresh: hard}", want: "another one"},
		"one of a later release":      {command: "{}", want: "upgrade"},
		"nothing to terminate":        {command: "terminate: true", want: "no operation"},
		"a sync of a held app":        {held: true, command: sync, want: "moor recover accept"},
		"a refresh of a held app":     {held: true, command: "refresh: normal"},
		"manifests beyond the list":   {allow: []string{"repositories", "https://git.test/**"}, command: "operation: {sync: {manifests: ['{}']}}", want: "no manifests"},
		"a source beyond the list":    {attached: true, allow: acme, command: "operation: {sync: {source: {repoURL: 'https://git.test/far'}}}", want: "agent.allow.repositories"},
		"one of several":              {attached: true, allow: acme, command: "operation: {sync: {sources: [{repoURL: 'https://git.test/acme/a'}, {repoURL: x}]}}", want: "agent.allow.repositories"},
		"sources within it":           {attached: true, allow: acme, command: "operation: {sync: {sources: [{repoURL: 'https://git.test/acme/a'}]}}"},
		"a rollback beyond it":        {allow: acme, command: rollback, want: "git.test/own"},
		"a rollback":                  {command: rollback},
		"one to a lost entry":         {command: "operation: {sync: {revision: other}, info: [{name: moorcd.io/rollback, value: '3'}]}", want: "entry 3"},
		"attached, a rollback":        {attached: true, command: rollback, want: "would undo"},
		"attached, a digest":          {attached: true, command: "operation: {sync: {}, info: [{name: moorcd.io/expected-plan, value: d}]}", want: "digest of a plan"},
		"a local app":                 {local: true, command: sync, want: "agent.allow.localApps"},
		"the same, when allowed":      {local: true, allow: commands, command: "operation: {sync: {revision: main, source: {repoURL: x}}}"},
		"to a revision of a stranger": {local: true, allow: commands, command: "operation: {sync: {revision: refs/pull/1/head}}", want: "only to its target"},
	} {
		t.Run(name, func(t *testing.T) {
			w, given := testWorld(t, c.allow...)
			given.Spec.SyncPolicy = &argo.SyncPolicy{Automated: &argo.SyncPolicyAutomated{}}
			app, command := store(t, w, given), decode[wire.Command](t, "{id: c1, app: shop, uid: u1}", c.command)
			if w.attached = c.attached; c.local {
				app, command.UID = ownApp(t), ""
			}
			if app.Status.History = *decode[argo.RevisionHistories](t, history); c.held {
				w.hold = &guard.Hold{Findings: []guard.Finding{{Key: guard.KeyOf(guard.App, app), State: guard.Rewound}}}
			}
			expect(t, w.obey(app, *command, noon, nil, nil), c.want)
			if done := carriedOut(app, "c1"); done != (c.want == "") || (app.Operation != nil) != (done && command.Operation != nil) {
				t.Fatalf("carried out: %t, with the operation %+v", done, app.Operation)
			}
			if op := app.Operation; op != nil && (c.command == rollback) != (op.Sync.Source != nil && op.Sync.Source.Helm.Values == "inline") {
				t.Errorf("it syncs %+v", op.Sync.Source)
			}
		})
	}
}

func TestASyncKeepsToTheProjectsRepositories(t *testing.T) {
	for url, want := range map[string]string{"https://git.test/acme/mall": "", "https://git.test/far": "not permitted in project hub-prod"} {
		w, given := testWorld(t)
		w.attached, w.assignment.Projects[0].Spec.SourceRepos = true, []string{"https://git.test/acme/*"}
		command := decode[wire.Command](t, "{id: c1, uid: u1, operation: {sync: {source: {repoURL: '"+url+"'}}}}")
		expect(t, w.obey(store(t, w, given), *command, noon, nil, nil), want)
	}
}

func TestACommandRunsOnceAndIsReportedWhenItHasBegun(t *testing.T) {
	w, given := testWorld(t)
	app, command := store(t, w, given), *decode[wire.Command](t, "{id: c1, uid: u1, operation: {sync: {}}}")
	expect(t, w.obey(app, command, noon, nil, nil), "")
	if at, waits := expiry(app); !waits || !at.Equal(noon) || outcomes(app, nil) != nil {
		t.Errorf("before it begins, it expires at %s and has the outcomes %v", at, outcomes(app, nil))
	}
	app.Status.OperationState = &argo.OperationState{Phase: argo.OperationRunning}
	if _, waits := expiry(app); waits || len(outcomes(app, nil)) != 1 {
		t.Errorf("once it runs, it has the outcomes %v", outcomes(app, nil))
	}
	app.Operation, app.Status.OperationState = nil, nil
	for i := range 3 * keptReceipts {
		expect(t, w.obey(app, wire.Command{ID: fmt.Sprint(i), UID: "u1", Refresh: argo.RefreshTypeNormal}, noon, nil, []wire.Command{command}), "")
	}
	expect(t, w.obey(app, command, noon, nil, nil), "")
	if receipts := noted[[]receipt](app, commandsNote); app.Operation != nil || len(receipts) != keptReceipts+1 {
		t.Errorf("it has the operation %v and the receipts %v", app.Operation, receipts)
	}
}

func TestCondemn(t *testing.T) {
	const cascade, hook = argo.ResourcesFinalizerName, argo.PreDeleteFinalizerName
	for name, c := range map[string]struct {
		allow           []string
		tombstone, want string
		finalizers      []string
	}{
		"with its objects":    {nil, "finalizers: [" + cascade + "/background, example.com/x]", "", []string{"example.com/own", hook, cascade + "/background"}},
		"without them":        {nil, "{}", "", []string{"example.com/own"}},
		"another UID":         {nil, "uid: u0", "another one", nil},
		"when it may not ask": {[]string{"actions", "sync"}, "{}", "action delete", nil},
	} {
		w, given := testWorld(t, c.allow...)
		app := store(t, w, given)
		app.Finalizers = []string{cascade, "example.com/own", hook}
		if expect(t, w.condemn(app, *decode[wire.Tombstone](t, "{app: shop, uid: u1}", c.tombstone)), c.want); c.want == "" && !slices.Equal(app.Finalizers, c.finalizers) {
			t.Errorf("%s: the finalizers are %q", name, app.Finalizers)
		}
	}
	if buries(wire.Tombstone{App: "shop"}, ownApp(t)) {
		t.Error("a tombstone with no UID is for a local app")
	}
}

func TestArgoCDIsGivenNoProtectedAppToDelete(t *testing.T) {
	w, given := testWorld(t)
	app, cascade := store(t, w, given), wire.Tombstone{App: "shop", UID: "u1", Finalizers: []string{argo.ResourcesFinalizerName}}
	w.attached, app.Annotations["moorcd.io/protect"] = true, "true"
	if expect(t, w.condemn(app, cascade), "it is protected"); len(app.Finalizers) > 0 {
		t.Errorf("the finalizers are %q", app.Finalizers)
	}
	expect(t, w.condemn(app.DeepCopy(), wire.Tombstone{App: "shop", UID: "u1"}), "")
	app.Annotations["moorcd.io/protect"] = "false"
	expect(t, w.condemn(app, cascade), "")
}

func TestAPauseIsTakenOnceAndEndsOnlyTheHubs(t *testing.T) {
	w, given := testWorld(t)
	app, hubs, own := store(t, w, given), &moor.Pause{Reason: "sale"}, &moor.Pause{Reason: "incident"}
	var state moor.ApplicationStateSpec
	for i, step := range []struct{ onHub, here, want *moor.Pause }{
		{hubs, nil, hubs}, {hubs, hubs, hubs},
		// It is resumed here, and then on the hub.
		{hubs, nil, nil}, {nil, nil, nil},
		// It waits for a local one.
		{hubs, own, own}, {nil, own, own}, {hubs, nil, hubs}, {nil, hubs, nil},
	} {
		given.Pause, state.Pause = step.onHub, step.here
		before := noted[taken](app, takenNote)
		if pause := w.newPause(before, state, given.Pause); pause != nil {
			state.Pause = pause
		}
		notePause(app, state, given)
		if expect(t, w.release(before, &state, given), ""); state.Pause != step.want {
			t.Fatalf("step %d: the pause is %v", i, state.Pause)
		}
	}
}

func TestAnApprovalIsTakenOnce(t *testing.T) {
	approval := &moor.Approval{Digest: "d", By: "ada", At: metav1.NewTime(noon), Project: "prod"}
	w, given := testWorld(t)
	app := store(t, w, given)
	if first, _ := w.noteApprovals(app, approval, ""); first.In("hub-prod") == nil {
		t.Errorf("it is stored as %v", first)
	}
	if again, _ := w.noteApprovals(app, approval, ""); again != nil {
		t.Error("it is stored again")
	}
	if report, _ := w.describe("shop", moor.ApplicationStateSpec{}, findings{}); report.Spent == nil || report.Spent.Project != "prod" {
		t.Errorf("once it is used up, the report has %v", report.Spent)
	}

	w.hold = &guard.Hold{At: noon.Add(time.Minute)}
	if restored, _ := w.noteApprovals(store(t, w, given), approval, ""); restored != nil {
		t.Error("one from before a restore is stored")
	}
	w, given = testWorld(t, "actions", "sync")
	app = store(t, w, given)
	stored, err := w.noteApprovals(app, approval, "2026-03-02T12:00:00Z")
	if expect(t, err, "action approve"); stored != nil || len(app.Annotations) != 3 {
		t.Errorf("against the allow-list, it has %v and %v", stored, app.Annotations)
	}
}

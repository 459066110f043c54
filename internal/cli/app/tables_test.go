package app

import (
	"strings"
	"testing"
	"time"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/rpc"
)

const shop = `metadata: {name: shop, namespace: argocd},
spec: {source: {repoURL: r, path: p, targetRevision: next}, destination: {name: prod, namespace: s}, syncPolicy: {automated: {prune: true}}},
status: {
  sync: {status: OutOfSync, revision: '0123456789012345678901234567890123456789', comparedTo: {source: {targetRevision: main}}}, health: {status: Progressing},
  conditions: [{type: SyncError, message: "a\n\e[2Jb"}, {type: SyncError, message: c}, {type: Paused, message: d}],
  resources: [{kind: Service, name: z, status: OutOfSync}, {kind: ConfigMap, name: c, status: Synced}, {group: apps, kind: Deployment, name: web, status: Synced, health: {status: Progressing}}],
  operationState: {syncResult: {resources: [
    {kind: Job, name: j, hookType: PreSync, hookPhase: Succeeded}, {group: apps, kind: Deployment, name: web, status: Synced, message: applied}]}}}`

func TestTables(t *testing.T) {
	app := application(t, shop)
	expect(t, "list", strings.Join(listRow(app), " "), "argocd/shop prod s default OutOfSync Progressing Auto-Prune Paused,SyncError(2) r p next")

	var p page
	p.summary(app, "", decode[rpc.ApplicationSyncWindows](t, "canSync: true, assignedWindows: [{kind: allow, schedule: '@daily', duration: 1h}]"))
	p.table(objectRows(objectsOf(app, nil)))
	expect(t, "get", p.String(), `Name:               argocd/shop
Project:            default
Server:             prod
Namespace:          s
Source:
- Repo:             r
  Target:           next
  Path:             p
SyncWindow:         Manual Allowed
Assigned Windows:   allow:@daily:1h
Sync Policy:        Automated (Prune)
Sync Status:        OutOfSync from main (0123456)
Health Status:      Progressing

CONDITION  MESSAGE  LAST TRANSITION
SyncError  a  [2Jb
SyncError  c
Paused     d

GROUP  KIND        NAMESPACE  NAME  STATUS     HEALTH       HOOK     MESSAGE
       Job                    j     Succeeded               PreSync
apps   Deployment             web   Synced     Progressing           applied
       ConfigMap              c     Synced
       Service                z     OutOfSync
`)
}

func TestProgress(t *testing.T) {
	app := application(t, shop)
	var out strings.Builder
	plain := &progress{out: &out, notes: &out, pick: objectPick{{Kind: "Service", Name: "z"}}}
	plain.update(app, "this")
	plain.update(app, "this")
	app.Status.Resources[0].Status = "Synced"
	plain.update(app, "")
	if lines := plainLines(out.String()); len(lines) != 4 || !strings.HasSuffix(lines[1], "OutOfSync") || lines[2] != "App argocd/shop: waiting for this" || !strings.HasSuffix(lines[3], " Synced") {
		t.Errorf("without a terminal:\n%s", &out)
	}

	out.Reset()
	small := &progress{out: &out, notes: &out, size: func() (int, int) { return 40, 6 }}
	small.update(app, "this")
	small.update(app, "this")
	small.note("a note")
	small.end()
	const erase, shown = "\x1b[4A\r\x1b[J", `GROUP  KIND        NAMESPACE  NAME  ST…
apps   Deployment             web   Sy…
(3 more objects)
App argocd/shop: waiting for this
`
	expect(t, "on a small terminal", out.String(), shown+erase+"a note\n"+shown+erase)
}

func TestTreeShowsEachNodeOnce(t *testing.T) {
	tree := decode[rpc.ApplicationTree](t, `nodes: [
		{kind: Pod, name: p, parentRefs: [{kind: Set, name: a}, {kind: Set, name: b}]}, {kind: Set, name: a, parentRefs: [{kind: Top, name: t}]},
		{kind: Set, name: b, parentRefs: [{kind: Top, name: t}]}, {kind: Top, name: t},
		{kind: Ring, name: r1, parentRefs: [{kind: Ring, name: r2}]}, {kind: Ring, name: r2, parentRefs: [{kind: Ring, name: r1}]}]`)
	var names []string
	for _, row := range treeRows(tree.Nodes, nil, false, time.Time{})[1:] {
		names = append(names, row[0])
	}
	expect(t, "tree", strings.Join(names, "\n"), "Top/t\n├─Set/a\n│ └─Pod/p\n└─Set/b\nRing/r1\n└─Ring/r2")
	if rows := resourceRows(tree, "wide", time.Time{}); len(rows) != 3 {
		t.Errorf("the list has others than the roots: %q", rows)
	}
}

func TestDiffText(t *testing.T) {
	diff := decode[rpc.Diff](t, `objects: [
		{kind: ConfigMap, namespace: s, name: a, state: modified, fields: [
			{path: data.k, live: 1, git: "1", manager: kubectl, drift: true}, {path: data.gone, live: "\e[2J"}, {path: data.file, live: "a\nb\n", git: "a\nc\n"}]},
		{group: apps, kind: Deployment, namespace: s, name: b, state: extra, note: why, object: {kind: Deployment}}]`)
	var out strings.Builder
	err := printDiff(&out, diff.Objects)
	expect(t, "diff", outcome(&out, err), `
===== /ConfigMap s/a ======
  data.k:  # set by kubectl
-   1
+   "1"
  data.gone:
-   "\e[2J"
  data.file:
    @@ -1,3 +1,3 @@
    |
      a
-     b
+     c

===== apps/Deployment s/b ======
# why
- kind: Deployment
`)
}

func TestApprovalSaysWhatItHasDone(t *testing.T) {
	plan := &rpc.ApplicationState{Plan: &moor.PlanHold{Digest: "aa", Steps: []string{"update x"}}}
	deletions := &rpc.ApplicationState{Deletions: &rpc.HeldDeletions{Digest: "dd"}}
	for _, c := range []struct {
		digest, deletions string
		state             *rpc.ApplicationState
		want              string
	}{
		{"", "", &rpc.ApplicationState{}, "error: no plan of app shop waits"},
		{"", "", plan, "error: nothing is approved; to approve this plan, add: --digest aa"},
		{"", "", deletions, "error: add: --deletions dd"},
		{"aa", "", plan, "[The plan of app shop is approved]"},
		{"bb", "", plan, "error: the plan that waits is another, aa"},
		{"", "dd", deletions, "[The deletions of app shop are approved]"},
	} {
		request := rpc.ApplicationApproveRequest{Name: "shop", Digest: c.digest, Deletions: c.deletions}
		expect(t, c.want, outcome(describeApproval(request, c.state)), c.want)
	}
}

package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/test/sandbox"
)

// TestRecoveryFromARestoreOfEtcd takes a snapshot in which much is about to happen, lets that and more happen, and restores it.
func TestRecoveryFromARestoreOfEtcd(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ bump, running bool }{
		"bump, Moor running": {true, true}, "bump, Moor restarted": {true, false},
		"no bump, Moor running": {false, true}, "no bump, Moor restarted": {false, false},
	} {
		t.Run(name, func(t *testing.T) {
			e := newEstate(beginApart(t))
			snapshot := e.snapshotMidway()
			e.moveOn()
			e.outwaitWitness()
			e.mark()
			restore := func() {
				e.must(e.cluster.Restore(e.Context(), snapshot, sandbox.RestoreOptions{Bump: c.bump, RestartAPIServer: !c.running}))
			}
			if c.running {
				restore()
			} else {
				e.restart(restore)
			}
			if c.running && !c.bump {
				e.waitsForAFreshAPIServer()
			}
			e.resumesTheUntouched()
			e.holdsTheRest()
			e.raisesTheAlarm()
			e.reportsTheDamage()
			e.restart()
			e.holdsTheRest()
			e.convergesOnAccept()
		})
	}
}

// estate is an app for each thing that a restore can do. The objects of those at home are rewound with etcd. The
// others deploy to the shared cluster, which is not restored.
type estate struct {
	*story
	far *story
	// At home: steady never changes, moved gets a new commit, approved runs a plan that needs approval, and doomed is deleted.
	steady, moved, approved, doomed *story
	// Far away: pinned gets a new target revision, replayed is synced by hand, back is deleted and lost is created.
	pinned, replayed, back, lost *story
	// kept and dropped are the set's apps.
	kept, dropped *story

	older, newer string
	inbox        *inbox
	metrics      string
	// The marks are how many writes there were before the restore.
	homeMark, farMark, controlMark int
}

const backgroundCascade = "metadata: {finalizers: [" + argo.BackgroundPropagationPolicyFinalizer + "]}"

// migration is a hook that leaves a new ConfigMap each time that it runs.
func migration(app string) object {
	return configMap("x", "metadata: {name: null, generateName: "+app+"-hook-}").hook("PreSync")
}

func newEstate(s *story) *estate {
	e := &estate{story: s, inbox: s.inbox()}
	if *profile == namespaced {
		// Such a Moor takes the key of its digests from this account, which only a controller manager would make.
		s.add(thing("v1", "ServiceAccount", "default"))
	}
	var err error
	e.metrics, err = sandbox.FreeAddress()
	s.must(err)
	first := s.replicas[0]
	s.must(s.retire(first).Terminate())
	s.addReplica("--metrics-listen", e.metrics, "--data-dir", first.DataDir).DataDir = first.DataDir
	s.configure(notifications, object{"service.webhook.ops": "url: " + e.inbox.url, "subscriptions": "[{recipients: [ops], triggers: [on-moor-restore]}]"})

	far, stage := *s, *s.stage
	e.far, far.stage, stage.cluster = &far, &stage, shared.cluster
	far.add(thing("v1", "Namespace", s.name))
	s.register(e.far, token(shared.cluster.MoorToken))
	s.add(project())

	cast := map[string]**story{
		"steady": &e.steady, "moved": &e.moved, "approved": &e.approved, "doomed": &e.doomed,
		"pinned": &e.pinned, "replayed": &e.replayed, "back": &e.back, "lost": &e.lost, "kept": &e.kept, "dropped": &e.dropped,
	}
	tree := environments("extra")
	for name, app := range cast {
		*app, tree = s.sibling(name), tree.and(in("envs/"+name, configMap(name), migration(name)))
	}
	e.older = s.commit(tree)
	s.add(e.manifestOf(e.steady))
	s.add(e.manifestOf(e.moved))
	s.add(e.manifestOf(e.approved, ownProject))
	s.add(e.manifestOf(e.doomed).with(backgroundCascade))
	s.add(e.manifestOf(e.pinned, toRemote, "source: {targetRevision: '"+e.older+"'}"))
	s.add(e.manifestOf(e.replayed, toRemote, manual))
	s.add(e.manifestOf(e.back, toRemote).with(backgroundCascade))
	s.addSet(s.applicationSet(rows("kept", "dropped"), "template: {"+backgroundCascade+"}"))
	for _, app := range []*story{e.steady, e.moved, e.approved, e.doomed, e.pinned, e.back, e.kept, e.dropped} {
		app.synced(e.older)
	}
	e.replayed.becomes(argo.SyncStatusCodeOutOfSync)
	return e
}

func (e *estate) manifestOf(app *story, spec ...string) object {
	folder := "source: {path: envs/" + strings.TrimPrefix(app.appName, e.name+"-") + "}"
	return app.application(append(spec, folder, syncOptions(uncollected))...)
}

// snapshotMidway takes the snapshot while Moor is down, so that it holds requests which nobody has acted on yet.
func (e *estate) snapshotMidway() (snapshot string) {
	e.enact(reviewAll)
	e.approved.push(in("envs/approved", configMap("approved", "data: {k: reviewed}")))
	digest := e.approved.heldPlan()
	e.restart(func() {
		e.approved.moorApp("approve", "--digest", digest)
		e.replayed.startSync()
		e.remove(e.doomed.ref())
		// This edit is a mistake, and is taken back before it does any harm.
		e.changeSet(rows("kept", "extra"))
		var err error
		snapshot, err = e.cluster.Snapshot(e.Context())
		e.must(err)
		e.changeSet(rows("kept", "dropped"))
	})
	return snapshot
}

// moveOn makes the history that the restore will undo.
func (e *estate) moveOn() {
	e.gets("ConfigMap/approved", value, "reviewed")
	e.approved.synced()
	e.replayed.succeeds()
	e.goes(e.doomed.ref(), "ConfigMap/doomed")

	e.newer = e.moved.ship(in("envs/moved", configMap("moved", "data: {k: newer}")).
		and(in("envs/pinned", configMap("pinned", "data: {k: newer}"), configMap("added"))))
	e.pinned.change("source: {targetRevision: '" + e.newer + "'}")
	e.pinned.synced(e.newer)
	e.remove(e.back.ref())
	e.goes(e.back.ref())
	e.far.absent("ConfigMap/back")
	e.add(e.manifestOf(e.lost, toRemote))
	e.lost.synced(e.newer)
	e.refreshSet()
	e.check(e.lastHold() == nil, "there is a hold before any restore")
}

func (e *estate) mark() {
	all, err := e.cluster.Writes()
	e.must(err)
	e.homeMark, e.farMark, e.controlMark = len(e.writes()), len(e.far.writes()), len(all)
}

// wroteSinceTheRestore checks all that Moor has written to either destination, and each app that it has created or deleted.
func (e *estate) wroteSinceTheRestore(want ...string) {
	e.Helper()
	got := slices.Concat(e.writes()[e.homeMark:], e.far.writes()[e.farMark:])
	all, err := e.cluster.Writes()
	e.must(err)
	for _, w := range all[e.controlMark:] {
		if write := describe(w); w.User == sandbox.MoorUser && w.Resource == "applications" && !strings.HasPrefix(write, "change") {
			got = append(got, write)
		}
	}
	if !slices.Equal(got, want) {
		e.Fatalf("since the restore Moor has written %q, want %q", got, want)
	}
}

// waitsForAFreshAPIServer covers the time in which lists show the state from before the restore, and watches are silent.
func (e *estate) waitsForAFreshAPIServer() {
	e.eventually("the hold says that the API server is stale", func() bool {
		hold := e.lastHold()
		return hold != nil && e.holdsAll(hold.Pending, []string{"restart", "API server"})
	})
	d := e.desk()
	d.moor(0, "recover -n _control_", "Everything is held", "API server")
	d.moor(exitDenied, "recover accept --all --yes -n _control_", "nothing can be accepted yet")
	e.wroteSinceTheRestore()
	e.cluster.KillAPIServer()
	e.must(e.cluster.StartAPIServer(e.Context()))
}

func (e *estate) resumesTheUntouched() {
	for _, app := range []*story{e.steady, e.moved, e.approved, e.replayed, e.kept, e.dropped} {
		e.eventually(app.appName+" has resumed", func() bool {
			f := e.lastHold().Finding(guard.Key{Kind: guard.App, Namespace: e.control, Name: app.appName})
			return f != nil && f.Released != nil
		})
	}
	// Its object was rewound with etcd, and its migration has run already.
	e.gets("ConfigMap/moved", value, "newer")
	e.moved.synced(e.newer)
}

func (e *estate) holdsTheRest() {
	e.Helper()
	e.refreshSet()
	e.setReports("ResourcesUpToDate=False", "RestoreHold")
	for _, app := range []*story{e.steady, e.moved, e.replayed, e.kept, e.dropped} {
		app.settle()
	}
	for _, app := range []*story{e.pinned, e.back} {
		app.reports("RestoreHold", "moor recover")
		seen := app.refresh()
		e.check(seen.Operation == nil && seen.Status.Sync.Status == argo.SyncStatusCodeOutOfSync,
			"%s is %s, with the operation %v; want it OutOfSync and idle", app.appName, seen.Status.Sync.Status, seen.Operation)
	}
	e.approved.refresh()
	e.doomed.refresh()
	e.doomed.says("moor recover")
	e.wroteSinceTheRestore("change ConfigMap/moved")
	e.has("ApplicationState/_name_-approved", "{.spec.approval}", "")
	e.exist("ConfigMap/doomed", e.dropped.ref())
	e.far.has("ConfigMap/pinned", value, "newer")
}

func (e *estate) raisesTheAlarm() {
	e.eventually("an Event tells of the restore", func() bool {
		return len(e.list("Event", metav1.ListOptions{FieldSelector: "reason=RestoreDetected,type=Warning"})) > 0
	})
	e.measures("moor_restore_hold 1")
	e.eventually("a notification tells of the restore", func() bool {
		e.inbox.mu.Lock()
		defer e.inbox.mu.Unlock()
		return slices.ContainsFunc(e.inbox.texts, func(text string) bool { return strings.Contains(text, "moor recover") })
	})
}

func (e *estate) measures(sample string) {
	e.Helper()
	e.eventually("the metrics have "+sample, func() bool {
		response, err := http.Get("http://" + e.metrics + "/metrics")
		if err != nil {
			return false
		}
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		return err == nil && strings.Contains(string(text), "\n"+sample+"\n")
	})
}

func (e *estate) reportsTheDamage() {
	want := map[string]string{
		"steady": "Matched released by itself", "moved": "Matched released by itself",
		"kept": "Matched released by itself", "dropped": "Matched released by itself",
		"replayed":       "Matched released by itself, voided operation",
		"approved":       "Matched released by itself, voided operation, voided plan approval",
		"pinned":         "Rewound held, deletes ConfigMap/added",
		"back":           "CameBack held",
		"doomed":         "CameBack held, deletes ConfigMap/doomed, deletes ConfigMap/doomed-hook",
		"lost":           "Lost held",
		"ApplicationSet": "Rewound held, deletes Application/dropped, deletes ConfigMap/dropped, deletes ConfigMap/dropped-hook",
	}
	d, admin := e.desk(), e.as(e.adminToken())
	var local rpc.Recovery
	e.must(json.Unmarshal([]byte(d.moor(0, "recover -n _control_ -o json")), &local))
	for way, r := range map[string]*rpc.Recovery{"a kubeconfig": &local, "the server": call(e.story, admin, rpc.GetRecovery, &rpc.RecoveryQuery{Plans: true})} {
		if diff := gocmp.Diff(want, e.findings(r)); diff != "" {
			e.Errorf("the report through %s (-want +got):\n%s", way, diff)
		}
		e.check(r.Held && r.Restore.Cause == string(guard.AnchorRewound) && r.Restore.LostFrom.Before(r.Restore.LostUntil) && len(r.Warnings) == 0,
			"the report through %s has %+v and the warnings %q", way, r.Restore, r.Warnings)
	}
	d.moor(0, "recover _name_-pinned -n _control_", "Rewound:", "last synced to "+e.newer, "last synced to "+e.older, "- delete ConfigMap _name_/added", "4 held and not listed")
	differences := call(e.story, admin, rpc.GetDiff, &rpc.DiffQuery{Name: e.pinned.appName})
	e.check(len(differences.Objects) == 2, "the diff of a held app is %+v", differences)
}

func (e *estate) convergesOnAccept() {
	d := e.desk()
	d.moor(exitDenied, "recover accept --all -n _control_", "This DELETES", "ConfigMap _name_/added", "ConfigMap _name_/dropped (with app _control_/_name_-dropped)", "--yes")
	d.moor(0, "recover accept _name_-back -n _control_", "delete nothing", "Accepted 1. 4 still held")
	e.far.appears("ConfigMap/back")
	e.back.synced(e.newer)
	e.pinned.settlesAs(argo.SyncStatusCodeOutOfSync)
	e.far.exist("ConfigMap/added")

	d.moor(0, "recover accept --all --yes -n _control_", "Accepted 4. Nothing is held.")
	e.pinned.synced(e.older)
	e.pinned.reportsNothing()
	e.far.has("ConfigMap/pinned", value, "v")
	e.far.goes("ConfigMap/added")
	e.goes(e.doomed.ref(), "ConfigMap/doomed", "ConfigMap/dropped")
	e.appears("ConfigMap/extra")
	e.far.exist("ConfigMap/lost")
	e.measures("moor_restore_hold 0")

	// The approval in the snapshot was used up before the restore, so the plan needs another.
	digest := e.approved.heldPlan()
	e.has("ConfigMap/approved", value, "v")
	e.approved.moorApp("approve", "--digest", digest)
	e.gets("ConfigMap/approved", value, "reviewed")

	// Watches work again, and a new commit runs its hook as ever.
	e.remove("ConfigMap/steady")
	e.appears("ConfigMap/steady")
	e.wroteTimes(1, "create ConfigMap/steady-hook-")
	e.wroteTimes(2, "create ConfigMap/moved-hook-")
	e.far.wroteTimes(1, "create ConfigMap/replayed-hook-")
	e.moved.ship(in("envs/moved", configMap("latest")))
	e.wroteTimes(3, "create ConfigMap/moved-hook-")
}

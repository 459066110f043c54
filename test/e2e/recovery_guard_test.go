package e2e

import (
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/test/gitserver"
	"github.com/moorcd/moor/test/sandbox"
)

func (s *story) heldKey() guard.Key {
	return guard.Key{Kind: guard.App, Namespace: s.control, Name: s.appName}
}

// found waits until the last hold has a finding in a state whose cause holds some words. It is held, or has resumed.
func (s *story) found(key guard.Key, state guard.State, held bool, words ...string) {
	s.Helper()
	var f *guard.Finding
	if !s.poll(func() bool {
		f = s.lastHold().Finding(key)
		return f != nil && f.State == state && (f.Released == nil) == held && s.holdsAll(f.Why, words)
	}) {
		s.Fatalf("the finding on %s is %+v, want it %s, held %t, with %q", key, f, state, held, words)
	}
}

func (s *story) holdAsFromABackup(keys ...guard.Key) {
	s.Helper()
	_, err := s.guardStore().Place(s.Context(), "ada", "a backup", keys...)
	s.must(err)
}

func (s *story) snapshotEtcd() string {
	s.Helper()
	snapshot, err := s.cluster.Snapshot(s.Context())
	s.must(err)
	return snapshot
}

func (s *story) restoreEtcd(snapshot string) {
	s.Helper()
	s.must(s.cluster.Restore(s.Context(), snapshot, sandbox.RestoreOptions{RestartAPIServer: true}))
}

func TestRecoveryLosesNothingToASecondRestore(t *testing.T) {
	s := beginApart(t)
	s.add(project())
	paused, limited, moved := s.sibling("paused"), s.sibling("limited"), s.sibling("moved")
	s.commit(in("paused", configMap("p")).and(in("limited", configMap("l"))).and(in("moved", configMap("m"))).and(environments("one", "two")))
	paused.create("source: {path: paused}")
	limited.create("source: {path: limited}", ownProject)
	moved.create("source: {path: moved}")
	s.addSet(s.applicationSet(rows("one", "two")))
	one, two := s.sibling("one"), s.sibling("two")
	for _, app := range []*story{paused, limited, moved, one, two} {
		app.synced()
	}
	// The snapshot has a hand edit of a set's app, which the set takes back.
	var snapshot string
	s.restart(func() {
		s.edit(two.ref(), "spec: {source: {path: envs/one}}")
		snapshot = s.snapshotEtcd()
		s.edit(two.ref(), "spec: {source: {path: envs/two}}")
	})
	paused.moorApp("pause", "--reason", "an incident")
	s.edit("AppProject/_name_", "spec: {namespaceResourceBlacklist: [{group: '', kind: Secret}]}")
	s.outwaitWitness()

	var holds []string
	for range 2 {
		s.restart(func() {
			s.commit(in("moved", configMap("m", "data: {k: "+strings.ToLower(rand.Text())+"}")))
			s.restoreEtcd(snapshot)
		})
		s.found(paused.heldKey(), guard.Rewound, true, "pause")
		s.found(limited.heldKey(), guard.Rewound, true, "project")
		s.found(moved.heldKey(), guard.Unsettled, true, "Git has moved")
		s.found(guard.Key{Kind: guard.Set, Namespace: s.control, Name: s.name}, guard.Matched, false)
		s.found(one.heldKey(), guard.Matched, false)
		s.found(two.heldKey(), guard.Rewound, false, "spec")
		s.has(two.ref(), "{.spec.source.path}", "envs/two")
		moved.settlesAs(argo.SyncStatusCodeOutOfSync)
		holds = append(holds, s.lastHold().ID)
		s.outwaitWitness()
	}
	s.check(holds[0] != holds[1], "the second restore has no hold of its own")
}

func TestRecoveryIsProvedByAStandbyAfterABlindReplicaHasLed(t *testing.T) {
	s := beginApart(t)
	s.deploy(app(configMap("a")))
	snapshot, leader, standby := s.snapshotEtcd(), s.replicas[0], s.addReplica()
	s.change(noSelfHeal)
	changed := s.anchorMark(s.guardStore())
	s.outwaitWitness()
	s.eventually("the standby has witnessed the change", func() bool { return s.witnessOf(standby, changed.Anchor) > changed.Counter })
	witnessed := s.anchorMark(s.guardStore())
	s.retire(leader).Kill()
	s.retire(standby).Kill()
	s.restoreEtcd(snapshot)

	s.remove("Lease/_control_/moor")
	s.addReplica()
	s.eventually("an Event says that there is no witness", func() bool {
		return len(s.list("Event", metav1.ListOptions{FieldSelector: "reason=NoWitness"})) > 0
	})
	other := s.sibling("other")
	other.create(manual)
	s.eventually("the counter has passed the witnessed one", func() bool {
		s.edit(other.ref(), "spec: {info: [{name: a, value: "+strings.ToLower(rand.Text())+"x}]}")
		return s.anchorMark(s.guardStore()).Counter > witnessed.Counter+1
	})
	s.check(s.lastHold() == nil, "a restore was proved with no witness")

	s.must(standby.Start(s.Context()))
	s.replicas = append(s.replicas, standby)
	s.found(s.heldKey(), guard.Rewound, true, "spec")
	s.reports("RestoreHold", "moor recover accept _control_/_name_")
	s.edit("ConfigMap/a", "data: {k: drifted}")
	s.becomes(argo.SyncStatusCodeOutOfSync)
	s.settlesAs(argo.SyncStatusCodeOutOfSync)
	_, err := s.guardStore().Release(s.Context(), "", "ada")
	s.must(err)
	s.gets("ConfigMap/a", value, "v")
}

func TestRecoveryRepeatsNoHookOfAnAppThatIsAcceptedWhileGitIsAway(t *testing.T) {
	s := beginApart(t)
	s.deploy(app(configMap("a"), migration("a")))
	snapshot := s.snapshotEtcd()
	s.ship(app(configMap("a", "data: {k: new}")))
	s.outwaitWitness()
	s.restart(func() {
		s.repo.Require(func(*http.Request) bool { return false })
		s.restoreEtcd(snapshot)
	})
	s.found(s.heldKey(), guard.Unsettled, true, "cannot be compared")
	s.reports("RestoreHold")
	_, err := s.guardStore().Release(s.Context(), "", "ada")
	s.must(err)
	s.eventually("the app is no longer held", func() bool {
		return !slices.ContainsFunc(s.app().Status.Conditions, func(c argo.ApplicationCondition) bool { return c.Type == "RestoreHold" })
	})

	s.repo.Require(func(*http.Request) bool { return true })
	s.refresh()
	s.gets("ConfigMap/a", value, "new")
	s.synced()
	s.wroteTimes(2, "create ConfigMap/a-hook-")
}

func TestRecoveryUndoesNoRollbackAndPrunesNothingThatWasHandedOver(t *testing.T) {
	s := beginApart(t)
	admin := s.as(s.adminToken())
	rollBack := func() {
		s.Helper()
		call(s, admin, rpc.RollbackApplication, &rpc.ApplicationRollbackRequest{Name: s.appName, ID: 0})
		s.reports("Pinned")
		s.succeeds()
	}
	giver, taker := s.sibling("giver"), s.sibling("taker")
	s.deploy(saying("good").and(in("giver", configMap("own"), configMap("data"))))
	giver.create("source: {path: giver}")
	giver.synced()
	snapshot := s.snapshotEtcd()

	sha := s.ship(saying("bad").and(in("taker", configMap("data"))).and(files{"giver/data.yaml": gitserver.Delete}))
	taker.create("source: {path: taker}")
	giver.refresh()
	giver.synced(sha)
	taker.synced(sha)
	rollBack()
	s.outwaitWitness()
	s.restart(func() { s.restoreEtcd(snapshot) })

	s.found(s.heldKey(), guard.Rewound, true, "pin")
	s.found(giver.heldKey(), guard.Unsettled, true, "would prune ConfigMap _name_/data")
	s.settlesAs(argo.SyncStatusCodeOutOfSync)
	s.has("ConfigMap/a", value, "good")
	uid := s.get("ConfigMap/data", "{.metadata.uid}")

	// The report advises making the lost changes again.
	rollBack()
	s.found(s.heldKey(), guard.Rewound, false)
	s.settlesAs(argo.SyncStatusCodeOutOfSync)
	s.has("ConfigMap/a", value, "good")
	taker.create("source: {path: taker}")
	s.found(taker.heldKey(), guard.Lost, false)
	taker.synced(sha)
	giver.refresh()
	s.found(giver.heldKey(), guard.Matched, false)
	giver.synced(sha)
	s.has("ConfigMap/data", "{.metadata.uid}", uid)
}

func TestRecoveryHoldLetsPeopleSyncButNotDelete(t *testing.T) {
	s := beginAlone(t, "{}")
	s.deploy(app(configMap("a"), configMap("b")))
	// With these names the hold has several parts.
	keys := []guard.Key{s.heldKey()}
	for range 10000 {
		keys = append(keys, guard.Key{Kind: guard.App, Namespace: s.control, Name: strings.ToLower(rand.Text() + rand.Text() + rand.Text() + rand.Text() + rand.Text())})
	}
	parts := func() int {
		return len(slices.DeleteFunc(s.configMapsOfControl(), func(name string) bool { return !strings.HasPrefix(name, guard.HoldName) }))
	}
	s.holdAsFromABackup(keys...)
	s.push(app(configMap("a", "data: {k: new}")).and(without("b")))
	s.reports("RestoreHold", "backup")
	s.settlesAs(argo.SyncStatusCodeOutOfSync)
	s.has("ConfigMap/a", value, "v")

	d := s.desk()
	d.write(files{"app.yaml": s.application()})
	d.moor(exitDenied, "apply -f app.yaml --yes", "held after a restore")
	s.has("ConfigMap/a", value, "v")
	state := s.sync("sync: {prune: true}")
	s.check(strings.Contains(state.Message, "pruned nothing"), "the sync says %q", state.Message)
	s.has("ConfigMap/a", value, "new")
	callFails(s, s.as(s.adminToken()), rpc.DeleteResource, s.deleteRequest("ConfigMap", "b"), rpc.FailedPrecondition, "held after a restore")
	s.exist("ConfigMap/b")

	_, err := s.guardStore().Release(s.Context(), "", "ada")
	s.must(err)
	s.goes("ConfigMap/b")
	s.eventually("the hold has just its two parts", func() bool { return parts() == 2 })

	s.edit("ConfigMap/_control_/"+guard.HoldName, "binaryData: {hold.json.gz: AAAA}")
	s.reports("RestoreHold", "damaged", "kubectl -n _control_ delete configmap")
	s.remove("ConfigMap/_control_/" + guard.HoldName)
	s.reportsNothing()
}

func (s *story) configMapsOfControl() (names []string) {
	s.Helper()
	list, err := s.resource("ConfigMap", s.control).List(s.Context(), metav1.ListOptions{})
	s.must(err)
	for _, item := range list.Items {
		names = append(names, item.GetName())
	}
	return names
}

func TestRecoveryTakesADeletedAnchorForARestore(t *testing.T) {
	s := beginAlone(t, "{}")
	s.deploy(saying("first"))
	s.outwaitWitness()
	s.remove("Lease/_control_/" + guard.AnchorName)
	s.found(s.heldKey(), guard.Matched, false)
	s.check(s.lastHold().Cause == guard.AnchorReplaced, "the cause is %s", s.lastHold().Cause)
	s.ship(saying("second"))
}

func TestRecoveryAnchorIsNoAppsToDeploy(t *testing.T) {
	s := begin(t)
	s.propose(app(configMap(guard.HoldName), thing("coordination.k8s.io/v1", "Lease", guard.AnchorName)), noRetry)
	s.fails()
	s.says("ConfigMap _name_/moor-recovery", "no app may write", "Moor notices a restore")
	s.wroteNothing()
}

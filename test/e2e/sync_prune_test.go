package e2e

import (
	"testing"
	"time"

	"github.com/moorcd/moor/api/argo"
)

func TestSyncPrunes(t *testing.T) {
	s := begin(t)
	s.add(configMap("bystander"))
	s.deploy(app(configMap("a"), configMap("b"), service("last-of-its-kind"), clusterRole("_name_"), configMap("keep").options("Prune=false")))
	s.push(without("b", "last-of-its-kind", "_name_", "keep"))
	s.goes("ConfigMap/b", "Service/last-of-its-kind", "ClusterRole/_name_")
	s.settlesAs(argo.SyncStatusCodeOutOfSync)
	s.exist("ConfigMap/a", "ConfigMap/keep", "ConfigMap/bystander")
	s.has(s.ref(), listed("keep", "requiresPruning"), "true")
}

func TestSyncPrunesOnlyWhenAsked(t *testing.T) {
	s := begin(t)
	first := s.deploy(app(configMap("a"), configMap("b")), noPrune)
	s.push(without("b"))
	s.settlesAs(argo.SyncStatusCodeOutOfSync)
	s.has(s.ref(), history, first)

	s.sync()
	s.has(s.ref(), result("b", "status"), "PruneSkipped")
	s.exist("ConfigMap/b")

	s.sync("sync: {prune: true}")
	s.has(s.ref(), result("b", "status"), "Pruned")
	s.goes("ConfigMap/b")
}

func TestSyncReadsPruneFalseFromTheLiveObject(t *testing.T) {
	s := begin(t)
	s.deploy(app(configMap("a"), configMap("rescued"), configMap("b"), configMap("helm").annotate("helm.sh/resource-policy", "keep")))
	s.edit("ConfigMap/rescued", "metadata: {annotations: {argocd.argoproj.io/sync-options: Prune=false}}")
	s.push(without("rescued", "b", "helm"))
	s.goes("ConfigMap/b", "ConfigMap/helm")
	s.settle()
	s.exist("ConfigMap/rescued")
}

func TestSyncPruneFalseForTheWholeApp(t *testing.T) {
	s := begin(t)
	s.deploy(app(configMap("a"), configMap("b")), syncOptions("Prune=false"))
	s.push(without("b").and(app(configMap("c"))))
	s.settle()
	s.exist("ConfigMap/b", "ConfigMap/c")
}

func TestSyncIgnoresExtraneous(t *testing.T) {
	s := begin(t)
	s.deploy(app(configMap("a"), configMap("extra").mark("compare-options", "IgnoreExtraneous")), noPrune)
	s.ship(without("extra"))
	s.exist("ConfigMap/extra")
	s.sync("sync: {prune: true}")
	s.goes("ConfigMap/extra")
}

func TestSyncPrunesInReverseWaves(t *testing.T) {
	s := begin(t)
	s.deploy(app(configMap("a"), configMap("low").wave(1), configMap("high").wave(2).held()))
	sha := s.push(without("low", "high"))
	s.startsGoing("ConfigMap/high")
	s.stillRuns()
	s.exist("ConfigMap/low")
	s.letGo("ConfigMap/high")
	s.synced(sha)
	s.goes("ConfigMap/low")
}

func TestSyncCreatesAgainWhatWasWantedWhileItWasBeingPruned(t *testing.T) {
	s := begin(t)
	back := configMap("back").held()
	s.deploy(app(configMap("a"), back), noSelfHeal)
	s.push(without("back"))
	s.startsGoing("ConfigMap/back")
	old := s.get("ConfigMap/back", "{.metadata.uid}")
	sha := s.push(saying("second").and(app(back)))
	s.gets(s.ref(), "{.status.operationState.phase} {.status.operationState.syncResult.revision}", "Succeeded "+sha)
	s.says("it is being deleted")
	s.letGo("ConfigMap/back")
	s.eventually("it is there again", func() bool {
		live := s.live("ConfigMap/back")
		return live != nil && string(live.GetUID()) != old
	})
	s.synced(sha)
	s.letGo("ConfigMap/back")
}

func TestSyncPruneComesFirstOrLast(t *testing.T) {
	type row struct {
		old   object
		spec  string
		order []string
	}
	first, last := []string{"delete Service/old", "create ConfigMap/new"}, []string{"create ConfigMap/later", "delete Service/old"}
	each(t, map[string]row{
		"by default":         {service("old"), "", first},
		"last for the app":   {service("old"), syncOptions("PruneLast=true"), last},
		"last for an object": {service("old").options("PruneLast=true"), "", last},
	}, func(s *story, c row) {
		s.deploy(app(configMap("a"), c.old), c.spec)
		s.ship(without("old").and(app(configMap("new"), configMap("later").wave(4))))
		s.wrote(c.order...)
	})
}

func TestSyncPrunePropagation(t *testing.T) {
	type row struct{ spec, policy string }
	each(t, map[string]row{
		"default":    {"", "Foreground"},
		"background": {syncOptions("PrunePropagationPolicy=background"), "Background"},
		"orphan":     {syncOptions("PrunePropagationPolicy=orphan"), "Orphan"},
	}, func(s *story, c row) {
		s.deploy(app(configMap("a"), deployment("web")), c.spec)
		s.ship(without("web"))
		s.deletedWith("Deployment/web", c.policy)
	})
}

func TestSyncKeepsConfigThatOldPodsUse(t *testing.T) {
	s := begin(t)
	using := func(name string) object {
		return deployment("web").container("envFrom: [{configMapRef: {name: " + name + "}}]")
	}
	s.deploy(app(using("settings-1"), configMap("settings-1")))
	s.health(argo.HealthStatusHealthy)

	sha := s.push(without("settings-1").and(app(using("settings-2").hanging(), configMap("settings-2"))))
	s.gets(s.ref(), "{.status.operationState.phase} {.status.operationState.syncResult.revision}", "Succeeded "+sha)
	s.settle()
	s.exist("ConfigMap/settings-1")

	s.release("web")
	s.goes("ConfigMap/settings-1")
	s.synced(sha)
}

func TestSyncKeepsTheVolumeClaimsOfAStatefulSet(t *testing.T) {
	s := begin(t)
	const size = "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"
	claim := func(name string) object { return thing("v1", "PersistentVolumeClaim", name, size) }
	set := func(name string) object {
		return deployment(name, "kind: StatefulSet", "spec: {replicas: 0, serviceName: db, volumeClaimTemplates: [{metadata: {name: data}, "+size+"}]}")
	}
	s.add(set("foreign"))
	s.deploy(app(configMap("a"), set("db"), claim("data-db-0"), claim("data-foreign-1"), claim("data-gone-0")))
	s.ship(without("data-db-0", "data-foreign-1", "data-gone-0"))
	s.goes("PersistentVolumeClaim/data-gone-0")
	s.rests()
	s.exist("PersistentVolumeClaim/data-db-0", "PersistentVolumeClaim/data-foreign-1")
	s.wroteTimes(1, "delete PersistentVolumeClaim/")

	s.change(manual)
	s.push(without("db"))
	s.has(s.ref(), listed("data-db-0", "requiresPruning"), "true")
	s.cascade()
	s.goes(s.ref(), "StatefulSet/db", "PersistentVolumeClaim/data-db-0")
	s.exist("PersistentVolumeClaim/data-foreign-1")
	s.wroteTimes(0, "delete PersistentVolumeClaim/data-foreign-1")
}

func TestSyncRefusesToEmptyAnApp(t *testing.T) {
	each(t, map[string]func(*story){
		"until allowEmpty":    func(s *story) { s.change("syncPolicy: {automated: {allowEmpty: true}}") },
		"until a manual sync": func(s *story) { s.sync("sync: {prune: true}") },
	}, func(s *story, allow func(*story)) {
		s.deploy(app(configMap("a")).and(files{"app/README.md": "Keeps the folder."}))
		s.push(without("a"))
		s.reports(argo.ApplicationConditionSyncError)
		s.settle()
		s.exist("ConfigMap/a")

		allow(s)
		s.goes("ConfigMap/a")
		s.synced()
		s.health(argo.HealthStatusHealthy)
	})
}

func TestSyncPruneConfirm(t *testing.T) {
	type row struct {
		guarded object
		spec    string
	}
	each(t, map[string]row{
		"on the object": {configMap("b").options("Prune=confirm"), ""},
		"on the app":    {configMap("b"), syncOptions("Prune=confirm")},
	}, func(s *story, c row) {
		s.deploy(app(configMap("a"), c.guarded), c.spec)
		s.push(without("b"))
		s.awaitsApproval()
		s.gets(s.ref(), listed("b", "requiresDeletionConfirmation"), "true")
		s.exist("ConfigMap/b")
		s.approve()
		s.goes("ConfigMap/b")
		s.succeeds()
	})
}

func TestSyncMassPruneWaitsForApproval(t *testing.T) {
	s := begin(t)
	s.deploy(app(numbered(1, 30)...))
	sha := s.push(withoutNumbered(2, 30))
	s.awaitsApproval()
	for _, invalid := range []time.Duration{-time.Hour, time.Hour} {
		s.approveAt(time.Now().Add(invalid))
		s.stillRuns()
		s.wroteTimes(0, "delete")
	}
	s.approve()
	s.synced(sha)
	s.wroteTimes(29, "delete")
	s.exist("ConfigMap/c1")
}

func TestSyncPrunesBelowTheLimitsUnasked(t *testing.T) {
	type row struct{ total, removed int }
	each(t, map[string]row{"ten": {12, 10}, "half": {22, 11}}, func(s *story, c row) {
		s.deploy(app(numbered(1, c.total)...))
		s.ship(withoutNumbered(1, c.removed))
		s.wroteTimes(c.removed, "delete")
	})
}

func TestSyncMassPruneByHandNeedsNoApproval(t *testing.T) {
	s := begin(t)
	s.deploy(app(numbered(1, 14)...), noPrune)
	s.push(withoutNumbered(2, 14))
	s.sync("sync: {prune: true}")
	s.wroteTimes(13, "delete")
}

func TestSyncRevertEndsTheWaitForApproval(t *testing.T) {
	s := begin(t)
	s.deploy(app(numbered(1, 14)...))
	s.push(withoutNumbered(2, 14))
	s.awaitsApproval()
	s.ship(app(numbered(1, 14)...))
	s.approve()
	s.settlesAs(argo.SyncStatusCodeSynced)
	s.wroteTimes(0, "delete")
}

func TestSyncApprovalCoversOnlyWhatWasListed(t *testing.T) {
	s := begin(t)
	s.deploy(app(configMap("a"), configMap("first").options("Prune=confirm"), configMap("second").options("Prune=confirm")))
	sha := s.push(without("first"))
	s.awaitsApproval()
	s.approve()
	s.synced(sha)

	sha = s.push(without("second"))
	s.awaitsApproval()
	s.stillRuns()
	s.exist("ConfigMap/second")
	s.approve()
	s.synced(sha)
}

func TestSyncKeepsANamespaceThatAnotherAppUses(t *testing.T) {
	s := begin(t)
	s.deploy(app(configMap("a"), thing("v1", "Namespace", "_name_-both")).and(in("tenant", configMap("theirs"))))
	tenant := s.sibling("tenant")
	tenant.create("source: {path: tenant}", "destination: {namespace: _name_-both}", noSelfHeal)
	tenant.synced()

	s.push(without("_name_-both"))
	s.awaitsApproval()
	s.exist("Namespace/_name_-both")
	s.approve()
	s.goes("ConfigMap/_name_-both/theirs")
}

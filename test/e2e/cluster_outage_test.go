package e2e

import (
	"fmt"
	"testing"

	"github.com/moorcd/moor/api/argo"
)

func TestClusterStoppedHalfWay(t *testing.T) {
	s := beginAlone(t, "{}")
	far, local := s.remote(), s.sibling("local")
	s.register(far, token(far.cluster.MoorToken))
	s.deploy(app(configMap("a"), configMap("old")).and(in("local", configMap("a"))), toRemote, syncOptions(uncollected))
	local.create("source: {path: local}")
	local.synced()
	// One name in two clusters is two objects.
	s.reportsNothing()
	local.reportsNothing()

	// No controller runs there, so the hook lasts until the story ends it.
	s.push(without("old").and(app(task("gate").hook("PreSync"), configMap("b"))))
	far.awaitsWrite("create Pod/gate")
	far.cluster.KillAPIServer()
	s.loses()
	s.says("waiting for the cluster")
	sha := local.ship(in("local", configMap("meanwhile")))
	s.stillRuns()
	s.restart()
	s.stillRuns()

	s.must(far.cluster.StartAPIServer(t.Context()))
	far.exist("ConfigMap/old")
	far.edit("Pod/gate", "status: {phase: Succeeded}", "status")
	s.check(s.succeeds().RetryCount == 0, "the operation began anew")
	s.synced()
	s.health(argo.HealthStatusHealthy)
	far.exist("ConfigMap/a", "ConfigMap/b")
	far.absent("ConfigMap/old")
	far.wroteTimes(1, "create Pod/gate")
	local.synced(sha)
}

func TestClusterFallsSilent(t *testing.T) {
	s := begin(t)
	far, local := s.remote(), s.sibling("local")
	s.register(far, token(far.cluster.MoorToken))
	// More than there are workers.
	apps, before, after := []*story{}, in("local", configMap("a")), files{}
	for i := range 18 {
		name := fmt.Sprint("c", i)
		apps, before, after = append(apps, s.sibling(name)), before.and(in(name, configMap(name))), after.and(in(name, configMap(name, "data: {k: new}")))
	}
	s.deploy(before.and(app(configMap("a"))), toRemote)
	local.create("source: {path: local}")
	for i, other := range apps {
		other.create(toRemote, fmt.Sprintf("source: {path: c%d}", i))
	}
	for _, other := range append(apps, local) {
		other.synced()
	}

	s.must(far.cluster.FreezeAPIServer())
	sha := s.commit(after)
	for _, other := range apps {
		other.edit(other.ref(), "metadata: {annotations: {"+argo.AnnotationKeyRefresh+": normal}}")
	}
	local.edit("ConfigMap/a", "data: {k: edited}")
	local.gets("ConfigMap/a", value, "v")
	// Nothing has woken this one.
	s.loses("does not answer")

	s.must(far.cluster.ThawAPIServer())
	for i, other := range apps {
		other.synced(sha)
		far.has(fmt.Sprint("ConfigMap/c", i), value, "new")
	}
	s.health(argo.HealthStatusHealthy)
	far.wroteTimes(0, "delete")
}

func TestClusterSecretRemoved(t *testing.T) {
	s := begin(t)
	far := s.remote()
	s.register(far, token(far.cluster.MoorToken))
	s.deploy(app(configMap("a")), toRemote)

	s.remove(clusterSecret)
	s.reports(argo.ApplicationConditionInvalidSpecError, "no cluster has the name")
	s.health(argo.HealthStatusUnknown)
	s.cascade("/background")
	s.reports(argo.ApplicationConditionDeletionError, "no cluster has the name", "finalizers stay")
	far.exist("ConfigMap/a")

	s.register(far, token("expired"))
	s.reports(argo.ApplicationConditionDeletionError, "401", "finalizers stay")
	s.register(far, token(far.cluster.MoorToken))
	s.goes(s.ref())
	far.absent("ConfigMap/a")
}

package e2e

import "testing"

func TestSyncWavesWaitUnderApplyOutOfSyncOnly(t *testing.T) {
	s := begin(t)
	s.propose(app(deployment("db").hanging(), configMap("late").wave(1)), syncOptions("ApplyOutOfSyncOnly=true"))
	s.appears("Deployment/db")
	s.stillRuns()
	s.absent("ConfigMap/late")
	s.release("db")
	s.appears("ConfigMap/late")
}

func TestSyncRecreatesAnUnchangedForcedJob(t *testing.T) {
	s := begin(t)
	s.propose(app(job("report").options("Force=true,Replace=true")), manual)
	s.sync()
	s.sync()
	s.exist("Job/report")
	s.wroteTimes(2, "create Job/report")
}

func TestSyncToAMistypedNamespacePrunesNothing(t *testing.T) {
	s := begin(t)
	s.needsAMissingNamespace()
	s.deploy(app(configMap("a"), configMap("b")), noRetry)
	s.push(app(configMap("a", "metadata: {namespace: _name_-typo}")))
	s.fails()
	s.says("_name_-typo", "not found")
	s.exist("ConfigMap/a")
}

func TestSyncEndsWhenItsDestinationChanges(t *testing.T) {
	s := begin(t)
	s.add(thing("v1", "Namespace", "_name_-other"))
	s.propose(app(configMap("before").hook("PreSync"), deployment("db").hanging(), configMap("late").wave(1)), manual)
	s.startSync("sync: {prune: true}")
	s.appears("Deployment/db")
	s.change("destination: {namespace: _name_-other}")
	s.fails()
	s.says("spec.destination changed")
	s.exist("Deployment/db")
	s.absent("ConfigMap/_name_-other/before")
}

func TestSyncHoldsANamespaceWhoseObjectWasHandedOver(t *testing.T) {
	s := begin(t)
	moved := configMap("moved", "metadata: {namespace: _name_-inner}")
	s.deploy(app(configMap("a"), thing("v1", "Namespace", "_name_-inner").wave(-1), moved).and(in("other", configMap("b"))))
	s.neighbour().synced()
	s.push(without("_name_-inner", "moved").and(in("other", moved)))
	s.awaitsApproval()
	s.stillRuns()
	s.has("Namespace/_name_-inner", "{.status.phase}", "Active")
}

func TestSyncHoldsANamespaceWithAnObjectLeftOutOfTheSync(t *testing.T) {
	s := begin(t)
	kept := configMap("kept", "metadata: {namespace: _name_-inner}").options("Prune=false")
	s.propose(app(configMap("a"), thing("v1", "Namespace", "_name_-inner"), kept), manual)
	s.sync()
	s.push(without("_name_-inner", "kept"))
	s.startSync("sync: {prune: true, resources: [{kind: Namespace, name: _name_-inner}]}")
	s.awaitsApproval()
	s.has("Namespace/_name_-inner", "{.status.phase}", "Active")
}

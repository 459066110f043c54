package e2e

import (
	"testing"

	"github.com/moorcd/moor/api/argo"
)

const protect = "moorcd.io/protect"

func (o object) protected() object { return o.annotate(protect, "true") }

func TestPlanProtectionHoldsOnEveryPath(t *testing.T) {
	data := configMap("data", "immutable: true").protected()
	changed := configMap("data", "immutable: true", "data: {k: changed}")
	each(t, map[string]func(*story){
		"automatic prune": func(s *story) {
			s.deploy(app(configMap("a"), data), noRetry)
			s.push(without("data"))
			s.fails()
		},
		"manual prune": func(s *story) {
			s.deploy(app(configMap("a"), data), noPrune)
			s.push(without("data"))
			s.settle()
			s.startSync("sync: {prune: true}")
			s.fails()
		},
		"rollback": func(s *story) {
			first := s.deploy(app(configMap("a")), noSelfHeal)
			s.ship(app(data))
			s.change(manual)
			s.startSync("sync: {prune: true, revision: " + first + "}")
			s.fails()
		},
		"a forced change that also lifts it": func(s *story) {
			s.deploy(app(data), noRetry)
			s.push(app(changed.options("Force=true").annotate(protect, "false")))
			s.fails()
		},
		"replacement": func(s *story) {
			s.deploy(app(configMap("data").protected()), noRetry)
			s.push(app(configMap("data", "data: {k: changed}").protected().options("Replace=true")))
			s.fails()
		},
		"self-heal": func(s *story) {
			s.deploy(app(configMap("data").protected().options("Force=true")), noRetry)
			s.edit("ConfigMap/data", "{immutable: true, data: {k: edited}}")
			s.says("is protected")
		},
		"a hook of the next sync": func(s *story) {
			s.deploy(app(configMap("a"), data.hook("PreSync")), noRetry)
			s.push(app(configMap("b")))
			s.fails()
		},
		"a hook's delete policy": func(s *story) {
			s.deploy(app(configMap("a"), data.hook("PostSync").mark("hook-delete-policy", "HookSucceeded")))
			s.succeeds()
		},
		"manifests in the operation": func(s *story) {
			s.deploy(app(configMap("data").protected()), noSelfHeal)
			s.startSync("sync: {manifests: ['" + string(s.encode(configMap("data"))) + "']}")
			s.fails()
		},
		"cascade": func(s *story) {
			s.deploy(app(configMap("a"), data))
			s.cascade()
			s.reports(argo.ApplicationConditionDeletionError, "ConfigMap", "data")
			s.exist("ConfigMap/a")
		},
		"cascade of a protected app": func(s *story) {
			s.deploy(app(configMap("data")))
			s.edit(s.ref(), "metadata: {annotations: {"+protect+": 'true'}}")
			s.cascade()
		},
	}, func(s *story, attempt func(*story)) {
		attempt(s)
		s.says("is protected")
		s.exist("ConfigMap/data")
		s.wroteTimes(1, "create ConfigMap/data")
		s.wroteTimes(0, "change ConfigMap/data")
		s.wroteTimes(0, "delete")
	})
}

func TestPlanProtectionIsLiftedByACommitOfItsOwn(t *testing.T) {
	s := begin(t)
	s.deploy(app(configMap("a"), configMap("data").protected()))
	s.ship(app(configMap("data").annotate(protect, "false")))
	s.ship(without("data"))
	s.goes("ConfigMap/data")
}

func TestPlanProtectionKeepsTheNamespaceAround(t *testing.T) {
	s := begin(t)
	inner := configMap("data", "metadata: {namespace: _name_-inner}").protected()
	s.deploy(app(configMap("a"), thing("v1", "Namespace", "_name_-inner")).and(in("other", inner)), noRetry)
	s.neighbour().synced()
	s.push(without("_name_-inner"))
	s.fails()
	s.says("holds ConfigMap", "which is protected")
	s.has("Namespace/_name_-inner", "{.status.phase}", "Active")
}

func TestPlanProtectionKeepsTheNamespaceOfAnObjectInNoApp(t *testing.T) {
	s := begin(t)
	s.deploy(app(configMap("a"), thing("v1", "Namespace", "_name_-inner")), noRetry)
	s.runKubectl("create configmap data -n _name_-inner")
	s.runKubectl("annotate configmap data -n _name_-inner " + protect + "=true")
	s.push(without("_name_-inner"))
	s.fails()
	s.says("holds ConfigMap", "which is protected")
	s.has("Namespace/_name_-inner", "{.status.phase}", "Active")

	s.runKubectl("annotate --overwrite configmap data -n _name_-inner " + protect + "=false")
	s.sync("sync: {prune: true}")
	s.succeeds()
	s.has(s.ref(), result(s.name+"-inner", "status"), "Pruned")
}

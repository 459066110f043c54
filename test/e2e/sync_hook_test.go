package e2e

import (
	"fmt"
	"testing"

	"github.com/moorcd/moor/api/argo"
)

func TestSyncWavesWaitForHooksAndHealth(t *testing.T) {
	s := begin(t)
	s.propose(app(job("migrate").hook("PreSync").hanging(), deployment("db").hanging(), configMap("late").wave(1)))
	s.appears("Job/migrate")
	s.stillRuns()
	s.absent("Deployment/db")

	s.release("migrate")
	s.appears("Deployment/db")
	s.stillRuns()
	s.absent("ConfigMap/late")

	s.release("db")
	s.synced()
	s.has(s.ref(), result("migrate", "hookType")+" "+result("migrate", "hookPhase"), "PreSync Succeeded")
	s.has("Job/migrate", "{.metadata.finalizers}", "")
}

func TestSyncOrdersByPhaseWaveAndKind(t *testing.T) {
	s := begin(t)
	s.deploy(app(
		configMap("post").hook("PostSync").wave(-9),
		configMap("ten").wave(10),
		configMap("during").hook("Sync").wave(3),
		configMap("two").annotate("helm.sh/hook-weight", "2"),
		deployment("a"), service("b"), configMap("c"), secret("d"), thing("v1", "ServiceAccount", "e"),
		configMap("early").wave(-1),
		configMap("pre").hook("PreSync").wave(9),
	))
	s.wrote("create ConfigMap/pre", "create ConfigMap/early",
		"create ServiceAccount/e", "create Secret/d", "create ConfigMap/c", "create Service/b", "create Deployment/a",
		"create ConfigMap/two", "create ConfigMap/during", "create ConfigMap/ten", "create ConfigMap/post")
	s.has(s.ref(), listed("ten", "syncWave"), "10")
}

func TestSyncNamespaceComesBeforeItsFirstUser(t *testing.T) {
	s := begin(t)
	s.deploy(app(thing("v1", "Namespace", "_name_-new").wave(5), configMap("pre", "metadata: {namespace: _name_-new}").hook("PreSync")))
	s.exist("ConfigMap/_name_-new/pre")
}

func TestSyncPostSyncWaitsForHealth(t *testing.T) {
	s := begin(t)
	s.propose(app(deployment("web").hanging(), task("smoke").hook("PostSync")))
	s.appears("Deployment/web")
	s.stillRuns()
	s.absent("Pod/smoke")
	s.release("web")
	s.succeeds()
	s.has("Pod/smoke", "{.status.phase}", "Succeeded")
}

func TestSyncFailureRunsSyncFailHooks(t *testing.T) {
	each(t, map[string]object{
		"PreSync Job":   job("cause").hook("PreSync").failing(),
		"Sync pod":      task("cause").hook("Sync").failing(),
		"degraded wave": deployment("cause", "spec: {progressDeadlineSeconds: 1}").failing(),
	}, func(s *story, cause object) {
		s.propose(app(cause, configMap("late").wave(1), configMap("post").hook("PostSync"), task("alarm").hook("SyncFail")), noRetry)
		s.check(s.fails().Phase == argo.OperationFailed, "the phase is not Failed")
		s.says("cause")
		s.has("Pod/alarm", "{.status.phase}", "Succeeded")
		s.absent("ConfigMap/late", "ConfigMap/post")
	})
}

func TestSyncFailedPostSyncHookLeavesTheAppSynced(t *testing.T) {
	s := begin(t)
	s.propose(app(configMap("a"), task("smoke").hook("PostSync").failing()), noRetry)
	s.fails()
	s.has(s.ref(), result("smoke", "hookPhase"), "Failed")
	s.settlesAs(argo.SyncStatusCodeSynced)
	s.health(argo.HealthStatusHealthy)
}

func TestSyncHooksThatDoNotRun(t *testing.T) {
	s := begin(t)
	s.deploy(app(configMap("a"),
		configMap("skip").hook("Skip"), configMap("alarm").hook("SyncFail"),
		configMap("before").hook("PreDelete"), configMap("after").hook("PostDelete"),
		configMap("test").annotate("helm.sh/hook", "test"), configMap("rollback").annotate("helm.sh/hook", "pre-rollback")))
	s.rests()
	s.wroteTimes(1, "")
}

func TestSyncHookRunsInEachSyncAndIsNotPruned(t *testing.T) {
	s := begin(t)
	s.deploy(app(configMap("a"), task("both").hook("PreSync,PostSync")))
	s.wrote("create Pod/both", "create ConfigMap/a", "delete Pod/both", "create Pod/both")
	s.sync()
	s.wroteTimes(4, "create Pod/both")

	s.ship(without("both").and(app(configMap("b"))))
	s.settlesAs(argo.SyncStatusCodeSynced)
	s.exist("Pod/both")
}

func TestSyncNamesGeneratedHooks(t *testing.T) {
	s := begin(t)
	hook := func(phases string) object {
		return task("x").hook(phases).with("metadata: {name: null, generateName: migrate-}")
	}
	sha := s.deploy(app(configMap("a")).and(files{"app/before.yaml": hook("PreSync"), "app/after.yaml": hook("PostSync")}))
	started := s.succeeds().StartedAt.Unix()
	s.exist(fmt.Sprintf("Pod/migrate-%s-presync-%d", sha[:7], started), fmt.Sprintf("Pod/migrate-%s-postsync-%d", sha[:7], started))
	s.wroteTimes(2, "create Pod/")
	s.reportsNothing()

	s.push(files{"app/after.yaml": hook("PreSync,PostSync")})
	s.reports(argo.ApplicationConditionComparisonError, "same generateName", "before.yaml", "after.yaml")
}

func TestSyncHookDeletePolicies(t *testing.T) {
	type row struct {
		annotation, policy string
		syncFails, deleted bool
	}
	const ours, helms = "argocd.argoproj.io/hook-delete-policy", "helm.sh/hook-delete-policy"
	each(t, map[string]row{
		"before creation":             {ours, "BeforeHookCreation", false, false},
		"succeeded":                   {ours, "HookSucceeded", false, true},
		"succeeded, but a later fail": {ours, "HookSucceeded", true, false},
		"failed":                      {ours, "HookFailed", true, true},
		"failed, but all went well":   {ours, "HookFailed", false, false},
		"Helm's succeeded":            {helms, "before-hook-creation,hook-succeeded", false, true},
		"Helm's failed":               {helms, "hook-failed", true, true},
	}, func(s *story, c row) {
		last := task("last").hook("PostSync")
		if c.syncFails {
			last = last.failing()
		}
		s.propose(app(configMap("a"), configMap("hook").hook("PreSync").annotate(c.annotation, c.policy), last), noRetry)
		s.check(s.finished().Phase.Successful() != c.syncFails, "the operation ended the wrong way")
		if c.deleted {
			s.goes("ConfigMap/hook")
			s.settle()
			s.wrote("create Pod/last", "delete ConfigMap/hook")
		} else {
			s.settle()
			s.exist("ConfigMap/hook")
		}
	})
}

func TestSyncReadsAHookThatDeletesItself(t *testing.T) {
	s := begin(t)
	s.propose(app(configMap("a"), job("migrate").hook("PreSync").with("spec: {ttlSecondsAfterFinished: 0}")))
	s.succeeds()
	s.goes("Job/migrate")
	s.wroteTimes(1, "create Job/migrate")
}

func TestSyncHelmHooks(t *testing.T) {
	s := begin(t)
	helmHook := func(name, events string) object { return configMap(name).annotate("helm.sh/hook", events) }
	s.deploy(chart("", showing("first")).and(in("app/templates",
		helmHook("second", "pre-install").annotate("helm.sh/hook-weight", "5"),
		helmHook("first", "pre-install,pre-upgrade").annotate("helm.sh/hook-weight", "-5"),
		helmHook("post", "post-upgrade"),
		helmHook("overruled", "pre-install").hook("PostSync").wave(1))))
	s.wrote("create ConfigMap/first", "create ConfigMap/second", "create ConfigMap/a", "create ConfigMap/post", "create ConfigMap/overruled")

	s.ship(chart("", showing("again")))
	s.wroteTimes(2, "create ConfigMap/first")
	s.wroteTimes(2, "create ConfigMap/second")
}

// Helm itself drops this hook from a chart, so it arrives only in plain manifests.
func TestSyncHelmCRDInstallHookIsOrdinary(t *testing.T) {
	s := begin(t)
	s.deploy(in("app", configMap("ordinary").annotate("helm.sh/hook", "crd-install")))
	s.has(s.ref(), listed("ordinary", "status"), "Synced")
}

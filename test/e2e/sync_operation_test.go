package e2e

import (
	"fmt"
	"testing"

	"github.com/moorcd/moor/api/argo"
)

const history = "{.status.history[*].revision}"

func TestSyncDryRun(t *testing.T) {
	s := begin(t)
	s.propose(app(configMap("a"), task("migrate").hook("PreSync")), manual)
	s.sync("sync: {dryRun: true}")
	s.has(s.ref(), result("a", "kind"), "ConfigMap")
	s.has(s.ref(), history, "")

	s.push(app(service("bad", "spec: {type: Sideways}")))
	s.startSync("sync: {dryRun: true}")
	s.fails()
	s.wroteNothing()
}

func TestSyncSelectedResources(t *testing.T) {
	s := begin(t)
	s.propose(app(configMap("a"), configMap("b"), configMap("hook").hook("PreSync")), manual)
	s.sync("sync: {resources: [{kind: ConfigMap, name: a}]}")
	s.wroteTimes(1, "")
	s.exist("ConfigMap/a")
	s.has(s.ref(), history, "")
	s.settlesAs(argo.SyncStatusCodeOutOfSync)

	s.push(without("a"))
	s.sync("sync: {prune: true, resources: [{kind: ConfigMap, name: b, namespace: _name_}]}")
	s.exist("ConfigMap/a", "ConfigMap/b")
}

func TestSyncApplyStrategySkipsHooks(t *testing.T) {
	s := begin(t)
	s.propose(app(configMap("a"), configMap("hook").hook("PreSync")), manual)
	s.sync("sync: {syncStrategy: {apply: {}}}")
	s.exist("ConfigMap/a")
	s.absent("ConfigMap/hook")
}

func TestSyncToWhatTheOperationNames(t *testing.T) {
	s := begin(t)
	old := s.commit(app(configMap("a", "data: {k: old}")))
	s.propose(app(configMap("a")).and(in("other", configMap("a", "data: {k: other}"))), manual)

	s.sync("sync: {revision: '" + old + "'}")
	s.has("ConfigMap/a", value, "old")
	s.has(s.ref(), history, old)
	s.settlesAs(argo.SyncStatusCodeOutOfSync)

	s.sync("sync: {source: {repoURL: _repo_, path: other, targetRevision: main}}")
	s.has("ConfigMap/a", value, "other")

	s.sync(fmt.Sprintf("sync: {manifests: [%q]}", s.encode(configMap("a", "data: {k: local}"))))
	s.has("ConfigMap/a", value, "local")
}

func TestSyncByHandInheritsNoOptions(t *testing.T) {
	s := begin(t)
	s.propose(app(configMap("a")), manual, "destination: {namespace: _name_-new}", syncOptions("CreateNamespace=true"), "syncPolicy: {retry: {limit: 5}}")
	s.startSync()
	s.check(s.fails().RetryCount == 0, "the operation was retried")
	s.absent("Namespace/_name_-new")

	s.sync("sync: {syncOptions: [CreateNamespace=true]}")
	s.exist("ConfigMap/_name_-new/a")
}

func TestSyncHistoryIsLimited(t *testing.T) {
	s := begin(t)
	s.deploy(app(configMap("a")), "revisionHistoryLimit: 2")
	second := s.ship(app(configMap("a", "data: {k: second}")))
	third := s.ship(app(configMap("a", "data: {k: third}")))
	s.has(s.ref(), history, second+" "+third)
	s.has(s.ref(), "{.status.history[*].id}", "1 2")
	s.has(s.ref(), "{.status.history[*].source.path}", "app app")
}

func TestSyncRetriesUpToTheLimitAndThenStops(t *testing.T) {
	s := begin(t)
	s.propose(app(configMap("a"), task("check").hook("PreSync").failing()), "syncPolicy: {retry: {limit: 2, backoff: {duration: '1', factor: 1}}}")
	state := s.fails()
	s.check(state.RetryCount == 2, "there were %d retries, want 2", state.RetryCount)
	s.reports(argo.ApplicationConditionSyncError)
	s.settlesAs(argo.SyncStatusCodeOutOfSync)
	s.wroteTimes(3, "create Pod/check")
	s.has(s.ref(), history, "")

	s.ship(app(task("check").hook("PreSync")))
	s.reportsNothing()
}

func TestSyncRetrySucceedsOnceTheCauseIsGone(t *testing.T) {
	s := begin(t)
	s.needsAMissingNamespace()
	s.propose(app(configMap("a")), "destination: {namespace: _name_-late}", "syncPolicy: {retry: {limit: -1, backoff: {duration: 1s, maxDuration: 1s}}}")
	s.awaitsRetry()
	s.add(thing("v1", "Namespace", "_name_-late"))
	s.check(s.succeeds().RetryCount > 0, "the retry was not counted")
	s.exist("ConfigMap/_name_-late/a")
}

func (s *story) awaitsRetry() {
	s.Helper()
	s.until("the operation waits to be retried", func(app *argo.Application) bool {
		state := app.Status.OperationState
		return state != nil && state.Phase == argo.OperationRunning && state.FinishedAt != nil
	})
}

func TestSyncRetriesFiveTimesByDefault(t *testing.T) {
	s := begin(t)
	s.propose(app(configMap("a"), task("check").hook("PreSync").failing()))
	s.awaitsRetry()
	s.has(s.ref(), "{.status.operationState.operation.retry.limit}", "5")
}

func TestSyncRetryRevision(t *testing.T) {
	type row struct{ refresh, want string }
	each(t, map[string]row{"pinned": {"false", "v"}, "refreshed": {"true", "newer"}}, func(s *story, c row) {
		s.needsAMissingNamespace()
		s.propose(app(configMap("a")), manual, "destination: {namespace: _name_-late}")
		s.startSync("retry: {limit: -1, refresh: " + c.refresh + ", backoff: {duration: 1s, factor: 1}}")
		s.awaitsRetry()
		s.push(app(configMap("a", "data: {k: newer}")))
		seen := s.app().Status.OperationState.RetryCount
		s.until("it was tried again", func(app *argo.Application) bool { return app.Status.OperationState.RetryCount > seen+1 })
		s.add(thing("v1", "Namespace", "_name_-late"))
		s.succeeds()
		s.has("ConfigMap/_name_-late/a", value, c.want)
	})
}

func TestSyncTerminate(t *testing.T) {
	type row struct {
		blocker object
		stays   bool
	}
	each(t, map[string]row{
		"during a hook": {task("slow").hook("PreSync").hanging(), false},
		"during a wave": {deployment("slow").wave(-1).hanging(), true},
	}, func(s *story, c row) {
		s.propose(app(c.blocker, configMap("late")))
		s.appears(c.blocker.ref())
		s.edit(s.ref(), "status: {operationState: {phase: Terminating}}")
		s.check(s.fails().RetryCount == 0, "a terminated operation was retried")
		s.settle()
		s.absent("ConfigMap/late")
		if c.stays {
			s.exist(c.blocker.ref())
		} else {
			s.goes(c.blocker.ref())
		}
	})
}

func TestSyncStuckOnHealthGivesWay(t *testing.T) {
	fixed := deployment("web").container("image: web:2")
	each(t, map[string]func(*story){
		"to a commit": func(s *story) { s.push(app(fixed)) },
		"to a spec":   func(s *story) { s.change("source: {path: fixed}") },
	}, func(s *story, fix func(*story)) {
		late := configMap("late").wave(1)
		s.propose(app(deployment("web").hanging(), late).and(in("fixed", fixed, late)))
		s.appears("Deployment/web")
		fix(s)
		s.synced()
		s.has("Deployment/web", image, "web:2")
	})
}

func TestSyncWaitingToRetryGivesWay(t *testing.T) {
	s := begin(t)
	s.propose(app(configMap("a"), task("check").hook("PreSync").failing()), "syncPolicy: {retry: {limit: 5, backoff: {duration: 1h, maxDuration: 1h}}}")
	s.awaitsRetry()
	s.ship(app(task("check").hook("PreSync")))
}

func TestSyncLetsARunningHookFinish(t *testing.T) {
	s := begin(t)
	s.propose(app(configMap("a"), task("migrate").hook("PreSync").hanging()))
	s.appears("Pod/migrate")
	sha := s.push(app(configMap("a", "data: {k: newer}"), task("migrate").hook("PreSync")))
	s.stillRuns()
	s.wroteTimes(0, "delete Pod/migrate")
	s.release("migrate")
	s.synced(sha)
	s.has("ConfigMap/a", value, "newer")
}

func TestSyncIsNotRestartedByAnotherTeamsCommit(t *testing.T) {
	s := begin(t)
	s.propose(app(configMap("hook").hook("PreSync"), deployment("web").hanging(), configMap("late").wave(1)))
	s.appears("Deployment/web")
	sha := s.push(in("elsewhere", configMap("theirs")))
	s.stillRuns()
	s.release("web")
	s.synced(sha)
	s.wroteTimes(1, "create ConfigMap/hook")
}

package e2e

import (
	"slices"
	"testing"

	"github.com/moorcd/moor/api/argo"
)

func TestSyncCascade(t *testing.T) {
	s := begin(t)
	s.add(configMap("bystander"))
	s.deploy(app(configMap("a"), deployment("web"), clusterRole("_name_"), configMap("extra"), widgetCRD(anything),
		configMap("keep").options("Delete=false"), configMap("helm").annotate("helm.sh/resource-policy", "keep")), noPrune)
	s.push(without("extra"))
	s.cascade()
	s.goes(s.ref())
	s.absent("ConfigMap/a", "Deployment/web", "ClusterRole/_name_", "ConfigMap/extra")
	s.exist("ConfigMap/keep", "ConfigMap/helm", "ConfigMap/bystander", widgetCRDRef)
}

func TestSyncDeletionThatLeavesTheObjects(t *testing.T) {
	type row struct {
		spec   string
		delete func(*story)
	}
	each(t, map[string]row{
		"no finalizer": {"", func(s *story) { s.remove(s.ref()) }},
		"Delete=false": {syncOptions("Delete=false"), func(s *story) { s.cascade() }},
	}, func(s *story, c row) {
		s.deploy(app(configMap("a")), c.spec)
		c.delete(s)
		s.goes(s.ref())
		// An app of the same name finds its objects again, which also shows that Moor is past the deletion.
		s.create(manual)
		s.synced()
		s.wroteTimes(0, "delete")
	})
}

func TestSyncCascadePropagation(t *testing.T) {
	type row struct{ suffix, policy string }
	each(t, map[string]row{
		"bare": {"", "Foreground"}, "foreground": {"/foreground", "Foreground"}, "background": {"/background", "Background"},
	}, func(s *story, c row) {
		s.deploy(app(deployment("web")))
		s.cascade(c.suffix)
		s.goes(s.ref())
		s.deletedWith("Deployment/web", c.policy)
	})
}

func TestSyncCascadeGoesWaveByWave(t *testing.T) {
	s := begin(t)
	s.deploy(app(configMap("low").wave(-1), configMap("middle").held(), configMap("high").wave(1)))
	s.cascade()
	s.startsGoing("ConfigMap/middle")
	s.absent("ConfigMap/high")
	s.exist("ConfigMap/low")
	s.letGo("ConfigMap/middle")
	s.goes(s.ref())
	s.wrote("delete ConfigMap/high", "delete ConfigMap/middle", "delete ConfigMap/low")
	s.wroteTimes(3, "create")
}

func TestSyncCascadeNeedsNoRepository(t *testing.T) {
	s := begin(t)
	s.deploy(app(configMap("a")))
	s.repo.RequireAuth("nobody", "knows")
	s.refreshAs("hard")
	s.cascade()
	s.goes(s.ref(), "ConfigMap/a")
}

func TestSyncDeleteConfirm(t *testing.T) {
	s := begin(t)
	s.deploy(app(configMap("precious").options("Delete=confirm")))
	s.cascade()
	s.reports(argo.ApplicationConditionDeletionError, "deletion-approved")
	s.exist("ConfigMap/precious")
	s.approve()
	s.goes(s.ref())
	s.absent("ConfigMap/precious")
}

func TestSyncCascadeWaitsForItsDestination(t *testing.T) {
	s := begin(t)
	s.deploy(app(configMap("a")))
	s.change("destination: {server: null, name: nowhere}")
	s.cascade()
	s.reports(argo.ApplicationConditionDeletionError, "nowhere")
	s.exist("ConfigMap/a")
	s.edit(s.ref(), "spec: {destination: {name: in-cluster}}")
	s.goes(s.ref(), "ConfigMap/a")
}

func TestSyncCascadeEndsAStuckSync(t *testing.T) {
	s := begin(t)
	s.propose(app(deployment("web").hanging(), configMap("late").wave(1)))
	s.appears("Deployment/web")
	s.cascade()
	s.goes(s.ref())
	s.absent("Deployment/web", "ConfigMap/late")
}

func (s *story) hasFinalizers(names ...string) {
	s.Helper()
	for _, name := range names {
		s.until("it has the finalizer "+name, func(app *argo.Application) bool { return slices.Contains(app.Finalizers, name) })
	}
}

func TestSyncDeleteHooks(t *testing.T) {
	type row struct{ annotation, before, after string }
	each(t, map[string]row{
		"Argo CD's": {"argocd.argoproj.io/hook", "PreDelete", "PostDelete"},
		"Helm's":    {"helm.sh/hook", "pre-delete", "post-delete"},
	}, func(s *story, c row) {
		s.deploy(app(configMap("a"),
			task("backup").annotate(c.annotation, c.before).hanging(),
			task("farewell").annotate(c.annotation, c.after).mark("hook-delete-policy", "HookSucceeded").hanging()))
		s.hasFinalizers(argo.PreDeleteFinalizerName, argo.PostDeleteFinalizerName)
		s.cascade()
		s.appears("Pod/backup")
		s.exist("ConfigMap/a")

		s.release("backup")
		s.appears("Pod/farewell")
		s.absent("ConfigMap/a")

		s.release("farewell")
		s.goes(s.ref(), "Pod/farewell")
		s.wroteTimes(2, "create Pod/")
	})
}

func TestSyncFailedPreDeleteHookKeepsEverything(t *testing.T) {
	s := begin(t)
	s.deploy(app(configMap("a"), task("backup").hook("PreDelete").failing()))
	s.hasFinalizers(argo.PreDeleteFinalizerName)
	s.cascade()
	s.reports(argo.ApplicationConditionDeletionError, "backup", "fail")
	s.exist("ConfigMap/a")
}

func TestSyncHookFinalizersGoWithTheirHooks(t *testing.T) {
	s := begin(t)
	s.deploy(app(configMap("a"), task("farewell").hook("PostDelete")))
	s.hasFinalizers(argo.PostDeleteFinalizerName)
	s.ship(without("farewell"))
	s.gets(s.ref(), "{.metadata.finalizers[*]}", "")
}

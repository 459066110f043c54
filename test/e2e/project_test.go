package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/moorcd/moor/api/argo"
)

// frozen is a project's list of sync windows that forbids syncs at all times.
func frozen(fields string) string {
	return `spec: {syncWindows: [{kind: deny, schedule: "* * * * *", duration: 1h, applications: ["*"], ` + fields + `}]}`
}

const thawed = "spec: {syncWindows: null}"

func TestProjectWindowHoldsSyncsAndHeals(t *testing.T) {
	s := begin(t)
	s.add(project())
	s.deploy(app(configMap("a"), configMap("b")), ownProject)
	s.edit("AppProject/_name_", frozen("description: stocktaking"))
	// An app that notices a later change of its project has the window too.
	s.edit("AppProject/_name_", "spec: {destinations: null}")
	s.reports(argo.ApplicationConditionInvalidSpecError, "not permitted")
	s.edit("AppProject/_name_", "spec: {destinations: [{server: '*', namespace: '*'}]}")
	before := len(s.writes())

	s.edit("ConfigMap/a", "data: {k: edited}")
	s.reports("SyncWaiting", "blocked by sync window", "stocktaking")
	sha := s.push(without("b"))
	s.startSync("sync: {prune: true}")
	s.until("the manual sync waits", func(app *argo.Application) bool {
		return app.Operation != nil && s.holdsAll(app.Status.OperationState.Message, []string{"blocked by sync window"})
	})
	s.stillRuns()
	s.check(len(s.writes()) == before, "Moor wrote in a deny window: %q", s.writes()[before:])

	s.edit("AppProject/_name_", frozen("manualSync: true"))
	s.succeeds()
	s.synced(sha)
	s.absent("ConfigMap/b")

	s.push(app(configMap("c")))
	s.reports("SyncWaiting", "blocked by sync window")
	s.absent("ConfigMap/c")
	s.edit("AppProject/_name_", thawed)
	s.appears("ConfigMap/c")
}

func TestProjectWindowStopsARunningSyncBeforeItsNextWave(t *testing.T) {
	s := begin(t)
	s.add(project())
	s.propose(app(deployment("web").hanging(), configMap("later").wave(1)), ownProject)
	s.appears("Deployment/web")
	s.edit("AppProject/_name_", frozen("manualSync: true"))
	s.says("blocked by sync window")
	s.release("web")
	s.gets(s.ref(), listed("web", "health.status"), "Healthy")
	s.stillRuns()
	s.absent("ConfigMap/later")
	s.edit("AppProject/_name_", thawed)
	s.succeeds()
	s.exist("ConfigMap/later")
}

func TestProjectWindowEndsByTheClock(t *testing.T) {
	s := begin(t)
	start := time.Now().UTC().Truncate(time.Minute)
	end := time.Now().Add(8 * time.Second)
	s.add(project(fmt.Sprintf(`spec: {syncWindows: [{kind: deny, schedule: "%d %d * * *", duration: %s, namespaces: [_name_]}]}`,
		start.Minute(), start.Hour(), end.Sub(start))))
	s.deploy(app(configMap("a")), ownProject)
	started := s.app().Status.OperationState.StartedAt
	s.check(!started.Time.Before(end.Truncate(time.Second)), "the sync began at %s, before the window's end at %s", started, end)
}

func TestProjectWithABadWindowSyncsNothing(t *testing.T) {
	s := begin(t)
	s.add(project(`spec: {syncWindows: [{kind: deny, schedule: "at night", duration: 8h, applications: ["*"]}]}`))
	s.propose(app(configMap("a")), ownProject)
	s.reports(argo.ApplicationConditionSyncError, "syncWindows[0]", "at night")
	s.settlesAs(argo.SyncStatusCodeOutOfSync)
	s.wroteNothing()
}

func TestProjectPermitsItsOwnRepositories(t *testing.T) {
	s := begin(t)
	s.add(project("spec: {sourceRepos: null}"))
	repository := func(name, url, project string) object {
		return secret(name, "metadata: {namespace: _control_, labels: {argocd.argoproj.io/secret-type: repository}}",
			fmt.Sprintf("stringData: {url: %q, project: %q}", url, project))
	}
	s.add(repository("_name_-other", "_repo_", "other"))
	s.add(repository("_name_-pattern", "*", "_name_"))
	s.propose(app(configMap("a")), ownProject)
	s.reports(argo.ApplicationConditionInvalidSpecError, "not permitted")
	s.wroteNothing()
	s.add(repository("_name_", "_repo_", "_name_"))
	s.synced()
}

func TestProjectInheritsFromAGlobalOne(t *testing.T) {
	s := beginAlone(t, `{globalProjects: "[{projectName: all, labelSelector: {matchLabels: {tenant: 'yes'}}}]"}`)
	s.add(project("metadata: {labels: {tenant: 'yes'}}", "spec: {sourceRepos: null}"))
	s.propose(app(configMap("a"), secret("b")), ownProject, noRetry)
	s.reports("SettingsWarning", "global project all does not exist")
	s.reports(argo.ApplicationConditionInvalidSpecError, "not permitted")

	s.add(project("metadata: {name: all}", "spec: {namespaceResourceBlacklist: [{group: '', kind: Secret}]}"))
	s.says("namespaceResourceBlacklist")
	s.wroteNothing()
	s.ship(without("b"))
}

func TestProjectAdmitsAppsOfOtherNamespaces(t *testing.T) {
	s := beginAlone(t, "{}")
	s.add(project())
	s.deploy(in("home", configMap("home")), "source: {path: home}")
	s.commit(app(configMap("a")))
	const tenant = "Application/_name_/_name_"
	s.add(s.application(ownProject).with("metadata: {namespace: _name_, finalizers: [" + argo.ResourcesFinalizerName + "]}"))
	s.refresh()
	s.has(tenant, "{.status}", "")

	s.add(configMap("argocd-cmd-params-cm", "metadata: {namespace: _control_}", "data: {application.namespaces: 'other-*, /^(?!kube-)_name_$/'}"))
	s.gets(tenant, "{.status.conditions[0].message}", s.expand("spec.project: apps in namespace _name_ are not permitted to use project _name_: see its sourceNamespaces"))
	s.absent("ConfigMap/a")

	s.edit("AppProject/_name_", "spec: {sourceNamespaces: ['s*']}")
	s.gets(tenant, "{.status.sync.status}", "Synced")
	s.has("ConfigMap/a", trackingID, s.name+"_"+s.name+":/ConfigMap:"+s.name+"/a")
	s.remove("ConfigMap/a")
	s.appears("ConfigMap/a")

	// The two apps have one name, and neither takes the other's objects for its own.
	s.restart()
	s.settlesAs(argo.SyncStatusCodeSynced)
	s.wroteTimes(0, "delete")
	s.remove(tenant)
	s.goes(tenant, "ConfigMap/a")
	s.exist("ConfigMap/home")
}

func TestProjectWithAFinalizerOutlivesItsApps(t *testing.T) {
	s := begin(t)
	s.add(project("metadata: {finalizers: [" + argo.ResourcesFinalizerName + "]}"))
	s.deploy(app(configMap("a")), ownProject)
	s.remove("AppProject/_name_")
	s.ship(app(configMap("a", "data: {k: new}")))
	s.startsGoing("AppProject/_name_")
	s.cascade()
	s.goes(s.ref(), "ConfigMap/a", "AppProject/_name_")
}

func TestSettingsKeepTheLastGoodValues(t *testing.T) {
	s := beginAlone(t, `{resource.customizations.ignoreDifferences.ConfigMap: "jsonPointers: [/data/k]"}`)
	s.deploy(app(configMap("a")))
	s.edit("ConfigMap/_control_/argocd-cm", "data: {resource.customizations.ignoreDifferences.ConfigMap: null, timeout.reconciliation: soon}")
	s.reports("SettingsWarning", "argocd-cm", "timeout.reconciliation", `"soon"`)
	s.edit("ConfigMap/a", "data: {k: edited}")
	s.rests()

	s.edit("ConfigMap/_control_/argocd-cm", "data: {timeout.reconciliation: 3m}")
	s.reportsNothing()
	s.eventually("the edit is healed", func() bool { return s.get("ConfigMap/a", value) != "edited" })
}

package e2e

import (
	"testing"

	"github.com/moorcd/moor/api/argo"
)

const dependsOn = "moorcd.io/depends-on"

// after creates a sibling app for the folder of its name, which depends on other apps.
func (s *story) after(name, dependencies string, spec ...string) *story {
	s.Helper()
	other := s.sibling(name)
	other.appears("ServiceAccount/default")
	other.add(other.application(append(spec, "source: {path: "+name+"}")...).annotate(dependsOn, dependencies))
	return other
}

func TestSyncWaitsForDependencies(t *testing.T) {
	s := begin(t)
	s.commit(in("db", deployment("db").hanging()).and(in("api", configMap("api"))).and(in("web", configMap("web"))))
	web, api := s.after("web", "_name_-api"), s.after("api", "_name_-db", "source: {targetRevision: HEAD}")
	web.reports("SyncWaiting", "_name_-db", "does not exist")
	db := s.after("db", "")
	web.reports("SyncWaiting", "_name_-db", "Progressing")
	s.absent("ConfigMap/api", "ConfigMap/web")
	s.release("db")
	web.synced()
	web.reportsNothing()
	s.wrote("create Deployment/db", "create ConfigMap/api", "create ConfigMap/web")

	// Only the last app is told of the commit, and the one between is not touched by it.
	sha := web.push(in("db", deployment("db").container("image: 'db:2'").hanging()).and(in("web", configMap("web", "data: {k: new}"))))
	web.reports("SyncWaiting", "_name_-db", "Progressing")
	db.synced(sha)
	api.synced(sha)
	web.startSync()
	web.until("the manual sync waits", func(app *argo.Application) bool {
		return app.Operation != nil && s.holdsAll(app.Status.OperationState.Message, []string{"waiting for app _name_-db"})
	})
	s.wroteTimes(0, "change ConfigMap/web")

	// What was synced is still healed.
	s.remove("ConfigMap/api")
	s.appears("ConfigMap/api")
	s.release("db")
	web.synced(sha)
	s.has("ConfigMap/web", value, "new")
}

func TestSyncNamesACycleOfDependencies(t *testing.T) {
	s := begin(t)
	s.commit(in("a", configMap("a")).and(in("b", configMap("b"))))
	a, b := s.after("a", "_name_-b"), s.after("b", "_name_-a")
	a.reports("DependencyError", "cycle: _name_-a -> _name_-b -> _name_-a")
	b.reports("DependencyError", "cycle: _name_-b -> _name_-a -> _name_-b")
	s.wroteNothing()
	b.edit(b.ref(), "metadata: {annotations: {"+dependsOn+": null}}")
	a.synced()
	a.reportsNothing()
	s.wrote("create ConfigMap/b", "create ConfigMap/a")
}

func TestSyncDeletesDependentsFirst(t *testing.T) {
	s := begin(t)
	s.commit(in("db", configMap("db")).and(in("web", configMap("web").held())))
	db, web := s.after("db", ""), s.after("web", "_name_-db")
	web.synced()
	db.cascade()
	db.reports(argo.ApplicationConditionDeletionError, "depend on it", "_name_-web")
	web.cascade()
	s.startsGoing("ConfigMap/web")
	db.refresh()
	s.exist("ConfigMap/db")
	s.letGo("ConfigMap/web")
	s.goes(web.ref(), db.ref(), "ConfigMap/db")
}

func TestSyncWaitsForAParentToChangeADependency(t *testing.T) {
	s := begin(t)
	db, web := s.sibling("db"), s.sibling("web")
	s.appears("ServiceAccount/default")
	children := func(version string) files {
		return app(db.application("source: {path: db"+version+"}").wave(1), web.application("source: {path: web"+version+"}").annotate(dependsOn, "_name_-db"))
	}
	s.deploy(children("1").and(in("db1", configMap("db"))).and(in("web1", configMap("web"))).
		and(in("db2", configMap("db", "data: {k: new}"))).and(in("web2", configMap("web", "data: {k: new}"))))
	web.synced()
	s.push(children("2").and(app(deployment("slow").hanging())))
	web.reports("SyncWaiting", "_name_-db", "about to be changed by app _name_")
	s.has("ConfigMap/web", value, "v")
	s.release("slow")
	s.gets("ConfigMap/web", value, "new")
	s.has("ConfigMap/db", value, "new")
}

package e2e

import (
	"testing"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/notify"
)

const autoRollback = "moorcd.io/auto-rollback"

// stuck is a release whose rollout Kubernetes gives up at once.
func stuck(version int) object {
	return web(version).failing().with("spec: {progressDeadlineSeconds: 1}")
}

func (s *story) rolledBackTo(sha string, words ...string) {
	s.Helper()
	s.reports("Pinned", append(words, "rollback to "+sha)...)
	state := s.succeeds()
	s.check(state.SyncResult.Revision == sha, "the last sync is to %s, want %s", state.SyncResult.Revision, sha)
	s.health(argo.HealthStatusHealthy)
	s.settlesAs(argo.SyncStatusCodeOutOfSync)
}

func TestSyncRollsBackByItself(t *testing.T) {
	s := beginAlone(t, "{}")
	chat := s.inbox()
	s.configure(notifications, object{
		"service.slack": "{token: t, apiURL: " + chat.url + "}", "subscriptions": "[{recipients: ['slack:ops'], triggers: [on-rolled-back, on-canary-paused, on-canary-aborted]}]",
	})
	s.commit(shop(stuck(1), configMap("migrate").hook("PreSync")))
	s.appears("ServiceAccount/default")
	s.add(s.application("revisionHistoryLimit: 1").annotate(autoRollback, "1h"))
	s.reports("RollbackWarning", "no earlier sync", "Degraded")
	good := s.ship(app(web(2)))
	s.health(argo.HealthStatusHealthy)

	s.Log("a sync that turns Degraded is undone, with no hook and no deletion")
	bad := s.push(app(stuck(3), settingsOf("third"), configMap("added")))
	s.rolledBackTo(good, bad, "turned Degraded", "Deployment _name_/web")
	s.has("Deployment/web", webImage, "web:2")
	s.has("ConfigMap/settings", value, "first")
	s.exist("ConfigMap/added")
	s.wroteTimes(3, "create ConfigMap/migrate")
	s.announces("Warning RolledBack", good)
	told := []string{"_name_ is rolled back to " + good + ".\nMoor has decided that, since after the sync to " + bad}
	chat.gets(told...)

	s.Log("it stays there through a restart and another app's commit")
	// A message that is sent and not yet recorded would be sent again.
	s.until("the message is recorded", func(app *argo.Application) bool { return app.Annotations[notify.Annotation] != "" })
	s.restart(func() { s.commit(in("other", configMap("b"))) })
	s.settlesAs(argo.SyncStatusCodeOutOfSync)
	s.has("Deployment/web", webImage, "web:2")

	s.Log("a sync that waits for a wave past its time is ended for it")
	s.edit(s.ref(), "metadata: {annotations: {"+autoRollback+": 2s}}")
	s.push(app(web(4).hanging(), configMap("later").wave(1)))
	s.rolledBackTo(good, "not Healthy within 2s")
	s.absent("ConfigMap/later")
	chat.gets(append(told, "_name_ is rolled back")...)

	s.Log("a fix lifts the pin, and its canary notifies")
	s.edit(s.ref(), "metadata: {annotations: {"+autoRollback+": 1h}}")
	sha := s.push(app(web(5), trial(untilPromoted)))
	s.canaryAt(1)
	told = append(told, "_name_ is rolled back", "_name_ has a canary that waits to be promoted")
	chat.gets(told...)
	s.desk().moor(0, "app abort _name_ "+hubNamespace)
	s.aborts(sha)
	chat.gets(append(told, "_name_ has aborted a canary")...)

	s.edit(s.ref(), "metadata: {annotations: {"+autoRollback+": soon}}")
	s.reports(argo.ApplicationConditionInvalidSpecError, autoRollback, `"soon"`)
}

package e2e

import (
	"net/http"
	"testing"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/test/sandbox"
)

func TestSyncResumesAfterAKillDuringAHook(t *testing.T) {
	s := beginAlone(t, "{}")
	generated := task("x").hook("PreSync").wave(-1).with("metadata: {name: null, generateName: first-}")
	s.propose(app(generated, job("migrate").hook("PreSync").hanging(), configMap("a")))
	s.awaitsWrite("create Job/migrate")
	s.restart()
	s.release("migrate")
	s.synced()
	s.wroteTimes(1, "create Job/migrate")
	s.wroteTimes(1, "create Pod/first-")
}

func TestSyncCatchesUpAfterAKill(t *testing.T) {
	s := beginAlone(t, "{}")
	s.deploy(app(configMap("a"), deployment("untouched"), service("last-of-its-kind")).and(in("other", configMap("b"))))
	other := s.neighbour()
	other.synced()
	var sha string
	s.restart(func() {
		s.edit("ConfigMap/a", "data: {k: edited}")
		sha = s.commit(without("last-of-its-kind"))
		other.cascade()
	})
	s.synced(sha)
	s.has("ConfigMap/a", value, "v")
	s.goes("Service/last-of-its-kind", other.ref(), "ConfigMap/b")
	s.wroteTimes(0, "change Deployment/untouched")
}

func (s *story) leader() string {
	s.Helper()
	return s.get("Lease/_control_/moor", "{.spec.holderIdentity}")
}

func TestSyncHasOneLeader(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*story, *sandbox.Moor){
		"stopped": func(s *story, leader *sandbox.Moor) { s.must(leader.Terminate()) },
		"killed":  func(_ *story, leader *sandbox.Moor) { leader.Kill() },
	} {
		t.Run(name, func(t *testing.T) {
			s := beginAlone(t, "{}")
			s.deploy(app(configMap("a"), configMap("hook").hook("PreSync")))
			first := s.leader()
			s.addReplica()
			s.ship(app(configMap("a", "data: {k: second}")))
			s.check(s.leader() == first, "the standby took the Lease from a live leader")
			s.wroteTimes(2, "create ConfigMap/hook")
			s.wroteTimes(1, "change ConfigMap/a")

			s.ended, s.replicas = s.replicas[:1:1], s.replicas[1:]
			end(s, s.ended[0])
			s.ship(app(configMap("a", "data: {k: third}")))
			s.check(s.leader() != first, "the Lease still names the replica that ended")
		})
	}
}

func TestSyncOutlastsABrokenCRD(t *testing.T) {
	s := beginApart(t)
	s.addWidgetCRD(widgetCRD(anything))
	s.deploy(app(widget("w"), configMap("a"), configMap("b")).and(in("other", configMap("c"))))
	failing := s.serveTLS(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "out of order", http.StatusInternalServerError)
	})
	s.restart(func() {
		// Widgets are stored as v1, and now every read needs a conversion that fails.
		s.edit(widgetCRDRef, `
spec:
  versions:
    - {name: v1, served: true, storage: false, schema: {openAPIV3Schema: `+anything+`}}
    - {name: v2, served: true, storage: true, schema: {openAPIV3Schema: `+anything+`}}
  conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: `+failing+`}}`)
		s.commit(without("b").and(app(widget("w", "apiVersion: _name_.example.com/v2"))))
	})
	s.neighbour().synced()

	s.becomes(argo.SyncStatusCodeUnknown)
	s.reports(argo.ApplicationConditionComparisonError, "Widget")
	s.settle()
	s.exist("ConfigMap/b")
}

package e2e

import (
	"strings"
	"testing"

	"github.com/moorcd/moor/api/argo"
)

func TestSyncGoesOnAfterLosingTheLease(t *testing.T) {
	s := beginAlone(t, "{}")
	s.deploy(app(configMap("a")))
	s.edit("Lease/_control_/moor", "spec: {holderIdentity: another-replica, leaseDurationSeconds: 600}")
	s.eventually("the leader has stepped down", func() bool { return strings.Contains(s.replicas[0].Log(), "could not be renewed") })

	s.edit("ConfigMap/a", "data: {k: edited}")
	s.edit("Lease/_control_/moor", "spec: {holderIdentity: ''}")
	s.gets("ConfigMap/a", "{.data.k}", "v")
	s.ship(app(configMap("b")))
	s.exist("ConfigMap/b")
}

func TestSyncKeepsRandomValuesOverARestart(t *testing.T) {
	s := beginAlone(t, "{}")
	s.deploy(chart("", showing("{{ randAlpha 24 }}")))
	value := s.get("ConfigMap/a", "{.data.k}")
	s.restart()
	s.rests()
	s.restart(func() { s.commit(files{"elsewhere/README.md": "someone else's commit"}) })
	s.rests()
	s.has("ConfigMap/a", "{.data.k}", value)
}

func TestSyncGoesOnOnceAnImmutableObjectIsDeleted(t *testing.T) {
	s := begin(t)
	s.deploy(app(configMap("a", "immutable: true")), noRetry, noSelfHeal)
	s.push(app(configMap("a", "immutable: true", "data: {k: new}")))
	s.reports(argo.ApplicationConditionSyncError, "immutable", "delete it by hand")
	s.remove("ConfigMap/a")
	s.gets("ConfigMap/a", "{.data.k}", "new")
}

func TestSyncHealsAroundAnObjectThatCannotBeHealed(t *testing.T) {
	each(t, map[string]string{"while it retries": "syncPolicy: {retry: {limit: 5, backoff: {duration: 1h, maxDuration: 1h}}}", "after it gave up": noRetry},
		func(s *story, retry string) {
			s.deploy(app(configMap("a"), configMap("stuck")), retry)
			s.edit("ConfigMap/stuck", "{immutable: true, data: {k: edited}}")
			s.says("immutable")
			s.edit("ConfigMap/a", "data: {k: edited}")
			s.gets("ConfigMap/a", "{.data.k}", "v")
			s.says("immutable")
		})
}

func TestSyncHealsADeletedNamespaceOrCRD(t *testing.T) {
	type holder struct{ outer, inner object }
	each(t, map[string]holder{
		"Namespace": {thing("v1", "Namespace", "_name_-inner"), configMap("inner", "metadata: {namespace: _name_-inner}")},
		"CRD":       {widgetCRD("{type: object}"), widget("inner")},
	}, func(s *story, c holder) {
		s.deploy(app(c.outer, c.inner))
		uid := s.get(c.outer.ref(), "{.metadata.uid}")
		s.remove(c.outer.ref())
		s.eventually("it is there again", func() bool {
			now := s.get(c.outer.ref(), "{.metadata.uid}")
			return now != uid && now != noObject
		})
		s.refresh()
		s.synced()
	})
}

func TestSyncHandsOverToAChildOfTheSameCommit(t *testing.T) {
	s := begin(t)
	s.deploy(app(configMap("a"), configMap("moved")))
	uid, child := s.get("ConfigMap/moved", "{.metadata.uid}"), s.sibling("child")
	s.ship(without("moved").and(app(child.application("source: {path: child}"))).and(in("child", configMap("moved"))))
	child.synced()
	s.has("ConfigMap/moved", "{.metadata.uid}", uid)
}

func TestSyncRenamedChildKeepsItsObjects(t *testing.T) {
	s := begin(t)
	child := func(app *story) object {
		return app.application("source: {path: child}").with("metadata: {finalizers: [" + argo.ResourcesFinalizerName + "]}")
	}
	before, after := s.sibling("before"), s.sibling("after")
	s.deploy(app(child(before)).and(in("child", configMap("data"))))
	before.synced()
	uid := s.get("ConfigMap/data", "{.metadata.uid}")
	s.push(without(before.appName).and(app(child(after))))
	s.goes(before.ref())
	after.synced()
	s.has("ConfigMap/data", "{.metadata.uid}", uid)
}

func TestSyncSharedCRDStaysWithTheAppThatHasIt(t *testing.T) {
	s := begin(t)
	s.deploy(app(widgetCRD("{type: object, description: first}")).and(in("other", widgetCRD("{type: object, description: second}"))))
	other := s.neighbour()
	other.reports(argo.ApplicationConditionSharedResourceWarning, "App _name_ has it")
	other.settlesAs(argo.SyncStatusCodeOutOfSync)
	s.rests()
	s.has(widgetCRDRef, "{.spec.versions[0].schema.openAPIV3Schema.description}", "first")
}

func TestSyncCustomResourceWithNullsAndLists(t *testing.T) {
	s := begin(t)
	s.addWidgetCRD(widgetCRD(`{type: object, properties: {spec: {type: object, properties: {
  plain: {type: string}, map: {type: object, additionalProperties: {type: string}},
  set: {type: array, x-kubernetes-list-type: set, items: {type: string}},
  keyed: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name, zone], items: {type: object, required: [name],
    properties: {name: {type: string}, zone: {type: string, default: a}, size: {type: integer}}}}}}}}`))
	nulled := widget("nulled")
	nulled["spec"] = map[string]any{"plain": nil}
	s.deploy(app(nulled, widget("emptied", "spec: {map: {k: v}}"), widget("set", "spec: {set: [p, q]}"), widget("keyed", "spec: {keyed: [{name: p, size: 1}]}")))
	s.rests()

	s.edit("Widget/set", "spec: {set: [edited, q]}")
	s.gets("Widget/set", "{.spec.set[*]}", "p q")
	s.edit("Widget/keyed", "spec: {keyed: [{name: p, zone: a, size: 2}]}")
	s.gets("Widget/keyed", "{.spec.keyed[*].size}", "1")
	s.ship(app(widget("emptied", "spec: {map: {}}")))
	s.has("Widget/emptied", "{.spec.map}", "{}")
	s.rests()
}

func TestSyncDroppedServiceAccountGoes(t *testing.T) {
	s := begin(t)
	s.deploy(app(deployment("web", "spec: {replicas: 0, template: {spec: {serviceAccountName: powerful}}}")))
	s.ship(app(deployment("web", "spec: {replicas: 0}")))
	s.has("Deployment/web", "{.spec.template.spec.serviceAccountName}{.spec.template.spec.serviceAccount}", "")
	s.rests()
}

func TestSyncCommitAfterAnEditLeavesNothingOfIt(t *testing.T) {
	s := begin(t)
	s.deploy(app(deployment("web"), configMap("a", "data: {old: x}")), noSelfHeal)
	s.edit("ConfigMap/a", "data: {old: hotfix}")
	s.edit("Deployment/web", "spec: {template: {spec: {containers: [{name: renamed, image: 'web:1'}]}}}")
	s.gets(s.ref(), listed("a", "status")+" "+listed("web", "status"), "OutOfSync OutOfSync")
	s.settlesAs(argo.SyncStatusCodeOutOfSync)
	s.ship(app(deployment("web").container("image: 'web:2'"), configMap("a")))
	s.has("ConfigMap/a", "{.data}", `{"k":"v"}`)
	s.has("Deployment/web", "{.spec.template.spec.containers[*].image}", "web:2")
}

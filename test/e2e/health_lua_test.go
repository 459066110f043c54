package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/moorcd/moor/api/argo"
)

const (
	widgetCheck = "resource.customizations.health._name_.example.com_Widget"
	byPhase     = "return {status = obj.status and obj.status.phase or 'Progressing', message = 'by script'}"
)

// customize sets one key of the story's own argocd-cm.
func (s *story) customize(key, value string) {
	s.Helper()
	s.edit("ConfigMap/_control_/argocd-cm", fmt.Sprintf("data: {%q: %q}", key, value))
}

func TestHealthLuaHoldsUpHooksAndWavesAndReloads(t *testing.T) {
	s := beginAlone(t, fmt.Sprintf("{%s: %q}", widgetCheck, byPhase))
	s.addWidgetCRD(widgetCRD(anything))
	sha := s.commit(app(widget("migrate").hook("PreSync"), widget("db"), configMap("later").wave(1)))
	s.create()
	s.gets("Widget/migrate", "{.metadata.finalizers[0]}", "argocd.argoproj.io/hook-finalizer")
	s.stillRuns()
	s.absent("Widget/db")

	s.edit("Widget/migrate", "status: {phase: Healthy}")
	s.appears("Widget/db")
	s.stillRuns()
	s.absent("ConfigMap/later")
	s.has(s.ref(), listed("db", "health.message"), "by script")
	s.health(argo.HealthStatusProgressing)

	s.edit("Widget/db", "status: {phase: Healthy}")
	s.synced(sha)
	s.health(argo.HealthStatusHealthy)

	s.customize(widgetCheck, "hs = {}\nreturn obj.status.missing.field")
	s.reports("ComparisonError", "Widget", "db", widgetCheck+": line 2")
	s.health(argo.HealthStatusUnknown)
	// A broken check must not keep a fix from being deployed.
	s.ship(app(configMap("later", "data: {k: fixed}")).and(without("migrate")))

	// The same version of the object is judged anew as time passes.
	s.customize(widgetCheck, "return {status = 'Suspended', message = os.time()}")
	s.health(argo.HealthStatusSuspended)
	s.reportsNothing()
	first := s.get(s.ref(), listed("db", "health.message"))
	s.eventually("the check has run again", func() bool {
		s.refresh()
		return s.get(s.ref(), listed("db", "health.message")) != first
	})
}

func TestHealthLuaWinsOverTheRulesAndKeepsSecrets(t *testing.T) {
	s := beginAlone(t, `{resource.customizations.health.Service: "return {status = 'Degraded'}", resource.customizations.useOpenLibs.Secret: "true",
resource.customizations.health.Secret: "error(obj.data.pin:sub(1, 8))"}`)
	s.deploy(app(service("web"), secret("login", "data: {pin: aHVudGVyMg==}")))
	s.has(s.ref(), listed("web", "health.status"), "Degraded")
	s.reports("ComparisonError", "health.Secret: line 1: (hidden)")
	s.check(!strings.Contains(string(s.encode(s.app()))+s.events()+s.log(), "aHVudGVy"), "a part of the Secret is shown")
}

func TestHealthLuaMakesAParentWaitForItsChild(t *testing.T) {
	const ofTheChild = "return {status = obj.status and obj.status.health and obj.status.health.status or 'Progressing'}"
	s := beginAlone(t, fmt.Sprintf("{resource.customizations.health.argoproj.io_Application: %q}", ofTheChild))
	child := s.sibling("child")
	sha := s.commit(app(child.application("source: {path: child}", "syncPolicy: null"), configMap("later").wave(1)).and(in("child", task("start").hanging())))
	s.create()
	// A child that has yet to sync holds up the wave, but does not count for its parent's health.
	child.health(argo.HealthStatusMissing)
	s.health(argo.HealthStatusHealthy)
	s.stillRuns()

	child.sync()
	s.health(argo.HealthStatusProgressing)
	s.stillRuns()
	s.absent("ConfigMap/later")
	s.release("start")
	s.synced(sha)
	s.exist("ConfigMap/later")
}

func TestSyncKnownTypeFields(t *testing.T) {
	s := beginAlone(t, "{}")
	s.addWidgetCRD(widgetCRD(anything))
	s.deploy(app(widget("db", "spec: {memory: 1024Mi}")), "syncPolicy: {automated: {selfHeal: false}}")
	s.edit("Widget/db", "spec: {memory: 1Gi}")
	s.becomes(argo.SyncStatusCodeOutOfSync)
	s.customize("resource.customizations.knownTypeFields._name_.example.com_Widget", "[{field: spec.memory, type: core/Quantity}]")
	s.rests()
	s.edit("Widget/db", "spec: {memory: 2Gi}")
	s.becomes(argo.SyncStatusCodeOutOfSync)
}

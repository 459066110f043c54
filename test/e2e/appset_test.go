package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
)

const idleApps = "template: {spec: {syncPolicy: null}}"

func TestApplicationSetKeepsItsApps(t *testing.T) {
	s := begin(t)
	a := s.sibling("a")
	s.commit(environments("a", "b", "c"))
	s.addSet(s.applicationSet(rows("a", "b"), "preservedFields: {labels: [mine]}", "ignoreApplicationDifferences: [{jsonPointers: [/spec/revisionHistoryLimit]}]"))
	s.gets(setRef, "{.status.resources[*].status} {.status.resources[*].health.status} {.status.resourcesCount}", "Synced Synced Healthy Healthy 2")
	s.has(setRef, setHealth, "Healthy")
	s.has(appOf("a"), owners+" {.metadata.finalizers[*]}", "_name_ "+argo.ResourcesFinalizerName)
	a.synced()
	s.sibling("b").synced()
	before := s.controlWrites()
	s.refreshSet()
	s.check(s.controlWrites() <= before+1, "Moor made %d writes for a refresh at rest", s.controlWrites()-before)

	s.edit(appOf("a"), "{metadata: {labels: {mine: x, stray: x}}, spec: {revisionHistoryLimit: 3, syncPolicy: {retry: {limit: 1}}}}")
	s.gets(appOf("a"), "{.metadata.labels} {.spec.revisionHistoryLimit} {.spec.syncPolicy.retry}", `{"env":"a","mine":"x"} 3 `)
	s.check(len(a.app().Status.History) == 1, "the app's status was touched")

	first := s.get(appOf("a"), uid)
	s.remove(appOf("a"))
	s.eventually("the app is made again", func() bool {
		return s.get(appOf("a"), uid) != first && a.app().Status.Sync.Status == argo.SyncStatusCodeSynced
	})

	s.changeSet(rows("a", "a", "c"))
	s.setReports("ErrorOccurred=True", "_name_-a", "duplicate")
	s.goes(appOf("b"), "ConfigMap/b")
	s.appears("ConfigMap/c")
	s.exist(appOf("a"))

	s.addSet(s.applicationSet(rows("c")).with("metadata: {name: _name_-rival}"))
	s.gets(setRef+"-rival", "{.status.health.message}", "app _name_-c is already owned by ApplicationSet _name_")
	s.changeSet(rows("a"))
	s.gets(appOf("c"), owners, "_name_-rival")

	s.remove(setRef)
	s.goes(appOf("a"), "ConfigMap/a")
}

func TestApplicationSetPolicyOutlivesTheSet(t *testing.T) {
	s := begin(t)
	s.sibling("a")
	s.sibling("b")
	s.commit(environments("a", "b"))
	s.addSet(s.applicationSet(rows("a", "b"), idleApps, "syncPolicy: {applicationsSync: create-update}").
		with("metadata: {finalizers: [" + argo.ResourcesFinalizerName + "]}"))
	s.gets(setRef, setApps, "_name_-a _name_-b")
	s.changeSet(rows("a") + ", syncPolicy: {preserveResourcesOnDeletion: true}, template: {metadata: {labels: null}}")
	s.refreshSet()
	s.has(appOf("a"), "{.metadata.finalizers}{.metadata.labels}", "")
	s.remove(setRef)
	s.goes(setRef)
	for _, env := range []string{"a", "b"} {
		s.exist(appOf(env))
		s.has(appOf(env), owners, "")
	}
}

func TestApplicationSetLeavesAPausedApp(t *testing.T) {
	s := begin(t)
	b := s.sibling("b")
	s.commit(environments("a", "b"))
	s.addSet(s.applicationSet(rows("a", "b")))
	b.synced()
	b.moorApp("pause", "--reason", "an incident")
	s.gets(setRef, "{.metadata.finalizers[*]}", argo.ResourcesFinalizerName)
	s.changeSet(rows("a"))
	s.setReports("ResourcesUpToDate=False", "_name_-b", "paused")
	s.remove(setRef)
	s.goes(appOf("a"))
	s.exist(appOf("b"))
	b.moorApp("resume")
	s.goes(setRef, appOf("b"), "ConfigMap/b")
}

func TestApplicationSetLeavesAProtectedApp(t *testing.T) {
	s := begin(t)
	s.sibling("a")
	s.commit(environments("a"))
	s.addSet(s.applicationSet(rows("a"), "preservedFields: {annotations: [moorcd.io/protect]}"))
	s.appears("ConfigMap/a")
	s.edit(appOf("a"), "metadata: {annotations: {moorcd.io/protect: 'true'}}")
	s.gets(setRef, "{.metadata.finalizers[*]}", argo.ResourcesFinalizerName)
	s.remove(setRef)
	s.setReports("ResourcesUpToDate=False", "_name_-a", "moorcd.io/protect")
	s.has(appOf("a"), "{.metadata.deletionTimestamp}", "")
	s.edit(appOf("a"), "metadata: {annotations: {moorcd.io/protect: 'false'}}")
	s.goes(setRef, appOf("a"), "ConfigMap/a")
}

func TestApplicationSetHoldsAMassDeletion(t *testing.T) {
	s := beginAlone(t, "{}")
	s.commit(environments("e0"))
	var envs []string
	for i := range 13 {
		envs = append(envs, fmt.Sprint("e", i))
	}
	intact := func() {
		s.Helper()
		s.refreshSet()
		s.has(setRef, "{.status.resourcesCount} "+setHealth, "13 Suspended")
	}
	s.addSet(s.applicationSet(rows(envs...), idleApps, "syncPolicy: {preserveResourcesOnDeletion: true}"))
	s.gets(setRef, "{.status.resourcesCount}", "13")
	s.approveSetAt(time.Now())
	s.changeSet(rows("e0", "e1"))
	s.setReports("ResourcesUpToDate=False", "11 of the set's 13", "_name_-e12", "deletion-approved", "set before")
	intact()
	s.approveSetAt(time.Now().Add(time.Hour))
	s.setReports("ResourcesUpToDate=False", "future")
	intact()

	s.restart(func() {
		s.approveSetAt(time.Now())
		s.changeSet(rows("e0"))
	})
	s.setReports("ResourcesUpToDate=False", "12 of the set's 13")
	intact()

	s.restart(func() {
		spent := s.set().Annotations[approvalAnnotation]
		s.eventually("the clock has moved on", func() bool { return time.Now().UTC().Format(time.RFC3339) != spent })
		s.approveSetAt(time.Now())
	})
	s.gets(setRef, setApps+" "+setHealth, "_name_-e0 Healthy")
	s.eventually("the list is cleared", func() bool {
		return !strings.Contains(string(s.encode(s.list("ApplicationState", metav1.ListOptions{}))), "deletionHold")
	})
}

func TestApplicationSetRollsOutInSteps(t *testing.T) {
	s := beginAlone(t, "{timeout.reconciliation: 0s}")
	dev, prod := s.sibling("dev"), s.sibling("prod")
	const stands = "{.status.applicationStatus[*].status}"
	s.appears("ServiceAccount/default")
	s.addSet(s.applicationSet(rows(), `strategy: {type: RollingSync, deletionOrder: Reverse, rollingSync: {steps: [
  {matchExpressions: [{key: env, operator: In, values: [dev]}]}, {matchExpressions: [{key: env, operator: In, values: [prod]}], maxUpdate: 10%}]}}`))
	s.setReports("RolloutProgressing=False", "enable.progressive.syncs")
	s.setParams("{enable.progressive.syncs: 'true'}")
	s.setReports("RolloutProgressing=False", "completed")
	s.commit(in("envs/dev", deployment("dev")).and(environments("prod")))
	s.changeSet(rows("dev", "prod"))
	s.gets(setRef, stands, "Healthy Healthy")
	s.wrote("create Deployment/dev", "create ConfigMap/prod")
	s.has(prod.ref(), "{.spec.syncPolicy.automated.enabled} {.status.operationState.operation.initiatedBy.automated}", "false true")

	// Only the later step hears of the commit.
	sha := prod.push(in("envs/dev", deployment("dev").container("image: 'web:2'").hanging()).and(in("envs/prod", configMap("prod", "data: {k: new}").held())))
	dev.synced(sha)
	s.gets(setRef, stands, "Progressing Waiting")
	s.restart()
	s.refreshSet()
	s.setReports("RolloutProgressing=True", "step 1")
	s.check(prod.refresh().Operation == nil, "the second step has begun")
	s.has("ConfigMap/prod", value, "v")
	s.release("dev")
	s.gets("ConfigMap/prod", value, "new")
	s.gets(setRef, stands+" "+setHealth, "Healthy Healthy Healthy")

	// A fix displaces the sync that waits for what it mends.
	dev.push(in("envs/dev", deployment("dev").container("image: 'web:typo'").hanging(), configMap("late").wave(1)))
	dev.says("waiting for healthy state")
	sha = dev.push(in("envs/dev", deployment("dev").container("image: 'web:3'")))
	dev.synced(sha)
	s.gets(setRef, stands+" "+setHealth, "Healthy Healthy Healthy")

	s.remove(setRef)
	s.startsGoing("ConfigMap/prod")
	s.setReports("ResourcesUpToDate=False", "waits for its apps")
	s.exist(dev.ref())
	s.letGo("ConfigMap/prod")
	s.goes(setRef, dev.ref(), "Deployment/dev")
}

func TestApplicationSetCRDMayBeAbsent(t *testing.T) {
	s := beginApart(t)
	const crd = "CustomResourceDefinition/applicationsets.argoproj.io"
	s.restart(func() {
		s.remove(crd)
		s.goes(crd)
		s.eventually("sets are no longer served", func() bool {
			_, err := s.resource("ApplicationSet", "").List(s.Context(), metav1.ListOptions{})
			return apierrors.IsNotFound(err)
		})
	})
	s.deploy(app(configMap("a")))
	s.check(strings.Count(s.log(), "no CRD for ApplicationSets") == 1, "the log does not say once that the CRD is missing")
}

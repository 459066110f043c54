package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/test/sandbox"
)

// wroteOnlyItsOwn checks all that an attached agent has stored.
func (a *fleetAgent) wroteOnlyItsOwn() {
	a.Helper()
	for _, w := range a.storedBy(sandbox.MoorUser) {
		own := w.Resource == "applications" || w.Resource == "events" || strings.HasPrefix(w.Name, "hub-") || strings.HasPrefix(w.Name, "moor")
		a.check(own && w.Namespace == a.control || strings.HasSuffix(w.Resource, "reviews"), "the attached agent wrote: %+v", w)
	}
}

// takesOver restarts the agent without --attach, and checks that it syncs some apps with no write outside the control namespace.
func (a *fleetAgent) takesOver(apps ...*story) {
	a.Helper()
	a.must(a.replicas[0].Terminate())
	a.replicas, a.ended = nil, append(a.ended, a.replicas...)
	a.wroteOnlyItsOwn()
	var started []metav1.Time
	for _, app := range apps {
		started = append(started, app.app().Status.OperationState.StartedAt)
		a.edit(app.ref(), "status: {sync: {status: Unknown}}")
	}
	a.flags = slices.DeleteFunc(a.flags, func(flag string) bool { return flag == "--attach" })
	a.start()
	for i, app := range apps {
		a.check(app.settlesAs(argo.SyncStatusCodeSynced).Status.OperationState.StartedAt.Equal(&started[i]), "%s was synced again", app.appName)
	}
	for _, w := range a.storedBy(sandbox.MoorUser) {
		a.check(w.Namespace == a.control || strings.HasSuffix(w.Resource, "reviews"), "taking over wrote: %+v", w)
	}
	// The hub drops a refresh for an agent that is away, so it must have heard from the new process.
	a.hub.gets(a.onHub(), "{.status.state} {.status.attached}", "Connected ")
}

// The story plays Argo CD's part by hand, with the labels that its Helm chart gives a release named gitops.
func TestFleetAttachLeavesAllSyncingToArgoCD(t *testing.T) {
	s := beginHub(t)
	a := s.prepareAgent("eu", agentSetup{attach: true, settings: "{agent.allow.namespaces: _name_}"})
	var moors []string
	for _, crd := range a.list("CustomResourceDefinition", metav1.ListOptions{}) {
		if strings.HasSuffix(crd.GetName(), ".moorcd.io") {
			a.remove("CustomResourceDefinition/" + crd.GetName())
			moors = append(moors, "CustomResourceDefinition/"+crd.GetName())
		}
	}
	a.goes(moors...)
	const controller, refusal = "Deployment/_control_/gitops-ctl", `{.status.conditions[?(@.type=="AgentError")].message}`
	a.add(deployment("gitops-ctl", "metadata: {namespace: _control_, labels: {app.kubernetes.io/part-of: argocd, app.kubernetes.io/component: application-controller, app.kubernetes.io/instance: gitops}}"))
	ready := func(ref string, pods int) {
		a.edit(ref, fmt.Sprintf("status: {replicas: 3, readyReplicas: %d}", pods), "status")
	}
	ready(controller, 1)
	a.start()
	a.is(moor.AgentConnected)

	// argoCDSyncs does what Argo CD would.
	sha := s.commit(app(configMap("a")))
	argoCDSyncs := func() {
		a.Helper()
		stored := a.app()
		a.edit(a.ref(), string(a.encode(object{"operation": nil, "status": argo.ApplicationStatus{
			Sync:           argo.SyncStatus{Status: argo.SyncStatusCodeSynced, Revision: sha, ComparedTo: argo.ComparedTo{Source: *stored.Spec.Source, Destination: stored.Spec.Destination}},
			OperationState: &argo.OperationState{Operation: argo.Operation{Sync: &argo.SyncOperation{}}, Phase: argo.OperationSucceeded, StartedAt: metav1.Now(), FinishedAt: new(metav1.Now()), SyncResult: &argo.SyncOperationResult{}},
		}})))
	}
	s.add(project())
	s.create(ownProject, toAgent("eu"))
	a.appears(a.ref())
	a.has("AppProject/hub-_name_", "{.spec.destinations[0].namespace}", s.name)
	a.clientSideApply(configMap("a").mark("tracking-id", "_name_:/ConfigMap:_name_/a"), "argocd-controller")
	argoCDSyncs()
	s.synced(sha)

	s.Log("Argo CD is given no source beyond the project, and no protected app to delete")
	s.edit("AppProject/_name_", "spec: {sourceRepos: ['"+s.app().Spec.Source.RepoURL+"']}")
	a.gets("AppProject/hub-_name_", "{.spec.sourceRepos[*]}", s.app().Spec.Source.RepoURL)
	s.startSync("sync: {source: {repoURL: 'https://git.test/far'}}")
	s.says("git.test/far is not permitted in project hub-")
	kept := s.sibling("kept")
	kept.create(ownProject, toAgent("eu"))
	a.appears(kept.ref())
	a.edit(kept.ref(), "{metadata: {annotations: {moorcd.io/protect: 'true'}}, status: {sync: {status: Unknown}, conditions: [{type: ComparisonError, message: none}]}}")
	kept.reports(argo.ApplicationConditionComparisonError)
	kept.cascade()
	kept.reports(argo.ApplicationConditionDeletionError, "protected in the agent's cluster")
	a.has(kept.ref(), "{.metadata.finalizers}{.metadata.deletionTimestamp}", "")
	s.desk().moor(0, "app delete "+kept.appName+" --control-namespace _control_ --cascade=false --yes")
	s.goes(kept.ref())

	s.Log("while Argo CD is down, a sync waits for it")
	a.edit(controller, "spec: {replicas: 0}")
	ready(controller, 0)
	s.reports("ArgoCDWarning", "may be out of date")
	s.has(s.ref(), "{.status.sync.status} {.status.health.status}", "Unknown Unknown")
	s.startSync()
	a.gets(a.ref(), "{.operation.initiatedBy.username}", "ada")

	s.Log("what Argo CD cannot enforce is refused")
	d := s.desk()
	d.moor(0, "app pause _name_ --control-namespace _control_ --reason sale")
	s.reports(moor.ConditionAgentError, "knows no pause")
	a.has(a.ref(), "{.operation.initiatedBy.username}", "ada")
	argoCDSyncs()
	s.succeeds()
	d.moor(0, "app resume _name_ --control-namespace _control_")
	s.gets(s.ref(), refusal, "")
	s.startSync("info: [{name: moorcd.io/expected-plan, value: " + strings.Repeat("a", 64) + "}]")
	s.says("digest of a plan")
	s.enact(forbid(`step.name == "b"`))
	s.reports(moor.ConditionAgentError, "cannot enforce the policy _name_")
	s.remove("Policy/_name_")
	s.gets(s.ref(), refusal, "")
	a.absent("AppProject/default", "Secret/_control_/argocd-secret")

	a.takesOver(a.story)
	s.ship(app(configMap("b")))
	a.exist("ConfigMap/b")
}

func TestFleetAttachBesideArgoCD(t *testing.T) {
	peer := findArgoCD(t)
	s := beginHub(t)
	far := *s
	far.stage = &stage{name: s.name}
	argoCD := far.installArgoCD(peer)
	a := s.prepareAgent("eu", agentSetup{attach: true, in: far.stage, create: "--share-credentials", settings: "{agent.allow.localApps: commands, agent.allow.namespaces: '_name_*'}"})
	crds := (&swap{story: a.story}).versions("apiextensions.k8s.io/v1/customresourcedefinitions")
	a.add(thing("v1", "Namespace", "other"))
	public := s.newRepo("-public")
	s.commitTo(public, "main", in("own", configMap("own")))
	ownSource := "source: {repoURL: '" + public.URL + "', path: own}"
	own, shown := a.sibling("own"), *s
	shown.appName = "eu." + own.appName
	own.create(manual, ownSource)
	argoCD.start()
	a.start()
	a.is(moor.AgentConnected)

	s.Log("the hub shows and syncs an app of Argo CD")
	shown.becomes(argo.SyncStatusCodeOutOfSync)
	shown.sync()
	a.exist("ConfigMap/own")

	s.Log("Argo CD syncs an app of the hub, with its login")
	s.shareLogin()
	s.add(project())
	s.deploy(app(configMap("a"), deployment("web")), ownProject, toAgent("eu"), noSelfHeal, noRetry)
	s.health(argo.HealthStatusHealthy)
	d := s.desk()
	a.edit("ConfigMap/a", "data: {k: edited}")
	s.becomes(argo.SyncStatusCodeOutOfSync)
	d.moor(0, "app sync _name_ --control-namespace _control_")
	a.has("ConfigMap/a", value, "v")

	s.Log("Argo CD keeps to the allow-list")
	s.push(app(configMap("far", "metadata: {namespace: other}")))
	s.says("other", "not permitted in project")
	a.absent("ConfigMap/other/far")
	s.ship(without("far"))

	s.Log("its own app is handed to the hub, and another is deleted from there")
	a.edit(own.ref(), "metadata: {annotations: {"+moor.HandToHub+": 'true'}}")
	s.sibling("own").create(ownProject, toAgent("eu"), ownSource)
	s.sibling("own").synced()
	s.goes(shown.ref())
	brief := s.sibling("brief")
	brief.deploy(in("brief", configMap("brief")), ownProject, toAgent("eu"), "source: {path: brief}")
	brief.cascade()
	a.goes("ConfigMap/brief")
	s.goes(brief.ref())
	s.settle()

	s.Log("Moor takes over")
	argoCD.Kill()
	argoCD.scale("0")
	s.reports("ArgoCDWarning")
	a.takesOver(a.story, own)
	s.ship(app(configMap("a", "data: {k: moor}")))
	a.has("ConfigMap/a", value, "moor")
	now := (&swap{story: a.story}).versions("apiextensions.k8s.io/v1/customresourcedefinitions")
	s.check(fmt.Sprint(now) == fmt.Sprint(crds), "the CRDs were %v, and are %v", crds, now)
}

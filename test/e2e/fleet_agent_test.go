package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/test/sandbox"
)

// allow sets keys of the agent's allow-list, which must have a moor-cm.
func (a *fleetAgent) allow(key, value string) {
	a.Helper()
	a.edit("ConfigMap/_control_/moor-cm", "data: {agent.allow."+key+": "+value+"}")
}

// hubsLogins returns the names of the repository Secrets in the agent's cluster.
func (a *fleetAgent) hubsLogins() (names []string) {
	a.Helper()
	list, err := a.resource("Secret", a.control).List(a.Context(), metav1.ListOptions{LabelSelector: "argocd.argoproj.io/secret-type=repository"})
	a.must(err)
	for _, item := range list.Items {
		names = append(names, item.GetName())
	}
	return names
}

func (s *story) shareLogin() {
	s.Helper()
	s.repo.RequireAuth("robot", planMarker)
	s.add(secret("login", "metadata: {namespace: _control_, labels: {argocd.argoproj.io/secret-type: repository}}",
		"stringData: {url: '_repo_', username: robot, password: "+planMarker+"}"))
}

func TestFleetAgentBoundsWhatTheHubAsks(t *testing.T) {
	s := beginHub(t)
	a := s.agent("eu", agentSetup{create: "--env prod --share-credentials", settings: "{agent.allow.namespaces: _name_}"})
	a.add(thing("v1", "Namespace", "other"))
	s.shareLogin()
	s.add(project())
	s.enact(forbid(`step.name == "hubs"; input.project.metadata.name == "_name_"; input.destination.name == "eu"; input.destination.labels["moorcd.io/environment"] == "prod"`))
	admin := s.as(s.adminToken())
	callUntil(s, admin, rpc.ListRepositories, &rpc.RepoQuery{}, func(list *rpc.RepositoryList) bool { return len(list.Items) == 1 })

	s.Log("all that binds an app is there before it")
	first := s.commit(chart("{}", showing("{{ .Values.project }}")))
	s.add(s.application(ownProject, toAgent("eu"), noRetry, syncOptions(uncollected), "source: {helm: {parameters: [{name: project, value: $ARGOCD_APP_PROJECT_NAME}]}}").
		annotate("notifications.argoproj.io/subscribe.on-deployed.slack", "all").annotate(moor.HubUID, "forged"))
	s.synced(first)
	a.has("ConfigMap/a", value, s.name)
	var made []string
	for _, w := range a.storedBy(sandbox.MoorUser) {
		if w.Verb == "create" && w.Resource != "events" && (strings.HasPrefix(w.Name, "hub-") || w.Resource == "applications") {
			made = append(made, w.Resource)
		}
	}
	s.check(slices.Equal(made, []string{"policies", "appprojects", "secrets", "applications"}), "the agent made %q", made)
	notes := a.app().Annotations
	s.check(notes[moor.HubUID] == string(s.app().UID) && notes["notifications.argoproj.io/subscribe.on-deployed.slack"] == "", "the app has the annotations %v", notes)

	s.Log("the hub's policy, the agent's own and the allow-list each hold for a rendered object")
	a.enact(forbid(`step.name == "agents"`))
	for _, c := range [][2]string{
		{"{apiVersion: v1, kind: ConfigMap, metadata: {name: hubs}}", "no create of hubs"},
		{"{apiVersion: v1, kind: ConfigMap, metadata: {name: agents}}", "no create of agents"},
		{"{apiVersion: v1, kind: ConfigMap, metadata: {name: far, namespace: other}}", `namespace "other", is not permitted`},
		{"{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: all}}", "ClusterRole is not permitted"},
	} {
		s.push(files{"app/templates/more.yaml": c[0]})
		s.says(c[1])
	}
	a.absent("ConfigMap/hubs", "ConfigMap/agents", "ConfigMap/other/far", "ClusterRole/all")
	s.ship(files{"app/templates/more.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: b}}"})

	s.Log("a local edit is put back")
	a.edit(a.ref(), "spec: {syncPolicy: {automated: null}}")
	a.gets(a.ref(), "{.spec.syncPolicy.automated.prune}", "true")
	a.remove("Policy/hub-_name_")
	a.appears("Policy/hub-_name_")

	s.Log("with no hub, and after a restart, the allow-list still rules and deletes nothing")
	a.line.Cut()
	a.allow("namespaces", "other")
	a.gets("AppProject/hub-_name_", "{.spec.destinations[0].namespace}", "other")
	a.reports(argo.ApplicationConditionInvalidSpecError, "not permitted")
	a.restart(func() { a.allow("namespaces", "'_name_, other'") })
	a.ship(files{"app/templates/far.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: far, namespace: other}}"})
	a.exist("ConfigMap/a", "ConfigMap/b", "ConfigMap/other/far")
	a.wroteTimes(0, "delete")
	a.line.Mend()

	s.Log("an app that was made here is the hub's only once it is handed over")
	s.commit(in("own", configMap("own")))
	onHub, here := s.sibling("own"), a.sibling("own")
	a.add(here.application("source: {path: own}", manual))
	uid := here.app().UID
	onHub.create(ownProject, toAgent("eu"), "source: {path: own}")
	onHub.reports(moor.ConditionAgentError, "its own app", moor.HandToHub)
	here.has(here.ref(), "{.spec.project}", "default")
	a.edit(here.ref(), "metadata: {annotations: {"+moor.HandToHub+": 'true'}}")
	onHub.synced()
	s.check(here.app().UID == uid, "the app was made anew")
	s.remove(onHub.ref())
	a.goes(here.ref())
	a.exist("ConfigMap/own")

	s.Log("a login goes as soon as it is not shared")
	s.check(len(a.hubsLogins()) == 1, "the agent has the logins %q", a.hubsLogins())
	s.edit(a.onHub(), "spec: {shareCredentials: false}")
	s.eventually("the login has gone", func() bool { return len(a.hubsLogins()) == 0 })

	s.Log("a deletion needs the allow-list and the gate")
	a.allow("actions", "refresh")
	callComesToFail(s, admin, rpc.ResourceTree, &rpc.ResourcesQuery{ApplicationName: s.appName}, rpc.PermissionDenied, "agent.allow.actions")
	s.cascade("/background")
	s.reports(argo.ApplicationConditionDeletionError, "agent.allow.actions")
	a.exist(a.ref())
	a.edit("Policy/_name_", `spec: {modules: {rules.rego: "package moor\ndeny contains \"not today\" if input.operation.type == \"delete\""}}`)
	a.gets("Policy/_name_", "{.status.observedGeneration}", "2")
	a.allow("actions", "null")
	s.says("not today")
	a.exist("ConfigMap/a", "Policy/hub-_name_", "AppProject/hub-_name_")
	a.remove("Policy/_name_")
	a.goes("ConfigMap/a", a.ref(), "AppProject/hub-_name_", "Policy/hub-_name_")
	s.goes(s.ref())
	s.check(!strings.Contains(a.log(), planMarker), "the agent has logged the login")
}

func TestFleetAgentDoesThingsOnce(t *testing.T) {
	s := beginHub(t)
	a, d := s.agent("eu", agentSetup{}), s.desk()
	const state, inline = "ApplicationState/_name_", "source: {helm: {values: 'k: %s'}}"
	values := func(text string) string { return strings.Replace(inline, "%s", text, 1) }
	s.add(project())
	s.deploy(chart("{}", showing("{{ .Values.k }}")), ownProject, toAgent("eu"), values("first"))

	s.Log("a rollback has the values of the agent's own history, and the hub lifts its pin")
	s.change(values("second"))
	a.gets("ConfigMap/a", value, "second")
	s.until("it has two syncs", func(app *argo.Application) bool { return len(app.Status.History) == 2 && app.Operation == nil })
	s.has(s.ref(), "{.status.history[0].source.helm.values}", "")
	d.moor(0, "app rollback _name_ --control-namespace _control_ 0")
	a.has("ConfigMap/a", value, "first")
	s.gets(state, "{.spec.pin.historyID}", "0")
	d.moor(0, "app resume _name_ --control-namespace _control_")
	a.gets("ConfigMap/a", value, "second")

	s.Log("a pause is there before the spec that comes with it")
	a.synced()
	a.line.Cut()
	d.moor(0, "app pause _name_ --control-namespace _control_ --reason sale")
	s.reports(moor.ConditionAgentWarning, "paused on the hub")
	s.edit(s.ref(), "spec: {"+values("third")+"}")
	a.line.Mend()
	a.gets(a.ref(), "{.spec.source.helm.values}", "k: third")
	a.settlesAs(argo.SyncStatusCodeOutOfSync)
	a.has("ConfigMap/a", value, "second")

	s.Log("an approval is used up")
	s.enact(`require_approval contains "look first" if count(input.steps) > 0`)
	a.appears("Policy/hub-_name_")
	d.moor(0, "app resume _name_ --control-namespace _control_")
	s.says("look first")
	d.moor(0, "app approve _name_ --control-namespace _control_ --digest "+a.get(state, "{.spec.planHold.digest}"))
	a.gets("ConfigMap/a", value, "third")
	s.gets(state, "{.spec.approval}", "")
	s.remove("Policy/_name_")
	a.goes("Policy/hub-_name_")

	s.Log("a sync outlives a kill, and is not begun again")
	s.change(manual)
	s.push(files{"app/templates/hook.yaml": "{apiVersion: v1, kind: Pod, metadata: {generateName: wait-, annotations: {argocd.argoproj.io/hook: PostSync}}, spec: {containers: [{name: a, image: a}]}}"})
	a.add(thing("v1", "ServiceAccount", "default"))
	s.startSync()
	a.eventually("the hook runs", func() bool { return len(a.list("Pod", metav1.ListOptions{})) == 1 })
	a.awaitsWrite("create Pod/" + a.list("Pod", metav1.ListOptions{})[0].GetName())
	a.restart()
	s.refresh()
	a.edit("Pod/"+a.list("Pod", metav1.ListOptions{})[0].GetName(), "status: {phase: Succeeded}", "status")
	s.succeeds()
	s.refresh()
	a.wroteTimes(1, "create Pod")

	s.Log("one that expires while the agent is down never begins")
	history := len(a.app().Status.History)
	a.restart(func() {
		a.startSync("info: [{name: " + moor.CommandID + ", value: late}, {name: " + moor.CommandExpires + ", value: '" + time.Now().UTC().Format(time.RFC3339) + "'}]")
	})
	s.check(strings.Contains(messages(a.settle())+a.get(a.ref(), "{.metadata.annotations}"), "expired") && len(a.app().Status.History) == history, "it has run: %s", messages(a.app()))
	a.wroteTimes(1, "create Pod")
}

func TestFleetAgentComesOutOfARestore(t *testing.T) {
	s := beginHub(t)
	a := s.agent("eu", agentSetup{})
	s.deploy(app(configMap("a")).and(in("next", configMap("a", "data: {k: next}"))).and(in("lost", configMap("lost"))).and(in("moved", configMap("moved"))), toAgent("eu"))
	lost, moved := s.sibling("lost"), s.sibling("moved")
	moved.create(toAgent("eu"), "source: {path: moved}")
	moved.synced()
	snapshot := a.snapshotEtcd()
	s.change("source: {path: next}")
	a.gets("ConfigMap/a", value, "next")
	lost.create(toAgent("eu"), "source: {path: lost}")
	lost.synced()
	s.synced()
	a.outwaitWitness()

	a.line.Cut()
	a.restoreEtcd(snapshot)
	a.found(a.heldKey(), guard.Rewound, true)
	a.line.Mend()

	s.Log("the hub's specs mend what was rewound or lost")
	a.found(a.heldKey(), guard.Rewound, false)
	a.found(a.sibling("lost").heldKey(), guard.Lost, false)
	a.gets("ConfigMap/a", value, "next")
	a.appears("ConfigMap/lost")

	s.Log("the hub cannot sync what is held")
	here := a.sibling("moved")
	a.holdAsFromABackup(here.heldKey())
	moved.reports("RestoreHold")
	moved.startSync()
	s.check(strings.Contains(moved.fails().Message, "moor recover accept"), "the sync has ended with: %s", messages(moved.app()))
	a.wroteTimes(0, "delete")
}

package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/test/gitserver"
)

const (
	finalizerList = "{.metadata.finalizers[*]}"
	hubNamespace  = "--control-namespace _control_"
)

// shownAs returns the hub's story about the app that shows one of an agent's cluster.
func (a *fleetAgent) shownAs(local *story) *story {
	shown := *a.hub
	shown.appName = a.agentName + "." + local.appName
	return &shown
}

// endlessHook never ends, since no pod runs in an agent's cluster.
const endlessHook = "{apiVersion: v1, kind: Pod, metadata: {name: wait, annotations: {argocd.argoproj.io/hook: PostSync}}, spec: {containers: [{name: a, image: a}]}}"

func TestFleetAppsAreWorkedFromTheHub(t *testing.T) {
	s := beginHub(t)
	a, d, admin := s.agent("eu", agentSetup{create: "--env prod"}), s.desk(), s.as(s.adminToken())
	a.add(thing("v1", "ServiceAccount", "default"))
	s.add(project("spec: {destinations: [{name: other, namespace: '*'}]}"))
	first := s.commit(app(configMap("a"), configMap("b").annotate("argocd.argoproj.io/sync-options", "Prune=confirm")))

	s.Log("the project bounds what goes down")
	s.create(ownProject, toAgent("eu"), manual, syncOptions(uncollected))
	s.reports(argo.ApplicationConditionInvalidSpecError, "agent://eu", "not permitted")
	s.edit("AppProject/_name_", "spec: {destinations: [{server: 'agent://*', namespace: _name_}]}")
	s.becomes(argo.SyncStatusCodeOutOfSync)
	s.has(s.ref(), finalizerList, "agent.moorcd.io/eu")

	s.Log("a sync, a refresh and a webhook reach the agent, and the hub deploys nothing")
	d.moor(0, "app sync _name_ "+hubNamespace, "Succeeded")
	a.exist("ConfigMap/a")
	second := s.commit(app(configMap("a", "data: {k: second}")))
	d.moor(0, "app get _name_ "+hubNamespace+" --refresh", second[:7], "OutOfSync")
	third := s.commit(without("b"))
	s.check(s.notify(second, third, "")/100 == 2, "the webhook is refused")
	s.gets(s.ref(), "{.status.sync.revision}", third)
	s.wroteNothing()

	s.Log("no manifest is stored")
	callFails(s, admin, rpc.SyncApplication, &rpc.ApplicationSyncRequest{Name: s.name, Manifests: []string{"kind: Secret"}}, rpc.FailedPrecondition, "stores no manifest")
	s.startSync("sync: {manifests: ['kind: " + planMarker + "']}")
	s.says("stores no manifest")
	s.check(!strings.Contains(string(s.encode(s.app())), planMarker), "the manifest is still in the app")

	s.Log("held deletions are in the hub's inbox")
	call(s, admin, rpc.SyncApplication, &rpc.ApplicationSyncRequest{Name: s.name, Prune: true})
	var waiting []rpc.ApplicationState
	s.eventually("an approval is asked for", func() bool {
		waiting = call(s, admin, rpc.ListApprovals, &rpc.ApprovalQuery{}).Items
		return len(waiting) == 1 && waiting[0].Deletions != nil
	})
	a.exist("ConfigMap/b")
	call(s, admin, rpc.ApproveApplication, &rpc.ApplicationApproveRequest{Name: s.name, Deletions: waiting[0].Deletions.Digest})
	s.succeeds()
	a.absent("ConfigMap/b")

	s.Log("a running sync is terminated")
	s.push(files{"app/hook.yaml": endlessHook})
	s.startSync()
	a.appears("Pod/wait")
	s.gets(s.ref(), "{.status.operationState.phase}", "Running")
	d.moor(0, "app terminate-op _name_ "+hubNamespace)
	s.check(strings.Contains(s.fails().Message, "terminated"), "it has failed otherwise: %s", messages(s.app()))
	s.push(without("hook"))

	s.Log("the project's windows for this agent hold there")
	s.edit("AppProject/_name_", "spec: {syncWindows: [{kind: deny, schedule: '* * * * *', duration: 1h, clusters: [eu]}]}")
	a.appears("AppProject/hub-_name_")
	a.gets("AppProject/hub-_name_", "{.spec.syncWindows[0].kind}", "deny")
	d.moor(command.ExitAPI, "app sync _name_ "+hubNamespace, "cannot sync")
	s.change("syncPolicy: {automated: {}}, source: {targetRevision: '" + first + "'}")
	s.reports("SyncWaiting", "window")
	s.change(manual + ", source: {targetRevision: main}")
	s.edit("AppProject/_name_", "spec: {syncWindows: null}")
	s.synced()

	s.Log("an app of the agent's cluster is shown, read-only, and takes no app's place")
	s.commit(in("own", configMap("own")).and(in("squat", configMap("squat"))))
	local, hidden := a.sibling("own"), a.sibling("hidden")
	shown, squatter := a.shownAs(local), a.shownAs(hidden)
	s.add(squatter.application("source: {path: squat}", manual))
	a.add(hidden.application("source: {path: squat}", manual))
	a.add(local.application("source: {path: own}"))
	shown.synced()
	for verb, flags := range map[string]string{"set": "--path x", "pause": "--reason x", "delete": "--yes", "rollback": "0"} {
		out, err := shown.tryMoorApp(verb, strings.Fields(flags)...)
		s.check(err != nil && strings.Contains(out, "read-only"), "moor app %s: %v: %s", verb, err, out)
	}
	d.moor(exitError, "app sync "+shown.appName+" "+hubNamespace, "localApps")
	uid := shown.app().UID
	s.edit(shown.ref(), backgroundCascade)
	s.remove(shown.ref())
	shown.until("it is back", func(app *argo.Application) bool { return app.UID != "" && app.UID != uid })
	a.exist(local.ref(), "ConfigMap/own")
	s.has(squatter.ref(), "{.spec.destination.server}", argo.KubernetesInternalAPIServerAddr)
	s.remove(squatter.ref())
	s.gets(squatter.ref(), "{.spec.destination.server}", "agent://eu")
	a.remove(hidden.ref())
	s.goes(squatter.ref())

	s.Log("a new hub writes nothing that it finds as it was")
	s.settle()
	s.synced()
	// An agent's reports come in order, so none is under way once this one has come.
	allReported := func(mark string) {
		a.edit(local.ref(), "metadata: {labels: {seen: "+mark+"}}")
		s.gets(shown.ref(), "{.metadata.labels.seen}", mark)
	}
	allReported("first")
	var before int
	s.restart(func() { before = s.controlWrites() })
	allReported("again")
	s.check(s.controlWrites() == before, "the app was written %d times", s.controlWrites()-before)

	s.Log("a silent agent's apps say so, its commands expire and its deletions wait")
	a.line.Cut()
	for _, app := range []*story{s, shown} {
		app.reports(moor.ConditionDisconnected, "The data is from", "was Synced and Healthy")
		app.has(app.ref(), "{.status.sync.status} {.status.health.status}", "Unknown Unknown")
	}
	a.is(moor.AgentDisconnected)
	d.moor(0, "cluster list "+hubNamespace, "agent://eu", "Disconnected")
	s.startSync("info: [{name: moorcd.io/command, value: 'late " + time.Now().UTC().Format(time.RFC3339) + " eu'}]")
	s.says("expired")
	s.cascade("/background")
	s.reports(argo.ApplicationConditionDeletionError, "waiting for agent eu")
	a.exist("ConfigMap/a")
	a.line.Mend()
	s.goes(s.ref())
	a.absent(a.ref(), "ConfigMap/a")
	shown.synced()
}

func TestFleetAppsAreGeneratedAndMoved(t *testing.T) {
	s := beginHub(t)
	s.setParams("{enable.progressive.syncs: 'true'}")
	dev, prod, d := s.agent("dev", agentSetup{create: "--env dev"}), s.agent("prod", agentSetup{create: "--env prod"}), s.desk()
	dev.add(thing("v1", "ServiceAccount", "default"))

	s.Log("a set rolls over the agents, one environment after another")
	s.commit(environments("dev", "prod").and(files{"envs/dev/hook.yaml": endlessHook}))
	step := func(env string) string {
		return "{matchExpressions: [{key: env, operator: In, values: [" + env + "]}]}"
	}
	s.addSet(s.applicationSet(
		"generators: [{clusters: {selector: {matchExpressions: [{key: moorcd.io/environment, operator: Exists}]}}}]",
		`template: {metadata: {name: '_name_-{{.name}}', labels: {env: '{{index .metadata.labels "moorcd.io/environment"}}'}}}`,
		"template: {spec: {source: {path: 'envs/{{.name}}'}, destination: {server: '{{.server}}'}}}",
		"strategy: {type: RollingSync, rollingSync: {steps: ["+step("dev")+", "+step("prod")+"]}}"))
	onDev, onProd := s.sibling("dev"), s.sibling("prod")
	dev.appears("Pod/wait")
	onProd.becomes(argo.SyncStatusCodeOutOfSync)
	s.refreshSet()
	prod.absent("ConfigMap/prod")
	dev.edit("Pod/wait", "status: {phase: Succeeded}", "status")
	onProd.synced()
	prod.exist("ConfigMap/prod")
	dev.absent(onProd.ref())

	s.Log("apps wait for each other across destinations")
	s.commit(in("db", configMap("db")).and(in("api", configMap("api"))).and(app(configMap("a"))))
	db, api := s.sibling("db"), s.sibling("api")
	s.add(db.application("source: {path: db}", toAgent("dev"), manual))
	s.add(api.application("source: {path: api}", toAgent("prod")).annotate("moorcd.io/depends-on", db.appName))
	s.add(s.application(syncOptions(uncollected)).annotate("moorcd.io/depends-on", api.appName).with(backgroundCascade))
	api.reports(moor.ConditionAgentPending, db.appName, "is OutOfSync")
	s.reports("SyncWaiting", db.appName)
	prod.absent(api.ref())
	db.sync()
	s.synced()
	prod.exist("ConfigMap/api")
	s.edit(s.ref(), "metadata: {annotations: {moorcd.io/depends-on: null}}")

	s.Log("an app moves from a cluster to an agent, to another and back, and nothing is deleted")
	s.change(toAgent("dev"))
	dev.appears("ConfigMap/a")
	s.synced()
	s.edit(s.ref(), "spec: {"+toAgent("typo")+"}")
	s.reports(argo.ApplicationConditionInvalidSpecError, "typo")
	db.refresh()
	dev.exist(s.ref())
	// As kubectl apply does, this replaces the finalizers.
	s.edit(s.ref(), "{"+backgroundCascade+", spec: {"+toAgent("prod")+"}}")
	prod.appears("ConfigMap/a")
	dev.goes(s.ref())
	s.synced()
	s.remove("ConfigMap/a")
	s.edit(s.ref(), "spec: {destination: {name: in-cluster}, syncPolicy: {automated: {selfHeal: false}}}")
	s.appears("ConfigMap/a")
	prod.goes(s.ref())
	s.gets(s.ref(), finalizerList, argo.BackgroundPropagationPolicyFinalizer)

	s.Log("an app with nowhere to go stays with its agent, and can be paused and let go")
	stray := s.sibling("stray")
	stray.deploy(in("stray", configMap("stray")), "source: {path: stray}", toAgent("dev"))
	s.add(thing("moorcd.io/v1alpha1", "Agent", "unborn", "metadata: {namespace: _control_}"))
	s.edit(stray.ref(), "spec: {"+toAgent("unborn")+"}")
	stray.reports(moor.ConditionAgentPending, "has not connected yet")
	d.moor(0, "app pause "+stray.appName+" "+hubNamespace+" --reason astray")
	dev.gets("ApplicationState/"+stray.appName, "{.spec.pause.reason}", "astray")
	s.edit(stray.ref(), "spec: {"+toAgent("typo")+"}")
	stray.reports(argo.ApplicationConditionInvalidSpecError, "typo")
	dev.exist(stray.ref())
	d.moor(0, "app delete "+stray.appName+" "+hubNamespace+" --cascade=false --yes")
	s.goes(stray.ref())
	dev.absent(stray.ref())
	dev.exist("ConfigMap/stray")

	s.Log("a parent has no quarrel with what the hub puts on its child, and its prune reaches the agent")
	parent, child := s.sibling("parent"), s.sibling("child")
	s.commit(in("leaf", thing("v1", "Secret", "leaf")).and(in("parent", configMap("kept"), child.application("source: {path: leaf}", toAgent("dev")).with(backgroundCascade))))
	parent.create("source: {path: parent}", syncOptions(uncollected))
	child.synced()
	s.check(len(parent.settlesAs(argo.SyncStatusCodeSynced).Status.History) == 1, "the parent has synced again")
	dev.exist("Secret/leaf")
	parent.push(files{"parent/" + child.appName + ".yaml": gitserver.Delete})
	s.goes(child.ref())
	dev.absent(child.ref(), "Secret/leaf")

	s.Log("a Secret neither takes an agent's name nor its server")
	d.moor(command.ExitAPI, "cluster set dev --label a=b "+hubNamespace, "moor agent")
	for name, data := range map[string]string{"clash": "{name: dev, server: 'https://127.0.0.1:1'}", "thief": "{name: thief, server: 'agent://prod'}"} {
		s.add(secret(name, "metadata: {namespace: _control_, labels: {argocd.argoproj.io/secret-type: cluster}}", "stringData: "+data))
	}
	db.reports(argo.ApplicationConditionInvalidSpecError, "both an Agent and the Secret clash")
	d.moor(0, "cluster list "+hubNamespace, "is that of an agent")
	s.check(onProd.refresh().Status.Sync.Status == argo.SyncStatusCodeSynced, "the agent's app says %s", messages(onProd.app()))
	s.remove("Secret/_control_/clash")
	s.remove("Secret/_control_/thief")
	db.synced()

	s.Log("without its Agent an app waits, until a person lets it go")
	s.remove(prod.onHub())
	api.reports(moor.ConditionAgentError, `no Agent "prod"`)
	s.refreshSet()
	s.exist(onProd.ref())
	d.moor(0, "app delete "+api.appName+" "+hubNamespace+" --yes")
	api.reports(argo.ApplicationConditionDeletionError, "--cascade=false")
	d.moor(0, "app delete "+api.appName+" "+hubNamespace+" --cascade=false --yes")
	s.goes(api.ref())
	prod.exist(api.ref(), onProd.ref(), "ConfigMap/api", "ConfigMap/prod", "ConfigMap/a")
	dev.exist(onDev.ref(), "ConfigMap/a")
	for _, cluster := range []*story{s, dev.story, prod.story} {
		s.check(!slices.ContainsFunc(cluster.writes(), func(w string) bool { return strings.HasPrefix(w, "delete ConfigMap") }), "Moor has deleted: %q", cluster.writes())
	}

	s.Log("a held app is frozen, and takes no command")
	s.holdAsFromABackup(db.heldKey())
	db.reports("RestoreHold", "goes on with it")
	s.edit(db.ref(), "spec: {source: {path: api}}")
	db.startSync()
	s.check(strings.Contains(db.fails().Message, "the app is held"), "the sync has ended with: %s", messages(db.app()))
	d.moor(0, "recover -n _control_", "Agent dev is given the spec")
	onDev.refresh()
	dev.has(db.ref(), "{.spec.source.path}", "db")
	d.moor(0, "recover accept --all --yes -n _control_")
	dev.gets(db.ref(), "{.spec.source.path}", "api")
}

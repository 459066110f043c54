package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/settings"
)

// finds waits until the hub shows a check with a result, and some words in its cause and remedy.
func (a *fleetAgent) finds(check, result string, words ...string) {
	a.Helper()
	field := fmt.Sprintf(`{.status.checks[?(@.name=="%s")]}`, check)
	a.hub.eventually(fmt.Sprintf("check %s of agent %s is %s and says %q", check, a.agentName, result, words), func() bool {
		return a.holdsAll(a.hub.get(a.onHub(), field), append(words, `"result":"`+result+`"`))
	})
}

// runAs has the agent's Moors act as a user who has no rights yet.
func (a *fleetAgent) runAs(user string) {
	a.Helper()
	config, err := clientcmd.LoadFromFile(a.cluster.Kubeconfig)
	a.must(err)
	for _, login := range config.AuthInfos {
		login.Impersonate = user
	}
	file := filepath.Join(a.TempDir(), "kubeconfig")
	a.must(clientcmd.WriteToFile(*config, file))
	a.flags = append(a.flags, "--kubeconfig", file)
}

func TestFleetHealthAndSettingsOfAgents(t *testing.T) {
	s := beginHub(t)
	d, admin := s.desk(), s.as(s.adminToken())
	eu := s.agent("eu", agentSetup{create: "--env prod"})
	eu.configure("argocd-cm", object{"installationID": "eu", "timeout.reconciliation": "100s", "oidc.config": "clientSecret: " + planMarker})
	checks := strings.Fields("link api-server permissions crds settings repositories data-folder rival restore version clock witness assigned-apps take-in")
	for _, check := range checks {
		eu.finds(check, moor.CheckPass)
	}
	d.moor(0, "agent get eu -n _control_", "Kubernetes:", "v1.", "sync")
	s.eventually("the hub has the digests", func() bool { return strings.Contains(s.get(eu.onHub(), "{.status.settings}"), "oidc.config") })
	const record = "ConfigMap/_control_/moor-agent-status"
	eu.eventually("the agent has stored that all checks pass", func() bool {
		return strings.Count(eu.get(record, `{.data.status\.json}`), `"Pass"`) == len(checks)
	})
	atRest := func() string {
		return eu.live(record).GetResourceVersion() + " " + s.live(eu.onHub()).GetResourceVersion()
	}
	rested := atRest()

	// An attached agent that may only read, and at first lacks a right in its own namespace.
	us := s.prepareAgent("us", agentSetup{create: "--env prod", attach: true})
	us.runAs("reader")
	us.configure("argocd-cm", object{"installationID": "us", "timeout.reconciliation": "200s", "oidc.config": "clientSecret: " + planMarker})
	us.add(thing("rbac.authorization.k8s.io/v1", "ClusterRole", "reader", "rules: [{apiGroups: ['*'], resources: ['*'], verbs: [get, list, watch]}]"))
	us.add(thing("rbac.authorization.k8s.io/v1", "ClusterRole", "own",
		"rules: [{apiGroups: [argoproj.io, moorcd.io, coordination.k8s.io], resources: ['*'], verbs: ['*']}, {apiGroups: [''], resources: [secrets, configmaps], verbs: ['*']}]"))
	us.runKubectl("create clusterrolebinding reader --clusterrole reader --user reader")
	us.runKubectl("create rolebinding own --namespace _control_ --clusterrole own --user reader")
	us.start()
	us.finds("permissions", moor.CheckFail, "may not create events", "verbs: [create]")
	us.runKubectl("create role events --namespace _control_ --verb create --resource events")
	us.runKubectl("create rolebinding events --namespace _control_ --role events --user reader")
	us.finds("permissions", moor.CheckPass)
	s.has(us.onHub(), "{.status.attached}", "true")
	s.check(atRest() == rested, "the checks of an agent at rest were written again: the versions were %s, and are %s", rested, atRest())

	// Keys that differ are named, to those who may see the agents.
	out := d.moor(1, "settings diff --env prod -n _control_", "timeout.reconciliation", "counted only with --all-keys: installationID")
	s.check(!strings.Contains(out, "oidc.config") && !strings.Contains(out, "100s"), "it says too much:\n%s", out)
	d.byServer(shared.binary, 0, "settings diff --agent eu --agent us --ignore timeout.*", "No key differs")
	d.byServer(shared.binary, 1, "settings diff --agents --all-keys --ignore timeout.*", "installationID")
	d.byServer(shared.binary, 2, "settings diff --env dev", "nothing to compare")
	d.byServer(shared.binary, 2, "settings diff --agent eu,asia", "there is no agent")
	guess := settings.Digest(map[string]map[string]string{settings.ArgoCDConfigMap: {"timeout.reconciliation": "100s"}}, nil)
	s.replyHolds(s.live(eu.onHub()), "timeout.reconciliation", "!"+guess[settings.ArgoCDConfigMap]["timeout.reconciliation"], "!"+planMarker)
	ann := s.as(s.userToken("ann", "p, ann, clusters, get, agent://eu, allow"))
	s.replyHolds(call(s, ann, rpc.CompareAgentSettings, &rpc.AgentSettingsQuery{}), `"name":"eu"`, `!"us"`, `"differences":[]`)
	callFails(s, ann, rpc.CompareAgentSettings, &rpc.AgentSettingsQuery{Names: []string{"eu", "us"}}, rpc.PermissionDenied, "agent://us")

	// Beside Argo CD, a difference that no dry run has confirmed says so, and nothing is written.
	s.commit(app(configMap("a", "data: {k: git}"), configMap("new")))
	us.add(configMap("a", "data: {k: live}"))
	s.create(toAgent("us"), manual)
	us.appears(us.ref())
	name := s.appName
	s.replyHolds(call(s, admin, rpc.GetDiff, &rpc.DiffQuery{Name: name}), `"live":"live","git":"git"`, "no dry run has confirmed this", "!forbidden")
	s.replyHolds(call(s, admin, rpc.GetPlan, &rpc.PlanQuery{Name: name}), `"outcome":"change"`, "Argo CD syncs this app", "no dry run has confirmed this", "!forbidden")
	s.replyHolds(call(s, admin, rpc.ResourceTree, &rpc.ResourcesQuery{ApplicationName: name}), string(us.live("ConfigMap/a").GetUID()))
	callFails(s, admin, rpc.PatchResource, s.patchRequest("", "ConfigMap", "a", `{"data":{"k":"x"}}`), rpc.FailedPrecondition, "synced by Argo CD")
	us.has("ConfigMap/a", "{.data.k}", "live")

	// Each fault has its name, cause and remedy, and goes when it is mended.
	s.repo.RequireAuth("ada", planMarker)
	eu.sibling("own").create(manual)
	eu.finds("repositories", moor.CheckFail, "_repo_", "moor doctor")
	eu.configure("argocd-cm", object{"timeout.reconciliation": planMarker})
	eu.finds("settings", moor.CheckFail, "timeout.reconciliation in argocd-cm")
	s.replyHolds(s.live(eu.onHub()), "!"+planMarker)
	eu.configure("argocd-cm", object{"timeout.reconciliation": "100s"})
	eu.finds("settings", moor.CheckPass)
	eu.add(deployment("cd", "metadata: {namespace: _control_}", "spec: {replicas: 1}").container("args: [argocd-application-controller]"))
	eu.edit("Deployment/_control_/cd", "status: {replicas: 1, readyReplicas: 1}", "status")
	eu.finds("rival", moor.CheckFail, "deployment/cd", "--attach")
	eu.remove("Deployment/_control_/cd")
	eu.finds("rival", moor.CheckPass)

	// With no hub, the agent's own cluster has them.
	eu.line.Cut()
	eu.logs(`a check of the agent does not pass" check=link`)
	eu.eventually("the link's failure is stored", func() bool {
		return strings.Contains(strings.Join(strings.Fields(eu.get(record, `{.data.status\.json}`)), ""), `"name":"link","result":"Fail"`)
	})
	eu.desk().moor(1, "agent status -n _control_", "link", "Fail", "Remedy:", eu.line.URL)
	eu.line.Mend()
	eu.logs(`passes again" check=link`)
	us.must(us.replicas[0].Terminate())
	us.desk().moor(1, "agent status -n _control_", "nobody holds it", "out of date")
	d.moor(20, "agent status -n _control_", "no agent has led there")
}

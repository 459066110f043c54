package e2e

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/plan/report"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/rpc/client"
	"github.com/moorcd/moor/test/sandbox"
)

func init() { kinds["Node"] = kindInfo{"v1", "nodes", ""} }

func (s *story) objectRequest(group, kind, name string) *rpc.ResourceRequest {
	return &rpc.ResourceRequest{Name: s.appName, Group: group, Kind: kind, Namespace: s.name, ResourceName: name}
}

func (s *story) patchRequest(group, kind, name, patch string) *rpc.ResourcePatchRequest {
	return &rpc.ResourcePatchRequest{Name: s.appName, Group: group, Kind: kind, Namespace: s.name, ResourceName: name, Patch: patch}
}

func (s *story) deleteRequest(kind, name string) *rpc.ResourceDeleteRequest {
	return &rpc.ResourceDeleteRequest{Name: s.appName, Kind: kind, Namespace: s.name, ResourceName: name, Force: true}
}

// replyHolds checks the JSON of a reply for each word or, if that begins with "!", for its absence.
func (s *story) replyHolds(reply any, words ...string) {
	s.Helper()
	text := string(s.encode(reply))
	for _, word := range words {
		word, absent := strings.CutPrefix(s.expand(word), "!")
		s.check(strings.Contains(text, word) != absent, "want %q absent=%t in %s", word, absent, text)
	}
}

func nodesOfKind(tree *rpc.ApplicationTree, kind string) []rpc.ResourceNode {
	return slices.DeleteFunc(slices.Clone(tree.Nodes), func(n rpc.ResourceNode) bool { return n.Kind != kind })
}

func TestAPIShowsDriftAndPlans(t *testing.T) {
	s := beginAlone(t, "{}")
	first := s.deploy(app(deployment("web", "spec: {replicas: 1}"), configMap("a"), configMap("old")), noSelfHeal)
	leader, name := s.as(s.adminToken()), s.appName
	standby := client.New(client.Options{URL: s.addReplica().URL, Token: s.adminToken(), Transport: http.DefaultTransport})
	s.replyHolds(call(s, leader, rpc.ManagedResources, &rpc.ResourcesQuery{ApplicationName: name}), `"name":"web"`, `!"modified"`)
	s.replyHolds(call(s, leader, rpc.GetRevisionMetadata, &rpc.RevisionQuery{Name: name, Revision: first}), `"author":"`, `"message":"`, `"date":"2`)

	s.edit("Deployment/web", "spec: {replicas: 2}")
	s.becomes(argo.SyncStatusCodeOutOfSync)
	s.eventually("the standby is ready", func() bool {
		_, err := try(s, standby, rpc.GetWhy, &rpc.WhyQuery{Name: name})
		return err == nil
	})
	next := s.commitTo(s.repo, "next", app(deployment("web", "spec: {replicas: 1}"), configMap("a", "data: {k: next}"), configMap("new")).and(without("old")))
	before := len(s.writes())
	var calls sync.WaitGroup
	for _, conn := range []rpc.Conn{leader, standby, leader, standby} {
		calls.Go(func() {
			diff, errDiff := try(s, conn, rpc.GetDiff, &rpc.DiffQuery{Name: name})
			plan, errPlan := try(s, conn, rpc.GetPlan, &rpc.PlanQuery{Name: name, Revision: "next"})
			if err := errors.Join(errDiff, errPlan); err != nil {
				s.Error(err)
				return
			}
			s.replyHolds(diff, `"path":"spec.replicas","live":2,"git":1,"manager":"`, `"drift":true`, "!ConfigMap")
			s.replyHolds(plan, next, `"method":"DELETE"`, `"after":"next"`)
			s.check(plan.Apps[0].Counts == report.Counts{Create: 1, Update: 2, Delete: 1}, "counts: %+v", plan.Apps[0].Counts)
		})
	}
	calls.Wait()
	s.replyHolds(call(s, standby, rpc.GetPlan, &rpc.PlanQuery{Name: name, Revision: "next", Prune: new(false)}), `!"method":"DELETE"`)
	s.replyHolds(call(s, standby, rpc.GetWhy, &rpc.WhyQuery{Name: name}), "Self-heal is off", "spec.replicas is 2, and Git says 1 (changed by ")
	s.replyHolds(call(s, standby, rpc.GetManifests, &rpc.ManifestQuery{Name: name, Revision: "next"}), next, `\"name\":\"new\"`)
	callFails(s, leader, rpc.GetManifests, &rpc.ManifestQuery{Name: name, Revision: "nowhere"}, rpc.InvalidArgument, `"nowhere" not found`)
	s.check(len(s.writes()) == before && s.app().Status.Sync.Revision == first, "looking has changed something: %v", s.writes())

	// A commit is seen at once, and the reconciler still hears of its objects.
	latest := s.commit(app(configMap("a", "data: {k: latest}")))
	s.replyHolds(call(s, standby, rpc.GetDiff, &rpc.DiffQuery{Name: name}), latest, `"git":"latest"`)
	s.edit("Deployment/web", "spec: {replicas: 1}")
	s.becomes(argo.SyncStatusCodeSynced)
}

func TestAPITreeEventsAndWhy(t *testing.T) {
	s := begin(t)
	s.add(project("spec: {orphanedResources: {}}"))
	s.addWidgetCRD(widgetCRD(anything))
	s.deploy(app(deployment("web"), service("front", "spec: {selector: {app: web}}"), widget("w")), ownProject)
	s.health(argo.HealthStatusHealthy)
	s.add(configMap("stray"))
	s.add(secret("made", "stringData: {k: swordfish}", fmt.Sprintf(
		"metadata: {ownerReferences: [{apiVersion: _name_.example.com/v1, kind: Widget, name: w, uid: %s}]}", s.live("Widget/w").GetUID())))
	conn, query := s.as(s.adminToken()), &rpc.ResourcesQuery{ApplicationName: s.appName}
	// A list of orphans may be some seconds old, and a kind that is slow to list is left out.
	tree := callUntil(s, conn, rpc.ResourceTree, query, func(tree *rpc.ApplicationTree) bool {
		return len(nodesOfKind(tree, "Pod")) > 0 && len(nodesOfKind(tree, "Secret")) > 0 &&
			slices.ContainsFunc(tree.OrphanedNodes, func(n rpc.ResourceNode) bool { return n.Name == "stray" })
	})
	s.replyHolds(nodesOfKind(tree, "Pod"), `"kind":"ReplicaSet"`, `"images":["web:1"]`, `"status":"Healthy"`, `{"name":"Containers","value":"1/1"}`)
	s.replyHolds(nodesOfKind(tree, "Service"), `"targetLabels":{"app":"web"}`)
	s.replyHolds(nodesOfKind(tree, "Secret"), `"name":"made"`, `"kind":"Widget"`)
	s.replyHolds(tree.OrphanedNodes, `"name":"stray"`, "!made")
	s.replyHolds(call(s, conn, rpc.GetResource, s.objectRequest("", "Secret", "made")), "++++++++", "!"+encoded("swordfish"))

	// The stream hears of a new pod's trouble.
	ctx, cancel := context.WithTimeout(s.Context(), *patience)
	defer cancel()
	var pod rpc.ResourceNode
	broken := sync.OnceFunc(func() { s.push(app(deployment("web").failing())) })
	found := errors.New("found")
	err := rpc.WatchResourceTree.Call(ctx, conn, query, func(tree *rpc.ApplicationTree) error {
		broken()
		for _, pod = range nodesOfKind(tree, "Pod") {
			if pod.Health.Status == argo.HealthStatusDegraded {
				return found
			}
		}
		return nil
	})
	if !errors.Is(err, found) {
		s.Fatal(err)
	}
	s.add(thing("v1", "Event", "back-off", "metadata: {namespace: _name_}", fmt.Sprintf(
		"{type: Warning, reason: BackOff, message: it crashes, involvedObject: {kind: Pod, namespace: _name_, name: %s, uid: %s}}", pod.Name, pod.UID)))
	s.replyHolds(call(s, conn, rpc.ListResourceEvents, &rpc.ResourceEventsQuery{Name: s.appName, ResourceUID: pod.UID}), "it crashes")
	s.eventually("the app has an Event", func() bool { return s.events() != "" })
	s.replyHolds(call(s, conn, rpc.ListResourceEvents, &rpc.ResourceEventsQuery{Name: s.appName}), `"kind":"Application"`, "!it crashes")
	callFails(s, conn, rpc.ListResourceEvents, &rpc.ResourceEventsQuery{Name: s.appName, ResourceName: "kube-root-ca.crt"}, rpc.InvalidArgument, "not found as part of")
	s.health(argo.HealthStatusProgressing)
	s.replyHolds(call(s, conn, rpc.GetWhy, &rpc.WhyQuery{Name: s.appName}),
		"Deployment _name_/web is Progressing", "Pod "+pod.Name+" is Degraded", "Container main is in CrashLoopBackOff", "BackOff: it crashes", "moor app logs _name_")
}

func TestAPIWritesToObjectsPassTheGate(t *testing.T) {
	s := beginAlone(t, "{}")
	s.add(project())
	s.add(configMap("other"))
	s.deploy(app(deployment("web"), configMap("a"), configMap("kept").annotate("moorcd.io/protect", "true")), ownProject, noSelfHeal)
	s.health(argo.HealthStatusHealthy)
	admin := s.as(s.adminToken())
	user := s.as(s.userToken("ann", `p, ann, applications, get, */*, allow
p, ann, applications, delete/*/Pod/*/*, */*, allow
p, ann, applications, action/apps/Deployment/restart, */*, allow`))

	pod := nodesOfKind(call(s, user, rpc.ResourceTree, &rpc.ResourcesQuery{ApplicationName: s.appName}), "Pod")[0].Name
	call(s, user, rpc.DeleteResource, s.deleteRequest("Pod", pod))
	s.goes("Pod/" + pod)
	callFails(s, user, rpc.DeleteResource, s.deleteRequest("ConfigMap", "a"), rpc.PermissionDenied, "delete//ConfigMap/_name_/a")
	callFails(s, user, rpc.PatchResource, s.patchRequest("", "ConfigMap", "a", "{}"), rpc.PermissionDenied, "update//ConfigMap")
	callFails(s, user, rpc.RunResourceActionV2, &rpc.ResourceActionRequest{Name: s.appName, Group: "apps", Kind: "Deployment", Action: "scale"}, rpc.PermissionDenied, "scale")
	s.replyHolds(call(s, user, rpc.ListResourceActions, s.objectRequest("apps", "Deployment", "web")), `"name":"restart"`)
	restart := &rpc.ResourceActionRequest{Name: s.appName, Group: "apps", Kind: "Deployment", Namespace: s.name, ResourceName: "web", Action: "restart"}
	// An edit is for the version that was read, and the Deployment's status changes while its pods are replaced.
	s.replyHolds(callPast(s, user, rpc.RunResourceAction, restart, rpc.Aborted, ""), "Deployment _name_/web patched")

	image := s.patchRequest("apps", "Deployment", "web", `{"spec":{"template":{"spec":{"containers":[{"name":"main","image":"web:2"}]}}}}`)
	image.PatchType = "application/strategic-merge-patch+json"
	s.replyHolds(callPast(s, admin, rpc.PatchResource, image, rpc.Aborted, ""), "web:2")
	s.has("Deployment/web", "{.spec.template.spec.containers[0].image}", "web:2")
	s.announces("ann deleted Pod _name_/" + pod)
	s.announces("ann ran the action restart on Deployment _name_/web")
	s.announces("admin patched Deployment _name_/web")

	callFails(s, admin, rpc.DeleteResource, s.deleteRequest("ConfigMap", "other"), rpc.InvalidArgument, "not found as part of")
	callFails(s, admin, rpc.DeleteResource, s.deleteRequest("ConfigMap", "kept"), rpc.FailedPrecondition, "protected")
	callFails(s, admin, rpc.PatchResource, s.patchRequest("", "ConfigMap", "kept", `{"metadata":{"annotations":{"moorcd.io/protect":null}}}`), rpc.FailedPrecondition, "protected")
	callFails(s, admin, rpc.PatchResource, s.patchRequest("", "ConfigMap", "a", `{"metadata":{"annotations":null}}`), rpc.FailedPrecondition, "which app has it")
	callFails(s, admin, rpc.PatchResource, s.patchRequest("", "ConfigMap", "a", `{"data":{"no key":"v"}}`), rpc.InvalidArgument, "no key")
	s.enact(`deny contains "not by hand" if input.operation.action == "delete-resource"`)
	callFails(s, admin, rpc.DeleteResource, s.deleteRequest("ConfigMap", "a"), rpc.FailedPrecondition, "not by hand")
	s.moorApp("pause", "--reason", "an incident")
	s.says("an incident")
	callFails(s, admin, rpc.PatchResource, s.patchRequest("", "ConfigMap", "a", `{"data":{"k":"new"}}`), rpc.FailedPrecondition, "an incident")
	s.exist("ConfigMap/a", "ConfigMap/kept", "ConfigMap/other")
	s.has("ConfigMap/a", "{.data.k}", "v")
}

func TestAPIMindsAPauseThatItsWatchHasYetToShow(t *testing.T) {
	s := beginAlone(t, "{}")
	s.deploy(app(configMap("a")))
	token := s.adminToken()
	behind := s.addReplicaAs("behind", func(_ http.ResponseWriter, r *http.Request) bool {
		if query := r.URL.Query(); r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, "/applicationstates") {
			query.Set("labelSelector", "none")
			r.URL.RawQuery = query.Encode()
		}
		return false
	})
	s.replicas = []*sandbox.Moor{behind, s.replicas[0]}
	admin := s.as(token)
	call(s, admin, rpc.PauseApplication, &rpc.ApplicationPauseRequest{Name: s.name, Reason: "an incident"})
	callFails(s, admin, rpc.DeleteResource, s.deleteRequest("ConfigMap", "a"), rpc.FailedPrecondition, "an incident")
	s.wroteTimes(0, "delete")
}

func TestAPIShowsNoSecretAndNothingBeyondTheProject(t *testing.T) {
	const first, second = "first-swordfish", "second-swordfish"
	s := beginAlone(t, "{}")
	s.add(secret("more", "stringData: {values.yaml: 'password: "+first+"'}"))
	s.commit(chart("", showing("url://{{ .Values.password }}@db"), passwordSecret))
	s.switchOn("helm-values-from", "moorcd.io/helm-values-from: secret/more", manual)
	s.becomes(argo.SyncStatusCodeOutOfSync)
	s.sync()
	s.edit("Secret/more", "stringData: {values.yaml: 'password: "+second+"'}")
	s.becomes(argo.SyncStatusCodeOutOfSync)
	// The new process has never seen the first value in a render.
	s.restart()
	conn, name := s.as(s.adminToken()), s.appName
	query := &rpc.ResourcesQuery{ApplicationName: name}
	s.eventually("Moor answers", func() bool { _, err := try(s, conn, rpc.ResourceTree, query); return err == nil })
	hides := func(replies ...any) {
		s.Helper()
		s.replyHolds(replies, "!swordfish", "!"+encoded(first), "!"+encoded(second))
	}
	managed := call(s, conn, rpc.ManagedResources, query)
	for _, item := range managed.Items {
		s.check(item.Modified && item.NormalizedLiveState != item.PredictedLiveState, "%s shows no difference", item.Name)
	}
	_, refusal := try(s, conn, rpc.PatchResource, s.patchRequest("", "Secret", "db", `{"data":{"k":7}}`))
	s.check(refusal != nil, "a number passed for base64")
	hides(managed, fmt.Sprint(refusal), call(s, conn, rpc.GetManifests, &rpc.ManifestQuery{Name: name}),
		call(s, conn, rpc.GetDiff, &rpc.DiffQuery{Name: name}), call(s, conn, rpc.GetPlan, &rpc.PlanQuery{Name: name}), call(s, conn, rpc.GetWhy, &rpc.WhyQuery{Name: name}),
		call(s, conn, rpc.GetResource, s.objectRequest("", "ConfigMap", "a")), call(s, conn, rpc.PatchResource, s.patchRequest("", "Secret", "db", `{"metadata":{"labels":{"a":"b"}}}`)))
	reader := s.as(s.userToken("ann", "p, ann, applications, get, */*, allow"))
	callFails(s, reader, rpc.GetManifests, &rpc.ManifestQuery{Name: name, Revision: "fork"}, rpc.PermissionDenied, "may read secrets")

	// To render an object that the project forbids is no way to read it.
	s.add(service("private", "metadata: {labels: {k: swordfish}}"))
	s.edit("AppProject/_name_", "spec: {namespaceResourceBlacklist: [{group: '', kind: Service}]}")
	s.push(files{"app/templates/more.yaml": service("private", "metadata: {labels: {k: mine}}")})
	callComesToFail(s, conn, rpc.GetResource, s.objectRequest("", "Service", "private"), rpc.InvalidArgument, "not found as part of")
	hides(call(s, conn, rpc.ManagedResources, query), call(s, conn, rpc.GetDiff, &rpc.DiffQuery{Name: name}), call(s, conn, rpc.GetPlan, &rpc.PlanQuery{Name: name}))

	// With no render, no secret is known.
	s.push(files{"app/templates/more.yaml": "{{ broken"})
	s.restart()
	conn = s.as(s.adminToken())
	s.eventually("Moor answers", func() bool { _, err := try(s, conn, rpc.ResourceTree, query); return err == nil })
	s.remove("Secret/db")
	hides(call(s, conn, rpc.GetResource, s.objectRequest("", "ConfigMap", "a")))
}

func TestAPIMasksTheAnnotationsOfSecretsThatAreNamed(t *testing.T) {
	s := beginAlone(t, "{resource.sensitive.mask.annotations: 'example.com/token, example.com/key'}")
	s.deploy(app(secret("s").annotate("example.com/key", "key-in-git").annotate("example.com/team", "payments")), noSelfHeal)
	s.edit("Secret/s", "metadata: {annotations: {example.com/token: token-by-hand, example.com/key: key-by-hand}}")
	s.becomes(argo.SyncStatusCodeOutOfSync)
	admin := s.as(s.adminToken())
	shown := s.encode([]any{
		call(s, admin, rpc.GetResource, s.objectRequest("", "Secret", "s")), call(s, admin, rpc.ManagedResources, &rpc.ResourcesQuery{ApplicationName: s.appName}),
	})
	for _, value := range []string{"key-in-git", "token-by-hand", "key-by-hand", "payments"} {
		s.check(strings.Contains(string(shown), value) == (value == "payments"), "%s, in %s", value, shown)
	}
}

func TestAPIPodLogs(t *testing.T) {
	s := beginApart(t)
	// The API server asks a stand-in for the node's kubelet.
	more := make(chan string, 1)
	kubelet := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		path := strings.Split(r.URL.Path, "/")
		pod, container, q := path[3], path[4], r.URL.Query()
		second := map[string]int{"a": 1, "b": 2, "solo": 3}[pod]
		fmt.Fprintf(w, "2026-01-01T00:00:0%dZ %s/%s Starts tail=%s previous=%s since=%s\n", second, pod, container, q.Get("tailLines"), q.Get("previous"), q.Get("sinceSeconds"))
		fmt.Fprintf(w, "2026-01-01T00:00:1%dZ %s logs in with swordfish\n", second, pod)
		if w.(http.Flusher).Flush(); q.Get("follow") == "true" {
			select {
			case line := <-more:
				fmt.Fprintln(w, "2026-01-01T00:00:20Z "+line)
			case <-r.Context().Done():
			}
		}
	}))
	defer kubelet.Close()
	s.add(thing("v1", "Node", "stand-in", fmt.Sprintf("status: {addresses: [{type: InternalIP, address: 127.0.0.1}], daemonEndpoints: {kubeletEndpoint: {Port: %d}}}",
		kubelet.Listener.Addr().(*net.TCPAddr).Port)))
	placed := "spec: {nodeName: stand-in, containers: [{name: main, image: task}, {name: side, image: task}]}"
	s.add(project(accounts("_name_", "deployer")))
	s.deploy(app(job("work"), task("solo").with(placed), secret("db", "stringData: {password: swordfish}")), ownProject)
	owner := fmt.Sprintf("metadata: {ownerReferences: [{apiVersion: batch/v1, kind: Job, name: work, uid: %s}]}", s.live("Job/work").GetUID())
	s.add(task("a").with(placed, owner))
	s.add(task("b").with(placed, owner))
	s.add(task("stranger").with(placed))

	admin := s.as(s.adminToken())
	read := func(conn rpc.Conn, q rpc.PodLogsQuery) string {
		ctx, cancel := context.WithTimeout(s.Context(), *patience)
		defer cancel()
		var lines []string
		q.Name = s.appName
		err := rpc.PodLogs.Call(ctx, conn, &q, func(e *rpc.LogEntry) error {
			if lines = append(lines, e.Content); e.Last {
				lines[len(lines)-1] = "end"
			} else if q.Follow && len(lines) == 1 {
				more <- "a logs out"
			}
			return nil
		})
		if err != nil {
			return err.Error()
		}
		return strings.Join(lines, "|")
	}
	for want, q := range map[string]rpc.PodLogsQuery{
		"a logs in with (hidden)|b logs in with (hidden)|solo logs in with (hidden)|end": {Filter: "!starts"},
		"a/main Starts tail= previous= since=|b/main Starts tail= previous= since=|end":  {Kind: "Job", ResourceName: "work", UntilTime: "2026-01-01T00:00:05Z"},
		"solo/side Starts tail=5 previous=true since=60|end":                             {PodName: "solo", Container: "side", TailLines: 5, Previous: true, SinceSeconds: 60, Filter: "S", MatchCase: true},
		"a logs in with (hidden)|a logs out|end":                                         {PodName: "a", Filter: "logs", Follow: true},
		"end":                                                                            {Filter: "sword"},
		"Pod stranger not found as part of application " + s.appName:                     {PodName: "stranger"},
		`untilTime: "noon" is not a time such as 2026-01-02T15:04:05Z`:                   {UntilTime: "noon"},
	} {
		got := read(admin, q)
		s.check(got == want, "%+v:\n got %s\nwant %s", q, got, want)
	}
	got := read(s.as(s.userToken("ann", "p, ann, applications, get, */*, allow")), rpc.PodLogsQuery{})
	s.check(strings.Contains(got, "permission denied: logs, get"), "without the right: %s", got)

	s.allow("deployer", "_name_", "pods")
	s.configure("argocd-cm", object{"application.sync.impersonation.enabled": "true"})
	s.eventually("the app's account is refused the log", func() bool {
		return strings.Contains(read(admin, rpc.PodLogsQuery{PodName: "a"}), `deployer" cannot get resource "pods/log"`)
	})
	callFails(s, admin, rpc.GetResource, s.objectRequest("", "Secret", "db"), rpc.PermissionDenied, "deployer")
}

func TestAPILookingKeepsTheControllersRender(t *testing.T) {
	s := begin(t)
	s.notIn(highAvailability, "a standby answers, and its own render makes up another value")
	s.deploy(chart("", showing("{{ randAlphaNum 16 }}")))
	made, conn := s.get("ConfigMap/a", "{.data.k}"), s.as(s.adminToken())
	for _, branch := range []string{"one", "two", "three"} {
		s.commitTo(s.repo, branch, chart("", showing(branch)))
		s.replyHolds(call(s, conn, rpc.GetDiff, &rpc.DiffQuery{Name: s.appName, Revision: branch}), `"git":"`+branch)
		// The spec is rendered, and then Kubernetes refuses the label.
		_, err := try(s, conn, rpc.PatchApplication, s.mergePatch("{metadata: {labels: {'no label': x}}, spec: {source: {targetRevision: "+branch+"}}}"))
		s.check(err != nil && strings.Contains(err.Error(), "no label"), "the patch: %v", err)
	}
	s.replyHolds(call(s, conn, rpc.GetManifests, &rpc.ManifestQuery{Name: s.appName, NoCache: true}), "!"+made)
	s.replyHolds(call(s, conn, rpc.GetManifests, &rpc.ManifestQuery{Name: s.appName}), made)
}

// The stock client works out each diff by itself, from what Moor gives it.
func TestAPIStockClientDiffsAsMoorDoes(t *testing.T) {
	program := os.Getenv("ARGOCD")
	if program == "" {
		t.Skip("set ARGOCD to an argocd binary")
	}
	s := begin(t)
	web := deployment("web", "metadata: {labels: {going: soon}}").container("resources: {limits: {cpu: 0.5}}")
	s.deploy(app(web, service("front"), configMap("a"), secret("db", "stringData: {password: swordfish, user: _name_}")), noSelfHeal)
	d := s.desk()
	run := func(code int, line string, words ...string) {
		s.Helper()
		ctx, cancel := context.WithTimeout(s.Context(), max(*patience, time.Minute))
		defer cancel()
		cmd := exec.CommandContext(ctx, program, strings.Fields(s.expand(line)+" --plaintext --server "+strings.TrimPrefix(s.replicas[0].URL, "http://"))...)
		cmd.Dir, cmd.Env = d.dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + d.dir, "ARGOCD_AUTH_TOKEN=" + s.adminToken()}
		out, _ := cmd.CombinedOutput()
		s.check(cmd.ProcessState.ExitCode() == code, "argocd %s: exit code %d, want %d:\n%s", line, cmd.ProcessState.ExitCode(), code, out)
		// JSON would escape the marks of a diff.
		s.replyHolds(strings.NewReplacer("\n<", "\nlive", "\n>", "\ngit").Replace(string(out)), append(words, "!swordfish", "!level=error")...)
	}
	run(0, "app diff _name_")
	run(0, "app diff _name_ --server-side-diff")
	run(0, "app diff _name_ --revision main")
	run(0, "app actions list _name_", "restart")
	run(0, "app manifests _name_", "kind: Deployment", "namespace: _name_", "cpu: 0.5", "!last-applied")
	d.write(app(configMap("a", "data: {k: local}")))
	run(1, "app diff _name_ --local "+d.dir+" --server-side-generate", "git   k: local")

	s.change(manual)
	s.edit("Secret/db", "stringData: {password: other-swordfish}")
	s.edit("ConfigMap/a", "data: {k: edited}")
	s.push(app(deployment("web").container("resources: {limits: {cpu: 0.5}}")))
	for _, flags := range []string{"", " --server-side-diff"} {
		run(1, "app diff _name_"+flags, "live   k: edited", "git   k: v", "live     going: soon", "live   password: ++++++++++++", "!500m", "!/Service")
	}
}

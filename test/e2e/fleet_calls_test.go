package e2e

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/plan/report"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/rpc/client"
	"github.com/moorcd/moor/test/chartserver"
)

// byServer runs moor, or argocd, as the admin of the story's first Moor.
func (d *desk) byServer(program string, code int, line string, words ...string) string {
	d.Helper()
	ctx, cancel := context.WithTimeout(d.Context(), *patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, strings.Fields(d.expand(line)+" --plaintext --server "+strings.TrimPrefix(d.replicas[0].URL, "http://"))...)
	cmd.Dir, cmd.Env = d.dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + d.dir, "ARGOCD_AUTH_TOKEN=" + d.adminToken()}
	out, _ := cmd.CombinedOutput()
	d.check(cmd.ProcessState.ExitCode() == code, "%s: exit code %d, want %d:\n%s", line, cmd.ProcessState.ExitCode(), code, out)
	d.replyHolds(string(out), append(words, "!"+planMarker, "!"+planMarker64)...)
	return string(out)
}

// followed is a stream that is read in the background.
type followed[Reply any] struct {
	replies chan *Reply
	ended   chan error
	stop    context.CancelFunc
}

func follows[Request, Reply any](s *story, conn rpc.Conn, m rpc.Stream[Request, Reply], request *Request) followed[Reply] {
	ctx, stop := context.WithTimeout(s.Context(), 2**patience)
	s.Cleanup(stop)
	f := followed[Reply]{make(chan *Reply, 100), make(chan error, 1), stop}
	go func() {
		defer close(f.replies)
		f.ended <- m.Call(ctx, conn, request, func(reply *Reply) error { f.replies <- reply; return nil })
	}()
	return f
}

func (f followed[Reply]) shows(s *story, text string) {
	s.Helper()
	for reply := range f.replies {
		if strings.Contains(string(s.encode(reply)), text) {
			return
		}
	}
	s.Fatalf("the stream has ended without %q: %v", text, <-f.ended)
}

func (f followed[Reply]) endsWith(s *story, code rpc.Code, text string) {
	s.Helper()
	err := <-f.ended
	s.check(rpc.CodeOf(err) == code && strings.Contains(fmt.Sprint(err), s.expand(text)), "the stream has ended with %v, want %s and %q", err, code, text)
}

// standInKubelet gives the node stand-in logs of one line, and tells of each followed log that is hung up on.
func (s *story) standInKubelet() (hungUp <-chan struct{}) {
	closed := make(chan struct{}, 10)
	kubelet := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(w, "2026-01-01T00:00:01Z logs in with "+planMarker)
		if w.(http.Flusher).Flush(); r.URL.Query().Get("follow") == "true" {
			select {
			case <-r.Context().Done():
				closed <- struct{}{}
			case <-s.Context().Done():
			}
		}
	}))
	s.Cleanup(kubelet.Close)
	s.add(thing("v1", "Node", "stand-in", fmt.Sprintf("status: {addresses: [{type: InternalIP, address: 127.0.0.1}], daemonEndpoints: {kubeletEndpoint: {Port: %d}}}",
		kubelet.Listener.Addr().(*net.TCPAddr).Port)))
	return closed
}

func TestFleetCallsPassThroughAnAgent(t *testing.T) {
	s := beginHub(t)
	a := s.agent("eu", agentSetup{})
	hungUp, name, d := a.standInKubelet(), s.appName, s.desk()
	pod := task("solo").with("spec: {nodeName: stand-in, containers: [{name: main, image: task}]}")
	first := s.deploy(app(deployment("web"), pod, configMap("a"), configMap("b"), secret("db", "stringData: {password: "+planMarker+"}")), toAgent("eu"), noSelfHeal)
	admin, query := s.as(s.adminToken()), &rpc.ResourcesQuery{ApplicationName: name}
	standby := client.New(client.Options{URL: s.addReplica().URL, Token: s.adminToken(), Transport: http.DefaultTransport})
	s.eventually("the standby passes calls on", func() bool {
		_, err := try(s, standby, rpc.ResourceTree, query)
		return err == nil
	})

	// Each way of looking, through either replica.
	a.edit("ConfigMap/a", "data: {k: edited}")
	s.becomes(argo.SyncStatusCodeOutOfSync)
	upload := chartserver.Archive(chartserver.Files{"app/a.json": string(s.encode(configMap("uploaded")))})
	for _, conn := range []rpc.Conn{admin, standby} {
		s.replyHolds(call(s, conn, rpc.ResourceTree, query), string(a.live("Deployment/web").GetUID()), `"name":"solo"`)
		s.replyHolds(call(s, conn, rpc.GetDiff, &rpc.DiffQuery{Name: name}), `"live":"edited","git":"v"`)
		s.replyHolds(call(s, conn, rpc.ManagedResources, query), `"modified":true`, "!"+planMarker64)
		s.replyHolds(call(s, conn, rpc.GetManifests, &rpc.ManifestQuery{Name: name}), `"server":"agent://eu"`, first, "!"+planMarker)
		s.replyHolds(call(s, conn, rpc.GetPlan, &rpc.PlanQuery{Name: name}), `"project":"default"`, `"destination":{"name":"eu"`, `"update":1`, "!hub-default")
		s.replyHolds(call(s, conn, rpc.GetWhy, &rpc.WhyQuery{Name: name}), "Self-heal is off", "data.k is", "moor app sync _name_")
		s.replyHolds(call(s, conn, rpc.GetRevisionMetadata, &rpc.RevisionQuery{Name: name, Revision: first}), `"author":"`)
		s.replyHolds(call(s, conn, rpc.GetResource, s.objectRequest("", "Secret", "db")), "password", "!"+planMarker64)
		s.replyHolds(call(s, conn, rpc.ListResourceActions, s.objectRequest("apps", "Deployment", "web")), "restart")
		callFails(s, conn, rpc.GetChartDetails, &rpc.RevisionQuery{Name: name, Revision: "1"}, rpc.InvalidArgument, "is no chart")
		callFails(s, conn, rpc.GetResource, &rpc.ResourceRequest{Name: name, Kind: "Secret", Namespace: s.control, ResourceName: "moor-agent-identity"}, rpc.InvalidArgument, "not found as part of")
		rendered, err := rpc.GetManifestsWithFiles.Call(s.Context(), conn, []*rpc.ManifestUpload{
			{Query: &rpc.ManifestUploadQuery{Name: name, Checksum: fmt.Sprintf("%x", sha256.Sum256(upload))}, Chunk: &rpc.FileChunk{Chunk: upload}},
		})
		s.must(err)
		s.replyHolds(rendered, "uploaded")
	}
	d.moor(20, "app diff _name_ --control-namespace _control_", "deployed by agent eu", "moor login")
	d.moor(1, "plan _name_ -n _control_", "agent eu", "moor app plan _name_")
	d.byServer(shared.binary, 0, "app logs _name_", "logs in with (hidden)")
	if argocd := os.Getenv("ARGOCD"); argocd != "" {
		d.byServer(argocd, 1, "app diff _name_", "k: edited")
		d.byServer(argocd, 0, "app resources _name_", "solo")
		d.byServer(argocd, 0, "app logs _name_", "logs in with (hidden)")
		d.byServer(argocd, 0, "app manifests _name_", "kind: Deployment")
	}

	// A sync is held to the plan that was shown, and a new spec is never answered by the old one.
	shown, err := report.Parse([]byte(d.byServer(shared.binary, 2, "app plan _name_ -o json")))
	s.must(err)
	d.byServer(shared.binary, 0, "app sync _name_ --preview-changes --assumeYes --plan-digest "+shown.Apps[0].Digest, "edited")
	a.has("ConfigMap/a", "{.data.k}", "v")
	s.commitTo(s.repo, "next", app(configMap("a", "data: {k: next}")))
	s.edit(s.ref(), "spec: {syncPolicy: {automated: null}, source: {targetRevision: next}}")
	s.replyHolds(callPast(s, admin, rpc.GetDiff, &rpc.DiffQuery{Name: name}, rpc.FailedPrecondition, "has not taken in"), `"git":"next"`)

	// The hub's rules decide, and both sides record a write.
	const reads = "p, ann, applications, get, default/_name_, allow\n"
	ann := s.as(s.userToken("ann", reads+"p, ann, applications, update//ConfigMap/*/a, default/_name_, allow"))
	tree := follows(s, ann, rpc.WatchResourceTree, query)
	tree.shows(s, `"name":"web"`)
	call(s, ann, rpc.PatchResource, s.patchRequest("", "ConfigMap", "a", `{"data":{"k":"ann"}}`))
	a.has("ConfigMap/a", "{.data.k}", "ann")
	tree.shows(s, `"resourceVersion":"`+a.live("ConfigMap/a").GetResourceVersion()+`"`)
	s.announces("ann patched ConfigMap", "through agent eu")
	a.announces("ann patched ConfigMap", "through the hub")
	s.replyHolds(call(s, ann, rpc.ListResourceEvents, &rpc.ResourceEventsQuery{Name: name}), "through agent eu", "agent eu: ann patched")
	callFails(s, ann, rpc.PatchResource, s.patchRequest("", "ConfigMap", "b", `{"data":{"k":"ann"}}`), rpc.PermissionDenied, "default/_name_, sub: ann")
	callFails(s, ann, rpc.DeleteResource, s.deleteRequest("ConfigMap", "a"), rpc.PermissionDenied, "permission denied")
	follows(s, ann, rpc.PodLogs, &rpc.PodLogsQuery{Name: name}).endsWith(s, rpc.PermissionDenied, "logs, get")
	call(s, standby, rpc.DeleteResource, s.deleteRequest("ConfigMap", "b"))
	a.goes("ConfigMap/b")
	call(s, admin, rpc.RunResourceActionV2, &rpc.ResourceActionRequest{Name: name, Group: "apps", Kind: "Deployment", Namespace: s.name, ResourceName: "web", Action: "restart"})
	s.announces("admin ran the action restart on Deployment")

	// A stream ends with its caller, with the caller's right, and with the agent's consent.
	following := &rpc.PodLogsQuery{Name: name, Follow: true}
	log := follows(s, standby, rpc.PodLogs, following)
	log.shows(s, "logs in with (hidden)")
	log.stop()
	s.eventually("the agent hangs up", func() bool { return len(hungUp) == 1 })
	s.userToken("ann", reads+"p, ann, logs, get, default/_name_, allow")
	anns, admins := follows(s, ann, rpc.PodLogs, following), follows(s, admin, rpc.PodLogs, following)
	anns.shows(s, "logs in")
	admins.shows(s, "logs in")
	s.userToken("ann", reads)
	anns.endsWith(s, rpc.PermissionDenied, "logs, get, default/_name_, sub: ann")
	a.configure("moor-cm", object{"agent.allow.actions": "view, sync, refresh, delete"})
	admins.endsWith(s, rpc.PermissionDenied, "agent.allow.actions")
	callFails(s, admin, rpc.DeleteResource, s.deleteRequest("ConfigMap", "a"), rpc.PermissionDenied, "agent.allow.actions")
	a.exist("ConfigMap/a")

	// An app of the agent's own is shown under the hub's name for it, and is not edited.
	own := a.sibling("own")
	s.commit(in("own", configMap("mine")))
	own.create(manual, "source: {path: own}")
	mirror := "eu." + own.appName
	s.appears("Application/" + mirror)
	s.replyHolds(call(s, admin, rpc.GetPlan, &rpc.PlanQuery{Name: mirror}), `"name":"`+mirror+`"`, `"create":1`)
	callFails(s, admin, rpc.DeleteResource, &rpc.ResourceDeleteRequest{Name: mirror, Kind: "ConfigMap", ResourceName: "mine"}, rpc.FailedPrecondition, "read-only")

	// With no link, each call says so.
	a.line.Cut()
	a.is(moor.AgentDisconnected)
	tree.endsWith(s, rpc.Unavailable, "agent eu")
	callFails(s, standby, rpc.GetDiff, &rpc.DiffQuery{Name: name}, rpc.Unavailable, "it is Disconnected; the hub's data from it is ")
	s.replyHolds(call(s, admin, rpc.GetWhy, &rpc.WhyQuery{Name: name}), "Disconnected")
	s.replyHolds(call(s, admin, rpc.ListResourceEvents, &rpc.ResourceEventsQuery{Name: name}), "ann patched", "only the hub's Events")
}

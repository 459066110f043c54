package e2e

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/rpc"
)

// terminal is a WebSocket to the story's Moor.
type terminal struct {
	*story
	socket *websocket.Conn
}

// dialTerminal returns the status of the handshake too.
func (s *story) dialTerminal(token, origin, query string) (*terminal, int) {
	s.Helper()
	header := http.Header{"Cookie": {"argocd.token=" + token}}
	if origin != "" {
		header.Set("Origin", origin)
	}
	socket, response, err := websocket.Dial(s.Context(), s.replicas[0].URL+s.expand("/terminal?appName=_name_&namespace=_name_&"+query), &websocket.DialOptions{HTTPHeader: header})
	if response == nil {
		s.Fatal(err)
	} else if response.Body != nil {
		defer response.Body.Close()
	}
	if err == nil {
		s.Cleanup(func() { _ = socket.CloseNow() })
	}
	return &terminal{s, socket}, response.StatusCode
}

func (s *story) terminal(token, query string) *terminal {
	s.Helper()
	opened, status := s.dialTerminal(token, s.replicas[0].URL, query)
	if status != http.StatusSwitchingProtocols {
		s.Fatalf("the terminal is answered with %d", status)
	}
	return opened
}

func (t *terminal) types(line string) *terminal {
	t.must(wsjson.Write(t.Context(), t.socket, rpc.TerminalMessage{Operation: rpc.TerminalKeys, Data: line + "\r"}))
	return t
}

// shows reads until some text has come. An error shows as "error: ...", and the end as "closed".
func (t *terminal) shows(text string) (shown string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), *patience)
	defer cancel()
	for !strings.Contains(shown, t.expand(text)) {
		var message rpc.TerminalMessage
		err := wsjson.Read(ctx, t.socket, &message)
		if text == "closed" && websocket.CloseStatus(err) == websocket.StatusNormalClosure {
			break
		}
		if err != nil {
			t.Fatalf("no %q in %q: %v", text, shown, err)
		} else if message.Operation == rpc.TerminalError {
			shown += "error: "
		}
		shown += message.Data
	}
	return shown
}

// runningPod deploys one, on a node that answers.
func (s *story) runningPod(spec ...string) string {
	s.must(s.cluster.Forward(s.Context(), s.name, ""))
	s.deploy(app(deployment("web")), spec...)
	s.health(argo.HealthStatusHealthy)
	return nodesOfKind(call(s, s.as(s.adminToken()), rpc.ResourceTree, &rpc.ResourcesQuery{ApplicationName: s.appName}), "Pod")[0].Name
}

func TestAPITerminal(t *testing.T) {
	s := beginAlone(t, "{}")
	s.add(project())
	s.add(task("stranger").with("spec: {restartPolicy: Always}"))
	name := s.runningPod(ownProject)
	pod, admin := "pod="+name, s.adminToken()
	answers := func(want int, token, origin string) {
		s.Helper()
		s.eventually("the terminal answers "+http.StatusText(want), func() bool {
			_, status := s.dialTerminal(token, origin, "pod=stranger")
			return status == want
		})
	}
	answers(http.StatusNotFound, admin, "")
	s.configure("argocd-cm", object{"exec.enabled": "true"})
	answers(http.StatusSwitchingProtocols, admin, "")
	answers(http.StatusUnauthorized, "", "")
	answers(http.StatusForbidden, admin, "https://elsewhere.example.com")
	s.terminal(admin, "pod=stranger").shows("not found as part of application")
	s.terminal(admin, pod+"&container=other").shows(`no container "other" is running; those that are: main`)
	s.terminal(admin, pod+"&shell=bash").shows("none of the shells bash runs")
	s.terminal(s.userToken("bob", "p, bob, exec, create, */*, allow"), pod).shows("error: permission denied")

	const reads = "p, ann, applications, get, */*, allow\n"
	s.terminal(s.userToken("ann", reads), pod).shows("error: permission denied: exec, create")
	ann := s.userToken("ann", reads+"p, ann, exec, create, _name_/*, allow")
	s.eventually("ann has the right", func() bool { return s.can(ann, "create", "exec", s.name+"/"+s.appName) })
	s.moorApp("pause", "--reason", "an incident")

	// There is no bash. What is typed ahead reaches the next shell, and a shell that fails after use has no successor.
	shell := s.terminal(ann, pod+"&shell=reboot")
	s.must(wsjson.Write(s.Context(), shell.socket, rpc.TerminalMessage{Operation: rpc.TerminalResize, Rows: 31, Columns: 97}))
	shell.types("echo ahead ⚓").shows("\nahead ⚓")
	s.eventually("the size arrives", func() bool { return strings.Contains(shell.types("stty").types("echo done").shows("\ndone"), "31 97") })
	last := shell.types("exit 1").shows("closed")
	s.check(strings.Contains(last, "error: command terminated with non-zero") && !strings.Contains(last, "simulated"), "at the end: %q", last)
	s.announces("ann opened a terminal in the container main of Pod _name_/" + name)
	s.check(!strings.Contains(s.terminal(ann, pod).types("exit").shows("closed"), "error"), "a plain exit is an error")

	shell = s.terminal(ann, pod)
	shell.shows("main$")
	s.userToken("ann", reads)
	shell.shows("error: permission denied: exec, create")
	shell.shows("closed")

	s.Log("a pod that is in the tree, as an orphan or because Git names it")
	s.edit("AppProject/_name_", "spec: {orphanedResources: {warn: true}}")
	s.eventually("an orphan is refused", func() bool {
		s.refresh()
		return strings.Contains(s.terminal(admin, "pod=stranger").types("exit").shows("closed"), "has deployed neither Pod "+s.name+"/stranger")
	})
	s.edit("AppProject/_name_", "spec: {orphanedResources: null}")
	s.push(app(task("stranger").with("spec: {restartPolicy: Always}")))
	s.terminal(admin, "pod=stranger").shows("has deployed neither")

	s.enact(`deny contains "no shells here" if { some step in input.steps; step.action == "exec"; input.operation.action == "terminal" }`)
	s.terminal(admin, pod).shows("no shells here")
}

func TestAPITerminalActsAsTheAppsAccountInAnotherCluster(t *testing.T) {
	s := beginAlone(t, "{exec.enabled: 'true', application.sync.impersonation.enabled: 'true'}")
	s.notIn("namespaced", "it registers the whole cluster")
	s.allow("deployer", "_name_", "deployments.apps,replicasets.apps,pods")
	s.add(project(accounts("_name_", "deployer")))
	s.register(s, token(s.cluster.Config.BearerToken))
	pod := "pod=" + s.runningPod(ownProject, toRemote)
	s.terminal(s.adminToken(), pod).shows(`"system:serviceaccount:_name_:deployer" cannot`)
	s.runKubectl("create role shells --namespace _name_ --verb get,create --resource pods/exec")
	s.runKubectl("create rolebinding shells --namespace _name_ --role shells --serviceaccount _name_:deployer")
	s.eventually("the role counts", func() bool {
		return strings.Contains(s.terminal(s.adminToken(), pod).types("exit").shows("closed"), "main$")
	})
}

package e2e

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/moorcd/moor/api/argo"
)

func TestAPIIsReachedByPortForward(t *testing.T) {
	s := beginAlone(t, "{}")
	password := s.adminPassword()
	secure, err := s.cluster.StartMoor(s.Context(), shared.binary, s.control, "--plaintext=false")
	s.must(err)
	s.replicas = append(s.replicas, secure)
	d := s.desk()
	config := " --config " + d.dir + "/logins"
	run := func(program string, code int, line string, words ...string) {
		s.Helper()
		cmd := exec.CommandContext(s.Context(), program, strings.Fields(s.expand(line+config))...)
		cmd.Env = []string{"KUBECONFIG=" + d.kubeconfig, "HOME=" + d.dir, "ARGOCD_SERVER_NAME=moor"}
		output, err := cmd.CombinedOutput()
		s.check(cmd.ProcessState.ExitCode() == code && s.holdsAll(string(output), words), "%s: %v; want exit code %d and %q in:\n%s", line, err, code, words, output)
	}
	login := "login --port-forward --port-forward-namespace _name_ --username admin --password=" + password
	run(shared.binary, 20, login, "namespace _name_ has no ready pod with the label app.kubernetes.io/name=moor")

	// The pod of the story's app stands in for Moor's.
	s.deploy(app(deployment("web", "spec: {template: {metadata: {labels: {app.kubernetes.io/name: moor}}}}")))
	s.health(argo.HealthStatusHealthy)
	s.must(s.cluster.Forward(s.Context(), s.name, "127.0.0.1:0"))
	run(shared.binary, 20, login, "error forwarding port 8080")
	s.must(s.cluster.Forward(s.Context(), s.name, strings.TrimPrefix(secure.URL, "http://")))
	run(shared.binary, 0, login, "Context 'port-forward._name_.")
	run(shared.binary, 0, "app sync _name_", "Succeeded")
	run(shared.binary, 0, "account get-user-info --port-forward", "admin")
	run(shared.binary, 0, "logout")
	run(shared.binary, 20, "app list", "moor login port-forward")

	if argocd := os.Getenv("ARGOCD"); argocd != "" {
		config += "-of-argocd"
		run(argocd, 0, login, "logged in successfully")
		run(argocd, 0, "app sync _name_ --port-forward-namespace _name_", "Succeeded")
	}
}

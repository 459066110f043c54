package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

// restoresExport checks an export of a namespace with a repository, the story's project, and a set with its app.
func (s *story) restoresExport(export string) {
	s.Helper()
	moved := s.movedTo(s.cluster, "_name_-new")
	d := moved.desk()
	d.write(files{"export.yaml": export, "cut.yaml": export[:strings.LastIndex(export, "\n    spec:")+1]})
	d.writesNothing(exitError, "restore cut.yaml --namespace _control_ --yes", "cut.yaml", "cut short")
	d.moor(exitSame, "restore export.yaml --namespace _control_ --yes", "An export of Argo CD", "an export has neither argocd-cmd-params-cm", "had a sync pending")
	d.writesNothing(exitSame, "restore export.yaml --namespace _control_ --yes", "Nothing to restore")
	moved.has("Secret/_control_/_name_", "{.data.password}", encoded(planMarker))
	moved.has("AppProject/_name_", "{.status.jwtTokensByRole.ci.items[*].id}", "one")
	moved.has(appOf("dev"), "{.status.history[*].revision}{.operation}", "abc")

	moved.addReplica()
	moved.sibling("dev").waitsForAccept()
	d.moor(exitSame, acceptBackup)
	moved.appears("ConfigMap/dev")
	moved.gets(appOf("dev"), owners, "_name_")
}

// exported returns the objects that restoresExport expects.
func (s *story) exported() []object {
	s.commit(environments("dev"))
	s.repo.RequireAuth("ada", planMarker)
	return []object{
		thing("v1", "ConfigMap", "argocd-cm", "metadata: {namespace: _control_}", "data: {installationID: _name_}"),
		secret("_name_", "metadata: {namespace: _control_, labels: {argocd.argoproj.io/secret-type: repository}}",
			fmt.Sprintf("data: {url: %s, username: %s, password: %s}", encoded(s.repo.URL), encoded("ada"), encoded(planMarker))),
		project("spec: {roles: [{name: ci}]}", "status: {jwtTokensByRole: {ci: {items: [{iat: 1, id: one}]}}}"),
		s.sibling("dev").application("source: {path: envs/dev}").with("operation: {sync: {prune: true}}",
			"status: {history: [{id: 0, revision: abc, deployedAt: '2026-03-02T09:30:00Z'}]}"),
		s.applicationSet(rows("dev")),
	}
}

func TestRecoveryBackupReadsARealExport(t *testing.T) {
	program := os.Getenv("ARGOCD")
	if program == "" {
		t.Skip("set ARGOCD to the argocd program, v3.5.1, to restore what it exports")
	}
	s := beginUnattended(t)
	for _, o := range s.exported() {
		s.add(o)
	}
	for _, name := range []string{"argocd-rbac-cm", "argocd-ssh-known-hosts-cm", "argocd-tls-certs-cm", "argocd-cmd-params-cm"} {
		s.configure(name, object{})
	}
	cmd := exec.CommandContext(s.Context(), program, "admin", "export", "--kubeconfig", s.cluster.Kubeconfig, "--namespace", s.control)
	cmd.Env, cmd.Stderr = []string{"HOME=" + s.TempDir()}, s.Output()
	export, err := cmd.Output()
	s.must(err)
	s.restoresExport(string(export))
}

func TestRecoveryBackupReadsAnExport(t *testing.T) {
	s := beginUnattended(t)
	var export strings.Builder
	for _, o := range s.exported() {
		text, err := yaml.JSONToYAML(s.encode(o.with("metadata: {namespace: null}")))
		s.must(err)
		fmt.Fprintf(&export, "%s---\n", text)
	}
	s.restoresExport(export.String())
}

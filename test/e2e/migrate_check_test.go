package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/moorcd/moor/test/sandbox"
	"github.com/moorcd/moor/test/sandbox/process"
)

// migrateCheck runs moor migrate check, and returns all that it printed. It must end with an exit code and store nothing.
func (s *story) migrateCheck(code int, flags ...string) string {
	s.Helper()
	before, err := s.cluster.Writes()
	s.must(err)
	var output strings.Builder
	cmd := exec.Command(shared.binary, append([]string{"migrate", "check", "--kubeconfig", s.cluster.Kubeconfig, "-n", s.control}, flags...)...)
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := process.Run(s.Context(), cmd); cmd.ProcessState == nil {
		s.Fatal(err)
	}
	s.check(cmd.ProcessState.ExitCode() == code, "the check ended with %d, want %d:\n%.9000s", cmd.ProcessState.ExitCode(), code, &output)
	after, err := s.cluster.Writes()
	s.must(err)
	for _, w := range after[len(before):] {
		ours := s.cluster != shared.cluster || strings.Contains(w.Namespace+w.Name, s.name)
		s.check(!ours || !byCheck(w) || w.DryRun, "the check wrote: %+v", w)
	}
	return output.String()
}

// storedBy returns a user's successful writes, without dry runs.
func (s *story) storedBy(user string) []sandbox.Write {
	s.Helper()
	all, err := s.cluster.Writes()
	s.must(err)
	return slices.DeleteFunc(slices.Clone(all), func(w sandbox.Write) bool {
		return w.User != user || w.DryRun || w.Code >= http.StatusMultipleChoices
	})
}

func byCheck(w sandbox.Write) bool { return w.User == sandbox.AdminUser && w.UserAgent == "moor" }

// prints checks that a text has lines that start with these, in this order.
func (s *story) prints(text string, want ...string) {
	s.Helper()
	rest := strings.Split(text, "\n")
	for _, start := range want {
		at := slices.IndexFunc(rest, func(line string) bool { return strings.HasPrefix(line, s.expand(start)) })
		if at < 0 {
			s.Errorf("the line %q is missing or early in:\n%s", s.expand(start), text)
			return
		}
		rest = rest[at+1:]
	}
}

func TestMigrateCheckForetellsWhatMoorDoes(t *testing.T) {
	s := beginAlone(t, "{}")
	s.deploy(app(configMap("a"), configMap("b"), secret("login", "stringData: {password: the-old-password}"), task("hook").hook("PreSync")))
	s.restart(func() {
		s.prints(s.migrateCheck(0), "App _name_: renders; nothing to change", "Ready: ")
		audited, err := s.cluster.Writes()
		s.must(err)
		s.check(slices.ContainsFunc(audited, func(w sandbox.Write) bool { return byCheck(w) && w.Namespace == s.name }), "the audit log does not show the check's dry runs")

		s.remove("AppProject/default")
		s.commit(app(configMap("a", "data: {k: w}"), secret("login", "stringData: {password: the-new-password}")).and(without("b")).
			and(in("twice", deployment("twice").container("env: [{name: A, value: a}, {name: A, value: b}]"), configMap("typo", "date: {k: v}"))))
		s.sibling("broken").create("source: {path: missing}")
		s.sibling("manual").create(manual, "source: {path: twice}", syncOptions("Sideways=true"))
		s.edit("ConfigMap/_control_/argocd-cm", "data: {oidc.config: 'clientSecret: the-oidc-password', helm.enable: 'true'}")
		s.add(thing("v1", "ConfigMap", "argocd-cmd-params-cm", "metadata: {namespace: _control_}", "data: {redis.server: 'redis:6379'}"))
		text := s.migrateCheck(2)
		s.prints(text,
			"App _name_: renders; a sync would start at once",
			"  status: Synced now, OutOfSync under Moor",
			"  run PreSync hook Pod _name_/hook",
			"  prune ConfigMap _name_/b",
			"  update Secret _name_/login", "    data.password: ",
			"  update ConfigMap _name_/a", `    data.k: "v" -> "w"`,
			"App _name_-broken: does not render", "  error: ",
			"App _name_-manual: renders; differs, and no sync would start at once",
			"  create Deployment _name_/twice", "  cannot write ConfigMap _name_/typo: ", "  three-way patch for Deployment _name_/twice: ",
			`  not honoured: spec.syncPolicy.syncOptions: sync option "Sideways=true"`,
			"  ConfigMap argocd-cm: oidc.config: issuer: ",
			"Settings that Moor does not need:", "  ConfigMap argocd-cm: helm.enable: ", "  ConfigMap argocd-cmd-params-cm: redis.server: ",
			"There is no project default",
			"Differences in 3 of 3 apps")
		data := s.migrateCheck(2, "-o", "json")
		var report struct {
			Apps []struct{ Renders, SyncsAtOnce bool }
		}
		s.must(json.Unmarshal([]byte(data), &report))
		s.check(fmt.Sprint(report.Apps) == "[{true true} {false false} {true false}]", "the JSON says %+v", report.Apps)
		for _, leak := range []string{"-password", "dGhlLW"} {
			s.check(!strings.Contains(text+data, leak), "the report holds a secret:\n%s%s", text, data)
		}
		s.absent("AppProject/default")
		s.has("ConfigMap/a", value, "v")

		s.edit("ConfigMap/_control_/argocd-cm", "data: {timeout.reconciliation: soon}")
		s.prints(s.migrateCheck(2), "Bad values:", "  ConfigMap argocd-cm: timeout.reconciliation: ", "  ConfigMap argocd-cm: oidc.config: ", "Not ready: ")
		s.edit("ConfigMap/_control_/argocd-cm", "data: {timeout.reconciliation: null}")
		s.prints(s.migrateCheck(1, "-n", s.name), "moor: namespace _name_ has no Application")
	})
	s.gets("ConfigMap/a", value, "w")
	s.goes("ConfigMap/b")
	s.sibling("manual").settle()
	s.absent("Deployment/twice")
}

func TestMigrateCheckPreviewsApplicationSets(t *testing.T) {
	s := beginAlone(t, "{}")
	s.commit(environments("a", "b", "c"))
	s.addSet(s.applicationSet(rows("a", "b")))
	s.sibling("a").synced()
	s.sibling("b").synced()
	s.restart(func() {
		s.prints(s.migrateCheck(0), "ApplicationSet _name_: nothing to change")
		s.edit(setRef, "spec: {"+rows("a", "c", "Not_A_Name")+", template: {metadata: {labels: {team: shop}}}}")
		s.prints(s.migrateCheck(2), "ApplicationSet _name_: its apps would change",
			"  error: app _name_-Not_A_Name has a name that is not valid",
			"  create Application _control_/_name_-c",
			"  update Application _control_/_name_-a", "    metadata.labels",
			"  delete Application _control_/_name_-b with its objects (waits: ",
			"Differences in 0 of 2 apps and 1 of 1 ApplicationSet")
		s.absent(appOf("c"))
	})
	s.appears(appOf("c"))
	s.exist(appOf("b"))
}

func TestMigrateCheckLooksAtRemoteClusters(t *testing.T) {
	s := beginAlone(t, "{}")
	far := s.remote()
	s.register(far, token(far.cluster.Config.BearerToken))
	s.deploy(app(configMap("a"), secret("b")), toRemote)
	s.restart(func() {
		s.commit(app(configMap("a", "data: {k: w}")).and(without("b")))
		// Without the status, only a look at all kinds finds the Secret.
		s.edit(s.ref(), "status: null")
		before := len(far.storedBy(sandbox.AdminUser))
		s.prints(s.migrateCheck(2), "  prune Secret _name_/b", "  update ConfigMap _name_/a")
		s.check(len(far.storedBy(sandbox.AdminUser)) == before, "the check wrote to the remote cluster")
		far.cluster.Stop()
		s.prints(s.migrateCheck(2), "App _name_: cannot be compared", "  error: ")
	})
}

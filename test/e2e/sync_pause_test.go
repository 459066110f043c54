package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/moorcd/moor/api/argo"
)

// tryMoorApp runs a subcommand of moor app on the story's Application, and returns what it printed.
func (s *story) tryMoorApp(command string, flags ...string) (string, error) {
	args := slices.Concat(strings.Fields("app "+command), []string{s.appName, "--kubeconfig", s.cluster.Kubeconfig, "--control-namespace", s.control}, flags)
	out, err := exec.CommandContext(s.Context(), shared.binary, args...).CombinedOutput()
	return string(out), err
}

func (s *story) moorApp(command string, flags ...string) string {
	s.Helper()
	out, err := s.tryMoorApp(command, flags...)
	if err != nil {
		s.Fatalf("moor app %s: %v: %s", command, err, out)
	}
	return out
}

func TestSyncPauseHoldsEveryWrite(t *testing.T) {
	s := beginAlone(t, "{}")
	s.deploy(app(configMap("a"), configMap("b")))
	s.moorApp("pause", "--reason", "a fix by hand")
	s.reports("Paused", "by admin", "a fix by hand")
	before := len(s.writes())
	s.restart(func() { s.edit("ConfigMap/a", "data: {k: edited}") })
	sha := s.push(without("b"))
	s.settlesAs(argo.SyncStatusCodeOutOfSync)
	s.sync("sync: {dryRun: true}")
	s.startSync()
	s.until("the manual sync waits", func(app *argo.Application) bool {
		return app.Operation != nil && s.holdsAll(app.Status.OperationState.Message, []string{"paused", "a fix by hand"})
	})
	s.check(len(s.writes()) == before, "Moor wrote for a paused app: %q", s.writes()[before:])

	s.check(s.holdsAll(s.moorApp("resume"), []string{"is resumed"}), "resume does not say that it worked")
	s.synced(sha)
	s.reportsNothing()
	s.absent("ConfigMap/b")
	s.check(s.holdsAll(s.moorApp("resume"), []string{"was not paused"}), "resume does not say that there was no pause")
}

func TestSyncPauseEndsByItself(t *testing.T) {
	s := begin(t)
	s.deploy(app(configMap("a")))
	s.moorApp("pause", "--reason", "lunch", "--until", "1h")
	s.reports("Paused", "until")
	s.remove("ConfigMap/a")
	s.becomes(argo.SyncStatusCodeOutOfSync)
	s.settlesAs(argo.SyncStatusCodeOutOfSync)
	s.edit("ApplicationState/_name_", "spec: {pause: {until: '"+time.Now().Add(3*time.Second).UTC().Format(time.RFC3339)+"'}}")
	s.appears("ConfigMap/a")
	s.reportsNothing()
}

func TestSyncPauseIsNotUndoneByAParent(t *testing.T) {
	s := begin(t)
	child := s.sibling("child")
	manifest := child.application("source: {path: child}").with("metadata: {name: _name_-child, finalizers: [" + argo.ResourcesFinalizerName + "]}")
	s.deploy(in("child", configMap("a")).and(app(configMap("own"))).and(files{"app/child.yaml": manifest}))
	child.synced()
	child.moorApp("pause", "--reason", "an incident")
	child.reports("Paused", "an incident")
	s.rests()

	s.push(without("child"))
	child.reports(argo.ApplicationConditionDeletionError, "paused", "an incident")
	// The collector is done once it has taken its own finalizer off.
	s.gets(child.ref(), "{.metadata.finalizers[*]}", argo.ResourcesFinalizerName)
	child.refresh()
	s.exist("ConfigMap/a")
	child.moorApp("resume")
	s.goes(child.ref(), "ConfigMap/a", "ApplicationState/_name_-child")
}

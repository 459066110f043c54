package e2e

import (
	"bufio"
	"context"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

// background starts moor, and returns a way to wait for words on its standard error and a way to wait for its end.
func (s *story) background(args ...string) (says func(words string), ends func() error) {
	ctx, stop := context.WithTimeout(s.Context(), 5*time.Minute)
	s.Cleanup(stop)
	cmd := exec.CommandContext(ctx, shared.binary, slices.Concat(args, []string{"--config", s.TempDir() + "/none"})...)
	pipe, err := cmd.StderrPipe()
	s.must(err)
	s.must(cmd.Start())
	lines := bufio.NewScanner(pipe)
	says = func(words string) {
		s.Helper()
		for lines.Scan() {
			if s.Log(lines.Text()); strings.Contains(lines.Text(), words) {
				return
			}
		}
		s.Fatalf("moor %s ended without saying %q", args[1], words)
	}
	return says, func() error {
		rest, _ := io.ReadAll(pipe)
		s.Log(string(rest))
		return cmd.Wait()
	}
}

func TestAPIWaitsOutlastAKilledServer(t *testing.T) {
	s := beginAlone(t, "{}")
	s.propose(app(configMap("a")), manual)
	waitSays, waitEnds := s.background("app", "wait", s.appName, "--server", s.replicas[0].URL, "--auth-token", s.adminToken())
	waitSays("to be Synced")
	var syncEnds func() error
	s.restart(func() {
		waitSays("connection is lost")
		var syncSays func(string)
		syncSays, syncEnds = s.background("app", "sync", s.appName, "--kubeconfig", s.cluster.Kubeconfig, "--control-namespace", s.control)
		syncSays("Check that moor run is running")
	})
	s.must(syncEnds())
	s.must(waitEnds())
	s.exist("ConfigMap/a")
}

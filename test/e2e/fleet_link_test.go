package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/moorcd/moor/api/moor"
)

func TestFleetAgentEnrolsThroughAProxy(t *testing.T) {
	s := beginHub(t)
	a := s.agent("far", agentSetup{proxied: true, create: "--env prod"})
	seen, err := os.ReadFile(a.proxyLog)
	s.must(err)
	s.check(strings.Contains(string(seen), "CONNECT 127.1:"), "the proxy has logged only: %s", seen)
	s.desk().moor(0, "agent list -n _control_", "far", "prod", "Connected")
	a.line.Cut()
	a.is(moor.AgentDisconnected)
	a.line.Mend()
	a.is(moor.AgentConnected)
}

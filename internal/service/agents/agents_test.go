package agents

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/rpc"
)

func TestAnAgentIsNotShownAsConnectedToAHubThatIsDown(t *testing.T) {
	now := time.Now()
	agent := &moor.Agent{Status: moor.AgentStatus{State: moor.AgentConnected, Since: &metav1.Time{Time: now.Add(-24 * time.Hour)}}}
	if got := reply(agent, now.Add(-time.Minute), now); got.State != moor.AgentConnected {
		t.Errorf("with a hub that listens, it is %s", got.State)
	}
	if got := reply(agent, now.Add(-time.Hour), now); got.State != rpc.AgentUnknown || now.Sub(got.Since.Time) != time.Hour {
		t.Errorf("with a hub that stopped an hour ago, it is %s since %s", got.State, got.Since)
	}
}

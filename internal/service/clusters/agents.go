package clusters

import (
	"cmp"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/remotes"
)

func errAgent(name string) error {
	return rpc.Errorf(rpc.FailedPrecondition, "cluster %s is an agent, which has no Secret; use moor agent create, set and rm", name)
}

// agentOutcome says how an agent is, in the place of a probe.
func (s *service) agentOutcome(name string) remotes.Outcome {
	agent := s.env.Plane.Agents.Get(types.NamespacedName{Namespace: s.env.Plane.Namespace, Name: name})
	status := &cmp.Or(agent, &moor.Agent{}).Status
	state := rpc.ConnectionState{Status: rpc.ConnectionFailed, Message: "the agent is " + string(status.State), AttemptedAt: status.Since}
	switch {
	case status.State == moor.AgentConnected:
		state.Status, state.Message = rpc.ConnectionSuccessful, ""
	case status.State == "" || status.State == moor.AgentPending:
		state.Status, state.Message = rpc.ConnectionUnknown, "the agent has not connected yet"
	case status.Since != nil:
		state.Message = fmt.Sprintf("the agent has been %s since %s", status.State, status.Since.UTC().Format(time.RFC3339))
	}
	return remotes.Outcome{State: state, Version: status.Kubernetes}
}

package cli

import (
	"context"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/fleet/calls"
	"github.com/moorcd/moor/internal/fleet/checkup"
	"github.com/moorcd/moor/internal/fleet/hub"
	"github.com/moorcd/moor/internal/service/api"
)

// carryCalls has the API pass calls on to this hub's agents, and an agent answer those of its own hub.
func (f *fleet) carryCalls(env *api.Env) *api.Env {
	stored := func(name string) *moor.Agent {
		return f.plane.Agents.Stored(types.NamespacedName{Namespace: f.plane.Namespace, Name: name})
	}
	env.Courier, env.Attached = calls.NewHub(f.server, stored, hub.Edition), f.attach
	if f.agent {
		f.agentParts = append(f.agentParts, calls.NewAgent(f.client, env).Lead)
	}
	return env
}

// checked returns what a term runs, with an agent's checks beside it. They wait for nothing, since they say what is waited for.
func (f *fleet) checked(dataDir string, lead func(context.Context)) func(context.Context) {
	checkup.NewHub(f.plane, f.server)
	if !f.agent {
		return lead
	}
	checks := checkup.NewAgent(&f.checks, f.plane, f.sources, f.client, f.log, checkup.Options{
		Replica: f.process.identity, DataDir: dataDir, Attached: f.attach, Traffic: f.process.traffic,
	})
	f.hubParts = append(f.hubParts, checks.Syncing)
	return func(term context.Context) { sideBySide(term, checks.Lead, lead) }
}

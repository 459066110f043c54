package metrics

import (
	"cmp"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/moorcd/moor/api/moor"
)

var (
	agentCount   = describe("moor_agents", "Agents of this hub.", "environment", "state")
	agentFailing = describe("moor_agent_failing_checks", "Checks that fail, for each agent that has any.", "name", "environment")
	hubConnected = describe("moor_hub_connected", "1 while this agent is connected to its hub.")
)

// FollowAgents has each scrape ask for a hub's agents, which only its leader gives. It is called once.
func (m *Metrics) FollowAgents(agents func() []*moor.Agent) {
	m.registry.MustRegister(&asking{func(g gauges) {
		counts := map[string]map[moor.AgentState]int{}
		for _, agent := range agents() {
			environment, failing := agent.Spec.Environment, one(agent.Status.Refusal != nil)
			if counts[environment] == nil {
				counts[environment] = map[moor.AgentState]int{moor.AgentPending: 0, moor.AgentConnected: 0, moor.AgentDisconnected: 0, moor.AgentRevoked: 0}
			}
			counts[environment][cmp.Or(agent.Status.State, moor.AgentPending)]++
			for _, check := range agent.Status.Checks {
				failing += one(check.Result == moor.CheckFail)
			}
			if failing > 0 {
				g.set(agentFailing, failing, agent.Name, environment)
			}
		}
		for environment, states := range counts {
			for state, count := range states {
				g.set(agentCount, count, environment, string(state))
			}
		}
	}})
}

// FollowHub has each scrape of an agent ask whether it is connected, which a standby never is. It is called once.
func (m *Metrics) FollowHub(connected func() bool) {
	m.registry.MustRegister(&asking{func(g gauges) { g.set(hubConnected, one(connected())) }})
}

// asking is a collector of gauges.
type asking struct{ collect func(gauges) }

// Describe implements prometheus.Collector.
func (*asking) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector.
func (a *asking) Collect(out chan<- prometheus.Metric) { a.collect(out) }

package settings

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/moorcd/moor/api/moor"
)

// AgentCluster returns an Agent as a destination.
func AgentCluster(agent *moor.Agent) Cluster {
	labels := maps.Clone(agent.Labels)
	if environment := agent.Spec.Environment; environment != "" {
		if labels == nil {
			labels = map[string]string{}
		}
		labels[moor.EnvironmentLabel] = environment
	}
	return Cluster{Agent: true, Name: agent.Name, Server: agent.Server(), Labels: labels}
}

// WithAgents returns the clusters with other agents.
func (c Clusters) WithAgents(agents Clusters) Clusters {
	sorted := slices.SortedFunc(slices.Values(agents), func(a, b Cluster) int { return cmp.Compare(a.Name, b.Name) })
	return append(sorted, c[len(c.Agents()):]...)
}

// Agents returns those that are agents, in the order of their names.
func (c Clusters) Agents() Clusters {
	return slices.Clip(c[:sort.Search(len(c), func(i int) bool { return !c[i].Agent })])
}

// Agent returns the agent of a name, whether or not a Secret has that too.
func (c Clusters) Agent(name string) (Cluster, bool) {
	i, found := slices.BinarySearchFunc(c.Agents(), name, func(c Cluster, name string) int { return cmp.Compare(c.Name, name) })
	if !found {
		return Cluster{}, false
	}
	return c[i], true
}

// AgentAt returns the name of the agent that a destination's server stands for, or "".
func AgentAt(server string) string {
	if name, ok := strings.CutPrefix(server, moor.AgentScheme); ok {
		return strings.TrimRight(name, "/")
	}
	return ""
}

// ErrNoAgent says that a destination is an agent which does not exist.
func ErrNoAgent(name string) error {
	return fmt.Errorf("there is no Agent %q; correct the destination, or run: moor agent create NAME", name)
}

// ErrClash says that a Secret has taken an agent's name, or the other way round.
func ErrClash(secret Cluster) error {
	return fmt.Errorf("the cluster name %q is ambiguous: both an Agent and the Secret %s have it; rename the Secret's cluster, or use destination.server",
		secret.Name, secret.Secret)
}

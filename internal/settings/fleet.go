package settings

// The Secrets of the link between a hub and its agents, and the one key of each.
const (
	// HubSecret is made with the first agent.
	HubSecret    = "moor-hub-identity"
	HubSecretKey = "key"
	// AgentTokenSecret is the user's, and AgentIdentitySecret the agent's own.
	AgentTokenSecret    = "moor-agent"
	AgentTokenKey       = "token"
	AgentIdentitySecret = "moor-agent-identity"
	AgentIdentityKey    = "identity"
)

// The annotations that a hub keeps on its Lease.
const (
	// HubAddressNote is the URL at which standbys reach the leader.
	HubAddressNote = "moorcd.io/hub-address"
	// HubHeardNote is a time since which every agent whose status says Connected has been heard.
	HubHeardNote = "moorcd.io/agents-heard"
)

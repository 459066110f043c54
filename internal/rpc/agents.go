package rpc

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/moor"
)

// The methods on a hub's agents. Rules know an agent as the cluster agent://NAME.
var (
	ListAgents = unary[AgentListQuery, AgentList]("moor.AgentService/List",
		"Lists the agents that the caller may see.", "GET /api/v1/agents")
	GetAgent = unary[AgentQuery, Agent]("moor.AgentService/Get",
		"Returns an agent, with its checks.", "GET /api/v1/agents/{name}")
	CreateAgent = unary[AgentCreateRequest, AgentToken]("moor.AgentService/Create",
		"Makes an agent, and the token by which it enrols.", "POST /api/v1/agents *")
	UpdateAgent = unary[AgentUpdateRequest, Agent]("moor.AgentService/Update",
		"Changes what the request names of an agent, and leaves the rest.", "PATCH /api/v1/agents/{name} *")
	CreateAgentToken = unary[AgentTokenRequest, AgentToken]("moor.AgentService/CreateToken",
		"Makes a new token for an agent, and voids the last. A key that it has works until the token is redeemed.", "POST /api/v1/agents/{name}/token *")
	RevokeAgent = unary[AgentQuery, Agent]("moor.AgentService/Revoke",
		"Shuts an agent out at once, and voids its token. Its apps and workloads stay.", "POST /api/v1/agents/{name}/revoke *")
	DeleteAgent = unary[AgentQuery, Empty]("moor.AgentService/Delete",
		"Removes an agent from the hub. Its apps and workloads stay.", "DELETE /api/v1/agents/{name}")
)

// LinkPage takes the requests of agents, which prove themselves inside.
var LinkPage = page("POST /api/link", "Takes a sealed request of an agent.").public()

// AgentListQuery selects agents.
type AgentListQuery struct {
	// Environment, if set, is that of all that are listed.
	Environment string `json:"environment,omitempty"`
}

// AgentQuery names an agent.
type AgentQuery struct {
	Name string `json:"name"`
}

// AgentList has agents in the order of their names. Of their checks it has only those that do not pass.
type AgentList struct {
	Items []Agent `json:"items"`
}

// AgentUnknown is the state of an agent that was connected when a leader of the hub last listened, which is too long ago.
const AgentUnknown moor.AgentState = "Unknown"

// Agent is a Moor in another cluster that takes apps from this one.
type Agent struct {
	Name string `json:"name"`
	// Server stands for it in destinations and rules.
	Server string            `json:"server"`
	Labels map[string]string `json:"labels,omitempty"`
	Spec   moor.AgentSpec    `json:"spec"`
	// State is Pending, Connected, Disconnected, Revoked or Unknown.
	State moor.AgentState `json:"state"`
	// Since is when it connected or, if it is not connected, when it was last heard. All that it has reported is as old as that.
	Since *metav1.Time `json:"since,omitempty"`
	// TokenExpires is set while it has a token that is not redeemed.
	TokenExpires *metav1.Time `json:"tokenExpires,omitempty"`
	// Key is the fingerprint of the one that admits it, and KeySince when the hub took that.
	Key      string       `json:"key,omitempty"`
	KeySince *metav1.Time `json:"keySince,omitempty"`
	Protocol int32        `json:"protocol,omitempty"`
	// Version is its Moor's, and Kubernetes its cluster's.
	Version    string `json:"version,omitempty"`
	Kubernetes string `json:"kubernetes,omitempty"`
	// Attached says that Argo CD syncs its apps.
	Attached bool `json:"attached,omitempty"`
	// Apps counts those on the hub that have it as their destination, and those made in its cluster.
	Apps    int                `json:"apps"`
	Checks  []moor.AgentCheck  `json:"checks,omitempty"`
	Upgrade *moor.AgentUpgrade `json:"upgrade,omitempty"`
}

// AgentTokenRequest asks for a token.
type AgentTokenRequest struct {
	Name string `json:"name"`
	// Hub is the URL at which the agent is to reach the hub. The default is url in argocd-cm, or else Reached.
	Hub string `json:"hub,omitempty"`
	// Reached is the URL at which the caller has reached the hub.
	Reached string `json:"reached,omitempty"`
	// ExpiresIn is in seconds, and at most 30 days. The default is an hour.
	ExpiresIn int64 `json:"expiresIn,omitempty"`
}

// AgentCreateRequest describes a new agent.
type AgentCreateRequest struct {
	AgentTokenRequest `json:",inline"`
	Environment       string            `json:"environment,omitempty"`
	Labels            map[string]string `json:"labels,omitempty"`
	// ShareCredentials takes the right to update all repositories.
	ShareCredentials bool `json:"shareCredentials,omitempty"`
	// LocalProject takes the right to create apps in that project.
	LocalProject string `json:"localProject,omitempty"`
}

// AgentUpdateRequest has the changes to an agent. What is absent stays.
type AgentUpdateRequest struct {
	Name        string  `json:"name"`
	Environment *string `json:"environment,omitempty"`
	// Labels are added or replaced, and RemoveLabels are the keys of those that go.
	Labels           map[string]string `json:"labels,omitempty"`
	RemoveLabels     []string          `json:"removeLabels,omitempty"`
	ShareCredentials *bool             `json:"shareCredentials,omitempty"`
	LocalProject     *string           `json:"localProject,omitempty"`
}

// AgentToken lets one agent enrol, once. The hub keeps only a digest of it.
type AgentToken struct {
	Name    string      `json:"name"`
	Token   string      `json:"token"`
	Expires metav1.Time `json:"expires"`
	// Hub is the URL in the token, and HubKey the fingerprint of the key that it pins.
	Hub      string   `json:"hub"`
	HubKey   string   `json:"hubKey"`
	Warnings []string `json:"warnings,omitempty"`
}

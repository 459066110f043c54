package rpc

import "github.com/moorcd/moor/api/moor"

// The methods on the images of agents.
var (
	UpgradeAgent = unary[AgentUpgradeRequest, AgentImage]("moor.AgentService/Upgrade",
		"Asks an agent to upgrade itself to a signed image.", "POST /api/v1/agents/{name}/upgrade *")
	ListAgentUpgrades = unary[Empty, AgentUpgrades]("moor.AgentService/ListUpgrades",
		"Reports the image and the last upgrade of each agent that the caller may see, and how the automatic upgrade goes.", "GET /api/v1/agent-upgrades")
)

// AgentUpgradeRequest names an agent and an image.
type AgentUpgradeRequest struct {
	Name string `json:"name"`
	// Image is sha256:HEX, alone or after a name and an @. Only the digest counts.
	Image string `json:"image"`
}

// AgentUpgrades is the state of the fleet's images.
type AgentUpgrades struct {
	// Hub is the hub's version, which is the newest that an agent may have.
	Hub string `json:"hub"`
	// Automatic says what the automatic upgrade does or waits for. It names agents, so it is left out unless the caller may see them all.
	Automatic string `json:"automatic,omitempty"`
	// Items are in the order of their names.
	Items []AgentImage `json:"items"`
}

// AgentImage is what one agent runs.
type AgentImage struct {
	Name        string             `json:"name"`
	Environment string             `json:"environment,omitempty"`
	State       moor.AgentState    `json:"state,omitempty"`
	Version     string             `json:"version,omitempty"`
	Digest      string             `json:"digest,omitempty"`
	Upgrade     *moor.AgentUpgrade `json:"upgrade,omitempty"`
}

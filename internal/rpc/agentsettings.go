package rpc

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/moor"
)

// CompareAgentSettings needs no agent to be connected: it reads what they have last reported.
var CompareAgentSettings = unary[AgentSettingsQuery, AgentSettings]("moor.AgentService/CompareSettings",
	"Names the keys of the settings that differ among agents. No value or digest is returned.", "GET /api/v1/agent-settings")

// AgentSettingsQuery picks agents: those that it names, and those of its environment. With neither, it is all that the caller may see.
type AgentSettingsQuery struct {
	Names       []string `json:"names,omitempty"`
	Environment string   `json:"environment,omitempty"`
}

// AgentSettings says where the settings of some agents differ.
type AgentSettings struct {
	// Agents are those that were compared, in the order of their names. Unreported have not told of their settings yet.
	Agents      []ComparedAgent     `json:"agents"`
	Unreported  []string            `json:"unreported,omitempty"`
	Differences []SettingDifference `json:"differences"`
}

// ComparedAgent is one side of a comparison. Unless it is connected, its settings are as they were at Since.
type ComparedAgent struct {
	Name  string          `json:"name"`
	State moor.AgentState `json:"state"`
	Since *metav1.Time    `json:"since,omitempty"`
}

// SettingDifference is a key that is not the same on all agents.
type SettingDifference struct {
	ConfigMap string `json:"configMap"`
	Key       string `json:"key"`
	// Variants has a number for each of the agents. Those that agree have the same, counted from 1, and one that lacks the key has 0.
	Variants []int32 `json:"variants"`
	// Expected marks a key that names an installation, such as installationID.
	Expected bool `json:"expected,omitempty"`
}

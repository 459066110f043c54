package plugin

import "time"

// The sidecar's endpoints. The body of a POST is a request as JSON, directly
// followed by the files as a tar archive. The reply is what the command printed,
// or a failure with status 422.
const (
	announcePath = "/v1/plugin"
	discoverPath = "/v1/discover"
	generatePath = "/v1/generate"
)

// announcement is what a sidecar says about itself.
type announcement struct {
	// Instance is new at each start.
	Instance string `json:"instance"`
	// FileName, Glob and FindCommand are the discovery rules. The first that is set decides.
	FileName    string `json:"fileName,omitempty"`
	Glob        string `json:"glob,omitempty"`
	FindCommand bool   `json:"findCommand,omitempty"`
	// Refusal says why the plugin generates nothing.
	Refusal string `json:"refusal,omitempty"`
}

type request struct {
	Dir         string        `json:"dir"`
	Env         []string      `json:"env"`
	Time        time.Duration `json:"time"`
	OutputBytes int64         `json:"outputBytes"`
}

// failure says why a run gave no output.
type failure struct {
	Message     string `json:"message"`
	TimeLimit   bool   `json:"timeLimit,omitempty"`
	OutputLimit bool   `json:"outputLimit,omitempty"`
}

package rpc

import (
	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
)

// GetWhy explains an app's status.
var GetWhy = unary[WhyQuery, Why]("moor.WhyService/Get", "Says why an app is not Synced or not Healthy.", "GET /api/v1/applications/{name}/why")

// WhyQuery names an app.
type WhyQuery struct {
	Name         string `json:"name,omitempty"`
	AppNamespace string `json:"appNamespace,omitempty"`
	Project      string `json:"project,omitempty"`
}

// Why explains an app's status. To print it, write Summary, then each reason's Text, and below that its Details and Next, indented.
type Why struct {
	Sync   argo.SyncStatusCode   `json:"sync"`
	Health argo.HealthStatusCode `json:"health"`
	// Summary is one sentence, such as "shop is OutOfSync and Degraded."
	Summary string `json:"summary"`
	// Reasons start with what stops Moor from acting, and go on to differences and then to health.
	Reasons []Reason `json:"reasons,omitempty"`
}

// Topic is what a reason is about.
type Topic string

// The topics.
const (
	TopicCondition Topic = "condition"
	TopicPause     Topic = "pause"
	TopicWindow    Topic = "window"
	TopicHold      Topic = "hold"
	TopicOperation Topic = "operation"
	TopicPolicy    Topic = "sync-policy"
	TopicDiff      Topic = "diff"
	TopicHealth    Topic = "health"
)

// Reason is one cause of an app's status.
type Reason struct {
	Topic Topic `json:"topic"`
	// Text is one line.
	Text string `json:"text"`
	// Details are more lines, such as the fields that differ, or the way from a Deployment to its pod's Event.
	Details []string `json:"details,omitempty"`
	// Next is what a person can do about it.
	Next string `json:"next,omitempty"`
	// Objects are those that it is about. For health they lead from the app's own object down to the cause.
	Objects []manifest.Key `json:"objects,omitempty"`
	// Fields are those that Details describe, for a difference.
	Fields []FieldDiff `json:"fields,omitempty"`
}

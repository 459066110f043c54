package notify

import (
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/notify/deliver"
	"github.com/moorcd/moor/internal/notify/text"
)

// NoticePrefix starts the trigger of a Notice. A subscription may name such a trigger though nothing defines it.
const NoticePrefix = "on-moor-"

// Notice is a notification about Moor itself, and no one app.
type Notice struct {
	// Trigger should start with NoticePrefix.
	Trigger string
	// Subject is one line.
	Subject, Text string
}

// Message returns the notice as any service takes it.
func (n Notice) Message() deliver.Message {
	return deliver.Message{Text: text.Value(strings.TrimSpace(text.Value(n.Subject).Line() + "\n" + n.Text)), Own: true}
}

// Audience returns the recipients of the ConfigMap's subscriptions that name a notice's trigger. Selectors do not count.
func (c *Config) Audience(n Notice) (audience []Destination) {
	for _, s := range c.subscriptions {
		for _, recipient := range s.Recipients {
			if to := ParseDestination(recipient); slices.Contains(s.Triggers, n.Trigger) && !slices.Contains(audience, to) {
				audience = append(audience, to)
			}
		}
	}
	return audience
}

package deliver

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/moorcd/moor/internal/notify/text"
)

// teams posts message cards to Office 365 connectors.
type teams struct {
	web
	RecipientURLs map[string]string
}

type teamsFields struct {
	Title, Summary, Text, ThemeColor, Facts, Sections, PotentialAction text.Text
	// Template is a whole message card, and AdaptiveCard a whole card for a workflow.
	Template, AdaptiveCard text.Text
}

// send posts the card that build makes, and returns the answer.
func (t *teams) send(ctx context.Context, m Message, build func(teamsFields) (any, error)) ([]byte, error) {
	var fields teamsFields
	address, err := entry(t.RecipientURLs, "recipientUrls", m.Recipient)
	if err = cmp.Or(err, m.decode(&fields)); err != nil {
		return nil, err
	}
	fields.Text = fields.Text.Or(m.Text)
	card, err := build(fields)
	if err != nil {
		return nil, err
	}
	return t.post(ctx, address, nil, card)
}

func (t *teams) Send(ctx context.Context, m Message) error {
	answer, err := t.send(ctx, m, messageCard)
	// A connector reports a failure with HTTP 200, and success with "1".
	if answer = bytes.TrimSpace(answer); err == nil && len(answer) > 0 && string(answer) != "1" {
		if len(answer) > maxQuoted {
			answer = []byte("a long text")
		}
		return fmt.Errorf("the service answered: %s", answer)
	}
	return err
}

func messageCard(fields teamsFields) (any, error) {
	var whole json.RawMessage
	if err := fields.Template.Decode(&whole); err != nil || whole != nil {
		return whole, field("template", err)
	}
	var sections, facts, actions []any
	err := cmp.Or(field("sections", fields.Sections.Decode(&sections)), field("facts", fields.Facts.Decode(&facts)),
		field("potentialAction", fields.PotentialAction.Decode(&actions)))
	if len(facts) > 0 {
		sections = append(sections, object{"facts": facts})
	}
	return filled(object{
		"@type": "MessageCard", "@context": "https://schema.org/extensions", "title": fields.Title.Line(), "summary": fields.Summary.Line(),
		"text": fields.Text.String(), "themeColor": fields.ThemeColor.Line(), "sections": sections, "potentialAction": actions,
	}), err
}

package deliver

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
)

// workflows posts adaptive cards to the workflows of Teams.
type workflows struct{ teams }

func (w *workflows) Send(ctx context.Context, m Message) error {
	_, err := w.send(ctx, m, func(fields teamsFields) (any, error) {
		card, err := adaptiveCard(fields)
		return object{"type": "message", "attachments": []object{{"contentType": "application/vnd.microsoft.card.adaptive", "content": card}}}, err
	})
	return err
}

type factList struct {
	Facts []struct {
		Name  string
		Value any
	}
}

// adaptiveCard returns the template's own card, or else what its message card amounts to.
func adaptiveCard(fields teamsFields) (any, error) {
	var whole json.RawMessage
	if err := fields.AdaptiveCard.Decode(&whole); err != nil || whole != nil {
		return whole, field("adaptiveCard", err)
	}
	var first factList
	var sections []factList
	var links []struct {
		Type    string `json:"@type"`
		Name    string
		Targets []struct{ URI string }
	}
	err := cmp.Or(field("facts", fields.Facts.Decode(&first.Facts)), field("sections", fields.Sections.Decode(&sections)),
		field("potentialAction", fields.PotentialAction.Decode(&links)))
	var body, actions []object
	if title := fields.Title.Line(); title != "" {
		body = append(body, filled(object{"type": "TextBlock", "text": title, "wrap": true, "size": "Large", "weight": "Bolder", "color": fields.ThemeColor.Line()}))
	}
	if !fields.Text.Blank() {
		body = append(body, object{"type": "TextBlock", "text": fields.Text.String(), "wrap": true})
	}
	for _, section := range append([]factList{first}, sections...) {
		var facts []object
		for _, fact := range section.Facts {
			facts = append(facts, object{"title": fact.Name, "value": fmt.Sprint(fact.Value)})
		}
		if facts != nil {
			body = append(body, object{"type": "FactSet", "facts": facts})
		}
	}
	for _, link := range links {
		if link.Type == "OpenUri" && len(link.Targets) > 0 {
			actions = append(actions, object{"type": "Action.OpenUrl", "title": link.Name, "url": link.Targets[0].URI})
		}
	}
	return filled(object{"type": "AdaptiveCard", "version": "1.4", "body": body, "actions": actions}), err
}

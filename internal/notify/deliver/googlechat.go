package deliver

import (
	"cmp"
	"context"
	"net/url"
	"strconv"
	"strings"

	"github.com/moorcd/moor/internal/notify/text"
)

type googleChat struct {
	web
	Webhooks map[string]string
}

func (g *googleChat) Send(ctx context.Context, m Message) error {
	var fields struct{ Cards, CardsV2, ThreadKey text.Text }
	var older, cards []any
	address, err := entry(g.Webhooks, "webhooks", m.Recipient)
	if err = cmp.Or(err, m.decode(&fields), field("cards", fields.Cards.DecodeYAML(&older)), field("cardsV2", fields.CardsV2.DecodeYAML(&cards))); err != nil {
		return err
	}
	for i, card := range cards {
		cards[i] = object{"cardId": strconv.Itoa(i), "card": card}
	}
	body := filled(object{"cards": older, "cardsV2": cards})
	if len(body) == 0 {
		body["text"] = m.Text.String()
	}
	if key := fields.ThreadKey.Line(); key != "" {
		base, query, _ := strings.Cut(address, "?")
		thread := url.Values{"threadKey": {key}, "messageReplyOption": {"REPLY_MESSAGE_FALLBACK_TO_NEW_THREAD"}}
		address = base + "?" + strings.TrimPrefix(query+"&"+thread.Encode(), "&")
	}
	_, err = g.post(ctx, address, nil, body)
	return err
}

package deliver

import (
	"cmp"
	"context"

	"github.com/moorcd/moor/internal/notify/text"
)

type mattermost struct {
	web
	APIURL, Token string
}

func (s *mattermost) open(shared Shared) error { return s.openAt(shared, "apiURL", s.APIURL) }

func (s *mattermost) Send(ctx context.Context, m Message) error {
	var fields struct{ Attachments text.Text }
	attachments := []any{}
	if err := cmp.Or(m.decode(&fields), field("attachments", fields.Attachments.Decode(&attachments))); err != nil {
		return err
	}
	_, err := s.post(ctx, below(s.APIURL, "api/v4/posts"), authorized("Bearer "+s.Token),
		object{"channel_id": m.Recipient, "message": m.Text.String(), "props": object{"attachments": attachments}})
	return err
}

package deliver

import (
	"bytes"
	"cmp"
	"context"
	"net/url"
	"strconv"
	"strings"
)

type telegram struct {
	web
	APIURL, Token string
}

func (t *telegram) open(shared Shared) error {
	t.APIURL = cmp.Or(t.APIURL, "https://api.telegram.org")
	return t.openAt(shared, "apiURL", t.APIURL)
}

// Send takes a channel's name as the recipient, or a chat's number with an optional |THREAD.
func (t *telegram) Send(ctx context.Context, m Message) error {
	body := object{"chat_id": "@" + m.Recipient, "text": cut(m.Text.String(), 4096), "parse_mode": "Markdown"}
	chat, thread, threaded := strings.Cut(m.Recipient, "|")
	if number, err := strconv.ParseInt(chat, 10, 64); err == nil {
		body["chat_id"] = number
	}
	if threaded {
		number, err := strconv.Atoi(thread)
		if err != nil {
			return Finalf("the thread %q is not a number", thread)
		}
		body["message_thread_id"] = number
	}
	address := below(t.APIURL, "bot"+url.PathEscape(t.Token)+"/sendMessage")
	answer, err := t.post(ctx, address, nil, body)
	if err != nil && bytes.Contains(answer, []byte("parse entities")) {
		// One underscore in an app's text is enough for this.
		delete(body, "parse_mode")
		_, err = t.post(ctx, address, nil, body)
	}
	return err
}

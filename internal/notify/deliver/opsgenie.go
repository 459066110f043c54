package deliver

import (
	"cmp"
	"context"
	"strings"

	"github.com/moorcd/moor/internal/notify/text"
)

type opsgenie struct {
	web
	APIURL  string
	APIKeys map[string]string
}

func (o *opsgenie) open(shared Shared) error {
	if o.APIURL = cmp.Or(o.APIURL, "api.opsgenie.com"); !strings.Contains(o.APIURL, "://") {
		o.APIURL = "https://" + o.APIURL
	}
	return o.openAt(shared, "apiUrl", o.APIURL)
}

func (o *opsgenie) Send(ctx context.Context, m Message) error {
	var fields struct {
		Description, Priority, Alias, Note, Entity, User text.Text
		Actions, Tags                                    []text.Text
		Details                                          map[string]text.Text
		VisibleTo                                        []struct{ Type, ID, Name, Username text.Text }
	}
	key, err := entry(o.APIKeys, "apiKeys", m.Recipient)
	if err = cmp.Or(err, m.decode(&fields)); err != nil {
		return err
	}
	details := object{}
	for name, value := range fields.Details {
		details[name] = value.String()
	}
	var visibleTo []object
	for _, who := range fields.VisibleTo {
		visibleTo = append(visibleTo, filled(object{"type": who.Type.Line(), "id": who.ID.Line(), "name": who.Name.Line(), "username": who.Username.Line()}))
	}
	_, err = o.post(ctx, below(o.APIURL, "v2/alerts"), authorized("GenieKey "+key), filled(object{
		"message": cut(m.Text.Line(), 130), "description": fields.Description.Or(m.Text).String(), "priority": fields.Priority.Line(),
		"alias": fields.Alias.Line(), "note": fields.Note.String(), "entity": fields.Entity.Line(), "user": fields.User.Line(),
		"actions": lines(fields.Actions), "tags": lines(fields.Tags), "details": details, "visibleTo": visibleTo,
		"responders": []object{{"type": "team", "id": m.Recipient}}, "source": "Moor",
	}))
	return err
}

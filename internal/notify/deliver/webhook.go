package deliver

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/moorcd/moor/internal/notify/text"
)

type webhook struct {
	web
	URL       string
	Headers   []struct{ Name, Value string }
	BasicAuth *struct{ Username, Password string }

	header http.Header
}

func (w *webhook) open(shared Shared) error {
	w.header = http.Header{}
	for i, h := range w.Headers {
		if !httpguts.ValidHeaderFieldName(h.Name) || !httpguts.ValidHeaderFieldValue(h.Value) {
			return fmt.Errorf("headers[%d] has a character that a header cannot have", i)
		}
		w.header.Set(h.Name, h.Value)
	}
	if login := w.BasicAuth; login != nil {
		w.header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(login.Username+":"+login.Password)))
	}
	return w.openAt(shared, "url", w.URL)
}

// Send never quotes the answer in an error: any server may stand here, and some echo the request.
func (w *webhook) Send(ctx context.Context, m Message) error {
	var fields struct{ Method, Path, Body text.Text }
	if err := m.decode(&fields); err != nil {
		return err
	}
	header, address := w.header.Clone(), w.URL
	switch {
	case m.Fields != nil:
	case m.Own:
		header.Set("Content-Type", "application/json")
		fields.Method = text.Value(http.MethodPost)
		fields.Body.Parts = []string{`{"title": "`, m.title().String(), `", "text": "`, m.Text.String(), `"}`}
	default:
		fields.Body = m.Text
	}
	if !fields.Path.Blank() {
		path, err := fields.Path.Path()
		if err != nil {
			return field("path", err)
		}
		address = below(address, path)
	}
	method := strings.ToUpper(cmp.Or(fields.Method.Line(), http.MethodGet))
	_, err := w.do(ctx, method, address, header, []byte(encode(fields.Body, strings.ToLower(header.Get("Content-Type")))))
	return err
}

// encode escapes a body for what it is. Many services are configured with no Content-Type, or a wrong one.
func encode(body text.Text, contentType string) string {
	switch {
	case body.LooksLikeJSON(), strings.Contains(contentType, "json"):
		return body.JSON()
	case strings.Contains(contentType, "form") && len(body.Parts) > 0 && strings.Contains(body.Parts[0], "=") && !strings.HasPrefix(body.Parts[0], "--"):
		return body.Form()
	case strings.Contains(contentType, "xml"), strings.Contains(contentType, "html"):
		return body.HTML()
	}
	return body.String()
}

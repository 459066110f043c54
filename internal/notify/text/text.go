// Package text writes a filled-in template in the syntax of the place that it goes to, so that values stay values.
package text

import (
	"errors"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Text is a filled-in template. The zero value is empty.
type Text struct {
	// Source is the template.
	Source string
	// Parts are in turn the template's own text and a computed value.
	Parts []string
}

// Value returns a text that is all value.
func Value(value string) Text { return Text{Parts: []string{"", value, ""}} }

// String returns the text with nothing escaped.
func (t Text) String() string { return strings.Join(t.Parts, "") }

// Blank reports whether there is only white space.
func (t Text) Blank() bool { return strings.TrimSpace(t.String()) == "" }

// Line returns the text as one line, for a header or a title.
func (t Text) Line() string { return strings.Join(strings.Fields(t.String()), " ") }

// Or returns another text if this one is blank.
func (t Text) Or(other Text) Text {
	if t.Blank() {
		return other
	}
	return t
}

// join escapes each value. literal is the template's own text since the last value.
func (t Text) join(escape func(literal, value string) string) string {
	var out strings.Builder
	for i, part := range t.Parts {
		if i%2 == 1 {
			part = escape(t.Parts[i-1], part)
		}
		out.WriteString(part)
	}
	return out.String()
}

// Templates for Argo CD escape for themselves, if at all. In one whose actions show signs of that, a value that is
// well escaped already is not escaped again. Any other value still is, so a false sign cannot break the structure.
var (
	action      = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	escapesJSON = regexp.MustCompile(`Json\b|\bjs\b|\bquote\b|%q|\\`)
	escapesURL  = regexp.MustCompile(`\burlquery\b|\bQueryEscape\b|%2`)
	escapesHTML = regexp.MustCompile(`\bhtml\b|&\w+;|<br`)
)

func (t Text) shows(sign *regexp.Regexp) bool {
	return slices.ContainsFunc(action.FindAllString(t.Source, -1), sign.MatchString)
}

var queryEscaped = regexp.MustCompile(`^(?:[\w.~+-]|%[[:xdigit:]]{2})*$`)

// Form returns the text as the body of a form.
func (t Text) Form() string {
	own := t.shows(escapesURL)
	return t.join(func(_, value string) string {
		if own && queryEscaped.MatchString(value) {
			return value
		}
		return url.QueryEscape(value)
	})
}

// Path returns the text as the path and query of a URL. In the path a value keeps its slashes, but cannot lead up.
func (t Text) Path() (string, error) {
	own, inQuery := t.shows(escapesURL), false
	whole := strings.TrimSpace(t.join(func(literal, value string) string {
		switch inQuery = inQuery || strings.Contains(literal, "?"); {
		case own && queryEscaped.MatchString(value):
			return value
		case inQuery:
			return url.QueryEscape(value)
		}
		return strings.ReplaceAll(url.PathEscape(value), "%2F", "/")
	}))
	path, _, _ := strings.Cut(whole, "?")
	if plain, err := url.PathUnescape(path); err != nil || slices.Contains(strings.Split(plain, "/"), "..") {
		return "", errors.New(`it has a ".." or a stray "%"`)
	}
	return whole, nil
}

var lineBreak = regexp.MustCompile(`&lt;br ?/?&gt;`)

// HTML returns the text as HTML or XML.
func (t Text) HTML() string {
	own := t.shows(escapesHTML)
	return t.join(func(_, value string) string {
		if own {
			return lineBreak.ReplaceAllString(html.EscapeString(html.UnescapeString(value)), "<br/>")
		}
		return html.EscapeString(value)
	})
}

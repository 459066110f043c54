package template

import (
	"errors"
	"io"
	"regexp"
	"strings"
)

// A text is a template only if one of its lines holds a whole tag.
var plainTag = regexp.MustCompile(`{{.*}}`)

func (l *Language) parsePlain(text string) (program, error) {
	type tag struct{ before, written, name string }
	var tags []tag
	for templated := plainTag.MatchString(text); templated && strings.Contains(text, "{{"); {
		before, rest, _ := strings.Cut(text, "{{")
		name, after, closed := strings.Cut(rest, "}}")
		if !closed {
			return nil, errors.New("a {{ has no }}")
		}
		tags, text = append(tags, tag{before, "{{" + name + "}}", strings.TrimSpace(name)}), after
	}
	return func(row Row, _ string) error {
		for _, tag := range tags {
			if _, err := io.WriteString(l.out, tag.before); err != nil {
				return err
			}
			replacement, known := row[tag.name].(string)
			if known && tag.name != "" {
				l.out.next = new(intent)
			} else {
				replacement = tag.written
			}
			if _, err := io.WriteString(l.out, replacement); err != nil {
				return err
			}
		}
		if _, err := io.WriteString(l.out, text); err != nil {
			return err
		}
		return l.meter.spend(len(tags))
	}, nil
}

package migrate

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/moorcd/moor/internal/words"
)

const (
	// fieldsShown and valueBytes keep one object from filling the screen. JSON has it all.
	fieldsShown = 10
	valueBytes  = 80
)

type page struct{ strings.Builder }

// line adds a line. Names and messages are others' text: they must not start another or steer the terminal.
func (p *page) line(depth int, format string, args ...any) {
	fields := strings.FieldsFunc(fmt.Sprintf(format, args...), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	p.WriteString(strings.Repeat("  ", depth) + strings.Join(fields, " ") + "\n")
}

// Text returns the report for people.
func (r *Report) Text() string {
	var p page
	apps, sets := 0, 0
	for _, app := range r.Apps {
		if p.app(r.name(app.Namespace, app.Name), app); !app.Ready {
			apps++
		}
	}
	for _, set := range r.ApplicationSets {
		if p.set(r.name(set.Namespace, set.Name), set); !set.Ready {
			sets++
		}
	}
	counts := p.settings(r.Settings)
	if p.Len() > 0 {
		p.line(0, "")
	}
	if r.CreatesDefaultProject {
		p.line(0, "There is no project default. Moor would create one that allows everything.")
	}
	if r.StopArgoCD != "" {
		p.line(0, "Argo CD is running, and Moor would wait. To hand over: %s", r.StopArgoCD)
	}
	switch {
	case r.CannotStart:
		p.line(0, "Not ready: Moor would not start with these settings, so no app was checked.")
	case r.Ready:
		p.line(0, "Ready: Moor would change nothing. Namespace %s has %s and %s.", r.Namespace, words.Count(len(r.Apps), "app"), words.Count(len(r.ApplicationSets), "ApplicationSet"))
	default:
		p.line(0, "Differences in %d of %s and %d of %s; %s not honoured, %s.", apps, words.Count(len(r.Apps), "app"), sets,
			words.Count(len(r.ApplicationSets), "ApplicationSet"), words.Count(counts[NotHonoured], "setting"), words.Count(counts[BadValue], "bad value"))
	}
	return p.String()
}

func (r *Report) name(namespace, name string) string {
	if namespace == r.Namespace {
		return name
	}
	return namespace + "/" + name
}

func (a App) headline() string {
	switch {
	case a.Skipped:
		return "skipped, as its annotation asks"
	case a.Unreachable:
		return "cannot be compared"
	case a.Error != "" && !a.Renders:
		return "does not render"
	case a.Error != "":
		return "renders, but cannot be compared"
	case !a.Renders:
		return "not compared"
	case a.SyncsAtOnce:
		return "renders; a sync would start at once"
	case len(a.Changes) > 0:
		return "renders; differs, and no sync would start at once"
	}
	return "renders; nothing to change"
}

func (p *page) app(name string, a App) {
	p.line(0, "App %s: %s", name, a.headline())
	if a.Error != "" {
		p.line(1, "error: %s", a.Error)
	}
	if a.Status != "" && a.StoredStatus != "" && a.Status != a.StoredStatus {
		p.line(1, "status: %s now, %s under Moor", a.StoredStatus, a.Status)
	}
	p.changes(a.Changes, a.SyncsAtOnce)
	for _, f := range a.Refusals {
		p.line(1, "cannot write %s: %s", f.Object, f.Reason)
	}
	for _, f := range a.Fallbacks {
		p.line(1, "three-way patch for %s: %s", f.Object, f.Reason)
	}
	p.list("not honoured", a.NotHonoured)
	p.list("warning", a.Warnings)
	p.list("note", a.Notes)
}

func (p *page) set(name string, s ApplicationSet) {
	headline := "nothing to change"
	if len(s.Changes) > 0 {
		headline = "its apps would change"
	} else if len(s.Errors) > 0 {
		headline = "has errors"
	}
	p.line(0, "ApplicationSet %s: %s", name, headline)
	p.list("error", s.Errors)
	p.changes(s.Changes, true)
}

func (p *page) list(label string, messages []string) {
	for _, message := range messages {
		p.line(1, "%s: %s", label, message)
	}
}

// changes lists them. If some are made at once, it points out those that are not.
func (p *page) changes(changes []Change, someAtOnce bool) {
	for _, c := range changes {
		remark := ""
		if c.Held != "" {
			remark = "(waits: " + c.Held + ")"
		} else if someAtOnce && !c.AtOnce {
			remark = "(not at once)"
		}
		if c.Cascades {
			remark = "with its objects " + remark
		}
		p.line(1, "%s %s %s", c.Action, c.Object, remark)
		for _, field := range c.Fields[:min(len(c.Fields), fieldsShown)] {
			if field.Before == nil && field.After == nil {
				p.line(2, "%s", field.Path)
			} else {
				p.line(2, "%s: %s -> %s", field.Path, shown(field.Before), shown(field.After))
			}
		}
		if more := len(c.Fields) - fieldsShown; more > 0 {
			p.line(2, "and %d more", more)
		}
	}
}

func shown(value any) string {
	if value == nil {
		return "(none)"
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	// What was decoded from JSON encodes again.
	_ = encoder.Encode(value)
	return words.Shorten(strings.TrimSpace(text.String()), valueBytes)
}

// settings lists them, with a line for the keys of an object that share a reason, and counts each verdict.
func (p *page) settings(settings []Setting) map[Verdict]int {
	headings := map[Verdict]string{BadValue: "Bad values:", NotHonoured: "Settings that Moor does not honour:", NotNeeded: "Settings that Moor does not need:"}
	counts := map[Verdict]int{}
	for len(settings) > 0 {
		first := settings[0]
		if counts[first.Verdict] == 0 {
			if p.Len() > 0 {
				p.line(0, "")
			}
			p.line(0, "%s", headings[first.Verdict])
		}
		var keys []string
		for ; len(settings) > 0 && settings[0] == (Setting{first.Verdict, first.In, settings[0].Key, first.Reason}); settings = settings[1:] {
			keys = append(keys, settings[0].Key)
		}
		counts[first.Verdict] += len(keys)
		p.line(1, "%s", strings.Join(slices.DeleteFunc([]string{first.In, strings.Join(keys, ", "), first.Reason}, func(part string) bool { return part == "" }), ": "))
	}
	return counts
}

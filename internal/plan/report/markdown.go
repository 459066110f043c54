package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/words"
)

const (
	// MarkdownLimit is more than Markdown ever writes, in bytes. GitHub takes that many characters in a comment.
	MarkdownLimit = 65536
	// markdownFrame is set aside for the title, the headings and the lines that say what was left out.
	markdownFrame = 3000
	// longestText bounds one name, message or line of a diff, and longestDiff the lines of one step.
	longestText = 600
	longestDiff = 300
)

// entry is one item of a comment. It has a brief form that only names its subject, unless it is all detail.
type entry struct{ brief, full, shown string }

type section struct {
	heading, noun string
	entries       []*entry
}

func (s *section) add(brief, detail string) {
	s.entries = append(s.entries, &entry{brief: "- " + brief + "\n", full: "- " + brief + detail + "\n"})
}

// comment is the sections of the Markdown.
type comment struct{ errors, denials, deletions, approvals, warnings, apps, changes, diffs section }

// Markdown writes the document as a comment for a pull request. If not all fits, diffs go first, then reasons, then names,
// and those of errors, denials and deletions last. Each section counts all its items, and says how many it leaves out.
func (d *Document) Markdown(w io.Writer) error {
	c := &comment{
		errors: section{heading: "Errors", noun: "error"}, denials: section{heading: "Denied", noun: "denial"},
		deletions: section{heading: "Deletions", noun: "deletion"}, approvals: section{heading: "Waiting for approval or held", noun: "reason"},
		warnings: section{heading: "Warnings", noun: "warning"}, apps: section{heading: "Apps", noun: "app"},
		changes: section{heading: "Changes", noun: "change"}, diffs: section{noun: "diff"},
	}
	for i := range d.Apps {
		c.app(&d.Apps[i], len(d.Apps) > 1)
	}
	grave, rest := []*section{&c.errors, &c.denials, &c.deletions}, []*section{&c.approvals, &c.warnings, &c.apps, &c.changes}
	brief, full := func(e *entry) string { return e.brief }, func(e *entry) string { return e.full }
	room := MarkdownLimit - markdownFrame
	if fill(&room, grave, brief) && fill(&room, grave, full) && fill(&room, rest, brief) && fill(&room, rest, full) {
		fill(&room, []*section{&c.diffs}, full)
	}

	var out strings.Builder
	fmt.Fprintf(&out, "### Moor plan: %s\n\nObjects: %s.\n", d.summary(), d.Counts())
	for _, s := range slices.Concat(grave, rest) {
		if len(s.entries) > 0 {
			fmt.Fprintf(&out, "\n#### %s (%d)\n\n%s", s.heading, len(s.entries), s)
		}
	}
	if len(c.diffs.entries) > 0 {
		fmt.Fprintf(&out, "\n<details><summary>Diffs (%d)</summary>\n%s\n</details>\n", len(c.diffs.entries), &c.diffs)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// fill gives entries a form for as long as there is room, taking the sections in turn so that none crowds out another.
// It reports whether all have got it.
func fill(room *int, sections []*section, form func(*entry) string) bool {
	all := true
	for i := 0; slices.ContainsFunc(sections, func(s *section) bool { return i < len(s.entries) }); i++ {
		for _, s := range sections {
			if i >= len(s.entries) {
				continue
			}
			e := s.entries[i]
			if cost := len(form(e)) - len(e.shown); cost <= *room {
				e.shown, *room = form(e), *room-cost
			} else {
				all = false
			}
		}
	}
	return all
}

func (s *section) String() string {
	var out strings.Builder
	missing, cut := 0, 0
	for _, e := range s.entries {
		if out.WriteString(e.shown); e.shown == "" {
			missing++
		} else if e.shown != e.full {
			cut++
		}
	}
	if missing > 0 {
		fmt.Fprintf(&out, "\n**Not shown, for lack of room: %s.** Run `moor plan` to see all.\n", words.Count(missing, s.noun))
	}
	if cut > 0 {
		fmt.Fprintf(&out, "\nThe details of %s are left out, for lack of room.\n", words.Count(cut, s.noun))
	}
	return out.String()
}

func (c *comment) app(a *App, several bool) {
	in := ""
	if several {
		in = " in " + code(a.ID())
	}
	if a.Error != "" {
		c.errors.add(code(a.ID()), ": "+code(a.Error))
	}
	for _, f := range a.Findings {
		subject := code(a.ID())
		if f.Object != nil {
			subject = code(f.Object.String()) + in
		}
		s := &c.warnings
		switch f.Level {
		case Deny:
			s = &c.denials
		case Approve, Hold:
			s = &c.approvals
		}
		s.add(subject, ": "+code(f.Message))
	}
	for _, note := range a.Notes {
		c.warnings.add(code(a.ID()), ": "+code(note))
	}
	if a.Outcome == NoChange && several && a.Counts.Left == 0 {
		return
	}
	c.apps.add(code(a.ID())+": "+a.summary(), appDetail(a))
	for i := range a.Steps {
		if s := &a.Steps[i]; a.Outcome != NoChange || !s.Hook {
			c.step(s, in)
		}
	}
}

func appDetail(a *App) (detail string) {
	add := func(label, value string) {
		if value != "" {
			detail += "\n  - " + label + " " + code(value)
		}
	}
	add("destination", a.Destination.place())
	add("reached through", a.Parent)
	add("depends on", strings.Join(a.DependsOn, ", "))
	for _, c := range a.Canaries {
		detail += "\n  - " + code(c.title())
		for _, step := range c.Steps {
			detail += "\n    1. " + code(step)
		}
	}
	if a.Outcome != NoChange {
		add("digest", a.Digest)
	}
	return detail
}

func (c *comment) step(s *Step, in string) {
	name, detail := code(s.Key.String())+in, ""
	if s.File != "" {
		detail = " (" + code(s.Origin.String()) + ")"
	}
	if remarks := s.remarks(); len(remarks) > 0 {
		detail += ": " + code(strings.Join(remarks, "; "))
	}
	if s.Fails {
		c.errors.add(name, ": "+code(s.Refusal))
	}
	// The action of a document that was read from a file may be any text.
	verb := s.verb()
	if actionSigns[s.Action] == "" {
		verb = code(verb)
	}
	if s.Destroys() {
		c.deletions.add("**"+verb+"** "+name, detail)
	} else {
		c.changes.add(verb+" "+name, detail)
	}
	if lines := s.diffLines(true); len(lines) > 0 {
		c.diffs.entries = append(c.diffs.entries, &entry{full: "\n" + verb + " " + name + "\n\n" + fenced(lines)})
	}
}

// code returns a user's text as a code span, in which no markup, HTML, link or mention takes effect.
func code(text string) string {
	text = words.Shorten(plain(strings.ReplaceAll(text, "\n", " ")), longestText)
	ticks := ticksAround(text, 1)
	if len(ticks) > 1 || text == "" {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

func fenced(lines []line) string {
	var out strings.Builder
	for _, l := range lines[:min(len(lines), longestDiff)] {
		sign := l.sign
		if sign == '~' {
			sign = '!'
		}
		out.WriteString(string(sign) + " " + words.Shorten(plain(l.text), longestText) + "\n")
	}
	if more := len(lines) - longestDiff; more > 0 {
		out.WriteString("# " + words.Count(more, "more line") + "\n")
	}
	fence := ticksAround(out.String(), 3)
	return fence + "diff\n" + out.String() + fence + "\n"
}

// ticksAround returns a run of backticks that is longer than any in text.
func ticksAround(text string, least int) string {
	run := 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

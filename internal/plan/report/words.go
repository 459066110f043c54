package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/words"
)

// plain returns text as one line that a terminal only prints: what is not a visible character is spelt out as an escape.
func plain(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r == '\t' || unicode.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}

// String lists the counts that are not zero: "1 to create, 2 to delete".
func (c Counts) String() string {
	var parts []string
	add := func(n int, text string) {
		if n > 0 {
			parts = append(parts, strconv.Itoa(n)+" "+text)
		}
	}
	if c.Changes() == 0 {
		parts = append(parts, "no changes")
	}
	add(c.Create, "to create")
	add(c.Update, "to update")
	add(c.Replace, "to replace")
	add(c.Recreate, "to delete and recreate")
	add(c.Delete, "to delete")
	add(c.HandOver, "to hand over")
	if c.Hooks > 0 {
		parts = append(parts, words.Count(c.Hooks, "hook")+" in a sync")
	}
	add(c.Left, "left alone")
	add(c.Unchanged, "unchanged")
	return strings.Join(parts, ", ")
}

// verdict says what stops an app's plan, or "".
func (a *App) verdict() string {
	switch {
	case a.Error != "":
		return "could not be planned"
	case a.Outcome == Denied:
		return "denied"
	case a.Outcome == Error:
		return "would fail"
	}
	for _, f := range a.Findings {
		if f.Level == Approve || f.Level == Hold {
			return f.Level.words()
		}
	}
	return ""
}

// summary is an app's plan in one line, with nothing in it that a user wrote.
func (a *App) summary() string {
	switch verdict := a.verdict(); {
	case a.Error != "":
		return verdict
	case verdict != "":
		return a.Counts.String() + "; " + verdict
	}
	return a.Counts.String()
}

// summary counts the apps by their outcomes.
func (d *Document) summary() string {
	apps := map[Outcome]int{}
	for _, app := range d.Apps {
		apps[app.Outcome]++
	}
	var parts []string
	for _, part := range []struct {
		outcome Outcome
		words   string
	}{{Change, "to change"}, {Denied, "denied"}, {Error, "with errors"}, {NoChange, "unchanged"}} {
		if n := apps[part.outcome]; n > 0 {
			parts = append(parts, words.Count(n, "app")+" "+part.words)
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "no apps")
}

func (l Level) words() string { return strings.ReplaceAll(string(l), "-", " ") }

// String returns the message, after the object if there is one.
func (f Finding) String() string {
	if f.Object == nil {
		return f.Message
	}
	return f.Object.String() + ": " + f.Message
}

// verb says what a step does.
func (s *Step) verb() string {
	switch {
	case s.Displaces:
		return "delete and run as a hook"
	case s.Hook:
		return "run hook"
	case s.Action == Recreate:
		return "delete and recreate"
	}
	return strings.ReplaceAll(string(s.Action), "-", " ")
}

func (s *Step) title() string { return s.verb() + " " + s.Key.String() }

func (c Canary) title() string {
	return "Canary " + c.Name + ", before " + c.Deployment.String() + " changes"
}

// wave is the steps that run between two waits.
type wave struct {
	phase  string
	number int
	steps  []*Step
}

func (w wave) onFailure() bool { return w.phase == string(argo.SyncPhaseSyncFail) }

func (w wave) String() string {
	if w.onFailure() {
		return fmt.Sprintf("%s, wave %d, only if the sync fails", w.phase, w.number)
	}
	return fmt.Sprintf("%s, wave %d", w.phase, w.number)
}

// waves groups the steps that do something.
func (a *App) waves() (waves []wave) {
	for i := range a.Steps {
		s := &a.Steps[i]
		if s.Action == Leave {
			continue
		}
		if n := len(waves); n == 0 || waves[n-1].phase != s.Phase || waves[n-1].number != s.Wave {
			waves = append(waves, wave{phase: s.Phase, number: s.Wave})
		}
		waves[len(waves)-1].steps = append(waves[len(waves)-1].steps, s)
	}
	return waves
}

// needs returns the steps that one needs.
func (a *App) needs(s *Step) (steps []*Step) {
	for _, id := range s.Needs {
		if id >= 1 && id <= len(a.Steps) {
			steps = append(steps, &a.Steps[id-1])
		}
	}
	return steps
}

package app

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/words"
)

// progress shows a wait as it goes: as a table that is redrawn on a terminal, and as a line for each change elsewhere.
type progress struct {
	// out is nil if standard output is for a program. notes is standard error.
	out, notes io.Writer
	pick       objectPick
	// view, if set, says what to show of an app.
	view func(*argo.Application) *argo.Application
	// size is nil unless out is a terminal.
	size func() (width, height int)

	// frame is what the terminal shows.
	frame []string
	// printed has the last line of each object, and awaited the last reason that was told.
	printed map[object]object
	awaited string
}

func (g *group) progress(forPeople bool, pick objectPick) *progress {
	p := &progress{notes: g.Err, pick: pick}
	if forPeople {
		p.out = g.Out
	}
	if forPeople && command.IsTerminal(g.Out) && os.Getenv("TERM") != "dumb" {
		p.size = func() (int, int) {
			if width, height, err := term.GetSize(int(g.Out.(*os.File).Fd())); err == nil && width > 0 && height > 0 {
				return width, height
			}
			return 80, 24
		}
	}
	return p
}

func (p *progress) update(app *argo.Application, awaited string) {
	if p.view != nil {
		app = p.view(app)
	}
	objects := objectsOf(app, p.pick)
	status := fmt.Sprintf("App %s: waiting for %s", refOf(app), awaited)
	if p.size != nil {
		if width, height := p.size(); awaited != "" {
			p.draw(frame(objects, status, width, height))
		}
		return
	}
	if p.out != nil {
		p.printChanges(objects)
	}
	if awaited != "" && awaited != p.awaited {
		p.note(status)
	}
	p.awaited = awaited
}

// changeLine has fixed widths, since later lines are not known yet.
const changeLine = "%-25s  %-18s  %-14s  %-14s  %-24s  %-9s  %-11s  %-8s  %s"

func (p *progress) printChanges(objects []object) {
	line := func(stamp string, cells []string) {
		values := []any{stamp}
		for _, cell := range cells {
			values = append(values, cell)
		}
		_ = say(p.out, strings.TrimRight(fmt.Sprintf(changeLine, values...), " "))
	}
	for _, o := range objects {
		if p.printed == nil {
			p.printed = map[object]object{}
			line("TIMESTAMP", objectHeading())
		}
		if id := (object{Key: o.Key, hook: o.hook}); p.printed[id] != o {
			p.printed[id] = o
			line(time.Now().Format(time.RFC3339), o.row())
		}
	}
}

// frame returns lines that neither wrap nor scroll, since then they could not be erased. Objects at rest are the first to go.
func frame(objects []object, status string, width, height int) (lines []string) {
	atRest := func(o object) bool {
		return o.status == string(argo.OperationSucceeded) ||
			o.status == string(argo.SyncStatusCodeSynced) && (o.health == "" || o.health == string(argo.HealthStatusHealthy))
	}
	// The heading, the count of the others, the status and the cursor take a line each.
	shown, room := objects, max(height-4, 0)
	if len(objects) > room {
		shown = slices.DeleteFunc(slices.Clone(objects), atRest)
		shown = shown[:min(len(shown), room)]
	}
	var p page
	if p.table(objectRows(shown)); len(shown) < len(objects) {
		fmt.Fprintf(&p, "(%d more objects)\n", len(objects)-len(shown))
	}
	for _, line := range plainLines(p.String() + words.Plain(status)) {
		if runes := []rune(line); len(runes) >= width {
			line = string(runes[:max(width-2, 0)]) + "…"
		}
		lines = append(lines, line)
	}
	return lines
}

func (p *progress) draw(lines []string) {
	if slices.Equal(lines, p.frame) {
		return
	}
	var text strings.Builder
	if len(p.frame) > 0 {
		// Up to the first line, and erase from there.
		fmt.Fprintf(&text, "\x1b[%dA\r\x1b[J", len(p.frame))
	}
	for _, line := range lines {
		text.WriteString(line + "\n")
	}
	p.frame = lines
	_, _ = io.WriteString(p.out, text.String())
}

// note writes a line that stays.
func (p *progress) note(text string) {
	shown := p.frame
	p.draw(nil)
	_ = say(p.notes, text)
	p.draw(shown)
}

// end makes way for the summary.
func (p *progress) end() {
	if p.draw(nil); p.printed != nil {
		_ = say(p.out, "")
	}
}

package recovery

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/plan/report"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/words"
)

// page is text for people.
type page struct{ strings.Builder }

// line is the only way in, so that no text of others steers the terminal.
func (p *page) line(depth int, format string, args ...any) {
	p.WriteString(strings.Repeat("  ", depth) + words.Plain(fmt.Sprintf(format, args...)) + "\n")
}

func (p *page) heading(text string) { p.WriteString("\n" + text + "\n") }

func (p *page) flush(w io.Writer) error {
	_, err := io.WriteString(w, p.String())
	p.Reset()
	return err
}

var sections = []struct {
	state   guard.State
	heading string
}{
	{guard.Rewound, "Rewound"},
	{guard.CameBack, "Came back"},
	{guard.Lost, "Lost"},
	{guard.Unsettled, "Unchanged, but not safe to resume"},
	{guard.Restored, "Written from a backup"},
	{guard.Matched, "Unchanged"},
}

// printReport ends with the findings, so that long plans do not push them off the screen.
func printReport(w io.Writer, r *rpc.Recovery) error {
	var plans []report.App
	for _, item := range r.Items {
		if item.Effect != nil && item.Effect.Plan != nil {
			plans = append(plans, *item.Effect.Plan)
		}
	}
	var p page
	if len(plans) > 0 {
		if err := report.New(plans...).Text(&p, report.TextOptions{}); err != nil {
			return err
		}
		p.WriteByte('\n')
	}
	p.restore(r)
	for _, section := range sections {
		heading := section.heading + ":"
		for _, item := range r.Items {
			if item.State != string(section.state) {
				continue
			}
			if heading != "" {
				p.heading(heading)
				heading = ""
			}
			p.item(item)
		}
	}
	if r.Restore != nil && len(r.Restore.Agents) > 0 {
		p.heading("Agents:")
		for _, sentence := range r.Restore.Agents {
			p.line(1, "%s.", sentence)
		}
	}
	p.conclusion(r)
	return p.flush(w)
}

func (p *page) restore(r *rpc.Recovery) {
	restore := r.Restore
	switch {
	case restore == nil:
		p.line(0, "No restore is on record.")
	case restore.Cause == string(guard.BackupRestored):
		p.line(0, "%s restored a backup at %s: %s.", restore.By, clock(&restore.At), restore.Detail)
	default:
		p.line(0, "Moor found a restore of etcd at %s: %s.", clock(&restore.At), strings.TrimSuffix(restore.Detail, "."))
		if restore.LostFrom != nil && restore.LostUntil != nil {
			p.line(0, "What was written from about %s to %s is gone.", clock(restore.LostFrom), clock(restore.LostUntil))
		}
	}
}

func (p *page) item(item rpc.RecoveryItem) {
	switch {
	case item.Held:
		p.line(1, "%s: held", titleOf(item))
	case item.AcceptedBy != "":
		p.line(1, "%s: accepted by %s at %s", titleOf(item), item.AcceptedBy, clock(item.ReleasedAt))
	default:
		p.line(1, "%s: resumed by itself", titleOf(item))
	}
	entry := func(label, text string) {
		if text != "" {
			p.line(2, "%-10s %s", label+":", text)
		}
	}
	if item.State != string(guard.Matched) {
		entry("why", item.Why)
		if before, after := sideText(item.Before), sideText(item.After); before != after {
			entry("before", before)
			entry("restored", after)
		}
	}
	entry("voided", strings.Join(item.Voided, ", "))
	if item.Effect != nil {
		entry("on accept", item.Effect.Summary)
		for _, deletion := range item.Effect.Deletions {
			entry("DELETES", deletionText(deletion))
		}
		entry("not known", item.Effect.Unknown)
	}
	entry("instead", item.Next)
}

func (p *page) conclusion(r *rpc.Recovery) {
	if len(r.Items) > 0 || r.Restore != nil && len(r.Restore.Agents) > 0 {
		p.WriteByte('\n')
	}
	held := len(slices.DeleteFunc(slices.Clone(r.Items), func(item rpc.RecoveryItem) bool { return !item.Held }))
	switch {
	case !r.Held:
		p.line(0, "%s", remaining(0))
	case r.Restore.Pending != "":
		p.line(0, "Everything is held, and nothing can be accepted yet: %s", r.Restore.Pending)
	case held > 0:
		p.line(0, "%d held. To release them as they are now, run 'moor recover accept' with their names, or with --all.", held)
	}
	if r.OthersHeld > 0 {
		p.line(0, "%d held and not listed here.", r.OthersHeld)
	}
	for _, warning := range r.Warnings {
		p.line(0, "Warning: %s.", warning)
	}
}

// consequences says what accepting some held items will do. The deletions come last, next to the question.
func (p *page) consequences(held []rpc.RecoveryItem) {
	p.line(0, "To accept, as they are now:")
	for _, item := range held {
		p.line(1, "%s (%s): %s", titleOf(item), item.State, item.Effect.Summary)
	}
	if !slices.ContainsFunc(held, mayDelete) {
		p.heading("These plans delete nothing.")
		return
	}
	p.heading("This DELETES:")
	for _, item := range held {
		for _, deletion := range item.Effect.Deletions {
			p.line(1, "%s, for %s", deletionText(deletion), titleOf(item))
		}
		if item.Effect.Unknown != "" {
			p.line(1, "perhaps more, for %s: %s", titleOf(item), item.Effect.Unknown)
		}
	}
	p.WriteByte('\n')
}

func remaining(held int) string {
	if held == 0 {
		return "Nothing is held."
	}
	return fmt.Sprintf("%d still held; see 'moor recover'.", held)
}

func nameOf(item rpc.RecoveryItem) string { return item.Namespace + "/" + item.Name }

func titleOf(item rpc.RecoveryItem) string {
	if item.Kind == guard.Set {
		return "set " + nameOf(item)
	}
	return "app " + nameOf(item)
}

func deletionText(d rpc.RecoveryDeletion) string {
	if d.With != "" {
		return d.String() + " (with app " + d.With + ")"
	}
	return d.String()
}

func sideText(side *rpc.RecoverySide) string {
	switch {
	case side == nil:
		return ""
	case len(side.Synced) == 0:
		return strings.Join(side.Sources, "; ")
	}
	return strings.Join(side.Sources, "; ") + ", last synced to " + strings.Join(side.Synced, ", ")
}

func clock(t *metav1.Time) string { return t.UTC().Format(time.RFC3339) }

package checkup

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/moorcd/moor/internal/doctor"
)

const (
	// An exam that does not pass is repeated after a pause, which doubles while its finding stays the same.
	firstPause   = 5 * time.Second
	longestPause = 5 * time.Minute
)

// exam is a check that costs requests, and so is remembered. One goroutine uses it at a time.
type exam struct {
	run func(context.Context) Finding
	// every, if set, is how long a pass stands. sign, if set, returns a number that changes when one may no longer hold.
	every time.Duration
	sign  func() uint64

	found Finding
	at    time.Time
	pause time.Duration
	seen  uint64
}

func (e *exam) judge(ctx context.Context) Finding {
	var sign uint64
	if e.sign != nil {
		sign = e.sign()
	}
	if !e.due(time.Now(), sign) {
		return e.found
	}
	found := e.run(ctx)
	if ctx.Err() != nil {
		return e.found
	}
	if e.pause = min(max(2*e.pause, firstPause), longestPause); !found.alike(e.found) || time.Since(e.at) > 2*longestPause {
		e.pause = firstPause
	}
	e.found, e.at, e.seen = found, time.Now(), sign
	return found
}

func (e *exam) due(now time.Time, sign uint64) bool {
	age := now.Sub(e.at)
	return e.at.IsZero() || e.every > 0 && age >= e.every || age >= e.pause && (e.found.gravity() >= warning || sign != e.seen)
}

// ofDoctor sums up checks of one kind in the gravest. One that could not be made counts for nothing.
func ofDoctor(checks []doctor.Check, bySubject bool) Finding {
	var findings []Finding
	for _, c := range checks {
		cause, remedy := c.Cause, strings.TrimSpace(c.Advice+" "+c.Command)
		if bySubject {
			cause = c.Subject + ": " + cause
		}
		switch c.Status {
		case doctor.Failed:
			findings = append(findings, Fail(cause, remedy))
		case doctor.Warning:
			findings = append(findings, Warn(cause, remedy))
		}
	}
	return gravest(findings...)
}

// gravest returns the first of the gravest findings, and says how many others do not pass.
func gravest(findings ...Finding) Finding {
	findings = slices.DeleteFunc(findings, func(f Finding) bool { return f.gravity() < warning })
	if len(findings) == 0 {
		return Pass()
	}
	first := slices.MaxFunc(findings, func(a, b Finding) int { return a.gravity() - b.gravity() })
	if len(findings) > 1 {
		first.cause += fmt.Sprintf(" (and %d more)", len(findings)-1)
	}
	return first
}

func (a *Agent) doctor(ctx context.Context, name string) []doctor.Check {
	return doctor.Inside(ctx, a.plane, a.options.DataDir, name)
}

// crds leaves out those that the agent has no use for. Beside Argo CD it owns none, and may advise no change to one.
func (a *Agent) crds(ctx context.Context) Finding {
	checks := slices.DeleteFunc(a.doctor(ctx, "crd"), func(c doctor.Check) bool {
		used := c.Subject == "applications.argoproj.io" || c.Subject == "appprojects.argoproj.io"
		return c.Subject == "agents.moorcd.io" || a.options.Attached && !used
	})
	found := ofDoctor(checks, true)
	if a.options.Attached && found.gravity() >= warning {
		return Warn(found.cause, "Upgrade Argo CD, whose CRD it is. Until then, the hub's apps must do without what it lacks.")
	}
	return found
}

// rival costs requests only while the controllers do not run.
func (a *Agent) rival() func(context.Context) Finding {
	look := &exam{every: 3 * firstPause, run: func(ctx context.Context) Finding { return ofDoctor(a.doctor(ctx, "argo-cd"), false) }}
	return func(ctx context.Context) Finding {
		if a.options.Attached {
			return Finding{}
		} else if a.syncing.Load() {
			*look = exam{every: look.every, run: look.run}
			return Pass()
		}
		found := look.judge(ctx)
		if found.gravity() >= warning {
			found.remedy += " To leave Argo CD in charge, run the agent with --attach."
		}
		return found
	}
}

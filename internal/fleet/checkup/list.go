// Package checkup keeps an agent's health as a list of named checks, each with its cause and remedy. It shows the list in the
// agent's own cluster and log, and sends it to the hub with the agent's versions and the digests of its settings.
package checkup

import (
	"context"
	"regexp"
	"slices"
	"sync"

	"github.com/moorcd/moor/api/moor"
)

// Finding is the outcome of a check. It holds no secret, and nothing that moves by itself, such as an age or a count of tries:
// each new text costs a write on both sides.
type Finding struct{ result, cause, remedy string }

// Pass is the finding of a check that has found nothing wrong.
func Pass() Finding { return Finding{result: moor.CheckPass} }

// Warn is the finding of something that needs a person, but stops no sync.
func Warn(cause, remedy string) Finding { return Finding{moor.CheckWarn, cause, remedy} }

// Fail is the finding of something that stops the agent's work, or a part of it.
func Fail(cause, remedy string) Finding { return Finding{moor.CheckFail, cause, remedy} }

// The gravities. That of a check which does not apply is 0.
const (
	passing = iota + 1
	warning
	failing
)

func (f Finding) gravity() int {
	return slices.Index([]string{moor.CheckPass, moor.CheckWarn, moor.CheckFail}, f.result) + 1
}

var figures = regexp.MustCompile(`[0-9]+`)

// alike reports whether two findings differ at most in their numbers, such as a port or the room on a disk.
func (f Finding) alike(other Finding) bool {
	return f.result == other.result && figures.ReplaceAllString(f.cause+f.remedy, "") == figures.ReplaceAllString(other.cause+other.remedy, "")
}

// List holds the checks of an agent. The zero value is ready for use.
type List struct {
	mu     sync.Mutex
	checks []check
	// stale, once made, has room for one signal.
	stale chan struct{}
}

type check struct {
	name  string
	judge func(context.Context) Finding
	// early lets it be judged while the plane is not ready.
	early bool
}

// Add is called before the plane runs. While the agent leads and its plane is ready, judge is asked every few seconds, so it answers
// from memory and makes no request at rest. If it returns the zero Finding, the check does not apply and is not listed.
// The name is a DNS label.
func (l *List) Add(name string, judge func(context.Context) Finding) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.checks = append(l.checks, check{name: name, judge: judge})
}

// Changed has all checks judged again soon. It never blocks.
func (l *List) Changed() {
	select {
	case l.signal() <- struct{}{}:
	default:
	}
}

func (l *List) signal() chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stale == nil {
		l.stale = make(chan struct{}, 1)
	}
	return l.stale
}

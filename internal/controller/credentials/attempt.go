package credentials

import (
	"fmt"
	"slices"
	"time"

	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/credential"
)

// Attempt is one look at one app, under one configuration. It is safe for concurrent use. A nil one blames nothing.
type Attempt struct {
	w       *Watcher
	edition uint64
	// failed is guarded by the watcher's mutex.
	failed []credential.Target
}

// Attempt begins a look during a term. A nil watcher gives nil.
func (w *Watcher) Attempt(current *control.Snapshot) *Attempt {
	if w == nil {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	// An app may see a change before the watcher's own goroutine does.
	if current.Edition > w.current.Edition {
		w.observe(current)
		w.poke()
	}
	return &Attempt{w: w, edition: current.Edition}
}

// Ask implements pipeline.Trials.
func (a *Attempt) Ask(target credential.Target) (since time.Time, onTrial bool) {
	a.w.mu.Lock()
	defer a.w.mu.Unlock()
	return a.w.ledger.Ask(target, time.Now())
}

// Tried implements pipeline.Trials.
func (a *Attempt) Tried(target credential.Target, failure error) {
	a.w.tried(target, a.edition, failure)
	a.w.mu.Lock()
	defer a.w.mu.Unlock()
	if failure != nil && !slices.Contains(a.failed, target) {
		a.failed = append(a.failed, target)
	}
}

// Blame names the changes since which something that the look needed has failed, or returns "".
func (a *Attempt) Blame() string {
	if a == nil {
		return ""
	}
	a.w.mu.Lock()
	defer a.w.mu.Unlock()
	return a.w.ledger.Blame(a.failed...)
}

// Explain puts the blame, if there is any, before an error.
func (a *Attempt) Explain(err error) error {
	if blame := a.Blame(); blame != "" {
		return fmt.Errorf("%s: %w", blame, err)
	}
	return err
}

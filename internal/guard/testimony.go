package guard

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const testimonyPoll = 100 * time.Millisecond

// ErrPending says that a restore is proved, and is not on record yet.
var ErrPending = errors.New("etcd has been restored, and Moor holds everything until it has compared it with a witness")

// Testimony is a witness that another Moor has kept for this one. Whoever passes it on has made sure that it is genuine.
type Testimony struct {
	Witness
	// From names the keeper, for people.
	From string
	// Partial says that the absence of an app or a set from it means nothing. It can prove a restore, and the findings then vouch for nothing.
	Partial bool
	// late says that Moor has been at work with no witness.
	late bool
}

// proof is Judge for a testimony.
func (t *Testimony) proof(a *Anchor) (cause Cause, detail string) {
	if t.Partial && a.hasOnRecord(t.Mark) {
		return "", ""
	}
	if cause, detail = Judge(t.Mark, a); cause == "" {
		return "", ""
	}
	if detail += ". That witness is from " + t.From; t.late {
		detail += ", and came after Moor had gone on without one. What it has synced or deleted since the restore was not held"
	}
	return cause, detail
}

// hasOnRecord reports whether an anchor, which may be nil, has had a restore since a mark.
func (a *Anchor) hasOnRecord(m Mark) bool {
	return a != nil && a.standsFor(m.Anchor) && a.Epoch > m.Epoch
}

// Hear compares the anchor with a testimony, and returns once any restore that this proves is on record. That takes a rebuild,
// which ends ctx. The memory then has the testimony, so it need not be heard again, and does no harm if it is.
func (s *Sentry) Hear(ctx context.Context, t Testimony) error {
	t.late = s.memory.blind() && s.memory.working.Load()
	for since := (time.Time{}); ; since = time.Now() {
		anchor, _, err := s.standing(ctx, since)
		if err != nil {
			return err
		}
		if cause, _ := t.proof(anchor); cause == "" {
			if !t.Partial {
				s.memory.heard(&t)
				s.change(s.noteWarning)
			}
			return nil
		}
		// Only a fresh read counts, and only one testimony is heard at a time.
		s.memory.testimony.CompareAndSwap(nil, &t)
		s.HoldChanged()
	}
}

// standing is Confirm that returns the anchor and the hold, which may be nil and which nobody changes.
func (s *Sentry) standing(ctx context.Context, since time.Time) (*Anchor, *Hold, error) {
	if err := s.Confirm(ctx, since); err != nil {
		return nil, nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lastHold != nil && s.lastHold.Pending != "" {
		return nil, nil, ErrPending
	}
	return s.lastAnchor, s.lastHold, nil
}

// Attest has the leader advance the anchor, and returns its witness of some keys, or with nil of all. Its mark is later than
// all that the view had before the call, so whoever keeps it can prove a restore that undoes any of that.
func (s *Sentry) Attest(ctx context.Context, keys []Key) (Witness, error) {
	var asked time.Time
	s.change(func() {
		// The view has a change before its listeners tell of it.
		for _, key := range keys {
			s.dirty[key] = true
		}
		asked = time.Now()
		s.allDirty, s.advanceAfter = s.allDirty || keys == nil, asked
	})
	for since := asked; ; since = time.Now() {
		if _, _, err := s.standing(ctx, since); err != nil {
			return Witness{}, err
		}
		s.mu.Lock()
		done, leading := !s.advanced.Before(asked), s.term != nil && s.term.Err() == nil
		s.mu.Unlock()
		if done {
			return s.Witnessed(keys), nil
		} else if !leading {
			return Witness{}, fmt.Errorf("advance Lease %s: this replica does not lead", AnchorName)
		}
	}
}

// Witnessed returns what the witness has now of some keys, or with nil of all. It makes no request.
func (s *Sentry) Witnessed(keys []Key) Witness {
	m := s.memory
	m.mu.RLock()
	defer m.mu.RUnlock()
	if keys == nil {
		return Witness{m.witness.Mark, maps.Clone(m.witness.Intents)}
	}
	return Witness{m.witness.Mark, pick(m.witness.Intents, keys)}
}

// Kept fires, for one receiver, when the witness has changed in more than its mark and the revisions that were compared.
func (s *Sentry) Kept() <-chan struct{} { return s.kept }

// AwaitTestimony delays the first work of a replica that has begun with no witness: until one has proved a restore, none
// is awaited any more, or patience has run out. It reports whether the term goes on.
func (s *Sentry) AwaitTestimony(term context.Context, patience time.Duration, awaited func() bool) bool {
	if s.Waiting() && awaited() {
		s.log.Info("waiting for another Moor to give a witness", "limit", patience)
		err := wait.PollUntilContextTimeout(term, testimonyPoll, patience, false, func(context.Context) (bool, error) {
			return !s.Waiting() || !awaited(), nil
		})
		if err != nil && term.Err() == nil {
			s.log.Warn("going on with no witness, so a restore of etcd before now is not held until one comes")
		}
	}
	if term.Err() == nil {
		s.memory.working.Store(true)
	}
	return term.Err() == nil
}

// Waiting reports whether this replica has no witness, and has not gone on without one.
func (s *Sentry) Waiting() bool { return s.memory.blind() && !s.memory.working.Load() }

func pick(intents map[Key]*Intent, keys []Key) map[Key]*Intent {
	picked := make(map[Key]*Intent, len(keys))
	for _, key := range keys {
		if intent := intents[key]; intent != nil {
			picked[key] = intent
		}
	}
	return picked
}

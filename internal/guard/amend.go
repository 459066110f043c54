package guard

import (
	"context"
	"slices"
	"sync"
	"time"
)

// noWitness is why something is held that no witness has spoken for.
const noWitness = "no witness that was heard has it, so it may have been rewound"

// Unwitnessed reports whether a finding, which may be nil, says only that no witness has spoken.
func (f *Finding) Unwitnessed() bool { return f != nil && f.State == Unsettled && f.Witnessed == nil }

// amendment is a partial testimony on a restore that is on record.
type amendment struct {
	Testimony
	// present is what the cluster has of the keys that the testimony may speak of.
	present map[Key]*Intent
	// err is the outcome, once it is done.
	done bool
	err  error
}

// amendments wait to be stored, many with one write.
type amendments struct {
	waiting []*amendment
	storing sync.Mutex
}

// Unheard reports whether a partial testimony with a mark may have something to add to the record, once it has been heard.
func (s *Sentry) Unheard(m Mark) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lastAnchor.hasOnRecord(m)
}

// Amend betters the findings on some keys by a partial testimony that has been heard, and on no others.
// The hold that is published when it returns has the outcome.
func (s *Sentry) Amend(ctx context.Context, t Testimony, keys []Key) error {
	anchor, _, err := s.standing(ctx, time.Time{})
	if err != nil || !anchor.hasOnRecord(t.Mark) || len(keys) == 0 {
		return err
	}
	own := &amendment{Testimony: t, present: s.view.Intents(keys)}
	own.Intents = pick(t.Intents, keys)
	s.mu.Lock()
	s.amendments.waiting = append(s.amendments.waiting, own)
	s.mu.Unlock()
	if err := s.storeAmendments(context.WithoutCancel(ctx), anchor, own); err != nil {
		return err
	}
	_, _, err = s.standing(ctx, time.Time{})
	return err
}

// storeAmendments stores all that wait, unless another caller has stored this one.
func (s *Sentry) storeAmendments(ctx context.Context, anchor *Anchor, own *amendment) error {
	s.amendments.storing.Lock()
	defer s.amendments.storing.Unlock()
	if own.done {
		return own.err
	}
	s.mu.Lock()
	batch, term := s.amendments.waiting, s.term
	s.amendments.waiting = nil
	s.mu.Unlock()
	if term != nil {
		ctx = term
	}
	ctx, cancel := context.WithTimeout(ctx, orphanedAfter)
	defer cancel()
	_, err := s.store.changeHold(ctx, func(hold *Hold) (*Hold, error) {
		if hold == nil {
			// Its record has been deleted.
			hold = &Hold{
				Format: format, ID: newID(), Cause: AnchorRewound, At: stamp(), By: s.memory.name(),
				Detail: "the witness of " + batch[0].From + " is from before a restore whose record is gone",
			}
		} else if hold.Pending != "" {
			return nil, ErrPending
		}
		var findings []Finding
		for _, a := range batch {
			findings = append(findings, hold.amended(a, anchor)...)
		}
		if len(findings) == 0 {
			return nil, nil
		}
		hold.put(findings)
		return hold, nil
	})
	s.HoldChanged()
	for _, a := range batch {
		a.done, a.err = true, err
	}
	return err
}

// amended returns the findings that a testimony betters. The anchor has had a restore since its mark.
func (h *Hold) amended(a *amendment, anchor *Anchor) (findings []Finding) {
	mark := a.Mark
	// A term that the anchor has forgotten may have been undone.
	undone := !slices.ContainsFunc(anchor.Terms, func(t Term) bool { return t.ID == mark.Term && t.Last >= mark.Counter })
	covered := anchor.Epoch == mark.Epoch+1 && anchor.Covered >= mark.Counter
	for _, f := range Compare(a.Intents, a.present) {
		earlier := h.Finding(f.Key)
		if earlier != nil {
			f.Voided, f.Operation = earlier.Voided, earlier.Operation
		}
		f.Heard = mark.Counter
		switch unwitnessed := earlier.Unwitnessed(); {
		case earlier != nil && earlier.Heard >= mark.Counter:
		case f.State == Matched:
			// To go on with it changes nothing for the keeper. What another witness has found stands.
			if unwitnessed && earlier.Released == nil {
				findings = append(findings, f)
			}
		case !undone, covered && !unwitnessed:
			// The difference is older than the snapshot, or a later witness has judged it.
		case f.State == Lost && f.Witnessed.Deleting:
		case earlier == nil:
			// With no finding from a survey it was made after that.
			if f.State != CameBack || h.Epoch == 0 {
				findings = append(findings, f)
			}
		case earlier.State == Restored && earlier.Released == nil:
			f.State, f.Why, f.Witnessed = Restored, earlier.Why+"; and "+f.Why, nil
			findings = append(findings, f)
		case earlier.State != f.State || f.Witnessed != nil && (earlier.Witnessed == nil || len(f.Witnessed.Differences(earlier.Witnessed)) > 0):
			// Whoever has accepted it was not told of this.
			findings = append(findings, f)
		}
	}
	return findings
}

package guard

import (
	"context"
	"maps"
	"slices"
	"time"
)

const (
	// resumedPerSecond paces the apps and sets that resume by themselves.
	resumedPerSecond = 50
	// maxBatches bounds how often a large hold is written while they do.
	maxBatches = 20
	// remarkPoll is how soon the first remark is stored.
	remarkPoll = 250 * time.Millisecond
)

// remark is what a controller has found of something that a hold has a finding on.
type remark struct {
	// hold and witnessed name the findings that it is about. A later witness may better those of a hold.
	hold             string
	witnessed, heard uint64
	// why, if set, is why it stays held.
	why            string
	resume, voided bool
}

// Weighed says why something that a hold holds cannot resume by itself, or with "" that it can. The hold shows that in its own time.
func (s *Sentry) Weighed(hold *Hold, key Key, why string) {
	s.remark(hold, key, func(r *remark) { r.why, r.resume = why, why == "" })
}

// Voided says that an app no longer has the operation that it had when a restore was found.
func (s *Sentry) Voided(hold *Hold, key Key) {
	s.remark(hold, key, func(r *remark) { r.voided = true })
}

func (s *Sentry) remark(hold *Hold, key Key, change func(*remark)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r, f := s.remarks[key], hold.Finding(key)
	if f != nil && !r.about(hold, f) {
		r = remark{hold: hold.ID, witnessed: hold.Witnessed.Counter, heard: f.Heard}
	}
	if change(&r); f == nil || !r.changes(*f) {
		delete(s.remarks, key)
	} else {
		s.remarks[key] = r
	}
}

func (r remark) about(h *Hold, f *Finding) bool {
	return r.hold == h.ID && r.witnessed == h.Witnessed.Counter && r.heard == f.Heard
}

func (r remark) changes(f Finding) bool { return r.apply(&f, time.Time{}) }

// apply reports whether it has changed the finding. What the restore has done stays on record, whatever happens later.
func (r remark) apply(f *Finding, now time.Time) (changed bool) {
	if r.voided && f.Operation != "" {
		f.Operation, changed = "", true
	}
	matched := f.State == Matched || f.State == Unsettled
	switch {
	case f.Released != nil || f.Witnessed == nil:
	case r.resume:
		if f.Released, changed = (&Release{At: now}), true; matched {
			f.State, f.Why = Matched, ""
		}
	case matched && r.why != "" && r.why != f.Why:
		f.State, f.Why, changed = Unsettled, r.why, true
	}
	return changed
}

// take applies remarks, but lets no more than a batch resume. It returns the keys that are done with, and how many have resumed.
func (h *Hold) take(remarks map[Key]remark, now time.Time) (done []Key, resumed int, changed bool) {
	batch := max(resumedPerSecond, len(h.keys())/maxBatches)
	for _, key := range slices.SortedFunc(maps.Keys(remarks), Key.compare) {
		r, f := remarks[key], h.Finding(key)
		if f != nil && r.about(h, f) {
			if r.resume && resumed == batch {
				continue
			} else if r.resume {
				resumed++
			}
			changed = r.apply(f, now) || changed
		}
		done = append(done, key)
	}
	return done, resumed, changed
}

// storeRemarks writes remarks to the hold, many at a time, until a term ends.
func (s *Sentry) storeRemarks(term context.Context) {
	for wait := remarkPoll; ; {
		select {
		case <-term.Done():
			return
		case <-time.After(wait):
		}
		s.mu.Lock()
		remarks := maps.Clone(s.remarks)
		s.mu.Unlock()
		if wait = remarkPoll; len(remarks) == 0 {
			continue
		}
		var done []Key
		resumed, size := 0, 0
		_, err := s.store.changeHold(term, func(hold *Hold) (*Hold, error) {
			var changed bool
			if done, resumed, changed = hold.take(remarks, stamp()); !changed {
				return nil, nil
			}
			size = len(hold.Findings)
			return hold, nil
		})
		if s.HoldChanged(); err != nil {
			if wait = beat; term.Err() == nil {
				s.log.Warn("cannot store which apps resume", "error", err)
			}
			continue
		}
		s.mu.Lock()
		for _, key := range done {
			if s.remarks[key] == remarks[key] {
				delete(s.remarks, key)
			}
		}
		s.mu.Unlock()
		wait = max(wait, time.Duration(max(resumed, size/maxBatches))*time.Second/resumedPerSecond)
	}
}

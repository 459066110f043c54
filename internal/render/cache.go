package render

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/moorcd/moor/internal/manifest"
)

const (
	// keptPerSlot is two so that a sync at one revision and a comparison at another do not evict each other.
	keptPerSlot = 2
	// runawayPause is how long a render that passed a limit or crashed is not tried again.
	runawayPause = time.Minute
)

// record is what came of one render.
type record struct {
	key    manifest.Digest
	reads  *readSet
	limits Limits
	result *Result
	err    error
	// until is when the record of a runaway render lapses. Others last.
	until time.Time
}

// answers reports whether rendering in would come to the same.
func (r *record) answers(ctx context.Context, in *Input, key manifest.Digest, now time.Time) (bool, error) {
	switch {
	case r == nil || r.key != key:
	case r.until.IsZero() && noTighter(in.Limits, r.limits), now.Before(r.until) && in.Limits == r.limits:
		return r.reads.holds(ctx, in)
	}
	return false, nil
}

// noTighter compares the limits that bound what a result holds. Time and memory are spent already.
func noTighter(now, then Limits) bool {
	return now.FileBytes >= then.FileBytes && now.OutputBytes >= then.OutputBytes && now.Objects >= then.Objects
}

// cache keeps records by slot.
type cache struct {
	// clock defaults to time.Now.
	clock func() time.Time

	mu    sync.Mutex
	slots map[string]*slot
}

type slot struct {
	// kept has the most recently used record first. It is replaced, never changed.
	kept []*record
	// runaway stands apart, so that it evicts no result.
	runaway *record
	flights map[flightKey]*flight
	// changes counts the records stored, so that a caller can tell whether it has seen them all.
	changes int
}

type flightKey struct {
	key      manifest.Digest
	revision string
	asker    string
}

// flight is a render in progress, which others who may want the same wait for.
type flight struct {
	done  chan struct{}
	fresh bool
	// kept says, once done is closed, that the render left a record.
	kept bool
}

// get returns the record that answers in, and whether it was there already. It
// calls run if there is none and nobody is making one. Those who waited look
// again, so they share a result only if its read set holds for them too.
func (c *cache) get(ctx context.Context, in Input, key manifest.Digest, run func() *record) (*record, bool, error) {
	at := flightKey{key, in.Content.Revision, in.Asker}
	for {
		s, records, changes := c.open(in.Slot)
		var outdated []*record
		for _, r := range records {
			if answers, err := r.answers(ctx, &in, key, c.now()); err != nil {
				return nil, false, err
			} else if !answers {
				continue
			}
			if !in.Fresh {
				c.touch(s, r)
				return r, true, nil
			}
			outdated = append(outdated, r)
		}
		f, mine := c.join(s, at, changes, in.Fresh)
		if mine {
			// Deferred, so that not even a panic leaves the others waiting.
			made := &record{err: errors.New("the render did not finish")}
			defer func() { c.land(s, at, made, outdated) }()
			made = run()
			made.key = key
			return made, false, nil
		}
		if f == nil {
			continue
		}
		select {
		case <-ctx.Done():
			return nil, false, context.Cause(ctx)
		case <-f.done:
			in.Fresh = in.Fresh && (!f.fresh || !f.kept)
		}
	}
}

func (c *cache) now() time.Time {
	if c.clock != nil {
		return c.clock()
	}
	return time.Now()
}

// open returns a slot, which it makes if need be, with its records and their count of changes.
func (c *cache) open(name string) (*slot, []*record, int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.slots[name]
	if s == nil {
		if c.slots == nil {
			c.slots = map[string]*slot{}
		}
		s = &slot{flights: map[flightKey]*flight{}}
		c.slots[name] = s
	}
	return s, append(slices.Clip(s.kept), s.runaway), s.changes
}

func (c *cache) touch(s *slot, used *record) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.Index(s.kept, used); i > 0 {
		s.kept = slices.Concat([]*record{used}, s.kept[:i], s.kept[i+1:])
	}
}

// join returns the flight to wait for, or starts one that is the caller's. It
// returns none if the slot has gained a record since the caller looked.
func (c *cache) join(s *slot, at flightKey, changes int, fresh bool) (f *flight, mine bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if f = s.flights[at]; f != nil || s.changes != changes {
		return f, false
	}
	f = &flight{done: make(chan struct{}), fresh: fresh}
	s.flights[at] = f
	return f, true
}

// land ends a flight, and keeps what it made in place of the outdated records, if it can be kept.
func (c *cache) land(s *slot, at flightKey, made *record, outdated []*record) {
	c.mu.Lock()
	defer c.mu.Unlock()
	f := s.flights[at]
	delete(s.flights, at)
	defer close(f.done)

	_, lasts := errors.AsType[sourceError](made.err)
	_, crashed := errors.AsType[*crashError](made.err)
	lasts = lasts || made.err == nil
	if f.kept = (lasts || crashed || isLimit(made.err)) && !isOutsideError(made.err); !f.kept {
		return
	}
	s.changes++
	s.kept = slices.DeleteFunc(slices.Clone(s.kept), func(r *record) bool { return slices.Contains(outdated, r) })
	if slices.Contains(outdated, s.runaway) {
		s.runaway = nil
	}
	if lasts {
		s.kept = append([]*record{made}, s.kept[:min(len(s.kept), keptPerSlot-1)]...)
	} else {
		made.until = c.now().Add(runawayPause)
		s.runaway = made
	}
}

// keepOnly drops a slot's other records, if it has the one of a result.
func (c *cache) keepOnly(name string, result *Result) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if s := c.slots[name]; s != nil && len(s.kept) > 1 {
		if i := slices.IndexFunc(s.kept, func(r *record) bool { return r.result == result }); i >= 0 {
			s.kept = []*record{s.kept[i]}
		}
	}
}

func (c *cache) forget(prefix string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for name := range c.slots {
		if strings.HasPrefix(name, prefix) {
			delete(c.slots, name)
		}
	}
}

package guard

import (
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// blindFor is how long a leader goes on saying that it began with no witness.
const blindFor = 24 * time.Hour

// Witness is the record outside etcd: a value of the anchor, and what each app and set was meant to be by then.
type Witness struct {
	Mark    Mark
	Intents map[Key]*Intent
}

// Keeper keeps a witness where a restore of etcd does not reach.
type Keeper interface {
	// Recall returns the witness, or the zero value. anchor is the ID of the cluster's, or "".
	Recall(anchor string) (Witness, error)
	// Keep stores a witness that differs from the last in its mark and in some keys. It must not retain the map.
	Keep(w Witness, changed []Key) error
}

// Memory is a replica's witness. It outlives each Sentry, and one uses it at a time.
type Memory struct {
	keepers  []Keeper
	recalled bool
	// testimony, if set, may prove a restore that is not on record yet.
	testimony atomic.Pointer[Testimony]
	// working says that nothing waits for a testimony any more.
	working atomic.Bool
	// mu is for self, and for witness. Only the sentry's Run changes that, and so reads it freely.
	mu      sync.RWMutex
	witness Witness
	self    Leader
	// pendingSince is when this replica first saw a hold wait for findings that it cannot make.
	pendingSince time.Time
}

// NewMemory returns the memory of the replica with a name. It has read nothing yet.
func NewMemory(replica string, keepers ...Keeper) *Memory {
	return &Memory{keepers: keepers, witness: Witness{Intents: map[Key]*Intent{}}, self: Leader{Name: replica}}
}

// recall takes the furthest of the keepers' witnesses. One that cannot be read counts as none.
func (m *Memory) recall(a *Anchor, now time.Time) (err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, keeper := range m.keepers {
		w, failure := keeper.Recall(a.Mark().Anchor)
		mark, best := w.Mark, m.witness.Mark
		if err = errors.Join(err, failure); failure == nil && (mark.Epoch > best.Epoch || mark.Epoch == best.Epoch && mark.Counter > best.Counter) {
			m.witness = w
		}
	}
	if m.recalled = true; a != nil && m.witness.Mark.Anchor == "" {
		m.self.BlindUntil = now.UTC().Truncate(time.Second)
	}
	return err
}

// keep moves the witness on. A nil intent has gone. A keeper's failure stops nothing, and the leader shows it.
func (m *Memory) keep(mark Mark, changes map[Key]*Intent) (err error) {
	if mark == m.witness.Mark && len(changes) == 0 && m.self.Fault == "" {
		return nil
	}
	m.mu.Lock()
	m.witness.Mark = mark
	m.witness.take(changes)
	m.mu.Unlock()
	changed := slices.Collect(maps.Keys(changes))
	for _, keeper := range m.keepers {
		err = errors.Join(err, keeper.Keep(m.witness, changed))
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.self.Fault = ""; err != nil {
		m.self.Fault = err.Error()
	}
	return err
}

func (w Witness) take(changes map[Key]*Intent) {
	for key, intent := range changes {
		if w.Intents[key] = intent; intent == nil {
			delete(w.Intents, key)
		}
	}
}

// leader returns what the replica writes of itself into the anchor.
func (m *Memory) leader(now time.Time) Leader {
	m.mu.RLock()
	defer m.mu.RUnlock()
	self := m.self
	if now.Sub(self.BlindUntil) > blindFor {
		self.BlindUntil, self.Borrowed = time.Time{}, time.Time{}
	}
	return self
}

func (m *Memory) name() string { return m.self.Name }

func (m *Memory) blind() bool { return !m.leader(time.Now()).BlindUntil.IsZero() }

// see ends the warning that the replica began with no witness.
func (m *Memory) see() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.self.BlindUntil, m.self.Borrowed = time.Time{}, time.Time{}
}

// heard notes a testimony that has no more to prove. A whole one from before the replica began makes up for the witness that it lacked.
func (m *Memory) heard(t *Testimony) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case t.Partial, m.self.BlindUntil.IsZero(), !m.self.Borrowed.IsZero():
	case t.Mark.Term == m.witness.Mark.Term, t.Mark.At.After(m.self.BlindUntil):
		// It may be this replica's own.
	case t.late:
		m.self.Borrowed = t.Mark.At
	default:
		m.self.BlindUntil = time.Time{}
	}
}

package guard

import (
	"errors"
	"maps"
	"slices"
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
	witness  Witness
	self     Leader
	// pendingSince is when this replica first saw a hold wait for findings that it cannot make.
	pendingSince time.Time
}

// NewMemory returns the memory of the replica with a name. It has read nothing yet.
func NewMemory(replica string, keepers ...Keeper) *Memory {
	return &Memory{keepers: keepers, witness: Witness{Intents: map[Key]*Intent{}}, self: Leader{Name: replica}}
}

// recall takes the furthest of the keepers' witnesses. One that cannot be read counts as none.
func (m *Memory) recall(a *Anchor, now time.Time) (err error) {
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
	m.witness.Mark = mark
	m.witness.take(changes)
	changed := slices.Collect(maps.Keys(changes))
	for _, keeper := range m.keepers {
		err = errors.Join(err, keeper.Keep(m.witness, changed))
	}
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
	if now.Sub(m.self.BlindUntil) > blindFor {
		m.self.BlindUntil = time.Time{}
	}
	return m.self
}

// Package guard notices that etcd has been restored, and holds Moor until it is known what was rewound.
//
// The anchor is a Lease whose counter only rises. The witness is a copy of that counter outside etcd, with what each app
// and ApplicationSet was meant to be. An anchor that is behind its witness proves a restore, and the hold records it.
package guard

import (
	"fmt"
	"slices"
	"time"
)

const (
	// format is the version of the anchor, the witness and the hold as they are stored.
	format = 1
	// lineage is how many terms an anchor remembers, and how many anchors that it has replaced.
	lineage = 64
)

// Anchor is the record inside etcd.
type Anchor struct {
	Format int `json:"format"`
	// ID is random, and stays for as long as the anchor is not lost. Former are those of the anchors that it stands in for.
	ID     string   `json:"id"`
	Former []string `json:"former,omitempty"`
	// Epoch rises with each restore that has been put on record, and Covered is the counter of the witness that the last was compared with.
	Epoch   uint64 `json:"epoch,omitempty"`
	Covered uint64 `json:"covered,omitempty"`
	// Terms are the latest, in order. There is at least one.
	Terms []Term `json:"terms"`
	// At is when the counter last rose, by the clock of Leader.
	At     time.Time `json:"at"`
	Leader Leader    `json:"leader"`
}

// Term is a stretch in which one replica has advanced the anchor. Its ID is random.
type Term struct {
	ID    string `json:"id"`
	First uint64 `json:"first"`
	Last  uint64 `json:"last"`
}

// Leader is what the replica that last advanced the anchor says of itself.
type Leader struct {
	Name string `json:"name,omitempty"`
	// BlindUntil is set if it found an anchor and had no witness. A restore before that time could not be proved.
	BlindUntil time.Time `json:"blindUntil,omitzero"`
	// Borrowed is the time of a witness that another Moor has kept for it, if that came only after it had begun to work.
	Borrowed time.Time `json:"borrowed,omitzero"`
	// Fault is why it cannot keep its witness.
	Fault string `json:"fault,omitempty"`
}

// Warning says what the leader lacks of a witness, or "".
func (l Leader) Warning() string {
	const advice = "Keep --data-dir on a volume that outlives the pod and is not restored with etcd"
	switch {
	case l.Fault != "":
		return fmt.Sprintf("Replica %s cannot keep its witness, so after a restart it could not prove a restore of etcd: %s. %s", l.Name, l.Fault, advice)
	case !l.Borrowed.IsZero():
		return fmt.Sprintf("Replica %s started at %s with no witness, and went on until its hub gave it the one of %s. A restore of etcd that undid only later changes cannot be proved",
			l.Name, l.BlindUntil.UTC().Format(time.RFC3339), l.Borrowed.UTC().Format(time.RFC3339))
	case !l.BlindUntil.IsZero():
		return fmt.Sprintf("Replica %s started at %s with no witness, so a restore of etcd before then cannot be proved. %s", l.Name, l.BlindUntil.UTC().Format(time.RFC3339), advice)
	}
	return ""
}

// Mark is one value of an anchor. The zero Mark is none.
type Mark struct {
	Anchor  string    `json:"anchor,omitempty"`
	Epoch   uint64    `json:"epoch,omitempty"`
	Term    string    `json:"term,omitempty"`
	Counter uint64    `json:"counter,omitempty"`
	At      time.Time `json:"at,omitzero"`
}

// Mark returns the present value of an anchor, which may be nil.
func (a *Anchor) Mark() Mark {
	if a == nil {
		return Mark{}
	}
	term := a.Terms[len(a.Terms)-1]
	return Mark{Anchor: a.ID, Epoch: a.Epoch, Term: term.ID, Counter: term.Last, At: a.At}
}

// advanced returns the anchor that follows one, which may be nil. A term that is not its last begins.
func (a *Anchor) advanced(term string, now time.Time) *Anchor {
	return a.raised(term, a.Mark().Counter+1, now)
}

func (a *Anchor) raised(term string, counter uint64, now time.Time) *Anchor {
	next := Anchor{Format: format, ID: term}
	if a != nil {
		next = *a
	}
	if next.Terms = slices.Clone(next.Terms); a.Mark().Term != term {
		next.Terms = latest(append(next.Terms, Term{ID: term, First: counter}))
	}
	next.Terms[len(next.Terms)-1].Last, next.At = counter, now.UTC().Truncate(time.Second)
	return &next
}

// settled returns the anchor that says that a restore, which a witness has proved, is on record.
func (a *Anchor) settled(witnessed Mark, epoch uint64, term string, now time.Time) *Anchor {
	next := a.raised(term, max(a.Mark().Counter, witnessed.Counter)+1, now)
	next.Epoch, next.Covered = epoch, witnessed.Counter
	if witnessed.Anchor != "" && !next.standsFor(witnessed.Anchor) {
		next.Former = latest(append(slices.Clone(next.Former), witnessed.Anchor))
	}
	return next
}

// epochAfter returns the epoch of the restore that a witness proves. Another replica may have begun it already.
func (a *Anchor) epochAfter(witnessed Mark) uint64 {
	if a != nil && a.standsFor(witnessed.Anchor) && a.Epoch > witnessed.Epoch {
		return a.Epoch
	}
	return max(a.Mark().Epoch, witnessed.Epoch) + 1
}

func (a *Anchor) standsFor(id string) bool { return a.ID == id || slices.Contains(a.Former, id) }

func latest[T any](list []T) []T { return list[max(len(list)-lineage, 0):] }

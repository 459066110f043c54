package guard

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Judge says how an anchor, which may be nil, contradicts a witnessed mark, or "" if it does not.
// An anchor that is ahead proves nothing: the witness may have been away, or killed before it could write.
func Judge(witnessed Mark, a *Anchor) (cause Cause, detail string) {
	switch {
	case witnessed.Anchor == "":
		return "", ""
	case a == nil:
		return AnchorReplaced, fmt.Sprintf("the Lease %s is gone or empty, and the witness has it at %d", AnchorName, witnessed.Counter)
	case !a.standsFor(witnessed.Anchor):
		return AnchorReplaced, fmt.Sprintf("the Lease %s holds anchor %s, and the witness has anchor %s", AnchorName, a.ID, witnessed.Anchor)
	case a.Epoch >= witnessed.Epoch && a.follows(witnessed):
		return "", ""
	case a.Epoch > witnessed.Epoch+1, a.Epoch > witnessed.Epoch && a.Covered >= witnessed.Counter:
		// It is on record already, and this witness has nothing to add.
		return "", ""
	case a.Mark().Counter < witnessed.Counter:
		return AnchorRewound, fmt.Sprintf("the anchor is at %d, and the witness has it at %d", a.Mark().Counter, witnessed.Counter)
	}
	return AnchorRewound, fmt.Sprintf("the anchor has come to %d by another way than through %d of term %s, which the witness has", a.Mark().Counter, witnessed.Counter, witnessed.Term)
}

// follows reports whether an anchor has once had a mark, or may have had it before the terms that it remembers.
func (a *Anchor) follows(m Mark) bool {
	if i := slices.IndexFunc(a.Terms, func(t Term) bool { return t.ID == m.Term }); i >= 0 {
		return a.Terms[i].Last >= m.Counter
	}
	return a.ID == m.Anchor && m.Counter < a.Terms[0].First
}

// Compare returns a finding for each app and set that was witnessed or is present, in the order of their keys.
func Compare(witnessed, present map[Key]*Intent) []Finding {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(witnessed)), maps.Keys(present))
	keys = slices.DeleteFunc(keys, func(key Key) bool { return key.Kind == Agent })
	slices.SortFunc(keys, Key.compare)
	var findings []Finding
	for _, key := range slices.Compact(keys) {
		f := Finding{Key: key, State: Matched, Witnessed: witnessed[key], Present: present[key]}
		switch {
		case f.Witnessed == nil:
			f.State, f.Why = CameBack, "it had been deleted and is back, or was made while no Moor watched"
		case f.Present == nil:
			f.State, f.Why = Lost, "it existed before the restore, and is gone"
		case f.Witnessed.Deleting && !f.Present.Deleting:
			f.State, f.Why = CameBack, "it was being deleted, and is back"
		default:
			if f.Why = f.Present.Departure(f.Witnessed); f.Why != "" {
				f.State = Rewound
			}
		}
		findings = append(findings, f)
	}
	return findings
}

// Departure says, for people, how an intent is not the witnessed one, or "".
func (i *Intent) Departure(witnessed *Intent) string {
	switch parts := i.Differences(witnessed); len(parts) {
	case 0:
		return ""
	case 1:
		return "its " + parts[0] + " is not as before the restore"
	default:
		return "its " + strings.Join(parts[:len(parts)-1], ", ") + " and " + parts[len(parts)-1] + " are not as before the restore"
	}
}

// Voiding is what was waiting to be done for an app or a set when a restore was found.
type Voiding struct {
	What []string
	// Operation is the UID of the app, if it has an operation.
	Operation string
}

// survey ends the wait for findings, or betters them from a later witness. A witness with no counter vouches for nothing.
func (h *Hold) survey(w Witness, present map[Key]*Intent, voided map[Key]Voiding) {
	findings := Compare(w.Intents, present)
	for i := range findings {
		f := &findings[i]
		if w.Mark.Counter == 0 {
			f.State, f.Why = Unsettled, noWitness
		}
		f.Voided, f.Operation = voided[f.Key].What, voided[f.Key].Operation
		switch earlier := h.Finding(f.Key); {
		case earlier == nil:
		case earlier.State == Restored || earlier.Heard > w.Mark.Counter || earlier.Released != nil && (earlier.Released.By != "" || f.State == Matched):
			*f = *earlier
		default:
			f.Voided, f.Operation = earlier.Voided, earlier.Operation
		}
	}
	h.put(findings)
	h.Pending, h.Witnessed = "", w.Mark
}

// vouched returns what a witness is to keep of an app or a set, given what the cluster has. Either may be nil.
// What is held stays as it was witnessed, so that the same can be found after a second restore.
func (h *Hold) vouched(key Key, present *Intent) *Intent {
	if f := h.Finding(key); f != nil && f.Released == nil {
		return f.Witnessed
	}
	return present
}

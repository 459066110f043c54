package guard

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Cause is why a hold was placed.
type Cause string

// The causes of a hold.
const (
	// AnchorRewound says that etcd has gone back to an earlier state.
	AnchorRewound Cause = "AnchorRewound"
	// AnchorReplaced says that the anchor is gone, or is another's.
	AnchorReplaced Cause = "AnchorReplaced"
	// BackupRestored says that moor restore has written apps.
	BackupRestored Cause = "BackupRestored"
)

// State is how an app or a set compares with the witness.
type State string

// The states of a finding. Whatever its state, what comes to be as it was witnessed resumes by itself.
const (
	// Matched is as it was witnessed, and resumes by itself unless a fresh look at Git makes it Unsettled.
	Matched State = "Matched"
	// Rewound has another spec, project, pin or pause than was witnessed.
	Rewound State = "Rewound"
	// Unsettled is as it was witnessed, but to resume would do what the witness does not vouch for.
	Unsettled State = "Unsettled"
	// CameBack exists, and the witness does not have it, or has it as being deleted.
	CameBack State = "CameBack"
	// Lost was witnessed, and does not exist. One that is made under its name is held.
	Lost State = "Lost"
	// Restored was written from a backup.
	Restored State = "Restored"
)

// What a hold voids.
const (
	VoidedOperation        = "operation"
	VoidedPlanApproval     = "plan approval"
	VoidedDeletionApproval = "deletion approval"
)

// Hold is the record of a restore. It stays as a report when all has been released, until the next one.
type Hold struct {
	Format int    `json:"format"`
	ID     string `json:"id"`
	Cause  Cause  `json:"cause"`
	// Detail says, for people, what proved the restore or which backup was read.
	Detail string    `json:"detail"`
	At     time.Time `json:"at"`
	// By is the replica that proved the restore, or the user who restored the backup.
	By string `json:"by"`
	// Epoch is the one that the anchor has after this restore.
	Epoch uint64 `json:"epoch,omitempty"`
	// Found is the anchor as the restore left it, and Witnessed the last that was seen before. What was written between their times is gone.
	Found     Mark `json:"found,omitzero"`
	Witnessed Mark `json:"witnessed,omitzero"`
	// Pending, if set, says why there are no findings yet. Until there are, everything is held and nothing can be released.
	Pending string `json:"pending,omitempty"`
	// Announced says that the Event and the notification have been raised.
	Announced bool `json:"announced,omitempty"`
	// Findings are in the order of their keys. An app or a set that has none was made later, and is not held.
	Findings []Finding `json:"findings,omitempty"`
	// Agents are those that were put right.
	Agents []Readmission `json:"agents,omitempty"`
}

// Finding is what a restore has done to one app or set.
type Finding struct {
	Key
	State State `json:"state"`
	// Why says, for people, what differs from the witness.
	Why string `json:"why,omitempty"`
	// Witnessed is nil if the witness does not have it, and Present if the cluster did not when the restore was found.
	Witnessed *Intent `json:"witnessed,omitempty"`
	Present   *Intent `json:"present,omitempty"`
	// Heard is the counter of the partial testimony that it rests on, or 0 if it rests on the hold's witness.
	Heard uint64 `json:"heard,omitempty"`
	// Voided lists what was waiting to be done, and will not be.
	Voided []string `json:"voided,omitempty"`
	// Operation is the UID of the app until the controller has voided its operation, which it does also after a release.
	Operation string `json:"operation,omitempty"`
	// Released is nil while it is held.
	Released *Release `json:"released,omitempty"`
}

// Release is the end of the hold for one app or set.
type Release struct {
	// By is the user who accepted it, and empty if it has resumed by itself.
	By string    `json:"by,omitempty"`
	At time.Time `json:"at"`
}

// Active reports whether a hold, which may be nil, still holds anything.
func (h *Hold) Active() bool {
	return h != nil && (h.Pending != "" || slices.ContainsFunc(h.Findings, func(f Finding) bool { return f.Released == nil }))
}

// Finding returns what a hold, which may be nil, has on an app or a set, or nil.
func (h *Hold) Finding(key Key) *Finding {
	if h == nil {
		return nil
	}
	if i, found := slices.BinarySearchFunc(h.Findings, key, func(f Finding, key Key) int { return f.compare(key) }); found {
		return &h.Findings[i]
	}
	return nil
}

// Holds reports whether a hold, which may be nil, keeps an app or a set from changing by itself.
func (h *Hold) Holds(key Key) bool {
	f := h.Finding(key)
	return h != nil && h.Pending != "" || f != nil && f.Released == nil
}

func (h *Hold) keys() (keys []Key) {
	for i := 0; h != nil && i < len(h.Findings); i++ {
		keys = append(keys, h.Findings[i].Key)
	}
	return keys
}

// Reason says why a hold, which may be nil, holds an app or a set and what to run, or "". It begins with "held".
func (h *Hold) Reason(key Key) string {
	if !h.Holds(key) {
		return ""
	}
	f, since := h.Finding(key), "held after a restore of etcd"
	if h.Pending != "" {
		return since + ": " + h.Pending
	} else if f.State == Restored {
		since = "held after a restore of a backup"
	}
	why := f.Why
	switch f.State {
	case Matched:
		why = "it is as it was before, and resumes by itself after a fresh look at Git"
	case Lost:
		why = "it was lost, and has been made again"
	}
	return fmt.Sprintf("%s: %s. To see what would be done, run: moor recover. To go on, run: moor recover accept %s", since, why, key.argument())
}

// argument is the key as moor recover accept takes it.
func (k Key) argument() string {
	if k.Kind == Set {
		return "--appset " + k.Namespace + "/" + k.Name
	}
	return k.Namespace + "/" + k.Name
}

// Alters reports whether an app or a set fares otherwise under a hold than under the one before. Either may be nil.
func (h *Hold) Alters(before *Hold, key Key) bool {
	is, was := h.Finding(key), before.Finding(key)
	return h.Reason(key) != before.Reason(key) || is != nil && (was == nil || h.ID != before.ID || h.Witnessed.Counter != before.Witnessed.Counter || is.Heard != was.Heard)
}

// Count returns how many apps and sets a hold, which may be nil, has in each state and still holds.
func (h *Hold) Count() map[State]int {
	counts := map[State]int{}
	for i := 0; h != nil && i < len(h.Findings); i++ {
		if f := &h.Findings[i]; f.Released == nil {
			counts[f.State]++
		}
	}
	return counts
}

// after returns the hold to store once a restore is proved, or nil if a hold, which may be nil, is that already.
func (h *Hold) after(proved Hold) *Hold {
	switch {
	case h == nil:
		return &proved
	case h.Pending == "" && h.Epoch == proved.Epoch, h.Pending == proved.Pending && h.Epoch >= proved.Epoch:
		return nil
	case h.Pending == pendingCache && h.Epoch >= proved.Epoch:
		// Another replica may be talking to an API server that has not been restarted.
		return nil
	case h.Pending != "":
		h.Pending, h.Epoch = proved.Pending, max(h.Epoch, proved.Epoch)
		return h
	}
	// The witness has all else that is held. A backup that was restored after all that a partial one knows need not be accepted twice.
	accepted := h.Cause == BackupRestored && !proved.Witnessed.At.IsZero() && !h.At.Before(proved.Witnessed.At)
	proved.Findings = slices.DeleteFunc(h.Findings, func(f Finding) bool { return f.State != Restored || f.Released != nil && !accepted })
	return &proved
}

// ErrNoHold says that there is nothing to release.
var ErrNoHold = errors.New("nothing is held")

// NotHeldError names what a hold has no finding on.
type NotHeldError struct{ Keys []Key }

func (e NotHeldError) Error() string {
	names := make([]string, len(e.Keys))
	for i, key := range e.Keys {
		names[i] = key.String()
	}
	return "the hold does not have " + strings.Join(names, ", ")
}

// release ends the hold for some keys, or with none for all, and returns those that were held until now.
func (h *Hold) release(keys []Key, r Release) (released []Key, err error) {
	if h.Pending != "" {
		return nil, fmt.Errorf("nothing can be released yet: %s", h.Pending)
	}
	if unknown := slices.DeleteFunc(slices.Clone(keys), func(key Key) bool { return h.Finding(key) != nil }); len(unknown) > 0 {
		return nil, NotHeldError{unknown}
	}
	if len(keys) == 0 {
		keys = h.keys()
	}
	for _, key := range keys {
		if f := h.Finding(key); f.Released == nil {
			f.Released, released = &r, append(released, key)
		}
	}
	return released, nil
}

// put adds findings, each in the place of any with its key.
func (h *Hold) put(findings []Finding) {
	all := slices.Concat(findings, h.Findings)
	slices.SortStableFunc(all, func(a, b Finding) int { return a.compare(b.Key) })
	h.Findings = slices.CompactFunc(all, func(a, b Finding) bool { return a.Key == b.Key })
}

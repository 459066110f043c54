package hub

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/klauspost/compress/s2"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/words"
)

// What a hub keeps of one agent's reports. Sizes are those of JSON.
const (
	// maxReport is for one app. It is a little more than an agent lets a status grow to.
	maxReport = 1<<20 + 128<<10
	// maxLocal and maxLocalBytes are for all the apps that the hub has not assigned.
	maxLocal      = 500
	maxLocalBytes = 16 << 20
	maxOutcomes   = 16
	maxText       = 2048
	maxID         = 128
)

// entry is what an agent has last said of one app. Nobody changes one.
type entry struct {
	uid              types.UID
	taken, refusal   string
	absent, deleting bool
	// described says that the report has a spec.
	described bool
	// run identifies the last operation, which is in a phase.
	run      string
	phase    argo.OperationPhase
	pause    *moor.Pause
	outcomes []wire.Outcome
	// packed is the whole report, which is read only to write the app. It is nil if fault says why the report cannot be shown.
	packed []byte
	fault  string
	// cost is what it takes of maxLocalBytes. It is 0 for an assigned app.
	cost int
}

func newEntry(r *wire.AppReport) (e *entry, size int) {
	e = &entry{
		uid: types.UID(words.Shorten(string(r.UID), maxID)), taken: words.Shorten(r.Taken, maxID), refusal: words.Shorten(r.Refusal, maxText),
		absent: r.Absent, deleting: r.Deleting, described: r.Spec != nil,
	}
	if pause := r.State.Pause; pause != nil {
		e.pause = &moor.Pause{Reason: words.Shorten(pause.Reason, maxText), Until: pause.Until}
	}
	for _, outcome := range r.Outcomes[:min(len(r.Outcomes), maxOutcomes)] {
		e.outcomes = append(e.outcomes, wire.Outcome{ID: words.Shorten(outcome.ID, maxID), Refusal: words.Shorten(outcome.Refusal, maxText)})
	}
	if state := r.Status.OperationState; state != nil {
		e.run, e.phase = words.Shorten(runOf(state), maxID), argo.OperationPhase(words.Shorten(string(state.Phase), maxID))
		if sync := state.Operation.Sync; sync != nil {
			sync.Manifests = nil
		}
	}
	switch data, err := json.Marshal(r); {
	case err != nil:
		e.fault = err.Error()
	case len(data) > maxReport:
		e.fault = fmt.Sprintf("it has %d bytes, and the limit is %d", len(data), maxReport)
	default:
		e.packed, size = bytes.Clone(s2.EncodeBetter(nil, data)), len(data)
	}
	return e, size
}

// report returns a copy of all that was reported, or nil if an entry, which may be nil, has no status to show.
func (e *entry) report() *wire.AppReport {
	if !e.present() || e.packed == nil {
		return nil
	}
	var r wire.AppReport
	if data, err := s2.Decode(nil, e.packed); err != nil || json.Unmarshal(data, &r) != nil {
		return nil
	}
	return &r
}

// present reports whether the agent has the app of an entry, which may be nil.
func (e *entry) present() bool { return e != nil && !e.absent }

func (e *entry) busy() bool { return e != nil && e.phase != "" && !e.phase.Completed() }

// outcome returns what has become of a command, if an entry, which may be nil, tells.
func (e *entry) outcome(id string) (refusal string, done bool) {
	if e == nil {
		return "", false
	}
	if i := slices.IndexFunc(e.outcomes, func(o wire.Outcome) bool { return o.ID == id }); i >= 0 {
		return e.outcomes[i].Refusal, true
	}
	return "", false
}

// reports is the sum of what an agent has reported. The zero value knows nothing.
type reports struct {
	// name is the Base that the next report must have.
	name    string
	entries map[string]*entry
	// whole says that an app with no entry is not there.
	whole bool
	// local counts the entries that have a cost, and cost adds those up.
	local, cost int
	// dropped says that an app was over the limits.
	dropped bool
}

// take adds a report, and names the sum anew. assigned says whether the hub has given the agent an app.
// It returns the apps that have changed, and false if the report builds on one that is not known.
func (k *reports) take(r *wire.Report, name string, assigned func(name string, uid types.UID) bool) (changed []string, ok bool) {
	switch r.Base {
	case "":
		*k = reports{entries: map[string]*entry{}}
	case k.name:
	default:
		return nil, false
	}
	k.name, k.whole = name, !r.More
	for _, gone := range r.Gone {
		if k.remove(gone) {
			changed = append(changed, gone)
		}
	}
	for i := range r.Apps {
		app := &r.Apps[i]
		had := k.remove(app.Name)
		if k.add(app, assigned(app.Name, app.UID)) || had {
			changed = append(changed, app.Name)
		}
	}
	return changed, true
}

func (k *reports) remove(name string) bool {
	e := k.entries[name]
	if e != nil && e.cost > 0 {
		k.local, k.cost = k.local-1, k.cost-e.cost
	}
	delete(k.entries, name)
	return e != nil
}

func (k *reports) add(app *wire.AppReport, assigned bool) bool {
	if !assigned && (k.local >= maxLocal || len(validation.IsDNS1123Subdomain(app.Name)) > 0) {
		k.dropped = true
		return false
	}
	e, size := newEntry(app)
	if !assigned {
		if e.cost = max(size, 1); k.cost+e.cost > maxLocalBytes {
			k.dropped = true
			return false
		}
		k.local, k.cost = k.local+1, k.cost+e.cost
	}
	k.entries[app.Name] = e
	return true
}

// reject notes that the API server will not store an entry's status.
func (k *reports) reject(name string, e *entry, why string) {
	if k.entries[name] == e {
		rejected := *e
		rejected.packed, rejected.fault = nil, words.Shorten(why, maxText)
		k.entries[name] = &rejected
	}
}

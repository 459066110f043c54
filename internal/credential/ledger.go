package credential

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/internal/settings"
)

// Ledger holds the last change of each object, and the targets that have not worked since. It is not safe for concurrent use.
type Ledger struct {
	records map[Ref]*record
	trials  map[Target]*trial
	// blank says that nothing is known of the past, so that what is there now is no change.
	blank bool
	// routes and edition are the last that were observed.
	routes  Routes
	edition uint64
	// outcomes says of each target that was asked for whether it worked the last time.
	outcomes map[Target]bool
}

// record is what is known of one object.
type record struct {
	Ref
	Stamp
	Gone bool `json:"gone,omitempty"`
	// Worked says that some target has worked since the change.
	Worked bool   `json:"worked,omitempty"`
	Role   string `json:"role,omitempty"`
	// Declared lets a later process find the apps that a Secret had, when that is gone or names another address.
	Declared map[string]string `json:"declared,omitempty"`
	// Instance tells an object from an earlier one of its name. Prints has the keys that are not empty.
	Instance string            `json:"instance,omitempty"`
	Prints   map[string]string `json:"prints,omitempty"`
	// Keys holds the last change of each key of one of Moor's own Secrets, also of those that it has lost.
	Keys map[string]Stamp `json:"keys,omitempty"`

	version string
	managed []metav1.ManagedFieldsEntry
	// fault is why a repository or cluster Secret cannot be used for anything.
	fault string
}

func (r *record) isOwn() bool { return r.Kind == Secret && r.Role == "" }

// stored is a ledger between two processes.
type stored struct {
	Records []*record `json:"records"`
	Trials  []*trial  `json:"trials,omitempty"`
}

// Load reads what Encode has written. With no data, and also with an error, the ledger knows nothing of the past.
func Load(data []byte, now time.Time) (*Ledger, error) {
	l := &Ledger{records: map[Ref]*record{}, trials: map[Target]*trial{}, outcomes: map[Target]bool{}, blank: true}
	if len(data) == 0 {
		return l, nil
	}
	var s stored
	if json.Unmarshal(data, &s) != nil || s.Records == nil || slices.Contains(s.Records, nil) || slices.Contains(s.Trials, nil) {
		return l, errors.New("it is not what Moor wrote")
	}
	for _, r := range s.Records {
		l.records[r.Ref] = r
	}
	for _, t := range s.Trials {
		t.Suspects = slices.DeleteFunc(t.Suspects, func(ref Ref) bool { return l.records[ref] == nil })
		if t.due = now.Add(patience); len(t.Suspects) > 0 {
			l.trials[t.Target] = t
		}
		if t.Own {
			t.due = now
		}
	}
	l.blank = false
	return l, nil
}

// Empty reports whether the ledger knows of no object.
func (l *Ledger) Empty() bool { return len(l.records) == 0 }

// Encode returns the same bytes for as long as nothing happens.
func (l *Ledger) Encode() []byte {
	data, _ := json.Marshal(stored{Records: l.sortedRecords(), Trials: l.sortedTrials()}) // Texts and times always encode.
	return data
}

func (l *Ledger) sortedRecords() []*record {
	records := slices.AppendSeq([]*record{}, maps.Values(l.records))
	slices.SortFunc(records, func(a, b *record) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name)) })
	return records
}

// World is the control namespace at one moment.
type World struct {
	// Edition rises whenever Routes change.
	Edition uint64
	Routes  Routes
	// Objects are the repository and cluster Secrets, and the ConfigMaps of trust. Other Secrets among them are passed over.
	Objects []Object
	Own     Own
	// Apps returns the targets that the apps name, each with whether some app could use it the last time.
	Apps func() map[Target]bool
}

// Change is a change of an object's data.
type Change struct {
	Ref
	Stamp
	// Keys are those that were added, changed or removed.
	Keys []string
	Gone bool
	// Effects are what the change of one of Moor's own Secrets has ended. It may have been meant.
	Effects []string

	// target is what a Secret that existed before declares now.
	target *Target
}

// String tells of the change, and shows no value.
func (c Change) String() string {
	text := c.say(c.Ref)
	if c.Gone {
		text += ": it is gone"
	} else if len(c.Keys) > 0 {
		text += ": " + strings.Join(c.Keys, ", ")
	}
	return strings.Join(append([]string{text}, c.Effects...), ". ")
}

// Observe takes in the objects as they are now, and puts on trial the targets that a change of their data bears on.
func (l *Ledger) Observe(w World, now time.Time) (changes []Change) {
	objects, own := w.followed()
	var before *Routes
	remember := func(r *record) {
		if before == nil && !r.isOwn() {
			before = l.declaredRoutes()
		}
	}
	for ref, r := range l.records {
		switch _, there := objects[ref]; {
		case there:
		case r.isOwn() && !slices.Contains(own, r.Name):
			delete(l.records, ref)
			for _, t := range l.trials {
				l.acquit(t, ref)
			}
		case !r.Gone:
			remember(r)
			changes = append(changes, r.lose(now))
		}
	}
	for ref, o := range objects {
		r := l.records[ref]
		if r != nil && r.version == o.meta.ResourceVersion && !r.Gone {
			continue
		}
		if r == nil {
			r = &record{Ref: ref, Role: o.role(), Gone: true}
			l.records[ref] = r
		}
		remember(r)
		if change, changed := r.update(o, now); changed && l.blank {
			r.Worked = true
		} else if changed {
			changes = append(changes, change)
		}
	}
	l.blank, l.routes, l.edition = false, w.Routes, w.Edition
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Name, b.Name)) })
	if len(changes) > 0 {
		l.accuse(changes, cmp.Or(before, &Routes{}), w, now)
	}
	return changes
}

// followed returns the objects that a ledger keeps a record of, and the names of Moor's own Secrets, present or not.
func (w World) followed() (objects map[Ref]Object, own []string) {
	objects, own = map[Ref]Object{}, w.Own.secrets()
	for _, name := range own {
		if secret := w.Own.Secret(name); secret != nil && OfSecret(secret).role() == "" {
			objects[Ref{Secret, name}] = OfSecret(secret)
		}
	}
	for _, o := range w.Objects {
		if o.Kind == ConfigMap || o.role() != "" {
			objects[o.Ref] = o
		}
	}
	return objects, own
}

// declaredRoutes returns the routes as the records have them.
func (l *Ledger) declaredRoutes() *Routes {
	var secrets []settings.Secret
	for _, r := range l.records {
		if r.Role == "" || r.Gone {
			continue
		}
		secret := settings.Secret{Name: r.Name, Labels: map[string]string{settings.SecretTypeLabel: r.Role}, Data: map[string][]byte{}}
		for key, value := range r.Declared {
			secret.Data[key] = []byte(value)
		}
		secrets = append(secrets, secret)
	}
	return &Routes{settings.ParseRepositories(secrets), settings.ParseClusters(secrets)}
}

func (r *record) lose(now time.Time) Change {
	change := Change{Ref: r.Ref, Stamp: attribute(nil, nil, nil, now), Keys: differing(r.Prints, nil), Gone: true}
	if r.isOwn() {
		change.Effects = r.noteKeys(change.Keys, nil, true, func(string) Stamp { return change.Stamp })
	}
	*r = record{Ref: r.Ref, Stamp: change.Stamp, Gone: true, Role: r.Role, Keys: r.Keys}
	return change
}

// update takes in a new version of the object. Labels and annotations are no change, but for the one that gives a Secret its role.
func (r *record) update(o Object, now time.Time) (change Change, changed bool) {
	prints, instance, role := o.fingerprints(), o.fingerprint(nil), o.role()
	keys, managed := differing(r.Prints, prints), r.managed
	r.version, r.managed, r.fault = o.meta.ResourceVersion, o.meta.ManagedFields, ""
	var target *Target
	if role != "" {
		target, r.fault = o.ownTarget()
	}
	r.releaseWebhooks(o.data)
	if len(keys) == 0 && role == r.Role && !r.Gone {
		return change, false
	}
	change = Change{Ref: r.Ref, Stamp: attribute(keys, managed, r.managed, now), Keys: keys}
	if !r.Gone {
		change.target = target
	}
	if r.Role, r.Declared = role, nil; role != "" {
		r.Declared = o.declaration()
	} else if r.isOwn() {
		change.Effects = r.noteKeys(keys, o.data, instance != r.Instance, func(key string) Stamp {
			if stamp := attribute([]string{key}, managed, r.managed, now); stamp.By != "" {
				return stamp
			}
			// Whoever overwrites a Secret leaves a trace only on the keys that it has afterwards.
			return change.Stamp
		})
	}
	r.Stamp, r.Gone, r.Worked, r.Instance, r.Prints = change.Stamp, false, false, instance, prints
	return change, true
}

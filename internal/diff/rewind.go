package diff

import (
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/moorcd/moor/internal/manifest"
)

// Masked is an object's body beside the copy of it that may be shown, which has the same shape.
type Masked struct{ Body, Shown any }

func (m Masked) field(name string) Masked {
	body, _ := m.Body.(map[string]any)
	shown, _ := m.Shown.(map[string]any)
	if _, ok := shown[name]; !ok {
		// Its very name may be secret.
		return Masked{absent{}, absent{}}
	}
	return Masked{lookup(body, name), shown[name]}
}

func (m Masked) items() []Masked {
	body, _ := m.Body.([]any)
	shown, _ := m.Shown.([]any)
	items := make([]Masked, min(len(body), len(shown)))
	for i := range items {
		items[i] = Masked{body[i], shown[i]}
	}
	return items
}

// Differs is added to a masked live value that would otherwise look like the one in Git.
const Differs = " differs"

// Rewind returns the shown form of a desired object, with the live values in just the places that some changes name.
// So a plain comparison of the two finds what Moor found, and nothing else. The result shares parts with both.
func Rewind(want, have Masked, changes []Change) map[string]any {
	body, _ := have.Body.(map[string]any)
	at := place{owners: readOwners(body, readEntries(body, nil))}
	rewound, _ := rewinder(changes).rewind(want, have, at).(map[string]any)
	return rewound
}

type rewinder []Change

func (r rewinder) names(path string) bool {
	return slices.ContainsFunc(r, func(c Change) bool { return c.Path == path })
}

func (r rewinder) reaches(at place) bool {
	return slices.ContainsFunc(r, func(c Change) bool { return within(c.Path, at.shownPath()) })
}

func (r rewinder) rewind(want, have Masked, at place) any {
	switch {
	case !r.reaches(at):
		return want.Shown
	case r.names(at.shownPath()):
		if text, ok := have.Shown.(string); ok && text == want.Shown && !reflect.DeepEqual(have.Body, want.Body) {
			return text + Differs
		}
		return have.Shown
	}
	if wanted, live, ok := both[map[string]any](want.Shown, have.Shown); ok {
		body := map[string]any{}
		for _, name := range slices.Concat(slices.Collect(maps.Keys(wanted)), slices.Collect(maps.Keys(live))) {
			if value := r.rewind(want.field(name), have.field(name), at.field(name)); value != any(absent{}) {
				body[name] = value
			}
		}
		if len(body) == 0 && live == nil {
			return absent{}
		}
		return body
	}
	if _, _, ok := both[[]any](want.Shown, have.Shown); ok {
		return r.rewindList(want, have, at)
	}
	return have.Shown
}

func (r rewinder) rewindList(want, have Masked, at place) any {
	type pair struct {
		want, have Masked
		at         place
	}
	none := Masked{absent{}, absent{}}
	shape, reordered := at.all.listShape(), r.names(at.shownPath()+orderMark)
	var pairs []*pair
	byStep := map[string]*pair{}
	take := func(items []Masked, live bool) {
		for i, item := range items {
			position := place{path: at.path + "[" + strconv.Itoa(i) + "]"}
			step, where := position.path, position
			// Items with secret keys, or with the same key, are named by their positions.
			if !shape.atomic() && !r.reaches(position) {
				step = shape.itemStep(item.Body)
				where = place{owners: at.at(step), path: at.path + itemLabel(step)}
			}
			p := byStep[step]
			if p == nil || live && p.have.Shown != any(absent{}) || !live && p.want.Shown != any(absent{}) {
				p = &pair{none, none, where}
				byStep[step], pairs = p, append(pairs, p)
			}
			if live {
				p.have = item
			} else {
				p.want = item
			}
		}
	}
	if reordered {
		take(have.items(), true)
	}
	if take(want.items(), false); !reordered {
		take(have.items(), true)
	}
	var list []any
	for _, p := range pairs {
		if value := r.rewind(p.want, p.have, p.at); value != any(absent{}) {
			list = append(list, value)
		}
	}
	if list == nil {
		return absent{}
	}
	return list
}

// WithoutRecord returns a body with no record of client-side apply. It shares the rest.
func WithoutRecord(body map[string]any) map[string]any {
	body = shallow(body)
	metadata := shallow(body["metadata"])
	annotations := shallow(metadata["annotations"])
	delete(annotations, manifest.LastApplied)
	if metadata["annotations"] = annotations; len(annotations) == 0 {
		delete(metadata, "annotations")
	}
	body["metadata"] = metadata
	return body
}

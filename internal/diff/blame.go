package diff

import (
	"strings"
	"time"

	"github.com/moorcd/moor/internal/manifest"
)

// Author is a manager of fields in a live object.
type Author struct {
	Manager string
	// Time is when it last changed any of its fields. It may be zero.
	Time time.Time
	// Ours says that it is Moor, or what applied for Git before Moor did.
	Ours bool
}

// Blame returns, for each change, who set its live value. That is nobody for a field which is absent. Of several managers it is the latest.
func Blame(live *manifest.Live, changes []Change, predecessors []string) []Author {
	authors := make([]Author, len(changes))
	for _, e := range readEntries(live.Body(), predecessors) {
		stamp, _ := e.raw["time"].(string)
		author := Author{Manager: e.manager, Ours: e.role == applier || e.role == repairer || e.role == predecessor}
		author.Time, _ = time.Parse(time.RFC3339, stamp) // An entry may have none.
		for i, change := range changes {
			// Within one second, a stranger's value is the likelier to differ from Git.
			later := authors[i].Manager == "" || author.Time.After(authors[i].Time) || author.Time.Equal(authors[i].Time) && !author.Ours
			if change.Before != nil && later && e.fields.touches(place{}, strings.TrimSuffix(change.Path, orderMark)) {
				authors[i] = author
			}
		}
	}
	return authors
}

// orderMark ends the path of a list whose items have changed places.
const orderMark = " (order)"

func (p place) shownPath() string { return strings.TrimPrefix(p.path, ".") }

// within reports whether a change's path is outer, or lies below it.
func within(path, outer string) bool {
	rest, ok := strings.CutPrefix(path, outer)
	return ok && (outer == "" || rest == "" || rest == orderMark || rest[0] == '.' || rest[0] == '[')
}

// touches reports whether a set, which stands at a place, holds a path, a part of it, or a whole that it is part of.
func (f fields) touches(at place, path string) bool {
	switch here := at.shownPath(); {
	case !within(path, here):
		return false
	case here == path || f.leaf() && here != "" && !strings.HasSuffix(here, "]") || f.leaf() && strings.HasSuffix(here, `"]`):
		return true
	}
	for step, child := range f {
		if name, ok := strings.CutPrefix(step, "f:"); ok && child.touches(at.field(name), path) ||
			!ok && len(step) > 2 && child.touches(place{path: at.path + itemLabel(step)}, path) {
			return true
		}
	}
	return false
}

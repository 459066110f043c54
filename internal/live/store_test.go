package live

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/internal/manifest"
)

// Each step is "verb resourceVersion UID owner", about one object. The store starts from an empty list at version 1.
func TestAnswersAndEventsInAnyOrder(t *testing.T) {
	for name, c := range map[string]struct{ steps, want string }{
		"an answer overtakes the watch":          {"record 3 u a, event 2 u a", "3"},
		"the watch overtakes an answer":          {"event 2 u a, event 3 u a, record 2 u a", "3"},
		"an answer comes after the deletion":     {"event 2 u a, deleted 3 u a, record 2 u a", ""},
		"an answer comes after the mark is gone": {"event 2 u a, event 3 u -, record 2 u a", ""},
		"an object is adopted":                   {"event 2 u -, record 3 u a", "3"},
		"the old object's deletion comes late":   {"event 2 u a, record 4 v a, deleted 3 u a", "4"},
		"a deletion is agreed":                   {"event 2 u a, deleting 2 u a", "2 deleting"},
		"a former object's deletion is agreed":   {"event 4 v a, deleting 2 u a", "4"},
		"a list began before a write":            {"record 5 u a, emptyList 4 - -", "5"},
		"a list began after a missed deletion":   {"event 2 u a, emptyList 4 - -", ""},
		"the cluster was restored":               {"event 9 u a, emptyList 4 - -", ""},
	} {
		s := newStore(func(string) {})
		s.replace(nil, "1")
		for step := range strings.SplitSeq(c.steps, ", ") {
			words := strings.Fields(step)
			object := &manifest.Live{Key: manifest.Key{Name: "x"}, ResourceVersion: words[1], UID: types.UID(words[2]), Owner: strings.Trim(words[3], "-")}
			switch words[0] {
			case "record":
				s.record(object)
			case "deleting":
				s.markDeleting(object)
			case "emptyList":
				s.replace(emptyList(), object.ResourceVersion)
			default:
				s.observe(object, words[0] == "deleted")
			}
		}
		got := ""
		objects, _, err := s.objectsFor("a", "a")
		for _, object := range objects {
			if got += object.ResourceVersion; object.Deleting {
				got += " deleting"
			}
		}
		if got != c.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func emptyList() map[name]*manifest.Live { return map[name]*manifest.Live{} }

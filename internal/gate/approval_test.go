package gate

import (
	"strings"
	"testing"
	"time"

	"github.com/moorcd/moor/api/moor"
)

func TestApprove(t *testing.T) {
	start := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	at := func(seconds int) string { return start.Add(time.Duration(seconds) * time.Second).Format(time.RFC3339) }
	type look struct {
		now, deletions int
		annotation     string
		approved       int
		remark         string
	}
	for name, looks := range map[string][]look{
		"given after the list":     {{0, 2, "", 0, ""}, {9, 2, at(8), 2, ""}, {20, 1, at(8), 2, ""}},
		"given in the same second": {{0, 1, "", 0, ""}, {0, 1, at(0), 1, ""}},
		"in another time zone":     {{0, 1, "", 0, ""}, {9, 1, "2030-01-01T14:00:05+02:00", 1, ""}},
		"by a clock a bit ahead":   {{0, 1, "", 0, ""}, {1, 1, at(4), 1, ""}},
		"there before the list":    {{0, 1, at(0), 0, "before"}, {9, 1, at(0), 0, "before"}, {9, 1, at(9), 1, ""}},
		"dated before the list":    {{0, 1, "", 0, ""}, {9, 1, at(-1), 0, "before"}},
		"a deletion is added":      {{0, 1, "", 0, ""}, {5, 1, at(5), 1, ""}, {5, 2, at(5), 0, "before"}, {9, 2, at(5), 0, "before"}, {9, 2, at(9), 2, ""}},
		"a future time never ripens": {
			{0, 1, "", 0, ""}, {1, 1, at(60), 0, "future"}, {99, 1, at(60), 0, "ahead of its time"}, {99, 1, at(99), 1, ""},
		},
		"a future time set in advance": {{0, 1, at(60), 0, "future"}, {99, 1, at(60), 0, "ahead of its time"}},
		"no time":                      {{0, 1, "", 0, ""}, {1, 1, "true", 0, "RFC 3339"}},
	} {
		var hold *moor.DeletionHold
		for i, l := range looks {
			now, guarded := start.Add(time.Duration(l.now)*time.Second+300*time.Millisecond), pruning(extras(l.deletions)...).Steps
			a := Approve(hold, guarded, l.annotation, now)
			if len(a.Approved) != l.approved || !strings.Contains(a.Remark, l.remark) || (a.Remark == "") != (l.remark == "") {
				t.Errorf("%s, look %d: %d approved with remark %q; want %d and %q", name, i, len(a.Approved), a.Remark, l.approved, l.remark)
			}
			if hold = a.Hold; Approve(hold, guarded, l.annotation, now).Hold != hold {
				t.Errorf("%s, look %d: the record would be written again and again", name, i)
			}
		}
	}
}

package notify

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestLedger(t *testing.T) {
	// +K and -K are a look at which K holds or does not. sent and failed settle the oldest message on its way.
	for _, test := range []struct{ name, annotation, steps, due, record string }{
		{"once while it holds", "", "+a +a sent +a", "a", `{"a":7}`},
		{"what Argo CD has sent", `{"a":1,"other":2}`, "+a", "", `{"a":1,"other":2}`},
		{"again after it has ended", `{"a":1}`, "-a +a sent", "a", `{"a":7}`},
		{"once for each value", "", "+1:a sent -a +1:a +2:a sent", "1:a 2:a", `{"1:a":7,"2:a":7}`},
		{"a short state", "", "+a -a sent", "a", ""},
		{"a short state with oncePer", "", "+1:a -a sent +1:a", "1:a", `{"1:a":7}`},
		{"twice before the first is sent", "", "+a -a +a sent +a sent", "a a", `{"a":7}`},
		{"given up", "", "+a failed +a +a", "a", ""},
		{"given up and mended", "", "+a failed edit +a sent", "a a", `{"a":7}`},
		{"given up and back", "", "+a failed -a +a", "a a", ""},
		{"a record that is not JSON", `{"a":1,"b":"x"}`, "+a sent", "a", `{"a":7}`},
	} {
		var l Ledger
		var waiting []*Due
		var all []string
		config := &Config{}
		l.Load(test.annotation)
		for step := range strings.FieldsSeq(test.steps) {
			before, changed := l.Record(), false
			switch step {
			case "edit":
				config = &Config{}
			case "sent":
				changed, waiting = l.Sent(waiting[0], time.Unix(7, 0)), waiting[1:]
			case "failed":
				l.GaveUp(waiting[0], config)
				waiting = waiting[1:]
			default:
				var due []*Due
				due, changed = l.Take(config, []Finding{{Key: step[1:], Holds: step[0] == '+'}})
				for _, d := range due {
					waiting, all = append(waiting, d), append(all, d.Key)
				}
			}
			if changed != (l.Record() != before) {
				t.Errorf("%s: %s reports a change: %t", test.name, step, changed)
			}
		}
		if strings.Join(all, " ") != test.due || l.Record() != test.record {
			t.Errorf("%s: due %q, record %s", test.name, all, l.Record())
		}
	}
}

func TestALongRecordKeepsWhatStillHolds(t *testing.T) {
	var l Ledger
	sent := 0
	for i := range 3 * maxRecord {
		due, _ := l.Take(&Config{}, []Finding{{Key: "created", Holds: true}, {Key: fmt.Sprint(i, ":deployed"), Holds: true}})
		for _, d := range due {
			l.Sent(d, time.Unix(int64(i), 0))
			sent++
		}
	}
	if sent != 3*maxRecord+1 || len(l.sent) != maxRecord || !l.Settled() {
		t.Errorf("%d were sent, and %d are kept", sent, len(l.sent))
	}
}

package live

import (
	"strings"
	"testing"
	"time"
)

// Each audit is "held stored listVersion revision", a second after the last. The object in the cache has come as far as its version.
func TestWhatAuditsFind(t *testing.T) {
	const calm = "5 5 10 10, 5 5 11 12, "
	for name, c := range map[string]struct{ audits, want string }{
		"all is well":                           {calm + "5 5 13 13", ""},
		"the watch is a little behind":          {calm + "5 13 13 13, 5 13 13 13, 13 14 14 14, 14 15 15 15", ""},
		"the watch is silent":                   {calm + "5 13 13 13, 5 14 14 14, 5 14 14 14", "not reported"},
		"it has kept a deletion back":           {calm + "5 - 13 13, 5 - 14 14, 5 - 14 14", "not reported"},
		"a restore with a bump":                 {calm + "5 3 900 900", "as it was"},
		"one without":                           {calm + "5 5 7 7", "gone back"},
		"one without, and no right to Events":   {"5 5 10 -, 5 - 4 -", "gone back"},
		"the API server has run on":             {calm + "5 5 12 7, 5 5 12 8", "stale"},
		"and one read has failed":               {calm + "5 5 12 -, 5 5 12 7", "stale"},
		"it is restarted":                       {calm + "5 5 12 7, 5 5 8 8", "agree with etcd again"},
		"Events have an etcd of their own":      {"5 5 90 10, 5 5 91 11, 5 5 92 12", ""},
		"which is emptied":                      {"5 5 90 10, 5 5 91 11, 5 5 92 1", "gone back"},
		"after which nothing is stale":          {"5 5 90 10, 5 5 91 11, 5 5 92 1, 5 5 93 2", ""},
		"or whose revision the other overtakes": {calm + "5 5 20 13", ""},
	} {
		var l ledger
		var got string
		for i, audit := range strings.Split(c.audits, ", ") {
			words := strings.Split(strings.ReplaceAll(audit, "-", ""), " ")
			e := evidence{
				sample:      &sample{held: stamp{"u", words[0]}, furthest: words[0], watched: true},
				listVersion: words[2], revision: words[3], at: time.Unix(int64(i), 0),
			}
			if words[1] != "" {
				e.stored = stamp{"u", words[1]}
			}
			if got = l.enter(e, 2*time.Second); l.stale {
				got = "stale"
			}
		}
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

package recovery

import (
	"strings"
	"testing"
	"time"

	"github.com/moorcd/moor/internal/guard"
)

func TestWarnings(t *testing.T) {
	now := time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		anchor *guard.Anchor
		want   string
	}{
		"all is well": {&guard.Anchor{At: now.Add(-20 * time.Second)}, ""},
		"no anchor":   {nil, "no witness"},
		"no witness":  {&guard.Anchor{At: now, Leader: guard.Leader{BlindUntil: now}}, "cannot be proved"},
		"no leader":   {&guard.Anchor{At: now.Add(-time.Hour)}, "since 2027-03-01T08:00:00Z"},
	} {
		if got := strings.Join(warnings(c.anchor, now), "\n"); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: the warnings are %q, want %q", name, got, c.want)
		}
	}
}

package enrol

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/link"
)

func TestStatusFollowsPresence(t *testing.T) {
	minute := func(n int) time.Time { return time.Date(2026, 1, 1, 0, n, 0, 0, time.UTC) }
	const began, noted, heard, now = 1, 2, 3, 4
	for name, c := range map[string]struct {
		state moor.AgentState
		// live is what this term has seen. Without a LastSeen, the stored one counts.
		live  link.Presence
		want  moor.AgentState
		since int
	}{
		"nothing is known yet":          {moor.AgentConnected, link.Presence{}, moor.AgentConnected, began},
		"it stays":                      {moor.AgentConnected, link.Presence{Known: true, Connected: true, LastSeen: minute(heard)}, moor.AgentConnected, began},
		"it comes back":                 {moor.AgentDisconnected, link.Presence{Known: true, Connected: true}, moor.AgentConnected, now},
		"it falls silent":               {moor.AgentConnected, link.Presence{Known: true, LastSeen: minute(heard)}, moor.AgentDisconnected, heard},
		"it went while the hub was off": {moor.AgentConnected, link.Presence{Known: true}, moor.AgentDisconnected, noted},
		"it had gone before that":       {moor.AgentDisconnected, link.Presence{Known: true}, moor.AgentDisconnected, began},
		"it is revoked meanwhile":       {moor.AgentRevoked, link.Presence{Known: true, Connected: true}, moor.AgentRevoked, began},
	} {
		agent := &moor.Agent{Status: moor.AgentStatus{State: c.state, Since: &metav1.Time{Time: minute(began)}, Key: &moor.AgentKey{Public: []byte("key")}}}
		if c.live.LastSeen.IsZero() {
			c.live.LastSeen = memberOf(agent, minute(noted)).LastSeen
		}
		if got := present(agent.Status, c.live, minute(now)); got.State != c.want || !got.Since.Time.Equal(minute(c.since)) {
			t.Errorf("%s: got %s since %s", name, got.State, got.Since)
		}
	}
	if got := present(moor.AgentStatus{}, link.Presence{Known: true}, minute(now)); got.State != moor.AgentPending || got.Since != nil {
		t.Errorf("an agent that was never heard is %s since %s", got.State, got.Since)
	}
}

package hub

import (
	"testing"
	"time"

	"github.com/moorcd/moor/internal/fleet/wire"
)

func TestAnAgentThatStopsReportingTurnsMute(t *testing.T) {
	s := newScene(t)
	p, all := &peer{reported: s.now}, &wire.Report{Apps: []wire.AppReport{s.reported}}
	p.take(all, "1", assignedByUID)
	after := func(silence time.Duration) {
		s.now = p.reported.Add(silence)
		p.expire(s.now)
		s.touch, s.entry = p.touch(s.now), p.entries["web"]
		s.settle()
	}
	after(reportLife - time.Second)
	s.shows("Synced/Healthy", "conditions=0")
	after(reportLife)
	s.shows("Unknown/Unknown", "is connected, and does not report")
	if _, known := p.take(&wire.Report{Base: "1"}, "2", assignedByUID); known {
		t.Error("a report builds on those that have expired")
	}
	p.take(all, "3", assignedByUID)
	p.reported = s.now
	after(0)
	s.shows("Synced/Healthy", "conditions=0")
}

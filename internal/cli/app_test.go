package cli

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestPauseFlags(t *testing.T) {
	now := time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
	for until, want := range map[string]string{
		"": "<nil>", "90m": "10:30:00", "2026-03-02T12:00:00+01:00": "11:00:00",
		"2d": "neither a length", "2026-03-03": "neither a length", "-1h": "not in the future", "2026-03-01T00:00:00Z": "not in the future",
	} {
		pause, err := newPause("incident", until, now)
		got := fmt.Sprint(err)
		if err == nil && pause.Until != nil {
			got = pause.Until.UTC().String()
		}
		if !strings.Contains(got, want) {
			t.Errorf("--until %q: got %s, want %s", until, got, want)
		}
	}
	if _, err := newPause(" ", "", now); err == nil {
		t.Error("a pause with no reason was accepted")
	}
}

package checkup

import (
	"fmt"
	"time"
)

const (
	// skewNoticed is what an approval's time may be in the future, and skewHarmful breaks tokens and moves sync windows.
	skewNoticed = 5 * time.Second
	skewHarmful = time.Minute
	// doubt is more than a reading can be wrong by. A finding outlasts its cause by as much, so that it does not come and go.
	doubt = 2 * time.Second
)

// reading is another machine's time at a moment of this one's.
type reading struct{ theirs, at time.Time }

// ahead follows a change of this machine's clock, since it goes by the monotonic time since the reading.
func (r reading) ahead(now time.Time) time.Duration {
	if r.at.IsZero() {
		return 0
	}
	return now.Round(0).Sub(r.theirs.Add(now.Sub(r.at)))
}

// judgeClock names no exact figure, which would differ each time.
func judgeClock(ahead time.Duration, whose string, before Finding) Finding {
	over := func(limit time.Duration, was bool) bool {
		return ahead.Abs() > limit+doubt || was && ahead.Abs() > limit
	}
	direction := "ahead of"
	if ahead < 0 {
		direction = "behind"
	}
	say := func(amount string) (cause, remedy string) {
		return fmt.Sprintf("the agent's clock is over %s %s %s; approvals, pauses and sync windows depend on the time", amount, direction, whose),
			"Turn on time synchronisation on the machine whose clock is wrong: timedatectl set-ntp true"
	}
	switch {
	case over(skewHarmful, before.gravity() >= failing):
		return Fail(say("a minute"))
	case over(skewNoticed, before.gravity() >= warning):
		return Warn(say("5 seconds"))
	}
	return Pass()
}

package gate

import (
	"errors"
	"fmt"
	"strings"
	"time"
	// A small image has no list of time zones.
	_ "time/tzdata"

	"github.com/robfig/cron/v3"
)

// Period is a stretch of time that recurs.
type Period struct {
	schedule cron.Schedule
	length   time.Duration
	zone     *time.Location
}

// ParsePeriod reads the cron schedule of a period's beginnings, its length and its time zone, which is UTC if empty.
func ParsePeriod(schedule, duration, timeZone string) (p Period, err error) {
	if p.length, err = time.ParseDuration(duration); err != nil || p.length <= 0 {
		return p, fmt.Errorf("duration %q is not a length of time such as 30m or 8h", duration)
	}
	if p.zone, err = time.LoadLocation(timeZone); err != nil {
		return p, fmt.Errorf("timeZone %q is not a name such as Europe/Berlin", timeZone)
	}
	// The parser panics on a time zone that nothing follows.
	if err = errors.New("it needs five fields"); strings.Contains(schedule, " ") {
		p.schedule, err = cron.NewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow).Parse(schedule)
	}
	if err != nil {
		return p, fmt.Errorf("schedule %q: %w", schedule, err)
	}
	return p, nil
}

// At reports whether a time is in the period, and when that may next change. A schedule may have no next time.
func (p Period) At(t time.Time) (active bool, change time.Time) {
	start := p.schedule.Next(t.Add(-p.length).In(p.zone))
	if start.IsZero() || start.After(t) {
		return false, start
	}
	return true, start.Add(p.length)
}

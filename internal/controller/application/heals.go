package application

import (
	"maps"
	"time"

	"github.com/moorcd/moor/internal/manifest"
)

const (
	firstHealDelay = 2 * time.Second
	lastHealDelay  = 5 * time.Minute
	// quietTime is how long an object must stay in sync for its next heal to be immediate again.
	quietTime = time.Minute
)

// heals backs off self-heal for each object, so that a fight over one slows the healing of no other.
type heals map[manifest.Key]*heal

type heal struct {
	// last is when the object was last healed, and delay how long the next heal waits after that.
	last  time.Time
	delay time.Duration
	// drifted says that the object has drifted again since, before its quiet time was up.
	drifted bool
}

func (h heals) observe(drifted []manifest.Key, now time.Time) {
	if len(h) == 0 {
		return
	}
	current := make(map[manifest.Key]bool, len(drifted))
	for _, key := range drifted {
		current[key] = true
	}
	maps.DeleteFunc(h, func(key manifest.Key, entry *heal) bool {
		entry.drifted = current[key] && (entry.drifted || now.Sub(entry.last) < quietTime)
		return !entry.drifted && now.Sub(entry.last) >= quietTime
	})
}

// take returns the objects to heal now, and how long the next of the others must wait.
func (h *heals) take(drifted []manifest.Key, now time.Time) (due []manifest.Key, wait time.Duration) {
	if *h == nil {
		*h = heals{}
	}
	for _, key := range drifted {
		entry := (*h)[key]
		switch {
		case entry == nil:
			(*h)[key] = &heal{last: now, delay: firstHealDelay}
		case now.Sub(entry.last) >= entry.delay:
			*entry = heal{last: now, delay: min(3*entry.delay, lastHealDelay)}
		default:
			if left := entry.delay - now.Sub(entry.last); wait == 0 || left < wait {
				wait = left
			}
			continue
		}
		due = append(due, key)
	}
	return due, wait
}

func (h heals) clone() heals {
	if h == nil {
		return nil
	}
	clone := make(heals, len(h))
	for key, entry := range h {
		clone[key] = new(*entry)
	}
	return clone
}

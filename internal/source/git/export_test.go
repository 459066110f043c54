package git

import "time"

// SetClock must come before the first use.
func (s *Stores) SetClock(now func() time.Time) { s.clock = now }

// Tidy does what is otherwise done every hour.
func (s *Stores) Tidy() error { return s.tidy() }

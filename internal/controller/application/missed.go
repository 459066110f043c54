package application

import (
	"time"

	"github.com/moorcd/moor/internal/controller/fair"
)

// Missed polls now, since some webhooks may not have arrived.
func (c *Controller) Missed() {
	c.polled.Store(new(time.Now()))
	c.wakeAll(fair.Routine, nil)
}

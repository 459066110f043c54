package gate

import (
	"time"

	"github.com/moorcd/moor/api/argo"
)

// List returns the windows that concern the app, and those of them that are active at a time.
func (ws Windows) List(now time.Time) (assigned, active []*argo.SyncWindow) {
	for _, w := range ws.list {
		assigned = append(assigned, w.SyncWindow)
		if is, _ := w.At(now); is {
			active = append(active, w.SyncWindow)
		}
	}
	return assigned, active
}

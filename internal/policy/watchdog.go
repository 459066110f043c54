package policy

import (
	"runtime/metrics"
	"sync/atomic"
)

// mostGrowth is how much the live heap may grow during one query.
const mostGrowth = 256 << 20

// watchdog stops a query when it is told to, or when memory grows too much. The library asks it before each expression.
// The heap is the whole process's, as Go knows no other, but a sound query is over long before other work adds that much.
type watchdog struct {
	stopped atomic.Bool
	asked   int
	start   uint64
}

func (w *watchdog) Cancel() { w.stopped.Store(true) }

func (w *watchdog) Cancelled() bool {
	const every = 64
	if w.asked++; w.asked%every == 0 {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		switch live := sample[0].Value.Uint64(); {
		case w.asked == every || live < w.start:
			w.start = live
		case live > w.start+mostGrowth:
			w.Cancel()
		}
	}
	return w.stopped.Load()
}

// Package worker has what long-running loops share: they outlive a panic, back off, and wait no longer than their context lasts.
package worker

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"
)

// Recover turns a panic into an error that has the stack. It must itself be deferred.
func Recover(err *error) {
	if fault := recover(); fault != nil {
		*err = fmt.Errorf("panic: %v\n%s", fault, debug.Stack())
	}
}

// Backoff doubles first n times, up to a limit. A negative n counts as 0.
func Backoff(first time.Duration, n int, limit time.Duration) time.Duration {
	return min(first<<min(max(n, 0), 20), limit)
}

// Pause waits, and reports whether ctx is still alive afterwards.
func Pause(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-ctx.Done():
		return false
	case <-timer.C:
		return true
	}
}

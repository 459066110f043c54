package application

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/words"
)

// defaultRetries is the limit of an automatic sync whose policy has no retry block.
const defaultRetries = 5

// minRetryDelay keeps endless retries with no backoff from spinning.
const minRetryDelay = time.Second

// retryDelay returns the wait before the n-th retry, counting from 1.
func retryDelay(retry argo.RetryStrategy, n int64) (time.Duration, error) {
	first, limit, factor := 5*time.Second, 3*time.Minute, 2.0
	if b := retry.Backoff; b != nil {
		var err error
		if first, err = parseDuration(b.Duration, first); err != nil {
			return 0, fmt.Errorf("retry.backoff.duration: %w", err)
		}
		if limit, err = parseDuration(b.MaxDuration, limit); err != nil {
			return 0, fmt.Errorf("retry.backoff.maxDuration: %w", err)
		}
		if b.Factor != nil {
			factor = float64(max(*b.Factor, 1))
		}
	}
	if limit == 0 {
		limit = 24 * time.Hour
	}
	return time.Duration(min(float64(first)*math.Pow(factor, float64(min(n-1, 64))), float64(limit))), nil
}

// parseDuration reads a duration, or a bare number of seconds.
func parseDuration(text string, fallback time.Duration) (time.Duration, error) {
	if text == "" {
		return fallback, nil
	}
	written := text
	if _, err := strconv.Atoi(text); err == nil {
		text += "s"
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return 0, fmt.Errorf("%q is not a duration such as 30s or 2m", written)
	}
	return d, nil
}

// fail ends an attempt, and the operation unless it may be retried.
func (r *run) fail(phase argo.OperationPhase, message string) {
	state := r.app.Status.OperationState
	retry := state.Operation.Retry
	delay, err := retryDelay(retry, state.RetryCount+1)
	switch {
	case err != nil:
		r.finish(phase, fmt.Sprintf("%s (not retried: operation.%v)", message, err))
	case retry.Limit < 0 || state.RetryCount < retry.Limit:
		state.RetryCount++
		state.FinishedAt = stampOf(time.Now())
		state.Message = fmt.Sprintf("%s. Retrying attempt #%d at %s", words.Shorten(message, maxMessage), state.RetryCount,
			state.FinishedAt.Add(delay).UTC().Format(time.RFC3339))
		r.again(max(time.Until(state.FinishedAt.Add(delay)), minRetryDelay))
	case state.RetryCount > 0:
		r.finish(phase, fmt.Sprintf("%s (retried %d times)", words.Shorten(message, maxMessage-32), state.RetryCount))
	default:
		r.finish(phase, message)
	}
}

// retryDue begins the next attempt if its time has come.
func (r *run) retryDue() bool {
	state := r.app.Status.OperationState
	// The strategy was read when the retry was scheduled.
	delay, _ := retryDelay(state.Operation.Retry, state.RetryCount)
	if left := time.Until(state.FinishedAt.Add(max(delay, minRetryDelay))); left > 0 {
		r.again(left)
		return false
	}
	state.FinishedAt = nil
	if result := state.SyncResult; result != nil && state.Operation.Retry.Refresh {
		state.SyncResult = &argo.SyncOperationResult{ManagedNamespaceMetadata: result.ManagedNamespaceMetadata}
	} else if result != nil {
		result.Resources = nil
	}
	if r.pass != nil && manifest.PinnedRevisions(state) == nil {
		r.pass.FetchedSince = time.Now()
	}
	return true
}

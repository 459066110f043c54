package application

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/moorcd/moor/api/argo"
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

package notification

import (
	"errors"
	"testing"
	"time"

	"github.com/moorcd/moor/internal/notify/deliver"
)

func TestRetries(t *testing.T) {
	passing := errors.New("refused")
	for name, c := range map[string]struct {
		err      error
		failures int
		age      time.Duration
		// want is 0 for giving up.
		want time.Duration
	}{
		"at first":           {passing, 1, 0, time.Second},
		"doubling":           {passing, 4, 7 * time.Second, 8 * time.Second},
		"at most":            {passing, 99, 50 * time.Minute, 5 * time.Minute},
		"after an hour":      {passing, 19, 56 * time.Minute, 0},
		"as the service has": {&deliver.Failure{Err: passing, After: time.Minute}, 1, 0, time.Minute},
		"final":              {deliver.Finalf("no such channel"), 1, 0, 0},
	} {
		if delay, again := retryDelay(c.err, c.failures, c.age); again != (c.want > 0) || again && delay != c.want {
			t.Errorf("%s: %s, %t", name, delay, again)
		}
	}
}

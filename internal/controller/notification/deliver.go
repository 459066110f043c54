package notification

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/moorcd/moor/internal/fence"
	"github.com/moorcd/moor/internal/notify"
	"github.com/moorcd/moor/internal/notify/deliver"
	"github.com/moorcd/moor/internal/worker"
)

const (
	// slotsPerService is how many attempts one service gets at a time. No other waits for them.
	slotsPerService = 8
	// AttemptTime is how long a service may take over one message.
	AttemptTime = 30 * time.Second

	firstDelay, longestDelay = time.Second, 5 * time.Minute
	// retryTime is how long after it became due a message is still tried again.
	retryTime = time.Hour
)

var (
	errNoAnswer = fmt.Errorf("no answer within %s", AttemptTime)
	errFault    = &deliver.Failure{Err: errors.New("it met a fault in Moor; the log has the details"), Final: true}
)

// errand is one message to deliver.
type errand struct {
	notify.Subscription
	since time.Time
	// compose is called for each attempt, with the configuration of the moment.
	compose func(context.Context, *notify.Config) (deliver.Message, error)
	// warn is told of the first failure and of the last.
	warn func(message string)
}

// deliver makes attempts until one succeeds, the message is given up or ctx ends. An attempt that has begun ends only
// with attempts. It returns the configuration of the last.
func (c *Controller) deliver(ctx, attempts context.Context, e errand) (*notify.Config, error) {
	for failures := 1; ; failures++ {
		config, err := c.attempt(ctx, attempts, e)
		if err == nil || ctx.Err() != nil {
			return config, err
		}
		what := config.Redact(e.Trigger + " to " + e.To.String())
		delay, again := retryDelay(err, failures, time.Since(e.since))
		if !again {
			e.warn(fmt.Sprintf("%s was given up: %v", what, err))
			return config, err
		} else if failures == 1 {
			e.warn(fmt.Sprintf("%s failed, and will be tried again: %v", what, err))
		}
		// A new configuration may have mended it.
		for until := time.Now().Add(delay + rand.N(delay/4)); time.Now().Before(until) && ctx.Err() == nil && c.world.Config() == config; {
			worker.Pause(ctx, min(time.Until(until), 5*time.Second))
		}
	}
}

// retryDelay says whether and when to try again, after some failures and some time.
func retryDelay(err error, failures int, age time.Duration) (delay time.Duration, again bool) {
	failure, _ := errors.AsType[*deliver.Failure](err)
	failure = cmp.Or(failure, &deliver.Failure{})
	delay = max(min(firstDelay<<min(failures-1, 20), longestDelay), failure.After)
	return delay, !failure.Final && age+delay <= retryTime
}

func (c *Controller) attempt(ctx, attempts context.Context, e errand) (config *notify.Config, err error) {
	stored, _ := c.slots.LoadOrStore(e.To.Service, make(chan struct{}, slotsPerService))
	slots := stored.(chan struct{})
	select {
	case <-ctx.Done():
	case slots <- struct{}{}:
		defer func() { <-slots }()
	}
	if config = c.world.Config(); ctx.Err() != nil {
		return config, ctx.Err()
	}
	finished := false
	defer func() {
		if !finished {
			err = errFault
		}
	}()
	defer c.contain()
	message, failure := e.compose(attempts, config)
	if failure == nil {
		failure = fence.Pass(attempts)
	}
	if failure == nil {
		limited, cancel := context.WithTimeoutCause(attempts, AttemptTime, errNoAnswer)
		defer cancel()
		failure = config.Send(limited, e.To, message)
	}
	if c.Observe != nil {
		c.Observe(e.Trigger, e.To.Service, failure == nil)
	}
	finished = true
	return config, failure
}

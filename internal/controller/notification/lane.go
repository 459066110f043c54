package notification

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/moorcd/moor/internal/notify"
	"github.com/moorcd/moor/internal/notify/deliver"
)

// maxLane is how many messages may wait behind one that is being sent.
const maxLane = 32

// lane holds the messages of one app for one destination. They go in order: "running" after "succeeded" would be a lie.
type lane struct{ waiting []letter }

type letter struct {
	due *notify.Due
	// subject is the app as it was when the message became due.
	subject notify.Subject
	since   time.Time
}

var errRivalled = &deliver.Failure{Err: errors.New("the notifications controller of Argo CD has started, and has taken over"), Final: true}

// post puts a message in its lane. The caller holds mu.
func (t *term) post(a *tracked, due *notify.Due, subject notify.Subject) {
	l := a.lanes[due.To]
	if l == nil {
		if l = (&lane{}); a.lanes == nil {
			a.lanes = map[notify.Destination]*lane{}
		}
		a.lanes[due.To] = l
		t.group.Go(func() { t.drain(a, due.To, l) })
	}
	if len(l.waiting) == maxLane {
		config, dropped := t.world.Config(), l.waiting[0].due
		a.ledger.GaveUp(dropped, config)
		t.warn(subject.App, reasonFailed, config.Redact(fmt.Sprintf("%s to %s was given up: %d newer messages wait", dropped.Trigger, dropped.To, maxLane)))
		l.waiting = slices.Delete(l.waiting, 0, 1)
	}
	l.waiting = append(l.waiting, letter{due, subject, time.Now()})
}

// drain sends until the lane is empty, and then closes it.
func (t *term) drain(a *tracked, to notify.Destination, l *lane) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for len(l.waiting) > 0 && t.ctx.Err() == nil {
		next := l.waiting[0]
		l.waiting = slices.Delete(l.waiting, 0, 1)
		t.mu.Unlock()
		config, err := t.send(next)
		t.mu.Lock()
		if err == nil {
			a.unrecorded = a.ledger.Sent(next.due, time.Now()) || a.unrecorded
		} else {
			a.ledger.GaveUp(next.due, config)
			// The configuration may have been mended during the last attempt.
			a.add(a.latest)
		}
		t.queue.Add(next.subject.App.UID)
	}
	delete(a.lanes, to)
}

// send returns the configuration of the last attempt.
func (t *term) send(l letter) (*notify.Config, error) {
	config, err := t.deliver(t.ctx, t.lingering, errand{
		Subscription: l.due.Subscription, since: l.since,
		compose: func(ctx context.Context, config *notify.Config) (deliver.Message, error) {
			if t.rivalled.Load() {
				return deliver.Message{}, errRivalled
			}
			return config.Compose(ctx, l.subject, l.due.Finding)
		},
		warn: func(message string) { t.warn(l.subject.App, reasonFailed, message) },
	})
	if errors.Is(err, errRivalled) {
		// No configuration is at fault, so it is due again if Argo CD leaves without having sent it.
		config = &notify.Config{}
	}
	return config, err
}

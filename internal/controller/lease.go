// Package controller holds what all controllers share: the Lease that makes one process the leader.
package controller

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"

	"github.com/moorcd/moor/internal/fence"
)

// LeaseName is the Lease in the control namespace.
const LeaseName = "moor"

const (
	// leaseDuration is how long after it has seen a renewal a standby takes over.
	leaseDuration = 15 * time.Second
	renewPeriod   = 2 * time.Second
	// attemptTime is how long a request for the Lease may take, with its waits for Retry-After.
	attemptTime = 5 * time.Second
	retryPause  = 500 * time.Millisecond
	// silence is how long a standby trusts a watch that reports no renewal.
	silence = 2 * renewPeriod
	// drainTime is how long a leader that is shutting down keeps the Lease for work that has not ended.
	drainTime = 1500 * time.Millisecond
)

// termLimits leave a request that has just passed the fence nine seconds to arrive.
var termLimits = fence.Limits{Hold: 6 * time.Second, Lapse: 12 * time.Second}

var errTaken = errors.New("it is no longer this replica's")

// Lead calls lead for each term in which this process holds the Lease. A term that
// is lost, as when the API server is away, ends lead's context, and the process
// stands again. When ctx ends it gives the Lease up, waits for lead and returns nil.
//
// client-go's elector would do neither of two things: watch the Lease, and say when the last renewal was sent.
func Lead(ctx context.Context, config *rest.Config, namespace, identity string, board *Board, log *slog.Logger, lead func(context.Context)) error {
	watcher, err := newLeases(config, namespace)
	if err != nil {
		return err
	}
	e := &election{watcher: watcher, identity: identity, board: board, log: log.With("lease", namespace+"/"+LeaseName)}
	if e.client, err = newLeases(apart(config), namespace); err != nil {
		return err
	}
	for e.campaign(ctx) {
		e.serve(ctx, lead)
	}
	return nil
}

// election is one replica's part in choosing the leader. One goroutine uses it at a time.
type election struct {
	// client has a connection to itself, so that no renewal waits behind the requests of a sync.
	client, watcher leases
	identity        string
	board           *Board
	log             *slog.Logger

	// lease is the last version seen, or nil if there is none.
	lease *coordinationv1.Lease
	// holder has the Lease until expiry, by this process's clock. Clocks of two replicas are never compared.
	holder string
	expiry time.Time
	// renewed is when the last successful write was sent.
	renewed time.Time
}

// see takes in a version of the Lease. To delete it frees nothing, since its holder may be at work.
func (e *election) see(lease *coordinationv1.Lease, now time.Time) {
	last := e.lease
	e.board.seen.Store(lease)
	if e.lease = lease; lease == nil {
		return
	}
	holder := ptr.Deref(lease.Spec.HolderIdentity, "")
	if last == nil || holder != e.holder || !last.Spec.RenewTime.Equal(lease.Spec.RenewTime) {
		e.expiry = now.Add(time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0)) * time.Second)
	}
	if holder != e.holder && holder != "" {
		e.log.Info("the leader has changed", "leader", holder, "self", holder == e.identity)
	}
	e.holder = holder
}

// wait returns how long the Lease is still someone else's.
func (e *election) wait(now time.Time) time.Duration {
	if e.holder == "" || e.holder == e.identity {
		return 0
	}
	return max(e.expiry.Sub(now), 0)
}

// campaign returns true once this process holds the Lease, and false when ctx ends. While
// the leader renews, it makes no request but its watch.
func (e *election) campaign(ctx context.Context) bool {
	var group sync.WaitGroup
	defer group.Wait()
	watching, stop := context.WithCancel(ctx)
	defer stop()
	news := make(chan *coordinationv1.Lease)
	group.Go(func() {
		e.watcher.follow(watching, LeaseName, func(lease *coordinationv1.Lease, _ bool) {
			select {
			case news <- lease:
			case <-watching.Done():
			}
		})
	})
	for next, failing := time.Duration(0), false; ctx.Err() == nil; {
		var err error
		select {
		case <-ctx.Done():
			return false
		case lease := <-news:
			e.see(lease, time.Now())
		case <-time.After(next):
			err = e.read(ctx)
		}
		if next = min(e.wait(time.Now()), silence); err == nil && next == 0 {
			// Were this cut short, nobody would know to give the Lease up.
			if err = e.write(context.WithoutCancel(ctx), e.identity); err == nil {
				return true
			}
		}
		failed := err != nil && !outrun(err) && ctx.Err() == nil
		if failed && !failing {
			e.log.Warn("cannot stand for the Lease", "error", err)
		}
		if failing = failed; err != nil {
			next = pauseAfter(err)
		}
	}
	return false
}

// serve runs one term, and returns when lead has.
func (e *election) serve(ctx context.Context, lead func(context.Context)) {
	term, f := fence.New(ctx, e.renewed, termLimits)
	// Renewals outlive ctx, so that the Lease is held until the last write has ended.
	holding, resign := context.WithCancel(context.WithoutCancel(ctx))
	defer resign()
	defer context.AfterFunc(term, func() {
		if ctx.Err() == nil {
			resign()
		} else {
			time.AfterFunc(drainTime, resign)
		}
	})()
	var group sync.WaitGroup
	defer group.Wait()
	group.Go(func() {
		defer resign()
		lead(term)
	})
	err := e.hold(holding, f)
	lapsed := errors.Is(context.Cause(term), fence.ErrLapsed)
	if f.Close(); lapsed || errors.Is(err, errTaken) {
		e.log.Warn("the Lease could not be renewed in time; waiting to get it back", "error", errors.Join(err, context.Cause(term)))
	} else if err := e.keep(context.WithoutCancel(ctx), ""); err != nil && !errors.Is(err, errTaken) {
		e.log.Warn("cannot give the Lease up, so a standby waits for it to run out", "error", err)
	}
}

// hold renews the Lease until ctx ends or it is lost, and returns the error of the last attempt.
func (e *election) hold(ctx context.Context, f *fence.Fence) (err error) {
	for {
		next := time.Until(e.renewed.Add(renewPeriod))
		if err != nil {
			next = pauseAfter(err)
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(next):
		}
		if err = e.keep(ctx, e.identity); errors.Is(err, errTaken) || err == nil && !f.Renew(e.renewed) {
			return err
		}
	}
}

// keep writes a Lease that this process holds.
func (e *election) keep(ctx context.Context, holder string) error {
	err := e.write(ctx, holder)
	if !outrun(err) {
		return err
	}
	// An attempt that seemed to fail may have arrived.
	if err := e.read(ctx); err != nil {
		return err
	} else if e.holder != e.identity {
		return errTaken
	}
	return e.write(ctx, holder)
}

func (e *election) read(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, attemptTime)
	defer cancel()
	lease, err := e.client.Get(ctx, LeaseName, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		lease, err = nil, nil
	}
	if err == nil {
		e.see(lease, time.Now())
	}
	return err
}

// write replaces exactly the version that was last seen.
func (e *election) write(ctx context.Context, holder string) (err error) {
	ctx, cancel := context.WithTimeout(ctx, attemptTime)
	defer cancel()
	sent := time.Now()
	lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: LeaseName}}
	if e.lease != nil {
		lease = e.lease.DeepCopy()
	}
	e.board.fill(lease)
	spec := &lease.Spec
	spec.HolderIdentity, spec.RenewTime, spec.LeaseDurationSeconds = &holder, &metav1.MicroTime{Time: sent}, new(int32(leaseDuration/time.Second))
	if holder != "" && holder != e.holder {
		spec.AcquireTime, spec.LeaseTransitions = spec.RenewTime, new(ptr.Deref(spec.LeaseTransitions, -1)+1)
	}
	if e.lease == nil {
		lease, err = e.client.Create(ctx, lease, metav1.CreateOptions{})
	} else {
		lease, err = e.client.Update(ctx, lease, metav1.UpdateOptions{})
	}
	if err == nil {
		e.renewed = sent
		e.see(lease, time.Now())
	}
	return err
}

// outrun reports whether a write has failed because the Lease is not as it was last seen.
func outrun(err error) bool {
	return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err)
}

func pauseAfter(err error) time.Duration {
	seconds, _ := apierrors.SuggestsClientDelay(err)
	return min(max(time.Duration(seconds)*time.Second, retryPause), attemptTime)
}

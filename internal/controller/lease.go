// Package controller holds what all controllers share: the Lease that makes one process the leader.
package controller

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordination "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// LeaseName is the Lease in the control namespace.
const LeaseName = "moor"

// A standby takes over at most leaseDuration and two jittered retries after the leader dies.
const (
	leaseDuration = 13 * time.Second
	renewDeadline = 10 * time.Second
	retryPeriod   = 1500 * time.Millisecond
)

// Claim locks a data folder for this process and returns the identity kept in
// it. The lock proves that the last process with that identity is dead, so a
// restarted leader takes its Lease back without waiting for it to run out.
func Claim(dataDir string) (identity string, release func() error, err error) {
	if err := os.MkdirAll(dataDir, 0o700); err != nil {
		return "", nil, fmt.Errorf("data folder: %w", err)
	}
	lock := flock.New(filepath.Join(dataDir, "lock"))
	if locked, err := lock.TryLock(); err != nil {
		return "", nil, fmt.Errorf("lock the data folder: %w", err)
	} else if !locked {
		return "", nil, fmt.Errorf("another Moor uses the data folder %s; give each its own with --data-dir", dataDir)
	}
	file := filepath.Join(dataDir, "identity")
	id, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(id) == 0 {
		id = []byte(strings.ToLower(rand.Text()))
		err = os.WriteFile(file, id, 0o600)
	}
	if err != nil {
		return "", nil, errors.Join(fmt.Errorf("identity: %w", err), lock.Unlock())
	}
	// A copy of the folder on another machine is someone else.
	host, _ := os.Hostname()
	return host + "_" + string(id), lock.Unlock, nil
}

// Lead calls lead for each term in which this process holds the Lease. A term that
// is lost, as when the API server is away, ends lead's context, and the process
// stands again. When ctx ends it waits for lead, gives the Lease up and returns nil.
func Lead(ctx context.Context, config *rest.Config, namespace, identity string, log *slog.Logger, lead func(context.Context)) error {
	for {
		if err := stand(ctx, config, namespace, identity, log, lead); err != nil || ctx.Err() != nil {
			return err
		}
		log.Warn("the Lease could not be renewed in time; waiting to get it back", "lease", namespace+"/"+LeaseName)
	}
}

func stand(ctx context.Context, config *rest.Config, namespace, identity string, log *slog.Logger, lead func(context.Context)) error {
	config = rest.CopyConfig(config)
	config.Timeout = renewDeadline / 2
	client, err := coordination.NewForConfig(config)
	if err != nil {
		return fmt.Errorf("client for the Lease: %w", err)
	}
	terms := make(chan context.Context, 1)
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: &resourcelock.LeaseLock{
			LeaseMeta: metav1.ObjectMeta{Namespace: namespace, Name: LeaseName}, Client: client,
			LockConfig: resourcelock.ResourceLockConfig{Identity: identity},
		},
		LeaseDuration: leaseDuration, RenewDeadline: renewDeadline, RetryPeriod: retryPeriod, ReleaseOnCancel: true,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(term context.Context) { terms <- term },
			OnStoppedLeading: func() {},
			OnNewLeader:      func(leader string) { log.Info("the leader has changed", "leader", leader, "self", leader == identity) },
		},
	})
	if err != nil {
		return err
	}
	// The election outlives ctx, so that the Lease is held until the last write has ended.
	election, resign := context.WithCancel(context.WithoutCancel(ctx))
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		elector.Run(election)
	}()
	defer func() {
		resign()
		<-ended
	}()
	select {
	case <-ctx.Done():
		return nil
	case term := <-terms:
		work, stop := context.WithCancel(term)
		defer stop()
		defer context.AfterFunc(ctx, stop)()
		lead(work)
	}
	return nil
}

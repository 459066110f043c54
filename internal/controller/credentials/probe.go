package credentials

import (
	"context"
	"fmt"
	"time"

	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/credential"
	"github.com/moorcd/moor/internal/live"
	"github.com/moorcd/moor/internal/live/login"
)

const (
	maxProbes = 8
	probeTime = 15 * time.Second
)

// probe tries a target that no app has tried.
func (t *term) probe(term context.Context, target credential.Target, current *control.Snapshot) {
	select {
	case t.slots <- struct{}{}:
		defer func() { <-t.slots }()
	case <-term.Done():
		return
	}
	ctx, cancel := context.WithTimeoutCause(term, probeTime, fmt.Errorf("no answer within %s", probeTime))
	defer cancel()
	var err error
	if target.Kind == credential.Cluster {
		err = t.probeCluster(ctx, target, current)
	} else {
		err = t.sources.Probe(ctx, target.Kind, target.Address, target.Access(current.Repositories), time.Now())
	}
	if term.Err() == nil {
		t.tried(target, current.Edition, err)
	}
}

func (t *term) probeCluster(ctx context.Context, target credential.Target, current *control.Snapshot) error {
	cluster, err := current.Clusters.Find(target.Address, target.Name, target.Project)
	if err != nil {
		return err
	}
	config, err := login.Config(cluster, t.plane.Config)
	if err == nil {
		_, err = live.Version(ctx, config)
	}
	if err != nil {
		return fmt.Errorf("cluster %s: %w", cluster, err)
	}
	return nil
}

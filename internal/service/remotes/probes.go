package remotes

import (
	"context"
	"fmt"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/source"
)

const (
	// probeTime is how long a server has to answer.
	probeTime = 15 * time.Second
	// patience is how long a list waits. Probes go on without it, for the next one.
	patience = 4 * time.Second
	// shelfLife is how long an outcome stands.
	shelfLife = time.Minute
	maxProbes = 64
)

// Probe is one way to try a server.
type Probe struct {
	// Key is equal for two probes that must have the same outcome.
	Key string
	// Try returns the server's version, if it has one. Its errors hold no login.
	Try func(ctx context.Context) (version string, err error)
}

// Run tries the server now.
func (p Probe) Run(ctx context.Context) (version string, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, probeTime, fmt.Errorf("no answer within %s", probeTime))
	defer cancel()
	return p.Try(ctx)
}

// Outcome is what a probe has found.
type Outcome struct {
	State   rpc.ConnectionState
	Version string
}

// Probes remembers outcomes. It is safe for concurrent use.
type Probes struct {
	outcomes source.Answers[string, Outcome]
	slots    chan struct{}
}

// NewProbes returns a memory with nothing in it.
func NewProbes() *Probes { return &Probes{slots: make(chan struct{}, maxProbes)} }

// Ask returns the outcome of each probe, a recent one unless fresh is set. One that takes long is Unknown.
func (p *Probes) Ask(ctx context.Context, fresh bool, probes ...Probe) []Outcome {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	notBefore := time.Now()
	if !fresh {
		notBefore = notBefore.Add(-shelfLife)
	}
	outcomes := make([]Outcome, len(probes))
	var group sync.WaitGroup
	for i, probe := range probes {
		group.Go(func() {
			var err error
			outcomes[i], err = p.outcomes.Get(ctx, probe.Key, source.Question[Outcome]{
				NotBefore: notBefore, Timeout: shelfLife,
				Ask: func(ctx context.Context, _ Outcome) (Outcome, error) { return p.run(ctx, probe) },
			})
			if err != nil {
				outcomes[i] = Outcome{State: rpc.ConnectionState{Status: rpc.ConnectionUnknown, Message: "it has not answered yet"}}
			}
		})
	}
	group.Wait()
	return outcomes
}

// run starts the server's time only once it is asked, so that a long queue makes none look dead.
func (p *Probes) run(ctx context.Context, probe Probe) (Outcome, error) {
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return Outcome{}, ctx.Err()
	}
	state := rpc.ConnectionState{Status: rpc.ConnectionSuccessful, AttemptedAt: new(metav1.Now())}
	version, err := probe.Run(context.WithoutCancel(ctx))
	if err != nil {
		state.Status, state.Message = rpc.ConnectionFailed, err.Error()
	}
	return Outcome{state, version}, nil
}

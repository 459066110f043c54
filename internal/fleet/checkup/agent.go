package checkup

import (
	"context"
	"encoding/json"
	"log/slog"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	kubeversion "k8s.io/apimachinery/pkg/version"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/link"
	"github.com/moorcd/moor/internal/settings"
	"github.com/moorcd/moor/internal/version"
	"github.com/moorcd/moor/internal/worker"
)

const (
	// period is the time between two rounds of checks, and rest the least.
	period = 3 * time.Second
	rest   = 500 * time.Millisecond
	// settling is how long a term gives the plane and the link before it finds fault with them.
	settling = 5 * time.Second
	// figuresStand is how long a finding is kept while only the numbers in it change.
	figuresStand = 5 * time.Minute
	patience     = 15 * time.Second
)

// Options say what an agent is.
type Options struct {
	// Replica is the name under which this process holds the Lease.
	Replica  string
	DataDir  string
	Attached bool
	// Traffic must be on the plane's rest.Config.
	Traffic *Traffic
}

// Agent makes an agent's checks, and tells of them.
type Agent struct {
	// List has the checks of other parts.
	List *List

	plane   *control.Plane
	client  *link.Client
	log     *slog.Logger
	options Options
	fetches fetches
	syncing atomic.Bool
	// hubClock is written only between two rounds.
	hubClock reading
}

// NewAgent must be called before the plane runs.
func NewAgent(list *List, plane *control.Plane, sources *pipeline.Sources, client *link.Client, log *slog.Logger, options Options) *Agent {
	a := &Agent{List: list, plane: plane, client: client, log: log, options: options}
	sources.Fetched = a.fetches.note
	plane.OnEdit(list.Changed)
	return a
}

// Syncing is to be run beside the controllers. While it is not, something keeps them from running.
func (a *Agent) Syncing(ctx context.Context) {
	a.syncing.Store(true)
	a.List.Changed()
	<-ctx.Done()
	a.syncing.Store(false)
	a.List.Changed()
}

// term is what one term remembers.
type term struct {
	*Agent
	checks []check
	found  map[string]kept
	// kubernetes is the API server's version, as of asked.
	kubernetes string
	asked      time.Time
	// recorded is what the agent's own cluster has, and told what the hub has had since toldAt. Either may be nil.
	recorded *Record
	told     *moor.AgentProfile
	toldAt   time.Time
	// troubles has what has failed since it last worked, so that it is logged once.
	troubles map[string]bool
}

type kept struct {
	Finding
	at time.Time
}

// Lead must run for all of a term, also while a rival or a plane that is not ready keeps the controllers from running.
func (a *Agent) Lead(ctx context.Context) {
	a.List.mu.Lock()
	t := &term{Agent: a, checks: append(a.ownChecks(), a.List.checks...), found: map[string]kept{}, troubles: map[string]bool{}}
	a.List.mu.Unlock()
	for began := time.Now(); time.Since(began) < settling && !a.settled() && ctx.Err() == nil; {
		worker.Pause(ctx, 50*time.Millisecond)
	}
	for nudged := a.client.Nudged(wire.ProfileTopic); ctx.Err() == nil; {
		select {
		case <-nudged:
			t.told = nil
		default:
		}
		if profile := t.profile(ctx); ctx.Err() == nil {
			t.note(ctx, "cannot store the checks in the ConfigMap "+RecordName, t.record(ctx, profile))
			t.note(ctx, "cannot tell the hub of the checks", t.tell(ctx, &profile))
		}
		worker.Pause(ctx, rest)
		select {
		case <-ctx.Done():
		case <-nudged:
			t.told = nil
		case <-a.List.signal():
		case <-time.After(period):
		}
	}
}

func (a *Agent) settled() bool {
	state := a.client.State()
	return a.plane.Ready() == nil && (state.Connected || state.Fault != nil) && (a.options.Attached || a.syncing.Load())
}

func (t *term) note(ctx context.Context, what string, err error) {
	if err == nil {
		delete(t.troubles, what)
	} else if !t.troubles[what] && ctx.Err() == nil {
		t.troubles[what] = true
		t.log.Warn(what, "error", err)
	}
}

func (t *term) profile(term context.Context) moor.AgentProfile {
	ctx, cancel := context.WithTimeout(term, patience)
	defer cancel()
	findings, ready := make([]Finding, len(t.checks)), t.plane.Ready() == nil
	var group sync.WaitGroup
	for i, c := range t.checks {
		if ready || c.early {
			group.Go(func() { findings[i] = c.judge(ctx) })
		}
	}
	t.askKubernetes(ctx)
	group.Wait()
	p := moor.AgentProfile{Version: version.Moor(), Kubernetes: t.kubernetes, Attached: t.options.Attached}
	for i, c := range t.checks {
		if term.Err() == nil {
			if f := t.adopt(c.name, findings[i]); f.result != "" {
				p.Checks = append(p.Checks, moor.AgentCheck{Name: c.name, Result: f.result, Cause: f.cause, Remedy: f.remedy})
			}
		}
	}
	configMaps := map[string]map[string]string{}
	for _, name := range settings.Digested() {
		configMaps[name] = t.plane.ConfigMap(name)
	}
	p.Settings = settings.Digest(configMaps, nil)
	return bounded(&p)
}

// adopt returns the finding that counts, and logs a change.
func (t *term) adopt(name string, f Finding) Finding {
	before := t.found[name]
	if f == before.Finding || f.alike(before.Finding) && time.Since(before.at) < figuresStand {
		return before.Finding
	}
	t.found[name] = kept{f, time.Now()}
	switch {
	case f.alike(before.Finding):
	case f.gravity() >= warning:
		t.log.Warn("a check of the agent does not pass", "check", name, "result", f.result, "cause", plain(f.cause, maxText), "remedy", plain(f.remedy, maxText))
	case before.gravity() >= warning:
		t.log.Info("a check of the agent passes again", "check", name)
	}
	return f
}

// askKubernetes asks once an hour. A failure shows in the check of the API server, and leaves the version as it was.
func (t *term) askKubernetes(ctx context.Context) {
	if age := time.Since(t.asked); age < time.Minute || t.kubernetes != "" && age < time.Hour {
		return
	}
	t.asked = time.Now()
	var info kubeversion.Info
	if body, err := t.plane.Core.Get().AbsPath("/version").SetHeader("Accept", "application/json").DoRaw(ctx); err == nil && json.Unmarshal(body, &info) == nil {
		t.kubernetes = info.GitVersion
	}
}

// tell repeats itself only while the clocks differ, since the answer is all that shows the hub's.
func (t *term) tell(ctx context.Context, p *moor.AgentProfile) error {
	unlinked := slices.ContainsFunc(p.Checks, func(c moor.AgentCheck) bool { return c.Name == linkCheck && c.Result == moor.CheckFail })
	skewed := t.found[clockCheck].gravity() >= warning && time.Since(t.toldAt) > time.Minute
	if unlinked || reflect.DeepEqual(p, t.told) && !skewed {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	t.told = nil
	sent := time.Now()
	receipt, err := wire.TellProfile.Call(ctx, t.client, p)
	if err != nil {
		return err
	}
	// The hub reads its clock last, so all but the way back is the time that it took to store.
	if t.told, t.toldAt = p, time.Now(); t.toldAt.Sub(sent) < skewNoticed {
		t.hubClock = reading{theirs: receipt.Now, at: t.toldAt}
	}
	return nil
}

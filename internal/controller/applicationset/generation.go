package applicationset

import (
	"errors"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/applicationset/generate"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/internal/worker"
)

// A set whose generators fail tries again soon, and then less and less often.
const (
	firstRetry = 5 * time.Second
	lastRetry  = 3 * time.Minute
)

// generation is the outcome of one run of a set's generators. It stands until
// something that they read may have changed, so an app's news costs no request.
type generation struct {
	apps    []*argo.Application
	failure note
	// failures counts the runs in a row that failed.
	failures int

	world *world
	// refresh is the value of the refresh annotation that this run answers.
	refresh *string
	// due is when to run again, or zero. slack is how old a listing of refs may be by then.
	due   time.Time
	slack time.Duration
}

// generated returns the set's generation, running the generators if the last one no longer stands.
func (r *run) generated() *generation {
	last, now := r.st.generation, time.Now()
	asked := r.t.takeAsked(manifest.NameOf(r.set))
	value, refresh := r.set.Annotations[RefreshAnnotation]
	if last != nil && !refresh {
		last.refresh = nil
	}
	switch {
	case refresh && (last == nil || last.refresh == nil || *last.refresh != value), last != nil && last.world.set.Generation != r.set.Generation:
		r.generate(now)
	case !asked.IsZero():
		r.generate(asked)
	case last == nil && r.set.CreationTimestamp.Before(stampOf(r.t.began)):
		// The sets of one repository share a listing at the start.
		r.generate(r.t.began)
	case last == nil:
		r.generate(now)
	case !last.due.IsZero() && !now.Before(last.due):
		r.generate(now.Add(-last.slack))
	case last.world.outdated(last.failures > 0):
		r.generate(last.world.since)
	}
	g := r.st.generation
	if refresh {
		g.refresh = &value
	}
	if !g.due.IsZero() {
		r.again(time.Until(g.due))
	}
	return g
}

func (r *run) generate(since time.Time) {
	w := &world{store: r.c.store, sources: r.c.sources, hosts: r.c.hosts, set: r.set, since: since}
	result, err := w.generate(r.ctx)
	g, wait := &generation{apps: result.Applications, world: w}, result.RequeueAfter
	if g.slack = wait / 10; err != nil {
		if r.st.generation != nil {
			g.failures = r.st.generation.failures
		}
		if retry := worker.Backoff(firstRetry, g.failures, lastRetry); wait == 0 || retry < wait {
			wait = retry
		}
		if limited, ok := errors.AsType[*reach.RateLimitError](err); ok {
			wait = max(wait, time.Until(limited.Until))
		}
		g.failure, g.slack = note{generate.ReasonParameters, err.Error()}, 0
		if known, ok := errors.AsType[*generate.Error](err); ok {
			g.failure.reason = known.Reason
		}
		g.failures++
	}
	if wait > 0 {
		g.due = time.Now().Add(wait)
	}
	r.st.generation = g
}

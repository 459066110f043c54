package application

import (
	"cmp"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/canary"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
	"github.com/moorcd/moor/internal/words"
)

// canaryTick is how often a canary is looked at if nothing happens, since pods are not watched.
const canaryTick = 5 * time.Second

// canarySync says which canaries the running operation has.
func (r *run) canarySync(c pipeline.Comparison) canary.Sync {
	state := r.app.Status.OperationState
	return canary.Sync{
		ID: recordOf(state).id, Automatic: state.Operation.InitiatedBy.Automated, Rollback: recordOf(state).rollback != "", Runs: r.canaryRuns(),
		News: appliedOutput(state) == "" || c.Changed && !r.renderedAgain(r.pinned),
	}
}

// tendCanaries takes each of the app's canaries a step further. A run belongs to what it tries and not to an operation,
// so it outlasts one that a commit displaces. Whatever is decided is stored before it is done.
func (r *run) tendCanaries() error {
	stored, items := r.canaryRuns(), r.view.items
	e := cmp.Or(r.executed, &pipeline.Execution{})
	if !underWay(stored) && len(e.Awaited) == 0 && !slices.ContainsFunc(items, (*plan.Item).Temporary) {
		return r.dropOldRuns(stored)
	}
	if r.again(canaryTick); items == nil {
		r.st.canaries.watches = nil
		return nil
	}
	runs := (&moor.CanaryRuns{Runs: stored}).DeepCopy().Runs
	for _, stray := range canary.Strays(runs, items, time.Now()) {
		runs = withRun(runs, stray)
	}
	moves := make([]canary.Move, len(runs))
	for i := range runs {
		if run := &runs[i]; !run.Ended() {
			moves[i] = canary.Next(run, r.scene(run, e))
		}
	}
	promote(runs, e)
	runs, err := r.startCanaries(runs, e)
	if err != nil {
		return r.blindToCanaries(err)
	}
	if err = r.storeRuns(runs); err == nil {
		err = r.makeMoves(runs, moves, e)
	}
	if errors.Is(err, control.ErrNoCanaries) && running(r.app) {
		return r.abort(plan.Failed, err.Error())
	}
	if len(e.Awaited) > 0 && running(r.app) {
		r.app.Status.OperationState.Message = words.Shorten(describeRuns(runs, e), maxMessage)
	}
	return r.blindToCanaries(err)
}

// blindToCanaries stops the canaries' clocks for an error, which may be nil. The operation's results must still be stored.
func (r *run) blindToCanaries(err error) error {
	if err == nil {
		return nil
	}
	if r.st.canaries.watches = nil; errors.Is(err, control.ErrCanariesChanged) {
		r.again(time.Millisecond)
	} else if running(r.app) {
		r.app.Status.OperationState.Message = words.Shorten("the canary cannot be looked after: "+r.pass.Hide(r.view.items)(err.Error()), maxMessage)
	}
	return r.ctx.Err()
}

func withRun(runs []moor.CanaryRun, run moor.CanaryRun) []moor.CanaryRun {
	if i := slices.IndexFunc(runs, func(old moor.CanaryRun) bool { return old.Name == run.Name && old.Namespace == run.Namespace }); i >= 0 {
		runs[i] = run
		return runs
	}
	return append(runs, run)
}

func (r *run) scene(run *moor.CanaryRun, e *pipeline.Execution) canary.Scene {
	s := canary.Scene{
		App: manifest.NameOf(r.app).String(), Items: r.view.items, Order: r.c.plane.State(r.stored).CanaryOrder,
		Passed: r.st.canaries.passed(run.ID), Now: time.Now(), Closed: e.Shut,
	}
	switch i := slices.IndexFunc(e.Releases, func(release *canary.Release) bool { return release.TriedBy(run) }); {
	case e.Planned && i < 0:
		s.Unwanted = "a newer commit or sync has taken its place"
	case !running(r.app):
		s.Unwanted = "its sync has ended"
	case e.Planned:
		s.Release, s.Awaited = e.Releases[i], slices.Contains(e.Awaited, e.Releases[i].Canary)
		if run.Phase != moor.CanaryAborting {
			run.For = e.Sync.ID
		}
	}
	s.Pods, s.Blind = r.pass.CanaryPods(r.ctx, run, r.view.items)
	return s
}

// awaitedRuns returns each release that the operation waits for, with its run or nil.
func awaitedRuns(runs []moor.CanaryRun, e *pipeline.Execution) map[*canary.Release]*moor.CanaryRun {
	awaited := map[*canary.Release]*moor.CanaryRun{}
	for _, release := range e.Releases {
		if !slices.Contains(e.Awaited, release.Canary) {
			continue
		}
		if awaited[release] = nil; slices.ContainsFunc(runs, func(run moor.CanaryRun) bool { return release.Of(&run) }) {
			awaited[release] = &runs[slices.IndexFunc(runs, func(run moor.CanaryRun) bool { return release.Of(&run) })]
		}
	}
	return awaited
}

// promote lets the canaries of a wave through together, since they may share configuration.
func promote(runs []moor.CanaryRun, e *pipeline.Execution) {
	awaited := awaitedRuns(runs, e)
	for release, run := range awaited {
		if !release.Passed && (run == nil || !release.TriedBy(run) || !canary.Earned(run)) {
			return
		}
	}
	for release, run := range awaited {
		if !release.Passed {
			release.Promote(run)
		}
	}
}

// startCanaries adds a run for each awaited release whose Canary has none under way. One that has only just ended is for the next plan to see.
func (r *run) startCanaries(runs []moor.CanaryRun, e *pipeline.Execution) ([]moor.CanaryRun, error) {
	current := awaitedRuns(runs, e)
	var started []moor.CanaryRun
	for release, planned := range awaitedRuns(e.Sync.Runs, e) {
		if planned != nil && !planned.Ended() || current[release] != nil && !current[release].Ended() || !running(r.app) {
			continue
		}
		services, err := r.pass.Services(r.ctx, release.Object.Namespace)
		if err != nil {
			return nil, err
		}
		run := release.Start(strings.ToLower(rand.Text()[:5]), r.pinned.Revisions, services, time.Now())
		run.For = e.Sync.ID
		started = append(started, run)
	}
	slices.SortFunc(started, func(a, b moor.CanaryRun) int { return cmp.Compare(a.Name, b.Name) })
	for _, run := range started {
		runs = withRun(runs, run)
	}
	return runs, nil
}

// makeMoves sends the requests of stored runs, and stores what comes of them.
func (r *run) makeMoves(runs []moor.CanaryRun, moves []canary.Move, e *pipeline.Execution) error {
	items := r.view.items
	for i, move := range moves {
		run := &runs[i]
		if r.st.canaries.watch(run.ID, move.Ticking); move.Due > 0 {
			r.again(move.Due)
		}
		var err error
		if len(move.Withdrawals) > 0 {
			err = r.pass.Withdraw(r.ctx, move.Withdrawals, items)
		}
		if len(move.Pieces)+len(move.Steps) > 0 {
			if err = r.pass.Stand(r.ctx, move, items, e.Options, e.Operation); errors.As(err, &pipeline.Unfit{}) {
				canary.Abort(run, err.Error())
				continue
			}
		}
		if move.Measure != nil {
			sample := r.pass.Measure(r.ctx, move.Measure, run.Namespace)
			if r.ctx.Err() != nil {
				return r.ctx.Err()
			}
			canary.Record(run, move.Measure, sample)
		}
		switch {
		case errors.Is(err, pipeline.ErrChanged), err == nil && len(move.Withdrawals)+len(move.Pieces)+len(move.Steps) > 0:
			r.again(100 * time.Millisecond)
		case err != nil:
			r.st.canaries.trouble(run.ID, err)
		}
	}
	return r.storeRuns(runs)
}

func describeRuns(runs []moor.CanaryRun, e *pipeline.Execution) string {
	var lines []string
	for _, run := range awaitedRuns(runs, e) {
		if run != nil {
			lines = append(lines, canary.Describe(run))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "; ")
}

// rejected reports whether an attempt has a change whose canary was aborted.
func rejected(e *pipeline.Execution) bool {
	return slices.ContainsFunc(e.Releases, func(release *canary.Release) bool { return release.Failure != "" })
}

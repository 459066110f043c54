package application

import (
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/canary"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/words"
)

const (
	// longestLook is the most that the time between two looks at a canary counts for. More means that Moor was frozen or far behind.
	longestLook = 3 * canaryTick
	// clockStored is how far a run's clock may be ahead of the stored one, and so what a kill can cost it.
	clockStored = 10 * time.Second
)

// canaryState is what a leader knows of an app's canaries beyond the watch of ApplicationStates.
type canaryState struct {
	// ahead says that runs is a later version than the watch had.
	ahead bool
	runs  *moor.CanaryRuns
	// watches are by the id of their run.
	watches map[string]*stopwatch
}

// stopwatch counts the time for which this process has seen a run, and that is not stored yet. So downtime never counts.
type stopwatch struct {
	passed time.Duration
	// since is zero while it stands still.
	since time.Time
	// trouble is the error of the run's last requests.
	trouble string
}

func (s *canaryState) of(id string) *stopwatch {
	if s.watches == nil {
		s.watches = map[string]*stopwatch{}
	}
	if s.watches[id] == nil {
		s.watches[id] = &stopwatch{}
	}
	return s.watches[id]
}

// passed stops a run's watch, and reads it.
func (s *canaryState) passed(id string) time.Duration {
	w := s.of(id)
	if !w.since.IsZero() {
		w.passed, w.since = w.passed+min(time.Since(w.since), longestLook), time.Time{}
	}
	return w.passed
}

// watch is called before a run's requests are sent.
func (s *canaryState) watch(id string, ticking bool) {
	if s.of(id).trouble = ""; ticking {
		s.of(id).since = time.Now()
	}
}

func (s *canaryState) trouble(id string, err error) { s.of(id).trouble = err.Error() }

func editionOf(runs *moor.CanaryRuns) int64 {
	if runs == nil {
		return 0
	}
	return runs.Edition
}

func (r *run) storedRuns() *moor.CanaryRuns {
	own, watched := &r.st.canaries, r.c.plane.State(r.stored).Canaries
	if own.ahead && editionOf(watched) != editionOf(own.runs) {
		return own.runs
	}
	own.ahead, own.runs = false, nil
	return watched
}

// canaryRuns returns the app's runs as they are stored. They are read once for a reconcile, and nobody changes them.
func (r *run) canaryRuns() []moor.CanaryRun {
	if r.canaries == nil {
		if r.canaries = r.storedRuns(); r.canaries == nil {
			r.canaries = &moor.CanaryRuns{}
		}
	}
	return r.canaries.Runs
}

// canaryKinds returns the kinds that runs make objects of, and that the app need not render.
func (r *run) canaryKinds() []schema.GroupKind {
	for _, run := range r.canaryRuns() {
		if !run.Ended() && slices.ContainsFunc(run.Steps, func(s moor.CanaryStepRun) bool { return s.Kind == moor.CanaryJob }) {
			return []schema.GroupKind{canary.JobKind}
		}
	}
	return nil
}

// storeRuns stores runs unless only their clocks have moved, and that by little.
func (r *run) storeRuns(runs []moor.CanaryRun) error {
	own, before, hide := &r.st.canaries, r.canaryRuns(), r.pass.Hide(r.view.items)
	due := len(runs) != len(before)
	for i := range runs {
		run := &runs[i]
		if trouble := own.of(run.ID).trouble; trouble != "" && !run.Ended() {
			run.Message = "waiting for the cluster to take a write: " + trouble
		}
		run.Message, run.Reason = words.Shorten(hide(run.Message), maxCanaryText), words.Shorten(hide(run.Reason), maxCanaryText)
		if int(run.Step) < len(run.Steps) {
			if samples := run.Steps[run.Step].Samples; len(samples) > 0 {
				samples[len(samples)-1].Message = words.Shorten(hide(samples[len(samples)-1].Message), maxCanaryText/4)
			}
		}
		if !due {
			still := *run
			still.ElapsedMillis, still.WaitedMillis = before[i].ElapsedMillis, before[i].WaitedMillis
			due = !manifest.EqualJSON(still, before[i]) || own.of(run.ID).passed >= clockStored
		}
	}
	if !due {
		return nil
	}
	next := (&moor.CanaryRuns{Edition: r.canaries.Edition + 1, Runs: runs}).DeepCopy()
	stored, err := r.c.plane.SaveCanaries(r.ctx, r.app, next)
	if err == nil || errors.Is(err, control.ErrCanariesChanged) {
		own.ahead, own.runs = true, stored
	}
	if err != nil {
		return err
	}
	r.canaries = next
	for id, w := range own.watches {
		if w.passed = 0; !slices.ContainsFunc(runs, func(run moor.CanaryRun) bool { return run.ID == id && !run.Ended() }) {
			delete(own.watches, id)
		}
	}
	r.announceRuns(before, runs)
	// The plan may now go further.
	r.again(time.Millisecond)
	return nil
}

const maxCanaryText = 1024

func (r *run) announceRuns(before, after []moor.CanaryRun) {
	for i := range after {
		var was *moor.CanaryRun
		if j := slices.IndexFunc(before, func(run moor.CanaryRun) bool { return run.ID == after[i].ID }); j >= 0 {
			was = &before[j]
		}
		if event, ok := canaryEvent(was, &after[i]); ok {
			r.c.plane.Events.Record(manifest.ApplicationKind.WithVersion(argo.GroupVersion.Version), r.app, event)
		}
	}
}

// dropOldRuns forgets the ended runs of the Canaries that the app has synced without.
func (r *run) dropOldRuns(runs []moor.CanaryRun) error {
	if len(runs) == 0 || running(r.app) || !r.view.current() || r.app.Status.Sync.Status != argo.SyncStatusCodeSynced {
		return nil
	}
	return r.blindToCanaries(r.storeRuns(slices.DeleteFunc((&moor.CanaryRuns{Runs: runs}).DeepCopy().Runs, func(run moor.CanaryRun) bool {
		return !slices.ContainsFunc(r.view.desired.Canaries, func(d *canary.Definition) bool {
			return d.Object.Name == run.Name && d.Object.Namespace == run.Namespace
		})
	})))
}

package application

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
	"github.com/moorcd/moor/internal/words"
)

// askAgainAfter is the pause between questions to a Git server that fails.
const askAgainAfter = 5 * time.Second

// weighMoves notes in the record of an automatic operation whether it goes back to an older commit for no known reason.
// That is decided once, when its commits are fixed: the hold must outlast a restart, and the Git store that proved it.
func (r *run) weighMoves() {
	last, known := lastDeployed(&r.stored.Status)
	if !known {
		return
	}
	var objections []string
	for i, m := range moves(last, r.app.Spec.AllSources(), r.view.desired, r.pinned) {
		if m.From == "" {
			continue
		}
		if m = r.pass.Inquire(r.ctx, r.pinned.Sources[i].RepoURL, m); !m.Back && !m.Edited && !m.Overtaken {
			m = r.trace(m, i, lastWrite(last, r.stored.Status.OperationState, time.Now()))
		}
		if objection := m.Objection(); objection != "" && !slices.Contains(objections, objection) {
			objections = append(objections, objection)
		}
	}
	state := r.app.Status.OperationState
	rec := recordOf(state)
	rec.retreat = words.Shorten(strings.Join(objections, "; "), maxMessage/2)
	rec.store(state)
}

// askAgain decides anew a move that waits only because the Git server could not be asked about it.
func (r *run) askAgain() {
	state := r.app.Status.OperationState
	rec := recordOf(state)
	last, known := lastDeployed(&r.stored.Status)
	if !known || rec.retreat == "" {
		return
	}
	for i, m := range moves(last, r.app.Spec.AllSources(), nil, r.pinned) {
		if m.Back, m.Unasked = true, true; m.Objection() != rec.retreat {
			continue
		}
		if m = r.pass.InquireAgain(r.ctx, r.pinned.Sources[i].RepoURL, m, time.Now().Add(-askAgainAfter)); m.Unasked {
			r.again(askAgainAfter)
		}
		rec.retreat = m.Objection()
		rec.store(state)
		return
	}
}

// trace asks the destination about a move that the status takes for none, or for one forward. A restore rewinds the status together with the spec.
func (r *run) trace(m gate.Move, source int, recorded time.Time) gate.Move {
	if f := r.restore.Finding(guardKey(r.app)); acceptedRewind(f) {
		recorded = later(recorded, f.Released.At)
	}
	sync := r.app.Status.OperationState.Operation.Sync
	items := slices.DeleteFunc(r.pass.AppliedAfter(r.view.items, recorded), func(item *plan.Item) bool {
		return !(plan.Options{Only: sync.Resources}).Selects(item.Key) || item.Extra() && !sync.Prune
	})
	if from, trace := r.pass.TraceBack(r.ctx, r.pinned, source, items); trace != nil {
		m.From, m.Back, m.Trace = from, true, trace
	}
	return m
}

// acceptedRewind reports whether a person has accepted a finding, which may be nil, that showed an app's sources before
// and after a restore. No other release says that they knew of a way back.
func acceptedRewind(f *guard.Finding) bool {
	return f != nil && f.Released != nil && f.Released.By != "" &&
		f.Witnessed != nil && f.Present != nil && !slices.Equal(f.Witnessed.Sources, f.Present.Sources)
}

// lastDeployed returns the last full sync that a status records.
func lastDeployed(status *argo.ApplicationStatus) (argo.RevisionHistory, bool) {
	history, state := status.History, status.OperationState
	if len(history) == 0 && state != nil && state.Phase.Successful() && isFull(state.Operation.Sync) && state.FinishedAt != nil && manifest.PinnedRevisions(state) != nil {
		// The app may keep no history.
		history = withHistory(nil, state, nil)
	}
	if len(history) == 0 {
		return argo.RevisionHistory{}, false
	}
	return history[len(history)-1], true
}

// lastWrite returns the time after which, for all that a status knows, nothing has been written to the destination.
func lastWrite(last argo.RevisionHistory, state *argo.OperationState, now time.Time) time.Time {
	switch {
	case state == nil || !wroteAnything(state) && state.RetryCount == 0:
		return last.DeployedAt.Time
	case state.Phase.Completed() && state.FinishedAt != nil:
		return later(last.DeployedAt.Time, state.FinishedAt.Time)
	}
	return now
}

func wroteAnything(state *argo.OperationState) bool {
	return state.SyncResult != nil && len(state.SyncResult.Resources) > 0 && state.Operation.Sync != nil && !state.Operation.Sync.DryRun
}

// moves returns what the Application says of the move of each source that is to be synced. It has no From
// for one that is not in Git, or was not in the last sync. named is what the spec renders now, or nil.
func moves(last argo.RevisionHistory, spec argo.ApplicationSources, named, to *pipeline.Desired) []gate.Move {
	synced, revisions := (&argo.ApplicationSpec{Source: &last.Source, Sources: last.Sources}).AllSources(), pipeline.RevisionsOf(last)
	list := make([]gate.Move, len(to.Sources))
	for i, src := range to.Sources {
		was, is := counterpart(synced, src, i), counterpart(spec, src, i)
		if !pipeline.InGit(src) || was < 0 || was >= len(revisions) {
			continue
		}
		list[i] = gate.Move{
			Repository: manifest.RedactURL(src.RepoURL), From: revisions[was], To: to.Revisions[i],
			Edited:    is < 0 || !sameRef(synced[was], spec[is]),
			Overtaken: is >= 0 && named != nil && named.Revisions[is] != to.Revisions[i],
		}
	}
	return list
}

// counterpart returns the place in a list of the source that stands for one at place i of another, or -1.
func counterpart(list argo.ApplicationSources, src argo.ApplicationSource, i int) int {
	sameRepository := func(other argo.ApplicationSource) bool {
		return other.Chart == src.Chart && manifest.NormalizeRepoURL(other.RepoURL) == manifest.NormalizeRepoURL(src.RepoURL)
	}
	same := func(other argo.ApplicationSource) bool {
		return sameRepository(other) && other.Path == src.Path && other.Ref == src.Ref
	}
	if j := slices.IndexFunc(list, same); j >= 0 && (i >= len(list) || !same(list[i])) {
		return j
	}
	if i < len(list) && sameRepository(list[i]) {
		return i
	}
	return -1
}

// sameRef reports whether two sources of one repository follow the same revision.
func sameRef(a, b argo.ApplicationSource) bool {
	return cmp.Or(a.TargetRevision, "HEAD") == cmp.Or(b.TargetRevision, "HEAD") && a.TagPrefix == b.TagPrefix
}

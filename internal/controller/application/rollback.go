package application

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
	"github.com/moorcd/moor/internal/words"
)

// ErrNoSuchSync says that an app's history lacks an entry.
var ErrNoSuchSync = errors.New("no such sync")

// historyEntry returns the entry with an id, or one with the id -1.
func historyEntry(app *argo.Application, id int64) argo.RevisionHistory {
	if i := slices.IndexFunc(app.Status.History, func(past argo.RevisionHistory) bool { return past.ID == id }); i >= 0 {
		return app.Status.History[i]
	}
	return argo.RevisionHistory{ID: -1}
}

// RollbackTo returns a sync, without hooks or pruning, to the sources and revisions of an entry of the history.
func RollbackTo(app *argo.Application, id int64) (*argo.Operation, error) {
	past := historyEntry(app, id)
	if past.ID < 0 {
		return nil, ErrNoSuchSync
	}
	sources, revisions := past.Sources, pipeline.RevisionsOf(past)
	if len(sources) == 0 {
		sources = argo.ApplicationSources{past.Source}
	}
	// An empty revision would mean the newest.
	if sources[0].RepoURL == "" || len(revisions) != len(sources) || slices.Contains(revisions, "") {
		return nil, fmt.Errorf("entry %d of the history of app %s does not say what was synced; sync to a revision instead", id, app.Name)
	}
	sync := &argo.SyncOperation{SyncStrategy: &argo.SyncStrategy{Apply: &argo.SyncStrategyApply{}}}
	if policy := app.Spec.SyncPolicy; policy != nil {
		sync.SyncOptions = policy.SyncOptions
	}
	// An app with several sources passes over an operation's single one.
	if len(past.Sources) > 0 || app.Spec.HasMultipleSources() {
		sync.Sources, sync.Revisions = sources, revisions
	} else {
		sync.Source, sync.Revision = &sources[0], revisions[0]
	}
	return &argo.Operation{Sync: sync, Info: []*argo.Info{{Name: InfoRollback, Value: strconv.FormatInt(id, 10)}}}, nil
}

// goesBack reports whether an operation is a rollback, and to the very revisions of the entry that it names.
func goesBack(app *argo.Application, operation *argo.Operation) bool {
	id, err := strconv.ParseInt(InfoOf(operation, InfoRollback), 10, 64)
	past, sync := historyEntry(app, id), operation.Sync
	return err == nil && past.ID >= 0 && sync != nil && len(sync.Manifests) == 0 &&
		slices.Equal(pipeline.RevisionsOf(past), pipeline.RevisionsOf(argo.RevisionHistory{Revision: sync.Revision, Revisions: sync.Revisions}))
}

// watchHealth rolls an app back that asks for it, if its last sync has not made it Healthy.
func (r *run) watchHealth(wrote bool) error {
	state, since := r.app.Status.OperationState, r.st.ailingSince
	r.st.ailingSince = time.Time{}
	limit, _ := probationOf(r.app)
	if limit == 0 || state == nil || !r.view.current() || r.paused() != "" || r.restored() != "" || r.app.Operation != nil && !running(r.app) {
		return nil
	}
	now := time.Now()
	// Each wave has the whole time, and a wait for a person, a window or a canary does not count.
	tried := slices.ContainsFunc(r.canaryRuns(), func(run moor.CanaryRun) bool { return run.Phase == moor.CanaryRunning })
	if since.IsZero() || wrote && isFull(state.Operation.Sync) || r.held || tried {
		since = now
	}
	rec := recordOf(state)
	was := rec
	v := judge(r.app, r.stored, &rec, limit, now.Sub(since), now)
	if rec != was {
		rec.store(state)
	}
	if v.counting {
		r.st.ailingSince = since
	}
	if !v.until.IsZero() {
		r.againAt(v.until.Add(time.Millisecond))
	}
	if v.failed == "" {
		return nil
	}
	// If the rollback must wait, the time stays up.
	r.st.ailingSince = since
	err := r.rollBack(v.failed + r.ailment())
	r.report()
	return err
}

// ailment names the object that is worst off.
func (r *run) ailment() string {
	for _, resource := range r.app.Status.Resources {
		if h := resource.Health; !resource.Hook && h != nil && h.Status == r.app.Status.Health.Status {
			return strings.TrimSuffix(fmt.Sprintf(": %s is %s: %s", manifest.KeyOfResource(&resource), h.Status, h.Message), ": ")
		}
	}
	return ""
}

// wayBack returns the entry of the history that was last Healthy, and the rollback to it. That is nil if there is none.
func wayBack(app *argo.Application) (id int64, operation *argo.Operation) {
	id, unknown := strconv.ParseInt(recordOf(app.Status.OperationState).healthy, 10, 64)
	if unknown == nil {
		operation, _ = RollbackTo(app, id)
	}
	return id, operation
}

func (r *run) rollBack(why string) error {
	state := r.app.Status.OperationState
	id, operation := wayBack(r.app)
	if operation == nil {
		r.warning = &argo.ApplicationCondition{Type: conditionRollback, Message: "The app would be rolled back, but no earlier sync is known to have been Healthy: " + why}
		return nil
	}
	if running(r.app) && plan.NewResults(state.SyncResult.Resources).HookRunning() {
		return nil
	}
	reason := words.Shorten(fmt.Sprintf("after the sync to %s %s", revisionsOf(state), why), maxMessage/4)
	if running(r.app) {
		if err := r.abort(plan.Terminated, "ended for a rollback, since "+why); err != nil {
			return err
		}
		if r.notice = nil; r.app.Operation != nil {
			// A person has asked for something else meanwhile.
			return nil
		}
	}
	// Nothing is pruned: what the bad commit has added is still in Git, and may hold data.
	operation.InitiatedBy, operation.Retry = argo.OperationInitiator{Automated: true}, argo.RetryStrategy{Limit: defaultRetries}
	operation.Info = append(operation.Info, &argo.Info{Name: infoAutoRollback, Value: reason})
	r.app.Operation = operation
	r.c.plane.Events.Record(manifest.ApplicationKind.WithVersion(argo.GroupVersion.Version), r.app, control.Event{
		Warning: true, Reason: "RolledBack",
		Message: fmt.Sprintf("Rolling back to %s, since %s", strings.Join(pipeline.RevisionsOf(historyEntry(r.app, id)), ", "), reason),
	})
	r.again(time.Millisecond)
	return nil
}

package application

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

// Intents returns a function that says what the witness is to know of an app. It looks at each project once.
func Intents(plane *control.Plane) func(*argo.Application) *guard.Intent {
	projects := map[string]string{}
	return func(app *argo.Application) *guard.Intent {
		name := projectName(app)
		if _, known := projects[name]; !known {
			_, policies := plane.Policies(name)
			projects[name] = limitsDigest(plane.Project(name), policies)
		}
		return intentOf(app, plane.State(app), projects[name])
	}
}

// limitsDigest leaves out of a project, which may be nil, what no sync depends on.
func limitsDigest(project *argo.AppProject, policies string) string {
	if project == nil {
		return ""
	}
	spec := project.Spec
	spec.Roles, spec.Description, spec.OrphanedResources = nil, "", nil
	return guard.Digest([]any{spec, manifest.Marks(project.Annotations).List(gate.Allow), policies})
}

func intentOf(app *argo.Application, state moor.ApplicationStateSpec, project string) *guard.Intent {
	intent := &guard.Intent{
		Spec: guard.SpecOf(app), ProjectName: projectName(app), Project: project, Deleting: app.DeletionTimestamp != nil,
		Revisions: reportedRevisions(app), Sync: lastSync(&app.Status),
	}
	// Who asked, when and why is left out, so that a lost rollback or pause can be made again.
	if pin := state.Pin; pin != nil {
		intent.Pin = guard.Digest([]any{pin.Revisions, pin.From.Spec, pin.From.Output})
	}
	if pause := state.Pause; pause != nil {
		intent.Pause = guard.Digest(pause.Until)
	}
	for _, source := range app.Spec.AllSources() {
		intent.Sources = append(intent.Sources, fmt.Sprintf("%s %s at %s",
			manifest.RedactURL(source.RepoURL), cmp.Or(source.Chart, source.Path, "."), cmp.Or(source.TargetRevision, "HEAD")))
	}
	return intent
}

// lastSync returns the last full sync that has got as far as Git, or nil. A heal changes nothing of it.
func lastSync(status *argo.ApplicationStatus) *guard.Sync {
	state := status.OperationState
	rec := recordOf(state)
	if state != nil && isFull(state.Operation.Sync) && manifest.PinnedRevisions(state) != nil {
		return &guard.Sync{
			Revisions: manifest.PinnedRevisions(state), Spec: rec.spec, Inputs: rec.inputs, Output: rec.output, Phase: state.Phase, Started: state.StartedAt.UTC(),
		}
	}
	if len(status.History) == 0 {
		return nil
	}
	last := status.History[len(status.History)-1]
	return &guard.Sync{
		Revisions: pipeline.RevisionsOf(last), Spec: rec.spec, Inputs: rec.baselineInputs, Output: rec.baseline,
		Phase: argo.OperationSucceeded, Started: cmp.Or(last.DeployStartedAt, &last.DeployedAt).UTC(),
	}
}

// unsettled says why an app that is as it was witnessed may not resume by itself, or "". Its view is current.
func unsettled(app *argo.Application, witnessed *guard.Intent, desired *pipeline.Desired) string {
	last := witnessed.Sync
	switch {
	case last != nil && !last.Phase.Completed():
		return "a sync to " + strings.Join(last.Revisions, ", ") + " was under way, and its hooks would run again"
	case automated(app) == nil, app.Status.Sync.Status == argo.SyncStatusCodeSynced, slices.Equal(desired.Revisions, witnessed.Revisions):
		return ""
	case last != nil && (slices.Equal(desired.Revisions, last.Revisions) || last.Output == short(desired.Digest)):
		return ""
	}
	return fmt.Sprintf("Git has moved to %s, which is not where it was before the restore", strings.Join(desired.Revisions, ", "))
}

// unclaimed says why an app must not prune by itself, or "". Before the restore it may have handed the object over
// to an app that no longer says so. An app or a set that it prunes is held in its own right.
func unclaimed(app *argo.Application, items []*plan.Item, hold *guard.Hold) string {
	if policy := automated(app); policy == nil || !isSet(policy.Prune) {
		return ""
	}
	options := plan.Options{Sync: manifest.Options(app.Spec.SyncPolicy.SyncOptions)}
	pruned := slices.IndexFunc(items, func(item *plan.Item) bool {
		child := item.Group == argo.GroupVersion.Group && (item.Kind == guard.App || item.Kind == guard.Set)
		return item.Extra() && !child && !item.Live.Deleting && !item.Deferred() && !options.Spares(item, "Prune")
	})
	if pruned < 0 {
		return ""
	}
	for _, f := range hold.Findings {
		mended := f.Released != nil && f.Released.By == ""
		undone := f.State == guard.Lost || f.State == guard.Rewound || f.State == guard.CameBack && f.Witnessed != nil
		if f.Kind == guard.App && f.Key != guardKey(app) && undone && !mended {
			// The other app is not named, since it may be another tenant's.
			return fmt.Sprintf("it would prune %s, which another app may have taken over before the restore", items[pruned].Key)
		}
	}
	return ""
}

// restated returns the state of a sync that the witness knows of and the status has lost, or nil.
func restated(app *argo.Application, witnessed *guard.Sync, desired *pipeline.Desired) *argo.OperationState {
	own := lastSync(&app.Status)
	switch {
	case witnessed == nil || !witnessed.Phase.Completed() || own.Equal(witnessed) || own != nil && own.Started.After(witnessed.Started):
		return nil
	case witnessed.Spec != "" && witnessed.Spec != specDigest(app, desired.Sources), len(witnessed.Revisions) != len(desired.Sources):
		// It was of other sources, which are gone.
		return nil
	}
	last := app.Status.OperationState
	state := &argo.OperationState{
		Operation: argo.Operation{Sync: &argo.SyncOperation{}}, Phase: witnessed.Phase, Message: "its details were lost in a restore of etcd",
		StartedAt: *stampOf(witnessed.Started), FinishedAt: stampOf(witnessed.Started), SyncResult: &argo.SyncOperationResult{},
	}
	if sync, result := state.Operation.Sync, state.SyncResult; app.Spec.HasMultipleSources() {
		sync.Revisions, result.Revisions, result.Sources = witnessed.Revisions, witnessed.Revisions, desired.Sources
	} else {
		sync.Revision, result.Revision, result.Source = witnessed.Revisions[0], witnessed.Revisions[0], desired.Sources[0]
	}
	if last != nil && last.SyncResult != nil {
		state.SyncResult.ManagedNamespaceMetadata = last.SyncResult.ManagedNamespaceMetadata
	}
	rec := carried(last)
	rec.id, rec.restated, rec.spec, rec.inputs, rec.output = "witnessed-"+startOf(state), "true", witnessed.Spec, witnessed.Inputs, witnessed.Output
	if witnessed.Phase.Successful() {
		// The app's annotations are as they were, and no password may be made anew.
		rec.rotation = app.Annotations[pipeline.Rotate]
	}
	rec.store(state)
	return state
}

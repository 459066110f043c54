package agent

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/settings"
)

// keptReceipts is how many an app has, beside those of the commands that the hub still repeats.
const keptReceipts = 4

// receipt says that a command has been carried out or refused.
type receipt struct {
	wire.Outcome
	Refresh bool `json:"refresh,omitempty"`
}

var errExpired = refuse("the command has expired before it could begin")

// withReceipt puts a receipt last in a list, and drops the oldest that the hub is done with.
func withReceipt(receipts []receipt, r receipt, repeated []wire.Command) (kept []receipt) {
	for i, old := range receipts {
		if old.ID != r.ID && (i > len(receipts)-keptReceipts || slices.ContainsFunc(repeated, func(c wire.Command) bool { return c.ID == old.ID })) {
			kept = append(kept, old)
		}
	}
	return append(kept, r)
}

// carriedOut reports whether an app shows that it has had a command. An ApplicationSet removes annotations that it does not know, so the operation says so too.
func carriedOut(app *argo.Application, id string) bool {
	state := app.Status.OperationState
	return slices.ContainsFunc(noted[[]receipt](app, commandsNote), func(r receipt) bool { return r.ID == id }) ||
		application.InfoOf(app.Operation, moor.CommandID) == id || state != nil && application.InfoOf(&state.Operation, moor.CommandID) == id
}

// obey changes an app as a command asks, and gives it the receipt. blocked is why the app has not been taken in, or nil.
func (w *world) obey(app *argo.Application, c wire.Command, expires time.Time, blocked error, repeated []wire.Command) error {
	if carriedOut(app, c.ID) {
		return nil
	}
	uid, assigned := FromHub(app)
	may := w.allowed().May
	if !assigned {
		may = w.allowed().MayLocal
	}
	var err error
	switch {
	case uid != c.UID:
		err = cmp.Or(blocked, errAnother)
	case c.Operation != nil:
		if err = cmp.Or(refusing(may(settings.HubSync)), blocked, w.mayBegin(app)); err == nil {
			app.Operation, err = w.operation(app, c, expires)
		}
		if err == nil && w.attached {
			// Argo CD merges the new state into the last, so this sync would inherit that one's prune and results. Its own API clears it too.
			app.Status.OperationState = nil
		}
	case c.Refresh != "":
		if err = refusing(may(settings.HubRefresh)); err == nil && app.Annotations[argo.AnnotationKeyRefresh] != string(argo.RefreshTypeHard) {
			metav1.SetMetaDataAnnotation(&app.ObjectMeta, argo.AnnotationKeyRefresh, string(c.Refresh))
		}
	case c.Terminate:
		if err = refusing(may(settings.HubTerminate)); err == nil {
			err = terminate(app, repeated)
		}
	default:
		err = refuse("the agent does not know this kind of command; upgrade it")
	}
	if err == nil {
		giveReceipt(app, receipt{wire.Outcome{ID: c.ID}, c.Refresh != ""}, repeated)
	}
	return err
}

func giveReceipt(app *argo.Application, r receipt, repeated []wire.Command) {
	note(&app.ObjectMeta, commandsNote, withReceipt(noted[[]receipt](app, commandsNote), r, repeated))
}

func terminate(app *argo.Application, repeated []wire.Command) error {
	switch {
	case application.Running(app):
		app.Status.OperationState.Phase = argo.OperationTerminating
	case app.Operation != nil:
		withdraw(app, "the operation was terminated before it began", repeated)
	default:
		return refuse("no operation is in progress")
	}
	return nil
}

// withdraw takes back an operation that has not begun.
func withdraw(app *argo.Application, why string, repeated []wire.Command) {
	if id := application.InfoOf(app.Operation, moor.CommandID); id != "" {
		giveReceipt(app, receipt{Outcome: wire.Outcome{ID: id, Refusal: why}}, repeated)
	}
	app.Operation = nil
}

// expiry returns when an operation of the hub that has not begun is to be withdrawn. It is false if the app has none.
func expiry(app *argo.Application) (time.Time, bool) {
	at, err := time.Parse(time.RFC3339Nano, application.InfoOf(app.Operation, moor.CommandExpires))
	return at, err == nil && !application.Running(app)
}

func (w *world) mayBegin(app *argo.Application) error {
	// The restore may have undone the receipt of this very command. Argo CD heeds no hold, and releases nothing.
	if reason := w.hold.Reason(guard.KeyOf(guard.App, app)); reason != "" && !w.attached {
		return refuse("in the agent's cluster the app is %s", reason)
	}
	switch {
	case app.DeletionTimestamp != nil:
		return refuse("the app is being deleted")
	case app.Operation != nil || application.Running(app):
		return refuse("another operation is already in progress; wait for it, or terminate it")
	}
	if _, assigned := FromHub(app); assigned {
		return w.unpoliced(app.Spec.Project)
	}
	return w.unpoliced(app.Spec.ProjectName())
}

// operation returns the local operation for a command.
func (w *world) operation(app *argo.Application, c wire.Command, expires time.Time) (*argo.Operation, error) {
	operation := c.Operation.DeepCopy()
	sync, rollback := operation.Sync, application.InfoOf(operation, application.InfoRollback)
	switch {
	case sync == nil:
		return nil, refuse("operation.sync is required")
	case len(sync.Manifests) > 0 && (c.UID == "" || w.allowed().LimitsRepositories()):
		return nil, refuse("the agent syncs this app only from its repositories, and takes no manifests for it")
	case w.config.Settings.ReplaceRefused && manifest.Options(sync.SyncOptions).On("Replace"):
		return nil, refuse("the agent does not allow Replace=true: see server.sync.replace.allowed in its ConfigMap %s", settings.ParamsConfigMap)
	case w.attached && application.InfoOf(operation, application.InfoExpectedPlan) != "":
		return nil, refuse("Argo CD syncs this agent's apps, and cannot keep a sync to the digest of a plan" + takeOver)
	case w.attached && rollback != "" && application.Automated(app) && !sync.DryRun:
		return nil, refuse("Argo CD syncs this agent's apps, and would undo the rollback; turn the app's automatic sync off first")
	case rollback != "":
		if err := recall(sync, app, rollback); err != nil {
			return nil, err
		}
	case c.UID == "":
		// The hub has only a summary of the sources.
		if sync.Source, sync.Sources = nil, nil; !ownRevisions(app, sync) {
			return nil, refuse("the app was made in the agent's cluster, and the hub may sync it only to its target, or to a revision in its status")
		}
	}
	if err := w.maySyncFrom(app, sync); err != nil {
		return nil, refusal{err}
	}
	operation.Info = append(withoutStamp(operation.Info),
		&argo.Info{Name: moor.CommandID, Value: c.ID}, &argo.Info{Name: moor.CommandExpires, Value: expires.UTC().Format(time.RFC3339Nano)})
	return operation, nil
}

// maySyncFrom says which of a sync's own sources is beyond the allow-list or the hub's project, or nil. Argo CD checks only those of the spec.
func (w *world) maySyncFrom(app *argo.Application, sync *argo.SyncOperation) error {
	_, assigned := FromHub(app)
	var given wire.Project
	if project := w.projects[app.Spec.Project]; project != nil {
		given = noted[wire.Project](project, assignedNote)
	}
	limits := limitsOf(w.narrowed(given.Spec))
	limits.Project.Name = app.Spec.Project
	for _, source := range manifest.AppendSources(nil, sync.Source, sync.Sources) {
		if source.RepoURL == "" {
			// Clients leave an empty source beside a list of them.
			continue
		}
		err := w.allowed().MayFetch(source.RepoURL)
		if err == nil && assigned {
			err = limits.Source(source.RepoURL)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func withoutStamp(infos []*argo.Info) []*argo.Info {
	return slices.DeleteFunc(infos, func(info *argo.Info) bool {
		return info == nil || info.Name == moor.CommandID || info.Name == moor.CommandExpires
	})
}

// recall gives a rollback the sources of an entry of the app's history. The hub's copy of it has no inline values.
func recall(sync *argo.SyncOperation, app *argo.Application, id string) error {
	i := slices.IndexFunc(app.Status.History, func(past argo.RevisionHistory) bool { return strconv.FormatInt(past.ID, 10) == id })
	if i < 0 || !slices.Equal(pipeline.RevisionsOf(app.Status.History[i]), revisionsOf(sync)) {
		return refuse("entry %s of the app's history in the agent's cluster is gone, or is of another revision", id)
	}
	switch past := app.Status.History[i].DeepCopy(); {
	case len(past.Sources) > 0:
		sync.Source, sync.Sources = nil, past.Sources
	case len(sync.Revisions) > 0:
		sync.Source, sync.Sources = nil, argo.ApplicationSources{past.Source}
	default:
		sync.Source, sync.Sources = &past.Source, nil
	}
	return nil
}

func revisionsOf(sync *argo.SyncOperation) []string {
	if len(sync.Revisions) > 0 {
		return sync.Revisions
	}
	return []string{sync.Revision}
}

// ownRevisions reports whether a sync is only to revisions that the app's owner has chosen. Any other could be a stranger's pull request.
func ownRevisions(app *argo.Application, sync *argo.SyncOperation) bool {
	known := slices.Concat([]string{"", app.Status.Sync.Revision}, app.Status.Sync.Revisions)
	for _, source := range app.Spec.AllSources() {
		known = append(known, cmp.Or(source.TargetRevision, "HEAD"))
	}
	for _, past := range app.Status.History {
		known = append(known, pipeline.RevisionsOf(past)...)
	}
	return !slices.ContainsFunc(append([]string{sync.Revision}, sync.Revisions...), func(revision string) bool { return !slices.Contains(known, revision) })
}

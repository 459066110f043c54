package agent

import (
	"slices"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/settings"
)

const skipReconcile = "argocd.argoproj.io/skip-reconcile"

// buries reports whether a tombstone is for a stored app.
func buries(t wire.Tombstone, app *argo.Application) bool {
	uid, assigned := FromHub(app)
	return assigned && app.Name == t.App && uid == t.UID
}

// condemn gives an app the finalizers with which it is to be deleted, or says why it may not be. The controller does the rest, through its gate.
func (w *world) condemn(app *argo.Application, t wire.Tombstone) error {
	if !buries(t, app) {
		return errAnother
	}
	if err := w.allowed().May(settings.HubDelete); err != nil {
		return refuse("the app is not deleted: %w", err)
	}
	cascade := slices.DeleteFunc(slices.Clone(t.Finalizers), func(name string) bool { return !application.IsCascadeFinalizer(name) })
	record := noted[taken](app, takenNote)
	switch {
	case len(cascade) == 0:
		// The app may only have moved, so its delete hooks must not run either, and no controller may put their finalizers back.
		if !slices.Contains(record.Annotations, skipReconcile) && app.DeletionTimestamp == nil {
			app.Annotations[skipReconcile], record.Annotations = "true", append(record.Annotations, skipReconcile)
			note(&app.ObjectMeta, takenNote, record)
		}
		app.Finalizers = slices.DeleteFunc(app.Finalizers, func(name string) bool {
			return application.IsCascadeFinalizer(name) || application.IsHookFinalizer(name)
		})
	case app.DeletionTimestamp == nil:
		if err := w.unpoliced(app.Spec.Project); err != nil {
			return err
		}
		if w.attached && manifest.Marks(app.Annotations).Protected() {
			return refuse(`the app is not deleted: it is protected in the agent's cluster, and its objects stay until its annotation %s is "false" there`, manifest.Protect)
		}
		if slices.Contains(record.Annotations, skipReconcile) {
			delete(app.Annotations, skipReconcile)
		}
		app.Finalizers = append(slices.DeleteFunc(app.Finalizers, application.IsCascadeFinalizer), slices.Compact(cascade)...)
	}
	return nil
}

package apps

import (
	"slices"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/service/api"
)

// shown returns an app as replies have it, without what may hold a secret. It shares all else with the app, so neither may be changed.
func shown(app *argo.Application) *argo.Application {
	out := *app
	api.DropCopies(&out.ObjectMeta)
	if state := app.Status.OperationState; state != nil && app.Operation != nil && state.Phase.Completed() {
		// Scripts would take the last operation's end for that of the one which they have just asked for.
		out.Status.OperationState = nil
	}
	if slices.ContainsFunc(operationsOf(&out), func(sync *argo.SyncOperation) bool { return sync.Manifests != nil }) ||
		slices.ContainsFunc(sourcesOf(&out), func(source *argo.ApplicationSource) bool { return api.MaskURL(source.RepoURL) != source.RepoURL }) {
		return withoutSecrets(out.DeepCopy())
	}
	return &out
}

func withoutSecrets(app *argo.Application) *argo.Application {
	for _, sync := range operationsOf(app) {
		sync.Manifests = nil
	}
	for _, source := range sourcesOf(app) {
		source.RepoURL = api.MaskURL(source.RepoURL)
	}
	return app
}

func operationsOf(app *argo.Application) (syncs []*argo.SyncOperation) {
	if app.Operation != nil && app.Operation.Sync != nil {
		syncs = append(syncs, app.Operation.Sync)
	}
	if state := app.Status.OperationState; state != nil && state.Operation.Sync != nil {
		syncs = append(syncs, state.Operation.Sync)
	}
	return syncs
}

// sourcesOf returns every source that an app has or remembers.
func sourcesOf(app *argo.Application) []*argo.ApplicationSource {
	status := &app.Status
	list := manifest.AppendSources(nil, app.Spec.Source, app.Spec.Sources)
	list = manifest.AppendSources(list, &status.Sync.ComparedTo.Source, status.Sync.ComparedTo.Sources)
	for i := range status.History {
		list = manifest.AppendSources(list, &status.History[i].Source, status.History[i].Sources)
	}
	for _, sync := range operationsOf(app) {
		list = manifest.AppendSources(list, sync.Source, sync.Sources)
	}
	if state := status.OperationState; state != nil && state.SyncResult != nil {
		list = manifest.AppendSources(list, &state.SyncResult.Source, state.SyncResult.Sources)
	}
	return list
}

// unmask puts the stored credentials back into the URLs that a caller has returned as they were shown.
func unmask(spec, stored *argo.ApplicationSpec) {
	for _, source := range manifest.AppendSources(nil, spec.Source, spec.Sources) {
		for _, known := range manifest.AppendSources(nil, stored.Source, stored.Sources) {
			if source.RepoURL == api.MaskURL(known.RepoURL) {
				source.RepoURL = known.RepoURL
			}
		}
	}
}

package apps

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
)

const (
	// maskedLogin stands for the credentials in a repository's URL.
	maskedLogin = "++++++++@"
	// tokenLength is the length from which a user name without a password is taken for a token.
	tokenLength = 20
)

// shown returns an app as replies have it, without what may hold a secret. It shares all else with the app, so neither may be changed.
func shown(app *argo.Application) *argo.Application {
	out := *app
	out.ManagedFields = nil
	if _, has := app.Annotations[corev1.LastAppliedConfigAnnotation]; has {
		out.Annotations = maps.Clone(app.Annotations)
		delete(out.Annotations, corev1.LastAppliedConfigAnnotation)
	}
	if state := app.Status.OperationState; state != nil && app.Operation != nil && state.Phase.Completed() {
		// Scripts would take the last operation's end for that of the one which they have just asked for.
		out.Status.OperationState = nil
	}
	if slices.ContainsFunc(operationsOf(&out), func(sync *argo.SyncOperation) bool { return sync.Manifests != nil }) ||
		slices.ContainsFunc(sourcesOf(&out), func(source *argo.ApplicationSource) bool { return maskURL(source.RepoURL) != source.RepoURL }) {
		return withoutSecrets(out.DeepCopy())
	}
	return &out
}

func withoutSecrets(app *argo.Application) *argo.Application {
	for _, sync := range operationsOf(app) {
		sync.Manifests = nil
	}
	for _, source := range sourcesOf(app) {
		source.RepoURL = maskURL(source.RepoURL)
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

func appendSources(list []*argo.ApplicationSource, one *argo.ApplicationSource, more argo.ApplicationSources) []*argo.ApplicationSource {
	if one != nil {
		list = append(list, one)
	}
	for i := range more {
		list = append(list, &more[i])
	}
	return list
}

// sourcesOf returns every source that an app has or remembers.
func sourcesOf(app *argo.Application) []*argo.ApplicationSource {
	status := &app.Status
	list := appendSources(nil, app.Spec.Source, app.Spec.Sources)
	list = appendSources(list, &status.Sync.ComparedTo.Source, status.Sync.ComparedTo.Sources)
	for i := range status.History {
		list = appendSources(list, &status.History[i].Source, status.History[i].Sources)
	}
	for _, sync := range operationsOf(app) {
		list = appendSources(list, sync.Source, sync.Sources)
	}
	if state := status.OperationState; state != nil && state.SyncResult != nil {
		list = appendSources(list, &state.SyncResult.Source, state.SyncResult.Sources)
	}
	return list
}

// maskURL hides a password or token that is written in a URL. A plain user name stays, as some hosts put one in each URL.
func maskURL(url string) string {
	if !strings.ContainsAny(url, "@?") {
		return url
	}
	plain := manifest.RedactURL(url)
	if plain == url {
		return url
	}
	scheme, rest, hasScheme := strings.Cut(plain, "://")
	if !hasScheme {
		return maskedLogin + plain
	}
	scheme += "://"
	if user, onlyUser := strings.CutSuffix(strings.TrimPrefix(url, scheme), "@"+rest); onlyUser && len(user) < tokenLength && !strings.Contains(user, ":") {
		return url
	}
	return scheme + maskedLogin + rest
}

// unmask puts the stored credentials back into the URLs that a caller has returned as they were shown.
func unmask(spec, stored *argo.ApplicationSpec) {
	for _, source := range appendSources(nil, spec.Source, spec.Sources) {
		for _, known := range appendSources(nil, stored.Source, stored.Sources) {
			if source.RepoURL == maskURL(known.RepoURL) {
				source.RepoURL = known.RepoURL
			}
		}
	}
}

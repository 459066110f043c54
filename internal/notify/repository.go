package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/notify/text"
)

// Commit is what repo.GetCommitMetadata returns.
type Commit struct {
	Message, Author string
	Date            time.Time
	Tags            []string
}

// repository is the variable repo, for one condition or message.
type repository struct {
	ctx     context.Context
	subject Subject
	// failed says that Git could not be read, which may pass.
	failed bool
}

func (r *repository) functions() map[string]any {
	return map[string]any{
		"RepoURLToHTTPS": text.HTTPS, "FullNameByRepoURL": text.Repository, "QueryEscape": url.QueryEscape,
		"GetCommitMetadata": r.commit, "GetAppDetails": r.details,
	}
}

func inGit(source argo.ApplicationSource) bool {
	return source.Chart == "" && !strings.HasPrefix(source.RepoURL, "oci://")
}

// commit looks in the source that the status has at the revision, or else in the first that is in Git.
func (r *repository) commit(revision string) (Commit, error) {
	app := r.subject.App
	sources := app.Spec.AllSources()
	i := slices.Index(app.Status.Sync.Revisions, revision)
	if state := app.Status.OperationState; i < 0 && state != nil && state.SyncResult != nil {
		i = slices.Index(state.SyncResult.Revisions, revision)
	}
	if i < 0 || i >= len(sources) {
		i = slices.IndexFunc(sources, inGit)
	}
	if i < 0 || !inGit(sources[i]) {
		return Commit{}, errors.New("the revision is not one of a source in Git")
	}
	commit, err := r.subject.Commit(r.ctx, sources[i].RepoURL, revision)
	r.failed = r.failed || err != nil
	return commit, err
}

// withRevisions puts the revisions that were asked for where a failure has left none. Templates for Argo CD count on that.
// It is not for triggers: with a branch as its oncePer, only the first failure would ever be sent.
func withRevisions(app *argo.Application) *argo.Application {
	filled := *app
	sync, sources := &filled.Status.Sync, app.Spec.AllSources()
	fill := func(single *string, several *[]string, asked []string) {
		if *single != "" || len(*several) > 0 || len(sources) == 0 {
			return
		}
		revisions := make([]string, len(sources))
		copy(revisions, asked)
		for i, source := range sources {
			revisions[i] = cmp.Or(revisions[i], source.TargetRevision, "HEAD")
		}
		if app.Spec.HasMultipleSources() {
			*several = revisions
		} else {
			*single = revisions[0]
		}
	}
	fill(&sync.Revision, &sync.Revisions, nil)
	if state := app.Status.OperationState; state != nil && state.SyncResult != nil && state.Operation.Sync != nil {
		asked, result := state.Operation.Sync.Revisions, new(*state.SyncResult)
		if !app.Spec.HasMultipleSources() {
			asked = []string{state.Operation.Sync.Revision}
		}
		fill(&result.Revision, &result.Revisions, asked)
		filled.Status.OperationState = new(*state)
		filled.Status.OperationState.SyncResult = result
	}
	return &filled
}

// synced returns the first source in Git, and the revision that was last synced to or else compared with.
func synced(app *argo.Application) (repoURL, revision string) {
	sources := app.Spec.AllSources()
	i := slices.IndexFunc(sources, inGit)
	if i < 0 {
		return "", ""
	}
	single, several := app.Status.Sync.Revision, app.Status.Sync.Revisions
	if state := app.Status.OperationState; state != nil && state.SyncResult != nil {
		single, several = state.SyncResult.Revision, state.SyncResult.Revisions
	}
	if i < len(several) {
		single = several[i]
	}
	return sources[i].RepoURL, single
}

// appDetails is what repo.GetAppDetails returns. It comes from the app alone, with nothing read from its source.
type appDetails struct {
	Type      string
	Helm      helmDetails
	Kustomize *argo.ApplicationSourceKustomize
	Directory *argo.ApplicationSourceDirectory
}

type helmDetails struct{ argo.ApplicationSourceHelm }

func (r *repository) details() (appDetails, error) {
	app := r.subject.App
	sources := app.Spec.AllSources()
	if len(sources) == 0 {
		return appDetails{}, errors.New("the app has no source")
	}
	first, kind := sources[0], app.Status.SourceType
	if len(app.Status.SourceTypes) > 0 {
		kind = app.Status.SourceTypes[0]
	}
	return appDetails{string(kind), helmDetails{*cmp.Or(first.Helm, &argo.ApplicationSourceHelm{})}, first.Kustomize, first.Directory}, nil
}

// GetParameterValueByName returns a parameter that the app sets. For any other it fails, since a blank would pass for the chart's value.
func (h helmDetails) GetParameterValueByName(name string) (string, error) {
	for _, parameter := range h.Parameters {
		if parameter.Name == name {
			return parameter.Value, nil
		}
	}
	return "", fmt.Errorf("the app's helm.parameters have no %q, and notifications do not read the chart's values", name)
}

// GetFileParameterPathByName returns the path of a file parameter, or "".
func (h helmDetails) GetFileParameterPathByName(name string) string {
	for _, parameter := range h.FileParameters {
		if parameter.Name == name {
			return parameter.Path
		}
	}
	return ""
}

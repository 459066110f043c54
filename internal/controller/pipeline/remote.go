package pipeline

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/credential"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/internal/render"
	"github.com/moorcd/moor/internal/source"
	"github.com/moorcd/moor/internal/source/helm"
	"github.com/moorcd/moor/internal/source/oci"
)

// refreshesHard reports whether exact chart versions are to be as fresh as branches,
// so that one that was published again is found.
func (s *Subject) refreshesHard() bool {
	return s.App != nil && s.App.Annotations[argo.AnnotationKeyRefresh] == string(argo.RefreshTypeHard)
}

// artifact returns the content of a source that has a chart or an oci:// repoURL. Its revision
// is the chart's version or the artifact's digest. The caller has checked repoURL against the project's sourceRepos.
func (r *Sources) artifact(ctx context.Context, s *Subject, src argo.ApplicationSource, revision string, notBefore time.Time) (render.Content, error) {
	if namesChart(src) {
		request := helm.Request{RepoURL: src.RepoURL, Chart: src.Chart, Version: revision, PassCredentials: src.Helm != nil && src.Helm.PassCredentials}
		return remote{r, s, notBefore}.chartWithSecret(ctx, request)
	}
	var found source.Artifact
	target := credential.Target{Kind: credential.OCI, Address: src.RepoURL, Project: s.Project.Name}
	err := r.try(ctx, s, target, notBefore, func(notBefore time.Time, fresh bool) (err error) {
		found, err = r.OCI.Resolve(ctx, oci.Request{
			URL: src.RepoURL, Access: target.Access(s.Repositories), Revision: revision,
			NotBefore: notBefore, Fresh: fresh, MaxBytes: s.Settings.Limits.ArtifactBytes,
		})
		return err
	})
	if err != nil {
		return render.Content{}, err
	}
	return render.Content{Tree: found.Tree, Revision: found.Revision, RepoURL: src.RepoURL}, nil
}

// remote returns what an app's renders may fetch. A refusal by the project is
// a SpecError, and a failure to fetch a FetchError.
func (r *Sources) remote(s *Subject, notBefore time.Time) render.Remote {
	return remote{r, s, notBefore}
}

type remote struct {
	sources   *Sources
	subject   *Subject
	notBefore time.Time
}

var _ render.DependencyRemote = remote{}

// chartWithSecret is chart with the access that the project has to the repository.
func (r remote) chartWithSecret(ctx context.Context, request helm.Request) (content render.Content, err error) {
	target := chartTarget(r.subject.Project.Name, request.RepoURL, request.Chart)
	err = r.sources.try(ctx, r.subject, target, r.notBefore, func(notBefore time.Time, fresh bool) (err error) {
		request.Access, request.NotBefore, request.Fresh = target.Access(r.subject.Repositories), notBefore, fresh
		content, err = r.chart(ctx, request)
		return err
	})
	return content, err
}

func (r remote) chart(ctx context.Context, request helm.Request) (render.Content, error) {
	request.MaxBytes = r.subject.Settings.Limits.ArtifactBytes
	found, err := r.sources.Charts.Resolve(ctx, request)
	if err != nil {
		return render.Content{}, err
	}
	return render.Content{Tree: found.Tree, Revision: found.Revision, RepoURL: request.RepoURL}, nil
}

// Chart gets a chart from a repository that the project permits.
func (r remote) Chart(ctx context.Context, repoURL, name, version string) (render.Content, error) {
	repoURL, err := r.addressOf(repoURL)
	if err == nil {
		err = r.permit(repoURL)
	}
	if err != nil {
		return render.Content{}, SpecError{err}
	}
	content, err := r.chartWithSecret(ctx, helm.Request{RepoURL: repoURL, Chart: name, Version: version})
	return content, asFetchError(err)
}

// Dependency is Chart for what a Chart.yaml depends on. As in Argo CD, a repository that
// sourceRepos merely do not list is still asked, though with no Secret. One that they deny is not.
func (r remote) Dependency(ctx context.Context, repoURL, name, version string) (render.Content, error) {
	address, err := r.addressOf(repoURL)
	if err != nil {
		return render.Content{}, SpecError{err}
	}
	unlisted := r.permit(address)
	if unlisted == nil || address != repoURL || r.denies(address) {
		return r.Chart(ctx, repoURL, name, version)
	}
	// As in Argo CD, it is enough that they list the Secret's own URL, such as a whole registry.
	target := chartTarget(r.subject.Project.Name, address, name)
	if secret, found := r.subject.Repositories.ForType(target.Kind, target.Address, target.Project); found && r.permit(secret.URL) == nil {
		content, err := r.chartWithSecret(ctx, helm.Request{RepoURL: address, Chart: name, Version: version})
		return content, asFetchError(err)
	}
	anonymous := reach.Access{Trust: r.subject.Repositories.Trust}
	content, err := r.chart(ctx, helm.Request{RepoURL: address, Chart: name, Version: version, Access: anonymous, NotBefore: r.notBefore, Fresh: r.subject.refreshesHard()})
	if err != nil {
		return content, FetchError{fmt.Errorf("%w; no Secret was used, since %w", err, unlisted)}
	}
	return content, nil
}

// Git gets a commit from a repository that the project permits.
func (r remote) Git(ctx context.Context, repoURL, revision string) (render.Content, error) {
	if err := r.permit(repoURL); err != nil {
		return render.Content{}, SpecError{err}
	}
	content, err := r.sources.commit(ctx, r.subject, repoURL, revision, "", r.notBefore)
	return content, asFetchError(err)
}

// File gets a file whose URL the project permits.
func (r remote) File(ctx context.Context, url string) ([]byte, error) {
	if err := r.permit(url); err != nil {
		return nil, SpecError{err}
	}
	var data []byte
	s, target := r.subject, credential.Target{Kind: credential.URL, Address: withoutQuery(url), Project: r.subject.Project.Name}
	err := r.sources.try(ctx, s, target, r.notBefore, func(notBefore time.Time, _ bool) (err error) {
		data, err = r.sources.Charts.File(ctx, url, target.Access(s.Repositories), notBefore, s.Settings.Limits.FileBytes)
		return err
	})
	return data, asFetchError(err)
}

func asFetchError(err error) error {
	if err == nil {
		return nil
	}
	return FetchError{err}
}

// addressOf turns "@name" and "alias:name" into the URL of the repository Secret with that name.
func (r remote) addressOf(repoURL string) (string, error) {
	name, isName := strings.CutPrefix(repoURL, "@")
	if !isName {
		name, isName = strings.CutPrefix(repoURL, "alias:")
	}
	if !isName {
		return repoURL, nil
	}
	if address, found := r.subject.Repositories.URLOf(name, r.subject.Project.Name); found {
		return address, nil
	}
	return "", fmt.Errorf("no repository Secret that project %s may use has the name %q", r.subject.Project.Name, name)
}

// permit says why the project does not permit an address in any of its spellings, or nil.
func (r remote) permit(address string) (err error) {
	if r.denies(address) {
		return fmt.Errorf("repository %s is not permitted in project %s: its sourceRepos deny it", manifest.RedactURL(address), r.subject.Project.Name)
	}
	for _, spelling := range spellings(address) {
		if err = r.subject.Limits().Source(spelling); err == nil {
			break
		}
	}
	return err
}

// denies reports whether a pattern of sourceRepos that starts with ! rules out any spelling of an address.
func (r remote) denies(address string) bool {
	limits, patterns := r.subject.Limits(), []string{"*"}
	for _, pattern := range limits.Project.Spec.SourceRepos {
		if strings.HasPrefix(pattern, "!") {
			patterns = append(patterns, pattern)
		}
	}
	limits.Project = &argo.AppProject{Spec: argo.AppProjectSpec{SourceRepos: patterns}}
	for _, spelling := range spellings(address) {
		if limits.Source(spelling) != nil {
			return true
		}
	}
	return false
}

// spellings has two for a registry: a Chart.yaml must write oci://, while apps and projects mostly do not.
func spellings(address string) []string {
	if address = withoutQuery(strings.TrimSpace(address)); oci.IsURL(address) {
		return []string{address[len("oci://"):], address}
	}
	return []string{address}
}

// withoutQuery keeps https://other?.example.com/ from matching https://*.example.com/**.
func withoutQuery(address string) string {
	if end := strings.IndexAny(address, "?#"); end >= 0 {
		return address[:end]
	}
	return address
}

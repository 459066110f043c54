package pipeline

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/live"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render"
	"github.com/moorcd/moor/internal/source"
	"github.com/moorcd/moor/internal/source/git"
)

// Ask says which state of an app is wanted.
type Ask struct {
	// Sources stand in for the spec's. With any of the first three fields set, the result is not the app's latest.
	Sources argo.ApplicationSources
	// Revisions, where not empty, stand in for the target revision of the source in the same place.
	Revisions []string
	// Manifests stand in for all that the sources render.
	Manifests []string
	// Fresh renders again whatever is cached.
	Fresh bool

	notBefore time.Time
}

// Desired is what Git says of an app at certain commits.
type Desired struct {
	Sources argo.ApplicationSources
	// Revisions holds the commit of each source.
	Revisions []string
	*Output
}

// Desired fetches and renders the pass's app.
func (p *Pass) Desired(ctx context.Context, ask Ask) (*Desired, error) {
	ask.notBefore = p.FetchedSince
	return p.desiredOf(ctx, p.Subject, ask)
}

// desiredOf renders any app. A repository's refs are listed once for all its
// apps, so another app of the same repository is seen at the pass's commit or a later one.
func (p *Pass) desiredOf(ctx context.Context, s *Subject, ask Ask) (desired *Desired, err error) {
	catalog, err := p.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	p.wait(func() { desired, err = p.Sources.desired(ctx, s, catalog, ask) })
	return desired, err
}

// desired may be called for any app, from any goroutine.
func (r *Sources) desired(ctx context.Context, s *Subject, catalog *live.Catalog, ask Ask) (*Desired, error) {
	d := &Desired{Sources: ask.Sources}
	if d.Sources == nil {
		d.Sources = s.App.Spec.AllSources()
	}
	if err := checkSources(s, d.Sources); err != nil {
		return nil, err
	}
	contents, err := r.resolve(ctx, s, d.Sources, ask)
	if err != nil {
		return nil, err
	}
	for _, content := range contents {
		d.Revisions = append(d.Revisions, content.Revision)
	}
	var results []*render.Result
	if len(ask.Manifests) > 0 {
		results, err = decodeManifests(ask.Manifests)
	} else {
		results, err = r.render(ctx, s, catalog, d.Sources, contents, ask.Fresh)
	}
	if err != nil {
		return nil, err
	}
	if d.Output, err = s.output(results, catalog); err != nil {
		return nil, err
	}
	if ask.Sources == nil && ask.Revisions == nil && ask.Manifests == nil {
		s.Memo.mu.Lock()
		if last := s.Memo.latest; last != nil && !slices.Equal(last.Revisions, d.Revisions) {
			s.Memo.previous = last.Revisions
		}
		s.Memo.latest = d
		s.Memo.mu.Unlock()
	}
	return d, nil
}

var refName = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)

// sourceField names a source as its spec does.
func sourceField(s *Subject, i int) string {
	if s.App.Spec.HasMultipleSources() {
		return "spec.sources[" + strconv.Itoa(i) + "]"
	}
	return "spec.source"
}

func checkSources(s *Subject, sources argo.ApplicationSources) error {
	if len(sources) == 0 {
		return InvalidSpec("spec.source or spec.sources is required")
	}
	refs := map[string]bool{}
	for i, src := range sources {
		field := sourceField(s, i)
		switch {
		case strings.TrimSpace(src.RepoURL) == "":
			return InvalidSpec("%s.repoURL is required", field)
		case src.Ref != "" && src.Chart != "":
			return InvalidSpec("%s: a source with a ref cannot have a chart", field)
		case src.Chart != "":
			return InvalidSpec("%s.chart: Helm repositories are not supported yet", field)
		case strings.HasPrefix(src.RepoURL, "oci://"):
			return InvalidSpec("%s.repoURL: OCI artifacts are not supported yet", field)
		case src.Plugin != nil:
			return InvalidSpec("%s.plugin: plugins are not supported yet", field)
		case src.Path == "" && src.Ref == "":
			// Rendering the root, or nothing, in its place could prune the whole app.
			return InvalidSpec(`%s.path is required; write "." for the repository's root`, field)
		case src.Ref != "" && !refName.MatchString(src.Ref):
			return InvalidSpec("%s.ref: %q may hold only letters, digits, _ and -", field, src.Ref)
		case src.Ref != "" && refs[src.Ref]:
			return InvalidSpec("%s.ref: another source is also called %q", field, src.Ref)
		}
		refs[src.Ref] = true
		if err := s.Limits().Source(src.RepoURL); err != nil {
			return SpecError{err}
		}
	}
	return nil
}

func (r *Sources) resolve(ctx context.Context, s *Subject, sources argo.ApplicationSources, ask Ask) ([]render.Content, error) {
	contents := make([]render.Content, len(sources))
	for i, src := range sources {
		request := git.Request{URL: src.RepoURL, Revision: src.TargetRevision, TagPrefix: src.TagPrefix, NotBefore: ask.notBefore}
		if i < len(ask.Revisions) && ask.Revisions[i] != "" {
			request.Revision = ask.Revisions[i]
		}
		if repo, ok := s.Repositories.For(src.RepoURL, s.Project.Name); ok {
			request.Credentials = source.Credentials{Secret: repo.Secret, Username: repo.Username, Password: repo.Password}
		}
		commit, err := r.Git.Resolve(ctx, request)
		if err != nil {
			return nil, FetchError{fmt.Errorf("%s: %w", sourceField(s, i), err)}
		}
		contents[i] = render.Content{Tree: commit.Tree, Revision: commit.SHA, RepoURL: src.RepoURL}
	}
	return contents, nil
}

func (r *Sources) render(ctx context.Context, s *Subject, catalog *live.Catalog, sources argo.ApplicationSources, contents []render.Content, fresh bool) ([]*render.Result, error) {
	limits := s.Settings.Limits
	input := render.Input{
		App:     render.App{Name: s.App.Name, InstanceName: s.Instance, Namespace: s.App.Spec.Destination.Namespace, Project: s.Project.Name},
		Cluster: render.Capabilities{KubeVersion: catalog.Version, APIVersions: catalog.APIVersions},
		Limits: render.Limits{
			FileBytes: limits.FileBytes, OutputBytes: limits.OutputBytes, Objects: limits.Objects,
			Time: limits.RenderTime, Memory: limits.RenderMemory,
		},
		KustomizeBuildOptions: s.Settings.KustomizeBuildOptions, Fresh: fresh,
	}
	for i, src := range sources {
		if src.Ref != "" {
			if input.Refs == nil {
				input.Refs = map[string]render.Content{}
			}
			input.Refs[src.Ref] = contents[i]
		}
	}
	results := make([]*render.Result, len(sources))
	for i, src := range sources {
		input.Source, input.Content, input.Slot = src, contents[i], slotPrefix(s.Instance)+strconv.Itoa(i)
		result, err := r.Renderer.Render(ctx, input)
		if err != nil {
			return nil, &RenderError{
				Content: contents[i], Path: src.Path,
				error: fmt.Errorf("%s: render at %.7s: %w", sourceField(s, i), contents[i].Revision, err),
			}
		}
		results[i] = result
	}
	return results, nil
}

// RenderError says that a source could not be rendered.
type RenderError struct {
	error
	Content render.Content
	Path    string
}

// Unwrap returns the cause.
func (e *RenderError) Unwrap() error { return e.error }

func slotPrefix(instance string) string { return instance + "/" }

// Forget drops the cached renders of an app.
func (r *Sources) Forget(instance string) { r.Renderer.Forget(slotPrefix(instance)) }

func decodeManifests(texts []string) ([]*render.Result, error) {
	result := &render.Result{}
	for i, text := range texts {
		objects, err := manifest.Decode(fmt.Sprintf("operation.sync.manifests[%d]", i), []byte(text))
		if err != nil {
			return nil, err
		}
		result.Objects = append(result.Objects, objects...)
	}
	return []*render.Result{result}, nil
}

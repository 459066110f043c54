package repositories

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
	"github.com/moorcd/moor/internal/settings"
	"github.com/moorcd/moor/internal/source/git"
	"github.com/moorcd/moor/internal/source/helm"
	"github.com/moorcd/moor/internal/source/oci"
)

const (
	// browseAge is how old an answer may be, for a form that asks at each key.
	browseAge  = 10 * time.Second
	browseTime = time.Minute
)

func since(fresh bool) time.Time {
	if fresh {
		return time.Now()
	}
	return time.Now().Add(-browseAge)
}

// reach returns how a project reaches a URL, for a caller who may see the repository that this stands for: the
// project's if the project has a Secret for it, and otherwise the shared one.
func (s *service) reach(c *api.Caller, kind, url, project string) (reach.Access, error) {
	known := s.env.Plane.Current().Repositories
	way := known.Access(kind, url, project)
	owner := ""
	if way.Secret != known.Access(kind, url, "").Secret ||
		slices.ContainsFunc(known.ScopedTo(project), func(own string) bool { return settings.SameRepository(own, url) }) {
		owner = project
	}
	if s.require(c, access.Get, owner, url) != nil {
		return reach.Access{}, api.ErrDenied
	}
	if url == "" {
		return reach.Access{}, rpc.Errorf(rpc.InvalidArgument, "the request names no repository")
	}
	return way, nil
}

// reachFor is reach for a query that need not name the project of a stored repository.
func (s *service) reachFor(c *api.Caller, kind string, q *rpc.RepoQuery) (reach.Access, error) {
	project := q.AppProject
	if found, err := s.find(c, settings.RepositorySecret, access.Get, q.Repo, project); err == nil {
		project = text(found[0], "project")
	}
	return s.reach(c, kind, q.Repo, project)
}

func (s *service) refs(ctx context.Context, c *api.Caller, q *rpc.RepoQuery) (*rpc.Refs, error) {
	way, err := s.reachFor(c, "git", q)
	if err != nil {
		return nil, err
	}
	branches, tags, err := s.env.Sources.Git.Names(ctx, git.Request{URL: q.Repo, Access: way, NotBefore: since(q.ForceRefresh)})
	return &rpc.Refs{Branches: branches, Tags: tags}, err
}

func (s *service) ociTags(ctx context.Context, c *api.Caller, q *rpc.RepoQuery) (*rpc.Refs, error) {
	way, err := s.reachFor(c, "oci", q)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, browseTime)
	defer cancel()
	tags, err := oci.Versions(ctx, q.Repo, way)
	return &rpc.Refs{Tags: tags}, err
}

func (s *service) charts(ctx context.Context, c *api.Caller, q *rpc.RepoQuery) (*rpc.HelmCharts, error) {
	way, err := s.reachFor(c, "helm", q)
	if err != nil {
		return nil, err
	}
	if helm.IsRegistry(q.Repo) {
		return nil, rpc.Errorf(rpc.InvalidArgument, "%s is a registry, which has no list of its charts", redact(q.Repo))
	}
	versions, err := s.env.Sources.Charts.Versions(ctx, helm.Request{RepoURL: q.Repo, Access: way, NotBefore: since(q.ForceRefresh)})
	list := &rpc.HelmCharts{}
	for _, name := range slices.Sorted(maps.Keys(versions)) {
		list.Items = append(list.Items, &rpc.HelmChart{Name: name, Versions: versions[name]})
	}
	return list, err
}

// files returns those of a source, as the apps of a project get them.
func (s *service) files(ctx context.Context, c *api.Caller, src argo.ApplicationSource, projectName string) (fs.FS, error) {
	kind := "git"
	if oci.IsURL(src.RepoURL) {
		kind = "oci"
	} else if src.Chart != "" {
		kind = "helm"
	}
	if _, err := s.reach(c, kind, src.RepoURL, projectName); err != nil {
		return nil, err
	}
	project, current := s.env.Plane.Project(projectName), s.env.Plane.Current()
	if project == nil {
		return nil, rpc.Errorf(rpc.NotFound, "the project %s does not exist", projectName)
	}
	if err := (gate.Limits{Project: project}).Source(src.RepoURL); err != nil {
		return nil, rpc.Errorf(rpc.PermissionDenied, "%w", err)
	}
	return s.env.Sources.FilesOf(ctx, pipeline.Reader{Project: project, Settings: current.Settings, Repositories: current.Repositories}, src, since(false))
}

func (s *service) apps(ctx context.Context, c *api.Caller, q *rpc.RepoAppsQuery) (*rpc.RepoApps, error) {
	project := cmp.Or(q.AppProject, argo.DefaultAppProjectName)
	if object := project + "/" + q.AppName; !c.May(access.Applications, access.Create, object) && !c.May(access.Applications, access.Update, object) {
		return nil, api.ErrDenied
	}
	files, err := s.files(ctx, c, argo.ApplicationSource{RepoURL: q.Repo, TargetRevision: q.Revision}, project)
	if err != nil {
		return nil, err
	}
	items, err := appsIn(ctx, files)
	return &rpc.RepoApps{Items: items}, err
}

// appDetails shows any source to a caller who may create the app. One who may only see it gets the sources that it has or had.
func (s *service) appDetails(ctx context.Context, c *api.Caller, q *rpc.RepoAppDetailsQuery) (*rpc.RepoAppDetails, error) {
	project := cmp.Or(q.AppProject, argo.DefaultAppProjectName)
	if q.Source == nil {
		return nil, rpc.Errorf(rpc.InvalidArgument, "the request has no source")
	}
	if !c.May(access.Applications, access.Create, project+"/"+q.AppName) {
		app, err := s.env.App(ctx, c, api.AppRef{Name: q.AppName, Project: project}, access.Get)
		if err != nil || !hasHad(app, *q.Source) {
			return nil, api.ErrDenied
		}
	}
	files, err := s.files(ctx, c, *q.Source, project)
	if err != nil {
		return nil, err
	}
	return detailsOf(files, *q.Source)
}

func hasHad(app *argo.Application, src argo.ApplicationSource) bool {
	sources := slices.Clone(app.Spec.AllSources())
	for _, past := range app.Status.History {
		past.Source.TargetRevision = past.Revision
		sources = append(sources, past.Source)
		for i, one := range past.Sources[:min(len(past.Sources), len(past.Revisions))] {
			one.TargetRevision = past.Revisions[i]
			sources = append(sources, one)
		}
	}
	return slices.ContainsFunc(sources, func(had argo.ApplicationSource) bool { return equality.Semantic.DeepEqual(had, src) })
}

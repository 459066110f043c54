// Package projects serves AppProjects, their roles and their tokens.
package projects

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
	"github.com/moorcd/moor/internal/service/clusters"
	"github.com/moorcd/moor/internal/service/repositories"
)

type service struct{ *api.Env }

// Handlers returns the package's part of the API.
func Handlers(env *api.Env) []api.Handler {
	s := service{env}
	return []api.Handler{
		api.Unary(rpc.ListProjects, s.list),
		api.Unary(rpc.GetProject, s.get),
		api.Unary(rpc.GetDetailedProject, s.detailed),
		api.Unary(rpc.GetGlobalProjects, s.globals),
		api.Unary(rpc.ListProjectEvents, s.events),
		api.Unary(rpc.GetProjectWindows, s.windows),
		api.Unary(rpc.CreateProject, s.create),
		api.Unary(rpc.UpdateProject, s.update),
		api.Unary(rpc.DeleteProject, s.delete),
		api.Unary(rpc.CreateProjectToken, s.createToken),
		api.Unary(rpc.DeleteProjectToken, s.deleteToken),
	}
}

func (s service) list(ctx context.Context, c *api.Caller, _ *rpc.ProjectQuery) (*argo.AppProjectList, error) {
	list := &argo.AppProjectList{}
	if err := s.Plane.Argo.Get().Namespace(s.Plane.Namespace).Resource("appprojects").Do(ctx).Into(list); err != nil {
		return nil, fmt.Errorf("list the projects: %w", err)
	}
	list.Items = slices.DeleteFunc(list.Items, func(p argo.AppProject) bool { return !c.May(access.Projects, access.Get, p.Name) })
	for i := range list.Items {
		shown(&list.Items[i])
	}
	return list, nil
}

// shown makes a stored project a reply.
func shown(project *argo.AppProject) *argo.AppProject {
	api.DropCopies(&project.ObjectMeta)
	for i, url := range project.Spec.SourceRepos {
		project.Spec.SourceRepos[i] = api.MaskURL(url)
	}
	setTokens(project, tokensOf(project))
	return project
}

// unmask puts back into a project that a caller has returned what shown had hidden.
func unmask(next, stored *argo.AppProject) {
	for i, url := range next.Spec.SourceRepos {
		if j := slices.IndexFunc(stored.Spec.SourceRepos, func(known string) bool { return api.MaskURL(known) == url }); j >= 0 {
			next.Spec.SourceRepos[i] = stored.Spec.SourceRepos[j]
		}
	}
	if applied, has := stored.Annotations[corev1.LastAppliedConfigAnnotation]; has {
		metav1.SetMetaDataAnnotation(&next.ObjectMeta, corev1.LastAppliedConfigAnnotation, applied)
	}
}

func (s service) failure(name string, err error) error {
	if apierrors.IsNotFound(err) {
		return rpc.Errorf(rpc.NotFound, "project %q not found in namespace %s", name, s.Plane.Namespace)
	}
	return fmt.Errorf("project %s: %w", name, err)
}

func (s service) read(ctx context.Context, c *api.Caller, name, action string) (*argo.AppProject, error) {
	if err := c.Require(access.Projects, action, name); err != nil {
		return nil, err
	}
	project, err := s.Plane.Stores.Projects.Get(ctx, types.NamespacedName{Name: name})
	if err != nil {
		return nil, s.failure(name, err)
	}
	return shown(project), nil
}

func (s service) get(ctx context.Context, c *api.Caller, q *rpc.ProjectQuery) (*argo.AppProject, error) {
	return s.read(ctx, c, q.Name, access.Get)
}

func (s service) detailed(ctx context.Context, c *api.Caller, q *rpc.ProjectQuery) (*rpc.DetailedProject, error) {
	project, err := s.get(ctx, c, q)
	if err != nil {
		return nil, err
	}
	globals, err := s.globalsOf(ctx, c, project)
	return &rpc.DetailedProject{
		Project: project, GlobalProjects: globals, Repositories: repositories.OfProject(s.Env, q.Name), Clusters: clusters.OfProject(s.Env, q.Name),
	}, err
}

func (s service) globals(ctx context.Context, c *api.Caller, q *rpc.ProjectQuery) (*rpc.GlobalProjects, error) {
	project, err := s.get(ctx, c, q)
	if err != nil {
		return nil, err
	}
	globals, err := s.globalsOf(ctx, c, project)
	return &rpc.GlobalProjects{Items: globals}, err
}

// globalsOf shows the limits that bind a project. Their roles do not, and are only for those who may see them.
func (s service) globalsOf(ctx context.Context, c *api.Caller, project *argo.AppProject) (globals []*argo.AppProject, err error) {
	for _, name := range s.Plane.Current().Settings.GlobalProjectsOf(project) {
		global, err := s.Plane.Stores.Projects.Get(ctx, types.NamespacedName{Name: name})
		if apierrors.IsNotFound(err) {
			continue
		} else if err != nil {
			return nil, s.failure(name, err)
		}
		if !c.May(access.Projects, access.Get, name) {
			global.Spec.Roles, global.Annotations = nil, nil
		}
		globals = append(globals, shown(global))
	}
	return globals, nil
}

func (s service) events(ctx context.Context, c *api.Caller, q *rpc.ProjectQuery) (*rpc.EventList, error) {
	project, err := s.get(ctx, c, q)
	if err != nil {
		return nil, err
	}
	return s.EventsOf(ctx, project)
}

func (s service) windows(ctx context.Context, c *api.Caller, q *rpc.ProjectQuery) (*rpc.ProjectWindows, error) {
	project, err := s.get(ctx, c, q)
	if err != nil {
		return nil, err
	}
	reply := &rpc.ProjectWindows{}
	for i, window := range project.Spec.SyncWindows {
		if window == nil {
			continue
		}
		if active, err := gate.WindowActive(window, time.Now()); err != nil {
			return nil, rpc.Errorf(rpc.FailedPrecondition, "project %s: spec.syncWindows[%d]: %w", q.Name, i, err)
		} else if active {
			reply.Windows = append(reply.Windows, window)
		}
	}
	return reply, nil
}

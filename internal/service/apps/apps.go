// Package apps serves Applications themselves: their specs, operations, pauses and approvals.
package apps

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

// The reasons of Events, as Argo CD names them.
const (
	reasonCreated = "ResourceCreated"
	reasonUpdated = "ResourceUpdated"
	reasonDeleted = "ResourceDeleted"
	reasonStarted = "OperationStarted"
)

// echoPatience is how long a write waits for lists to show it.
const echoPatience = time.Second

type service struct {
	*api.Env
	index *index
}

// Handlers returns the package's part of the API.
func Handlers(env *api.Env) []api.Handler {
	s := &service{env, newIndex(env.Plane.Namespace)}
	env.Plane.Apps.OnChange(s.index.note)
	return []api.Handler{
		api.Unary(rpc.ListApplications, s.list),
		api.Stream(rpc.WatchApplications, s.watch),
		api.Stream(rpc.WatchSummaries, s.newSummaries().watch),
		api.Unary(rpc.GetApplication, s.get),
		api.Unary(rpc.CreateApplication, s.create),
		api.Unary(rpc.UpdateApplication, s.update),
		api.Unary(rpc.UpdateApplicationSpec, s.updateSpec),
		api.Unary(rpc.PatchApplication, s.patch),
		api.Unary(rpc.DeleteApplication, s.delete),
		api.Unary(rpc.SyncApplication, s.sync),
		api.Unary(rpc.RollbackApplication, s.rollback),
		api.Unary(rpc.TerminateOperation, s.terminate),
		api.Unary(rpc.GetApplicationSyncWindows, s.syncWindows),
		api.Unary(rpc.GetApplicationState, s.state),
		api.Unary(rpc.PauseApplication, s.pause),
		api.Unary(rpc.ResumeApplication, s.resume),
		api.Unary(rpc.ApproveApplication, s.approve),
		api.Unary(rpc.SteerCanary, s.steerCanary),
		api.Unary(rpc.ListApprovals, s.approvals),
	}
}

func refOf(ref *rpc.ApplicationRef) api.AppRef {
	return api.AppRef{Name: ref.Name, Namespace: ref.AppNamespace, Project: ref.Project}
}

// seenApp is Env.App for the methods that also take the right to get the app.
func (s *service) seenApp(ctx context.Context, c *api.Caller, ref api.AppRef, action string) (*argo.Application, error) {
	app, err := s.App(ctx, c, ref, access.Get)
	if err != nil {
		return nil, err
	}
	return app, s.require(c, action, app)
}

func (s *service) require(c *api.Caller, action string, app *argo.Application) error {
	return c.Require(access.Applications, action, s.Object(app))
}

func (s *service) audit(ctx context.Context, c *api.Caller, app *argo.Application, reason, format string, args ...any) {
	s.Audit(ctx, c, argo.GroupVersion.WithKind("Application"), app, reason, fmt.Sprintf(format, args...))
}

// change edits the newest version of an app for which the caller's rights have been checked. They hold for no other app of its name, and in no other project.
func (s *service) change(ctx context.Context, app *argo.Application, edit func(*argo.Application) error) (*argo.Application, error) {
	changed, err := s.Plane.Stores.Apps.Change(ctx, manifest.NameOf(app), func(stored *argo.Application) error {
		if stored.UID != app.UID || stored.Spec.ProjectName() != app.Spec.ProjectName() {
			return errChanged(app)
		}
		return edit(stored)
	})
	switch {
	case apierrors.IsConflict(err):
		return nil, errChanged(app)
	case err != nil:
		return nil, err
	}
	s.echo(ctx, changed)
	return changed, nil
}

func errChanged(app *argo.Application) error {
	return rpc.Errorf(rpc.Aborted, "app %s was changed meanwhile, and nothing was done; try again", app.Name)
}

// echo waits until lists show a write, so that the caller's next call finds it.
func (s *service) echo(ctx context.Context, written *argo.Application) {
	ctx, cancel := context.WithTimeout(ctx, echoPatience)
	defer cancel()
	// The write stands, whether or not they catch up in time.
	_, _ = s.index.await(ctx, manifest.NameOf(written), func(e *entry) bool {
		return e == nil && written.DeletionTimestamp != nil || e != nil && e.version >= versionOf(written)
	})
}

package apps

import (
	"context"
	"errors"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

// rollback only asks for the operation. The controller stores the pin before it begins, so no automatic sync can come between the two.
func (s *service) rollback(ctx context.Context, c *api.Caller, q *rpc.ApplicationRollbackRequest) (*argo.Application, error) {
	app, err := s.App(ctx, c, api.AppRef{Name: q.Name, Namespace: q.AppNamespace, Project: q.Project}, access.Sync)
	if err == nil {
		err = writable(app, "rolled back")
	}
	if err != nil {
		return nil, err
	}
	operation, err := rollbackTo(app, q)
	if err != nil {
		return nil, err
	}
	if err := s.open(ctx, app, q.DryRun); err != nil {
		return nil, err
	}
	if application.Automated(app) && !q.DryRun && s.Plane.States.Absent() {
		return nil, rpc.Errorf(rpc.FailedPrecondition, "auto-sync would undo the rollback: %w", control.ErrNoPins)
	}
	if app, err = s.start(ctx, c, app, operation); err != nil {
		return nil, err
	}
	if q.DryRun {
		s.audit(ctx, c, app, reasonStarted, "initiated a dry run of a rollback to %d", q.ID)
	} else {
		s.audit(ctx, c, app, reasonStarted, "initiated rollback to %d", q.ID)
	}
	return shown(app), nil
}

func rollbackTo(app *argo.Application, q *rpc.ApplicationRollbackRequest) (*argo.Operation, error) {
	operation, err := application.RollbackTo(app, q.ID)
	if errors.Is(err, application.ErrNoSuchSync) {
		return nil, rpc.Errorf(rpc.InvalidArgument, "app %s has no sync with id %d in its history; see: moor app history %s", app.Name, q.ID, manifest.NameOf(app))
	} else if err != nil {
		return nil, rpc.Errorf(rpc.FailedPrecondition, "%w", err)
	}
	operation.Sync.DryRun, operation.Sync.Prune = q.DryRun, q.Prune
	return expecting(operation, q.PlanDigest)
}

package apps

import (
	"cmp"
	"context"
	"reflect"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

var errBusy = rpc.Errorf(rpc.FailedPrecondition, "another operation is already in progress; wait for it, or terminate it")

// idle says why an app cannot take an operation, or nil.
func idle(app *argo.Application) error {
	switch {
	case app.DeletionTimestamp != nil:
		return errDeleting(app)
	case app.Operation != nil || application.Running(app):
		return errBusy
	}
	return nil
}

// open says why a person may not sync an app now, or nil. A dry run writes nothing, so neither a pause nor a window stops it.
func (s *service) open(ctx context.Context, app *argo.Application, dryRun bool) error {
	if err := cmp.Or(idle(app), s.commandable(app)); err != nil || dryRun {
		return err
	}
	windows, err := s.windowsOf(app)
	if err != nil {
		return err
	}
	if reason := windows.Closed(time.Now(), time.Time{}, true); reason != "" {
		return rpc.Errorf(rpc.PermissionDenied, "cannot sync: %s", reason)
	}
	state, err := s.Plane.ReadState(ctx, app)
	if err == nil && state.Pause != nil {
		return rpc.Errorf(rpc.FailedPrecondition, "cannot sync: app %s is paused: %s. To end that, run: moor app resume %s", app.Name, state.Pause.Reason, manifest.NameOf(app))
	}
	return err
}

// start asks the controller for an operation that was made from the app's spec.
func (s *service) start(ctx context.Context, c *api.Caller, app *argo.Application, operation *argo.Operation) (*argo.Application, error) {
	operation.InitiatedBy = argo.OperationInitiator{Username: c.Name}
	return s.change(ctx, app, func(stored *argo.Application) error {
		if !reflect.DeepEqual(stored.Spec, app.Spec) {
			return errChanged(app)
		}
		err := idle(stored)
		stored.Operation = operation
		return err
	})
}

func (s *service) terminate(ctx context.Context, c *api.Caller, q *rpc.ApplicationRef) (*rpc.Empty, error) {
	app, err := s.App(ctx, c, refOf(q), access.Sync)
	if err != nil {
		return nil, err
	}
	app, err = s.change(ctx, app, func(app *argo.Application) error {
		switch {
		case application.Running(app):
			app.Status.OperationState.Phase = argo.OperationTerminating
		case app.Operation != nil:
			// The controller has not taken it up, so there is nothing to clean up after.
			app.Operation = nil
		default:
			return rpc.Errorf(rpc.InvalidArgument, "no operation is in progress for app %s", app.Name)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	s.audit(ctx, c, app, reasonUpdated, "terminated running operation")
	return &rpc.Empty{}, nil
}

func (s *service) windowsOf(app *argo.Application) (gate.Windows, error) {
	project, err := s.Plane.ProjectFor(app.Spec.ProjectName(), app.Namespace)
	if err != nil {
		return gate.Windows{}, rpc.Errorf(rpc.FailedPrecondition, "app %s: %w", app.Name, err)
	}
	to := app.Spec.Destination
	limits := gate.Limits{Project: project, Server: to.Server, Name: to.Name}
	if cluster, err := s.Plane.Current().Clusters.Find(to.Server, to.Name, project.Name); err == nil {
		limits.Server, limits.Name = cluster.Server, cluster.Name
	}
	return limits.Windows(app.Name, to.Namespace), nil
}

func (s *service) syncWindows(ctx context.Context, c *api.Caller, q *rpc.ApplicationRef) (*rpc.ApplicationSyncWindows, error) {
	app, err := s.App(ctx, c, refOf(q), access.Get)
	if err != nil {
		return nil, err
	}
	windows, err := s.windowsOf(app)
	if err != nil {
		return nil, err
	}
	if err := windows.Fault(); err != nil {
		return nil, rpc.Errorf(rpc.FailedPrecondition, "no sync can run: %w", err)
	}
	describe := func(list []*argo.SyncWindow) (described []rpc.ApplicationSyncWindow) {
		for _, w := range list {
			described = append(described, rpc.ApplicationSyncWindow{Kind: w.Kind, Schedule: w.Schedule, Duration: w.Duration, ManualSync: w.ManualSync})
		}
		return described
	}
	now := time.Now()
	assigned, active := windows.List(now)
	return &rpc.ApplicationSyncWindows{
		ActiveWindows: describe(active), AssignedWindows: describe(assigned), CanSync: windows.Closed(now, time.Time{}, true) == "",
	}, nil
}

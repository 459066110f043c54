package apps

import (
	"context"
	"slices"
	"strings"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

func errDeleting(app *argo.Application) error {
	return rpc.Errorf(rpc.FailedPrecondition, "app %s is being deleted", app.Name)
}

// finalizerFor returns the finalizer that a deletion asks for, or "" if the app's objects are to stay.
func finalizerFor(q *rpc.ApplicationDeleteRequest) (string, error) {
	switch policy := strings.ToLower(q.PropagationPolicy); {
	case q.Cascade != nil && !*q.Cascade && policy != "":
		return "", rpc.Errorf(rpc.InvalidArgument, "cannot set propagation policy when cascading is disabled")
	case q.Cascade != nil && !*q.Cascade:
		return "", nil
	case policy == "":
		return argo.ResourcesFinalizerName, nil
	case policy == "foreground":
		return argo.ForegroundPropagationPolicyFinalizer, nil
	case policy == "background":
		return argo.BackgroundPropagationPolicyFinalizer, nil
	}
	return "", rpc.Errorf(rpc.InvalidArgument, "invalid propagation policy: %q is neither foreground nor background", q.PropagationPolicy)
}

func (s *service) delete(ctx context.Context, c *api.Caller, q *rpc.ApplicationDeleteRequest) (*rpc.Empty, error) {
	app, err := s.seenApp(ctx, c, api.AppRef{Name: q.Name, Namespace: q.AppNamespace, Project: q.Project}, access.Delete)
	if err != nil {
		return nil, err
	}
	// What is shown of an agent that cannot connect may be cleared away.
	if agent, _ := moor.LocalApp(app); agent != "" && !s.unreachable(agent) {
		return nil, writable(app, "deleted")
	}
	finalizer, err := finalizerFor(q)
	if err != nil {
		return nil, err
	}
	app, err = s.change(ctx, app, func(app *argo.Application) error {
		if agent, _ := moor.LocalApp(app); agent != "" {
			return nil
		}
		if finalizer == "" {
			app.Finalizers = s.withoutLostAgents(app.Finalizers)
		}
		// Kubernetes takes no new finalizer once a deletion has begun. A request that names no policy keeps the app's own.
		if finalizer == "" || app.DeletionTimestamp == nil && (q.PropagationPolicy != "" || !cascades(app)) {
			if app.Finalizers = slices.DeleteFunc(app.Finalizers, application.IsCascadeFinalizer); finalizer != "" {
				app.Finalizers = append(app.Finalizers, finalizer)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if app.DeletionTimestamp == nil {
		if err := s.Plane.Stores.Apps.Delete(ctx, app); err != nil {
			return nil, err
		}
		patience, cancel := context.WithTimeout(ctx, echoPatience)
		defer cancel()
		// The deletion stands, whether or not lists show it in time.
		_, _ = s.index.await(patience, manifest.NameOf(app), func(e *entry) bool { return e == nil || e.app.UID != app.UID || e.app.DeletionTimestamp != nil })
	}
	if cascades(app) {
		s.audit(ctx, c, app, reasonDeleted, "deleted application with its objects")
	} else {
		s.audit(ctx, c, app, reasonDeleted, "deleted application and left its objects")
	}
	return &rpc.Empty{}, nil
}

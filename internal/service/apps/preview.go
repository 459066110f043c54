package apps

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

// AsSaved returns a request's app as it would be stored, and the app that it would replace or nil, if the caller may save it.
// It renders the app only for a caller who may not get it, and so will be shown no plan.
func AsSaved(ctx context.Context, env *api.Env, c *api.Caller, q *rpc.AppPreviewRequest) (stored, next *argo.Application, err error) {
	s, wanted := &service{Env: env}, &argo.Application{}
	if err := api.DecodeManifest(q.Application, "Application", wanted); err != nil {
		return nil, nil, err
	}
	if q.Update {
		stored, next, err = s.asUpdated(ctx, c, wanted)
	} else {
		next, err = s.asCreated(ctx, c, wanted)
	}
	if err != nil {
		return nil, nil, err
	}
	return stored, next, s.validate(ctx, next, !c.May(access.Applications, access.Get, s.Object(next)))
}

func (s *service) asCreated(ctx context.Context, c *api.Caller, wanted *argo.Application) (*argo.Application, error) {
	app, err := s.admit(c, wanted)
	if err != nil {
		return nil, err
	}
	// Objects are tracked by the app's name, so its plan would show those of a namesake.
	switch existing, err := s.Plane.Stores.Apps.Get(ctx, manifest.NameOf(app)); {
	case apierrors.IsNotFound(err):
		return app, nil
	case err != nil:
		return nil, err
	case existing.Spec.ProjectName() != app.Spec.ProjectName() && !c.May(access.Applications, access.Update, s.Object(existing)):
		return nil, api.ErrDenied
	}
	return nil, rpc.Errorf(rpc.AlreadyExists, "metadata.name: there is an app %s already", app.Name)
}

func (s *service) asUpdated(ctx context.Context, c *api.Caller, wanted *argo.Application) (stored, next *argo.Application, err error) {
	if stored, err = s.seenApp(ctx, c, api.AppRef{Name: wanted.Name, Namespace: wanted.Namespace}, access.Update); err != nil {
		return nil, nil, err
	}
	if err := writable(stored, "changed"); err != nil {
		return nil, nil, err
	}
	next = revised(stored, wanted)
	_, err = s.mayRevise(c, stored, next)
	return stored, next, err
}

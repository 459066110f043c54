package apps

import (
	"context"
	"errors"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

var errNoApp = rpc.Errorf(rpc.InvalidArgument, "the request holds no application")

func (s *service) create(ctx context.Context, c *api.Caller, q *rpc.ApplicationCreateRequest) (*argo.Application, error) {
	if q.Application == nil {
		return nil, errNoApp
	}
	app, err := s.admit(c, q.Application)
	if err != nil {
		return nil, err
	}
	key := manifest.NameOf(app)
	existing, err := s.Plane.Stores.Apps.Get(ctx, key)
	if apierrors.IsNotFound(err) {
		var created *argo.Application
		if created, err = s.add(ctx, c, app, renders(q.Validate)); !apierrors.IsAlreadyExists(err) {
			return created, err
		}
		existing, err = s.Plane.Stores.Apps.Get(ctx, key)
	}
	if err != nil {
		return nil, err
	}
	return s.upsert(ctx, c, existing, app, q)
}

// admit returns what is to be stored of a new app, if the caller may create it.
func (s *service) admit(c *api.Caller, wanted *argo.Application) (*argo.Application, error) {
	key, err := s.Key(api.AppRef{Name: wanted.Name, Namespace: wanted.Namespace})
	if err != nil {
		return nil, err
	}
	app := revised(&argo.Application{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}, wanted)
	if err := s.require(c, access.Create, app); err != nil {
		return nil, err
	}
	if faults := validation.IsDNS1123Subdomain(key.Name); len(faults) > 0 {
		return nil, rpc.Errorf(rpc.InvalidArgument, "metadata.name: %q is not valid: %s", key.Name, strings.Join(faults, "; "))
	}
	// An approval is given for deletions that have been listed, and a new app has none.
	delete(app.Annotations, manifest.DeletionApproved)
	return app, nil
}

func (s *service) add(ctx context.Context, c *api.Caller, app *argo.Application, render bool) (*argo.Application, error) {
	if err := s.validate(ctx, app, render); err != nil {
		return nil, err
	}
	created, err := s.Plane.Stores.Apps.Create(ctx, app)
	if err != nil {
		return nil, err
	}
	s.echo(ctx, created)
	s.audit(ctx, c, created, reasonCreated, "created application")
	return shown(created), nil
}

// upsert lays a new app over one of its name. Labels and annotations that it does not name stay.
func (s *service) upsert(ctx context.Context, c *api.Caller, existing, app *argo.Application, q *rpc.ApplicationCreateRequest) (*argo.Application, error) {
	want := func(current *argo.Application) (*argo.Application, error) {
		wanted := app.DeepCopy()
		wanted.Labels, wanted.Annotations = merged(current.Labels, app.Labels), merged(current.Annotations, app.Annotations)
		return wanted, nil
	}
	wanted, _ := want(existing)
	switch same := !differs(existing, revised(existing, wanted)); {
	case existing.Spec.ProjectName() != app.Spec.ProjectName() && !c.May(access.Applications, access.Update, s.Object(existing)):
		// The refusal must not name the project.
		return nil, api.ErrDenied
	case existing.DeletionTimestamp != nil:
		return nil, errDeleting(existing)
	case same && c.May(access.Applications, access.Get, s.Object(existing)):
		return shown(existing), nil
	case same:
		return shown(app), nil
	case !q.Upsert:
		return nil, rpc.Errorf(rpc.InvalidArgument, "existing application spec is different, use upsert flag to force update")
	}
	if err := s.require(c, access.Update, app); err != nil {
		return nil, err
	}
	return s.edit(ctx, c, existing, renders(q.Validate), want)
}

func renders(validate *bool) bool { return validate == nil || *validate }

// validate checks a spec against its project and the known clusters and, with render, that its sources render.
func (s *service) validate(ctx context.Context, app *argo.Application, render bool) error {
	if _, err := s.Plane.ProjectFor(app.Spec.ProjectName(), app.Namespace); err != nil {
		// Which of the two it is would tell what projects there are.
		return rpc.Errorf(rpc.InvalidArgument, "app is not allowed in project %q, or the project does not exist", app.Spec.ProjectName())
	}
	draft, err := s.Visitor.Draft(app)
	if err == nil {
		err = checkSourceNames(app.Spec.Sources)
	}
	if err == nil && render {
		err = draft.Renders(ctx)
	}
	if err != nil && ctx.Err() == nil {
		return rpc.Errorf(rpc.InvalidArgument, "application spec for %s is invalid: %w", app.Name, err)
	}
	return ctx.Err()
}

func checkSourceNames(sources argo.ApplicationSources) error {
	names := map[string]bool{}
	for _, source := range sources {
		if names[source.Name] && source.Name != "" {
			return errors.New("spec.sources: two are called " + source.Name)
		}
		names[source.Name] = true
	}
	return nil
}

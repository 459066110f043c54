package appsets

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/controller/applicationset"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

func (s service) preview(ctx context.Context, c *api.Caller, q *rpc.SetPreviewRequest) (*rpc.SetPreview, error) {
	var set *argo.ApplicationSet
	var err error
	if q.Set != nil {
		set, err = s.asSaved(ctx, c, q)
	} else {
		set, err = s.stored(ctx, c, &rpc.SetQuery{Name: q.Name, Namespace: q.Namespace}, access.Get)
	}
	if err != nil {
		return nil, err
	}
	changes, err := applicationset.Preview(ctx, s.Plane, s.Sources, set)
	if err != nil {
		return nil, rpc.Errorf(rpc.InvalidArgument, "ApplicationSet %s: %w", set.Name, err)
	}
	return withoutLogins(s.describe(c, changes)), nil
}

// asSaved returns a request's set with the identity of the one that it replaces, by which it owns its apps.
func (s service) asSaved(ctx context.Context, c *api.Caller, q *rpc.SetPreviewRequest) (*argo.ApplicationSet, error) {
	given := &argo.ApplicationSet{}
	if err := api.DecodeManifest(q.Set, setKind.Kind, given); err != nil {
		return nil, err
	}
	set, err := s.admit(c, given)
	if err != nil {
		return nil, err
	}
	if q.Update {
		stored, err := s.stored(ctx, c, &rpc.SetQuery{Name: set.Name, Namespace: set.Namespace}, access.Update)
		if err != nil {
			return nil, err
		} else if err := c.Require(access.ApplicationSets, access.Update, s.object(set)); err != nil {
			return nil, err
		}
		set.UID = stored.UID
	} else if _, err := s.Plane.Stores.Sets.Get(ctx, manifest.NameOf(set)); err == nil {
		return nil, rpc.Errorf(rpc.AlreadyExists, "metadata.name: there is an ApplicationSet %s already", set.Name)
	} else if !apierrors.IsNotFound(err) {
		return nil, err
	}
	return set, s.mayAdopt(ctx, c, set)
}

func (s service) describe(c *api.Caller, changes applicationset.Changes) *rpc.SetPreview {
	spec := func(app *argo.Application) *argo.ApplicationSpec {
		if !c.May(access.Applications, access.Get, s.Object(app)) {
			return nil
		}
		return &app.Spec
	}
	preview := &rpc.SetPreview{Mass: changes.Mass}
	for _, app := range changes.Create {
		preview.Create = append(preview.Create, rpc.SetChange{Name: app.Name, After: spec(app)})
	}
	for _, update := range changes.Update {
		change := rpc.SetChange{Name: update.Live.Name, Fields: update.Fields(), Before: spec(update.Live)}
		// The next spec keeps fields of the live one.
		if change.Before != nil {
			change.After = spec(update.Next)
		}
		preview.Update = append(preview.Update, change)
	}
	for _, app := range changes.Delete {
		change := rpc.SetChange{Name: app.Name, Before: spec(app), Cascades: application.Cascades(app)}
		if i := slices.IndexFunc(changes.Keep, func(kept applicationset.Remark) bool { return kept.App == app.Name }); i >= 0 {
			change.Remark = changes.Keep[i].Cause
		}
		preview.Delete = append(preview.Delete, change)
	}
	for _, skipped := range changes.Skip {
		preview.Skip = append(preview.Skip, rpc.SetChange{Name: skipped.App, Remark: skipped.Cause})
	}
	return preview
}

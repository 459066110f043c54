package appsets

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/controller/applicationset"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

var errChanged = rpc.Errorf(rpc.Aborted, "it was changed or deleted meanwhile, and nothing was done")

// admit returns what is to be stored of a request's set, if the caller may have such a set.
func (s service) admit(c *api.Caller, given *argo.ApplicationSet) (*argo.ApplicationSet, error) {
	if given == nil {
		return nil, rpc.Errorf(rpc.InvalidArgument, "the request has no ApplicationSet")
	}
	set := &argo.ApplicationSet{Spec: given.Spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: cmp.Or(given.Namespace, s.Plane.Namespace), Name: given.Name, Labels: given.Labels, Annotations: given.Annotations, Finalizers: given.Finalizers,
	}}
	if err := cmp.Or(c.Require(access.ApplicationSets, access.Create, s.object(set)), s.covers(set.Namespace)); err != nil {
		return nil, err
	}
	if len(validation.IsDNS1123Subdomain(set.Name)) > 0 {
		return nil, rpc.Errorf(rpc.InvalidArgument, "the ApplicationSet's name %q is not valid; use lower-case letters, digits, '-' and '.', at most 253", set.Name)
	}
	if holdsMask(set) {
		return nil, rpc.Errorf(rpc.InvalidArgument, "ApplicationSet %s: a URL holds a mask, %s, in place of its login; keep the login in a repository Secret instead", set.Name, api.MaskedLogin)
	}
	if err := (reach{c, s.Plane.Namespace, s.Plane.Current(), s.Plane.ProjectFor}).check(set); err != nil {
		return nil, fmt.Errorf("ApplicationSet %s: %w", set.Name, err)
	}
	return set, nil
}

func (s service) apps(ctx context.Context, set *argo.ApplicationSet) ([]*argo.Application, error) {
	apps, err := applicationset.Generate(ctx, s.Plane, s.Sources, set)
	if err != nil {
		return nil, rpc.Errorf(rpc.InvalidArgument, "ApplicationSet %s: %w", set.Name, err)
	}
	return apps, nil
}

func (s service) generate(ctx context.Context, c *api.Caller, q *rpc.SetGenerateRequest) (*rpc.GeneratedApps, error) {
	set, err := s.admit(c, q.Set)
	if err != nil {
		return nil, err
	}
	apps, err := s.apps(ctx, set)
	for _, app := range apps {
		app.SetGroupVersionKind(argo.GroupVersion.WithKind("Application"))
	}
	return &rpc.GeneratedApps{Applications: apps}, err
}

func (s service) create(ctx context.Context, c *api.Caller, q *rpc.SetCreateRequest) (*argo.ApplicationSet, error) {
	set, err := s.admit(c, q.Set)
	if err != nil {
		return nil, err
	}
	if q.DryRun {
		apps, err := s.apps(ctx, set)
		for _, app := range apps {
			set.Status.Resources = append(set.Status.Resources, argo.ResourceStatus{
				Group: setKind.Group, Version: setKind.Version, Kind: "Application", Namespace: app.Namespace, Name: app.Name,
			})
		}
		set.Status.ResourcesCount = int64(len(apps))
		return set, err
	}
	if err := s.mayAdopt(ctx, c, set); err != nil {
		return nil, err
	}
	stored, err := s.Plane.Stores.Sets.Get(ctx, manifest.NameOf(set))
	switch {
	case apierrors.IsNotFound(err) && q.Generation != 0:
		err = errChanged
	case apierrors.IsNotFound(err):
		if err := s.mayApprove(c, &argo.ApplicationSet{}, set); err != nil {
			return nil, err
		}
		if stored, err = s.Plane.Stores.Sets.Create(ctx, set); err == nil {
			s.Audit(ctx, c, setKind, stored, "ResourceCreated", "created the ApplicationSet")
		}
	case err == nil:
		stored, err = s.replace(ctx, c, set, q)
	}
	if err != nil {
		return nil, fmt.Errorf("ApplicationSet %s: %w", set.Name, err)
	}
	s.await(ctx, stored, func(shown *argo.ApplicationSet) bool { return shown != nil && !older(shown, stored.ResourceVersion) })
	return shown(stored), nil
}

// replace changes a set to a new spec, and adds to its labels and annotations.
func (s service) replace(ctx context.Context, c *api.Caller, set *argo.ApplicationSet, q *rpc.SetCreateRequest) (*argo.ApplicationSet, error) {
	changed := false
	result, err := s.Plane.Stores.Sets.Change(ctx, manifest.NameOf(set), func(next *argo.ApplicationSet) error {
		stored := next.DeepCopy()
		next.Spec, next.Labels, next.Annotations = set.Spec, labels.Merge(stored.Labels, set.Labels), labels.Merge(stored.Annotations, set.Annotations)
		if projectOf(stored) != projectOf(next) {
			// The right to approve in one project is none in another.
			delete(next.Annotations, manifest.DeletionApproved)
		}
		// The controller's own finalizer stays: it is what keeps a paused or protected app from being collected.
		for _, finalizer := range set.Finalizers {
			if !slices.Contains(next.Finalizers, finalizer) {
				next.Finalizers = append(next.Finalizers, finalizer)
			}
		}
		switch changed = !applicationset.Same(stored, next); {
		case !changed:
			stored.DeepCopyInto(next)
			return nil
		case !q.Upsert:
			return rpc.Errorf(rpc.InvalidArgument, "the existing ApplicationSet spec is different; use upsert to replace it")
		case !c.May(access.ApplicationSets, access.Update, s.object(stored)) && s.object(stored) != s.object(next):
			return api.ErrDenied
		case q.Generation != 0 && q.Generation != stored.Generation:
			return errChanged
		}
		// A set's conditions name no generation. Until the controller removes this, they are about the former spec.
		metav1.SetMetaDataAnnotation(&next.ObjectMeta, applicationset.RefreshAnnotation, "true")
		return cmp.Or(c.Require(access.ApplicationSets, access.Update, s.object(next)), s.mayApprove(c, stored, next))
	})
	if err == nil && changed {
		s.Audit(ctx, c, setKind, result, "ResourceUpdated", "updated the ApplicationSet")
	}
	return result, err
}

// mayApprove keeps the annotation that releases held deletions for those who may approve.
func (s service) mayApprove(c *api.Caller, stored, next *argo.ApplicationSet) error {
	if approval := next.Annotations[manifest.DeletionApproved]; approval == "" || approval == stored.Annotations[manifest.DeletionApproved] {
		return nil
	}
	return c.Require(access.ApplicationSets, access.Approve, s.object(next))
}

// mayAdopt refuses a set that would take over an app of another project, which the caller may not update.
func (s service) mayAdopt(ctx context.Context, c *api.Caller, set *argo.ApplicationSet) error {
	foreign := func(app *argo.Application) bool {
		return app != nil && app.Namespace == set.Namespace && metav1.GetControllerOfNoCopy(app) == nil &&
			app.Spec.ProjectName() != projectOf(set) && !c.May(access.Applications, access.Update, s.Object(app))
	}
	if !slices.ContainsFunc(s.Plane.Apps.List(), foreign) {
		return nil
	}
	apps, err := s.apps(ctx, set)
	for _, app := range apps {
		if foreign(s.Plane.Apps.Stored(types.NamespacedName{Namespace: app.Namespace, Name: app.Name})) {
			return rpc.Errorf(rpc.PermissionDenied, "permission denied: ApplicationSet %s would take over the app %s; generate another name", set.Name, app.Name)
		}
	}
	return err
}

func (s service) delete(ctx context.Context, c *api.Caller, q *rpc.SetQuery) (*rpc.Empty, error) {
	set, err := s.stored(ctx, c, q, access.Delete)
	if err != nil {
		return nil, err
	}
	if err := s.Plane.Stores.Sets.Delete(ctx, set); err != nil {
		return nil, fmt.Errorf("ApplicationSet %s: %w", set.Name, err)
	}
	s.Audit(ctx, c, setKind, set, "ResourceDeleted", "deleted the ApplicationSet")
	s.await(ctx, set, func(shown *argo.ApplicationSet) bool {
		return shown == nil || shown.UID != set.UID || shown.DeletionTimestamp != nil
	})
	return &rpc.Empty{}, nil
}

package hub

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/manifest"
)

const applications = "applications"

// errStale says that an Application is no longer the version that something was decided from.
var errStale = errors.New("the Application has changed")

type patchOp struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value,omitempty"`
}

// changes returns the JSON patch from one version of an app to the next. A patch leaves alone the fields of a newer CRD.
func changes(base, next *argo.Application) (ops []patchOp) {
	put := func(same bool, path string, value any, empty bool) {
		switch {
		case same:
		case empty:
			ops = append(ops, patchOp{Op: "remove", Path: path})
		default:
			ops = append(ops, patchOp{"add", path, value})
		}
	}
	put(manifest.EqualJSON(base.Status, next.Status), "/status", next.Status, false)
	put(manifest.EqualJSON(base.Operation, next.Operation), "/operation", next.Operation, next.Operation == nil)
	put(manifest.EqualJSON(base.Spec, next.Spec), "/spec", next.Spec, false)
	put(slices.Equal(base.Finalizers, next.Finalizers), "/metadata/finalizers", next.Finalizers, len(next.Finalizers) == 0)
	put(maps.Equal(base.Annotations, next.Annotations), "/metadata/annotations", next.Annotations, len(next.Annotations) == 0)
	put(maps.Equal(base.Labels, next.Labels), "/metadata/labels", next.Labels, len(next.Labels) == 0)
	put(reflect.DeepEqual(base.OwnerReferences, next.OwnerReferences), "/metadata/ownerReferences", next.OwnerReferences, false)
	return ops
}

// store changes exactly the version base of an app, if there is anything to change or it must be proved unchanged.
func (t *term) store(ctx context.Context, base, next *argo.Application, prove bool) error {
	ops := changes(base, next)
	if len(ops) == 0 && !prove {
		return nil
	}
	body, err := json.Marshal(append(ops, patchOp{"replace", "/metadata/resourceVersion", base.ResourceVersion}))
	if err != nil {
		return err
	}
	err = t.plane.Argo.Patch(types.JSONPatchType).Namespace(base.Namespace).Resource(applications).Name(base.Name).
		Param("fieldManager", control.FieldManager).Param("fieldValidation", metav1.FieldValidationIgnore).Body(body).Do(ctx).Error()
	switch {
	case apierrors.IsConflict(err), apierrors.IsNotFound(err):
		return errStale
	case apierrors.IsInvalid(err):
		// A patch that no longer fits the object is refused as invalid before its version is looked at.
		if current, failure := t.plane.Stores.Apps.Get(ctx, manifest.NameOf(base)); failure != nil || current.ResourceVersion != base.ResourceVersion {
			return errStale
		}
	}
	return err
}

func (t *term) create(ctx context.Context, app *argo.Application) error {
	err := t.plane.Argo.Post().Namespace(app.Namespace).Resource(applications).
		Param("fieldManager", control.FieldManager).Param("fieldValidation", metav1.FieldValidationIgnore).Body(app).Do(ctx).Error()
	if apierrors.IsAlreadyExists(err) {
		return errStale
	}
	return err
}

// remove deletes the very version that was read of an app that shows a local one.
func (t *term) remove(ctx context.Context, app *argo.Application) error {
	options := &metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &app.UID, ResourceVersion: &app.ResourceVersion}}
	err := t.plane.Argo.Delete().Namespace(app.Namespace).Resource(applications).Name(app.Name).Body(options).Do(ctx).Error()
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return errStale
	}
	return err
}

package application

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/manifest"
)

// errStale says that the Application changed in a way that voids what was decided from it.
var errStale = errors.New("the Application has changed")

// store reads and writes Applications.
type store struct {
	argo *rest.RESTClient
}

func (s *store) get(ctx context.Context, key types.NamespacedName) (*argo.Application, error) {
	var app argo.Application
	if err := s.argo.Get().Namespace(key.Namespace).Resource("applications").Name(key.Name).Do(ctx).Into(&app); err != nil {
		return nil, err
	}
	app.ManagedFields = nil
	return &app, nil
}

type patchOp struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value,omitempty"`
}

// changes returns the JSON patch from one version of an app to the next, for the
// parts that the controller owns. A patch leaves alone the fields of a newer CRD.
func changes(base, next *argo.Application) []patchOp {
	var ops []patchOp
	if !manifest.EqualJSON(base.Status, next.Status) {
		ops = append(ops, patchOp{"add", "/status", next.Status})
	}
	switch {
	case next.Operation == nil && base.Operation != nil:
		ops = append(ops, patchOp{Op: "remove", Path: "/operation"})
	case !manifest.EqualJSON(base.Operation, next.Operation):
		ops = append(ops, patchOp{"add", "/operation", next.Operation})
	}
	if !slices.Equal(base.Finalizers, next.Finalizers) {
		ops = append(ops, patchOp{"add", "/metadata/finalizers", append([]string{}, next.Finalizers...)})
	}
	if refreshOf(base) != "" && refreshOf(next) == "" {
		ops = append(ops, patchOp{Op: "remove", Path: "/metadata/annotations/" + strings.ReplaceAll(argo.AnnotationKeyRefresh, "/", "~1")})
	}
	return ops
}

// patch changes exactly the version base of an app, and fails with a conflict on any other.
func (s *store) patch(ctx context.Context, base *argo.Application, ops []patchOp) (*argo.Application, error) {
	body, err := json.Marshal(append(ops, patchOp{"replace", "/metadata/resourceVersion", base.ResourceVersion}))
	if err != nil {
		return nil, err
	}
	var app argo.Application
	err = s.argo.Patch(types.JSONPatchType).Namespace(base.Namespace).Resource("applications").Name(base.Name).
		Param("fieldManager", control.FieldManager).Param("fieldValidation", metav1.FieldValidationIgnore).Body(body).Do(ctx).Into(&app)
	app.ManagedFields = nil
	return &app, err
}

package backup

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"reflect"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/manifest"
)

const (
	requestPatience = 2 * time.Minute
	pageSize        = "500"
)

// store reads and writes the kinds of a backup, with all their fields, known or not. It cannot delete.
type store struct{ plane *control.Plane }

func newStore(config *rest.Config, namespace string) (store, error) {
	config = rest.CopyConfig(config)
	config.Timeout = requestPatience
	plane, err := control.New(config, namespace, slog.New(slog.DiscardHandler))
	return store{plane}, err
}

func (s store) request(verb string, k *kind, namespace string) *rest.Request {
	client := s.plane.Core
	switch k.Group {
	case argo.GroupVersion.Group:
		client = s.plane.Argo
	case moor.GroupVersion.Group:
		client = s.plane.Moor
	}
	return client.Verb(verb).Namespace(namespace).Resource(k.resource)
}

func decode(result rest.Result, into json.Unmarshaler) error {
	if err := result.Error(); err != nil {
		return err
	}
	data, _ := result.Raw() // Its error is that of Error.
	return into.UnmarshalJSON(data)
}

// serves reports whether the cluster has a kind.
func (s store) serves(ctx context.Context, k *kind) (bool, error) {
	err := s.request(http.MethodGet, k, s.plane.Namespace).Param("limit", "1").Do(ctx).Error()
	if err != nil && !apierrors.IsNotFound(err) {
		return false, fmt.Errorf("list %s in namespace %s: %w", k.resource, s.plane.Namespace, err)
	}
	return err == nil, nil
}

// list returns the objects that keep picks. An empty namespace is all. A kind that the cluster lacks has none.
func (s store) list(ctx context.Context, k *kind, namespace string, keep func(*unstructured.Unstructured) bool) (objects []*manifest.Object, err error) {
	for next := ""; ; {
		var page unstructured.UnstructuredList
		err := decode(s.request(http.MethodGet, k, namespace).Param("limit", pageSize).Param("continue", next).Do(ctx), &page)
		switch {
		case apierrors.IsNotFound(err) && next == "":
			return nil, nil
		case err != nil && namespace == metav1.NamespaceAll:
			return nil, fmt.Errorf("list %s in all namespaces: %w", k.resource, err)
		case err != nil:
			return nil, fmt.Errorf("list %s in namespace %s: %w", k.resource, namespace, err)
		}
		for i := range page.Items {
			if keep(&page.Items[i]) {
				objects = append(objects, pack(&page.Items[i]))
			}
		}
		if next = page.GetContinue(); next == "" {
			return objects, nil
		}
	}
}

// get returns an object, or nil.
func (s store) get(ctx context.Context, key manifest.Key) (*unstructured.Unstructured, error) {
	var object unstructured.Unstructured
	err := decode(s.request(http.MethodGet, kindOf(key), key.Namespace).Name(key.Name).Do(ctx), &object)
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("read %s: %w", key, err)
	}
	return &object, nil
}

// put creates an object, or replaces the version of it that it names. It returns what is stored, and the API server's warnings.
func (s store) put(ctx context.Context, object *unstructured.Unstructured, manager string, dryRun bool) (*unstructured.Unstructured, []string, error) {
	stored, warnings, err := s.send(ctx, object, manager, dryRun)
	status := object.Object["status"]
	if err != nil || object.GroupVersionKind() != agents.GroupVersionKind || reflect.DeepEqual(status, stored.Object["status"]) {
		return stored, warnings, err
	}
	// That status is a subresource, which a dry run of a new object does not have.
	if stored.Object["status"] = status; !dryRun || object.GetResourceVersion() != "" {
		stored, _, err = s.send(ctx, stored, manager, dryRun, "status")
	}
	return stored, warnings, err
}

func (s store) send(ctx context.Context, object *unstructured.Unstructured, manager string, dryRun bool, subresource ...string) (*unstructured.Unstructured, []string, error) {
	o := pack(object)
	request := s.request(http.MethodPost, kindOf(o.Key), o.Namespace)
	if object.GetResourceVersion() != "" {
		request = s.request(http.MethodPut, kindOf(o.Key), o.Namespace).Name(o.Name).SubResource(subresource...)
	}
	if dryRun {
		request.Param("dryRun", metav1.DryRunAll)
	}
	result := request.Param("fieldManager", manager).SetHeader("Content-Type", "application/json").Body(o.JSON).Do(ctx)
	var stored unstructured.Unstructured
	err := decode(result, &stored)
	if err == nil && len(result.Warnings()) == 0 {
		return &stored, nil, nil
	}
	var known manifest.Redactor
	if known.AddObject(o); err != nil {
		return nil, nil, redacted{known.Text(err.Error()), err}
	}
	var warnings []string
	for _, warning := range result.Warnings() {
		warnings = append(warnings, known.Text(warning.Text))
	}
	return &stored, warnings, nil
}

// redacted is an answer of the API server whose text has lost a Secret's values.
type redacted struct {
	text  string
	cause error
}

func (e redacted) Error() string { return e.text }
func (e redacted) Unwrap() error { return e.cause }

// namespace reports whether a namespace exists. One that the user may not read is taken to, and has no UID.
func (s store) namespace(ctx context.Context, name string) (uid types.UID, exists bool, err error) {
	var namespace corev1.Namespace
	err = s.plane.Core.Get().Resource("namespaces").Name(name).Do(ctx).Into(&namespace)
	if err != nil && !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err) {
		return "", false, fmt.Errorf("read Namespace %s: %w", name, err)
	}
	return namespace.UID, !apierrors.IsNotFound(err), nil
}

func (s store) createNamespace(ctx context.Context, name string) error {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
	err := s.plane.Core.Post().Resource("namespaces").Param("fieldManager", fieldManager).Body(namespace).Do(ctx).Error()
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("create Namespace %s: %w", name, err)
	}
	return nil
}

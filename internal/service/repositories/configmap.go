package repositories

import (
	"context"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"

	"github.com/moorcd/moor/internal/service/api"
)

// edit alters the data of a ConfigMap, which it creates if need be. change may be called more than once. It returns
// what it did, for the record, or "" for nothing.
func (s *service) edit(ctx context.Context, c *api.Caller, name string, change func(data map[string]string) (did string, err error)) error {
	var (
		store     = s.env.Plane.Stores.ConfigMaps
		configMap *corev1.ConfigMap
		did       string
	)
	apply := func(to *corev1.ConfigMap) (err error) {
		data := map[string]string{}
		maps.Copy(data, to.Data)
		if did, err = change(data); did != "" {
			to.Data = data
		}
		return err
	}
	err := retry.OnError(retry.DefaultRetry, apierrors.IsAlreadyExists, func() (err error) {
		if configMap, err = store.Change(ctx, types.NamespacedName{Name: name}, apply); !apierrors.IsNotFound(err) {
			return err
		}
		configMap = &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"app.kubernetes.io/part-of": "argocd"}}}
		if err = apply(configMap); err == nil && did != "" {
			configMap, err = store.Create(ctx, configMap)
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("ConfigMap %s: %w", name, err)
	}
	if did != "" {
		s.env.Audit(ctx, c, corev1.SchemeGroupVersion.WithKind("ConfigMap"), configMap, "ResourceUpdated", did)
	}
	return nil
}

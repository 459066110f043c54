package control

import (
	"context"
	"encoding/json"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
)

// echoPatience is how long a write waits for the plane's view to show it.
const echoPatience = 2 * time.Second

var afterConflict = wait.Backoff{Steps: 12, Duration: 5 * time.Millisecond, Factor: 1.5, Jitter: 1}

// Stores read and write the control plane's objects on behalf of people. Reads are not cached. A write returns when the
// plane's view shows it, so that the same person's next call finds it. Secrets and ConfigMaps are those of the control namespace.
type Stores struct {
	Apps       Store[*argo.Application]
	Projects   Store[*argo.AppProject]
	Sets       Store[*argo.ApplicationSet]
	Agents     Store[*moor.Agent]
	Policies   Store[*moor.Policy]
	Stacks     Store[*moor.Stack]
	Secrets    Store[*corev1.Secret]
	ConfigMaps Store[*corev1.ConfigMap]
}

// Store holds one kind. An empty namespace is the control namespace.
type Store[T Object] struct {
	plane    *Plane
	client   rest.Interface
	resource string
	example  T
	// shown returns what the view has of an object. If it is nil, writes do not wait.
	shown func(types.NamespacedName) T
	// settle, if set, brings what is derived from the view up to date.
	settle func()
}

func newStores(p *Plane) Stores {
	return Stores{
		Apps:     Store[*argo.Application]{p, p.Argo, "applications", &argo.Application{}, p.Apps.Stored, nil},
		Projects: Store[*argo.AppProject]{p, p.Argo, "appprojects", &argo.AppProject{}, p.projects.stored.Stored, nil},
		Sets:     Store[*argo.ApplicationSet]{p, p.Argo, "applicationsets", &argo.ApplicationSet{}, nil, nil},
		Agents:   Store[*moor.Agent]{p, p.Moor, "agents", &moor.Agent{}, p.Agents.Stored, p.agents.settle},
		Policies: Store[*moor.Policy]{p, p.Moor, "policies", &moor.Policy{}, p.policies.stored.Stored, nil},
		Stacks:   Store[*moor.Stack]{p, p.Moor, "stacks", &moor.Stack{}, p.Stacks.Stored, nil},
		Secrets: Store[*corev1.Secret]{p, p.Core, "secrets", &corev1.Secret{}, func(key types.NamespacedName) *corev1.Secret {
			secret, _ := p.setup.stored(p.setup.secrets, key.Name).(*corev1.Secret)
			return secret
		}, p.setup.settle},
		ConfigMaps: Store[*corev1.ConfigMap]{p, p.Core, "configmaps", &corev1.ConfigMap{}, func(key types.NamespacedName) *corev1.ConfigMap {
			configMap, _ := p.setup.stored(p.setup.configMaps, key.Name).(*corev1.ConfigMap)
			return configMap
		}, p.setup.settle},
	}
}

func (s Store[T]) key(namespace, name string) types.NamespacedName {
	if namespace == "" || s.settle != nil {
		namespace = s.plane.Namespace
	}
	return types.NamespacedName{Namespace: namespace, Name: name}
}

func (s Store[T]) into(ctx context.Context, request *rest.Request) (T, error) {
	object := s.example.DeepCopyObject().(T)
	if err := request.Do(ctx).Into(object); err != nil {
		var none T
		return none, err
	}
	return object, nil
}

// Get reads an object. A name that none can have is not found.
func (s Store[T]) Get(ctx context.Context, key types.NamespacedName) (none T, err error) {
	if key = s.key(key.Namespace, key.Name); key.Name == "" || len(rest.IsValidPathSegmentName(key.Name)) > 0 {
		return none, apierrors.NewNotFound(schema.GroupResource{Resource: s.resource}, key.Name)
	}
	return s.into(ctx, s.client.Get().Namespace(key.Namespace).Resource(s.resource).Name(key.Name))
}

// Create stores a new object.
func (s Store[T]) Create(ctx context.Context, object T) (T, error) {
	namespace := s.key(object.GetNamespace(), "").Namespace
	return s.write(ctx, s.client.Post().Namespace(namespace).Resource(s.resource).Body(object))
}

// Change reads an object, and stores it if change alters it. When someone else has written in between, it starts again.
func (s Store[T]) Change(ctx context.Context, key types.NamespacedName, change func(T) error) (T, error) {
	return s.change(ctx, key, change)
}

// ChangeStatus is Change for the status of a kind that has it as a subresource.
func (s Store[T]) ChangeStatus(ctx context.Context, key types.NamespacedName, change func(T) error) (T, error) {
	return s.change(ctx, key, change, "status")
}

func (s Store[T]) change(ctx context.Context, key types.NamespacedName, change func(T) error, subresource ...string) (result T, err error) {
	err = retry.RetryOnConflict(afterConflict, func() error {
		before, err := s.Get(ctx, key)
		if err != nil {
			return err
		}
		result = before.DeepCopyObject().(T)
		if err := change(result); err != nil || equality.Semantic.DeepEqual(before, result) {
			return err
		}
		result.SetResourceVersion(before.GetResourceVersion())
		result, err = s.write(ctx, s.client.Put().Namespace(before.GetNamespace()).Resource(s.resource).Name(before.GetName()).SubResource(subresource...).Body(result))
		return err
	})
	return result, err
}

// Annotate sets one annotation of an object that check accepts. Change would write the spec back with the empty fields
// of its Go type, and so take a list such as a set's generators away from its manager.
func (s Store[T]) Annotate(ctx context.Context, key types.NamespacedName, name, value string, check func(T) error) (result T, err error) {
	err = retry.RetryOnConflict(afterConflict, func() error {
		before, err := s.Get(ctx, key)
		if err == nil {
			err = check(before)
		}
		if err != nil {
			return err
		}
		meta := map[string]any{"resourceVersion": before.GetResourceVersion(), "annotations": map[string]string{name: value}}
		patch, err := json.Marshal(map[string]any{"metadata": meta})
		if err != nil {
			return err
		}
		result, err = s.write(ctx, s.client.Patch(types.MergePatchType).Namespace(before.GetNamespace()).Resource(s.resource).Name(before.GetName()).Body(patch))
		return err
	})
	return result, err
}

// SetFinalizers replaces those of the very version that was read.
func (s Store[T]) SetFinalizers(ctx context.Context, object T, finalizers []string) (result T, err error) {
	patch, err := json.Marshal(map[string]any{"metadata": map[string]any{"resourceVersion": object.GetResourceVersion(), "finalizers": finalizers}})
	if err != nil {
		return result, err
	}
	return s.write(ctx, s.client.Patch(types.MergePatchType).Namespace(object.GetNamespace()).Resource(s.resource).Name(object.GetName()).Body(patch))
}

func (s Store[T]) write(ctx context.Context, request *rest.Request) (T, error) {
	object, err := s.into(ctx, request.Param("fieldManager", FieldManager))
	if err == nil {
		s.await(ctx, object, func(shown T, absent bool) bool {
			if absent {
				return object.GetDeletionTimestamp() != nil
			}
			return noOlder(shown, object)
		})
	}
	return object, err
}

func noOlder(object, than metav1.Object) bool {
	order, err := resourceversion.CompareResourceVersion(object.GetResourceVersion(), than.GetResourceVersion())
	return err != nil || order >= 0
}

// Outwait returns once the view has no older version of an object than a stored one. Unlike a write, it never gives up in silence.
func (s Store[T]) Outwait(ctx context.Context, stored T) error {
	return s.poll(ctx, stored, func(shown T, absent bool) bool { return absent || noOlder(shown, stored) })
}

// Delete deletes the very object that was read, and no later one of its name.
func (s Store[T]) Delete(ctx context.Context, object T) error {
	options := &metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(object.GetUID()))}
	err := s.client.Delete().Namespace(object.GetNamespace()).Resource(s.resource).Name(object.GetName()).Body(options).Do(ctx).Error()
	if err == nil {
		s.await(ctx, object, func(shown T, absent bool) bool {
			return absent || shown.GetUID() != object.GetUID() || shown.GetDeletionTimestamp() != nil
		})
	}
	return err
}

func (s Store[T]) await(ctx context.Context, object T, seen func(shown T, absent bool) bool) {
	if s.shown == nil || s.plane.Ready() != nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, echoPatience)
	defer cancel()
	// The write stands, whether or not the view catches up in time.
	_ = s.poll(ctx, object, seen)
}

func (s Store[T]) poll(ctx context.Context, object T, seen func(shown T, absent bool) bool) error {
	err := wait.PollUntilContextCancel(ctx, 2*time.Millisecond, true, func(context.Context) (bool, error) {
		var none T
		shown := s.shown(s.key(object.GetNamespace(), object.GetName()))
		return seen(shown, shown == none), nil
	})
	if s.settle != nil {
		s.settle()
	}
	return err
}

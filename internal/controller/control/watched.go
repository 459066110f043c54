package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/moorcd/moor/internal/settings"
)

// Object is a pointer to a resource of the control plane.
type Object interface {
	comparable
	metav1.Object
	runtime.Object
}

// WatchOptions say where a kind is looked for.
type WatchOptions struct {
	// Namespaces, if set, returns those that count beside the control namespace.
	Namespaces func(*settings.Settings) settings.Namespaces
	// Optional makes a kind whose CRD is absent one with no objects. It is found within a minute of its installation.
	Optional bool
	// Excusable does the same for a kind that Moor may not list, so that a new kind needs no new right of those who do not use it.
	Excusable bool
}

// Watched holds the objects of one kind. Nobody changes those that it returns.
type Watched[T Object] struct {
	plane    *Plane
	client   rest.Interface
	resource string
	example  T
	options  WatchOptions

	// home follows the control namespace. Only while the settings name others does abroad
	// follow the rest, so that Moor needs no cluster-wide right until then.
	home   *informer
	abroad atomic.Pointer[abroad]

	assumed assumptions[T]

	listeners []func(before, after T)
	// listed stays set once all has been listed, so that a change of the settings stops nothing.
	listed, absent atomic.Bool
	failure        atomic.Pointer[error]
}

// informer counts as synced only when the listeners have heard of all that it first listed.
type informer struct {
	cache.SharedIndexInformer
	told cache.ResourceEventHandlerRegistration
}

func (i *informer) HasSynced() bool { return i.told.HasSynced() }

type abroad struct {
	// places are by namespace. "" stands for all but the control namespace.
	places     map[string]*place
	namespaces settings.Namespaces
}

type place struct {
	*informer
	stop context.CancelFunc
}

// placeOf returns what follows a namespace, or nil if it does not count.
func (a *abroad) placeOf(namespace string) *place {
	if !a.namespaces.Match(namespace) {
		return nil
	}
	return cmp.Or(a.places[namespace], a.places[""])
}

// NewWatched adds a kind to a plane that does not run yet.
func NewWatched[T Object](plane *Plane, client rest.Interface, resource string, example T, options WatchOptions) *Watched[T] {
	w := &Watched[T]{plane: plane, client: client, resource: resource, example: example, options: options}
	w.home = w.informer(listWatch(client, resource, plane.Namespace))
	w.abroad.Store(&abroad{})
	plane.watches = append(plane.watches, w)
	return w
}

// OnChange is called before the plane runs. It has a function told of each change. An
// object that has just come has no before, one that has gone no after. It must not block.
func (w *Watched[T]) OnChange(listener func(before, after T)) {
	w.listeners = append(w.listeners, listener)
}

// Covers reports whether the objects of a namespace count.
func (w *Watched[T]) Covers(namespace string) bool { return w.storeOf(namespace) != nil }

// Absent reports whether the CRD of an optional kind was missing at the last look.
func (w *Watched[T]) Absent() bool { return w.absent.Load() }

func (w *Watched[T]) storeOf(namespace string) cache.Store {
	if namespace == w.plane.Namespace {
		return w.home.GetStore()
	}
	if p := w.abroad.Load().placeOf(namespace); p != nil {
		return p.GetStore()
	}
	return nil
}

// Get returns an object, or nil.
func (w *Watched[T]) Get(key types.NamespacedName) T {
	if object, assumed := w.assumed.get(key); assumed {
		return object
	}
	return w.Stored(key)
}

// Stored is Get for what the cluster has, whatever is assumed.
func (w *Watched[T]) Stored(key types.NamespacedName) (found T) {
	if store := w.storeOf(key.Namespace); store != nil {
		object, _, _ := store.GetByKey(key.String())
		found, _ = object.(T)
	}
	return found
}

// List returns all objects, in no order.
func (w *Watched[T]) List() []T {
	objects, a := objectsOf[T](w.home), w.abroad.Load()
	for _, p := range a.places {
		for _, object := range objectsOf[T](p) {
			if a.namespaces.Match(object.GetNamespace()) {
				objects = append(objects, object)
			}
		}
	}
	return w.assumed.over(objects)
}

func objectsOf[T Object](informer cache.SharedIndexInformer) []T {
	stored := informer.GetStore().List()
	objects := make([]T, 0, len(stored))
	for _, item := range stored {
		if object, ok := item.(T); ok {
			objects = append(objects, object)
		}
	}
	return objects
}

func listWatch(client rest.Interface, resource, namespace string) *cache.ListWatch {
	return cache.NewListWatchFromClient(client, resource, namespace, fields.Everything())
}

func newInformer(source *cache.ListWatch, example runtime.Object, transform cache.TransformFunc) cache.SharedIndexInformer {
	informer := cache.NewSharedIndexInformer(source, example, 0, nil)
	// It fails only on an informer that has started.
	_ = informer.SetTransform(transform)
	return informer
}

func (w *Watched[T]) informer(source *cache.ListWatch) *informer {
	list := source.ListWithContextFunc
	source.ListWithContextFunc = func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		if hold := w.plane.RestoreHold(); hold != nil && hold.Pending != "" && options.ResourceVersion == "0" {
			// The findings rest on this list, and the API server's cache of this kind may not have noticed the restore yet.
			options.ResourceVersion = ""
		}
		objects, err := list(ctx, options)
		if w.absent.Store(w.excuses(err)); w.excuses(err) {
			return &metav1.List{}, nil
		}
		return objects, err
	}
	shared := newInformer(source, w.example, func(object any) (any, error) {
		if o, ok := object.(metav1.Object); ok {
			w.absent.Store(false)
			o.SetManagedFields(nil)
		}
		return object, nil
	})
	// These fail only on an informer that has started.
	_ = shared.SetWatchErrorHandlerWithContext(func(ctx context.Context, r *cache.Reflector, err error) {
		if !w.excuses(err) {
			w.failure.Store(&err)
			cache.DefaultWatchErrorHandler(ctx, r, err)
		}
	})
	told, _ := shared.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: func(object any) { w.changed(nil, object) }, UpdateFunc: w.changed,
		DeleteFunc: func(object any) {
			if last, ok := object.(cache.DeletedFinalStateUnknown); ok {
				object = last.Obj
			}
			w.changed(object, nil)
		},
	})
	return &informer{shared, told}
}

func (w *Watched[T]) excuses(err error) bool {
	return (w.options.Optional || w.plane.visiting) && apierrors.IsNotFound(err) || w.options.Excusable && apierrors.IsForbidden(err)
}

func (w *Watched[T]) changed(before, after any) {
	old, had := before.(T)
	object, has := after.(T)
	if has && w.Covers(object.GetNamespace()) || had && w.Covers(old.GetNamespace()) {
		w.tell(old, object)
	}
}

func (w *Watched[T]) tell(before, after T) {
	for _, listener := range w.listeners {
		listener(before, after)
	}
}

func (w *Watched[T]) run(ctx context.Context) {
	var group sync.WaitGroup
	defer group.Wait()
	group.Go(func() { w.home.RunWithContext(ctx) })
	for w.options.Namespaces != nil {
		current, changed := w.plane.Watch()
		if current != nil {
			w.cover(ctx, &group, current.Settings)
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
		}
	}
}

// cover moves to other namespaces. The objects that this brings in or leaves out come and go for the listeners.
func (w *Watched[T]) cover(ctx context.Context, group *sync.WaitGroup, s *settings.Settings) {
	last, next := w.abroad.Load(), &abroad{places: map[string]*place{}, namespaces: w.options.Namespaces(s)}
	var starts []func()
	for _, namespace := range w.places(s) {
		if next.places[namespace] = last.places[namespace]; next.places[namespace] == nil {
			others := fields.OneTermNotEqualSelector("metadata.namespace", w.plane.Namespace)
			informer := w.informer(cache.NewListWatchFromClient(w.client, w.resource, namespace, others))
			watching, stop := context.WithCancel(ctx)
			next.places[namespace], starts = &place{informer, stop}, append(starts, func() { informer.RunWithContext(watching) })
		}
	}
	w.abroad.Store(next)
	var none T
	for namespace, p := range last.places {
		if next.places[namespace] != p {
			p.stop()
		}
		for _, object := range objectsOf[T](p) {
			switch was, is := last.placeOf(object.GetNamespace()) == p, next.placeOf(object.GetNamespace()) == p; {
			case was && !is:
				w.tell(object, none)
			case is && !was:
				w.tell(none, object)
			}
		}
	}
	for _, start := range starts {
		group.Go(start)
	}
}

func (w *Watched[T]) places(s *settings.Settings) []string {
	if w.options.Namespaces == nil {
		return nil
	}
	return s.Places(w.options.Namespaces(s), w.plane.Namespace)
}

// Current reports whether all namespaces that the settings name have been listed.
func (w *Watched[T]) Current() bool {
	current := w.plane.Current()
	if current == nil || !w.home.HasSynced() {
		return false
	}
	a := w.abroad.Load()
	return !slices.ContainsFunc(w.places(current.Settings), func(namespace string) bool { return a.places[namespace] == nil || !a.places[namespace].HasSynced() })
}

var errNotYet = errors.New("have not been listed yet")

func (w *Watched[T]) ready() error {
	if w.listed.Load() || w.Current() {
		w.listed.Store(true)
		return nil
	}
	if failure := w.failure.Load(); failure != nil {
		return fmt.Errorf("the %s cannot be listed: %w", w.resource, *failure)
	}
	return fmt.Errorf("the %s %w", w.resource, errNotYet)
}

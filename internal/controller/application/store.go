package application

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
)

// statusManager writes Moor's own resources. It is not the manager of applies, or
// a parent app would take a child's status for fields that it had set itself.
const statusManager = "moor"

// errStale says that the Application changed in a way that voids what was decided from it.
var errStale = errors.New("the Application has changed")

// store reads and writes Moor's own resources in the control namespace.
type store struct {
	argo, moor, core *rest.RESTClient
}

func newStore(config *rest.Config) (*store, error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(argo.AddToScheme(scheme), moor.AddToScheme(scheme), corev1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("client for the cluster: %w", err)
	}
	client := func(apiPath string, gv schema.GroupVersion) (*rest.RESTClient, error) {
		c := rest.CopyConfig(config)
		c.APIPath, c.GroupVersion, c.NegotiatedSerializer = apiPath, &gv, serializer.NewCodecFactory(scheme).WithoutConversion()
		return rest.RESTClientForConfigAndClient(c, httpClient)
	}
	var s store
	var errs [3]error
	s.argo, errs[0] = client("/apis", argo.GroupVersion)
	s.moor, errs[1] = client("/apis", moor.GroupVersion)
	s.core, errs[2] = client("/api", corev1.SchemeGroupVersion)
	return &s, errors.Join(errs[:]...)
}

func newInformer(client rest.Interface, resource, namespace string, example runtime.Object, transform cache.TransformFunc) cache.SharedIndexInformer {
	informer := cache.NewSharedIndexInformer(cache.NewListWatchFromClient(client, resource, namespace, fields.Everything()), example, 0, nil)
	// It fails only on an informer that has started.
	_ = informer.SetTransform(transform)
	return informer
}

func (s *store) informer(resource, namespace string, example runtime.Object) cache.SharedIndexInformer {
	return newInformer(s.argo, resource, namespace, example, func(object any) (any, error) {
		if o, ok := object.(metav1.Object); ok {
			o.SetManagedFields(nil)
		}
		return object, nil
	})
}

// checkInstalled turns the usual reasons why nothing would happen into an error at start.
func (s *store) checkInstalled(ctx context.Context, namespace string) error {
	for _, resource := range []string{"applications", "appprojects"} {
		err := s.argo.Get().Namespace(namespace).Resource(resource).Param("limit", "1").Do(ctx).Error()
		if apierrors.IsNotFound(err) {
			return fmt.Errorf("the cluster has no CRD %s.%s; install it with: moor install --crds-only --print | kubectl apply --server-side -f -",
				resource, argo.GroupVersion.Group)
		}
		if err != nil && ctx.Err() == nil {
			return fmt.Errorf("list %s in namespace %s: %w", resource, namespace, err)
		}
	}
	if err := s.core.Get().Resource("namespaces").Name(namespace).Do(ctx).Error(); apierrors.IsNotFound(err) {
		return fmt.Errorf("the control namespace %s does not exist; create it with: kubectl create namespace %s", namespace, namespace)
	}
	return nil
}

// ensureDefaultProject creates the project that allows everything, and makes it known without waiting for the watch.
func (s *store) ensureDefaultProject(ctx context.Context, namespace string, projects cache.SharedIndexInformer) error {
	known := func() bool {
		_, ok, _ := projects.GetStore().GetByKey(namespace + "/" + argo.DefaultAppProjectName)
		return ok
	}
	if known() {
		return nil
	}
	project := &argo.AppProject{
		ObjectMeta: metav1.ObjectMeta{Name: argo.DefaultAppProjectName},
		Spec: argo.AppProjectSpec{
			SourceRepos:              []string{"*"},
			Destinations:             []argo.ApplicationDestination{{Server: "*", Namespace: "*"}},
			ClusterResourceWhitelist: []argo.ClusterResourceRestrictionItem{{Group: "*", Kind: "*"}},
		},
	}
	err := s.argo.Post().Namespace(namespace).Resource("appprojects").Param("fieldManager", statusManager).Body(project).Do(ctx).Error()
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return err
	}
	return wait.PollUntilContextTimeout(ctx, 5*time.Millisecond, 10*time.Second, true, func(context.Context) (bool, error) { return known(), nil })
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
	if !equalJSON(base.Status, next.Status) {
		ops = append(ops, patchOp{"add", "/status", next.Status})
	}
	switch {
	case next.Operation == nil && base.Operation != nil:
		ops = append(ops, patchOp{Op: "remove", Path: "/operation"})
	case !equalJSON(base.Operation, next.Operation):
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

// equalJSON reports whether two values are stored alike: empty is absent, and times have whole seconds.
func equalJSON(a, b any) bool {
	if reflect.DeepEqual(a, b) {
		return true
	}
	first, errA := json.Marshal(a)
	second, errB := json.Marshal(b)
	return errA == nil && errB == nil && string(first) == string(second)
}

// patch changes exactly the version base of an app, and fails with a conflict on any other.
func (s *store) patch(ctx context.Context, base *argo.Application, ops []patchOp) (*argo.Application, error) {
	body, err := json.Marshal(append(ops, patchOp{"replace", "/metadata/resourceVersion", base.ResourceVersion}))
	if err != nil {
		return nil, err
	}
	var app argo.Application
	err = s.argo.Patch(types.JSONPatchType).Namespace(base.Namespace).Resource("applications").Name(base.Name).
		Param("fieldManager", statusManager).Body(body).Do(ctx).Into(&app)
	app.ManagedFields = nil
	return &app, err
}

// requestRefresh passes a webhook on to the leader.
func (s *store) requestRefresh(ctx context.Context, app *argo.Application) error {
	if refreshOf(app) != "" {
		return nil
	}
	body := fmt.Sprintf(`{"metadata":{"annotations":{%q:%q}}}`, argo.AnnotationKeyRefresh, argo.RefreshTypeNormal)
	err := s.argo.Patch(types.MergePatchType).Namespace(app.Namespace).Resource("applications").Name(app.Name).
		Param("fieldManager", statusManager).Body([]byte(body)).Do(ctx).Error()
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("refresh app %s: %w", app.Name, err)
	}
	return nil
}

// companion returns an app's ApplicationState, or nil. One that an earlier app of the name left says nothing.
func (s *store) companion(ctx context.Context, app *argo.Application) (*moor.ApplicationState, error) {
	var state moor.ApplicationState
	err := s.moor.Get().Namespace(app.Namespace).Resource("applicationstates").Name(app.Name).Do(ctx).Into(&state)
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read ApplicationState %s: %w", app.Name, err)
	}
	if !slices.ContainsFunc(state.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.UID == app.UID }) {
		state.Spec = moor.ApplicationStateSpec{}
	}
	return &state, nil
}

// saveHold stores the deletions that wait. On a cluster with only Argo CD's CRDs
// it stores nothing, and a restart then asks for the approval again.
func (s *store) saveHold(ctx context.Context, app *argo.Application, hold *moor.DeletionHold) error {
	state, err := s.companion(ctx, app)
	if err != nil || state == nil && hold == nil {
		return err
	}
	request := s.moor.Put().Namespace(app.Namespace).Resource("applicationstates").Name(app.Name)
	if state == nil {
		state = &moor.ApplicationState{ObjectMeta: metav1.ObjectMeta{Name: app.Name}}
		request = s.moor.Post().Namespace(app.Namespace).Resource("applicationstates")
	}
	state.OwnerReferences = []metav1.OwnerReference{{APIVersion: argo.GroupVersion.String(), Kind: "Application", Name: app.Name, UID: app.UID}}
	state.Spec.DeletionHold = hold
	if err := request.Param("fieldManager", statusManager).Body(state).Do(ctx).Error(); err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("write ApplicationState %s: %w", app.Name, err)
	}
	return nil
}

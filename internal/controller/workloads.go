package controller

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
)

// Rival is a workload that runs one of Argo CD's controllers.
type Rival struct {
	metav1.ObjectMeta
	// Kind is StatefulSet or Deployment.
	Kind string
	// Replicas is how many are asked for.
	Replicas, Ready int32
	// Containers are those that run the controller.
	Containers []corev1.Container
}

// String names the workload as kubectl does.
func (r Rival) String() string { return strings.ToLower(r.Kind) + "/" + r.Name }

// rivalPrograms are Argo CD's controllers, as names and labels have them.
var rivalPrograms = []string{"application-controller", "applicationset-controller"}

// rivalOf recognises a controller of Argo CD. The stock manifests, the Helm chart and the
// operator each name and label it in their own way, and users rename it, so any one sign is enough.
func rivalOf(object any) (Rival, bool) {
	var r Rival
	var pod *corev1.PodSpec
	var replicas *int32
	switch o := object.(type) {
	case *appsv1.StatefulSet:
		r, pod, replicas = Rival{ObjectMeta: o.ObjectMeta, Kind: "StatefulSet", Ready: o.Status.ReadyReplicas}, &o.Spec.Template.Spec, o.Spec.Replicas
	case *appsv1.Deployment:
		r, pod, replicas = Rival{ObjectMeta: o.ObjectMeta, Kind: "Deployment", Ready: o.Status.ReadyReplicas}, &o.Spec.Template.Spec, o.Spec.Replicas
	default:
		return r, false
	}
	r.Replicas = *cmp.Or(replicas, new(int32(1)))
	for _, container := range pod.Containers {
		if slices.ContainsFunc(CommandLine(container), func(word string) bool {
			program, ours := strings.CutPrefix(path.Base(word), "argocd-")
			return ours && !strings.HasPrefix(word, "-") && slices.Contains(rivalPrograms, program)
		}) {
			r.Containers = append(r.Containers, container)
		}
	}
	const label = "app.kubernetes.io/"
	names := []string{r.Name, r.Labels[label+"name"], r.Labels[label+"component"]}
	ofArgoCD := slices.ContainsFunc(append(names, r.Labels[label+"part-of"]), func(name string) bool {
		return strings.Contains(name, "argocd") || strings.Contains(name, "argo-cd")
	})
	named := slices.ContainsFunc(names, func(name string) bool {
		return slices.ContainsFunc(rivalPrograms, func(program string) bool { return strings.HasSuffix(name, program) })
	})
	return r, len(r.Containers) > 0 || ofArgoCD && named
}

// CommandLine returns the words that a container is started with.
func CommandLine(container corev1.Container) []string {
	return strings.Fields(strings.Join(slices.Concat(container.Command, container.Args), " "))
}

var workloadKinds = map[string]runtime.Object{"statefulsets": &appsv1.StatefulSet{}, "deployments": &appsv1.Deployment{}}

func workloadClient(config *rest.Config) (*rest.RESTClient, error) {
	scheme := runtime.NewScheme()
	if err := appsv1.AddToScheme(scheme); err != nil {
		return nil, err
	}
	config = rest.CopyConfig(config)
	config.APIPath, config.GroupVersion, config.NegotiatedSerializer = "/apis", &appsv1.SchemeGroupVersion, serializer.NewCodecFactory(scheme).WithoutConversion()
	return rest.RESTClientFor(config)
}

func cannotSeeRivals(namespace string, cause error) error {
	return fmt.Errorf("cannot tell whether Argo CD is running without the right to list and watch statefulsets and deployments in namespace %s: %w", namespace, cause)
}

// Rivals lists the workloads of Argo CD's controllers in a namespace, running or not.
func Rivals(ctx context.Context, config *rest.Config, namespace string) ([]Rival, error) {
	client, err := workloadClient(config)
	if err != nil {
		return nil, err
	}
	var objects []any
	for resource := range workloadKinds {
		list, err := client.Get().Namespace(namespace).Resource(resource).Do(ctx).Get()
		if err == nil {
			err = meta.EachListItem(list, func(object runtime.Object) error {
				objects = append(objects, object)
				return nil
			})
		}
		if apierrors.IsForbidden(err) {
			return nil, cannotSeeRivals(namespace, err)
		} else if err != nil {
			return nil, fmt.Errorf("list %s in namespace %s: %w", resource, namespace, err)
		}
	}
	return rivalsAmong(objects), nil
}

func rivalsAmong(objects []any) []Rival {
	var rivals []Rival
	for _, object := range objects {
		if rival, ok := rivalOf(object); ok {
			rivals = append(rivals, rival)
		}
	}
	slices.SortFunc(rivals, func(a, b Rival) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind)) })
	return rivals
}

// workloads follows the StatefulSets and Deployments of a namespace.
type workloads struct {
	informers []cache.SharedIndexInformer
	// changed has a value when current may answer differently.
	changed chan struct{}
	// refusals holds, by resource, why it may not be listed.
	refusals sync.Map
}

// watchWorkloads starts watches that end with ctx, in a group.
func watchWorkloads(ctx context.Context, group *sync.WaitGroup, client rest.Interface, namespace string) *workloads {
	w := &workloads{changed: make(chan struct{}, 1)}
	for resource, example := range workloadKinds {
		source := cache.NewListWatchFromClient(client, resource, namespace, fields.Everything())
		informer := cache.NewSharedIndexInformer(&cache.ListWatch{
			ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
				list, err := source.ListWithContext(ctx, options)
				return list, w.answered(resource, namespace, err)
			},
			WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
				events, err := source.WatchWithContext(ctx, options)
				if err == nil {
					_ = w.answered(resource, namespace, nil)
				}
				return events, err
			},
		}, example, 0, nil)
		// It fails only on an informer that has stopped.
		_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: w.mark, UpdateFunc: func(_, o any) { w.mark(o) }, DeleteFunc: w.mark})
		w.informers = append(w.informers, informer)
		group.Go(func() { informer.RunWithContext(ctx) })
		group.Go(func() { w.mark(cache.WaitFor(ctx, "", informer.HasSyncedChecker())) })
	}
	return w
}

func (w *workloads) mark(any) {
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

// answered notes what a request says about the right to list, and returns its error.
func (w *workloads) answered(resource, namespace string, err error) error {
	if apierrors.IsForbidden(err) {
		w.refusals.Store(resource, cannotSeeRivals(namespace, err))
	} else if err == nil {
		w.refusals.Delete(resource)
	}
	w.mark(nil)
	return err
}

// current returns the rivals. listed is false until that is known, and refusal may then say why.
func (w *workloads) current() (rivals []Rival, listed bool, refusal error) {
	for _, resource := range []string{"statefulsets", "deployments"} {
		if refusal, refused := w.refusals.Load(resource); refused {
			return nil, false, refusal.(error)
		}
	}
	var objects []any
	for _, informer := range w.informers {
		if !informer.HasSynced() {
			return nil, false, nil
		}
		objects = append(objects, informer.GetStore().List()...)
	}
	return rivalsAmong(objects), true, nil
}

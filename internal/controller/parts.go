package controller

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
)

// The components of Argo CD that a sync needs, as its labels name them.
const (
	ApplicationController = "application-controller"
	RepoServer            = "repo-server"
	Redis                 = "redis"
)

// SetController is the other component that keeps Moor from syncing.
const SetController = "applicationset-controller"

// Components are all that are looked for. One whose name ends with that of another comes before it.
var Components = []string{ApplicationController, RepoServer, Redis, SetController, "notifications-controller", "dex-server", "commit-server", "server"}

// Part is a workload of Argo CD.
type Part struct {
	Component string
	// Workload names it as kubectl does.
	Workload        string
	Replicas, Ready int32
}

// partsAmong finds Argo CD's workloads by their labels. The stock manifests and the Helm chart say part-of and component. The
// operator's name says what it is, and the chart of the highly available Redis has only the older labels app and release.
func partsAmong(objects []any) (parts []Part) {
	const label = "app.kubernetes.io/"
	releases := map[string]bool{}
	var redises []metav1.Object
	add := func(component string, object metav1.Object) {
		part := Part{Component: component}
		switch o := object.(type) {
		case *appsv1.StatefulSet:
			part.Workload, part.Replicas, part.Ready = "statefulset/"+o.Name, *cmp.Or(o.Spec.Replicas, new(int32(1))), o.Status.ReadyReplicas
		case *appsv1.Deployment:
			part.Workload, part.Replicas, part.Ready = "deployment/"+o.Name, *cmp.Or(o.Spec.Replicas, new(int32(1))), o.Status.ReadyReplicas
		}
		parts, releases[object.GetLabels()[label+"instance"]] = append(parts, part), true
	}
	for _, item := range objects {
		object, ok := item.(metav1.Object)
		if !ok {
			continue
		}
		labels := object.GetLabels()
		i := slices.Index(Components, labels[label+"component"])
		if i < 0 {
			i = slices.IndexFunc(Components, func(component string) bool { return strings.HasSuffix(labels[label+"name"], "-"+component) })
		}
		rival, isRival := rivalOf(item)
		switch {
		case labels[label+"part-of"] == "argocd" && i >= 0:
			add(Components[i], object)
		case isRival && strings.Contains(rival.Name+commandsOf(rival), ApplicationController):
			add(ApplicationController, object)
		case isRival && strings.Contains(rival.Name+commandsOf(rival), SetController):
			add(SetController, object)
		case labels["app"] == "redis-ha" && labels["release"] != "":
			redises = append(redises, object)
		}
	}
	for _, object := range redises {
		if releases[object.GetLabels()["release"]] {
			add(Redis, object)
		}
	}
	slices.SortFunc(parts, func(a, b Part) int { return strings.Compare(a.Workload, b.Workload) })
	return parts
}

func commandsOf(r Rival) (text string) {
	for _, container := range r.Containers {
		text += " " + strings.Join(CommandLine(container), " ")
	}
	return text
}

// WatchParts tells of Argo CD's workloads in a namespace, or why they cannot be seen, as soon as that is known and
// again whenever it may have changed, until ctx ends.
func WatchParts(ctx context.Context, config *rest.Config, namespace string, tell func([]Part, error)) {
	client, err := workloadClient(config)
	if err != nil {
		tell(nil, err)
		return
	}
	var group sync.WaitGroup
	defer group.Wait()
	w := watchWorkloads(ctx, &group, client, namespace)
	for {
		select {
		case <-ctx.Done():
			return
		case <-w.changed:
		}
		if _, listed, refusal := w.current(); refusal != nil {
			tell(nil, refusal)
		} else if listed {
			var objects []any
			for _, informer := range w.informers {
				objects = append(objects, informer.GetStore().List()...)
			}
			tell(partsAmong(objects), nil)
		}
	}
}

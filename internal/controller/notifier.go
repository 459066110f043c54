package controller

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/client-go/rest"
)

// notifierOf recognises Argo CD's notifications controller, by any one sign. It syncs nothing, and so holds up only Moor's notifications.
func notifierOf(object any) (Rival, bool) {
	d, ok := object.(*appsv1.Deployment)
	if !ok {
		return Rival{}, false
	}
	r := Rival{ObjectMeta: d.ObjectMeta, Kind: "Deployment", Replicas: *cmp.Or(d.Spec.Replicas, new(int32(1))), Ready: d.Status.ReadyReplicas}
	for _, container := range d.Spec.Template.Spec.Containers {
		if slices.ContainsFunc(CommandLine(container), func(word string) bool {
			return !strings.HasPrefix(word, "-") && strings.TrimSuffix(path.Base(word), "-backend") == "argocd-notifications"
		}) {
			return r, true
		}
	}
	const label = "app.kubernetes.io/"
	names := strings.Join([]string{r.Name, r.Labels[label+"name"], r.Labels[label+"component"], r.Labels[label+"part-of"], ""}, " ")
	return r, strings.Contains(names, "notifications-controller ") && (strings.Contains(names, "argocd") || strings.Contains(names, "argo-cd"))
}

// WatchNotifiers tells which of Argo CD's notifications controllers run in a namespace, as soon as that is known and
// again whenever it may have changed, until ctx ends.
func WatchNotifiers(ctx context.Context, config *rest.Config, namespace string, tell func(running []Rival)) error {
	client, err := workloadClient(config)
	if err != nil {
		return err
	}
	var group sync.WaitGroup
	defer group.Wait()
	w := watchWorkloads(ctx, &group, client, namespace)
	var running []Rival
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-w.changed:
		}
		if _, listed, _ := w.current(); !listed {
			continue
		}
		var found []Rival
		for _, informer := range w.informers {
			for _, object := range informer.GetStore().List() {
				if notifier, ok := notifierOf(object); ok {
					found = append(found, notifier)
				}
			}
		}
		running = stillRunning(found, running)
		tell(running)
	}
}

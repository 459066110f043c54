package pipeline

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/health"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

// findUsers sets UsedBy on the ConfigMaps and Secrets among extras that the old
// pods of a rollout need: deleting one would keep such a pod from restarting.
func (p *Pass) findUsers(ctx context.Context, extras, all []*plan.Item, options plan.Options) error {
	configs := slices.DeleteFunc(slices.Clone(extras), func(item *plan.Item) bool {
		return item.GroupKind() != manifest.ConfigMapKind && item.GroupKind() != manifest.SecretKind
	})
	if len(configs) == 0 {
		return nil
	}
	for _, workload := range all {
		if workload.Group != "apps" || workload.Live == nil || !workload.Managed() {
			continue
		}
		w := &rollout{pass: p, item: workload, body: workload.Live.Body()}
		for _, config := range configs {
			if config.Namespace != workload.Namespace {
				continue
			}
			uses, err := w.needs(ctx, config, options)
			if err != nil {
				return err
			}
			if uses {
				config.UsedBy = append(config.UsedBy, workload.Key)
			}
		}
	}
	return nil
}

type rollout struct {
	pass *Pass
	item *plan.Item
	body map[string]any
	// pods are read when first needed.
	pods []map[string]any
}

func (w *rollout) needs(ctx context.Context, config *plan.Item, options plan.Options) (bool, error) {
	// A user's check may call a workload Healthy while its old pods run.
	inTemplate, rolledOut := manifest.Uses(w.body, config.Key), health.Of(w.body).Code == argo.HealthStatusHealthy
	awaited := slices.Contains(config.Live.Marks.List(manifest.PruneAfter), w.item.Kind+"/"+w.item.Name)
	switch {
	case awaited && (inTemplate || !rolledOut):
		return true, nil
	case inTemplate:
		return w.item.OutOfSync() && options.Selects(w.item.Key), nil
	case rolledOut && !awaited:
		return false, nil
	}
	if err := w.readPods(ctx); err != nil {
		return false, err
	}
	return slices.ContainsFunc(w.pods, func(pod map[string]any) bool { return manifest.Uses(pod, config.Key) }), nil
}

func (w *rollout) readPods(ctx context.Context) error {
	if w.pods != nil {
		return nil
	}
	w.pods = []map[string]any{}
	raw, ok := manifest.Field(w.body, "spec", "selector").(map[string]any)
	if !ok {
		return nil
	}
	var labels metav1.LabelSelector
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(raw, &labels); err != nil {
		return fmt.Errorf("%s: spec.selector: %w", w.item.Key, err)
	}
	selector, err := metav1.LabelSelectorAsSelector(&labels)
	if err != nil {
		return fmt.Errorf("%s: spec.selector: %w", w.item.Key, err)
	}
	pods, err := w.pass.Destination.Cluster.Pods(ctx, w.item.Namespace, selector.String())
	if err != nil {
		return err
	}
	for _, pod := range pods {
		body := pod.Body()
		if phase := manifest.Field(body, "status", "phase"); !pod.Deleting && phase != "Succeeded" && phase != "Failed" {
			w.pods = append(w.pods, body)
		}
	}
	return nil
}

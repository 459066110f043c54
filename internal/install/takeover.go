package install

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/internal/controller"
	"github.com/moorcd/moor/internal/plan/report"
)

// meetArgoCD scales the controllers of an Argo CD in the namespace to zero, in a take-over. Otherwise it only says what they mean for Moor.
func (d *drafting) meetArgoCD(ctx context.Context) error {
	home := d.owner.namespace
	rivals, err := controller.Rivals(ctx, d.cluster.config, home)
	if err != nil {
		return err
	}
	found := len(rivals) > 0
	rivals = slices.DeleteFunc(rivals, func(r controller.Rival) bool { return r.Replicas == 0 })
	switch {
	case d.request.TakeOver && !found && !Values(d.deployed.Config).attached():
		return fmt.Errorf("there is nothing to take over: Moor is not in attach mode, and namespace %s has no controller of Argo CD", home)
	case d.request.TakeOver && !found:
		d.Warnings = append(d.Warnings, "no controller of Argo CD was found in namespace "+home+"; if one runs elsewhere, stop it first")
	case d.request.TakeOver:
		return d.stop(ctx, rivals)
	case d.values.attached() && !found:
		d.Warnings = append(d.Warnings, "no controller of Argo CD was found in namespace "+home+", and in attach mode Moor syncs nothing itself")
	case len(rivals) > 0 && !d.values.attached():
		d.Warnings = append(d.Warnings, "Moor syncs nothing while Argo CD is running; hand over with moor upgrade --take-over --namespace "+home)
	}
	return nil
}

func (d *drafting) stop(ctx context.Context, rivals []controller.Rival) (err error) {
	var undo []string
	for _, rival := range rivals {
		workload := &unstructured.Unstructured{}
		workload.SetGroupVersionKind(appsv1.SchemeGroupVersion.WithKind(rival.Kind))
		workload.SetNamespace(rival.Namespace)
		workload.SetName(rival.Name)
		patch := fmt.Appendf(nil, `{"metadata": {"uid": %q}, "spec": {"replicas": 0}}`, rival.UID)
		err = errors.Join(err, d.cluster.patch(ctx, workload, types.MergePatchType, patch, true))
		d.steps = append(d.steps, step{
			report.Step{Key: keyOf(workload), Action: report.Update, Verified: true, Changes: []report.FieldChange{{Path: "spec.replicas", Before: rival.Replicas, After: 0}}},
			func(ctx context.Context) error {
				return d.cluster.patch(ctx, workload, types.MergePatchType, patch, false)
			},
		})
		undo = append(undo, fmt.Sprintf("kubectl -n %s scale --replicas=%d %s", rival.Namespace, rival.Replicas, rival))
		if len(rival.OwnerReferences) > 0 {
			d.Warnings = append(d.Warnings, fmt.Sprintf("%s belongs to the %s %s, whose operator may start it again; switch it off there", rival, rival.OwnerReferences[0].Kind, rival.OwnerReferences[0].Name))
		}
	}
	if len(undo) > 0 {
		d.ifFailed = "To give the apps back to Argo CD: " + strings.Join(undo, " && ")
		d.Epilogue = "Argo CD's controllers are scaled to zero, and nothing of it is deleted. Moor stops syncing if they run again:\n  " + strings.Join(undo, "\n  ") + "\n"
	}
	return err
}

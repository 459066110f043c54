package generate

import (
	"encoding/json"
	"fmt"

	"dario.cat/mergo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/template"
)

// mergeTemplates fills what a generator's template leaves empty from the set's.
func mergeTemplates(own, shared *argo.ApplicationSetTemplate) (*argo.ApplicationSetTemplate, error) {
	merged := own.DeepCopy()
	return merged, mergo.Merge(merged, *shared.DeepCopy())
}

func (r *run) application(shape *argo.ApplicationSetTemplate, params row) (*argo.Application, error) {
	filled := shape.DeepCopy()
	// As in Argo CD, a row with no parameters gets the template as written, and no finalizer.
	if len(params) > 0 {
		if err := template.Fill(filled, func(text string) (string, error) { return r.language.Expand(text, params) }); err != nil {
			return nil, fmt.Errorf("template.%w", err)
		}
		if policy := r.set.Spec.SyncPolicy; len(filled.Finalizers) == 0 && (policy == nil || !policy.PreserveResourcesOnDeletion) {
			filled.Finalizers = []string{argo.ResourcesFinalizerName}
		}
	}
	app := &argo.Application{
		ObjectMeta: metav1.ObjectMeta{Name: filled.Name, Labels: filled.Labels, Annotations: filled.Annotations, Finalizers: filled.Finalizers},
		Spec:       filled.Spec,
	}
	if written := r.set.Spec.TemplatePatch; written != nil {
		patch, err := r.language.ExpandDocument(*written, params)
		if err == nil {
			app, err = patched(app, patch)
		}
		if err != nil {
			return nil, fmt.Errorf("templatePatch: %w", err)
		}
	}
	// A set must not reach into another namespace.
	app.Namespace = r.set.Namespace
	return app, nil
}

// patched applies a strategic merge patch. It cannot change the project, which decides what the app may do.
func patched(app *argo.Application, text string) (*argo.Application, error) {
	patch, err := template.ToJSON(text)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(patch, &argo.Application{}); err != nil {
		return nil, err
	}
	before, err := json.Marshal(app)
	if err != nil {
		return nil, err
	}
	after, err := strategicpatch.StrategicMergePatch(before, patch, argo.Application{})
	if err != nil {
		return nil, err
	}
	result := &argo.Application{}
	if err := json.Unmarshal(after, result); err != nil {
		return nil, err
	}
	result.Spec.Project = app.Spec.Project
	return result, nil
}

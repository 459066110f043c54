package apps

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/manifest"
)

// revised returns a stored app with the spec, labels, annotations and finalizers that a caller wants. Nothing else can be asked for.
func revised(stored, wanted *argo.Application) *argo.Application {
	next := stored.DeepCopy()
	spec := normalized(&wanted.Spec)
	if unmask(spec, &stored.Spec); !sameJSON(spec, normalized(&stored.Spec)) {
		next.Spec = *spec
	}
	next.Labels, next.Annotations = maps.Clone(wanted.Labels), merged(wanted.Annotations, nil)
	delete(next.Annotations, corev1.LastAppliedConfigAnnotation)
	if next.Spec.ProjectName() != stored.Spec.ProjectName() {
		// The right to approve in one project is none in another.
		delete(next.Annotations, manifest.DeletionApproved)
	}
	// The first is never shown, and someone waits for the controller to remove the others.
	for _, name := range []string{corev1.LastAppliedConfigAnnotation, argo.AnnotationKeyRefresh, moor.RefreshCommand} {
		if value, has := stored.Annotations[name]; has {
			next.Annotations[name] = value
		}
	}
	finalizers := slices.Clone(wanted.Finalizers)
	if stored.DeletionTimestamp == nil {
		// Those of delete hooks and of agents are Moor's own, until someone has to free a deletion that is stuck.
		own := func(f string) bool { return application.IsHookFinalizer(f) || moor.IsAgentFinalizer(f) }
		finalizers = slices.DeleteFunc(finalizers, own)
		finalizers = append(finalizers, slices.DeleteFunc(slices.Clone(stored.Finalizers), func(f string) bool { return !own(f) })...)
	}
	if !slices.Equal(slices.Sorted(slices.Values(finalizers)), slices.Sorted(slices.Values(stored.Finalizers))) {
		next.Finalizers = finalizers
	}
	return next
}

func merged(base, over map[string]string) map[string]string {
	all := make(map[string]string, len(base)+len(over))
	maps.Copy(all, base)
	maps.Copy(all, over)
	return all
}

// differs reports whether a revision changes anything.
func differs(stored, next *argo.Application) bool {
	return !reflect.DeepEqual(stored.Spec, next.Spec) || !maps.Equal(stored.Labels, next.Labels) ||
		!maps.Equal(stored.Annotations, next.Annotations) || !slices.Equal(stored.Finalizers, next.Finalizers)
}

// demand is a right that a change takes beyond that of its method.
type demand struct {
	action string
	on     *argo.Application
	// because goes on from "it".
	because string
}

// demands returns the rights that a revision takes because it does what another method would.
func demands(stored, next *argo.Application) (list []demand) {
	if stored.Spec.ProjectName() != next.Spec.ProjectName() {
		list = append(list, demand{access.Create, next, "moves the app to project " + next.Spec.ProjectName()})
	}
	if approval := next.Annotations[manifest.DeletionApproved]; approval != "" && approval != stored.Annotations[manifest.DeletionApproved] {
		list = append(list, demand{access.Approve, stored, "sets the annotation " + manifest.DeletionApproved})
	}
	switch deleting := stored.DeletionTimestamp != nil; {
	case deleting && !slices.Equal(stored.Finalizers, next.Finalizers):
		list = append(list, demand{access.Delete, stored, "changes the finalizers of an app that is being deleted"})
	case deleting && manifest.Marks(stored.Annotations).Protected() && !manifest.Marks(next.Annotations).Protected():
		list = append(list, demand{access.Delete, stored, "takes the protection off an app that is being deleted"})
	case !cascades(stored) && cascades(next):
		list = append(list, demand{access.Delete, stored, "adds a finalizer that deletes the app's objects with it"})
	}
	return list
}

func cascades(app *argo.Application) bool {
	return slices.ContainsFunc(app.Finalizers, application.IsCascadeFinalizer)
}

// normalized returns a copy of a spec that names its project, and has no empty blocks: clients send those for flags that were not given.
func normalized(spec *argo.ApplicationSpec) *argo.ApplicationSpec {
	spec = spec.DeepCopy()
	spec.Project, spec.SyncPolicy = spec.ProjectName(), unlessEmpty(spec.SyncPolicy)
	if spec.HasMultipleSources() && spec.Source != nil && reflect.ValueOf(*spec.Source).IsZero() {
		spec.Source = nil
	}
	for _, source := range manifest.AppendSources(nil, spec.Source, spec.Sources) {
		source.Helm, source.Kustomize, source.Directory = unlessEmpty(source.Helm), unlessEmpty(source.Kustomize), unlessEmpty(source.Directory)
	}
	return spec
}

func unlessEmpty[Block any](block *Block) *Block {
	if block == nil || sameJSON(block, new(Block)) {
		return nil
	}
	return block
}

// sameJSON reports whether two values are stored alike, whatever the order of keys in raw parts such as valuesObject.
func sameJSON(a, b any) bool {
	var decoded [2]any
	for i, value := range []any{a, b} {
		if data, err := json.Marshal(value); err != nil || json.Unmarshal(data, &decoded[i]) != nil {
			return false
		}
	}
	return reflect.DeepEqual(decoded[0], decoded[1])
}

package application

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/depend"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

const (
	dependsOn           = depend.Annotation
	conditionDependency = "DependencyError"
)

func dependenciesOf(app *argo.Application) ([]types.NamespacedName, error) { return depend.Direct(app) }

type graph depend.Graph

func (g graph) needs(root types.NamespacedName) ([]types.NamespacedName, error) {
	return depend.Graph(g).Needs(root)
}

// holdsDeletion reports whether an app that is being deleted must wait for one that depends on it.
// admitted says that the dependent may use the project that it names.
func (g graph) holdsDeletion(dependent, app *argo.Application, controlNamespace string, admitted bool) bool {
	// A tenant may wait for anyone's app, but not keep it from being deleted.
	if dependent.Namespace != app.Namespace && dependent.Namespace != controlNamespace && (!admitted || projectName(dependent) != projectName(app)) {
		return false
	}
	// In a cycle there is no order to keep.
	needed, _ := g.needs(manifest.NameOf(app))
	return dependent.UID != app.UID && (dependent.DeletionTimestamp == nil || !slices.Contains(needed, manifest.NameOf(dependent)))
}

func objectKeyOf(app *argo.Application) manifest.Key {
	if key := manifest.NameOf(app); depend.IsStack(key) {
		return manifest.Key{Group: stackKind.Group, Kind: stackKind.Kind, Namespace: key.Namespace, Name: depend.StackAt(key).Name}
	}
	return manifest.Key{Group: manifest.ApplicationKind.Group, Kind: manifest.ApplicationKind.Kind, Namespace: app.Namespace, Name: app.Name}
}

// aboutToChange reports whether a parent is running a sync that has yet to write a child.
func aboutToChange(parent, child *argo.Application) bool {
	if parent == nil || !running(parent) {
		return false
	}
	key, state := objectKeyOf(child), parent.Status.OperationState
	if sync := state.Operation.Sync; sync == nil || sync.DryRun || !new(plan.Options{Only: sync.Resources}).Selects(key) {
		return false
	}
	differs := slices.ContainsFunc(parent.Status.Resources, func(r argo.ResourceStatus) bool {
		return manifest.KeyOfResource(&r) == key && r.Status == argo.SyncStatusCodeOutOfSync && !r.RequiresPruning
	})
	return differs && (state.SyncResult == nil || plan.NewResults(state.SyncResult.Resources).Pending(&plan.Step{Item: &plan.Item{Key: key}}))
}

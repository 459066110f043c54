package hub

import (
	"cmp"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/manifest"
)

// maxLabels is for an app that was made in an agent's cluster.
const maxLabels = 32

// localName is what the hub calls an app that was made in an agent's cluster. No agent has a dot in its name.
func localName(agent, name string) string { return agent + "." + name }

// likeness returns the app that shows a reported one on the hub, but for its status. stored, which may be nil, is the one that does so far.
func likeness(stored *argo.Application, agent *moor.Agent, report *wire.AppReport, tracking manifest.Tracking) *argo.Application {
	app := &argo.Application{ObjectMeta: metav1.ObjectMeta{Namespace: agent.Namespace, Name: localName(agent.Name, report.Name)}}
	if stored != nil {
		app = stored.DeepCopy()
	}
	app.OwnerReferences = []metav1.OwnerReference{{APIVersion: moor.GroupVersion.String(), Kind: "Agent", Name: agent.Name, UID: agent.UID, Controller: new(true)}}
	metav1.SetMetaDataAnnotation(&app.ObjectMeta, moor.LocalAppAnnotation, report.Name)
	labels := untracked(report.Labels, tracking)
	app.Labels = nil
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if len(app.Labels) < maxLabels && len(validation.IsQualifiedName(key))+len(validation.IsValidLabelValue(labels[key])) == 0 {
			metav1.SetMetaDataLabel(&app.ObjectMeta, key, labels[key])
		}
	}
	app.Spec = *report.Spec.DeepCopy()
	app.Spec.Project = cmp.Or(agent.Spec.LocalProject, argo.DefaultAppProjectName)
	to := app.Spec.Destination
	app.Spec.Destination = argo.ApplicationDestination{Server: agent.Server(), Namespace: to.Namespace}
	if there := cmp.Or(to.Server, to.Name); there != "" && there != argo.KubernetesInternalAPIServerAddr && there != argo.KubernetesInClusterName {
		app.Spec.Info = append(app.Spec.Info, argo.Info{Name: "Destination in the agent's cluster", Value: manifest.RedactURL(there)})
	}
	return app
}

// untracked returns labels without those by which a parent app would take the object for its own.
func untracked(labels map[string]string, tracking manifest.Tracking) map[string]string {
	labels = maps.Clone(labels)
	delete(labels, tracking.Label())
	delete(labels, manifest.DefaultInstanceLabel)
	return labels
}

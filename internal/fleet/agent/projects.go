package agent

import (
	"maps"
	"slices"
	"strings"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/manifest"
)

// setProject makes a stored project, or a new one, stand for one of the hub.
func (w *world) setProject(project *argo.AppProject, given wire.Project) error {
	if err := claim("AppProject", &project.ObjectMeta, given.Name); err != nil {
		return err
	}
	before, cluster := noted[wire.Project](project, assignedNote), w.assignment.Cluster
	// Labels stay in the view, or the hub could choose among this cluster's global projects.
	note(&project.ObjectMeta, moor.HubView, moor.View{ProjectLabels: given.Labels, Name: cluster.Name, Server: cluster.Server, Labels: cluster.Labels})
	given.Labels, given.Annotations = nil, passing(given.Annotations)
	note(&project.ObjectMeta, assignedNote, given)
	for key := range passing(before.Annotations) {
		delete(project.Annotations, key)
	}
	w.narrow(project)
	return nil
}

// narrow makes a project of the hub as it was assigned, within the present allow-list.
func (w *world) narrow(project *argo.AppProject) {
	given := noted[wire.Project](project, assignedNote)
	project.Spec = w.narrowed(given.Spec)
	for _, key := range []string{pipeline.Allow, pipeline.SOPSKeys, pipeline.ShareOutputs} {
		delete(project.Annotations, key)
	}
	maps.Copy(project.Annotations, passing(given.Annotations))
	if !w.allowed().ControlNamespace {
		// These name Secrets of the control namespace.
		delete(project.Annotations, pipeline.SOPSKeys)
	}
	if readers := manifest.Marks(project.Annotations).List(pipeline.ShareOutputs); len(readers) > 0 {
		for i, name := range readers {
			if name != "*" {
				readers[i] = localName(name)
			}
		}
		project.Annotations[pipeline.ShareOutputs] = strings.Join(readers, ",")
	}
}

func (w *world) narrowed(spec argo.AppProjectSpec) argo.AppProjectSpec {
	spec.Roles, spec.SourceNamespaces, spec.PermitOnlyProjectScopedClusters = nil, nil, false
	spec = w.allowed().Bounds(w.namespace).Narrow(spec, argo.KubernetesInClusterName)
	if w.nameless {
		// Without its name an entry would permit more, or forbid more.
		spec.ClusterResourceWhitelist = slices.DeleteFunc(spec.ClusterResourceWhitelist, named)
		spec.ClusterResourceBlacklist = slices.Clone(spec.ClusterResourceBlacklist)
		for i := range spec.ClusterResourceBlacklist {
			spec.ClusterResourceBlacklist[i].Name = ""
		}
	}
	return spec
}

func named(item argo.ClusterResourceRestrictionItem) bool { return item.Name != "" }

func hasNames(spec *argo.AppProjectSpec) bool {
	return slices.ContainsFunc(slices.Concat(spec.ClusterResourceWhitelist, spec.ClusterResourceBlacklist), named)
}

// limitsOf returns what a spec permits in this cluster.
func limitsOf(spec argo.AppProjectSpec) gate.Limits {
	return gate.Limits{Project: &argo.AppProject{Spec: spec}, Server: argo.KubernetesInternalAPIServerAddr, Name: argo.KubernetesInClusterName}
}

// widened names a global project that Argo CD would add to one of the hub, and that permits what the allow-list limits. Else it returns "".
func (w *world) widened(local string) string {
	project, allowed := w.projects[local], w.allowed()
	if project == nil {
		project = &argo.AppProject{}
	}
	for _, name := range w.config.Settings.GlobalProjectsOf(project) {
		if global := w.projects[name]; global != nil && (allowed.LimitsRepositories() && len(global.Spec.SourceRepos) > 0 ||
			allowed.LimitsNamespaces() && len(global.Spec.Destinations) > 0 || allowed.LimitsClusterResources() && len(global.Spec.ClusterResourceWhitelist) > 0) {
			return name
		}
	}
	return ""
}

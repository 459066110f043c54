package control

import (
	"cmp"
	"slices"

	"github.com/moorcd/moor/api/argo"
)

// SyncOutdated is the condition by which an app tells its set that the rollout's sync can be ended for a newer one.
const SyncOutdated = "SyncOutdated"

// ProjectsFor returns the projects that the apps of a namespace may use, in the order of their names.
func (p *Plane) ProjectsFor(namespace string) (projects []*argo.AppProject) {
	for _, stored := range p.projects.stored.List() {
		if project, err := p.ProjectFor(stored.Name, namespace); err == nil {
			projects = append(projects, project)
		}
	}
	slices.SortFunc(projects, func(a, b *argo.AppProject) int { return cmp.Compare(a.Name, b.Name) })
	return projects
}

package control

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/gobwas/glob"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/settings"
)

// projects works out what each AppProject amounts to.
type projects struct {
	plane  *Plane
	stored *Watched[*argo.AppProject]

	mu     sync.Mutex
	merged map[string]*merged
}

// merged is a project with all that adds to it, and what it was made from.
type merged struct {
	snapshot *Snapshot
	parts    []*argo.AppProject

	project          *argo.AppProject
	sourceNamespaces settings.Namespaces
	badNamespace     error
}

func newProjects(plane *Plane) *projects {
	return &projects{plane: plane, stored: NewWatched(plane, plane.Argo, "appprojects", &argo.AppProject{}, WatchOptions{}), merged: map[string]*merged{}}
}

func (p *projects) own(name string) *argo.AppProject {
	return p.stored.Get(types.NamespacedName{Namespace: p.plane.Namespace, Name: name})
}

func (p *projects) get(name string) *merged {
	own, snapshot := p.own(name), p.plane.Current()
	p.mu.Lock()
	defer p.mu.Unlock()
	if own == nil || snapshot == nil {
		delete(p.merged, name)
		return nil
	}
	parts := []*argo.AppProject{own}
	for _, global := range snapshot.Settings.GlobalProjectsOf(own) {
		if project := p.own(global); project != nil {
			parts = append(parts, project)
		}
	}
	m := p.merged[name]
	if m == nil || m.snapshot != snapshot || !slices.Equal(m.parts, parts) {
		m = &merged{snapshot: snapshot, parts: parts, project: merge(own, parts[1:], snapshot)}
		m.sourceNamespaces, m.badNamespace = settings.ParseNamespaces(own.Spec.SourceNamespaces)
		p.merged[name] = m
	}
	return m
}

// merge adds to a project the repositories and clusters whose Secrets name it, and the lists of its global projects.
func merge(own *argo.AppProject, globals []*argo.AppProject, snapshot *Snapshot) *argo.AppProject {
	project := own.DeepCopy()
	spec := &project.Spec
	for _, url := range snapshot.Repositories.ScopedTo(own.Name) {
		spec.SourceRepos = append(spec.SourceRepos, literal(url))
	}
	for _, cluster := range snapshot.Clusters {
		if cluster.Project != own.Name || cluster.Err != nil {
			continue
		}
		if len(cluster.Namespaces) == 0 {
			spec.Destinations = append(spec.Destinations, argo.ApplicationDestination{Server: literal(cluster.Server), Namespace: "*"})
		}
		for _, namespace := range cluster.Namespaces {
			spec.Destinations = append(spec.Destinations, argo.ApplicationDestination{Server: literal(cluster.Server), Namespace: literal(namespace)})
		}
	}
	for _, global := range globals {
		more := &global.Spec
		spec.ClusterResourceWhitelist = append(spec.ClusterResourceWhitelist, more.ClusterResourceWhitelist...)
		spec.ClusterResourceBlacklist = append(spec.ClusterResourceBlacklist, more.ClusterResourceBlacklist...)
		spec.NamespaceResourceWhitelist = append(spec.NamespaceResourceWhitelist, more.NamespaceResourceWhitelist...)
		spec.NamespaceResourceBlacklist = append(spec.NamespaceResourceBlacklist, more.NamespaceResourceBlacklist...)
		spec.SyncWindows = append(spec.SyncWindows, more.SyncWindows...)
		spec.SourceRepos = append(spec.SourceRepos, more.SourceRepos...)
		spec.Destinations = append(spec.Destinations, more.Destinations...)
		spec.DestinationServiceAccounts = append(spec.DestinationServiceAccounts, more.DestinationServiceAccounts...)
	}
	if moor.Assigned(own) {
		// The agent stores it narrowed too. This holds from the first moment of a new allow-list, and for what was added above.
		local, _ := snapshot.Clusters.Find(argo.KubernetesInternalAPIServerAddr, "", own.Name)
		*spec = snapshot.Settings.Agent.Bounds(own.Namespace).Narrow(*spec, local.Name)
	}
	return project
}

// literal returns the pattern that matches only a text. A Secret stands for one repository or cluster, whatever its URL holds.
func literal(text string) string {
	pattern := glob.QuoteMeta(text)
	if len(pattern) > 0 && pattern[0] == '!' {
		return `\` + pattern
	}
	return pattern
}

// Project returns a project with all that adds to it, or nil.
func (p *Plane) Project(name string) *argo.AppProject {
	if m := p.projects.get(name); m != nil {
		return m.project
	}
	return nil
}

// StoredProjects returns the AppProjects as they are stored, in no order.
func (p *Plane) StoredProjects() []*argo.AppProject { return p.projects.stored.List() }

// ProjectFor is Project for an app in a namespace. It says why the app may not have it.
func (p *Plane) ProjectFor(name, namespace string) (*argo.AppProject, error) {
	m := p.projects.get(name)
	switch {
	case m == nil:
		return nil, fmt.Errorf("the project %s does not exist in namespace %s", name, p.Namespace)
	case namespace == p.Namespace || m.sourceNamespaces.Match(namespace):
		return m.project, nil
	case m.badNamespace != nil:
		return nil, fmt.Errorf("apps in namespace %s are not permitted to use project %s: in its sourceNamespaces, %w", namespace, name, m.badNamespace)
	}
	return nil, fmt.Errorf("apps in namespace %s are not permitted to use project %s: see its sourceNamespaces", namespace, name)
}

// OnProjectChange is called before the plane runs. It has a function told when an
// AppProject changes. affected says for which projects that matters.
func (p *Plane) OnProjectChange(listener func(affected func(project string) bool)) {
	p.projects.stored.OnChange(func(before, after *argo.AppProject) {
		changed, current := cmp.Or(after, before).Name, p.Current()
		listener(func(project string) bool {
			own := p.projects.own(project)
			return project == changed || own != nil && current != nil && slices.Contains(current.Settings.GlobalProjectsOf(own), changed)
		})
	})
}

// ensureDefault creates the project that allows everything, and waits until the watch has it.
func (p *projects) ensureDefault(ctx context.Context) error {
	known := func(context.Context) (bool, error) { return p.own(argo.DefaultAppProjectName) != nil, nil }
	if p.own(argo.DefaultAppProjectName) != nil {
		return nil
	}
	err := p.plane.Argo.Post().Namespace(p.plane.Namespace).Resource("appprojects").Param("fieldManager", FieldManager).Body(p.defaultProject()).Do(ctx).Error()
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return err
	}
	return wait.PollUntilContextTimeout(ctx, 5*time.Millisecond, 10*time.Second, true, known)
}

func (p *projects) defaultProject() *argo.AppProject {
	return &argo.AppProject{
		ObjectMeta: metav1.ObjectMeta{Namespace: p.plane.Namespace, Name: argo.DefaultAppProjectName},
		Spec: argo.AppProjectSpec{
			SourceRepos:              []string{"*"},
			Destinations:             []argo.ApplicationDestination{{Server: "*", Namespace: "*"}},
			ClusterResourceWhitelist: []argo.ClusterResourceRestrictionItem{{Group: "*", Kind: "*"}},
		},
	}
}

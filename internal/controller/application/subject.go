package application

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/apply"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/live"
	"github.com/moorcd/moor/internal/manifest"
)

// destination is a cluster under one identity, with the tracking that its cache was built for.
type destination struct {
	pipeline.Destination
	tracking manifest.Tracking
	stop     context.CancelFunc
}

func projectName(app *argo.Application) string {
	return cmp.Or(app.Spec.Project, argo.DefaultAppProjectName)
}

// subject looks up all that an app refers to.
func (c *Controller) subject(app *argo.Application) (*pipeline.Subject, error) {
	current, _ := c.setup.watch()
	s := &pipeline.Subject{
		App: app, Instance: c.instance(app), Settings: current.settings, Repositories: current.repositories,
		Memo: &c.stateOf(keyOf(app)).memo,
	}
	var err error
	if s.Destination, err = c.destination(app.Spec.Destination, current.settings.Tracking); err != nil {
		return nil, err
	}
	object, _, _ := c.projects.GetStore().GetByKey(c.namespace + "/" + projectName(app))
	if s.Project, _ = object.(*argo.AppProject); s.Project == nil {
		return nil, pipeline.InvalidSpec("spec.project: the project %s does not exist in namespace %s", projectName(app), c.namespace)
	}
	return s, nil
}

func (c *Controller) destination(d argo.ApplicationDestination, tracking manifest.Tracking) (*pipeline.Destination, error) {
	switch server := strings.TrimSuffix(d.Server, "/"); {
	case d.Server != "" && d.Name != "":
		return nil, pipeline.InvalidSpec("spec.destination has both server and name; keep one")
	case d.Server == "" && d.Name == "":
		return nil, pipeline.InvalidSpec("spec.destination needs a server or a name")
	case d.Name != "" && d.Name != argo.KubernetesInClusterName:
		return nil, pipeline.InvalidSpec("spec.destination.name: there is no cluster %q. Remote clusters are not supported yet; the local one is %s",
			d.Name, argo.KubernetesInClusterName)
	case d.Server != "" && server != argo.KubernetesInternalAPIServerAddr:
		return nil, pipeline.InvalidSpec("spec.destination.server: there is no cluster %s. Remote clusters are not supported yet; the local one is %s",
			manifest.RedactURL(d.Server), argo.KubernetesInternalAPIServerAddr)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.local != nil && c.local.tracking == tracking {
		return &c.local.Destination, nil
	}
	local := &destination{tracking: tracking}
	local.Server, local.Name = argo.KubernetesInternalAPIServerAddr, argo.KubernetesInClusterName
	ctx, stop := context.WithCancel(c.term)
	local.stop = stop
	var err error
	local.Cluster, err = live.Connect(ctx, c.config, live.Options{
		Tracking: tracking, Changed: c.objectChanged,
		Excluded: func(kind schema.GroupKind) bool {
			current, _ := c.setup.watch()
			return current.settings.Excluded(kind, local.Server)
		},
	})
	if err == nil {
		local.Writer, err = apply.New(c.config, local.Cluster)
	}
	if err != nil {
		stop()
		return nil, err
	}
	if c.local != nil {
		c.local.stop()
	}
	c.local = local
	return &local.Destination, nil
}

// peers shows the pipeline the other apps.
type peers struct{ c *Controller }

// Subject implements pipeline.Peers.
func (p peers) Subject(instance string) (*pipeline.Subject, error) {
	app := p.c.app(p.c.keyOfInstance(instance))
	if app == nil || app.DeletionTimestamp != nil {
		return nil, nil
	}
	return p.c.subject(app)
}

// Others implements pipeline.Peers.
func (p peers) Others(s *pipeline.Subject, written []*manifest.Live) []*pipeline.Subject {
	apps := map[types.NamespacedName]*argo.Application{}
	for _, app := range p.c.allApps() {
		apps[keyOf(app)] = app
	}
	for _, object := range written {
		known := apps[types.NamespacedName{Namespace: object.Namespace, Name: object.Name}]
		app := &argo.Application{}
		if (known == nil || newer(object.ResourceVersion, known.ResourceVersion)) && json.Unmarshal(object.JSON, app) == nil && p.c.Reconciles(app) {
			apps[keyOf(app)] = app
		}
	}
	var others []*pipeline.Subject
	for _, app := range apps {
		if app.UID == s.App.UID || app.DeletionTimestamp != nil {
			continue
		}
		// An app without a project or a destination may have nothing.
		if other, err := p.c.subject(app); err == nil && other.Destination == s.Destination {
			others = append(others, other)
		}
	}
	slices.SortFunc(others, func(a, b *pipeline.Subject) int { return strings.Compare(a.Instance, b.Instance) })
	return others
}

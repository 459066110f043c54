package application

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/manifest"
)

func projectName(app *argo.Application) string {
	return cmp.Or(app.Spec.Project, argo.DefaultAppProjectName)
}

// subject looks up all that an app refers to.
func (c *Controller) subject(app *argo.Application) (*pipeline.Subject, error) {
	return c.subjectWith(app, &c.stateOf(manifest.NameOf(app)).memo)
}

func (c *Controller) subjectWith(app *argo.Application, memo *pipeline.Memo) (*pipeline.Subject, error) {
	return c.subjectUnder(c.plane.Current(), app, memo)
}

func (c *Controller) subjectUnder(current *control.Snapshot, app *argo.Application, memo *pipeline.Memo) (*pipeline.Subject, error) {
	s := &pipeline.Subject{
		App: app, Instance: c.instance(app), Settings: current.Settings, Repositories: current.Repositories,
		Memo: memo,
	}
	if agent, _ := c.plane.AgentUnder(current, app); agent != "" {
		return nil, errElsewhere(app, agent)
	}
	var err error
	if s.Project, err = c.plane.ProjectFor(projectName(app), app.Namespace); err != nil {
		return nil, pipeline.InvalidSpec("spec.project: %w", err)
	}
	s.Policies, _ = c.plane.Policies(s.Project.Name)
	if s.Destination, err = c.destinations.of(s, current); err != nil {
		return nil, err
	}
	return s, nil
}

// peers shows the pipeline the other apps.
type peers struct{ c *Controller }

// Subject implements pipeline.Peers.
func (p peers) Subject(instance string) (*pipeline.Subject, error) {
	app := p.c.app(p.c.keyOfInstance(instance))
	if app == nil && !p.c.plane.Apps.Current() {
		return nil, errors.New("the Applications of other namespaces have not been listed yet")
	}
	if app == nil || app.DeletionTimestamp != nil || p.c.elsewhere(app) {
		return nil, nil
	}
	return p.c.subject(app)
}

// Others implements pipeline.Peers.
func (p peers) Others(s *pipeline.Subject, written []*manifest.Live) []*pipeline.Subject {
	apps := map[types.NamespacedName]*argo.Application{}
	for _, app := range p.c.plane.Apps.List() {
		if !p.c.elsewhere(app) {
			apps[manifest.NameOf(app)] = app
		}
	}
	for _, object := range written {
		known := apps[types.NamespacedName{Namespace: object.Namespace, Name: object.Name}]
		app := &argo.Application{}
		if (known == nil || newer(object.ResourceVersion, known.ResourceVersion)) && json.Unmarshal(object.JSON(), app) == nil && p.c.Reconciles(app) {
			apps[manifest.NameOf(app)] = app
		}
	}
	var others []*pipeline.Subject
	for _, app := range apps {
		if app.UID == s.App.UID || app.DeletionTimestamp != nil {
			continue
		}
		// An app without a project or a destination may have nothing.
		if other, err := p.c.subject(app); err == nil && other.Destination.Server == s.Destination.Server {
			others = append(others, other)
		}
	}
	slices.SortFunc(others, func(a, b *pipeline.Subject) int { return strings.Compare(a.Instance, b.Instance) })
	return others
}

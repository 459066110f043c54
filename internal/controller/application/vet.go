package application

import (
	"context"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/pipeline"
)

// Draft is a spec that its project allows. It need not be stored, and shares no memory with the app of its name.
type Draft struct {
	v *Visitor
	// pass is nil for an agent's app, whose repositories only the agent needs to reach.
	pass *pipeline.Pass
}

// Draft checks an app's spec against its project and the known clusters. It makes no request.
func (v *Visitor) Draft(app *argo.Application) (*Draft, error) {
	if v.c.elsewhere(app) {
		_, err := v.c.Vet(app)
		return &Draft{v: v}, err
	}
	subject, err := v.c.subjectWith(app, &pipeline.Memo{})
	if err != nil {
		return nil, err
	}
	if err := checkSpec(subject); err != nil {
		return nil, err
	}
	if err := subject.CheckSources(); err != nil {
		return nil, err
	}
	return &Draft{v, &pipeline.Pass{Subject: subject, Sources: v.c.sources, Peers: peers{v.c}, FetchedSince: time.Now()}}, nil
}

// Renders says why the sources do not render as they are now, or nil.
func (d *Draft) Renders(ctx context.Context) error {
	if d.pass == nil {
		return nil
	}
	_, err := d.v.Render(ctx, d.pass.App, d.pass.Sources)
	return err
}

// Resolve returns the commit, chart version or digest that each source's revision, or else its target revision, means now.
// For an agent's app that is left to the agent.
func (d *Draft) Resolve(ctx context.Context, revisions []string) ([]string, error) {
	if d.pass == nil {
		return revisions, nil
	}
	return d.pass.Resolve(ctx, revisions)
}

// AllowsManifests says why given manifests may not stand in for the sources, or nil.
func (d *Draft) AllowsManifests() error {
	if d.pass == nil {
		return ErrManifestsElsewhere
	}
	return d.pass.AllowsManifests()
}

package control

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
)

// ErrNoPins says that the cluster has no place for a pin.
var ErrNoPins = errors.New("the CRD " + states + ".moorcd.io is missing or too old to hold the pin of a rollback; install it with: " + InstallCRDs)

// State returns what the plane's view has of an app's state. Nobody changes its parts.
func (p *Plane) State(app *argo.Application) moor.ApplicationStateSpec {
	return unexpired(specFor(p.States.Get(types.NamespacedName{Namespace: app.Namespace, Name: app.Name}), app))
}

// ReadState is State, read afresh.
func (p *Plane) ReadState(ctx context.Context, app *argo.Application) (moor.ApplicationStateSpec, error) {
	state, err := p.readState(ctx, app)
	return unexpired(specFor(state, app)), err
}

// unexpired leaves out a pause that has run out.
func unexpired(spec moor.ApplicationStateSpec) moor.ApplicationStateSpec {
	if !inForce(spec.Pause) {
		spec.Pause = nil
	}
	return spec
}

// SavePin stores a pin, and makes sure that it was kept: an older CRD drops the field in silence.
func (p *Plane) SavePin(ctx context.Context, app *argo.Application, pin *moor.Pin) error {
	if err := p.ChangeState(ctx, app, func(spec *moor.ApplicationStateSpec) { spec.Pin = pin }); errors.Is(err, errNoStates) {
		return ErrNoPins
	} else if err != nil {
		return err
	}
	stored, err := p.ReadState(ctx, app)
	if err == nil && stored.Pin == nil {
		return ErrNoPins
	}
	return err
}

// Resume ends an app's pause and lifts its pin. It returns those that were in force.
func (p *Plane) Resume(ctx context.Context, app *argo.Application) (pause *moor.Pause, pin *moor.Pin, err error) {
	err = p.ChangeState(ctx, app, func(spec *moor.ApplicationStateSpec) {
		pause, pin = unexpired(*spec).Pause, spec.Pin
		if agent, _ := p.AgentOf(app); agent != "" && pin != nil {
			spec.Unpin = pin.For
		}
		spec.Pause, spec.Pin = nil, nil
	})
	return pause, pin, err
}

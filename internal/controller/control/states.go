package control

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
)

const (
	states = "applicationstates"
	// writtenFor, on an ApplicationState, is the UID of its app.
	writtenFor = "moorcd.io/application-uid"
)

var errNoStates = errors.New("the cluster has no CRD " + states + ".moorcd.io; install it with: " + InstallCRDs)

// specFor returns what a state says about an app. One that an earlier app of the name left says
// nothing, but for a pause, which has no owner and is for any app of the name.
func specFor(state *moor.ApplicationState, app *argo.Application) moor.ApplicationStateSpec {
	switch {
	case state == nil:
	case state.Annotations[writtenFor] == string(app.UID):
		return state.Spec
	case len(state.OwnerReferences) == 0:
		return moor.ApplicationStateSpec{Pause: state.Spec.Pause}
	case slices.ContainsFunc(state.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.UID == app.UID }):
		return state.Spec
	}
	return moor.ApplicationStateSpec{}
}

// StateOf returns what a state says about an app, without a pause that has run out.
func StateOf(state *moor.ApplicationState, app *argo.Application) moor.ApplicationStateSpec {
	return unexpired(specFor(state, app))
}

// Attach makes a state, with the spec that it has, that of an app.
func Attach(state *moor.ApplicationState, app *argo.Application) {
	metav1.SetMetaDataAnnotation(&state.ObjectMeta, writtenFor, string(app.UID))
	// With an owner, a pause would be collected as soon as a parent deletes the app in the foreground.
	if state.OwnerReferences = nil; !inForce(state.Spec.Pause) {
		state.OwnerReferences = []metav1.OwnerReference{{APIVersion: argo.GroupVersion.String(), Kind: "Application", Name: app.Name, UID: app.UID}}
	}
}

func inForce(pause *moor.Pause) bool {
	return pause != nil && (pause.Until == nil || time.Now().Before(pause.Until.Time))
}

// Paused returns the pause that an app is in, or nil.
func (p *Plane) Paused(app *argo.Application) *moor.Pause {
	if pause := specFor(p.States.Get(types.NamespacedName{Namespace: app.Namespace, Name: app.Name}), app).Pause; inForce(pause) {
		return pause
	}
	return nil
}

// Hold reads which of an app's deletions wait for approval.
func (p *Plane) Hold(ctx context.Context, app *argo.Application) (*moor.DeletionHold, error) {
	state, err := p.readState(ctx, app)
	return specFor(state, app).DeletionHold, err
}

// SaveHold stores the deletions that wait. On a cluster with only Argo CD's CRDs
// it stores nothing, and a restart then asks for the approval again.
func (p *Plane) SaveHold(ctx context.Context, app *argo.Application, hold *moor.DeletionHold) error {
	if err := p.ChangeState(ctx, app, func(spec *moor.ApplicationStateSpec) { spec.DeletionHold = hold }); !errors.Is(err, errNoStates) {
		return err
	}
	return nil
}

// VoidApprovals removes from an ApplicationState all that was approved or waits to be. With its list of deletions
// gone, the annotation that approved them counts for nothing.
func (p *Plane) VoidApprovals(ctx context.Context, state *moor.ApplicationState) error {
	if spec := state.Spec; spec.Approval == nil && spec.PlanHold == nil && spec.DeletionHold == nil {
		return nil
	}
	err := p.Moor.Patch(types.MergePatchType).Namespace(state.Namespace).Resource(states).Name(state.Name).Param("fieldManager", FieldManager).
		Body([]byte(`{"spec": {"approval": null, "planHold": null, "deletionHold": null}}`)).Do(ctx).Error()
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("void the approvals in ApplicationState %s: %w", state.Name, err)
	}
	return nil
}

func (p *Plane) readState(ctx context.Context, app *argo.Application) (*moor.ApplicationState, error) {
	var state moor.ApplicationState
	err := p.Moor.Get().Namespace(app.Namespace).Resource(states).Name(app.Name).Do(ctx).Into(&state)
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("read ApplicationState %s: %w", app.Name, err)
	}
	return &state, nil
}

// ChangeState reads an app's state afresh, and stores it if change alters it. change must replace the parts that it alters, and may be called again.
func (p *Plane) ChangeState(ctx context.Context, app *argo.Application, change func(*moor.ApplicationStateSpec)) error {
	raced := func(err error) bool {
		return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err)
	}
	return retry.OnError(retry.DefaultRetry, raced, func() error {
		state, err := p.readState(ctx, app)
		if err != nil {
			return err
		}
		spec, isNew := specFor(state, app), state == nil
		before := spec
		if change(&spec); spec == before {
			return nil
		}
		request := p.Moor.Put().Namespace(app.Namespace).Resource(states).Name(app.Name)
		if isNew {
			state, request = &moor.ApplicationState{ObjectMeta: metav1.ObjectMeta{Name: app.Name}}, p.Moor.Post().Namespace(app.Namespace).Resource(states)
		}
		state.Spec = spec
		Attach(state, app)
		switch err := request.Param("fieldManager", FieldManager).Body(state).Do(ctx).Error(); {
		case isNew && apierrors.IsNotFound(err):
			return errNoStates
		case err != nil:
			return fmt.Errorf("write ApplicationState %s: %w", app.Name, err)
		}
		return nil
	})
}

package pipeline

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/health/lua"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
	"github.com/moorcd/moor/internal/policy"
	"github.com/moorcd/moor/internal/tunnel"
)

// The names under which policies know what a person does with no script.
const (
	PatchAction    = "patch-resource"
	DeleteAction   = "delete-resource"
	TerminalAction = "terminal"
)

// Action is a person's wish to run a resource action.
type Action struct {
	Name   string
	Params map[string]string
	User   string
	// Closed, if set, is why nothing may be written for the app now.
	Closed string
}

// GateError says that the gate did not let a person's write pass.
type GateError struct{ error }

// Act runs an action on one of the app's live items, all of which are given. It returns a line for each write and warning, also with an error.
func (p *Pass) Act(ctx context.Context, item *plan.Item, all []*plan.Item, action Action) (lines []string, err error) {
	pl, err := p.planAction(ctx, item, action)
	if err != nil {
		return nil, p.redactor(all).error(err)
	}
	lines, _, err = p.carryOut(ctx, pl, all, action)
	return lines, err
}

// Patch sends a patch of any type to a live item, and returns the object as it then is. The API server
// first says what would come of it, so that the gate judges the very change that is written.
func (p *Pass) Patch(ctx context.Context, item *plan.Item, all []*plan.Item, action Action, contentType string, patch []byte) (*manifest.Live, error) {
	path := item.Resource.Path(item.Namespace, item.Name) + "?fieldValidation=Strict"
	answer, err := p.Destination.Cluster.DryRun(ctx, manifest.Request{Method: http.MethodPatch, Path: path, ContentType: contentType, Body: patch})
	if err != nil {
		return nil, p.refusal(err, item, all)
	}
	after, err := manifest.ParseLive(answer, item.Resource.GroupVersionKind, p.Settings.Tracking)
	if err != nil {
		return nil, err
	}
	if after.ResourceVersion != item.Live.ResourceVersion {
		return nil, apierrors.NewConflict(schema.GroupResource{Group: item.Group, Resource: item.Resource.Plural}, item.Name, errors.New("it has changed; try again"))
	}
	step, err := plan.ManualPatch(item, after)
	if err != nil {
		return nil, GateError{err}
	} else if step == nil {
		return item.Live, nil
	}
	action.Name = PatchAction
	_, written, err := p.carryOut(ctx, &plan.Plan{Steps: []*plan.Step{step}}, all, action)
	return written, err
}

// Delete deletes a live item.
func (p *Pass) Delete(ctx context.Context, item *plan.Item, all []*plan.Item, action Action, how plan.Removal) error {
	pl, err := plan.ManualDeletion(item, all, how)
	if err != nil {
		return GateError{err}
	}
	action.Name = DeleteAction
	_, _, err = p.carryOut(ctx, pl, all, action)
	return err
}

// refusal is an error of the API server with no secret in its text.
func (p *Pass) refusal(err error, item *plan.Item, all []*plan.Item) error {
	return redacted{item.Describe() + ": " + p.redactor(all).refuse(err, item).Message, err}
}

// Enter takes a terminal through the gate, and returns what starts its program. No pause or sync window stops it: those are when it is needed.
func (p *Pass) Enter(ctx context.Context, pod *plan.Item, all []*plan.Item, user, container, program string) (func(context.Context) (*tunnel.Shell, error), error) {
	permit, _, err := p.permit(ctx, &plan.Plan{Steps: []*plan.Step{plan.Terminal(pod, container, program)}}, all, Action{Name: TerminalAction, User: user})
	return func(ctx context.Context) (*tunnel.Shell, error) {
		shell, err := p.Destination.Writer.Enter(ctx, permit)
		if err != nil {
			return nil, p.refusal(err, pod, all)
		}
		return shell, nil
	}, err
}

// permit asks the gate about a person's steps.
func (p *Pass) permit(ctx context.Context, pl *plan.Plan, all []*plan.Item, action Action) (_ gate.Permit, warnings []gate.Objection, _ error) {
	rules := gate.Rules{Limits: p.Limits(), App: p.Instance, Closed: action.Closed, Restored: p.Restored, Uncommitted: true}
	rules.Occupants, rules.Sheltered = p.occupants(ctx, pl)
	decision := gate.Check(pl, withFindings(rules, p.consult(ctx, pl, all, policy.Operation{Type: "action", Action: action.Name, User: action.User})))
	if len(decision.Denied) == 0 && len(decision.Approvals) > 0 {
		return gate.Permit{}, nil, GateError{fmt.Errorf("an action cannot be approved, so make the change in Git: %s", Objections(decision.Approvals))}
	}
	permit, err := decision.Permit(pl.Steps)
	if err != nil {
		return permit, nil, GateError{err}
	}
	return permit, decision.Warnings, nil
}

// carryOut takes a person's writes through the gate. It also returns the last object that was written.
func (p *Pass) carryOut(ctx context.Context, pl *plan.Plan, all []*plan.Item, action Action) (lines []string, written *manifest.Live, err error) {
	permit, warnings, err := p.permit(ctx, pl, all, action)
	if err != nil {
		return nil, nil, err
	}
	for _, s := range pl.Steps {
		for _, request := range s.Requests {
			if request.Deletes() {
				continue
			}
			if _, err := p.Destination.Cluster.DryRun(ctx, request); err != nil {
				return nil, nil, p.refusal(err, s.Item, all)
			}
		}
	}
	for _, warning := range warnings {
		lines = append(lines, "warning: "+warning.String())
	}
	for _, outcome := range p.Destination.Writer.Run(ctx, permit) {
		written = outcome.Live
		switch s := outcome.Step; {
		case outcome.Err != nil:
			err = errors.Join(err, p.refusal(outcome.Err, s.Item, all))
		case outcome.Live == nil:
			lines = append(lines, fmt.Sprint(s.Key)+" deleted")
		case s.Verb == plan.Create:
			lines = append(lines, outcome.Live.String()+" created")
		default:
			lines = append(lines, outcome.Live.String()+" patched")
		}
	}
	return lines, written, err
}

func (p *Pass) planAction(ctx context.Context, item *plan.Item, action Action) (*plan.Plan, error) {
	changes, err := p.Settings.Actions(item.GroupKind()).Run(action.Name, item.Live.Body(), action.Params, time.Now())
	if err != nil {
		return nil, err
	}
	pl := &plan.Plan{}
	for _, change := range changes {
		var step *plan.Step
		if change.Verb == lua.Create {
			step, err = p.planCreation(ctx, change, item.Namespace)
		} else {
			step, err = plan.ActionPatch(item, change.Body)
		}
		if err != nil {
			return nil, err
		}
		pl.Steps = append(pl.Steps, step)
	}
	return pl, nil
}

// planCreation puts a new object where its kind belongs, so that the project's limits are asked about its true place.
func (p *Pass) planCreation(ctx context.Context, change lua.Change, namespace string) (*plan.Step, error) {
	catalog, err := p.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	resource, served := catalog.Lookup(schema.GroupVersionKind{Group: change.Group, Version: change.Version, Kind: change.Kind})
	if !served || p.excludes(resource.GroupKind()) {
		return nil, fmt.Errorf("the action creates a %s, which the cluster does not serve or the settings exclude", change.Kind)
	}
	var body map[string]any
	if err := kjson.Unmarshal(change.Body, &body); err != nil {
		return nil, err
	}
	switch {
	case !resource.Namespaced:
		manifest.RemoveField(body, "metadata", "namespace")
	case change.Namespace == "" && namespace == "":
		return nil, fmt.Errorf("the action creates a %s with no namespace", change.Kind)
	case change.Namespace == "":
		manifest.SetField(body, namespace, "metadata", "namespace")
	}
	object, err := manifest.New(body, manifest.Origin{})
	if err != nil {
		return nil, err
	}
	return plan.ActionCreate(resource, object), p.Destination.Cluster.Admits(object.Key)
}

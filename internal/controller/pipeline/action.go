package pipeline

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/health/lua"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
	"github.com/moorcd/moor/internal/policy"
)

// Action is a person's wish to run a resource action.
type Action struct {
	Name   string
	Params map[string]string
	User   string
	// Closed, if set, is why nothing may be written for the app now.
	Closed string
}

// Act runs an action on one of the app's live items, all of which are given. It returns a line for each write and warning, also with an error.
func (p *Pass) Act(ctx context.Context, item *plan.Item, all []*plan.Item, action Action) (lines []string, err error) {
	secrets := p.redactor(all)
	pl, err := p.planAction(ctx, item, action)
	if err != nil {
		return nil, secrets.error(err)
	}
	rules := gate.Rules{Limits: p.Limits(), App: p.Instance, Closed: action.Closed, Uncommitted: true}
	decision := gate.Check(pl, withFindings(rules, p.consult(ctx, pl, all, policy.Operation{Type: "action", Action: action.Name, User: action.User})))
	if len(decision.Denied) == 0 && len(decision.Approvals) > 0 {
		return nil, fmt.Errorf("an action cannot be approved, so make the change in Git: %s", Objections(decision.Approvals))
	}
	permit, err := decision.Permit(pl.Steps)
	if err != nil {
		return nil, err
	}
	for _, s := range pl.Steps {
		for _, request := range s.Requests {
			if _, err := p.Destination.Cluster.DryRun(ctx, request); err != nil {
				return nil, fmt.Errorf("%s: %w", s.Describe(), secrets.refuse(err, s.Item))
			}
		}
	}
	for _, warning := range decision.Warnings {
		lines = append(lines, "warning: "+warning.String())
	}
	for _, outcome := range p.Destination.Writer.Run(ctx, permit) {
		switch s := outcome.Step; {
		case outcome.Err != nil:
			err = errors.Join(err, fmt.Errorf("%s: %w", s.Describe(), secrets.refuse(outcome.Err, s.Item)))
		case s.Verb == plan.Create:
			lines = append(lines, outcome.Live.String()+" created")
		default:
			lines = append(lines, outcome.Live.String()+" patched")
		}
	}
	return lines, err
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

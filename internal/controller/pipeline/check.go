package pipeline

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
	"github.com/moorcd/moor/internal/words"
)

// plan compares, plans and asks the gate. remark says why an approval does not count.
func (p *Pass) plan(ctx context.Context, e *Execution) (items []*plan.Item, pl *plan.Plan, decision gate.Decision, remark string, err error) {
	if items, err = p.Compare(ctx, e.Comparison); err != nil {
		return nil, nil, decision, "", err
	}
	rules := e.Rules
	rules.Limits, rules.App, rules.Restored = p.Limits(), p.Instance, p.Restored
	if e.Closed != nil && !e.DryRun {
		rules.Closed = e.Closed()
	}
	if e.Removes != nil && rules.Closed == "" {
		going := slices.DeleteFunc(slices.Clone(items), func(item *plan.Item) bool { return item.Live == nil || item.Live.Deleting || !e.Removes(item) })
		rules.Doubt = p.findHeirs(ctx, going, items, e.FollowsGit)
		if err := p.findUsers(ctx, going, items, e.Options); err != nil {
			return nil, nil, decision, "", err
		}
	}
	pl = e.Plan(items)
	if err := p.withhold(ctx, e, pl, items); err != nil {
		return nil, nil, decision, "", err
	}
	if rules.Closed == "" {
		rules.Occupants, rules.Sheltered = p.occupants(ctx, pl)
		rules = withFindings(rules, p.findings(ctx, e, pl, items))
	}
	decision = gate.Check(pl, rules)
	if len(decision.Held) > 0 && len(decision.Denied) == 0 && decision.Closed == "" && !e.DryRun && e.Approve != nil {
		approval, err := e.Approve(decision.Guarded)
		if err != nil {
			return nil, nil, decision, "", err
		}
		rules.Approved, remark = approval.Approved, approval.Remark
		decision = gate.Check(pl, rules)
	}
	return items, pl, decision, remark, ctx.Err()
}

// occupants lists the apps in each Namespace that a plan deletes, and what is protected there. A Namespace
// that cannot be looked into is left out, and the gate holds it.
func (p *Pass) occupants(ctx context.Context, pl *plan.Plan) (occupants map[string]map[string]manifest.Key, sheltered map[string]manifest.Key) {
	occupants, sheltered = map[string]map[string]manifest.Key{}, map[string]manifest.Key{}
	for _, s := range pl.Steps {
		if !s.Removes() || s.GroupKind() != manifest.NamespaceKind {
			continue
		}
		if p.sweptSince.IsZero() {
			p.sweptSince = time.Now()
		}
		sweep, err := p.Sweep(ctx, p.sweptSince)
		if err != nil {
			continue
		}
		var protected []manifest.Key
		if key, ok := sweep.Sheltered()[s.Name]; ok {
			protected = append(protected, key)
		} else if sweep.Covers(s.Name) && !s.Live.Deleting {
			p.wait(func() { protected, err = p.Destination.Cluster.ProtectedIn(ctx, s.Name, sweep) })
		}
		if len(protected) > 0 {
			sheltered[s.Name] = protected[0]
		}
		matters := func(r manifest.Resource) bool { return r.Namespaced && p.Destination.Cluster.Followed(r.GroupKind()) }
		if err == nil && sweep.Covers(s.Name) && !slices.ContainsFunc(sweep.Unread, matters) {
			occupants[s.Name] = sweep.Occupants(s.Name)
		}
	}
	return occupants, sheltered
}

const deletionsShown = 10

func holdMessage(reason string, decision gate.Decision, remark string) string {
	names := make([]string, len(decision.Held))
	for i, held := range decision.Held {
		names[i] = held.Step.String()
	}
	message := fmt.Sprintf("waiting for approval: %s. To confirm the deletion of %s, set the annotation %s on the Application to the current time",
		reason, words.Some(names, deletionsShown), manifest.DeletionApproved)
	if remark != "" {
		message += ". Its value " + remark
	}
	return message
}

package service

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/controller/depend"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
	"github.com/moorcd/moor/internal/plan/report"
)

// Refusal is the error for what a policy, protection, a pause, a window or a missing approval keeps from running.
type Refusal = application.Refusal

// Check says why a plan that was made ToApply may not run, given the digests that its user approves, or nil.
func (p *Plan) Check(ctx context.Context, approved []string) error {
	if p.Document.Outcome == report.Error {
		return errors.New("the plan has an error")
	}
	if err := p.matchesSaved(approved); err != nil {
		return err
	}
	order, err := p.order()
	if err != nil {
		return err
	}
	for _, e := range order {
		if err := e.check(ctx, approved); err != nil {
			return fmt.Errorf("app %s: %w", e.id(), err)
		}
		needs, _ := p.session.apps.Needs(e.app)
		for _, key := range needs {
			if why := p.unready(key); why != "" {
				return Refusal{Reason: fmt.Sprintf("app %s depends on app %s, which %s and is not part of this plan", e.id(), key, why)}
			}
		}
	}
	return nil
}

func (e *entry) check(ctx context.Context, approved []string) error {
	if e.stack != nil {
		return e.update.Check(ctx, approved)
	}
	return e.proposal.Check(ctx, approved)
}

// order returns the apps that have something to do, each after those that it depends on.
func (p *Plan) order() (order []*entry, err error) {
	for _, id := range slices.Sorted(maps.Keys(p.entries)) {
		if p.entries[id].report.Outcome == report.NoChange {
			continue
		}
		needs, err := p.session.apps.Needs(p.entries[id].app)
		if err != nil {
			return nil, fmt.Errorf("app %s: %w", id, err)
		}
		for _, key := range append(needs, manifest.NameOf(p.entries[id].app)) {
			if e := p.entries[key.String()]; e != nil && e.report.Outcome != report.NoChange && !slices.Contains(order, e) {
				order = append(order, e)
			}
		}
	}
	return order, nil
}

// unready says what is wrong with a dependency that is no part of the plan, or "".
func (p *Plan) unready(key types.NamespacedName) string {
	switch app := p.session.Plane.Apps.Stored(key); {
	case p.entries[key.String()] != nil:
	case depend.IsStack(key):
		return depend.Unready(p.session.Plane.Stacks.Stored(depend.StackAt(key)))
	case app == nil:
		return "does not exist"
	case app.Operation != nil:
		return "is syncing"
	case app.Status.Sync.Status != argo.SyncStatusCodeSynced || app.Status.Health.Status != argo.HealthStatusHealthy:
		return "is not both Synced and Healthy"
	}
	return ""
}

// Renew plans again, and fails if anything has changed since the plan was shown.
func (p *Plan) Renew(ctx context.Context) error {
	for id, e := range p.entries {
		if e.stack != nil {
			// Its runner holds it to what was shown.
			continue
		}
		shown := e.report.Digest
		if err := p.planSync(ctx, e); err != nil {
			return fmt.Errorf("app %s: %w", id, err)
		}
		if e.report.Digest != shown {
			return fmt.Errorf("app %s: the cluster has changed since the plan was shown; plan again", id)
		}
	}
	p.expectGroundwork()
	return nil
}

// Apply syncs the apps one after another, and stops at the first that fails. tell is given lines of progress.
func (p *Plan) Apply(ctx context.Context, approved []string, tell func(app, line string)) error {
	if err := p.Check(ctx, approved); err != nil {
		return err
	}
	order, err := p.order()
	if err != nil {
		return err
	}
	for i, e := range order {
		last := ""
		if err := p.sync(ctx, e, i > 0, approved, func(line string) {
			if line != last {
				last = line
				tell(e.app.Name, line)
			}
		}); err != nil {
			return fmt.Errorf("app %s: %w", e.id(), err)
		}
	}
	return nil
}

// sync runs one app's plan. After others have run, it is made again: they may have brought its CRDs or its Namespace.
func (p *Plan) sync(ctx context.Context, e *entry, again bool, approved []string, tell func(string)) error {
	needs, _ := p.session.apps.Needs(e.app)
	for _, key := range needs {
		if needed := p.entries[key.String()]; needed != nil && needed.stack == nil {
			if err := needed.look.AwaitHealth(ctx, tell); err != nil {
				return fmt.Errorf("wait for app %s: %w", key, err)
			}
		}
	}
	if e.stack != nil {
		err := e.update.Apply(ctx, approved, tell)
		if err == nil {
			tell("updated")
		}
		return err
	}
	shown := e.proposal.Plan
	if again {
		if err := p.planAgain(ctx, e); err != nil {
			return err
		}
	}
	if err := e.proposal.Run(ctx, application.RunOptions{Approved: approved, Shown: shown, Tell: tell}); err != nil {
		return err
	}
	tell("synced")
	return nil
}

// kindPatience is how long a cluster may take to serve the kind of a CRD that an earlier app has written.
const kindPatience = 15 * time.Second

func (p *Plan) planAgain(ctx context.Context, e *entry) error {
	for began := time.Now(); ; {
		p.wrote = time.Now()
		err := p.planSync(ctx, e)
		if err != nil || time.Since(began) > kindPatience || !slices.ContainsFunc(e.steps, func(s *plan.Step) bool { return s.Problem != nil && !s.Served() }) {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(250 * time.Millisecond):
		}
	}
}

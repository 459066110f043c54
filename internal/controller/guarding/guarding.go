// Package guarding connects the restore guard to a control plane: it shows the sentry the apps and sets, and tells people what it finds.
package guarding

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/controller/applicationset"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/manifest"
)

// Watch gives a plane that does not run yet its sentry.
func Watch(plane *control.Plane, sets *control.Watched[*argo.ApplicationSet], memory *guard.Memory, log *slog.Logger) {
	sentry := guard.NewSentry(plane.Guard, memory, view{plane, sets}, log)
	plane.Sentry = sentry
	plane.Apps.OnChange(func(before, after *argo.Application) { sentry.Changed(guard.KeyOf(guard.App, cmp.Or(after, before))) })
	plane.States.OnChange(func(before, after *moor.ApplicationState) {
		sentry.Changed(guard.KeyOf(guard.App, cmp.Or(after, before)))
	})
	sets.OnChange(func(before, after *argo.ApplicationSet) {
		if before == nil || after == nil || before.Generation != after.Generation || before.UID != after.UID || !maps.Equal(before.Annotations, after.Annotations) {
			sentry.Changed(guard.KeyOf(guard.Set, cmp.Or(after, before)))
		}
	})
	plane.Agents.OnChange(func(before, after *moor.Agent) { sentry.Changed(guard.KeyOf(guard.Agent, cmp.Or(after, before))) })
	plane.OnProjectChange(func(func(string) bool) { sentry.ChangedAll() })
	plane.OnPolicyChange(sentry.ChangedAll)
	var last *control.Snapshot
	plane.OnChange(func(current *control.Snapshot) {
		if !current.OnlyAgentsDiffer(last) {
			sentry.ChangedAll()
		}
		last = current
	})
	plane.OnConfigMap(guard.HoldName, func(_, _ *corev1.ConfigMap) { sentry.HoldChanged() })
}

// view is a plane as its sentry sees it.
type view struct {
	*control.Plane
	sets *control.Watched[*argo.ApplicationSet]
}

// Publish implements guard.View.
func (v view) Publish(hold *guard.Hold) { v.ShowRestoreHold(hold) }

// Intents implements guard.View.
func (v view) Intents(keys []guard.Key) map[guard.Key]*guard.Intent {
	var apps []*argo.Application
	var sets []*argo.ApplicationSet
	var agents []*moor.Agent
	if keys == nil {
		apps, sets, agents = v.Apps.List(), v.sets.List(), v.Agents.List()
	}
	for _, key := range keys {
		name := types.NamespacedName{Namespace: key.Namespace, Name: key.Name}
		if app := v.Apps.Get(name); app != nil && key.Kind == guard.App {
			apps = append(apps, app)
		} else if set := v.sets.Get(name); set != nil && key.Kind == guard.Set {
			sets = append(sets, set)
		} else if agent := v.Agents.Get(name); agent != nil && key.Kind == guard.Agent {
			agents = append(agents, agent)
		}
	}
	intents, intentOf := make(map[guard.Key]*guard.Intent, len(apps)+len(sets)), application.Intents(v.Plane)
	for _, app := range apps {
		if witnessed(app) {
			intents[guard.KeyOf(guard.App, app)] = intentOf(app)
		}
	}
	for _, set := range sets {
		intents[guard.KeyOf(guard.Set, set)] = guard.OfSet(set)
	}
	for _, agent := range agents {
		intents[guard.KeyOf(guard.Agent, agent)] = guard.OfAgent(agent)
	}
	return intents
}

// Readmit implements guard.View.
func (v view) Readmit(ctx context.Context, w guard.Witness) (all []guard.Readmission, err error) {
	agents := v.Agents.List()
	slices.SortFunc(agents, func(a, b *moor.Agent) int { return cmp.Compare(a.Name, b.Name) })
	for _, agent := range agents {
		tried := agent.DeepCopy()
		done := w.Readmit(tried, time.Now())
		if !equality.Semantic.DeepEqual(tried.Status, agent.Status) {
			written, err := v.Stores.Agents.ChangeStatus(ctx, types.NamespacedName{Name: agent.Name}, func(stored *moor.Agent) error {
				done = w.Readmit(stored, time.Now())
				return nil
			})
			if err == nil {
				// Agents are admitted by the view.
				err = v.Stores.Agents.Outwait(ctx, written)
			}
			if err != nil && !apierrors.IsNotFound(err) {
				return nil, fmt.Errorf("put agent %s right: %w", agent.Name, err)
			}
		}
		all = append(all, done...)
	}
	return all, nil
}

// witnessed is false for an app that only shows one of an agent's cluster: whatever a restore does to it, the next report mends.
func witnessed(app *argo.Application) bool {
	agent, _ := moor.LocalApp(app)
	return agent == ""
}

// Void implements guard.View.
func (v view) Void(ctx context.Context) (map[guard.Key]guard.Voiding, error) {
	voided := map[guard.Key]guard.Voiding{}
	note := func(key guard.Key, had bool, what string) {
		if voiding := voided[key]; had {
			voiding.What = append(voiding.What, what)
			voided[key] = voiding
		}
	}
	for _, app := range v.Apps.List() {
		key, state := guard.KeyOf(guard.App, app), v.State(app)
		if !witnessed(app) {
			continue
		}
		if app.Operation != nil || application.Running(app) {
			voided[key] = guard.Voiding{What: []string{guard.VoidedOperation}, Operation: string(app.UID)}
		}
		note(key, state.Approval != nil, guard.VoidedPlanApproval)
		note(key, approved(state.DeletionHold, app.Annotations), guard.VoidedDeletionApproval)
	}
	for _, set := range v.sets.List() {
		if state := v.States.Get(applicationset.StateKey(set)); state != nil {
			note(guard.KeyOf(guard.Set, set), approved(state.Spec.DeletionHold, set.Annotations), guard.VoidedDeletionApproval)
		}
	}
	for _, state := range v.States.List() {
		if err := v.VoidApprovals(ctx, state); err != nil {
			return nil, err
		}
	}
	return voided, nil
}

func approved(hold *moor.DeletionHold, annotations map[string]string) bool {
	return hold != nil && gate.Approve(hold, nil, annotations[manifest.DeletionApproved], time.Now()).Approved != nil
}

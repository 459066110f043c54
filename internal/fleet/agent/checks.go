package agent

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/controller"
	"github.com/moorcd/moor/internal/fleet/checkup"
	"github.com/moorcd/moor/internal/words"
)

// outcome is how the last take-in went.
type outcome struct {
	refusals map[string]string
	failure  error
}

// sighting is what is known of Argo CD's workloads.
type sighting struct {
	parts []controller.Part
	err   error
	// syncs says that the application controller runs or is restarting, and stopped that it is known to have no ready pod.
	syncs, stopped bool
	// generates says that the ApplicationSet controller runs or is restarting, which keeps Moor's controllers from running too.
	generates bool
}

func (a *Apps) addChecks() {
	for name, judge := range map[string]func(outcome) checkup.Finding{"assigned-apps": refusedApps, "take-in": failedTakeIn} {
		a.Checks.Add(name, func(context.Context) checkup.Finding {
			if last := a.outcome.Load(); last != nil {
				return judge(*last)
			}
			return checkup.Finding{}
		})
	}
	for i := 0; a.Attached && i < len(controller.Components); i++ {
		a.Checks.Add("argocd-"+controller.Components[i], func(context.Context) checkup.Finding {
			if seen := a.argoCD.Load(); seen != nil {
				return seen.judge(controller.Components[i], a.Plane.Namespace)
			}
			return checkup.Finding{}
		})
	}
}

func refusedApps(last outcome) checkup.Finding {
	names := slices.Sorted(maps.Keys(last.refusals))
	if len(names) == 0 {
		return checkup.Pass()
	}
	cause := "app " + names[0] + ": " + last.refusals[names[0]]
	if len(names) > 1 {
		cause = "the apps " + words.Shorten(strings.Join(names, ", "), 200) + " are not as the hub asks; " + cause
	}
	return checkup.Warn(cause, "Each app says on the hub what would let it through. See: moor app get "+names[0])
}

func failedTakeIn(last outcome) checkup.Finding {
	if last.failure == nil {
		return checkup.Pass()
	}
	return checkup.Fail("what the hub assigns cannot be stored: "+words.Shorten(last.failure.Error(), 600),
		"The agent tries again by itself. If this lasts, run moor doctor in its cluster, and see that no admission rule or quota refuses its writes to the control namespace")
}

// judge says how one component of Argo CD is doing.
func (s *sighting) judge(component, namespace string) checkup.Finding {
	parts := slices.DeleteFunc(slices.Clone(s.parts), func(p controller.Part) bool { return p.Component != component })
	switch isController := component == controller.ApplicationController; {
	case s.err != nil && isController:
		return checkup.Fail(s.err.Error(), "Give the agent's service account the right to list and watch both kinds there")
	case len(parts) == 0 && isController:
		return checkup.Fail("no workload in namespace "+namespace+" has the labels of Argo CD's application controller, and an attached agent syncs nothing itself",
			"Install the agent in Argo CD's namespace, or let it sync: moor upgrade --take-over")
	case len(parts) == 0:
		// It is optional, or runs elsewhere.
		return checkup.Finding{}
	}
	finding := checkup.Pass()
	for _, p := range parts {
		cause := fmt.Sprintf("%s has %d of %d pods ready", p.Workload, p.Ready, p.Replicas)
		remedy := fmt.Sprintf("See why with: kubectl -n %s describe %s", namespace, p.Workload)
		if p.Replicas == 0 {
			cause, remedy = p.Workload+" is scaled to zero", fmt.Sprintf("Run: kubectl -n %s scale --replicas=1 %s, or let Moor sync: moor upgrade --take-over", namespace, p.Workload)
		}
		needed := slices.Contains([]string{controller.ApplicationController, controller.RepoServer, controller.Redis}, component)
		if p.Ready == 0 && needed {
			return checkup.Fail(cause, remedy)
		} else if p.Ready < p.Replicas {
			finding = checkup.Warn(cause, remedy)
		}
	}
	return finding
}

// next returns the sighting that follows one, which may be nil. A controller whose pod restarts has not handed over.
func (s *sighting) next(parts []controller.Part, err error) *sighting {
	last := cmp.Or(s, &sighting{})
	runs := func(component string, ran bool) (ready, running bool) {
		for _, p := range parts {
			if p.Component == component {
				ready, running = ready || p.Ready > 0, running || ran && p.Replicas > 0
			}
		}
		return ready, ready || running || ran && err != nil
	}
	ready, syncs := runs(controller.ApplicationController, last.syncs)
	_, generates := runs(controller.SetController, last.generates)
	return &sighting{parts: parts, err: err, syncs: syncs, stopped: !ready && err == nil, generates: generates}
}

// unattended says why neither Argo CD nor Moor reconciles apps, or "". attached says that Moor never does.
func (s *sighting) unattended(attached bool) string {
	switch {
	case s.stopped && (attached || s.syncs):
		return "Argo CD's application controller has no ready pod"
	case attached || s.syncs:
		return ""
	case s.err != nil:
		return "The agent cannot tell whether Argo CD runs, and stands back"
	case s.generates:
		return "The agent stands back while Argo CD's ApplicationSet controller runs, and Argo CD's application controller has no ready pod"
	}
	return ""
}

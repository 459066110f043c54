package applicationset

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/moorcd/moor/api/argo"
)

// noStep is the step of an app that none selects. The others count from 1.
const noStep = -1

// steps are those of a RollingSync strategy.
type steps []argo.ApplicationSetRolloutStep

// stepsOf returns the steps that a set asks for, if any.
func stepsOf(set *argo.ApplicationSet) steps {
	if s := set.Spec.Strategy; s != nil && s.Type == "RollingSync" && s.RollingSync != nil {
		return s.RollingSync.Steps
	}
	return nil
}

func deletesInReverse(set *argo.ApplicationSet) bool {
	return len(stepsOf(set)) > 0 && strings.EqualFold(set.Spec.Strategy.DeletionOrder, "Reverse")
}

func (s steps) check() error {
	for i, step := range s {
		place := fmt.Sprintf("spec.strategy.rollingSync.steps[%d]", i)
		for j, e := range step.MatchExpressions {
			if e.Operator != "In" && e.Operator != "NotIn" {
				return fmt.Errorf("%s.matchExpressions[%d].operator: %q is neither In nor NotIn", place, j, e.Operator)
			}
		}
		if step.MaxUpdate == nil {
			continue
		}
		if n, err := intstr.GetScaledValueFromIntOrPercent(step.MaxUpdate, 100, false); err != nil || n < 0 {
			return fmt.Errorf("%s.maxUpdate: %q is neither a count such as 2, with no quotes, nor a share such as 25%%", place, step.MaxUpdate)
		}
	}
	return nil
}

// of returns the first step that selects an app's labels.
func (s steps) of(labels map[string]string) int {
	for i, step := range s {
		if !slices.ContainsFunc(step.MatchExpressions, func(e argo.ApplicationMatchExpression) bool {
			value, has := labels[e.Key]
			return (has && slices.Contains(e.Values, value)) != (e.Operator == "In")
		}) {
			return i + 1
		}
	}
	return noStep
}

// limit returns how many of a step's apps may be syncing at once.
func (s steps) limit(step, apps int) int {
	most := s[step-1].MaxUpdate
	if most == nil {
		return apps
	}
	n, _ := intstr.GetScaledValueFromIntOrPercent(most, apps, false)
	if share, _ := intstr.GetScaledValueFromIntOrPercent(most, 100, false); share > 0 {
		return max(n, 1)
	}
	return 0
}

// last returns the apps of the latest step that has any. Those of no step come after all others have gone.
func (s steps) last(apps []*argo.Application) []*argo.Application {
	latest := noStep
	for _, app := range apps {
		latest = max(latest, s.of(app.Labels))
	}
	return slices.DeleteFunc(slices.Clone(apps), func(app *argo.Application) bool { return s.of(app.Labels) != latest })
}

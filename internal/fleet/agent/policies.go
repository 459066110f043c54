package agent

import (
	"slices"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/fleet/wire"
)

// setPolicy makes a stored policy, or a new one, stand for one of the hub. It goes on binding what it did, until all that is new is in place.
func setPolicy(policy *moor.Policy, given *wire.Policy, projects []string) error {
	if err := claim("Policy", &policy.ObjectMeta, given.Name); err != nil {
		return err
	}
	policy.Spec.Modules = given.Modules
	policy.Spec.Projects = slices.Compact(slices.Sorted(slices.Values(slices.Concat(policy.Spec.Projects, projects))))
	return nil
}

// stillBound returns the projects that a policy of the hub is to go on binding. With none it must go, or it would bind all.
// prepared has the projects that were to be taken in, each with its error. One that has not been keeps the policies that it has.
func (w *world) stillBound(policy *moor.Policy, prepared map[string]error) []string {
	return slices.DeleteFunc(slices.Clone(policy.Spec.Projects), func(local string) bool {
		if err, tried := prepared[local]; err != nil {
			return false
		} else if project := w.projects[local]; !tried {
			return project == nil && !w.inUse(local) || project != nil && !made(project)
		}
		return !slices.ContainsFunc(w.assignment.policiesOf(local), func(p *wire.Policy) bool { return localName(p.Name) == policy.Name })
	})
}

package appsets

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/controller/applicationset"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

// Holds returns the sets whose deletions wait for approval, of those that a caller may see. No projects stand for all.
func Holds(env *api.Env, c *api.Caller, projects []string) (holds []rpc.SetHold) {
	s := service{Env: env}
	for _, set := range s.Sets.List() {
		if held, message := s.held(set); held != nil && (len(projects) == 0 || slices.Contains(projects, projectOf(set))) &&
			c.May(access.ApplicationSets, access.Get, s.object(set)) {
			holds = append(holds, describeHold(set, held, message))
		}
	}
	slices.SortFunc(holds, func(a, b rpc.SetHold) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Namespace, b.Namespace))
	})
	return holds
}

func (s service) held(set *argo.ApplicationSet) (held *rpc.HeldDeletions, message string) {
	hold, message := applicationset.Held(set, s.Plane.States.Get(applicationset.StateKey(set)), time.Now())
	return api.DescribeDeletions(hold), message
}

func describeHold(set *argo.ApplicationSet, held *rpc.HeldDeletions, message string) rpc.SetHold {
	return rpc.SetHold{Name: set.Name, Namespace: set.Namespace, Project: projectOf(set), Deletions: *held, Message: message}
}

func (s service) approve(ctx context.Context, c *api.Caller, q *rpc.SetApproveRequest) (*rpc.SetHold, error) {
	set, err := s.get(ctx, c, &rpc.SetQuery{Name: q.Name, Namespace: q.Namespace})
	if err == nil {
		err = c.Require(access.ApplicationSets, access.Approve, s.object(set))
	}
	if err != nil {
		return nil, err
	}
	held, message := s.held(set)
	given, err := api.DeletionApproval("ApplicationSet "+set.Name, held, q.Deletions)
	if err != nil {
		return nil, err
	}
	changed, err := s.Plane.Stores.Sets.Annotate(ctx, manifest.NameOf(set), manifest.DeletionApproved, given, func(stored *argo.ApplicationSet) error {
		// The caller's right holds for no other set of this name, and in no other project.
		if stored.UID != set.UID || projectOf(stored) != projectOf(set) {
			return rpc.Errorf(rpc.Aborted, "ApplicationSet %s was changed meanwhile, and nothing was done; try again", set.Name)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	s.Audit(ctx, c, setKind, changed, "ResourceUpdated", "approved the deletion of "+api.DeletionNames(held))
	s.await(ctx, changed, func(shown *argo.ApplicationSet) bool { return shown != nil && !older(shown, changed.ResourceVersion) })
	return new(describeHold(set, held, message)), nil
}

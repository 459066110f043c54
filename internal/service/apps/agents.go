package apps

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/rpc"
)

// writable refuses an app that only shows one of an agent's cluster. what is the thing that cannot be done to it, such as "paused".
func writable(app *argo.Application, what string) error {
	if agent, name := moor.LocalApp(app); agent != "" {
		return rpc.Errorf(rpc.FailedPrecondition, "app %s is read-only: it shows the app %s that was made in the cluster of agent %s, and can be %s only there",
			app.Name, name, agent, what)
	}
	return nil
}

// claimsLocal refuses a revision that would pass an agent's app off as one of its cluster.
func (s *service) claimsLocal(stored, next *argo.Application) error {
	_, had := stored.Annotations[moor.LocalAppAnnotation]
	if agent, name := s.Plane.AgentOf(next); agent != "" && name == "" && !had {
		return rpc.Errorf(rpc.InvalidArgument, "the annotation %s is only for the apps that the hub makes to show those of an agent's cluster", moor.LocalAppAnnotation)
	}
	return nil
}

// commandable says why a restore keeps an operation from going to an app's agent, or nil.
func (s *service) commandable(app *argo.Application) error {
	if agent, _ := s.Plane.AgentOf(app); agent != "" {
		if reason := s.Plane.RestoreHold().Reason(guard.KeyOf(guard.App, app)); reason != "" {
			return rpc.Errorf(rpc.FailedPrecondition, "cannot sync through agent %s: the app is %s", agent, reason)
		}
	}
	return nil
}

// unreachable reports whether an agent cannot connect until a person does something: it is missing, revoked or not enrolled.
func (s *service) unreachable(name string) bool {
	agent := s.Plane.Agents.Get(types.NamespacedName{Namespace: s.Plane.Namespace, Name: name})
	return cmp.Or(agent, &moor.Agent{}).Status.Key == nil
}

// withoutLostAgents returns finalizers without those that no agent will ever release.
func (s *service) withoutLostAgents(finalizers []string) []string {
	return slices.DeleteFunc(finalizers, func(finalizer string) bool {
		agent, isAgent := strings.CutPrefix(finalizer, moor.AgentFinalizerPrefix)
		return isAgent && s.unreachable(agent)
	})
}

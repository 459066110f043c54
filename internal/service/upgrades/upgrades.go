// Package upgrades serves the images of agents.
package upgrades

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/rollout"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
	"github.com/moorcd/moor/internal/version"
)

// patience is how long an agent has to begin an upgrade that a person has asked for.
const patience = 15 * time.Minute

type service struct{ *api.Env }

// Handlers returns the package's part of the API.
func Handlers(env *api.Env) []api.Handler {
	s := service{env}
	return []api.Handler{api.Unary(rpc.UpgradeAgent, s.upgrade), api.Unary(rpc.ListAgentUpgrades, s.list)}
}

func (s service) list(_ context.Context, c *api.Caller, _ *rpc.Empty) (*rpc.AgentUpgrades, error) {
	agents, list := s.Plane.Agents.List(), &rpc.AgentUpgrades{Hub: version.Moor(), Items: []rpc.AgentImage{}}
	for _, agent := range agents {
		if c.May(access.Clusters, access.Get, agent.Server()) {
			list.Items = append(list.Items, imageOf(agent))
		}
	}
	slices.SortFunc(list.Items, func(a, b rpc.AgentImage) int { return cmp.Compare(a.Name, b.Name) })
	if len(list.Items) == len(agents) && len(agents) > 0 {
		list.Automatic = s.Plane.Settings().Upgrades.Plan.Next(agents, time.Now()).Why
		if len(s.Plane.Settings().Upgrades.Plan.Environments) > 0 && s.Plane.RestoreHold().Active() {
			list.Automatic = "held after a restore; run: moor recover"
		}
	}
	return list, nil
}

func imageOf(agent *moor.Agent) rpc.AgentImage {
	status := agent.Status.DeepCopy()
	return rpc.AgentImage{
		Name: agent.Name, Environment: agent.Spec.Environment, State: cmp.Or(status.State, moor.AgentPending),
		Version: status.Version, Digest: status.ImageDigest, Upgrade: status.Upgrade,
	}
}

func (s service) upgrade(ctx context.Context, c *api.Caller, q *rpc.AgentUpgradeRequest) (*rpc.AgentImage, error) {
	if err := c.Require(access.Clusters, access.Update, moor.AgentScheme+q.Name); err != nil {
		return nil, err
	}
	digest, err := rollout.ParseDigest(q.Image)
	if err != nil {
		return nil, rpc.Errorf(rpc.InvalidArgument, "image: %w", err)
	}
	agent, err := s.Plane.Stores.Agents.Get(ctx, types.NamespacedName{Name: q.Name})
	if err != nil {
		return nil, err
	}
	if agent, err = Ask(ctx, s.Plane, agent, digest, cmp.Or(c.Name, "unknown"), time.Now().Add(patience)); err != nil {
		return nil, err
	}
	s.Audit(ctx, c, moor.GroupVersion.WithKind("Agent"), agent, "ResourceUpdated", "asked for an upgrade to "+digest)
	return new(imageOf(agent)), nil
}

// Ask orders an upgrade that must begin before a time. by is empty for an automatic one, which never replaces another order.
func Ask(ctx context.Context, plane *control.Plane, seen *moor.Agent, digest, by string, until time.Time) (*moor.Agent, error) {
	return plane.Stores.Agents.ChangeStatus(ctx, types.NamespacedName{Name: seen.Name}, func(agent *moor.Agent) error {
		switch last := agent.Status.Upgrade; {
		case agent.UID != seen.UID:
			return rpc.Errorf(rpc.Aborted, "agent %s was replaced meanwhile; try again", agent.Name)
		case agent.Status.State != moor.AgentConnected:
			return rpc.Errorf(rpc.FailedPrecondition, "agent %s is %s, and only a connected one can be upgraded", agent.Name, cmp.Or(agent.Status.State, moor.AgentPending))
		case rollout.UnderWay(last, time.Now()) && (last.Digest == digest || by == ""):
			return nil
		case last != nil && last.Phase == moor.UpgradeRolling:
			return rpc.Errorf(rpc.FailedPrecondition, "agent %s is being upgraded to %s; wait for that to end", agent.Name, last.Digest)
		}
		agent.Status.Upgrade = &moor.AgentUpgrade{
			ID: strings.ToLower(rand.Text()[:13]), Digest: digest, By: by, Until: metav1.NewTime(until), Phase: moor.UpgradeAsked, Since: metav1.Now(),
		}
		return nil
	})
}

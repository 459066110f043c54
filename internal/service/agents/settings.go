package agents

import (
	"context"
	"slices"
	"time"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
	"github.com/moorcd/moor/internal/settings"
)

func (s *service) compareSettings(ctx context.Context, c *api.Caller, q *rpc.AgentSettingsQuery) (*rpc.AgentSettings, error) {
	visible, err := s.visible(ctx, c)
	if err != nil {
		return nil, err
	}
	for _, name := range q.Names {
		if err := require(c, access.Get, name); err != nil {
			return nil, err
		} else if !slices.ContainsFunc(visible, func(agent *moor.Agent) bool { return agent.Name == name }) {
			return nil, rpc.Errorf(rpc.NotFound, "there is no agent %q", name)
		}
	}
	found, heard, now := &rpc.AgentSettings{Agents: []rpc.ComparedAgent{}, Differences: []rpc.SettingDifference{}}, s.heard(ctx), time.Now()
	var sides []settings.Digests
	for _, agent := range visible {
		switch {
		case !picks(q, agent):
		case agent.Status.Version == "":
			found.Unreported = append(found.Unreported, agent.Name)
		default:
			shown := reply(agent, heard, now)
			found.Agents, sides = append(found.Agents, rpc.ComparedAgent{Name: shown.Name, State: shown.State, Since: shown.Since}), append(sides, agent.Status.Settings)
		}
	}
	for _, d := range settings.Compare(sides...) {
		difference := rpc.SettingDifference{ConfigMap: d.ConfigMap, Key: d.Key, Expected: settings.Individual(d.ConfigMap, d.Key)}
		for _, variant := range d.Variants {
			difference.Variants = append(difference.Variants, int32(variant))
		}
		found.Differences = append(found.Differences, difference)
	}
	return found, nil
}

// picks takes a revoked agent only by its name.
func picks(q *rpc.AgentSettingsQuery, agent *moor.Agent) bool {
	if slices.Contains(q.Names, agent.Name) {
		return true
	}
	all := q.Environment == "" && len(q.Names) == 0
	return agent.Status.State != moor.AgentRevoked && (all || q.Environment != "" && q.Environment == agent.Spec.Environment)
}

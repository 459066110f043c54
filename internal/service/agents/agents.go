// Package agents serves a hub's agents: which there are, and who may connect as each.
package agents

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/controller"
	"github.com/moorcd/moor/internal/link"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
	"github.com/moorcd/moor/internal/settings"
)

type service struct{ env *api.Env }

// Handlers returns the package's part of the API.
func Handlers(env *api.Env) []api.Handler {
	s := &service{env}
	return []api.Handler{
		api.Unary(rpc.ListAgents, s.list), api.Unary(rpc.GetAgent, s.get),
		api.Unary(rpc.CreateAgent, s.create), api.Unary(rpc.UpdateAgent, s.update), api.Unary(rpc.DeleteAgent, s.delete),
		api.Unary(rpc.CreateAgentToken, s.createToken), api.Unary(rpc.RevokeAgent, s.revoke),
		api.Unary(rpc.CompareAgentSettings, s.compareSettings),
	}
}

var kind = moor.GroupVersion.WithKind("Agent")

func keyOf(name string) types.NamespacedName { return types.NamespacedName{Name: name} }

// require needs no agent to exist, so a refusal tells nothing of which do.
func require(c *api.Caller, action, name string) error {
	if name == "" {
		return rpc.Errorf(rpc.InvalidArgument, "the request names no agent")
	}
	return c.Require(access.Clusters, action, moor.AgentScheme+name)
}

// failed puts an error of the store into the user's words.
func failed(name string, err error) error {
	if apierrors.IsNotFound(err) {
		return rpc.Errorf(rpc.NotFound, "there is no agent %q", name)
	}
	return fmt.Errorf("agent %s: %w", name, err)
}

// find reads an agent afresh, for a caller who may take an action on it.
func (s *service) find(ctx context.Context, c *api.Caller, action, name string) (*moor.Agent, error) {
	if err := require(c, action, name); err != nil {
		return nil, err
	}
	agent, err := s.env.Plane.Stores.Agents.Get(ctx, keyOf(name))
	if err != nil {
		return nil, failed(name, err)
	}
	return agent, nil
}

// visible returns the agents that a caller may get, in the order of their names.
func (s *service) visible(ctx context.Context, c *api.Caller) ([]*moor.Agent, error) {
	if c.Local && s.env.Plane.Agents.Absent() {
		// The view also passes over a refusal, and an empty list would then be a lie.
		if _, err := s.env.Plane.Stores.Agents.Get(ctx, keyOf(argo.KubernetesInClusterName)); apierrors.IsForbidden(err) {
			return nil, rpc.Errorf(rpc.PermissionDenied, "your kubeconfig may not read agents.moorcd.io in namespace %s", s.env.Plane.Namespace)
		}
	}
	agents := slices.DeleteFunc(s.env.Plane.Agents.List(), func(agent *moor.Agent) bool { return !c.May(access.Clusters, access.Get, agent.Server()) })
	slices.SortFunc(agents, func(a, b *moor.Agent) int { return strings.Compare(a.Name, b.Name) })
	return agents, nil
}

func (s *service) list(ctx context.Context, c *api.Caller, q *rpc.AgentListQuery) (*rpc.AgentList, error) {
	agents, err := s.visible(ctx, c)
	if err != nil {
		return nil, err
	}
	agents = slices.DeleteFunc(agents, func(agent *moor.Agent) bool { return q.Environment != "" && agent.Spec.Environment != q.Environment })
	items := s.describe(ctx, agents...)
	for i := range items {
		items[i].Checks = slices.DeleteFunc(items[i].Checks, func(check moor.AgentCheck) bool { return check.Result == moor.CheckPass })
	}
	return &rpc.AgentList{Items: items}, nil
}

func (s *service) get(ctx context.Context, c *api.Caller, q *rpc.AgentQuery) (*rpc.Agent, error) {
	agent, err := s.find(ctx, c, access.Get, q.Name)
	if err != nil {
		return nil, err
	}
	return &s.describe(ctx, agent)[0], nil
}

func (s *service) describe(ctx context.Context, agents ...*moor.Agent) []rpc.Agent {
	replies := make([]rpc.Agent, len(agents))
	if len(agents) == 0 {
		return replies
	}
	apps := map[string]int{}
	for _, app := range s.env.Plane.Apps.List() {
		agent, _ := s.env.Plane.AgentOf(app)
		apps[agent]++
	}
	heard, now := s.heard(ctx), time.Now()
	for i, agent := range agents {
		replies[i] = reply(agent, heard, now)
		replies[i].Apps = apps[agent.Name]
	}
	return replies
}

// heard returns settings.HubHeardNote, or zero if it cannot be had: a kubeconfig need not reach the Lease.
func (s *service) heard(ctx context.Context) (heard time.Time) {
	if lease, err := s.env.Plane.Lease(ctx, controller.LeaseName); err == nil {
		heard, _ = time.Parse(time.RFC3339, lease.Annotations[settings.HubHeardNote])
	}
	return heard
}

// unattended is how old the hub's word that it hears its agents may be. It allows for a change of leader, and for two clocks.
const unattended = 3 * time.Minute

func reply(agent *moor.Agent, heard, now time.Time) rpc.Agent {
	status := agent.Status
	r := rpc.Agent{
		Name: agent.Name, Server: agent.Server(), Labels: agent.Labels, Spec: agent.Spec, State: cmp.Or(status.State, moor.AgentPending), Since: status.Since,
		Protocol: status.Protocol, Version: status.Version, Kubernetes: status.Kubernetes, Attached: status.Attached, Upgrade: status.Upgrade,
	}
	if r.State == moor.AgentConnected && !heard.IsZero() && r.Since != nil {
		if last := slices.MaxFunc([]time.Time{heard, r.Since.Time}, time.Time.Compare); now.Sub(last) > unattended {
			r.State, r.Since = rpc.AgentUnknown, &metav1.Time{Time: last}
		}
	}
	if status.Key != nil {
		r.Key, r.KeySince = link.Fingerprint(status.Key.Public), &status.Key.Since
	}
	if status.Enrolment != nil {
		r.TokenExpires = &status.Enrolment.Expires
	}
	if status.Refusal != nil {
		r.Checks = append(r.Checks, *status.Refusal)
	} else if status.Key == nil && status.Enrolment != nil && now.After(status.Enrolment.Expires.Time) {
		r.Checks = append(r.Checks, moor.AgentCheck{
			Name: "admission", Result: moor.CheckFail, Cause: "the token has expired, and nobody has redeemed it", Remedy: "run moor agent token " + agent.Name,
		})
	}
	r.Checks = append(r.Checks, status.Checks...)
	return r
}

package agents

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

func (s *service) create(ctx context.Context, c *api.Caller, q *rpc.AgentCreateRequest) (*rpc.AgentToken, error) {
	if err := require(c, access.Create, q.Name); err != nil {
		return nil, err
	}
	agent := &moor.Agent{
		ObjectMeta: metav1.ObjectMeta{Name: q.Name, Labels: q.Labels},
		Spec:       moor.AgentSpec{Environment: q.Environment, ShareCredentials: q.ShareCredentials, LocalProject: q.LocalProject},
	}
	terms, err := s.terms(&q.AgentTokenRequest)
	if err := cmp.Or(checkGiven(q.Labels), s.judge(c, &moor.Agent{}, agent), s.mayName(c, q.Name), err); err != nil {
		return nil, err
	}
	switch agent, err = s.env.Plane.Stores.Agents.Create(ctx, agent); {
	case apierrors.IsAlreadyExists(err):
		return nil, rpc.Errorf(rpc.AlreadyExists, "the agent %s exists; moor agent token %[1]s makes a new token for it", q.Name)
	case apierrors.IsNotFound(err) && !strings.Contains(err.Error(), "namespaces"):
		return nil, rpc.Errorf(rpc.FailedPrecondition, "the cluster has no CRD agents.moorcd.io; install it with: %s", control.InstallCRDs)
	case err != nil:
		return nil, fmt.Errorf("agent %s: %w", q.Name, err)
	}
	s.env.Audit(ctx, c, kind, agent, "ResourceCreated", "created the agent, "+summary(agent))
	token, err := s.issue(ctx, c, agent, terms)
	if err != nil {
		return nil, fmt.Errorf("the agent is made, but has no token, which moor agent token %s will give it: %w", q.Name, err)
	}
	return token, nil
}

func summary(agent *moor.Agent) string {
	spec := agent.Spec
	return fmt.Sprintf("with environment %q, labels %q, shareCredentials %t and localProject %q", spec.Environment, labels.Set(agent.Labels), spec.ShareCredentials, spec.LocalProject)
}

func (s *service) update(ctx context.Context, c *api.Caller, q *rpc.AgentUpdateRequest) (*rpc.Agent, error) {
	if err := cmp.Or(require(c, access.Update, q.Name), checkGiven(q.Labels)); err != nil {
		return nil, err
	}
	var before *moor.Agent
	agent, err := s.env.Plane.Stores.Agents.Change(ctx, keyOf(q.Name), func(agent *moor.Agent) error {
		before = agent.DeepCopy()
		spec := &agent.Spec
		spec.Environment, spec.LocalProject = ptr.Deref(q.Environment, spec.Environment), ptr.Deref(q.LocalProject, spec.LocalProject)
		spec.ShareCredentials = ptr.Deref(q.ShareCredentials, spec.ShareCredentials)
		agent.Labels = labels.Merge(agent.Labels, q.Labels)
		for _, key := range q.RemoveLabels {
			if _, given := q.Labels[key]; given {
				return rpc.Errorf(rpc.InvalidArgument, "label %.80q is to be both set and removed", key)
			}
			delete(agent.Labels, key)
		}
		return s.judge(c, before, agent)
	})
	if err != nil {
		return nil, failed(q.Name, err)
	}
	if agent.Spec != before.Spec || !maps.Equal(agent.Labels, before.Labels) {
		s.env.Audit(ctx, c, kind, agent, "ResourceUpdated", "changed the agent, now "+summary(agent))
	}
	return &s.describe(ctx, agent)[0], nil
}

func (s *service) revoke(ctx context.Context, c *api.Caller, q *rpc.AgentQuery) (*rpc.Agent, error) {
	if err := require(c, access.Update, q.Name); err != nil {
		return nil, err
	}
	heard := s.heard(ctx)
	agent, err := s.env.Plane.Stores.Agents.ChangeStatus(ctx, keyOf(q.Name), func(agent *moor.Agent) error {
		status := &agent.Status
		if status.State == moor.AgentConnected && status.Since != nil && heard.After(status.Since.Time) {
			status.Since = &metav1.Time{Time: heard}
		}
		status.State, status.Key, status.Enrolment, status.Refusal = moor.AgentRevoked, nil, nil, nil
		return nil
	})
	if err != nil {
		return nil, failed(q.Name, err)
	}
	s.env.Audit(ctx, c, kind, agent, "Revoked", "revoked the agent")
	return &s.describe(ctx, agent)[0], nil
}

// delete removes only the Agent. Its apps stay on the hub, and go on running in its cluster.
func (s *service) delete(ctx context.Context, c *api.Caller, q *rpc.AgentQuery) (*rpc.Empty, error) {
	agent, err := s.find(ctx, c, access.Delete, q.Name)
	if err != nil {
		return nil, err
	}
	if err := s.env.Plane.Stores.Agents.Delete(ctx, agent); err != nil {
		return nil, failed(q.Name, err)
	}
	s.env.Audit(ctx, c, kind, agent, "ResourceDeleted", "removed the agent")
	return &rpc.Empty{}, nil
}

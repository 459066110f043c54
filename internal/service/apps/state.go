package apps

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

func (s *service) state(ctx context.Context, c *api.Caller, q *rpc.ApplicationRef) (*rpc.ApplicationState, error) {
	app, err := s.App(ctx, c, refOf(q), access.Get)
	if err != nil {
		return nil, err
	}
	state, err := s.Plane.ReadState(ctx, app)
	if err != nil {
		return nil, err
	}
	return describeState(app, state), nil
}

func (s *service) approvals(_ context.Context, c *api.Caller, q *rpc.ApprovalQuery) (*rpc.ApplicationStateList, error) {
	var keys []types.NamespacedName
	for _, state := range s.Plane.States.List() {
		keys = append(keys, types.NamespacedName{Namespace: state.Namespace, Name: state.Name})
	}
	slices.SortFunc(keys, byName)
	list := &rpc.ApplicationStateList{Items: []rpc.ApplicationState{}}
	for _, key := range keys {
		app := s.Plane.Apps.Get(key)
		if app == nil || len(q.Projects) > 0 && !slices.Contains(q.Projects, projectOf(app)) || !c.May(access.Applications, access.Get, s.Object(app)) {
			continue
		}
		state := describeState(app, s.Plane.State(app))
		if state.Deletions != nil || state.Plan != nil && (state.Approval == nil || state.Approval.Digest != state.Plan.Digest) {
			list.Items = append(list.Items, *state)
		}
	}
	return list, nil
}

func describeState(app *argo.Application, state moor.ApplicationStateSpec) *rpc.ApplicationState {
	described := &rpc.ApplicationState{
		Name: app.Name, AppNamespace: app.Namespace, Project: projectOf(app), Pause: state.Pause, Pin: state.Pin, Approval: state.Approval.In(projectOf(app)),
	}
	plan, deletions := application.Holds(app, state, time.Now())
	if plan != nil {
		described.Plan = new(*plan)
		described.Plan.Fingerprints = nil
	}
	if deletions != nil {
		sum := sha256.Sum256(fmt.Appendf(nil, "%q %d %q", deletions.For, deletions.ListedAt.Unix(), deletions.Deletions))
		described.Deletions = &rpc.HeldDeletions{Digest: hex.EncodeToString(sum[:]), ListedAt: deletions.ListedAt, Items: deletions.Deletions}
	}
	return described
}

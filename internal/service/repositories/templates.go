package repositories

import (
	"cmp"
	"context"
	"slices"

	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
	"github.com/moorcd/moor/internal/settings"
)

var errNoTemplate = rpc.Errorf(rpc.InvalidArgument, "the request has no credential template")

func (s *service) listTemplates(_ context.Context, c *api.Caller, _ *rpc.RepoCredsQuery) (*rpc.RepoCredsList, error) {
	list := &rpc.RepoCredsList{Items: []rpc.RepoCreds{}}
	for _, secret := range s.permitted(c, settings.RepoCredsSecret, access.Get) {
		list.Items = append(list.Items, templateReply(secret))
	}
	slices.SortStableFunc(list.Items, func(a, b rpc.RepoCreds) int { return cmp.Compare(a.URL, b.URL) })
	return list, nil
}

func (s *service) createTemplate(ctx context.Context, c *api.Caller, q *rpc.RepoCredsCreateRequest) (*rpc.RepoCreds, error) {
	if q.Creds == nil {
		return nil, errNoTemplate
	}
	d := templateDraft(*q.Creds)
	if err := s.admit(c, access.Create, d); err != nil {
		return nil, err
	}
	return new(templateReply(d.parsed())), s.add(ctx, c, d, q.Upsert)
}

func (s *service) updateTemplate(ctx context.Context, c *api.Caller, q *rpc.RepoCredsUpdateRequest) (*rpc.RepoCreds, error) {
	if q.Creds == nil {
		return nil, errNoTemplate
	}
	d := templateDraft(*q.Creds)
	return new(templateReply(d.parsed())), s.replace(ctx, c, d)
}

func (s *service) deleteTemplate(ctx context.Context, c *api.Caller, q *rpc.RepoCredsQuery) (*rpc.Empty, error) {
	return &rpc.Empty{}, s.remove(ctx, c, settings.RepoCredsSecret, q.URL, "")
}

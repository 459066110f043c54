package accounts

import (
	"context"
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

var (
	// ofApps are the resources whose objects are named as apps are.
	ofApps    = []access.Resource{access.Applications, access.ApplicationSets, access.Logs, access.Exec}
	resources = append([]access.Resource{
		access.Accounts, access.Certificates, access.Clusters, access.Extensions, access.GPGKeys, access.Projects, access.Repositories, access.WriteRepositories,
	}, ofApps...)
	actions = []string{access.Get, access.Create, access.Update, access.Delete, access.Sync, access.Override, access.Action, access.Invoke, access.Approve}
)

func (s *Service) canI(_ context.Context, c *api.Caller, request *rpc.CanIRequest) (*rpc.CanIResponse, error) {
	resource, object := access.Resource(request.Resource), request.Subresource
	if verb, _, _ := strings.Cut(request.Action, "/"); !slices.Contains(actions, verb) {
		return nil, rpc.Errorf(rpc.InvalidArgument, "the action %q is none of %v", request.Action, actions)
	}
	if !slices.Contains(resources, resource) {
		return nil, rpc.Errorf(rpc.InvalidArgument, "the resource %q is none of %v", resource, resources)
	}
	if parts := strings.Split(object, "/"); len(parts) == 3 && slices.Contains(ofApps, resource) {
		object = access.Object(parts[0], parts[1], parts[2], s.env.Plane.Namespace)
	}
	if c.May(resource, request.Action, object) {
		return &rpc.CanIResponse{Value: "yes"}, nil
	}
	return &rpc.CanIResponse{Value: "no"}, nil
}

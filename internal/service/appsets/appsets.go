// Package appsets serves ApplicationSets.
package appsets

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

var setKind = argo.GroupVersion.WithKind("ApplicationSet")

type service struct {
	*api.Env
	news *news
}

// Handlers returns the package's part of the API.
func Handlers(env *api.Env) []api.Handler {
	s := service{env, &news{next: make(chan struct{})}}
	env.Sets.OnChange(func(_, _ *argo.ApplicationSet) { s.news.tell() })
	return []api.Handler{
		api.Unary(rpc.GetSet, s.get),
		api.Unary(rpc.ListSets, s.list),
		api.Stream(rpc.WatchSets, s.watch),
		api.Unary(rpc.GetSetTree, s.tree),
		api.Unary(rpc.ListSetEvents, s.events),
		api.Unary(rpc.CreateSet, s.create),
		api.Unary(rpc.GenerateSet, s.generate),
		api.Unary(rpc.PreviewSet, s.preview),
		api.Unary(rpc.DeleteSet, s.delete),
		api.Unary(rpc.ApproveSet, s.approve),
	}
}

func projectOf(set *argo.ApplicationSet) string {
	return set.Spec.Template.Spec.ProjectName()
}

// object returns the name by which rules know a set.
func (s service) object(set *argo.ApplicationSet) string {
	return access.Object(projectOf(set), set.Namespace, set.Name, s.Plane.Namespace)
}

func (s service) covers(namespace string) error {
	if s.Sets.Covers(namespace) {
		return nil
	}
	return rpc.Errorf(rpc.PermissionDenied, "namespace %q is neither the control namespace nor among applicationsetcontroller.namespaces", namespace)
}

// stored reads a set afresh, with its logins. One that is missing is refused as one that is forbidden, unless the caller could see it in any project.
func (s service) stored(ctx context.Context, c *api.Caller, q *rpc.SetQuery, action string) (*argo.ApplicationSet, error) {
	key := types.NamespacedName{Namespace: cmp.Or(q.Namespace, s.Plane.Namespace), Name: q.Name}
	if namespace, name, qualified := strings.Cut(q.Name, "/"); qualified {
		key = types.NamespacedName{Namespace: namespace, Name: name}
	}
	if err := s.covers(key.Namespace); err != nil {
		return nil, err
	}
	set, err := s.Plane.Stores.Sets.Get(ctx, key)
	switch {
	case apierrors.IsNotFound(err) && c.May(access.ApplicationSets, access.Get, access.Object("*", key.Namespace, key.Name, s.Plane.Namespace)):
		return nil, rpc.Errorf(rpc.NotFound, "ApplicationSet %q not found in namespace %s", key.Name, key.Namespace)
	case apierrors.IsNotFound(err):
		return nil, api.ErrDenied
	case err != nil:
		return nil, fmt.Errorf("ApplicationSet %s: %w", key.Name, err)
	case c.May(access.ApplicationSets, action, s.object(set)):
		return set, nil
	case c.May(access.ApplicationSets, access.Get, s.object(set)):
		return nil, c.Require(access.ApplicationSets, action, s.object(set))
	}
	return nil, api.ErrDenied
}

func (s service) get(ctx context.Context, c *api.Caller, q *rpc.SetQuery) (*argo.ApplicationSet, error) {
	set, err := s.stored(ctx, c, q, access.Get)
	if err != nil {
		return nil, err
	}
	return shown(set), nil
}

// finder returns a function that gives the sets that match a query and that the caller may see, in order. name may be empty.
func (s service) finder(c *api.Caller, q *rpc.SetListQuery, name string) (func() []*argo.ApplicationSet, error) {
	selector, err := labels.Parse(q.Selector)
	if err != nil {
		return nil, rpc.Errorf(rpc.InvalidArgument, "selector: %w", err)
	}
	return func() []*argo.ApplicationSet {
		found := slices.DeleteFunc(s.Sets.List(), func(set *argo.ApplicationSet) bool {
			return name != "" && set.Name != name || q.Namespace != "" && set.Namespace != q.Namespace ||
				len(q.Projects) > 0 && !slices.Contains(q.Projects, projectOf(set)) ||
				!selector.Matches(labels.Set(set.Labels)) || !c.May(access.ApplicationSets, access.Get, s.object(set))
		})
		slices.SortFunc(found, func(a, b *argo.ApplicationSet) int {
			return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Namespace, b.Namespace))
		})
		return found
	}, nil
}

func (s service) list(_ context.Context, c *api.Caller, q *rpc.SetListQuery) (*argo.ApplicationSetList, error) {
	find, err := s.finder(c, q, "")
	if err != nil {
		return nil, err
	}
	list := &argo.ApplicationSetList{Items: []argo.ApplicationSet{}}
	for _, set := range find() {
		list.Items = append(list.Items, *shown(set))
	}
	return list, nil
}

func (s service) tree(ctx context.Context, c *api.Caller, q *rpc.SetQuery) (*rpc.SetTree, error) {
	set, err := s.get(ctx, c, q)
	if err != nil {
		return nil, err
	}
	tree := &rpc.SetTree{}
	parent := rpc.ResourceRef{Group: setKind.Group, Version: setKind.Version, Kind: setKind.Kind, Namespace: set.Namespace, Name: set.Name, UID: string(set.UID)}
	for _, app := range set.Status.Resources {
		tree.Nodes = append(tree.Nodes, rpc.ResourceNode{
			ResourceRef: rpc.ResourceRef{Group: app.Group, Version: app.Version, Kind: app.Kind, Namespace: set.Namespace, Name: app.Name},
			ParentRefs:  []rpc.ResourceRef{parent}, Health: app.Health,
		})
	}
	return tree, nil
}

func (s service) events(ctx context.Context, c *api.Caller, q *rpc.SetQuery) (*rpc.EventList, error) {
	set, err := s.get(ctx, c, q)
	if err != nil {
		return nil, err
	}
	return s.EventsOf(ctx, set)
}

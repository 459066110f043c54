package resources

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/health/lua"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

// The reasons of the Events that record an edit.
const (
	reasonPatched = "ResourceUpdated"
	reasonDeleted = "ResourceDeleted"
	reasonActed   = "ResourceActionRan"
)

// object is one live object of an app's tree, as the app's account has just read it.
type object struct {
	*view
	item *plan.Item
	// member is its place in the tree.
	member *member
}

// open returns an object whose view the caller closes. The caller needs the right to take an action on the app.
func (s service) open(ctx context.Context, c *api.Caller, q rpc.ResourceRequest, action string) (*object, error) {
	app, err := s.App(ctx, c, api.AppRef{Name: q.Name, Namespace: q.AppNamespace, Project: q.Project}, action)
	if err != nil {
		return nil, err
	}
	if s.Attached && action != access.Get {
		return nil, rpc.Errorf(rpc.FailedPrecondition, "app %s is synced by Argo CD, and Moor only reads beside it; make this change through Argo CD", app.Name)
	}
	if q.Kind == "" || q.ResourceName == "" {
		return nil, rpc.Errorf(rpc.InvalidArgument, "the request needs the kind and the resourceName of an object")
	}
	v, err := s.visit(ctx, app, asReported)
	if err != nil {
		return nil, err
	}
	o := &object{view: v}
	if err := o.locate(ctx, manifest.Key{Group: q.Group, Kind: q.Kind, Namespace: q.Namespace, Name: q.ResourceName}, q.Version); err != nil {
		v.Close()
		return nil, err
	}
	return o, nil
}

func (o *object) locate(ctx context.Context, key manifest.Key, version string) error {
	found, err := o.roots().find(ctx, func(other manifest.Key) bool { return other == key }, "")
	switch {
	case err != nil:
		return err
	case found == nil:
		return rpc.Errorf(rpc.InvalidArgument, "%s not found as part of application %s; its tree lists the group, kind, namespace and name of each object", key, o.app.Name)
	case found.withheld != "":
		return rpc.Errorf(rpc.PermissionDenied, "%s is out of the reach of app %s: %s", key, o.app.Name, found.withheld)
	}
	o.member, o.item = found, &plan.Item{Key: key, Resource: found.Resource, Desired: found.Desired, Live: found.Live}
	if version != "" && version != found.Resource.Version {
		catalog, err := o.Pass.Catalog(ctx)
		if err != nil {
			return failure(o.app, err)
		}
		var served bool
		if o.item.Resource, served = catalog.Lookup(key.GroupKind().WithVersion(version)); !served {
			return rpc.Errorf(rpc.InvalidArgument, "the cluster does not serve %s in version %q; leave the version out for %s", key.Kind, version, found.Resource.Version)
		}
	}
	return o.reread(ctx)
}

// reread fails unless the object is still the one in the tree.
func (o *object) reread(ctx context.Context) error {
	now, err := o.Pass.Destination.Cluster.Fetch(ctx, o.item.Resource, o.item.Key)
	if err != nil {
		return failure(o.app, err)
	}
	if now == nil || now.UID != o.item.Live.UID || o.Foreign(now.Owner) {
		return rpc.Errorf(rpc.NotFound, "%s has just left app %s", o.item.Key, o.app.Name)
	}
	o.item.Live = now
	return nil
}

// all returns the items whose secrets an answer about the object may quote.
func (o *object) all() []*plan.Item { return append(slices.Clip(o.Items), o.item) }

func (o *object) action(ctx context.Context, c *api.Caller) pipeline.Action {
	return pipeline.Action{User: c.Name, Closed: o.Closed(ctx)}
}

func (s service) audit(ctx context.Context, c *api.Caller, o *object, reason, did string) {
	s.Audit(ctx, c, argo.GroupVersion.WithKind("Application"), o.app, reason, did+" "+o.mask.key(o.item.Key).String())
}

// onObject is the name of a right to one object.
func onObject(verb string, q rpc.ResourceRequest) string {
	return strings.Join([]string{verb, q.Group, q.Kind, q.Namespace, q.ResourceName}, "/")
}

func (s service) get(ctx context.Context, c *api.Caller, q *rpc.ResourceRequest) (*rpc.ResourceResponse, error) {
	o, err := s.open(ctx, c, *q, access.Get)
	if err != nil {
		return nil, err
	}
	defer o.Close()
	return &rpc.ResourceResponse{Manifest: encode(o.mask.live(o.item.Live, o.item.Desired))}, nil
}

func (s service) patch(ctx context.Context, c *api.Caller, q *rpc.ResourcePatchRequest) (*rpc.ResourceResponse, error) {
	target := rpc.ResourceRequest{
		Name: q.Name, AppNamespace: q.AppNamespace, Project: q.Project,
		Group: q.Group, Version: q.Version, Kind: q.Kind, Namespace: q.Namespace, ResourceName: q.ResourceName,
	}
	o, err := s.open(ctx, c, target, onObject(access.Update, target))
	if err != nil {
		return nil, err
	}
	defer o.Close()
	patchType := types.PatchType(cmp.Or(q.PatchType, string(types.MergePatchType)))
	if err := checkPatch(patchType, q.Patch); err != nil {
		return nil, &rpc.Error{Code: rpc.InvalidArgument, Err: err}
	}
	before := o.item.Live
	var after *manifest.Live
	err = retry.RetryOnConflict(retry.DefaultRetry, func() (err error) {
		before = o.item.Live
		if after, err = o.Pass.Patch(ctx, o.item, o.all(), o.action(ctx, c), string(patchType), []byte(q.Patch)); apierrors.IsConflict(err) {
			return cmp.Or(o.reread(ctx), err)
		}
		return err
	})
	if err != nil {
		return nil, failure(o.app, err)
	}
	if after != before {
		s.audit(ctx, c, o, reasonPatched, "patched")
	}
	o.mask.AddLive(before)
	return &rpc.ResourceResponse{Manifest: encode(o.mask.live(after, o.item.Desired))}, nil
}

// checkPatch refuses a patch that writes a mask back, or that could tell of a value which is masked.
func checkPatch(kind types.PatchType, patch string) error {
	switch {
	case kind != types.MergePatchType && kind != types.JSONPatchType && kind != types.StrategicMergePatchType:
		return fmt.Errorf("patchType %q is none of %s, %s, %s", kind, types.MergePatchType, types.JSONPatchType, types.StrategicMergePatchType)
	case !json.Valid([]byte(patch)):
		return errors.New("the patch is not valid JSON")
	case strings.Contains(patch, manifest.Masked) || strings.Contains(patch, `"`+maskedData):
		return errors.New("the patch holds a mask, which would take the place of the secret value; leave that field out")
	case kind != types.JSONPatchType:
		return nil
	}
	var steps []map[string]any
	if json.Unmarshal([]byte(patch), &steps) != nil {
		return errors.New("a JSON patch is a list of operations")
	}
	for i, step := range steps {
		if op := step["op"]; op != "add" && op != "remove" && op != "replace" {
			return fmt.Errorf("operation %d of the patch is not add, remove or replace; the others could tell of a secret value", i+1)
		}
	}
	return nil
}

func (s service) delete(ctx context.Context, c *api.Caller, q *rpc.ResourceDeleteRequest) (*rpc.Empty, error) {
	target := rpc.ResourceRequest{
		Name: q.Name, AppNamespace: q.AppNamespace, Project: q.Project,
		Group: q.Group, Version: q.Version, Kind: q.Kind, Namespace: q.Namespace, ResourceName: q.ResourceName,
	}
	o, err := s.open(ctx, c, target, onObject(access.Delete, target))
	if err != nil {
		return nil, err
	}
	defer o.Close()
	if err := o.Pass.Delete(ctx, o.item, o.all(), o.action(ctx, c), plan.Removal{Force: q.Force, Orphan: q.Orphan}); err != nil {
		return nil, failure(o.app, err)
	}
	s.audit(ctx, c, o, reasonDeleted, "deleted")
	return &rpc.Empty{}, nil
}

func (s service) actions(ctx context.Context, c *api.Caller, q *rpc.ResourceRequest) (*rpc.ResourceActionList, error) {
	o, err := s.open(ctx, c, *q, access.Get)
	itself := q.Group == argo.GroupVersion.Group && q.Kind == manifest.ApplicationKind.Kind && q.ResourceName == q.Name
	if itself && rpc.CodeOf(err) == rpc.InvalidArgument {
		// argocd asks for the actions of the app too, and gives up the whole list at an error.
		return &rpc.ResourceActionList{}, nil
	} else if err != nil {
		return nil, err
	}
	defer o.Close()
	o.mask.AddLive(o.item.Live)
	offered, err := o.Pass.Settings.Actions(o.item.GroupKind()).List(o.item.Live.Body(), time.Now())
	if err != nil {
		return nil, rpc.Errorf(rpc.FailedPrecondition, "%s: %s", o.item.Key, o.mask.Prose(err.Error()))
	}
	list := &rpc.ResourceActionList{}
	for _, offer := range offered {
		action := rpc.ResourceAction{Name: o.mask.Name(offer.Name), DisplayName: o.mask.Text(offer.DisplayName), IconClass: offer.IconClass, Disabled: offer.Disabled}
		for _, param := range offer.Params {
			action.Params = append(action.Params, rpc.ResourceActionParam{Name: param.Name})
		}
		list.Actions = append(list.Actions, action)
	}
	return list, nil
}

func (s service) act(ctx context.Context, c *api.Caller, q *rpc.ResourceActionRequest) (*rpc.ResourceActionResult, error) {
	o, err := s.open(ctx, c, rpc.ResourceRequest{
		Name: q.Name, AppNamespace: q.AppNamespace, Project: q.Project,
		Group: q.Group, Version: q.Version, Kind: q.Kind, Namespace: q.Namespace, ResourceName: q.ResourceName,
	}, strings.Join([]string{access.Action, q.Group, q.Kind, q.Action}, "/"))
	if err != nil {
		return nil, err
	}
	defer o.Close()
	action := o.action(ctx, c)
	action.Name, action.Params = q.Action, map[string]string{}
	for _, param := range q.Parameters {
		action.Params[param.Name] = param.Value
	}
	lines, err := o.Pass.Act(ctx, o.item, o.all(), action)
	switch {
	case err == nil:
		s.audit(ctx, c, o, reasonActed, "ran the action "+q.Action+" on")
	case errors.Is(err, lua.ErrNoAction):
		return nil, &rpc.Error{Code: rpc.InvalidArgument, Err: err}
	case len(lines) > 0:
		s.audit(ctx, c, o, reasonActed, "ran, with a failure, the action "+q.Action+" on")
		return nil, failure(o.app, fmt.Errorf("%w; before that: %s", err, o.mask.Name(strings.Join(lines, "; "))))
	default:
		return nil, failure(o.app, err)
	}
	for i := range lines {
		lines[i] = o.mask.Name(lines[i])
	}
	return &rpc.ResourceActionResult{Lines: lines}, nil
}

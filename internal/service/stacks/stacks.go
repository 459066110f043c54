// Package stacks serves the Stacks.
package stacks

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan/report"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

var (
	kind          = moor.GroupVersion.WithKind("Stack")
	digestPattern = regexp.MustCompile(`^[0-9a-f]{64}$`)
)

type service struct{ *api.Env }

// Handlers returns the package's part of the API.
func Handlers(env *api.Env) []api.Handler {
	s := service{env}
	return []api.Handler{
		api.Unary(rpc.ListStacks, s.list), api.Unary(rpc.GetStack, s.get), api.Unary(rpc.GetStackPlan, s.plan),
		api.Unary(rpc.RefreshStack, s.refresh), api.Unary(rpc.ApproveStack, s.approve),
	}
}

func (s service) object(stack *moor.Stack) string {
	return access.Object(stack.Spec.Project, stack.Namespace, stack.Name, s.Plane.Namespace)
}

// shown returns a stack without the logins that its URLs may have.
func shown(stack *moor.Stack) *moor.Stack {
	stack = stack.DeepCopy()
	stack.SetGroupVersionKind(kind)
	stack.ManagedFields = nil
	delete(stack.Annotations, manifest.LastApplied)
	stack.Spec.Source.RepoURL, stack.Spec.Backend = manifest.RedactURL(stack.Spec.Source.RepoURL), manifest.RedactURL(stack.Spec.Backend)
	return stack
}

// find reads a stack afresh, for a caller who may see it and take an action on it. One that is missing is refused as one that is forbidden.
func (s service) find(ctx context.Context, c *api.Caller, ref *rpc.StackRef, action string) (*moor.Stack, error) {
	if ref.Name == "" {
		return nil, rpc.Errorf(rpc.InvalidArgument, "the request names no stack")
	}
	key, err := s.Key(api.AppRef{Name: ref.Name, Namespace: ref.Namespace})
	if err != nil {
		return nil, err
	}
	key.Name = strings.TrimPrefix(key.Name, moor.StackPrefix)
	stack, err := s.Plane.Stores.Stacks.Get(ctx, key)
	switch {
	case apierrors.IsNotFound(err) && c.May(access.Stacks, access.Get, access.Object("*", key.Namespace, key.Name, s.Plane.Namespace)):
		return nil, rpc.Errorf(rpc.NotFound, "namespace %s has no Stack %q", key.Namespace, key.Name)
	case apierrors.IsNotFound(err), err == nil && !c.May(access.Stacks, access.Get, s.object(stack)):
		return nil, api.ErrDenied
	case err != nil:
		return nil, err
	}
	return stack, c.Require(access.Stacks, action, s.object(stack))
}

// unchanged keeps a right that was checked for one stack from serving for another.
func unchanged(seen, stored *moor.Stack) error {
	if stored.UID != seen.UID || stored.ProjectName() != seen.ProjectName() {
		return rpc.Errorf(rpc.Aborted, "stack %s was replaced or moved meanwhile; try again", seen.Name)
	}
	return nil
}

// visible returns, in order, the stacks that a caller may see and that keep accepts.
func (s service) visible(c *api.Caller, keep func(*moor.Stack) bool) []moor.Stack {
	items := []moor.Stack{}
	for _, stack := range s.Plane.Stacks.List() {
		if keep(stack) && c.May(access.Stacks, access.Get, s.object(stack)) {
			items = append(items, *shown(stack))
		}
	}
	slices.SortFunc(items, func(a, b moor.Stack) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return items
}

// Waiting returns the stacks whose plans wait for approval: of some projects, or with none of all.
func Waiting(env *api.Env, c *api.Caller, projects []string) []moor.Stack {
	return service{env}.visible(c, func(stack *moor.Stack) bool {
		return (len(projects) == 0 || slices.Contains(projects, stack.ProjectName())) && stack.AwaitsApproval()
	})
}

func (s service) list(_ context.Context, c *api.Caller, q *rpc.StackListQuery) (*rpc.StackList, error) {
	return &rpc.StackList{Items: s.visible(c, func(stack *moor.Stack) bool { return q.Project == "" || q.Project == stack.ProjectName() })}, nil
}

func (s service) get(ctx context.Context, c *api.Caller, q *rpc.StackRef) (*moor.Stack, error) {
	stack, err := s.find(ctx, c, q, access.Get)
	if err != nil {
		return nil, err
	}
	return shown(stack), nil
}

func (s service) plan(ctx context.Context, c *api.Caller, q *rpc.StackRef) (*report.Document, error) {
	stack, err := s.find(ctx, c, q, access.Get)
	if err != nil {
		return nil, err
	}
	record, err := s.Plane.StackRecord(ctx, stack)
	if err != nil {
		return nil, err
	} else if record.Plan == nil {
		return report.New(), nil
	}
	return report.New(*record.Plan), nil
}

func (s service) refresh(ctx context.Context, c *api.Caller, q *rpc.StackRef) (*moor.Stack, error) {
	seen, err := s.find(ctx, c, q, access.Sync)
	if err != nil {
		return nil, err
	}
	stack, err := s.Plane.Stores.Stacks.Annotate(ctx, manifest.NameOf(seen), moor.StackRefresh, time.Now().UTC().Format(time.RFC3339Nano), func(stored *moor.Stack) error {
		return unchanged(seen, stored)
	})
	if err != nil {
		return nil, err
	}
	s.Audit(ctx, c, kind, stack, "ResourceUpdated", "asked for a refresh")
	return shown(stack), nil
}

func (s service) approve(ctx context.Context, c *api.Caller, q *rpc.StackApproveRequest) (*moor.Stack, error) {
	seen, err := s.find(ctx, c, &q.StackRef, access.Approve)
	digest := strings.ToLower(strings.TrimSpace(q.Digest))
	switch {
	case err != nil:
		return nil, err
	case !digestPattern.MatchString(digest):
		return nil, rpc.Errorf(rpc.InvalidArgument, "digest: %q is not the 64 hexadecimal digits of a plan's digest", q.Digest)
	case c.Name == "" || c.Local && c.Name == "unknown":
		return nil, rpc.Errorf(rpc.FailedPrecondition, "an approval records who gave it, and it is not known who you are")
	}
	stack, err := s.Plane.Stores.Stacks.ChangeStatus(ctx, manifest.NameOf(seen), func(stored *moor.Stack) error {
		stored.Status.Approval = &moor.Approval{Digest: digest, By: c.Name, At: metav1.Now(), Project: stored.ProjectName()}
		return unchanged(seen, stored)
	})
	if err != nil {
		return nil, err
	}
	s.Audit(ctx, c, kind, stack, "ResourceUpdated", "approved plan "+digest)
	return shown(stack), nil
}

package apps

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

// maxCopied bounds what the copy operations of a patch may add: each can double the document.
const maxCopied = 2 << 20

func (s *service) update(ctx context.Context, c *api.Caller, q *rpc.ApplicationUpdateRequest) (*argo.Application, error) {
	if q.Application == nil {
		return nil, errNoApp
	}
	app, err := s.App(ctx, c, api.AppRef{Name: q.Application.Name, Namespace: q.Application.Namespace, Project: q.Project}, access.Update)
	if err != nil {
		return nil, err
	}
	if err := s.require(c, access.Update, &argo.Application{ObjectMeta: app.ObjectMeta, Spec: q.Application.Spec}); err != nil {
		return nil, err
	}
	return s.edit(ctx, c, app, renders(q.Validate), func(*argo.Application) (*argo.Application, error) { return q.Application, nil })
}

func (s *service) updateSpec(ctx context.Context, c *api.Caller, q *rpc.ApplicationUpdateSpecRequest) (*argo.ApplicationSpec, error) {
	if q.Spec == nil {
		return nil, rpc.Errorf(rpc.InvalidArgument, "the request holds no spec")
	}
	app, err := s.App(ctx, c, api.AppRef{Name: q.Name, Namespace: q.AppNamespace, Project: q.Project}, access.Update)
	if err != nil {
		return nil, err
	}
	app, err = s.edit(ctx, c, app, renders(q.Validate), func(current *argo.Application) (*argo.Application, error) {
		return &argo.Application{ObjectMeta: current.ObjectMeta, Spec: *q.Spec}, nil
	})
	if err != nil {
		return nil, err
	}
	return &app.Spec, nil
}

func (s *service) patch(ctx context.Context, c *api.Caller, q *rpc.ApplicationPatchRequest) (*argo.Application, error) {
	app, err := s.seenApp(ctx, c, api.AppRef{Name: q.Name, Namespace: q.AppNamespace, Project: q.Project}, access.Update)
	if err != nil {
		return nil, err
	}
	return s.edit(ctx, c, app, true, func(current *argo.Application) (*argo.Application, error) {
		wanted, err := patched(current, q.PatchType, q.Patch)
		if err != nil {
			return nil, rpc.Errorf(rpc.InvalidArgument, "patch of app %s: %w", app.Name, err)
		}
		return wanted, nil
	})
}

// edit changes an app that the caller may update. want is given the app as replies show it, so that a patch can neither copy nor test a secret.
func (s *service) edit(ctx context.Context, c *api.Caller, app *argo.Application, render bool, want func(*argo.Application) (*argo.Application, error)) (*argo.Application, error) {
	if err := writable(app, "changed"); err != nil {
		return nil, err
	}
	var valid *argo.ApplicationSpec
	var changes, approves bool
	written, err := s.change(ctx, app, func(stored *argo.Application) error {
		wanted, err := want(shown(stored))
		if err != nil {
			return err
		}
		next := revised(stored, wanted)
		if changes, approves = differs(stored, next), false; !changes {
			return nil
		}
		if approves, err = s.mayRevise(c, stored, next); err != nil {
			return err
		}
		// A render takes long enough for the status to change, so its verdict must last through the next attempt.
		if !reflect.DeepEqual(stored.Spec, next.Spec) && !reflect.DeepEqual(valid, &next.Spec) {
			if err := s.validate(ctx, next, render); err != nil {
				return err
			}
			valid = &next.Spec
		}
		*stored = *next
		return nil
	})
	if err != nil {
		return nil, err
	}
	if changes {
		s.audit(ctx, c, written, reasonUpdated, "updated application spec")
	}
	if approves {
		s.audit(ctx, c, written, reasonUpdated, "approved deletions by setting %s", manifest.DeletionApproved)
	}
	return shown(written), nil
}

// mayRevise checks what a revision takes beyond the right to update, and reports whether it approves deletions.
func (s *service) mayRevise(c *api.Caller, stored, next *argo.Application) (approves bool, err error) {
	if err := s.claimsLocal(stored, next); err != nil {
		return false, err
	}
	for _, d := range demands(stored, next) {
		if err := s.require(c, d.action, d.on); err != nil {
			return false, fmt.Errorf("%w; the change needs that right since it %s", err, d.because)
		}
		approves = approves || d.action == access.Approve
	}
	return approves, nil
}

// patched applies a patch, and refuses one that reaches beyond what may be changed.
func patched(app *argo.Application, kind, patch string) (*argo.Application, error) {
	document, err := json.Marshal(app)
	if err != nil {
		return nil, err
	}
	if document, err = applyPatch(document, kind, []byte(patch)); err != nil {
		return nil, err
	}
	var out argo.Application
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.DisallowUnknownFields()
	switch err := decoder.Decode(&out); {
	case err != nil:
		return nil, fmt.Errorf("the result is no Application: %w", err)
	case manifest.NameOf(&out) != manifest.NameOf(app):
		return nil, errors.New("the name and the namespace cannot be changed")
	case !sameJSON(out.Operation, app.Operation):
		return nil, errors.New("operation cannot be patched; ask for a sync, or terminate it")
	case !sameJSON(out.Status, app.Status):
		return nil, errors.New("status cannot be patched")
	}
	rest := out.ObjectMeta
	if rest.Labels, rest.Annotations, rest.Finalizers = app.Labels, app.Annotations, app.Finalizers; !sameJSON(rest, app.ObjectMeta) {
		return nil, errors.New("of metadata, only labels, annotations and finalizers can be patched")
	}
	return &out, nil
}

func applyPatch(document []byte, kind string, patch []byte) ([]byte, error) {
	switch kind {
	case "merge":
		return jsonpatch.MergePatch(document, patch)
	case "json", "":
		operations, err := jsonpatch.DecodePatch(patch)
		if err != nil {
			return nil, fmt.Errorf("it is no JSON patch, which is a list of operations; an object needs the patch type merge: %w", err)
		}
		options := jsonpatch.NewApplyOptions()
		options.AccumulatedCopySizeLimit = maxCopied
		return operations.ApplyWithOptions(document, options)
	}
	return nil, fmt.Errorf("the patch type %q is neither json nor merge", kind)
}

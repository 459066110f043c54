package application

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/depend"
	"github.com/moorcd/moor/internal/controller/fair"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render"
)

// Stacks have a controller of their own, and share the graph of dependencies with apps. This is what the two need of each other.

var stackKind = moor.GroupVersion.WithKind("Stack").GroupKind()

// Stacks is the controller of Stacks.
type Stacks interface {
	// Looked returns a stack as it was stored after a look at Git since some time. Until then it asks for one, and returns nil.
	Looked(key types.NamespacedName, since time.Time) *moor.Stack
	// Wake has a stack reconciled. It must not block.
	Wake(key types.NamespacedName)
}

// UseStacks is called before the plane runs.
func (c *Controller) UseStacks(stacks Stacks) { c.stacks = stacks }

// node returns an app, or the stand-in of a stack, or nil.
func (c *Controller) node(key types.NamespacedName) *argo.Application {
	if depend.IsStack(key) {
		return depend.StandIn(c.plane.Stacks.Get(depend.StackAt(key)))
	}
	return c.app(key)
}

// wakeStacks wakes those among some keys, and returns the rest.
func (c *Controller) wakeStacks(keys []types.NamespacedName) []types.NamespacedName {
	if !slices.ContainsFunc(keys, depend.IsStack) {
		return keys
	}
	for _, key := range keys {
		if depend.IsStack(key) && c.stacks != nil {
			c.stacks.Wake(depend.StackAt(key))
		}
	}
	return slices.DeleteFunc(slices.Clone(keys), depend.IsStack)
}

func (c *Controller) stackChanged(before, after *moor.Stack) {
	c.relationsChanged(depend.StandIn(before), depend.StandIn(after))
	if before == nil || after == nil || before.Status.OutputsDigest != after.Status.OutputsDigest || before.Spec.Project != after.Spec.Project {
		c.wakeReaders(depend.KeyOf(cmp.Or(after, before)))
	}
}

// StackLooked wakes what may wait for a stack to have looked at Git, or to be ready.
func (c *Controller) StackLooked(stack *moor.Stack) {
	keys := c.dependents.of(depend.KeyOf(stack), true)
	if parent := c.keyOfInstance(c.parentOf(depend.StandIn(stack))); c.app(parent) != nil {
		keys = append(keys, parent)
	}
	c.wake(fair.Prompt, keys...)
}

// AwaitFor says which app or stack a stack waits for and why, or "". Each must have looked at Git since some time.
func (c *Controller) AwaitFor(stack *moor.Stack, since time.Time) string {
	needed, err := c.graph().needs(depend.KeyOf(stack))
	if err != nil {
		return "waiting for its dependencies: " + err.Error()
	}
	return (&run{c: c, app: depend.StandIn(stack), st: &state{wantedSince: since}}).awaitAll(needed)
}

func (r *run) awaitStack(key types.NamespacedName) string {
	watched := r.c.plane.Stacks.Get(depend.StackAt(key))
	if r.c.stacks == nil || watched == nil {
		return depend.Unready(watched)
	}
	looked := r.c.stacks.Looked(depend.StackAt(key), r.st.wantedSince)
	if looked == nil || looked.UID != watched.UID || looked.Generation < watched.Generation {
		return "is being refreshed"
	}
	return depend.Unready(looked)
}

// ownStacks returns the objects of the app that are stacks of this Moor.
func (r *run) ownStacks() (own []*manifest.Live) {
	for _, item := range r.view.items {
		if item.GroupKind() != stackKind || item.Live == nil || r.c.stacks == nil {
			continue
		}
		if stack := r.c.plane.Stacks.Get(types.NamespacedName{Namespace: item.Namespace, Name: item.Name}); stack != nil && stack.UID == item.Live.UID {
			own = append(own, item.Live)
		}
	}
	return own
}

// awaitOwnStacks keeps a sync from taking a stack in one of its waves for healthy, when the commit has changed the stack's program.
func (r *run) awaitOwnStacks(own []*manifest.Live) (first string) {
	for _, object := range own {
		key := types.NamespacedName{Namespace: object.Namespace, Name: object.Name}
		if looked := r.c.stacks.Looked(key, r.st.wantedSince); looked == nil || newer(looked.ResourceVersion, object.ResourceVersion) {
			r.again(time.Second)
			first = cmp.Or(first, "waiting for its stack "+depend.NameFor(manifest.NameOf(r.app), key)+" to be refreshed")
		}
	}
	return first
}

// StackOutputs implements pipeline.StackPeers. The reader is noted first, so that it misses no change.
func (p peers) StackOutputs(ctx context.Context, instance, reader string, may func(*argo.AppProject) error) (render.Outputs, error) {
	key := p.c.keyOfInstance(instance)
	p.c.readers.add(key, p.c.keyOfInstance(reader))
	stack := p.c.plane.Stacks.Get(depend.StackAt(key))
	if stack == nil {
		return render.Outputs{}, errors.New("there is no such stack")
	}
	project, err := p.c.plane.ProjectFor(stack.ProjectName(), stack.Namespace)
	if err == nil {
		err = may(project)
	}
	if err != nil {
		return render.Outputs{}, err
	}
	outputs, err := p.c.plane.StackOutputs(ctx, stack)
	values, secrets := outputs.Values()
	return render.Outputs{Values: values, Secrets: secrets}, err
}

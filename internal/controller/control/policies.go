package control

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gobwas/glob"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/policy"
	"github.com/moorcd/moor/internal/words"
)

// policies compiles each Policy once.
type policies struct {
	plane  *Plane
	stored *Watched[*moor.Policy]
	// unreported wakes the writer of statuses.
	unreported chan struct{}

	mu       sync.Mutex
	compiled map[types.UID]*compiledPolicy
}

type compiledPolicy struct {
	generation int64
	set        *policy.Set
	// projects is empty if the policy binds all. A pattern that cannot be read makes it so, and is badPattern.
	projects   []*glob.Pattern
	badPattern error
}

func newPolicies(plane *Plane) *policies {
	p := &policies{plane: plane, unreported: make(chan struct{}, 1), compiled: map[types.UID]*compiledPolicy{}}
	p.stored = NewWatched(plane, plane.Moor, "policies", &moor.Policy{}, WatchOptions{Optional: true})
	p.stored.OnChange(func(before, after *moor.Policy) {
		if after == nil {
			p.mu.Lock()
			defer p.mu.Unlock()
			delete(p.compiled, before.UID)
		}
		select {
		case p.unreported <- struct{}{}:
		default:
		}
	})
	return p
}

func (p *policies) compile(stored *moor.Policy) *compiledPolicy {
	p.mu.Lock()
	defer p.mu.Unlock()
	if c := p.compiled[stored.UID]; c != nil && c.generation == stored.Generation {
		return c
	}
	var modules []policy.Module
	for _, file := range slices.Sorted(maps.Keys(stored.Spec.Modules)) {
		modules = append(modules, policy.Module{Policy: stored.Name, File: file, Source: stored.Spec.Modules[file]})
	}
	c := &compiledPolicy{generation: stored.Generation, set: policy.Compile(modules)}
	for _, text := range stored.Spec.Projects {
		pattern, err := glob.Compile(text)
		if err != nil {
			c.projects, c.badPattern = nil, fmt.Errorf("spec.projects: the pattern %q cannot be read, so the policy binds every project", text)
			break
		}
		c.projects = append(c.projects, pattern)
	}
	p.compiled[stored.UID] = c
	return c
}

// Policies returns those that bind a project, or nil, and a text that changes when they do.
func (p *Plane) Policies(project string) (*policy.Set, string) {
	var sets []*policy.Set
	version := sha256.New()
	for _, s := range p.PoliciesOf(project) {
		sets = append(sets, p.policies.compile(s).set)
		_, _ = fmt.Fprintln(version, s.UID, s.Generation)
	}
	if len(sets) == 0 {
		return nil, ""
	}
	return policy.Join(sets...), hex.EncodeToString(version.Sum(nil)[:12])
}

// StoredPolicies returns all, in no order.
func (p *Plane) StoredPolicies() []*moor.Policy { return p.policies.stored.List() }

// PoliciesAbsent reports whether the cluster had no CRD for them at the last look.
func (p *Plane) PoliciesAbsent() bool { return p.policies.stored.Absent() }

// PoliciesOf returns those that bind a project as they are stored, in the order of their names.
func (p *Plane) PoliciesOf(project string) []*moor.Policy {
	given := project
	if own := p.projects.own(project); own != nil {
		given = moor.GivenName(own)
	}
	binding := slices.DeleteFunc(p.policies.stored.List(), func(s *moor.Policy) bool {
		// An agent's own policy binds a project of the hub by either of its names.
		binds := func(pattern *glob.Pattern) bool {
			return pattern.Match(project) || !moor.Assigned(s) && pattern.Match(given)
		}
		patterns := p.policies.compile(s).projects
		return len(patterns) > 0 && !slices.ContainsFunc(patterns, binds)
	})
	slices.SortFunc(binding, func(a, b *moor.Policy) int { return strings.Compare(a.Name, b.Name) })
	return binding
}

// OnPolicyChange has a function told when a policy comes, goes or gets another spec. It is called before the plane runs.
func (p *Plane) OnPolicyChange(listener func()) {
	p.policies.stored.OnChange(func(before, after *moor.Policy) {
		if before == nil || after == nil || before.UID != after.UID || before.Generation != after.Generation {
			listener()
		}
	})
}

// report keeps each Policy's status current until ctx ends.
func (p *policies) report(ctx context.Context) {
	for {
		var retry <-chan time.Time
		for _, stored := range p.stored.List() {
			if err := p.writeStatus(ctx, stored); err != nil && ctx.Err() == nil {
				p.plane.log.Warn("cannot write the status of a Policy", "name", stored.Name, "error", err)
				retry = time.After(10 * time.Second)
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-p.unreported:
		case <-retry:
		}
	}
}

func (p *policies) writeStatus(ctx context.Context, stored *moor.Policy) error {
	ready := metav1.Condition{Type: "Ready", Status: metav1.ConditionTrue, Reason: "Compiled", Message: "in force", ObservedGeneration: stored.Generation}
	if c := p.compile(stored); c.set.Err() != nil {
		ready.Status, ready.Reason, ready.Message = metav1.ConditionFalse, "CompileError", words.Shorten("denies every plan: "+c.set.Err().Error(), 4096)
	} else if c.badPattern != nil {
		ready.Reason, ready.Message = "BadPattern", words.Shorten(c.badPattern.Error(), 4096)
	}
	next := stored.DeepCopy()
	if next.Status.ObservedGeneration = stored.Generation; !meta.SetStatusCondition(&next.Status.Conditions, ready) {
		return nil
	}
	err := p.plane.Moor.Put().Namespace(stored.Namespace).Resource("policies").Name(stored.Name).SubResource("status").
		Param("fieldManager", FieldManager).Body(next).Do(ctx).Error()
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		// The watch brings the newer one.
		return nil
	}
	return err
}

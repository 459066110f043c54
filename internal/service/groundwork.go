package service

import (
	"maps"
	"slices"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

// expectGroundwork keeps an object from failing for want of a CRD or a Namespace that another app of the plan brings.
func (p *Plan) expectGroundwork() {
	for _, e := range p.entries {
		mended := false
		for _, s := range e.steps {
			if s.Verb != plan.Create || s.Live != nil || s.Verdict.Refusal == nil && (s.Problem == nil || s.Served()) {
				continue
			}
			if from, first := p.groundwork(e, s); from != nil {
				s.Problem, s.Verdict.Refusal, s.Note, mended = nil, nil, "its "+first.Kind+" comes with app "+from.id(), true
			}
		}
		if mended {
			p.describe(e)
		}
	}
}

// groundwork returns another app's step that a step needs, or nil. To be applied, its app must depend on that one.
func (p *Plan) groundwork(e *entry, step *plan.Step) (*entry, *plan.Step) {
	needs, _ := p.session.apps.Needs(e.app)
	for _, id := range slices.Sorted(maps.Keys(p.entries)) {
		other := p.entries[id]
		if other == e || other.proposal == nil || other.look.Pass.Destination.Server != e.look.Pass.Destination.Server ||
			p.request.ToApply && !slices.Contains(needs, manifest.NameOf(other.app)) {
			continue
		}
		if i := slices.IndexFunc(other.steps, func(s *plan.Step) bool { return prepares(s, step) }); i >= 0 {
			return other, other.steps[i]
		}
	}
	return nil, nil
}

func prepares(first, then *plan.Step) bool {
	if then.Served() {
		return first.Verb == plan.Create && first.GroupKind() == manifest.NamespaceKind && first.Name == then.Namespace
	}
	if first.GroupKind() != manifest.CRDKind || !first.Applies() {
		return false
	}
	kind, _ := plan.Defines(first.Desired)
	return kind == then.GroupKind()
}

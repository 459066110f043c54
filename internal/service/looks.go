package service

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/moorcd/moor/internal/controller/application"
)

// Looks renders the apps that a request comes to, and finds all that they track. It plans nothing, and stands in for the session's one plan.
func (s *Session) Looks(ctx context.Context, request PlanRequest) ([]*application.Look, error) {
	p := &Plan{session: s, request: request, revisions: &revisions{answers: map[ref]bool{}}, entries: map[string]*entry{}}
	err := p.search(ctx)
	if s.clone = p.revisions.clone; err != nil {
		return nil, err
	}
	looks := make([]*application.Look, len(p.entries))
	var group errgroup.Group
	group.SetLimit(parallel)
	for i, id := range slices.Sorted(maps.Keys(p.entries)) {
		group.Go(func() error {
			e := p.entries[id]
			if e.err == nil {
				looks[i], e.err = s.apps.Look(ctx, e.app, p.lookOptions(e.app))
			}
			if e.err != nil {
				return fmt.Errorf("app %s: %w", id, e.err)
			}
			return nil
		})
	}
	return looks, group.Wait()
}

package pipeline

import "context"

// CheckSources says why the app's sources are not valid or not permitted in its project, or nil. It makes no request.
func (s *Subject) CheckSources() error { return checkSources(s, s.App.Spec.AllSources()) }

// Resolve returns the commit, chart version or digest of each of the app's sources, and renders nothing.
// Revisions that are not empty stand in for the target revision of the source in the same place.
func (p *Pass) Resolve(ctx context.Context, revisions []string) ([]string, error) {
	if err := p.CheckSources(); err != nil {
		return nil, err
	}
	contents, err := p.Sources.resolve(ctx, p.Subject, p.App.Spec.AllSources(), Ask{Revisions: revisions, notBefore: p.FetchedSince})
	if err != nil {
		return nil, err
	}
	resolved := make([]string, len(contents))
	for i, content := range contents {
		resolved[i] = content.Revision
	}
	return resolved, nil
}

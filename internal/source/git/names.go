package git

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/manifest"
)

// Names returns the branches and tags of a repository, in order, and fetches nothing. Of the request only URL, Access and NotBefore count.
func (s *Stores) Names(ctx context.Context, request Request) (branches, tags []string, err error) {
	request.URL = strings.TrimSpace(request.URL)
	refs, err := s.refs(ctx, request)
	if err != nil {
		return nil, nil, fmt.Errorf("repository %s: %w", manifest.RedactURL(request.URL), err)
	}
	for name := range refs {
		if branch, is := strings.CutPrefix(name, "refs/heads/"); is {
			branches = append(branches, branch)
		} else if tag, is := strings.CutPrefix(name, "refs/tags/"); is {
			tags = append(tags, tag)
		}
	}
	slices.Sort(branches)
	slices.Sort(tags)
	return branches, tags, nil
}

func (s *Stores) refs(ctx context.Context, request Request) (map[string]ref, error) {
	r, err := s.remote(request)
	if err != nil {
		return nil, err
	}
	listed := r.listingSince(request.NotBefore)
	if err := listed.wait(ctx); err != nil {
		return nil, causeOf(ctx, err)
	}
	if listed.err != nil {
		return nil, listed.err
	}
	return listed.value.refs, nil
}

package helm

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/source"
)

// Versions returns the versions of each chart in a repository's index. Of the request only RepoURL, Access and NotBefore count.
func (c *Charts) Versions(ctx context.Context, request Request) (map[string][]string, error) {
	c.start.Do(func() { c.archives.Dir, c.archives.Timeout = c.Dir, c.Timeout })
	repository, err := parseAddress(strings.TrimSpace(request.RepoURL), request.Access)
	if err != nil {
		return nil, fmt.Errorf("repository %s: %w", manifest.RedactURL(request.RepoURL), err)
	}
	repository = repository.asFolder()
	listed, err := c.indexes.Get(ctx, repository.access.Scope(repository.url.String()), source.Question[listing]{
		NotBefore: request.NotBefore, Timeout: c.timeout(),
		Ask: func(ctx context.Context, last listing) (listing, error) { return c.readIndex(ctx, repository, last) },
	})
	if err != nil {
		return nil, fmt.Errorf("repository %s: get the index: %w", manifest.RedactURL(request.RepoURL), err)
	}
	versions := map[string][]string{}
	for name, chart := range listed.index.charts {
		versions[name] = slices.Clone(chart.versions.Names)
	}
	return versions, nil
}

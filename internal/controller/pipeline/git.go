package pipeline

import (
	"context"
	"time"

	"github.com/moorcd/moor/internal/render"
	"github.com/moorcd/moor/internal/source/git"
)

// commit returns a Git repository at a revision, as the subject's project may see it.
// The caller has checked repoURL against the project's sourceRepos.
func (r *Sources) commit(ctx context.Context, s *Subject, repoURL, revision, tagPrefix string, notBefore time.Time) (render.Content, error) {
	found, err := r.Git.Resolve(ctx, git.Request{
		URL: repoURL, Credentials: s.Repositories.Access("git", repoURL, s.Project.Name).Credentials,
		Revision: revision, TagPrefix: tagPrefix, NotBefore: notBefore,
	})
	if err != nil {
		return render.Content{}, err
	}
	return render.Content{Tree: found.Tree, Revision: found.SHA, RepoURL: repoURL}, nil
}

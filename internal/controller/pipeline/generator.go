package pipeline

import (
	"context"
	"io/fs"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/settings"
)

// Reader is a project that reads Git for something other than an app, such as a generator.
type Reader struct {
	Project      *argo.AppProject
	Settings     *settings.Settings
	Repositories settings.Repositories
}

// Files returns a revision of a Git repository as the project's apps would get it: with its logins, the
// signatures that it demands and the submodules that it allows. Its sourceRepos need not list the repository.
func (r *Sources) Files(ctx context.Context, as Reader, repoURL, revision string, notBefore time.Time) (fs.FS, error) {
	subject := &Subject{Project: as.Project, Settings: as.Settings, Repositories: as.Repositories, Destination: &Destination{}}
	content, err := r.commit(ctx, subject, repoURL, revision, "", notBefore)
	return content.Tree, err
}

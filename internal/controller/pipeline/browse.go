package pipeline

import (
	"context"
	"io/fs"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/source/oci"
)

// FilesOf is Files for a source of any kind. A chart is at the root of its files.
func (r *Sources) FilesOf(ctx context.Context, as Reader, src argo.ApplicationSource, notBefore time.Time) (fs.FS, error) {
	if src.Chart == "" && !oci.IsURL(src.RepoURL) {
		return r.Files(ctx, as, src.RepoURL, src.TargetRevision, notBefore)
	}
	subject := &Subject{App: &argo.Application{}, Project: as.Project, Settings: as.Settings, Repositories: as.Repositories, Destination: &Destination{}}
	content, err := r.artifact(ctx, subject, src, src.TargetRevision, notBefore)
	return content.Tree, err
}

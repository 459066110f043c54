package resources

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"strings"

	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
	"github.com/moorcd/moor/internal/source"
)

func (s service) manifests(ctx context.Context, c *api.Caller, q *rpc.ManifestQuery) (*rpc.ManifestResponse, error) {
	v, err := s.visitAt(ctx, c, api.AppRef{Name: q.Name, Namespace: q.AppNamespace, Project: q.Project},
		revisions{q.Revision, q.SourcePositions, q.Revisions}, application.VisitOptions{Depth: application.Rendered, Fresh: q.NoCache})
	if err != nil {
		return nil, err
	}
	defer v.Close()
	return v.manifests(), nil
}

func (v *view) manifests() *rpc.ManifestResponse {
	response := &rpc.ManifestResponse{
		Namespace: v.app.Spec.Destination.Namespace, Server: manifest.RedactURL(v.Pass.Destination.Server),
		Revision: v.Desired.Revisions[0], SourceType: string(v.Desired.Tools[0]),
	}
	for _, object := range v.Desired.Objects {
		response.Manifests = append(response.Manifests, encode(v.mask.desired(object, v.Pass.Settings.Tracking)))
	}
	return response
}

func (s service) manifestsOfFiles(ctx context.Context, c *api.Caller, parts []*rpc.ManifestUpload) (*rpc.ManifestResponse, error) {
	if len(parts) == 0 || parts[0].Query == nil {
		return nil, rpc.Errorf(rpc.InvalidArgument, "the upload must begin with a query that names the app")
	}
	q := parts[0].Query
	app, err := s.App(ctx, c, api.AppRef{Name: q.Name, Namespace: q.AppNamespace, Project: q.Project}, access.Get)
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	for _, part := range parts {
		if part.Chunk != nil {
			packed.Write(part.Chunk.Chunk)
		}
	}
	sum := fmt.Sprintf("%x", sha256.Sum256(packed.Bytes()))
	if !strings.EqualFold(sum, q.Checksum) {
		return nil, rpc.Errorf(rpc.InvalidArgument, "the uploaded files have the SHA-256 %s, which is not the query's checksum", sum)
	}
	if pipeline.TakesSecrets(app) {
		if err := c.Require(access.Applications, access.Override, s.Object(app)); err != nil {
			return nil, fmt.Errorf("%w: the app's renders may read secrets, which uploaded files could give away", err)
		}
	}
	v, err := s.visit(ctx, app, application.VisitOptions{Depth: application.Prepared})
	if err != nil {
		return nil, err
	}
	defer v.Close()
	var archives source.Archives
	defer archives.Close()
	files, err := archives.Get(ctx, source.Archive{
		Scope: sum, MaxBytes: v.Pass.Settings.Limits.ArtifactBytes,
		Download: func(context.Context) (io.ReadCloser, error) { return io.NopCloser(&packed), nil },
	})
	if err != nil {
		return nil, rpc.Errorf(rpc.InvalidArgument, "the upload: %w", err)
	}
	if v.Desired, err = v.Pass.DesiredOfFiles(ctx, files.Tree, sum); err != nil {
		return nil, failure(app, err)
	}
	v.learnSecrets(ctx)
	return v.manifests(), nil
}

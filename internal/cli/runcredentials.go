package cli

import (
	"log/slog"

	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/credentials"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/server"
)

// watchCredentials has each term follow the Secrets. certificates is nil without TLS.
func watchCredentials(plane *control.Plane, sources *pipeline.Sources, apps *application.Controller, certificates *server.Certificates, log *slog.Logger) {
	watcher := credentials.New(plane, sources, log)
	if certificates != nil {
		watcher.Serving, watcher.ServesFiles = certificates.InUse, certificates.CertFile != ""
		// A standby that nobody has connected to must also know the last good one.
		plane.OnEdit(func() { certificates.InUse() })
	}
	apps.Heed(watcher)
	plane.Metrics.FollowCredentials(watcher.Measure)
}

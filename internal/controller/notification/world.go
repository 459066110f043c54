package notification

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/controller/template"
	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/notify"
	"github.com/moorcd/moor/internal/notify/deliver"
	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/internal/settings"
	"github.com/moorcd/moor/internal/source/git"
)

// World is what notifications are made from. It needs no leader.
type World struct {
	// Config returns the configuration, which stays the same pointer until its ConfigMap, its Secret or the trusted certificates change.
	Config func() *notify.Config

	plane   *control.Plane
	sources *pipeline.Sources
}

// NewWorld returns one that may be used once the plane is ready.
func NewWorld(plane *control.Plane, sources *pipeline.Sources) *World {
	type parsed struct {
		keys, certificates map[string]string
		secret             map[string][]byte
		config             *notify.Config
	}
	threads := deliver.NewThreads()
	current := control.Derive(plane, func(last parsed) parsed {
		next := parsed{keys: plane.ConfigMap(settings.NotificationsConfigMap), certificates: plane.ConfigMap(reach.TLSCertsConfigMap), secret: plane.Secret(settings.NotificationsSecret)}
		if last.config != nil && maps.Equal(last.keys, next.keys) && maps.Equal(last.certificates, next.certificates) && maps.EqualFunc(last.secret, next.secret, bytes.Equal) {
			return last
		}
		next.config = Parse(next.keys, next.secret, deliver.Shared{Trust: reach.NewTrust(next.certificates, ""), Threads: threads})
		return next
	})
	return &World{Config: func() *notify.Config { return current().config }, plane: plane, sources: sources}
}

// Parse reads the data of the ConfigMap and the Secret. Templates run under the limits of an ApplicationSet's.
func Parse(keys map[string]string, secret map[string][]byte, shared deliver.Shared) *notify.Config {
	return notify.Parse(notify.Input{
		ConfigMap: keys, Secret: secret, Shared: shared,
		Language: func(ctx context.Context) (notify.Language, error) { return template.Go(ctx, nil) },
	})
}

// configured costs a look-up. Argo CD's manifests come with a ConfigMap that is empty.
func (w *World) configured() bool { return len(w.plane.ConfigMap(settings.NotificationsConfigMap)) > 0 }

// Subject returns an app with what surrounds it. An app gets nothing of a project that it may not use.
func (w *World) Subject(app *argo.Application) notify.Subject {
	project, refusal := w.plane.ProjectFor(app.Spec.ProjectName(), app.Namespace)
	return notify.Subject{
		App: app, Project: project, URL: w.plane.ConfigMap(settings.ArgoCDConfigMap)["url"], Now: time.Now,
		Commit: func(ctx context.Context, repoURL, revision string) (notify.Commit, error) {
			if refusal != nil {
				return notify.Commit{}, refusal
			}
			return w.commit(ctx, project, repoURL, revision)
		},
	}
}

// refetch is how old a listing of refs may be when an older one did not lead to a commit.
const refetch = 5 * time.Second

func (w *World) commit(ctx context.Context, project *argo.AppProject, repoURL, revision string) (notify.Commit, error) {
	if err := (gate.Limits{Project: project}).Source(repoURL); err != nil {
		return notify.Commit{}, err
	}
	request := git.Request{URL: repoURL, Access: w.plane.Current().Repositories.Access("git", repoURL, project.Name), Revision: revision}
	// The sync has usually fetched it, so that this costs no request.
	found, err := w.sources.Git.Describe(ctx, request)
	if err != nil && !errors.Is(err, ctx.Err()) {
		request.NotBefore = time.Now().Add(-refetch)
		found, err = w.sources.Git.Describe(ctx, request)
	}
	return notify.Commit{Message: found.Message, Author: found.Author, Date: found.Date, Tags: found.Tags}, err
}

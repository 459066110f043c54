package pipeline

import (
	"cmp"
	"context"
	"errors"
	"path"
	"strings"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/credential"
	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/internal/source/git"
	"github.com/moorcd/moor/internal/source/helm"
	"github.com/moorcd/moor/internal/source/oci"
)

// Trials hears how an app's repositories fare. It may be called from any goroutine.
type Trials interface {
	// Ask says whether a target has yet to work after a change of its credentials. No answer from before since counts then.
	Ask(target credential.Target) (since time.Time, onTrial bool)
	// Tried is given nil if the target has answered.
	Tried(target credential.Target, failure error)
}

// Targets returns the cluster and the repositories that an app's spec names, in that order.
func Targets(app *argo.Application) []credential.Target {
	project, to := cmp.Or(app.Spec.Project, argo.DefaultAppProjectName), app.Spec.Destination
	targets := []credential.Target{{Kind: credential.Cluster, Address: to.Server, Name: to.Name, Project: project}}
	for _, src := range app.Spec.AllSources() {
		target := credential.Target{Kind: credential.Git, Address: src.RepoURL, Project: project}
		if namesChart(src) {
			target = chartTarget(project, src.RepoURL, src.Chart)
		} else if isArtifact(src) {
			target.Kind = credential.OCI
		}
		targets = append(targets, target)
	}
	return targets
}

func isArtifact(src argo.ApplicationSource) bool {
	return src.Chart != "" || strings.HasPrefix(src.RepoURL, "oci://")
}

// namesChart knows that Argo CD ignores chart beside oci://, so that apps which it runs may name their chart twice.
func namesChart(src argo.ApplicationSource) bool {
	return src.Chart != "" && (!oci.IsURL(src.RepoURL) || path.Base(strings.TrimSpace(src.RepoURL)) != src.Chart)
}

// chartTarget also finds a registry's Secret whose URL ends with the chart's name.
func chartTarget(project, repoURL, chart string) credential.Target {
	if helm.IsRegistry(repoURL) {
		repoURL = strings.TrimRight(strings.TrimSpace(repoURL), "/") + "/" + chart
	}
	return credential.Target{Kind: credential.Helm, Address: repoURL, Project: project}
}

// try fetches from a target, and tells the subject's trials how that went. While it is on
// trial, nothing that was cached before will do, not even an exact version: fresh says so.
func (r *Sources) try(ctx context.Context, s *Subject, target credential.Target, notBefore time.Time, fetch func(notBefore time.Time, fresh bool) error) error {
	if s.Trials == nil {
		return fetch(notBefore, s.refreshesHard())
	}
	since, onTrial := s.Trials.Ask(target)
	if since.After(notBefore) {
		notBefore = since
	}
	err := fetch(notBefore, onTrial || s.refreshesHard())
	failure, absent := err, errors.Is(err, reach.ErrAbsent)
	switch {
	case err == nil || !onTrial:
	case absent && target.Kind == credential.URL:
		failure = nil
	case absent || target.Kind == credential.Git:
		// A revision that does not exist is no fault of the login. But some servers say that of all that they hide.
		failure = r.Probe(ctx, target.Kind, target.Address, target.Access(s.Repositories), notBefore)
	}
	if ctx.Err() == nil {
		if s.Trials.Tried(target, failure); r.Fetched != nil {
			r.Fetched(s.App, target, failure)
		}
	}
	return err
}

// Probe says why a git, helm or oci repository does not answer or refuses a login, or nil. It fetches nothing.
func (r *Sources) Probe(ctx context.Context, kind, url string, access reach.Access, notBefore time.Time) (err error) {
	switch {
	case kind == credential.OCI || kind == credential.Helm && helm.IsRegistry(url):
		err = oci.Probe(ctx, url, access)
	case kind == credential.Helm:
		_, err = r.Charts.Versions(ctx, helm.Request{RepoURL: url, Access: access, NotBefore: notBefore})
	default:
		_, _, err = r.Git.Names(ctx, git.Request{URL: url, Access: access, NotBefore: notBefore})
	}
	return err
}

package application

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/credentials"
	"github.com/moorcd/moor/internal/controller/fair"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/live"
)

// certificateWarning is the condition of an app that needs a certificate which has expired or soon will.
const certificateWarning = "CertificateWarning"

// Heed makes each reconcile a trial of the credentials that it uses, and each term run the watcher. It is called before the first term.
func (c *Controller) Heed(watcher *credentials.Watcher) { c.credentials = watcher }

// beginCredentials returns the watcher's work for a term.
func (c *Controller) beginCredentials() func(context.Context) {
	if c.credentials == nil {
		return func(context.Context) {}
	}
	return c.credentials.Begin(func(which func(*argo.Application) bool) { c.wakeAll(fair.Routine, which) })
}

// destinationError says that the Secrets give an app no cluster that it can use.
type destinationError struct{ error }

func (e destinationError) Unwrap() error { return e.error }

// triedCluster tells the watcher what a look at the app's cluster says of its login, if anything. seen says that it has read objects there.
func (r *run) triedCluster(seen bool, err error) {
	if r.attempt == nil || r.ctx.Err() != nil {
		return
	}
	refused := errors.As(err, &destinationError{}) || live.IsUnreachable(err) || apierrors.IsUnauthorized(err) || apierrors.IsForbidden(err)
	if refused || seen && err == nil {
		cluster := pipeline.Targets(r.app)[0]
		r.attempt.Ask(cluster)
		r.attempt.Tried(cluster, err)
	}
}

// failingCredentials says why an operation that prunes must wait, or "". It may have other sources than those that fail.
func (r *run) failingCredentials(operation *argo.Operation) string {
	if blame := r.attempt.Blame(); blame != "" && operation.Sync.Prune {
		return "waiting for its credentials, since it would prune: " + blame
	}
	return ""
}

func (r *run) certificateConditions() (conditions []argo.ApplicationCondition) {
	for _, text := range r.c.credentials.Warnings(r.app) {
		conditions = append(conditions, argo.ApplicationCondition{Type: certificateWarning, Message: text})
	}
	return conditions
}

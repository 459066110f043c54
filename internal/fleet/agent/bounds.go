package agent

import (
	"context"
	"time"

	"github.com/moorcd/moor/api/argo"
)

// keepBounds does, until ctx ends, all that must not wait for the hub.
func (a *Apps) keepBounds(ctx context.Context) {
	var pause time.Duration
	for {
		next, err := a.bound(ctx)
		if err == nil {
			pause = 0
		} else if ctx.Err() == nil {
			if pause == 0 {
				a.Log.Warn("cannot keep what the hub has assigned within the allow-list", "error", err)
			}
			pause = backoff(pause)
			next = time.Now().Add(pause)
		}
		var due <-chan time.Time
		if !next.IsZero() {
			due = time.After(time.Until(next))
		}
		select {
		case <-ctx.Done():
			return
		case <-a.unbounded:
		case <-due:
		}
	}
}

// bound narrows the hub's projects and credentials to the allow-list, and withdraws the operations that have expired.
// It returns when the next one will, if any waits.
func (a *Apps) bound(ctx context.Context) (next time.Time, err error) {
	a.writing.Lock()
	defer a.writing.Unlock()
	p, err := a.begin(ctx, assignment{})
	if err != nil {
		return next, err
	}
	stores := a.Plane.Stores
	// Failures are in the pass, and the take-in reports the refusals.
	for _, secret := range p.hubSecrets() {
		if p.projects[string(secret.Data["project"])] != nil && !p.mayKeep(secret.Data) {
			_ = remove(ctx, p, stores.Secrets, "Secret", secret)
		}
	}
	for _, project := range p.hubProjects() {
		_ = p.keepProject(ctx, project.Name, func(project *argo.AppProject) error {
			if made(project) {
				p.narrow(project)
			}
			return nil
		})
	}
	for _, app := range p.apps {
		if at, waits := expiry(app); waits && at.After(p.now) && (next.IsZero() || at.Before(next)) {
			next = at
		} else if waits && !at.After(p.now) {
			_, _ = keep(ctx, p, stores.Apps, "Application", app, nil, func(app *argo.Application) error {
				if at, waits := expiry(app); waits && !at.After(p.now) {
					withdraw(app, errExpired.Error(), nil)
				}
				return nil
			})
		}
	}
	return next, p.failure
}

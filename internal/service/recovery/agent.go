package recovery

import (
	"fmt"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
)

// ofAssigned is ofApp for an app that an agent runs. That has gone on with the spec that it last had, so no plan of its own would be about the hub's.
func (f *forecast) ofAssigned(app *argo.Application, agent string) {
	finding := f.Plane.RestoreHold().Finding(guard.KeyOf(guard.App, app))
	if finding != nil && finding.Witnessed != nil && application.Intents(f.Plane)(app).Departure(finding.Witnessed) == "" {
		f.Summary = fmt.Sprintf("Nothing changes: agent %s has gone on with it, and it is as it was before the restore.", agent)
		return
	}
	f.Summary = fmt.Sprintf("Agent %s is given the spec, project and pause that the hub has now, in the place of those that it has gone on with.", agent)
	switch policy := app.Spec.SyncPolicy; {
	case application.Automated(app) && policy.Automated.Prune != nil && *policy.Automated.Prune, f.rolledOut(app):
		f.Summary += " It may be synced and pruned."
		f.Unknown = fmt.Sprintf("agent %s may prune what the hub's spec does not render, and the hub cannot plan that", agent)
	case application.Automated(app):
		f.Summary += " It is synced automatically, and not pruned."
	default:
		f.Summary += " Nothing starts, since it syncs only when asked."
	}
}

// noteAssignedDeletion lists the objects that go with an agent's app, as far as its status knows them.
func (f *forecast) noteAssignedDeletion(app *argo.Application, agent, with string) {
	for _, r := range app.Status.Resources {
		if !r.Hook {
			f.Deletions = append(f.Deletions, rpc.RecoveryDeletion{Key: manifest.KeyOfResource(&r), With: with})
		}
	}
	f.Unknown = fmt.Sprintf("agent %s deletes the objects of app %s, and the hub knows only those in its status", agent, app.Name)
}

package agent

import (
	"slices"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/settings"
)

// world is all that the agent's decisions rest on, but for the object that is decided about. Its methods make no request.
type world struct {
	namespace string
	// attached says that Argo CD syncs the apps.
	attached bool
	// unattended is why no controller reconciles them, or "".
	unattended string
	config     *control.Snapshot
	hold       *guard.Hold
	now        time.Time
	// assignment is empty until the hub has given one.
	assignment assignment
	// apps and projects are those of the control namespace, by name.
	apps     map[string]*argo.Application
	projects map[string]*argo.AppProject
	// policed reports whether a Policy of this cluster binds a project.
	policed func(project string) bool
	// nameless says that the CRD of AppProject is too old to restrict cluster-scoped objects by name.
	nameless bool
}

func (w *world) allowed() settings.Agent { return w.config.Settings.Agent }

// inUse reports whether any app has a project.
func (w *world) inUse(project string) bool {
	for _, app := range w.apps {
		if app.Spec.Project == project {
			return true
		}
	}
	return false
}

// assignment is a wire.Assignment with an index.
type assignment struct {
	wire.Assignment
	digest string
	apps   map[string]*wire.App
}

func newAssignment(digest string, given *wire.Assignment) assignment {
	a := assignment{Assignment: *given, digest: digest, apps: make(map[string]*wire.App, len(given.Apps))}
	for i := range a.Apps {
		a.apps[a.Apps[i].Name] = &a.Apps[i]
	}
	return a
}

// of returns the assigned app that a local one was made for, or nil.
func (a *assignment) of(app *argo.Application) *wire.App {
	if uid, ok := FromHub(app); ok && a.apps[app.Name] != nil && a.apps[app.Name].UID == uid {
		return a.apps[app.Name]
	}
	return nil
}

// project finds one by its local name, or returns nil.
func (a *assignment) project(local string) *wire.Project {
	if i := slices.IndexFunc(a.Projects, func(p wire.Project) bool { return localName(p.Name) == local }); i >= 0 {
		return &a.Projects[i]
	}
	return nil
}

// policiesOf returns those that bind a project, by its local name.
func (a *assignment) policiesOf(local string) (policies []*wire.Policy) {
	for i := range a.Policies {
		if slices.ContainsFunc(a.Policies[i].Projects, func(name string) bool { return localName(name) == local }) {
			policies = append(policies, &a.Policies[i])
		}
	}
	return policies
}

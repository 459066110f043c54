package checkup

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/credential"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/internal/settings"
	"github.com/moorcd/moor/internal/source/git"
)

// statusLag is how long a failed fetch may take to show in its app's status.
const statusLag = time.Minute

// shown reports whether the hub may know of an app, which may be nil.
func (a *Agent) shown(app *argo.Application) bool {
	return app != nil && (moor.Assigned(app) || app.Namespace == a.plane.Namespace && a.plane.Settings().Agent.LocalApps > settings.LocalAppsNone)
}

// fetches remembers which of the apps' own fetches have failed, so that no repository is asked for a check's sake.
type fetches struct {
	mu     sync.Mutex
	failed map[fetch]time.Time
}

type fetch struct {
	app     types.NamespacedName
	address string
}

// note takes a missing revision or version for a fault of the app: its repository has answered.
func (f *fetches) note(app *argo.Application, target credential.Target, err error) {
	key := fetch{types.NamespacedName{Namespace: app.Namespace, Name: app.Name}, manifest.RedactURL(target.Address)}
	f.mu.Lock()
	defer f.mu.Unlock()
	if err == nil || errors.Is(err, git.ErrRevision) || errors.Is(err, git.ErrUntrusted) || target.Kind != credential.Git && errors.Is(err, reach.ErrAbsent) {
		delete(f.failed, key)
		return
	} else if f.failed == nil {
		f.failed = map[fetch]time.Time{}
	}
	f.failed[key] = time.Now()
}

// repositories names those that keep an app from being compared.
func (a *Agent) repositories() Finding {
	if a.options.Attached {
		return Finding{}
	}
	f := &a.fetches
	f.mu.Lock()
	defer f.mu.Unlock()
	var findings []Finding
	var last string
	for _, key := range slices.SortedFunc(maps.Keys(f.failed), func(a, b fetch) int {
		return cmp.Or(cmp.Compare(a.address, b.address), cmp.Compare(a.app.String(), b.app.String()))
	}) {
		app := a.plane.Apps.Stored(key.app)
		switch stuck := app != nil && slices.ContainsFunc(app.Status.Conditions, isComparisonError); {
		case !stuck && time.Since(f.failed[key]) > statusLag:
			delete(f.failed, key)
		case stuck && a.shown(app) && key.address != last:
			last = key.address
			// The status has passed the app's own redaction.
			cause := app.Status.Conditions[slices.IndexFunc(app.Status.Conditions, isComparisonError)].Message
			findings = append(findings, Fail(fmt.Sprintf("%s cannot be fetched for app %s: %s", key.address, app.Name, cause),
				"Give the agent a login and a way to it, in its own cluster or by the Agent's shareCredentials. In the agent's pod, this names the hop that fails: moor doctor -n "+
					a.plane.Namespace+" --only repository"))
		}
	}
	return gravest(findings...)
}

func isComparisonError(c argo.ApplicationCondition) bool {
	return c.Type == argo.ApplicationConditionComparisonError
}

// refusedApps finds the rights that the agent lacks for its apps' objects, in what their statuses quote of the API server.
func (a *Agent) refusedApps() (findings []Finding) {
	apps := slices.DeleteFunc(a.plane.Apps.List(), func(app *argo.Application) bool { return a.options.Attached || !a.shown(app) })
	slices.SortFunc(apps, func(a, b *argo.Application) int { return strings.Compare(a.Name, b.Name) })
	for _, app := range apps {
		var texts []string
		for _, c := range app.Status.Conditions {
			texts = append(texts, c.Message)
		}
		if state := app.Status.OperationState; state != nil && state.Phase != argo.OperationSucceeded && app.Status.Sync.Status != argo.SyncStatusCodeSynced {
			texts = append(texts, state.Message)
		}
		if i := slices.IndexFunc(texts, func(text string) bool { return strings.Contains(text, `is forbidden: User "`) }); i >= 0 {
			findings = append(findings, Warn("app "+app.Name+": "+texts[i], "Add the rule to a role of that account. In the agent's cluster, this prints all that the apps need: moor install rbac"))
		}
	}
	return findings
}

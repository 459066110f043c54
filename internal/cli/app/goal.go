package app

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
)

// A goal is what a command waits for. It is shown each state of an app in order, and nil once the app is gone.
// It returns what it still waits for, or "" when it is reached, or an error when it never will be.
type goal func(app *argo.Application) (awaited string, err error)

// What is awaited where nothing shows that a controller is at work.
const (
	aController = "a controller to "
	firstLook   = aController + "look at it"
	syncStart   = aController + "begin the sync"
)

var errDeleted = errors.New("it was deleted")

// gone is reached when the app is deleted.
func gone(app *argo.Application) (string, error) {
	if app == nil {
		return "", nil
	}
	if i := slices.IndexFunc(app.Status.Conditions, func(c argo.ApplicationCondition) bool { return c.Type == argo.ApplicationConditionDeletionError }); i >= 0 {
		return "its deletion: " + app.Status.Conditions[i].Message, nil
	}
	if app.DeletionTimestamp != nil {
		return aController + "delete its objects", nil
	}
	return "its deletion", nil
}

// conditions are the flags of wait. Of the three about health, any one will do.
type conditions struct {
	sync, operation             bool
	health, suspended, degraded bool
}

func (c conditions) healths() (wanted []string) {
	for status, asked := range map[argo.HealthStatusCode]bool{
		argo.HealthStatusHealthy: c.health, argo.HealthStatusSuspended: c.suspended, argo.HealthStatusDegraded: c.degraded,
	} {
		if asked {
			wanted = append(wanted, string(status))
		}
	}
	slices.Sort(wanted)
	return wanted
}

func (c conditions) unmet(subject string, sync argo.SyncStatusCode, health argo.HealthStatusCode) string {
	if c.sync && sync != argo.SyncStatusCodeSynced {
		return fmt.Sprintf("%s to be Synced; it is %s", subject, cmp.Or(sync, argo.SyncStatusCodeUnknown))
	}
	if wanted := c.healths(); wanted != nil && !slices.Contains(wanted, string(health)) {
		return fmt.Sprintf("%s to be %s; it is %s", subject, strings.Join(wanted, " or "), cmp.Or(health, argo.HealthStatusUnknown))
	}
	return ""
}

func (c conditions) awaited(app *argo.Application, pick objectPick) string {
	if awaited := busy(app); c.operation && awaited != "" {
		return awaited
	}
	if !c.sync && c.healths() == nil {
		return ""
	}
	if app.Status.Sync.Status == "" {
		return firstLook
	}
	if len(pick) == 0 {
		return c.unmet("it", app.Status.Sync.Status, app.Status.Health.Status)
	}
	picked := pick.of(app)
	if len(picked) == 0 {
		return "an object that matches --resource"
	}
	for _, r := range picked {
		// An object of a kind that has no health is as well as it can be.
		if awaited := c.unmet(manifest.KeyOfResource(&r).String(), r.Status, cmp.Or(healthOf(r), argo.HealthStatusHealthy)); awaited != "" {
			return awaited
		}
	}
	return ""
}

// goal gives up a wait for health when an object turns Degraded. One that is so from the start may yet be mended.
func (c conditions) goal(pick objectPick) goal {
	var before map[manifest.Key]argo.HealthStatusCode
	return func(app *argo.Application) (string, error) {
		if app == nil {
			return "", errDeleted
		}
		awaited, now := c.awaited(app, pick), map[manifest.Key]argo.HealthStatusCode{}
		for _, r := range pick.of(app) {
			key, health := manifest.KeyOfResource(&r), healthOf(r)
			was, known := before[key]
			if awaited != "" && c.health && !c.degraded && known && health == argo.HealthStatusDegraded && was != health && was != argo.HealthStatusUnknown {
				return "", errors.New(strings.TrimSuffix(fmt.Sprintf("%s has turned Degraded: %s", key, r.Health.Message), ": "))
			}
			now[key] = health
		}
		before = now
		return awaited, nil
	}
}

func healthOf(r argo.ResourceStatus) argo.HealthStatusCode { return made(&r.Health).Status }

// busy says what an app's operation is yet to do. It is over only when the status has been brought up to date after it.
func busy(app *argo.Application) string {
	state := app.Status.OperationState
	switch {
	case state != nil && !state.Phase.Completed():
		return strings.TrimSuffix("the sync to end: "+state.Message, ": ")
	case app.Operation != nil:
		return syncStart
	case state != nil && lags(app, state):
		return "the status after the sync"
	}
	return ""
}

func lags(app *argo.Application, ended *argo.OperationState) bool {
	dryRun := ended.Operation.Sync != nil && ended.Operation.Sync.DryRun
	return !dryRun && (app.Status.ReconciledAt == nil || app.Status.ReconciledAt.Before(ended.FinishedAt))
}

// outdated reports whether a status is about an earlier spec, or is known to be due for a refresh.
func outdated(app *argo.Application) bool {
	compared, spec := app.Status.Sync.ComparedTo, &app.Spec
	sources := compared.Sources
	if !spec.HasMultipleSources() {
		sources = argo.ApplicationSources{compared.Source}
	}
	return app.Status.Sync.Status != "" && (app.Annotations[argo.AnnotationKeyRefresh] != "" ||
		!equality.Semantic.DeepEqual(sources, spec.AllSources()) || compared.Destination != spec.Destination)
}

package app

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/resourceversion"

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
		if awaited := c.unmet(keyOf(r).String(), r.Status, cmp.Or(healthOf(r), argo.HealthStatusHealthy)); awaited != "" {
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
			key, health := keyOf(r), healthOf(r)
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

// idOf returns the id that Moor's controller gives an operation. It starts with the app's resourceVersion at the time.
func idOf(state *argo.OperationState) string {
	for _, info := range state.Operation.Info {
		if info != nil && info.Name == "moorcd.io/id" {
			return info.Value
		}
	}
	return ""
}

// sameRun tells operations apart, of which two may start within a second.
func sameRun(a, b *argo.OperationState) bool {
	return a != nil && b != nil && a.StartedAt.Equal(&b.StartedAt) && idOf(a) == idOf(b)
}

// request follows one operation, and no other before or after it.
type request struct {
	// asked is the app as it was stored with the request.
	asked *argo.Application
	// before is the last operation that was seen before the request.
	before *argo.OperationState
	// state is the last that was seen of the operation, or nil before it has begun.
	state *argo.OperationState
}

// goal is reached when the operation has ended, for better or worse.
func (r *request) goal(app *argo.Application) (string, error) {
	if app == nil {
		return "", errDeleted
	}
	state := app.Status.OperationState
	switch {
	case sameRun(state, r.state), r.state == nil && !r.earlier(state) && r.same(&state.Operation):
		r.state = state
	case r.state != nil && r.state.Phase.Completed():
	case r.state == nil && r.same(app.Operation):
		return syncStart, nil
	case r.state == nil && app.Operation == nil && r.earlier(state):
		return "", errors.New("the sync was withdrawn before it began")
	default:
		if r.state = r.fromHistory(app); r.state == nil {
			return "", errors.New("a later sync has replaced this one's result, and the history does not list it as a success")
		}
	}
	if !r.state.Phase.Completed() || lags(app, r.state) {
		return cmp.Or(busy(app), "the status after the sync"), nil
	}
	return "", nil
}

// view returns an app with this operation's state, which is none before it has begun, in place of any other's.
func (r *request) view(app *argo.Application) *argo.Application {
	shown := *app
	shown.Status.OperationState = r.state
	return &shown
}

// earlier reports whether a state is none, or that of an operation which began before the request was stored.
func (r *request) earlier(state *argo.OperationState) bool {
	if state == nil || sameRun(state, r.before) {
		return true
	}
	version, _, _ := strings.Cut(idOf(state), "-")
	order, err := resourceversion.CompareResourceVersion(version, r.asked.ResourceVersion)
	return err == nil && order < 0
}

// same compares only what the controller is sure to keep of a request.
func (r *request) same(other *argo.Operation) bool {
	essence := func(o *argo.Operation) []any {
		o = o.DeepCopy()
		sync := made(&made(&o).Sync)
		return []any{o.InitiatedBy, sync.Prune, sync.DryRun, sync.Revision, strings.Join(sync.Revisions, " ")}
	}
	return other != nil && reflect.DeepEqual(essence(r.asked.Operation), essence(other))
}

// fromHistory finds an operation whose end was missed. The history lists only full syncs that succeeded, so it must be the very next entry.
func (r *request) fromHistory(app *argo.Application) *argo.OperationState {
	operation := r.asked.Operation
	if operation == nil || operation.Sync == nil || operation.Sync.DryRun || len(operation.Sync.Resources) > 0 {
		return nil
	}
	var next int64
	if past := r.asked.Status.History; len(past) > 0 {
		next = past[len(past)-1].ID + 1
	}
	i := slices.IndexFunc(app.Status.History, func(h argo.RevisionHistory) bool { return h.ID == next })
	if i < 0 {
		return nil
	}
	entry := app.Status.History[i]
	started := cmp.Or(entry.DeployStartedAt, &entry.DeployedAt)
	if entry.InitiatedBy != operation.InitiatedBy || r.state != nil && !r.state.StartedAt.Equal(started) {
		return nil
	}
	result := &argo.SyncOperationResult{Revision: entry.Revision, Revisions: entry.Revisions, Source: entry.Source, Sources: entry.Sources}
	for _, object := range app.Status.Resources {
		if object.RequiresPruning && !operation.Sync.Prune {
			result.Resources = append(result.Resources, &argo.ResourceResult{
				Group: object.Group, Kind: object.Kind, Namespace: object.Namespace, Name: object.Name,
				Status: argo.ResultCodePruneSkipped, Message: needsPrune,
			})
		}
	}
	return &argo.OperationState{Operation: *operation, Phase: argo.OperationSucceeded, SyncResult: result, StartedAt: *started, FinishedAt: &entry.DeployedAt}
}

// failure returns why an operation that has ended is no success.
func failure(state *argo.OperationState) error {
	if state.Phase.Successful() {
		return nil
	}
	return fmt.Errorf("the sync ended with phase %s: %s", state.Phase, state.Message)
}

// needsPrune is in the result of an object that only --prune would have deleted.
const needsPrune = "requires pruning"

// unpruned counts the objects that a full sync has left behind for want of --prune.
func unpruned(app *argo.Application, state *argo.OperationState) (count int) {
	sync := state.Operation.Sync
	if sync == nil || sync.DryRun || len(sync.Resources) > 0 || state.SyncResult == nil || app.Status.Sync.Status == argo.SyncStatusCodeSynced {
		return 0
	}
	for _, result := range state.SyncResult.Resources {
		if result != nil && result.Status == argo.ResultCodePruneSkipped && strings.Contains(result.Message, needsPrune) {
			count++
		}
	}
	return count
}

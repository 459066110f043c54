package recovery

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/controller/applicationset"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan/report"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
	"github.com/moorcd/moor/internal/service/resources"
)

// forecast works out what accepting one item would do.
type forecast struct {
	service
	rpc.RecoveryEffect
	caller *api.Caller
	// followed are the apps and sets whose deletion has been looked into.
	followed map[types.UID]bool
}

// effect reads the item afresh, since the caller may just have edited or deleted it.
func (s service) effect(ctx context.Context, c *api.Caller, key guard.Key) *rpc.RecoveryEffect {
	f := &forecast{service: s, caller: c, followed: map[types.UID]bool{}}
	foresee := f.ofApp
	if key.Kind == guard.Set {
		foresee = f.ofSet
	}
	if err := foresee(ctx, nameOf(key)); err != nil {
		f.Summary, f.Unknown = "Moor goes on with it, and what it would do is not known.", new(manifest.Redactor).Prose(err.Error())
	}
	return &f.RecoveryEffect
}

const summaryAbsent = "Nothing is made or deleted, since it does not exist. One that is made under its name is no longer held."

func (f *forecast) ofApp(ctx context.Context, name types.NamespacedName) error {
	app, err := f.Plane.Stores.Apps.Get(ctx, name)
	switch {
	case apierrors.IsNotFound(err):
		f.Summary = summaryAbsent
		return nil
	case err != nil:
		return err
	case !f.caller.May(access.Applications, access.Get, f.Object(app)):
		return api.ErrDenied
	case app.DeletionTimestamp != nil:
		return f.ofDeletion(ctx, app)
	}
	if agent, _ := f.Plane.AgentOf(app); agent != "" {
		f.ofAssigned(app, agent)
		return nil
	}
	var revisions []string
	options, acts := application.SyncOptions{}, true
	switch state := f.Plane.State(app); {
	case app.Operation != nil && app.Operation.Sync != nil && app.Operation.Sync.Prune && !app.Operation.Sync.DryRun:
		f.Summary, options.Prune, revisions = "The sync that is under way goes on, and prunes.", new(true), operationRevisions(app)
	case !application.Automated(app) && f.rolledOut(app):
		f.Summary, options.Prune = "The rollout of its set may sync it, and prunes if the set's template says so.", new(true)
	case !application.Automated(app):
		f.Summary, acts = "Nothing starts, since it syncs only when asked.", false
		options.Person = func() string { return f.caller.Name }
	case state.Pause != nil:
		f.Summary = "Automatic syncs go on when its pause ends."
	case state.Pin != nil:
		f.Summary = "Automatic syncs go on when the pin of its rollback is lifted."
	default:
		f.Summary = "Automatic syncs go on."
	}
	planned, err := resources.PlanSync(ctx, f.Env, app, revisions, options)
	if err != nil {
		if !acts {
			f.Plan = new(report.Failed(report.Meta{Name: app.Name, Namespace: app.Namespace}, err, nil))
			return nil
		}
		return err
	}
	if f.Plan = &planned; acts {
		f.Summary += " Its plan: " + planned.Counts.String() + "."
		f.noteDeletions(ctx, app, planned, "")
	}
	return nil
}

// rolledOut reports whether an app is synced by its set.
func (f *forecast) rolledOut(app *argo.Application) bool {
	owner := metav1.GetControllerOf(app)
	if owner == nil || owner.Kind != guard.Set {
		return false
	}
	set := f.Sets.Stored(types.NamespacedName{Namespace: app.Namespace, Name: owner.Name})
	return set != nil && applicationset.RollsOut(f.Plane, set)
}

// operationRevisions returns those that an app's operation has settled on, or nil.
func operationRevisions(app *argo.Application) []string {
	state := app.Status.OperationState
	switch {
	case state == nil || state.Phase.Completed() || state.SyncResult == nil:
		return nil
	case app.Spec.HasMultipleSources():
		return state.SyncResult.Revisions
	}
	return []string{state.SyncResult.Revision}
}

func (f *forecast) ofDeletion(ctx context.Context, app *argo.Application) error {
	if f.followed[app.UID] = true; !application.Cascades(app) {
		f.Summary = "Its deletion goes on, with any delete hooks. Its objects stay."
		return nil
	}
	if agent, _ := f.Plane.AgentOf(app); agent != "" {
		f.Summary = "Its deletion goes on, and agent " + agent + " takes its objects along."
		f.noteAssignedDeletion(app, agent, "")
		return nil
	}
	planned, err := resources.PlanCascade(ctx, f.Env, app)
	if err != nil {
		return err
	}
	f.Summary, f.Plan = "Its deletion goes on, with any delete hooks, and takes its objects along.", &planned
	f.noteDeletions(ctx, app, planned, "")
	return nil
}

func (f *forecast) ofSet(ctx context.Context, name types.NamespacedName) error {
	set, err := f.Plane.Stores.Sets.Get(ctx, name)
	switch {
	case apierrors.IsNotFound(err):
		f.Summary = summaryAbsent
		return nil
	case err != nil:
		return err
	case !f.caller.May(access.ApplicationSets, access.Get, access.Object(set.Spec.Template.Spec.Project, set.Namespace, set.Name, f.Plane.Namespace)):
		return api.ErrDenied
	case set.DeletionTimestamp != nil:
		f.Summary = "Its deletion goes on, and takes its apps along unless its policy keeps them."
		f.followSet(ctx, set)
		return nil
	}
	changes, err := applicationset.Preview(ctx, f.Plane, f.Sources, set)
	if err != nil {
		return err
	}
	f.Summary = summarizeChanges(changes)
	if names := changes.Unsynced(); len(names) > 0 && applicationset.RollsOut(f.Plane, set) {
		f.Summary += " Its rollout goes on."
		f.Unknown = fmt.Sprintf("its rollout may sync and prune %s; to see how, run: moor plan APP --prune", strings.Join(names, ", "))
	}
	for _, app := range changes.Delete {
		f.deleteApp(ctx, app)
	}
	return nil
}

func summarizeChanges(changes applicationset.Changes) string {
	var parts []string
	add := func(verb string, apps []*argo.Application) {
		names := make([]string, len(apps))
		for i, app := range apps {
			names[i] = app.Name
		}
		if len(names) > 0 {
			parts = append(parts, verb+" "+strings.Join(names, ", "))
		}
	}
	var updated []*argo.Application
	for _, update := range changes.Update {
		updated = append(updated, update.Live)
	}
	add("creates", changes.Create)
	add("updates", updated)
	add("deletes", changes.Delete)
	switch {
	case len(parts) == 0:
		return "The set goes on, and changes none of its apps now."
	case len(changes.Create)+len(updated) == 0:
		return "The set " + parts[0] + "."
	}
	return "The set " + strings.Join(parts, "; ") + ". The syncs that follow from new specs are in no plan here."
}

// noteDeletions lists what a plan of an app destroys, and what goes with the apps and sets among that.
func (f *forecast) noteDeletions(ctx context.Context, app *argo.Application, planned report.App, with string) {
	for _, step := range planned.Steps {
		if !step.Destroys() {
			continue
		}
		f.Deletions = append(f.Deletions, rpc.RecoveryDeletion{Key: step.Key, With: with})
		if step.Group != argo.GroupVersion.Group || !f.Visitor.DeploysHome(app) {
			continue
		}
		name := types.NamespacedName{Namespace: step.Namespace, Name: step.Name}
		if child := f.Plane.Apps.Stored(name); step.Kind == guard.App && child != nil {
			f.followApp(ctx, child)
		} else if set := f.Sets.Stored(name); step.Kind == guard.Set && set != nil {
			f.followSet(ctx, set)
		}
	}
}

func (f *forecast) followSet(ctx context.Context, set *argo.ApplicationSet) {
	if f.followed[set.UID] || slices.Contains(set.Finalizers, metav1.FinalizerOrphanDependents) {
		return
	}
	f.followed[set.UID] = true
	owned := slices.DeleteFunc(f.Plane.Apps.List(), func(app *argo.Application) bool { return !metav1.IsControlledBy(app, set) })
	slices.SortFunc(owned, func(a, b *argo.Application) int { return cmp.Compare(a.Name, b.Name) })
	for _, app := range owned {
		f.deleteApp(ctx, app)
	}
}

func (f *forecast) deleteApp(ctx context.Context, app *argo.Application) {
	f.Deletions = append(f.Deletions, rpc.RecoveryDeletion{Key: manifest.Key{Group: argo.GroupVersion.Group, Kind: guard.App, Namespace: app.Namespace, Name: app.Name}})
	f.followApp(ctx, app)
}

// followApp lists the objects that go with an app.
func (f *forecast) followApp(ctx context.Context, app *argo.Application) {
	if f.followed[app.UID] || !application.Cascades(app) {
		return
	}
	f.followed[app.UID] = true
	name := app.Namespace + "/" + app.Name
	if !f.caller.May(access.Applications, access.Get, f.Object(app)) {
		f.Unknown = cmp.Or(f.Unknown, fmt.Sprintf("app %s takes its objects along, and you may not see them", name))
		return
	}
	if agent, _ := f.Plane.AgentOf(app); agent != "" {
		f.noteAssignedDeletion(app, agent, name)
		return
	}
	planned, err := resources.PlanCascade(ctx, f.Env, app)
	if err != nil {
		f.Unknown = cmp.Or(f.Unknown, err.Error())
		return
	}
	f.noteDeletions(ctx, app, planned, name)
}

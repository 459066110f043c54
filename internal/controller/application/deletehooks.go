package application

import (
	"fmt"
	"slices"
	"strings"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

// keepHookFinalizers holds the app's deletion for as long as it renders delete hooks.
func (r *run) keepHookFinalizers() {
	if r.view.desired == nil {
		return
	}
	for _, phase := range []argo.HookType{argo.HookTypePreDelete, argo.HookTypePostDelete} {
		wanted := r.view.desired.HasHook(phase)
		for _, finalizer := range []string{hookFinalizers[phase], hookFinalizers[phase] + cleanupSuffix} {
			if !wanted && r.has(finalizer) {
				r.remove(finalizer)
			} else if wanted && !r.has(finalizer) {
				r.app.Finalizers = append(r.app.Finalizers, finalizer)
			}
		}
	}
}

func (r *run) deleteAttempt() string { return deletionAttempt + "-" + string(r.app.UID) }

func (r *run) deleteHooks(phase argo.HookType) (*waiting, error) {
	finalizer, attempt := hookFinalizers[phase], r.deleteAttempt()
	if !r.has(finalizer, finalizer+cleanupSuffix) {
		return nil, nil
	}
	if r.invalid != nil {
		return nil, r.invalid
	}
	if r.has(finalizer) {
		if stop, err := r.runDeleteHooks(phase); stop != nil || err != nil {
			return stop, err
		}
		r.remove(finalizer)
		if err := r.save(true); err != nil {
			return nil, err
		}
	}
	if len(r.stored.Finalizers) == 0 {
		return nil, r.cleanUp("", plan.Abandoned)
	}
	if err := r.cleanUp(attempt, plan.Succeeded); err != nil {
		return nil, err
	}
	r.remove(finalizer + cleanupSuffix)
	return nil, r.save(false)
}

func (r *run) deleteHookExecution(phase argo.HookType) (*pipeline.Execution, error) {
	// The last compared commits stand, so that hooks keep their names from one reconcile to the next.
	ask := pipeline.Ask{Revisions: r.app.Status.Sync.Revisions}
	if !r.app.Spec.HasMultipleSources() {
		ask.Revisions = []string{r.app.Status.Sync.Revision}
	}
	desired, err := r.desired(ask)
	if err != nil {
		return nil, fmt.Errorf("the %s hooks cannot be rendered: %w", phase, err)
	}
	if r.pinned = desired; r.app.Spec.HasMultipleSources() {
		r.app.Status.Sync.Revisions = desired.Revisions
	} else {
		r.app.Status.Sync.Revision = desired.Revisions[0]
	}
	options := r.policyOptions()
	e := &pipeline.Execution{
		Comparison: pipeline.Comparison{Options: options},
		Plan: func(items []*plan.Item) *plan.Plan {
			return plan.Sync(slices.DeleteFunc(slices.Clone(items), func(item *plan.Item) bool { return item.Hook == "" }), options)
		},
	}
	instances := plan.Attempt{ID: r.deleteAttempt(), Revision: desired.Revisions[0], Started: r.app.DeletionTimestamp.Unix(), Phases: []argo.HookType{phase}}
	if e.Hooks, err = instances.Instances(desired.Objects, options.Tracking, r.pass.Claim()); err != nil {
		return nil, err
	}
	for _, hook := range e.Hooks {
		r.recordKind(hook.Object.Key, hook.Object.Version)
	}
	return e, nil
}

func (r *run) runDeleteHooks(phase argo.HookType) (*waiting, error) {
	e, err := r.deleteHookExecution(phase)
	if err != nil {
		return nil, err
	}
	stop, err := r.carryOut(e)
	if stop != nil && strings.HasPrefix(stop.message, "failed") {
		stop.message = string(phase) + " hook " + stop.message + ". To have it run again, delete it, and if it stays remove its finalizer"
		err = r.releaseDeleted()
	}
	return stop, err
}

// releaseDeleted lets go of the failed hooks that a person has deleted. One with
// a time to live deletes itself, and would run again and again.
func (r *run) releaseDeleted() error {
	items, err := r.pass.Compare(r.ctx, pipeline.Comparison{})
	if err != nil {
		return err
	}
	deleted := slices.DeleteFunc(slices.Clone(items), func(item *plan.Item) bool {
		return !item.Live.Deleting || manifest.Field(item.Live.Body(), "spec", "ttlSecondsAfterFinished") != nil
	})
	_, err = r.pass.CleanUp(r.ctx, plan.Cleanup(deleted, "", plan.Abandoned), items)
	return err
}

// recordKind lists a hook in the status, which is stored before the hook is created.
func (r *run) recordKind(key manifest.Key, version string) {
	if !slices.Contains(recordedKinds(&r.app.Status), key.GroupKind()) {
		r.app.Status.Resources = append(r.app.Status.Resources, argo.ResourceStatus{
			Group: key.Group, Version: version, Kind: key.Kind, Namespace: key.Namespace, Name: key.Name, Hook: true,
		})
	}
}

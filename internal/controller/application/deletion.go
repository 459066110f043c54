package application

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
	"github.com/moorcd/moor/internal/policy"
	"github.com/moorcd/moor/internal/words"
)

const (
	cleanupSuffix = "/cleanup"
	// deletionAttempt begins the attempt of an app's delete hooks.
	deletionAttempt = "deletion"
)

var (
	cascadeFinalizers = []string{argo.ResourcesFinalizerName, argo.ForegroundPropagationPolicyFinalizer, argo.BackgroundPropagationPolicyFinalizer}
	hookFinalizers    = map[argo.HookType]string{argo.HookTypePreDelete: argo.PreDeleteFinalizerName, argo.HookTypePostDelete: argo.PostDeleteFinalizerName}
)

func (r *run) has(finalizers ...string) bool {
	return slices.ContainsFunc(r.app.Finalizers, func(f string) bool { return slices.Contains(finalizers, f) })
}

func (r *run) remove(finalizers ...string) {
	r.app.Finalizers = slices.DeleteFunc(slices.Clone(r.app.Finalizers), func(f string) bool { return slices.Contains(finalizers, f) })
}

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

// waiting is a stage of a deletion that is not over.
type waiting struct {
	message string
	// trouble says that it needs a person, or has gone wrong.
	trouble bool
}

// finalize takes a deleted app through its finalizers: PreDelete hooks, its
// objects, PostDelete hooks. Whatever stops it, the finalizers stay.
func (r *run) finalize() error {
	if r.refreshed = refreshOf(r.stored) != ""; r.refreshed {
		delete(r.app.Annotations, argo.AnnotationKeyRefresh)
	}
	if running(r.app) {
		if err := r.abort(plan.Terminated, "Operation terminated: the app is being deleted"); err != nil {
			return err
		}
		r.notice = nil
	}
	var stop *waiting
	var err error
	for _, stage := range []func() (*waiting, error){
		r.endCanaries,
		r.awaitLeave,
		func() (*waiting, error) { return r.deleteHooks(argo.HookTypePreDelete) },
		r.cascade,
		func() (*waiting, error) { return r.deleteHooks(argo.HookTypePostDelete) },
		r.awaitAgents,
	} {
		if stop, err = stage(); stop != nil || err != nil {
			break
		}
	}
	if errors.Is(err, errStale) || r.ctx.Err() != nil || len(r.stored.Finalizers) == 0 {
		return err
	}
	if err != nil {
		r.triedCluster(false, err)
		stop = &waiting{r.attempt.Explain(err).Error() + ". The finalizers stay, so that nothing is left behind unnoticed", true}
		r.st.refetch = time.Now()
		r.again(10 * time.Second)
	}
	status := &r.app.Status
	conditions := slices.DeleteFunc(slices.Clone(status.Conditions), func(c argo.ApplicationCondition) bool {
		return slices.Contains([]string{argo.ApplicationConditionDeletionError, conditionPaused, conditionWaiting, conditionPinned, conditionRestore}, c.Type)
	})
	conditions = append(conditions, restoreConditions(r.restored())...)
	if stop != nil && stop.trouble {
		conditions = append(conditions, argo.ApplicationCondition{Type: argo.ApplicationConditionDeletionError, Message: stop.message})
	}
	for i := range conditions {
		conditions[i].LastTransitionTime = nil
	}
	status.Conditions = stamp(conditions, r.stored.Status.Conditions, time.Now())
	if stop != nil {
		// What the status said of the objects is no longer looked after.
		status.Sync.Status, status.Resources = argo.SyncStatusCodeUnknown, unknown(status.Resources, nil)
		if status.Health.Status != argo.HealthStatusProgressing {
			status.Health = argo.AppHealthStatus{Status: argo.HealthStatusProgressing, LastTransitionTime: stampOf(time.Now())}
		}
		status.Health.Message = words.Shorten("being deleted: "+stop.message, maxMessage)
	}
	return r.save(false)
}

// awaitLeave keeps a deletion that would touch the cluster from beginning too early.
func (r *run) awaitLeave() (*waiting, error) {
	if !r.has(cascadeFinalizers...) && !r.has(argo.PreDeleteFinalizerName, argo.PostDeleteFinalizerName) {
		return nil, nil
	}
	if reason := r.holdDeletion(); reason != "" {
		return &waiting{message: reason}, nil
	}
	if pause := r.paused(); pause != "" {
		return &waiting{pause, true}, nil
	}
	if manifest.Marks(r.app.Annotations).Protected() {
		return &waiting{"the Application is protected: its objects stay until its annotation " + manifest.Protect + ` is "false"`, true}, nil
	}
	return r.awaitDependents(), nil
}

// carryOut advances one stage. Its progress is read off the cluster each time, so none is stored.
func (r *run) carryOut(e *pipeline.Execution) (*waiting, error) {
	e.Results, e.Approve = plan.NewResults(nil), r.approve
	e.Fence = func() error {
		if err := r.confirmAfresh(); err != nil {
			return err
		}
		return r.save(true)
	}
	e.Closed, e.Consent, e.Operation = r.paused, r.consent, policy.Operation{Type: "delete"}
	if err := r.follow(); err != nil {
		return nil, err
	}
	progress, err := r.pass.Advance(r.ctx, e)
	if apierrors.IsNotFound(err) {
		r.st.ask(time.Now(), true)
	}
	r.again(progress.Retry)
	switch {
	case err != nil:
		return nil, err
	case !progress.Ended:
		return &waiting{progress.Message, progress.Held}, nil
	case progress.Outcome != plan.Succeeded:
		r.again(30 * time.Second)
		return &waiting{"failed: " + progress.Message, true}, nil
	}
	return nil, nil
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

func (r *run) cascade() (*waiting, error) {
	if !r.has(cascadeFinalizers...) {
		return nil, nil
	}
	if r.invalid != nil {
		return nil, r.invalid
	}
	if !r.takeSweep(true) {
		return &waiting{message: "waiting for the list of the app's objects"}, nil
	}
	stop, err := r.carryOut(r.cascadeExecution())
	if stop != nil || err != nil {
		return stop, err
	}
	r.remove(cascadeFinalizers...)
	return nil, r.save(false)
}

func (r *run) cascadeExecution() *pipeline.Execution {
	options, propagation := r.policyOptions(), "foreground"
	if r.has(argo.BackgroundPropagationPolicyFinalizer) {
		propagation = "background"
	}
	// An object that Git rendered is the app's even if a controller has since become its owner.
	rendered := map[manifest.Key]bool{}
	for i := range r.app.Status.Resources {
		rendered[manifest.KeyOfResource(&r.app.Status.Resources[i])] = true
	}
	goes := func(item *plan.Item) bool {
		return item.Live != nil && item.Key != r.self() && (!item.Live.Dependent || rendered[item.Key])
	}
	return &pipeline.Execution{
		Comparison: pipeline.Comparison{Options: options}, Removes: goes,
		Plan: func(items []*plan.Item) *plan.Plan {
			return plan.Cascade(slices.DeleteFunc(slices.Clone(items), func(item *plan.Item) bool { return !goes(item) }), options, propagation)
		},
	}
}

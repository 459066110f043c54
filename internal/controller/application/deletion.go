package application

import (
	"errors"
	"slices"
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
		Comparison: pipeline.Comparison{Options: options, Cascade: true}, Removes: goes,
		Plan: func(items []*plan.Item) *plan.Plan {
			return plan.Cascade(slices.DeleteFunc(slices.Clone(items), func(item *plan.Item) bool { return !goes(item) }), options, propagation)
		},
	}
}

package application

import (
	"cmp"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
	"github.com/moorcd/moor/internal/policy"
)

// Syncing returns the sources and revisions that an operation keeps to, or nil if it has not fixed them yet.
func Syncing(state *argo.OperationState) (sources argo.ApplicationSources, revisions []string) {
	if revisions = manifest.PinnedRevisions(state); revisions == nil {
		return nil, nil
	}
	return pinnedSources(state), revisions
}

// Rehearse plans an operation exactly as the controller would if it were asked for now. The look must be of the operation's sources.
// Of Propose and the Rehearse methods, one may be called, once.
func (l *Look) Rehearse(operation *argo.Operation) (pipeline.Preview, error) {
	l.r.app.Operation = operation.DeepCopy()
	l.r.begin()
	if err := l.r.pinView(); err != nil {
		return pipeline.Preview{}, err
	}
	return l.rehearse(time.Time{})
}

// RehearseRunning plans the app's running operation as the controller would go on with it. The look must be of what that is Syncing.
func (l *Look) RehearseRunning() (pipeline.Preview, error) {
	if err := l.r.pin(); err != nil {
		return pipeline.Preview{}, err
	}
	return l.rehearse(l.r.app.Status.OperationState.StartedAt.Time)
}

func (l *Look) rehearse(started time.Time) (pipeline.Preview, error) {
	r := l.r
	operation := &r.app.Status.OperationState.Operation
	if r.sparing = r.restored() != ""; r.sparing && operation.Sync.Prune {
		l.Notes = append(l.Notes, "nothing is pruned while the app is held after a restore")
	}
	recalled := r.pass.RecallSecrets(r.ctx, l.Desired, l.Items)
	e, err := r.execution()
	if err != nil {
		return pipeline.Preview{}, err
	}
	preview, err := r.rehearse(e)
	if err != nil {
		return pipeline.Preview{}, err
	}
	if !recalled {
		preview.Redactor.ExpectUnknown()
	}
	preview.Decision.Closed = cmp.Or(r.closed(!operation.InitiatedBy.Automated, started), preview.Decision.Closed)
	return preview, nil
}

// RehearseDeletion plans the stage that the deletion of an app has come to: its PreDelete hooks, its objects or its PostDelete hooks.
func (l *Look) RehearseDeletion() (pipeline.Preview, error) {
	r, phase := l.r, argo.HookTypePreDelete
	if !r.has(argo.PreDeleteFinalizerName) {
		if phase = argo.HookTypePostDelete; Cascades(r.app) || !r.has(argo.PostDeleteFinalizerName) {
			return l.PreviewCascade(nil)
		}
	}
	e, err := r.deleteHookExecution(phase)
	if err != nil {
		return pipeline.Preview{}, err
	}
	e.Results, e.Operation = plan.NewResults(nil), policy.Operation{Type: "delete"}
	return r.rehearse(e)
}

// rehearse plans an execution, less all that it would store.
func (r *run) rehearse(e *pipeline.Execution) (pipeline.Preview, error) {
	e.Approve, e.Consent, e.Fence, e.Closed, e.Warn, e.FindVarying = nil, nil, nil, nil, nil, true
	if err := r.follow(); err != nil {
		return pipeline.Preview{}, err
	}
	return r.pass.Rehearse(r.ctx, *e)
}

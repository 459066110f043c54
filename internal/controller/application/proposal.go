package application

import (
	"cmp"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/plan"
	"github.com/moorcd/moor/internal/policy"
)

// SyncOptions say which full sync is proposed. The zero value is the one that the app's policy would start.
type SyncOptions struct {
	// Prune, if set, stands in for the policy's.
	Prune *bool
	// Policies bind the sync beside the cluster's.
	Policies *policy.Set
	// Uncommitted says that the app's sources hold changes that are in no commit.
	Uncommitted bool
	// Person, if set, says that the sync is run by hand, and returns who does. It is called only for policies.
	Person func() string
}

// Proposal is a full sync that has been planned and checked.
type Proposal struct {
	pipeline.Preview
	Digest string

	look      *Look
	options   SyncOptions
	operation policy.Operation
	// clusterAsks says that a Policy of the cluster wants the plan approved.
	clusterAsks bool
}

// Propose plans a full sync, with the steps and the digest that the controller would have. It may be called once.
func (l *Look) Propose(options SyncOptions) (*Proposal, error) {
	r, auto := l.r, automated(l.r.app)
	prune := auto != nil && isSet(auto.Prune)
	if options.Prune != nil {
		prune = *options.Prune
	}
	r.app.Operation = &argo.Operation{
		Sync:        &argo.SyncOperation{Prune: prune, SyncOptions: argo.SyncOptions(r.pass.SyncOptions())},
		InitiatedBy: argo.OperationInitiator{Automated: auto != nil},
	}
	r.begin()
	state := r.app.Status.OperationState
	rec := recordOf(state)
	// No write of the Application tells this attempt from the last.
	rec.id = strings.ToLower(rand.Text()[:12])
	rec.store(state)
	if err := r.pinView(); err != nil {
		return nil, err
	}
	p := &Proposal{look: l, options: options, operation: policyOperation(r.app.Operation)}
	if options.Person != nil {
		if p.operation.Automatic = false; r.pass.Policies != nil || !options.Policies.Empty() {
			p.operation.User = options.Person()
		}
	}
	recalled := r.pass.RecallSecrets(r.ctx, l.Desired, l.Items)
	if r.pass.Policies != nil || options.Policies.Empty() {
		if err := p.preview(); err != nil {
			return nil, err
		}
		p.clusterAsks = len(p.Decision.Approvals) > 0
	}
	if !options.Policies.Empty() {
		r.pass.Policies = policy.Join(r.pass.Policies, options.Policies)
		if err := p.preview(); err != nil {
			return nil, err
		}
	}
	if !recalled {
		p.Redactor.ExpectUnknown()
	}
	if err := options.Policies.Err(); err != nil && !slices.ContainsFunc(p.Plan.Steps, (*plan.Step).Writes) {
		// No policy is asked about such a plan, and a check of a pull request would let the broken file in.
		p.Decision.Denied = append(p.Decision.Denied, gate.Objection{Reason: err.Error()})
	}
	p.Digest, p.Decision.Closed = p.Plan.Digest(p.DigestKey).String(), cmp.Or(r.closed(!p.operation.Automatic, time.Time{}), p.Decision.Closed)
	if auto != nil && options.Prune == nil {
		if refusal := wipesOut(auto, l.Desired, l.Items); refusal != "" {
			p.Decision.Denied = append(p.Decision.Denied, gate.Objection{Reason: refusal})
		}
	}
	return p, nil
}

// pinView makes the operation sync the view as it is, which no commit need name.
func (r *run) pinView() error {
	state, desired := r.app.Status.OperationState, r.view.desired
	state.Operation.Sync.Revision, state.Operation.Sync.Revisions = desired.Revisions[0], desired.Revisions
	return r.pin()
}

func (p *Proposal) preview() error {
	e, err := p.execution()
	if err == nil {
		p.Preview, err = p.look.Pass.Rehearse(p.look.r.ctx, *e)
	}
	return err
}

// execution is the controller's, less all that would be stored.
func (p *Proposal) execution() (*pipeline.Execution, error) {
	r := p.look.r
	e, err := r.execution()
	if err != nil {
		return nil, err
	}
	e.Approve, e.Consent, e.Fence, e.Closed, e.Warn = nil, nil, nil, nil, nil
	e.Operation, e.FindVarying, e.Rules.Uncommitted = p.operation, true, p.options.Uncommitted
	// A command may run with nobody watching, whatever the app's policy.
	e.Rules.MassDeletion = new(gate.Share(r.pass.Settings.MassDeletion))
	return e, r.follow()
}

// Cascades reports whether the deletion of an app takes its objects along.
func Cascades(app *argo.Application) bool {
	return slices.ContainsFunc(app.Finalizers, func(f string) bool { return slices.Contains(cascadeFinalizers, f) })
}

// PreviewCascade plans what the deletion of the app would do to its objects.
func (l *Look) PreviewCascade(policies *policy.Set) (pipeline.Preview, error) {
	r := l.r
	if !policies.Empty() {
		r.pass.Policies = policy.Join(r.pass.Policies, policies)
	}
	e := r.cascadeExecution()
	e.Results, e.Operation = plan.NewResults(nil), policy.Operation{Type: "delete"}
	preview, err := r.pass.Preview(r.ctx, *e)
	preview.Decision.Closed = cmp.Or(r.paused(), r.restored())
	return preview, err
}

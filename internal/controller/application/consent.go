package application

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
	"github.com/moorcd/moor/internal/policy"
	"github.com/moorcd/moor/internal/words"
)

// conditionPolicy carries the warnings of policies about the last sync, and what they keep from being cleaned up.
const conditionPolicy = "PolicyWarning"

// policyOperation describes a sync to the policies.
func policyOperation(operation *argo.Operation) policy.Operation {
	described := policy.Operation{Type: "sync", Automatic: operation.InitiatedBy.Automated, User: operation.InitiatedBy.Username}
	if described.Automatic && len(operation.Sync.Resources) > 0 {
		described.Type = "heal"
	}
	return described
}

// consent lists a plan that needs approval in the app's companion object, and says whether it has that.
func (r *run) consent(request gate.Request) (digest string, approved bool, err error) {
	// A deletion keeps no results, and a retry starts with none.
	request.For, request.Begun = r.holdScope(), request.Begun || !running(r.app) || r.app.Status.OperationState.RetryCount > 0
	var approval *moor.Approval
	err = r.c.plane.ChangeState(r.ctx, r.app, func(spec *moor.ApplicationStateSpec) {
		approval = spec.Approval.In(projectName(r.app))
		spec.PlanHold, approved = gate.Consent(spec.PlanHold, approval, request, time.Now())
		digest = spec.PlanHold.Digest
	})
	if err != nil || !running(r.app) {
		return digest, approved && err == nil, err
	}
	state := r.app.Status.OperationState
	rec := recordOf(state)
	if rec.plan = digest; approved {
		given := fmt.Sprintf("%s by %s at %s", digest, approval.By, approval.At.UTC().Format(time.RFC3339))
		if rec.approved != given {
			r.c.plane.Events.Record(manifest.ApplicationKind.WithVersion(argo.GroupVersion.Version), r.app, control.Event{Reason: "PlanApproved", Message: "Plan " + given})
		}
		rec.approved = given
	}
	rec.store(state)
	return digest, approved, nil
}

// spendApproval ends the hold and the approval of an operation that is over, so that the same plan needs a new one.
func (r *run) spendApproval() {
	rec := recordOf(r.app.Status.OperationState)
	if rec.plan == "" {
		return
	}
	err := r.c.plane.ChangeState(r.ctx, r.app, func(spec *moor.ApplicationStateSpec) {
		if spec.PlanHold = nil; spec.Approval != nil && spec.Approval.Digest == rec.plan {
			spec.Approval = nil
		}
	})
	if err != nil {
		r.c.log.Warn("cannot clear the approval of a plan", "app", manifest.NameOf(r.app).String(), "error", err)
	}
}

// noteWarning keeps with the operation what the policies said of it.
func (r *run) noteWarning(warning string) {
	state := r.app.Status.OperationState
	rec := recordOf(state)
	if !strings.Contains(rec.warnings, warning) {
		rec.warnings = words.Shorten(strings.TrimPrefix(rec.warnings+"; "+warning, "; "), maxMessage)
	}
	rec.store(state)
}

func (r *run) policyConditions() []argo.ApplicationCondition {
	var conditions []argo.ApplicationCondition
	if warnings := recordOf(r.app.Status.OperationState).warnings; warnings != "" {
		conditions = append(conditions, argo.ApplicationCondition{Type: conditionPolicy, Message: warnings})
	}
	if r.st.spared != "" && slices.ContainsFunc(r.view.items, (*plan.Item).Deferred) {
		conditions = append(conditions, argo.ApplicationCondition{Type: conditionPolicy, Message: "Not pruned: " + r.st.spared})
	}
	return conditions
}

// noteDenial records under which policies the gate denied the operation.
func (r *run) noteDenial() {
	state := r.app.Status.OperationState
	rec := recordOf(state)
	rec.deniedUnder = r.policyVersion()
	rec.store(state)
}

func (r *run) policyVersion() string {
	_, version := r.c.plane.Policies(projectName(r.app))
	return cmp.Or(version, "none")
}

// forDecision returns the app as its automatic sync is decided from. A sync that was denied is as good as untried once the policies have changed,
// and a dry run or a partial sync under a pin says nothing of what is due once that is lifted. Neither does one that a restore has voided.
func (r *run) forDecision() *argo.Application {
	state := r.app.Status.OperationState
	rec := recordOf(state)
	redeemed := rec.deniedUnder != "" && !state.Phase.Successful() && rec.deniedUnder != r.policyVersion()
	unpinned := rec.pin != "" && !isFull(state.Operation.Sync) && appliedOutput(state) != short(r.view.desired.Digest)
	cutShort := rec.voided != "" && !catchesUp(state, r.view.desired)
	if !redeemed && !unpinned && !cutShort {
		return r.app
	}
	untried := *r.app
	untried.Status.OperationState = nil
	return &untried
}

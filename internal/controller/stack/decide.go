package stack

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/depend"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/policy"
	"github.com/moorcd/moor/internal/pulumi"
	"github.com/moorcd/moor/internal/words"
	"github.com/moorcd/moor/internal/worker"
)

// A run that has failed and changed nothing is tried again after these.
const firstRetry, lastRetry = 15 * time.Second, 30 * time.Minute

// decide takes the next step for a stack that has no run.
func (r *reconcile) decide(s *subject) error {
	stack := r.stored
	if stack.Spec.Suspend {
		r.show(moor.StackSuspended, argo.SyncStatusCodeUnknown, argo.HealthStatusSuspended, "spec.suspend is set, so no run begins")
		return nil
	}
	seen, err := r.sight(s)
	if err != nil {
		return r.blocked(err)
	}
	r.status.Program = seen.program
	if twin := twinOf(stack, seen.program, r.c.plane.Stacks.List()); twin != nil {
		name := depend.NameFor(manifest.NameOf(stack), manifest.NameOf(twin))
		if stack.DeletionTimestamp != nil && twin.DeletionTimestamp == nil {
			r.announce("ResourcesRetained", "The Stack is deleted, and its resources stay with the Stack "+name, false)
			return r.release()
		}
		return r.blocked(fmt.Errorf("the Stack %s has the same program, backend and stack; only one may", name))
	}
	record, err := r.c.plane.StackRecord(r.ctx, stack)
	if err != nil {
		return err
	}
	status := r.status
	if status.Revision = seen.revision; status.OutputsDigest != record.OutputsDigest && status.Settled != "" {
		status.Settled, status.LastPreview = "", nil
	}
	purpose := purposeOf(stack, status, seen.digest)
	if purpose == moor.ForOutputs {
		return r.publishOutputs(s, seen, record)
	}
	if update := status.LastUpdate; update != nil && update.Purpose == moor.ForDestroy && update.Inputs == seen.digest && status.Settled == seen.digest {
		return r.destroyed(s)
	}
	last := status.LastPreview
	if last != nil && (last.Inputs != seen.digest || last.Purpose != purpose) {
		dropPlan(status)
		last, status.LastPreview = nil, nil
	}
	if why := r.awaits(purpose); why != "" {
		r.showFor(purpose, seen.digest, moor.StackWaiting, why)
		r.again(5 * time.Second)
		return nil
	}
	if last != nil && last.Error != "" {
		if wait := time.Until(last.FinishedAt.Add(worker.Backoff(firstRetry, int(last.Failures)-1, lastRetry))); wait > 0 {
			r.showFor(purpose, seen.digest, moor.StackFailed, r.withFailedUpdate(seen.digest, last.Error))
			r.again(wait)
			return nil
		}
	}
	switch {
	case last == nil || last.Error != "" || record.Job != last.Job:
		return r.begin(s, seen, pulumi.Preview, purpose, nil)
	case purpose == moor.ForDestroy && (record.Changes == nil || !record.Changes.Writes() && len(record.Changes.Refusals) == 0):
		if why := unexplained(stack, status); why != "" {
			return r.blocked(errors.New(why + ". To let the Stack go, set spec.deletionPolicy to Retain"))
		}
		return r.destroyed(s)
	case record.Changes == nil:
		return r.begin(s, seen, pulumi.Init, purpose, nil)
	case !record.Changes.Writes() && len(record.Changes.Refusals) == 0:
		// Something has unsettled the stack since.
		return r.begin(s, seen, pulumi.Preview, purpose, nil)
	}
	return r.weigh(s, seen, purpose, record)
}

func (r *reconcile) withFailedUpdate(inputs, message string) string {
	if failure := failedUpdate(r.status, inputs); failure != "" && failure != message {
		return message + "\nThe last update failed: " + failure
	}
	return message
}

// unexplained says why a destroy that finds nothing to do may not end by itself, or "".
func unexplained(stack *moor.Stack, status *moor.StackStatus) string {
	switch {
	case status.Resources > 0:
		return fmt.Sprintf("the state had %d resources and is missing or empty now, so they may still exist; check the backend", status.Resources)
	case manifest.Marks(stack.Annotations).Protected():
		return isProtected
	}
	return ""
}

const isProtected = "the Stack is protected by its annotation " + manifest.Protect

// twinOf returns another Stack of the project that has the same state and goes first, or nil. One that stays goes before one that is deleted.
func twinOf(stack *moor.Stack, program string, all []*moor.Stack) *moor.Stack {
	folder := func(s *moor.Stack) string {
		dir, _ := pulumi.Clean(s.Spec.Source.Path) // One that is not valid is refused by itself.
		return manifest.NormalizeRepoURL(s.Spec.Source.RepoURL) + " " + dir
	}
	state := func(s *moor.Stack) string {
		where := fmt.Sprintln(s.ProjectName(), s.Spec.Backend, s.Spec.Stack)
		if strings.HasPrefix(s.Spec.Backend, "file:") {
			where += fmt.Sprintln(s.Spec.Runner.Namespace, s.Spec.Runner.Claims)
		}
		return where
	}
	rank := func(s *moor.Stack) string {
		return fmt.Sprint(s.DeletionTimestamp != nil, s.CreationTimestamp.UTC().Format(time.RFC3339), mark(s))
	}
	for _, other := range all {
		sameProgram := folder(other) == folder(stack) || program != "" && other.Status.Program == program
		if other.UID != stack.UID && sameProgram && state(other) == state(stack) && rank(other) < rank(stack) {
			return other
		}
	}
	return nil
}

// awaits says what must happen before the stack is previewed or updated, or "". A heal only puts back what was there.
func (r *reconcile) awaits(purpose moor.StackPurpose) string {
	switch hold := r.c.plane.RestoreHold(); {
	case hold != nil && hold.Pending != "":
		return "held after a restore of etcd: " + hold.Pending
	case purpose == moor.ForDestroy:
		return r.c.apps.AwaitsDependents(depend.StandIn(r.stored))
	case purpose == moor.ForSync:
		return r.c.apps.AwaitFor(r.stored, r.st.wantedSince)
	}
	return ""
}

// questionFor adds to a preview what the stack's past has against applying it unseen.
func questionFor(stack *moor.Stack, status *moor.StackStatus, record *control.StackRecord, inputs string, purpose moor.StackPurpose) question {
	q := question{changes: record.Changes, inputs: inputs, operation: policy.Operation{Type: string(purpose), Automatic: true}}
	doubt := func(holds bool, reason string) {
		if holds {
			q.doubts = append(q.doubts, reason)
		}
	}
	doubt(failedUpdate(status, inputs) != "", "the last update of this program has failed, and is not repeated unasked")
	doubt(status.Restored, "a restore may have brought back an older spec")
	doubt(record.Empty && status.Resources > 0, fmt.Sprintf("the state had %d resources and has none now, so they may be created twice", status.Resources))
	doubt(purpose == moor.ForHeal && !cmp.Or(stack.Spec.Drift, &moor.StackDrift{}).SelfHeal, "the resources have drifted, and spec.drift.selfHeal is not set")
	if purpose == moor.ForDestroy && manifest.Marks(stack.Annotations).Protected() {
		q.objections = []string{isProtected}
	}
	return q
}

// weigh takes a preview that has changes through the gate, and begins its update if that lets it.
func (r *reconcile) weigh(s *subject, seen sighting, purpose moor.StackPurpose, record *control.StackRecord) error {
	v, err := s.judge(r.ctx, questionFor(r.stored, r.status, record, seen.digest, purpose))
	if err != nil {
		return err
	}
	approvedBy, passes, err := r.pass(s, v, seen, purpose, record)
	if !passes || err != nil {
		return err
	}
	if _, err := v.decision.Permit(v.plan.Steps); err != nil {
		return err
	}
	return r.begin(s, seen, pulumi.Apply, purpose, &permitted{record.Changes, v.digest, approvedBy})
}

// pass stores a plan for people to see, and reports whether it may run. If not, the status says why.
func (r *reconcile) pass(s *subject, v *verdict, seen sighting, purpose moor.StackPurpose, record *control.StackRecord) (approvedBy string, passes bool, err error) {
	summary := &moor.StackPlan{Digest: v.digest, Purpose: purpose}
	for _, reason := range v.decision.Approvals[:min(len(v.decision.Approvals), maxReasons)] {
		summary.Reasons = append(summary.Reasons, words.Shorten(reason.String(), maxOutputBytes*4))
	}
	if approval := r.status.Approval.In(r.stored.ProjectName()); approval != nil && approval.Digest == v.digest {
		approvedBy, v.decision = approval.By, v.decision.Consented()
	}
	shown := v.report(Meta(r.stored, seen.revision))
	if summary.Summary = shown.Counts.String(); r.status.Plan != nil && r.status.Plan.Digest != v.digest {
		dropPlan(r.status)
	}
	r.status.Plan = summary
	if !reflect.DeepEqual(pulumi.Pack(shown), pulumi.Pack(record.Plan)) {
		record.Plan = shown
		if err := r.c.plane.SaveStackRecord(r.ctx, r.stored, record); err != nil {
			return "", false, r.blocked(err)
		}
	}
	switch d := v.decision; {
	case len(d.Denied) > 0:
		r.showFor(purpose, seen.digest, moor.StackDenied, "the plan is denied: "+pipeline.Objections(d.Denied))
	case len(d.Approvals) > 0:
		r.showFor(purpose, seen.digest, moor.StackNeedsApproval, r.withFailedUpdate(seen.digest, fmt.Sprintf(
			"waiting for approval: %s. To approve this plan, run: moor stack approve %s --digest %s", pipeline.Objections(d.Approvals), mark(r.stored), v.digest)))
	case d.Closed != "":
		r.showFor(purpose, seen.digest, moor.StackWaiting, d.Closed)
		if change := s.windows().Change(time.Now()); !change.IsZero() {
			r.again(time.Until(change))
		}
	default:
		return approvedBy, true, nil
	}
	return "", false, nil
}

// destroyed ends the deletion of a stack that has no resources left.
func (r *reconcile) destroyed(s *subject) error {
	if err := s.withdrawOutputs(r.ctx); err != nil {
		return r.blocked(err)
	}
	r.announce("ResourcesDestroyed", "The stack has no resources left", false)
	return r.release()
}

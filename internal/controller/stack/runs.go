package stack

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/plan"
	"github.com/moorcd/moor/internal/policy"
	"github.com/moorcd/moor/internal/pulumi"
	"github.com/moorcd/moor/internal/words"
)

const (
	// A Job is looked at after a tenth of its age, within these.
	firstPoll, lastPoll = 500 * time.Millisecond, 10 * time.Second
	// logPatience is how long the log of a Job that has ended may be out of reach, and logTimeout how long one try may take.
	logPatience, logTimeout = 10 * time.Minute, time.Minute
)

// permitted is a preview that the gate lets be applied.
type permitted struct {
	changes            *pulumi.Changes
	digest, approvedBy string
}

// begin starts a run. The status has it first, so that whoever leads next finds its Job, and no two are started.
func (r *reconcile) begin(s *subject, seen sighting, action pulumi.Action, purpose moor.StackPurpose, leave *permitted) error {
	in, err := s.read(r.ctx, seen.revision)
	if err != nil {
		return r.blocked(err)
	} else if in.digest != seen.digest {
		r.st.seen = sighting{}
		return errStale
	}
	leave = cmp.Or(leave, &permitted{})
	parts, err := in.orderFor(&r.stored.Spec, action, purpose, leave.changes).Parts()
	if err != nil {
		return r.blocked(err)
	}
	run := &moor.StackRun{
		Job: jobName(r.stored.Name, action, strings.ToLower(rand.Text()[:8])), Namespace: r.stored.Spec.Runner.Namespace, Action: string(action), Purpose: purpose,
		Revision: in.revision, Inputs: in.digest, Generation: r.stored.Generation,
		Parts: int32(len(parts)), Digest: leave.digest, ApprovedBy: leave.approvedBy, StartedAt: metav1.Now(),
	}
	if last := r.status.LastPreview; last != nil {
		run.Failures = last.Failures
	}
	key := make([]byte, pulumi.KeyBytes)
	rand.Read(key)
	steps, err := runSteps(r.stored, run, parts, key, r.c.runnerImage)
	if err != nil {
		return err
	}
	decision := s.judgeRun(r.ctx, steps)
	if len(decision.Denied) > 0 {
		// The name of the Job would make each status a new one.
		reasons := strings.ReplaceAll(pipeline.Objections(decision.Denied), run.Job, r.stored.Name+"-*")
		r.show(moor.StackDenied, argo.SyncStatusCodeUnknown, argo.HealthStatusDegraded, "its run is denied: "+reasons)
		return nil
	}
	if err := r.confirm(); err != nil {
		return err
	}
	if r.status.Run = run; action == pulumi.Apply && purpose != moor.ForHeal {
		r.status.Settled = ""
	}
	r.showRun("")
	if err := r.save(); err != nil {
		return err
	}
	if action == pulumi.Apply {
		r.announce("UpdateStarted", strings.TrimSuffix(fmt.Sprintf("Job %s applies plan %s, approved by %s", run.Job, run.Digest, run.ApprovedBy), ", approved by "), false)
	}
	r.again(firstPoll)
	created, err := s.send(r.ctx, decision, steps...)
	if err == nil {
		r.status.Run.UID = string(created.Live.UID)
		return nil
	}
	// The Job may be there all the same. The next look tells.
	r.status.Run.Error = words.Shorten(err.Error(), maxMessage)
	return r.ctx.Err()
}

// confirm fails if etcd has been restored since the stack was read.
func (r *reconcile) confirm() error {
	if err := r.c.plane.Confirm(r.ctx, r.began); err != nil {
		return err
	}
	hold := r.c.plane.RestoreHold()
	if restore := restoreOf(r.stored, hold); restore != "" && restore != r.status.Restore || hold != nil && hold.Pending != "" {
		return errors.New("etcd has been restored")
	}
	return nil
}

// judgeRun takes the objects of a run through the gate. Policies are shown the Job. Nobody can approve one, since each is new.
func (s *subject) judgeRun(ctx context.Context, steps []*plan.Step) gate.Decision {
	findings := s.consult(ctx, s.Policies, &plan.Plan{Steps: steps[len(steps)-1:]}, policy.Operation{Type: "run", Automatic: true})
	// What asks for the approval of every plan is answered by that of the stack's.
	findings = slices.DeleteFunc(findings, func(f policy.Finding) bool { return f.Level == policy.Approve && f.Step == nil })
	for i, f := range findings {
		if f.Level == policy.Approve {
			findings[i].Level, findings[i].Message = policy.Deny, f.Message+" (a run cannot be approved)"
		}
	}
	return gate.Check(&plan.Plan{Steps: steps}, pipeline.WithFindings(gate.Rules{Limits: s.Limits(), Sources: []string{s.stack.Spec.Source.RepoURL}}, findings))
}

func (r *reconcile) showRun(remark string) {
	run := r.status.Run
	phase, doing := moor.StackPreviewing, "previews the program"
	switch applies := run.Action == string(pulumi.Apply); {
	case applies && run.Purpose == moor.ForDestroy:
		phase, doing = moor.StackDestroying, "destroys the resources"
	case applies:
		phase, doing = moor.StackUpdating, "applies the plan"
	case run.Action == string(pulumi.Init):
		doing = "creates the stack"
	case run.Purpose == moor.ForHeal:
		doing = "looks for drift"
	}
	message := fmt.Sprintf("Job %s/%s %s%s", run.Namespace, run.Job, doing, remark)
	if phase == moor.StackPreviewing {
		message = r.withFailedUpdate(run.Inputs, message)
	}
	r.showFor(run.Purpose, run.Inputs, phase, message)
}

// follow looks at the run's Job, and takes in its result if it has ended.
func (r *reconcile) follow() error {
	run := r.status.Run
	s, err := r.open(run.Namespace)
	switch {
	case err != nil && r.stored.DeletionTimestamp != nil && r.stored.Spec.DeletionPolicy != moor.DeletionDestroy:
		// Its project may have gone first. The Job ends by itself.
		r.status.Run = nil
		return nil
	case err != nil:
		return r.blocked(fmt.Errorf("its Job %s/%s cannot be followed: %w", run.Namespace, run.Job, err))
	}
	defer s.close()
	job, pods, err := s.jobOf(r.ctx, run)
	switch {
	case err != nil:
		return r.blocked(err)
	case job == nil && run.UID == "":
		return r.end(s, &pulumi.Result{Error: cmp.Or(run.Error, "Moor was stopped before it had created the Job")})
	case job == nil && slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return pod.Status.Phase == corev1.PodRunning }):
		r.showRun("; it is deleted, and its pod is ending the steps that it has begun")
		r.again(2 * firstPoll)
		return nil
	case job == nil:
		return r.end(s, &pulumi.Result{Began: true, Error: fmt.Sprintf("Job %s was deleted before its result was read", run.Job)})
	}
	run.UID, run.Error = string(job.UID), ""
	ended := endOf(job)
	if ended == nil {
		r.watch(s, pods)
		return nil
	}
	result, err := s.resultOf(r.ctx, run, pods)
	if err != nil && !errors.Is(err, pulumi.ErrNoResult) && time.Since(ended.LastTransitionTime.Time) < logPatience {
		r.showRun("; its result cannot be read yet: " + err.Error())
		r.again(lastPoll)
		return r.ctx.Err()
	} else if err != nil {
		result = &pulumi.Result{Began: true, Error: fmt.Sprintf("Job %s has ended, and %v: %s", run.Job, err, cmp.Or(troubleOf(pods), ended.Message, ended.Reason))}
	}
	return r.end(s, result)
}

// watch shows a run that goes on. No newer input ends it, unless it has not begun, as with an image that does not exist.
func (r *reconcile) watch(s *subject, pods []corev1.Pod) {
	run, remark := r.status.Run, ""
	if trouble := troubleOf(pods); trouble != "" {
		remark = "; " + trouble
	} else if len(pods) == 0 && time.Since(run.StartedAt.Time) > time.Minute {
		remark = "; it has no pod, and its Events say why"
	}
	r.showRun(remark)
	r.again(min(max(time.Since(run.StartedAt.Time)/10, firstPoll), lastPoll))
	seen, err := r.sight(s)
	if err == nil {
		r.status.Revision = seen.revision
	}
	if outdated := err != nil || seen.digest != run.Inputs; outdated {
		// What the run finds will not be the last word.
		r.status.Sync, r.status.Health = argo.SyncStatusCodeOutOfSync, argo.HealthStatusProgressing
	}
	stuck := remark != "" && !slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return pod.Status.Phase != corev1.PodPending })
	if stuck && r.stored.Generation != run.Generation {
		r.status.Run, r.status.Leftover = nil, run
	}
}

// end stores a run's result: first in the record, and then in the status, so that a crash between the two only repeats it.
func (r *reconcile) end(s *subject, result *pulumi.Result) error {
	run, before := r.status.Run.DeepCopy(), r.status.DeepCopy()
	record, err := r.c.plane.StackRecord(r.ctx, r.stored)
	if err != nil {
		return err
	}
	settled := noteEnd(r.status, result, time.Now())
	record.Job, record.Changes, record.Empty = "", nil, false
	if run.Action == string(pulumi.Preview) && result.Error == "" {
		record.Job, record.Changes, record.Empty = run.Job, result.Changes, result.Resources == 0
	}
	if record.Changes != nil {
		v, err := s.judge(r.ctx, questionFor(r.stored, r.status, record, run.Inputs, run.Purpose))
		if err != nil {
			return err
		}
		record.Plan = v.report(Meta(r.stored, run.Revision))
	}
	if settled {
		result.Outputs.KeepSecret(record.Outputs)
		if record.OutputsDigest, err = s.digest(r.ctx, "outputs", result.Outputs); err != nil {
			return err
		}
		record.Job, record.Changes, record.Outputs = "", nil, result.Outputs
		r.status.Outputs, r.status.OutputsDigest = shownOutputs(result.Outputs), record.OutputsDigest
	}
	if err := r.c.plane.SaveStackRecord(r.ctx, r.stored, record); errors.Is(err, control.ErrRecordTooLarge) {
		r.status = before
		noteEnd(r.status, &pulumi.Result{Began: true, Error: err.Error()}, time.Now())
	} else if err != nil {
		return err
	}
	if err := r.save(); err != nil {
		return err
	}
	if run.Action == string(pulumi.Apply) && settled {
		r.announce("UpdateSucceeded", "Plan "+run.Digest+" is applied", false)
	} else if run.Action == string(pulumi.Apply) {
		r.announce("UpdateFailed", result.Error, true)
	}
	return nil
}

// tidy deletes what the last run has left. A Job that has failed stays for a while, for its log.
func (r *reconcile) tidy() error {
	run := r.status.Leftover
	if run == nil {
		return nil
	}
	s, err := r.open(run.Namespace)
	if err == nil {
		defer s.close()
		if err = s.discard(r.ctx, secrets, run.Namespace, partNames(run)...); err == nil && run.Error == "" {
			err = s.discard(r.ctx, jobs, run.Namespace, run.Job)
		}
	}
	if err != nil && r.ctx.Err() == nil && (r.st.failures > 2 || s == nil || errors.As(err, &denial{})) {
		r.announce("NotCleanedUp", fmt.Sprintf("Job %s/%s and its Secrets are left: %v", run.Namespace, run.Job, err), true)
	} else if err != nil {
		return err
	}
	r.status.Leftover = nil
	return nil
}

package canary

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/health"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

// restartMark, on the real pod template, names the run for whose configuration the pods were replaced.
const restartMark = "moorcd.io/restarted-for"

const whilePromoting = ", while the change was going to the real Deployment"

// Scene is all that a run goes by at one moment.
type Scene struct {
	// App is the app's name in a command.
	App string
	// Release is what the run tries. It is nil if the sync has not been planned just now.
	Release *Release
	// Unwanted, if set, is why no sync wants the run any longer.
	Unwanted string
	// Awaited says that the sync has passed the gate and waits for the run. Only then does that take a step.
	Awaited bool
	// Closed says that nothing may be written for the app. Traffic can still be taken away.
	Closed bool
	// Items are the app's, and Pods the canary's.
	Items []*plan.Item
	Pods  []*manifest.Live
	// Blind, if set, is why the pods are not known. The run can then only be taken away.
	Blind error
	Order *moor.CanaryOrder
	// Passed is for how long the run has been watched since it was last stored.
	Passed time.Duration
	Now    time.Time
}

// Move is what is to be done for a run, once it is stored.
type Move struct {
	// Pieces are to be written, and Steps to be run. Both must pass the policies.
	Pieces []Piece
	Steps  []*plan.Step
	// Withdrawals only take away what the run has added.
	Withdrawals []*plan.Step
	// Measure is a check whose result goes to Record.
	Measure *Check
	// Ticking says that time counts for the run from now on. Due, if set, is when that has an effect.
	Ticking bool
	Due     time.Duration
}

// Start returns a new run of a release. services are all that the Deployment's namespace has.
func (r *Release) Start(id string, revisions []string, services []*manifest.Live, now time.Time) moor.CanaryRun {
	deployment := r.Deployment.Desired.Body()
	// Outside the Deployment's own selector, idle pods count for no autoscaler or disruption budget.
	selectors := []map[string]string{stringMap(deployment, "spec", "selector", "matchLabels")}
	for _, service := range services {
		selectors = append(selectors, serviceSelector(service.Body()))
	}
	for _, item := range r.items {
		if item.GroupKind() == serviceKind && item.Managed() && item.Namespace == r.Deployment.Namespace {
			selectors = append(selectors, serviceSelector(item.Desired.Body()))
		}
	}
	run := moor.CanaryRun{
		ID: id, Name: r.Object.Name, Namespace: r.Object.Namespace, Deployment: r.Deployment.Name, Service: r.service(),
		Subject: r.subject, Layout: r.layout, Revisions: revisions, StartedAt: metav1.NewTime(now.Truncate(time.Second)),
		Phase: moor.CanaryRunning, Message: "starting", Waiting: true, Isolating: isolating(podLabels(deployment), selectors),
	}
	r.align(&run)
	return run
}

// align gives a run the steps that Git has now. If one that has begun is edited, the run goes on from that one.
func (r *Release) align(run *moor.CanaryRun) {
	steps, same := r.definition.steps, 0
	for same < min(len(steps), len(run.Steps)) && steps[same].blank.Digest == run.Steps[same].Digest {
		same++
	}
	if run.DrainMillis = r.definition.drain.Milliseconds(); same == len(steps) && same == len(run.Steps) {
		return
	}
	if run.Steps = run.Steps[:same]; same <= int(run.Step) {
		run.Step, run.ElapsedMillis = int32(same), 0
	}
	for _, s := range steps[same:] {
		run.Steps = append(run.Steps, s.blank)
	}
}

// Earned reports whether a run has no step left, and waits to be promoted.
func Earned(run *moor.CanaryRun) bool {
	return run.Phase == moor.CanaryRunning && int(run.Step) >= len(run.Steps)
}

// Paused reports whether a run waits for a person to promote it.
func Paused(run *moor.CanaryRun) bool {
	return run.Phase == moor.CanaryRunning && !Earned(run) && !run.Waiting && run.Steps[run.Step].Kind == moor.CanaryApproval
}

// Promote lets the sync apply the real change.
func (r *Release) Promote(run *moor.CanaryRun) {
	run.Restart = !r.newTemplate && r.pending
	enter(run, moor.CanaryPromoting, "applying the change to the real Deployment")
}

// Abort ends a run for a fault of what it tries.
func Abort(run *moor.CanaryRun, reason string) {
	if run.Phase == moor.CanaryRunning && !Earned(run) {
		run.Steps[run.Step].Outcome = moor.CanaryFailed
	}
	run.Rejected = true
	abandon(run, reason)
}

func abandon(run *moor.CanaryRun, reason string) {
	run.Reason = reason
	enter(run, moor.CanaryAborting, "taking the traffic away")
}

func enter(run *moor.CanaryRun, phase moor.CanaryPhase, message string) {
	run.Phase, run.Message, run.ElapsedMillis, run.Waiting, run.WaitedMillis = phase, message, 0, true, 0
}

// turn is one call of Next.
type turn struct {
	Scene
	run  *moor.CanaryRun
	pods census
	// own are the run's temporary objects, and stable is the real Deployment, or nil.
	own    []*plan.Item
	stable *plan.Item
}

// Next takes a run that has not ended as far as it can go without a request, and returns the requests that are due.
func Next(run *moor.CanaryRun, s Scene) Move {
	t := &turn{Scene: s, run: run, pods: countPods(s.Pods), own: Objects(run, s.Items)}
	if t.stable = find(s.Items, keyOf(deploymentKind, run.Namespace, run.Deployment)); t.stable != nil && t.stable.Live == nil {
		t.stable = nil
	}
	if run.Waiting {
		run.WaitedMillis += s.Passed.Milliseconds()
	} else {
		run.ElapsedMillis += s.Passed.Milliseconds()
	}
	t.count()
	obey(run, s.Order)
	switch {
	case run.Phase != moor.CanaryRunning && run.Phase != moor.CanaryPromoting:
	case s.Unwanted != "" && run.Phase == moor.CanaryPromoting:
		abandon(run, s.Unwanted+whilePromoting)
	case s.Unwanted != "":
		abandon(run, s.Unwanted)
	case t.pods.fault != "" && run.Phase == moor.CanaryPromoting:
		Abort(run, t.pods.fault+whilePromoting)
	case t.pods.fault != "":
		Abort(run, t.pods.fault)
	}
	for _, phase := range []struct {
		is   moor.CanaryPhase
		next func() Move
	}{{moor.CanaryRunning, t.running}, {moor.CanaryPromoting, t.promoting}} {
		if run.Phase == phase.is {
			if move := phase.next(); run.Phase == phase.is {
				return move
			}
		}
	}
	return t.withdraw()
}

// Objects returns the temporary objects of a run's Canary.
func Objects(run *moor.CanaryRun, items []*plan.Item) []*plan.Item {
	return slices.DeleteFunc(slices.Clone(items), func(item *plan.Item) bool {
		return !item.Temporary() || item.Live.Marks[manifest.Temporary] != owner(run)
	})
}

func (t *turn) count() {
	run := t.run
	if t.Blind != nil {
		return
	}
	if run.ReadyPods, run.StablePods = t.pods.ready, 0; t.stable != nil {
		run.StablePods = int32(number(t.stable.Live.Body(), 0, "status", "readyReplicas"))
	}
	if run.Route == "" {
		run.Share = percent(int64(t.pods.serving), int64(run.StablePods))
	}
}

func (t *turn) running() Move {
	run, r := t.run, t.Release
	if r == nil || !t.Awaited || t.Closed {
		return Move{}
	}
	if t.Blind != nil {
		run.Message, run.Waiting = "waiting for its pods to be listed: "+t.Blind.Error(), true
		return Move{}
	}
	if r.align(run); t.stable == nil {
		// As at a first install, there is nothing left to keep safe.
		skipAll(run, "")
	}
	for !Earned(run) {
		s := r.stage(run, number(t.stable.Live.Body(), 1, "spec", "replicas"))
		run.Weight = s.weight
		move, awaited := t.prepare(s)
		if limit := r.definition.timeout; awaited != "" && run.WaitedMillis >= limit.Milliseconds() {
			Abort(run, fmt.Sprintf("after %s it was still %s", words(limit), awaited))
		}
		if run.Phase != moor.CanaryRunning {
			return Move{}
		}
		if run.Waiting = awaited != ""; run.Waiting {
			run.Message, move.Ticking = awaited, true
			return move
		}
		at := run.Step
		if run.WaitedMillis, move = 0, t.step(s); run.Step == at {
			move.Withdrawals = t.leftBehind(s)
			return move
		}
	}
	run.Message, run.Waiting = "all steps are done", false
	return Move{}
}

// prepare returns what brings the canary to a stage, and what is waited for. That is "" once it is there.
func (t *turn) prepare(s stage) (move Move, awaited string) {
	var gateway route
	if d := s.definition; d.Route != nil && (s.weight > 0 || t.run.Route != "") {
		item := find(t.Items, d.Route.Key)
		if item == nil || item.Live == nil || !sendsTo(item.Live.Body(), d.Service.Key) && item.Weighted == nil {
			return move, fmt.Sprintf("waiting for %s to send to %s", d.Route.Key, d.Service.Key)
		}
		// Pods are there before their traffic comes, and until it has gone.
		if gateway = routeOf(item, t.Items, d.Service.Name); t.run.Share > s.weight {
			if move, awaited = t.divide(gateway, s.weight); awaited != "" {
				return move, awaited
			}
		}
	}
	for _, piece := range s.pieces() {
		if have := find(t.own, piece.Key); have != nil && have.Live.Deleting {
			return Move{}, "waiting for the deletion of the old " + piece.String()
		} else if have == nil || have.Live.Marks[editionMark] != piece.edition {
			move.Pieces = append(move.Pieces, piece)
		}
	}
	awaited = "waiting for the canary's pods to be ready"
	if len(move.Pieces) > 0 {
		return move, awaited
	}
	deployment := find(t.own, s.deployment())
	body := deployment.Live.Body()
	if number(body, 1, "spec", "replicas") != s.replicas {
		return t.adjust(plan.Adjustment(deployment, map[string]any{"spec": map[string]any{"replicas": s.replicas}})), awaited
	}
	if health.Of(body).Code != argo.HealthStatusHealthy || int64(t.pods.ready) < s.replicas {
		return move, strings.TrimSuffix(awaited+": "+cmp.Or(manifest.TextAt(condition(body, "ReplicaFailure"), "message"), t.pods.delay), ": ")
	}
	if gateway.item == nil {
		return move, ""
	}
	return t.divide(gateway, s.weight)
}

func (t *turn) divide(r route, weight int32) (move Move, awaited string) {
	t.run.Route = r.item.Name
	if patch := r.patch(weight); patch != nil {
		return t.adjust(plan.Adjustment(r.item, patch)), "setting the weights of " + r.item.String()
	}
	if awaited = r.unaccepted(true); awaited == "" {
		t.run.Share = weight
	}
	return move, awaited
}

func (t *turn) adjust(step *plan.Step, err error) Move {
	if err != nil {
		Abort(t.run, err.Error())
		return Move{}
	}
	return Move{Steps: []*plan.Step{step}}
}

// leftBehind returns the withdrawal of what earlier stages had and this one has not.
func (t *turn) leftBehind(s stage) []*plan.Step {
	wanted := s.pieces()
	if job, has := s.job(); has {
		wanted = append(wanted, job)
	}
	return removal(slices.DeleteFunc(slices.Clone(t.own), func(item *plan.Item) bool {
		return slices.ContainsFunc(wanted, func(piece Piece) bool { return piece.Key == item.Key })
	}))
}

func (t *turn) promoting() Move {
	run, r := t.run, t.Release
	if r == nil || r.pending || t.stable == nil || t.Closed {
		return Move{}
	}
	body := t.stable.Live.Body()
	if run.Restart && manifest.TextAt(body, "spec", "template", "metadata", "annotations", restartMark) != run.ID {
		run.Message = "replacing the real pods, so that they get the new configuration"
		return t.adjust(plan.ActionPatch(t.stable, fmt.Appendf(nil, `{"spec": {"template": {"metadata": {"annotations": {%q: %q}}}}}`, restartMark, run.ID)))
	}
	switch status := health.Of(body); status.Code {
	case argo.HealthStatusDegraded:
		Abort(run, "it passed, but the real Deployment is Degraded with the change: "+status.Message)
	case argo.HealthStatusHealthy:
		enter(run, moor.CanaryDraining, "taking the traffic away")
	default:
		run.Message = "waiting for the real Deployment to be healthy"
	}
	return Move{}
}

// Describe says in one line where a run is.
func Describe(run *moor.CanaryRun) string {
	switch name := "canary " + run.Name; {
	case run.Phase == moor.CanaryPromoted:
		return name + " was promoted"
	case run.Phase == moor.CanaryAborted:
		return name + " was aborted: " + run.Reason
	case run.Phase == moor.CanaryAborting:
		return fmt.Sprintf("%s is being aborted, and is %s. The reason: %s", name, run.Message, run.Reason)
	case run.Phase != moor.CanaryRunning:
		return name + " has passed, and is " + run.Message
	case Earned(run):
		return name + " has passed, and waits for the rest of its wave"
	default:
		return fmt.Sprintf("%s, step %d of %d, at %d%% of the traffic: %s", name, run.Step+1, len(run.Steps), run.Share, run.Message)
	}
}

package application

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/live"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
	"github.com/moorcd/moor/internal/source/git"
	"github.com/moorcd/moor/internal/worker"
)

const (
	// fetchGrace is how long a repository may fail routine polls before the app says so.
	fetchGrace = 3 * time.Minute
	// sweepPatience is how long a new app's first comparison waits to learn what it tracks already.
	sweepPatience = 3 * time.Second
	// unservedRetry is how often an idle app looks for a kind that the cluster lacks.
	unservedRetry = 5 * time.Second
	// healthRecheck is how often a health check that reads the clock is run again.
	healthRecheck = 30 * time.Second
)

// view is an app's spec, rendered and compared.
type view struct {
	desired *pipeline.Desired
	// items are nil if the cluster could not be seen. Without desired they are just what the app tracks.
	items []*plan.Item
	// err is why the app's sync status is unknown; fault is the part of it that lies with the spec or the source.
	err, fault error
	// stale says that desired is the last known state of a repository that does not answer.
	stale bool
	// attached says that the app is known as a user of its cluster.
	attached bool
	// outage is what kept a sweep from being made. Without one the app may not know all its objects, even if the cluster is back by now.
	outage error
	// loose is what may be orphaned in the app's namespace, if it was surveyed.
	loose    []live.Loose
	surveyed bool
}

// current reports whether the view may be acted on.
func (v *view) current() bool { return v.err == nil && !v.stale }

// look renders the app's spec and compares it with the cluster.
func (r *run) look(hard bool) {
	v := &r.view
	if v.fault = r.invalid; v.fault == nil {
		r.attach()
		v.fault = checkSpec(r.pass.Subject)
	}
	if v.fault == nil {
		before := r.st.memo.Latest()
		// What is cached may be the very values that are to be replaced.
		rotate := r.rotating() && r.st.renewed != r.additions.Rotation
		if v.desired, v.fault = r.desired(pipeline.Ask{Fresh: hard || rotate}); rotate && v.fault == nil {
			r.st.renewed = r.additions.Rotation
		}
		if r.weighFetch(before); v.desired != nil {
			if v.fault = r.pass.CheckScope(v.desired.Output); v.fault != nil {
				v.desired = nil
			}
		}
		if v.desired != nil && before != nil && before.Digest != v.desired.Digest {
			r.c.wakeContenders(manifest.NameOf(r.app))
		}
	}
	if r.pass != nil {
		r.takeSweep(r.stored.Status.ReconciledAt == nil)
	}
	if r.compare(); r.pass != nil {
		r.survey()
	}
	if v.current() || errors.As(v.err, &pipeline.SpecError{}) {
		r.st.blind, r.st.retryAt = 0, time.Time{}
		return
	}
	if !r.st.retryAt.After(time.Now()) {
		r.st.retryAt = time.Now().Add(worker.Backoff(2*time.Second, r.st.blind, time.Minute))
		r.st.blind++
	}
	r.again(time.Until(r.st.retryAt))
}

// desired renders, and looks for the kinds again if the cluster seems to lack one.
func (r *run) desired(ask pipeline.Ask) (*pipeline.Desired, error) {
	desired, err := r.pass.Desired(r.ctx, ask)
	if err != nil && !errors.As(err, &pipeline.FetchError{}) {
		// A lookup that was cut off comes back as the tool's own error.
		return nil, r.explain(err)
	}
	if err != nil || !desired.Unserved || r.pass.Destination.Cluster.Reachable() != nil {
		return desired, err
	}
	age := 50 * time.Millisecond
	if !running(r.app) && desired.Digest == r.st.unserved {
		age = unservedRetry / 2
	}
	r.st.unserved = desired.Digest
	r.pass.Rediscover(age)
	ask.Fresh = false
	if desired, err = r.pass.Desired(r.ctx, ask); err == nil && desired.Unserved {
		r.again(unservedRetry)
	}
	return desired, err
}

// weighFetch hides for a while the failure of a poll that nobody asked for.
func (r *run) weighFetch(last *pipeline.Desired) {
	v := &r.view
	if !errors.As(v.fault, &pipeline.FetchError{}) {
		if r.pass.FetchedSince.After(r.st.fetched) {
			r.st.fetched = r.pass.FetchedSince
		}
		r.st.failingSince = time.Time{}
		return
	}
	if r.st.failingSince.IsZero() {
		r.st.failingSince = time.Now()
	}
	asked, _, _ := r.st.wishes()
	// A deleted branch or an unsigned commit is an answer, and will not pass by itself. Nor will a login that was overwritten.
	answered := errors.Is(v.fault, git.ErrRevision) || errors.Is(v.fault, git.ErrUntrusted) || r.attempt.Blame() != ""
	if last != nil && !answered && !asked.After(r.st.fetched) && time.Since(r.st.failingSince) < fetchGrace &&
		r.stored.Status.Sync.Status != argo.SyncStatusCodeUnknown && manifest.EqualJSON(last.Sources, r.app.Spec.AllSources()) {
		v.desired, v.fault, v.stale = last, nil, true
	}
}

// takeSweep learns of which other kinds the app tracks objects. Unless it must
// wait, it comes back when the sweep is there. It reports whether that is done,
// or follow will say why it cannot be.
func (r *run) takeSweep(wait bool) bool {
	r.attach()
	_, _, since := r.st.wishes()
	if since.IsZero() {
		return true
	}
	patience := time.Duration(0)
	if wait {
		patience = max(time.Until(since.Add(sweepPatience)), sweepPatience/10)
	}
	ctx, cancel := context.WithTimeout(r.ctx, patience)
	defer cancel()
	sweep, err := r.pass.Sweep(ctx, since)
	if err != nil {
		if r.view.outage = r.pass.Destination.Cluster.Reachable(); r.view.outage != nil {
			return true
		}
		if ctx.Err() == nil {
			r.st.setSweepSince(time.Now())
		}
		r.again(time.Second)
		return false
	}
	r.st.swept = append(r.st.swept, sweep.Kinds(r.pass.Instance)...)
	r.st.setSweepSince(time.Time{})
	return true
}

// follow watches all that the app renders or may still track.
func (r *run) follow() error {
	if r.attach(); r.view.outage != nil {
		return r.view.outage
	}
	f := pipeline.Following{Kinds: slices.Concat(recordedKinds(&r.app.Status), r.st.swept, r.canaryKinds()), Namespace: r.pass.SyncOptions().On("CreateNamespace")}
	for _, desired := range []*pipeline.Desired{r.view.desired, r.pinned} {
		if desired != nil {
			f.Outputs = append(f.Outputs, desired.Output)
		}
	}
	if running(r.app) {
		if sync := r.app.Status.OperationState.Operation.Sync; sync != nil {
			f.Namespace = f.Namespace || manifest.Options(sync.SyncOptions).On("CreateNamespace")
		}
		if r.pinned != nil {
			if err := r.pass.CheckScope(r.pinned.Output); err != nil {
				return err
			}
		} else if r.st.pinned != nil {
			// Or the operation's watches would stop and start at each reconcile.
			f.Outputs = append(f.Outputs, r.st.pinned)
		}
	}
	return r.pass.Follow(r.ctx, f)
}

func (r *run) policyOptions() plan.Options {
	return plan.Options{Sync: r.pass.SyncOptions(), Tracking: r.pass.Settings.Tracking, AwaitConditions: isTrue(r.app.Annotations[awaitConditions])}
}

func (r *run) comparison(desired *pipeline.Desired, options plan.Options) pipeline.Comparison {
	c := pipeline.Comparison{Options: options}
	if desired != nil {
		c.Desired, c.Changed = desired, r.changedSinceSync(desired)
		c.KeepGenerated = !r.rotating() && (r.additions.KeepGenerated || r.renderedAgain(desired))
	}
	if state := r.app.Status.OperationState; state != nil && state.SyncResult != nil {
		c.NamespaceBefore = state.SyncResult.ManagedNamespaceMetadata
	}
	return c
}

// changedSinceSync reports whether the last full sync, by Moor or by Argo CD, was of something else than desired.
func (r *run) changedSinceSync(desired *pipeline.Desired) bool {
	if applied := appliedOutput(r.app.Status.OperationState); applied != "" {
		return applied != short(desired.Digest)
	}
	history := r.stored.Status.History
	if len(history) == 0 || foundDeployed(&r.stored.Status, desired) {
		return false
	}
	// The commits since may all be for other apps.
	if r.st.newsAsked != desired.Digest {
		older, err := r.renderLast(history)
		r.st.newsAsked, r.st.news = desired.Digest, err == nil && older.Digest != desired.Digest
	}
	return r.st.news
}

// renderLast renders the commits of the last entry of a history, which is not empty.
func (r *run) renderLast(history argo.RevisionHistories) (*pipeline.Desired, error) {
	return r.pass.Desired(r.ctx, pipeline.Ask{Revisions: pipeline.RevisionsOf(history[len(history)-1])})
}

// renderedAgain reports whether desired has the very inputs of what was last
// applied, and other output. A restart loses the render, and must rotate no password.
func (r *run) renderedAgain(desired *pipeline.Desired) bool {
	applied, history := carried(r.app.Status.OperationState), r.app.Status.History
	switch {
	case applied.baseline == short(desired.Digest) || !desired.UsesHelm:
		return false
	case applied.baseline == "":
		// The answer lasts as long as the output, and so through commits for other apps.
		if foundDeployed(&r.stored.Status, desired) {
			r.st.again, r.st.againAsked = true, short(desired.Digest)
		}
		return r.st.again && r.st.againAsked == short(desired.Digest)
	case applied.baselineInputs == inputsDigest(r.app, desired):
		return true
	case len(history) == 0:
		return false
	}
	// Other commits may have come since. If they touched nothing that the render read, the older one gives the same result.
	if question := applied.baseline + short(desired.Digest); r.st.againAsked != question {
		older, err := r.renderLast(history)
		r.st.againAsked = question
		r.st.again = err == nil && older.Digest == desired.Digest && applied.baselineInputs == inputsDigest(r.app, older)
	}
	return r.st.again
}

// foundDeployed reports whether a status says that the cluster holds the sources and commits of
// desired. It is all that Argo CD leaves behind, and taking over from it must rotate no password either.
func foundDeployed(status *argo.ApplicationStatus, desired *pipeline.Desired) bool {
	is := func(deployed argo.RevisionHistory) bool {
		sources := deployed.Sources
		if len(sources) == 0 {
			sources = argo.ApplicationSources{deployed.Source}
		}
		return slices.Equal(pipeline.RevisionsOf(deployed), desired.Revisions) && manifest.EqualJSON(sources, desired.Sources)
	}
	sync := status.Sync
	compared := argo.RevisionHistory{Revision: sync.Revision, Revisions: sync.Revisions, Source: sync.ComparedTo.Source, Sources: sync.ComparedTo.Sources}
	return sync.Status == argo.SyncStatusCodeSynced && is(compared) || len(status.History) > 0 && is(status.History[len(status.History)-1])
}

// rotating reports whether someone has asked for new generated values, and not got them yet.
func (r *run) rotating() bool {
	return r.additions.Rotation != "" && r.additions.Rotation != carried(r.app.Status.OperationState).rotated
}

// compare brings the view's items up to date.
func (r *run) compare() {
	v := &r.view
	v.items, v.err = nil, v.fault
	if r.pass == nil {
		r.c.destinations.forget(r.c.instance(r.app))
		r.triedCluster(false, r.invalid)
		return
	}
	see := func() (err error) {
		if err = r.follow(); err == nil {
			v.items, err = r.pass.Compare(r.ctx, r.comparison(v.desired, r.policyOptions()))
		}
		return err
	}
	err := see()
	if apierrors.IsNotFound(err) {
		// A CRD has gone, and its objects with it.
		r.pass.Rediscover(100 * time.Millisecond)
		err = see()
	}
	err = r.explain(err)
	switch r.triedCluster(len(v.items) > 0, err); {
	case err != nil:
		v.items, v.err = nil, cmp.Or(v.fault, err)
	case v.items == nil:
		v.items = []*plan.Item{}
	}
	if slices.ContainsFunc(v.items, func(item *plan.Item) bool { return item.Verdict.Refusal != nil && !item.Verdict.Refusal.Final }) {
		r.again(pipeline.RefusedFor + time.Second)
	}
	if slices.ContainsFunc(v.items, func(item *plan.Item) bool { return item.HealthExpires }) {
		r.again(healthRecheck)
	}
	r.c.mu.Lock()
	defer r.c.mu.Unlock()
	if delete(r.c.contenders, manifest.NameOf(r.app)); slices.ContainsFunc(v.items, func(item *plan.Item) bool { return item.Holder != "" }) {
		r.c.contenders[manifest.NameOf(r.app)] = true
	}
}

// report writes the view into the app's status.
func (r *run) report() {
	v, status, spec, now := &r.view, &r.app.Status, &r.app.Spec, time.Now()
	status.Sync = argo.SyncStatus{Status: argo.SyncStatusCodeUnknown, ComparedTo: ComparedTo(spec)}
	status.ControllerNamespace, status.ResourceHealthSource = r.c.plane.Namespace, argo.ResourceHealthLocationInline
	conditions := r.conditions()
	if r.pass != nil {
		conditions = slices.Concat(conditions, unusedAccounts(r.pass.Subject), r.orphanWarning())
	}
	if d := v.desired; d != nil {
		status.SourceType, status.SourceTypes = "", nil
		if spec.HasMultipleSources() {
			status.Sync.Revisions, status.SourceTypes = d.Revisions, d.Tools
		} else {
			status.Sync.Revision, status.SourceType = d.Revisions[0], d.Tools[0]
		}
		conditions = append(conditions, d.Warnings...)
	}
	health := argo.HealthStatusUnknown
	if v.err == nil {
		status.Resources, status.Sync.Status = describe(v.items, r.policyOptions())
		conditions = append(conditions, objectWarnings(v.items, r.pass.Instance)...)
	} else {
		kind := argo.ApplicationConditionComparisonError
		if errors.As(v.err, &pipeline.SpecError{}) {
			kind = argo.ApplicationConditionInvalidSpecError
		}
		status.Resources = unknown(status.Resources, v.items)
		conditions = append(conditions, argo.ApplicationCondition{Type: kind, Message: r.attempt.Explain(v.err).Error()})
	}
	// An app that cannot be rendered and has nothing in the cluster is not healthy, only empty.
	if v.err == nil || slices.ContainsFunc(v.items, (*plan.Item).Extra) {
		health, status.Summary = appHealth(v.items, r.self()), r.pass.Summary(v.items)
	}
	if before := r.stored.Status.Health; before.Status == health {
		status.Health = before
	} else {
		status.Health = argo.AppHealthStatus{Status: health, LastTransitionTime: stampOf(now)}
	}
	for _, notice := range []*argo.ApplicationCondition{r.notice, r.warning} {
		if notice != nil {
			conditions = append(conditions, *notice)
		}
	}
	status.Conditions = stamp(conditions, r.stored.Status.Conditions, now)
}

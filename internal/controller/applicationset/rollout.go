package applicationset

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/control"
)

// rolloutUser is the initiator of a rollout's operations, as in Argo CD.
const rolloutUser = "applicationset-controller"

const defaultRetries = 5

// member is an app that a set generates or owns.
type member struct {
	name string
	// generated is nil for an app that is no longer generated, and live for one that the set does not own yet.
	generated, live *argo.Application
	// behind says that live is not what the template asks for.
	behind bool
	// barred, if set, is why the set may not sync the app, such as "is paused".
	barred string
	// needs are the set's apps that it depends on.
	needs []string
}

// rollout is where a RollingSync stands, and what it does next.
type rollout struct {
	// entries are the set's status.applicationStatus, which is all that a rollout must remember.
	entries []argo.ApplicationSetApplicationStatus
	// step is the first whose apps have not all been rolled out, or 0; obstacle is what keeps it so, if waiting will not help.
	step     int
	obstacle string
	// syncs give an operation to each app that is to sync now, and stops take it from those that must end an older one first.
	syncs, stops []Update
	// refresh are the apps that must be compared afresh first. Once they have been asked to, vouched is the next call's.
	refresh []*argo.Application
	vouched [32]byte
	// soon asks for another look in a second.
	soon bool
}

// standing is a member with its step and entry.
type standing struct {
	member
	step  int
	entry *argo.ApplicationSetApplicationStatus
	// awaits is a dependency that is not done, if there is one. A sync would take a place in the step, only to wait for it.
	awaits *standing
}

// roll moves each app's entry on, and picks the apps to sync.
//
// An app says Healthy until it hears of a commit, and a later step's app may hear first. So before
// any step but the first syncs, its apps and all earlier ones are compared afresh until their
// revisions stand still, and the operations name those very revisions.
func roll(s steps, members []member, before []argo.ApplicationSetApplicationStatus, vouched [32]byte, now time.Time) rollout {
	known := make(map[string]argo.ApplicationSetApplicationStatus, len(before))
	for _, entry := range before {
		known[entry.Application] = entry
	}
	r := rollout{vouched: vouched}
	var all []standing
	open := 0
	for _, m := range members {
		a := standing{member: m, step: noStep}
		if m.generated != nil {
			a.step = s.of(m.generated.Labels)
		}
		if m.live != nil {
			a.entry = new(advance(known[m.name], m, now))
			a.entry.Step = strconv.Itoa(a.step)
		}
		if all = append(all, a); a.step != noStep && !a.done() && (open == 0 || a.step < open) {
			open = a.step
		}
	}
	link(all)
	if open > 0 {
		r.start(s, open, slices.DeleteFunc(slices.Clone(all), func(a standing) bool { return a.step == noStep || a.step > open }), now)
	}
	for _, a := range all {
		if a.entry != nil {
			r.entries = append(r.entries, *a.entry)
		}
		if a.step != noStep && (a.entry == nil || a.entry.Status != argo.ProgressiveSyncHealthy) && (r.step == 0 || a.step < r.step) {
			r.step = a.step
		}
	}
	return r
}

// link finds what each app awaits. The apps are in the order of their names.
func link(all []standing) {
	for i := range all {
		for _, name := range all[i].needs {
			j, found := slices.BinarySearchFunc(all, name, func(a standing, name string) int { return cmp.Compare(a.name, name) })
			if found && !all[j].done() {
				all[i].awaits = &all[j]
				break
			}
		}
	}
}

// start picks the apps of a step that may begin. reached are the apps of that step and the earlier ones.
func (r *rollout) start(s steps, step int, reached []standing, now time.Time) {
	var ready []standing
	size, busy := 0, 0
	for _, a := range reached {
		if a.step != step {
			continue
		}
		size++
		r.obstacle = cmp.Or(r.obstacle, a.obstacle())
		switch {
		case a.entry == nil || a.entry.Status == argo.ProgressiveSyncHealthy:
		case a.entry.Status == argo.ProgressiveSyncWaiting && outdated(a.live) && a.barred == "" && a.current():
			// It has a place in the step already.
			ready = slices.Insert(ready, 0, a)
		case a.entry.Status != argo.ProgressiveSyncWaiting || operating(a.live):
			busy++
		case a.barred != "" || !a.current() || a.awaits != nil:
		case a.live.Status.OperationState != nil && !a.live.Status.OperationState.StartedAt.Before(stampOf(now)):
			// Times have whole seconds, and that operation must not pass for the new one.
			r.soon = true
		default:
			ready = append(ready, a)
		}
	}
	limit := s.limit(step, size)
	if limit == 0 {
		r.obstacle = "its maxUpdate is 0, so its apps are synced by hand"
	}
	if ready = ready[:max(0, min(len(ready), limit-busy))]; len(ready) == 0 || size == len(reached) {
		r.sync(ready, now)
		return
	}
	if seen := fingerprint(reached); seen == r.vouched {
		r.sync(ready, now)
	} else {
		r.vouched = seen
		for _, a := range reached {
			if a.live != nil {
				r.refresh = append(r.refresh, a.live)
			}
		}
	}
}

func (r *rollout) sync(apps []standing, now time.Time) {
	for _, a := range apps {
		next := *a.live
		if next.Operation = nil; outdated(a.live) {
			r.stops = append(r.stops, Update{a.live, &next})
			continue
		}
		move(a.entry, argo.ProgressiveSyncPending, "The rollout has asked for a sync", now)
		next.Operation = operationFor(a.member, a.step)
		r.syncs = append(r.syncs, Update{a.live, &next})
	}
}

// fingerprint identifies what some apps are to be, and the revisions that they last saw.
func fingerprint(apps []standing) [32]byte {
	sum := sha256.New()
	for _, a := range apps {
		if a.live != nil {
			// What was decoded from JSON encodes again.
			_ = json.NewEncoder(sum).Encode([]any{a.live.UID, a.generated.Annotations, a.live.Spec, revisionsOf(a.live)})
		}
	}
	return [32]byte(sum.Sum(nil))
}

func operationFor(m member, step int) *argo.Operation {
	operation := &argo.Operation{
		InitiatedBy: argo.OperationInitiator{Username: rolloutUser, Automated: true},
		Info:        []*argo.Info{{Name: "Reason", Value: fmt.Sprintf("Step %d of the RollingSync of ApplicationSet %s", step, setOf(m.live).Name)}},
		Sync:        &argo.SyncOperation{}, Retry: argo.RetryStrategy{Limit: defaultRetries},
	}
	sync, spec := operation.Sync, &m.live.Spec
	if spec.HasMultipleSources() {
		sync.Sources, sync.Revisions = spec.Sources, m.live.Status.Sync.Revisions
	} else {
		sync.Source, sync.Revision = spec.Source, m.live.Status.Sync.Revision
	}
	if policy := spec.SyncPolicy; policy != nil {
		if sync.SyncOptions = policy.SyncOptions; policy.Retry != nil {
			operation.Retry = *policy.Retry
			// A retry at the newest commit would overtake the earlier steps.
			operation.Retry.Refresh = policy.Retry.Refresh && step == 1
		}
	}
	if policy := m.generated.Spec.SyncPolicy; policy != nil && policy.Automated != nil {
		automated := policy.Automated
		sync.Prune = automated.Prune != nil && *automated.Prune && (automated.Enabled == nil || *automated.Enabled)
	}
	return operation
}

// advance returns an app's entry as its status now warrants.
func advance(entry argo.ApplicationSetApplicationStatus, m member, now time.Time) argo.ApplicationSetApplicationStatus {
	status, revisions := &m.live.Status, revisionsOf(m.live)
	was := entry
	switch {
	case entry.Application == "":
		entry = argo.ApplicationSetApplicationStatus{Application: m.name}
		move(&entry, argo.ProgressiveSyncWaiting, "The app is new to the rollout", now)
	case m.behind:
		move(&entry, argo.ProgressiveSyncWaiting, "The app's spec has changed", now)
	case len(revisions) > 0 && !slices.Equal(revisions, entry.TargetRevisions):
		move(&entry, argo.ProgressiveSyncWaiting, "The app has a new revision", now)
	case entry.Status == argo.ProgressiveSyncPending && status.OperationState != nil && !status.OperationState.StartedAt.Before(entry.LastTransitionTime):
		move(&entry, argo.ProgressiveSyncProgressing, "The sync has begun", now)
	case entry.Status == argo.ProgressiveSyncPending && m.live.Operation == nil:
		move(&entry, argo.ProgressiveSyncWaiting, "The request for a sync did not arrive", now)
	}
	if len(revisions) > 0 || entry.TargetRevisions == nil {
		entry.TargetRevisions = append([]string{}, revisions...)
	}
	if entry.Status == argo.ProgressiveSyncHealthy || !m.current() || operating(m.live) || status.Sync.Status != argo.SyncStatusCodeSynced {
		return entry
	}
	if was.Status != argo.ProgressiveSyncHealthy && rolloutFailed(m.live) {
		// Only a sync that succeeds makes up for it.
		return entry
	}
	next, message := argo.ProgressiveSyncProgressing, "The app is Synced"
	if status.Health.Status == argo.HealthStatusHealthy {
		next, message = argo.ProgressiveSyncHealthy, "The app is Synced and Healthy"
	}
	if was.Status == next {
		entry.Status, entry.Message, entry.LastTransitionTime = was.Status, was.Message, was.LastTransitionTime
	}
	move(&entry, next, message, now)
	return entry
}

func move(entry *argo.ApplicationSetApplicationStatus, to argo.ProgressiveSyncStatusCode, message string, now time.Time) {
	if entry.Status != to {
		entry.Status, entry.Message, entry.LastTransitionTime = to, message, stampOf(now)
	}
}

// current reports whether an app's status speaks of the spec that the template asks for.
func (m member) current() bool {
	if m.live == nil || m.behind || m.live.DeletionTimestamp != nil {
		return false
	}
	spec, sync := &m.live.Spec, &m.live.Status.Sync
	compared := argo.ApplicationSpec{Source: &sync.ComparedTo.Source, Sources: sync.ComparedTo.Sources}
	_, refreshing := m.live.Annotations[argo.AnnotationKeyRefresh]
	return !refreshing && (sync.Status == argo.SyncStatusCodeSynced || sync.Status == argo.SyncStatusCodeOutOfSync) &&
		same(spec.AllSources(), compared.AllSources()) && spec.Destination == sync.ComparedTo.Destination
}

// done reports whether later steps may go ahead of an app.
func (a standing) done() bool {
	return a.current() && a.entry.Status == argo.ProgressiveSyncHealthy && a.live.Status.Health.Status == argo.HealthStatusHealthy
}

// obstacle says why an app will not be done without help, or "".
func (a standing) obstacle() string {
	switch {
	case a.done():
		return ""
	case a.barred != "":
		return fmt.Sprintf("app %s %s", a.name, a.barred)
	case a.live == nil || operating(a.live):
		return ""
	case a.awaits != nil && a.awaits.step != a.step:
		return fmt.Sprintf("app %s depends on app %s, which is not ready and is not of this step or an earlier one", a.name, a.awaits.name)
	case a.live.Status.Sync.Status == argo.SyncStatusCodeUnknown:
		return fmt.Sprintf("app %s cannot be compared", a.name)
	case a.entry.Status == argo.ProgressiveSyncWaiting:
		return ""
	case a.entry.Status == argo.ProgressiveSyncProgressing && rolloutFailed(a.live):
		return fmt.Sprintf("the sync of app %s has failed; commit a fix, or sync it by hand", a.name)
	case a.live.Status.Health.Status != argo.HealthStatusHealthy && a.live.Status.Health.Status != argo.HealthStatusProgressing:
		return fmt.Sprintf("app %s is %s", a.name, a.live.Status.Health.Status)
	case a.entry.Status == argo.ProgressiveSyncProgressing && a.live.Status.Sync.Status == argo.SyncStatusCodeOutOfSync:
		return fmt.Sprintf("app %s is still OutOfSync after its sync", a.name)
	}
	return ""
}

func operating(app *argo.Application) bool {
	return app.Operation != nil || app.Status.OperationState != nil && !app.Status.OperationState.Phase.Completed()
}

// outdated reports whether an app is running a rollout's sync that a newer commit or spec displaces.
func outdated(app *argo.Application) bool {
	return app.Operation != nil && app.Operation.InitiatedBy.Username == rolloutUser &&
		slices.ContainsFunc(app.Status.Conditions, func(c argo.ApplicationCondition) bool { return c.Type == control.SyncOutdated })
}

// rolloutFailed reports whether an app's last operation was a rollout's, and failed. A failed hook leaves it Synced and Healthy.
func rolloutFailed(app *argo.Application) bool {
	state := app.Status.OperationState
	return state != nil && state.Operation.InitiatedBy.Username == rolloutUser && state.Phase.Completed() && !state.Phase.Successful()
}

func revisionsOf(app *argo.Application) []string {
	if sync := &app.Status.Sync; len(sync.Revisions) > 0 || sync.Revision == "" {
		return sync.Revisions
	}
	return []string{app.Status.Sync.Revision}
}

// stampOf returns a time as the API server stores it.
func stampOf(now time.Time) *metav1.Time { return &metav1.Time{Time: now.Truncate(time.Second)} }

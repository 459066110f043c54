package application

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/health"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
	"github.com/moorcd/moor/internal/words"
)

const (
	maxMessage = 4096
	// conditionsPerType bounds warnings that are given for each object.
	conditionsPerType = 20
)

// describe returns the entries of status.resources and the app's sync status.
func describe(items []*plan.Item, options plan.Options) ([]argo.ResourceStatus, argo.SyncStatusCode) {
	var resources []argo.ResourceStatus
	status := argo.SyncStatusCodeSynced
	for _, item := range items {
		r := argo.ResourceStatus{
			Group: item.Group, Version: item.Resource.Version, Kind: item.Kind, Namespace: item.Namespace, Name: item.Name,
			SyncWave: int64(item.Marks().Wave()),
		}
		counts := true
		switch {
		case item.Implied:
			if item.Live != nil && item.Holder == "" && item.OutOfSync() {
				status = argo.SyncStatusCodeOutOfSync
			}
			continue
		case item.Managed():
			if r.Status = argo.SyncStatusCodeSynced; item.OutOfSync() {
				r.Status = argo.SyncStatusCodeOutOfSync
			}
		case item.Extra():
			r.Status, r.RequiresPruning = argo.SyncStatusCodeOutOfSync, true
			counts = !item.Deferred() && !slices.Contains(item.Marks().List(manifest.CompareOptions), "IgnoreExtraneous")
		case item.Live != nil && item.Live.Owner != "" && item.Holder == "" && (item.Marks().IsHook() || item.Temporary()):
			// Listed so that its kind is not forgotten while it exists.
			r.Hook = true
		default:
			continue
		}
		if item.Live != nil {
			live := item.Live.Marks.Options(options.Sync)
			r.RequiresDeletionConfirmation = live.Get("Delete") == "confirm" || live.Get("Prune") == "confirm"
		}
		if counts && r.Status == argo.SyncStatusCodeOutOfSync {
			status = argo.SyncStatusCodeOutOfSync
		}
		r.Health = healthOf(item)
		resources = append(resources, r)
	}
	return resources, status
}

func healthOf(item *plan.Item) *argo.HealthStatus {
	switch {
	case item.Live == nil:
		return &argo.HealthStatus{Status: argo.HealthStatusMissing}
	case item.Health.Code == "":
		return nil
	}
	return &argo.HealthStatus{Status: item.Health.Code, Message: words.Shorten(item.Health.Message, 512)}
}

// appHealth is the worst of the app's objects. Absence makes it Missing only if nothing exists.
func appHealth(items []*plan.Item, self manifest.Key) argo.HealthStatusCode {
	worst, wanted, existing := argo.HealthStatusHealthy, false, false
	for _, item := range items {
		if item.Implied || item.Key == self || !item.Managed() && !item.Extra() {
			continue
		}
		wanted, existing = true, existing || item.Live != nil
		// A child app that has yet to sync, or cannot be compared, says so itself.
		vague := item.GroupKind() == manifest.ApplicationKind &&
			(item.Health.Code == argo.HealthStatusMissing || item.Health.Code == argo.HealthStatusUnknown && !item.ScriptFailed)
		if item.Live != nil && !vague && !isTrue(item.Live.Marks[manifest.IgnoreHealthCheck]) {
			worst = health.Worse(worst, item.Health.Code)
		}
	}
	if wanted && !existing {
		return argo.HealthStatusMissing
	}
	return worst
}

// unknown returns an app's resources for when it could not be compared. All
// entries stay, since they are the record of its kinds. items is nil if the
// cluster could not be seen either.
func unknown(before []argo.ResourceStatus, items []*plan.Item) []argo.ResourceStatus {
	tracked := make(map[manifest.Key]*plan.Item, len(items))
	for _, item := range items {
		tracked[item.Key] = item
	}
	resources := slices.Clone(before)
	for i := range resources {
		r := &resources[i]
		if r.Health = nil; !r.Hook {
			r.Status = argo.SyncStatusCodeUnknown
		}
		if item := tracked[manifest.KeyOfResource(r)]; item != nil {
			r.Health = healthOf(item)
		}
	}
	return resources
}

// recordedKinds returns the kinds that an app's status says it may have written.
func recordedKinds(status *argo.ApplicationStatus) []schema.GroupKind {
	var kinds []schema.GroupKind
	add := func(group, kind string) {
		if gk := (schema.GroupKind{Group: group, Kind: kind}); !slices.Contains(kinds, gk) {
			kinds = append(kinds, gk)
		}
	}
	for i := range status.Resources {
		add(status.Resources[i].Group, status.Resources[i].Kind)
	}
	if state := status.OperationState; state != nil && state.SyncResult != nil {
		for _, r := range state.SyncResult.Resources {
			if r != nil {
				add(r.Group, r.Kind)
			}
		}
	}
	return kinds
}

// objectWarnings says which objects other apps hold, which take the fallback patch,
// which have an edited generated value, and on which a user's health check fails.
func objectWarnings(items []*plan.Item, instance string) []argo.ApplicationCondition {
	var conditions []argo.ApplicationCondition
	for _, item := range items {
		if item.ScriptFailed && !isTrue(item.Live.Marks[manifest.IgnoreHealthCheck]) {
			conditions = append(conditions, argo.ApplicationCondition{
				Type: argo.ApplicationConditionComparisonError, Message: item.String() + ": its health check failed: " + item.Health.Message,
			})
		}
		if edited := item.Verdict.Edited; len(edited) > 0 {
			conditions = append(conditions, argo.ApplicationCondition{
				Type: "GeneratedValueWarning",
				Message: fmt.Sprintf("%s: the generated value of %s was edited by hand, and is kept. For a new one, set the annotation %s to the current time",
					item.Describe(), strings.Join(edited, ", "), pipeline.Rotate),
			})
		}
		switch {
		case !item.Managed() || item.Implied && item.Holder == "":
		case item.Holder != "":
			conditions = append(conditions, argo.ApplicationCondition{
				Type:    argo.ApplicationConditionSharedResourceWarning,
				Message: fmt.Sprintf("%s is part of applications %s and %s. App %s has it, and keeps it for as long as it renders it", item.Describe(), instance, item.Holder, item.Holder),
			})
		case item.Verdict.Way.ThreeWay != "":
			conditions = append(conditions, argo.ApplicationCondition{
				Type: "ClientSideApplyWarning", Message: item.Describe() + " is written by a three-way patch: " + item.Verdict.Way.ThreeWay,
			})
		}
	}
	return conditions
}

func conditionOf(status *argo.ApplicationStatus, kind string) *argo.ApplicationCondition {
	if i := slices.IndexFunc(status.Conditions, func(c argo.ApplicationCondition) bool { return c.Type == kind }); i >= 0 {
		return &status.Conditions[i]
	}
	return nil
}

// stamp orders and bounds conditions, errors first, and keeps the time of each that was there before.
func stamp(conditions, before []argo.ApplicationCondition, now time.Time) []argo.ApplicationCondition {
	rank := func(c argo.ApplicationCondition) int {
		if strings.HasSuffix(c.Type, "Error") {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(conditions, func(a, b argo.ApplicationCondition) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Type, b.Type)) })
	var stamped []argo.ApplicationCondition
	counts := map[string]int{}
	for _, c := range slices.Compact(conditions) {
		if counts[c.Type]++; counts[c.Type] > conditionsPerType {
			continue
		}
		c.Message, c.LastTransitionTime = words.Shorten(c.Message, maxMessage), stampOf(now)
		if i := slices.IndexFunc(before, func(old argo.ApplicationCondition) bool { return old.Type == c.Type && old.Message == c.Message }); i >= 0 {
			c.LastTransitionTime = before[i].LastTransitionTime
		}
		stamped = append(stamped, c)
	}
	return stamped
}

// stampOf returns a time as the API server stores it.
func stampOf(now time.Time) *metav1.Time {
	return &metav1.Time{Time: now.Truncate(time.Second)}
}

package applicationset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/words"
)

// The reasons of conditions. These, and the messages of a set in good order, are Argo CD's:
// tools match on them, and a set that changes controllers needs no write.
const (
	reasonError        = "ErrorOccurred"
	reasonUpToDate     = "ApplicationSetUpToDate"
	reasonGenerated    = "ParametersGenerated"
	reasonInvalid      = "ApplicationValidationError"
	reasonCreate       = "CreateApplicationError"
	reasonUpdate       = "UpdateApplicationError"
	reasonDelete       = "DeleteApplicationError"
	reasonRollout      = "ApplicationSetModified"
	reasonRolloutEnded = "ApplicationSetRolloutComplete"

	messageUpToDate  = "All applications have been generated successfully"
	messageGenerated = "Successfully generated parameters for all Applications"
)

// Moor's own reasons.
const (
	reasonHeld       = "DeletionsAwaitApproval"
	reasonKept       = "DeletionsDeferred"
	reasonDeleting   = "DeletionsInProgress"
	reasonDryRun     = "DryRun"
	reasonRolloutOff = "ProgressiveSyncsDisabled"
)

const (
	maxMessage   = 16 << 10
	remarksShown = 5
)

// note is the reason and message of a condition. The zero value says nothing.
type note struct{ reason, message string }

// outcome is how a reconcile went.
type outcome struct {
	// ungenerated says that failure is of a generator or template.
	ungenerated bool
	// failure is what went wrong, and pending what is left undone on purpose.
	failure, pending note
	// rollout is nil if none was worked out.
	rollout *rollout
}

func summarize(remarks []Remark) string {
	var texts []string
	for _, remark := range remarks[:min(len(remarks), remarksShown)] {
		texts = append(texts, remark.String())
	}
	if len(remarks) > remarksShown {
		texts = append(texts, fmt.Sprintf("and %d more", len(remarks)-remarksShown))
	}
	return strings.Join(texts, "; ")
}

// report returns a set's next status.
func report(set *argo.ApplicationSet, o outcome, s surroundings, now time.Time) argo.ApplicationSetStatus {
	status := argo.ApplicationSetStatus{}
	add := func(kind argo.ApplicationSetConditionType, holds bool, n note) {
		c := argo.ApplicationSetCondition{Type: kind, Status: argo.ApplicationSetConditionStatusFalse, Reason: n.reason, Message: words.Shorten(n.message, maxMessage)}
		if holds {
			c.Status = argo.ApplicationSetConditionStatusTrue
		}
		before := conditionOf(&set.Status, kind)
		if c.LastTransitionTime = before.LastTransitionTime; c != before || c.LastTransitionTime == nil {
			c.LastTransitionTime = stampOf(now)
		}
		status.Conditions = append(status.Conditions, c)
	}
	failed, fine, fault := o.failure != note{}, note{reasonUpToDate, messageUpToDate}, note{reasonError, o.failure.message}
	add(argo.ApplicationSetConditionErrorOccurred, failed, cmp.Or(o.failure, fine))
	if o.ungenerated {
		add(argo.ApplicationSetConditionParametersGenerated, false, fault)
	} else {
		add(argo.ApplicationSetConditionParametersGenerated, true, note{reasonGenerated, messageGenerated})
	}
	if !failed {
		fault = note{}
	}
	behind := cmp.Or(o.pending, fault)
	add(argo.ApplicationSetConditionResourcesUpToDate, behind == note{}, cmp.Or(behind, fine))

	const progressing = argo.ApplicationSetConditionRolloutProgressing
	switch r := o.rollout; {
	case len(stepsOf(set)) == 0:
	case len(s.steps(set)) == 0:
		add(progressing, false, note{reasonRolloutOff,
			"spec.strategy has no effect, and all apps are updated at once. To use it, set applicationsetcontroller.enable.progressive.syncs to true in argocd-cmd-params-cm"})
	case r == nil:
		if before := conditionOf(&set.Status, progressing); before.Type != "" && before.Reason != reasonRolloutOff {
			status.Conditions = append(status.Conditions, before)
		}
		status.ApplicationStatus = slices.Clone(set.Status.ApplicationStatus)
	case r.step == 0:
		add(progressing, false, note{reasonRolloutEnded, "ApplicationSet Rollout has completed"})
		status.ApplicationStatus = r.entries
	default:
		add(progressing, true, note{reasonRollout, strings.TrimSuffix(fmt.Sprintf("ApplicationSet is performing rollout of step %d: %s", r.step, r.obstacle), ": ")})
		status.ApplicationStatus = r.entries
	}
	status.Health = healthOf(&status)

	owned := s.ownedBy(set)
	if status.ResourcesCount = int64(len(owned)); s.settings.ApplicationSets.MaxResources > 0 {
		owned = owned[:min(len(owned), s.settings.ApplicationSets.MaxResources)]
	}
	for _, app := range owned {
		status.Resources = append(status.Resources, argo.ResourceStatus{
			Group: argo.GroupVersion.Group, Version: argo.GroupVersion.Version, Kind: manifest.ApplicationKind.Kind, Namespace: app.Namespace, Name: app.Name,
			Status: app.Status.Sync.Status, Health: &argo.HealthStatus{Status: app.Status.Health.Status},
		})
	}
	return status
}

// healthOf follows from the conditions alone: a set is Healthy when it has made its apps, however they fare.
func healthOf(status *argo.ApplicationSetStatus) argo.HealthStatus {
	const holds = argo.ApplicationSetConditionStatusTrue
	failure := conditionOf(status, argo.ApplicationSetConditionErrorOccurred)
	rollout := conditionOf(status, argo.ApplicationSetConditionRolloutProgressing)
	resources := conditionOf(status, argo.ApplicationSetConditionResourcesUpToDate)
	switch {
	case failure.Status == holds:
		return argo.HealthStatus{Status: argo.HealthStatusDegraded, Message: failure.Message}
	case rollout.Status == holds:
		return argo.HealthStatus{Status: argo.HealthStatusProgressing, Message: rollout.Message}
	case resources.Status == holds:
		return argo.HealthStatus{Status: argo.HealthStatusHealthy, Message: resources.Message}
	case resources.Reason == reasonDeleting:
		return argo.HealthStatus{Status: argo.HealthStatusProgressing, Message: resources.Message}
	}
	return argo.HealthStatus{Status: argo.HealthStatusSuspended, Message: resources.Message}
}

// conditionOf returns the condition of a type, or the zero value.
func conditionOf(status *argo.ApplicationSetStatus, kind argo.ApplicationSetConditionType) argo.ApplicationSetCondition {
	if i := slices.IndexFunc(status.Conditions, func(c argo.ApplicationSetCondition) bool { return c.Type == kind }); i >= 0 {
		return status.Conditions[i]
	}
	return argo.ApplicationSetCondition{}
}

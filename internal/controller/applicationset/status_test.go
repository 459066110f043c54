package applicationset

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestArgoCDsStatusStands(t *testing.T) {
	set := setWith(twoSteps, `
status:
  conditions:
  - {type: ErrorOccurred, status: "False", reason: ApplicationSetUpToDate, message: All applications have been generated successfully, lastTransitionTime: "2026-01-01T00:00:00Z"}
  - {type: ParametersGenerated, status: "True", reason: ParametersGenerated, message: Successfully generated parameters for all Applications, lastTransitionTime: "2026-01-01T00:00:00Z"}
  - {type: ResourcesUpToDate, status: "True", reason: ApplicationSetUpToDate, message: All applications have been generated successfully, lastTransitionTime: "2026-01-01T00:00:00Z"}
  - {type: RolloutProgressing, status: "False", reason: ApplicationSetRolloutComplete, message: ApplicationSet Rollout has completed, lastTransitionTime: "2026-01-01T00:00:00Z"}
  health: {status: Healthy, message: All applications have been generated successfully}
  applicationStatus: [{application: a, status: Healthy, step: "1", message: any, targetRevisions: [r1], lastTransitionTime: "2026-01-01T00:00:00Z"}]
  resources: [{group: argoproj.io, version: v1alpha1, kind: Application, namespace: argocd, name: a, status: Synced, health: {status: Healthy}}]
  resourcesCount: 1`)
	s := among(liveApp("a", dev, at("r1", "Synced", "Healthy"), "spec: {syncPolicy: {automated: {enabled: false}}}"))
	changes := mustDecide(t, set, apps(generatedApp("a", dev, "spec: {syncPolicy: {automated: {}}}")), s)
	r := roll(s.steps(set), changes.members, set.Status.ApplicationStatus, [32]byte{}, noon)
	if got := describe(changes, set, s); got != "" || len(r.syncs)+len(r.refresh) > 0 {
		t.Errorf("changes: %q, rollout: %+v", got, r)
	}
	if diff := cmp.Diff(set.Status, report(set, outcome{rollout: &r}, s, noon)); diff != "" {
		t.Error(diff)
	}
}

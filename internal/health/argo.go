package health

import (
	"cmp"
	"fmt"

	"github.com/moorcd/moor/api/argo"
)

var argoProject = family{
	{"argoproj.io", "Rollout", firstOf(
		current, workloadObserved,
		ifState("phase", healthy, "Healthy"), ifState("phase", suspended, "Paused"),
		ifState("phase", degraded, "Degraded"), ifState("phase", progressing, "*"),
		// Before version 1.0 there is no phase.
		ifTrue("InvalidSpec", degraded), ifFalse("Progressing", degraded, "RolloutAborted", "ProgressDeadlineExceeded"),
		pausedBySpec, rolloutPods,
	)},
	{"argoproj.io", "Workflow AnalysisRun Experiment", firstOf(
		ifState("phase", healthy, "Succeeded", "Successful"), ifState("phase", degraded, "Failed", "Error"),
		ifState("phase", progressing, "Pending", "Running"), ifState("phase", unknown, "*"), stillWaiting,
	)},
	{"argoproj.io", "CronWorkflow", firstOf(
		ifTrue("SpecError", degraded), ifTrue("SubmissionError", degraded), otherwise(healthy, "It reports no error"),
	)},
	{"argoproj.io", "ApplicationSet", firstOf(
		current, ifTrue("ErrorOccurred", degraded), ifFalse("ResourcesUpToDate", degraded),
		ifTrue("RolloutProgressing", progressing), needs("ResourcesUpToDate"),
	)},
	{"argoproj.io", "EventBus EventSource Sensor", firstOf(
		current, ifFalse("Configured", degraded), ifFalse("SourcesProvided", degraded),
		ifFalse("DependenciesProvided", degraded), ifFalse("TriggersProvided", degraded),
		ifFalse("Deployed", progressing, "EventBusNotReady"), decidedBy("Deployed"),
	)},
}

// workloadObserved waits for a Rollout to catch up with the Deployment that it takes its pod template from.
func workloadObserved(r report) Status {
	latest := r.object.at("metadata.annotations").key("rollout.argoproj.io/workload-generation").word()
	if r.object.at("spec.workloadRef").present() && latest != "" && latest != r.status.key("workloadObservedGeneration").word() {
		return progressing("Waiting for its controller to see the latest change to the workload")
	}
	return Status{}
}

func rolloutPods(r report) Status {
	wanted, running := wantedReplicas(r.object), r.status.key("replicas").number()
	updated, available := r.status.key("updatedReplicas").number(), r.status.key("availableReplicas").number()
	latest := r.status.key("currentPodHash").text()
	stable := cmp.Or(r.status.key("stableRS").text(), r.status.at("canary.stableRS").text())
	blueGreen, canary := r.object.at("spec.strategy.blueGreen").present(), r.object.at("spec.strategy.canary").present()
	switch {
	case len(r.status.key("pauseConditions").items()) > 0:
		return suspended("The rollout is paused")
	case latest == "":
		return progressing(notReported)
	case updated < wanted:
		return tooFew(updated, wanted, "updated")
	case available < updated:
		return tooFew(available, updated, "available")
	case blueGreen && r.status.at("blueGreen.activeSelector").text() != latest:
		return progressing("The active service has yet to switch to the new pods")
	case canary && running > updated:
		return progressing(fmt.Sprintf("%d of %d pods are old and have yet to stop", running-updated, running))
	case stable != latest && (canary || stable != ""):
		return progressing("The new revision has yet to become the stable one")
	}
	return healthy("The rollout is complete")
}

// In GitOps Promoter, Ready says only that the controller did its job. How far a change has come is in other fields.
var promoter = family{
	{"promoter.argoproj.io", "ChangeTransferPolicy", readyAnd(func(r report) Status { return promoted(r.status) })},
	{"promoter.argoproj.io", "PromotionStrategy", readyAnd(promotedEverywhere)},
	{"promoter.argoproj.io", "ArgoCDCommitStatus", readyAnd(selectsApps)},
	{"promoter.argoproj.io", "*CommitStatus", readyAnd(checksPassed)},
	{"promoter.argoproj.io", "*ScmProvider GitRepository PullRequest", ready},
}

func readyAnd(more rule) rule {
	return func(r report) Status {
		if status := ready(r); status.Code != argo.HealthStatusHealthy {
			return status
		}
		return firstOf(more, ready)(r)
	}
}

// promoted waits until the commit that is proposed for an environment is the active one.
func promoted(environment field) Status {
	active, proposed := environment.at("active.dry.sha").text(), environment.at("proposed.dry.sha").text()
	switch {
	case active == "" || proposed == "":
		return progressing("Waiting for the active and the proposed commit to be known")
	case active != proposed:
		return progressing(fmt.Sprintf("Promoting from %.7s to %.7s", active, proposed))
	}
	return Status{}
}

func promotedEverywhere(r report) Status {
	environments := r.status.key("environments").items()
	if len(environments) == 0 {
		return degraded("It has no environments")
	}
	// A commit that changes nothing in an environment is recorded only in a note.
	offered := func(e field) string {
		return cmp.Or(e.at("proposed.note.drySha").text(), e.at("proposed.dry.sha").text())
	}
	for _, e := range environments {
		status := promoted(e)
		if status.Code == "" && offered(e) != offered(environments[0]) {
			status = progressing("Waiting for the commit that is proposed for the first environment")
		}
		if status.Code != "" {
			return about("Environment", e.key("branch").text(), status)
		}
	}
	return Status{}
}

func selectsApps(r report) Status {
	if len(r.status.key("applicationsSelected").items()) == 0 {
		return degraded("It selects no applications")
	}
	return Status{}
}

func checksPassed(r report) Status {
	var worst Status
	for _, e := range r.status.key("environments").items() {
		switch branch := e.key("branch").text(); e.key("phase").text() {
		case "success":
		case "failure":
			worst = worstOf(worst, about("Environment", branch, degraded("The check failed")))
		default:
			worst = worstOf(worst, about("Environment", branch, progressing("The check is pending")))
		}
	}
	return worst
}

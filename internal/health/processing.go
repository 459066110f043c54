package health

import (
	"cmp"
	"strconv"
)

// processing has the operators that run data jobs and models.
var processing = family{
	{"flink.apache.org", "FlinkDeployment", firstOf(
		current, ifText("error", degraded), ifText("reconciliationStatus.error", degraded),
		ifState("jobManagerDeploymentStatus", degraded, "ERROR"), ifState("jobStatus.state", degraded, "FAILED", "FAILING"),
		ifState("reconciliationStatus.state", degraded, "ROLLED_BACK"), flinkDeployed, flinkJob,
	)},
	{"serving.kserve.io", "InferenceService", firstOf(
		ifTrue("Stopped", suspended), ifState("modelStatus.transitionStatus", progressing, "InProgress"),
		ifState("modelStatus.transitionStatus", degraded, "Blocked*", "Invalid*"), awaitingState("modelStatus.transitionStatus", "UpToDate"),
		ifFailing("Ready"), awaiting("PredictorReady", "TransformerReady", "ExplainerReady", "LatestDeploymentReady", "RoutesReady"),
		needs("Ready"),
	)},
	{"sparkoperator.k8s.io", "SparkApplication", firstOf(executorsRunning, byState("applicationState.state", states{
		healthy: "RUNNING|COMPLETED", suspended: "SUSPENDED", missing: "INVALIDATING", degraded: "*FAILED|FAILING",
	}))},
}

// flinkDeployed waits for the spec to be rolled out. Early versions say so with success, later ones with state.
func flinkDeployed(r report) Status {
	if last := r.status.key("reconciliationStatus"); last.key("success").isTrue() || last.key("state").text() == "DEPLOYED" {
		return Status{}
	}
	return progressing("Waiting for its spec to be deployed")
}

var (
	flinkStopped = byState("jobStatus.state", states{healthy: "SUSPENDED|FINISHED|CANCELED"})
	flinkSession = byState("jobManagerDeploymentStatus", states{healthy: "READY"})
	flinkRunning = firstOf(
		ifState("jobStatus.state", healthy, "FINISHED"), awaitingState("jobManagerDeploymentStatus", "READY"),
		byState("jobStatus.state", states{healthy: "RUNNING"}),
	)
)

// flinkJob is Healthy once the job is in the state that the spec asks for. Without a job, it is a session cluster.
func flinkJob(r report) Status {
	switch job := r.object.at("spec.job"); {
	case !job.present():
		return flinkSession(r)
	case job.key("state").text() != "suspended":
		return flinkRunning(r)
	case r.status.at("jobStatus.state").text() == "":
		return healthy("Its job is suspended and was never started")
	}
	return flinkStopped(r)
}

func executorsRunning(r report) Status {
	if r.status.at("applicationState.state").text() != "RUNNING" {
		return Status{}
	}
	var running int64
	executors := r.status.key("executorState")
	for _, name := range executors.keys() {
		if executors.key(name).text() == "RUNNING" {
			running++
		}
	}
	return shortOf(running, fewestExecutors(r.object.key("spec")), "executors are running")
}

// fewestExecutors reads dynamic allocation, which can be turned on in three places, before the fixed number.
func fewestExecutors(spec field) int64 {
	if dynamic := spec.key("dynamicAllocation"); dynamic.key("enabled").isTrue() {
		return dynamic.key("minExecutors").number()
	}
	for _, prefix := range []string{"spark.streaming.dynamicAllocation.", "spark.dynamicAllocation."} {
		if settings := spec.key("sparkConf"); settings.key(prefix+"enabled").word() == "true" {
			setting := settings.key(prefix + "minExecutors")
			fewest, err := strconv.ParseInt(cmp.Or(setting.word(), "0"), 10, 64)
			if err != nil {
				setting.complain("a number")
			}
			return fewest
		}
	}
	return spec.at("executor.instances").numberOr(1)
}

// A pause is a state that the spec asks for, and that Numaplane passes through in an upgrade, so it is Healthy.
var numaproj = family{
	{"numaflow.numaproj.io", "InterStepBufferService MonoVertex Pipeline Vertex", firstOf(
		current, ifState("phase", degraded, "Failed"),
		ifLabeled("numaplane.numaproj.io/progressive-result-state", "failed", degraded, "Numaplane judged this upgrade a failure"),
		ifAnyFalse(degraded), byState("phase", states{healthy: "Running|Paused"}),
	)},
	{"numaplane.numaproj.io", "ISBServiceRollout MonoVertexRollout NumaflowControllerRollout PipelineRollout", firstOf(
		current, ifFalse("ProgressiveUpgradeSucceeded", degraded), ifState("upgradeInProgress", progressing, "*"),
		ifState("phase", progressing, "Pending"), ifState("phase", degraded, "Failed"),
		ifFalse("ChildResourcesHealthy", progressing, "Progressing"), ifFalse("ChildResourcesHealthy", degraded, "*Failed"),
		ifTrue("PipelinePausingOrPaused", healthy), ifTrue("MonoVertexPausingOrPaused", healthy), decidedBy("ChildResourcesHealthy"),
	)},
}

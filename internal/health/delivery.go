package health

import "cmp"

// delivery has the operators that roll out, check or distribute other workloads.
var delivery = family{
	// A canary is Waiting or WaitingPromotion until a gate lets it go on.
	{"flagger.app", "Canary", byState("phase", states{healthy: "Initialized|Succeeded", suspended: "Waiting*", degraded: "Failed"})},
	{"lifecycle.keptn.sh", "KeptnAppVersion KeptnTask KeptnWorkloadInstance KeptnWorkloadVersion", byState("status", keptnStates)},
	{"lifecycle.keptn.sh", "KeptnEvaluation", byState("overallStatus", keptnStates)},
	// A failed analysis may leave pass out, as it does with any false field.
	{"metrics.keptn.sh", "Analysis", firstOf(
		ifSet("status.pass", healthy, "It passed"), ifSet("status.warning", healthy, "It passed with a warning"),
		ifState("pass", degraded, "false"), ifState("state", failedAnalysis, "Completed"), byState("state", states{}),
	)},
	{"metrics.keptn.sh", "KeptnMetric", firstOf(ifText("errMsg", degraded), byState("value", states{healthy: "*"}))},
	{"spot.io", "SpotDeployment", firstOf(
		current, ifTrue("InvalidSpec", degraded), ifFailing("Progressing"), ifTrue("Paused", suspended),
		byState("phase", states{healthy: "Healthy", suspended: "Paused", degraded: "Degraded"}),
	)},
	{"tower.ansible.com", "AnsibleJob", byState("ansibleJobResult.status", states{healthy: "successful", degraded: "failed|error|canceled"})},
	{"work.karmada.io", "ResourceBinding ClusterResourceBinding", firstOf(
		everyClusterReported, eachOf("aggregatedStatus", "Cluster", "clusterName", memberCluster),
		currentBy("schedulerObservedGeneration"), otherwise(healthy, "It is applied in every cluster"),
	)},
}

var keptnStates = states{healthy: "Succeeded", degraded: "Failed"}

func failedAnalysis(string) Status { return degraded("It did not pass") }

func everyClusterReported(r report) Status {
	clusters := int64(len(r.object.at("spec.clusters").items()))
	if clusters == 0 {
		return progressing("Waiting to be scheduled to a cluster")
	}
	return shortOf(int64(len(r.status.key("aggregatedStatus").items())), clusters, "clusters have reported")
}

// memberCluster finds trouble in one cluster. Health is Unknown there for a kind that Karmada cannot judge.
func memberCluster(r report) Status {
	switch state := r.status.key("health").text(); {
	case state == "Unhealthy":
		return degraded(cmp.Or(r.status.key("appliedMessage").text(), "It is unhealthy"))
	case state == "Healthy", r.status.key("applied").isTrue():
		return Status{}
	case state == "Unknown":
		return degraded(cmp.Or(r.status.key("appliedMessage").text(), "It is not applied"))
	}
	return progressing(notReported)
}

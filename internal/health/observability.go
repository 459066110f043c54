package health

import (
	"cmp"
	"fmt"
)

var observability = family{
	{"coralogix.com", "Alert RecordingRuleGroupSet", decidedBy("RemoteSynced")},
	{"core.humio.com", "HumioCluster", byState("state", states{healthy: "Running", degraded: "ConfigError", unknown: "Unknown"})},
	{"core.humio.com", "HumioAction HumioAlert HumioIngestToken HumioParser HumioRepository HumioView", byState("state", states{
		healthy: "Exists", missing: "NotFound", degraded: "ConfigError", unknown: "Unknown",
	})},
	{"datadoghq.com", "DatadogMetric", firstOf(ifTrue("Error", degraded), decidedBy("Valid"))},
	{"grafana.integreatly.org", "Grafana", firstOf(
		ifState("stageStatus", degraded, "failed"), awaitingState("stageStatus", "success"), byState("stage", states{healthy: "complete"}),
	)},
	{"grafana.integreatly.org", "GrafanaDashboard", firstOf(grafanaTrouble, needs("DashboardSynchronized"))},
	{"grafana.integreatly.org", "GrafanaFolder", firstOf(grafanaTrouble, needs("FolderSynchronized"))},
	// Earlier versions give a data source no conditions, only its uid or an error.
	{"grafana.integreatly.org", "GrafanaDatasource", firstOf(
		grafanaTrouble, onceReported(needs("DatasourceSynchronized")), ifText("lastMessage", degraded), byState("uid", states{healthy: "*"}),
	)},
	{"grafana-org-operator.kubitus-project.gitlab.io", "*", ready},
	{"jaegertracing.io", "Jaeger", byState("phase", states{healthy: "Running", degraded: "Failed"})},
	{"kiali.io", "Kiali", firstOf(ifTrue("Failure", degraded), ifTrue("Running", progressing, "Running"), needs("Successful"))},
	{"opentelemetry.io", "OpenTelemetryCollector", collector},
	{"operator.victoriametrics.com", "*", byState("updateStatus", states{healthy: "operational", suspended: "paused", degraded: "failed"})},
}

var grafanaTrouble = firstOf(
	ifTrue("Suspended", suspended), current, ifTrue("InvalidSpec", degraded), ifTrue("NoMatchingInstance", degraded),
	ifTrue("NoMatchingFolder", degraded), ifSet("status.NoMatchingInstances", degraded, "It selects no Grafana"), ifAnyFalse(degraded),
)

// collector reads a count of pods that is written as ready/all.
func collector(r report) Status {
	mode, count := r.object.at("spec.mode").text(), r.status.at("scale.statusReplicas")
	if mode == "sidecar" && r.status.present() {
		return healthy("It runs inside other pods")
	}
	if count.text() == "" {
		return progressing(notReported)
	}
	var have, all int64
	if _, err := fmt.Sscanf(count.text(), "%d/%d", &have, &all); err != nil {
		count.complain("a count such as 1/2")
	}
	// A DaemonSet may have no node to run on.
	if mode != "daemonset" && all == 0 {
		all = r.object.at("spec.replicas").numberOr(1)
	}
	return cmp.Or(shortOf(have, all, "pods are ready"), healthy(count.text()+" pods are ready"))
}

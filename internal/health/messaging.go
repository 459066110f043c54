package health

import "fmt"

var messaging = family{
	{"camel.apache.org", "Integration", firstOf(current, ifState("phase", degraded, "Error"), ready)},
	{"kafka.banzaicloud.io", "KafkaCluster", firstOf(
		awaitingState("state", "ClusterRunning"),
		eachIn("brokersState", "Broker", firstOf(
			ifState("configurationState", degraded, "ConfigOutOfSync", "*Error"),
			ifState("gracefulActionState.cruiseControlState", degraded, "*Error"),
			awaitingState("configurationState", "ConfigInSync"),
			awaitingState("gracefulActionState.cruiseControlState", "GracefulUpscaleSucceeded", "GracefulDownscaleSucceeded"),
		)),
		ifSilent(progressing, "brokersState"), ifSilent(progressing, "cruiseControlTopicStatus"),
		awaitingState("cruiseControlTopicStatus", "CruiseControlTopicReady"), byState("state", states{healthy: "ClusterRunning"}),
	)},
	{"platform.confluent.io", "Connect ControlCenter Kafka KsqlDB SchemaRegistry Zookeeper", byState("phase", states{healthy: "RUNNING"})},
	{"platform.confluent.io", "Connector", firstOf(
		current, ifFailing("platform.confluent.io/app-ready"), ifState("state", degraded, "ERROR"), failedTasks,
		awaitingState("state", "CREATED"), byState("connectorState", states{healthy: "RUNNING", suspended: "PAUSED", degraded: "FAILED"}),
	)},
}

func failedTasks(r report) Status {
	if failed := r.status.key("failedTasksCount").number(); failed > 0 {
		return degraded(fmt.Sprintf("%d of its tasks failed", failed))
	}
	return Status{}
}

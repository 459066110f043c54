package health

import (
	"cmp"
	"fmt"
)

var strimzi = family{
	{"kafka.strimzi.io", "Kafka KafkaBridge KafkaConnect* KafkaMirrorMaker* KafkaTopic KafkaUser", firstOf(
		ifTrue("ReconciliationPaused", suspended), current, ifTrue("Unmanaged", suspended),
		ifTrue("NotReady", progressing, "Creating"), ifTrue("NotReady", degraded), ready,
	)},
}

var cloudNativePG = family{
	{"postgresql.cnpg.io", "Cluster", firstOf(
		ifAnnotated("cnpg.io/reconciliationLoop", "disabled", suspended, "Its reconciliation is turned off"),
		ifTrue("cnpg.io/hibernation", suspended), ifFalse("cnpg.io/hibernation", progressing), current,
		// The primary takes no writes.
		ifState("phase", degraded, "Failing over", "Switchover*", "Primary instance is being restarted*", "Upgrading Postgres major*"),
		// A person has to act.
		ifState("phase", degraded, "Waiting for user action", "Unable to*", "*cannot*", "*[Ii]nvalid*", "*unrecoverable*"),
		ifState("phase", progressing, "Setting up*", "Creating*", "Waiting*", "Promoting*", "Applying*", "*[Uu]pgrad*"),
		awaiting("Ready"), ifState("phase", healthy, "Cluster in healthy state"), ifState("phase", unknown, "*"), stillWaiting,
	)},
	{"postgresql.cnpg.io", "Backup", firstOf(
		ifState("phase", healthy, "completed"), ifState("phase", degraded, "failed", "walArchivingFailing", "*[Ii]nvalid*"),
		ifState("phase", progressing, "*"), stillWaiting,
	)},
	{"postgresql.cnpg.io", "Database Publication Subscription", applied},
}

// applied judges an object inside PostgreSQL. Its observedGeneration advances only on success.
func applied(r report) Status {
	switch flag := r.status.key("applied"); {
	case !flag.present():
		return progressing(cmp.Or(r.status.key("message").text(), notReported))
	case flag.isTrue():
		return healthy("It is applied")
	}
	return degraded(cmp.Or(r.status.key("message").text(), "It could not be applied"))
}

// Both of RabbitMQ's operators advance observedGeneration only on success.
var rabbitMQ = family{
	{"rabbitmq.com", "RabbitmqCluster", firstOf(
		ifFalse("ReconcileSuccess", degraded), needs("AllReplicasReady", "ClusterAvailable"),
	)},
	{"rabbitmq.com", "*", firstOf(ifSilent(unknown, "conditions"), ifFalse("Ready", degraded), needs("Ready"))},
}

var elastic = family{
	{"elasticsearch.k8s.elastic.co", "Elasticsearch", firstOf(
		current, ifSilent(unknown, "availableNodes", "phase"), ifState("phase", degraded, "Invalid", "Stalled"), allNodes,
		ifState("phase", progressing, "ApplyingChanges", "MigratingData"), color(degraded),
	)},
	{"beat.k8s.elastic.co", "Beat", firstOf(current, ifSilent(unknown, "expectedNodes", "health"), color(degraded))},
	{"logstash.k8s.elastic.co", "Logstash", firstOf(current, color(degraded))},
	// These are red until their first pod is ready.
	{"*.k8s.elastic.co", "Kibana ApmServer EnterpriseSearch ElasticMapsServer Agent", firstOf(current, color(progressing))},
}

func color(red verdict) rule {
	return firstOf(
		ifState("health", healthy, "green"), ifState("health", progressing, "yellow"), ifState("health", red, "red"),
		ifState("health", unknown, "*"), stillWaiting,
	)
}

func allNodes(r report) Status {
	var wanted int64
	for _, set := range r.object.at("spec.nodeSets").items() {
		wanted += set.key("count").number()
	}
	if available := r.status.key("availableNodes").number(); available < wanted {
		return progressing(fmt.Sprintf("%d of %d nodes are available", available, wanted))
	}
	return Status{}
}

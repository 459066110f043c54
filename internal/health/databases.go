package health

import "cmp"

var databases = family{
	{"acid.zalan.do", "postgresql", byState("PostgresClusterStatus", states{healthy: "Running", progressing: "Creating|Updating", degraded: "*"})},
	{"cassandra.rook.io", "Cluster", firstOf(ifSilent(progressing, "racks"), racksReady)},
	{"clickhouse.altinity.com", "ClickHouseInstallation", clickHouse},
	{"clickhouse-keeper.altinity.com", "ClickHouseKeeperInstallation", clickHouse},
	// Ready's reason is the step that failed, unless the operator is still at work.
	{"db.atlasgo.io", "AtlasMigration AtlasSchema", firstOf(ifFalse("Ready", progressing, "Reconciling", "GettingDevDB"), ready)},
	{"k8s.mariadb.com", "MariaDB", mariaDB},
	{"mariadb.mmontes.io", "MariaDB", mariaDB},
	{"k8s.mariadb.com", "Database Grant User", ready},
	// Complete is true for a job that has failed, too.
	{"k8s.mariadb.com", "Backup SqlJob", firstOf(
		current, ifTrue("Complete", degraded, "*Failed"), ifFailing("Complete"), scheduledRunFailed, needs("Complete"),
	)},
	{"psmdb.percona.com", "PerconaServerMongoDB", percona},
	{"pxc.percona.com", "PerconaXtraDBCluster", percona},
	{"solr.apache.org", "SolrCloud", firstOf(
		ifSilent(progressing, "solrNodes"), awaitingReplicas("readyReplicas", "nodes are ready"),
		awaitingReplicas("upToDateNodes", "nodes are up to date"), otherwise(healthy, "All nodes are ready"),
	)},
	{"zookeeper.pravega.io", "ZookeeperCluster", firstOf(
		ifTrue("Error", degraded), ifTrue("Upgrading", progressing),
		awaitingReplicas("readyReplicas", "members are ready"), otherwise(healthy, "All members are ready"),
	)},
}

var (
	clickHouse = byState("status", states{healthy: "Completed", progressing: "InProgress", degraded: "*"})
	mariaDB    = firstOf(
		ifFalse("Ready", suspended, "Suspended"), current, ifAnyFalse(degraded, "Failed"), ifAnyFalse(progressing), needs("Ready"),
	)
	percona = byState("state", states{
		healthy: "ready", suspended: "paused", progressing: "initializing|stopping", degraded: "error", unknown: "*",
	})
)

// scheduledRunFailed finds the one failure that MariaDB's operator tells only in a message.
func scheduledRunFailed(r report) Status {
	if c := r.named("Complete"); c.isFalse() && c.message == "Failed" {
		return degraded("Its last run failed")
	}
	return Status{}
}

func racksReady(r report) Status {
	racks := r.status.key("racks")
	var worst Status
	check := func(name string, members field) {
		worst = worstOf(worst, about("Rack", name, shortOf(racks.key(name).key("readyMembers").number(), members.number(), "members are ready")))
	}
	for _, rack := range r.object.at("spec.datacenter.racks").items() {
		check(rack.key("name").text(), rack.key("members"))
	}
	for _, name := range racks.keys() {
		check(name, racks.key(name).key("members"))
	}
	return cmp.Or(worst, healthy("All members are ready"))
}

package health

import "strings"

var storage = family{
	{"astra.netapp.io", "AppVault", byState("state", states{healthy: "[Aa]vailable", degraded: "[Ff]ailed|[Ee]rror"})},
	{"astra.netapp.io", "Application", ready},
	{"astra.netapp.io", "Backup ExecHooksRun ResourceBackup ResticVolumeBackup Snapshot", byState("state", states{
		healthy: "Completed", progressing: "Pending|Running", degraded: "*",
	})},
	{"astra.netapp.io", "ExecHook", execHook},
	{"astra.netapp.io", "Schedule", firstOf(ifText("error", degraded), otherwise(healthy, "It only holds settings"))},
	// Rook advances observedGeneration only on success.
	{"ceph.rook.io", "CephCluster", firstOf(
		cephComplains, ifState("state", degraded, "Error"), ifState("phase", degraded, "Failure"),
		awaitingState("state", "Created", "Connected"), byState("ceph.health", states{healthy: "HEALTH_OK"}),
	)},
	{"ceph.rook.io", "CephObjectStore", firstOf(ifState("phase", degraded, "Failure"), byState("phase", states{healthy: "Ready|Connected"}))},
	// MinIO's state is a sentence.
	{"minio.min.io", "Tenant", firstOf(
		ifState("currentState", degraded, "*not controlled*", "*already exists*", "*not set*", "Different versions*", "*Not Allowed*"),
		awaitingState("currentState", "Initialized"), ifState("healthStatus", progressing, "red"),
		byState("currentState", states{healthy: "Initialized"}),
	)},
	{"objectbucket.io", "ObjectBucketClaim", byState("phase", states{healthy: "Bound", degraded: "Failed"})},
	{"ocs.openshift.io", "StorageCluster", availableUnlessDegraded},
	{"snapshot.storage.k8s.io", "VolumeSnapshot VolumeSnapshotContent", firstOf(
		ifSet("status.readyToUse", healthy, "It can be restored from"), ifText("error.message", degraded), snapshotFailed, stillWaiting,
	)},
	{"trident.netapp.io", "TridentBackendConfig", firstOf(
		ifState("lastOperationStatus", degraded, "Failed"), awaitingState("lastOperationStatus", "Success"),
		byState("phase", states{healthy: "Bound", degraded: "Lost"}),
	)},
	{"trident.netapp.io", "TridentOrchestrator", byState("status", states{healthy: "Installed", degraded: "Failed|Error"})},
}

// execHook reads the spec, since a hook gets no status.
func execHook(r report) Status {
	switch enabled := r.object.at("spec.enabled"); {
	case !enabled.present():
		return progressing("Waiting for spec.enabled to be set")
	case !enabled.isTrue():
		return suspended("It is turned off")
	}
	return healthy("It is turned on")
}

// cephComplains quotes the checks behind a warning or an error of Ceph itself.
func cephComplains(r report) Status {
	state, checks := r.status.at("ceph.health").text(), r.status.at("ceph.details")
	if state != "HEALTH_WARN" && state != "HEALTH_ERR" {
		return Status{}
	}
	findings := []string{"Ceph reports " + state}
	for _, name := range checks.keys() {
		findings = append(findings, strings.TrimSpace(name+" "+checks.key(name).key("message").text()))
	}
	return degraded(strings.Join(findings, "; "))
}

// snapshotFailed finds an error without a message.
func snapshotFailed(r report) Status {
	if r.status.key("error").present() {
		return degraded("It could not be taken")
	}
	return Status{}
}

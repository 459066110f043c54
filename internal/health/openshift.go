package health

var openShift = family{
	{"apps.openshift.io", "DeploymentConfig", firstOf(
		pausedBySpec, current, ifFalse("Progressing", degraded), ifTrue("ReplicaFailure", degraded), deploymentConfig,
	)},
	{"operator.openshift.io", "IngressController", firstOf(
		current, ifFalse("Admitted", degraded), ifTrue("Degraded", degraded), awaiting("DeploymentReplicasAllAvailable"), availableUnlessDegraded,
	)},
	{"operators.coreos.com", "Subscription", firstOf(
		ifTrue("CatalogSourcesUnhealthy", degraded), ifTrue("ResolutionFailed", degraded), ifTrue("BundleUnpackFailed", degraded),
		ifTrue("InstallPlanFailed", degraded), ifState("state", degraded, "UpgradeFailed"), installPlan,
		byState("state", states{healthy: "AtLatestKnown"}),
	)},
	{"route.openshift.io", "Route", firstOf(
		eachOf("ingress", "Router", "routerName", decidedBy("Admitted")), otherwise(progressing, "Waiting for a router to admit it"),
	)},
}

var configRolledOut = needs("Available", "Progressing")

func deploymentConfig(r report) Status {
	// A test deployment is scaled to zero when it has passed.
	replicas, test := r.object.at("spec.replicas"), r.object.at("spec.test").isTrue()
	c := r.named("Progressing")
	done := c.reason == "NewReplicationControllerAvailable"
	switch {
	case len(r.conditions) == 0:
		return progressing(notReported)
	case r.status.key("replicas").number() == 0 && (replicas.numberOr(1) == 0 || test && done):
		return healthy("It is scaled to zero")
	case c.present() && !done:
		return progressing(c.explain())
	}
	return configRolledOut(r)
}

// installPlan judges the plan of a Subscription. An upgrade that waits for approval leaves the installed version running.
func installPlan(r report) Status {
	pending, gone, installed := r.named("InstallPlanPending"), r.named("InstallPlanMissing"), r.status.key("installedCSV").text()
	switch {
	// Plans that have been carried out are cleaned away.
	case gone.isTrue() && gone.reason != "ReferencedInstallPlanNotFound":
		return degraded(gone.explain())
	case !pending.isTrue():
		return Status{}
	case pending.reason == "RequiresApproval" && installed != "" && r.object.at("spec.installPlanApproval").text() == "Manual":
		return healthy(installed + " is installed, and an upgrade waits for approval")
	}
	return progressing(pending.explain())
}

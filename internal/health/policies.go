package health

const clusterPolicies = "policy.open-cluster-management.io"

var policies = family{
	// Kyverno has one reason, Failed, for every policy that is not ready, even while its webhook is being set up.
	{"kyverno.io", "Policy", needs("Ready")},
	{clusterPolicies, "CertificatePolicy", compliant},
	{clusterPolicies, "ConfigurationPolicy", firstOf(currentBy("lastEvaluatedGeneration"), violations, compliant)},
	{clusterPolicies, "OperatorPolicy", decidedBy("Compliant")},
	// On the hub, a policy lists clusters; its copy for a cluster lists templates.
	{clusterPolicies, "Policy", firstOf(
		ifSet("spec.disabled", healthy, "It is turned off"), placedNowhere,
		eachOf("status", "Cluster", "clustername", nonCompliant), eachOf("details", "Template", "templateMeta.name", nonCompliant), compliant,
	)},
}

var (
	compliant    = byState("compliant", states{healthy: "Compliant", progressing: "Pending", degraded: "*"})
	nonCompliant = ifState("compliant", degraded, "NonCompliant")
)

// violations quotes the first template that a ConfigurationPolicy finds violated.
func violations(r report) Status {
	if r.status.key("compliant").text() != "NonCompliant" {
		return Status{}
	}
	for _, template := range r.status.key("compliancyDetails").items() {
		if c := template.key("conditions").conditions().named("violation"); c.isTrue() {
			return degraded(c.explain())
		}
	}
	return Status{}
}

// placedNowhere finds a policy whose placement has been worked out and selects nothing. It will get no verdict.
func placedNowhere(r report) Status {
	if len(r.status.key("placement").items()) > 0 && len(r.status.key("status").items()) == 0 && !r.status.key("compliant").present() {
		return healthy("Its placement selects no cluster")
	}
	return Status{}
}

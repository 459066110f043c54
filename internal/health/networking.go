package health

import (
	"cmp"
	"slices"
)

var networking = family{
	{"gateway.solo.io", "Gateway MatchableHttpGateway RouteOption RouteTable VirtualHostOption VirtualService", gloo},
	{"gloo.solo.io", "Proxy Settings Upstream UpstreamGroup", gloo},
	{"networking.gke.io", "ManagedCertificate", firstOf(
		eachOf("domainStatus", "Domain", "domain", ifState("status", degraded, "Failed*")),
		byState("certificateStatus", states{healthy: "Active", degraded: "*Failed*"}),
	)},
	{"nmstate.io", "NodeNetworkConfigurationPolicy", firstOf(ifTrue("Ignored", suspended), availableUnlessDegraded)},
	{"proclaim.dogmatiq.io", "DNSSDServiceInstance", firstOf(
		current, ifFalse("Adopted", degraded), ifFailing("Advertised"),
		ifStatus("Discoverable", "Unknown", unknown, []string{"*Error"}), needs("Discoverable"),
	)},
	{"projectcontour.io", "ExtensionService HTTPProxy", firstOf(current, contourErrors, decidedBy("Valid"))},
}

var (
	// The state is a Protocol Buffers enumeration, written as a name or as its number.
	glooState = byState("state", states{healthy: "Accepted|1", suspended: "Pending|0", degraded: "Rejected|2|Warning|3"})
	// Later versions keep a state for each installation.
	gloo = firstOf(eachIn("statuses", "Gloo in", glooState), glooState)
)

// contourErrors quotes the errors inside Valid. A proxy and those that it includes are invalid until all of them exist,
// so that alone is Progressing.
func contourErrors(r report) Status {
	valid := r.named("Valid")
	if !valid.isFalse() {
		return Status{}
	}
	var worst Status
	for _, problem := range valid.entry.key("errors").items() {
		v, reason := degraded, problem.key("reason").text()
		if slices.Contains([]string{"IncludeNotFound", "Orphaned"}, reason) {
			v = progressing
		}
		worst = worstOf(worst, v(cmp.Or(problem.key("message").text(), reason, valid.explain())))
	}
	return worst
}

var threeScale = family{
	// Available is false without a reason while its Deployments start.
	{"apps.3scale.net", "APIManager", firstOf(current, ifFalse("Available", degraded, "?*"), deploymentsStarted, needs("Available"))},
	{"capabilities.3scale.net", "Backend Product", firstOf(threeScaleTrouble, needs("Synced"))},
	{"capabilities.3scale.net", "Application Tenant", firstOf(ifState("state", suspended, "suspended"), ready)},
	{"capabilities.3scale.net", "ActiveDoc ApplicationAuth CustomPolicyDefinition Developer* OpenAPI ProxyConfigPromote", firstOf(
		ifState("developerUserState", suspended, "suspended"), threeScaleTrouble, ifTrue("Waiting", suspended), needs("Ready"),
	)},
}

var threeScaleTrouble = firstOf(current, ifTrue("Invalid", degraded), ifTrue("Orphan", degraded), ifTrue("Failed", degraded))

func deploymentsStarted(r report) Status {
	count := func(key string) int64 { return int64(len(r.status.key("deployments").key(key).items())) }
	return shortOf(count("ready"), count("ready")+count("starting")+count("stopped"), "Deployments are ready")
}

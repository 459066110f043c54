package health

import (
	"cmp"
	"slices"
	"strings"
)

var gatewayAPI = family{
	{"gateway.networking.k8s.io", "GatewayClass", decidedBy("Accepted")},
	{"gateway.networking.*k8s.io", "Gateway *ListenerSet", gateway},
	{"gateway.networking.k8s.io", "*Route", route},
	{"gateway.networking.*k8s.io", "*Policy", policy},
}

// attached judges a gateway, a listener, or a route or policy as one of its parents sees it.
var attached = firstOf(
	ifFalse("Accepted", degraded), ifFalse("ResolvedRefs", degraded),
	ifTrue("Conflicted", degraded), ifTrue("PartiallyInvalid", degraded),
	needsReported("Accepted", "Programmed", "ResolvedRefs"),
)

func gateway(r report) Status {
	worst := worstOf(attached(r), needs("Programmed")(r))
	for _, listener := range r.status.key("listeners").items() {
		worst = worstOf(worst, about("Listener", listener.key("name").text(), attached(reportAt(r.object, listener))))
	}
	return worst
}

func route(r report) Status {
	var worst Status
	for _, entry := range r.status.key("parents").items() {
		parent, ref := reportAt(r.object, entry), entry.key("parentRef")
		// Controllers leave behind their entry for a parent that the route no longer names.
		if parent.behind() && !namesParent(r.object, ref) {
			continue
		}
		worst = worstOf(worst, about("Parent", ref.key("name").text(), attached(parent)))
	}
	return cmp.Or(worst, progressing("Waiting for a parent to accept it"))
}

func namesParent(o, parent field) bool {
	identity := func(ref field) [4]string {
		return [4]string{
			cmp.Or(ref.key("namespace").text(), o.at("metadata.namespace").text()),
			ref.key("name").text(), ref.key("sectionName").text(), ref.key("port").word(),
		}
	}
	return slices.ContainsFunc(o.at("spec.parentRefs").items(), func(ref field) bool { return identity(ref) == identity(parent) })
}

func policy(r report) Status {
	var worst Status
	for _, entry := range r.status.key("ancestors").items() {
		worst = worstOf(worst, about("Ancestor", entry.at("ancestorRef.name").text(), attached(reportAt(r.object, entry))))
	}
	return cmp.Or(worst, progressing("Waiting for a gateway to accept it"))
}

var istio = family{
	// The state is a Protocol Buffers enumeration, written as a name or as its number.
	{"install.istio.io", "IstioOperator", firstOf(
		ifState("status", healthy, "HEALTHY", "3"), ifState("status", degraded, "ERROR", "4", "ACTION_REQUIRED", "5"),
		ifState("status", unknown, "NONE", "0"), ifState("status", progressing, "*"), stillWaiting,
	)},
	{"sailoperator.io", "Istio IstioRevision IstioCNI ZTunnel", firstOf(current, ifFailing("Reconciled"), eventuallyReady)},
	{"*.istio.io", "*", istioAnalysis},
}

// istioAnalysis reads the findings that istiod writes if its analysis is turned on. Without an error among them, Istio's
// configuration has no health.
func istioAnalysis(r report) Status {
	for _, finding := range r.status.key("validationMessages").items() {
		if strings.EqualFold(finding.key("level").word(), "Error") {
			found := strings.TrimSpace(finding.at("type.code").text() + " " + finding.at("type.name").text())
			return firstOf(current, otherwise(degraded, "Istio's analysis found an error: "+found))(r)
		}
	}
	return Status{}
}

var knative = family{
	{"serving.knative.dev", "Service", firstOf(
		current, ifFalse("ConfigurationsReady", degraded), ifFalse("RoutesReady", degraded), ifFalse("Ready", degraded),
		awaiting("ConfigurationsReady", "RoutesReady"), needs("Ready"),
	)},
	{"serving.knative.dev", "Configuration Revision Route", ready},
	// These are not ready until what they refer to is.
	{"serving.knative.dev", "DomainMapping", eventuallyReady},
	{"eventing.knative.dev", "Broker Trigger KafkaSink", eventuallyReady},
	{"messaging.knative.dev", "*Channel Subscription", eventuallyReady},
	{"flows.knative.dev", "Sequence Parallel", eventuallyReady},
	{"sources.knative.dev", "*Source SinkBinding", eventuallyReady},
	{"sinks.knative.dev", "*Sink", eventuallyReady},
	{"operator.knative.dev", "KnativeServing KnativeEventing", firstOf(
		current, ifFailing("InstallSucceeded"), ifFailing("VersionMigrationEligible"),
		awaiting("DependenciesInstalled", "InstallSucceeded", "DeploymentsAvailable"), needs("Ready"),
	)},
}

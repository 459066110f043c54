package health

import (
	"fmt"
	"strings"
)

var crossplane = family{
	{"pkg.crossplane.io", "Provider", firstOf(
		crossplaneSynced, ifFalse("Installed", degraded), ifFalse("Healthy", degraded), needs("Healthy", "Installed"),
	)},
	{"pkg.crossplane.io", "Configuration Function", firstOf(crossplaneSynced, needs("Healthy", "Installed"))},
	{"pkg.crossplane.io", "Lock *Config", crossplaneSetting},
	{"apiextensions.crossplane.io", "Composition CompositionRevision EnvironmentConfig", crossplaneSetting},
	{"stacks.crossplane.io", "*Install", func(r report) Status {
		return crossplaneResource(reportAt(r.object, r.status.key("conditionedStatus")))
	}},
	{"*.crossplane.io", providerSettings, crossplaneSetting},
	{"*.crossplane.io", "*", crossplaneResource},
	{"*.upbound.io", providerSettings, crossplaneSetting},
	{"*.upbound.io", "*", crossplaneResource},
}

// providerSettings are spelled out because managed resources, too, have names that end in Config.
const providerSettings = "ProviderConfig ClusterProviderConfig ProviderConfigUsage ClusterProviderConfigUsage StoreConfig"

var (
	// Ready stays true for what exists in the cloud while a change to it fails, so these come first.
	crossplaneSynced = firstOf(
		ifFalse("Synced", suspended, "ReconcilePaused"), current,
		ifFalse("Synced", degraded), ifFalse("LastAsyncOperation", degraded), awaiting("Synced", "AsyncOperation"),
	)
	crossplaneResource = firstOf(crossplaneSynced, ifFalse("Succeeded", degraded), needsReported(
		"Ready", "Healthy", "RevisionHealthy", "RuntimeHealthy", "Established", "Offered",
		"Succeeded", "Scheduling", "Watching", "ValidPipeline",
	))
	crossplaneSetting = firstOf(
		crossplaneSynced, awaiting("Ready", "Healthy", "ValidPipeline"), otherwise(healthy, "It only holds settings"),
	)
)

var configConnector = family{
	{"core.cnrm.cloud.google.com", "ServiceMapping", firstOf()},
	{"*core.cnrm.cloud.google.com", "*", firstOf(current, connectorHealthy, connectorResource)},
	{"*.cnrm.cloud.google.com", "*", connectorResource},
}

var connectorResource = firstOf(
	current, ifFalse("Ready", suspended, "DependencyNotReady"),
	ifFalse("Ready", degraded, "DependencyNotFound", "ManagementConflict"), eventuallyReady,
)

// connectorHealthy judges the objects that configure Config Connector itself.
func connectorHealthy(r report) Status {
	switch flag := r.status.key("healthy"); {
	case !flag.present():
		return Status{}
	case flag.isTrue():
		return healthy("It reports no error")
	}
	problems := []string{"It is not healthy"}
	for _, problem := range r.status.key("errors").items() {
		problems = append(problems, problem.text())
	}
	return degraded(strings.Join(problems, ": "))
}

var clusterAPI = family{
	{"cluster.x-k8s.io", "Cluster", firstOf(
		capiTrouble, ifNotReadyWith(progressing, "Info"), ifFalse("Ready", degraded), capiPhase("Provisioned"),
	)},
	{"cluster.x-k8s.io", "Machine MachineDeployment", firstOf(capiTrouble, capiPhase("Running"))},
	// A pool is Scaling when an autoscaler outside Cluster API sets its size.
	{"cluster.x-k8s.io", "MachinePool", firstOf(capiTrouble, ifState("phase", degraded, "Unknown"), capiPhase("Running", "Scaling"))},
	{"cluster.x-k8s.io", "MachineSet", firstOf(capiTrouble, needsReported("Ready", "MachinesReady"))},
	{"cluster.x-k8s.io", "MachineHealthCheck", firstOf(capiTrouble, machinesHealthy)},
	{"addons.cluster.x-k8s.io", "ClusterResourceSet", decidedBy("ResourcesApplied")},
	{"controlplane.cluster.x-k8s.io", "AWSManagedControlPlane", capiProvider},
	{"*.cluster.x-k8s.io", "*ControlPlane *Cluster *Machine *MachinePool *Config HelmChartProxy", onceReported(capiProvider)},
}

var (
	capiTrouble = firstOf(
		pausedBySpec, ifAnnotated("cluster.x-k8s.io/paused", "*", suspended, "It is paused"), ifTrue("Paused", suspended),
		current, ifState("phase", degraded, "Failed"), ifState("failureReason", degraded, "*"), ifSevere,
	)
	// API version v1beta2 sums some kinds up in Available, not Ready.
	capiProvider = firstOf(capiTrouble, needsReported("Ready", "Available"))
)

// capiPhase is Healthy in one of the phases, unless a summary condition says otherwise.
func capiPhase(done ...string) rule {
	return firstOf(
		awaiting("Ready", "Available"), ifTrue("RollingOut", progressing),
		ifState("phase", healthy, done...), ifState("phase", progressing, "*"), stillWaiting,
	)
}

// ifSevere is Degraded if any condition is false with the severity Error.
func ifSevere(r report) Status {
	for _, c := range r.conditions {
		if c.isFalse() && c.entry.key("severity").text() == "Error" {
			return r.quote(c, degraded)
		}
	}
	return Status{}
}

func ifNotReadyWith(v verdict, severity string) rule {
	return func(r report) Status {
		if c := r.named("Ready"); c.isFalse() && c.entry.key("severity").text() == severity {
			return r.quote(c, v)
		}
		return Status{}
	}
}

func machinesHealthy(r report) Status {
	well, expected := r.status.key("currentHealthy"), r.status.key("expectedMachines").number()
	message := fmt.Sprintf("%d of %d machines are healthy", well.number(), expected)
	switch {
	case !well.present():
		return progressing(notReported)
	case well.number() < expected:
		return degraded(message)
	}
	return healthy(message)
}

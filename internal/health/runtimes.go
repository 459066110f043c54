package health

// runtimes has the operators that run virtual machines, functions and whole clusters.
var runtimes = family{
	{"cdi.kubevirt.io", "DataVolume", firstOf(
		ifState("phase", healthy, "Succeeded"), ifFalse("Running", degraded, "Error"),
		byState("phase", states{suspended: "Paused", degraded: "Failed|Unknown"}),
	)},
	{"kubevirt.io", "VirtualMachine", firstOf(
		ifTrue("Paused", suspended), ifState("printableStatus", suspended, "Stopped"), ifTrue("Failure", degraded),
		ifState("printableStatus", degraded, "*BackOff", "ErrImagePull", "DataVolumeError"), needs("Ready"),
	)},
	{"kubevirt.io", "VirtualMachineInstance", firstOf(
		ifState("phase", degraded, "Failed"), ifState("phase", suspended, "Succeeded"), ifState("phase", unknown, "Unknown"),
		awaitingState("phase", "Running"), ifTrue("Paused", suspended), ready,
	)},
	// Gardener sums a cluster's conditions up in a label.
	{"core.gardener.cloud", "Shoot", firstOf(
		current, ifState("lastOperation.state", degraded, "Failed"),
		ifLabeled(shootStatus, "unhealthy", degraded, "Gardener finds it unhealthy"),
		ifLabeled(shootStatus, "unknown", unknown, "Gardener cannot tell how it is"),
		ifLabeled(shootStatus, "healthy", healthy, "Gardener finds it healthy"), otherwise(progressing, "Waiting for Gardener to find it healthy"),
	)},
	// Its conditions are copies of a Deployment's, so Progressing stays true after a rollout.
	{"core.spinkube.dev", "SpinApp", firstOf(
		current, ifFailing("Progressing"), rollingOut, ifFalse("Available", degraded),
		awaitingReplicas("readyReplicas", "pods are ready"), needs("Available"),
	)},
	{"openfaas.com", "Function", firstOf(current, ifTrue("Stalled", degraded), scaledToZero, ifFalse("Ready", degraded), awaiting("Healthy"), ready)},
}

const shootStatus = "shoot.gardener.cloud/status"

func rollingOut(r report) Status {
	if c := r.named("Progressing"); underWay(c) {
		return progressing(c.explain())
	}
	return Status{}
}

func scaledToZero(r report) Status {
	if r.named("Ready").isTrue() && r.status.key("replicas").number() == 0 {
		return suspended("It is scaled to zero")
	}
	return Status{}
}

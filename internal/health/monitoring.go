package health

// Monitors, probes and rules have no status to wait for.
var prometheus = family{
	// Available has a third value, Degraded, for when only some pods are ready. That is how a rollout looks.
	{"monitoring.coreos.com", "Prometheus PrometheusAgent Alertmanager ThanosRuler", firstOf(
		pausedBySpec, current, ifFalse("Reconciled", degraded), ifFalse("Available", progressing, "SomePodsNotReady"),
		ifFalse("Available", degraded), awaiting("Reconciled"), needs("Available"),
	)},
}

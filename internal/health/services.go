package health

// services has the operators for identities, credentials and services outside the cluster.
var services = family{
	{"iammanager.keikoproj.io", "Iamrole", byState("state", states{
		healthy: "Ready", degraded: "Error|PolicyNotAllowed|RoleNameNotAvailable|RolesMaxLimitReached",
	})},
	{"k8s.keycloak.org", "Keycloak", firstOf(current, ifTrue("HasErrors", degraded), ifTrue("RollingUpdate", progressing), needs("Ready"))},
	{"onepassword.com", "OnePasswordItem", ready},
	// Succeeded is about the last operation, and false while that runs. Ready stays true if an update fails.
	{"services.cloud.sap.com", "ServiceBinding ServiceInstance", firstOf(
		current, ifTrue("Failed", degraded), ifFalse("Succeeded", progressing, "*InProgress"), ifFalse("Succeeded", degraded),
		needsReported("Succeeded", "Ready"),
	)},
}

package health

var certManager = family{
	{"cert-manager.io", "Certificate", firstOf(ifTrue("Issuing", progressing), certificate)},
	{"cert-manager.io", "Issuer ClusterIssuer", ready},
	{"cert-manager.io", "CertificateRequest", firstOf(
		ifTrue("Denied", degraded), ifTrue("InvalidRequest", degraded), eventuallyReady,
	)},
	{"acme.cert-manager.io", "Order Challenge", firstOf(
		ifState("state", healthy, "valid"), ifState("state", degraded, "invalid", "expired", "errored"),
		ifState("state", progressing, "*"), stillWaiting,
	)},
	{"trust.cert-manager.io", "Bundle", firstOf(current, ifFailing("Synced"), needs("Synced"))},
	{"certmanager.k8s.io", "Certificate Issuer ClusterIssuer", ready},
}

// certificate explains a Certificate that is not ready by its failed issuance, which says more than Ready does.
func certificate(r report) Status {
	if r.named("Ready").isFalse() {
		return firstOf(current, ifFailing("Issuing"), ready)(r)
	}
	return ready(r)
}

var externalSecrets = family{
	{"external-secrets.io", "ClusterExternalSecret ClusterPushSecret", latestCondition(firstOf(
		ifTrue("NotReady", degraded), ifTrue("PartiallyReady", degraded), ready,
	))},
	{"external-secrets.io", "ExternalSecret PushSecret SecretStore ClusterSecretStore", ready},
	{"kubernetes-client.io", "ExternalSecret", firstOf(
		current, ifState("status", healthy, "SUCCESS"), ifState("status", degraded, "ERROR*"), stillWaiting,
	)},
}

// latestCondition is for a controller that appends each new state and leaves the earlier ones true.
func latestCondition(judge rule) rule {
	return func(r report) Status {
		r.conditions = r.conditions[max(len(r.conditions)-1, 0):]
		return judge(r)
	}
}

var sealedSecrets = family{
	{"bitnami.com", "SealedSecret", decidedBy("Synced")},
}

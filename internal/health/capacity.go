package health

var keda = family{
	// Active is false whenever there is no work, so it is no sign of trouble.
	{"keda.sh", "ScaledObject ScaledJob", firstOf(
		current, ifFalse("Ready", degraded), ifFailing("Ready"), ifTrue("Fallback", degraded), ifTrue("Paused", suspended),
		needs("Ready"),
	)},
}

var karpenter = family{
	{"karpenter.sh", "NodeClaim", firstOf(current, ifTrue("Disrupting", suspended), ready)},
	{"karpenter.sh", "NodePool", ready},
	{"karpenter.*", "*NodeClass", ready},
}

package health

// Alert and Provider have no status.
var flux = family{
	{"source.toolkit.fluxcd.io", "HelmRepository", firstOf(fluxSuspended, ociRepository, fluxObject)},
	{"source.toolkit.fluxcd.io", "*", fluxObject},
	{"source.extensions.fluxcd.io", "ArtifactGenerator", fluxObject},
	{"kustomize.toolkit.fluxcd.io", "Kustomization", fluxObject},
	{"helm.toolkit.fluxcd.io", "HelmRelease", fluxObject},
	{"image.toolkit.fluxcd.io", "*", fluxObject},
	{"notification.toolkit.fluxcd.io", "Receiver", fluxObject},
}

var (
	fluxSuspended = ifSet("spec.suspend", suspended, "It is suspended")

	// Flux leaves status.observedGeneration behind while it retries, so only a condition's own says if a failure is old.
	fluxObject = firstOf(
		fluxSuspended, ifTrue("Stalled", degraded), ifTrue("FetchFailed", degraded),
		// Older controllers make Ready false, not unknown, during a first attempt. A retry has another reason.
		ifFalse("Ready", progressing, "Progressing"),
		ifTrue("Reconciling", progressing, "NewGeneration", "Scanning", "AccessingRepository", "ApplyingPolicy"),
		ifFalse("Ready", degraded), needs("Ready"),
	)
)

func ociRepository(r report) Status {
	if r.object.at("spec.type").text() == "oci" && len(r.conditions) == 0 {
		return healthy("An OCI repository is only an address, and gets no status")
	}
	return Status{}
}

package health

func apiService(o field) Status {
	switch available := o.at("status.conditions").conditions().named("Available"); {
	case available.isTrue():
		return healthy("")
	case available.present():
		return progressing(available.explain())
	}
	return progressing("Waiting for a status")
}

// definition judges a CustomResourceDefinition.
func definition(o field) Status {
	all := o.at("status.conditions").conditions()
	names, schema, established := all.named("NamesAccepted"), all.named("NonStructuralSchema"), all.named("Established")
	switch {
	case o.at("metadata.deletionTimestamp").present() || all.named("Terminating").isTrue():
		return progressing("Being deleted")
	case names.isFalse():
		return degraded("Its names were refused: " + names.explain())
	case schema.isTrue():
		return degraded("Its schema is not structural: " + schema.explain())
	case established.isTrue():
		return healthy("")
	case established.reason == "Installing", !names.present() && !established.present():
		// Other conditions, such as the approval of a k8s.io group, can be written a moment before these two.
		return progressing("Being installed")
	}
	return degraded("Not established")
}

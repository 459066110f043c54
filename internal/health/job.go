package health

// job counts only conditions that are true. A resumed Job keeps Suspended=False while it runs, and a hook must not pass
// for finished because of it.
func job(o field) Status {
	all := o.at("status.conditions").conditions()
	switch failed, complete := all.named("Failed"), all.named("Complete"); {
	case failed.isTrue():
		return degraded(failed.explain())
	case all.named("Suspended").isTrue():
		return suspended("The Job is suspended")
	case complete.isTrue():
		return healthy(complete.message)
	}
	return progressing("Not finished")
}

func cronJob(o field) Status {
	scheduled, succeeded := o.at("status.lastScheduleTime").time(), o.at("status.lastSuccessfulTime").time()
	switch {
	case o.at("spec.suspend").isTrue():
		// Suspended would hold up every later wave.
		return healthy("The schedule is suspended")
	case !o.at("status").present():
		return progressing("Waiting for a status")
	case scheduled.IsZero():
		return healthy("No run has been due yet")
	case succeeded.IsZero():
		return healthy("No run has succeeded yet")
	case len(o.at("status.active").items()) > 0:
		return healthy("A run is under way")
	case succeeded.Before(scheduled):
		return degraded("The last run did not succeed")
	}
	return healthy("")
}

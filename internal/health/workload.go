package health

import "fmt"

const notObserved = "Waiting for its controller to see the latest change"

func unobserved(o field) bool {
	return o.at("status.observedGeneration").number() < o.at("metadata.generation").number()
}

func wantedReplicas(o field) int64 {
	return o.at("spec.replicas").numberOr(1)
}

func tooFew(have, want int64, state string) Status {
	return progressing(fmt.Sprintf("%d of %d pods are %s", have, want, state))
}

func deployment(o field) Status {
	wanted, running := wantedReplicas(o), o.at("status.replicas").number()
	updated, available := o.at("status.updatedReplicas").number(), o.at("status.availableReplicas").number()
	switch {
	case o.at("spec.paused").isTrue():
		return suspended("The rollout is paused")
	case unobserved(o):
		return progressing(notObserved)
	case o.at("status.conditions").conditions().named("Progressing").reason == "ProgressDeadlineExceeded":
		return degraded("The rollout passed its progress deadline")
	case updated < wanted:
		return tooFew(updated, wanted, "updated")
	case running > updated:
		return progressing(fmt.Sprintf("%d of %d pods are old and have yet to stop", running-updated, running))
	case available < updated:
		return tooFew(available, updated, "available")
	}
	return healthy("")
}

func statefulSet(o field) Status {
	wanted, ready, updated := wantedReplicas(o), o.at("status.readyReplicas").number(), o.at("status.updatedReplicas").number()
	strategy := o.at("spec.updateStrategy")
	switch {
	case unobserved(o) || o.at("status.observedGeneration").number() == 0:
		return progressing(notObserved)
	case ready < wanted:
		return tooFew(ready, wanted, "ready")
	case strategy.at("type").text() == "OnDelete":
		return healthy("")
	case strategy.at("rollingUpdate").present():
		// Pods below the partition stay old on purpose, so the two revisions may never meet.
		if due := wanted - strategy.at("rollingUpdate.partition").number(); updated < due {
			return tooFew(updated, due, "updated")
		}
	case o.at("status.updateRevision").text() != o.at("status.currentRevision").text():
		return tooFew(updated, wanted, "updated")
	}
	return healthy("")
}

func daemonSet(o field) Status {
	wanted := o.at("status.desiredNumberScheduled").number()
	updated, available := o.at("status.updatedNumberScheduled").number(), o.at("status.numberAvailable").number()
	switch {
	case unobserved(o):
		return progressing(notObserved)
	case o.at("spec.updateStrategy.type").text() == "OnDelete":
		return healthy("")
	case updated < wanted:
		return tooFew(updated, wanted, "updated")
	case available < wanted:
		return tooFew(available, wanted, "available")
	}
	return healthy("")
}

func replicaSet(o field) Status {
	wanted, available := wantedReplicas(o), o.at("status.availableReplicas").number()
	failure := o.at("status.conditions").conditions().named("ReplicaFailure")
	switch {
	case unobserved(o):
		return progressing(notObserved)
	case failure.isTrue():
		return degraded(failure.explain())
	case available < wanted:
		return tooFew(available, wanted, "available")
	}
	return healthy("")
}

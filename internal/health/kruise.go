package health

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

var kruise = family{
	{"apps.kruise.io", "CloneSet", kruiseSet("spec.updateStrategy", replicasBy("updatedAvailableReplicas"))},
	{"apps.kruise.io", "StatefulSet", kruiseSet(rollingUpdate, replicasBy("updatedAvailableReplicas"))},
	{"apps.kruise.io", "DaemonSet", kruiseSet(rollingUpdate, daemonPods)},
	{"apps.kruise.io", "AdvancedCronJob", firstOf(pausedBySpec, advancedCronJob)},
	{"apps.kruise.io", "BroadcastJob", firstOf(
		podsFailed, byState("phase", states{healthy: "completed", suspended: "paused", degraded: "failed"}),
	)},
	{"game.kruise.io", "GameServerSet", kruiseSet(rollingUpdate, replicasBy("updatedReadyReplicas"))},
	{"game.kruise.io", "GameServer", firstOf(gameServerPod, byState("currentState", states{healthy: "Ready", degraded: "Crash"}))},
	{"rollouts.kruise.io", "Rollout", firstOf(
		current, ifState("phase", healthy, "Healthy"), ifState("phase", suspended, "Disabled"),
		ifState("canaryStatus.currentStepState", suspended, "StepPaused"), ifState("blueGreenStatus.currentStepState", suspended, "StepPaused"),
		byState("phase", states{}),
	)},
}

const rollingUpdate = "spec.updateStrategy.rollingUpdate"

// podCounts says how far a set of pods has come. Those that are done are both updated and available.
type podCounts struct{ wanted, updated, done int64 }

func replicasBy(done string) func(report) podCounts {
	return func(r report) podCounts {
		wanted := max(r.object.at("spec.replicas").numberOr(1), r.status.key("replicas").number())
		return podCounts{wanted, r.status.key("updatedReplicas").number(), r.status.key(done).number()}
	}
}

// daemonPods wants at least one pod, since a count of zero is also how the status starts.
func daemonPods(r report) podCounts {
	updated := r.status.key("updatedNumberScheduled").number()
	return podCounts{max(r.status.key("desiredNumberScheduled").number(), 1), updated, min(updated, r.status.key("numberAvailable").number())}
}

// kruiseSet judges a set of pods whose update can be paused, or held at a partition, in the field strategy.
func kruiseSet(strategy string, count func(report) podCounts) rule {
	failure := firstOf(
		ifTrue("FailedScale", degraded), ifTrue("FailedUpdate", degraded), ifTrue("FailedCreatePod", degraded), ifTrue("FailedUpdatePod", degraded),
	)
	return firstOf(
		current, ifSilent(progressing, "observedGeneration"), ifSet(strategy+".paused", suspended, "Its update is paused"),
		func(r report) Status {
			pods := count(r)
			waiting := shortOf(pods.done, pods.wanted, "pods are updated and available")
			if waiting.Code == "" {
				return healthy("All pods are updated and available")
			}
			if held := partition(r.object.at(strategy).key("partition"), pods.wanted); pods.updated < pods.wanted && pods.updated >= pods.wanted-held {
				waiting = suspended(fmt.Sprintf("Its partition holds the update at %d of %d pods", pods.updated, pods.wanted))
			}
			return cmp.Or(failure(r), waiting)
		},
	)
}

// partition reads how many pods keep their old version: a number, or a percentage that is rounded up.
func partition(f field, pods int64) int64 {
	digits, percent := strings.CutSuffix(cmp.Or(f.word(), "0"), "%")
	held, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		f.complain("a number or a percentage")
	}
	if percent {
		return (held*pods + 99) / 100
	}
	return held
}

// advancedCronJob has only the time of the last start to go by: the status does not say how a run ended.
func advancedCronJob(r report) Status {
	switch last := r.status.key("lastScheduleTime").text(); {
	case len(r.status.key("active").items()) > 0:
		return progressing("A run is active")
	case last != "":
		return healthy("It last ran at " + last)
	}
	return progressing("Waiting for its first run")
}

// podsFailed finds a BroadcastJob that has completed although some of its pods failed, as its failure policy may allow.
func podsFailed(r report) Status {
	if failed := r.status.key("failed").number(); failed > 0 && r.status.key("phase").text() == "completed" {
		return degraded(fmt.Sprintf("%d of %d pods failed", failed, r.status.key("desired").number()))
	}
	return Status{}
}

// gameServerPod finds a server that counts as ready while Kruise has taken its pod out of service.
func gameServerPod(r report) Status {
	state, desired := r.status.key("currentState").text(), r.status.key("desiredState").text()
	if state != "Ready" {
		return Status{}
	}
	if desired != "" && desired != state {
		return progressing("Waiting to be " + desired)
	}
	if c := r.status.at("podStatus.conditions").conditions().named("KruisePodReady"); c.present() && !c.isTrue() {
		return degraded(c.explain())
	}
	return Status{}
}

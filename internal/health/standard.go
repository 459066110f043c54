package health

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// FromConditions judges a custom resource by the conditions that many controllers share: Ready (or else Available),
// Stalled and Reconciling. An object with none of them has no health, nor has a kind of Kubernetes or of Argo CD itself.
//
// Healthy needs a current, true Ready or Available and no sign to the contrary: controllers often leave Ready true for
// what still runs while they fail to apply a change.
func FromConditions(body map[string]any) Status {
	if ownKind(kindOf(body)) {
		return Status{}
	}
	var problem string
	o := field{value: body, problem: &problem}
	all := o.at("status.conditions").conditions()
	unreadable := problem
	ready, stalled, reconciling := all.named("Ready"), all.named("Stalled"), all.named("Reconciling")
	if !ready.present() {
		ready = all.named("Available")
	}
	if !ready.present() && !stalled.isTrue() && !reconciling.isTrue() {
		return Status{}
	}
	failure, unfinished := all.first(failing), all.first(underWay)
	phase := o.at("status.phase").text()
	switch {
	case unreadable != "":
		return unknown(unreadable)
	case o.at("spec.suspend").isTrue() || o.at("spec.paused").isTrue() || all.named("Paused").isTrue():
		return suspended("Its controller is told to leave it alone")
	case outdated(o, o.at("status")) || ready.present() && outdated(o, ready.entry):
		return progressing(notObserved)
	case failure.present():
		return degraded(failure.explain())
	case phase == "Failed" || phase == "Error" || phase == "Degraded":
		return degraded("Its phase is " + phase)
	case ready.present() && !ready.isTrue():
		return progressing(ready.explain())
	case unfinished.present():
		return progressing(unfinished.explain())
	}
	return healthy(ready.message)
}

// ownKind reports whether a kind is served by Kubernetes itself or is one of Argo CD's. Groups are listed because many
// that end in k8s.io, such as the Gateway API's, are custom resources.
func ownKind(kind schema.GroupKind) bool {
	switch kind.Group {
	case "", "apps", "autoscaling", "batch", "extensions", "policy",
		"admissionregistration.k8s.io", "apiextensions.k8s.io", "apiregistration.k8s.io", "authentication.k8s.io",
		"authorization.k8s.io", "certificates.k8s.io", "coordination.k8s.io", "discovery.k8s.io", "events.k8s.io",
		"flowcontrol.apiserver.k8s.io", "internal.apiserver.k8s.io", "networking.k8s.io", "node.k8s.io",
		"rbac.authorization.k8s.io", "resource.k8s.io", "scheduling.k8s.io", "storage.k8s.io", "storagemigration.k8s.io":
		return true
	case "argoproj.io":
		return kind.Kind == "Application" || kind.Kind == "AppProject" || kind.Kind == "ApplicationSet"
	}
	return false
}

// outdated reports whether a status or condition says that it describes an earlier generation of the object.
func outdated(o, statement field) bool {
	generation, observed := o.at("metadata.generation").number(), statement.key("observedGeneration")
	if text, quoted := observed.value.(string); quoted {
		// Some controllers quote the number; others put a hash there.
		number, err := strconv.ParseInt(text, 10, 64)
		return err == nil && number < generation
	}
	return observed.numberOr(generation) < generation
}

// first returns the first condition that is wanted and has not been superseded.
func (all conditions) first(wanted func(condition) bool) condition {
	last := map[string]int{}
	for i, c := range all {
		last[c.name] = i
	}
	for i, c := range all {
		if last[c.name] == i && wanted(c) {
			return c
		}
	}
	return condition{}
}

// failing reports whether a condition tells of a failure. Ready=False alone does not: it is also how things start.
func failing(c condition) bool {
	switch {
	case c.name == "Progressing":
		return !c.isTrue() && soundsFailed(c.reason)
	case undesirable(c.name):
		return c.isTrue()
	case desirable(c.name):
		return c.isFalse() && (c.entry.key("severity").text() == "Error" || soundsFailed(c.reason))
	}
	return false
}

// underWay reports whether a condition tells of unfinished work.
func underWay(c condition) bool {
	switch c.name {
	case "Reconciling":
		return c.isTrue()
	case "Progressing":
		// Kinds modelled on Deployment leave it true when they are done, with a reason such as NewReplicaSetAvailable.
		return c.isTrue() && !strings.HasSuffix(c.reason, "Available")
	}
	return desirable(c.name) && c.isFalse()
}

// negated matches a name such as NotReady or NoError, but not NodeReady.
var negated = regexp.MustCompile(`Not?[A-Z]`)

// desirable reports whether a condition's name says that it ought to be true.
func desirable(name string) bool {
	return !negated.MatchString(name) && hasSuffix(name, "Ready", "Available", "Healthy", "Synced")
}

// undesirable reports whether a condition's name says that it ought not to be true.
func undesirable(name string) bool {
	return !negated.MatchString(name) && (strings.HasPrefix(name, "Invalid") || hasSuffix(name, "Stalled", "Degraded", "Failed", "Failure", "Error"))
}

func soundsFailed(reason string) bool {
	reason = strings.ToLower(reason)
	return slices.ContainsFunc([]string{"fail", "error", "invalid", "denied", "degraded", "exceeded", "backoff", "aborted"},
		func(word string) bool { return strings.Contains(reason, word) })
}

func hasSuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

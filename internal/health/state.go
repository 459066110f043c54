package health

import (
	"fmt"
	"slices"
	"strings"
)

// The rules in this file read fields other than conditions.

// ifSet matches an object in which a boolean field is true.
func ifSet(place string, v verdict, message string) rule {
	return func(r report) Status {
		if r.object.at(place).isTrue() {
			return v(message)
		}
		return Status{}
	}
}

// ifAnnotated matches an object with an annotation whose value matches a pattern.
func ifAnnotated(name, pattern string, v verdict, message string) rule {
	return ifMarked("metadata.annotations", name, pattern, v, message)
}

// ifLabeled is like ifAnnotated, for a label.
func ifLabeled(name, pattern string, v verdict, message string) rule {
	return ifMarked("metadata.labels", name, pattern, v, message)
}

func ifMarked(place, name, pattern string, v verdict, message string) rule {
	return func(r report) Status {
		if mark := r.object.at(place).key(name); mark.present() && matches(mark.text(), pattern) {
			return v(message)
		}
		return Status{}
	}
}

// details are the fields in which operators explain a state beside them.
var details = []string{"message", "failureMessage", "phaseReason", "error", "errorMessage", "errorDescription", "description", "reason"}

// ifState matches a status in which a field such as phase, or job.state, matches one of the patterns.
func ifState(place string, v verdict, patterns ...string) rule {
	return func(r report) Status {
		state := r.status.at(place).word()
		if state == "" || !matches(state, patterns...) {
			return Status{}
		}
		beside := r.status
		if dot := strings.LastIndexByte(place, '.'); dot >= 0 {
			beside = beside.at(place[:dot])
		}
		for _, detail := range details {
			value := beside.key(detail).value
			if list, _ := value.([]any); len(list) > 0 {
				value = list[0]
			}
			if text, _ := value.(string); text != "" {
				return v(state + ": " + text)
			}
		}
		return v("Its " + place + " is " + state)
	}
}

// states sorts the values of a field by health. Each holds patterns separated by |, and they are tried in this order.
type states struct{ healthy, suspended, progressing, missing, degraded, unknown string }

// byState follows one field of a current status. Without the field, or with a value that is not named, it is Progressing.
func byState(place string, s states) rule {
	rules := []rule{current}
	add := func(v verdict, patterns string) {
		if patterns != "" {
			rules = append(rules, ifState(place, v, strings.Split(patterns, "|")...))
		}
	}
	add(healthy, s.healthy)
	add(suspended, s.suspended)
	add(progressing, s.progressing)
	add(missing, s.missing)
	add(degraded, s.degraded)
	add(unknown, s.unknown)
	add(progressing, "*")
	return firstOf(append(rules, stillWaiting)...)
}

// awaitingState is Progressing while a field of the status is there but has none of the values.
func awaitingState(place string, done ...string) rule {
	waiting := ifState(place, progressing, "*")
	return func(r report) Status {
		if slices.Contains(done, r.status.at(place).word()) {
			return Status{}
		}
		return waiting(r)
	}
}

// ifText matches a status with text in a field, such as an error, and quotes it.
func ifText(place string, v verdict) rule {
	return func(r report) Status {
		if text := r.status.at(place).text(); text != "" {
			return v(text)
		}
		return Status{}
	}
}

// ifSilent matches a status that has none of the fields.
func ifSilent(v verdict, keys ...string) rule {
	return func(r report) Status {
		if slices.ContainsFunc(keys, func(key string) bool { return r.status.key(key).present() }) {
			return Status{}
		}
		return v(notReported)
	}
}

// currentBy is like current, for a status that has another name for observedGeneration.
func currentBy(key string) rule {
	return func(r report) Status {
		if generation := r.object.at("metadata.generation").number(); r.status.key(key).numberOr(generation) < generation {
			return progressing(notObserved)
		}
		return Status{}
	}
}

// awaitingReplicas is Progressing while a count in the status is below the replicas that the spec or the status gives.
func awaitingReplicas(key, what string) rule {
	return func(r report) Status {
		wanted := max(r.object.at("spec.replicas").numberOr(1), r.status.key("replicas").number())
		return shortOf(r.status.key(key).number(), wanted, what)
	}
}

// shortOf is Progressing if have is below wanted, and else has no health.
func shortOf(have, wanted int64, what string) Status {
	if have < wanted {
		return progressing(fmt.Sprintf("%d of %d %s", have, wanted, what))
	}
	return Status{}
}

// eachOf judges every entry of a list in the status as a report of its own, and gives the worst verdict. The message
// calls an entry by part and by its field name.
func eachOf(place, part, name string, judge rule) rule {
	return func(r report) Status {
		var worst Status
		for _, entry := range r.status.at(place).items() {
			worst = worstOf(worst, about(part, entry.at(name).text(), judge(reportAt(r.object, entry))))
		}
		return worst
	}
}

// eachIn is like eachOf, for a map, whose keys name the entries.
func eachIn(place, part string, judge rule) rule {
	return func(r report) Status {
		var worst Status
		entries := r.status.at(place)
		for _, name := range entries.keys() {
			worst = worstOf(worst, about(part, name, judge(reportAt(r.object, entries.key(name)))))
		}
		return worst
	}
}

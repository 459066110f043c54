package health

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// report is what an operator says about an object: its status, or a part of the status with conditions of its own.
type report struct {
	object, status field
	conditions
}

func reportAt(object, status field) report {
	return report{object, status, status.key("conditions").conditions()}
}

// behind reports whether the status as a whole describes an earlier generation. One old condition does not show that,
// since some record a past step; it takes all those that name a generation.
func (r report) behind() bool {
	var old, recent bool
	for _, c := range r.conditions {
		if outdated(r.object, c.entry) {
			old = true
		} else if c.entry.key("observedGeneration").present() {
			recent = true
		}
	}
	return outdated(r.object, r.status) || old && !recent
}

// quote gives a verdict in the words of a condition, unless these are about an earlier generation.
func (r report) quote(c condition, v verdict) Status {
	if outdated(r.object, c.entry) {
		return progressing(notObserved)
	}
	return v(c.explain())
}

// rule judges a report, or returns no health to leave it to the next rule.
type rule func(report) Status

// verdict is one of healthy, suspended, progressing, missing, degraded and unknown.
type verdict func(message string) Status

const notReported = "Waiting for its controller to report"

// firstOf gives the verdict of the first rule that has one.
func firstOf(rules ...rule) rule {
	return func(r report) Status {
		for _, judge := range rules {
			if status := judge(r); status.Code != "" {
				return status
			}
		}
		return Status{}
	}
}

// current keeps the rules after it from judging an old status, whose failure the latest change may have fixed. It is
// left out for operators that advance status.observedGeneration only when they succeed.
func current(r report) Status {
	if r.behind() {
		return progressing(notObserved)
	}
	return Status{}
}

func otherwise(v verdict, message string) rule {
	return func(report) Status { return v(message) }
}

// ifTrue matches a true condition. If reasons are given, its reason must match one of these patterns.
func ifTrue(name string, v verdict, reasons ...string) rule {
	return ifStatus(name, "True", v, reasons)
}

// ifFalse is like ifTrue, for a false condition.
func ifFalse(name string, v verdict, reasons ...string) rule {
	return ifStatus(name, "False", v, reasons)
}

func ifStatus(name, status string, v verdict, reasons []string) rule {
	return func(r report) Status {
		if c := r.named(name); strings.EqualFold(c.status, status) && (len(reasons) == 0 || matches(c.reason, reasons...)) {
			return r.quote(c, v)
		}
		return Status{}
	}
}

// ifAnyFalse is like ifFalse, for a kind whose conditions all ought to be true.
func ifAnyFalse(v verdict, reasons ...string) rule {
	return func(r report) Status {
		c := r.first(func(c condition) bool { return c.isFalse() && (len(reasons) == 0 || matches(c.reason, reasons...)) })
		if c.present() {
			return r.quote(c, v)
		}
		return Status{}
	}
}

// ifFailing is Degraded if a condition is not true and its reason tells of a failure. It suits conditions that are
// false during an ordinary start too.
func ifFailing(name string) rule {
	return func(r report) Status {
		if c := r.named(name); !c.isTrue() && soundsFailed(c.reason) {
			return r.quote(c, degraded)
		}
		return Status{}
	}
}

// awaiting is Progressing while any of the conditions is there but is old or not true.
func awaiting(names ...string) rule {
	return func(r report) Status {
		for _, name := range names {
			if c := r.named(name); c.present() && (!c.isTrue() || outdated(r.object, c.entry)) {
				return r.quote(c, progressing)
			}
		}
		return Status{}
	}
}

// needs is Healthy once all of the conditions are true, and Progressing until then.
func needs(names ...string) rule {
	return firstOf(awaiting(names...), func(r report) Status {
		for _, name := range names {
			if !r.named(name).present() {
				return progressing(notReported + " " + name)
			}
		}
		return healthy(r.named(names[0]).explain())
	})
}

// needsReported is like needs, for conditions of which each kind or version has only some. It takes at least one.
func needsReported(names ...string) rule {
	return firstOf(awaiting(names...), func(r report) Status {
		for _, name := range names {
			if c := r.named(name); c.present() {
				return healthy(c.explain())
			}
		}
		return progressing(notReported)
	})
}

// decidedBy follows one condition that is false only on failure: true is Healthy, false Degraded, else Progressing.
func decidedBy(name string) rule {
	return firstOf(current, ifFalse(name, degraded), needs(name))
}

// onceReported applies a rule only to an object with conditions. It is for kinds that no controller looks at until
// another object, perhaps of a later wave, refers to them.
func onceReported(judge rule) rule {
	return func(r report) Status {
		if len(r.conditions) == 0 {
			return Status{}
		}
		return judge(r)
	}
}

// worstOf returns the first of the worst statuses.
func worstOf(all ...Status) Status {
	var worst Status
	for _, status := range all {
		if Worse(worst.Code, status.Code) != worst.Code {
			worst = status
		}
	}
	return worst
}

// about says which part of an object a verdict is about.
func about(part, name string, status Status) Status {
	status.Message = part + " " + cmp.Or(name, "without a name") + ": " + status.Message
	return status
}

// matches reports whether text matches any of the patterns, in which * stands for anything, slashes included.
func matches(text string, patterns ...string) bool {
	text = strings.ReplaceAll(text, "/", " ")
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, text)
		return matched
	})
}

package plan

import (
	"slices"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
)

// Unknown stands in a forecast for the UID or resourceVersion of an object that is still to be written.
const Unknown = "(known after apply)"

// When says at which point of an attempt a request is sent.
type When string

// The points of an attempt.
const (
	InTurn       When = ""        // when its step's turn has come
	AtEnd        When = "end"     // when the attempt has ended, however it has
	OnSuccess    When = "success" // when it has succeeded
	OnFailure    When = "failure" // only if it fails
	AfterRollout When = "rollout" // when the old pods that use the object are gone
)

// Call is a request that carrying out a plan leads to.
type Call struct {
	manifest.Request
	When When
}

// Forecast returns all the writes that each step leads to, in order. An attempt plans anew after each write, so
// a step's own Requests are only its next ones: here a recreation also has its creation, a hook its cleanup, and
// an object of a kind that the plan defines its path. Only a step whose kind nothing in the plan defines has none.
func (p *Plan) Forecast() map[*Step][]Call {
	calls := make(map[*Step][]Call, len(p.Steps))
	// ran holds the latest step for each hook: one name may serve several phases.
	ran := map[manifest.Key]*Step{}
	for _, s := range p.Steps {
		item := *s.Item
		if !item.Served() {
			item.Resource.Plural = pluralOf(s)
		}
		if !item.Served() || s.Problem != nil {
			continue
		}
		when := InTurn
		if s.Phase == argo.SyncPhaseSyncFail {
			when = OnFailure
		}
		calls[s] = timed(when, p.options.inTurn(s, &item, ran[s.Key]))
		switch {
		case s.Verb == Defer:
			marked := *item.Live
			marked.ResourceVersion, item.Live = Unknown, &marked
			calls[s] = append(calls[s], timed(AfterRollout, deletion(&item, "background", true))...)
		case s.Hook != "" && when == OnFailure:
			calls[s] = append(calls[s], cleanupOf(item)...)
		case s.Hook != "":
			if earlier := ran[s.Key]; earlier != nil {
				calls[earlier] = slices.DeleteFunc(calls[earlier], func(c Call) bool { return c.When != InTurn })
			}
			calls[s], ran[s.Key] = append(calls[s], cleanupOf(item)...), s
		}
	}
	return calls
}

// inTurn returns the requests that are sent before a step counts as done. earlier is the step that runs the same hook before it.
func (o Options) inTurn(s *Step, item *Item, earlier *Step) []manifest.Request {
	create := func() []manifest.Request { return o.Create(item, s.Verdict.Way).Requests }
	switch {
	case earlier != nil && s.Writes():
		next := &Step{Item: asCreated(*item)}
		if o.RecreatesHook(next.Item) {
			o.recreate(next)
		}
		return append(next.Requests, create()...)
	case s.Verb == Create:
		return create()
	case s.Verb == Recreate:
		return slices.Concat(s.Requests, create())
	}
	return s.Requests
}

// cleanupOf foretells what Cleanup plans for a hook.
func cleanupOf(item Item) []Call {
	hook, marks := asCreated(item), item.Marks()
	goes := func(policy manifest.DeletePolicy) bool { return marks.DeletedOn(policy) && !holdsOthers(item.Key) }
	letGo := release(hook)
	remove := deletion(hook, "background", false)[len(letGo):]
	if item.Hook == argo.HookTypeSyncFail {
		if !goes(manifest.HookFailed) {
			remove = nil
		}
		return timed(OnFailure, slices.Concat(letGo, remove))
	}
	calls := timed(AtEnd, letGo)
	switch {
	case goes(manifest.HookSucceeded) && goes(manifest.HookFailed):
		calls = append(calls, timed(AtEnd, remove)...)
	case goes(manifest.HookSucceeded):
		calls = append(calls, timed(OnSuccess, remove)...)
	case goes(manifest.HookFailed):
		calls = append(calls, timed(OnFailure, remove)...)
	}
	return calls
}

// asCreated returns a hook as it is once it has run.
func asCreated(item Item) *Item {
	item.Live = &manifest.Live{Key: item.Key, UID: Unknown, ResourceVersion: Unknown, Marks: item.Desired.Marks}
	finalizers, _ := manifest.Field(item.Desired.Body(), "metadata", "finalizers").([]any)
	for _, finalizer := range finalizers {
		if name, ok := finalizer.(string); ok {
			item.Live.Finalizers = append(item.Live.Finalizers, name)
		}
	}
	// The hooks that are held are those that have a health.
	item.BuiltInHealth, item.Health.Code = slices.Contains(item.Live.Finalizers, manifest.HookFinalizer), argo.HealthStatusHealthy
	return &item
}

// pluralOf returns the plural that the CRD which a step needs gives its kind, or "".
func pluralOf(s *Step) string {
	for _, need := range s.Needs {
		if need.GroupKind() == manifest.CRDKind {
			plural, _ := manifest.Field(need.Desired.Body(), "spec", "names", "plural").(string)
			return plural
		}
	}
	return ""
}

func timed(when When, requests []manifest.Request) (calls []Call) {
	for _, request := range requests {
		calls = append(calls, Call{request, when})
	}
	return calls
}

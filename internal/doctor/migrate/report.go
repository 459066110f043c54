package migrate

import (
	"cmp"
	"slices"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/diff"
	"github.com/moorcd/moor/internal/manifest"
)

// Report is the outcome of a check. It holds no secret value.
type Report struct {
	Namespace string `json:"namespace"`
	// Ready says that Moor would change nothing, and honours all that is set.
	Ready bool `json:"ready"`
	// StopArgoCD is the command that stops Argo CD's controllers, if any is running.
	StopArgoCD string `json:"stopArgoCD,omitempty"`
	// CannotStart says that Moor would not start with these settings. No app has been looked at then.
	CannotStart           bool             `json:"cannotStart,omitempty"`
	CreatesDefaultProject bool             `json:"createsDefaultProject,omitempty"`
	Apps                  []App            `json:"apps"`
	ApplicationSets       []ApplicationSet `json:"applicationSets"`
	Settings              []Setting        `json:"settings"`
}

// App is what Moor would make of one Application.
type App struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Ready     bool   `json:"ready"`
	// Skipped says that the app has the annotation that keeps both controllers away.
	Skipped bool `json:"skipped,omitempty"`
	Renders bool `json:"renders"`
	// Unreachable says that the app's cluster did not answer, which a render needs too.
	Unreachable bool `json:"unreachable,omitempty"`
	// Error is why the app could not be rendered or compared.
	Error string `json:"error,omitempty"`
	// Status is the sync status that Moor would give, and StoredStatus the one that the app has.
	Status       argo.SyncStatusCode `json:"status,omitempty"`
	StoredStatus argo.SyncStatusCode `json:"storedStatus,omitempty"`
	// SyncsAtOnce says that Moor would start or carry on a sync with nobody asking.
	SyncsAtOnce bool     `json:"syncsAtOnce"`
	Changes     []Change `json:"changes,omitempty"`
	// Fallbacks are the objects that take a three-way patch, and Refusals those that Moor could not write.
	Fallbacks []Finding `json:"fallbacks,omitempty"`
	Refusals  []Finding `json:"refusals,omitempty"`
	// NotHonoured names the fields that have no effect.
	NotHonoured []string `json:"notHonoured,omitempty"`
	Warnings    []string `json:"warnings,omitempty"`
	// Notes are warnings that Argo CD gives too. They do not count against Ready.
	Notes []string `json:"notes,omitempty"`
}

// Change is what a sync would do to one object.
type Change struct {
	Action string       `json:"action"`
	Object manifest.Key `json:"object"`
	// AtOnce says that the change is part of what Moor would do with nobody asking.
	AtOnce bool `json:"atOnce"`
	// Cascades says that an app's deletion takes its objects along.
	Cascades bool `json:"cascades,omitempty"`
	// Held is why a deletion would wait.
	Held   string        `json:"held,omitempty"`
	Fields []diff.Change `json:"fields,omitempty"`
}

// Finding is something to know of one object.
type Finding struct {
	Object manifest.Key `json:"object"`
	Reason string       `json:"reason"`
}

// ApplicationSet is what Moor would do to the apps of one ApplicationSet.
type ApplicationSet struct {
	Namespace string   `json:"namespace"`
	Name      string   `json:"name"`
	Ready     bool     `json:"ready"`
	Errors    []string `json:"errors,omitempty"`
	Changes   []Change `json:"changes,omitempty"`
}

// Verdict says what becomes of a setting that Moor does not act on.
type Verdict string

// The verdicts, from the worst down.
const (
	BadValue    Verdict = "bad value"
	NotHonoured Verdict = "not honoured"
	NotNeeded   Verdict = "not needed"
)

// Setting is a key, flag or variable that Moor does not act on. Its value is left out.
type Setting struct {
	Verdict Verdict `json:"verdict"`
	// In is the object that has it, such as "ConfigMap argocd-cm".
	In string `json:"in"`
	// Key is empty where the verdict is on the whole object.
	Key    string `json:"key,omitempty"`
	Reason string `json:"reason"`
}

// conclude orders the report and gives the verdict on the whole.
func (r *Report) conclude() *Report {
	slices.SortFunc(r.Apps, func(a, b App) int { return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name)) })
	slices.SortFunc(r.ApplicationSets, func(a, b ApplicationSet) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	r.Ready = !slices.ContainsFunc(r.Apps, func(a App) bool { return !a.Ready }) &&
		!slices.ContainsFunc(r.ApplicationSets, func(s ApplicationSet) bool { return !s.Ready }) &&
		!slices.ContainsFunc(r.Settings, func(s Setting) bool { return s.Verdict != NotNeeded })
	return r
}

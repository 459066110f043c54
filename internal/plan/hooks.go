package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/health"
	"github.com/moorcd/moor/internal/manifest"
)

// SyncHooks are the phases of a sync in which hooks run.
var SyncHooks = []argo.HookType{argo.HookTypePreSync, argo.HookTypeSync, argo.HookTypePostSync, argo.HookTypeSyncFail}

// Attempt is one try at an operation or a deletion. It fixes the names of its
// hooks, so that a controller that resumes it finds them again.
type Attempt struct {
	ID       string
	Revision string
	// Started is in Unix seconds.
	Started int64
	// Phases are those in which hooks run.
	Phases []argo.HookType
	// Release is Install or Upgrade to run only the Helm hooks for that event. If empty, both kinds run.
	Release string
}

// The values of Attempt.Release.
const (
	Install = "install"
	Upgrade = "upgrade"
)

// runs reports whether a hook of a phase takes part in the attempt.
func (a Attempt) runs(marks manifest.Marks, phase argo.HookType) bool {
	prefix, ofRelease := map[argo.HookType]string{argo.HookTypePreSync: "pre-", argo.HookTypePostSync: "post-"}[phase]
	if a.Release != "" && ofRelease && len(marks.List(manifest.Hook)) == 0 && !slices.Contains(marks.List("helm.sh/hook"), prefix+a.Release) {
		return false
	}
	return slices.Contains(a.Phases, phase)
}

// Instance is a hook as one phase of one attempt creates it.
type Instance struct {
	Object *manifest.Object
	Phase  argo.HookType
}

// Instances names and marks the hooks among objects.
func (a Attempt) Instances(objects []*manifest.Object, tracking manifest.Tracking, claim manifest.Claim) ([]Instance, error) {
	var instances []Instance
	for _, o := range objects {
		for _, phase := range o.Marks.Hooks() {
			if !a.runs(o.Marks, phase) {
				continue
			}
			body, key := o.Body(), o.Key
			if key.Name == "" {
				key.Name = o.GenerateName + strings.ToLower(fmt.Sprintf("%s-%s-%d", nameable(a.Revision), phase, a.Started))
				manifest.SetField(body, key.Name, "metadata", "name")
				tracking.Mark(body, key, claim)
			}
			manifest.SetField(body, a.ID+"/"+string(phase), "metadata", "annotations", manifest.HookAttempt)
			if health.Of(body).Code != "" {
				hold(body, key)
			}
			object, err := o.With(body)
			if err != nil {
				return nil, err
			}
			instances = append(instances, Instance{object, phase})
		}
	}
	return instances, nil
}

// Held returns the hook with the finalizer that keeps it until its result is read. Instances adds it for the kinds that Moor has a rule for.
func (i Instance) Held() (*manifest.Object, error) {
	body := i.Object.Body()
	hold(body, i.Object.Key)
	return i.Object.With(body)
}

func hold(body map[string]any, key manifest.Key) {
	finalizers, _ := manifest.Field(body, "metadata", "finalizers").([]any)
	if !holdsOthers(key) && !slices.Contains(finalizers, any(manifest.HookFinalizer)) {
		manifest.SetField(body, append(finalizers, manifest.HookFinalizer), "metadata", "finalizers")
	}
}

// nameable returns the start of a commit, digest or chart version, as far as a name can hold it.
func nameable(revision string) string {
	revision = strings.TrimPrefix(revision, "sha256:")
	return strings.TrimRight(strings.NewReplacer("+", "-", "_", "-").Replace(revision[:min(len(revision), 7)]), ".")
}

// Started reports whether a hook's live object is the one of this attempt and phase.
func (i *Item) Started() bool {
	return i.Hook != "" && i.Live != nil && i.Live.Marks[manifest.HookAttempt] == i.Desired.Marks[manifest.HookAttempt]
}

// NameGenerated reports whether a hook's name was made up for its attempt.
func (i *Item) NameGenerated() bool {
	if i.Hook == "" || i.Desired.GenerateName == "" {
		return false
	}
	suffix, ok := strings.CutPrefix(i.Name, i.Desired.GenerateName)
	return ok && strings.Contains(suffix, "-"+strings.ToLower(string(i.Hook))+"-")
}

// RecreatesHook reports whether the object that stands in a hook's place must go first.
func (o Options) RecreatesHook(item *Item) bool {
	return item.Live.Deleting || !holdsOthers(item.Key) &&
		(item.Marks().DeletedOn(manifest.BeforeHookCreation) || item.Desired.GenerateName != "" || o.Replaces(item) && o.Forces(item))
}

func (o Options) hookStep(item *Item) *Step {
	s := &Step{Item: item, Verb: Unchanged, Phase: argo.SyncPhase(item.Hook), Wave: item.Marks().Wave()}
	switch {
	case item.Started():
	case item.Live == nil:
		o.create(s)
	case item.Holder != "":
		s.Verb, s.Problem = Create, fmt.Errorf("the hook's name is taken by an object of app %s", item.Holder)
	case o.RecreatesHook(item), item.Verdict.Way.Recreate:
		o.recreate(s)
	default:
		o.update(s)
	}
	return s
}

// Outcome is how an attempt ended.
type Outcome int

// The outcomes.
const (
	Succeeded Outcome = iota
	Failed
	Terminated
	// Abandoned lets hooks go and deletes none.
	Abandoned
)

// Cleanup plans what becomes of hooks when an attempt has ended: those that it
// made go by their delete policy, and no hook is held by a finalizer any longer.
func Cleanup(items []*Item, attempt string, outcome Outcome) *Plan {
	p := &Plan{}
	seen := map[manifest.Key]bool{}
	for _, item := range items {
		if item.Live == nil || item.Holder != "" || seen[item.Key] {
			continue
		}
		seen[item.Key] = true
		marks := item.Live.Marks
		goes := strings.HasPrefix(marks[manifest.HookAttempt], attempt+"/") && marks.IsHook() && !holdsOthers(item.Key) &&
			(outcome == Succeeded && marks.DeletedOn(manifest.HookSucceeded) ||
				outcome == Failed && marks.DeletedOn(manifest.HookFailed) ||
				outcome == Terminated && item.Health.Code == argo.HealthStatusProgressing)
		s := &Step{Item: item, Verb: Clean, Requests: release(item)}
		if goes {
			s.Requests = deletion(item, "background", false)
		}
		if len(s.Requests) > 0 {
			p.Steps = append(p.Steps, s)
		}
	}
	return p
}

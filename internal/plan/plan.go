package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/diff"
	"github.com/moorcd/moor/internal/manifest"
)

// Verb is what a step does to its object.
type Verb string

// The verbs.
const (
	Create   Verb = "create"
	Update   Verb = "update"
	Replace  Verb = "replace"
	Recreate Verb = "recreate" // delete; a later plan creates
	Prune    Verb = "prune"
	Defer    Verb = "defer"     // mark for deletion after a rollout
	HandOver Verb = "hand over" // give to the app that now renders it
	Clean    Verb = "clean"     // delete a hook, or only let it go
	Enter    Verb = "enter"     // start a program in a pod's container, for a person

	Unchanged Verb = "unchanged"
	Keep      Verb = "keep"  // extra, but not to be deleted
	Yield     Verb = "yield" // another app holds it
)

// Vanishing is the note on an object that is as Git says, and yet is being deleted. A sync does not wait for that, which may take for ever.
const Vanishing = "it is being deleted, and can be created again only when it is gone"

// Step is one thing that a plan does to one object.
type Step struct {
	*Item
	Verb  Verb
	Phase argo.SyncPhase
	Wave  int
	// Needs are the Namespace and the CRD that the plan must write first.
	Needs []*Step
	// Requests are sent in order. A step without any changes nothing.
	Requests []manifest.Request
	// Note says why, where the verb does not.
	Note string
	// Confirm says that a person asked to approve this deletion.
	Confirm bool
	// Problem is why the step cannot be carried out at all.
	Problem error
	// Canary is the one of the step's Deployment, or one that the step waits for.
	Canary *Canary
}

// Applies reports whether the step writes what Git says.
func (s *Step) Applies() bool {
	return s.Verb == Create || s.Verb == Update || s.Verb == Replace || s.Verb == Recreate
}

// Writes reports whether the step changes anything. One for a kind that is not served yet has no requests, and does.
func (s *Step) Writes() bool { return s.Applies() || len(s.Requests) > 0 || s.Removes() }

// Removes reports whether the step ends the life of an object that is no hook of the plan's.
func (s *Step) Removes() bool {
	return (s.Verb == Prune || s.Verb == Defer) && (len(s.Requests) > 0 || s.External)
}

// Plan is the steps in their order.
type Plan struct {
	Steps []*Step
	// Canaries are those that run.
	Canaries []*Canary
	// Existing counts the app's objects in the cluster, hooks aside.
	Existing int
	// Rendered holds the namespaces in which objects of the app stay, each with one of them:
	// those that Git wants, and those that a selective sync leaves alone.
	Rendered map[string]manifest.Key
	// awaitLast makes even the last wave wait for its objects.
	awaitLast bool
	options   Options
}

// Sync plans a sync. Hooks run only if items holds their instances.
func Sync(items []*Item, options Options) *Plan {
	p := newPlan(items, options)
	for _, item := range items {
		var step *Step
		switch {
		case item.Hook != "":
			step = options.hookStep(item)
		case !options.Selects(item.Key) && !item.Implied:
		case item.Managed():
			step = options.applyStep(item)
		case item.Extra():
			step = options.pruneStep(item)
		}
		if step != nil && (step.Verb != Unchanged || !item.Implied) {
			p.Steps = append(p.Steps, step)
		}
	}
	p.placePrunes()
	p.link()
	p.sort()
	return p
}

func newPlan(items []*Item, options Options) *Plan {
	p := &Plan{options: options, Rendered: map[string]manifest.Key{}}
	for _, item := range items {
		if item.Live != nil && !item.Implied && item.Holder == "" && (item.Managed() || item.Extra()) {
			p.Existing++
		}
		if item.Namespace != "" && (item.Managed() || item.Extra() && !options.Selects(item.Key)) {
			p.Rendered[item.Namespace] = item.Key
		}
	}
	return p
}

func (o Options) applyStep(item *Item) *Step {
	s := &Step{Item: item, Verb: Unchanged, Phase: argo.SyncPhaseSync, Wave: item.Marks().Wave()}
	full := len(o.Only) == 0 && !o.Sync.On("ApplyOutOfSyncOnly")
	always := o.Replaces(item) && o.Forces(item) && (full || item.OutOfSync())
	switch {
	case item.Holder != "":
		s.Verb, s.Note = Yield, "left as it is: app "+item.Holder+" has it"
	case item.Live == nil || item.Live.Deleting && (always || item.OutOfSync()):
		o.create(s)
	case item.Live.Deleting:
		s.Note = Vanishing
	case always, item.Verdict.Way.Recreate:
		o.recreate(s)
	case item.OutOfSync(),
		// A person's sync also resets ignored fields, as Argo CD's does.
		item.Verdict.Ignored && !o.Automatic && !o.Sync.On("ApplyOutOfSyncOnly"),
		full && item.Live.Owner == "" && len(item.Compare.Overlook) > 0:
		o.update(s)
	}
	return s
}

func (o Options) create(s *Step) {
	s.Verb = Create
	if s.Served() {
		s.Requests = o.Create(s.Item, s.Verdict.Way).Requests
	}
}

func (o Options) recreate(s *Step) {
	// Foreground waits for the garbage collector, which is worth it only where pods must be gone.
	propagation := "background"
	if s.BuiltInHealth && s.Health.Code != "" {
		propagation = "foreground"
	}
	s.Verb, s.Requests = Recreate, deletion(s.Item, propagation, false)
}

func (o Options) update(s *Step) {
	s.Verb = Update
	pair, err := diff.NewPair(s.Desired, s.Live, s.Compare)
	switch {
	case err != nil:
		s.Problem = err
	case o.Replaces(s.Item):
		s.Verb, s.Requests = Replace, o.Replace(s.Item, pair, s.Verdict.Way).Requests
	default:
		s.Requests = o.Update(s.Item, pair, s.Verdict.Way).Requests
	}
}

func (o Options) pruneStep(item *Item) *Step {
	s := &Step{Item: item, Verb: Keep, Phase: argo.SyncPhaseSync, Wave: item.Marks().Wave()}
	propagation := o.Sync.Get("PrunePropagationPolicy")
	switch option := o.Of(item).Get("Prune"); {
	case item.Live.Deleting:
		s.Verb = Prune
	case item.Deferred():
		s.Note = deferredNote(item.Live.Marks[manifest.PruneAfter])
	case !o.Prune:
		s.Note = "ignored (requires pruning)"
	case item.Heir != nil:
		o.handOver(s)
	case o.Spares(item, "Prune"):
		s.Note = "ignored (no prune)"
	case item.ClaimedBy != nil && (item.ClaimedBy.Heir != nil || !o.Selects(item.ClaimedBy.Key)):
		s.Note = claimedNote(item)
	case len(item.UsedBy) > 0:
		s.Confirm = option == "confirm"
		deferPrune(s)
	case propagation != "" && !slices.Contains([]string{"foreground", "background", "orphan"}, propagation):
		s.Verb, s.Problem = Prune, fmt.Errorf("sync option PrunePropagationPolicy: %q is none of foreground, background, orphan", propagation)
	default:
		s.Verb, s.Confirm = Prune, option == "confirm"
		s.Requests = deletion(item, cmp.Or(propagation, "foreground"), true)
	}
	return s
}

func (o Options) handOver(s *Step) {
	patch := map[string]any{}
	o.Tracking.Mark(patch, s.Key, *s.Heir)
	s.Verb, s.Note = HandOver, "handed over to app "+s.Heir.App
	s.Requests = []manifest.Request{editMetadata(s.Item, patch)}
}

func deferPrune(s *Step) {
	names := make([]string, len(s.UsedBy))
	for i, key := range s.UsedBy {
		names[i] = key.Kind + "/" + key.Name
	}
	list := strings.Join(names, ",")
	patch := map[string]any{}
	manifest.SetField(patch, list, "metadata", "annotations", manifest.PruneAfter)
	s.Verb, s.Note, s.Requests = Defer, deferredNote(list), []manifest.Request{editMetadata(s.Item, patch)}
}

func claimedNote(claim *Item) string {
	return "ignored (" + claim.ClaimedBy.String() + " uses it, and stays)"
}

func deferredNote(workloads string) string {
	return "will be pruned when the old pods of " + workloads + " are gone"
}

// Package plan turns compared objects into the steps of a sync or a deletion,
// each with its exact requests, and says which of them are next. It holds no
// client and no clock.
package plan

import (
	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/diff"
	"github.com/moorcd/moor/internal/health"
	"github.com/moorcd/moor/internal/manifest"
)

// Item is one object of an app: what Git says of it, what the cluster holds, and how they compare.
type Item struct {
	manifest.Key
	// Resource has no Plural while the cluster does not serve the kind.
	Resource manifest.Resource
	// Desired is nil for an object that the app tracks and no longer renders.
	Desired *manifest.Object
	// Live is nil for an object that does not exist.
	Live *manifest.Live
	// Hook is set if Desired is a hook, named and marked for one phase of one attempt.
	Hook argo.HookType
	// Weighted is set if Live is a route as it would be without a canary's weights. It is the route as it is.
	Weighted *manifest.Live
	// Implied marks the Namespace that CreateNamespace=true asks for.
	Implied bool
	// External marks a resource of a stack. It is in no cluster, and its steps have no requests.
	External bool

	// Compare is how Desired and Live are paired.
	Compare diff.Options
	Verdict Verdict
	// Varying are the places in Desired that differ from one render to the next, if they were looked for.
	Varying []diff.Variation
	// Health is that of Live; BuiltInHealth says that a rule for its kind gave it, Moor's or the user's.
	Health        health.Status
	BuiltInHealth bool
	// Scripted says that the user's check gave it, and ScriptFailed that Health's message is that check's error.
	Scripted, ScriptFailed bool
	// HealthExpires says that the check may give another verdict later, with no change to the object.
	HealthExpires bool

	// Holder is the other app that keeps the object.
	Holder string
	// Heir is the app that renders an object which this one no longer does.
	Heir *manifest.Claim
	// UsedBy are the workloads whose old pods still need a ConfigMap or Secret.
	UsedBy []manifest.Key
	// ClaimedBy is the StatefulSet that uses a volume claim, if both have left Git.
	ClaimedBy *Item
}

// Served reports whether the cluster knows the item's kind.
func (i *Item) Served() bool { return i.Resource.Plural != "" }

// Managed reports whether the item is part of the app's desired state.
func (i *Item) Managed() bool { return i.Desired != nil && !i.Desired.Marks.IsHook() }

// Extra reports whether the item is a candidate for pruning.
func (i *Item) Extra() bool {
	return i.Desired == nil && i.Live != nil && !i.Live.Dependent && !i.Live.Marks.IsHook() && !i.Temporary() && i.GroupKind() != manifest.CRDKind
}

// Temporary reports whether Moor has made the item for a canary.
func (i *Item) Temporary() bool {
	return i.Desired == nil && i.Live != nil && !i.Live.Dependent && i.Live.Marks[manifest.Temporary] != ""
}

// Deferred reports whether the item has been pruned and only waits for a rollout.
func (i *Item) Deferred() bool { return i.Extra() && i.Live.Marks[manifest.PruneAfter] != "" }

// OutOfSync reports whether a managed item differs from Git.
func (i *Item) OutOfSync() bool { return i.Live == nil || len(i.Verdict.Changes) > 0 }

// Marks returns the annotations in Git, or else the live ones.
func (i *Item) Marks() manifest.Marks {
	if i.Desired != nil {
		return i.Desired.Marks
	}
	return i.Live.Marks
}

// Describe names the item, with its file and line if it is in Git.
func (i *Item) Describe() string {
	if i.Desired != nil {
		return i.Desired.Describe()
	}
	return i.String()
}

// Verdict is what is known about writing an item.
type Verdict struct {
	diff.Result
	Way Way
	// Verified says that the API server accepted the write in a dry run.
	Verified bool
	// Refusal is why it did not, with no secret in it.
	Refusal *Refusal
}

// Way says how an object is written, where plain server-side apply will not do.
type Way struct {
	// ThreeWay is the reason why the object takes a three-way patch.
	ThreeWay string
	// Wide clears what people set beside the fields that differ.
	Wide bool
	// Recreate deletes the object and creates it again.
	Recreate bool
}

// Options are what a sync asks for.
type Options struct {
	// Sync holds the app's or the operation's sync options.
	Sync manifest.Options
	// Prune allows the deletion of extra objects.
	Prune bool
	// Force allows any object to be deleted and created again.
	Force bool
	// Automatic says that no person asked for the sync.
	Automatic bool
	// Only selects objects. If empty, all are synced.
	Only []argo.SyncOperationResource
	// PruneWaves are the waves that the extra objects had when the operation began.
	PruneWaves []int
	// AwaitConditions lets the standard conditions of unknown kinds hold up waves.
	AwaitConditions bool
	// Tracking marks objects that are handed over.
	Tracking manifest.Tracking
}

// Of returns the sync options in force for an item.
func (o Options) Of(item *Item) manifest.Options { return item.Marks().Options(o.Sync) }

// Spares reports whether the option Prune or Delete keeps an item. Any value that is not understood does.
func (o Options) Spares(item *Item, option string) bool {
	value := o.Of(item).Get(option)
	return value != "" && value != "true" && value != "confirm"
}

// either reports whether an option is on in Git or on the live object.
func (o Options) either(item *Item, name string, app manifest.Options) bool {
	return app.On(name) || item.Marks().Options(nil).On(name) || item.Live != nil && item.Live.Marks.Options(nil).On(name)
}

// Replaces reports whether an item is replaced rather than applied.
func (o Options) Replaces(item *Item) bool { return !item.Implied && o.either(item, "Replace", o.Sync) }

// Forces reports whether an item may be deleted and created again. A Namespace
// or CRD never is, since all that it holds would go too.
func (o Options) Forces(item *Item) bool {
	return !holdsOthers(item.Key) && (o.Force || o.either(item, "Force", nil))
}

func holdsOthers(key manifest.Key) bool {
	return key.GroupKind() == manifest.NamespaceKind || key.GroupKind() == manifest.CRDKind
}

// Selects reports whether a selective sync covers an object.
func (o Options) Selects(key manifest.Key) bool {
	for _, r := range o.Only {
		if r.Group == key.Group && r.Kind == key.Kind && r.Name == key.Name && (r.Namespace == "" || key.Namespace == "" || r.Namespace == key.Namespace) {
			return true
		}
	}
	return len(o.Only) == 0
}

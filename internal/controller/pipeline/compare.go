package pipeline

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/canary"
	"github.com/moorcd/moor/internal/diff"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

// migrationManager, on an Application, names one more client-side manager whose fields Moor takes over.
const migrationManager = "argocd.argoproj.io/client-side-apply-migration-manager"

// Comparison says what to compare the cluster with.
type Comparison struct {
	// Desired is nil to see only what the app tracks.
	Desired *Desired
	// Cascade says that the app is being deleted.
	Cascade bool
	// KeepGenerated keeps the live values of fields that differ between two renders of the same inputs.
	KeepGenerated bool
	// FindVarying fills in the items' Varying, which a digest needs. It may cost one more render, and is implied by policies.
	FindVarying bool
	Options     plan.Options
	// Hooks are the instances that an attempt runs.
	Hooks []plan.Instance
	// Changed says that Desired is not the one that was last applied in full.
	Changed bool
	// NamespaceBefore is the managed namespace metadata that was last applied.
	NamespaceBefore *argo.ManagedNamespaceMetadata
}

// Compare returns the app's objects, sorted by key. Follow must have covered the comparison.
func (p *Pass) Compare(ctx context.Context, c Comparison) ([]*plan.Item, error) {
	p.Memo.init(p.Destination.Cluster.Built())
	// Any policy may ask for an approval, which names a digest.
	c.FindVarying = c.FindVarying || p.Policies != nil
	if err := p.compileRules(); err != nil {
		return nil, err
	}
	items, err := p.pairUp(ctx, c)
	if err == nil {
		err = p.spareClaims(ctx, c, items)
	}
	if err != nil {
		return nil, err
	}
	var undecided []*plan.Item
	secrets, slow := p.redactor(items), timeouts{}
	// An app that was applied client-side may be again, and that drops no field of an object without a record.
	recorded := slices.ContainsFunc(items, func(item *plan.Item) bool { return item.Live != nil && item.Live.Recorded && !item.Implied })
	for _, item := range items {
		if item.Live != nil {
			p.setHealth(item, slow)
			item.Health.Message = secrets.text(item.Health.Message)
			if owner := item.Live.Owner; owner != "" && owner != p.Instance && p.holds(ctx, owner, item.Key) {
				item.Holder = owner
			}
		}
		if item.Managed() || item.Hook != "" {
			p.setCompareOptions(item, c)
			item.Compare.Record = recorded && item.Hook == "" && !item.Implied && !c.Options.Of(item).On("ServerSideApply")
			if !p.recall(item, c.Options) && item.Live != nil && item.Hook == "" {
				undecided = append(undecided, item)
			}
		}
	}
	if err := p.judge(ctx, undecided, items, c.Options, false); err != nil {
		return nil, secrets.error(err)
	}
	if found, err := p.findGenerated(ctx, c, items); err != nil {
		return nil, err
	} else if found {
		return p.Compare(ctx, c)
	}
	for _, item := range items {
		if c.FindVarying && c.Desired != nil && item.Desired != nil {
			item.Varying = c.Desired.varying[renderedKey(item)]
		}
		if item.GroupKind() == manifest.CRDKind && item.Managed() && item.Live != nil && item.OutOfSync() {
			item.Holder = p.crdHolder(ctx, item)
		}
	}
	return items, nil
}

func (p *Pass) compileRules() error {
	m := p.Memo
	if m.rulesSettings == p.Settings && reflect.DeepEqual(m.rulesSpec, p.App.Spec.IgnoreDifferences) {
		return nil
	}
	own, err := diff.Compile(p.App.Spec.IgnoreDifferences)
	if err != nil {
		return InvalidSpec("spec.%w", err)
	}
	shared, err := diff.Compile(p.Settings.IgnoreDifferences())
	if err != nil {
		return InvalidSpec("argocd-cm: resource.customizations: %w", err)
	}
	m.rules, m.rulesSpec, m.rulesSettings = slices.Concat(own, shared), p.App.Spec.IgnoreDifferences, p.Settings
	clear(m.verdicts)
	return nil
}

// pairUp makes an item of each desired object and of each other one that the app tracks.
func (p *Pass) pairUp(ctx context.Context, c Comparison) ([]*plan.Item, error) {
	catalog, err := p.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	type id struct {
		key     manifest.Key
		version string
	}
	lives := map[id]*manifest.Live{}
	extras := map[manifest.Key]*plan.Item{}
	for _, resource := range p.resources {
		objects, err := p.Destination.Cluster.Objects(ctx, p.Instance, resource)
		if err != nil {
			return nil, err
		}
		for _, object := range objects {
			lives[id{object.Key, object.Version}] = object
			if before := extras[object.Key]; object.Owner == p.Instance && (before == nil || before.Resource.Version < object.Version) {
				extras[object.Key] = &plan.Item{Key: object.Key, Resource: resource, Live: object}
			}
		}
	}
	var items []*plan.Item
	add := func(o *manifest.Object) *plan.Item {
		resource, _ := catalog.Lookup(o.GVK())
		resource.GroupVersionKind = o.GVK()
		item := &plan.Item{Key: o.Key, Resource: resource, Desired: o, Live: lives[id{o.Key, o.Version}]}
		items = append(items, item)
		delete(extras, o.Key)
		return item
	}
	for _, hook := range c.Hooks {
		object := hook.Object
		if p.Settings.HealthCheck(object.GroupKind()) != nil {
			if object, err = hook.Held(); err != nil {
				return nil, err
			}
		}
		add(object).Hook = hook.Phase
	}
	if c.Desired != nil {
		for _, o := range c.Desired.Objects {
			if o.Name != "" {
				add(o)
			}
		}
		if o, err := p.impliedNamespace(c, lives[id{p.namespaceKey(), "v1"}]); err != nil {
			return nil, err
		} else if o != nil {
			add(o).Implied = true
		}
	}
	limits := p.Limits()
	for item := range maps.Values(extras) {
		if limits.Object(item.Key) == nil {
			items = append(items, item)
		}
	}
	slices.SortFunc(items, func(a, b *plan.Item) int { return cmp.Or(a.Key.Compare(b.Key), cmp.Compare(a.Hook, b.Hook)) })
	return items, canary.HideWeights(items, p.Settings.Tracking)
}

func (p *Pass) setCompareOptions(item *plan.Item, c Comparison) {
	options := diff.Options{
		Ignore: p.Memo.rules.For(item.Key), RespectIgnored: c.Options.Sync.On("RespectIgnoreDifferences"),
		Scalable: item.Resource.Scalable, Changed: c.Changed, Known: p.Settings.KnownFields(item.GroupKind()),
	}
	if c.KeepGenerated && item.Hook == "" {
		options.Generated = diff.VaryingPaths(c.Desired.varying[item.Key])
	}
	if autoscaled(item, c.Desired) {
		options.Generated = append(options.Generated, []string{"spec", "replicas"})
	}
	if last, ok := p.Memo.settled[item.Key]; ok && item.Hook == "" {
		if options.Changed = last.desired.Digest != item.Desired.Digest; options.Changed {
			options.Previous = last.desired
		} else {
			options.Accepted = last.accepted
		}
	}
	if c.Options.Sync.Get("ClientSideApplyMigration") != "false" {
		options.Predecessors = []string{cmp.Or(p.App.Annotations[migrationManager], "kubectl-client-side-apply")}
	}
	switch {
	case item.Live == nil:
	case item.Implied:
		options.Ignore = append(options.Ignore, p.othersMetadata(item, c.NamespaceBefore))
	case item.Holder != "" || item.Live.Owner == "" && p.labelledOnly(item.Live):
		options.Overlook = [][]string{
			{"metadata", "annotations", manifest.TrackingID}, {"metadata", "annotations", manifest.InstallationID},
			{"metadata", "labels", p.Settings.Tracking.Label()},
		}
	}
	item.Compare = options
}

// labelledOnly recognises an object from the time when the app tracked by label.
func (p *Pass) labelledOnly(object *manifest.Live) bool {
	if p.Settings.Tracking.Method == manifest.TrackByLabel || object.GroupKind() == manifest.CRDKind {
		return false
	}
	metadata := object.Body()["metadata"]
	return manifest.Field(metadata, "labels", p.Settings.Tracking.Label()) == p.Instance && manifest.Field(metadata, "annotations", manifest.TrackingID) == nil
}

// Summary returns the images and addresses of the items that Compare has just returned.
func (p *Pass) Summary(items []*plan.Item) argo.ApplicationSummary {
	var summary argo.ApplicationSummary
	for _, item := range items {
		summary.IsAppOfApps = summary.IsAppOfApps || item.Managed() && item.GroupKind() == manifest.ApplicationKind
		if item.Live != nil && !item.Marks().IsHook() {
			f := p.Memo.factsOf(item.Live)
			images, urls := f.images, f.urls
			if before := p.App.Status.Summary; item.Desired == nil || item.OutOfSync() {
				images, urls = asHiddenBefore(images, before.Images), asHiddenBefore(urls, before.ExternalURLs)
			}
			summary.Images, summary.ExternalURLs = append(summary.Images, images...), append(summary.ExternalURLs, urls...)
		}
	}
	secrets := p.redactor(nil)
	summary.Images, summary.ExternalURLs = secrets.texts(summary.Images), secrets.texts(summary.ExternalURLs)
	slices.Sort(summary.Images)
	slices.Sort(summary.ExternalURLs)
	summary.Images, summary.ExternalURLs = slices.Compact(summary.Images), slices.Compact(summary.ExternalURLs)
	return summary
}

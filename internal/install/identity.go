package install

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/moorcd/moor/internal/controller"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/settings"
)

const (
	idKey = "installationID"
	// leaseAge is how old the Lease of a Moor that runs may be, with room for clocks that differ.
	leaseAge = 5 * time.Minute
)

// neighbour is a namespace that holds a Moor or an Argo CD, or what one has left.
type neighbour struct {
	// installed and shared are the ids in the chart's ConfigMap and in argocd-cm.
	installed, shared string
	// moor says that a Moor is there, argo that argocd-cm is, and recorded that the chart's ConfigMap is, which outlasts an uninstall.
	moor, argo, recorded bool
	// byLabel says that objects are tracked by a label alone, which bears no id.
	byLabel bool
	// used says that objects may bear its id.
	used bool
}

func (n neighbour) id() string { return cmp.Or(n.installed, n.shared) }

func (n neighbour) present() bool { return n.moor || n.argo || n.recorded }

// abandoned reports whether only the record of a Moor is there. Its apps' objects may still be.
func (n neighbour) abandoned() bool { return n.recorded && !n.moor && !n.argo }

// neighbourhood is what is known of a cluster's installations, by namespace.
type neighbourhood struct {
	all map[string]neighbour
	// partial says that only one namespace could be seen.
	partial bool
}

// identify returns the value installationID of a namespace's Moor. given is that value, or nil.
//
// With none given, a namespace keeps the id that its objects have, be that the empty one of an Argo CD.
// A new one has the empty id too, like any backup that is restored into it, unless that may be taken.
func (n neighbourhood) identify(namespace string, given *string) (value string, warnings []string, err error) {
	home, others := n.all[namespace], maps.Clone(n.all)
	delete(others, namespace)
	holders := func(id string, is func(neighbour) bool) []string {
		return slices.DeleteFunc(slices.Sorted(maps.Keys(others)), func(name string) bool { return others[name].id() != id || !is(others[name]) })
	}
	chosen := false
	switch {
	case given != nil:
		value = *given
	case home.used || home.argo || home.recorded:
		value = home.id()
	case n.partial || len(holders("", neighbour.present)) > 0:
		value, chosen = namespace, true
	}
	id := cmp.Or(value, home.shared)
	if twins := holders(id, func(o neighbour) bool { return o.moor }); len(twins) > 0 {
		return "", nil, fmt.Errorf("the Moor in namespace %s has the installationID %q too, so each could prune the other's objects; give this one its own with --installation-id", twins[0], id)
	}
	if twins := holders(id, func(o neighbour) bool { return o.argo }); len(twins) > 0 {
		warnings = append(warnings, fmt.Sprintf("argocd-cm in namespace %s has the installationID %q too; if a controller runs there, two apps of one name prune each other's objects", twins[0], id))
	}
	if twins := holders(id, neighbour.abandoned); len(twins) > 0 {
		risk := fmt.Sprintf("a Moor that was uninstalled from namespace %s had the installationID %q too, so an app of the same name here would prune the objects that it has left", twins[0], id)
		if chosen {
			return "", nil, fmt.Errorf("%s; name an id with --installation-id", risk)
		}
		warnings = append(warnings, risk)
	}
	warnings = append(warnings, n.labelWarnings(namespace)...)
	if n.partial {
		warnings = append(warnings, fmt.Sprintf("you may not look into other namespaces, so see to it yourself that no other Moor has the installationID %q", id))
	}
	if home.used && id != home.id() {
		warnings = append(warnings, fmt.Sprintf("the installationID changes from %q to %q: each app's objects are out of sync until they have the new mark, "+
			"and one that Git drops before that is never pruned", home.id(), id))
	}
	return value, warnings, nil
}

// labelWarnings says where no id keeps a namespace's Moor and another installation apart.
func (n neighbourhood) labelWarnings(namespace string) (warnings []string) {
	const format = "argocd-cm in namespace %s has application.resourceTrackingMethod: label, which ignores the installationID, " +
		"so its apps can prune the objects of those of the same name in namespace %s; track by annotation, or give no two apps one name"
	var others []string
	for _, name := range slices.Sorted(maps.Keys(n.all)) {
		if other := n.all[name]; name != namespace && other.present() {
			if others = append(others, name); other.byLabel {
				warnings = append(warnings, fmt.Sprintf(format, name, namespace))
			}
		}
	}
	if n.all[namespace].byLabel && len(others) > 0 {
		warnings = append(warnings, fmt.Sprintf(format, namespace, strings.Join(others, " or ")))
	}
	return warnings
}

func (d *drafting) settleIdentity(ctx context.Context) error {
	home := d.owner.namespace
	n, err := d.cluster.neighbours(ctx, metav1.NamespaceAll)
	if apierrors.IsForbidden(err) {
		n, err = d.cluster.neighbours(ctx, home)
	}
	if err != nil {
		return err
	}
	own := n.all[home]
	if own.used = d.deployed != nil; !own.used && d.cluster.serves(applicationKind) {
		apps, err := d.cluster.list(ctx, applicationKind, home, metav1.ListOptions{})
		if err != nil {
			return err
		}
		own.used = len(apps) > 0
	}
	n.all[home] = own
	var given *string
	switch value := d.values[idKey].(type) {
	case string:
		given = &value
	case nil:
	default:
		// The schema will refuse it.
		return nil
	}
	value, warnings, err := n.identify(home, given)
	if d.Warnings = append(d.Warnings, warnings...); given == nil && value != "" {
		d.values[idKey], d.Notes = value, append(d.Notes, fmt.Sprintf("the installationID is %q", value))
	}
	return err
}

// neighbours finds a Moor by its workload or, if it runs elsewhere, by its Lease.
func (c *cluster) neighbours(ctx context.Context, within string) (neighbourhood, error) {
	n := neighbourhood{all: map[string]neighbour{}, partial: within != metav1.NamespaceAll}
	named := func(name string) metav1.ListOptions {
		return metav1.ListOptions{FieldSelector: "metadata.name=" + name}
	}
	labelled := metav1.ListOptions{LabelSelector: "app.kubernetes.io/name=" + DefaultRelease}
	runs := func(at *neighbour, _ map[string]any) { at.moor = true }
	for _, search := range []struct {
		kind    schema.GroupVersionKind
		options metav1.ListOptions
		note    func(*neighbour, map[string]any)
	}{
		{configMapKind, named(settings.ArgoCDConfigMap), func(at *neighbour, o map[string]any) {
			at.argo, at.shared = true, idIn(o)
			at.byLabel = strings.TrimSpace(textsIn(o, "data")["application.resourceTrackingMethod"]) == string(manifest.TrackByLabel)
		}},
		{configMapKind, named(settings.InstallationConfigMap), func(at *neighbour, o map[string]any) { at.recorded, at.installed = true, idIn(o) }},
		{schema.FromAPIVersionAndKind("apps/v1", "StatefulSet"), labelled, runs},
		{schema.FromAPIVersionAndKind("apps/v1", "Deployment"), labelled, runs},
		{schema.FromAPIVersionAndKind("coordination.k8s.io/v1", "Lease"), named(controller.LeaseName), func(at *neighbour, o map[string]any) { at.moor = at.moor || held(o) }},
	} {
		found, err := c.list(ctx, search.kind, within, search.options)
		if err != nil {
			return n, err
		}
		for _, object := range found {
			at := n.all[object.GetNamespace()]
			search.note(&at, object.Object)
			n.all[object.GetNamespace()] = at
		}
	}
	return n, nil
}

func idIn(configMap map[string]any) string {
	return strings.TrimSpace(textsIn(configMap, "data")[idKey])
}

func held(lease map[string]any) bool {
	spec := textsIn(lease, "spec")
	renewed, err := time.Parse(time.RFC3339Nano, spec["renewTime"])
	return err == nil && spec["holderIdentity"] != "" && time.Since(renewed) < leaseAge
}

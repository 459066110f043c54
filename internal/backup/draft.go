package backup

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/controller/applicationset"
	"github.com/moorcd/moor/internal/controller/depend"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/settings"
)

// draft is an object of a backup as it is to come back, but for the UIDs that only the cluster can give.
type draft struct {
	*manifest.Object
	// owners are those that are in the backup too.
	owners []metav1.OwnerReference
	// managers is the object's record of who set which field, if it is applied from somewhere.
	managers []metav1.ManagedFieldsEntry
	// state is set for an ApplicationState.
	state *stateDraft
	// notes are for whoever is about to create it.
	notes []string
}

// target is where and when a backup is restored.
type target struct {
	namespace string
	// cluster is as in Origin.
	cluster types.UID
	now     time.Time
}

// drafter makes the drafts of one backup.
type drafter struct {
	from     Origin
	to       target
	had      map[manifest.Key]sighting
	clusters settings.Clusters
}

// drafts returns what is to come back of a backup, in the order of writing.
func (b *Backup) drafts(to target) ([]*draft, error) {
	d := drafter{b.Origin, to, map[manifest.Key]sighting{}, clustersOf(b.Objects)}
	for _, o := range b.Objects {
		if o.Namespace == to.namespace && o.Namespace != b.Namespace {
			// Its apps would get the right to every project, and another name on their objects.
			return nil, fmt.Errorf("%s cannot be the control namespace, since the backup has %s from outside that; name another with --namespace", to.namespace, o.Key)
		}
		d.had[o.Key] = sight(open(o))
	}
	var all []*draft
	for _, o := range b.Objects {
		next := d.draft(o)
		if ofThisCluster(next.Key, to.namespace) {
			continue
		} else if states.has(o.Key) {
			var err error
			if next.state, err = d.state(o); err != nil {
				return nil, fmt.Errorf("%s: %w", o.Key, err)
			} else if next.state == nil {
				continue
			}
		}
		all = append(all, next)
	}
	slices.SortFunc(all, func(a, b *draft) int { return inOrder(a.Key, b.Key) })
	return all, nil
}

// place returns the namespace to which the objects of a namespace go.
func (d drafter) place(namespace string) string {
	if namespace == d.from.Namespace {
		return d.to.namespace
	}
	return namespace
}

// requests are annotations that ask for something, or permit it, once.
var requests = []string{manifest.DeletionApproved, argo.AnnotationKeyRefresh, applicationset.RefreshAnnotation, "argocd.argoproj.io/hydrate", moor.RefreshCommand}

// passingFinalizers belong to a deletion or a sync that was under way.
var passingFinalizers = []string{metav1.FinalizerDeleteDependents, metav1.FinalizerOrphanDependents, manifest.HookFinalizer}

func (d drafter) draft(o *manifest.Object) *draft {
	old, u := open(o), open(o)
	next := &draft{}
	u.Object["metadata"] = map[string]any{"name": o.Name, "namespace": d.place(o.Namespace)}
	annotations := old.GetAnnotations()
	maps.DeleteFunc(annotations, func(name, _ string) bool { return slices.Contains(requests, name) })
	u.SetAnnotations(annotations)
	u.SetLabels(old.GetLabels())
	u.SetFinalizers(slices.DeleteFunc(old.GetFinalizers(), func(f string) bool { return slices.Contains(passingFinalizers, f) }))
	if old.GetDeletionTimestamp() != nil {
		next.notes = append(next.notes, "was being deleted; that does not go on")
	}
	for _, owner := range old.GetOwnerReferences() {
		if had, ok := d.had[ownerKey(o.Namespace, owner)]; ok && had.uid == owner.UID {
			next.owners = append(next.owners, owner)
		} else {
			next.notes = append(next.notes, fmt.Sprintf("loses its owner, %s %s, which is not in the backup", owner.Kind, owner.Name))
		}
	}
	_, recorded := annotations[manifest.LastApplied]
	if managers := old.GetManagedFields(); recorded || slices.ContainsFunc(managers, func(e metav1.ManagedFieldsEntry) bool { return e.Operation == metav1.ManagedFieldsOperationApply }) {
		next.managers = slices.DeleteFunc(managers, byRestore)
	}
	switch kindOf(o.Key) {
	case apps:
		next.notes = append(next.notes, d.app(u.Object)...)
	case sets:
		// A rollout finds its place again from the state of its apps.
		delete(u.Object, "status")
		template, _ := manifest.Field(u.Object, "spec", "template").(map[string]any)
		d.moveReferences(template)
	case stacks:
		// With its status go its approval and its run.
		delete(u.Object, "status")
		d.moveReferences(u.Object)
		manifest.SetField(u.Object, cmp.Or(d.from.Taken, d.to.now).UTC().Format(time.RFC3339), "metadata", "annotations", moor.StackRestored)
		next.notes = append(next.notes, "its first change needs approval; the Secrets that it names are not in the backup")
	case agents:
		next.notes = append(next.notes, d.agent(u.Object)...)
	case policies:
		delete(u.Object, "status")
	}
	next.Object = pack(u)
	return next
}

func ownerKey(namespace string, owner metav1.OwnerReference) manifest.Key {
	return manifest.Key{Group: schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).Group, Kind: owner.Kind, Namespace: namespace, Name: owner.Name}
}

// app leaves an app its past. What it was doing goes, and so does what was seen of its objects, which nobody has looked at since.
func (d drafter) app(app map[string]any) (notes []string) {
	d.moveReferences(app)
	here := deploysHere(app, d.clusters)
	if here && d.moves() && manifest.TextAt(app, "spec", "destination", "namespace") == d.from.Namespace {
		notes = append(notes, "deploys to the old control namespace, "+d.from.Namespace)
	}
	sameCluster := d.from.Cluster != "" && d.from.Cluster == d.to.cluster
	status := map[string]any{}
	if history := manifest.Items(app, "status", "history"); len(history) > 0 {
		status["history"] = history
		if here && !sameCluster && strings.EqualFold(strings.TrimSpace(manifest.TextAt(app, "metadata", "annotations", pipeline.HelmHooks)), "lifecycle") {
			notes = append(notes, "will run its upgrade hooks and no install hooks, even in an empty cluster")
		}
	}
	// They are the record of the kinds in which the app has objects.
	if resources := manifest.Items(app, "status", "resources"); len(resources) > 0 {
		for _, entry := range resources {
			fields, _ := entry.(map[string]any)
			maps.DeleteFunc(fields, func(name string, _ any) bool {
				return !slices.Contains([]string{"group", "version", "kind", "namespace", "name", "hook", "syncWave"}, name)
			})
		}
		status["resources"] = resources
	}
	last, _ := manifest.Field(app, "status", "operationState").(map[string]any)
	ended := argo.OperationPhase(manifest.TextAt(last, "phase")).Completed()
	if app["operation"] != nil || last != nil && !ended {
		notes = append(notes, "had a sync pending or running; that does not go on")
	}
	// With the outcome of a sync to another cluster, an app would take this one's lack of its objects for drift, and run no hook.
	if ended && (!here || sameCluster) {
		if info := manifest.Items(last, "operation", "info"); len(info) > 0 {
			// A Moor that finds this entry before the pin is back concludes that the pin was lifted.
			manifest.SetField(last, slices.DeleteFunc(info, func(entry any) bool { return manifest.TextAt(entry, "name") == application.InfoPin }), "operation", "info")
		}
		status["operationState"] = last
	}
	delete(app, "operation")
	if delete(app, "status"); len(status) > 0 {
		app["status"] = status
	}
	return notes
}

func (d drafter) moves() bool { return !d.from.exported() && d.from.Namespace != d.to.namespace }

// moveReferences mends the annotations of an app, or of a template of apps, that name the control namespace.
func (d drafter) moveReferences(app map[string]any) {
	if !d.moves() {
		return
	}
	move := func(reference string) string {
		if name, here := strings.CutPrefix(reference, d.from.Namespace+"/"); here {
			return d.to.namespace + "/" + name
		}
		return reference
	}
	for _, name := range []string{depend.Annotation, pipeline.SOPS} {
		written := manifest.TextAt(app, "metadata", "annotations", name)
		if name == pipeline.SOPS && manifest.TextAt(app, "spec", "destination", "namespace") == d.from.Namespace {
			// That Secret is the destination's.
			continue
		}
		if moved := listEntry.ReplaceAllStringFunc(written, move); moved != written {
			manifest.SetField(app, moved, "metadata", "annotations", name)
		}
	}
}

var listEntry = regexp.MustCompile(`[^,\s]+`)

// ownedOutOfOrder reports whether a draft has an owner that is not written before it.
func (d *draft) ownedOutOfOrder() bool {
	return slices.ContainsFunc(d.owners, func(owner metav1.OwnerReference) bool { return rank(ownerKey(d.Namespace, owner)) >= rank(d.Key) })
}

// sighting is what a restore must know of an object that the cluster has, and that is not being deleted.
type sighting struct {
	uid types.UID
	// lastSync identifies the last entry of an app's history.
	lastSync string
}

func sight(u *unstructured.Unstructured) sighting {
	s := sighting{uid: u.GetUID()}
	if history := manifest.Items(u.Object, "status", "history"); len(history) > 0 {
		last := history[len(history)-1]
		s.lastSync = fmt.Sprint(manifest.Field(last, "id"), " ", manifest.TextAt(last, "deployedAt"))
	}
	return s
}

// sightings looks an object up. One that is not there has no UID.
type sightings func(manifest.Key) sighting

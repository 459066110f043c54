package install

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"
	"k8s.io/client-go/util/retry"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/diff"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan/report"
	"github.com/moorcd/moor/internal/settings"
)

// The marks by which Helm knows an object as a release's.
const (
	managedByLabel    = "app.kubernetes.io/managed-by"
	managedByHelm     = "Helm"
	releaseAnnotation = "meta.helm.sh/release-name"
	homeAnnotation    = "meta.helm.sh/release-namespace"
)

// owner is a release.
type owner struct{ namespace, name string }

// stranger says whose an object is, if not the release's, or "".
func (o owner) stranger(live *unstructured.Unstructured) string {
	annotations := live.GetAnnotations()
	app, _, _ := strings.Cut(annotations[manifest.TrackingID], ":")
	switch other := (owner{annotations[homeAnnotation], annotations[releaseAnnotation]}); {
	case app != "":
		return "the app " + app + " deploys it"
	case other.name != "" && other != o:
		return fmt.Sprintf("it belongs to the release %s in namespace %s", other.name, other.namespace)
	case live.GetLabels()["helm.toolkit.fluxcd.io/name"]+live.GetLabels()["kustomize.toolkit.fluxcd.io/name"] != "":
		return "Flux deploys it"
	case other != o || live.GetLabels()[managedByLabel] != managedByHelm:
		return "neither moor install nor Helm has made it for this release"
	}
	return ""
}

// claim returns an object of the chart as it is applied. It can change no other than the live one.
func (o owner) claim(desired *manifest.Object, live *unstructured.Unstructured) *unstructured.Unstructured {
	object := &unstructured.Unstructured{Object: desired.Body()}
	manifest.SetField(object.Object, managedByHelm, "metadata", "labels", managedByLabel)
	manifest.SetField(object.Object, o.name, "metadata", "annotations", releaseAnnotation)
	manifest.SetField(object.Object, o.namespace, "metadata", "annotations", homeAnnotation)
	if live != nil {
		object.SetUID(live.GetUID())
	}
	return object
}

// spared says why an object of the release is never deleted, or "". Some kinds are spared whatever a chart says.
func (o owner) spared(recorded *manifest.Object, live *unstructured.Unstructured) string {
	marks := manifest.Marks(live.GetAnnotations())
	switch kind := recorded.GroupKind(); {
	case kind == manifest.CRDKind || kind == manifest.NamespaceKind || kind.Kind == "PersistentVolumeClaim" ||
		kind.Group == argo.GroupVersion.Group || kind.Group == moor.GroupVersion.Group:
		return "no object of its kind is ever deleted"
	case kind == manifest.ConfigMapKind && recorded.Name == settings.MoorConfigMap:
		return "it holds settings"
	case recorded.Marks.KeptByHelm() || marks.KeptByHelm() || marks.Protected():
		return "it is marked to be kept"
	}
	return o.stranger(live)
}

func (p *Plan) leave(key manifest.Key, why string) {
	p.steps = append(p.steps, step{Step: report.Step{Key: key, Action: report.Leave, Notes: []string{why}}})
}

// addObjects adds the steps that apply the chart's objects, each tried in a dry run. Its error names all that cannot be.
func (p *Plan) addObjects(ctx context.Context, o owner, objects []*manifest.Object) (err error) {
	for _, desired := range objects {
		p.secrets.AddObject(desired)
	}
	for _, desired := range objects {
		err = errors.Join(err, p.addObject(ctx, o, desired))
	}
	return err
}

func (p *Plan) addObject(ctx context.Context, o owner, desired *manifest.Object) error {
	c := p.cluster
	if !c.serves(desired.GVK()) {
		return fmt.Errorf("%s: the cluster does not serve the kind in %s", desired.Key, desired.GVK().GroupVersion())
	}
	live, err := c.get(ctx, desired.GVK(), desired.Namespace, desired.Name)
	if err != nil {
		return err
	}
	if live != nil && o.stranger(live) != "" {
		return fmt.Errorf("%s exists, and is not taken: %s", desired.Key, o.stranger(live))
	} else if live != nil && live.GetDeletionTimestamp() != nil {
		return fmt.Errorf("%s is being deleted; try again once it has gone", desired.Key)
	}
	object := o.claim(desired, live)
	predicted, err := c.apply(ctx, object, true)
	if err != nil && (live != nil || !p.mends(err)) {
		return explain(desired, err)
	}
	s := step{Step: report.Step{Key: desired.Key, Action: report.Create, Verified: err == nil}}
	if live == nil {
		s.Object, _ = p.secrets.Value(desired.Body(), desired.SecretPaths).(map[string]any)
	} else {
		changes := diff.Between(live.DeepCopy().Object, predicted.Object)
		if slices.ContainsFunc(live.GetManagedFields(), patchedByHelm) {
			p.patched, changes = append(p.patched, live), append(changes, p.dropped(desired, changes)...)
		}
		if len(changes) == 0 {
			p.unchanged++
			return nil
		}
		s.Action = report.Update
		for _, change := range changes {
			s.Changes = append(s.Changes, report.FieldChange{Path: change.Path, Before: p.secrets.Value(change.Before, nil), After: p.secrets.Value(change.After, nil)})
		}
	}
	s.do = func(ctx context.Context) error {
		_, err := c.apply(ctx, object, false)
		return err
	}
	p.steps = append(p.steps, s)
	return nil
}

func patchedByHelm(e metav1.ManagedFieldsEntry) bool {
	return e.Manager == helmManager && e.Operation == metav1.ManagedFieldsOperationUpdate && e.Subresource == ""
}

// handOver makes the fields that Helm has set by a patch, as Helm 3 does, its applied ones.
// An apply would not remove them otherwise, and Helm's next would conflict with them.
func (c *cluster) handOver(ctx context.Context, o *unstructured.Unstructured) error {
	return retry.OnError(retry.DefaultRetry, apierrors.IsConflict, func() error {
		live, err := c.get(ctx, o.GroupVersionKind(), o.GetNamespace(), o.GetName())
		if live == nil {
			return err
		}
		patch, err := csaupgrade.UpgradeManagedFieldsPatch(live, sets.New(helmManager), helmManager)
		if patch == nil {
			return err
		}
		return c.patch(ctx, live, types.JSONPatchType, patch, false)
	})
}

// dropped returns what the chart has had in an object and has no longer, beside some changes that are known.
func (p *Plan) dropped(desired *manifest.Object, known []diff.Change) []diff.Change {
	for _, recorded := range p.earlier.standing().objects() {
		if recorded.Key == desired.Key {
			return slices.DeleteFunc(diff.Between(recorded.Body(), desired.Body()), func(c diff.Change) bool {
				return slices.ContainsFunc(known, func(k diff.Change) bool { return k.Path == c.Path })
			})
		}
	}
	return nil
}

// mends reports whether a dry run was refused for want of an object that the plan creates first: a namespace or a role.
func (p *Plan) mends(err error) bool {
	var refusal *apierrors.StatusError
	if !errors.As(err, &refusal) || !apierrors.IsNotFound(err) {
		return false
	}
	return slices.ContainsFunc(p.shown(), func(s report.Step) bool {
		return s.Action == report.Create && strings.Contains(refusal.Error(), fmt.Sprintf("%q not found", s.Name)) &&
			(s.GroupKind() == manifest.NamespaceKind) == strings.HasPrefix(refusal.Error(), "namespaces ")
	})
}

func explain(desired *manifest.Object, err error) error {
	if desired.Kind == "StatefulSet" && strings.Contains(err.Error(), "updates to statefulset spec") {
		return fmt.Errorf("%s cannot change its claims. Delete it with kubectl -n %s delete statefulset %s --cascade=orphan, and run the command again; existing claims stay as they are",
			desired.Key, desired.Namespace, desired.Name)
	}
	return err
}

// addDeletions adds the steps that delete some recorded objects, last first, as far as they are still the release's.
func (p *Plan) addDeletions(ctx context.Context, o owner, recorded []*manifest.Object) error {
	c := p.cluster
	for _, old := range slices.Backward(recorded) {
		live, err := c.get(ctx, old.GVK(), old.Namespace, old.Name)
		if err != nil {
			return err
		} else if live == nil {
			continue
		}
		if why := o.spared(old, live); why != "" {
			p.leave(old.Key, why)
		} else if err := p.addDeletion(ctx, live); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) addDeletion(ctx context.Context, live *unstructured.Unstructured) error {
	p.steps = append(p.steps, step{report.Step{Key: keyOf(live), Action: report.Delete}, func(ctx context.Context) error { return p.cluster.delete(ctx, live) }})
	return p.cluster.tryDelete(ctx, live, true)
}

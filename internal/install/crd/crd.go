// Package crd decides what becomes of the CustomResourceDefinitions of a cluster, which all its Moors and Argo CDs share.
// It holds no client, and no decision of it is a deletion.
package crd

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/version"
	"github.com/moorcd/moor/internal/words"
)

// Definition is a CustomResourceDefinition.
type Definition = apiextensions.CustomResourceDefinition

const (
	// WrittenBy is the annotation with the version of the Moor that wrote a definition.
	WrittenBy = "moorcd.io/written-by"
	// Manager is the field manager of that write. Once another has changed the versions, the annotation is void.
	Manager = "moor-install"

	// generated is on the definitions that Moor prints. Argo CD's builds remove it.
	generated = "controller-gen.kubebuilder.io/version"
	// shown is how many fields, or objects, a message names.
	shown = 20
)

// Action is what is done about one definition.
type Action string

// The actions.
const (
	Create Action = "create"
	Update Action = "update"
	Same   Action = "same"
	Leave  Action = "leave"
	Refuse Action = "refuse"
)

// Decision is an action with its reason, which is a sentence about the definition.
type Decision struct {
	Action Action
	Reason string
	// Lacks is set if a definition that is left cannot hold all that this Moor writes.
	Lacks bool
	// Write is the definition to create, or to put in the place of the very version that was judged.
	Write *Definition
}

// Decide judges the cluster's definition, which may be nil, against that of a Moor whose version is own.
// It calls objects, for all those of the kind in the cluster, only if something would be dropped.
func Decide(have, want *Definition, own string, objects func() ([]unstructured.Unstructured, error)) Decision {
	if have == nil {
		return Decision{Action: Create, Write: marked(want.DeepCopy(), own)}
	}
	if have.DeletionTimestamp != nil {
		return Decision{Action: Refuse, Reason: "it is being deleted, and all its objects with it; save them, and try again once it has gone"}
	}
	adds, drops := lacks(have, want), lacks(want, have)
	leave := func(reason string) Decision {
		if len(adds) > 0 {
			reason += "; it lacks " + words.Some(adds, shown)
		}
		return Decision{Action: Leave, Reason: reason, Lacks: len(adds) > 0}
	}
	writer := writerOf(have)
	order, ordered := version.Compare(writer, own)
	switch owner := ownerOf(have); {
	case owner != "":
		return leave("it belongs to " + owner)
	case ordered && order > 0:
		return leave("it is of a newer Moor, " + writer)
	case len(adds)+len(drops) == 0 && (!ordered || order == 0 || sameVersions(have, want)):
		return Decision{Action: Same}
	case len(adds) == 0 && (!ordered || order == 0):
		return leave("it may be of a newer Moor, since it has " + words.Some(drops, shown))
	case have.Spec.Scope != want.Spec.Scope:
		return Decision{Action: Refuse, Reason: fmt.Sprintf("its scope is %s, and Moor needs %s", have.Spec.Scope, want.Spec.Scope)}
	}
	if why := inUse(have, want, drops, objects); why != "" {
		return Decision{Action: Refuse, Reason: why}
	}
	if len(drops) > 0 && (!ordered || order == 0) {
		return leave("it may be of a newer Moor, since it has " + words.Some(drops, shown))
	}
	next := have.DeepCopy()
	next.Spec.Versions, next.Spec.Names = want.DeepCopy().Spec.Versions, *want.Spec.Names.DeepCopy()
	return Decision{Action: Update, Reason: changes(adds, drops), Write: marked(next, own)}
}

func changes(adds, drops []string) string {
	var parts []string
	if len(adds) > 0 {
		parts = append(parts, "it gains "+words.Some(adds, shown))
	}
	if len(drops) > 0 {
		parts = append(parts, "it loses "+words.Some(drops, shown)+", which no object uses")
	}
	if len(parts) == 0 {
		return "no field comes or goes"
	}
	return strings.Join(parts, "; ")
}

func marked(d *Definition, writer string) *Definition {
	metav1.SetMetaDataAnnotation(&d.ObjectMeta, WrittenBy, writer)
	return d
}

func sameVersions(a, b *Definition) bool {
	return slices.EqualFunc(a.Spec.Versions, b.Spec.Versions, func(a, b apiextensions.CustomResourceDefinitionVersion) bool {
		// The generated encoders do not fail, and sort their maps.
		first, _ := a.Marshal()
		second, _ := b.Marshal()
		return bytes.Equal(first, second)
	})
}

// ownerOf names whoever else keeps a definition, or returns "" if it is Moor's. In doubt, one of Argo CD's group is Argo CD's.
func ownerOf(d *Definition) string {
	app, _, _ := strings.Cut(d.Annotations[manifest.TrackingID], ":")
	ours := d.Spec.Group == moor.GroupVersion.Group || d.Annotations[WrittenBy]+d.Annotations[generated] != "" || d.Labels["app.kubernetes.io/name"] == "moor"
	switch release := d.Annotations["meta.helm.sh/release-name"]; {
	case !ours || strings.Contains(strings.ReplaceAll(d.Labels["app.kubernetes.io/part-of"], "-", ""), "argocd"):
		return "Argo CD"
	case app != "":
		return "the app " + app
	case len(d.OwnerReferences) > 0 || d.Labels["olm.managed"] != "":
		return "an operator"
	case release != "" && d.Labels["app.kubernetes.io/name"] != "moor":
		return "the Helm release " + release
	case slices.ContainsFunc(d.ManagedFields, func(e metav1.ManagedFieldsEntry) bool { return e.Manager == manifest.FieldManager && setsVersions(e) }):
		// A CRD that an app deploys has no tracking mark.
		return "an app"
	}
	return ""
}

func setsVersions(e metav1.ManagedFieldsEntry) bool {
	return e.Subresource == "" && e.FieldsV1 != nil && strings.Contains(e.FieldsV1.GetRawString(), `"f:versions"`)
}

// writerOf returns the version of the Moor whose definition this is, or "" if that is not known.
func writerOf(d *Definition) string {
	if slices.ContainsFunc(d.ManagedFields, func(e metav1.ManagedFieldsEntry) bool { return e.Manager == Manager && setsVersions(e) }) {
		return d.Annotations[WrittenBy]
	}
	return ""
}

// inUse says what the cluster's objects would lose with the wanted definition, or "".
func inUse(have, want *Definition, drops []string, objects func() ([]unstructured.Unstructured, error)) string {
	stored := slices.DeleteFunc(slices.Clone(have.Status.StoredVersions), func(name string) bool {
		return slices.ContainsFunc(want.Spec.Versions, func(v apiextensions.CustomResourceDefinitionVersion) bool { return v.Name == name })
	})
	if len(drops)+len(stored) == 0 {
		return ""
	}
	for _, name := range stored {
		if !slices.Contains(drops, "version "+name) {
			drops = append(drops, "version "+name)
		}
	}
	all, err := objects()
	if err != nil {
		return fmt.Sprintf("it would lose %s, and whether that is in use cannot be seen: %v", words.Some(drops, shown), err)
	}
	var users []string
	for i := range all {
		if uses := usesOf(&all[i], want, stored); len(uses) > 0 {
			users = append(users, fmt.Sprintf("%s %s (%s)", have.Spec.Names.Kind, strings.TrimPrefix(all[i].GetNamespace()+"/"+all[i].GetName(), "/"), words.Some(uses, shown)))
		}
	}
	switch {
	case len(users) > 0:
		return "it would lose what these objects use: " + words.Some(users, shown)
	case len(stored) > 0:
		return "it would lose version " + words.Some(stored, shown) + ", which is still in its status.storedVersions"
	}
	return ""
}

// usesOf names what an object has that a definition does not. Any object may be stored in any of the stored versions.
func usesOf(object *unstructured.Unstructured, want *Definition, stored []string) (uses []string) {
	for _, name := range stored {
		uses = append(uses, "version "+name)
	}
	for _, entry := range object.GetManagedFields() {
		if _, name, _ := strings.Cut(entry.APIVersion, "/"); versionOf(want, name) == nil {
			uses = append(uses, "version "+name)
		}
	}
	if v := versionOf(want, object.GroupVersionKind().Version); v != nil {
		uses = append(uses, lost("", object.Object, schemaOf(v))...)
	}
	slices.Sort(uses)
	return slices.Compact(uses)
}

// ReadAs returns the version in which Decide wants the objects of a definition, or "" if it serves none.
func ReadAs(have, want *Definition) (name string) {
	for _, v := range have.Spec.Versions {
		if v.Served && (name == "" || versionOf(want, v.Name) != nil) {
			name = v.Name
		}
	}
	return name
}

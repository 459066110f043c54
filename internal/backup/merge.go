package backup

import (
	"encoding/base64"
	"maps"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/moorcd/moor/internal/auth"
	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/link"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/notify"
	"github.com/moorcd/moor/internal/service/accounts"
	"github.com/moorcd/moor/internal/settings"
)

// fieldManager is the name under which a restore writes.
const fieldManager = "moor-restore"

var (
	// liveAnnotations are left as an object that exists has them. An older value would send messages again, or renew passwords.
	liveAnnotations = []string{notify.Annotation, pipeline.Rotate}
	// contentAnnotations describe an object's content, and are replaced only with it.
	contentAnnotations = []string{manifest.LastApplied, accounts.PendingMark}
)

// onto returns what the cluster is to have, given what it has. Both may be nil. It changes neither.
func (d *draft) onto(live *unstructured.Unstructured, known sightings) (*unstructured.Unstructured, error) {
	if d.state != nil {
		return d.state.onto(d.placed(known), live, known)
	}
	next := open(d.Object)
	if live != nil {
		next = merged(kindOf(d.Key), next, live)
	}
	owners := next.GetOwnerReferences()
	for _, owner := range d.owners {
		// The garbage collector deletes an object whose owner has another UID.
		if owner.UID = known(ownerKey(d.Namespace, owner)).uid; owner.UID != "" {
			owners = withOwner(owners, owner)
		}
	}
	next.SetOwnerReferences(owners)
	return next, nil
}

// withOwner takes no object from a controller that has it now.
func withOwner(owners []metav1.OwnerReference, owner metav1.OwnerReference) []metav1.OwnerReference {
	controls := func(o metav1.OwnerReference) bool { return o.Controller != nil && *o.Controller }
	if i := slices.IndexFunc(owners, func(o metav1.OwnerReference) bool { return ownerKey("", o) == ownerKey("", owner) }); i >= 0 {
		owners[i].UID = owner.UID
	} else if !controls(owner) || !slices.ContainsFunc(owners, controls) {
		owners = append(owners, owner)
	}
	return owners
}

// merged gives live the content of want, which it uses up. Labels, annotations and finalizers are only added or set.
func merged(k *kind, want, live *unstructured.Unstructured) *unstructured.Unstructured {
	if k == secrets {
		keepOwnKeys(want, live)
	}
	next, replaced := live.DeepCopy(), false
	for _, field := range k.content {
		replaced = replaced || !reflect.DeepEqual(want.Object[field], live.Object[field])
		if delete(next.Object, field); want.Object[field] != nil {
			next.Object[field] = want.Object[field]
		}
	}
	for name, value := range want.GetLabels() {
		manifest.SetField(next.Object, value, "metadata", "labels", name)
	}
	if replaced {
		for _, name := range contentAnnotations {
			manifest.RemoveField(next.Object, "metadata", "annotations", name)
		}
	}
	for name, value := range want.GetAnnotations() {
		if !slices.Contains(liveAnnotations, name) && (replaced || !slices.Contains(contentAnnotations, name)) {
			manifest.SetField(next.Object, value, "metadata", "annotations", name)
		}
	}
	for _, finalizer := range want.GetFinalizers() {
		if has := next.GetFinalizers(); !slices.Contains(has, finalizer) && !application.IsHookFinalizer(finalizer) {
			next.SetFinalizers(append(has, finalizer))
		}
	}
	if status := want.Object["status"]; k == agents && status != nil && !decided(live.Object) {
		next.Object["status"] = status
	}
	// An app that a set or a parent has just made anew has no past of its own.
	if history := manifest.Items(want.Object, "status", "history"); k == apps && len(history) > 0 && len(manifest.Items(live.Object, "status", "history")) == 0 {
		manifest.SetField(next.Object, history, "status", "history")
	}
	return next
}

// keepOwnKeys adds to a Secret what Moor has put into the live one and must not lose.
func keepOwnKeys(want, live *unstructured.Unstructured) {
	wanted, has := secretData(want), secretData(live)
	keep := func(key string, value []byte) {
		if len(value) > 0 {
			manifest.SetField(want.Object, base64.StdEncoding.EncodeToString(value), "data", key)
		}
	}
	switch want.GetName() {
	case settings.ArgoCDSecret:
		// Moor would make others, which the next restore would remove again.
		if len(auth.SigningKey(wanted)) == 0 {
			keep(auth.SigningKeyName, has[auth.SigningKeyName])
		}
		for key, value := range has {
			if strings.HasPrefix(key, auth.Admin+".password") && !auth.HasPassword(wanted, auth.Admin) {
				keep(key, value)
			}
		}
	case settings.AgentIdentitySecret:
		// The hub refuses a key from before a rotation.
		if link.Enrolled(has[settings.AgentIdentityKey]) {
			keep(settings.AgentIdentityKey, has[settings.AgentIdentityKey])
		}
	case accounts.RevokedSecret:
		// No session that was signed out is signed in again.
		revoked := auth.ParseRevoked(has[accounts.RevokedKey])
		maps.Copy(revoked, auth.ParseRevoked(wanted[accounts.RevokedKey]))
		keep(accounts.RevokedKey, revoked.Encode())
	}
}

func byRestore(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == fieldManager }

// manager returns the name to write a draft under. An export has no record of managers, and Moor heeds
// what a parent app last applied only if that was written under its own name.
func (d *draft) manager(exported bool, live *unstructured.Unstructured) string {
	if exported && live == nil && manifest.TextAt(d.Body(), "metadata", "annotations", manifest.LastApplied) != "" {
		return manifest.FieldManager
	}
	return fieldManager
}

// handedBack returns a restored object with its fields owned by those who had them, or nil if it has that or needs none.
// While the restore owns a field, no apply removes it: it would stay although Git has dropped it.
// This takes a write of its own, since whoever sets a field becomes its owner.
func (d *draft) handedBack(live *unstructured.Unstructured) *unstructured.Unstructured {
	if live == nil || d.state != nil || len(d.managers) == 0 || !slices.ContainsFunc(live.GetManagedFields(), byRestore) {
		return nil
	}
	others := slices.DeleteFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return byRestore(entry) || slices.ContainsFunc(d.managers, func(old metav1.ManagedFieldsEntry) bool {
			return old.Manager == entry.Manager && old.Operation == entry.Operation && old.Subresource == entry.Subresource
		})
	})
	next := live.DeepCopy()
	next.SetManagedFields(slices.Concat(d.managers, others))
	return next
}

// shownDepth keeps the names of fields above those that users make up, such as Helm values.
const shownDepth = 3

// differences names the fields that a write sets and removes. It never holds a value.
func differences(before, after *unstructured.Unstructured) (set, removed []string) {
	var walk func(path []string, a, b any)
	walk = func(path []string, a, b any) {
		name := strings.Join(path, ".")
		old, wasMap := a.(map[string]any)
		next, isMap := b.(map[string]any)
		// Further down, an empty map may switch something on.
		emptyIsAbsent := len(path) <= 1 || path[0] == "metadata"
		switch {
		case reflect.DeepEqual(a, b) || slices.Contains([]string{"metadata.managedFields", "metadata.resourceVersion", "metadata.generation"}, name):
		case len(path) < shownDepth && (wasMap && isMap || emptyIsAbsent && (wasMap || isMap)):
			fields := slices.Concat(slices.Collect(maps.Keys(old)), slices.Collect(maps.Keys(next)))
			slices.Sort(fields)
			for _, field := range slices.Compact(fields) {
				walk(append(slices.Clip(path), field), old[field], next[field])
			}
		case b == nil:
			removed = append(removed, name)
		default:
			set = append(set, name)
		}
	}
	walk(nil, before.Object, after.Object)
	return set, removed
}

package manifest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/klauspost/compress/s2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	kjson "k8s.io/apimachinery/pkg/util/json"
)

// Live is an object as the API server holds it. Nobody changes a Live after it is made.
type Live struct {
	Key
	Version         string
	UID             types.UID
	ResourceVersion string
	Marks           Marks
	// Owner is the app that tracks the object, if any.
	Owner string
	// Deleting says that the object is on its way out.
	Deleting bool
	// Dependent says that a controller made the object for another one. It is never pruned.
	Dependent  bool
	Finalizers []string
	// Recorded says that the object has a last-applied annotation.
	Recorded bool

	data   []byte
	packed bool
}

// ParseLive reads the metadata of a served object, and keeps data.
func ParseLive(data []byte, gvk schema.GroupVersionKind, tracking Tracking) (*Live, error) {
	var head struct {
		Metadata struct {
			Name              string            `json:"name"`
			Namespace         string            `json:"namespace"`
			UID               types.UID         `json:"uid"`
			ResourceVersion   string            `json:"resourceVersion"`
			DeletionTimestamp string            `json:"deletionTimestamp"`
			Labels            map[string]string `json:"labels"`
			Annotations       map[string]string `json:"annotations"`
			Finalizers        []string          `json:"finalizers"`
			OwnerReferences   []struct{}        `json:"ownerReferences"`
			ManagedFields     []manager         `json:"managedFields"`
		} `json:"metadata"`
	}
	if err := kjson.Unmarshal(data, &head); err != nil {
		return nil, fmt.Errorf("decode a %s: %w", gvk.Kind, err)
	}
	meta := head.Metadata
	live := &Live{
		Key:             Key{Group: gvk.Group, Kind: gvk.Kind, Namespace: meta.Namespace, Name: meta.Name},
		Version:         gvk.Version,
		UID:             meta.UID,
		ResourceVersion: meta.ResourceVersion,
		Deleting:        meta.DeletionTimestamp != "",
		Dependent:       len(meta.OwnerReferences) > 0 || madeByKubernetes(meta.ManagedFields),
		Finalizers:      meta.Finalizers,
		Recorded:        meta.Annotations[LastApplied] != "",
		data:            data,
	}
	live.Owner = tracking.Owner(live.Key, meta.Labels, meta.Annotations)
	for name, value := range meta.Annotations {
		if IsMark(name) && name != TrackingID && name != InstallationID {
			if live.Marks == nil {
				live.Marks = Marks{}
			}
			live.Marks[name] = value
		}
	}
	return live, nil
}

type manager struct {
	Name        string `json:"manager"`
	Subresource string `json:"subresource"`
}

// madeByKubernetes recognises Endpoints and a StatefulSet's volume claims,
// which inherit a tracking label from their parent and name no owner.
func madeByKubernetes(managers []manager) bool {
	return slices.Contains(managers, manager{Name: "kube-controller-manager"}) &&
		!slices.ContainsFunc(managers, func(m manager) bool { return m.Name == FieldManager || m.Name == RepairManager })
}

// The names under which Moor writes to a destination.
const (
	// FieldManager is Argo CD's, so that a field dropped from Git goes whichever of the two set it.
	FieldManager = "argocd-controller"
	// RepairManager writes what server-side apply cannot. Its fields pass to FieldManager at the next apply.
	RepairManager = "moor-repair"
	// ActionManager owns what a person sets by an action or an edit. Under FieldManager, the next sync would take it away.
	ActionManager = "moor-action"
)

// JSON returns the whole object as it was served, with status and managed fields. Nobody changes it.
func (l *Live) JSON() []byte {
	if !l.packed {
		return l.data
	}
	data, err := s2.Decode(nil, l.data)
	if err != nil {
		panic(fmt.Sprintf("%s cannot be unpacked: %v", l.Key, err))
	}
	return data
}

// Packed returns the same object in about half the memory, for keeping. Managed fields repeat much of an object.
func (l *Live) Packed() *Live {
	if l.packed {
		return l
	}
	packed := *l
	packed.data, packed.packed = bytes.Clone(s2.EncodeBetter(nil, l.data)), true
	return &packed
}

// Bare returns the object without its content, which must then not be asked for.
func (l *Live) Bare() *Live {
	bare := *l
	bare.data, bare.packed = nil, false
	return &bare
}

// Body decodes the object. The caller owns the result.
func (l *Live) Body() map[string]any {
	var body map[string]any
	if err := kjson.Unmarshal(l.JSON(), &body); err != nil {
		panic(fmt.Sprintf("%s holds invalid JSON: %v", l.Key, err))
	}
	// The items of a list carry neither.
	body["apiVersion"], body["kind"] = l.GVK().ToAPIVersionAndKind()
	return body
}

// GVK returns the group, version and kind under which the object was served.
func (l *Live) GVK() schema.GroupVersionKind {
	return l.GroupKind().WithVersion(l.Version)
}

// Applied returns when a server-side apply by FieldManager last changed the object, by the API server's clock, or zero.
func (l *Live) Applied() time.Time {
	var object struct{ Metadata metav1.ObjectMeta }
	// ParseLive has read the same.
	_ = json.Unmarshal(l.JSON(), &object)
	for _, entry := range object.Metadata.ManagedFields {
		if entry.Manager == FieldManager && entry.Operation == metav1.ManagedFieldsOperationApply && entry.Time != nil {
			return entry.Time.Time
		}
	}
	return time.Time{}
}

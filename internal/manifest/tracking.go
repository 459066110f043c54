package manifest

import (
	"strings"
)

// TrackingMethod says how an object names the app that it belongs to.
type TrackingMethod string

// The tracking methods, spelt as in application.resourceTrackingMethod.
const (
	TrackByAnnotation TrackingMethod = "annotation"
	TrackByLabel      TrackingMethod = "label"
	TrackByBoth       TrackingMethod = "annotation+label"
)

// DefaultInstanceLabel is the tracking label unless Tracking.LabelKey names another.
const DefaultInstanceLabel = "app.kubernetes.io/instance"

const maxLabelValue = 63

// Tracking marks objects as an app's and reads such marks. The zero value tracks by annotation.
type Tracking struct {
	Method         TrackingMethod
	LabelKey       string
	InstallationID string
}

// Claim is an app as tracking marks name it.
type Claim struct {
	// App is the instance name: see InstanceName.
	App string
	// Namespace is the app's destination namespace, which the ids of cluster-scoped objects carry.
	Namespace string
}

// InstanceName is the name under which an Application tracks its objects.
func InstanceName(namespace, name, controlNamespace string) string {
	if namespace == controlNamespace {
		return name
	}
	return namespace + "_" + name
}

// Label returns the key of the tracking label.
func (t Tracking) Label() string {
	if t.LabelKey == "" {
		return DefaultInstanceLabel
	}
	return t.LabelKey
}

// Mark writes an app's marks into the body of the object with the given key.
func (t Tracking) Mark(body map[string]any, key Key, claim Claim) {
	if t.Method == TrackByLabel {
		SetField(body, claim.App, "metadata", "labels", t.Label())
		return
	}
	if key.Namespace == "" {
		key.Namespace = claim.Namespace
	}
	id := claim.App + ":" + key.Group + "/" + key.Kind + ":" + key.Namespace + "/" + key.Name
	SetField(body, id, "metadata", "annotations", TrackingID)
	if t.InstallationID != "" {
		SetField(body, t.InstallationID, "metadata", "annotations", InstallationID)
	}
	if t.Method == TrackByBoth {
		value := strings.TrimRight(claim.App[:min(len(claim.App), maxLabelValue)], "-_.")
		SetField(body, value, "metadata", "labels", t.Label())
	}
}

// Owner returns the app that an object's marks name, or "" if there is none.
// An id that describes another object was copied from there and names no owner.
func (t Tracking) Owner(key Key, labels, annotations map[string]string) string {
	if t.Method == TrackByLabel {
		return labels[t.Label()]
	}
	if annotations[InstallationID] != t.InstallationID {
		return ""
	}
	parts := strings.SplitN(annotations[TrackingID], ":", 3)
	if len(parts) != 3 || parts[1] != key.Group+"/"+key.Kind {
		return ""
	}
	namespace, name, _ := strings.Cut(parts[2], "/")
	if name != key.Name || (key.Namespace != "" && namespace != key.Namespace) {
		return ""
	}
	return parts[0]
}

// SetField sets the value at a path of map keys, making the maps on the way.
func SetField(body map[string]any, value any, path ...string) {
	last := len(path) - 1
	for _, name := range path[:last] {
		child, ok := body[name].(map[string]any)
		if !ok {
			child = map[string]any{}
			body[name] = child
		}
		body = child
	}
	body[path[last]] = value
}

// RemoveField removes the value at a path of map keys, if it is there.
func RemoveField(body map[string]any, path ...string) {
	last := len(path) - 1
	if parent, ok := Field(body, path[:last]...).(map[string]any); ok {
		delete(parent, path[last])
	}
}

// Package agent is the agent's side of apps. It keeps what a hub assigns as ordinary objects of the control namespace,
// carries out the hub's commands and tombstones, and reports the status of all apps.
package agent

import (
	"encoding/json"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/applicationset"
	"github.com/moorcd/moor/internal/fleet/wire"
)

// FromHub returns the UID of the hub's app that a local one was made for. It is false for an app that was made in this cluster.
func FromHub(app *argo.Application) (types.UID, bool) {
	// A copy of the app under another name is not the hub's.
	if uid := app.Annotations[moor.HubUID]; uid != "" && app.Annotations[moor.HubName] == app.Name {
		return types.UID(uid), true
	}
	return "", false
}

// Edition returns that of the hub's app whose spec a local one has, or "".
func Edition(app *argo.Application) string {
	if t := noted[taken](app, takenNote); fingerprint(app.Spec) == t.Spec {
		return t.Edition
	}
	return ""
}

// localName returns the name here of a project, policy or credential of the hub.
func localName(name string) string { return "hub-" + name }

// made reports whether the agent has made a project, policy or Secret for the hub.
func made(object metav1.Object) bool {
	return moor.Assigned(object) && object.GetName() == localName(moor.GivenName(object))
}

// claim marks an object that is new or the hub's, and refuses any other.
func claim(kind string, object *metav1.ObjectMeta, name string) error {
	if object.UID != "" && !made(object) {
		return refuse("the agent's cluster has its own %s %s, which is not overwritten; rename or remove it there", kind, object.Name)
	}
	metav1.SetMetaDataAnnotation(object, moor.HubName, name)
	return nil
}

// Annotations that hold JSON.
const (
	// assignedNote, on a project, is the wire.Project before it was narrowed.
	assignedNote = moor.AgentPrefix + "assigned"
	// takenNote, on an app, is a taken.
	takenNote = moor.AgentPrefix + "taken"
	// commandsNote, on an app, is a list of receipts.
	commandsNote = moor.AgentPrefix + "commands"
)

// taken is what an app has had from the hub.
type taken struct {
	// Edition is the hub's, and Spec the fingerprint of the local spec that stands for it.
	Edition string `json:"edition,omitempty"`
	Spec    string `json:"spec,omitempty"`
	// Labels and Annotations are the keys that the hub has set. All others are the cluster's own.
	Labels      []string `json:"labels,omitempty"`
	Annotations []string `json:"annotations,omitempty"`
	// Pause is a digest. It and the approvals are the last that were taken over.
	Pause            string         `json:"pause,omitempty"`
	Approval         *moor.Approval `json:"approval,omitempty"`
	DeletionApproved string         `json:"deletionApproved,omitempty"`
}

// noted reads an annotation. One that is absent or spoilt gives the zero value.
func noted[T any](object metav1.Object, key string) (value T) {
	if json.Unmarshal([]byte(object.GetAnnotations()[key]), &value) != nil {
		return *new(T)
	}
	return value
}

func note(object *metav1.ObjectMeta, key string, value any) {
	// Nothing that is noted fails to encode.
	text, _ := json.Marshal(value)
	metav1.SetMetaDataAnnotation(object, key, string(text))
}

// fingerprint is the same for two specs that mean the same, to Moor and to Argo CD.
func fingerprint(spec argo.ApplicationSpec) string {
	var plain any
	text, _ := json.Marshal(applicationset.Normalized(spec))
	_ = json.Unmarshal(text, &plain)
	return wire.Digest(plain)
}

// refusal is an error that no second try would mend.
type refusal struct{ error }

func refuse(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

// refusing makes an error, which may be nil, a refusal.
func refusing(err error) error {
	if err == nil {
		return nil
	}
	return refusal{err}
}

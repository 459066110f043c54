package moor

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Annotations in an agent's cluster. A hub can set none of them.
const (
	// AgentPrefix begins them all.
	AgentPrefix = "agent.moorcd.io/"
	// HubName is on each object that an agent has made for its hub. It is the name that the hub has for it.
	HubName = AgentPrefix + "name"
	// HubUID, on an Application, is that of the hub's app.
	HubUID = AgentPrefix + "uid"
	// HubView, on an AppProject, is a View in JSON.
	HubView = AgentPrefix + "view"
	// HandToHub, when "true" on an Application that was made in the agent's cluster, lets the hub's app of that name take its place.
	HandToHub = AgentPrefix + "hand-to-hub"
)

// Entries of the info of an operation that an agent has made of a hub's command.
const (
	CommandID = AgentPrefix + "command"
	// CommandExpires is the time, by the agent's clock, after which the operation must not begin.
	CommandExpires = AgentPrefix + "expires"
)

// View is how a hub sees a project and the agent's cluster. Policies are written for that view.
//
// +kubebuilder:object:generate=false
type View struct {
	ProjectLabels map[string]string `json:"projectLabels,omitempty"`
	Name          string            `json:"name"`
	Server        string            `json:"server"`
	Labels        map[string]string `json:"labels,omitempty"`
}

// ViewOf returns the view that a project of the hub carries.
func ViewOf(project metav1.Object) (view View, ok bool) {
	ok = Assigned(project) && json.Unmarshal([]byte(project.GetAnnotations()[HubView]), &view) == nil
	return view, ok
}

// Assigned reports whether an agent has made an object for its hub.
func Assigned(object metav1.Object) bool { return object.GetAnnotations()[HubName] != "" }

// GivenName returns the name by which an object's author knows it, which for an assigned one is the hub's.
func GivenName(object metav1.Object) string {
	if name := object.GetAnnotations()[HubName]; name != "" {
		return name
	}
	return object.GetName()
}

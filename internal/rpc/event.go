package rpc

import corev1 "k8s.io/api/core/v1"

// ListResourceEvents lists the Events of an app or of one of its objects.
var ListResourceEvents = unary[ResourceEventsQuery, EventList]("application.ApplicationService/ListResourceEvents",
	"Lists the Events of an app, or of one object of its tree, oldest first.", "GET /api/v1/applications/{name}/events")

// EventList is Kubernetes' own, which has the names and numbers of Argo CD's.
type EventList = corev1.EventList

// ResourceEventsQuery names an app and, if it has a name or a UID for one, an object of its tree.
type ResourceEventsQuery struct {
	Name              string `json:"name,omitempty" protobuf:"bytes,1,req,name=name"`
	ResourceNamespace string `json:"resourceNamespace,omitempty" protobuf:"bytes,2,opt,name=resourceNamespace"`
	ResourceName      string `json:"resourceName,omitempty" protobuf:"bytes,3,opt,name=resourceName"`
	ResourceUID       string `json:"resourceUID,omitempty" protobuf:"bytes,4,opt,name=resourceUID"`
	AppNamespace      string `json:"appNamespace,omitempty" protobuf:"bytes,5,opt,name=appNamespace"`
	Project           string `json:"project,omitempty" protobuf:"bytes,6,opt,name=project"`
}

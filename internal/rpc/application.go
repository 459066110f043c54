package rpc

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
)

// The methods on Applications themselves.
var (
	ListApplications = unary[ApplicationQuery, ApplicationList]("application.ApplicationService/List",
		"Lists the apps that the caller may see, by name.", "GET /api/v1/applications")
	WatchApplications = stream[ApplicationQuery, ApplicationWatchEvent]("application.ApplicationService/Watch",
		"Sends the apps that the caller may see, and then their changes.", "GET /api/v1/stream/applications")
	GetApplication = unary[ApplicationQuery, argo.Application]("application.ApplicationService/Get",
		"Returns an app, if asked after a refresh.", "GET /api/v1/applications/{name}")
	CreateApplication = unary[ApplicationCreateRequest, argo.Application]("application.ApplicationService/Create",
		"Creates an app, unless an equal one exists.", "POST /api/v1/applications application")
	UpdateApplication = unary[ApplicationUpdateRequest, argo.Application]("application.ApplicationService/Update",
		"Replaces an app's spec, labels, annotations and finalizers.", "PUT /api/v1/applications/{application.metadata.name} application")
	UpdateApplicationSpec = unary[ApplicationUpdateSpecRequest, argo.ApplicationSpec]("application.ApplicationService/UpdateSpec",
		"Replaces an app's spec.", "PUT /api/v1/applications/{name}/spec spec")
	PatchApplication = unary[ApplicationPatchRequest, argo.Application]("application.ApplicationService/Patch",
		"Patches an app's spec, labels, annotations and finalizers.", "PATCH /api/v1/applications/{name} *")
	DeleteApplication = unary[ApplicationDeleteRequest, Empty]("application.ApplicationService/Delete",
		"Deletes an app and, unless told not to, its objects.", "DELETE /api/v1/applications/{name}")
)

// ApplicationQuery names an app, or selects apps. Of a filter's values any one may match.
type ApplicationQuery struct {
	Name string `json:"name,omitempty" protobuf:"bytes,1,opt,name=name"`
	// Refresh has one app compared with Git again before it is returned. With "hard" it is rendered anew.
	Refresh string `json:"refresh,omitempty" protobuf:"bytes,2,opt,name=refresh"`
	// Projects keeps to the apps of these projects.
	Projects []string `json:"projects,omitempty" protobuf:"bytes,3,rep,name=projects"`
	// ResourceVersion, from a list or an app, has a watch begin with what has changed since.
	ResourceVersion string `json:"resourceVersion,omitempty" protobuf:"bytes,4,opt,name=resourceVersion"`
	// Selector is a label selector.
	Selector string `json:"selector,omitempty" protobuf:"bytes,5,opt,name=selector"`
	// Repo keeps to the apps that have a source with this URL.
	Repo         string `json:"repo,omitempty" protobuf:"bytes,6,opt,name=repo"`
	AppNamespace string `json:"appNamespace,omitempty" protobuf:"bytes,7,opt,name=appNamespace"`
	// Project is another name for projects.
	Project []string `json:"project,omitempty" protobuf:"bytes,8,rep,name=project"`

	// Search keeps to the apps that have each of these words, in any case, in their name, project, destination or sources.
	Search string `json:"search,omitempty"`
	// Sync keeps to the apps with one of these sync statuses.
	Sync []string `json:"sync,omitempty"`
	// Health keeps to the apps with one of these health statuses.
	Health []string `json:"health,omitempty"`
	// Limit is the most apps that a list holds. Without it a list holds all.
	Limit int64 `json:"limit,omitempty"`
	// Continue is the metadata.continue of the page before.
	Continue string `json:"continue,omitempty"`
}

// ApplicationList is a page of apps. Its metadata has continue if more follow.
type ApplicationList struct {
	metav1.ListMeta `json:"metadata" protobuf:"bytes,1,opt,name=metadata"`
	Items           []argo.Application `json:"items" protobuf:"bytes,2,rep,name=items"`
	// Total counts the apps that match, on all pages.
	Total int64 `json:"total"`
}

// The types of an ApplicationWatchEvent.
const (
	Added    = "ADDED"
	Modified = "MODIFIED"
	Deleted  = "DELETED"
)

// ApplicationWatchEvent is an app's newest state, or the last that the caller could see of it.
type ApplicationWatchEvent struct {
	// Type is ADDED, MODIFIED or DELETED. An app that ceases to match the query is DELETED.
	Type        string           `json:"type" protobuf:"bytes,1,opt,name=type"`
	Application argo.Application `json:"application" protobuf:"bytes,2,opt,name=application"`
}

// ApplicationCreateRequest asks for a new app.
type ApplicationCreateRequest struct {
	Application *argo.Application `json:"application,omitempty" protobuf:"bytes,1,req,name=application"`
	// Upsert changes an app of that name that differs.
	Upsert bool `json:"upsert,omitempty" protobuf:"varint,2,opt,name=upsert"`
	// Validate, unless it is false, checks that the source renders.
	Validate *bool `json:"validate,omitempty" protobuf:"varint,3,opt,name=validate"`
}

// ApplicationUpdateRequest holds what an app is to become.
type ApplicationUpdateRequest struct {
	Application *argo.Application `json:"application,omitempty" protobuf:"bytes,1,req,name=application"`
	// Validate, unless it is false, checks that the source renders.
	Validate *bool `json:"validate,omitempty" protobuf:"varint,2,opt,name=validate"`
	// Project is the one that the app is in now.
	Project string `json:"project,omitempty" protobuf:"bytes,3,opt,name=project"`
}

// ApplicationUpdateSpecRequest holds an app's new spec.
type ApplicationUpdateSpecRequest struct {
	Name string                `json:"name,omitempty" protobuf:"bytes,1,req,name=name"`
	Spec *argo.ApplicationSpec `json:"spec,omitempty" protobuf:"bytes,2,req,name=spec"`
	// Validate, unless it is false, checks that the source renders.
	Validate     *bool  `json:"validate,omitempty" protobuf:"varint,3,opt,name=validate"`
	AppNamespace string `json:"appNamespace,omitempty" protobuf:"bytes,4,opt,name=appNamespace"`
	Project      string `json:"project,omitempty" protobuf:"bytes,5,opt,name=project"`
}

// ApplicationPatchRequest holds a patch of an app.
type ApplicationPatchRequest struct {
	Name  string `json:"name,omitempty" protobuf:"bytes,1,req,name=name"`
	Patch string `json:"patch,omitempty" protobuf:"bytes,2,req,name=patch"`
	// PatchType is json, the default, or merge.
	PatchType    string `json:"patchType,omitempty" protobuf:"bytes,3,req,name=patchType"`
	AppNamespace string `json:"appNamespace,omitempty" protobuf:"bytes,5,opt,name=appNamespace"`
	Project      string `json:"project,omitempty" protobuf:"bytes,6,opt,name=project"`
}

// ApplicationDeleteRequest names an app to delete.
type ApplicationDeleteRequest struct {
	Name string `json:"name,omitempty" protobuf:"bytes,1,req,name=name"`
	// Cascade, unless it is false, deletes the app's objects too.
	Cascade *bool `json:"cascade,omitempty" protobuf:"varint,2,opt,name=cascade"`
	// PropagationPolicy is foreground, the default, or background.
	PropagationPolicy string `json:"propagationPolicy,omitempty" protobuf:"bytes,3,opt,name=propagationPolicy"`
	AppNamespace      string `json:"appNamespace,omitempty" protobuf:"bytes,4,opt,name=appNamespace"`
	Project           string `json:"project,omitempty" protobuf:"bytes,5,opt,name=project"`
}

package rpc

// The methods on single objects of an app.
var (
	GetResource = unary[ResourceRequest, ResourceResponse]("application.ApplicationService/GetResource",
		"Returns an object of an app's tree, with its secrets masked.", "GET /api/v1/applications/{name}/resource")
	PatchResource = unary[ResourcePatchRequest, ResourceResponse]("application.ApplicationService/PatchResource",
		"Patches an object of an app's tree, if the gate allows it.", "POST /api/v1/applications/{name}/resource patch")
	DeleteResource = unary[ResourceDeleteRequest, Empty]("application.ApplicationService/DeleteResource",
		"Deletes an object of an app's tree, if the gate allows it.", "DELETE /api/v1/applications/{name}/resource")
	ListResourceActions = unary[ResourceRequest, ResourceActionList]("application.ApplicationService/ListResourceActions",
		"Lists the actions that an object offers.", "GET /api/v1/applications/{name}/resource/actions")
	RunResourceAction = unary[ResourceActionRequest, ResourceActionResult]("application.ApplicationService/RunResourceAction",
		"Runs an action that takes no parameters.", "POST /api/v1/applications/{name}/resource/actions action")
	RunResourceActionV2 = unary[ResourceActionRequest, ResourceActionResult]("application.ApplicationService/RunResourceActionV2",
		"Runs an action on an object, if the gate allows its writes.", "POST /api/v1/applications/{name}/resource/actions/v2 *")
)

// ResourceRequest names an object of an app.
type ResourceRequest struct {
	// Name is the app's.
	Name string `json:"name,omitempty" protobuf:"bytes,1,req,name=name"`
	// Namespace and ResourceName are the object's.
	Namespace    string `json:"namespace,omitempty" protobuf:"bytes,2,opt,name=namespace"`
	ResourceName string `json:"resourceName,omitempty" protobuf:"bytes,3,req,name=resourceName"`
	// Version is the API version to use. If empty, it is the one in the app's tree.
	Version      string `json:"version,omitempty" protobuf:"bytes,4,req,name=version"`
	Group        string `json:"group,omitempty" protobuf:"bytes,5,opt,name=group"`
	Kind         string `json:"kind,omitempty" protobuf:"bytes,6,req,name=kind"`
	AppNamespace string `json:"appNamespace,omitempty" protobuf:"bytes,7,opt,name=appNamespace"`
	Project      string `json:"project,omitempty" protobuf:"bytes,8,opt,name=project"`
}

// ResourceResponse holds one object.
type ResourceResponse struct {
	// Manifest is JSON.
	Manifest string `json:"manifest,omitempty" protobuf:"bytes,1,req,name=manifest"`
}

// ResourcePatchRequest is a ResourceRequest with a patch.
type ResourcePatchRequest struct {
	Name         string `json:"name,omitempty" protobuf:"bytes,1,req,name=name"`
	Namespace    string `json:"namespace,omitempty" protobuf:"bytes,2,opt,name=namespace"`
	ResourceName string `json:"resourceName,omitempty" protobuf:"bytes,3,req,name=resourceName"`
	Version      string `json:"version,omitempty" protobuf:"bytes,4,req,name=version"`
	Group        string `json:"group,omitempty" protobuf:"bytes,5,opt,name=group"`
	Kind         string `json:"kind,omitempty" protobuf:"bytes,6,req,name=kind"`
	// Patch is JSON.
	Patch string `json:"patch,omitempty" protobuf:"bytes,7,req,name=patch"`
	// PatchType is application/merge-patch+json, which is the default, application/json-patch+json or application/strategic-merge-patch+json.
	PatchType    string `json:"patchType,omitempty" protobuf:"bytes,8,req,name=patchType"`
	AppNamespace string `json:"appNamespace,omitempty" protobuf:"bytes,9,opt,name=appNamespace"`
	Project      string `json:"project,omitempty" protobuf:"bytes,10,opt,name=project"`
}

// ResourceDeleteRequest is a ResourceRequest with the way to delete.
type ResourceDeleteRequest struct {
	Name         string `json:"name,omitempty" protobuf:"bytes,1,req,name=name"`
	Namespace    string `json:"namespace,omitempty" protobuf:"bytes,2,opt,name=namespace"`
	ResourceName string `json:"resourceName,omitempty" protobuf:"bytes,3,req,name=resourceName"`
	Version      string `json:"version,omitempty" protobuf:"bytes,4,req,name=version"`
	Group        string `json:"group,omitempty" protobuf:"bytes,5,opt,name=group"`
	Kind         string `json:"kind,omitempty" protobuf:"bytes,6,req,name=kind"`
	// Force gives the object no grace period, and does not wait for those that it owns.
	Force bool `json:"force,omitempty" protobuf:"varint,7,opt,name=force"`
	// Orphan leaves the objects that it owns.
	Orphan       bool   `json:"orphan,omitempty" protobuf:"varint,8,opt,name=orphan"`
	AppNamespace string `json:"appNamespace,omitempty" protobuf:"bytes,9,opt,name=appNamespace"`
	Project      string `json:"project,omitempty" protobuf:"bytes,10,opt,name=project"`
}

// ResourceActionList holds the actions that an object offers.
type ResourceActionList struct {
	Actions []ResourceAction `json:"actions,omitempty" protobuf:"bytes,1,rep,name=actions"`
}

// ResourceAction is something that a person can do to an object, such as a restart.
type ResourceAction struct {
	Name   string                `json:"name,omitempty" protobuf:"bytes,1,opt,name=name"`
	Params []ResourceActionParam `json:"params,omitempty" protobuf:"bytes,2,rep,name=params"`
	// Disabled says that the object's present state rules it out.
	Disabled    bool   `json:"disabled,omitempty" protobuf:"varint,3,opt,name=disabled"`
	IconClass   string `json:"iconClass,omitempty" protobuf:"bytes,4,opt,name=iconClass"`
	DisplayName string `json:"displayName,omitempty" protobuf:"bytes,5,opt,name=displayName"`
}

// ResourceActionParam is a parameter that an action takes.
type ResourceActionParam struct {
	Name string `json:"name,omitempty" protobuf:"bytes,1,opt,name=name"`
}

// ResourceActionRequest is a ResourceRequest with an action to run.
type ResourceActionRequest struct {
	Name         string                `json:"name,omitempty" protobuf:"bytes,1,req,name=name"`
	Namespace    string                `json:"namespace,omitempty" protobuf:"bytes,2,opt,name=namespace"`
	ResourceName string                `json:"resourceName,omitempty" protobuf:"bytes,3,req,name=resourceName"`
	Version      string                `json:"version,omitempty" protobuf:"bytes,4,req,name=version"`
	Group        string                `json:"group,omitempty" protobuf:"bytes,5,opt,name=group"`
	Kind         string                `json:"kind,omitempty" protobuf:"bytes,6,req,name=kind"`
	Action       string                `json:"action,omitempty" protobuf:"bytes,7,req,name=action"`
	AppNamespace string                `json:"appNamespace,omitempty" protobuf:"bytes,8,opt,name=appNamespace"`
	Project      string                `json:"project,omitempty" protobuf:"bytes,9,opt,name=project"`
	Parameters   []ResourceActionValue `json:"resourceActionParameters,omitempty" protobuf:"bytes,10,rep,name=resourceActionParameters"`
}

// ResourceActionValue is the value of an action's parameter.
type ResourceActionValue struct {
	Name  string `json:"name,omitempty" protobuf:"bytes,1,req,name=name"`
	Value string `json:"value,omitempty" protobuf:"bytes,2,req,name=value"`
}

// ResourceActionResult says what an action did.
type ResourceActionResult struct {
	// Lines has one for each write and each warning of a policy.
	Lines []string `json:"lines,omitempty"`
}

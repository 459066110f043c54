package rpc

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
)

// The methods that show an app's objects with their children.
var (
	ResourceTree = unary[ResourcesQuery, ApplicationTree]("application.ApplicationService/ResourceTree",
		"Returns an app's objects and all that they own, down to pods.", "GET /api/v1/applications/{applicationName}/resource-tree")
	WatchResourceTree = stream[ResourcesQuery, ApplicationTree]("application.ApplicationService/WatchResourceTree",
		"Sends an app's tree, and again whenever it changes.", "GET /api/v1/stream/applications/{applicationName}/resource-tree")
)

// ApplicationTree is an app's objects. Each node names its parents.
type ApplicationTree struct {
	// Nodes are sorted by group, kind, namespace and name.
	Nodes []ResourceNode `json:"nodes,omitempty" protobuf:"bytes,1,rep,name=nodes"`
	// OrphanedNodes are in the app's namespace and belong to no app. The project's orphanedResources asks for them.
	OrphanedNodes []ResourceNode `json:"orphanedNodes,omitempty" protobuf:"bytes,2,rep,name=orphanedNodes"`
	// Notes say what could not be seen.
	Notes []string `json:"notes,omitempty"`
}

// ResourceRef names an object.
type ResourceRef struct {
	Group     string `json:"group,omitempty" protobuf:"bytes,1,opt,name=group"`
	Version   string `json:"version,omitempty" protobuf:"bytes,2,opt,name=version"`
	Kind      string `json:"kind,omitempty" protobuf:"bytes,3,opt,name=kind"`
	Namespace string `json:"namespace,omitempty" protobuf:"bytes,4,opt,name=namespace"`
	Name      string `json:"name,omitempty" protobuf:"bytes,5,opt,name=name"`
	// UID is empty for an object that is missing from the cluster.
	UID string `json:"uid,omitempty" protobuf:"bytes,6,opt,name=uid"`
}

// ResourceNode is one object of a tree.
type ResourceNode struct {
	ResourceRef `json:",inline" protobuf:"bytes,1,opt,name=resourceRef"`
	// ParentRefs are its owners within the tree.
	ParentRefs      []ResourceRef           `json:"parentRefs,omitempty" protobuf:"bytes,2,rep,name=parentRefs"`
	Info            []InfoItem              `json:"info,omitempty" protobuf:"bytes,3,rep,name=info"`
	NetworkingInfo  *ResourceNetworkingInfo `json:"networkingInfo,omitempty" protobuf:"bytes,4,opt,name=networkingInfo"`
	ResourceVersion string                  `json:"resourceVersion,omitempty" protobuf:"bytes,5,opt,name=resourceVersion"`
	Images          []string                `json:"images,omitempty" protobuf:"bytes,6,rep,name=images"`
	// Health is absent for a kind that has none.
	Health    *argo.HealthStatus `json:"health,omitempty" protobuf:"bytes,7,opt,name=health"`
	CreatedAt *metav1.Time       `json:"createdAt,omitempty" protobuf:"bytes,8,opt,name=createdAt"`
}

// InfoItem is a fact for people, such as a pod's "Restart Count".
type InfoItem struct {
	Name  string `json:"name,omitempty" protobuf:"bytes,1,opt,name=name"`
	Value string `json:"value,omitempty" protobuf:"bytes,2,opt,name=value"`
}

// ResourceNetworkingInfo says where traffic comes from and goes to.
type ResourceNetworkingInfo struct {
	// TargetLabels are a Service's selector.
	TargetLabels map[string]string `json:"targetLabels,omitempty" protobuf:"bytes,1,rep,name=targetLabels"`
	// TargetRefs are the Services behind an Ingress or a route.
	TargetRefs []ResourceRef `json:"targetRefs,omitempty" protobuf:"bytes,2,rep,name=targetRefs"`
	// Labels are a pod's.
	Labels       map[string]string            `json:"labels,omitempty" protobuf:"bytes,3,rep,name=labels"`
	Ingress      []corev1.LoadBalancerIngress `json:"ingress,omitempty" protobuf:"bytes,4,rep,name=ingress"`
	ExternalURLs []string                     `json:"externalURLs,omitempty" protobuf:"bytes,5,rep,name=externalURLs"`
}

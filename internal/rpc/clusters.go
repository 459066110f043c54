package rpc

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// The methods on clusters. In a path, a server's address is escaped as one element.
var (
	ListClusters = unary[ClusterQuery, ClusterList]("cluster.ClusterService/List",
		"Lists the clusters that the caller may see, and whether each can be reached.", "GET /api/v1/clusters")
	GetCluster = unary[ClusterQuery, Cluster]("cluster.ClusterService/Get",
		"Returns a cluster, and whether it can be reached.", "GET /api/v1/clusters/{id.value}")
	CreateCluster = unary[ClusterCreateRequest, Cluster]("cluster.ClusterService/Create",
		"Adds a cluster, if it can be reached.", "POST /api/v1/clusters cluster")
	UpdateCluster = unary[ClusterUpdateRequest, Cluster]("cluster.ClusterService/Update",
		"Changes a cluster.", "PUT /api/v1/clusters/{id.value} cluster")
	DeleteCluster = unary[ClusterQuery, Empty]("cluster.ClusterService/Delete",
		"Removes a cluster. Its apps stay, and so does all that runs in it.", "DELETE /api/v1/clusters/{id.value}")
	InvalidateClusterCache = unary[ClusterQuery, Cluster]("cluster.ClusterService/InvalidateCache",
		"Sets a cluster's refreshRequestedAt, and tries it again.", "POST /api/v1/clusters/{id.value}/invalidate-cache")
)

// Cluster is a destination of apps. A reply holds no login.
type Cluster struct {
	// Server is the address of the API server.
	Server string        `json:"server" protobuf:"bytes,1,opt,name=server"`
	Name   string        `json:"name" protobuf:"bytes,2,opt,name=name"`
	Config ClusterConfig `json:"config" protobuf:"bytes,3,opt,name=config"`
	// ConnectionState and ServerVersion repeat those of Info, for older clients.
	ConnectionState ConnectionState `json:"connectionState" protobuf:"bytes,4,opt,name=connectionState"`
	ServerVersion   string          `json:"serverVersion,omitempty" protobuf:"bytes,5,opt,name=serverVersion"`
	// Namespaces, if there are any, are all that Moor may use.
	Namespaces []string `json:"namespaces,omitempty" protobuf:"bytes,6,rep,name=namespaces"`
	// RefreshRequestedAt is when the cache was last invalidated.
	RefreshRequestedAt *metav1.Time `json:"refreshRequestedAt,omitempty" protobuf:"bytes,7,opt,name=refreshRequestedAt"`
	Info               ClusterInfo  `json:"info" protobuf:"bytes,8,opt,name=info"`
	// Shard is stored for Argo CD. Moor does not act on it.
	Shard *int64 `json:"shard,omitempty" protobuf:"varint,9,opt,name=shard"`
	// ClusterResources allows cluster-scoped objects although Namespaces is set.
	ClusterResources bool `json:"clusterResources,omitempty" protobuf:"varint,10,opt,name=clusterResources"`
	// Project gains the cluster as a destination.
	Project     string            `json:"project,omitempty" protobuf:"bytes,11,opt,name=project"`
	Labels      map[string]string `json:"labels,omitempty" protobuf:"bytes,12,rep,name=labels"`
	Annotations map[string]string `json:"annotations,omitempty" protobuf:"bytes,13,rep,name=annotations"`
}

// ClusterList is a list of clusters.
type ClusterList struct {
	Metadata metav1.ListMeta `json:"metadata" protobuf:"bytes,1,opt,name=metadata"`
	Items    []Cluster       `json:"items" protobuf:"bytes,2,rep,name=items"`
}

// ClusterConfig is how to log in to a cluster.
type ClusterConfig struct {
	Username    string     `json:"username,omitempty" protobuf:"bytes,1,opt,name=username"`
	Password    string     `json:"password,omitempty" protobuf:"bytes,2,opt,name=password"`
	BearerToken string     `json:"bearerToken,omitempty" protobuf:"bytes,3,opt,name=bearerToken"`
	TLS         ClusterTLS `json:"tlsClientConfig" protobuf:"bytes,4,opt,name=tlsClientConfig"`
	// AWS and Exec are only for a caller with rights over all clusters.
	AWS                *ClusterAWS  `json:"awsAuthConfig,omitempty" protobuf:"bytes,5,opt,name=awsAuthConfig"`
	Exec               *ClusterExec `json:"execProviderConfig,omitempty" protobuf:"bytes,6,opt,name=execProviderConfig"`
	DisableCompression bool         `json:"disableCompression,omitempty" protobuf:"varint,7,opt,name=disableCompression"`
	ProxyURL           string       `json:"proxyUrl,omitempty" protobuf:"bytes,8,opt,name=proxyUrl"`
}

// ClusterTLS says whom to trust, and which certificate to show. The data is in PEM.
type ClusterTLS struct {
	Insecure   bool   `json:"insecure" protobuf:"varint,1,opt,name=insecure"`
	ServerName string `json:"serverName,omitempty" protobuf:"bytes,2,opt,name=serverName"`
	CertData   []byte `json:"certData,omitempty" protobuf:"bytes,3,opt,name=certData"`
	KeyData    []byte `json:"keyData,omitempty" protobuf:"bytes,4,opt,name=keyData"`
	CAData     []byte `json:"caData,omitempty" protobuf:"bytes,5,opt,name=caData"`
}

// ClusterAWS logs in to EKS with Moor's own identity.
type ClusterAWS struct {
	ClusterName string `json:"clusterName,omitempty" protobuf:"bytes,1,opt,name=clusterName"`
	RoleARN     string `json:"roleARN,omitempty" protobuf:"bytes,2,opt,name=roleARN"`
	Profile     string `json:"profile,omitempty" protobuf:"bytes,3,opt,name=profile"`
}

// ClusterExec is a command that prints an ExecCredential.
type ClusterExec struct {
	Command            string                `json:"command,omitempty" protobuf:"bytes,1,opt,name=command"`
	Args               []string              `json:"args,omitempty" protobuf:"bytes,2,rep,name=args"`
	Env                map[string]string     `json:"env,omitempty" protobuf:"bytes,3,rep,name=env"`
	APIVersion         string                `json:"apiVersion,omitempty" protobuf:"bytes,4,opt,name=apiVersion"`
	InstallHint        string                `json:"installHint,omitempty" protobuf:"bytes,5,opt,name=installHint"`
	ProvideClusterInfo bool                  `json:"provideClusterInfo,omitempty" protobuf:"varint,6,opt,name=provideClusterInfo"`
	Config             *runtime.RawExtension `json:"config,omitempty" protobuf:"bytes,7,opt,name=config"`
}

// ClusterInfo is what Moor has found out about a cluster.
type ClusterInfo struct {
	ConnectionState ConnectionState `json:"connectionState" protobuf:"bytes,1,opt,name=connectionState"`
	ServerVersion   string          `json:"serverVersion,omitempty" protobuf:"bytes,2,opt,name=serverVersion"`
	// ApplicationsCount is the number of apps that deploy to it.
	ApplicationsCount int64 `json:"applicationsCount" protobuf:"varint,4,opt,name=applicationsCount"`
	// APIVersions are what charts are told that it serves. Only a call for one cluster has them.
	APIVersions []string `json:"apiVersions,omitempty" protobuf:"bytes,5,rep,name=apiVersions"`
}

// ClusterID names a cluster.
type ClusterID struct {
	// Type is url, name or name_escaped. If empty, url.
	Type  string `json:"type,omitempty" protobuf:"bytes,1,opt,name=type"`
	Value string `json:"value,omitempty" protobuf:"bytes,2,opt,name=value"`
}

// ClusterQuery names a cluster in one of three ways. A list takes it as a filter.
type ClusterQuery struct {
	Server string     `json:"server,omitempty" protobuf:"bytes,1,opt,name=server"`
	Name   string     `json:"name,omitempty" protobuf:"bytes,2,opt,name=name"`
	ID     *ClusterID `json:"id,omitempty" protobuf:"bytes,3,opt,name=id"`
}

// ClusterCreateRequest adds a cluster.
type ClusterCreateRequest struct {
	Cluster *Cluster `json:"cluster,omitempty" protobuf:"bytes,1,opt,name=cluster"`
	// Upsert replaces one that exists and differs.
	Upsert bool `json:"upsert,omitempty" protobuf:"varint,2,opt,name=upsert"`
}

// ClusterUpdateRequest changes the cluster that ID names, or else the one with the server of Cluster.
type ClusterUpdateRequest struct {
	Cluster *Cluster `json:"cluster,omitempty" protobuf:"bytes,1,opt,name=cluster"`
	// UpdatedFields are some of name, namespaces, config, shard, clusterResources, labels, annotations and project. If empty, all.
	UpdatedFields []string   `json:"updatedFields,omitempty" protobuf:"bytes,2,rep,name=updatedFields"`
	ID            *ClusterID `json:"id,omitempty" protobuf:"bytes,3,opt,name=id"`
}

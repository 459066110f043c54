package rpc

// GetVersion is also how the argocd program finds out whether gRPC gets through.
var GetVersion = unary[Empty, VersionMessage]("version.VersionService/Version", "Returns the server's version.", "GET /api/version").public()

// VersionMessage describes a build. A caller with no token gets only Version and MoorVersion.
type VersionMessage struct {
	// Version is that of the Argo CD whose API is served, with Moor's own as build metadata. Clients pick features by it.
	Version string `json:"Version,omitempty" protobuf:"bytes,1,opt,name=Version"`
	// MoorVersion is Moor's own.
	MoorVersion string `json:"MoorVersion,omitempty"`
	// BuildDate is the time of the commit.
	BuildDate string `json:"BuildDate,omitempty" protobuf:"bytes,2,opt,name=BuildDate"`
	GitCommit string `json:"GitCommit,omitempty" protobuf:"bytes,3,opt,name=GitCommit"`
	// GitTreeState is clean or dirty.
	GitTreeState string `json:"GitTreeState,omitempty" protobuf:"bytes,5,opt,name=GitTreeState"`
	GoVersion    string `json:"GoVersion,omitempty" protobuf:"bytes,6,opt,name=GoVersion"`
	Compiler     string `json:"Compiler,omitempty" protobuf:"bytes,7,opt,name=Compiler"`
	Platform     string `json:"Platform,omitempty" protobuf:"bytes,8,opt,name=Platform"`
	// KustomizeVersion is that of the library, which is numbered apart from the program.
	KustomizeVersion string `json:"KustomizeVersion,omitempty" protobuf:"bytes,10,opt,name=KustomizeVersion"`
	HelmVersion      string `json:"HelmVersion,omitempty" protobuf:"bytes,11,opt,name=HelmVersion"`
	// KubectlVersion is that of the Kubernetes client library.
	KubectlVersion string `json:"KubectlVersion,omitempty" protobuf:"bytes,12,opt,name=KubectlVersion"`
	JsonnetVersion string `json:"JsonnetVersion,omitempty" protobuf:"bytes,13,opt,name=JsonnetVersion"`
}

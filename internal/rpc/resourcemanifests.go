package rpc

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// The methods that show what an app renders.
var (
	GetManifests = unary[ManifestQuery, ManifestResponse]("application.ApplicationService/GetManifests",
		"Returns what an app renders, with its secrets masked.", "GET /api/v1/applications/{name}/manifests")
	ManagedResources = unary[ResourcesQuery, ManagedResourceList]("application.ApplicationService/ManagedResources",
		"Returns an app's objects as Git wants them and as they are.", "GET /api/v1/applications/{applicationName}/managed-resources")
	GetManifestsWithFiles = upload[ManifestUpload, ManifestResponse]("application.ApplicationService/GetManifestsWithFiles",
		"Returns what an app renders of uploaded files, in the place of its repository.", "POST /api/v1/applications/manifestsWithFiles *")
	ServerSideDiff = unary[ServerSideDiffQuery, ServerSideDiffResponse]("application.ApplicationService/ServerSideDiff",
		"Compares manifests with the normalized live states that managed-resources gave.", "GET /api/v1/applications/{appName}/server-side-diff")
	GetChartDetails = unary[RevisionQuery, ChartDetails]("application.ApplicationService/RevisionChartDetails",
		"Describes a version of an app's chart.", "GET /api/v1/applications/{name}/revisions/{revision}/chartdetails")
	GetRevisionMetadata = unary[RevisionQuery, RevisionMetadata]("application.ApplicationService/RevisionMetadata",
		"Describes a commit of an app's repository.", "GET /api/v1/applications/{name}/revisions/{revision}/metadata")
)

// ManifestQuery names an app and the revisions to render.
type ManifestQuery struct {
	Name string `json:"name,omitempty" protobuf:"bytes,1,req,name=name"`
	// Revision stands in for the target revision of an app with one source.
	Revision     string `json:"revision,omitempty" protobuf:"bytes,2,opt,name=revision"`
	AppNamespace string `json:"appNamespace,omitempty" protobuf:"bytes,3,opt,name=appNamespace"`
	Project      string `json:"project,omitempty" protobuf:"bytes,4,opt,name=project"`
	// SourcePositions count from 1, and say which source each of Revisions is for.
	SourcePositions []int64  `json:"sourcePositions,omitempty" protobuf:"varint,5,rep,name=sourcePositions"`
	Revisions       []string `json:"revisions,omitempty" protobuf:"bytes,6,rep,name=revisions"`
	// NoCache renders anew.
	NoCache bool `json:"noCache,omitempty" protobuf:"varint,7,opt,name=noCache"`
}

// ManifestResponse is what an app renders, hooks included.
type ManifestResponse struct {
	// Manifests are JSON.
	Manifests []string `json:"manifests,omitempty" protobuf:"bytes,1,rep,name=manifests"`
	// Namespace and Server are the app's destination.
	Namespace string `json:"namespace,omitempty" protobuf:"bytes,2,opt,name=namespace"`
	Server    string `json:"server,omitempty" protobuf:"bytes,3,opt,name=server"`
	// Revision and SourceType are those of the first source.
	Revision   string `json:"revision,omitempty" protobuf:"bytes,4,opt,name=revision"`
	SourceType string `json:"sourceType,omitempty" protobuf:"bytes,6,opt,name=sourceType"`
}

// ResourcesQuery names an app, and picks among its objects. An empty field matches all.
type ResourcesQuery struct {
	ApplicationName string `json:"applicationName,omitempty" protobuf:"bytes,1,req,name=applicationName"`
	Namespace       string `json:"namespace,omitempty" protobuf:"bytes,2,opt,name=namespace"`
	Name            string `json:"name,omitempty" protobuf:"bytes,3,opt,name=name"`
	Version         string `json:"version,omitempty" protobuf:"bytes,4,opt,name=version"`
	Group           string `json:"group,omitempty" protobuf:"bytes,5,opt,name=group"`
	Kind            string `json:"kind,omitempty" protobuf:"bytes,6,opt,name=kind"`
	AppNamespace    string `json:"appNamespace,omitempty" protobuf:"bytes,7,opt,name=appNamespace"`
	Project         string `json:"project,omitempty" protobuf:"bytes,8,opt,name=project"`
}

// ManagedResourceList holds the objects that an app renders or tracks, but for hooks.
type ManagedResourceList struct {
	Items []ResourceDiff `json:"items,omitempty" protobuf:"bytes,1,rep,name=items"`
}

// ResourceDiff is one object in Git and in the cluster. Each state is JSON with its secrets masked, and "null" if there is none.
type ResourceDiff struct {
	Group     string `json:"group,omitempty" protobuf:"bytes,1,opt,name=group"`
	Kind      string `json:"kind,omitempty" protobuf:"bytes,2,opt,name=kind"`
	Namespace string `json:"namespace,omitempty" protobuf:"bytes,3,opt,name=namespace"`
	Name      string `json:"name,omitempty" protobuf:"bytes,4,opt,name=name"`
	// TargetState is what Git says.
	TargetState string `json:"targetState,omitempty" protobuf:"bytes,5,opt,name=targetState"`
	// LiveState is what the cluster holds.
	LiveState string `json:"liveState,omitempty" protobuf:"bytes,6,opt,name=liveState"`
	Hook      bool   `json:"hook,omitempty" protobuf:"varint,8,opt,name=hook"`
	// NormalizedLiveState and PredictedLiveState differ in just the fields that make the object OutOfSync.
	NormalizedLiveState string `json:"normalizedLiveState,omitempty" protobuf:"bytes,9,opt,name=normalizedLiveState"`
	PredictedLiveState  string `json:"predictedLiveState,omitempty" protobuf:"bytes,10,opt,name=predictedLiveState"`
	ResourceVersion     string `json:"resourceVersion,omitempty" protobuf:"bytes,11,opt,name=resourceVersion"`
	// Modified says that it is OutOfSync.
	Modified bool `json:"modified,omitempty" protobuf:"varint,12,opt,name=modified"`
}

// RevisionQuery names a revision of one of an app's sources.
type RevisionQuery struct {
	Name         string `json:"name,omitempty" protobuf:"bytes,1,req,name=name"`
	Revision     string `json:"revision,omitempty" protobuf:"bytes,2,req,name=revision"`
	AppNamespace string `json:"appNamespace,omitempty" protobuf:"bytes,3,opt,name=appNamespace"`
	Project      string `json:"project,omitempty" protobuf:"bytes,4,opt,name=project"`
	// SourceIndex counts from 0.
	SourceIndex int32 `json:"sourceIndex,omitempty" protobuf:"varint,5,opt,name=sourceIndex"`
	// VersionID, if set, takes the sources from that entry of the app's history.
	VersionID *int32 `json:"versionId,omitempty" protobuf:"varint,6,opt,name=versionId"`
}

// RevisionMetadata describes a commit.
type RevisionMetadata struct {
	Author  string       `json:"author,omitempty" protobuf:"bytes,1,opt,name=author"`
	Date    *metav1.Time `json:"date" protobuf:"bytes,2,opt,name=date"`
	Tags    []string     `json:"tags,omitempty" protobuf:"bytes,3,rep,name=tags"`
	Message string       `json:"message,omitempty" protobuf:"bytes,4,opt,name=message"`
}

// ChartDetails describes a version of a chart.
type ChartDetails struct {
	Description string   `json:"description,omitempty" protobuf:"bytes,1,opt,name=description"`
	Home        string   `json:"home,omitempty" protobuf:"bytes,2,opt,name=home"`
	Maintainers []string `json:"maintainers,omitempty" protobuf:"bytes,3,rep,name=maintainers"`
}

// ManifestUpload is one part of an upload. The first has Query, and the others each a Chunk.
type ManifestUpload struct {
	Query *ManifestUploadQuery `json:"query,omitempty" protobuf:"bytes,1,opt,name=query"`
	Chunk *FileChunk           `json:"chunk,omitempty" protobuf:"bytes,2,opt,name=chunk"`
}

// ManifestUploadQuery names the app to render uploaded files for.
type ManifestUploadQuery struct {
	Name string `json:"name,omitempty" protobuf:"bytes,1,req,name=name"`
	// Checksum is the SHA-256 of all chunks, in hexadecimal.
	Checksum     string `json:"checksum,omitempty" protobuf:"bytes,2,req,name=checksum"`
	AppNamespace string `json:"appNamespace,omitempty" protobuf:"bytes,3,opt,name=appNamespace"`
	Project      string `json:"project,omitempty" protobuf:"bytes,4,opt,name=project"`
}

// FileChunk is a piece of a gzipped tar archive of a repository's files.
type FileChunk struct {
	Chunk []byte `json:"chunk,omitempty" protobuf:"bytes,1,req,name=chunk"`
}

// ServerSideDiffQuery holds pairs of objects, by their places in two lists.
type ServerSideDiffQuery struct {
	AppName      string `json:"appName,omitempty" protobuf:"bytes,1,req,name=appName"`
	AppNamespace string `json:"appNamespace,omitempty" protobuf:"bytes,2,opt,name=appNamespace"`
	Project      string `json:"project,omitempty" protobuf:"bytes,3,opt,name=project"`
	// LiveResources have a normalized live state as their LiveState.
	LiveResources   []ResourceDiff `json:"liveResources,omitempty" protobuf:"bytes,4,rep,name=liveResources"`
	TargetManifests []string       `json:"targetManifests,omitempty" protobuf:"bytes,5,rep,name=targetManifests"`
}

// ServerSideDiffResponse says which pairs differ.
type ServerSideDiffResponse struct {
	Items    []ResourceDiff `json:"items,omitempty" protobuf:"bytes,1,rep,name=items"`
	Modified bool           `json:"modified" protobuf:"varint,2,req,name=modified"`
}

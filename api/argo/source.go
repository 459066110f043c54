package argo

// ApplicationSources is a list of sources.
type ApplicationSources []ApplicationSource

// ApplicationSource is a place in a repository and the way to render it.
type ApplicationSource struct {
	// RepoURL is the address of a Git, Helm or OCI repository.
	RepoURL string `json:"repoURL" protobuf:"bytes,1,opt,name=repoURL"`
	// Path is the folder to render.
	Path string `json:"path,omitempty" protobuf:"bytes,2,opt,name=path"`
	// TargetRevision is a branch, tag, commit or semver range; HEAD when empty.
	TargetRevision string                      `json:"targetRevision,omitempty" protobuf:"bytes,4,opt,name=targetRevision"`
	Helm           *ApplicationSourceHelm      `json:"helm,omitempty" protobuf:"bytes,7,opt,name=helm"`
	Kustomize      *ApplicationSourceKustomize `json:"kustomize,omitempty" protobuf:"bytes,8,opt,name=kustomize"`
	Directory      *ApplicationSourceDirectory `json:"directory,omitempty" protobuf:"bytes,10,opt,name=directory"`
	Plugin         *ApplicationSourcePlugin    `json:"plugin,omitempty" protobuf:"bytes,11,opt,name=plugin"`
	// Chart names a chart in a Helm repository.
	Chart string `json:"chart,omitempty" protobuf:"bytes,12,opt,name=chart"`
	// Ref lets other sources read this one's files as $ref/path.
	Ref string `json:"ref,omitempty" protobuf:"bytes,13,opt,name=ref"`
	// Name is a label for people.
	Name string `json:"name,omitempty" protobuf:"bytes,14,opt,name=name"`
	// TagPrefix keeps a semver range to the tags that start with it.
	TagPrefix string `json:"tagPrefix,omitempty" protobuf:"bytes,15,opt,name=tagPrefix"`
}

// ApplicationSourceType names the tool that renders a source.
type ApplicationSourceType string

// The values of ApplicationSourceType.
const (
	ApplicationSourceTypeHelm      ApplicationSourceType = "Helm"
	ApplicationSourceTypeKustomize ApplicationSourceType = "Kustomize"
	ApplicationSourceTypeDirectory ApplicationSourceType = "Directory"
	ApplicationSourceTypePlugin    ApplicationSourceType = "Plugin"
)

// ApplicationSourceDirectory says which files of a plain folder are read.
type ApplicationSourceDirectory struct {
	// Recurse reads subfolders too.
	Recurse bool                     `json:"recurse,omitempty" protobuf:"varint,1,opt,name=recurse"`
	Jsonnet ApplicationSourceJsonnet `json:"jsonnet,omitempty,omitzero" protobuf:"bytes,2,opt,name=jsonnet"`
	// Exclude is a glob of files to leave out.
	Exclude string `json:"exclude,omitempty" protobuf:"bytes,3,opt,name=exclude"`
	// Include is a glob of the only files to read.
	Include string `json:"include,omitempty" protobuf:"bytes,4,opt,name=include"`
}

// ApplicationSourceJsonnet holds the inputs of Jsonnet files.
type ApplicationSourceJsonnet struct {
	// ExtVars are read with std.extVar.
	ExtVars []JsonnetVar `json:"extVars,omitempty" protobuf:"bytes,1,rep,name=extVars"`
	// TLAs are the arguments of a top-level function.
	TLAs []JsonnetVar `json:"tlas,omitempty" protobuf:"bytes,2,rep,name=tlas"`
	// Libs are import folders, relative to the repository's root.
	Libs []string `json:"libs,omitempty" protobuf:"bytes,3,rep,name=libs"`
}

// JsonnetVar is one input of a Jsonnet file.
type JsonnetVar struct {
	Name  string `json:"name" protobuf:"bytes,1,opt,name=name"`
	Value string `json:"value" protobuf:"bytes,2,opt,name=value"`
	// Code makes Value an expression instead of a string.
	Code bool `json:"code,omitempty" protobuf:"varint,3,opt,name=code"`
}

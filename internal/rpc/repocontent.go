package rpc

import "github.com/moorcd/moor/api/argo"

// The methods that look into a repository, which need not be stored.
var (
	ListRefs = unary[RepoQuery, Refs]("repository.RepositoryService/ListRefs",
		"Lists the branches and tags of a Git repository.", "GET /api/v1/repositories/{repo}/refs")
	ListOCITags = unary[RepoQuery, Refs]("repository.RepositoryService/ListOCITags",
		"Lists the tags in a registry that are versions.", "GET /api/v1/repositories/{repo}/oci-tags")
	ListHelmCharts = unary[RepoQuery, HelmCharts]("repository.RepositoryService/GetHelmCharts",
		"Lists the charts of a Helm repository.", "GET /api/v1/repositories/{repo}/helmcharts")
	ListRepoApps = unary[RepoAppsQuery, RepoApps]("repository.RepositoryService/ListApps",
		"Lists the folders of a Git repository that hold a chart or a kustomization.", "GET /api/v1/repositories/{repo}/apps")
	GetRepoAppDetails = unary[RepoAppDetailsQuery, RepoAppDetails]("repository.RepositoryService/GetAppDetails",
		"Returns the tool of a source, and the values of a chart.", "POST /api/v1/repositories/{source.repoURL}/appdetails *")
)

// Refs are the names of a repository's revisions.
type Refs struct {
	Branches []string `json:"branches,omitempty" protobuf:"bytes,1,rep,name=branches"`
	Tags     []string `json:"tags,omitempty" protobuf:"bytes,2,rep,name=tags"`
}

// HelmCharts is a list of charts.
type HelmCharts struct {
	Items []*HelmChart `json:"items,omitempty" protobuf:"bytes,1,rep,name=items"`
}

// HelmChart is a chart with its versions, in the order of the index.
type HelmChart struct {
	Name     string   `json:"name,omitempty" protobuf:"bytes,1,opt,name=name"`
	Versions []string `json:"versions,omitempty" protobuf:"bytes,2,rep,name=versions"`
}

// RepoAppsQuery names a revision, and the app that the caller means to create or change.
type RepoAppsQuery struct {
	Repo       string `json:"repo,omitempty" protobuf:"bytes,1,opt,name=repo"`
	Revision   string `json:"revision,omitempty" protobuf:"bytes,2,opt,name=revision"`
	AppName    string `json:"appName,omitempty" protobuf:"bytes,3,opt,name=appName"`
	AppProject string `json:"appProject,omitempty" protobuf:"bytes,4,opt,name=appProject"`
}

// RepoApps is a list of folders.
type RepoApps struct {
	Items []*RepoApp `json:"items,omitempty" protobuf:"bytes,1,rep,name=items"`
}

// RepoApp is a folder that could be an app's source.
type RepoApp struct {
	// Type is Helm or Kustomize.
	Type string `json:"type,omitempty" protobuf:"bytes,1,opt,name=type"`
	Path string `json:"path,omitempty" protobuf:"bytes,2,opt,name=path"`
}

// RepoAppDetailsQuery names a source, and the app that has it or is to have it.
type RepoAppDetailsQuery struct {
	Source     *argo.ApplicationSource `json:"source,omitempty" protobuf:"bytes,1,opt,name=source"`
	AppName    string                  `json:"appName,omitempty" protobuf:"bytes,2,opt,name=appName"`
	AppProject string                  `json:"appProject,omitempty" protobuf:"bytes,3,opt,name=appProject"`
}

// RepoAppDetails is what a source's files tell without a render.
type RepoAppDetails struct {
	// Type is Helm, Kustomize, Directory or, if the source names one, Plugin.
	Type string       `json:"type,omitempty" protobuf:"bytes,1,opt,name=type"`
	Helm *HelmDetails `json:"helm,omitempty" protobuf:"bytes,3,opt,name=helm"`
}

// HelmDetails are the values of a chart.
type HelmDetails struct {
	// ValueFiles are the chart's YAML files with "values" in their names.
	ValueFiles []string `json:"valueFiles,omitempty" protobuf:"bytes,3,rep,name=valueFiles"`
	// Parameters are the defaults of values.yaml, as --set would name them.
	Parameters []*argo.HelmParameter `json:"parameters,omitempty" protobuf:"bytes,4,rep,name=parameters"`
	// Values is the text of values.yaml.
	Values string `json:"values,omitempty" protobuf:"bytes,5,opt,name=values"`
}

package rpc

import "github.com/moorcd/moor/api/argo"

// The methods on projects.
var (
	CreateProject = unary[ProjectCreateRequest, argo.AppProject]("project.ProjectService/Create",
		"Creates a project.", "POST /api/v1/projects *")
	ListProjects = unary[ProjectQuery, argo.AppProjectList]("project.ProjectService/List",
		"Lists the projects that the caller may see.", "GET /api/v1/projects")
	GetProject = unary[ProjectQuery, argo.AppProject]("project.ProjectService/Get",
		"Returns a project.", "GET /api/v1/projects/{name}")
	GetDetailedProject = unary[ProjectQuery, DetailedProject]("project.ProjectService/GetDetailedProject",
		"Returns a project with its global projects, repositories and clusters.", "GET /api/v1/projects/{name}/detailed")
	GetGlobalProjects = unary[ProjectQuery, GlobalProjects]("project.ProjectService/GetGlobalProjects",
		"Returns the global projects that add to a project.", "GET /api/v1/projects/{name}/globalprojects")
	UpdateProject = unary[ProjectUpdateRequest, argo.AppProject]("project.ProjectService/Update",
		"Replaces a project, unless that takes a source or a destination from one of its apps.", "PUT /api/v1/projects/{project.metadata.name} *")
	DeleteProject = unary[ProjectQuery, Empty]("project.ProjectService/Delete",
		"Deletes a project that no app uses.", "DELETE /api/v1/projects/{name}")
	ListProjectEvents = unary[ProjectQuery, EventList]("project.ProjectService/ListEvents",
		"Lists the Events of a project, oldest first.", "GET /api/v1/projects/{name}/events")
	GetProjectWindows = unary[ProjectQuery, ProjectWindows]("project.ProjectService/GetSyncWindowsState",
		"Lists the sync windows of a project that are active now.", "GET /api/v1/projects/{name}/syncwindows")
	CreateProjectToken = unary[ProjectTokenCreateRequest, ProjectToken]("project.ProjectService/CreateToken",
		"Issues a token for a project's role.", "POST /api/v1/projects/{project}/roles/{role}/token *")
	DeleteProjectToken = unary[ProjectTokenDeleteRequest, Empty]("project.ProjectService/DeleteToken",
		"Revokes a token of a project's role.", "DELETE /api/v1/projects/{project}/roles/{role}/token/{iat}")
)

// ProjectQuery names a project.
type ProjectQuery struct {
	Name string `json:"name,omitempty" protobuf:"bytes,1,opt,name=name"`
}

// ProjectCreateRequest asks for a new project. The tokens that it lists are left out.
type ProjectCreateRequest struct {
	Project *argo.AppProject `json:"project,omitempty" protobuf:"bytes,1,opt,name=project"`
	// Upsert replaces the spec of a project of that name that differs.
	Upsert bool `json:"upsert,omitempty" protobuf:"varint,2,opt,name=upsert"`
}

// ProjectUpdateRequest holds a project as it is to be.
type ProjectUpdateRequest struct {
	// Project, if it has a resourceVersion, replaces only that version, and revokes the tokens that it lists nowhere. It can add none.
	Project *argo.AppProject `json:"project,omitempty" protobuf:"bytes,1,opt,name=project"`
}

// DetailedProject is a project and all that adds to it. It holds no credential.
type DetailedProject struct {
	GlobalProjects []*argo.AppProject `json:"globalProjects,omitempty" protobuf:"bytes,1,rep,name=globalProjects"`
	Project        *argo.AppProject   `json:"project,omitempty" protobuf:"bytes,2,opt,name=project"`
	Repositories   []*Repository      `json:"repositories,omitempty" protobuf:"bytes,3,rep,name=repositories"`
	Clusters       []*Cluster         `json:"clusters,omitempty" protobuf:"bytes,4,rep,name=clusters"`
}

// GlobalProjects are those whose limits add to a project's.
type GlobalProjects struct {
	Items []*argo.AppProject `json:"items,omitempty" protobuf:"bytes,1,rep,name=items"`
}

// ProjectWindows are the active sync windows of a project.
type ProjectWindows struct {
	Windows []*argo.SyncWindow `json:"windows,omitempty" protobuf:"bytes,1,rep,name=windows"`
}

// ProjectTokenCreateRequest asks for a token.
type ProjectTokenCreateRequest struct {
	Project string `json:"project,omitempty" protobuf:"bytes,1,opt,name=project"`
	// Description goes into the Event that records the token.
	Description string `json:"description,omitempty" protobuf:"bytes,2,opt,name=description"`
	Role        string `json:"role,omitempty" protobuf:"bytes,3,opt,name=role"`
	// ExpiresIn is in seconds. With none, the token never expires.
	ExpiresIn int64 `json:"expiresIn,omitempty" protobuf:"varint,4,opt,name=expiresIn"`
	// ID is random if it is not set.
	ID string `json:"id,omitempty" protobuf:"bytes,5,opt,name=id"`
}

// ProjectToken is a new token. It is shown only once.
type ProjectToken struct {
	Token string `json:"token,omitempty" protobuf:"bytes,1,opt,name=token"`
}

// ProjectTokenDeleteRequest names a token by its ID or, with none, by when it was issued.
type ProjectTokenDeleteRequest struct {
	Project  string `json:"project,omitempty" protobuf:"bytes,1,opt,name=project"`
	Role     string `json:"role,omitempty" protobuf:"bytes,2,opt,name=role"`
	IssuedAt int64  `json:"iat,omitempty" protobuf:"varint,3,opt,name=iat"`
	ID       string `json:"id,omitempty" protobuf:"bytes,4,opt,name=id"`
}

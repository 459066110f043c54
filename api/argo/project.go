package argo

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// AppProject limits what its Applications may deploy, from where and to where.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=appprojects,shortName=appproj;appprojs
type AppProject struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata" protobuf:"bytes,1,opt,name=metadata"`
	Spec              AppProjectSpec   `json:"spec" protobuf:"bytes,2,opt,name=spec"`
	Status            AppProjectStatus `json:"status,omitempty" protobuf:"bytes,3,opt,name=status"`
}

// AppProjectList is a list of AppProjects.
//
// +kubebuilder:object:root=true
type AppProjectList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata" protobuf:"bytes,1,opt,name=metadata"`
	Items           []AppProject `json:"items" protobuf:"bytes,2,rep,name=items"`
}

// AppProjectSpec holds a project's limits.
type AppProjectSpec struct {
	// SourceRepos are patterns of permitted repositories; a leading ! forbids.
	SourceRepos []string `json:"sourceRepos,omitempty" protobuf:"bytes,1,rep,name=sourceRepos"`
	// Destinations are patterns of permitted clusters and namespaces; a leading ! forbids.
	Destinations []ApplicationDestination `json:"destinations,omitempty" protobuf:"bytes,2,rep,name=destinations"`
	// +kubebuilder:validation:MaxLength=255
	Description string        `json:"description,omitempty" protobuf:"bytes,3,opt,name=description"`
	Roles       []ProjectRole `json:"roles,omitempty" protobuf:"bytes,4,rep,name=roles"`
	// ClusterResourceWhitelist permits cluster-scoped kinds; none when empty.
	ClusterResourceWhitelist []ClusterResourceRestrictionItem `json:"clusterResourceWhitelist,omitempty" protobuf:"bytes,5,rep,name=clusterResourceWhitelist"`
	// NamespaceResourceBlacklist forbids namespaced kinds.
	NamespaceResourceBlacklist []metav1.GroupKind                `json:"namespaceResourceBlacklist,omitempty" protobuf:"bytes,6,rep,name=namespaceResourceBlacklist"`
	OrphanedResources          *OrphanedResourcesMonitorSettings `json:"orphanedResources,omitempty" protobuf:"bytes,7,opt,name=orphanedResources"`
	SyncWindows                SyncWindows                       `json:"syncWindows,omitempty" protobuf:"bytes,8,rep,name=syncWindows"`
	// NamespaceResourceWhitelist permits namespaced kinds: all when absent, none when empty.
	// +optional
	NamespaceResourceWhitelist []metav1.GroupKind `json:"namespaceResourceWhitelist,omitzero" protobuf:"bytes,9,rep,name=namespaceResourceWhitelist"`
	// SignatureKeys are the keys that may sign commits. SourceIntegrity succeeds it.
	SignatureKeys []SignatureKey `json:"signatureKeys,omitempty" protobuf:"bytes,10,rep,name=signatureKeys"`
	// ClusterResourceBlacklist forbids cluster-scoped kinds.
	ClusterResourceBlacklist []ClusterResourceRestrictionItem `json:"clusterResourceBlacklist,omitempty" protobuf:"bytes,11,rep,name=clusterResourceBlacklist"`
	// SourceNamespaces are the other namespaces whose Applications may use the project.
	SourceNamespaces []string `json:"sourceNamespaces,omitempty" protobuf:"bytes,12,rep,name=sourceNamespaces"`
	// PermitOnlyProjectScopedClusters forbids clusters that are not the project's own.
	PermitOnlyProjectScopedClusters bool                                   `json:"permitOnlyProjectScopedClusters,omitempty" protobuf:"varint,13,opt,name=permitOnlyProjectScopedClusters"`
	DestinationServiceAccounts      []ApplicationDestinationServiceAccount `json:"destinationServiceAccounts,omitempty" protobuf:"bytes,14,rep,name=destinationServiceAccounts"`
	SourceIntegrity                 *SourceIntegrity                       `json:"sourceIntegrity,omitempty" protobuf:"bytes,15,opt,name=sourceIntegrity"`
}

// ClusterResourceRestrictionItem matches cluster-scoped objects by pattern.
type ClusterResourceRestrictionItem struct {
	Group string `json:"group" protobuf:"bytes,1,opt,name=group"`
	Kind  string `json:"kind" protobuf:"bytes,2,opt,name=kind"`
	// Name matches every name when empty.
	Name string `json:"name,omitempty" protobuf:"bytes,3,opt,name=name"`
}

// ProjectRole grants rights within a project to groups and tokens.
type ProjectRole struct {
	Name        string     `json:"name" protobuf:"bytes,1,opt,name=name"`
	Description string     `json:"description,omitempty" protobuf:"bytes,2,opt,name=description"`
	Policies    []string   `json:"policies,omitempty" protobuf:"bytes,3,rep,name=policies"`
	JWTTokens   []JWTToken `json:"jwtTokens,omitempty" protobuf:"bytes,4,rep,name=jwtTokens"`
	Groups      []string   `json:"groups,omitempty" protobuf:"bytes,5,rep,name=groups"`
}

// JWTToken records a token issued for a role. Times are Unix seconds.
type JWTToken struct {
	IssuedAt  int64  `json:"iat" protobuf:"varint,1,opt,name=iat"`
	ExpiresAt int64  `json:"exp,omitempty" protobuf:"varint,2,opt,name=exp"`
	ID        string `json:"id,omitempty" protobuf:"bytes,3,opt,name=id"`
}

// JWTTokens holds the tokens of one role.
type JWTTokens struct {
	Items []JWTToken `json:"items,omitempty" protobuf:"bytes,1,rep,name=items"`
}

// OrphanedResourcesMonitorSettings asks for a report of objects that belong to no app.
type OrphanedResourcesMonitorSettings struct {
	Warn   *bool                 `json:"warn,omitempty" protobuf:"varint,1,opt,name=warn"`
	Ignore []OrphanedResourceKey `json:"ignore,omitempty" protobuf:"bytes,2,rep,name=ignore"`
}

// OrphanedResourceKey matches objects to leave out of that report.
type OrphanedResourceKey struct {
	Group string `json:"group,omitempty" protobuf:"bytes,1,opt,name=group"`
	Kind  string `json:"kind,omitempty" protobuf:"bytes,2,opt,name=kind"`
	Name  string `json:"name,omitempty" protobuf:"bytes,3,opt,name=name"`
}

// SyncWindows is a list of sync windows.
type SyncWindows []*SyncWindow

// SyncWindow is a recurring time in which syncs are allowed or denied.
type SyncWindow struct {
	// Kind is allow or deny.
	Kind string `json:"kind,omitempty" protobuf:"bytes,1,opt,name=kind"`
	// Schedule is the cron expression of the window's start.
	Schedule     string   `json:"schedule,omitempty" protobuf:"bytes,2,opt,name=schedule"`
	Duration     string   `json:"duration,omitempty" protobuf:"bytes,3,opt,name=duration"`
	Applications []string `json:"applications,omitempty" protobuf:"bytes,4,rep,name=applications"`
	Namespaces   []string `json:"namespaces,omitempty" protobuf:"bytes,5,rep,name=namespaces"`
	Clusters     []string `json:"clusters,omitempty" protobuf:"bytes,6,rep,name=clusters"`
	// ManualSync lets manual syncs through.
	ManualSync bool   `json:"manualSync,omitempty" protobuf:"varint,7,opt,name=manualSync"`
	TimeZone   string `json:"timeZone,omitempty" protobuf:"bytes,8,opt,name=timeZone"`
	// UseAndOperator makes an app match all the lists that are set, not just one.
	UseAndOperator bool   `json:"andOperator,omitempty" protobuf:"varint,9,opt,name=andOperator"`
	Description    string `json:"description,omitempty" protobuf:"bytes,10,opt,name=description"`
	// SyncOverrun lets a sync that has begun finish.
	SyncOverrun bool `json:"syncOverrun,omitempty" protobuf:"varint,11,opt,name=syncOverrun"`
}

// ApplicationDestinationServiceAccount names the account to impersonate at a destination.
type ApplicationDestinationServiceAccount struct {
	Server                string `json:"server" protobuf:"bytes,1,opt,name=server"`
	Namespace             string `json:"namespace,omitempty" protobuf:"bytes,2,opt,name=namespace"`
	DefaultServiceAccount string `json:"defaultServiceAccount" protobuf:"bytes,3,opt,name=defaultServiceAccount"`
}

// AppProjectStatus records a project's tokens.
type AppProjectStatus struct {
	JWTTokensByRole map[string]JWTTokens `json:"jwtTokensByRole,omitempty" protobuf:"bytes,1,rep,name=jwtTokensByRole"`
}

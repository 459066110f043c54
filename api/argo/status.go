package argo

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ApplicationStatus is what the controller last saw and did.
type ApplicationStatus struct {
	// Resources lists the app's objects.
	Resources []ResourceStatus `json:"resources,omitempty" protobuf:"bytes,1,rep,name=resources"`
	Sync      SyncStatus       `json:"sync,omitempty" protobuf:"bytes,2,opt,name=sync"`
	Health    AppHealthStatus  `json:"health,omitempty" protobuf:"bytes,3,opt,name=health"`
	// History lists past syncs, oldest first.
	History RevisionHistories `json:"history,omitempty" protobuf:"bytes,4,rep,name=history"`
	// Conditions lists current errors and warnings.
	Conditions []ApplicationCondition `json:"conditions,omitempty" protobuf:"bytes,5,rep,name=conditions"`
	// ReconciledAt is when the app was last compared with its sources.
	ReconciledAt *metav1.Time `json:"reconciledAt,omitempty" protobuf:"bytes,6,opt,name=reconciledAt"`
	// OperationState describes the running or last operation.
	OperationState *OperationState `json:"operationState,omitempty" protobuf:"bytes,7,opt,name=operationState"`
	// ObservedAt is no longer written.
	ObservedAt           *metav1.Time            `json:"observedAt,omitempty" protobuf:"bytes,8,opt,name=observedAt"`
	SourceType           ApplicationSourceType   `json:"sourceType,omitempty" protobuf:"bytes,9,opt,name=sourceType"`
	Summary              ApplicationSummary      `json:"summary,omitempty" protobuf:"bytes,10,opt,name=summary"`
	ResourceHealthSource ResourceHealthLocation  `json:"resourceHealthSource,omitempty" protobuf:"bytes,11,opt,name=resourceHealthSource"`
	SourceTypes          []ApplicationSourceType `json:"sourceTypes,omitempty" protobuf:"bytes,12,rep,name=sourceTypes"`
	ControllerNamespace  string                  `json:"controllerNamespace,omitempty" protobuf:"bytes,13,opt,name=controllerNamespace"`
	SourceHydrator       SourceHydratorStatus    `json:"sourceHydrator,omitempty" protobuf:"bytes,14,opt,name=sourceHydrator"`
}

// SyncStatusCode says whether the cluster equals the source.
type SyncStatusCode string

// The values of SyncStatusCode.
const (
	SyncStatusCodeUnknown   SyncStatusCode = "Unknown"
	SyncStatusCodeSynced    SyncStatusCode = "Synced"
	SyncStatusCodeOutOfSync SyncStatusCode = "OutOfSync"
)

// SyncStatus is the outcome of the last comparison.
type SyncStatus struct {
	Status     SyncStatusCode `json:"status" protobuf:"bytes,1,opt,name=status"`
	ComparedTo ComparedTo     `json:"comparedTo,omitempty" protobuf:"bytes,2,opt,name=comparedTo"`
	Revision   string         `json:"revision,omitempty" protobuf:"bytes,3,opt,name=revision"`
	// Revisions holds one revision for each source.
	Revisions []string `json:"revisions,omitempty" protobuf:"bytes,4,rep,name=revisions"`
}

// ComparedTo is the part of the spec that a comparison used.
type ComparedTo struct {
	Source            ApplicationSource      `json:"source,omitempty" protobuf:"bytes,1,opt,name=source"`
	Destination       ApplicationDestination `json:"destination" protobuf:"bytes,2,opt,name=destination"`
	Sources           ApplicationSources     `json:"sources,omitempty" protobuf:"bytes,3,rep,name=sources"`
	IgnoreDifferences IgnoreDifferences      `json:"ignoreDifferences,omitempty" protobuf:"bytes,4,rep,name=ignoreDifferences"`
}

// ResourceStatus is the state of one object of an app.
type ResourceStatus struct {
	Group     string         `json:"group,omitempty" protobuf:"bytes,1,opt,name=group"`
	Version   string         `json:"version,omitempty" protobuf:"bytes,2,opt,name=version"`
	Kind      string         `json:"kind,omitempty" protobuf:"bytes,3,opt,name=kind"`
	Namespace string         `json:"namespace,omitempty" protobuf:"bytes,4,opt,name=namespace"`
	Name      string         `json:"name,omitempty" protobuf:"bytes,5,opt,name=name"`
	Status    SyncStatusCode `json:"status,omitempty" protobuf:"bytes,6,opt,name=status"`
	Health    *HealthStatus  `json:"health,omitempty" protobuf:"bytes,7,opt,name=health"`
	Hook      bool           `json:"hook,omitempty" protobuf:"varint,8,opt,name=hook"`
	// RequiresPruning marks an object that left the source.
	RequiresPruning bool  `json:"requiresPruning,omitempty" protobuf:"varint,9,opt,name=requiresPruning"`
	SyncWave        int64 `json:"syncWave,omitempty" protobuf:"varint,10,opt,name=syncWave"`
	// RequiresDeletionConfirmation marks an object that is only deleted once approved.
	RequiresDeletionConfirmation bool `json:"requiresDeletionConfirmation,omitempty" protobuf:"varint,11,opt,name=requiresDeletionConfirmation"`
}

// HealthStatus is the health of one object.
type HealthStatus struct {
	Status             HealthStatusCode `json:"status,omitempty" protobuf:"bytes,1,opt,name=status"`
	Message            string           `json:"message,omitempty" protobuf:"bytes,2,opt,name=message"`
	LastTransitionTime *metav1.Time     `json:"lastTransitionTime,omitempty" protobuf:"bytes,3,opt,name=lastTransitionTime"`
}

// AppHealthStatus is the health of a whole app.
type AppHealthStatus struct {
	Status             HealthStatusCode `json:"status,omitempty" protobuf:"bytes,1,opt,name=status"`
	Message            string           `json:"message,omitempty" protobuf:"bytes,2,opt,name=message"`
	LastTransitionTime *metav1.Time     `json:"lastTransitionTime,omitempty" protobuf:"bytes,3,opt,name=lastTransitionTime"`
}

// ResourceHealthLocation says where the health of each object is kept.
type ResourceHealthLocation string

// The values of ResourceHealthLocation.
const (
	ResourceHealthLocationInline  ResourceHealthLocation = ""
	ResourceHealthLocationAppTree ResourceHealthLocation = "appTree"
)

// RevisionHistories is a list of past syncs.
type RevisionHistories []RevisionHistory

// RevisionHistory is one past sync.
type RevisionHistory struct {
	Revision        string             `json:"revision,omitempty" protobuf:"bytes,2,opt,name=revision"`
	DeployedAt      metav1.Time        `json:"deployedAt" protobuf:"bytes,4,opt,name=deployedAt"`
	ID              int64              `json:"id" protobuf:"varint,5,opt,name=id"`
	Source          ApplicationSource  `json:"source,omitempty" protobuf:"bytes,6,opt,name=source"`
	DeployStartedAt *metav1.Time       `json:"deployStartedAt,omitempty" protobuf:"bytes,7,opt,name=deployStartedAt"`
	Sources         ApplicationSources `json:"sources,omitempty" protobuf:"bytes,8,rep,name=sources"`
	Revisions       []string           `json:"revisions,omitempty" protobuf:"bytes,9,rep,name=revisions"`
	InitiatedBy     OperationInitiator `json:"initiatedBy,omitempty" protobuf:"bytes,10,opt,name=initiatedBy"`
}

// ApplicationCondition is an error or warning about an app.
type ApplicationCondition struct {
	Type               ApplicationConditionType `json:"type" protobuf:"bytes,1,opt,name=type"`
	Message            string                   `json:"message" protobuf:"bytes,2,opt,name=message"`
	LastTransitionTime *metav1.Time             `json:"lastTransitionTime,omitempty" protobuf:"bytes,3,opt,name=lastTransitionTime"`
}

// ApplicationConditionType names a condition. Tools tell its severity by its ending: Error or Warning.
type ApplicationConditionType = string

// The conditions that Argo CD's clients know.
const (
	ApplicationConditionDeletionError           = "DeletionError"
	ApplicationConditionInvalidSpecError        = "InvalidSpecError"
	ApplicationConditionComparisonError         = "ComparisonError"
	ApplicationConditionSyncError               = "SyncError"
	ApplicationConditionUnknownError            = "UnknownError"
	ApplicationConditionSharedResourceWarning   = "SharedResourceWarning"
	ApplicationConditionRepeatedResourceWarning = "RepeatedResourceWarning"
	ApplicationConditionExcludedResourceWarning = "ExcludedResourceWarning"
	ApplicationConditionOrphanedResourceWarning = "OrphanedResourceWarning"
)

// ApplicationSummary lists what an app runs and where it is reached.
type ApplicationSummary struct {
	ExternalURLs []string `json:"externalURLs,omitempty" protobuf:"bytes,1,rep,name=externalURLs"`
	Images       []string `json:"images,omitempty" protobuf:"bytes,2,rep,name=images"`
	IsAppOfApps  bool     `json:"isAppOfApps,omitempty" protobuf:"varint,3,opt,name=isAppOfApps"`
}

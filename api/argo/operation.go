package argo

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Operation is a request to act on an app.
type Operation struct {
	Sync        *SyncOperation     `json:"sync,omitempty" protobuf:"bytes,1,opt,name=sync"`
	InitiatedBy OperationInitiator `json:"initiatedBy,omitempty" protobuf:"bytes,2,opt,name=initiatedBy"`
	Info        []*Info            `json:"info,omitempty" protobuf:"bytes,3,rep,name=info"`
	Retry       RetryStrategy      `json:"retry,omitempty" protobuf:"bytes,4,opt,name=retry"`
}

// OperationInitiator is who asked for an operation.
type OperationInitiator struct {
	Username  string `json:"username,omitempty" protobuf:"bytes,1,opt,name=username"`
	Automated bool   `json:"automated,omitempty" protobuf:"varint,2,opt,name=automated"`
}

// SyncOperation is a request to sync.
type SyncOperation struct {
	// Revision overrides the source's target revision.
	Revision string `json:"revision,omitempty" protobuf:"bytes,1,opt,name=revision"`
	// Prune deletes objects that left the source.
	Prune bool `json:"prune,omitempty" protobuf:"varint,2,opt,name=prune"`
	// DryRun checks the changes without making them.
	DryRun       bool          `json:"dryRun,omitempty" protobuf:"varint,3,opt,name=dryRun"`
	SyncStrategy *SyncStrategy `json:"syncStrategy,omitempty" protobuf:"bytes,4,opt,name=syncStrategy"`
	// Resources keeps the sync to these objects.
	Resources []SyncOperationResource `json:"resources,omitempty" protobuf:"bytes,6,rep,name=resources"`
	// Source overrides the app's source, as in a rollback.
	Source *ApplicationSource `json:"source,omitempty" protobuf:"bytes,7,opt,name=source"`
	// Manifests are synced in place of the source's.
	Manifests   []string    `json:"manifests,omitempty" protobuf:"bytes,8,rep,name=manifests"`
	SyncOptions SyncOptions `json:"syncOptions,omitempty" protobuf:"bytes,9,rep,name=syncOptions"`
	// Sources overrides the app's sources.
	Sources ApplicationSources `json:"sources,omitempty" protobuf:"bytes,10,rep,name=sources"`
	// Revisions holds one revision for each source.
	Revisions []string `json:"revisions,omitempty" protobuf:"bytes,11,rep,name=revisions"`
	// SelfHealAttemptsCount counts self-heals in a row.
	SelfHealAttemptsCount int64 `json:"autoHealAttemptsCount,omitempty" protobuf:"varint,12,opt,name=autoHealAttemptsCount"`
}

// SyncStrategy chooses between a sync with hooks, the default, and one without.
type SyncStrategy struct {
	Apply *SyncStrategyApply `json:"apply,omitempty" protobuf:"bytes,1,opt,name=apply"`
	Hook  *SyncStrategyHook  `json:"hook,omitempty" protobuf:"bytes,2,opt,name=hook"`
}

// SyncStrategyApply syncs without hooks.
type SyncStrategyApply struct {
	// Force deletes and recreates an object that cannot be updated.
	Force bool `json:"force,omitempty" protobuf:"varint,1,opt,name=force"`
}

// SyncStrategyHook syncs with hooks.
type SyncStrategyHook struct {
	// +optional
	SyncStrategyApply `json:",inline" protobuf:"bytes,1,opt,name=syncStrategyApply"`
}

// SyncOperationResource names an object of a partial sync.
type SyncOperationResource struct {
	Group     string `json:"group,omitempty" protobuf:"bytes,1,opt,name=group"`
	Kind      string `json:"kind" protobuf:"bytes,2,opt,name=kind"`
	Name      string `json:"name" protobuf:"bytes,3,opt,name=name"`
	Namespace string `json:"namespace,omitempty" protobuf:"bytes,4,opt,name=namespace"`
	// Exclude inverts the selection. It is never stored.
	Exclude bool `json:"-"`
}

// OperationState is the progress or outcome of an operation.
type OperationState struct {
	Operation  Operation            `json:"operation" protobuf:"bytes,1,opt,name=operation"`
	Phase      OperationPhase       `json:"phase" protobuf:"bytes,2,opt,name=phase"`
	Message    string               `json:"message,omitempty" protobuf:"bytes,3,opt,name=message"`
	SyncResult *SyncOperationResult `json:"syncResult,omitempty" protobuf:"bytes,4,opt,name=syncResult"`
	StartedAt  metav1.Time          `json:"startedAt" protobuf:"bytes,6,opt,name=startedAt"`
	FinishedAt *metav1.Time         `json:"finishedAt,omitempty" protobuf:"bytes,7,opt,name=finishedAt"`
	RetryCount int64                `json:"retryCount,omitempty" protobuf:"varint,8,opt,name=retryCount"`
}

// SyncOperationResult is what a sync used and did.
type SyncOperationResult struct {
	Resources                ResourceResults           `json:"resources,omitempty" protobuf:"bytes,1,rep,name=resources"`
	Revision                 string                    `json:"revision" protobuf:"bytes,2,opt,name=revision"`
	Source                   ApplicationSource         `json:"source,omitempty" protobuf:"bytes,3,opt,name=source"`
	Sources                  ApplicationSources        `json:"sources,omitempty" protobuf:"bytes,4,rep,name=sources"`
	Revisions                []string                  `json:"revisions,omitempty" protobuf:"bytes,5,rep,name=revisions"`
	ManagedNamespaceMetadata *ManagedNamespaceMetadata `json:"managedNamespaceMetadata,omitempty" protobuf:"bytes,6,opt,name=managedNamespaceMetadata"`
}

// ResourceResults is a list of outcomes.
type ResourceResults []*ResourceResult

// ResourceResult is what a sync did to one object or hook.
type ResourceResult struct {
	Group     string     `json:"group" protobuf:"bytes,1,opt,name=group"`
	Version   string     `json:"version" protobuf:"bytes,2,opt,name=version"`
	Kind      string     `json:"kind" protobuf:"bytes,3,opt,name=kind"`
	Namespace string     `json:"namespace" protobuf:"bytes,4,opt,name=namespace"`
	Name      string     `json:"name" protobuf:"bytes,5,opt,name=name"`
	Status    ResultCode `json:"status,omitempty" protobuf:"bytes,6,opt,name=status"`
	Message   string     `json:"message,omitempty" protobuf:"bytes,7,opt,name=message"`
	// HookType is empty unless the object is a hook.
	HookType HookType `json:"hookType,omitempty" protobuf:"bytes,8,opt,name=hookType"`
	// HookPhase is the progress of the object, hook or not.
	HookPhase OperationPhase `json:"hookPhase,omitempty" protobuf:"bytes,9,opt,name=hookPhase"`
	SyncPhase SyncPhase      `json:"syncPhase,omitempty" protobuf:"bytes,10,opt,name=syncPhase"`
	Images    []string       `json:"images,omitempty" protobuf:"bytes,11,rep,name=images"`
}

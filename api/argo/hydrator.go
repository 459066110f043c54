package argo

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// SourceHydrator renders one source and commits the result to a branch, which is then synced.
type SourceHydrator struct {
	DrySource  DrySource  `json:"drySource" protobuf:"bytes,1,opt,name=drySource"`
	SyncSource SyncSource `json:"syncSource" protobuf:"bytes,2,opt,name=syncSource"`
	HydrateTo  *HydrateTo `json:"hydrateTo,omitempty" protobuf:"bytes,3,opt,name=hydrateTo"`
}

// DrySource is the source to render.
type DrySource struct {
	RepoURL        string                      `json:"repoURL" protobuf:"bytes,1,opt,name=repoURL"`
	TargetRevision string                      `json:"targetRevision" protobuf:"bytes,2,opt,name=targetRevision"`
	Path           string                      `json:"path" protobuf:"bytes,3,opt,name=path"`
	Helm           *ApplicationSourceHelm      `json:"helm,omitempty" protobuf:"bytes,4,opt,name=helm"`
	Kustomize      *ApplicationSourceKustomize `json:"kustomize,omitempty" protobuf:"bytes,5,opt,name=kustomize"`
	Directory      *ApplicationSourceDirectory `json:"directory,omitempty" protobuf:"bytes,6,opt,name=directory"`
	Plugin         *ApplicationSourcePlugin    `json:"plugin,omitempty" protobuf:"bytes,7,opt,name=plugin"`
}

// SyncSource is the branch and folder that hold the rendered manifests.
type SyncSource struct {
	TargetBranch string `json:"targetBranch" protobuf:"bytes,1,opt,name=targetBranch"`
	// Path may not be the repository's root.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:Pattern=`^.{2,}|[^./]$`
	Path    string `json:"path" protobuf:"bytes,2,opt,name=path"`
	RepoURL string `json:"repoURL,omitempty" protobuf:"bytes,3,opt,name=repoURL"`
}

// HydrateTo is a branch that takes the commits in place of the synced one.
type HydrateTo struct {
	TargetBranch string `json:"targetBranch" protobuf:"bytes,1,opt,name=targetBranch"`
}

// SourceHydratorStatus reports on hydration.
type SourceHydratorStatus struct {
	LastSuccessfulOperation *SuccessfulHydrateOperation `json:"lastSuccessfulOperation,omitempty" protobuf:"bytes,1,opt,name=lastSuccessfulOperation"`
	CurrentOperation        *HydrateOperation           `json:"currentOperation,omitempty" protobuf:"bytes,2,opt,name=currentOperation"`
	LastComparedDryRevision string                      `json:"lastComparedDryRevision,omitempty" protobuf:"bytes,3,opt,name=lastComparedDryRevision"`
}

// SuccessfulHydrateOperation is a hydration that ended well.
type SuccessfulHydrateOperation struct {
	DrySHA         string         `json:"drySHA,omitempty" protobuf:"bytes,5,opt,name=drySHA"`
	HydratedSHA    string         `json:"hydratedSHA,omitempty" protobuf:"bytes,6,opt,name=hydratedSHA"`
	SourceHydrator SourceHydrator `json:"sourceHydrator,omitempty" protobuf:"bytes,7,opt,name=sourceHydrator"`
}

// HydrateOperation is one run of the hydrator.
type HydrateOperation struct {
	StartedAt      metav1.Time           `json:"startedAt,omitempty" protobuf:"bytes,1,opt,name=startedAt"`
	FinishedAt     *metav1.Time          `json:"finishedAt,omitempty" protobuf:"bytes,2,opt,name=finishedAt"`
	Phase          HydrateOperationPhase `json:"phase" protobuf:"bytes,3,opt,name=phase"`
	Message        string                `json:"message" protobuf:"bytes,4,opt,name=message"`
	DrySHA         string                `json:"drySHA,omitempty" protobuf:"bytes,5,opt,name=drySHA"`
	HydratedSHA    string                `json:"hydratedSHA,omitempty" protobuf:"bytes,6,opt,name=hydratedSHA"`
	SourceHydrator SourceHydrator        `json:"sourceHydrator,omitempty" protobuf:"bytes,7,opt,name=sourceHydrator"`
}

// HydrateOperationPhase is how far a hydration has come.
//
// +kubebuilder:validation:Enum=Hydrating;Failed;Hydrated
type HydrateOperationPhase string

// The values of HydrateOperationPhase.
const (
	HydrateOperationPhaseHydrating HydrateOperationPhase = "Hydrating"
	HydrateOperationPhaseFailed    HydrateOperationPhase = "Failed"
	HydrateOperationPhaseHydrated  HydrateOperationPhase = "Hydrated"
)

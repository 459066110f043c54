package argo

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// ApplicationSet makes an Application from a template for each set of generated parameters.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=applicationsets,shortName=appset;appsets
// +kubebuilder:subresource:status
type ApplicationSet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata" protobuf:"bytes,1,opt,name=metadata"`
	Spec              ApplicationSetSpec   `json:"spec" protobuf:"bytes,2,opt,name=spec"`
	Status            ApplicationSetStatus `json:"status,omitempty" protobuf:"bytes,3,opt,name=status"`
}

// ApplicationSetList is a list of ApplicationSets.
//
// +kubebuilder:object:root=true
type ApplicationSetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata" protobuf:"bytes,1,opt,name=metadata"`
	Items           []ApplicationSet `json:"items" protobuf:"bytes,2,rep,name=items"`
}

// ApplicationSetSpec holds the generators, the template and the rules for updates.
type ApplicationSetSpec struct {
	// GoTemplate chooses Go templates over plain {{name}} substitution.
	GoTemplate                   bool                            `json:"goTemplate,omitempty" protobuf:"varint,1,opt,name=goTemplate"`
	Generators                   []ApplicationSetGenerator       `json:"generators" protobuf:"bytes,2,rep,name=generators"`
	Template                     ApplicationSetTemplate          `json:"template" protobuf:"bytes,3,opt,name=template"`
	SyncPolicy                   *ApplicationSetSyncPolicy       `json:"syncPolicy,omitempty" protobuf:"bytes,4,opt,name=syncPolicy"`
	Strategy                     *ApplicationSetStrategy         `json:"strategy,omitempty" protobuf:"bytes,5,opt,name=strategy"`
	PreservedFields              *ApplicationPreservedFields     `json:"preservedFields,omitempty" protobuf:"bytes,6,opt,name=preservedFields"`
	GoTemplateOptions            []string                        `json:"goTemplateOptions,omitempty" protobuf:"bytes,7,rep,name=goTemplateOptions"`
	ApplyNestedSelectors         bool                            `json:"applyNestedSelectors,omitempty" protobuf:"varint,8,opt,name=applyNestedSelectors"`
	IgnoreApplicationDifferences ApplicationSetIgnoreDifferences `json:"ignoreApplicationDifferences,omitempty" protobuf:"bytes,9,rep,name=ignoreApplicationDifferences"`
	// TemplatePatch is a template of a patch for each Application.
	TemplatePatch *string `json:"templatePatch,omitempty" protobuf:"bytes,10,opt,name=templatePatch"`
}

// ApplicationSetTemplate is the Application to make, with placeholders.
type ApplicationSetTemplate struct {
	ApplicationSetTemplateMeta `json:"metadata" protobuf:"bytes,1,opt,name=metadata"`
	Spec                       ApplicationSpec `json:"spec" protobuf:"bytes,2,opt,name=spec"`
}

// ApplicationSetTemplateMeta is the metadata that a template may set.
type ApplicationSetTemplateMeta struct {
	Name        string            `json:"name,omitempty" protobuf:"bytes,1,opt,name=name"`
	Namespace   string            `json:"namespace,omitempty" protobuf:"bytes,2,opt,name=namespace"`
	Labels      map[string]string `json:"labels,omitempty" protobuf:"bytes,3,rep,name=labels"`
	Annotations map[string]string `json:"annotations,omitempty" protobuf:"bytes,4,rep,name=annotations"`
	Finalizers  []string          `json:"finalizers,omitempty" protobuf:"bytes,5,rep,name=finalizers"`
}

// ApplicationSetSyncPolicy limits what is done to generated Applications.
type ApplicationSetSyncPolicy struct {
	PreserveResourcesOnDeletion bool `json:"preserveResourcesOnDeletion,omitempty" protobuf:"varint,1,opt,name=preserveResourcesOnDeletion"`
	// +optional
	// +kubebuilder:validation:Enum=create-only;create-update;create-delete;sync
	ApplicationsSync *ApplicationsSyncPolicy `json:"applicationsSync,omitempty" protobuf:"bytes,2,opt,name=applicationsSync"`
}

// ApplicationsSyncPolicy says whether generated Applications are updated and deleted.
type ApplicationsSyncPolicy string

// The values of ApplicationsSyncPolicy.
const (
	ApplicationsSyncPolicyCreateOnly   ApplicationsSyncPolicy = "create-only"
	ApplicationsSyncPolicyCreateUpdate ApplicationsSyncPolicy = "create-update"
	ApplicationsSyncPolicyCreateDelete ApplicationsSyncPolicy = "create-delete"
	ApplicationsSyncPolicySync         ApplicationsSyncPolicy = "sync"
)

// ApplicationSetStrategy orders the updates and deletions of generated Applications.
type ApplicationSetStrategy struct {
	Type          string                         `json:"type,omitempty" protobuf:"bytes,1,opt,name=type"`
	RollingSync   *ApplicationSetRolloutStrategy `json:"rollingSync,omitempty" protobuf:"bytes,2,opt,name=rollingSync"`
	DeletionOrder string                         `json:"deletionOrder,omitempty" protobuf:"bytes,3,opt,name=deletionOrder"`
}

// ApplicationSetRolloutStrategy updates Applications in steps.
type ApplicationSetRolloutStrategy struct {
	Steps []ApplicationSetRolloutStep `json:"steps,omitempty" protobuf:"bytes,1,rep,name=steps"`
}

// ApplicationSetRolloutStep picks the Applications of one step.
type ApplicationSetRolloutStep struct {
	MatchExpressions []ApplicationMatchExpression `json:"matchExpressions,omitempty" protobuf:"bytes,1,rep,name=matchExpressions"`
	MaxUpdate        *intstr.IntOrString          `json:"maxUpdate,omitempty" protobuf:"bytes,2,opt,name=maxUpdate"`
}

// ApplicationMatchExpression is a requirement on an Application's labels.
type ApplicationMatchExpression struct {
	Key      string   `json:"key,omitempty" protobuf:"bytes,1,opt,name=key"`
	Operator string   `json:"operator,omitempty" protobuf:"bytes,2,opt,name=operator"`
	Values   []string `json:"values,omitempty" protobuf:"bytes,3,rep,name=values"`
}

// ApplicationPreservedFields names labels and annotations that others may set on generated Applications.
type ApplicationPreservedFields struct {
	Annotations []string `json:"annotations,omitempty" protobuf:"bytes,1,rep,name=annotations"`
	Labels      []string `json:"labels,omitempty" protobuf:"bytes,2,rep,name=labels"`
}

// ApplicationSetIgnoreDifferences is a list of rules for fields that others may change.
type ApplicationSetIgnoreDifferences []ApplicationSetResourceIgnoreDifferences

// ApplicationSetResourceIgnoreDifferences picks fields of generated Applications that others may change.
type ApplicationSetResourceIgnoreDifferences struct {
	Name              string   `json:"name,omitempty" protobuf:"bytes,1,opt,name=name"`
	JSONPointers      []string `json:"jsonPointers,omitempty" protobuf:"bytes,2,rep,name=jsonPointers"`
	JQPathExpressions []string `json:"jqPathExpressions,omitempty" protobuf:"bytes,3,rep,name=jqPathExpressions"`
}

// ApplicationSetStatus is the state of a set and of its Applications.
type ApplicationSetStatus struct {
	Conditions        []ApplicationSetCondition         `json:"conditions,omitempty" protobuf:"bytes,1,rep,name=conditions"`
	ApplicationStatus []ApplicationSetApplicationStatus `json:"applicationStatus,omitempty" protobuf:"bytes,2,rep,name=applicationStatus"`
	Resources         []ResourceStatus                  `json:"resources,omitempty" protobuf:"bytes,3,rep,name=resources"`
	ResourcesCount    int64                             `json:"resourcesCount,omitempty" protobuf:"varint,4,opt,name=resourcesCount"`
	Health            HealthStatus                      `json:"health,omitempty" protobuf:"bytes,5,opt,name=health"`
}

// ApplicationSetCondition is one fact about a set.
type ApplicationSetCondition struct {
	Type               ApplicationSetConditionType   `json:"type" protobuf:"bytes,1,opt,name=type"`
	Message            string                        `json:"message" protobuf:"bytes,2,opt,name=message"`
	LastTransitionTime *metav1.Time                  `json:"lastTransitionTime,omitempty" protobuf:"bytes,3,opt,name=lastTransitionTime"`
	Status             ApplicationSetConditionStatus `json:"status" protobuf:"bytes,4,opt,name=status"`
	Reason             string                        `json:"reason" protobuf:"bytes,5,opt,name=reason"`
}

// ApplicationSetConditionType names a condition of a set.
type ApplicationSetConditionType string

// The values of ApplicationSetConditionType.
const (
	ApplicationSetConditionErrorOccurred       ApplicationSetConditionType = "ErrorOccurred"
	ApplicationSetConditionParametersGenerated ApplicationSetConditionType = "ParametersGenerated"
	ApplicationSetConditionResourcesUpToDate   ApplicationSetConditionType = "ResourcesUpToDate"
	ApplicationSetConditionRolloutProgressing  ApplicationSetConditionType = "RolloutProgressing"
)

// ApplicationSetConditionStatus says whether a condition holds.
type ApplicationSetConditionStatus string

// The values of ApplicationSetConditionStatus.
const (
	ApplicationSetConditionStatusTrue    ApplicationSetConditionStatus = "True"
	ApplicationSetConditionStatusFalse   ApplicationSetConditionStatus = "False"
	ApplicationSetConditionStatusUnknown ApplicationSetConditionStatus = "Unknown"
)

// ApplicationSetApplicationStatus is the place of one Application in a rollout.
type ApplicationSetApplicationStatus struct {
	Application        string                    `json:"application" protobuf:"bytes,1,opt,name=application"`
	LastTransitionTime *metav1.Time              `json:"lastTransitionTime,omitempty" protobuf:"bytes,2,opt,name=lastTransitionTime"`
	Message            string                    `json:"message" protobuf:"bytes,3,opt,name=message"`
	Status             ProgressiveSyncStatusCode `json:"status" protobuf:"bytes,4,opt,name=status"`
	Step               string                    `json:"step" protobuf:"bytes,5,opt,name=step"`
	TargetRevisions    []string                  `json:"targetRevisions" protobuf:"bytes,6,rep,name=targetrevisions"`
}

// ProgressiveSyncStatusCode is how far an Application has come in a rollout.
type ProgressiveSyncStatusCode string

// The values of ProgressiveSyncStatusCode.
const (
	ProgressiveSyncWaiting     ProgressiveSyncStatusCode = "Waiting"
	ProgressiveSyncPending     ProgressiveSyncStatusCode = "Pending"
	ProgressiveSyncProgressing ProgressiveSyncStatusCode = "Progressing"
	ProgressiveSyncHealthy     ProgressiveSyncStatusCode = "Healthy"
)

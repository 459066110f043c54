package moor

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Policy holds Rego rules that every plan of some projects must pass. Only those in the control namespace count.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=policies
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Projects",type=string,JSONPath=`.spec.projects`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type Policy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              PolicySpec   `json:"spec"`
	Status            PolicyStatus `json:"status,omitempty"`
}

// PolicyList is a list of Policies.
//
// +kubebuilder:object:root=true
type PolicyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Policy `json:"items"`
}

// PolicySpec says what the rules are, and whom they bind.
type PolicySpec struct {
	// Projects are globs of the projects whose apps it binds. With none, it binds all.
	Projects []string `json:"projects,omitempty"`
	// Modules holds Rego source by file name. They are compiled together, and apart from any other policy's.
	// +kubebuilder:validation:MinProperties=1
	Modules map[string]string `json:"modules"`
}

// PolicyStatus says whether a policy compiles.
type PolicyStatus struct {
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions has Ready. A policy that is not ready denies every plan that it binds.
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

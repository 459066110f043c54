// Package argo holds the kinds of argoproj.io/v1alpha1 that Moor reads: Application, AppProject and ApplicationSet.
//
// They have the fields of Argo CD 3.5 and no others, so that either program runs on the other's CRDs. The protobuf
// tags are the field numbers of Argo CD's gRPC protocol.
//
// +groupName=argoproj.io
// +versionName=v1alpha1
// +kubebuilder:object:generate=true
package argo

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the API group and version of this package's kinds.
var GroupVersion = schema.GroupVersion{Group: "argoproj.io", Version: "v1alpha1"}

// AddToScheme registers this package's kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&Application{}, &ApplicationList{},
		&AppProject{}, &AppProjectList{},
		&ApplicationSet{}, &ApplicationSetList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

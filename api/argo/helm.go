package argo

import "k8s.io/apimachinery/pkg/runtime"

// ApplicationSourceHelm says how a chart is rendered.
type ApplicationSourceHelm struct {
	// ValueFiles are merged in order over the chart's own values.
	ValueFiles []string `json:"valueFiles,omitempty" protobuf:"bytes,1,rep,name=valueFiles"`
	// Parameters are set last, as with --set.
	Parameters []HelmParameter `json:"parameters,omitempty" protobuf:"bytes,2,rep,name=parameters"`
	// ReleaseName defaults to the app's name.
	ReleaseName string `json:"releaseName,omitempty" protobuf:"bytes,3,opt,name=releaseName"`
	// Values is YAML text, merged over ValueFiles.
	Values string `json:"values,omitempty" protobuf:"bytes,4,opt,name=values"`
	// FileParameters are set as with --set-file.
	FileParameters []HelmFileParameter `json:"fileParameters,omitempty" protobuf:"bytes,5,rep,name=fileParameters"`
	// Version is Helm's major version, such as v3.
	Version string `json:"version,omitempty" protobuf:"bytes,6,opt,name=version"`
	// PassCredentials sends the repository's credentials to other hosts too.
	PassCredentials bool `json:"passCredentials,omitempty" protobuf:"varint,7,opt,name=passCredentials"`
	// IgnoreMissingValueFiles skips value files that do not exist.
	IgnoreMissingValueFiles bool `json:"ignoreMissingValueFiles,omitempty" protobuf:"varint,8,opt,name=ignoreMissingValueFiles"`
	// SkipCrds leaves out the chart's crds folder.
	SkipCrds bool `json:"skipCrds,omitempty" protobuf:"varint,9,opt,name=skipCrds"`
	// ValuesObject takes the place of Values when set.
	// +kubebuilder:pruning:PreserveUnknownFields
	ValuesObject *runtime.RawExtension `json:"valuesObject,omitempty" protobuf:"bytes,10,opt,name=valuesObject"`
	// Namespace is the release's namespace; the destination's when empty.
	Namespace string `json:"namespace,omitempty" protobuf:"bytes,11,opt,name=namespace"`
	// KubeVersion overrides the cluster's version.
	KubeVersion string `json:"kubeVersion,omitempty" protobuf:"bytes,12,opt,name=kubeVersion"`
	// APIVersions overrides the cluster's list of APIs.
	APIVersions []string `json:"apiVersions,omitempty" protobuf:"bytes,13,rep,name=apiVersions"`
	// SkipTests leaves out the chart's tests.
	SkipTests bool `json:"skipTests,omitempty" protobuf:"varint,14,opt,name=skipTests"`
	// SkipSchemaValidation does not check values against the chart's schema.
	SkipSchemaValidation bool `json:"skipSchemaValidation,omitempty" protobuf:"varint,15,opt,name=skipSchemaValidation"`
}

// HelmParameter sets one value.
type HelmParameter struct {
	Name  string `json:"name,omitempty" protobuf:"bytes,1,opt,name=name"`
	Value string `json:"value,omitempty" protobuf:"bytes,2,opt,name=value"`
	// ForceString keeps Value a string, as with --set-string.
	ForceString bool `json:"forceString,omitempty" protobuf:"varint,3,opt,name=forceString"`
}

// HelmFileParameter sets one value to the contents of a file.
type HelmFileParameter struct {
	Name string `json:"name,omitempty" protobuf:"bytes,1,opt,name=name"`
	Path string `json:"path,omitempty" protobuf:"bytes,2,opt,name=path"`
}

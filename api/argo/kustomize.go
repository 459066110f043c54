package argo

import "k8s.io/apimachinery/pkg/util/intstr"

// ApplicationSourceKustomize holds edits made to a kustomization before it is built.
type ApplicationSourceKustomize struct {
	NamePrefix   string            `json:"namePrefix,omitempty" protobuf:"bytes,1,opt,name=namePrefix"`
	NameSuffix   string            `json:"nameSuffix,omitempty" protobuf:"bytes,2,opt,name=nameSuffix"`
	Images       KustomizeImages   `json:"images,omitempty" protobuf:"bytes,3,rep,name=images"`
	CommonLabels map[string]string `json:"commonLabels,omitempty" protobuf:"bytes,4,rep,name=commonLabels"`
	// Version names a configured release of Kustomize.
	Version           string            `json:"version,omitempty" protobuf:"bytes,5,opt,name=version"`
	CommonAnnotations map[string]string `json:"commonAnnotations,omitempty" protobuf:"bytes,6,rep,name=commonAnnotations"`
	// ForceCommonLabels lets CommonLabels replace the kustomization's own.
	ForceCommonLabels bool `json:"forceCommonLabels,omitempty" protobuf:"varint,7,opt,name=forceCommonLabels"`
	// ForceCommonAnnotations lets CommonAnnotations replace the kustomization's own.
	ForceCommonAnnotations bool   `json:"forceCommonAnnotations,omitempty" protobuf:"varint,8,opt,name=forceCommonAnnotations"`
	Namespace              string `json:"namespace,omitempty" protobuf:"bytes,9,opt,name=namespace"`
	// CommonAnnotationsEnvsubst expands build variables in annotation values.
	CommonAnnotationsEnvsubst bool              `json:"commonAnnotationsEnvsubst,omitempty" protobuf:"varint,10,opt,name=commonAnnotationsEnvsubst"`
	Replicas                  KustomizeReplicas `json:"replicas,omitempty" protobuf:"bytes,11,rep,name=replicas"`
	Patches                   KustomizePatches  `json:"patches,omitempty" protobuf:"bytes,12,rep,name=patches"`
	Components                []string          `json:"components,omitempty" protobuf:"bytes,13,rep,name=components"`
	// IgnoreMissingComponents skips components that do not exist.
	IgnoreMissingComponents bool `json:"ignoreMissingComponents,omitempty" protobuf:"varint,17,opt,name=ignoreMissingComponents"`
	// LabelWithoutSelector keeps CommonLabels out of selectors and templates.
	LabelWithoutSelector bool `json:"labelWithoutSelector,omitempty" protobuf:"varint,14,opt,name=labelWithoutSelector"`
	// KubeVersion overrides the cluster's version for inflated charts.
	KubeVersion string `json:"kubeVersion,omitempty" protobuf:"bytes,15,opt,name=kubeVersion"`
	// APIVersions overrides the cluster's list of APIs for inflated charts.
	APIVersions []string `json:"apiVersions,omitempty" protobuf:"bytes,16,rep,name=apiVersions"`
	// LabelIncludeTemplates puts CommonLabels in templates despite LabelWithoutSelector.
	LabelIncludeTemplates bool `json:"labelIncludeTemplates,omitempty" protobuf:"varint,18,opt,name=labelIncludeTemplates"`
}

// KustomizeImages is a list of image overrides.
type KustomizeImages []KustomizeImage

// KustomizeImage overrides an image: [old=]name[:tag|@digest].
type KustomizeImage string

// KustomizeReplicas is a list of replica overrides.
type KustomizeReplicas []KustomizeReplica

// KustomizeReplica overrides the replica count of the named workload.
type KustomizeReplica struct {
	Name string `json:"name" protobuf:"bytes,1,opt,name=name"`
	// Count is a number, quoted or not.
	Count intstr.IntOrString `json:"count" protobuf:"bytes,2,opt,name=count"`
}

// KustomizePatches is a list of patches.
type KustomizePatches []KustomizePatch

// KustomizePatch is a strategic merge or JSON patch, in a file or inline.
type KustomizePatch struct {
	Path    string             `json:"path,omitempty" protobuf:"bytes,1,opt,name=path"`
	Patch   string             `json:"patch,omitempty" protobuf:"bytes,2,opt,name=patch"`
	Target  *KustomizeSelector `json:"target,omitempty" protobuf:"bytes,3,opt,name=target"`
	Options map[string]bool    `json:"options,omitempty" protobuf:"bytes,4,rep,name=options"`
}

// KustomizeSelector picks the objects to patch.
type KustomizeSelector struct {
	KustomizeResId     `json:",inline" protobuf:"bytes,1,opt,name=resId"`
	AnnotationSelector string `json:"annotationSelector,omitempty" protobuf:"bytes,2,opt,name=annotationSelector"`
	LabelSelector      string `json:"labelSelector,omitempty" protobuf:"bytes,3,opt,name=labelSelector"`
}

// KustomizeResId picks objects by kind and name.
type KustomizeResId struct { // The name that Argo CD gives it.
	KustomizeGvk `json:",inline" protobuf:"bytes,1,opt,name=gvk"`
	Name         string `json:"name,omitempty" protobuf:"bytes,2,opt,name=name"`
	Namespace    string `json:"namespace,omitempty" protobuf:"bytes,3,opt,name=namespace"`
}

// KustomizeGvk picks objects by kind.
type KustomizeGvk struct {
	Group   string `json:"group,omitempty" protobuf:"bytes,1,opt,name=group"`
	Version string `json:"version,omitempty" protobuf:"bytes,2,opt,name=version"`
	Kind    string `json:"kind,omitempty" protobuf:"bytes,3,opt,name=kind"`
}

package argo

// Names and defaults that Argo CD's resources rely on.
const (
	// DefaultAppProjectName is the project of an app that names none.
	DefaultAppProjectName = "default"
	// KubernetesInternalAPIServerAddr is the destination server that means the controller's own cluster.
	KubernetesInternalAPIServerAddr = "https://kubernetes.default.svc"
	// KubernetesInClusterName is the destination name that means the controller's own cluster.
	KubernetesInClusterName = "in-cluster"
	// RevisionHistoryLimit is how many past syncs an app keeps unless it says otherwise.
	RevisionHistoryLimit = 10
)

// Finalizers of an Application.
const (
	// ResourcesFinalizerName deletes the app's objects before the app.
	ResourcesFinalizerName = "resources-finalizer.argocd.argoproj.io"
	// ForegroundPropagationPolicyFinalizer does so with foreground propagation.
	ForegroundPropagationPolicyFinalizer = ResourcesFinalizerName + "/foreground"
	// BackgroundPropagationPolicyFinalizer does so with background propagation.
	BackgroundPropagationPolicyFinalizer = ResourcesFinalizerName + "/background"
	// PreDeleteFinalizerName keeps the app until its PreDelete hooks have run.
	PreDeleteFinalizerName = "pre-delete-finalizer.argocd.argoproj.io"
	// PostDeleteFinalizerName keeps the app until its PostDelete hooks have run.
	PostDeleteFinalizerName = "post-delete-finalizer.argocd.argoproj.io"
)

// AnnotationKeyRefresh asks for an app to be compared again. Its value is a RefreshType.
const AnnotationKeyRefresh = "argocd.argoproj.io/refresh"

// RefreshType says whether a refresh may use cached renders.
type RefreshType string

// The values of RefreshType.
const (
	RefreshTypeNormal RefreshType = "normal"
	RefreshTypeHard   RefreshType = "hard"
)

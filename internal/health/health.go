// Package health judges how well an object is doing, from the object alone.
package health

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
)

// Status is the health of one object.
type Status struct {
	// Code is empty for an object that has no health, such as a ConfigMap.
	Code argo.HealthStatusCode
	// Message says why. It may quote the object's status, line breaks included.
	Message string
}

// Of judges a decoded object by the rules for Kubernetes' own kinds and for well-known operators. Any object that is
// being deleted is Progressing; otherwise a kind without a rule has no health. A field of the wrong type makes the
// result Unknown.
func Of(body map[string]any) Status {
	if beingDeleted(body) {
		return progressing("Being deleted")
	}
	judge := ruleFor(kindOf(body))
	if judge == nil {
		return Status{}
	}
	var problem string
	status := judge(field{value: body, problem: &problem})
	if problem != "" {
		return unknown(problem)
	}
	return status
}

// Shown returns the health to display: that of Of, or else that of FromConditions. builtIn is true for the former.
// Callers need the difference because a verdict from conditions is a guess at what an unknown controller means.
func Shown(body map[string]any) (status Status, builtIn bool) {
	if status := Of(body); status.Code != "" {
		return status, true
	}
	return FromConditions(body), false
}

// Worse returns the worse of two codes. From best to worst: no health, Healthy, Suspended, Progressing, Missing,
// Degraded, Unknown. Any other code counts as Unknown.
func Worse(a, b argo.HealthStatusCode) argo.HealthStatusCode {
	order := []argo.HealthStatusCode{
		"", argo.HealthStatusHealthy, argo.HealthStatusSuspended, argo.HealthStatusProgressing,
		argo.HealthStatusMissing, argo.HealthStatusDegraded,
	}
	i, j := slices.Index(order, a), slices.Index(order, b)
	if i < 0 || j < 0 {
		return argo.HealthStatusUnknown
	}
	return order[max(i, j)]
}

func ruleFor(kind schema.GroupKind) func(field) Status {
	switch kind.Group + "/" + kind.Kind {
	case "apps/Deployment":
		return deployment
	case "apps/StatefulSet":
		return statefulSet
	case "apps/DaemonSet":
		return daemonSet
	case "apps/ReplicaSet":
		return replicaSet
	case "/Pod":
		return pod
	case "batch/Job":
		return job
	case "batch/CronJob":
		return cronJob
	case "/Service":
		return service
	case "networking.k8s.io/Ingress", "extensions/Ingress":
		return loadBalancer
	case "/PersistentVolumeClaim":
		return volumeClaim
	case "autoscaling/HorizontalPodAutoscaler":
		return autoscaler
	case "policy/PodDisruptionBudget":
		return disruptionBudget
	case "apiregistration.k8s.io/APIService":
		return apiService
	case "apiextensions.k8s.io/CustomResourceDefinition":
		return definition
	case "moorcd.io/Stack":
		return stack
	}
	return operatorRule(kind)
}

func kindOf(body map[string]any) schema.GroupKind {
	apiVersion, _ := body["apiVersion"].(string)
	kind, _ := body["kind"].(string)
	return schema.FromAPIVersionAndKind(apiVersion, kind).GroupKind()
}

// beingDeleted is false for a hook that is kept until its result has been read: that result must still show.
func beingDeleted(body map[string]any) bool {
	since, _ := manifest.Field(body, "metadata", "deletionTimestamp").(string)
	finalizers, _ := manifest.Field(body, "metadata", "finalizers").([]any)
	return since != "" && !slices.Contains(finalizers, any(manifest.HookFinalizer))
}

func healthy(message string) Status     { return Status{argo.HealthStatusHealthy, message} }
func suspended(message string) Status   { return Status{argo.HealthStatusSuspended, message} }
func progressing(message string) Status { return Status{argo.HealthStatusProgressing, message} }
func missing(message string) Status     { return Status{argo.HealthStatusMissing, message} }
func degraded(message string) Status    { return Status{argo.HealthStatusDegraded, message} }
func unknown(message string) Status     { return Status{argo.HealthStatusUnknown, message} }

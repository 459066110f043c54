package resources

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
)

func refOf(of *member, m *mask) rpc.ResourceRef {
	key := m.key(of.Key)
	ref := rpc.ResourceRef{Group: key.Group, Version: of.Resource.Version, Kind: key.Kind, Namespace: key.Namespace, Name: key.Name}
	if of.Live != nil {
		ref.UID = string(of.Live.UID)
	}
	return ref
}

func nodeOf(of *member, m *mask) rpc.ResourceNode {
	node := rpc.ResourceNode{ResourceRef: refOf(of, m)}
	switch {
	case of.Live == nil:
		node.Health = &argo.HealthStatus{Status: argo.HealthStatusMissing}
		return node
	case of.withheld != "":
		node.Info = []rpc.InfoItem{{Name: "Not shown", Value: of.withheld}}
		return node
	case of.Health.Code != "":
		node.Health = &argo.HealthStatus{Status: of.Health.Code, Message: m.Prose(of.Health.Message)}
	}
	for _, parent := range of.parents {
		node.ParentRefs = append(node.ParentRefs, refOf(parent, m))
	}
	body := of.Live.Body()
	object := unstructured.Unstructured{Object: body}
	node.ResourceVersion, node.CreatedAt = of.Live.ResourceVersion, &metav1.Time{Time: object.GetCreationTimestamp().UTC()}
	for _, image := range manifest.ImagesIn(body) {
		node.Images = append(node.Images, m.fact(image))
	}
	if revision, err := strconv.Atoi(object.GetAnnotations()["deployment.kubernetes.io/revision"]); err == nil {
		node.Info = append(node.Info, rpc.InfoItem{Name: "Revision", Value: "Rev:" + strconv.Itoa(revision)})
	}
	if pod := podOf(of); pod != nil {
		node.Info = append(node.Info, podInfo(pod)...)
	}
	node.NetworkingInfo = networkingOf(of.Key, body, m)
	return node
}

// podOf returns nil for a member that is no live pod.
func podOf(of *member) *corev1.Pod {
	var pod corev1.Pod
	if of.GroupKind() != podKind || of.Live == nil || json.Unmarshal(of.Live.JSON(), &pod) != nil {
		return nil
	}
	return &pod
}

// podInfo has the names that Argo CD's clients look for.
func podInfo(pod *corev1.Pod) []rpc.InfoItem {
	ready, restarts := 0, 0
	for _, c := range pod.Status.ContainerStatuses {
		if restarts += int(c.RestartCount); c.Ready {
			ready++
		}
	}
	info := []rpc.InfoItem{
		{Name: "Status Reason", Value: podReason(pod)}, {Name: "Node", Value: pod.Spec.NodeName},
		{Name: "Containers", Value: strconv.Itoa(ready) + "/" + strconv.Itoa(len(pod.Spec.Containers))},
	}
	if restarts > 0 {
		info = append(info, rpc.InfoItem{Name: "Restart Count", Value: strconv.Itoa(restarts)})
	}
	return slices.DeleteFunc(info, func(item rpc.InfoItem) bool { return item.Value == "" })
}

// podReason is one word for a pod's state, much as kubectl's.
func podReason(pod *corev1.Pod) string {
	if pod.DeletionTimestamp != nil {
		return "Terminating"
	}
	for i, c := range pod.Status.InitContainerStatuses {
		switch waiting, ended := c.State.Waiting, c.State.Terminated; {
		case ended != nil && ended.ExitCode == 0, c.Ready && c.State.Running != nil:
		case ended != nil:
			return "Init:" + cmp.Or(ended.Reason, "Error")
		case waiting != nil && waiting.Reason != "" && waiting.Reason != "PodInitializing":
			return "Init:" + waiting.Reason
		default:
			return "Init:" + strconv.Itoa(i) + "/" + strconv.Itoa(len(pod.Spec.InitContainers))
		}
	}
	for _, c := range pod.Status.ContainerStatuses {
		if waiting := c.State.Waiting; waiting != nil && waiting.Reason != "" {
			return waiting.Reason
		}
		if ended := c.State.Terminated; ended != nil && ended.Reason != "" && (ended.ExitCode != 0 || pod.Status.Phase != corev1.PodRunning) {
			return ended.Reason
		}
	}
	return cmp.Or(pod.Status.Reason, string(pod.Status.Phase))
}

// each returns the values at a path, in which "*" stands for each item of a list.
func each(value any, path ...string) (values []any) {
	switch {
	case value == nil:
		return nil
	case len(path) == 0:
		return []any{value}
	case path[0] != "*":
		return each(manifest.Field(value, path[0]), path[1:]...)
	}
	list, _ := value.([]any)
	for _, item := range list {
		values = append(values, each(item, path[1:]...)...)
	}
	return values
}

func networkingOf(key manifest.Key, body map[string]any, m *mask) *rpc.ResourceNetworkingInfo {
	text := func(value any, path ...string) string {
		s, _ := manifest.Field(value, path...).(string)
		return s
	}
	labels := func(path ...string) (shown map[string]string) {
		all, _ := manifest.Field(body, path...).(map[string]any)
		for name := range all {
			if shown == nil {
				shown = map[string]string{}
			}
			shown[m.Name(name)] = m.fact(text(all, name))
		}
		return shown
	}
	var info rpc.ResourceNetworkingInfo
	var backends []any
	switch key.GroupKind().String() {
	case "Pod":
		info.Labels = labels("metadata", "labels")
	case "Service":
		info.TargetLabels = labels("spec", "selector")
	case "Ingress.networking.k8s.io":
		backends = append(each(body, "spec", "defaultBackend", "service"), each(body, "spec", "rules", "*", "http", "paths", "*", "backend", "service")...)
	case "HTTPRoute.gateway.networking.k8s.io", "GRPCRoute.gateway.networking.k8s.io":
		backends = each(body, "spec", "rules", "*", "backendRefs", "*")
	}
	for _, backend := range backends {
		ref := rpc.ResourceRef{
			Group: text(backend, "group"), Kind: cmp.Or(text(backend, "kind"), "Service"),
			Namespace: m.name(cmp.Or(text(backend, "namespace"), key.Namespace)), Name: m.name(text(backend, "name")),
		}
		if !slices.Contains(info.TargetRefs, ref) {
			info.TargetRefs = append(info.TargetRefs, ref)
		}
	}
	for _, address := range each(body, "status", "loadBalancer", "ingress", "*") {
		info.Ingress = append(info.Ingress, corev1.LoadBalancerIngress{IP: m.Text(text(address, "ip")), Hostname: m.Text(text(address, "hostname"))})
	}
	for _, url := range pipeline.ExternalURLs(body) {
		if m.fact(url) == url {
			info.ExternalURLs = append(info.ExternalURLs, url)
		}
	}
	slices.Sort(info.ExternalURLs)
	if info.ExternalURLs = slices.Compact(info.ExternalURLs); len(info.Labels)+len(info.TargetLabels)+len(info.TargetRefs)+len(info.Ingress)+len(info.ExternalURLs) == 0 {
		return nil
	}
	return &info
}

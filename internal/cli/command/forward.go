package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/moorcd/moor/internal/tunnel"
)

const (
	// forwardAddress stands for the server of --port-forward, as in argocd's logins.
	forwardAddress = "port-forward"
	serverPort     = 8080
)

// Pod says where the pods of a server are.
type Pod struct {
	// Cluster is the address of the API server.
	Cluster   string `json:"cluster"`
	Namespace string `json:"namespace"`
	// Name is the value of their label app.kubernetes.io/name.
	Name string `json:"name"`
}

// forward leads a target through the kubeconfig's cluster. A saved token goes only to the pods that gave it,
// and a saved login leads elsewhere only if the flag is given.
func (w where) forward(t Target, asked bool) (_ Target, err error) {
	if t.cluster, err = ContextConfig(w.kubeconfig, w.kubeContext); err != nil {
		return Target{}, fmt.Errorf("--port-forward: %w", err)
	}
	saved, pod := t.Server.Pod, Pod{Cluster: t.cluster.Host, Namespace: w.controlNamespace(), Name: "moor"}
	if saved != nil && saved.Cluster == pod.Cluster {
		pod = *saved
	}
	pod.Namespace, pod.Name = cmp.Or(w.podNamespace, w.namespace, pod.Namespace), cmp.Or(w.pod, pod.Name)
	switch {
	case saved != nil && *saved == pod:
		return t, nil
	case saved != nil && !asked:
		return Target{}, fmt.Errorf("the login %s is for namespace %s of %s, and this command would go to namespace %s of %s; "+
			"choose that cluster with --kube-context, or run 'moor login --port-forward'", t.Context, saved.Namespace, saved.Cluster, pod.Namespace, pod.Cluster)
	}
	return Target{Server: Server{Address: forwardAddress, Pod: &pod}, cluster: t.cluster}, nil
}

// dial picks a pod for each connection, so that a wait outlasts a restart.
func (p *Pod) dial(ctx context.Context, config *rest.Config) (net.Conn, error) {
	if config.Host != p.Cluster {
		return nil, fmt.Errorf("the login is for %s, and the kubeconfig leads to %s", p.Cluster, config.Host)
	}
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	core, err := corev1client.NewForConfigAndClient(config, client)
	if err != nil {
		return nil, err
	}
	selector := "app.kubernetes.io/name=" + p.Name
	pods, err := core.Pods(p.Namespace).List(ctx, metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(pods.Items, ready)
	if i < 0 {
		return nil, errors.New("namespace " + p.Namespace + " has no ready pod with the label " + selector + "; see --port-forward-namespace and --server-name")
	}
	address := core.RESTClient().Get().Namespace(p.Namespace).Resource("pods").Name(pods.Items[i].Name).URL()
	return tunnel.DialPort(ctx, client, address.String(), serverPort)
}

func ready(pod corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

package command

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/moorcd/moor/internal/tunnel"
)

const serverPort = 8080

// forwardedAddress matches what argocd calls the server of --port-forward, and what Pod.address does. Neither is a host.
var forwardedAddress = regexp.MustCompile(`^port-forward(\.[^.]+\.[0-9a-f]{16})?$`)

// Pod says where the pods of a server are.
type Pod struct {
	// Cluster is the address of the API server.
	Cluster   string `json:"cluster"`
	Namespace string `json:"namespace"`
	// Name is the value of their label app.kubernetes.io/name.
	Name string `json:"name"`
}

// address tells the logins to pods apart. Nothing looks it up.
func (p Pod) address() string {
	sum := sha256.Sum256([]byte(p.Cluster + " " + p.Name))
	return fmt.Sprintf("port-forward.%s.%x", p.Namespace, sum[:8])
}

// admits reports whether pods are those of the kubeconfig and of all flags that were given.
func (w where) admits(pod *Pod, cluster *rest.Config) bool {
	return pod != nil && *pod == Pod{cluster.Host, cmp.Or(w.podNamespace, w.namespace, pod.Namespace), cmp.Or(w.pod, pod.Name)}
}

// findPod returns the login to the pods that the flags mean, or a target with no token.
func (w where) findPod(config *Config) (Target, error) {
	cluster, err := ContextConfig(w.kubeconfig, w.kubeContext)
	if err != nil {
		return Target{}, fmt.Errorf("--port-forward: %w", err)
	}
	for _, name := range config.names() {
		if server, user, err := config.Login(name); err == nil && w.admits(server.Pod, cluster) {
			return Target{Server: *server, Token: user.Token, Context: name, cluster: cluster}, nil
		}
	}
	// With a server, that flag names the namespace of objects, where a tenant may run any pod.
	w.either = ""
	pod := Pod{cluster.Host, cmp.Or(w.podNamespace, w.controlNamespace()), cmp.Or(w.pod, "moor")}
	return Target{Server: Server{Address: pod.address(), Pod: &pod}, cluster: cluster}, nil
}

// forward leads a login through the kubeconfig's cluster, if that is where it was made.
func (w where) forward(t Target) (_ Target, err error) {
	saved := t.Server.Pod
	if saved == nil {
		return Target{}, fmt.Errorf("--port-forward and the server %s are two places; leave one out", t.Server.Address)
	}
	if t.cluster, err = ContextConfig(w.kubeconfig, w.kubeContext); err != nil {
		return Target{}, fmt.Errorf("the login %s needs a kubeconfig: %w", t.Context, err)
	} else if !w.admits(saved, t.cluster) {
		return Target{}, fmt.Errorf("the login %s is for namespace %s of %s, and the kubeconfig or a flag leads elsewhere; "+
			"choose that cluster with --kube-context, or run 'moor login --port-forward'", t.Context, saved.Namespace, saved.Cluster)
	}
	return t, nil
}

// dial picks a pod for each connection, so that a wait outlasts a restart.
func (p *Pod) dial(ctx context.Context, config *rest.Config) (net.Conn, error) {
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

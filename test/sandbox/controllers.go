package sandbox

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"os"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Outcome is the annotation that steers a pod; put it in a workload's pod
// template. Without it a pod becomes ready or, if it is not to be restarted
// always, succeeds. To release a pod, remove or change the annotation on the pod itself.
const Outcome = "sandbox.moorcd.io/outcome"

// The values of Outcome.
const (
	// Hang keeps a pod Pending. On a Service, Ingress or PersistentVolumeClaim it withholds the address or volume.
	Hang = "hang"
	// Fail makes a pod fail or, if it is to be restarted always, crash in a loop.
	Fail = "fail"
)

var (
	//go:embed stages.yaml
	stages []byte
	//go:embed cluster.yaml
	clusterObjects []byte
)

// startControllers adds what turns an API server into a cluster.
func (c *Cluster) startControllers(ctx context.Context) error {
	if err := os.WriteFile(c.file("stages.yaml"), stages, 0o600); err != nil {
		return err
	}
	kubeconfig := "--kubeconfig=" + c.kubeconfigOf(controlPlaneUser)
	shared := []string{kubeconfig, "--secure-port=0", "--leader-elect=false", "--kube-api-qps=500", "--kube-api-burst=1000"}
	err := cmp.Or(
		// The node sends no heartbeat, so nothing may judge it by one.
		c.run("kube-controller-manager", append([]string{"--controllers=*,-node-lifecycle-controller", "--root-ca-file=tls.crt",
			"--service-account-private-key-file=tls.key", "--flex-volume-plugin-dir=" + c.file("volume-plugins")}, shared...)...),
		c.run("kube-scheduler", shared...),
		c.run("kwok", kubeconfig, "--config=stages.yaml", "--manage-all-nodes", "--cidr=10.244.0.0/16", "--node-lease-duration-seconds=0"))
	if err != nil {
		return err
	}
	if err := c.Apply(ctx, clusterObjects); err != nil {
		return err
	}
	return await(ctx, "the node and the controllers", c.daemons, func(ctx context.Context) error {
		if _, err := c.client.Resource(core("serviceaccounts")).Namespace("default").Get(ctx, "default", metav1.GetOptions{}); err != nil {
			return err
		}
		node, err := c.client.Resource(core("nodes")).Get(ctx, "sandbox", metav1.GetOptions{})
		if err == nil && !hasCondition(node, "Ready") {
			return errors.New("the node is not ready")
		}
		return err
	})
}

func hasCondition(object *unstructured.Unstructured, name string) bool {
	conditions, _, _ := unstructured.NestedSlice(object.Object, "status", "conditions")
	for _, item := range conditions {
		if condition, ok := item.(map[string]any); ok && condition["type"] == name {
			return condition["status"] == "True"
		}
	}
	return false
}

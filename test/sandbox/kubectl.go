package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/moorcd/moor/test/sandbox/programs"
)

// RunKubectl runs kubectl against the cluster and returns its standard output.
func (c *Cluster) RunKubectl(ctx context.Context, input []byte, args ...string) (string, error) {
	var output bytes.Buffer
	cmd := exec.Command(c.Kubectl, append([]string{"--kubeconfig", c.Kubeconfig, "--cache-dir", c.file("kubectl-cache")}, args...)...)
	cmd.Stdin, cmd.Stdout = bytes.NewReader(input), &output
	err := programs.Run(ctx, cmd)
	return output.String(), err
}

// Apply applies YAML documents on the server side.
func (c *Cluster) Apply(ctx context.Context, documents []byte) error {
	_, err := c.RunKubectl(ctx, documents, "apply", "--server-side", "--filename=-")
	return err
}

// InstallCRDs applies CustomResourceDefinitions and waits until all of the cluster's are served.
func (c *Cluster) InstallCRDs(ctx context.Context, documents []byte) error {
	if err := c.Apply(ctx, documents); err != nil {
		return err
	}
	crds := c.client.Resource(schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"})
	return await(ctx, "the CRDs", c.daemons, func(ctx context.Context) error {
		list, err := crds.List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		for _, crd := range list.Items {
			if !hasCondition(&crd, "Established") {
				return fmt.Errorf("%s is not established", crd.GetName())
			}
		}
		return nil
	})
}

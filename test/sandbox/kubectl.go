package sandbox

import (
	"bytes"
	"context"
	"os/exec"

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

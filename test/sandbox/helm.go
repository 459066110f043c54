package sandbox

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/moorcd/moor/test/sandbox/programs"
)

// RunHelm runs helm against the cluster and returns its standard output. It gets helm if need be.
func (c *Cluster) RunHelm(ctx context.Context, input []byte, args ...string) (string, error) {
	paths, err := programs.Get(ctx, os.Stderr, programs.Helm())
	if err != nil {
		return "", err
	}
	var output bytes.Buffer
	cmd := exec.Command(paths["helm"], args...)
	// The user's HELM_* variables, plugins and repositories must not reach it.
	cmd.Env = []string{"KUBECONFIG=" + c.Kubeconfig, "HOME=" + c.file("helm")}
	cmd.Stdin, cmd.Stdout = bytes.NewReader(input), &output
	err = programs.Run(ctx, cmd)
	return output.String(), err
}

// Chart returns the folder of Moor's chart.
func Chart() (string, error) {
	root, err := programs.Root()
	return filepath.Join(root, "deploy", "chart"), err
}

// InstallChart installs or upgrades the release "moor" in a namespace, with values in YAML. Its image is one that no registry has.
func (c *Cluster) InstallChart(ctx context.Context, namespace string, values []byte, flags ...string) error {
	chart, err := Chart()
	if err != nil {
		return err
	}
	_, err = c.RunHelm(ctx, values, append([]string{
		"upgrade", "--install", "moor", chart, "--namespace", namespace, "--values=-", "--set=image.repository=registry.invalid/moor,image.tag=test",
	}, flags...)...)
	return err
}

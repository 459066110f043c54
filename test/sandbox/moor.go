package sandbox

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/moorcd/moor/test/sandbox/programs"
)

// MoorBinary returns the program that the variable MOOR names, or else builds bin/moor.
func MoorBinary(ctx context.Context) (string, error) {
	if named := os.Getenv("MOOR"); named != "" {
		path, err := exec.LookPath(named)
		if err != nil {
			return "", fmt.Errorf("MOOR: %w", err)
		}
		return filepath.Abs(path)
	}
	root, err := programs.Root()
	if err != nil {
		return "", err
	}
	binary := filepath.Join(root, "bin", "moor")
	cmd := exec.Command("make", "build")
	cmd.Dir = root
	return binary, programs.Run(ctx, cmd)
}

// Moor is one replica of "moor run". It acts as MoorUser.
type Moor struct {
	// URL is where it listens.
	URL string
	// LogFile holds the output of all its runs.
	LogFile string
	// DataDir is its --data-dir.
	DataDir string

	command []string
	// env, if nil, is that of this process.
	env    []string
	daemon *daemon
}

// StartMoor starts a replica for a control namespace, which must exist, and
// waits until it answers. The caller ends it before stopping the cluster.
func (c *Cluster) StartMoor(ctx context.Context, binary, namespace string, flags ...string) (*Moor, error) {
	return c.StartMoorWith(ctx, binary, namespace, nil, flags...)
}

// StartMoorWith is StartMoor with more variables in the environment, each as NAME=VALUE.
func (c *Cluster) StartMoorWith(ctx context.Context, binary, namespace string, env []string, flags ...string) (*Moor, error) {
	address, err := FreeAddress()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(c.Dir, "moor-")
	if err != nil {
		return nil, err
	}
	m := &Moor{URL: "http://" + address, LogFile: filepath.Join(dir, "moor.log"), DataDir: filepath.Join(dir, "data"), env: append(os.Environ(), env...)}
	m.command = append([]string{
		binary, "run", "--kubeconfig", c.kubeconfigOf(MoorUser), "--namespace", namespace,
		"--listen", address, "--plaintext", "--data-dir", m.DataDir,
	}, flags...)
	if err := m.Start(ctx); err != nil {
		return nil, err
	}
	return m, nil
}

// Start runs a replica that has ended again, with the same address and data.
func (m *Moor) Start(ctx context.Context) error {
	cmd := exec.Command(m.command[0], m.command[1:]...)
	cmd.Env = m.env
	d, err := startDaemon("moor", m.LogFile, cmd)
	if err != nil {
		return err
	}
	m.daemon = d
	if err := await(ctx, "Moor", []*daemon{d}, m.Healthy); err != nil {
		d.Kill()
		return err
	}
	return nil
}

// Healthy returns nil if the replica's health check passes.
func (m *Moor) Healthy(ctx context.Context) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, m.URL+"/healthz", http.NoBody)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("/healthz answered %s", response.Status)
	}
	return nil
}

// Log returns all that the replica has written.
func (m *Moor) Log() string { return m.daemon.output() }

// Done is closed once the current run has ended.
func (m *Moor) Done() <-chan struct{} { return m.daemon.Done() }

// PID returns the id of the current run's process.
func (m *Moor) PID() int { return m.daemon.PID() }

// Kill ends the replica as kill -9 does.
func (m *Moor) Kill() { m.daemon.Kill() }

// Freeze stops the replica as SIGSTOP does. Its connections stay open, and its children run on.
func (m *Moor) Freeze() error { return m.daemon.Signal(syscall.SIGSTOP) }

// Thaw undoes Freeze.
func (m *Moor) Thaw() error { return m.daemon.Signal(syscall.SIGCONT) }

// Terminate asks the replica to stop, as Kubernetes does, and returns how it
// ended. One that has not stopped within a pod's default grace period is killed.
func (m *Moor) Terminate() error {
	if err := m.daemon.Signal(syscall.SIGTERM); err != nil {
		return err
	}
	defer time.AfterFunc(30*time.Second, m.daemon.Kill).Stop()
	return m.daemon.Err()
}

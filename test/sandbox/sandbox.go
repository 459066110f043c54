// Package sandbox runs a real Kubernetes control plane on loopback, for tests
// and the demo. Its node is played by kwok: pods are scheduled and become
// ready, but no container runs.
package sandbox

import (
	"context"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/moorcd/moor/test/sandbox/process"
	"github.com/moorcd/moor/test/sandbox/programs"
)

// Options says what to start. The zero value is a whole cluster.
type Options struct {
	// APIServerOnly starts just etcd and kube-apiserver. Nothing then collects
	// garbage, finishes deleting a Namespace or writes a workload's status.
	APIServerOnly bool
	// Busy is for an API server alone that will be under load. Any other is tuned to start and to idle cheaply.
	Busy bool
	// Audit records the writes that clients make, for Cluster.Writes.
	Audit bool
	// AuditPolicy, if set, takes the place of Audit's own, for a caller that reads Cluster.AuditFile itself.
	AuditPolicy string
	// Logs gives the pods of a whole cluster simulated logs.
	Logs bool
	// Progress is told about slow steps. If nil, standard error is.
	Progress io.Writer
}

// Cluster is a running control plane.
type Cluster struct {
	// Dir holds the cluster's data and a log for each program. Stop removes it.
	Dir string
	// Kubeconfig is a file that gives full access, as the user "admin".
	Kubeconfig string
	// Config is the same access, with no client-side rate limit.
	Config *rest.Config
	// MoorToken gives full access as MoorUser, for a cluster Secret.
	MoorToken string
	// Kubectl is the file of a kubectl that matches the API server.
	Kubectl string

	client    dynamic.Interface
	paths     programs.Paths
	daemons   []*daemon
	removeDir func()
	audit     auditLog
	frugal    bool

	kubeletMu sync.Mutex
	// forwards has an address for each namespace that Forward was given.
	forwards sync.Map
	kubelet  *httptest.Server
	// realLogs has the file of each pod that a Runner has run, by its UID.
	realLogs sync.Map

	apiServer     *daemon
	apiServerArgs []string

	etcd                  *daemon
	etcdAddress, etcdPeer string
}

// Start gets the programs if need be, starts them and returns once the cluster
// is usable. ctx bounds only that; the cluster runs until Stop, or until this process dies.
func Start(ctx context.Context, options Options) (*Cluster, error) {
	if options.Progress == nil {
		options.Progress = os.Stderr
	}
	sets := []programs.Set{programs.Kubernetes(), programs.Etcd()}
	if !options.APIServerOnly {
		sets = append(sets, programs.Kwok())
	}
	paths, err := programs.Get(ctx, options.Progress, sets...)
	if err != nil {
		return nil, err
	}
	dir, remove, err := process.TempDir("moor-sandbox-")
	if err != nil {
		return nil, err
	}
	c := &Cluster{Dir: dir, Kubectl: paths["kubectl"], paths: paths, removeDir: remove, frugal: options.APIServerOnly && !options.Busy}
	err = c.startAPIServer(ctx, options)
	if err == nil && !options.APIServerOnly {
		err = c.startControllers(ctx)
	}
	if err == nil && options.Logs {
		err = c.needKubelet(ctx)
	}
	if err != nil {
		c.Stop()
		return nil, fmt.Errorf("start the sandbox: %w", err)
	}
	return c, nil
}

// Stop ends the cluster's programs and removes its data. It may be called again.
func (c *Cluster) Stop() {
	for _, d := range slices.Backward(c.daemons) {
		d.Kill()
	}
	if c.kubelet != nil {
		c.kubelet.Close()
	}
	c.removeDir()
}

func (c *Cluster) file(name string) string { return filepath.Join(c.Dir, name) }

// Package argocd runs a real Argo CD as local processes, beside a sandbox. The user supplies it.
package argocd

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/moorcd/moor/test/sandbox"
	"github.com/moorcd/moor/test/sandbox/process"
)

// Namespace is the control namespace.
const Namespace = "argocd"

// ErrNotGiven says that the environment names no Argo CD.
var ErrNotGiven = errors.New("set ARGOCD to an argocd binary and ARGOCD_CHECKOUT to the source tree of its release")

// Peer is an Argo CD.
type Peer struct {
	// URL is that of its API, once that is served.
	URL string

	binary, checkout, home string
	running                []*process.Process
	// redis and repos are the addresses of those servers.
	redis, repos string
}

// Find returns the Argo CD that the environment names. It keeps its files in home.
func Find(home string) (*Peer, error) {
	p := &Peer{binary: os.Getenv("ARGOCD"), checkout: os.Getenv("ARGOCD_CHECKOUT"), home: home}
	if p.binary == "" {
		return nil, ErrNotGiven
	}
	if !filepath.IsAbs(p.binary) || !filepath.IsAbs(p.checkout) {
		return nil, errors.New("ARGOCD and ARGOCD_CHECKOUT must both be absolute paths")
	}
	for _, program := range []string{"redis-server", "helm", "kustomize"} {
		if _, err := exec.LookPath(program); err != nil {
			return nil, fmt.Errorf("a program that Argo CD needs: %w", err)
		}
	}
	return p, nil
}

// Install gives a cluster Argo CD's CRDs, and some folders of its manifests/base. The namespace must exist.
func (p *Peer) Install(ctx context.Context, cluster *sandbox.Cluster, parts ...string) error {
	kubeconfig, err := clientcmd.LoadFromFile(cluster.Kubeconfig)
	if err != nil {
		return err
	}
	kubeconfig.Contexts[kubeconfig.CurrentContext].Namespace = Namespace
	if err := clientcmd.WriteToFile(*kubeconfig, filepath.Join(p.home, "kubeconfig")); err != nil {
		return err
	}
	crds, err := cluster.RunKubectl(ctx, nil, "kustomize", filepath.Join(p.checkout, "manifests", "crds"))
	if err == nil {
		err = cluster.InstallCRDs(ctx, []byte(crds))
	}
	for _, part := range parts {
		if err == nil {
			_, err = cluster.RunKubectl(ctx, nil, "--namespace", Namespace, "apply", "--server-side", "--kustomize", filepath.Join(p.checkout, "manifests", "base", part))
		}
	}
	return err
}

// Start runs the controllers with empty caches. flags are for that of Applications.
func (p *Peer) Start(ctx context.Context, flags ...string) error {
	ports, err := freePorts(5)
	if err != nil {
		return err
	}
	p.redis, p.repos = "127.0.0.1:"+ports[0], "127.0.0.1:"+ports[1]
	err = errors.Join(
		p.run(exec.Command("redis-server", "--bind", "127.0.0.1", "--port", ports[0], "--save", "")),
		p.component("argocd-repo-server", "--redis="+p.redis, "--address=127.0.0.1", "--port="+ports[1],
			"--metrics-address=127.0.0.1", "--metrics-port="+ports[2], "--parallelismlimit=4"),
	)
	if err != nil {
		return err
	}
	if err := awaitListener(ctx, p.repos); err != nil {
		return err
	}
	return errors.Join(
		// This one has no flag for the address of its metrics, and serves them on all interfaces.
		p.component("argocd-application-controller", append(flags, "--redis="+p.redis, "--repo-server="+p.repos, "--metrics-port="+ports[3])...),
		p.component("argocd-applicationset-controller", "--argocd-repo-server="+p.repos, "--metrics-addr=0", "--probe-addr=0", "--webhook-addr=127.0.0.1:"+ports[4]),
	)
}

// Serve runs the API beside the controllers.
func (p *Peer) Serve(ctx context.Context) error {
	ports, err := freePorts(2)
	if err != nil {
		return err
	}
	p.URL = "http://127.0.0.1:" + ports[0]
	err = p.component("argocd-server", "--redis="+p.redis, "--repo-server="+p.repos, "--insecure", "--address=127.0.0.1", "--port="+ports[0],
		"--metrics-address=127.0.0.1", "--metrics-port="+ports[1])
	if err != nil {
		return err
	}
	return awaitListener(ctx, "127.0.0.1:"+ports[0])
}

func freePorts(count int) (ports []string, err error) {
	for range count {
		address, err := sandbox.FreeAddress()
		if err != nil {
			return nil, err
		}
		ports = append(ports, strings.TrimPrefix(address, "127.0.0.1:"))
	}
	return ports, nil
}

func awaitListener(ctx context.Context, address string) error {
	return wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, 2*time.Minute, true, func(context.Context) (bool, error) {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil, nil
	})
}

func (p *Peer) component(name string, flags ...string) error {
	cmd := exec.Command(p.binary, append(flags, "--loglevel=warn")...)
	// The name picks the component, and is the field manager of some of its writes.
	cmd.Args[0] = name
	return p.run(cmd)
}

func (p *Peer) run(cmd *exec.Cmd) error {
	log, err := os.OpenFile(filepath.Join(p.home, "log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd.Dir, cmd.Stdout, cmd.Stderr = p.home, log, log
	cmd.Env = []string{
		"PATH=" + strings.Join([]string{filepath.Dir(p.binary), filepath.Join(p.checkout, "hack"), os.Getenv("PATH")}, string(os.PathListSeparator)),
		"KUBECONFIG=" + filepath.Join(p.home, "kubeconfig"), "ARGOCD_FAKE_IN_CLUSTER=true", "ARGOCD_GPG_ENABLED=false", "ARGOCD_K8S_CLIENT_QPS=500",
	}
	for _, name := range []string{"HOME", "TMPDIR", "ARGOCD_PLUGINSOCKFILEPATH", "ARGOCD_TLS_DATA_PATH", "ARGOCD_SSH_DATA_PATH"} {
		cmd.Env = append(cmd.Env, name+"="+p.home)
	}
	started, err := process.Start(cmd)
	if err == nil {
		p.running = append(p.running, started)
	}
	return err
}

// PIDs returns the ids of the processes that were started.
func (p *Peer) PIDs() (ids []int) {
	for _, running := range p.running {
		ids = append(ids, running.PID())
	}
	return ids
}

// Log returns what they have written.
func (p *Peer) Log() string {
	log, _ := os.ReadFile(filepath.Join(p.home, "log"))
	return string(log)
}

// Kill ends them.
func (p *Peer) Kill() {
	for _, running := range slices.Backward(p.running) {
		running.Kill()
	}
	p.running = nil
}

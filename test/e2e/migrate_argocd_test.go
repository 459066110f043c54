package e2e

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/moorcd/moor/test/sandbox"
	"github.com/moorcd/moor/test/sandbox/process"
)

// argoCD is a real Argo CD, run as local processes. Its stock workloads are in
// the cluster too, where they run no container, and are scaled along with it.
type argoCD struct {
	s                      *story
	binary, checkout, home string
	running                []*process.Process
}

var argoCDWorkloads = []string{"statefulset/argocd-application-controller", "deployment/argocd-applicationset-controller"}

// beginWithArgoCD starts a story on a cluster of its own that has Argo CD's CRDs and settings, and nothing of Moor's.
func beginWithArgoCD(t *testing.T) (*story, *argoCD) {
	t.Helper()
	a := &argoCD{binary: os.Getenv("ARGOCD"), checkout: os.Getenv("ARGOCD_CHECKOUT")}
	if a.binary == "" {
		t.Skip("set ARGOCD to an argocd binary and ARGOCD_CHECKOUT to the source tree of its release")
	}
	if !filepath.IsAbs(a.binary) || !filepath.IsAbs(a.checkout) {
		t.Fatal("ARGOCD and ARGOCD_CHECKOUT must both be absolute paths")
	}
	for _, program := range []string{"redis-server", "helm", "kustomize"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Fatalf("Argo CD needs a program: %v", err)
		}
	}
	s := newStory(t)
	a.s, a.home = s, t.TempDir()
	started, err := sandbox.Start(t.Context(), sandbox.Options{Audit: true})
	s.must(err)
	t.Cleanup(started.Stop)
	config := *started.Config
	config.UserAgent = "kubectl-edit"
	s.cluster, s.control = &cluster{Cluster: started}, "argocd"
	s.cluster.client, err = dynamic.NewForConfig(&config)
	s.must(err)

	kubeconfig, err := clientcmd.LoadFromFile(started.Kubeconfig)
	s.must(err)
	kubeconfig.Contexts[kubeconfig.CurrentContext].Namespace = s.control
	s.must(clientcmd.WriteToFile(*kubeconfig, filepath.Join(a.home, "kubeconfig")))

	s.add(thing("v1", "Namespace", s.control))
	s.must(started.InstallCRDs(t.Context(), []byte(a.kubectl("kustomize", filepath.Join(a.checkout, "manifests", "crds")))))
	for _, part := range []string{"config", "application-controller", "applicationset-controller"} {
		a.kubectl("apply", "--server-side", "--kustomize", filepath.Join(a.checkout, "manifests", "base", part))
	}
	s.add(project("metadata: {name: default}"))
	t.Cleanup(func() {
		a.kill()
		for _, moor := range append(s.ended, s.replicas...) {
			moor.Kill()
			if err := checkLog(moor.Log()); err != nil {
				t.Error(err)
			}
		}
		if t.Failed() {
			log, _ := os.ReadFile(filepath.Join(a.home, "log"))
			t.Logf("Argo CD's log:\n%s\nMoor's log:\n%s", lastLines(string(log), 30), lastLines(s.log(), 30))
		}
	})
	return s, a
}

func lastLines(text string, n int) string {
	lines := slices.Collect(strings.Lines(text))
	return strings.Join(lines[max(0, len(lines)-n):], "")
}

func (a *argoCD) kubectl(args ...string) string {
	a.s.Helper()
	output, err := a.s.cluster.RunKubectl(a.s.Context(), nil, append([]string{"--namespace", a.s.control}, args...)...)
	a.s.must(err)
	return output
}

func (a *argoCD) scale(replicas string) {
	a.s.Helper()
	a.kubectl(append([]string{"scale", "--replicas=" + replicas}, argoCDWorkloads...)...)
}

// start runs the controllers with empty caches.
func (a *argoCD) start() {
	a.s.Helper()
	a.scale("1")
	redis, repo := a.freePort(), a.freePort()
	cache, repos := "--redis=127.0.0.1:"+redis, "127.0.0.1:"+repo
	a.run(exec.Command("redis-server", "--bind", "127.0.0.1", "--port", redis, "--save", ""))
	a.component("argocd-repo-server", cache, "--address=127.0.0.1", "--port="+repo, "--metrics-address=127.0.0.1", "--metrics-port="+a.freePort(), "--parallelismlimit=4")
	a.s.eventually("Argo CD's repository server listens", func() bool {
		conn, err := net.Dial("tcp", repos)
		return err == nil && conn.Close() == nil
	})
	// This one has no flag for the address of its metrics, and serves them on all interfaces.
	a.component("argocd-application-controller", cache, "--repo-server="+repos, "--metrics-port="+a.freePort())
	a.component("argocd-applicationset-controller", "--argocd-repo-server="+repos, "--metrics-addr=0", "--probe-addr=0", "--webhook-addr=127.0.0.1:"+a.freePort())
}

func (a *argoCD) component(name string, flags ...string) {
	a.s.Helper()
	cmd := exec.Command(a.binary, append(flags, "--loglevel=warn")...)
	// The name picks the component, and is the field manager of some of its writes.
	cmd.Args[0] = name
	a.run(cmd)
}

func (a *argoCD) run(cmd *exec.Cmd) {
	a.s.Helper()
	log, err := os.OpenFile(filepath.Join(a.home, "log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	a.s.must(err)
	defer log.Close()
	cmd.Dir, cmd.Stdout, cmd.Stderr = a.home, log, log
	cmd.Env = []string{
		"PATH=" + strings.Join([]string{filepath.Dir(a.binary), filepath.Join(a.checkout, "hack"), os.Getenv("PATH")}, string(os.PathListSeparator)),
		"KUBECONFIG=" + filepath.Join(a.home, "kubeconfig"), "ARGOCD_FAKE_IN_CLUSTER=true", "ARGOCD_GPG_ENABLED=false", "ARGOCD_K8S_CLIENT_QPS=500",
	}
	for _, name := range []string{"HOME", "TMPDIR", "ARGOCD_PLUGINSOCKFILEPATH", "ARGOCD_TLS_DATA_PATH", "ARGOCD_SSH_DATA_PATH"} {
		cmd.Env = append(cmd.Env, name+"="+a.home)
	}
	started, err := process.Start(cmd)
	a.s.must(err)
	a.running = append(a.running, started)
}

// kill ends the processes, and leaves the workloads as they are.
func (a *argoCD) kill() {
	for _, p := range slices.Backward(a.running) {
		p.Kill()
	}
	a.running = nil
}

func (a *argoCD) freePort() string {
	a.s.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	a.s.must(err)
	defer listener.Close()
	_, port, err := net.SplitHostPort(listener.Addr().String())
	a.s.must(err)
	return port
}

package e2e

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"k8s.io/client-go/dynamic"

	"github.com/moorcd/moor/test/argocd"
	"github.com/moorcd/moor/test/sandbox"
)

// argoCD is a real Argo CD, run as local processes. Its stock workloads are in
// the cluster too, where they run no container, and are scaled along with it.
type argoCD struct {
	*argocd.Peer
	s *story
}

var argoCDWorkloads = []string{"statefulset/argocd-application-controller", "deployment/argocd-applicationset-controller"}

// beginWithArgoCD starts a story on a cluster of its own that has Argo CD's CRDs and settings, and nothing of Moor's.
func beginWithArgoCD(t *testing.T) (*story, *argoCD) {
	t.Helper()
	peer := findArgoCD(t)
	s := newStory(t)
	return s, s.installArgoCD(peer)
}

// findArgoCD skips the test unless it has been given one.
func findArgoCD(t *testing.T) *argocd.Peer {
	t.Helper()
	peer, err := argocd.Find(t.TempDir())
	if errors.Is(err, argocd.ErrNotGiven) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	return peer
}

// installArgoCD gives a story that has no cluster yet one for Argo CD.
func (s *story) installArgoCD(peer *argocd.Peer) *argoCD {
	s.Helper()
	t, a := s.T, &argoCD{peer, s}
	started, err := sandbox.Start(t.Context(), sandbox.Options{Audit: true})
	s.must(err)
	t.Cleanup(started.Stop)
	config := *started.Config
	config.UserAgent = "kubectl-edit"
	s.cluster, s.control = &cluster{Cluster: started}, argocd.Namespace
	s.cluster.client, err = dynamic.NewForConfig(&config)
	s.must(err)

	s.add(thing("v1", "Namespace", s.control))
	s.must(a.Install(t.Context(), started, "config", "application-controller", "applicationset-controller"))
	s.add(project("metadata: {name: default}"))
	t.Cleanup(func() {
		a.Kill()
		for _, moor := range append(s.ended, s.replicas...) {
			moor.Kill()
			if err := checkLog(moor.Log()); err != nil {
				t.Error(err)
			}
		}
		if t.Failed() {
			t.Logf("Argo CD's log:\n%s\nMoor's log:\n%s", lastLines(a.Log(), 30), lastLines(s.log(), 30))
		}
	})
	return a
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
	a.s.must(a.Start(a.s.Context()))
}

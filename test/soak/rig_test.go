package soak

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/moorcd/moor/test/gitserver"
	"github.com/moorcd/moor/test/sandbox"
	"github.com/moorcd/moor/test/sandbox/programs"
	"github.com/moorcd/moor/test/soak/judge"
)

// auditPolicy records each of Moor's writes with its outcome, but for those to its own records.
const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
omitManagedFields: true
rules:
  - level: None
    namespaces: [argocd]
    resources:
      - {resources: [events, configmaps, secrets]}
      - {group: coordination.k8s.io}
      - {group: moorcd.io, resources: [applicationstates, applicationstates/status]}
  - level: RequestResponse
    users: [` + sandbox.MoorUser + `]
    verbs: [create, update, patch, delete, deletecollection]
`

// rig is Moor with all that it talks to.
type rig struct {
	*testing.T
	// ctx ends with the soak's time.
	ctx       context.Context
	cluster   *sandbox.Cluster
	client    dynamic.Interface
	git       *gitserver.Server
	branches  map[string]*branch
	admission atomic.Int32
	moor      *sandbox.Moor
	// data is Moor's --data-dir, and metrics the URL of its metrics port.
	data, metrics string

	mu      sync.Mutex
	random  *rand.Rand
	history judge.History
	journal []string
	counts  map[string]int
}

// newRig starts everything, with a repository for each of the contents.
func newRig(ctx context.Context, t *testing.T, binary string, seed uint64, contents []content) *rig {
	r := &rig{
		T: t, ctx: ctx, branches: map[string]*branch{}, random: rand.New(rand.NewPCG(seed, 1)),
		history: judge.History{Heads: map[string][]judge.Head{}}, counts: map[string]int{},
	}
	var err error
	r.cluster, err = sandbox.Start(ctx, sandbox.Options{APIServerOnly: true, Busy: true, Audit: true, AuditPolicy: auditPolicy})
	r.must(err)
	t.Cleanup(r.cluster.Stop)
	r.must(r.cluster.InstallMoorBriefly(ctx, binary))
	r.client, err = dynamic.NewForConfig(r.cluster.Config)
	r.must(err)
	r.git, err = gitserver.Start(filepath.Join(r.cluster.Dir, "git"))
	r.must(err)
	t.Cleanup(func() { _ = r.git.Close() })

	resources := sharedResources
	for _, c := range contents {
		repo, err := r.git.Repo(c.team)
		r.must(err)
		r.branches[c.team] = &branch{repo: repo, commits: []commit{{}}}
		r.push(&push{content: c})
		resources += c.resources(repo.URL)
	}
	r.must(r.cluster.Apply(ctx, []byte(resources+r.startAdmission())))
	for _, resource := range []string{"configmaps", "secrets", "pods", "deployments"} {
		go r.play(resource)
	}

	r.mountData()
	address, err := sandbox.FreeAddress()
	r.must(err)
	r.metrics = "http://" + address
	r.moor, err = r.cluster.StartMoor(ctx, binary, "argocd", "--data-dir", r.data, "--metrics-listen", address, "--pprof")
	r.must(err)
	t.Cleanup(r.moor.Kill)
	return r
}

func canFill() bool { return os.Getenv(ownMounts) != "" }

// mountData makes the data folder, on a small disk if the process has its own mounts.
func (r *rig) mountData() {
	r.data = filepath.Join(r.cluster.Dir, "data")
	r.must(os.Mkdir(r.data, 0o700))
	if canFill() {
		r.must(programs.Run(r.ctx, exec.Command("mount", "-t", "tmpfs", "-o", fmt.Sprint("size=", diskSize), "soak", r.data)))
		r.Cleanup(func() { _ = exec.Command("umount", "--lazy", r.data).Run() })
	}
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) resource(name string) dynamic.NamespaceableResourceInterface {
	resource := schema.GroupVersionResource{Version: "v1", Resource: name}
	switch name {
	case "deployments":
		resource.Group = "apps"
	case "applications":
		resource.Group, resource.Version = "argoproj.io", "v1alpha1"
	}
	return r.client.Resource(resource)
}

func (r *rig) sleep(d time.Duration) {
	select {
	case <-time.After(d):
	case <-r.ctx.Done():
	}
}

// dice is for the chances that depend on timing anyway.
func (r *rig) dice(sides int) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.random.IntN(sides)
}

// note adds a line to the journal, with the time as the audit log has it.
func (r *rig) note(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.journal = append(r.journal, time.Now().UTC().Format("15:04:05.000 ")+fmt.Sprintf(format, args...))
}

// Package e2e drives a Moor binary as its users do: through Kubernetes, Git and HTTP.
//
// Each test is a story with its own namespace, repository and Application.
// Stories run side by side on one sandbox, most of them with one shared Moor.
package e2e

import (
	"context"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/dynamic"

	"github.com/moorcd/moor/test/gitserver"
	"github.com/moorcd/moor/test/sandbox"
	"github.com/moorcd/moor/test/sandbox/programs"
)

const sharedControlNamespace = "argocd"

var (
	// The default is below Moor's polling interval, so that a missed event fails a test.
	patience = flag.Duration("patience", 90*time.Second, "how long a story waits for any one thing")
	keepLog  = flag.String("moor-log", "", "copy the shared Moor's log to this `file`")
)

// shared is what TestMain starts for all stories.
var shared struct {
	binary  string
	cluster *cluster
	git     *gitserver.Server
	// replicas are those of the Moor that stories share.
	replicas []*sandbox.Moor
	stories  atomic.Int64
	sources  sync.Once
}

// cluster is a sandbox with Moor's CRDs.
type cluster struct {
	*sandbox.Cluster
	client dynamic.Interface
}

func TestMain(m *testing.M) {
	// Stories mostly wait. Four for each core keep it busy, and more only make each one slower. A flag on the command line still wins.
	_ = flag.Set("test.parallel", strconv.Itoa(min(max(8, 4*runtime.NumCPU()), 12)))
	flag.Parse()
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, "e2e:", err)
		os.Exit(1)
	}
}

func run(m *testing.M) (err error) {
	if testing.Short() || flag.Lookup("test.list").Value.String() != "" {
		m.Run()
		return nil
	}
	ctx := context.Background()
	if shared.binary, err = sandbox.MoorBinary(ctx); err != nil {
		return err
	}
	if shared.cluster, err = startCluster(ctx, sandbox.Options{Logs: true, Audit: true}); err != nil {
		return err
	}
	defer shared.cluster.Stop()
	if shared.git, err = gitserver.Start(filepath.Join(shared.cluster.Dir, "git")); err != nil {
		return err
	}
	defer shared.git.Close()
	defer func() {
		for _, moor := range shared.replicas {
			moor.Kill()
		}
	}()
	if err := startShared(ctx); err != nil {
		return err
	}
	m.Run()
	log := (&story{stage: &stage{replicas: shared.replicas}}).log()
	if *keepLog != "" {
		if err := os.WriteFile(*keepLog, []byte(log), 0o600); err != nil {
			return err
		}
	}
	return checkLog(log)
}

// checkLog finds the faults that Moor may have survived without any story noticing.
func checkLog(log string) error {
	for _, sign := range []string{"WARNING: DATA RACE", "panic: ", "Observed a panic", "fatal error: "} {
		if at := strings.Index(log, sign); at >= 0 {
			return fmt.Errorf("the log of moor run holds:\n%.6000s", log[at:])
		}
	}
	return nil
}

func startCluster(ctx context.Context, options sandbox.Options) (*cluster, error) {
	started, err := sandbox.Start(ctx, options)
	if err != nil {
		return nil, err
	}
	c := &cluster{Cluster: started}
	config := *started.Config
	config.UserAgent = "kubectl-edit"
	install := started.InstallMoorBriefly
	if shared.cluster == nil {
		// The stories of ApplicationSets are told on the shared one.
		install = started.InstallMoor
	}
	if c.client, err = dynamic.NewForConfig(&config); err == nil {
		err = install(ctx, shared.binary)
	}
	if err != nil {
		started.Stop()
		return nil, err
	}
	return c, nil
}

// dependOnMoor lists Moor's source folders. That is how go test learns that a
// cached result is void when they change, since no test imports them.
func dependOnMoor() {
	_, _ = os.Stat(shared.binary)
	if root, err := programs.Root(); err == nil {
		for _, dir := range []string{"api", "cmd", "deploy", "internal"} {
			_ = filepath.WalkDir(filepath.Join(root, dir), func(string, fs.DirEntry, error) error { return nil })
		}
	}
}

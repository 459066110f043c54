// Package benchmark measures the whole program on the sandbox. It has no tests, so it runs only with -bench.
package benchmark

import (
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"

	"github.com/moorcd/moor/test/gitserver"
	"github.com/moorcd/moor/test/sandbox"
)

const (
	apps = 1000
	// ballast is the size of the file of random bytes that lies beside each app.
	ballast = 1 << 20
	commits = 10
)

// rig is a control plane with a repository of apps, each of one ConfigMap.
type rig struct {
	*testing.B
	cluster *sandbox.Cluster
	client  kubernetes.Interface
	repo    *gitserver.Repo
	binary  string
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func configMapOf(app int, value string) gitserver.Files {
	return gitserver.Files{
		fmt.Sprintf("apps/%d/config.yaml", app): fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: app-%d}, data: {value: %q}}", app, value),
	}
}

// newRig returns an API server with Moor's CRDs.
func newRig(b *testing.B) *rig {
	r := newRigWith(b, sandbox.Options{APIServerOnly: true})
	r.must(r.cluster.InstallMoor(b.Context(), r.binary))
	return r
}

func newRigWith(b *testing.B, options sandbox.Options) *rig {
	r := &rig{B: b}
	var err error
	r.binary, err = sandbox.MoorBinary(b.Context())
	r.must(err)
	options.Busy = true
	r.cluster, err = sandbox.Start(b.Context(), options)
	r.must(err)
	b.Cleanup(r.cluster.Stop)
	r.client, err = kubernetes.NewForConfig(r.cluster.Config)
	r.must(err)
	server, err := gitserver.Start(filepath.Join(r.cluster.Dir, "git"))
	r.must(err)
	b.Cleanup(func() { _ = server.Close() })
	r.repo, err = server.Repo("large")
	r.must(err)
	return r
}

// fill commits the apps' folders and creates their Applications.
func (r *rig) fill() {
	// Random bytes neither shrink nor resemble each other, so these only save the server's time.
	for _, setting := range [][]string{{"core.compression", "0"}, {"pack.window", "0"}} {
		_, err := r.repo.Git("config", setting[0], setting[1])
		r.must(err)
	}
	random, documents := rand.NewChaCha8([32]byte{}), []string{"{apiVersion: v1, kind: Namespace, metadata: {name: argocd}}"}
	for first := 0; first < apps; first += 100 {
		files := gitserver.Files{}
		for app := first; app < first+100; app++ {
			data := make([]byte, ballast)
			_, _ = random.Read(data)
			for name, content := range configMapOf(app, "first") {
				files[name], files[filepath.Dir(name)+"/ballast.bin"] = content, string(data)
			}
			documents = append(documents, fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: app-%d, namespace: argocd}, spec: {
  project: default, source: {repoURL: %q, path: apps/%[1]d}, syncPolicy: {automated: {}}, destination: {name: in-cluster, namespace: default}}}`, app, r.repo.URL))
		}
		_, err := r.repo.Commit(files)
		r.must(err)
	}
	r.must(r.cluster.Apply(r.Context(), []byte("---\n"+strings.Join(documents, "\n---\n"))))
}

func (r *rig) until(interval time.Duration, done func(context.Context) (bool, error)) {
	r.Helper()
	r.must(wait.PollUntilContextTimeout(r.Context(), interval, time.Hour, true, done))
}

func (r *rig) untilAllAt(sha string) {
	r.until(time.Second, func(ctx context.Context) (bool, error) {
		out, err := r.cluster.RunKubectl(ctx, nil, "get", "applications", "-n", "argocd", "-o", "jsonpath={.items[*].status.sync['status', 'revision']}")
		return strings.Count(out, "Synced") == apps && strings.Count(out, sha) == apps, err
	})
}

// deliver commits one app's file, and returns the time from the webhook to the changed object.
func (r *rig) deliver(moor *sandbox.Moor, app int) time.Duration {
	sha, announce := r.push(configMapOf(app, "second"))
	start := time.Now()
	announce(moor.URL)
	r.until(5*time.Millisecond, func(ctx context.Context) (bool, error) {
		object, err := r.client.CoreV1().ConfigMaps("default").Get(ctx, fmt.Sprint("app-", app), metav1.GetOptions{})
		return err == nil && object.Data["value"] == "second", err
	})
	took := time.Since(start)
	r.untilAllAt(sha)
	return took
}

func (r *rig) sizeOf(dir string) (bytes float64) {
	r.must(filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil && !entry.IsDir() {
			bytes += float64(info.Size())
		}
		return err
	}))
	return bytes
}

// peakMiB returns the most memory that a process has had, or 0 where there is no /proc.
func peakMiB(pid int) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	number, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
	kibibytes, _ := strconv.ParseFloat(number, 64)
	return kibibytes / 1024
}

func BenchmarkLargeRepository(b *testing.B) {
	r := newRig(b)
	r.fill()
	head, err := r.repo.Git("rev-parse", "main")
	r.must(err)
	moor, err := r.cluster.StartMoor(b.Context(), r.binary, "argocd")
	r.must(err)
	b.Cleanup(moor.Kill)
	r.untilAllAt(head)
	var times []time.Duration
	for i := range commits {
		times = append(times, r.deliver(moor, i*apps/commits))
	}
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(r.sizeOf(filepath.Join(filepath.Dir(moor.LogFile), "data"))/r.sizeOf(r.repo.Dir), "disk/pack")
	b.ReportMetric(peakMiB(moor.PID()), "peak-MiB")
	b.ReportMetric(times[commits/2].Seconds(), "median-s")
	b.ReportMetric(times[commits-1].Seconds(), "worst-s")
}

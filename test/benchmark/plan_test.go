package benchmark

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/moorcd/moor/internal/plan/report"
)

// deploy has a controller sync some apps and then stop. It returns a clone of their repository.
func (r *rig) deploy(count int) (clone string) {
	_, err := r.cluster.RunKubectl(r.Context(), nil, "create", "namespace", "argocd")
	r.must(err)
	r.createMonorepo(count, "", "")
	moor, err := r.cluster.StartMoor(r.Context(), r.binary, "argocd")
	r.must(err)
	defer moor.Kill()
	r.until(2*time.Second, func(ctx context.Context) (bool, error) {
		out, err := r.cluster.RunKubectl(ctx, nil, "get", "applications", "-n", "argocd", "--no-headers")
		return strings.Count(out, " Synced") == count, err
	})
	clone = r.TempDir()
	r.must(exec.Command("git", "clone", "--quiet", r.repo.URL, clone).Run())
	return clone
}

// timePlans edits one app after another in the clone, and reports how long the plan of each takes.
func (r *rig) timePlans(clone string, edited []int, arguments func(app int) []string) {
	write := func(app int, value string) {
		for name, content := range filesOf(app, app+1, value) {
			r.must(os.WriteFile(filepath.Join(clone, name), []byte(content), 0o600))
		}
	}
	var times []time.Duration
	for _, app := range edited {
		write(app, "second")
		cmd := exec.Command(r.binary, append([]string{"plan", "--kubeconfig", r.cluster.Kubeconfig, "-o", "json"}, arguments(app)...)...)
		cmd.Dir, cmd.Stderr = clone, os.Stderr
		start := time.Now()
		output, _ := cmd.Output()
		times = append(times, time.Since(start))
		document, err := report.Parse(output)
		r.must(err)
		if len(document.Apps) != 1 || document.Counts() != (report.Counts{Update: 1, Unchanged: len(webService) - 1}) {
			r.Fatalf("the plan is:\n%.3000s", output)
		}
		write(app, "first")
	}
	slices.Sort(times)
	r.ReportMetric(0, "ns/op")
	r.ReportMetric(times[len(times)/2].Seconds(), "median-s")
	r.ReportMetric(times[len(times)-1].Seconds(), "worst-s")
}

func BenchmarkPlanBase(b *testing.B) {
	r := newRig(b)
	r.timePlans(r.deploy(apps), []int{0, 100, 200, 300, 400, 500, 600, 700, 800}, func(int) []string { return []string{"--base", "origin/main"} })
}

func BenchmarkPlanSmallApp(b *testing.B) {
	r := newRig(b)
	r.timePlans(r.deploy(3), []int{0, 1, 2, 0, 1, 2, 0, 1, 2}, func(app int) []string { return []string{fmt.Sprint("app-", app)} })
}

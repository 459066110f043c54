package benchmark

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/moorcd/moor/internal/plan/report"
	"github.com/moorcd/moor/test/gitserver"
)

const namespaces = 20

// workload is the objects of an app, by kind, with its name and the value in its ConfigMap left open.
var workload = map[string]string{
	"config":  `{apiVersion: v1, kind: ConfigMap, metadata: {name: "NAME"}, data: {value: "VALUE", padding: ` + strings.Repeat("x", 500) + `}}`,
	"account": `{apiVersion: v1, kind: ServiceAccount, metadata: {name: "NAME"}}`,
	"service": `{apiVersion: v1, kind: Service, metadata: {name: "NAME"}, spec: {clusterIP: None, selector: {app: "NAME"}, ports: [{name: http, port: 80}]}}`,
	"deployment": `{apiVersion: apps/v1, kind: Deployment, metadata: {name: "NAME"}, spec: {replicas: 0, selector: {matchLabels: {app: "NAME"}},
  template: {metadata: {labels: {app: "NAME"}}, spec: {containers: [{name: main, image: "web:1", ports: [{containerPort: 80}],
  envFrom: [{configMapRef: {name: "NAME"}}], resources: {requests: {cpu: 100m, memory: 64Mi}}, readinessProbe: {httpGet: {path: /, port: 80}}}]}}}}`,
}

// folderOf returns an app's files. Plain manifests, Kustomize and Helm take turns.
func folderOf(app int, value string) gitserver.Files {
	name, files := fmt.Sprint("app-", app), gitserver.Files{}
	dir, fill := "apps/"+name+"/", strings.NewReplacer("NAME", name, "VALUE", value)
	switch app % 3 {
	case 1:
		files[dir+"kustomization.yaml"] = "resources: [config.yaml, account.yaml, service.yaml, deployment.yaml]\nlabels: [{pairs: {team: t}}]\n"
	case 2:
		files[dir+"Chart.yaml"], files[dir+"values.yaml"] = "{apiVersion: v2, name: "+name+", version: 0.1.0}", "value: "+value
		dir, fill = dir+"templates/", strings.NewReplacer("NAME", "{{ .Release.Name }}", "VALUE", "{{ .Values.value }}")
	}
	for kind, text := range workload {
		files[dir+kind+".yaml"] = fill.Replace(text)
	}
	return files
}

// deploy has a controller sync some apps and then stop. It returns a clone of their repository.
func (r *rig) deploy(count int) (clone string) {
	files, documents := gitserver.Files{}, []string{"{apiVersion: v1, kind: Namespace, metadata: {name: argocd}}"}
	for n := range namespaces {
		documents = append(documents, fmt.Sprintf("{apiVersion: v1, kind: Namespace, metadata: {name: ns-%d}}", n))
	}
	for app := range count {
		maps.Copy(files, folderOf(app, "first"))
		documents = append(documents, fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: app-%d, namespace: argocd}, spec: {
  project: default, source: {repoURL: %q, path: apps/app-%[1]d, targetRevision: main}, syncPolicy: {automated: {prune: true}},
  destination: {name: in-cluster, namespace: ns-%[3]d}}}`, app, r.repo.URL, app%namespaces))
	}
	_, err := r.repo.Commit(files)
	r.must(err)
	r.must(r.cluster.Apply(r.Context(), []byte("---\n"+strings.Join(documents, "\n---\n"))))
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
		for name, content := range folderOf(app, value) {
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
		if len(document.Apps) != 1 || document.Counts() != (report.Counts{Update: 1, Unchanged: len(workload) - 1}) {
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

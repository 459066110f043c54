package benchmark

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/test/gitserver"
)

const (
	// namespaces is how many the apps of a monorepo are spread over.
	namespaces = 20
	appsPath   = "/apis/argoproj.io/v1alpha1/namespaces/argocd/applications"
)

func namespaceOf(app int) string { return fmt.Sprint("team-", app%namespaces) }

// webService is the objects of a small service, with no replicas, since pods would only measure the scheduler.
var webService = map[string]string{
	"account.yaml": "{apiVersion: v1, kind: ServiceAccount, metadata: {name: 'NAME'}}",
	"config.yaml":  "{apiVersion: v1, kind: ConfigMap, metadata: {name: 'NAME'}, data: {value: 'VALUE', rest: " + strings.Repeat("setting-", 60) + "}}",
	"service.yaml": "{apiVersion: v1, kind: Service, metadata: {name: 'NAME'}, spec: {selector: {app: 'NAME'}, ports: [{name: web, port: 80}]}}",
	"server.yaml": `{apiVersion: apps/v1, kind: Deployment, metadata: {name: 'NAME'}, spec: {replicas: 0, selector: {matchLabels: {app: 'NAME'}},
  template: {metadata: {labels: {app: 'NAME'}}, spec: {serviceAccountName: 'NAME', containers: [{name: web, image: 'registry.example.com/web:1.0.0',
    ports: [{containerPort: 80}], envFrom: [{configMapRef: {name: 'NAME'}}], resources: {requests: {cpu: 50m, memory: 32Mi}},
    readinessProbe: {httpGet: {path: /ready, port: 80}}}]}}}}`,
}

// filesOf returns the folders of some apps. They are plain directories, kustomizations and charts in turn.
func filesOf(from, to int, value string) gitserver.Files {
	files := gitserver.Files{}
	for app := from; app < to; app++ {
		dir, name, shown := fmt.Sprintf("apps/%d/", app), fmt.Sprint("app-", app), value
		switch app % 3 {
		case 1:
			files[dir+"kustomization.yaml"] = fmt.Sprintf("{resources: [%s], labels: [{pairs: {tier: web}}]}", strings.Join(slices.Sorted(maps.Keys(webService)), ", "))
		case 2:
			files[dir+"Chart.yaml"], files[dir+"values.yaml"] = "{apiVersion: v2, name: web, version: 1.0.0}", "value: "+value
			dir, name, shown = dir+"templates/", "{{ .Release.Name }}", "{{ .Values.value }}"
		}
		for file, text := range webService {
			files[dir+file] = "---\n" + strings.NewReplacer("NAME", name, "VALUE", shown).Replace(text)
		}
	}
	return files
}

// createMonorepo commits some apps and creates their Applications, with more fields in their metadata and sync policy.
func (r *rig) createMonorepo(apps int, metadata, policy string) {
	r.createAll(namespaces, func(n int) (string, string) { return "/api/v1/namespaces", "metadata: {name: " + namespaceOf(n) + "}" })
	_, err := r.repo.Commit(filesOf(0, apps, "first"))
	r.must(err)
	r.createAll(apps, func(n int) (string, string) {
		return appsPath, fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: app-%d, %s}, spec: {project: default,
  source: {repoURL: %q, path: apps/%[1]d, targetRevision: main}, destination: {server: 'https://kubernetes.default.svc', namespace: %[4]s},
  syncPolicy: {automated: {prune: true, selfHeal: true}, %s}}}`, n, metadata, r.repo.URL, namespaceOf(n), policy)
	})
}

// createAll posts many objects, each given as its path and its YAML.
func (r *rig) createAll(count int, object func(n int) (path, text string)) {
	group, ctx := errgroup.WithContext(r.Context())
	group.SetLimit(8)
	for n := range count {
		group.Go(func() error {
			path, text := object(n)
			body, err := yaml.YAMLToJSON([]byte(text))
			if err != nil {
				return err
			}
			return r.client.CoreV1().RESTClient().Post().AbsPath(path).SetHeader("Content-Type", "application/json").Body(body).Do(ctx).Error()
		})
	}
	r.must(group.Wait())
}

// board follows the columns that kubectl would show for each app. Lists of thousands would load the API server too much.
type board struct {
	*rig
	mu   sync.Mutex
	rows map[string]string
}

func (r *rig) newBoard() *board {
	b := &board{rig: r, rows: map[string]string{}}
	go func() {
		for ctx := r.Context(); ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
			b.follow(ctx)
		}
	}()
	return b
}

func (b *board) follow(ctx context.Context) {
	stream, err := b.client.CoreV1().RESTClient().Get().AbsPath(appsPath).Param("watch", "true").Param("includeObject", "None").
		SetHeader("Accept", "application/json;as=Table;v=v1;g=meta.k8s.io").Stream(ctx)
	if err != nil {
		return
	}
	defer stream.Close()
	for decoder := json.NewDecoder(stream); ; {
		var event struct {
			Object struct{ Rows []struct{ Cells []any } }
		}
		if decoder.Decode(&event) != nil {
			return
		}
		b.mu.Lock()
		for _, row := range event.Object.Rows {
			b.rows[fmt.Sprint(row.Cells[0])] = fmt.Sprintln(row.Cells[1:]...)
		}
		b.mu.Unlock()
	}
}

// await returns when some apps are Synced and Healthy at a commit.
func (b *board) await(from, to int, sha string) {
	b.until(50*time.Millisecond, func(context.Context) (bool, error) {
		b.mu.Lock()
		defer b.mu.Unlock()
		for ; from < to; from++ {
			if !strings.HasPrefix(b.rows[fmt.Sprint("app-", from)], "Synced Healthy "+sha) {
				return false, nil
			}
		}
		return true, nil
	})
}

// push commits files, and returns the commit and the function that sends GitHub's webhook for it.
func (r *rig) push(files gitserver.Files) (sha string, announce func(server string)) {
	before, err := r.repo.Git("rev-parse", "main")
	r.must(err)
	sha, err = r.repo.Commit(files)
	r.must(err)
	changed, err := r.repo.Git("diff", "--name-only", before, sha)
	r.must(err)
	body, err := json.Marshal(map[string]any{
		"ref": "refs/heads/main", "before": before, "after": sha, "commits": []any{map[string]any{"modified": strings.Fields(changed)}},
		"repository": map[string]string{"html_url": strings.TrimSuffix(r.repo.URL, ".git"), "default_branch": "main"},
	})
	r.must(err)
	return sha, func(server string) {
		request, err := http.NewRequestWithContext(r.Context(), http.MethodPost, server+"/api/webhook", strings.NewReader(string(body)))
		r.must(err)
		request.Header.Set("X-GitHub-Event", "push")
		request.Header.Set("Content-Type", "application/json")
		response, err := http.DefaultClient.Do(request)
		r.must(err)
		r.must(response.Body.Close())
	}
}

// counted adds up the series of a metric that hold one word of each list.
func counted(metrics, name string, lists ...string) (total float64) {
	for line := range strings.Lines(metrics) {
		lacks := func(list string) bool {
			return !slices.ContainsFunc(strings.Fields(list), func(word string) bool { return strings.Contains(line, word) })
		}
		if strings.HasPrefix(line, name+"{") && !slices.ContainsFunc(lists, lacks) {
			total += number(strings.TrimSpace(line[strings.LastIndexByte(line, ' '):]))
		}
	}
	return total
}

// The labels of requests that change something, and of those about the kinds that the apps have.
const (
	writes  = `verb="APPLY" verb="PATCH" verb="PUT" verb="POST" verb="DELETE"`
	managed = `resource="configmaps" resource="services" resource="serviceaccounts" resource="deployments"`
)

// requests returns a function that counts the API server's answers since now.
func (r *rig) requests(lists ...string) func() float64 {
	count := func() float64 {
		text, err := r.client.CoreV1().RESTClient().Get().AbsPath("/metrics").DoRaw(r.Context())
		r.must(err)
		return counted(string(text), "apiserver_request_total", lists...)
	}
	before := count()
	return func() float64 { return count() - before }
}

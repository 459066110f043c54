package render

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/moorcd/moor/internal/source"
	"github.com/moorcd/moor/internal/source/git"
	"github.com/moorcd/moor/test/gitserver"
)

// repository is a real Git repository and the store that reads it.
type repository struct {
	repo    *gitserver.Repo
	stores  *git.Stores
	current files
}

func newRepository(t testing.TB) *repository {
	server, err := gitserver.Start(t.TempDir())
	must(t, err)
	t.Cleanup(func() { must(t, server.Close()) })
	repo, err := server.Repo("apps")
	must(t, err)
	stores := &git.Stores{Dir: t.TempDir()}
	t.Cleanup(func() { must(t, stores.Close()) })
	return &repository{repo: repo, stores: stores, current: files{}}
}

func (r *repository) commit(t testing.TB, change files) Content {
	asGit := gitserver.Files{}
	for name, content := range change {
		asGit[name], r.current[name] = content, content
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			asGit[name] = gitserver.Symlink(target)
		} else if content == gitserver.Delete {
			delete(r.current, name)
		}
	}
	sha, err := r.repo.Commit(asGit)
	must(t, err)
	commit, err := r.stores.Resolve(t.Context(), git.Request{URL: r.repo.URL, Revision: "main", NotBefore: time.Now()})
	must(t, err)
	if commit.SHA != sha {
		t.Fatalf("resolved %s, want %s", commit.SHA, sha)
	}
	return Content{Tree: commit.Tree, Revision: sha}
}

// variants has what each file of the monorepo may hold. It starts with the first; # stands for a number.
func variants() map[string][]string {
	const jsonnet = "{apiVersion: 'v1', kind: 'ConfigMap', metadata: {name: 'j'}, data: {v: '#' + import 'lib.libsonnet'}}"
	const none = gitserver.Delete
	object := config("o", "v#")
	return map[string][]string{
		"README.md":                     {"#"},
		"far/kustomization.yaml":        {"resources: ['https://git.example/mono//overlay?ref=main']", "resources: ['https://git.example/mono/x/raw/shared/a.yaml', 'git@git.example:mono//plain']"},
		"inflated/kustomization.yaml":   {"helmCharts: [{name: db, repo: 'https://charts.example', version: 1.x, valuesInline: {v: v#}}]", "helmGlobals: {chartHome: ..}\nhelmCharts: [{name: chart}]"},
		"umbrella/Chart.yaml":           {chartFile("u") + "dependencies: [{name: db, version: 1.x, repository: 'https://charts.example'}]"},
		"umbrella/templates/a.yaml":     {config("u", `'# {{ .Values.v }} {{ (lookup "v1" "ConfigMap" "prod" "c").data }}'`), config("u", "'# {{ .Values.v }}'")},
		"cluster/object.json":           {`{"data": {"v": "#"}}`, none},
		"cluster/values.yaml":           {"v: c#", none},
		"cluster/key":                   {"right #", "right #", "wrong #"},
		"sealed/a.yaml":                 {sealed(config("s", "«value»")), object},
		"patches/p.yaml":                {"- {op: add, path: /data/p, value: p#}"},
		"plain/a.yaml":                  {object, object, "-> ../shared/b.yaml", config("o", "[#")},
		"plain/README.md":               {"#"},
		"plain/sub/b.yaml":              {"-> ../../shared/a.yaml", "-> ../../shared/b.yaml", "-> ../../../outside", object},
		"plain/kustomization.yaml":      {none, none, "resources: [a.yaml]"},
		"plain/.argocd-source.yaml":     {none, none, "directory: {include: 'sub/*', recurse: true}"},
		"shared/a.yaml":                 {config("s", "v#"), "-> b.yaml"},
		"shared/b.yaml":                 {none, config("t", "v#")},
		"shared/kustomization.yaml":     {"resources: [a.yaml]", "resources: [a.yaml]\nnamePrefix: p#-"},
		"overlay/kustomization.yaml":    {"resources: [../shared]\nconfigMapGenerator: [{name: g, files: [f.txt]}]", "resources: [../shared, o.yaml]"},
		"overlay/f.txt":                 {"#"},
		"overlay/o.yaml":                {object},
		"chart/Chart.yaml":              {chartFile("web"), chartFile("web") + "dependencies: [{name: db, version: 1.x, repository: 'file://../db'}]"},
		"chart/values.yaml":             {"v: v#"},
		"chart/templates/a.yaml":        {config("h", `'# {{ .Values.v }} {{ .Files.Get "f.txt" }}'`)},
		"chart/templates/b.yaml":        {none, object, "-> ../../shared/a.yaml"},
		"chart/f.txt":                   {"#"},
		"chart/.helmignore":             {none, "f.txt", "b.yaml"},
		"db/Chart.yaml":                 {chartFile("db")},
		"db/templates/a.yaml":           {config("db", "v#")},
		"env/a.yaml":                    {none, "v: a#"},
		"env/deep/b.yaml":               {none, "v: b#"},
		"jsonnet/main.jsonnet":          {jsonnet},
		"jsonnet/lib.libsonnet":         {none, "'near#'"},
		"libs/lib.libsonnet":            {"'far#'"},
		"current":                       {"-> plain", "-> overlay", "-> chart", "-> plain/sub", "-> gone"},
		"stray":                         {"-> ../outside"},
		"alone/a.yaml":                  {object},
		"alone/templates/unrelated.txt": {"#"},
	}
}

// monorepoApp is an app with the top-level names outside of which it cannot read.
type monorepoApp struct{ spec, reach string }

func monorepoApps() []monorepoApp {
	return []monorepoApp{
		{"path: plain", "plain shared"},
		{"{path: plain, directory: {recurse: true}}", "plain shared"},
		{"path: overlay", "overlay shared"},
		{"path: chart", "chart db shared"},
		{"{path: chart, helm: {valueFiles: ['$v/env/**/*.yaml'], ignoreMissingValueFiles: true}}", "chart db shared env"},
		{"{path: jsonnet, directory: {jsonnet: {libs: [libs]}}}", "jsonnet libs"},
		{"path: current", "current plain overlay chart db shared gone"},
		{"path: alone", "alone"},
		{"path: far", "far overlay shared plain"},
		{"path: inflated", "inflated db chart shared"},
		{"path: umbrella", "umbrella db cluster"},
		{"{path: umbrella, helm: {valueFiles: ['https://git.example/mono/x/raw/env/a.yaml']}}", "umbrella db cluster env"},
		{"path: sealed", "sealed cluster"},
		{"{path: db, kustomize: {patches: [{path: $v/patches/p.yaml, target: {name: db}}]}}", "db patches"},
	}
}

// mirror serves the monorepo as a remote base and as raw files, and its folder db as a chart.
type mirror struct {
	content Content
	db      source.Tree
}

func (m mirror) Chart(context.Context, string, string, string) (Content, error) {
	return Content{Tree: m.db}, nil
}

func (m mirror) Git(context.Context, string, string) (Content, error) { return m.content, nil }

func (m mirror) File(_ context.Context, url string) ([]byte, error) {
	_, name, _ := strings.Cut(url, "/raw/")
	return m.content.Tree.ReadFile(name)
}

// outsideInputs returns an Input's parts beyond its commit. They follow the monorepo's files, so that they change too.
func outsideInputs(t *testing.T, content Content, current files) func(*Input) {
	db := files{}
	for name, text := range current {
		if below, isChart := strings.CutPrefix(name, "db/"); isChart {
			db[below] = text
		}
	}
	remote := mirror{content, db.tree(t)}
	return func(in *Input) {
		in.Remote, in.ValuesFileSchemes, in.KustomizeBuildOptions, in.PostRender = remote, []string{"https"}, "--enable-helm", true
		in.Lookup = answering(map[string]string{"ConfigMap prod/c": current["cluster/object.json"]})
		if values, has := current["cluster/values.yaml"]; has && in.Source.Path == "umbrella" {
			in.Values = [][]byte{[]byte(values)}
		}
		if key, has := current["cluster/key"]; has {
			in.KeysID, in.Decrypt = key, unseal
			if strings.HasPrefix(key, "wrong") {
				in.Decrypt = func(context.Context, string, []byte) ([]byte, error) { return nil, errors.New("wrong key") }
			}
		}
	}
}

// randomChange adds, edits, deletes or renames a few files, or puts back what is missing.
func randomChange(random *rand.Rand, current files, step int) files {
	all, change := variants(), files{}
	names := slices.Sorted(maps.Keys(all))
	number := func(text string) string { return strings.ReplaceAll(text, "#", fmt.Sprint(step)) }
	for range 1 + random.IntN(4) {
		name := names[random.IntN(len(names))]
		content, exists := current[name]
		switch dice := random.IntN(10); {
		case dice == 0 && exists:
			change[name] = gitserver.Delete
		case dice == 1 && exists:
			change[name], change[name+".yml"] = gitserver.Delete, content
		default:
			change[name] = number(all[name][random.IntN(len(all[name]))])
		}
	}
	for _, name := range names {
		if _, exists := current[name]; !exists && (step == 0 || random.IntN(4) == 0) {
			change[name], change[name+".yml"] = number(all[name][0]), gitserver.Delete
		}
	}
	maps.DeleteFunc(change, func(name, content string) bool {
		_, exists := current[name]
		return content == gitserver.Delete && !exists
	})
	change["README.md"] = fmt.Sprint(step)
	return change
}

func TestCachedRendersEqualFreshOnesOverRandomCommits(t *testing.T) {
	const commits = 80
	random, repo, r := rand.New(rand.NewPCG(2, 7)), newRepository(t), newRenderer(t)
	apps := monorepoApps()
	last := make([]*Result, len(apps))
	seen := map[string]int{}
	for step := range commits {
		change := randomChange(random, repo.current, step)
		content := repo.commit(t, change)
		supply := outsideInputs(t, content, repo.current)
		for i, app := range apps {
			in := input(t, content.Tree, app.spec)
			in.Content, in.Refs, in.Slot = content, map[string]Content{"v": content}, fmt.Sprint(i)
			supply(&in)
			before := r.Stats().Hits
			cached, cachedErr := r.Render(t.Context(), in)
			hit := r.Stats().Hits > before
			in.Slot = ""
			fresh, freshErr := r.Render(t.Context(), in)
			if diff := cmp.Diff(fresh, cached) + cmp.Diff(fmt.Sprint(freshErr), fmt.Sprint(cachedErr)); diff != "" {
				t.Fatalf("commit %d, app %s, after %q (-fresh +cached):\n%s", step, app.spec, change, diff)
			}
			touched := slices.ContainsFunc(slices.Collect(maps.Keys(change)), func(name string) bool {
				top, _, _ := strings.Cut(name, "/")
				return slices.Contains(strings.Fields(app.reach), top)
			})
			if !touched && !isOutsideError(cachedErr) && (!hit || cached != last[i]) {
				t.Errorf("commit %d rendered app %s again, after %q", step, app.spec, change)
			}
			if last[i] = cached; cachedErr == nil {
				seen[app.spec]++
			}
			outcome := "error"
			if cachedErr == nil {
				outcome = string(cached.Tool)
			}
			seen[fmt.Sprintf("%s touched=%t hit=%t", outcome, touched, hit)]++
		}
	}
	t.Log(seen)
	for _, app := range apps {
		if seen[app.spec] == 0 {
			t.Errorf("app %s never rendered", app.spec)
		}
	}
	for _, outcome := range []string{"Directory", "Helm", "Kustomize", "error"} {
		for _, how := range []string{"touched=false hit=true", "touched=true hit=true", "touched=true hit=false"} {
			if seen[outcome+" "+how] == 0 {
				t.Errorf("the commits never led to %s %s", outcome, how)
			}
		}
	}
}

// BenchmarkSmallApp renders an app of four objects from a commit. It counts wall time, the child's included.
func BenchmarkSmallApp(b *testing.B) {
	objects := func(dir, name string) files {
		return files{
			dir + "/config.yaml": config(name, strings.Repeat("x", 500)), dir + "/deployment.yaml": deployment,
			dir + "/account.yaml": "{apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}",
			dir + "/service.yaml": "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{name: http, port: 80}]}}",
		}
	}
	content := newRepository(b).commit(b, objects("apps/directory", "web").
		with(objects("apps/helm/templates", "{{ .Release.Name }}")).with(files{"apps/helm/Chart.yaml": chartFile("web"), "apps/helm/values.yaml": "v: 1"}).
		with(objects("apps/kustomize", "web")).with(objects("apps/typescript/objects", "web")).
		with(files{"apps/typescript/moor.ts": `import * as m from "moor"; export default () => m.readDir("objects").map((f) => m.readObjects("objects/" + f));`}).
		with(files{"apps/kustomize/kustomization.yaml": "resources: [config.yaml, deployment.yaml, account.yaml, service.yaml]\nlabels: [{pairs: {team: t}}]"}))
	for _, name := range []string{"directory", "helm", "kustomize", "typescript", "cached"} {
		b.Run(name, func(b *testing.B) {
			r, in := newRenderer(b), input(b, content.Tree, "path: apps/"+strings.Replace(name, "cached", "helm", 1))
			in.Fresh = name != "cached"
			mustRender(b, r, in)
			for b.Loop() {
				mustRender(b, r, in)
			}
		})
	}
}

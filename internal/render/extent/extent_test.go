package extent

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/api/argo"
)

type tree struct{ fstest.MapFS }

func (tree) ID(string) (string, error) { return "", nil }

// of takes a content that starts with "->" for a link.
func of(t *testing.T, sources string, files map[string]string) *Extent {
	t.Helper()
	content := fstest.MapFS{"app/a.yaml": {}, "other/b.yaml": {}}
	for name, text := range files {
		content[name] = &fstest.MapFile{Data: []byte(text)}
		if target, isLink := strings.CutPrefix(text, "->"); isLink {
			content[name] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
	}
	var list argo.ApplicationSources
	if err := yaml.UnmarshalStrict([]byte("["+sources+"]"), &list); err != nil {
		t.Fatal(err)
	}
	return Repository{Tree: tree{content}, Name: "mono", Is: func(s argo.ApplicationSource) bool { return s.RepoURL == "" }}.Of(list)
}

func TestReached(t *testing.T) {
	const anything, app, kustomization = "other/b.yaml", "{path: app}", "app/kustomization.yaml"
	type files = map[string]string
	for name, c := range map[string]struct {
		sources string
		files   files
		// reaches are the paths whose change counts. That of "other/b.yaml" does not, unless it is listed.
		reaches string
	}{
		"a folder":            {app, nil, "app app/a.yaml app/new/b.yaml .gitmodules"},
		"a missing folder":    {"{path: ./new/app/}", nil, "new new/app/a.yaml"},
		"the root":            {"{path: .}", nil, anything},
		"another repository":  {"{repoURL: x, path: other}", nil, ""},
		"a link":              {app, files{"app/l.yaml": "->../lib/1", "lib/1": "->2", "lib/2": ""}, "lib/1 lib/2"},
		"a link to a folder":  {app, files{"app/l": "->../lib", "lib/1": ""}, anything},
		"a path below a link": {"{path: l/app}", files{"l": "->."}, anything},
		"bases of bases":      {app, files{kustomization: "resources: [../base]", "base/Kustomization": "components: [../c, ../app]"}, "base/x c/y"},
		"a generator's file":  {app, files{kustomization: "configMapGenerator: [{name: a, files: [k=../conf/a]}]"}, "conf/a"},
		"a JSON patch":        {app, files{kustomization: "patches: [{patch: \"- op: remove\\n  path: /\"}]"}, "app/a.yaml"},
		"a transformer":       {app, files{kustomization: "transformers: [t.yaml]"}, anything},
		"a remote base":       {app, files{kustomization: "resources: ['https://example.com/lib//x']"}, "app/a.yaml"},
		"itself as a remote":  {app, files{kustomization: "resources: ['git@example.com:org/Mono//x']"}, anything},
		"a broken file":       {app, files{kustomization: "resources: ["}, anything},
		"a component":         {"{path: app, kustomize: {components: [../c]}}", nil, "c/kustomization.yaml"},
		"local charts": {app, files{"app/Chart.yaml": "dependencies: [{repository: 'file://../lib'}]", "lib/requirements.yaml": "dependencies: [{repository: 'file://../deep'}]"},
			"lib/values.yaml deep/values.yaml"},
		"value files":          {"{path: app, helm: {valueFiles: [../v/a.yaml, /top.yaml, 'secrets://../s.yaml', '../g/*.yaml'], fileParameters: [{path: ../f}]}}", nil, "v/a.yaml top.yaml s.yaml g/x.yaml f"},
		"values from a ref":    {"{repoURL: x, chart: c, helm: {valueFiles: [$v/env/a.yaml, ../other/b.yaml]}}, {ref: v}", nil, "env/a.yaml"},
		"a variable in a path": {"{path: app, helm: {valueFiles: [../$ARGOCD_APP_NAME.yaml]}}", nil, anything},
		"the commit's name":    {"{path: app, helm: {parameters: [{name: a, value: $ARGOCD_APP_REVISION}]}}", nil, anything},
		"an image override":    {app, files{"app/.argocd-source-a.yaml": "kustomize: {images: ['a:2']}"}, "app/a.yaml"},
		"another override":     {app, files{"app/.argocd-source.yaml": "helm: {valueFiles: [../v.yaml]}"}, anything},
		"Jsonnet":              {app, files{"app/main.jsonnet": ""}, anything},
		"TypeScript":           {app, files{"app/moor.ts": ""}, anything},
		"a plugin":             {"{path: app, plugin: {}}", nil, anything},
	} {
		t.Run(name, func(t *testing.T) {
			e := of(t, c.sources, c.files)
			for changed := range strings.FieldsSeq(c.reaches) {
				if !e.Reached([]string{changed}) {
					t.Errorf("%s does not reach %q", changed, e.Paths)
				}
			}
			if e.Reached(nil) || c.reaches != anything && e.Reached([]string{anything, "apple"}) {
				t.Errorf("it is too wide: %q, unbounded: %t", e.Paths, e.Unbounded)
			}
		})
	}
}

func TestMayHold(t *testing.T) {
	for content, want := range map[string]bool{"resources: [a.yaml]": false, "resources: [../lib]": true, "resources: ['https://example.com/x']": true} {
		if got := of(t, "{path: app}", map[string]string{"app/kustomization.yaml": content, "lib/a.yaml": "needle"}).MayHold("needle"); got != want {
			t.Errorf("%s: got %t", content, got)
		}
	}
}

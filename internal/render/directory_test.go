package render

import (
	"errors"
	"fmt"
	"testing"
)

func TestDirectory(t *testing.T) {
	nested := files{"app/a.yaml": config("a", "x"), "app/sub/b.yml": config("b", "x"), "app/sub/deep/c.yaml": config("c", "x")}
	runExamples(t, map[string]example{
		"files in order, with their lines": {
			files: files{
				"app/b.yaml":    "# two\n" + config("b", "x") + "---\n---\n" + config("c", "x"),
				"app/a.json":    `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}`,
				"app/README.md": config("no", "x"), "app/values.yaml": "replicas: 2\n", "app/sub/d.yaml": config("no", "x"),
			},
			want: "a | b=x | c=x", origins: "app/a.json:1 app/b.yaml:2 app/b.yaml:10", tool: "Directory",
		},
		"the root":           {files: files{"a.yaml": config("a", "x"), ".git/b.yaml": config("no", "x")}, spec: "{path: '', directory: {recurse: true}}", want: "a=x"},
		"an untidy path":     {files: nested, spec: "path: ./app//sub/", want: "b=x"},
		"recurse":            {files: nested, spec: "directory: {recurse: true}", want: "a=x | b=x | c=x"},
		"a star crosses /":   {files: nested, spec: "directory: {recurse: true, include: 'sub/*'}", want: "b=x | c=x"},
		"exclude wins":       {files: nested, spec: "directory: {recurse: true, include: '{a.yaml,sub/*}', exclude: '*/c.yaml'}", want: "a=x | b=x"},
		"an open bracket":    {files: nested, spec: "directory: {include: '[a'}", err: "directory.include…not a valid pattern"},
		"an open brace":      {files: nested, spec: "directory: {exclude: '{a,b'}", err: "directory.exclude…not a valid pattern"},
		"the skip marker":    {files: files{"app/a.yaml": wide("# +argocd:skip-file-rendering\n" + config("a", "{{"))}},
		"a List":             {files: files{"app/a.yaml": "apiVersion: v1\nkind: List\nitems: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}]"}, want: "a"},
		"as Windows saves":   {files: files{"app/a.yaml": wide(config("a", "é") + "---\n" + config("b", "x"))}, want: "a=é | b=x"},
		"a broken manifest":  {files: files{"app/a.yaml": config("a", "x"), "app/b.yaml": config("b", `"`+secret)}, err: "app/b.yaml:"},
		"a link to a file":   {files: files{"app/a.yaml": "-> ../shared/a.txt", "shared/a.txt": config("a", "x")}, want: "a=x", origins: "app/a.yaml:1"},
		"a linked path":      {files: files{"app": "-> real/dir", "real/dir/a.yaml": "-> ../a.txt", "real/a.txt": config("a", "x")}, want: "a=x"},
		"a link that leaves": {files: files{"app/a.yaml": "-> ../../outside.yaml"}, err: "app/a.yaml…leads outside the repository"},
		"an absolute link":   {files: files{"app/a.yaml": "-> /app/b.txt", "app/b.txt": config("b", "x")}, err: "app/a.yaml…leads outside the repository"},
		"a link to nothing":  {files: files{"app/a.yaml": config("a", "x"), "app/b.yaml": "-> ../moved.yaml"}, err: "app/b.yaml: the symbolic link leads to nothing"},
		"a circle of links":  {files: files{"app/a.yaml": "-> a.yaml"}, err: "app/a.yaml…circle"},
		"links not followed": {
			files: files{
				"app/a.yaml": config("a", "x"), "stray": "-> ../outside", "app/stray": "-> ../../outside", "app/up": "-> ..",
				"app/gone.txt": "-> nothing", "app/excluded.yaml": "-> ../../outside",
			},
			spec: "directory: {recurse: true, exclude: excluded.yaml}", want: "a=x",
		},
	})
}

func TestSourcePaths(t *testing.T) {
	content := files{"app/a.yaml": config("a", "x"), "dangling": "-> nothing", "out": "-> ../x"}
	runExamples(t, map[string]example{
		"a file":             {files: content, spec: "path: app/a.yaml", err: "is a file"},
		"absolute":           {files: content, spec: "path: /app", err: "is absolute"},
		"above the root":     {files: content, spec: "path: app/../../x", err: "outside the repository"},
		"a link that leaves": {files: content, spec: "path: out", err: "leads outside the repository"},
		"only a ref":         {files: files{"a.yaml": config("a", "x")}, spec: "{path: '', ref: v}"},
		"a ref with a path":  {files: content, spec: "ref: v", want: "a=x"},
		"a remote chart":     {files: files{"Chart.yaml": chartFile("web"), "templates/a.yaml": config("a", "x")}, spec: "{chart: web, path: ''}", tool: "Helm", want: "a=x", origins: "templates/a.yaml"},
		"OCI":                {files: content, spec: "repoURL: oci://registry.example/web", want: "a=x"},
		"a plugin":           {files: content, spec: "plugin: {}", err: "plugin: no sidecar"},
	})
	r, tree := newRenderer(t), content.tree(t)
	for _, path := range []string{"gone", "app/gone", "app/a.yaml/below", "dangling"} {
		if _, err := r.Render(t.Context(), input(t, tree, "path: "+path)); !errors.Is(err, ErrPathNotFound) {
			t.Errorf("path %s: got %v, want ErrPathNotFound", path, err)
		}
	}
}

func TestDetection(t *testing.T) {
	helm := chart(config("helm", "{{ .Values.v }}"), "v: chart").with(files{"app/plain.yaml": config("plain", "x")})
	both := helm.with(files{"app/kustomization.yml": "resources: [plain.yaml]"})
	const setV = "helm: {parameters: [{name: v, value: %s}]}"
	runExamples(t, map[string]example{
		"a chart":                {files: helm, tool: "Helm", want: "helm=chart"},
		"Kustomize beats Helm":   {files: both, tool: "Kustomize", want: "plain=x"},
		"a block beats files":    {files: both, spec: "helm: {releaseName: r}", tool: "Helm", want: "helm=chart"},
		"empty blocks":           {files: helm, spec: "{helm: {}, kustomize: {forceCommonLabels: true}, directory: {recurse: false, jsonnet: {}}}", tool: "Helm", want: "helm=chart"},
		"include means files":    {files: helm, spec: "directory: {include: plain.yaml}", tool: "Directory", want: "plain=x"},
		"two blocks":             {files: both, spec: "{helm: {releaseName: r}, kustomize: {namePrefix: p}}", err: "helm and kustomize…moorcd.io/post-render"},
		"Helm with no chart":     {files: files{"app/a.yaml": config("a", "x")}, spec: "helm: {releaseName: r}", err: "app has no Chart.yaml"},
		"Kustomize with no file": {files: files{"app/a.yaml": config("a", "x")}, spec: "kustomize: {namePrefix: p}", err: "app has no kustomization.yaml"},
		"Kustomize on a chart":   {files: helm, spec: "kustomize: {namePrefix: p}", err: "no kustomization.yaml…moorcd.io/post-render"},
		"an override beats the spec": {
			files: helm.with(files{"app/.argocd-source.yaml": wide("path: elsewhere\n" + fmt.Sprintf(setV, "file"))}),
			spec:  fmt.Sprintf(setV, "spec"), want: "helm=file",
		},
		"the app's override is last": {
			files: helm.with(files{
				"app/.argocd-source.yaml": fmt.Sprintf(setV, "all"), "app/.argocd-source-team_shop.yaml": fmt.Sprintf(setV, "mine"),
				"app/.argocd-source-other.yaml": fmt.Sprintf(setV, "other"),
			}),
			want: "helm=mine",
		},
		"an override changes the tool": {
			files: both.with(files{"app/.argocd-source.yaml": "{helm: null, kustomize: {namePrefix: p-}}"}),
			spec:  "helm: {releaseName: r}", want: "p-plain=x",
		},
		"an empty override":   {files: helm.with(files{"app/.argocd-source.yaml": "# nothing\n"}), want: "helm=chart"},
		"a broken override":   {files: helm.with(files{"app/.argocd-source.yaml": "helm:\n  values: *" + secret}), err: "app/.argocd-source.yaml:2"},
		"a mistyped override": {files: helm.with(files{"app/.argocd-source.yaml": "helm: {valueFiles: " + secret + "}"}), err: "app/.argocd-source.yaml:1: helm.valueFiles must be a list"},
	})
}

func TestJsonnet(t *testing.T) {
	const object = "local cm(n, v) = {apiVersion: 'v1', kind: 'ConfigMap', metadata: {name: n}, data: {v: v}};\n"
	main := func(code string) files { return files{"app/main.jsonnet": object + code} }
	runExamples(t, map[string]example{
		"an object": {files: main("cm('a', std.trace('noise', 'x'))"), want: "a=x", origins: "app/main.jsonnet"},
		"variables": {
			files: main("function(n, s) [cm('c' + i, s + std.extVar('text') + std.extVar('code')) for i in std.range(1, n)]"),
			spec: `directory: {jsonnet: {tlas: [{name: "n", value: "1+1", code: true}, {name: s, value: $ARGOCD_APP_NAMESPACE}],
				extVars: [{name: text, value: "1+1"}, {name: code, value: "1+1", code: true}]}}`,
			want: "c1=prod1+12 | c2=prod1+12",
		},
		"the order of the search": {
			files: files{
				"app/sub/main.jsonnet": object + "cm('a', std.join(' ', [import 'a.libsonnet', import 'b.libsonnet', import 'c.libsonnet', import 'd.libsonnet']))",
				"app/sub/a.libsonnet":  "'beside'", "two/a.libsonnet": "'no'",
				"two/b.libsonnet": "import 'e.libsonnet'", "two/e.libsonnet": "'two'", "one/b.libsonnet": "'no'",
				"one/c.libsonnet": "'one'", "app/c.libsonnet": "'no'", "app/d.libsonnet": "'app'",
			},
			spec: "directory: {recurse: true, jsonnet: {libs: [one, /two]}}", want: "a=beside two one app",
		},
		"code as Windows saves, embedded bytes as they are": {
			files: files{
				"app/main.jsonnet": wide(object + "cm('a', (import 'w.libsonnet') + (importstr 't.txt') + std.length(importbin 'b.bin'))"),
				"app/w.libsonnet":  wide("|||\n  é\n|||\n"), "app/t.txt": "\ufeffone\r\n", "app/b.bin": "\xff\xfe\x00",
			},
			want: "a=é\n\ufeffone\r\n3",
		},
		"a syntax error":         {files: main("\ncm('a', 'x' '" + secret + "')"), err: "app/main.jsonnet:3: "},
		"an error in an import":  {files: main("import 'l.libsonnet'").with(files{"app/l.libsonnet": "\n\nerror 'boom'"}), err: "app/l.libsonnet:3: boom"},
		"a broken import":        {files: main("import 'l.libsonnet'").with(files{"app/l.libsonnet": "\n\n{a: }"}), err: "app/l.libsonnet:3"},
		"a missing import":       {files: main("import 'gone'"), err: `app/main.jsonnet:2: import "gone" is not found`},
		"an import from above":   {files: main("importstr '../../x'"), err: "outside the repository"},
		"an absolute import":     {files: main("importstr '/app/main.jsonnet'"), err: "outside the repository"},
		"endless recursion":      {files: main("local f(n) = f(n + 1) + 1; f(0)"), err: "app/main.jsonnet:2: max stack frames exceeded"},
		"not an object":          {files: main("['" + secret + "']"), err: "app/main.jsonnet: item 1: expected a Kubernetes object"},
		"a variable in an error": {files: main("error 'bad ' + std.extVar('p')"), spec: "directory: {jsonnet: {extVars: [{name: p, value: " + secret + "}]}}", err: "app/main.jsonnet:2: bad (hidden)"},
		"a variable's bad code":  {files: main("std.extVar('p')"), spec: "directory: {jsonnet: {extVars: [{name: p, code: true, value: " + secret + "}]}}", err: `variable "p" has code: true`},
	})
}

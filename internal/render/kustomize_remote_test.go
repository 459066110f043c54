package render

import (
	"fmt"
	"strings"
	"testing"
)

func TestKustomizeAddresses(t *testing.T) {
	examples := map[string]example{}
	for entry, request := range map[string]string{
		"https://git.example/org/repo//deploy/base?ref=v1":                   "https://git.example/org/repo v1",
		"https://git.example/org/repo/deploy/base?version=v1&timeout=90":     "https://git.example/org/repo v1",
		"https://git.example/org/repo/deploy/base":                           "https://git.example/org/repo HEAD",
		"http://git.example:8080/a/b/c/repo.git/deploy/base?ref=feature/x":   "http://git.example:8080/a/b/c/repo.git feature/x",
		"https://git.example/org/org.github.io/deploy/base?ref=v1&version=2": "https://git.example/org/org.github.io v1",
		"git::https://git.example/repo.git//deploy/base":                     "https://git.example/repo.git HEAD",
		"github.com/org/repo/deploy/base?ref=v1":                             "https://github.com/org/repo v1",
		"github.com:org/repo//deploy/base":                                   "https://github.com/org/repo HEAD",
		"git@github.com:org/repo.git/deploy/base?ref=v1":                     "git@github.com:org/repo.git v1",
		"git@git.example/org/repo/deploy/base":                               "git@git.example:org/repo HEAD",
		"ssh://git@git.example:2222/org/repo.git//deploy/base?ref=v1":        "ssh://git@git.example:2222/org/repo.git v1",
		"https://dev.example/org/project/_git/repo/deploy/base?version=v1":   "https://dev.example/org/project/_git/repo v1",
	} {
		examples[entry] = example{
			files: kustomization("resources: ['" + entry + "']"), want: "web",
			remote: world{request: {"deploy/base/kustomization.yaml": "resources: [web.yaml]", "deploy/base/web.yaml": deployment}},
		}
	}
	for _, entry := range []string{
		"https://files.example/a.yaml", "https://files.example/install", "https://github.com/org/repo/releases/download/v1/install",
		"https://git.example/api/v4/projects/1/repository/files/a.yaml/raw?ref=main", "https://git.example/org/.github/a.yml?ref=v1",
	} {
		examples[entry] = example{files: kustomization("resources: ['" + entry + "']"), remote: world{entry: {"": wide(deployment)}}, want: "web"}
	}
	for entry, err := range map[string]string{
		"file://" + t.TempDir():                        "must be in a Git repository",
		"oci://registry.example/org/repo":              "must be in a Git repository",
		"git@git.example:repo/":                        "names no repository",
		"https://git.example/org/repo//a/../../other":  "outside the repository",
		"https://git.example/org/gone?token=" + secret: "nothing is at [https://git.example/org/gone HEAD]; nor is it a file",
		"https://git.example/org/repo//gone?ref=v":     "https://git.example/org/repo@v//gone: file does not exist",
	} {
		examples[entry] = example{
			files: kustomization("resources: ['" + entry + "']"), remote: world{"https://git.example/org/repo v": overlay("")},
			err: "app/kustomization.yaml: resources: …" + err,
		}
	}
	runExamples(t, examples)
}

func TestKustomizeRemoteBases(t *testing.T) {
	const (
		url, repo = "https://git.example/org/repo//app?ref=v1", "https://git.example/org/repo v1"
		anywhere  = "--load-restrictor LoadRestrictionsNone"
	)
	app := kustomization("resources: ['" + url + "']").with(files{"private/kustomization.yaml": "resources: []", "private/p.txt": secret})
	serving := func(content files) world { return world{repo: content} }
	reading := func(name string) world {
		return serving(kustomization("configMapGenerator: [{name: c, files: ['v=" + name + "']}]").with(files{"app/link": "-> ../../repository/private/p.txt"}))
	}
	const component = "{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, nameSuffix: -c}"
	runExamples(t, map[string]example{
		"with a base of its own": {files: app, remote: serving(overlay("namePrefix: r-")), want: "r-web", origins: "https://git.example/org/repo@v1//base/web.yaml"},
		"nested": {
			files: app, want: "r-web",
			remote: world{repo: kustomization("resources: ['git@git.example:org/inner/base']\nnamePrefix: r-"), "git@git.example:org/inner HEAD": overlay("")},
		},
		"twice": {
			files: kustomization("resources: [a, b]").with(files{
				"app/a/kustomization.yaml": "resources: ['" + url + "']\nnamePrefix: a-", "app/b/kustomization.yaml": "bases: ['" + url + "']\nnamePrefix: b-",
			}),
			remote: serving(overlay("")), want: "a-web | b-web",
		},
		"unrestricted":           {files: app, remote: serving(overlay("")), options: anywhere, want: "web"},
		"a component":            {files: overlay("components: ['" + url + "']"), remote: serving(kustomization(component)), want: "web-c"},
		"the spec's component":   {files: overlay(""), spec: "kustomize: {components: ['" + url + "']}", remote: serving(kustomization(component)), want: "web-c"},
		"a component in a ref":   {files: overlay(""), spec: "kustomize: {components: [$v/app]}", ref: kustomization(component), want: "web-c"},
		"a linked kustomization": {files: files{"app/kustomization.yaml": "-> sub/k", "app/sub/k": "resources: ['" + url + "']"}, remote: serving(overlay("")), want: "web"},
		"a local name with @":    {files: kustomization("resources: [a@b/c.yaml]").with(files{"app/a@b/c.yaml": deployment}), want: "web"},
		"files by URL": {
			files: overlay("patches: [{path: 'https://files.example/p', target: {name: web}}]\nconfigMapGenerator: [{name: c, files: ['https://files.example/v'], options: {disableNameSuffixHash: true}}]"),
			remote: world{
				"https://files.example/p": {"": wide("- {op: add, path: /data, value: {v: patched}}")}, "https://files.example/v": {"": "a\r\nb"},
			},
			want: "c=a\r\nb | web=patched",
		},
		"origin annotations": {
			files: kustomization("resources: ['" + url + "']\nbuildMetadata: [originAnnotations]"), remote: serving(overlay("")), show: "metadata.annotations",
			want: "web=map[config.kubernetes.io/origin:path: base/web.yaml\nrepo: https://git.example/org/repo\nref: v1\n]",
		},
		"a broken file":    {files: app, remote: serving(overlay("").with(files{"base/web.yaml": "a: *" + secret})), err: "https://git.example/org/repo@v1//base/web.yaml:1"},
		"a missing file":   {files: app, remote: serving(kustomization("resources: [gone.yaml]")), err: "https://git.example/org/repo@v1//app/kustomization.yaml: …app/gone.yaml: file does not exist"},
		"no kustomization": {files: app, remote: serving(files{"app/a.yaml": deployment}), err: "app/kustomization.yaml: …org/repo@v1//app"},
		"a URL twice": {
			files:  kustomization("resources: ['https://files.example/org/a.yaml?t=" + secret + "', 'https://files.example/org/a.yaml?t=" + secret + "']"),
			remote: world{"https://files.example/org/a.yaml?t=" + secret: {"": deployment}}, err: "app/kustomization.yaml: …already registered",
		},
		"a circle": {files: app, remote: serving(app), err: "cycle detected"},

		"a base above its root":     {files: app, remote: serving(kustomization("resources: [../../private]")), err: "outside the repository"},
		"a file above its root":     {files: app, remote: reading("../../repository/private/p.txt"), options: anywhere, err: "outside the repository"},
		"an absolute file":          {files: app, remote: reading("/private/p.txt"), options: anywhere, err: "outside the repository"},
		"a link out of it":          {files: app, remote: reading("link"), options: anywhere, err: "leads outside"},
		"the app's file by name":    {files: app, remote: reading("../private/p.txt"), options: anywhere, err: "repo@v1//private/p.txt: file does not exist"},
		"a folder that is a link":   {files: app, remote: serving(files{"app": "-> ../private"}), err: "leads outside"},
		"a component above its ref": {files: overlay(""), spec: "kustomize: {components: [$v/../app]}", ref: files{}, err: "outside the repository"},
	})
}

func TestKustomizeHelmCharts(t *testing.T) {
	const repo = "name: web, repo: 'https://charts.example', version: 1.0.0"
	pod := func(name, hook string) string {
		return "{apiVersion: v1, kind: Pod, metadata: {name: " + name + ", annotations: {helm.sh/hook: " + hook + "}}}"
	}
	web := func(pipeline string) files {
		return files{
			"Chart.yaml": chartFile("web"), "values.yaml": "{a: chart, b: chart}", "prod.yaml": "a: prod",
			"templates/a.yaml": config("a", "{{ "+pipeline+" | toString | toJson }}"),
		}
	}
	inflating := func(fields, pipeline string, e example) example {
		e.files = kustomization("helmCharts: [{" + repo + ", " + fields + "}]").with(files{"app/v.yaml": "{b: file, c: file}", "app/w.yaml": "c: more", "v.yaml": "a: above"}).with(e.files)
		e.remote, e.options = world{"https://charts.example web 1.0.0": web(pipeline)}, "--enable-helm "+e.options
		return e
	}
	values := func(fields, want string) example {
		return inflating(fields, "list .Values.a .Values.b .Values.c", example{want: "a=[" + want + "]"})
	}
	const release, cluster = "list .Release.Name .Release.Namespace", `list .Capabilities.KubeVersion.Minor (.Capabilities.APIVersions.Has "example.com/v1")`
	parts := world{"https://charts.example web 1.0.0": web("1").with(files{
		"templates/h.yaml": pod("hook", "pre-install"), "templates/t.yaml": pod("test", "test"),
		"crds/c.yaml": "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: crd}}",
	})}
	choosing := func(fields, want string) example {
		return example{files: kustomization("helmCharts: [{" + repo + ", " + fields + "}]"), remote: parts, options: "--enable-helm", want: want}
	}
	local := func(dir, text string) example {
		content := kustomization(text)
		for name, text := range web(".Values.a") {
			content[dir+"/"+name] = text
		}
		return example{files: content, options: "--enable-helm", want: "a=chart", origins: dir + "/templates/a.yaml"}
	}
	const inflator = "{apiVersion: builtin, kind: HelmChartInflationGenerator, metadata: {name: x}, " + repo + ", releaseName: r}"
	runExamples(t, map[string]example{
		"switched off":       {files: kustomization("helmCharts: [{" + repo + "}]"), remote: parts, err: "app/kustomization.yaml: helmCharts[0] (web): …--enable-helm in kustomize.buildOptions"},
		"a value file":       values("valuesFile: v.yaml", "chart file file"),
		"one of the chart":   values("valuesFile: charts/web-1.0.0/web/prod.yaml", "prod chart <nil>"),
		"override":           values("valuesFile: v.yaml, valuesInline: {a: inline, b: inline}", "inline inline file"),
		"merge":              values("valuesInline: {a: inline, c: inline}, valuesMerge: merge", "chart chart inline"),
		"replace":            values("valuesFile: v.yaml, valuesInline: {a: inline}, valuesMerge: replace", "inline chart <nil>"),
		"more files":         values("valuesInline: {b: inline}, additionalValuesFiles: [v.yaml, w.yaml]", "chart file more"),
		"no such merge":      inflating("valuesMerge: add", "1", example{err: "valuesMerge must be"}),
		"a missing file":     inflating("valuesFile: gone.yaml", "1", example{err: "helmCharts[0] (web): app/gone.yaml: file does not exist"}),
		"encrypted values":   inflating("valuesFile: s.yaml", ".Values.a", example{files: files{"app/s.yaml": sealed("a: «plain»")}, change: withKeys, want: "a=plain"}),
		"a value shown":      inflating("valuesInline: {a: "+secret+"}", "fail .Values.a", example{err: "helmCharts[0] (web): https://charts.example/web@1.0.0//templates/a.yaml:6…(hidden)"}),
		"no release":         inflating("", release, example{want: "a=[release-name default]"}),
		"a release":          inflating("releaseName: r, namespace: ns", release, example{spec: "kustomize: {namespace: other}", want: "a=[r ns]"}),
		"a name template":    inflating(`nameTemplate: '{{ lower "R" }}'`, release, example{spec: "kustomize: {namespace: other}", want: "a=[r other]"}),
		"the cluster":        inflating("", cluster, example{want: "a=[31 true]"}),
		"the chart's own":    inflating("kubeVersion: '1.28', apiVersions: [x/v1]", cluster, example{spec: "kustomize: {kubeVersion: '1.29'}", want: "a=[28 false]"}),
		"the source's":       inflating("", cluster, example{spec: "kustomize: {kubeVersion: '1.29', apiVersions: [x/v1]}", want: "a=[29 false]"}),
		"the options'":       inflating("", cluster, example{options: "--helm-kube-version 1.30 --helm-api-versions=x/v1", want: "a=[30 false]"}),
		"as a generator":     inflating("", release, example{files: kustomization(`generators: ["` + inflator + `"]`), want: "a=[r default]"}),
		"a generator's file": inflating("", release, example{files: kustomization("generators: [g.yaml]").with(files{"app/g.yaml": inflator}), want: "a=[r default]"}),
		"an outer namespace": inflating("", release, example{
			files: kustomization("resources: [../other, ../base]\nnamespace: outer").with(files{
				"other/kustomization.yaml": "resources: []\nnamespace: other", "base/kustomization.yaml": "helmCharts: [{" + repo + "}]",
			}),
			want: "a=[release-name outer]",
		}),
		"origin annotations": inflating("", "1", example{
			files: kustomization("resources: [../base]\nbuildMetadata: [originAnnotations]").with(files{"base/Kustomization": "helmCharts: [{" + repo + "}]"}), show: "metadata.annotations",
			want: "a=map[config.kubernetes.io/origin:configuredIn: ../base/Kustomization\nconfiguredBy:\n  apiVersion: builtin\n  kind: HelmChartInflationGenerator\n]",
		}),
		"beside another generator": inflating("", "1", example{
			files: kustomization("helmCharts: [{" + repo + "}]\ngenerators: ['{apiVersion: builtin, kind: ConfigMapGenerator, metadata: {name: g}, options: {disableNameSuffixHash: true}, literals: [v=" + strings.Repeat("x", 300) + "]}']"),
			want:  "a=1 | g=" + strings.Repeat("x", 300),
		}),
		"hooks":           choosing("", "a=1 | hook | test"),
		"CRDs, no tests":  choosing("includeCRDs: true, skipTests: true", "crd | a=1 | hook"),
		"no hooks":        choosing("skipHooks: true", "a=1"),
		"local":           local("app/charts/web", "helmCharts: [{name: web}]"),
		"pulled already":  local("app/charts/web-1.0.0/web", "helmCharts: [{"+repo+"}]"),
		"in another home": local("lib/web", "helmGlobals: {chartHome: ../lib}\nhelmCharts: [{name: web}]"),
		"nowhere":         {files: kustomization("helmCharts: [{name: web}]"), options: "--enable-helm", err: "no chart in app/charts/web"},

		"a home above the root":   {files: kustomization("helmGlobals: {chartHome: ../..}\nhelmCharts: [{name: web}]"), options: "--enable-helm", err: "outside the repository"},
		"an absolute home":        {files: kustomization("helmGlobals: {chartHome: /}\nhelmCharts: [{name: app}]"), options: "--enable-helm", err: "outside the repository"},
		"a name above the root":   {files: kustomization("helmCharts: [{name: ../../../web}]"), options: "--enable-helm", err: "outside the repository"},
		"values above the folder": inflating("valuesFile: ../v.yaml", "1", example{err: "v.yaml is not in or below"}),
		"which may be allowed":    inflating("valuesFile: ../v.yaml", ".Values.a", example{options: "--load-restrictor none", want: "a=above"}),
		"values above the root":   inflating("additionalValuesFiles: [../../v.yaml]", "1", example{options: "--load-restrictor none", err: "outside the repository"}),
		"absolute values":         inflating("valuesFile: /v.yaml", "1", example{options: "--load-restrictor none", err: "outside the repository"}),
		"values through a link":   inflating("valuesFile: l.yaml", "1", example{files: files{"app/l.yaml": "-> ../../v.yaml"}, err: "leads outside"}),
	})
}

func TestPostRender(t *testing.T) {
	const hook = "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {%s, annotations: {helm.sh/hook: pre-install}}\n"
	web := chart(deployment, "").with(files{
		"app/templates/b.yaml": config("b", "'{{ .Release.Name }}'"), "patches/b.yaml": config("b", "file"), "app/out.yaml": "-> ../../p.yaml",
		"parts/c/kustomization.yaml": "{kind: Component, configMapGenerator: [{name: c, literals: [v=new], options: {disableNameSuffixHash: true}}]}",
	})
	hooked := web.with(files{"app/templates/h.yaml": fmt.Sprintf(hook+hook+hook, "generateName: g-", "generateName: g-", "name: b")})
	editing := func(block string, e example) example {
		if e.files == nil {
			e.files = web
		}
		e.spec, e.change = "{kustomize: {"+block+"}, "+e.spec+"}", func(in *Input) { in.PostRender = true }
		return e
	}
	const add = `patches: [{target: {kind: ConfigMap}, patch: "- {op: add, path: /data, value: {v: p}}\n- {op: add, path: /metadata/annotations, value: {}}"}]`
	runExamples(t, map[string]example{
		"an image": editing("images: ['web:2']", example{
			spec: "helm: {releaseName: r}", show: "spec.template.spec.containers", tool: "Helm",
			want: "b | web=[map[image:web:2 name:web]]", origins: "app/templates/b.yaml app/templates/a.yaml",
		}),
		"replicas": editing("replicas: [{name: web, count: 3}]", example{show: "spec.replicas", want: "b | web=3"}),
		"names and labels": editing("namePrefix: p-, namespace: ns, commonLabels: {a: b}", example{
			show: "metadata", want: "p-b=map[labels:map[a:b] name:p-b namespace:ns] | p-web=map[labels:map[a:b] name:p-web namespace:ns]",
		}),
		"a patch by path":  editing("patches: [{path: ../patches/b.yaml}]", example{want: "b=file | web"}),
		"a patch in a ref": editing("patches: [{path: $v/p.yaml}]", example{ref: files{"p.yaml": config("b", "ref")}, want: "b=ref | web"}),
		"a deletion":       editing("patches: [{patch: '{$patch: delete, apiVersion: v1, kind: ConfigMap, metadata: {name: b}}'}]", example{want: "web"}),
		"a component":      editing("components: [../parts/c]", example{want: "b=shop | web | c=new"}),
		"hooks": editing("commonAnnotations: {a: b}", example{
			files: hooked, show: "metadata",
			want: "b=map[annotations:map[a:b] name:b] | web=map[annotations:map[a:b] name:web] | " +
				strings.Repeat("=map[annotations:map[a:b helm.sh/hook:pre-install] generateName:g-] | ", 2) + "b=map[annotations:map[a:b helm.sh/hook:pre-install] name:b]",
		}),
		"all annotations replaced": editing(add, example{
			files: hooked, want: "b=p | web | =p | =p | b=p", origins: "app/templates/b.yaml app/templates/a.yaml" + strings.Repeat(" app/templates/h.yaml", 3),
		}),
		"beside a kustomization": editing("nameSuffix: -s", example{files: web.with(files{"app/Kustomization": "resources: [gone]"}), spec: "helm: {releaseName: r}", want: "b-s=r | web-s"}),
		"no output":              editing("nameSuffix: -s", example{files: chart("", "")}),
		"no target":              editing("patches: [{patch: '{apiVersion: v1, kind: Secret, metadata: {name: gone}, stringData: {p: "+secret+"}}'}]", example{err: "kustomize: …gone"}),
		"a missing patch":        editing("patches: [{path: gone.yaml}]", example{err: "kustomize.patches: app/gone.yaml: file does not exist"}),
		"an unknown ref":         editing("patches: [{path: $w/p.yaml}]", example{err: "$w names no source"}),
		"a patch above the root": editing("patches: [{path: ../../p.yaml}]", example{err: "outside the repository"}),
		"a patch above a ref":    editing("patches: [{path: $v/../p.yaml}]", example{ref: files{}, err: "outside the repository"}),
		"a patch through a link": editing("patches: [{path: out.yaml}]", example{err: "leads outside"}),
		"a third tool":           editing("nameSuffix: -s", example{spec: "helm: {releaseName: r}, directory: {recurse: true}", err: "only one tool"}),
	})
}

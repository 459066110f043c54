package render

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
)

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: web, image: "web:1"}]
`

// overlay returns a kustomization of a base that holds the Deployment web, with more fields.
func overlay(more string) files {
	return files{"base/web.yaml": deployment, "base/kustomization.yaml": "resources: [web.yaml]", "app/kustomization.yaml": "resources: [../base]\n" + more}
}

func kustomization(text string) files { return files{"app/kustomization.yaml": text} }

func TestKustomizeEdits(t *testing.T) {
	const containers, selector = "spec.template.spec.containers", "spec.selector.matchLabels"
	plain := overlay("")
	component := plain.with(files{"parts/one/kustomization.yaml": "{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, nameSuffix: -one}"})
	runExamples(t, map[string]example{
		"names":     {files: overlay("namePrefix: old-"), spec: "kustomize: {namePrefix: a-, nameSuffix: -z, namespace: ns}", show: "metadata", want: "a-web-z=map[name:a-web-z namespace:ns]"},
		"a tag":     {files: plain, spec: "kustomize: {images: ['web:$ARGOCD_APP_REVISION_SHORT']}", show: containers, want: "web=[map[image:web:0123456 name:web]]"},
		"an image":  {files: plain, spec: "kustomize: {images: ['web=host:5000/web:2@sha256:ab']}", show: containers, want: "web=[map[image:host:5000/web:2@sha256:ab name:web]]"},
		"replaced":  {files: overlay("images: [{name: web, newName: old, newTag: '2'}]"), spec: "kustomize: {images: ['web:3']}", show: containers, want: "web=[map[image:web:3 name:web]]"},
		"kept by *": {files: overlay("images: [{name: web, newName: old, newTag: '2'}]"), spec: "kustomize: {images: ['web=*:3']}", show: containers, want: "web=[map[image:old:3 name:web]]"},
		"no image":  {files: plain, spec: "kustomize: {images: [web]}", err: "kustomize.images[0]"},
		"replicas":  {files: overlay("replicas: [{name: web, count: 2}]"), spec: "kustomize: {replicas: [{name: web, count: '0'}]}", show: "spec.replicas", want: "web=0"},
		"no count":  {files: plain, spec: "kustomize: {replicas: [{name: web, count: many}]}", err: "kustomize.replicas"},
		"labels":    {files: plain, spec: "kustomize: {commonLabels: {p: $ARGOCD_APP_PROJECT_NAME}}", show: selector, want: "web=map[app:web p:retail]"},
		"taken":     {files: overlay("commonLabels: {p: old}"), spec: "kustomize: {commonLabels: {p: new}}", err: "forceCommonLabels"},
		"forced":    {files: overlay("commonLabels: {p: old}"), spec: "kustomize: {commonLabels: {p: new}, forceCommonLabels: true}", show: selector, want: "web=map[app:web p:new]"},

		"not in selectors":  {files: plain, spec: "kustomize: {commonLabels: {p: q}, labelWithoutSelector: true, labelIncludeTemplates: true}", show: selector, want: "web=map[app:web]"},
		"but in templates":  {files: plain, spec: "kustomize: {commonLabels: {p: q}, labelWithoutSelector: true, labelIncludeTemplates: true}", show: "spec.template.metadata.labels", want: "web=map[app:web p:q]"},
		"annotations":       {files: plain, spec: "kustomize: {commonAnnotations: {p: $ARGOCD_APP_NAME}}", show: "metadata.annotations", want: "web=map[p:$ARGOCD_APP_NAME]"},
		"expanded":          {files: plain, spec: "kustomize: {commonAnnotations: {p: $ARGOCD_APP_NAME}, commonAnnotationsEnvsubst: true}", show: "metadata.annotations", want: "web=map[p:team_shop]"},
		"a patch":           {files: plain, spec: "kustomize: {patches: [{target: {kind: Deployment}, patch: '- {op: replace, path: /spec/replicas, value: 4}'}]}", show: "spec.replicas", want: "web=4"},
		"a component":       {files: component, spec: "kustomize: {components: [../parts/one]}", want: "web-one"},
		"by a pattern":      {files: component, spec: "kustomize: {components: ['../parts/*', ../parts/one]}", want: "web-one"},
		"missing":           {files: component, spec: "kustomize: {components: [../parts/two]}", err: "kustomize.components: there is no folder parts/two"},
		"missing, ignored":  {files: component, spec: "kustomize: {components: [../parts/two, ../parts/one], ignoreMissingComponents: true}", want: "web-one"},
		"without an effect": {files: plain, spec: "kustomize: {version: v4}", options: "--enable-helm --helm-command /bin/helm", want: "web", unsupported: []string{"kustomize.buildOptions --helm-command", "kustomize.version"}},
		"an order": {
			files:   kustomization("resources: [web.yaml, a.yaml]").with(files{"app/web.yaml": deployment, "app/a.yaml": config("a", "x")}),
			options: "--reorder=none", want: "web | a=x",
		},
		"a bad option": {files: plain, options: "--reorder --enable-helm", err: "kustomize.buildOptions: --reorder must be legacy or none"},
	})
}

func TestKustomizeFiles(t *testing.T) {
	const anywhere = "--load-restrictor LoadRestrictionsNone"
	const noHash = "generatorOptions: {disableNameSuffixHash: true}\n"
	sibling := files{"app/kustomization.yaml": "resources: [../a.yaml]", "a.yaml": config("a", "x")}
	twoWide := wide(config("a", "é") + "---\n" + config("b", "x"))
	runExamples(t, map[string]example{
		"origins, and no trace of them": {
			files: overlay(noHash + "configMapGenerator: [{name: made}]"), show: "metadata.annotations",
			want: "made | web", origins: "app/kustomization.yaml base/web.yaml", tool: "Kustomize",
		},
		"origins that are asked for": {files: overlay("buildMetadata: [originAnnotations]"), show: "metadata.annotations", want: "web=map[config.kubernetes.io/origin:path: ../base/web.yaml\n]"},
		"origins behind new names": {
			files: files{
				"app/kustomization.yaml":  "{resources: [../base], namePrefix: front-, configMapGenerator: [{name: made, behavior: merge}]}",
				"base/kustomization.yaml": "{resources: [a.yaml, b.yaml], namePrefix: x-, nameSuffix: -z, configMapGenerator: [{name: made}]}",
				"base/a.yaml":             config("db", "x"), "base/b.yaml": "{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: ConfigMap, metadata: {name: front}}]}",
			},
			want: "front-x-db-z=x | front-x-front-z | front-x-made-z-6ct58987ht", origins: "base/a.yaml base/b.yaml base/kustomization.yaml",
		},
		"an origin in doubt": {
			files: files{
				"app/kustomization.yaml": "resources: [one, two]", "app/one/a.yaml": config("a", "x"), "app/two/a.yaml": config("a", "x"),
				"app/one/kustomization.yaml": "{resources: [a.yaml], namespace: one}", "app/two/kustomization.yaml": "{resources: [a.yaml], namespace: two}",
			},
			want: "a=x | a=x", origins: "app/kustomization.yaml app/kustomization.yaml",
		},
		"no resources":              {files: kustomization("resources: []"), spec: "kustomize: {ignoreMissingComponents: true}"},
		"an empty file":             {files: kustomization("# truncated\n"), spec: "kustomize: {namePrefix: a}", err: "app/kustomization.yaml is empty"},
		"a sibling's file":          {files: sibling, err: "app/kustomization.yaml: …is not in or below"},
		"a sibling's file, allowed": {files: sibling, options: anywhere, want: "a=x"},
		"a base, allowed":           {files: overlay(""), options: "--load-restrictor=LoadRestrictionsNone", want: "web"},
		"a bad restrictor":          {files: sibling, options: "--load-restrictor off", err: "--load-restrictor must be"},
		"above the root":            {files: sibling.with(kustomization("resources: [../../a.yaml]")), options: anywhere, err: "outside the repository"},
		"an absolute path":          {files: sibling.with(kustomization("resources: [/a.yaml]")), options: anywhere, err: "outside the repository"},
		"leaving is not absent":     {files: overlay("").with(files{"base/Kustomization": "-> ../../x"}), err: "base/Kustomization…leads outside"},
		"a stray link":              {files: overlay("").with(files{"base/stray.yaml": "-> ../../x"}), want: "web"},
		"a linked kustomization":    {files: files{"app/kustomization.yaml": "-> k.txt", "app/k.txt": "resources: [a.yaml]", "app/a.yaml": config("a", "x")}, spec: "kustomize: {namePrefix: p-}", want: "p-a=x"},
		"a resource by that name":   {files: kustomization("resources: [flux/kustomization.yaml]").with(files{"app/flux/kustomization.yaml": config("a", "x")}), want: "a=x"},
		"as Windows saves": {
			files: files{"app/kustomization.yaml": wide(noHash + "resources: [a.yaml]\nconfigMapGenerator: [{name: env, envs: [e.env]}]\n"), "app/a.yaml": twoWide, "app/e.env": wide("v=1\n")},
			want:  "a=é | b=x | env=1",
		},
		"embedded bytes": {
			files: kustomization(noHash + "resources: [a.yaml]\nsecretGenerator: [{name: s, files: [v=a.yaml]}]").with(files{"app/a.yaml": twoWide}),
			want:  "a=é | b=x | s=" + inLines(base64.StdEncoding.EncodeToString([]byte(twoWide))),
		},
		"an embedded name with @": {files: kustomization(noHash + "configMapGenerator: [{name: c, files: [v=icons@2x/a.txt]}]").with(files{"app/icons@2x/a.txt": "a\r\nb"}), want: "c=a\r\nb"},
	})
}

// inLines breaks base64 as Kustomize does.
func inLines(text string) string {
	var lines strings.Builder
	for ; len(text) > 0; text = text[min(len(text), 70):] {
		lines.WriteString(text[:min(len(text), 70)] + "\n")
	}
	return lines.String()
}

func TestKustomizeErrors(t *testing.T) {
	const head = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\n"
	resource := func(text string) files {
		return kustomization("resources: [s.yaml]").with(files{"app/s.yaml": text})
	}
	secretOf := resource(head + "stringData: {p: " + secret + "}")
	patched := func(patch string) files {
		return secretOf.with(kustomization("resources: [s.yaml]\n" + patch))
	}
	runExamples(t, map[string]example{
		"a broken kustomization": {files: overlay("").with(files{"base/kustomization.yaml": "resources: []\na: b: c"}), err: "base/kustomization.yaml:2"},
		"an unknown field":       {files: overlay("namePrefx: a"), err: `app/kustomization.yaml:2: unknown field "namePrefx"`},
		"a field's type":         {files: overlay("images: " + secret), err: "app/kustomization.yaml: images must be a list"},
		"two kustomizations":     {files: overlay("").with(files{"app/Kustomization": "resources: []"}), err: "multiple kustomization files"},
		"a missing resource":     {files: overlay("").with(files{"base/kustomization.yaml": "resources: [gone.yaml]"}), err: "base/kustomization.yaml: …base/gone.yaml: file does not exist"},
		"a folder that is none":  {files: kustomization("resources: [sub]").with(files{"app/sub/a.yaml": ""}), err: "app/kustomization.yaml: …app/sub"},
		"a broken resource":      {files: resource(head + "---\n" + head + "stringData: {p: *" + secret + "}"), err: "app/s.yaml:8"},
		"a resource with no name": {
			files: resource("apiVersion: v1\nkind: Secret\nmetadata: {labels: {a: b}}\nstringData: {p: " + secret + "}"), err: "app/s.yaml:3: …metadata.name",
		},
		"a resource with no kind": {files: resource("apiVersion: v1\nmetadata: {name: s}\nstringData: {p: " + secret + "}"), err: "app/s.yaml:1: …kind"},
		"a key twice":             {files: resource(head + "stringData: {p: " + secret + ", p: x}"), err: `app/s.yaml: Secret s: …"p" already defined`},
		"a resource twice":        {files: secretOf.with(kustomization("resources: [s.yaml, ./s.yaml]")), err: "app/kustomization.yaml: …already registered"},
		"a bad literal":           {files: kustomization("secretGenerator: [{name: s, literals: [a=" + secret + "1, " + secret + "]}]"), err: "app/kustomization.yaml: …NAME=value"},
		"a bad env file":          {files: kustomization("secretGenerator: [{name: s, envs: [e]}]").with(files{"app/e": "p=" + secret + "\xff"}), err: "app/e: line 1"},
		"an unparsable patch":     {files: patched("patches: [{patch: 'stringData: {p: " + secret + "x'}]"), err: "app/kustomization.yaml: …patch"},
		"an inline merge patch":   {files: patched("patchesStrategicMerge: ['stringData: {p: " + secret + "x}']"), err: "app/kustomization.yaml"},
		"a patch with no target":  {files: patched("patches: [{patch: '{apiVersion: v1, kind: Secret, metadata: {name: gone}, stringData: {p: " + secret + "x}}'}]"), err: "app/kustomization.yaml: …gone"},
		"a patch with no match":   {files: patched("patches: [{target: {kind: Secret}, patch: '- {op: replace, path: /data/p, value: " + secret + "x}'}]"), err: "app/kustomization.yaml: …/data/p"},
		"a patch of another kind": {files: patched("patches: [{patch: '{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: [" + secret + "x]}'}]"), err: "app/kustomization.yaml"},
		"a patch in the spec":     {files: secretOf, spec: "kustomize: {patches: [{patch: '- {op: add, path: /a, value: " + secret + "x}'}]}", err: "must specify a target"},
		"nothing to merge with":   {files: kustomization("secretGenerator: [{name: s, behavior: merge, literals: [a=" + secret + "]}]"), err: "app/kustomization.yaml: Secret s does not exist; cannot merge"},
		"a component's patch": {
			files: patched("components: [c]").with(files{"app/c/kustomization.yaml": "kind: Component\npatches: [{patch: 'stringData: {p: \"" + secret + "x}'}]"}),
			err:   "app/c/kustomization.yaml: …unable to parse",
		},
		"a JSON patch with no target": {files: overlay("patchesJson6902: [{path: p.yaml}]"), err: "app/kustomization.yaml: …needs a target"},
		"a token taken for a key":     {files: kustomization("configMapGenerator: [{name: c, files: ['https://files.example/f?t=" + secret + "']}]"), err: "app/kustomization.yaml: …does not exist"},
		"a missing component":         {files: overlay("components: [gone]"), err: "app/kustomization.yaml: …app/gone: file does not exist"},
		"a path through a value":      {files: patched("replacements: [{source: {kind: Secret, fieldPath: stringData.p.q}, targets: [{select: {kind: Secret}}]}]"), err: "app/kustomization.yaml"},
	})
}

func TestKustomizeItselfFetchesAndRunsNothing(t *testing.T) {
	server := untouchedServer(t)
	host, url := strings.TrimPrefix(server, "http://"), "'"+server+"/org/repo?token="+secret+"'"
	builtin := func(kind, fields string) string {
		return "{apiVersion: builtin, kind: " + kind + ", metadata: {name: x}, " + fields + "}"
	}
	examples := map[string]example{
		"in the spec's components": {files: overlay(""), spec: "kustomize: {components: [" + url + "]}", err: "components: …not available"},
		"in the spec's patches":    {files: overlay(""), spec: "kustomize: {patches: [{path: " + url + "}]}", err: "not available"},
		"in a plugin's file": {
			files: overlay("transformers: [t.yaml]").with(files{"app/t.yaml": builtin("PatchTransformer", "path: "+url)}),
			err:   "app/t.yaml: …not available",
		},
		"patched into a plugin": {
			files: overlay("transformers: [t]").with(files{
				"app/t/t.yaml":             builtin("PatchTransformer", "path: local"),
				"app/t/kustomization.yaml": "resources: [t.yaml]\npatches: [{target: {name: x}, patch: \"- {op: replace, path: /path, value: " + url + "}\"}]",
			}),
			err: "not available",
		},
		"a function": {
			files:   overlay("generators: [f.yaml]").with(files{"app/f.yaml": "{apiVersion: example.com/v1, kind: Gen, metadata: {name: x, annotations: {config.kubernetes.io/function: 'exec: {path: ./gen}'}}}"}),
			options: "--enable-alpha-plugins --enable-exec", err: "app/kustomization.yaml: Gen is a Kustomize plugin or function",
		},
	}
	for _, field := range []string{
		"resources: [" + url + "]", "resources: ['git@" + host + "/org/repo']", "resources: ['git::ssh://" + host + "/org/repo']",
		"bases: [" + url + "]", "components: [" + url + "]", "crds: [" + url + "]",
		"configurations: [" + url + "]", "openapi: {path: " + url + "}", "patches: [{path: " + url + "}]",
		"patchesJson6902: [{target: {name: x}, path: " + url + "}]", "patchesStrategicMerge: [" + url + "]", "replacements: [{path: " + url + "}]",
		"configMapGenerator: [{name: x, files: ['key=" + server + "']}]", "secretGenerator: [{name: x, envs: [" + url + "]}]",
		"generators: [" + url + "]", "transformers: [" + url + "]", "validators: [" + url + "]",
		"helmCharts: [{name: x, repo: " + url + "}]", "helmChartInflationGenerator: [{chartName: x, chartRepoUrl: " + url + "}]",
		`generators: ["` + builtin("HelmChartInflationGenerator", "name: x, repo: "+url) + `"]`,
		`generators: ["` + builtin("SecretGenerator", "files: ["+server+"]") + `"]`,
	} {
		name, _, _ := strings.Cut(field, ":")
		examples[fmt.Sprint(len(examples), " ", name)] = example{
			files: overlay("").with(files{"base/kustomization.yaml": field}), options: "--enable-helm", err: "base/kustomization.yaml: …not available",
		}
	}
	runExamples(t, examples)
}

// A schema decides whether a patch merges a list or replaces it.
func TestKustomizeSchemaAffectsOnlyItsOwnBuild(t *testing.T) {
	widget := func(item string) string {
		return "{apiVersion: example.com/v1, kind: Widget, metadata: {name: w}, parts: [{name: " + item + "}]}"
	}
	const build = "resources: [w.yaml]\npatches: [{path: p.yaml}]\n"
	plain := kustomization(build).with(files{"app/w.yaml": widget("a"), "app/p.yaml": widget("b")})
	custom := plain.with(kustomization(build + "openapi: {path: s.json}")).with(files{"app/s.json": `{"definitions": {"Widget": {
		"x-kubernetes-group-version-kind": [{"group": "example.com", "version": "v1", "kind": "Widget"}],
		"properties": {"parts": {"type": "array", "items": {"type": "object"}, "x-kubernetes-patch-merge-key": "name", "x-kubernetes-patch-strategy": "merge"}}}}}`})
	r := newRenderer(t)
	for i, step := range []struct {
		files files
		want  string
	}{{plain, "w=[map[name:b]]"}, {custom, "w=[map[name:b] map[name:a]]"}, {plain, "w=[map[name:b]]"}} {
		in := input(t, step.files.tree(t), "")
		in.Fresh = true
		result, err := r.Render(t.Context(), in)
		must(t, err)
		if got := summary(result, "parts"); got != step.want {
			t.Errorf("render %d gave %s, want %s", i+1, got, step.want)
		}
	}
}

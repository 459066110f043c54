package e2e

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/test/gitserver"
)

const resourceNames = "{.status.resources[*].name}"

func TestSourceDirectory(t *testing.T) {
	type row struct{ directory, want string }
	each(t, map[string]row{
		"top folder only": {"{}", "a b c"},
		"recurse":         {"{recurse: true}", "a b c d e"},
		"include":         {"{recurse: true, include: '{*.json,sub/*}'}", "c d e"},
		"exclude wins":    {"{recurse: true, include: '*.yaml', exclude: '*/deep/*'}", "a d"},
	}, func(s *story, c row) {
		s.deploy(files{
			"app/a.yaml": configMap("a"), "app/b.yml": configMap("b"), "app/c.json": string(s.encode(configMap("c"))),
			"app/sub/d.yaml": configMap("d"), "app/sub/deep/e.yaml": configMap("e"),
			"app/README.md": "No manifest.", "app/f.txt": configMap("f"), "app/settings.yaml": "colour: blue",
			"app/skipped.yaml": "# +argocd:skip-file-rendering\n" + showing("{{ skipped"),
		}, "source: {directory: "+c.directory+"}")
		s.has(s.ref(), resourceNames, c.want)
	})
}

func inUTF16(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestSourceAsPeopleSaveIt(t *testing.T) {
	s := begin(t)
	text := func(name string) string {
		return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\ndata:\n  k: grüß\n"
	}
	s.deploy(files{
		"app/crlf.yaml":     strings.ReplaceAll(text("crlf-1")+"---\n"+text("crlf-2"), "\n", "\r\n"),
		"app/cr.yaml":       strings.ReplaceAll(text("cr-1")+"---\n"+text("cr-2"), "\n", "\r"),
		"app/bom.yaml":      "\ufeff" + text("bom"),
		"app/little.yaml":   inUTF16(binary.LittleEndian, text("little")),
		"app/big.yaml":      inUTF16(binary.BigEndian, text("big")),
		"app/comments.yaml": "# A comment.\n---\n--- # Another.\n" + text("comments") + "...\n---\n",
		"app/empty.yaml":    "",
		"app/list.yaml": `
apiVersion: v1
kind: List
items:
  - &first {apiVersion: v1, kind: ConfigMap, metadata: {name: listed}, data: {k: grüß}}
  - {<<: *first, metadata: {name: merged}}`,
	})
	for name := range strings.FieldsSeq("crlf-1 crlf-2 cr-1 cr-2 bom little big comments listed merged") {
		s.has("ConfigMap/"+name, value, "grüß")
	}
}

func TestSourceThatIsBrokenChangesNothing(t *testing.T) {
	type row struct {
		tree  files
		words []string
	}
	b := func(text string) files { return files{"app/b.yaml": text} }
	each(t, map[string]row{
		"misspelt kind":   {b("apiVersion: v1\nkidn: ConfigMap\nmetadata: {name: b}\n"), []string{"app/b.yaml:", "kind"}},
		"no API version":  {b("kind: ConfigMap\nmetadata: {name: b}\n"), []string{"app/b.yaml:", "apiVersion"}},
		"no name":         {b("apiVersion: v1\nkind: ConfigMap\nmetadata: {}\n"), []string{"app/b.yaml:", "name"}},
		"tab":             {b("apiVersion: v1\nkind: ConfigMap\nmetadata:\n\tname: b\n"), []string{"app/b.yaml:4"}},
		"merge conflict":  {b("<<<<<<< HEAD\n" + showing("ours") + "=======\n" + showing("theirs") + ">>>>>>> other\n"), []string{"app/b.yaml:"}},
		"link to outside": {b(gitserver.Symlink("../../outside.yaml")), []string{"b.yaml"}},
		"link to nothing": {b(gitserver.Symlink("moved.yaml")), []string{"app/b.yaml", "leads to nothing"}},
		"Helm":            {chart("", showing(`{{ fail "no luck" }}`)), []string{"all.yaml", "no luck"}},
		"Kustomize":       {files{"app/kustomization.yaml": "resources: [a.yaml, nowhere.yaml]"}, []string{"nowhere.yaml"}},
		"Jsonnet":         {files{"app/c.jsonnet": "error 'no luck'"}, []string{"c.jsonnet", "no luck"}},
	}, func(s *story, c row) {
		s.deploy(app(configMap("a"), configMap("b")))
		s.push(app(configMap("a", "data: {k: new}")).and(c.tree))
		s.reports(argo.ApplicationConditionComparisonError, c.words...)
		s.settlesAs(argo.SyncStatusCodeUnknown)
		s.wroteTimes(2, "")

		s.ship(files{"app": gitserver.Delete, "app/a.yaml": configMap("a"), "app/b.yaml": configMap("b")})
		s.reportsNothing()
	})
}

func TestSourceHelm(t *testing.T) {
	type row struct{ helm, expression, want string }
	const all = "{{ .Values.a }} {{ .Values.b }} {{ .Values.c }} {{ .Values.d }}"
	each(t, map[string]row{
		"precedence": {
			"valueFiles: [prod.yaml], valuesObject: {c: inline, d: inline}, parameters: [{name: d, value: $ARGOCD_APP_NAME}]",
			all, "chart file inline _name_",
		},
		"object replaces text": {"values: '{a: text, b: text}', valuesObject: {b: object}", all, "chart object chart chart"},
		"file globs":           {"valueFiles: ['../env/*.yaml', nowhere.yaml], ignoreMissingValueFiles: true", all, "one two chart chart"},
		"parameters": {
			"parameters: [{name: a, value: '1'}, {name: b, value: '1', forceString: true}, {name: c, value: 'x,y'}], fileParameters: [{name: d, path: note.txt}]",
			"{{ kindOf .Values.a }} {{ kindOf .Values.b }} {{ .Values.c }} {{ .Values.d }}", "int64 string x,y noted",
		},
		"default release": {"", "{{ .Release.Name }} {{ .Release.Namespace }}", "_name_ _name_"},
		"named release":   {"releaseName: shop, namespace: elsewhere", "{{ .Release.Name }} {{ .Release.Namespace }}", "shop elsewhere"},
		"cluster's APIs": {
			"", `{{ .Capabilities.APIVersions.Has "argoproj.io/v1alpha1/Application" }} {{ .Capabilities.APIVersions.Has "example.com/v9" }}`, "true false",
		},
		"given version": {"kubeVersion: 1.29.1", "{{ .Capabilities.KubeVersion.Minor }}", "29"},
	}, func(s *story, c row) {
		s.deploy(chart("{a: chart, b: chart, c: chart, d: chart}", showing(c.expression)).and(files{
			"app/prod.yaml": "{b: file, c: file, d: file}", "app/note.txt": "noted", "env/1.yaml": "{a: one, b: one}", "env/2.yaml": "{b: two}",
		}), "source: {helm: {"+c.helm+"}}")
		s.has("ConfigMap/a", value, c.want)
		s.has(s.ref(), "{.status.sourceType}", "Helm")
	})
}

func TestSourceHelmCRDs(t *testing.T) {
	s := begin(t)
	s.deploy(chart("", showing("v")).and(in("app/crds", widgetCRD(anything))), "source: {helm: {skipCrds: true}}")
	s.absent(widgetCRDRef)
	s.change("source: {helm: null}")
	s.appears(widgetCRDRef)
}

func TestSourceNoticesAFileThatWasAbsent(t *testing.T) {
	s := begin(t)
	s.deploy(chart("v: chart", showing("{{ .Values.v }}")), "source: {helm: {valueFiles: [../env/late.yaml], ignoreMissingValueFiles: true}}")
	s.ship(files{"env/late.yaml": "v: late"})
	s.has("ConfigMap/a", value, "late")

	s.ship(files{"app/.argocd-source.yaml": "helm: {parameters: [{name: v, value: overridden}]}"})
	s.has("ConfigMap/a", value, "overridden")
	s.ship(files{"app/.argocd-source-_name_.yaml": "helm: {parameters: [{name: v, value: for-this-app}]}"})
	s.has("ConfigMap/a", value, "for-this-app")
}

func TestSourceRevisionVariableFollowsEachCommit(t *testing.T) {
	s := begin(t)
	s.deploy(chart("", showing("{{ .Values.v }}")), "source: {helm: {parameters: [{name: v, value: at-$ARGOCD_APP_REVISION_SHORT}]}}")
	sha := s.ship(files{"README.md": "Nothing that the chart reads."})
	s.has("ConfigMap/a", value, "at-"+sha[:7])
}

func TestSourceWithRandomOutputRests(t *testing.T) {
	s := begin(t)
	s.deploy(chart("", showing("{{ randAlpha 12 }}")))
	s.ship(files{"README.md": "Nothing that the chart reads."})
	s.settle()
	s.wroteTimes(1, "")

	// A second render of the same inputs rotates nothing, but other inputs do.
	s.rests()
	s.ship(chart("unused: new", showing("{{ randAlpha 12 }}")))
	s.settle()
	s.wroteTimes(1, "change ConfigMap/a")
}

func TestSourceValuesFromAnotherRepository(t *testing.T) {
	s := begin(t)
	values := s.newRepo("-values")
	chartSHA := s.commit(chart("v: chart", showing("{{ .Values.v }}")))
	valuesSHA := s.commitTo(values, "main", files{"env/prod.yaml": "v: prod", "ignored.yaml": configMap("ignored")})
	s.create("source: null", fmt.Sprintf(
		"sources: [{repoURL: _repo_, path: app, helm: {valueFiles: [$values/env/prod.yaml]}}, {repoURL: %q, ref: values}]", values.URL))
	s.synced(chartSHA, valuesSHA)
	s.has("ConfigMap/a", value, "prod")
	s.absent("ConfigMap/ignored")

	valuesSHA = s.commitTo(values, "main", files{"env/prod.yaml": "v: next"})
	s.refresh()
	s.synced(chartSHA, valuesSHA)
	s.has("ConfigMap/a", value, "next")
	s.has(s.ref(), "{.status.history[1].revisions[*]}", chartSHA+" "+valuesSHA)
}

func TestSourceSeveralFolders(t *testing.T) {
	s := begin(t)
	sha := s.commit(app(configMap("ignored")).and(in("one", configMap("a"), configMap("b"))).and(in("two", configMap("b", "data: {k: two}"))))
	s.create("sources: [{repoURL: _repo_, path: one}, {repoURL: _repo_, path: two}]")
	s.synced(sha, sha)
	s.has(s.ref(), resourceNames+" {.status.sourceTypes[*]}", "a b Directory Directory")
	s.has("ConfigMap/b", value, "two")
}

func TestSourceKustomize(t *testing.T) {
	s := begin(t)
	s.deploy(in("base", deployment("web")).and(files{
		"base/kustomization.yaml":  "resources: [web.yaml]",
		"app/kustomization.yaml":   "resources: [../base]",
		"app/Chart.yaml":           "{apiVersion: v2, name: loses, version: 0.1.0}",
		"extra/kustomization.yaml": "{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, resources: [a.yaml]}",
		"extra/a.yaml":             configMap("a"),
	}), `
source:
  kustomize:
    namePrefix: prod-
    nameSuffix: -eu
    images: ['web:2']
    replicas: [{name: web, count: 2}]
    commonLabels: {owner: $ARGOCD_APP_NAME}
    commonAnnotations: {note: hello}
    components: [../extra]
    patches: [{target: {kind: Deployment}, patch: '[{"op": "add", "path": "/spec/revisionHistoryLimit", "value": 3}]'}]`)
	const web = "Deployment/prod-web-eu"
	s.has(web, image+" "+replicas+" {.metadata.labels.owner} {.metadata.annotations.note} {.spec.revisionHistoryLimit}", "web:2 2 _name_ hello 3")
	s.exist("ConfigMap/prod-a-eu")
	s.has(s.ref(), "{.status.sourceType}", "Kustomize")

	s.ship(in("base", deployment("web", "spec: {minReadySeconds: 1}")))
	s.has(web, "{.spec.minReadySeconds}", "1")
}

func TestSourceJsonnet(t *testing.T) {
	s := begin(t)
	library := func(suffix string) files {
		return files{"vendor/make.libsonnet": "function(name, k) {apiVersion: 'v1', kind: 'ConfigMap', metadata: {name: name}, data: {k: k + '" + suffix + "'}}"}
	}
	s.deploy(library("").and(files{
		"app/main.jsonnet": "function(count) [(import 'make.libsonnet')('c' + i, std.extVar('app')) for i in std.range(1, count)]",
	}), "source: {directory: {jsonnet: {libs: [vendor], tlas: [{name: count, value: '2', code: true}], extVars: [{name: app, value: $ARGOCD_APP_NAME}]}}}")
	s.has(s.ref(), resourceNames, "c1 c2")
	s.ship(library("!"))
	s.has("ConfigMap/c2", value, "_name_!")
}

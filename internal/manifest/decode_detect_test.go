package manifest

import (
	"encoding/binary"
	"regexp"
	"strings"
	"testing"
)

var unrelatedFiles = map[string]string{
	"empty.yaml":          "",
	"commented.yaml":      "# apiVersion: v1\n# kind: Pod\n# metadata: {}\n",
	"values.yaml":         "replicaCount: 1\nimage: {tag: v1}\n",
	"values-kind.yaml":    "kind: DaemonSet\nreplicaCount: 1\n",
	"values-meta.yaml":    "metadata:\n  labels: {a: b}\nreplicaCount: 1\n",
	"values-extra.yaml":   "extraObjects:\n- " + configMapJSON + "\n",
	"values-broken.yaml":  "kind: DaemonSet\nimage: [\n",
	"Chart.yaml":          "apiVersion: v2\nname: a\nversion: 1.0.0\n",
	"old/Chart.yaml":      "apiVersion: v1\nname: a\nversion: 1.0.0\n",
	"broken/Chart.yaml":   "apiVersion: v1\nname: [a\n",
	"index.yaml":          "apiVersion: v1\nentries: {}\n",
	"kustomization.yaml":  "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources: [a.yaml]\n",
	"b/kustomization.yml": "kind: Kustomization\nmetadata: {name: a}\nresources: [a.yaml]\n",
	"c/kustomization.yml": "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources: [\n",
	"kind.yaml":           "kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4\nnodes: []\n",
	"skaffold.yaml":       "apiVersion: skaffold/v4beta6\nkind: Config\nmetadata: {name: a}\nbuild: {}\n",
	"kubeconfig.yaml":     "apiVersion: v1\nkind: Config\nclusters: []\n",
	"datasources.yaml":    "apiVersion: 1\ndatasources: []\n",
	"workflow.yml":        "on: push\njobs:\n  a:\n    if: ${{ github.ref }}\n",
	".drone.yml":          "kind: pipeline\ntype: docker\nname: a\n---\nkind: secret\nname: b\n",
	"playbook.yml":        "- hosts: all\n  tasks:\n  - k8s: {definition: " + configMapJSON + "}\n",
	"patch.yaml":          "- {op: replace, path: /metadata/name, value: a}\n",
	"stack.yaml":          "Resources:\n  A: !Ref B\n  C: .inf\n",
	"package.json":        `{"name": "a", "version": "1.0.0", "type": "module"}`,
	"tsconfig.json":       "{\n// comment\n\"a\": 1 /* b */\n\"c\": 2}",
	"dashboard.json":      `{"panels": [{"kind": "Row", "metadata": {}}], "title": "a"}`,
	"notes.yaml":          "These: are: notes\n",
	"latin1.yaml":         "name: caf\xe9\n",
	"binary.json":         "\x89PNG\r\n\x1a\n\x00\x00",
}

func TestUnrelatedFilesAreSkipped(t *testing.T) {
	for name, text := range unrelatedFiles {
		if got := describeAll(DecodeIfManifest(name, []byte(text))); got != "" {
			t.Errorf("%s: %s", name, got)
		}
	}
}

var errorWithLine = regexp.MustCompile(`^error f:\d+: `)

func TestBrokenManifestsAreErrors(t *testing.T) {
	for _, text := range []string{
		"apiversion: v1\nKind: Pod\nMetadata: {Name: a}\n",
		"apiVersion: example.com/v1\nkind: Widget\nsize: 1\n",
		"apiVersion: v1\ntype_of_object: Pod\nmetadata: {name: a}\n",
		"version: v1\nkind: Pod\nmetadata: {name: a}\n",
		"metadata: {name: a}\nspec: {}\n",
		"apiVersion:v1\nkind:Pod\n",
		"apiVersion:v1\nkind: Pod\nmetadata:\n  name: a\n",
		"  apiVersion: v1\n kind: Pod\n  metadata: {}\n",
		"{{- if .Values.a }}\n" + configMapYAML + "{{- end }}\n",
		"<<<<<<< HEAD\n" + configMapYAML + "=======\n>>>>>>> topic\n",
		"// note\n" + strings.ReplaceAll(configMapJSON, " ", ""),
		configMapYAML + configMapYAML,
		configMapYAML + "---\nreplicas: 1\n",
		"replicas: 1\n---\n" + configMapYAML,
		"a: [\n---\n" + configMapYAML,
		"a: 1\n--\n" + configMapYAML,
		configMapYAML + "# caf\xe9\n",
		asUTF16(configMapYAML, binary.LittleEndian) + "x",
		"items:\n- " + configMapJSON + "\n",
		"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n",
	} {
		if got := describeAll(DecodeIfManifest("f", []byte(text))); !errorWithLine.MatchString(got) {
			t.Errorf("%q: got %q, want an error with file and line", text, got)
		}
	}
}

// However a manifest is damaged, it gives an object or an error: never nothing.
func TestDamagedManifestNeverVanishes(t *testing.T) {
	for _, text := range []string{
		configMapYAML + "data:\n  a: b\n",
		"kind: Deployment\napiVersion: apps/v1\nmetadata:\n  name: a\nspec: {}\n",
		"apiVersion: v1\ndata:\n  a: \"b\"\nkind: Secret\nmetadata:\n  name: a\ntype: Opaque\n",
		"apiVersion: example.com/v1\nkind: Widget\nmetadata:\n  name: a\nsize: 1\n",
		"apiVersion: v1\nitems:\n- " + configMapJSON + "\n- " + configMapJSON + "\nkind: List\n",
		configMapJSON,
		"{\n  \"kind\": \"Pod\",\n  \"apiVersion\": \"v1\",\n  \"metadata\": {\n    \"name\": \"a\"\n  }\n}\n",
	} {
		var damaged []string
		for at := range len(text) {
			if at >= len("apiVersion: ") {
				damaged = append(damaged, text[:at])
			}
			damaged = append(damaged, text[:at]+text[at+1:])
			for _, stray := range []string{"x", " ", "\t", "\n", ":", "\"", "-", "\u00a0"} {
				damaged = append(damaged, text[:at]+stray+text[at:])
			}
		}
		for line := range strings.Lines(text) {
			if line != text {
				damaged = append(damaged, strings.Replace(text, line, "", 1))
			}
		}
		for _, text := range damaged {
			if describeAll(DecodeIfManifest("f", []byte(text))) == "" {
				t.Errorf("%q is skipped", text)
			}
		}
	}
}

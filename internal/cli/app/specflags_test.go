package app

import (
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/api/argo"
)

// editCase has the spec before and after. One that starts with a field of a source is about spec.source.
type editCase struct{ before, flags, after string }

func testEdits(t *testing.T, declare func(*pflag.FlagSet) *edits, cases []editCase) {
	spec := func(text string) *argo.ApplicationSpec {
		for _, field := range []string{"helm", "kustomize", "directory", "plugin", "ref", "path"} {
			if strings.HasPrefix(text, field+":") {
				text = "source: {" + text + "}"
			}
		}
		return decode[argo.ApplicationSpec](t, text)
	}
	show := func(spec *argo.ApplicationSpec) string {
		data, err := yaml.Marshal(spec)
		return outcome(string(data), err)
	}
	for _, c := range cases {
		var pick sourcePick
		cmd, app := &cobra.Command{}, &argo.Application{Spec: *spec(c.before)}
		e := declare(cmd.Flags())
		pick.bind(cmd)
		err := cmd.ParseFlags(strings.Fields(c.flags))
		if err == nil {
			err = e.applyTo(app, pick)
		}
		if !strings.HasPrefix(c.after, "error: ") {
			c.after = show(spec(c.after))
		}
		expect(t, c.flags, outcome(show(&app.Spec), err), c.after)
	}
}

const twoSources = "sources: [{name: chart, helm: {parameters: [{name: a, value: b}]}}, {ref: values}]"

func TestSet(t *testing.T) {
	read := func(name string) ([]byte, error) {
		if text, is := map[string]string{"values.yaml": "\ufeffa: {b: 1}\r\n", "list.yaml": "- a", "empty.yaml": ""}[name]; is {
			return []byte(text), nil
		}
		return nil, os.ErrNotExist
	}
	testEdits(t, func(flags *pflag.FlagSet) *edits { return specFlags(flags, read) }, []editCase{
		{"", "--repo r --path p --revision v1 --dest-name c --dest-namespace n --project x --revision-history-limit 0",
			"source: {repoURL: r, path: p, targetRevision: v1}, destination: {name: c, namespace: 'n'}, project: x, revisionHistoryLimit: 0"},

		{"helm: {parameters: [{name: a, value: old}, {name: z}]}", "-p a=x=y --helm-set b=1,2 --helm-set-string c=007",
			`helm: {parameters: [{name: a, value: x=y}, {name: z}, {name: b, value: '1\,2'}, {name: c, value: '007', forceString: true}]}`},
		{"helm: {valueFiles: [old]}", "--values a --values b", "helm: {valueFiles: [a, b]}"},
		{"helm: {values: old}", "--values-literal-file values.yaml", "helm: {valuesObject: {a: {b: 1}}}"},
		{"", "--values-literal-file list.yaml", "error: no YAML map"},
		{"helm: {values: old}", "--values-literal-file empty.yaml", "error: unset --values-literal"},
		{"", "--values-literal-file absent", "error: --values-literal-file: file does not exist"},
		{"helm: {releaseName: kept}", "--release-name=", "helm: {releaseName: kept}"},
		{"helm: {skipCrds: true}", "--helm-skip-crds=false", "source: {}"},
		{"", "-p replicas", `error: --parameter: "replicas" is not name=value`},
		{"kustomize: {namePrefix: a}", "-p a=b", "error: only a Helm source"},

		{"kustomize: {images: ['r:5000/web:1', 'r:5000/db:1', 'old=new:1']}", "--kustomize-image r:5000/web@sha256:ab --kustomize-image old:2",
			"kustomize: {images: ['r:5000/web@sha256:ab', 'r:5000/db:1', 'old:2']}"},
		{"", "--kustomize-image web:", "error: is not [old=]name:tag"},
		{"", "--kustomize-image=", "error: is not [old=]name:tag"},
		{"kustomize: {replicas: [{name: a, count: 1}]}", "--kustomize-replica a=0", "kustomize: {replicas: [{name: a, count: 0}]}"},
		{"", "--kustomize-replica a=-1", "error: not a number of replicas"},
		{"kustomize: {commonLabels: {old: x}}", "--kustomize-common-label a=b", "kustomize: {commonLabels: {a: b}}"},

		{"directory: {jsonnet: {tlas: [{name: a, value: old}]}}", "--jsonnet-tla-code a=1 --jsonnet-ext-var-str b --directory-recurse",
			"directory: {recurse: true, jsonnet: {tlas: [{name: a, value: '1', code: true}], extVars: [{name: b}]}}"},
		{"plugin: {env: [{name: A, value: old}]}", "--plugin-env A=new --config-management-plugin p", "plugin: {name: p, env: [{name: A, value: new}]}"},
		{"plugin: {}", "--path p", "path: p, plugin: {}"},

		{"", "--self-heal --sync-policy auto --auto-prune", "syncPolicy: {automated: {prune: true, selfHeal: true}}"},
		{"", "--auto-prune", "syncPolicy: {automated: {enabled: false, prune: true}}"},
		{"syncPolicy: {automated: {prune: true}}", "--sync-policy automated", "syncPolicy: {automated: {}}"},
		{"syncPolicy: {automated: {prune: true}}", "--sync-policy none", ""},
		{"", "--sync-policy often", "error: neither manual nor automated"},
		{"syncPolicy: {syncOptions: [Prune=false, A=1]}", "--sync-option !A=1 --sync-option Prune=confirm", "syncPolicy: {syncOptions: [Prune=confirm]}"},
		{"", "--sync-option CreateNamespace", "error: is not name=value"},
		{"", "--sync-retry-limit 3 --sync-retry-backoff-duration 1s", "syncPolicy: {retry: {limit: 3, backoff: {duration: 1s, factor: 2, maxDuration: 3m0s}}}"},
		{"syncPolicy: {retry: {limit: 3}}", "--sync-retry-backoff-factor 4", "syncPolicy: {retry: {limit: 3, backoff: {factor: 4}}}"},
		{"syncPolicy: {retry: {limit: 3}}", "--sync-retry-limit 0", ""},
		{"", "--sync-retry-backoff-factor 4", "error: add --sync-retry-limit"},

		{twoSources, "--project x", "project: x, " + twoSources},
		{twoSources, "--revision v2", `error: say which source with --source-position or --source-name; the app has 1 "chart", 2 "values"`},
		{twoSources, "--source-position 2 --ref v", strings.Replace(twoSources, "values", "v", 1)},
		{twoSources, "--source-name chart -p a=c", strings.Replace(twoSources, "value: b", "value: c", 1)},
		{twoSources, "--source-position 3 --ref v", "error: no source at position 3"},
		{twoSources, "--source-name other --ref v", `error: no source named "other"`},
		{"path: p", "--source-position 2 --path q", "error: no source at position 2"},
	})
}

func TestUnset(t *testing.T) {
	testEdits(t, unsetFlags, []editCase{
		{"helm: {parameters: [{name: a}, {name: b}], valueFiles: [f, g], values: x}", "-p a --values g --values-literal", "helm: {parameters: [{name: b}], valueFiles: [f]}"},
		{"kustomize: {images: ['web:1', 'db=other:1'], namePrefix: p}", "--kustomize-image db --nameprefix", "kustomize: {images: ['web:1']}"},
		{"kustomize: {namePrefix: p}", "--nameprefix=false -p a --plugin-env A", "kustomize: {namePrefix: p}"},
		{"kustomize: {replicas: [{name: a, count: 1}]}", "--kustomize-replica a", "source: {}"},
		{"plugin: {env: [{name: A}]}", "--plugin-env A", "plugin: {}"},
		{twoSources, "--source-position 1 -p a", "sources: [{name: chart}, {ref: values}]"},
		{twoSources, "--ref", "error: say which source"},
	})
}

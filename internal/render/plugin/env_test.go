package plugin_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/render/plugin"
)

func TestEnv(t *testing.T) {
	for name, c := range map[string]struct {
		spec, wantError string
		want            []string
	}{
		"no block":       {spec: "null"},
		"an empty block": {spec: "{}", want: []string{"ARGOCD_APP_PARAMETERS=null"}},
		"env": {
			spec: `env: [{name: PATH, value: "${ARGOCD_APP_NAME}-$KUBE_VERSION"}, {name: b, value: "$$HOME,$HOME,$ARGOCD_ENV_PATH,a=b"}]`,
			want: []string{"ARGOCD_ENV_PATH=shop-1.34.3", "ARGOCD_ENV_b=$HOME,,,a=b", "ARGOCD_APP_PARAMETERS=null"},
		},
		"parameters": {
			spec: `parameters: [{name: image.tag, string: $ARGOCD_APP_NAME}, {name: files, array: [a, b]}, {name: set, map: {z: "1", a-b: ""}}, {name: none, array: [], map: {}}]`,
			want: []string{
				`ARGOCD_APP_PARAMETERS=[{"name":"image.tag","string":"$ARGOCD_APP_NAME"},{"array":["a","b"],"name":"files"},` +
					`{"map":{"a-b":"","z":"1"},"name":"set"},{"array":[],"map":{},"name":"none"}]`,
				"PARAM_IMAGE_TAG=$ARGOCD_APP_NAME", "PARAM_FILES_0=a", "PARAM_FILES_1=b", "PARAM_SET_A_B=", "PARAM_SET_Z=1",
			},
		},
		"a bad name": {spec: `env: [{name: a, value: b}, {name: "a=b", value: c}]`, wantError: "plugin.env[1]"},
		"a NUL":      {spec: `env: [{name: a, value: "\0"}]`, wantError: `"ARGOCD_ENV_a" has a NUL`},
	} {
		t.Run(name, func(t *testing.T) {
			var spec *argo.ApplicationSourcePlugin
			must(t, yaml.Unmarshal([]byte(c.spec), &spec))
			got, err := plugin.Env(spec, map[string]string{"KUBE_VERSION": "v1.34.3-eks.1", "ARGOCD_APP_NAME": "shop"})
			if c.wantError != "" {
				wantError(t, err, c.wantError)
				return
			}
			must(t, err)
			if diff := cmp.Diff(append([]string{"ARGOCD_APP_NAME=shop", "KUBE_VERSION=1.34.3"}, c.want...), got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

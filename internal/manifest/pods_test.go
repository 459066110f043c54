package manifest

import (
	"slices"
	"testing"

	"sigs.k8s.io/yaml"
)

func TestUses(t *testing.T) {
	for spec, kind := range map[string]string{
		`containers: [{envFrom: [{configMapRef: {name: x}}]}]`:                                 "ConfigMap",
		`containers: [], initContainers: [{env: [{valueFrom: {secretKeyRef: {name: x}}}]}]`:    "Secret",
		`containers: [], imagePullSecrets: [{name: x}]`:                                        "Secret",
		`containers: [], volumes: [{configMap: {name: x}}]`:                                    "ConfigMap",
		`containers: [], volumes: [{secret: {secretName: x}}]`:                                 "Secret",
		`containers: [], volumes: [{projected: {sources: [{secret: {name: x}}]}}]`:             "Secret",
		`containers: [], volumes: [{csi: {nodePublishSecretRef: {name: x}}}]`:                  "Secret",
		`containers: [], volumes: [{azureFile: {secretName: x}}]`:                              "Secret",
		`containers: [], volumes: [{iscsi: {secretRef: {name: x}}}]`:                           "Secret",
		`containers: [{name: x}], volumes: [{name: x, configMap: {name: other}}, {csi: oops}]`: "",
	} {
		for _, wrapped := range []string{"spec: {" + spec + "}", "spec: {template: {spec: {" + spec + "}}}", "spec: {jobTemplate: {spec: {template: {spec: {" + spec + "}}}}}"} {
			var body map[string]any
			if err := yaml.Unmarshal([]byte(wrapped), &body); err != nil {
				t.Fatal(err)
			}
			for _, asked := range []string{"ConfigMap", "Secret"} {
				if got := Uses(body, Key{Kind: asked, Name: "x"}); got != (asked == kind) {
					t.Errorf("%s: uses %s x is %t", wrapped, asked, got)
				}
			}
		}
	}
}

func TestImages(t *testing.T) {
	got := Images([]byte(`{"spec":{"initContainers":[{"image":"b"}],"containers":[{"image":"b"},{"image":"a"},{},7]}}`))
	if !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("got %q", got)
	}
}

package appsets

import (
	"encoding/json"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/api/argo"
)

func TestRepliesHoldNoLogin(t *testing.T) {
	var set argo.ApplicationSet
	if err := yaml.Unmarshal([]byte(`
metadata: {name: web, annotations: {kubectl.kubernetes.io/last-applied-configuration: hunter2}, managedFields: [{manager: hunter2}]}
spec:
  templatePatch: "a: https://h\nb: ada@example.com\nc: https://me:hunter2@h/patch"
  template: {spec: {source: {repoURL: 'https://me:a&b@hunter2@h/template'}}}
  generators:
  - list: {elements: [{a: 'https://hunter2-is-a-rather-long-token@h/row', b: 'ssh://git@h/r', c: 'https://{{.user}}:{{.password}}@h'}]}
  - matrix: {generators: [{merge: {generators: [{git: {repoURL: 'https://me:hunter2@h/nested'}}]}}]}
`), &set); err != nil {
		t.Fatal(err)
	}
	reply, err := json.Marshal(shown(&set))
	if err != nil || strings.Contains(string(reply), "hunter2") {
		t.Errorf("%v: %s", err, reply)
	}
	for _, kept := range []string{"+@h/patch", "+@h/template", "+@h/row", "+@h/nested", "ssh://git@h/r", "{{.password}}@h", "ada@example.com"} {
		if !strings.Contains(string(reply), kept) {
			t.Errorf("%s is not in %s", kept, reply)
		}
	}
	if holdsMask(&set) || !holdsMask(shown(&set)) || len(set.Annotations) != 1 {
		t.Error("the reply must hold a mask, and the set itself stay as it was")
	}
}

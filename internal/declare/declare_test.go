package declare

import (
	"cmp"
	"flag"
	"os"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"
)

var update = flag.Bool("update", false, "rewrite the golden file")

func addCRD(t *testing.T, s *Set, text string) error {
	t.Helper()
	var body map[string]any
	if err := yaml.Unmarshal([]byte(text), &body); err != nil {
		t.Fatal(err)
	}
	return s.AddCRD(body)
}

func plainCRD(group, kind string) string {
	return `{apiVersion: apiextensions.k8s.io/v1, spec: {group: "` + group + `", names: {kind: "` + kind + `"},
  versions: [{name: v1, served: true, schema: {openAPIV3Schema: {type: object}}}]}}`
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%.3000s", part, text)
		}
	}
}

func TestOddCRD(t *testing.T) {
	const golden = "testdata/odd.golden"
	var s Set
	crd, err := os.ReadFile("testdata/odd.yaml")
	if err := cmp.Or(err, addCRD(t, &s, string(crd))); err != nil {
		t.Fatal(err)
	}
	got, _, _ := strings.Cut(s.TypeScript(), "\nexport namespace meta.v1 {")
	if *update {
		if err := os.WriteFile(golden, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(golden)
	if diff := gocmp.Diff(string(want), got); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestOpenAPI(t *testing.T) {
	document, err := yaml.YAMLToJSON([]byte(`
paths:
  /apis/g/v1/trees/{name}: {parameters: [], patch: {x-kubernetes-group-version-kind: {group: g, version: v1, kind: Tree}}}
  /apis/g/v1/trees/{name}/scale: {patch: {x-kubernetes-group-version-kind: {group: g, version: v1, kind: Scale}}}
components:
  schemas:
    io.k8s.api.g.v1.Scale: {type: object, x-kubernetes-group-version-kind: [{group: g, version: v1, kind: Scale}]}
    io.k8s.api.g.v1.Tree:
      x-kubernetes-group-version-kind: [{group: g, version: v1, kind: Tree}]
      properties:
        root: {allOf: [{$ref: '#/components/schemas/io.k8s.api.g.v1.Node'}]}
        status: {$ref: '#/components/schemas/io.k8s.api.g.v1.TreeStatus'}
    io.k8s.api.g.v1.TreeStatus: {type: object}
    io.k8s.apimachinery.pkg.api.resource.Quantity: {oneOf: [{type: string}, {type: number}]}
    io.k8s.api.g.v1.Node:
      type: object
      required: [name, protocol]
      properties:
        name: {type: string, default: ""}
        protocol: {type: string, default: TCP}
        children: {type: array, items: {$ref: '#/components/schemas/io.k8s.api.g.v1.Node'}}
        graft: {$ref: '#/components/schemas/io.k8s.api.g.v1.Tree'}
        size: {$ref: '#/components/schemas/io.k8s.apimachinery.pkg.api.resource.Quantity'}
        lost: {$ref: '#/components/schemas/nowhere'}
        raw: {type: object}
`))
	var s Set
	if err := cmp.Or(err, s.AddOpenAPI(document)); err != nil {
		t.Fatal(err)
	}
	got := s.TypeScript()
	contains(t, got, "Resource =\n  | g.v1.Tree;", "root?: g.v1.Node;", "children?: g.v1.Node[];", "graft?: Partial<g.v1.Tree>;",
		" name: string;", "protocol?: string;", "size?: string | number;", "lost?: unknown;", "raw?: { [key: string]: unknown };")
	if strings.Contains(got, "TreeStatus") {
		t.Error("the status is declared")
	}
}

func TestGoTypes(t *testing.T) {
	scheme := runtime.NewScheme()
	if err := corev1.AddToScheme(scheme); err != nil {
		t.Fatal(err)
	}
	var one, other Set
	one.AddScheme(scheme)
	other.AddScheme(scheme)
	got := one.TypeScript()
	contains(t, got, "| core.v1.Pod\n", "targetPort?: string | number;", "limits?: { [key: string]: string | number };",
		"binaryData?: { [key: string]: string };", "emptyDir?: core.v1.EmptyDirVolumeSource;", "/** ConfigMap holds configuration data")
	if strings.Contains(got, "type PodList") || strings.Contains(got, "type Binding") {
		t.Error("a kind that cannot be applied is declared")
	}
	if other.TypeScript() != got {
		t.Error("the same kinds gave another text")
	}
}

func TestKindsWithOneNameStayApart(t *testing.T) {
	var s Set
	if err := cmp.Or(addCRD(t, &s, plainCRD("a.b.io", "X")), addCRD(t, &s, plainCRD("a-b.io", "X"))); err != nil {
		t.Fatal(err)
	}
	contains(t, s.TypeScript(), "type X = {\n    apiVersion: \"a-b.io/v1\"", "type X_ = {\n    apiVersion: \"a.b.io/v1\"")
}

func TestKeep(t *testing.T) {
	// With 0 an error is expected.
	for patterns, want := range map[string]int{"": 3, "a.io": 1, "*.a.io": 1, "a.io *.a.io": 2, "*.io": 3, "a.io core": 0, "*a.io": 0} {
		var s Set
		for _, group := range []string{"a.io", "b.a.io", "ba.io"} {
			if err := addCRD(t, &s, plainCRD(group, "X")); err != nil {
				t.Fatal(err)
			}
		}
		if err := s.Keep(strings.Fields(patterns)); (err != nil) != (want == 0) || err == nil && s.Len() != want {
			t.Errorf("%q keeps %d kinds (%v), want %d", patterns, s.Len(), err, want)
		}
	}
}

func TestBadCRDs(t *testing.T) {
	good := plainCRD("a.io", "X")
	for want, crd := range map[string]string{
		"v1beta1":                strings.Replace(good, "io/v1", "io/v1beta1", 1),
		"needs group":            plainCRD("", "X"),
		"spec.versions[0] needs": strings.Replace(good, "openAPIV3Schema", "other", 1),
		"required":               strings.Replace(good, "type: object", "required: name", 1),
	} {
		if err := addCRD(t, &Set{}, crd); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

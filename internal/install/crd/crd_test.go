package crd

import (
	"errors"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

func served(name, fields string) string {
	return `{name: ` + name + `, served: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {` + fields + `}}}}}}`
}

func definition(t *testing.T, metadata, stored string, versions ...string) *Definition {
	t.Helper()
	var d Definition
	text := `{metadata: {` + metadata + `}, spec: {group: argoproj.io, names: {kind: Application}, versions: [` + strings.Join(versions, ",") + `]}, status: {storedVersions: [` + stored + `]}}`
	if err := yaml.UnmarshalStrict([]byte(text), &d); err != nil {
		t.Fatal(err)
	}
	return &d
}

func managedBy(manager string) string {
	return `managedFields: [{manager: ` + manager + `, fieldsV1: {"f:spec": {"f:versions": {}}}}]`
}

func writtenBy(version, manager string) string {
	return `annotations: {moorcd.io/written-by: ` + version + `}, ` + managedBy(manager)
}

func TestDecide(t *testing.T) {
	const (
		a       = "a: {type: string}"
		b       = "b: {type: array, items: {type: object, properties: {mode: {type: string, enum: [x]}}}}"
		ours    = a + "," + b
		extra   = ",c: {type: string}"
		printed = "annotations: {controller-gen.kubebuilder.io/version: v1}"
	)
	older, newer := writtenBy("v1.9.0", Manager), writtenBy("v1.11.0", Manager)
	for name, c := range map[string]struct {
		metadata, fields, otherVersion, stored string
		// object is the body of shop/web. With "denied" the list fails.
		object string
		want   Action
		says   string
	}{
		"the same":                     {metadata: older, fields: ours, want: Same},
		"Argo CD's, which has less":    {metadata: "labels: {app.kubernetes.io/part-of: argocd}", fields: a, want: Leave, says: "Argo CD; it lacks spec.b"},
		"Argo CD's, laid over Moor's":  {metadata: older + ", labels: {app.kubernetes.io/part-of: argocd}", fields: a, want: Leave, says: "Argo CD"},
		"with no sign of whose it is":  {fields: a, want: Leave, says: "Argo CD"},
		"deployed by an app":           {metadata: printed + "," + managedBy("argocd-controller"), fields: a, want: Leave, says: "an app"},
		"of another chart":             {metadata: "annotations: {controller-gen.kubebuilder.io/version: v1, meta.helm.sh/release-name: cd}", fields: a, want: Leave, says: "release cd"},
		"printed by an older Moor":     {metadata: printed, fields: a, want: Update, says: "gains spec.b"},
		"printed by a newer Moor":      {metadata: printed, fields: ours + extra, want: Leave, says: "has spec.c"},
		"of unknown age, with both":    {metadata: printed, fields: a + extra, want: Leave, says: "lacks spec.b"},
		"of a newer Moor, with less":   {metadata: newer, fields: a, want: Leave, says: "newer Moor, v1.11.0"},
		"changed since it was marked":  {metadata: writtenBy("v1.9.0", "kubectl"), fields: ours + extra, want: Leave, says: "has spec.c"},
		"of a build with no version":   {metadata: writtenBy("v0.0.0-dev", Manager), fields: ours + extra, want: Leave, says: "has spec.c"},
		"older, in other words":        {metadata: older, fields: "a: {type: string, description: old}," + b, want: Update, says: "no field"},
		"a dropped field not in use":   {metadata: older, fields: ours + extra, object: "spec: {a: x, b: [{mode: x}]}", want: Update, says: "loses spec.c"},
		"a dropped field in use":       {metadata: older, fields: ours + extra, object: "spec: {c: x}", want: Refuse, says: "Application shop/web (spec.c)"},
		"in use, and of unknown age":   {metadata: printed, fields: a + extra, object: "spec: {c: x}", want: Refuse, says: "shop/web (spec.c)"},
		"a dropped value in use":       {metadata: older, fields: strings.Replace(ours, "[x]", "[x, z]", 1), object: "spec: {b: [{mode: z}]}", want: Refuse, says: "(spec.b[].mode)"},
		"another type in use":          {metadata: older, fields: "a: {type: boolean}," + b, object: "spec: {a: true}", want: Refuse, says: "(spec.a)"},
		"free fields in use":           {metadata: older, fields: a + ", b: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}", object: "spec: {b: [{own: 1}]}", want: Refuse, says: "(spec.b[].own)"},
		"objects that may not be read": {metadata: older, fields: ours + extra, object: "denied", want: Refuse, says: "cannot be seen: denied"},
		"a dropped version not in use": {metadata: older, fields: ours, otherVersion: "v0", object: "spec: {}", want: Update, says: "loses version v0"},
		"a dropped version is stored":  {metadata: older, fields: ours, otherVersion: "v0", stored: "v0", object: "spec: {}", want: Refuse, says: "shop/web (version v0)"},
		"stored, with no object":       {metadata: older, fields: ours, otherVersion: "v0", stored: "v0", want: Refuse, says: "storedVersions"},
		"a dropped version is written": {metadata: older, fields: ours, otherVersion: "v0", object: "metadata: {namespace: shop, name: web, managedFields: [{apiVersion: argoproj.io/v0}]}", want: Refuse, says: "shop/web (version v0)"},
		"one that is being deleted":    {metadata: older + `, deletionTimestamp: "2026-01-01T00:00:00Z"`, fields: ours, want: Refuse, says: "being deleted"},
	} {
		t.Run(name, func(t *testing.T) {
			versions := []string{served("v1", c.fields)}
			if c.otherVersion != "" {
				versions = append(versions, served(c.otherVersion, c.fields))
			}
			have, want := definition(t, c.metadata, c.stored, versions...), definition(t, printed, "", served("v1", ours))
			got := Decide(have, want, "v1.10.0", func() ([]unstructured.Unstructured, error) {
				switch c.object {
				case "denied":
					return nil, errors.New("denied")
				case "":
					return nil, nil
				}
				object := unstructured.Unstructured{}
				err := yaml.Unmarshal([]byte("{"+c.object+"}"), &object.Object)
				object.SetAPIVersion("argoproj.io/v1")
				object.SetNamespace("shop")
				object.SetName("web")
				return []unstructured.Unstructured{object}, err
			})
			if got.Action != c.want || !strings.Contains(got.Reason, c.says) || (got.Write != nil) != (c.want == Update) {
				t.Errorf("got %s, %q, writes: %t; want %s, %q", got.Action, got.Reason, got.Write != nil, c.want, c.says)
			}
		})
	}
}

func TestAnUpdateNamesTheVersionThatWasJudged(t *testing.T) {
	have := definition(t, writtenBy("v1.0.0", Manager)+`, resourceVersion: "7", labels: {team: a}`, "v1", served("v1", ""))
	want := definition(t, "", "", served("v1", "a: {type: string}"))
	got := Decide(have, want, "v2.0.0", nil).Write
	if got.ResourceVersion != "7" || got.Labels["team"] != "a" || got.Annotations[WrittenBy] != "v2.0.0" || !sameVersions(got, want) {
		t.Errorf("writes %+v", got)
	}
	if created := Decide(nil, want, "v2.0.0", nil); created.Action != Create || !metav1.HasAnnotation(created.Write.ObjectMeta, WrittenBy) {
		t.Errorf("for a missing one: %+v", created)
	}
}

package diff_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/internal/diff"
	"github.com/moorcd/moor/internal/manifest"
)

type object = map[string]any

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func encode(value any) []byte { return must(json.Marshal(value)) }

func decode(data []byte) (body object) {
	err := kjson.Unmarshal(data, &body)
	return must(body, err)
}

func parse(text string) object { return decode(must(yaml.YAMLToJSON([]byte(text)))) }

func clone(body object) object { return decode(encode(body)) }

func desiredOf(body object) *manifest.Object {
	body = clone(body)
	return must(manifest.New(must(body, diff.Normalize(body)), manifest.Origin{}))
}

func pairOf(desired *manifest.Object, live object, options diff.Options) *diff.Pair {
	return must(diff.NewPair(desired, must(manifest.ParseLive(encode(live), desired.GVK(), manifest.Tracking{})), options))
}

func suspect(t *testing.T, pair *diff.Pair) diff.Result {
	t.Helper()
	result, _, err := pair.Suspect()
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func printed(changes []diff.Change) string {
	lines := make([]string, len(changes))
	for i, c := range changes {
		lines[i] = fmt.Sprintf("%s: %s -> %s", c.Path, encode(c.Before), encode(c.After))
	}
	return strings.Join(lines, "\n")
}

// templates are manifests in which <a|b> stands for a or b.
var templates = []string{`
apiVersion: apps/v1
kind: Deployment
metadata:
  <|labels: {tier: front}|labels: {tier: back, a.b/c: d}>
  <|annotations: {note: one}|annotations: {note: ""}>
spec:
  replicas: <0|1|3>
  <|minReadySeconds: 0|minReadySeconds: 5>
  <|strategy: {type: Recreate}|strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 2}}>
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web<|, track: stable>}}
    spec:
      <|automountServiceAccountToken: false|automountServiceAccountToken: true>
      <|nodeSelector: {disk: ssd}|nodeSelector: {disk: ssd, zone: a}>
      <|tolerations: [{key: a, operator: Exists}]|tolerations: [{key: b, value: c}, {key: a, operator: Exists}]>
      volumes: [{name: data, <emptyDir: {}|configMap: {name: a}|secret: {secretName: a}>}]
      containers:
      - name: web
        image: web:<1|2>
        <|args: [a, b]|args: [b, a]|args: []>
        env: [{name: A, <value: one|value: two|valueFrom: {fieldRef: {fieldPath: metadata.name}}>}<|, {name: B, value: b}>]
        <|ports: [{containerPort: 80, name: http}]|ports: [{containerPort: 81, name: http}, {containerPort: 53, protocol: UDP, name: dns}]>
        <|resources: {}|resources: {limits: {cpu: 0.5}}|resources: {limits: {cpu: 500m, memory: 1024Mi}}>
        <|readinessProbe: {httpGet: {port: 80}}|readinessProbe: {tcpSocket: {port: 80}, periodSeconds: 3}>
        <|securityContext: {allowPrivilegeEscalation: false}|securityContext: {runAsUser: 0, capabilities: {drop: [ALL]}}>
        <|volumeMounts: [{name: data, mountPath: /a}]|volumeMounts: [{name: data, mountPath: /b, readOnly: true}]>
      <|- {name: side, image: "side:1"}>
`, `
apiVersion: v1
kind: Service
metadata: {<|labels: {a: b}>}
spec:
  selector: {app: web<|, track: stable>}
  ports: [{name: http, port: <80|81>, targetPort: <8080|http>}<|, {name: dns, port: 53, targetPort: 53, protocol: UDP}>]
  <|publishNotReadyAddresses: false|publishNotReadyAddresses: true>
`, `
apiVersion: v1
kind: ConfigMap
metadata: {<|finalizers: [a.b/c]|annotations: {a: b}>}
<|data: {a: one}|data: {a: two, b.c: ""}|data: {}>
<|binaryData: {z: AAAA}>
`, `
apiVersion: v1
kind: Secret
metadata: {<|labels: {a: b}>}
<|stringData: {a: s3cret-one}|stringData: {a: s3cret-two, b: s3cret-three}>
<|data: {c: czNjcmV0LWZvdXIh}>
`, `
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {}
spec:
  podSelector: {<|matchLabels: {app: web}>}
  policyTypes: [Ingress<|, Egress>]
  <|ingress: [{}]|ingress: [{ports: [{port: 80}]}]|ingress: [{from: [{podSelector: {}}], ports: [{port: 80}, {port: 81}]}]>
`}

// draft is a template with its choices made.
type draft struct {
	name    string
	parts   [][]string
	choices []int
}

func newDraft(r *rand.Rand, name string) *draft {
	// The first template has the most to offer.
	template := templates[max(r.IntN(len(templates)+3)-3, 0)]
	d := &draft{name: name}
	for _, part := range strings.FieldsFunc(template, func(c rune) bool { return c == '<' || c == '>' }) {
		options := strings.Split(part, "|")
		d.parts, d.choices = append(d.parts, options), append(d.choices, r.IntN(len(options)))
	}
	return d
}

// edit makes some choices anew.
func (d *draft) edit(r *rand.Rand) {
	for range 1 + r.IntN(4) {
		i := 1 + 2*r.IntN(len(d.parts)/2)
		d.choices[i] = (d.choices[i] + 1 + r.IntN(len(d.parts[i])-1)) % len(d.parts[i])
	}
}

func (d *draft) body() object {
	var text strings.Builder
	for i, options := range d.parts {
		text.WriteString(options[d.choices[i]])
	}
	body := parse(text.String())
	manifest.SetField(body, d.name, "metadata", "name")
	manifest.SetField(body, "default", "metadata", "namespace")
	// As with the tracking mark, no object is without a field of Git's.
	manifest.SetField(body, "shop", "metadata", "annotations", "app")
	return body
}

// handEdit is a change of one value.
type handEdit struct {
	what string
	do   func()
}

// handEdits lists ways to change or remove each value that git sets in live. Lists must be in the same order in both.
func handEdits(path string, git, live any, set func(any)) (edits []handEdit) {
	add := func(what string, do func()) { edits = append(edits, handEdit{what + " " + path, do}) }
	switch l := live.(type) {
	case object:
		g, _ := git.(object)
		for _, name := range slices.Sorted(maps.Keys(g)) {
			at := path + "." + name
			if l[name] == nil || slices.Contains([]string{".apiVersion", ".kind", ".metadata.name", ".metadata.namespace"}, at) {
				continue
			}
			edits = append(edits, handEdits(at, g[name], l[name], func(v any) { l[name] = v })...)
			if text := string(encode(g[name])); at != ".metadata" && text != "{}" && text != "[]" {
				edits = append(edits, handEdit{"remove " + at, func() { delete(l, name) }})
			}
		}
	case []any:
		g, _ := git.([]any)
		for i := range min(len(g), len(l)) {
			edits = append(edits, handEdits(fmt.Sprint(path, ".", i), g[i], l[i], func(v any) { l[i] = v })...)
			add(fmt.Sprint("remove item ", i, " of"), func() { set(slices.Delete(l, i, i+1)) })
		}
	case string:
		add("change", func() { set(l + "aaaa") })
	case int64:
		add("change", func() { set(l + 7) })
	case bool:
		add("change", func() { set(!l) })
	}
	return edits
}

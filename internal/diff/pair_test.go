package diff_test

import (
	"cmp"
	"encoding/base64"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/managedfields/managedfieldstest"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/diff"
	"github.com/moorcd/moor/internal/manifest"
)

var schemas = sync.OnceValue(func() managedfields.TypeConverter { return applyconfigurations.NewTypeConverter(scheme.Scheme) })

// tracked is an object whose managedFields are kept by the API server's own code. Nothing defaults or validates it.
type tracked struct {
	managedfieldstest.TestFieldManager
}

// created returns an object as Moor applies it or, with clientSide, as kubectl apply left it.
func created(desired *manifest.Object, clientSide bool) tracked {
	o := tracked{managedfieldstest.NewTestFieldManager(schemas(), desired.GVK())}
	if clientSide {
		o.update("argocd-controller", decode(diff.WithLastApplied(desired)))
	} else {
		o.apply("argocd-controller", desired.Body())
	}
	return o
}

func (o tracked) apply(manager string, body object) {
	must(0, o.Apply(&unstructured.Unstructured{Object: body}, manager, true))
}

func (o tracked) update(manager string, body object) {
	must(0, o.Update(&unstructured.Unstructured{Object: body}, manager))
}

func (o tracked) body() object { return decode(encode(o.Live())) }

// replace edits the object's JSON, managedFields and the last-applied record aside.
func (o tracked) replace(t *testing.T, manager, from, to string) {
	t.Helper()
	body := o.body()
	manifest.RemoveField(body, "metadata", "managedFields")
	text := string(encode(body))
	if !strings.Contains(text, from) {
		t.Fatalf("no %s in %s", from, text)
	}
	o.update(manager, decode([]byte(strings.Replace(text, from, to, 1))))
}

const web = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {a: b}}, spec: {replicas: 2, template: {spec: {
  automountServiceAccountToken: false, nodeSelector: {disk: ssd}, serviceAccountName: "",
  containers: [{name: web, image: "web:1", args: [a, b], env: [{name: A, value: a}, {name: B, value: b}], ports: [{name: http, containerPort: 80, protocol: TCP}]}]}}}}`

func TestSuspect(t *testing.T) {
	const pod, container = "spec.template.spec.", "spec.template.spec.containers[name=web]."
	ignoring := func(e argo.ResourceIgnoreDifferences) diff.Options {
		return diff.Options{Ignore: must(diff.Compile([]argo.ResourceIgnoreDifferences{e}))}
	}
	changed := diff.Options{Changed: true}
	for _, c := range []struct {
		name string
		// git edits the manifest, and manager's edit the live object.
		git, edit [2]string
		manager   string
		options   diff.Options
		want      string
		ignored   bool
	}{
		{name: "as applied"},
		{name: "a new value", git: [2]string{"web:1", "web:2"}, options: changed, want: container + `image: "web:1" -> "web:2"`},
		{name: "a dropped field", git: [2]string{", labels: {a: b}", ""}, options: changed, want: `metadata.labels.a: "b" -> null`},
		{name: "a dropped item", git: [2]string{", {name: B, value: b}", ""}, options: changed, want: container + `env[name=B]: {"name":"B","value":"b"} -> null`},
		{name: "edited, then dropped", edit: [2]string{`"labels":{"a":"b"}`, `"labels":{"a":"c"}`}, git: [2]string{", labels: {a: b}", ""},
			options: diff.Options{Changed: true, Previous: desiredOf(parse(web))}, want: `metadata.labels.a: "c" -> null`},
		{name: "dropped replicas stay", git: [2]string{"replicas: 2,", ""}, options: diff.Options{Changed: true, Scalable: true}},
		{name: "Git reorders", git: [2]string{"{name: A, value: a}, {name: B, value: b}", "{name: B, value: b}, {name: A, value: a}"}, options: changed,
			want: container + `env (order): ["[name=A]","[name=B]"] -> ["[name=B]","[name=A]"]`},
		{name: "a webhook reorders", manager: "sorter", edit: [2]string{`{"name":"A","value":"a"},{"name":"B","value":"b"}`, `{"name":"B","value":"b"},{"name":"A","value":"a"}`}},
		{name: "a sidecar", manager: "injector", edit: [2]string{`"containers":[`, `"containers":[{"name":"proxy","image":"proxy"},`}},
		{name: "a placeholder is filled in", manager: "filler", edit: [2]string{`"serviceAccountName":""`, `"serviceAccountName":"made"`}},
		{name: "but not by hand", edit: [2]string{`"serviceAccountName":""`, `"serviceAccountName":"made"`}, want: pod + `serviceAccountName: "made" -> ""`},
		{name: "nor through Moor", manager: "moor-action", edit: [2]string{`"serviceAccountName":""`, `"serviceAccountName":"made"`}, want: pod + `serviceAccountName: "made" -> ""`},
		{name: "nor by Flux", manager: "kustomize-controller", edit: [2]string{`"serviceAccountName":""`, `"serviceAccountName":"made"`}, want: pod + `serviceAccountName: "made" -> ""`},
		{name: "scaled by hand", edit: [2]string{`"replicas":2`, `"replicas":5`}, want: "spec.replicas: 5 -> 2"},
		{name: "scaled by a program", manager: "scaler", edit: [2]string{`"replicas":2`, `"replicas":5`}, want: "spec.replicas: 5 -> 2"},
		{name: "a false is removed", edit: [2]string{`"automountServiceAccountToken":false,`, ""}, want: pod + "automountServiceAccountToken: null -> false"},
		{name: "a selector is narrowed", manager: "tuner", edit: [2]string{`"disk":"ssd"`, `"disk":"ssd","x":"y"`}, want: pod + `nodeSelector.x: "y" -> null`},
		{name: "an argument is added", manager: "tuner", edit: [2]string{`["a","b"]`, `["a","b","c"]`}, want: container + `args: ["a","b","c"] -> ["a","b"]`},
		{name: "ignored by pointer", edit: [2]string{`"replicas":2`, `"replicas":5`}, ignored: true,
			options: ignoring(argo.ResourceIgnoreDifferences{JSONPointers: []string{"/spec/replicas"}})},
		{name: "ignored by jq", edit: [2]string{"web:1\",\"name", "web:9\",\"name"}, ignored: true,
			options: ignoring(argo.ResourceIgnoreDifferences{JQPathExpressions: []string{`.spec.template.spec.containers[] | select(.name == "web") | .image`}})},
		{name: "ignored by manager", manager: "scaler", edit: [2]string{`"replicas":2`, `"replicas":5`}, ignored: true,
			options: ignoring(argo.ResourceIgnoreDifferences{ManagedFieldsManagers: []string{"scaler"}})},
		{name: "another manager is ignored", edit: [2]string{`"replicas":2`, `"replicas":5`}, want: "spec.replicas: 5 -> 2",
			options: ignoring(argo.ResourceIgnoreDifferences{ManagedFieldsManagers: []string{"scaler"}})},
	} {
		for suffix, clientSide := range map[string]bool{"": false, ", adopted": true} {
			t.Run(c.name+suffix, func(t *testing.T) {
				live := created(desiredOf(parse(web)), clientSide)
				if c.edit[0] != "" {
					live.replace(t, cmp.Or(c.manager, "kubectl-edit"), c.edit[0], c.edit[1])
				}
				result := suspect(t, pairOf(desiredOf(parse(strings.Replace(web, c.git[0], c.git[1], 1))), live.body(), c.options))
				if got := printed(result.Changes); got != c.want || result.Ignored != c.ignored {
					t.Errorf("got  %s (ignored %t)\nwant %s (ignored %t)", got, result.Ignored, c.want, c.ignored)
				}
			})
		}
	}
}

func TestRespectedFieldsAreWrittenAsTheyAre(t *testing.T) {
	live := created(desiredOf(parse(web)), false)
	live.replace(t, "scaler", `"replicas":2`, `"replicas":5`)
	body := live.body()
	manifest.SetField(body, "42", "metadata", "resourceVersion")
	for respect, want := range map[bool]string{false: `[2,null]`, true: `[5,"42"]`} {
		options := diff.Options{Ignore: diff.Rules{diff.Paths([][]string{{"spec", "replicas"}})}, RespectIgnored: respect}
		sent := decode(pairOf(desiredOf(parse(web)), body, options).ServerSide(false).Apply)
		if got := encode([]any{manifest.Field(sent, "spec", "replicas"), manifest.Field(sent, "metadata", "resourceVersion")}); string(got) != want {
			t.Errorf("respect %t: replicas and resourceVersion are %s, want %s", respect, got, want)
		}
	}
}

func TestRespectedFieldsFollowTheirItemInAListWithNoKey(t *testing.T) {
	routes := func(list string) object {
		return parse("{apiVersion: example.com/v1, kind: Router, metadata: {name: r}, spec: {http: [" + list + "]}}")
	}
	rules := must(diff.Compile([]argo.ResourceIgnoreDifferences{{
		Group: "*", Kind: "*", JQPathExpressions: []string{".spec.http[].weight", `.spec.http[] | select(.name == "header")`},
	}}))
	for name, c := range map[string]struct{ git, live, want string }{
		"an item is added":      {"{to: new, weight: 0}, {to: a, weight: 100}", "{to: a, weight: 80}", "{to: new, weight: 0}, {to: a, weight: 80}"},
		"items change places":   {"{to: b, weight: 0}, {to: a, weight: 0}", "{to: a, weight: 80}, {to: b, weight: 20}", "{to: b, weight: 20}, {to: a, weight: 80}"},
		"one of two alike is":   {"{to: c, weight: 0}, {to: a, weight: 0}", "{to: a, weight: 3}, {to: a, weight: 9}", "{to: c, weight: 3}, {to: a, weight: 9}"},
		"the server has added":  {"{to: new}, {to: a, weight: 0}", "{to: a, kind: Service, weight: 80}", "{to: new}, {to: a, weight: 80}"},
		"the lengths deceive":   {"{to: a, weight: 0}, {to: new}", "{name: header}, {to: a, weight: 80}", "{name: header}, {to: a, weight: 80}, {to: new}"},
		"an item is edited":     {"{to: c, weight: 0}, {to: b, weight: 0}", "{to: a, weight: 80}, {to: b, weight: 20}", "{to: c, weight: 80}, {to: b, weight: 20}"},
		"a named one is too":    {"{to: new}, {name: main, to: c, weight: 0}", "{name: main, to: a, weight: 80}", "{to: new}, {name: main, to: c, weight: 80}"},
		"another's comes first": {"{to: c, weight: 0}", "{name: header}, {to: a, weight: 80}", "{name: header}, {to: c, weight: 80}"},
	} {
		sent := decode(pairOf(desiredOf(routes(c.git)), routes(c.live), diff.Options{Ignore: rules, RespectIgnored: true}).ServerSide(false).Apply)
		if got, want := encode(sent["spec"]), encode(routes(c.want)["spec"]); string(got) != string(want) {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestResidueExcusesOnlyTheValueThatWasSeen(t *testing.T) {
	desired := desiredOf(parse(web))
	live := created(desired, false)
	live.replace(t, "rewriter", `"web:1"`, `"mirror/web:1"`)
	options := diff.Options{Accepted: pairOf(desired, live.body(), diff.Options{}).Residue()}
	if changes := suspect(t, pairOf(desired, live.body(), options)).Changes; len(changes) > 0 {
		t.Errorf("what was accepted is drift: %s", printed(changes))
	}
	live.replace(t, "kubectl-set", `"mirror/web:1"`, `"mirror/web:2"`)
	if changes := suspect(t, pairOf(desired, live.body(), options)).Changes; len(changes) != 1 {
		t.Errorf("a later edit gives %q", printed(changes))
	}
}

func TestEveryHandEditIsFound(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for i := range 400 {
		desired := desiredOf(newDraft(r, "a").body())
		live := created(desired, i%2 == 0)
		body := live.body()
		edits := handEdits("", desired.Body(), body, nil)
		edit := edits[r.IntN(len(edits))]
		edit.do()
		live.update("kubectl-edit", body)
		if len(suspect(t, pairOf(desired, live.body(), diff.Options{})).Changes) == 0 {
			t.Errorf("round %d: %s goes unseen in %s", i, edit.what, desired.JSON)
		}
	}
}

func TestForeignAdditionsAreNeverDrift(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	additions := map[string][]string{
		"Deployment": {
			`spec: {template: {spec: {containers: [{name: proxy, image: proxy}], volumes: [{name: certs, emptyDir: {}}]}}}`,
			`spec: {template: {spec: {containers: [{name: web, env: [{name: Z, value: z}], resources: {requests: {cpu: 1}}}]}}}`,
			`spec: {paused: true, template: {metadata: {annotations: {restartedAt: now}}}}`,
		},
		"Service": {`spec: {clusterIP: 10.0.0.9, ports: [{name: metrics, port: 9000, protocol: TCP}]}`}, "ConfigMap": {`data: {z9: a}`}, "Secret": {`data: {z9: AAAA}`},
	}
	for i := range 200 {
		desired := desiredOf(newDraft(r, "a").body())
		live := created(desired, i%2 == 0)
		choices := append([]string{`metadata: {labels: {x: z}, annotations: {x: z}, finalizers: [x.y/z]}`}, additions[desired.Kind]...)
		addition := parse(choices[r.IntN(len(choices))])
		addition["apiVersion"], addition["kind"] = desired.GVK().ToAPIVersionAndKind()
		manager := []string{"injector", "kubectl"}[r.IntN(2)]
		live.apply(manager, addition)
		if changes := suspect(t, pairOf(desired, live.body(), diff.Options{Changed: r.IntN(2) == 0})).Changes; len(changes) > 0 {
			t.Errorf("round %d: %s by %s is drift: %s", i, encode(addition), manager, printed(changes))
		}
	}
}

func TestChangesHoldNoSecretValue(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	masked := 0
	for i := range 800 {
		d := newDraft(r, "a")
		if d.body()["kind"] != "Secret" {
			continue
		}
		body := created(desiredOf(d.body()), i%2 == 0).body()
		d.edit(r)
		desired := desiredOf(d.body())
		edits := handEdits("", desired.Body(), body, nil)
		edits[r.IntN(len(edits))].do()
		pair := pairOf(desired, body, diff.Options{Changed: true})
		text := printed(suspect(t, pair).Changes) + printed(must(pair.Guess()).Changes) + printed(must(pair.Changes(desired.Body())).Changes)
		if strings.Contains(text, "s3cret") || strings.Contains(text, base64.StdEncoding.EncodeToString([]byte("s3cret"))) {
			t.Fatalf("round %d shows %s", i, text)
		}
		masked += strings.Count(text, manifest.Masked)
	}
	if masked == 0 {
		t.Error("no change was of a secret value")
	}
}

func TestSecretPathsInLists(t *testing.T) {
	const env = "/spec/template/spec/containers/0/env"
	for name, c := range map[string]struct{ path, from, to string }{
		"an item was put in front":   {env + "/1/value", `"containers":[`, `"containers":[{"name":"proxy"},`},
		"the item's key is a secret": {env + "/1/name", `"containers":[`, `"containers":[{"name":"proxy"},`},
		"the whole list is a secret": {env, `"replicas":2`, `"replicas":3`},
	} {
		text := strings.Replace(web, "{name: B, value: b}", "{name: B, value: s3cret}", 1)
		if !strings.HasSuffix(c.path, "value") {
			text = strings.Replace(web, "{name: B,", "{name: s3cret,", 1)
		}
		live := created(desiredOf(parse(text)), false)
		live.replace(t, "injector", c.from, c.to)
		desired := desiredOf(parse(strings.Replace(text, "s3cret", "s3cret2", 1)))
		desired.SecretPaths = []string{c.path}
		if got := printed(suspect(t, pairOf(desired, live.body(), diff.Options{Changed: true})).Changes); strings.Contains(got, "s3cret") || !strings.Contains(got, manifest.Masked) {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestContentIgnoresStatusOnly(t *testing.T) {
	const base = `{metadata: {uid: u, resourceVersion: "1", managedFields: [{manager: a, time: t1}, {manager: b, subresource: status}]}, spec: {a: 1}, status: {a: 2}}`
	for edit, same := range map[[2]string]bool{
		{"a: 2", "a: 3"}: true, {`"1"`, `"2"`}: true, {"t1", "t2"}: true, {"manager: b", "manager: c"}: true,
		{"a: 1", "a: 3"}: false, {"uid: u", "uid: v"}: false, {"manager: a", "manager: c"}: false,
	} {
		if got := diff.Content(parse(base)) == diff.Content(parse(strings.Replace(base, edit[0], edit[1], 1))); got != same {
			t.Errorf("%q: same content is %t", edit, got)
		}
	}
}

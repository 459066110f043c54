package applicationset

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/moorcd/moor/api/argo"
)

func describe(c Changes, set *argo.ApplicationSet, s surroundings) string {
	var lines []string
	for _, app := range c.Create {
		lines = append(lines, "create "+app.Name)
	}
	for _, u := range c.Update {
		lines = append(lines, "update "+u.Live.Name+" "+strings.Join(u.Fields(), " "))
	}
	for _, app := range c.due(set, s.steps(set)) {
		lines = append(lines, "delete "+app.Name)
	}
	for _, remark := range c.Skip {
		lines = append(lines, "skip "+remark.App)
	}
	for _, remark := range c.Keep {
		lines = append(lines, "keep "+remark.App)
	}
	return strings.Join(lines, ", ")
}

const (
	edited   = "spec: {source: {path: edited}}"
	twoSteps = `spec: {strategy: {type: RollingSync, rollingSync: {steps: [
  {matchExpressions: [{key: env, operator: In, values: [dev]}]}, {matchExpressions: [{key: env, operator: In, values: [prod]}]}]}}}`
	dev, prod = "metadata: {labels: {env: dev}}", "metadata: {labels: {env: prod}}"
)

func TestDecide(t *testing.T) {
	mixed, mixedLive := apps(generatedApp("a"), generatedApp("b")), apps(liveApp("b", edited), liveApp("c"))
	policy := func(name string) string { return "spec: {syncPolicy: {applicationsSync: " + name + "}}" }
	reverse := []string{twoSteps, "spec: {strategy: {deletionOrder: reverse}}"}
	for name, test := range map[string]struct {
		set             []string
		general         string
		generated, live []*argo.Application
		want            string
	}{
		"sync":                  {generated: mixed, live: mixedLive, want: "create a, update b spec, delete c"},
		"create-only":           {set: []string{policy("create-only")}, generated: mixed, live: mixedLive, want: "create a"},
		"create-update":         {set: []string{policy("create-update")}, generated: mixed, live: mixedLive, want: "create a, update b spec"},
		"create-delete":         {set: []string{policy("create-delete")}, generated: mixed, live: mixedLive, want: "create a, delete c"},
		"a general policy wins": {set: []string{policy("sync")}, general: "create-only", generated: mixed, live: mixedLive, want: "create a"},
		"an app of nobody":      {generated: mixed[:1], live: apps(generatedApp("a"), generatedApp("z")), want: "update a metadata.ownerReferences"},
		"an app of an earlier set": {
			generated: mixed[:1], live: apps(liveApp("a", ownedBy("shop", "old")), liveApp("z", ownedBy("shop", "old"))), want: "update a metadata.ownerReferences",
		},
		"an app of another set":     {generated: mixed[:1], live: apps(liveApp("a", ownedBy("other", "x")), liveApp("c")), want: "skip a, keep c"},
		"an app of another project": {generated: mixed[:1], live: apps(generatedApp("a", "spec: {project: theirs}"), liveApp("c")), want: "skip a, keep c"},
		"an app on its way out":     {generated: mixed[:1], live: apps(liveApp("a", deleting, "metadata: {finalizers: null}"), liveApp("c", deleting))},
		"duplicates":                {generated: apps(generatedApp("b"), mixed[0], generatedApp("b")), live: mixedLive, want: "create a, delete c, skip b"},
		"no such project":           {generated: apps(generatedApp("b", "spec: {project: x}")), live: mixedLive, want: "delete c, skip b"},
		"no such cluster":           {generated: apps(generatedApp("b", "spec: {destination: {name: x}}")), live: mixedLive, want: "delete c, skip b"},
		"renamed to what is wrong":  {generated: apps(generatedApp("C")), live: mixedLive[1:], want: "skip C, keep c"},
		"paused":                    {live: apps(liveApp("c"), liveApp("paused")), want: "delete c, keep paused"},
		"its cluster is gone": {
			live: apps(liveApp("a", "spec: {destination: {name: x}}"), liveApp("b", "spec: {destination: {name: x}}", "metadata: {finalizers: null}")), want: "delete b, keep a",
		},
		"in reverse":        {set: reverse, live: apps(liveApp("a", dev), liveApp("b", prod), liveApp("c")), want: "delete b"},
		"in reverse, later": {set: reverse, live: apps(liveApp("a", dev), liveApp("b", prod, deleting))},
		"a rollout takes auto-sync over": {
			set: []string{twoSteps}, generated: apps(generatedApp("a", "spec: {syncPolicy: {automated: {}}}")),
			live: apps(liveApp("a", "spec: {syncPolicy: {automated: {}}}")), want: "update a metadata.annotations spec",
		},
	} {
		set, s := setWith(test.set...), among(test.live...)
		if test.general != "" {
			s.settings.ApplicationSets.Policy, s.settings.ApplicationSets.PolicyOverride = test.general, false
		}
		if got := describe(mustDecide(t, set, test.generated, s), set, s); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestRevise(t *testing.T) {
	ignoring := func(rule string) string { return "spec: {ignoreApplicationDifferences: [" + rule + "]}" }
	sources := func(list string) string { return "spec: {source: null, sources: [" + list + "]}" }
	revisionOfB := ignoring(`{jqPathExpressions: ['.spec.sources[] | select(.repoURL == "b").targetRevision']}`)
	const others = `metadata:
  annotations: {argocd.argoproj.io/refresh: hard, argocd.argoproj.io/hydrate: normal, argocd.argoproj.io/deletion-approved: x, notified.notifications.argoproj.io: x, moorcd.io/rotate: x}
  finalizers: [post-delete-finalizer.argocd.argoproj.io/cleanup, resources-finalizer.argocd.argoproj.io, pre-delete-finalizer.argocd.argoproj.io]`
	// want is empty for no write.
	for name, test := range map[string]struct{ set, template, live, want string }{
		"empty parts":           {template: "spec: {project: '', syncPolicy: {syncOptions: []}, info: [], source: {helm: {}, directory: {recurse: false}, kustomize: {forceCommonLabels: true}}}"},
		"empty parts, live":     {live: "{metadata: {labels: {}}, spec: {syncPolicy: {}, source: {directory: {jsonnet: {}}}}}"},
		"automated is not idle": {live: "spec: {syncPolicy: {automated: {}}}", want: "{}"},
		"what others set":       {live: others},
		"Git approves nothing":  {template: "metadata: {annotations: {argocd.argoproj.io/deletion-approved: x, argocd.argoproj.io/refresh: hard}}"},
		"metadata by hand":      {live: "metadata: {labels: {a: b}, annotations: {a: b}, finalizers: [x/y]}", want: "{}"},
		"preserved": {
			set: "spec: {preservedFields: {labels: [a], annotations: [b]}}", template: "metadata: {labels: {a: first}}",
			live: "metadata: {labels: {a: x, b: x}, annotations: {b: x, general: x}}", want: "metadata: {labels: {a: x}, annotations: {b: x, general: x}}",
		},
		"ignored":             {set: ignoring("{jsonPointers: [/spec/source/path, /metadata/labels/a~1b]}"), live: "{metadata: {labels: {a/b: c}}, " + edited + "}"},
		"ignored for another": {set: ignoring("{name: z, jsonPointers: [/spec/source/path]}"), live: edited, want: "{}"},
		"ignored, with no parent in the template": {set: ignoring("{jsonPointers: [/spec/syncPolicy/automated/prune]}"), live: "spec: {syncPolicy: {automated: {prune: true}}}"},
		"ignored and removed": {
			set: ignoring("{jsonPointers: [/spec/syncPolicy]}"), template: "spec: {syncPolicy: {automated: {}}, source: {path: new}}", want: "spec: {source: {path: new}}",
		},
		"ignored in a list that changes": {
			set: revisionOfB, template: sources("{repoURL: a, targetRevision: v2}, {repoURL: b, targetRevision: main}"),
			live: sources("{repoURL: a, targetRevision: v1}, {repoURL: b, targetRevision: fix}"), want: sources("{repoURL: a, targetRevision: v2}, {repoURL: b, targetRevision: fix}"),
		},
		"ignored in a list that is rearranged": {
			set: revisionOfB, template: sources("{repoURL: b, targetRevision: main}, {repoURL: a, targetRevision: v1}"),
			live: sources("{repoURL: a, targetRevision: v1}, {repoURL: b, targetRevision: fix}"), want: sources("{repoURL: b, targetRevision: main}, {repoURL: a, targetRevision: v1}"),
		},
		"an ignored item": {
			set: ignoring(`{jqPathExpressions: ['.spec.info[] | select(.name == "mine")']}`), template: "spec: {info: [{name: a, value: new}]}",
			live: "spec: {info: [{name: mine, value: x}, {name: a, value: old}]}", want: "spec: {info: [{name: mine, value: x}, {name: a, value: new}]}",
		},
	} {
		s := among(liveApp("a", test.live))
		s.settings.ApplicationSets.PreservedAnnotations = []string{"general"}
		updates := mustDecide(t, setWith(test.set), apps(generatedApp("a", test.template)), s).Update
		if (len(updates) == 0) != (test.want == "") {
			t.Errorf("%s: %d updates", name, len(updates))
		} else if test.want != "" {
			if diff := cmp.Diff(liveApp("a", test.want), updates[0].Next, cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("%s: %s", name, diff)
			}
		}
	}
}

func TestValuesCompareByMeaning(t *testing.T) {
	with := func(app *argo.Application, values string) *argo.Application {
		app.Spec.Source.Helm = &argo.ApplicationSourceHelm{ValuesObject: &runtime.RawExtension{Raw: []byte(values)}}
		return app
	}
	for values, want := range map[string]int{`{"b": "\u003c", "a": 1}`: 0, `{"a":1,"b":"<","c":null}`: 1} {
		s := among(with(liveApp("a"), `{"a":1,"b":"<"}`))
		if got := len(mustDecide(t, setWith(), apps(with(generatedApp("a"), values)), s).Update); got != want {
			t.Errorf("%s: %d updates, want %d", values, got, want)
		}
	}
}

func TestBadRules(t *testing.T) {
	step := func(fields string) string {
		return "spec: {strategy: {type: RollingSync, rollingSync: {steps: [" + fields + "]}}}"
	}
	for set, want := range map[string]string{
		"spec: {ignoreApplicationDifferences: [{jsonPointers: [spec]}]}":      "spec.ignoreApplicationDifferences[0].jsonPointers",
		"spec: {ignoreApplicationDifferences: [{jqPathExpressions: ['.[']}]}": "spec.ignoreApplicationDifferences[0].jqPathExpressions",
		step("{}, {matchExpressions: [{key: a, operator: in}]}"):              "steps[1].matchExpressions[0].operator",
		step("{maxUpdate: '2'}"): "steps[0].maxUpdate",
		step("{maxUpdate: -1}"):  "steps[0].maxUpdate",
	} {
		if _, err := decide(setWith(set), nil, among()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", set, err, want)
		}
	}
}

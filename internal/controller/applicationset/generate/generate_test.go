package generate_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/applicationset/generate"
	"github.com/moorcd/moor/internal/settings"
)

func namesOf(result generate.Result) (names []string) {
	for _, app := range result.Applications {
		names = append(names, app.Name)
	}
	return names
}

func wantError(t *testing.T, result generate.Result, err error, want string) {
	t.Helper()
	if _, ok := errors.AsType[*generate.Error](err); !ok || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
	if len(result.Applications) > 0 {
		t.Errorf("got %d Applications beside an error", len(result.Applications))
	}
}

func TestCases(t *testing.T) {
	w := newWorld(t)
	for _, file := range []string{"generators.yaml", "combining.yaml", "templates.yaml"} {
		var cases map[string]struct {
			argo.ApplicationSetSpec
			Go      bool
			Name    string
			Options generate.Options
			Names   []string
			App     *argo.Application
			Error   string
		}
		load(t, file, &cases)
		for name, c := range cases {
			t.Run(name, func(t *testing.T) {
				set := &argo.ApplicationSet{Spec: c.ApplicationSetSpec}
				set.Namespace, set.Spec.GoTemplate = "argocd", c.Go
				set.Spec.Template.Name += c.Name
				before := set.DeepCopy()
				result, err := generate.Applications(t.Context(), set, w, c.Options)
				if diff := cmp.Diff(before, set); diff != "" {
					t.Errorf("the set was changed:\n%s", diff)
				}
				if c.Error != "" {
					wantError(t, result, err, c.Error)
					return
				}
				check(t, err)
				diff := cmp.Diff(c.Names, namesOf(result))
				if c.App != nil {
					diff = cmp.Diff([]*argo.Application{c.App}, result.Applications, cmpopts.EquateEmpty())
				}
				if diff != "" {
					t.Errorf("-want +got:\n%s", diff)
				}
			})
		}
	}
}

func TestATemplateCannotChangeTheWorld(t *testing.T) {
	w := newWorld(t)
	set := setOf(t, `{goTemplate: true, generators: [plugin: {configMapRef: {name: p}}],
  template: {metadata: {name: '{{ .limits.cpu }}{{ $_ := set .limits "cpu" 9 }}'}}}`)
	for range 2 {
		result, err := generate.Applications(t.Context(), set, w, generate.Options{})
		check(t, err)
		if diff := cmp.Diff([]string{"2"}, namesOf(result)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestAnErrorOfTheWorldIsWrapped(t *testing.T) {
	w := &world{err: errors.New("no answer")}
	for kind, spec := range map[string]string{"git": "{files: [path: a]}", "pullRequest": "{}", "scmProvider": "{}", "plugin": "{}"} {
		set := setOf(t, fmt.Sprintf("generators: [list: {elements: [{a: b}]}, %s: %s]", kind, spec))
		result, err := generate.Applications(t.Context(), set, w, generate.Options{})
		wantError(t, result, err, "spec.generators[1]."+kind+": no answer")
		if !errors.Is(err, w.err) || result.RequeueAfter == 0 {
			t.Errorf("%s: got %#v and an interval of %v", kind, err, result.RequeueAfter)
		}
	}
}

func TestAPanicIsAnError(t *testing.T) {
	result, err := generate.Applications(t.Context(), setOf(t, "generators: [list: {elements: [{a: b}]}, clusters: {}]"), nil, generate.Options{})
	wantError(t, result, err, "the set could not be worked out")
}

func TestAMatrixDoesNotRepeatARequest(t *testing.T) {
	w := newWorld(t)
	for _, second := range []string{"pullRequest: {}", `git: {files: [path: "{{name}}.yaml"]}`} {
		w.requests = 0
		_, err := generate.Applications(t.Context(), setOf(t, "generators: [matrix: {generators: [clusters: {}, "+second+"]}]"), w, generate.Options{})
		check(t, err)
		if w.requests != 1 {
			t.Errorf("%s made %d requests", second, w.requests)
		}
	}
}

func TestClusterSecrets(t *testing.T) {
	const a, b = "https://a.example.com", "https://b.example.com"
	bad := errors.New("is spoilt")
	for name, c := range map[string]struct {
		clusters settings.Clusters
		names    []string
		err      string
	}{
		"the local cluster has a Secret": {clusters: settings.Clusters{{Secret: "s", Name: "here", Server: argo.KubernetesInternalAPIServerAddr}}, names: []string{"here"}},
		"a bad login keeps its row":      {clusters: settings.Clusters{{Secret: "s", Name: "a", Server: a, Err: bad}}, names: []string{"a", "in-cluster"}},
		"one cluster in two Secrets":     {clusters: settings.Clusters{{Secret: "s", Name: "a", Server: a}, {Secret: "t", Name: "a", Server: a}}, names: []string{"a", "in-cluster"}},
		"one name for two servers":       {clusters: settings.Clusters{{Secret: "s", Name: "a", Server: a}, {Secret: "t", Name: "a", Server: b}}, err: `Secrets s and t give the name "a"`},
		"no server":                      {clusters: settings.Clusters{{Secret: "s", Name: "a", Err: bad}}, err: "is spoilt"},
	} {
		t.Run(name, func(t *testing.T) {
			set := setOf(t, `{generators: [clusters: {}], template: {metadata: {name: "{{name}}"}}}`)
			result, err := generate.Applications(t.Context(), set, &world{Declared: c.clusters}, generate.Options{})
			if c.err != "" {
				wantError(t, result, err, c.err)
			} else if diff := cmp.Diff(c.names, namesOf(result)); err != nil || diff != "" {
				t.Error(err, diff)
			}
		})
	}
}

func TestOnlyNewGlobbingEntersSubmodules(t *testing.T) {
	w := &world{tree: fstest.MapFS{
		".gitmodules": {Data: []byte("[submodule \"lib\"]\n\tpath = lib\n\turl = https://example.com/lib\n")},
		"lib/a.json":  {}, "own/a.json": {},
	}}
	set := setOf(t, `{generators: [git: {files: [path: "*/a.json"]}], template: {metadata: {name: "{{path}}"}}}`)
	for newGlobbing, want := range map[bool][]string{false: {"own"}, true: {"lib", "own"}} {
		result, err := generate.Applications(t.Context(), set, w, generate.Options{NewGlobbing: newGlobbing})
		if diff := cmp.Diff(want, namesOf(result)); err != nil || diff != "" {
			t.Error(err, diff)
		}
	}
}

func TestRequeueAfter(t *testing.T) {
	for generators, want := range map[string]time.Duration{
		"list: {}, clusters: {}": 0,
		"git: {}":                3 * time.Minute,
		"pullRequest: {}, scmProvider: {}, plugin: {}":           30 * time.Minute,
		"git: {}, plugin: {requeueAfterSeconds: 10}":             10 * time.Second,
		"git: {requeueAfterSeconds: 0}, plugin: {}":              30 * time.Minute,
		"git: {requeueAfterSeconds: -5}":                         0,
		"git: {requeueAfterSeconds: 99999999999999}":             365 * 24 * time.Hour,
		"merge: {generators: [matrix: {generators: [git: {}]}]}": 3 * time.Minute,
	} {
		result, _ := generate.Applications(t.Context(), setOf(t, "generators: ["+generators+"]"), &world{}, generate.Options{})
		if result.RequeueAfter != want {
			t.Errorf("%s: got %v, want %v", generators, result.RequeueAfter, want)
		}
	}
}

func TestLimits(t *testing.T) {
	list := func(key string, n int) string {
		return "list: {elements: [" + strings.Repeat("{"+key+": x},", n) + "]}"
	}
	long := strings.Repeat("x", 100_000)
	w := &world{tree: fstest.MapFS{
		"large.yaml":   {Data: make([]byte, 3<<20)},
		"aliases.yaml": {Data: []byte("a: &a " + long + "\nb: [" + strings.Repeat("*a,", 500) + "]")},
		"keys.json":    {Data: []byte("? " + long + "\n: [" + strings.Repeat("1,", 500) + "]")},
	}}
	for name, c := range map[string]struct{ spec, err string }{
		"rows of a matrix": {"generators: [matrix: {generators: [" + list("a", 200) + "," + list("b", 200) + "]}]", "matrix: gives more than 20000 rows"},
		"size of the rows": {"generators: [matrix: {generators: [list: {elements: [a: " + long + "]}," + list("b", 2000) + "]}]", "the parameters of the set take more than 128 MiB"},
		"size of the apps": {"{generators: [" + list("a", 2000) + "], template: {metadata: {name: " + long + "}}}", "the Applications of the set take more than 128 MiB"},
		"a large file":     {"generators: [git: {files: [path: large.yaml]}]", "large.yaml: is larger than 2 MiB"},
		"aliases":          {"generators: [git: {files: [path: aliases.yaml]}]", "aliases.yaml: a value is larger than 8 MiB"},
		"flattened keys":   {"generators: [git: {files: [path: keys.json]}]", "keys.json: a value is larger than 8 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := generate.Applications(t.Context(), setOf(t, c.spec), w, generate.Options{})
			wantError(t, result, err, c.err)
		})
	}
}

package policy

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	"github.com/moorcd/moor/internal/plan"
)

func TestRules(t *testing.T) {
	for name, c := range map[string]struct{ source, library, want string }{
		"on an object": {
			source: `deny contains "no team" if not input.metadata.labels.team`,
			want:   "deny debug: no team"},
		"on the plan": {
			source: `require_approval contains s.name if { some s in input.steps; s.action == "delete" }`,
			want:   "require_approval plan: data"},
		"both under one name": {
			source: "deny contains `no team` if not input.metadata.labels.team\ndeny contains `no ticket` if not input.app.metadata.annotations.ticket",
			want:   "deny plan: no ticket\ndeny debug: no team"},
		"an object cannot pose as its destination": {
			source: `deny contains "no pods" if { input.kind == "Pod"; input.destination.labels.env == "prod" }`,
			want:   "deny debug: no pods"},
		"a message with its step": {
			source: `warn contains {"msg": "port", "step": s} if { some s in input.steps; s.before.spec.port != s.after.spec.port }`,
			want:   "warn web: port"},
		"boolean": {
			source: "default deny := false\ndeny if input.operation.user == `ann`\ndeny if input.kind == `Job`",
			want:   "deny plan: the rule deny holds (a.rego:3)"},
		"deny by default": {
			source: "default deny := true\ndeny := false if input.kind == `Service`",
			want:   "deny debug: the rule deny holds (a.rego:2)"},
		"else": {
			source: `deny := false if input.kind == "Pod" else := "other"`,
			want:   "deny web: other"},
		"keys of an object": {
			source: `deny[msg] if { input.kind == "Pod"; msg := input.metadata.name }`,
			want:   "deny debug: debug"},
		"a set as a whole": {
			source: `deny := {s.name | some s in input.steps; not s.before}`,
			want:   "deny plan: debug"},
		"conftest's names, in the old syntax": {
			source: "package k8s.pods\nviolation[{\"msg\": m}] { re_match(`latest$`, input.spec.containers[_].image); m := `tag` }\nwarn_port[`port`] { input.spec.port > 80 }",
			want:   "deny debug: tag\nwarn web: port"},
		"the old syntax with a keyword as a name": {
			source: "contains(list, x) { list[_] == x }\ndeny[`pod`] { contains([`Pod`], input.kind) }",
			want:   "deny debug: pod"},
		"the old syntax with new keywords": {
			source: "import future.keywords\ndeny contains `pod` if re_match(`^P`, input.kind)",
			want:   "deny debug: pod"},
		"conftest's exceptions": {
			source: "deny_all contains input.kind\nexception contains [`all`] if input.metadata.name == `web`",
			want:   "deny debug: Pod"},
		"through a library": {
			source:  "import data.lib\ndeny contains `no team` if not lib.labelled(lib.object)",
			library: "package lib\nobject := input.review.object if input.review else := input\nlabelled(o) if { o.kind; o.metadata.labels.team }",
			want:    "deny debug: no team"},
		"the plan through a function": {
			source: "size(p) := count(object.get(p, `steps`, []))\nwarn contains $`{size(input)} steps`",
			want:   "warn plan: 3 steps"},
		"an object rule called from a plan rule": {
			source: "pod if input.kind == `Pod`\ndeny contains s.name if { some s in input.steps; o := s.after; pod with input as o }",
			want:   "deny plan: debug"},
		"every": {
			source: `warn contains "all in shop" if every s in input.steps { s.namespace == input.destination.namespace }`,
			want:   "warn plan: all in shop"},
		"the whole object": {
			source: `deny contains "latest" if { walk(input, [_, "sh:latest"]) }`,
			want:   "deny debug: latest"},
		"the whole plan": {
			source: `deny contains "data" if { input.app; walk(input, [_, "data"]) }`,
			want:   "deny plan: data"},
		"stringData": {
			source: `deny if input.stringData`,
			want:   "warn plan: a.rego:2: input.stringData is never set: Moor moves its keys to input.data"},
		"negation and or": {
			source: "import future.keywords.not\nimport future.keywords.or\ndeny contains `x` if { input.kind == `Job` or not input.metadata.labels.team }",
			want:   "deny debug: x"},
		"saved on Windows": {
			source: "\ufeffpackage main\r\n# METADATA\r\n# title: pod\r\ndeny contains rego.metadata.rule().title if {\r\n\tinput.kind == `Pod`\r\n}\r\n",
			want:   "deny debug: pod"},
		"saved with CR": {
			source: "package main\r# no pods\rdeny contains `pod` if input.kind == `Pod`\r",
			want:   "deny debug: pod"},
		"a misspelt boolean": {
			source: "default deny := false\nDeny if input.kind\ntest_a if true",
			want:   "warn plan: a.rego:3: Deny is never used; Moor reads the rules named deny, warn and require_approval"},
		"no input at all": {
			source: `deny contains "frozen"`,
			want:   "deny plan: frozen"},
		"an answer of unknown form": {
			source: `deny contains {"reason": 1}`,
			want:   `deny plan: {"reason": 1}`},
		"a misspelt rule, and an unused file": {
			source: "deny if input.kind == `Job`\ndenny contains `x`", library: "package other\nallow := false",
			want: "warn plan: a.rego:3: denny is never used; Moor reads the rules named deny, warn and require_approval\n" +
				"warn plan: b.rego: nothing in this file is used; Moor reads the rules named deny, warn and require_approval"},
	} {
		t.Run(name, func(t *testing.T) {
			modules := files(c.source)
			if c.library != "" {
				modules = files(c.source, c.library)
			}
			if diff := cmp.Diff(c.want, lines(Compile(modules).Evaluate(t.Context(), shop(t)))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestWhatDoesNotCompileDenies(t *testing.T) {
	for source, want := range map[string]string{
		"deny contains m if {\n m := }":                                   "a.rego:3: unexpected }",
		"deny[m] {\n m := }":                                              "a.rego:3: unexpected }",
		"deny contains m if input.kind":                                   "a.rego:2: var m is unsafe",
		"allow if input.kind == `Pod`":                                    "a.rego: there is no rule named deny",
		"deny if input.changes[_].action == `delete`":                     "a.rego:2: there is no input.changes",
		"deny if { p := input; p.plan.steps }":                            "there is no input.plan",
		"deny if {\n some s in input.steps\n s.verb == `delete` }":        "a.rego:4: there is no input.steps[_].verb",
		"f(s) if s.verb\ndeny if every s in input.steps { f(s) }":         "a.rego:2: there is no input.steps[_].verb",
		"import input.app\ndeny if app.spec.projct == `a`":                "there is no input.app.spec.projct",
		"deny if input.project == `a`":                                    "input.project is never",
		"deny if { input.kind == `Pod`; input.action == `delete` }":       "there is no input.action: a step has",
		"# package main":                                                  "a.rego: empty module",
		"deny if input.steps.action":                                      "input.steps has no fields",
		"deny if [s | some s in input.steps; s.action == `prune`] != []":  `is never "prune"`,
		"deny if input.operation.type in {`sync`, `rollback`}":            `is never "rollback"`,
		"deny if input.steps[_].before == null":                           "is never null",
		"deny if { input.steps; input.kind == `Pod` }":                    "reads both input.steps",
		"deny if input.kind in data.forbidden":                            "no rule of this policy defines data.forbidden",
		"deny if http.send({})":                                           "a.rego:2: the built-in http.send is not allowed",
		"deny if net.lookup_ip_addr(`localhost`)":                         "net.lookup_ip_addr is not allowed",
		"deny contains opa.runtime().env.HOME":                            "opa.runtime is not allowed",
		"deny if time.now_ns() > 0":                                       "time.now_ns is not allowed",
		"deny if json.match_schema(input, {})":                            "json.match_schema is not allowed",
		"f() := 1\ndeny contains x if { x := f() with f as opa.runtime }": "a.rego:3:",
	} {
		set := Compile(files(source))
		findings := set.Evaluate(t.Context(), Input{})
		if err := set.Err(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s:\ngot %v, want %q", source, err, want)
		} else if len(findings) != 1 || findings[0].Level != Deny || !findings[0].Failed || !strings.Contains(findings[0].Message, want) {
			t.Errorf("%s:\nfound %v", source, findings)
		}
	}
}

func TestWhatFailsDenies(t *testing.T) {
	var doubling strings.Builder
	for i := range 40 {
		fmt.Fprintf(&doubling, "s%d := concat(``, [s%d, s%[2]d]); ", i+1, i)
	}
	denies := func(t *testing.T, source, want string) {
		t.Helper()
		findings := Compile(files(source)).Evaluate(t.Context(), shop(t))
		if len(findings) != 1 || findings[0].Level != Deny || !findings[0].Failed || !strings.Contains(lines(findings), want) {
			t.Errorf("%s:\ngot %q, want %q", source, lines(findings), want)
		}
	}
	for source, want := range map[string]string{
		"warn if to_number(input.kind) > 1":                                                   "deny debug: could not be evaluated: a.rego:2: to_number",
		"n := s.name if some s in input.steps\nwarn contains n":                               "deny plan: could not be evaluated: a.rego:2: rule data.main.n produced conflicting values",
		"warn if count(numbers.range(1, 1000000000)) == 0":                                    "too much memory",
		"r := numbers.range(1, 1000)\nwarn if [sprintf(`%999999d`, [i]) | some i in r] == []": "too much memory",
		"warn if bits.lsh(1, 100000000000) == 0":                                              "too much memory",
		"warn if { s0 := `ab`; " + doubling.String() + "s40 == `` }":                          "too much memory",
	} {
		// A bubble's clock stands still while the query computes, so no time limit comes first on a slow machine.
		synctest.Test(t, func(t *testing.T) { denies(t, source, want) })
	}
	denies(t, "r := numbers.range(1, 9999)\nwarn if { input.kind; r[_] + r[_] + r[_] < 0 }", "deny debug: could not be evaluated: a.rego:3: it took more than 1s")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if got := lines(Compile(files("warn if input.kind")).Evaluate(ctx, shop(t))); !strings.HasPrefix(got, "deny") {
		t.Errorf("an evaluation that was cut short found %q", got)
	}
}

func TestPoliciesStandApart(t *testing.T) {
	first := files("pardon := false\ndeny contains `first` if not pardon")
	second := files("pardon := true\ndeny contains `second` if not pardon\nwarn contains input.kind")
	second[0].Policy = "q"
	set := Join(Compile(second), nil, Compile(first))
	in := shop(t)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			if got := lines(set.Evaluate(t.Context(), in)); got != "deny plan: first\nwarn debug: Pod\nwarn web: Service" {
				t.Error(got)
			}
		})
	}
	group.Wait()
	var none *Set
	if none.Err() != nil || none.Evaluate(t.Context(), in) != nil || !Join(none).Empty() {
		t.Error("a nil set has something to say")
	}
}

func TestReadFiles(t *testing.T) {
	fsys := fstest.MapFS{"p/a.rego": {}, "p/lib/b.rego": {}, "p/.git/c.rego": {}, "p/README.md": {}, "empty/x": {}}
	for root, want := range map[string]string{
		"p":        "my/a.rego my/lib/b.rego ",
		".":        "my/p/a.rego my/p/lib/b.rego ",
		"p/a.rego": "my ",
		"empty":    "policy my: the folder holds no .rego file",
		"gone":     "policy my: file does not exist",
	} {
		modules, err := ReadFiles(fsys, root, "my")
		got := ""
		for _, m := range modules {
			got += m.File + " "
		}
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", root, got, want)
		}
	}
}

func BenchmarkEvaluate(b *testing.B) {
	set := Compile(files("deny if endswith(input.spec.containers[_].image, `:latest`)\nwarn if input.steps[_].action == `delete`"))
	in := shop(b)
	in.Plan.Steps = nil
	for i := range 100 {
		pod := named("Pod", fmt.Sprint("p", i), "spec: {containers: [{name: a, image: 'sh:1'}]}")
		in.Plan.Steps = append(in.Plan.Steps, step(b, plan.Update, http.MethodPatch, pod, pod))
	}
	for b.Loop() {
		if findings := set.Evaluate(b.Context(), in); len(findings) > 0 {
			b.Fatal(findings)
		}
	}
}

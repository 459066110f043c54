package render

import (
	"context"
	"encoding/base64"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/moorcd/moor/internal/manifest"
)

// program returns a moor.ts with the SDK as m and a function cm(name, v) on line 1, so that code starts on line 2.
func program(code string) files {
	return files{"app/moor.ts": `import * as m from "moor"; const cm = (name: string, v?: unknown): m.Manifest => ` +
		`({apiVersion: "v1", kind: "ConfigMap", metadata: {name}, data: {v}});` + "\n" + code}
}

// returning is a program that returns an expression, with its context as c.
func returning(expression string) files {
	return program("export default (c: m.Context) => " + expression + ";")
}

var smallChart = files{
	"charts/web/Chart.yaml":        "apiVersion: v2\nname: web\nversion: 1.0.0\n",
	"charts/web/values.yaml":       "a: chart\nb: chart\nc: chart\n",
	"charts/web/templates/cm.yaml": config("{{ .Release.Name }}", `"{{ .Release.Namespace }} {{ .Values.a }} {{ .Values.b }} {{ required .Values.b .Values.c }}"`),
}

func TestTypeScriptResults(t *testing.T) {
	runExamples(t, map[string]example{
		"one object": {files: returning(`cm("a", "1")`), want: "a=1", tool: "TypeScript"},
		"nested": {
			files: returning(`[[cm("a"), undefined], false, null, {apiVersion: "v1", kind: "List", items: [cm("b"), [cm("c")]]}]`),
			want:  "a | b | c",
		},
		"async": {files: program(`async function* names() { yield "a"; }
			export default async () => { const all = []; for await (const n of names()) all.push(cm(n)); return all; };`), want: "a"},
		"modern syntax": {files: program(`enum E { A = "a" } class C { #n = 1; static s = [E.A].at(-1)!; get n() { return this.#n ** 2; } }
			export default () => cm(C.s, String(new C()?.n ?? 0) + new Date(0).getHours()) satisfies object;`), want: "a=10"},
		"context": {
			files: returning(`cm(c.app.name, [c.app.namespace, c.app.project, c.app.revision, c.cluster.version, c.cluster.has("example.com/v1"), c.cluster.has("x/v1")].join())`),
			want:  "shop=prod,retail,0123456789abcdef,v1.31.2,true,false",
		},
		"parameters": {
			files: returning(`cm("a", JSON.stringify(c.params))`), want: `a={"e":"","l":["x"],"m":{"k":"v"}}`, unsupported: []string{"plugin.env"},
			spec: `plugin: {name: moor.ts, env: [{name: A, value: b}], parameters: [{name: e, string: ""}, {name: l, array: [x]}, {name: m, map: {k: v}}]}`,
		},
		"other files beside it": {
			files: returning(`cm("a")`).with(files{"app/package.json": "{}", "app/tsconfig.json": "// c\n{}", "app/b.yaml": config("b", "b"), "app/kustomization.yaml": ""}),
			spec:  "directory: {recurse: true}", want: "a", unsupported: []string{"directory beside moor.ts"},
		},
		"imports": {
			files: program(`import {a} from "../lib/a.js"; import b from "../lib"; import j from "./d.json"; import y from "./d.yaml";
				export default () => cm("x", [a, b, j.k, y.k].join());`).with(files{
				"lib/a.ts": wide(`export const a: string = "é";`), "lib/index.ts": `export default "b";`, "app/d.json": `{"k": 1}`, "app/d.yaml": wide("k: two\n"),
			}),
			want: "x=é,b,1,two",
		},
		"reads": {
			files: returning(`cm("x", [m.readText("t"), m.readJSON("/d/j").k, m.readYAML("../d/y").k, m.readDir("/d"), m.exists("t"), m.exists("u")].join(" "))`).
				with(files{"app/t": "text", "d/j": `{"k": 1}`, "d/y": "k: 2"}),
			want: "x=text 1 2 j,y true false",
		},
		"encoders": {
			files: returning(`cm("x", m.base64("é") + m.sha256("").slice(0, 4) + m.toYAML({b: [1], a: "no"}))`), want: "x=w6k=e3b0a: \"no\"\nb:\n- 1\n",
		},
		"origins": {
			files: program(`import {b} from "./my é/b";
				export default () => [
					{apiVersion: "v1", kind: "ConfigMap", metadata: {name: "a"}},
					{...b, metadata: {name: "b"}}, m.readObjects("c.yaml"), JSON.parse(JSON.stringify(cm("d")))];`).with(files{
				"app/my é/b.ts": "// ü\n\nexport const b = {\n apiVersion: 'v1', kind: 'ConfigMap'};", "app/c.yaml": "\n" + config("c", "c"),
			}),
			want: "a | b | c=c | d", origins: "app/moor.ts:4 app/my é/b.ts:3 app/c.yaml:2 app/moor.ts",
		},
		"protect": {
			files: program(`const a = cm("a"), b = {...a, kind: "Secret"}; export default () => [m.protect([a]), b];`), show: "metadata.annotations",
			want: "a=map[moorcd.io/protect:true] | a",
		},
		"remote chart": {
			files:  returning(`m.helm({repo: "https://charts.example", chart: "db", version: "1.x"})`),
			remote: world{"https://charts.example db 1.x": {"Chart.yaml": chartFile("db"), "templates/a.yaml": config("db", "x")}},
			want:   "db=x", origins: "https://charts.example/db@1.x//templates/a.yaml",
		},
		"encrypted file": {
			files: program(`import v from "./v.yaml"; export default () => cm("a", v.p);`).with(files{"app/v.yaml": sealed("p: «x»")}), change: withKeys, want: "a=x",
		},
		"chart": {
			files: returning(`[m.helm({chart: "../charts/web", valueFiles: ["v.yaml"], values: {c: 3}}), m.helm({chart: "/charts/web", releaseName: "r", namespace: "n"})]`).
				with(smallChart).with(files{"app/v.yaml": "b: file\nc: file"}),
			want: "shop=prod chart file 3 | r=n chart chart chart", origins: "charts/web/templates/cm.yaml charts/web/templates/cm.yaml",
		},
	})
}

func TestTypeScriptErrors(t *testing.T) {
	failing := func(code, want string) example { return example{files: program(code), err: want} }
	giving := func(expression, want string) example { return example{files: returning(expression), err: want} }
	runExamples(t, map[string]example{
		"named but absent":  {files: files{"app/a.yaml": config("a", "a")}, spec: "plugin: {name: moor.ts}", err: "app/moor.ts: file does not exist"},
		"no default export": failing(`export const a = 1;`, "app/moor.ts: it must export a function"),
		"nothing":           giving(`{}`, "app/moor.ts: the program returned no objects"),
		"empty":             giving(`[[], false]`, "the program returned no objects"),
		"text":              giving(`[cm("a"), "b"]`, "app/moor.ts: the program returned a string in place of an object"),
		"empty object":      giving(`[cm("a"), {}]`, "not a Kubernetes object"),
		"map of objects":    giving(`({a: cm("a")})`, "app/moor.ts: apiVersion is missing"),
		"promise":           giving(`[cm("a"), Promise.resolve(cm("b"))]`, "a Promise in place of an object; await it"),
		"never settled":     giving(`new Promise(() => {})`, "a promise that nothing will settle"),
		"no name":           giving("[\n{apiVersion: 'v1', kind: 'ConfigMap', metadata: {}}]", "app/moor.ts:3: …name"),
		"NaN":               giving(`cm("a", Number("x"))`, `app/moor.ts:1: the field "v" is NaN`),
		"syntax":            failing("\nconst a = 1 '"+secret+"';", `app/moor.ts:3: Expected ";" but found a string`),
		"syntax in quotes":  failing(`f(1 "`+secret+`");`, `app/moor.ts:2: Expected ")" but found a string`),
		"bad pattern":       giving(`cm("a", /(?<a>x)(?<a>x)[z-a]/.source)`, "app/moor.ts:2: "),
		"thrown": {
			files: program("import {f} from './lib';\nexport default () => f();").with(files{"app/lib.ts": "type T = 1;\nexport function f() {\n throw new Error('no zone');\n}"}),
			err:   "app/lib.ts:3: no zone (called from app/moor.ts:3)",
		},
		"thrown text":     failing("\nthrow 'no';", "app/moor.ts:3: the program threw no"),
		"thrown later":    failing("export default async () => { await 1;\n return (null as any).x; };", "app/moor.ts:3: TypeError"),
		"never awaited":   failing("export default () => { (async () => {\n throw new Error('lost'); })(); return cm('a'); };", "app/moor.ts:3: lost"),
		"top-level await": failing("await 1;", "app/moor.ts:2: await works only inside a function"),
		"clock":           giving(`cm("a", Date.now())`, "app/moor.ts:2: a program has no clock"),
		"date":            giving(`cm("a", new Date())`, "app/moor.ts:2: a program has no clock"),
		"randomness":      giving(`cm("a", Math.random())`, "app/moor.ts:2: a program has no randomness"),
		"network":         giving(`fetch("https://example.com")`, "app/moor.ts:2: fetch is not defined: a program has no network"),
		"environment":     giving(`process.env.A`, "app/moor.ts:2: process is not defined: a program runs without Node.js"),
		"node":            failing(`import fs from "node:fs"; fs.x();`, `app/moor.ts:2: cannot import "node:fs": a program runs without Node.js`),
		"package":         failing(`import "lodash";`, `app/moor.ts:2: cannot import "lodash": Moor installs no packages`),
		"absent import":   failing(`import "./b";`, `app/moor.ts:2: cannot import "./b": the repository has no file app/b.ts`),
		"absent export":   failing(`import {x} from "moor"; x();`, `app/moor.ts:2: No matching export in "moor" for import "x"`),
		"import outside":  failing(`import "../../b.ts";`, "app/moor.ts:2: …outside the repository"),
		"import pattern":  giving("import(`./${c.app.name}.ts`)", "app/moor.ts:2: the path of an import must be a plain string"),
		"require pattern": giving(`require("./" + c.app.name)`, "app/moor.ts:2: the path of an import must be a plain string"),
		"read outside":    giving(`m.readText("../../b")`, "app/moor.ts:2: …outside the repository"),
		"absent file":     giving(`m.readYAML("b.yaml")`, "app/moor.ts:2: app/b.yaml: file does not exist"),
		"bad YAML":        {files: program(`import "./d.yaml";`).with(files{"app/d.yaml": "a: 1\nb: [" + secret}), err: "app/moor.ts:2: app/d.yaml:"},
		"bad JSON":        {files: program(`import "./d.json";`).with(files{"app/d.json": "{\n\"a\": [1,],\n\"b\": 2}"}), err: "app/moor.ts:2: app/d.json:2: invalid JSON"},
		"empty JSON":      {files: returning(`m.readJSON("d")`).with(files{"app/d": ""}), err: "app/d:1: invalid JSON"},
		"recursion":       failing("function f(): any {\n return f(); } export default f;", "app/moor.ts:3: calls are nested more than 2000 deep"),
		"async recursion": failing("async function f(): any {\n return f(); } export default f;", "calls are nested more than 2000 deep"),
		"chart option":    giving(`m.helm({chart: ".", value: {}})`, `app/moor.ts:2: helm: …unknown field "value"`),
		"no chart":        giving(`m.helm({chart: "x"})`, "app/moor.ts:2: helm: there is no Chart.yaml in app/x"),
		"chart fails": {
			files: returning(`m.helm({chart: "/charts/web", values: {b: "` + secret + `", c: ""}})`).with(smallChart),
			err:   "app/moor.ts:2: charts/web/templates/cm.yaml",
		},
		"chart refused": {
			files:  program(`try { m.helm({repo: "https://charts.example", chart: "db", version: "1"}); } catch {} export default () => cm("a");`),
			remote: world{}, err: "app/moor.ts:2: chart db: nothing is at",
		},
		"no keys": {files: returning(`m.readYAML("v.yaml")`).with(files{"app/v.yaml": sealed("p: «x»")}), err: "app/moor.ts:2: app/v.yaml: …moorcd.io/sops"},
		"decrypted value thrown": {
			files:  program(`throw new Error(m.base64("u:" + m.readYAML("v.yaml").p) + " is bad");`).with(files{"app/v.yaml": sealed("p: «" + secret + "»")}),
			change: withKeys, err: "app/moor.ts:2: (hidden) is bad",
		},
		"output twice":   giving(`[m.output("a", 1), m.output("a", 2)]`, `app/moor.ts:2: the output "a" is set twice`),
		"no outputs":     giving(`m.outputsOf("db")`, "app/moor.ts:2: the outputs of app db are not available here"),
		"secret thrown":  failing(`throw new Error("bad " + m.secret("`+secret+`") + "!");`, "app/moor.ts:2: bad (hidden)!"),
		"secret as name": giving(`cm("a-" + m.secret("`+secret+`"))`, "metadata.name holds a secret value"),
		"secret as key":  giving(`cm("a", {[m.secret("`+secret+`")]: 1})`, "the name of a field"),
	})
}

func TestTypeScriptWaves(t *testing.T) {
	const wave, hook = `"argocd.argoproj.io/sync-wave"`, `"argocd.argoproj.io/hook"`
	ordered := func(code, want, err string) example {
		return example{show: "metadata.annotations", want: strings.ReplaceAll(strings.ReplaceAll(want, "(", "=map["+manifest.SyncWave+":"), ")", "]"), err: err,
			files: program(`const [a, b, c] = ["a", "b", "c"].map((n) => cm(n)), note = (o: any, k: string, v: string) => { o.metadata.annotations = {[k]: v}; };
				let all: any = [a, b, c]; ` + code + `; export default () => all;`)}
	}
	runExamples(t, map[string]example{
		"chain":        ordered(`m.dependsOn(a, b); m.dependsOn(b, c)`, "a(2) | b(1) | c", ""),
		"all on one":   ordered(`m.dependsOn(all, b, undefined)`, "a(1) | b | c(1)", ""),
		"after a wave": ordered(`note(b, `+wave+`, "5"); m.dependsOn(a, b, c)`, "a(6) | b(5) | c", ""),
		"before one":   ordered(`note(a, `+wave+`, "0"); m.dependsOn(a, b); m.dependsOn(b, c)`, "a(0) | b(-1) | c(-2)", ""),
		"copies":       ordered(`m.dependsOn(a, b); all = all.map((o) => ({...o, metadata: {...o.metadata, namespace: "n"}}))`, "a(1) | b | c", ""),
		"clones":       ordered(`m.dependsOn(a, b); all = JSON.parse(JSON.stringify(all))`, "a(1) | b | c", ""),
		"no room": ordered(`note(a, `+wave+`, "1"); note(c, `+wave+`, "0"); m.dependsOn(a, b); m.dependsOn(b, c)`, "",
			"app/moor.ts:3: ConfigMap a is set to sync wave 1, but depends on ConfigMap b, which cannot come before wave 1"),
		"cycle":        ordered(`m.dependsOn(a, b); m.dependsOn(b, c); m.dependsOn(c, b)`, "", "app/moor.ts:3: dependsOn forms a cycle: ConfigMap b -> ConfigMap c -> ConfigMap b"),
		"not returned": ordered(`m.dependsOn(a, cm("d"))`, "", "app/moor.ts:3: dependsOn names ConfigMap d, which the program does not return"),
		"later phase":  ordered(`note(b, `+hook+`, "PostSync"); m.dependsOn(a, b)`, "", "ConfigMap a cannot depend on ConfigMap b"),
	})
}

func TestTypeScriptSecretsAreKnownInEveryForm(t *testing.T) {
	in := input(t, files{"charts/web/Chart.yaml": smallChart["charts/web/Chart.yaml"], "charts/web/templates/cm.yaml": config("chart", `{{ printf "u:%s" .Values.p | b64enc }}`)}.
		with(program(`const p = "`+secret+` \"<'&!", early = m.sha256(p); m.secret({p}); console.log("is", p);
		export default () => [[p, "a" + p + "b", encodeURIComponent(p), JSON.stringify({p}), m.toYAML({p: "x: " + p}), early,
			m.base64(p), m.base64("a" + p), m.base64(m.base64("ab" + p))].map((v, i) => cm("c" + i, v)), m.helm({chart: "/charts/web", values: {p}}), cm("plain", "plain")];`)).tree(t), "")
	var printed []string
	in.Print = func(line string) { printed = append(printed, line) }
	result, err := newRenderer(t).Render(t.Context(), in)
	must(t, err)
	for _, o := range result.Objects {
		value, _ := manifest.Field(o.Body(), "data", "v").(string)
		if known := slices.ContainsFunc(result.Secrets, func(s string) bool { return strings.Contains(value, s) }); known != (o.Name != "plain") {
			t.Errorf("%s: %q is known as secret: %t", o.Name, value, known)
		}
	}
	if want := []string{"app/moor.ts:2: is (hidden)"}; !slices.Equal(printed, want) {
		t.Errorf("printed %q, want %q", printed, want)
	}
}

func TestTypeScriptRendersAgainOnlyForWhatItRead(t *testing.T) {
	r := newRenderer(t)
	repository := program(`import v from "../lib"; export default () => cm("a", v + m.exists("/flag") + m.outputsOf("db").get("host"));`).
		with(files{"lib/index.ts": `export default "1";`})
	const host = "h"
	for _, step := range []struct {
		change  files
		host    string
		want    string
		renders int64
	}{
		{nil, host, "a=1falseh", 1},
		{files{"app/README.md": "", "lib/other.ts": ""}, host, "a=1falseh", 1},
		{files{"lib/index.ts": `export default "2";`}, host, "a=2falseh", 2},
		{files{"lib.ts": `export default "3";`}, host, "a=3falseh", 3},
		{files{"flag": ""}, host, "a=3trueh", 4},
		{nil, "i", "a=3truei", 5},
	} {
		repository = repository.with(step.change)
		in := input(t, repository.tree(t), "")
		in.Outputs = func(context.Context, string, string) (Outputs, error) {
			return Outputs{Values: []byte(`{"host": "` + step.host + `"}`)}, nil
		}
		result, err := r.Render(t.Context(), in)
		must(t, err)
		if got := summary(result); got != step.want || r.Stats().Renders != step.renders {
			t.Errorf("after %v: got %q and %d renders, want %q and %d", step.change, got, r.Stats().Renders, step.want, step.renders)
		}
	}
}

func TestTypeScriptOutputs(t *testing.T) {
	outputs := func(in *Input) {
		in.Outputs = func(_ context.Context, app, revision string) (Outputs, error) {
			if app != "db" {
				return Outputs{}, errors.New("no such app")
			}
			return Outputs{Values: []byte(`{"at": "` + revision + `", "url": "u:` + secret + `@db"}`), Secrets: []string{secret}}, nil
		}
	}
	encoded := base64.StdEncoding.EncodeToString([]byte("u:" + secret + "@db"))
	runExamples(t, map[string]example{
		"pinned":    {change: outputs, files: returning(`cm("a", m.outputsOf("db", {revision: "v1"}).get("at") + m.outputsOf("db").has("x"))`), want: "a=v1false"},
		"no output": {change: outputs, files: returning(`m.outputsOf("db").get("x")`), err: `app/moor.ts:2: app db has no output "x"; it has at, url`},
		"no app":    {change: outputs, files: program(`try { m.outputsOf("x"); } catch {} export default () => cm("a");`), err: "app/moor.ts:2: no such app"},
		"secret": {
			change: outputs, files: program(`const url = m.outputsOf("db").get("url"); throw new Error(url.slice(2, -1) + " ` + encoded + `");`),
			err: "app/moor.ts:2: (hidden)@d (hidden)",
		},
	})
}

// Each reader holds the only turn when it asks, and each app's render is in flight when the other asks for it.
func TestTypeScriptAppsThatReadEachOtherDoNotDeadlock(t *testing.T) {
	r := &Renderer{Children: 1}
	t.Cleanup(r.Close)
	tree := returning(`cm("a", m.outputsOf(c.app.name === "a" ? "b" : "a").has("x"))`).tree(t)
	base := input(t, tree, "")
	var bothAsked, done sync.WaitGroup
	bothAsked.Add(2)
	var render func(app, asker string) error
	render = func(app, asker string) error {
		in := base
		in.App, in.Slot, in.Asker = App{Name: app}, app, asker
		in.Outputs = func(_ context.Context, other, _ string) (Outputs, error) {
			if asker != "" {
				return Outputs{}, errors.New("a cycle")
			}
			bothAsked.Done()
			bothAsked.Wait()
			return Outputs{}, render(other, app)
		}
		_, err := r.Render(t.Context(), in)
		return err
	}
	var failures [2]error
	for i, app := range []string{"a", "b"} {
		done.Go(func() { failures[i] = render(app, "") })
	}
	done.Wait()
	for _, err := range failures {
		wantError(t, err, "a cycle")
	}
}

func TestTypeScriptRunawaysEndAtTheirLimit(t *testing.T) {
	runExamples(t, map[string]example{
		"loop": {
			files: program("let n = 0;\nfor (;;) { try { while (n >= 0) n++; } catch {} }"), change: func(in *Input) { in.Limits.Time = 2 * time.Second },
			err: "the render was stopped at its time limit of 2s (setting limits.renderTime in moor-cm)",
		},
		"allocation": {
			files: program(`const all = []; for (;;) all.push("x".repeat(1 << 20));`), change: func(in *Input) { in.Limits.Memory = 128 << 20 },
			err: "the render was stopped at its memory limit of 128 MiB",
		},
	})
}

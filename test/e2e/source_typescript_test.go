package e2e

import (
	"testing"

	"github.com/moorcd/moor/api/argo"
)

// moorTS is a folder whose program returns an expression. It has the SDK as m, its context as c, and cm(name, k) for a ConfigMap.
func moorTS(folder, expression string, imports ...string) files {
	code := `import * as m from "moor"; const cm = (name: string, k: unknown) => ({apiVersion: "v1", kind: "ConfigMap", metadata: {name}, data: {k}});`
	for _, line := range imports {
		code += line
	}
	return files{folder + "/moor.ts": code + "\nexport default (c: m.Context) => " + expression + ";\n"}
}

func TestSourceTypeScriptFollowsWhatItImports(t *testing.T) {
	s := begin(t)
	size := func(n string) files { return files{"lib/size.ts": `export const size: string = "` + n + `";`} }
	s.deploy(moorTS("app", `[m.dependsOn(cm("a", c.params.env + size), cm("b", "")), cm("b", c.app.namespace)]`, `import {size} from "../lib/size";`).
		and(size("1")).and(files{"app/package.json": "{}"}), "source: {plugin: {name: moor.ts, parameters: [{name: env, string: prod}]}}")
	s.has("ConfigMap/a", "{.data.k}", "prod1")
	s.has(s.ref(), "{.status.sourceType}", "TypeScript")
	s.wrote("create ConfigMap/b", "create ConfigMap/a")
	s.reportsNothing()

	s.ship(size("2"))
	s.has("ConfigMap/a", "{.data.k}", "prod2")

	s.push(moorTS("app", "[]"))
	s.reports(argo.ApplicationConditionComparisonError, "app/moor.ts", "returned no objects")
	s.exist("ConfigMap/a", "ConfigMap/b")
}

func TestSourceTypeScriptSecretIsNeverShown(t *testing.T) {
	const marker = "marker-5d1e-numbat"
	const value = `m.secret("` + marker + `")`
	type leak struct{ expression, says string }
	each(t, map[string]leak{
		"thrown":           {`{ throw new Error("weak password " + ` + value + `); }`, "app/moor.ts:2: weak password"},
		"server quotes it": {`({...cm("a", ""), metadata: {name: "a", labels: {x: "not a label " + ` + value + `}}})`, "metadata.labels"},
		"in base64":        {`({...cm("a", ""), metadata: {name: "a", labels: {x: "! " + m.base64(` + value + ` + "!")}}})`, "metadata.labels"},
	}, func(s *story, c leak) {
		s.propose(moorTS("app", c.expression))
		s.says(c.says)
		s.tellsNoOne(marker)
	})
}

func TestSourceTypeScriptOutputs(t *testing.T) {
	const marker = "marker-90bc-dunnart"
	s := begin(t)
	db := s.sibling("db")
	offering := func(host string) files {
		return moorTS("db", `{ m.output("url", "u:" + m.secret("`+marker+`") + "@db"); return cm("db", m.output("host", "`+host+`")); }`)
	}
	first := s.commit(offering("one"))
	s.propose(moorTS("app", `[cm("a", m.outputsOf("_name_-db").get("host")), cm("pinned", m.outputsOf("_name_-db", {revision: "`+first+`"}).get("host"))]`))
	s.reports(argo.ApplicationConditionComparisonError, "app/moor.ts:2", "_name_-db", "no such app")

	db.create("source: {path: db}")
	s.synced()
	s.has("ConfigMap/a", "{.data.k}", "one")

	// The reader's own commit stays the same, and nothing but the other app's change wakes it.
	s.commitTo(s.repo, "next", offering("two"))
	db.change("source: {targetRevision: next}")
	s.gets("ConfigMap/a", "{.data.k}", "two")
	s.has("ConfigMap/pinned", "{.data.k}", "one")
	s.synced()
	s.rests()

	s.push(moorTS("app", `({...cm("a", ""), metadata: {name: "a", labels: {x: "not a label " + m.outputsOf("_name_-db").get("url").slice(2, -3)}}})`))
	s.says("metadata.labels")
	s.tellsNoOne(marker)
	db.tellsNoOne(marker)

	s.commitTo(s.repo, "next", moorTS("db", `cm("db", m.outputsOf("_name_").has("x"))`))
	db.refresh()
	s.reports(argo.ApplicationConditionComparisonError, "cycle: _name_ -> _name_-db -> _name_")
	db.reports(argo.ApplicationConditionComparisonError, "cycle: _name_-db -> _name_ -> _name_-db")
	s.exist("ConfigMap/a", "ConfigMap/db")
}

func TestSourceTypeScriptOutputsOfAnotherProject(t *testing.T) {
	s := begin(t)
	db := s.sibling("db")
	s.add(project())
	deployed := db.deploy(moorTS("db", `cm("db", m.output("host", "one"))`), "project: _name_", "source: {path: db}")
	s.propose(moorTS("app", `cm("a", m.outputsOf("_name_-db").get("host"))`))
	s.reports(argo.ApplicationConditionComparisonError, "does not share them with project default", "moorcd.io/share-outputs")
	s.absent("ConfigMap/a")

	s.edit("AppProject/_control_/_name_", "metadata: {annotations: {moorcd.io/share-outputs: default}}")
	s.gets("ConfigMap/a", "{.data.k}", "one")

	pinned := func(revision string) files {
		return moorTS("app", `cm("a", "pinned " + m.outputsOf("_name_-db", {revision: "`+revision+`"}).get("host"))`)
	}
	s.push(pinned(s.commitTo(s.repo, "unreviewed", moorTS("db", `cm("db", m.output("host", "two"))`))))
	s.reports(argo.ApplicationConditionComparisonError, "status.history")
	s.ship(pinned(deployed))
	s.has("ConfigMap/a", "{.data.k}", "pinned one")
}

func TestSourceTypeScriptEndlessLoopHarmsNoOtherApp(t *testing.T) {
	s := beginWithMoorConfig(t, "{limits.renderTime: 4s}")
	loop := s.sibling("loop")
	s.commit(moorTS("loop", "{ for (;;) {} }"))
	loop.create("source: {path: loop}")
	s.deploy(moorTS("app", `cm("a", "fine")`))
	loop.reports(argo.ApplicationConditionComparisonError, "time limit of 4s", "limits.renderTime")
	s.rests()
}

func TestSourceTypeScriptSecretStaysHiddenAfterARestart(t *testing.T) {
	const marker = "marker-77ab-quoll"
	s := beginAlone(t, "{}")
	web := `({apiVersion: "apps/v1", kind: "Deployment", metadata: {name: "web"}, spec: {replicas: 0, selector: {matchLabels: {a: "b"}},
		template: {metadata: {labels: {a: "b"}}, spec: {containers: [{name: "main", image: "web:" + m.secret("` + marker + `")}]}}}})`
	s.deploy(moorTS("app", web))
	s.gets(s.ref(), "{.status.summary.images[*]}", "web:(hidden)")
	s.restart(func() { s.commit(moorTS("app", "[]")) })
	s.reports(argo.ApplicationConditionComparisonError, "returned no objects")
	s.settle()
	s.has(s.ref(), "{.status.summary.images[*]}", "web:(hidden)")
}

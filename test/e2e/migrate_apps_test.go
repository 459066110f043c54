package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
)

// act is one commit of the swap, named after the controller that carries it out.
type act int

const (
	byArgoCD act = iota
	byMoor
	byArgoCDAgain
	byMoorAgain
)

// keys are what a map holds in each act. Every act drops a key, and the third drops one that Moor has added.
func (a act) keys() []string {
	return [][]string{
		byArgoCD:      {"a", "b", "c", "d"},
		byMoor:        {"a", "b", "c", "e"},
		byArgoCDAgain: {"a", "b", "f"},
		byMoorAgain:   {"a"},
	}[a]
}

func (a act) entries() string { return entriesOf(a.keys()) }

func entriesOf(keys []string) string { return "{" + strings.Join(keys, ": v, ") + ": v}" }

// objects are those that every app has. Moor prunes "old" and creates "new".
func (a act) objects() []object {
	name := "new"
	if a == byArgoCD {
		name = "old"
	}
	return []object{thing("v1", "ConfigMap", "settings", "data: "+a.entries()), thing("v1", "ConfigMap", name, "data: "+a.entries())}
}

// web is a Deployment that loses variables, and then a probe whose fields the API server has filled in.
func (a act) web() object {
	probe := ""
	if a < byArgoCDAgain {
		probe = ", readinessProbe: {httpGet: {port: 80}}"
	}
	return deployment("web", "spec: {replicas: 1}").container(
		"{resources: {limits: {cpu: 0.1}}, env: [{value: v, name: " + strings.Join(a.keys(), "}, {value: v, name: ") + "}]" + probe + "}")
}

// swapApp is an app of the swap. Its folder and its namespace have its name.
type swapApp struct {
	flavour    string
	serverSide bool
}

var swapFlavours = []string{
	"directory", "helm", "helm-hooks", "kustomize", "jsonnet", "sources", "hooks", "waves", "secret", "rbac", "crd", "namespace", "parent", "child", "generated",
}

func swapApps() (apps []swapApp) {
	for _, flavour := range swapFlavours {
		apps = append(apps, swapApp{flavour, false}, swapApp{flavour, true})
	}
	return apps
}

func (a swapApp) name() string {
	if a.serverSide {
		return a.flavour + "-server"
	}
	return a.flavour + "-client"
}

// textKeys are those of a Secret's stringData. Client-side apply cannot drop one, so Argo CD is only asked to add one.
func (a swapApp) textKeys(n act) []string {
	if n == byArgoCDAgain && !a.serverSide {
		return append(byMoor.keys(), "f")
	}
	return n.keys()
}

func (a swapApp) application(s *story) object {
	name, options := a.name(), []string{}
	if a.serverSide {
		options = append(options, "ServerSideApply=true")
	}
	spec := []string{"{source: {path: " + name + "}, destination: {namespace: " + name + "}}"}
	switch a.flavour {
	case "directory":
		spec = append(spec, "source: {directory: {recurse: true}}")
	case "helm":
		spec = append(spec, "source: {helm: {releaseName: shop, parameters: [{name: tag, value: '2'}]}}")
	case "kustomize":
		spec = append(spec, "source: {kustomize: {images: ['web:2'], commonAnnotations: {team: shop}}}")
	case "jsonnet":
		spec = append(spec, "source: {directory: {jsonnet: {tlas: [{name: team, value: shop}]}}}")
	case "sources":
		spec = append(spec, fmt.Sprintf(`{source: null, sources: [
			{repoURL: _repo_, targetRevision: main, path: %[1]s/chart, helm: {valueFiles: [$values/%[1]s/values.yaml]}},
			{repoURL: _repo_, targetRevision: main, path: %[1]s/plain, ref: values}]}`, name))
	case "namespace":
		options = append(options, "CreateNamespace=true")
		spec = append(spec, "syncPolicy: {managedNamespaceMetadata: {labels: {team: shop}}}")
	}
	if len(options) > 0 {
		spec = append(spec, syncOptions(strings.Join(options, ", ")))
	}
	return s.application(spec...).with("metadata: {name: " + name + "}")
}

// applicationSet makes the app from a Git directory generator.
func (a swapApp) applicationSet(s *story) object {
	spec := object(a.application(s)["spec"].(map[string]any)).with("source: {path: '{{.path.path}}'}")
	return thing("argoproj.io/v1alpha1", "ApplicationSet", a.name(), "metadata: {namespace: _control_}", fmt.Sprintf(`spec:
  goTemplate: true
  generators: [{git: {repoURL: _repo_, revision: main, directories: [{path: '%s*'}]}}]
  template: {metadata: {name: '{{.path.basename}}'}, spec: %s}`, a.name(), s.encode(spec)))
}

func (a swapApp) files(s *story, n act) files {
	dir, objects := a.name(), n.objects()
	extra := files{}
	switch a.flavour {
	case "directory":
		extra[dir+"/deep/service.json"] = string(s.encode(service("web")))
	case "helm":
		return swapChart(dir, append(objects, n.web()), showing("{{ .Release.Name }} {{ .Values.tag }}"))
	case "helm-hooks":
		return swapChart(dir, append(objects, job("prepare").annotate("helm.sh/hook", "pre-install,pre-upgrade")),
			"{apiVersion: v1, kind: Secret, metadata: {name: random}, data: {password: {{ randAlphaNum 16 | b64enc | quote }} }}")
	case "kustomize":
		objects = append(objects, n.web())
		extra[dir+"/kustomization.yaml"] = "{resources: [all.yaml], configMapGenerator: [{name: made, literals: [k=v]}], labels: [{pairs: {tier: front}}]}"
	case "jsonnet":
		list, _ := json.Marshal(objects)
		return files{dir + "/main.jsonnet": fmt.Sprintf("function(team) [o + {metadata+: {labels: {team: team}}} for o in %s]", list)}
	case "sources":
		return swapChart(dir+"/chart", objects[:1], showing("{{ .Values.tag }}")).
			and(files{dir + "/values.yaml": "tag: 3", dir + "/plain/all.yaml": objects[1]})
	case "hooks":
		objects = append(objects, job("before").hook("PreSync"),
			job("after").hook("PostSync").with("metadata: {name: null, generateName: after-}"),
			configMap("passing").hook("Sync").mark("hook-delete-policy", "HookSucceeded"))
	case "waves":
		objects = []object{objects[0].wave(-1), n.web(), objects[1].wave(1)}
	case "secret":
		objects = append(objects, secret("text", "stringData: "+entriesOf(a.textKeys(n))), secret("coded", "data: "+strings.ReplaceAll(n.entries(), ": v", ": dg==")))
	case "rbac":
		const rbac = "rbac.authorization.k8s.io"
		objects = append(objects, thing("v1", "ServiceAccount", "reader"),
			thing(rbac+"/v1", "Role", "reader", "metadata: {labels: "+n.entries()+"}",
				"rules: [{apiGroups: [''], resources: [configmaps], verbs: [get], resourceNames: ["+strings.Join(n.keys(), ", ")+"]}]"),
			thing(rbac+"/v1", "RoleBinding", "reader", "roleRef: {apiGroup: "+rbac+", kind: Role, name: reader}", "subjects: [{kind: ServiceAccount, name: reader}]"))
	case "crd":
		own := func(o object) object {
			text, _ := json.Marshal(o)
			return parse(strings.ReplaceAll(string(text), "_name_", dir))
		}
		objects = append(objects, own(widgetCRD(anything)), own(widget("one", "spec: "+n.entries())))
	case "parent":
		objects = append(objects, swapApp{"child", a.serverSide}.application(s).with("metadata: {labels: "+n.entries()+"}"))
	}
	return extra.and(files{dir + "/all.yaml": documents(objects)})
}

func swapChart(dir string, objects []object, template string) files {
	return files{
		dir + "/Chart.yaml": "{apiVersion: v2, name: demo, version: 0.1.0}", dir + "/values.yaml": "tag: 1",
		dir + "/templates/all.yaml": documents(objects), dir + "/templates/more.yaml": template,
	}
}

func documents(objects []object) string {
	var texts []string
	for _, o := range objects {
		// Indented, so that no two braces meet and look like a template.
		text, _ := json.MarshalIndent(o, "", " ")
		texts = append(texts, string(text))
	}
	return strings.Join(texts, "\n---\n")
}

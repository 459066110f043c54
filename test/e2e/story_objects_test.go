package e2e

import (
	"fmt"
	"maps"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/test/gitserver"
	"github.com/moorcd/moor/test/sandbox"
)

// object is a manifest. Its methods return changed copies, so a table may share one.
type object map[string]any

// files maps paths to content: an object, or a string such as gitserver.Delete.
type files map[string]any

func parse(text string) map[string]any {
	var value map[string]any
	if err := yaml.Unmarshal([]byte(text), &value); err != nil {
		panic(fmt.Sprintf("a test holds bad YAML: %v\n%s", err, text))
	}
	return value
}

// merge is a JSON merge patch that changes neither argument.
func merge(base, patch map[string]any) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, base)
	for key, value := range patch {
		switch value := value.(type) {
		case nil:
			delete(merged, key)
		case map[string]any:
			below, _ := merged[key].(map[string]any)
			merged[key] = merge(below, value)
		default:
			merged[key] = value
		}
	}
	return merged
}

// with merges pieces of YAML into the object. A null removes a field.
func (o object) with(patches ...string) object {
	for _, patch := range patches {
		o = merge(o, parse(patch))
	}
	return o
}

func (o object) annotate(name, value string) object {
	return o.with(fmt.Sprintf("metadata: {annotations: {%q: %q}}", name, value))
}

// mark sets one of Argo CD's annotations.
func (o object) mark(name, value string) object {
	return o.annotate("argocd.argoproj.io/"+name, value)
}

func (o object) wave(n int) object          { return o.mark("sync-wave", fmt.Sprint(n)) }
func (o object) hook(phases string) object  { return o.mark("hook", phases) }
func (o object) options(list string) object { return o.mark("sync-options", list) }
func (o object) hanging() object            { return o.outcome(sandbox.Hang) }
func (o object) failing() object            { return o.outcome(sandbox.Fail) }

func (o object) outcome(value string) object {
	if o["kind"] == "Deployment" || o["kind"] == "Job" {
		return o.with(fmt.Sprintf("spec: {template: {metadata: {annotations: {%s: %s}}}}", sandbox.Outcome, value))
	}
	return o.annotate(sandbox.Outcome, value)
}

// container gives a workload one container, with these fields beside its name and image.
func (o object) container(fields string) object {
	main := merge(parse("{name: main, image: 'web:1'}"), parse(fields))
	return merge(o, map[string]any{"spec": map[string]any{"template": map[string]any{"spec": map[string]any{"containers": []any{main}}}}})
}

func (o object) name() string {
	metadata := o["metadata"].(map[string]any)
	if name, ok := metadata["name"].(string); ok {
		return name
	}
	return metadata["generateName"].(string)
}

func (o object) ref() string { return fmt.Sprintf("%s/%s", o["kind"], o.name()) }

func thing(apiVersion, kind, name string, patches ...string) object {
	return object{"apiVersion": apiVersion, "kind": kind, "metadata": map[string]any{"name": name}}.with(patches...)
}

func configMap(name string, patches ...string) object {
	return thing("v1", "ConfigMap", name, "data: {k: v}").with(patches...)
}

func secret(name string, patches ...string) object { return thing("v1", "Secret", name, patches...) }

func service(name string, patches ...string) object {
	return thing("v1", "Service", name, "spec: {ports: [{name: http, port: 80}]}").with(patches...)
}

func clusterRole(name string, patches ...string) object {
	return thing("rbac.authorization.k8s.io/v1", "ClusterRole", name, patches...)
}

func deployment(name string, patches ...string) object {
	return thing("apps/v1", "Deployment", name, fmt.Sprintf(
		"spec: {selector: {matchLabels: {app: %[1]s}}, template: {metadata: {labels: {app: %[1]s}}}}", name)).container("").with(patches...)
}

func job(name string) object {
	return thing("batch/v1", "Job", name, fmt.Sprintf(
		"spec: {backoffLimit: 0, template: {metadata: {labels: {app: %s}}, spec: {restartPolicy: Never}}}", name)).container("")
}

// task is a pod that runs to its end: a quicker hook than a Job.
func task(name string) object {
	return thing("v1", "Pod", name, "metadata: {labels: {app: "+name+"}}", "spec: {restartPolicy: Never, containers: [{name: main, image: task}]}")
}

// held gives an object a finalizer, so that its deletion lasts until story.letGo.
func (o object) held() object { return o.with("metadata: {finalizers: [example.com/held]}") }

const anything = "{type: object, x-kubernetes-preserve-unknown-fields: true}"

// widgetCRD defines Widget in a group of the story's own.
func widgetCRD(schema string) object {
	return thing("apiextensions.k8s.io/v1", "CustomResourceDefinition", "widgets._name_.example.com", `
spec:
  group: _name_.example.com
  scope: Namespaced
  names: {plural: widgets, kind: Widget}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: `+schema+`}}]`)
}

const widgetCRDRef = "CustomResourceDefinition/widgets._name_.example.com"

func widget(name string, patches ...string) object {
	return thing("_name_.example.com/v1", "Widget", name, patches...)
}

// project allows everything, until patches narrow it.
func project(patches ...string) object {
	return thing("argoproj.io/v1alpha1", "AppProject", "_name_", `
metadata: {namespace: _control_}
spec:
  sourceRepos: ['*']
  destinations: [{server: '*', namespace: '*'}]
  clusterResourceWhitelist: [{group: '*', kind: '*'}]`).with(patches...)
}

// numbered returns the ConfigMaps c<from> to c<to>.
func numbered(from, to int) []object {
	var objects []object
	for i := from; i <= to; i++ {
		objects = append(objects, configMap(fmt.Sprint("c", i)))
	}
	return objects
}

// in puts each object in a file named after it.
func in(folder string, objects ...object) files {
	tree := files{}
	for _, o := range objects {
		tree[folder+"/"+o.name()+".yaml"] = o
	}
	return tree
}

// app is in for the folder that an Application reads by default.
func app(objects ...object) files { return in("app", objects...) }

// without removes the files that app made for objects of these names.
func without(names ...string) files {
	tree := files{}
	for _, name := range names {
		tree["app/"+name+".yaml"] = gitserver.Delete
	}
	return tree
}

func withoutNumbered(from, to int) files {
	var names []string
	for _, o := range numbered(from, to) {
		names = append(names, o.name())
	}
	return without(names...)
}

func (f files) and(more files) files { return merge(f, more) }

// chart is a Helm chart in the app's folder.
func chart(values string, templates ...string) files {
	return files{
		"app/Chart.yaml":         "{apiVersion: v2, name: demo, version: 0.1.0}",
		"app/values.yaml":        values,
		"app/templates/all.yaml": strings.Join(templates, "\n---\n"),
	}
}

// showing is a template of the ConfigMap "a" whose key k holds an expression.
func showing(expression string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  k: '" + expression + "'\n"
}

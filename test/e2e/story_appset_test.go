package e2e

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/test/sandbox"
)

func init() {
	kinds["ApplicationSet"] = kindInfo{"argoproj.io/v1alpha1", "applicationsets", "_control_"}
}

const (
	setRef     = "ApplicationSet/_name_"
	setRefresh = "argocd.argoproj.io/application-set-refresh"
	setHealth  = "{.status.health.status}"
	setApps    = "{.status.resources[*].name}"
	owners     = "{.metadata.ownerReferences[*].name}"
)

// applicationSet returns the story's set, with pieces of YAML merged into its spec. For a row
// with the parameter env, it makes the app _name_-ENV of the folder envs/ENV.
func (s *story) applicationSet(spec ...string) object {
	template := object{
		"metadata": parse("{name: '_name_-{{.env}}', labels: {env: '{{.env}}'}}"),
		"spec":     s.application("source: {path: 'envs/{{.env}}'}")["spec"],
	}
	merged := object{"goTemplate": true, "template": map[string]any(template)}.with(spec...)
	return merge(thing("argoproj.io/v1alpha1", "ApplicationSet", "_name_", "metadata: {namespace: _control_}"), map[string]any{"spec": map[string]any(merged)})
}

// addSet creates a set, which goes with its apps when the story ends.
func (s *story) addSet(set object) {
	s.Helper()
	s.add(set)
	resource, name := s.locate("ApplicationSet/" + set["metadata"].(map[string]any)["namespace"].(string) + "/" + set.name())
	s.Cleanup(func() {
		if live, err := resource.Get(context.Background(), name, metav1.GetOptions{}); err == nil && s.Failed() {
			s.Logf("ApplicationSet %s: %.6000s", name, s.encode(live.Object["status"]))
		}
		_ = resource.Delete(context.Background(), name, metav1.DeleteOptions{})
	})
}

// rows is a list generator, as a piece of a set's spec.
func rows(envs ...string) string {
	elements := make([]string, len(envs))
	for i, env := range envs {
		elements[i] = "{env: " + env + "}"
	}
	return "generators: [{list: {elements: [" + strings.Join(elements, ", ") + "]}}]"
}

// environments gives each a folder with a ConfigMap of its name.
func environments(envs ...string) files {
	tree := files{}
	for _, env := range envs {
		tree = tree.and(in("envs/"+env, configMap(env)))
	}
	return tree
}

func appOf(env string) string { return "Application/_name_-" + env }

func (s *story) set() *argo.ApplicationSet {
	s.Helper()
	var set argo.ApplicationSet
	if live := s.live(setRef); live != nil {
		s.must(runtime.DefaultUnstructuredConverter.FromUnstructured(live.Object, &set))
	}
	return &set
}

func (s *story) changeSet(spec string) {
	s.Helper()
	s.edit(setRef, "spec: {"+spec+"}")
}

// refreshSet is the barrier for a set: the annotation goes after the writes of a fresh run and its status.
func (s *story) refreshSet() {
	s.Helper()
	s.edit(setRef, "metadata: {annotations: {"+setRefresh+": 'true'}}")
	s.eventually("the set's refresh is done", func() bool { return s.set().Annotations[setRefresh] == "" })
}

// setReports waits for a condition, given as "Type=Status", whose reason and message hold all the words.
func (s *story) setReports(condition string, words ...string) {
	s.Helper()
	s.eventually(fmt.Sprintf("the set has %s with %q", condition, words), func() bool {
		return slices.ContainsFunc(s.set().Status.Conditions, func(c argo.ApplicationSetCondition) bool {
			return fmt.Sprint(c.Type, "=", c.Status) == condition && s.holdsAll(c.Reason+" "+c.Message, words)
		})
	})
}

func (s *story) approveSetAt(when time.Time) {
	s.Helper()
	s.edit(setRef, fmt.Sprintf("metadata: {annotations: {%s: %q}}", approvalAnnotation, when.UTC().Format(time.RFC3339)))
}

// controlWrites counts Moor's writes to the story's resources of the control plane.
func (s *story) controlWrites() (count int) {
	s.Helper()
	all, err := s.cluster.Writes()
	s.must(err)
	for _, w := range all {
		if w.User == sandbox.MoorUser && w.Namespace == s.control && strings.HasPrefix(w.Name, s.name) && strings.HasPrefix(w.Resource, "application") &&
			w.Code < http.StatusMultipleChoices {
			count++
		}
	}
	return count
}

// setParams changes keys of argocd-cmd-params-cm that start with applicationsetcontroller.
func (s *story) setParams(data string) {
	s.Helper()
	prefixed := object{}
	for key, text := range parse(data) {
		prefixed["applicationsetcontroller."+key] = text
	}
	s.setControl("ConfigMap", "argocd-cmd-params-cm", object{"data": prefixed})
}

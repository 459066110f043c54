package e2e

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/jsonpath"

	"github.com/moorcd/moor/test/sandbox"
)

// An object is named "Kind/name", or "Kind/namespace/name" outside the story's
// namespace. A field is a JSONPath template, as for kubectl.

// Fields that many stories look at.
const (
	uid        = "{.metadata.uid}"
	value      = "{.data.k}"
	replicas   = "{.spec.replicas}"
	image      = "{.spec.template.spec.containers[*].image}"
	trackingID = `{.metadata.annotations.argocd\.argoproj\.io/tracking-id}`
)

type kindInfo struct {
	apiVersion, resource string
	// home is the usual namespace, or empty for a cluster-scoped kind.
	home string
}

var kinds = map[string]kindInfo{
	"Agent":                        {"moorcd.io/v1alpha1", "agents", "_control_"},
	"Application":                  {"argoproj.io/v1alpha1", "applications", "_control_"},
	"ApplicationState":             {"moorcd.io/v1alpha1", "applicationstates", "_control_"},
	"AppProject":                   {"argoproj.io/v1alpha1", "appprojects", "_control_"},
	"ClusterRole":                  {"rbac.authorization.k8s.io/v1", "clusterroles", ""},
	"ClusterRoleBinding":           {"rbac.authorization.k8s.io/v1", "clusterrolebindings", ""},
	"ConfigMap":                    {"v1", "configmaps", "_name_"},
	"CustomResourceDefinition":     {"apiextensions.k8s.io/v1", "customresourcedefinitions", ""},
	"Deployment":                   {"apps/v1", "deployments", "_name_"},
	"Event":                        {"v1", "events", "_control_"},
	"Job":                          {"batch/v1", "jobs", "_name_"},
	"Lease":                        {"coordination.k8s.io/v1", "leases", "_name_"},
	"MutatingWebhookConfiguration": {"admissionregistration.k8s.io/v1", "mutatingwebhookconfigurations", ""},
	"Namespace":                    {"v1", "namespaces", ""},
	"PersistentVolumeClaim":        {"v1", "persistentvolumeclaims", "_name_"},
	"Pod":                          {"v1", "pods", "_name_"},
	"RoleBinding":                  {"rbac.authorization.k8s.io/v1", "rolebindings", "_name_"},
	"Secret":                       {"v1", "secrets", "_name_"},
	"Service":                      {"v1", "services", "_name_"},
	"ServiceAccount":               {"v1", "serviceaccounts", "_name_"},
	"Stack":                        {"moorcd.io/v1alpha1", "stacks", "_control_"},
	"StatefulSet":                  {"apps/v1", "statefulsets", "_name_"},
	"Widget":                       {"_name_.example.com/v1", "widgets", "_name_"},
}

func (s *story) resource(kind, namespace string) dynamic.ResourceInterface {
	s.Helper()
	info, ok := kinds[kind]
	if !ok {
		s.Fatalf("add %s to the table of kinds", kind)
	}
	version, err := schema.ParseGroupVersion(s.expand(info.apiVersion))
	s.must(err)
	return s.cluster.client.Resource(version.WithResource(info.resource)).Namespace(s.expand(cmp.Or(namespace, info.home)))
}

func (s *story) locate(ref string) (resource dynamic.ResourceInterface, name string) {
	s.Helper()
	parts := strings.Split(s.expand(ref), "/")
	if len(parts) == 3 {
		return s.resource(parts[0], parts[1]), parts[2]
	}
	return s.resource(parts[0], ""), parts[1]
}

// live returns an object, or nil.
func (s *story) live(ref string) *unstructured.Unstructured {
	s.Helper()
	resource, name := s.locate(ref)
	live, err := resource.Get(s.Context(), name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	s.must(err)
	return live
}

func (s *story) list(kind string, options metav1.ListOptions) []unstructured.Unstructured {
	s.Helper()
	list, err := s.resource(kind, "").List(s.Context(), options)
	s.must(err)
	return list.Items
}

const noObject = "<no such object>"

func (s *story) get(ref, field string) string {
	s.Helper()
	live := s.live(ref)
	if live == nil {
		return noObject
	}
	path := jsonpath.New("field").AllowMissingKeys(true)
	s.must(path.Parse(field))
	var text strings.Builder
	s.must(path.Execute(&text, live.Object))
	return text.String()
}

// has checks a field now.
func (s *story) has(ref, field, want string) {
	s.Helper()
	if got := s.get(ref, field); got != s.expand(want) {
		s.Errorf("%s %s is %q, want %q", ref, field, got, s.expand(want))
	}
}

// gets waits until a field has a value.
func (s *story) gets(ref, field, want string) {
	s.Helper()
	if !s.poll(func() bool { return s.get(ref, field) == s.expand(want) }) {
		s.Fatalf("%s %s is still %q, want %q", ref, field, s.get(ref, field), s.expand(want))
	}
}

// exist checks that objects are there now, and not being deleted.
func (s *story) exist(refs ...string) {
	s.Helper()
	for _, ref := range refs {
		live := s.live(ref)
		s.check(live != nil && live.GetDeletionTimestamp() == nil, "%s is missing or being deleted", ref)
	}
}

// absent checks that objects are not there now.
func (s *story) absent(refs ...string) {
	s.Helper()
	for _, ref := range refs {
		s.check(s.live(ref) == nil, "%s exists, but should not", ref)
	}
}

func (s *story) appears(ref string) {
	s.Helper()
	s.eventually(ref+" exists", func() bool { return s.live(ref) != nil })
}

func (s *story) goes(refs ...string) {
	s.Helper()
	for _, ref := range refs {
		s.eventually(ref+" is gone", func() bool { return s.live(ref) == nil })
	}
}

func (s *story) startsGoing(ref string) {
	s.Helper()
	s.eventually(ref+" is being deleted", func() bool {
		live := s.live(ref)
		return live != nil && live.GetDeletionTimestamp() != nil
	})
}

func (s *story) tryAdd(o object, options metav1.CreateOptions) (*unstructured.Unstructured, error) {
	s.Helper()
	var u unstructured.Unstructured
	s.must(u.UnmarshalJSON(s.encode(o)))
	return s.resource(u.GetKind(), u.GetNamespace()).Create(s.Context(), &u, options)
}

// add creates an object by hand.
func (s *story) add(o object) {
	s.Helper()
	added, err := s.tryAdd(o, metav1.CreateOptions{})
	s.must(err)
	if added.GetKind() == "Namespace" {
		s.widenProfile(added.GetName())
	}
}

// addWidgetCRD installs the Widget kind by hand and waits until it is served.
func (s *story) addWidgetCRD(crd object) {
	s.Helper()
	s.add(crd)
	s.eventually("Widgets are served", func() bool {
		_, err := s.tryAdd(widget("probe"), metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		return err == nil
	})
}

// edit changes an object by hand, with a merge patch in YAML. A list in it replaces the live one.
func (s *story) edit(ref, patch string, subresource ...string) {
	s.Helper()
	resource, name := s.locate(ref)
	_, err := resource.Patch(s.Context(), name, types.MergePatchType, s.encode(parse(patch)), metav1.PatchOptions{}, subresource...)
	s.must(err)
}

// remove deletes an object by hand.
func (s *story) remove(ref string) {
	s.Helper()
	resource, name := s.locate(ref)
	s.must(resource.Delete(s.Context(), name, metav1.DeleteOptions{}))
}

// letGo ends the deletion of a held object.
func (s *story) letGo(ref string) {
	s.Helper()
	s.edit(ref, "metadata: {finalizers: null}")
}

// clientSideApply runs kubectl apply as people, and Argo CD, did before.
func (s *story) clientSideApply(o object, manager string) {
	s.Helper()
	_, err := s.cluster.RunKubectl(s.Context(), s.encode(o), "apply", "--validate=false", "--namespace", s.name, "--field-manager", manager, "--filename=-")
	s.must(err)
}

// release lets the hanging pods of a workload or task go on, once there are any.
func (s *story) release(name string) {
	s.Helper()
	s.eventually("a pod of "+name+" hangs", func() (found bool) {
		for _, pod := range s.list("Pod", metav1.ListOptions{LabelSelector: "app=" + name}) {
			if pod.GetAnnotations()[sandbox.Outcome] == sandbox.Hang {
				s.edit("Pod/"+pod.GetName(), fmt.Sprintf("metadata: {annotations: {%s: null}}", sandbox.Outcome))
				found = true
			}
		}
		return found
	})
}

// requests returns the successful writes that Moor has made to the story's objects, oldest first.
func (s *story) requests() []sandbox.Write {
	s.Helper()
	all, err := s.cluster.Writes()
	s.must(err)
	var own []sandbox.Write
	for _, w := range all {
		ours := w.Namespace == s.name || w.Namespace == "" && strings.Contains(w.Name, s.name)
		if ours && w.User == sandbox.MoorUser && !w.DryRun && w.Code < http.StatusMultipleChoices && w.Resource != "events" {
			own = append(own, w)
		}
	}
	return own
}

// writes returns the requests as "create ConfigMap/a", "change ConfigMap/a" or "delete ConfigMap/a".
func (s *story) writes() []string {
	s.Helper()
	var lines []string
	for _, w := range s.requests() {
		lines = append(lines, describe(w))
	}
	return lines
}

func describe(w sandbox.Write) string {
	verb, kind := "change", w.Resource
	switch {
	case w.Verb == "delete":
		verb = "delete"
	case w.Code == http.StatusCreated:
		verb = "create"
	}
	for name, info := range kinds {
		if info.resource == w.Resource {
			kind = name
		}
	}
	return verb + " " + kind + "/" + w.Name
}

// awaitsWrite waits until the audit log has a write. An object can be read before that, and a kill in between loses the entry.
func (s *story) awaitsWrite(write string) {
	s.Helper()
	s.eventually("the audit log has "+write, func() bool { return slices.Contains(s.writes(), s.expand(write)) })
}

// wrote checks that Moor made these writes in this order, whatever came between.
func (s *story) wrote(want ...string) {
	s.Helper()
	rest := s.writes()
	for _, write := range want {
		at := slices.Index(rest, s.expand(write))
		if at < 0 {
			s.Errorf("Moor did not write in the order %q: %q is missing or early", want, write)
			return
		}
		rest = rest[at+1:]
	}
}

// wroteTimes checks how many of Moor's writes start with a text.
func (s *story) wroteTimes(want int, prefix string) {
	s.Helper()
	got := slices.DeleteFunc(s.writes(), func(write string) bool { return !strings.HasPrefix(write, s.expand(prefix)) })
	s.check(len(got) == want, "Moor made %d writes like %q, want %d", len(got), prefix, want)
}

func (s *story) wroteNothing() {
	s.Helper()
	s.wroteTimes(0, "")
}

// deletedWith checks the propagation policy of Moor's deletion of an object.
func (s *story) deletedWith(ref, policy string) {
	s.Helper()
	for _, w := range s.requests() {
		if describe(w) == "delete "+ref {
			s.check(w.Propagation == policy, "%s was deleted with the policy %q, want %q", ref, w.Propagation, policy)
			return
		}
	}
	s.Errorf("Moor did not delete %s", ref)
}

package e2e

import (
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/crypto/bcrypt"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/test/sandbox"
)

// TestMigrateSwap follows docs/migrating.md with a real Argo CD: there, back, and there again.
func TestMigrateSwap(t *testing.T) {
	story, argoCD := beginWithArgoCD(t)
	s := &swap{story: story, all: swapApps()}
	crds := s.versions("apiextensions.k8s.io/v1/customresourcedefinitions")

	// Argo CD's API server, which does not run here, would have written these. Moor must leave them as they are.
	hash, err := bcrypt.GenerateFromPassword([]byte("password"), bcrypt.MinCost)
	s.must(err)
	s.edit("Secret/_control_/argocd-secret", fmt.Sprintf("stringData: {admin.password: '%s', server.secretkey: %s}", hash, rand.Text()))

	s.Log("Argo CD syncs the apps")
	s.commitAct(byArgoCD)
	for _, app := range s.all {
		s.introduce(app)
	}
	argoCD.start()
	s.carriedOut(byArgoCD)
	for _, namespace := range []string{"secret-client", "secret-server"} {
		s.edit("Secret/"+namespace+"/text", "stringData: {foreign: v}")
	}

	s.Log("Moor takes over")
	s.takeOver(argoCD)
	// This app's objects have never seen Argo CD.
	newcomer := swapApp{flavour: "newcomer"}
	s.all = append(s.all, newcomer)
	s.commitAct(byMoor)
	s.introduce(newcomer)
	s.carriedOut(byMoor)

	s.Log("Argo CD takes over again")
	s.must(s.replicas[0].Terminate())
	s.replicas, s.ended = nil, s.replicas
	before := s.snapshot()
	s.forgetVerdicts()
	argoCD.start()
	s.allSynced()
	// Argo CD itself makes up a new password whenever its cache is empty.
	s.unchanged(before, "helm-hooks")
	// One sync gives the newcomer's objects the annotation that client-side apply needs.
	s.edit("Application/"+newcomer.name(), "operation: {sync: {syncStrategy: {apply: {}}}}")
	s.gets("Application/"+newcomer.name(), "{.operation}", "")
	s.commitAct(byArgoCDAgain)
	s.carriedOut(byArgoCDAgain)

	s.Log("Moor takes over again")
	s.takeOver(argoCD)
	s.commitAct(byMoorAgain)
	s.carriedOut(byMoorAgain)

	now := s.versions("apiextensions.k8s.io/v1/customresourcedefinitions")
	maps.DeleteFunc(now, func(name, _ string) bool { return strings.HasSuffix(name, ".example.com") })
	if d := cmp.Diff(crds, now); d != "" {
		t.Errorf("the CRDs are no longer just Argo CD's (-before +now):\n%s", d)
	}
}

// swap is the story of many apps in one repository.
type swap struct {
	*story
	all []swapApp
	// sha is the latest commit.
	sha string
}

func (s *swap) commitAct(n act) {
	s.Helper()
	tree := files{}
	for _, app := range s.all {
		tree = tree.and(app.files(s.story, n))
	}
	s.sha = s.commit(tree)
}

func (s *swap) introduce(app swapApp) {
	s.Helper()
	if app.flavour != "namespace" {
		s.add(thing("v1", "Namespace", app.name()))
	}
	switch app.flavour {
	case "child":
	case "generated":
		s.add(app.applicationSet(s.story))
	default:
		s.add(app.application(s.story))
	}
}

// takeOver stops Argo CD, checks, and starts Moor, which must find nothing to do.
func (s *swap) takeOver(argoCD *argoCD) {
	s.Helper()
	argoCD.Kill()
	before := s.snapshot()
	s.prints(s.migrateCheck(0), fmt.Sprintf("Ready: Moor would change nothing. Namespace argocd has %d apps and 2 ApplicationSets.", len(s.all)))

	s.forgetVerdicts()
	written := len(s.storedBy(sandbox.MoorUser))
	moor := s.addReplica()
	s.eventually("Moor says that it waits for Argo CD", func() bool { return strings.Contains(moor.Log(), "statefulset/argocd-application-controller") })
	argoCD.scale("0")
	s.allSynced()
	for _, app := range s.all {
		s.gets("Application/"+app.name(), "{.status.conditions}", "")
	}
	// Moor's ApplicationSet controller is done when it has taken this annotation off.
	for _, name := range []string{"generated-client", "generated-server"} {
		s.edit("ApplicationSet/"+name, "metadata: {annotations: {"+setRefresh+": 'true'}}")
		s.eventually(name+" is refreshed", func() bool { return s.live("ApplicationSet/" + name).GetAnnotations()[setRefresh] == "" })
	}
	s.unchanged(before)
	for _, w := range s.storedBy(sandbox.MoorUser)[written:] {
		own := w.Resource == "leases" || w.Resource == "events" || w.Resource == "secrets" && w.Name == "moor-credentials" ||
			w.Verb != "create" && w.Verb != "delete" && strings.HasPrefix(w.Resource, "application")
		s.check(own && w.Namespace == s.control, "Moor wrote at its start: %+v", w)
	}
}

// forgetVerdicts is called while no controller runs, so that the next Synced is the next controller's own.
func (s *swap) forgetVerdicts() {
	s.Helper()
	for _, app := range s.all {
		s.edit("Application/"+app.name(), "status: {sync: {status: Unknown}, health: {status: Unknown}}")
	}
}

// allSynced asks for a fresh look at every app, and waits until all are Synced at the latest commit, Healthy and idle.
func (s *swap) allSynced() {
	s.Helper()
	asked, pending := map[string]bool{}, []string(nil)
	done := func() bool {
		apps := map[string]*argo.Application{}
		for _, u := range s.list("Application", metav1.ListOptions{}) {
			apps[u.GetName()] = &argo.Application{}
			s.must(runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, apps[u.GetName()]))
		}
		pending = nil
		for _, wanted := range s.all {
			name := wanted.name()
			app := apps[name]
			switch {
			case app == nil:
				pending = append(pending, name+" does not exist")
			case !asked[name]:
				s.edit("Application/"+name, "metadata: {annotations: {"+argo.AnnotationKeyRefresh+": normal}}")
				asked[name], pending = true, append(pending, name+" has just been asked")
			case !s.atRest(app):
				pending = append(pending, fmt.Sprintf("%s is %s and %s: %.600s", name, app.Status.Sync.Status, app.Status.Health.Status, messages(app)))
			}
		}
		return pending == nil
	}
	// Patience is for one app, so it lasts as long as they keep arriving.
	for left := len(s.all); !s.poll(done); left = len(pending) {
		if len(pending) >= left {
			s.Fatalf("not all apps are Synced at %s:\n%s", s.sha, strings.Join(pending, "\n"))
		}
	}
}

func (s *swap) atRest(app *argo.Application) bool {
	sync, last := app.Status.Sync, app.Status.OperationState
	return app.Annotations[argo.AnnotationKeyRefresh] == "" && app.Operation == nil && last != nil && last.Phase.Successful() &&
		sync.Status == argo.SyncStatusCodeSynced && app.Status.Health.Status == argo.HealthStatusHealthy &&
		(sync.Revision == s.sha || slices.Equal(sync.Revisions, []string{s.sha, s.sha}))
}

// carriedOut waits for the latest commit, and checks that each app holds what its act says, and no more.
func (s *swap) carriedOut(n act) {
	s.Helper()
	s.allSynced()
	for _, app := range s.all {
		ns, want := app.name(), n.keys()
		for _, o := range n.objects() {
			s.holdsKeys("v1/configmaps", ns, o.name(), want, "data")
		}
		if n != byArgoCD {
			s.goes("ConfigMap/" + ns + "/old")
		}
		switch app.flavour {
		case "helm", "kustomize", "waves":
			s.has("Deployment/"+ns+"/web", "{.spec.template.spec.containers[0].env[*].name}", strings.Join(want, " "))
			probed := s.get("Deployment/"+ns+"/web", "{.spec.template.spec.containers[0].readinessProbe}") != ""
			s.check(probed == (n < byArgoCDAgain), "%s: has a probe: %t", ns, probed)
		case "secret":
			s.holdsKeys("v1/secrets", ns, "coded", want, "data")
			if want = app.textKeys(n); n != byArgoCD {
				want = slices.Concat(want, []string{"foreign"})
			}
			s.holdsKeys("v1/secrets", ns, "text", want, "data")
		case "rbac":
			s.holdsKeys("rbac.authorization.k8s.io/v1/roles", ns, "reader", want, "metadata", "labels")
		case "crd":
			s.holdsKeys(ns+".example.com/v1/widgets", ns, "one", want, "spec")
		case "child":
			s.holdsKeys("argoproj.io/v1alpha1/applications", s.control, ns, want, "metadata", "labels")
		case "namespace":
			s.has("Namespace/"+ns, "{.metadata.labels.team}", "shop")
		case "hooks":
			after := slices.DeleteFunc(slices.Collect(maps.Keys(s.versions("batch/v1/jobs"))), func(name string) bool { return !strings.Contains(name, ns+"/after-") })
			s.check(len(after) == int(n)+1, "%s: %d commits have run the PostSync hook as %q", ns, n+1, after)
		}
	}
}

// gvr reads a resource such as apps/v1/deployments.
func (s *swap) gvr(resource string) schema.GroupVersionResource {
	s.Helper()
	at := strings.LastIndex(resource, "/")
	version, err := schema.ParseGroupVersion(resource[:at])
	s.must(err)
	return version.WithResource(resource[at+1:])
}

func (s *swap) holdsKeys(resource, namespace, name string, want []string, path ...string) {
	s.Helper()
	live, err := s.cluster.client.Resource(s.gvr(resource)).Namespace(namespace).Get(s.Context(), name, metav1.GetOptions{})
	s.must(err)
	values, _, err := unstructured.NestedMap(live.Object, path...)
	s.must(err)
	got := slices.Sorted(maps.Keys(values))
	s.check(slices.Equal(got, slices.Sorted(slices.Values(want))), "%s %s/%s has the keys %q, want %q", resource, namespace, name, got, want)
}

// versions maps the objects of some resources to their resourceVersions. An
// Application's changes with its status, so it stands with all but that, and its last operation.
func (s *swap) versions(resources ...string) map[string]string {
	s.Helper()
	versions := map[string]string{}
	for _, resource := range resources {
		list, err := s.cluster.client.Resource(s.gvr(resource)).List(s.Context(), metav1.ListOptions{})
		s.must(err)
		for _, o := range list.Items {
			name := o.GetKind() + " " + o.GetNamespace() + "/" + o.GetName()
			switch {
			case o.GetKind() == "Application":
				operation, _, _ := unstructured.NestedFieldNoCopy(o.Object, "status", "operationState", "startedAt")
				versions[name] = string(s.encode([]any{o.GetUID(), o.GetLabels(), o.GetAnnotations(), o.GetFinalizers(), o.GetOwnerReferences(), o.Object["spec"], operation}))
			case o.GetNamespace() != s.control:
				versions[name] = o.GetResourceVersion()
			}
		}
	}
	return versions
}

// snapshot covers every kind that the apps manage, hooks included.
func (s *swap) snapshot() map[string]string {
	s.Helper()
	return s.versions(
		"v1/namespaces", "v1/configmaps", "v1/secrets", "v1/services", "v1/serviceaccounts", "apps/v1/deployments", "batch/v1/jobs",
		"rbac.authorization.k8s.io/v1/roles", "rbac.authorization.k8s.io/v1/rolebindings", "apiextensions.k8s.io/v1/customresourcedefinitions",
		"crd-client.example.com/v1/widgets", "crd-server.example.com/v1/widgets", "argoproj.io/v1alpha1/applications",
	)
}

// unchanged checks that no object was created, changed or deleted, and no sync started, but in the apps of some flavours.
func (s *swap) unchanged(before map[string]string, except ...string) {
	s.Helper()
	now := s.snapshot()
	for _, flavour := range except {
		for _, versions := range []map[string]string{before, now} {
			maps.DeleteFunc(versions, func(name, _ string) bool { return strings.Contains(name, flavour) })
		}
	}
	if d := cmp.Diff(before, now); d != "" {
		s.Errorf("taking over changed objects (-before +now):\n%s", d)
	}
}

package doctor_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/moorcd/moor/internal/doctor"
	"github.com/moorcd/moor/internal/guard"
)

// It harms the cluster, and so runs before the parallel tests.
func TestCRDs(t *testing.T) {
	p := admit(t, "crd")
	p.kubectl("patch", "crd", "appprojects.argoproj.io", "--type=json", "-p",
		`[{op: remove, path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/roles/items/properties/groups}]`)
	p.kubectl("patch", "crd", "applicationstates.moorcd.io", "--type=json", "-p", `[{op: replace, path: /spec/versions/0/served, value: false}]`)
	p.kubectl("delete", "crd", "policies.moorcd.io", "applications.argoproj.io")
	_, report := p.examine()
	p.in(report, doctor.Failed, "appprojects.argoproj.io", "lacks: spec.roles[].groups\n")
	p.in(report, doctor.Failed, "applicationstates.moorcd.io", "does not serve the version v1alpha1")
	p.in(report, doctor.Warning, "policies.moorcd.io", "policies do not work")
	p.in(report, doctor.OK, "applicationsets.argoproj.io")

	p.add(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: rules.moorcd.io}, spec: {group: moorcd.io, scope: Namespaced,
		names: {plural: rules, kind: Policy}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`)
	p.kubectl("wait", "--for=jsonpath={.status.acceptedNames.kind}=Policy", "crd/rules.moorcd.io")
	p.in(report, doctor.Failed, "applications.argoproj.io", "not installed")
	p.follow(p.in(report, doctor.Failed, "appprojects.argoproj.io", "lacks"), nil)
	p.eventually(doctor.Failed, "is already in use")
	if listed := p.follow(p.finds(doctor.Failed, "policies.moorcd.io", "not established", "is already in use"), nil); !strings.Contains(listed, "rules") {
		t.Errorf("the command does not show the other CRD:\n%s", listed)
	}
	p.kubectl("delete", "crd", "rules.moorcd.io")
	p.recovers()

	p.kubectl("patch", "crd", "applicationsets.argoproj.io", "--type=json", "-p", `[{op: remove, path: /spec/versions/0/subresources}]`)
	p.cures(p.finds(doctor.Failed, "applicationsets.argoproj.io", "lacks the subresource status"), nil)
	p.kubectl("delete", "crd", "agents.moorcd.io")
	p.cures(p.finds(doctor.Warning, "agents.moorcd.io", "not installed"), nil)

	p.add("{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: last, finalizers: [example.test/keep]}, spec: {}}")
	p.kubectl("delete", "crd", "appprojects.argoproj.io", "--wait=false")
	going := p.finds(doctor.Failed, "appprojects.argoproj.io", "is being deleted", "Save the objects that are left")
	p.kubectl("patch", "appprojects.argoproj.io", "last", "--type=merge", "-p", `{"metadata":{"finalizers":null}}`)
	p.kubectl("wait", "--for=delete", "crd/appprojects.argoproj.io")
	p.cures(going, nil)
}

func TestAMissingNamespace(t *testing.T) {
	t.Parallel()
	p := admit(t, "namespace")
	p.Namespace += "-absent"
	p.cures(p.finds(doctor.Failed, "does not exist"), nil)
}

func TestPermissionsOfAServiceAccount(t *testing.T) {
	t.Parallel()
	p := admit(t, "permissions")
	p.pod("moor-0", "serviceAccountName: keeper", "phase: Running")
	p.add(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: most}, rules: [
		{apiGroups: [apps, moorcd.io], resources: ['*'], verbs: ['*']},
		{apiGroups: ['', argoproj.io], resources: [applications, applicationsets, appprojects, secrets, configmaps], verbs: ['*']},
		{apiGroups: [''], resources: [events], verbs: [create]},
		{apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, list, watch, create]}]}`)
	p.add(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: most}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: most},
		subjects: [{kind: Group, name: 'system:serviceaccounts:%s'}]}`, p.Namespace)
	p.configMap("argocd-cmd-params-cm", files{"application.namespaces": p.Namespace + "-*"})
	var report *doctor.Report
	_ = wait.PollUntilContextTimeout(t.Context(), pause, patience, true, func(context.Context) (bool, error) {
		_, report = p.examine()
		return len(report.Checks) == 6, nil
	})
	for _, c := range []doctor.Check{
		p.in(report, doctor.Failed, p.Namespace+":keeper", `{apiGroups: ["coordination.k8s.io"], resources: [leases], verbs: [update, patch]}`),
		p.in(report, doctor.Failed, "may not patch applicationsets/status in namespace"),
		p.in(report, doctor.Warning, "may not list events", "calls of the API"),
		p.in(report, doctor.Failed, "may not list, watch applications across the cluster"),
		p.in(report, doctor.Failed, "may not list, watch applicationstates across the cluster"),
	} {
		p.follow(c, nil)
	}
	p.recovers()
	p.ServiceAccount = "elsewhere/other"
	p.finds(doctor.Failed, "system:serviceaccount:elsewhere:other", "secrets")
}

func TestACallerWithoutRights(t *testing.T) {
	t.Parallel()
	p := admit(t)
	p.as("o'hara; false")
	exam, report := p.examine()
	for _, name := range []string{"settings", "leader", "restore", "repository", "cluster"} {
		p.in(report, doctor.Failed, "FAILED   "+name, "could not be checked", "forbidden", "can-i")
	}
	p.in(report, doctor.Skipped, "crd", "forbidden")
	if missing := p.bundle(exam, report)["missing.json"]; !strings.Contains(missing, "messages and logs") {
		t.Errorf("the bundle does not say that it lacks messages: %s", missing)
	}
	p.follow(p.in(report, doctor.Failed, "o'hara; false (the caller)", "leases"), nil)
	p.Only = []string{"leader"}
	p.eventually(doctor.Failed, "nobody holds it")
}

func (p *patient) eventually(status doctor.Status, words string) {
	p.Helper()
	_ = wait.PollUntilContextTimeout(p.Context(), pause, patience, true, func(context.Context) (bool, error) {
		_, report := p.examine()
		return strings.Contains(report.Text(), words), nil
	})
	p.finds(status, words)
}

func TestSettings(t *testing.T) {
	t.Parallel()
	p := admit(t, "settings")
	p.configMap("argocd-cm", files{"timeout.reconciliation": "soon", "oidc.config": "issuer: ["})
	p.configMap("moor-cm", files{"limits.object": "5"})
	p.configMap("argocd-rbac-cm", files{"policy.csv": "g, ann, role:admin\np, role:dev, applications, get\n"})
	p.configMap("argocd-ssh-known-hosts-cm", files{"ssh_known_hosts": "# hosts\ngit.test nonsense\n"})
	p.add("{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-tls-certs-cm}, binaryData: {git.test: //4tAA==}}")
	p.secret("shop", "repository", files{"password": "a-password"})
	_, report := p.examine()
	p.in(report, doctor.Warning, "argocd-tls-certs-cm: git.test", "binaryData")
	p.add("{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-tls-certs-cm}}")
	p.in(report, doctor.Failed, "ConfigMap argocd-cm: oidc.config")
	p.in(report, doctor.Warning, "argocd-ssh-known-hosts-cm: ssh_known_hosts, line 2")
	p.follow(p.in(report, doctor.Failed, "ConfigMap moor-cm: limits.object", "unknown key"), nil, p.editor("limits.object:", "limits.objects:"))
	p.follow(p.in(report, doctor.Failed, "argocd-rbac-cm: policy.csv, line 2", "no new right"), nil, p.editor("applications, get", "applications, get, */*, allow"))
	p.follow(p.in(report, doctor.Failed, "Secret shop: url", "missing"), files{"url.txt": "https://git.test/shop"})
	p.configMap("argocd-cm", files{"timeout.reconciliation": "soon"})
	p.configMap("argocd-ssh-known-hosts-cm", files{})
	p.cures(p.in(report, doctor.Failed, "ConfigMap argocd-cm: timeout.reconciliation", `"soon" is not a duration`), nil, p.editor("soon", "3m"))
}

func TestDisk(t *testing.T) {
	t.Parallel()
	p := admit(t, "disk")
	p.finds(doctor.Skipped, "--data-dir")
	p.DataDir = filepath.Join(t.TempDir(), "it's data")
	p.must(os.WriteFile(p.DataDir, nil, 0o600))
	p.cures(p.finds(doctor.Failed, "is not a folder"), nil)
	if _, err := os.Stat(p.DataDir); err == nil {
		t.Error("a check has made the folder")
	}

	p.must(os.MkdirAll(filepath.Join(p.DataDir, "git"), 0o700))
	p.configMap("moor-cm", files{"limits.artifactSize": "512Pi"})
	p.follow(p.finds(doctor.Failed, "MiB are free", "$ df -h"), nil)
	for _, name := range []string{"identity", "lock", "witness"} {
		p.must(os.WriteFile(filepath.Join(p.DataDir, name), nil, 0o600))
	}
	p.follow(p.finds(doctor.Failed, "MiB are free", "drop the caches"), nil)
	if left := must(os.ReadDir(p.DataDir)); len(left) != 3 {
		t.Errorf("only the caches should have gone, and these are left: %v", left)
	}
}

func TestClock(t *testing.T) {
	t.Parallel()
	p := admit(t, "clock")
	p.finds(doctor.OK, "clock")
	for off, want := range map[time.Duration]struct {
		status doctor.Status
		words  string
	}{40 * time.Second: {doctor.Warning, "s behind the API server's"}, -time.Hour - 30*time.Second: {doctor.Failed, "it is 1h0m"}} {
		p.behind(func(answer *http.Response) error {
			answer.Header.Set("Date", time.Now().Add(off).UTC().Format(http.TimeFormat))
			return nil
		})
		p.finds(want.status, want.words, "set-ntp")
	}
}

const moorLabel = "labels: {app.kubernetes.io/name: moor}"

func (p *patient) workload(kind, name, more string) {
	p.Helper()
	p.add(`{apiVersion: apps/v1, kind: %s, metadata: {name: %s, `+moorLabel+`}, %s selector: {matchLabels: {a: b}},
		template: {metadata: {labels: {a: b}}, spec: {containers: [{name: main, image: moor}]}}}}`, kind, name, more)
}

// pod adds one of the Deployment moor. No container runs, so its status is what a kubelet would write.
func (p *patient) pod(name, spec, status string) string {
	p.Helper()
	return string(p.add(`{apiVersion: v1, kind: Pod, metadata: {name: %s, labels: {app.kubernetes.io/name: moor, pod-template-hash: 7d4b},
		ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: moor-7d4b, uid: some, controller: true}]},
		spec: {containers: [{name: main, image: moor, resources: {limits: {memory: 256Mi}}}], %s}, status: {%s}}`, name, spec, status).GetUID())
}

func container(state string) string {
	return "phase: Running, containerStatuses: [{name: main, image: moor, imageID: '', restartCount: 3, " + state + "}]"
}

func (p *patient) warn(name, uid, message string) {
	p.Helper()
	p.add("{apiVersion: v1, kind: Event, metadata: {name: %s}, involvedObject: {kind: Pod, namespace: %s, name: %[1]s, uid: %[3]s}, type: Warning, message: %q}",
		name, p.Namespace, uid, message)
}

func TestPods(t *testing.T) {
	t.Parallel()
	p := admit(t, "pod")
	p.finds(doctor.Skipped, "no pod has these labels", "--selector")
	p.workload("Deployment", "moor", "spec: {")
	const placed, killed = "nodeName: some", "lastState: {terminated: {exitCode: 137, reason: OOMKilled}}"
	p.warn("unpulled", p.pod("unpulled", placed, container("ready: false, state: {waiting: {reason: ImagePullBackOff}}")), "manifest unknown")
	p.warn("unmounted", p.pod("unmounted", placed, container("ready: false, state: {waiting: {reason: ContainerCreating}}")), `secret "tls" not found`)
	p.pod("starved", placed, container("ready: false, state: {waiting: {reason: CrashLoopBackOff}}, "+killed))
	p.pod("revived", placed, container("ready: true, state: {running: {}}, "+killed))
	p.pod("crashing", placed, container("ready: false, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 1}}"))
	p.pod("starting", placed, "phase: Pending")
	p.pod("evicted", placed, "phase: Failed, reason: Evicted")
	p.pod("well", placed, container("ready: true, state: {running: {}}"))
	_, report := p.examine()
	p.follow(p.in(report, doctor.Failed, "pod unpulled", "ImagePullBackOff", "manifest unknown"), nil, "IMAGE=moor:2")
	p.follow(p.in(report, doctor.Failed, "pod starved", "OOMKilled", "limit is 256Mi"), nil)
	if got := p.kubectl("get", "deployment", "moor", "-o", "jsonpath={..image} {..limits.memory}"); got != "moor:2 512Mi" {
		t.Errorf("after the commands, the Deployment has %q", got)
	}
	p.in(report, doctor.Failed, "pod unmounted", `secret "tls" not found`, "edit deployment/moor")
	p.in(report, doctor.Failed, "pod crashing", "exited with code 1", "logs crashing -c main --previous=true")
	p.in(report, doctor.Warning, "pod revived", "last ran out of memory")
	p.in(report, doctor.Warning, "pod starting", "may only be starting")
	p.in(report, doctor.Warning, "pod evicted", "delete pod evicted")
	p.in(report, doctor.OK, "pod well")
	p.Selector = "app=other"
	p.finds(doctor.Skipped, "app=other")
}

func (p *patient) renew(holder string, at time.Time) {
	p.add("{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: moor}, spec: {holderIdentity: %s_id, renewTime: %q}}", holder, at.UTC().Format(metav1.RFC3339Micro))
}

func TestLeader(t *testing.T) {
	t.Parallel()
	p := admit(t, "leader")
	p.finds(doctor.Failed, "nobody holds it", "$ moor run -n "+p.Namespace)
	p.workload("Deployment", "moor", "spec: {replicas: 0,")
	p.follow(p.finds(doctor.Failed, "scaled to zero"), nil)
	p.follow(p.finds(doctor.Failed, "deployment/moor has made no pod"), nil)
	// A time in the future is no renewal.
	p.pod("frozen", "", "phase: Running")
	p.renew("frozen", time.Now().Add(time.Hour))
	p.follow(p.finds(doctor.Failed, "frozen_id has not renewed it", "delete pod frozen"), nil)

	p.behind(func(answer *http.Response) error {
		if strings.HasSuffix(answer.Request.URL.Path, "/leases/moor") {
			p.renew("late", time.Now().Add(-time.Hour))
		}
		return nil
	})
	_, report := p.examine()
	p.in(report, doctor.OK, "held by late_id")
	p.in(report, doctor.Failed, "clock the leader", "behind the API server's", "the machine of late")
}

func TestArgoCDStillRuns(t *testing.T) {
	t.Parallel()
	p := admit(t, "argo-cd")
	p.recovers()
	p.workload("StatefulSet", "argocd-application-controller", "status: {replicas: 1, readyReplicas: 1}, spec: {")
	p.follow(p.finds(doctor.Failed, "while Argo CD is running", "statefulset/argocd-application-controller"), nil)
	if got := p.kubectl("get", "statefulsets", "-o", "jsonpath={..spec.replicas}"); got != "0" {
		t.Errorf("after the command it has %s replicas", got)
	}
}

func TestARestoreHold(t *testing.T) {
	t.Parallel()
	p := admit(t, "restore")
	p.recovers()
	store := must(guard.NewStore(cluster.Config, p.Namespace))
	must(store.Place(t.Context(), "ann", "backup monday.age", guard.Key{Kind: guard.App, Namespace: p.Namespace, Name: "shop"}))
	if shown := p.follow(p.finds(doctor.Failed, "on hold", "backup monday.age", "that wait: 1", "moor recover accept"), nil); !strings.Contains(shown, "shop") {
		t.Errorf("the command does not show the app:\n%s", shown)
	}
	p.cures(doctor.Check{Command: fmt.Sprintf("moor recover accept --all --yes --kubeconfig %s --control-namespace %s", p.Kubeconfig, p.Namespace)}, nil)
}

func TestAnotherDoctorsSmokeTestIsLeftAlone(t *testing.T) {
	t.Parallel()
	p := admit(t, "smoke")
	p.add("{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: moor-smoke-old, labels: {moorcd.io/smoke: moor-smoke-old}}, spec: {}}")
	// No controller runs here, so the doctor must take the finalizer off too.
	p.Smoke, p.SmokeTimeout = true, time.Second
	_, report := p.examine()
	p.in(report, doctor.Failed, "the controller has not looked at it")
	if left := p.kubectl("get", "applications,appprojects", "-o", "name"); left != "appproject.argoproj.io/moor-smoke-old\n" {
		t.Errorf("these are left:\n%s", left)
	}
	p.follow(p.in(report, doctor.Warning, "app moor-smoke-old", "left from another"), nil)
	if left := p.kubectl("get", "appprojects", "-o", "name"); left != "" {
		t.Errorf("after the command, these are left:\n%s", left)
	}
}

func TestBadOptions(t *testing.T) {
	for want, o := range map[string]doctor.Options{
		"--namespace":       {Namespace: "Argo CD"},
		"--selector":        {Namespace: "a", Selector: "a in"},
		"--service-account": {Namespace: "a", ServiceAccount: "a/b/c"},
		`--only: "crds"`:    {Namespace: "a", Only: []string{"crds"}},
		"-1s is no time":    {Namespace: "a", Timeout: -time.Second},
	} {
		if _, err := doctor.New(cluster.Config, o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

package e2e

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"k8s.io/client-go/dynamic"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/rpc/client"
	"github.com/moorcd/moor/test/certs"
	"github.com/moorcd/moor/test/chartserver"
	"github.com/moorcd/moor/test/proxy"
	"github.com/moorcd/moor/test/registry"
	"github.com/moorcd/moor/test/sandbox"
	"github.com/moorcd/moor/test/sandbox/process"
)

// rollsOut waits until the cluster has admitted the chart's pods as they now are, and they are ready.
func (s *story) rollsOut(workload string) {
	s.Helper()
	s.runKubectl(fmt.Sprintf("--namespace _control_ rollout status %s/moor --timeout=%s", workload, *patience))
}

func (s *story) chartIsRefused(want string, values ...string) {
	s.Helper()
	err := s.tryChart(values)
	s.check(err != nil && strings.Contains(err.Error(), s.expand(want)), "helm says %v, want %q", err, s.expand(want))
}

func TestInstallChartPassesLint(t *testing.T) {
	s := beginEmpty(t)
	chart, err := sandbox.Chart()
	s.must(err)
	s.helm("lint --strict " + chart)
	s.helm("lint --strict " + chart + " --set image.repository=moor,image.tag=v1,namespaces={a},highAvailability=true,headless=true,agent.enabled=true")
}

func TestInstallProfiles(t *testing.T) {
	t.Parallel()
	for name, values := range profileValues {
		t.Run(name, func(t *testing.T) {
			s, ca := beginEmpty(t), certs.New(t)
			pair := ca.Server()
			s.add(secret("serving", "metadata: {namespace: _control_}", "type: kubernetes.io/tls", "stringData: "+string(s.encode(object{"tls.crt": pair.Cert, "tls.key": pair.Key}))))
			s.installChart(values)
			s.rollsOut("statefulset")
			s.installChart(values, "server: {tlsSecret: serving}", "settings: {limits.objects: 3}")
			s.rollsOut("statefulset")
			count := map[bool]int{false: 1, true: 2}[name == highAvailability]
			s.has("StatefulSet/_control_/moor", "{.status.readyReplicas} {.status.updatedReplicas}", fmt.Sprint(count, count))
			for i := range count {
				s.has(fmt.Sprint("PersistentVolumeClaim/_control_/data-moor-", i), "{.status.phase}", "Bound")
				s.runInstalled()
			}

			s.deploy(app(configMap("a"), deployment("web"), job("migrate").hook("PreSync")))
			s.health(argo.HealthStatusHealthy)
			s.has("ConfigMap/a", `{.metadata.annotations.argocd\.argoproj\.io/installation-id}`, s.name)
			s.remove("ConfigMap/a")
			s.appears("ConfigMap/a")
			s.desk().moor(0, "doctor -n _control_", "ok       permissions", "system:serviceaccount:_control_:moor")

			last := s.replicas[count-1]
			if name == headless {
				callFails(s, s.as(""), rpc.CreateSession, &rpc.SessionRequest{Username: "admin"}, rpc.FailedPrecondition, "headless")
				s.check(s.notify("", "", "") != http.StatusOK, "a webhook was taken")
				s.absent("Secret/_control_/argocd-initial-admin-secret", "Service/_control_/moor")
			} else {
				trusting := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: ca.Pool()}}
				s.Cleanup(trusting.CloseIdleConnections)
				conn := client.New(client.Options{URL: strings.Replace(last.URL, "http", "https", 1), Transport: trusting})
				password := s.adminPassword()
				s.eventually("the admin can sign in", func() bool {
					_, err := try(s, conn, rpc.CreateSession, &rpc.SessionRequest{Username: "admin", Password: password})
					return err == nil
				})
			}
			status, _ := s.rest("", http.MethodGet, "/readyz", "")
			s.check(status == http.StatusOK, "/readyz answers %d", status)
			if name == highAvailability {
				s.runKubectl(fmt.Sprintf("--namespace _control_ wait pdb/moor --for=jsonpath={.status.disruptionsAllowed}=1 --timeout=%s", *patience))
				s.must(s.replicas[0].Terminate())
				s.ended, s.replicas = s.replicas[:1:1], s.replicas[1:]
			}

			s.push(app(configMap("b")))
			s.says("limits.objects")
			s.ship(without("a"))
			s.goes("ConfigMap/a")
			s.cascade()
			s.goes(s.ref(), "ConfigMap/b", "Deployment/web")
			s.check(!strings.Contains(s.log(), "forbidden"), "Moor lacks a right")
		})
	}
}

func TestInstallNamespacedStaysInItsNamespaces(t *testing.T) {
	s := beginEmpty(t)
	s.add(thing("v1", "Namespace", "_name_-late"))
	s.add(configMap("argocd-cmd-params-cm", "metadata: {namespace: _control_}", "data: {application.namespaces: '*', applicationsetcontroller.namespaces: '*'}"))
	s.installChart("namespaces: [_name_]")
	s.absent("ClusterRole/moor:_control_")
	pod, err := s.cluster.InstalledPod(s.Context(), s.control)
	s.must(err)
	s.runInstalled()
	s.deploy(app(configMap("a")), syncOptions("CreateNamespace=true"))

	s.push(app(clusterRole("_name_")))
	s.reports(argo.ApplicationConditionInvalidSpecError, "ClusterRole", "cluster-scoped", "the chart's value namespaces")
	s.push(without("_name_").and(app(configMap("b", "metadata: {namespace: _name_-late}"))))
	s.reports(argo.ApplicationConditionInvalidSpecError, "outside the namespaces that Moor is installed for (_name_)", "add _name_-late")
	s.installChart("namespaces: [_name_, _name_-late]")
	s.appears("ConfigMap/_name_-late/b")

	// Apps may live in those namespaces too, and commands need no more rights than Moor has.
	s.add(project("spec: {sourceNamespaces: ['*']}"))
	s.commit(in("tenant", configMap("c")))
	s.add(s.application(ownProject, "source: {path: tenant}").with("metadata: {name: tenant, namespace: _name_-late}"))
	s.appears("ConfigMap/c")
	d := s.desk()
	d.kubeconfig = pod.Kubeconfig
	d.moor(0, "doctor -n _control_", "ok       permissions", " 0 failed")
	d.moor(0, "app list --control-namespace _control_", "_name_-late/tenant")
	d.write(files{"app.yaml": s.application()})
	d.moor(0, "plan -f app.yaml -n _control_")
	d.write(files{"passphrase": "a passphrase that is long enough"})
	d.moor(0, "backup -n _control_ --passphrase-file passphrase backup.age", "Application 2")

	// What is in a namespace that leaves the list stays.
	s.installChart("namespaces: [_name_]")
	s.reports(argo.ApplicationConditionInvalidSpecError, "add _name_-late")
	s.exist("ConfigMap/_name_-late/b", "ConfigMap/c")
}

func TestInstallNamesTheRulesThatAreMissing(t *testing.T) {
	const (
		read  = "{apiGroups: [\"\"], resources: [configmaps], verbs: [get, list, watch]}"
		write = "{apiGroups: [\"\"], resources: [configmaps], verbs: [create, patch]}"
		prune = "{apiGroups: [\"\"], resources: [configmaps], verbs: [delete]}"
		where = " to a Role of the ServiceAccount _control_/moor in namespace "
	)
	s := beginEmpty(t)
	grant := func(rules ...string) {
		s.Helper()
		s.installChart("namespaces: [_name_]", "rbac: {rules: [{apiGroups: [''], resources: [pods], verbs: [list]}, "+strings.Join(rules, ", ")+"]}")
	}
	failsFor := func(rule string) {
		s.Helper()
		s.startSync("sync: {prune: true}")
		s.fails()
		s.says(rule + where + "_name_")
	}
	grant()
	s.runInstalled()
	s.commit(app(configMap("a"), configMap("b")))
	s.create(manual)
	s.says(read + where + "_name_")
	grant(read)
	s.becomes(argo.SyncStatusCodeOutOfSync)
	failsFor(write)
	grant(read, "{apiGroups: [''], resources: [configmaps], verbs: [patch]}")
	failsFor(write)
	grant(read, write)
	s.sync()
	s.push(without("b"))
	failsFor(prune)

	// The start-up log.
	s.remove("RoleBinding/_control_/moor")
	_, err := s.cluster.StartInstalled(s.Context(), shared.binary, s.control)
	want := s.expand(`{apiGroups: ["argoproj.io"], resources: [applications], verbs: [get, list, watch]}` + where + "_control_")
	s.check(err != nil && strings.Contains(err.Error(), want), "moor run says %v, want %q", err, want)
}

func TestInstallWithHelmNeverHarmsACRD(t *testing.T) {
	s := newStory(t)
	started, err := sandbox.Start(s.Context(), sandbox.Options{APIServerOnly: true, Audit: true})
	s.must(err)
	t.Cleanup(started.Stop)
	s.cluster = &cluster{started, dynamic.NewForConfigOrDie(started.Config)}
	s.prepare(restricted)
	const theirs, ours = "CustomResourceDefinition/appprojects.argoproj.io", "CustomResourceDefinition/policies.moorcd.io"
	// It is another version's, and so not among the kinds that discovery reports.
	s.add(thing("apiextensions.k8s.io/v1", "CustomResourceDefinition", "appprojects.argoproj.io", `spec: {group: argoproj.io, scope: Namespaced,
  names: {kind: AppProject, plural: appprojects}, versions: [{name: v2, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}`))
	crdWrites := func() (names []string) {
		writes, err := s.cluster.Writes()
		s.must(err)
		for _, w := range writes {
			if w.Resource == "customresourcedefinitions" {
				names = append(names, w.Verb+" "+w.Name)
			}
		}
		return names
	}

	s.installChart("crds: {install: false}")
	s.absent(ours)
	s.installChart()
	s.exist(ours, "CustomResourceDefinition/applicationsets.argoproj.io")
	s.has(theirs, "{.spec.versions[*].name}", "v2")
	s.edit(ours, "spec: {names: {shortNames: [newer]}}")
	before := len(crdWrites())

	s.installChart("highAvailability: true")
	s.helm("rollback moor 2")
	s.helm("rollback moor 1")
	s.helm("uninstall moor")
	s.installChart()
	s.helm("uninstall moor")
	s.check(len(crdWrites()) == before, "helm wrote to CRDs that were there: %v", crdWrites()[before:])
	s.has(ours, "{.spec.names.shortNames[0]}", "newer")
	s.absent("StatefulSet/_control_/moor", "ClusterRole/moor:_control_")
}

func TestInstallChartKeepsSettingsAndIdentity(t *testing.T) {
	s := beginEmpty(t)
	s.add(configMap("moor-cm", "metadata: {namespace: _control_}", "data: {k: null, limits.objects: '7'}"))
	s.chartIsRefused("the Moor in namespace argocd has the installationID \"\" too", "installationID: ''")
	s.installChart("agent: {enabled: true, token: first}")
	s.rollsOut("deployment")
	s.chartIsRefused("hand it over: kubectl -n _control_ label", "settings: {limits.renderTime: 3m}")
	s.chartIsRefused("marks its objects with the installationID \"_name_\"", "installationID: ''")

	s.edit("ConfigMap/_control_/moor-cm", `metadata: {labels: {app.kubernetes.io/managed-by: Helm},
  annotations: {meta.helm.sh/release-name: moor, meta.helm.sh/release-namespace: _control_}}`)
	s.installChart("agent: {enabled: true}", "settings: {limits.fileSize: 20000000}")
	s.has("Secret/_control_/moor-agent", "{.data.token}", "Zmlyc3Q=")
	s.has("ConfigMap/_control_/moor-cm", "{.data}", `{"limits.fileSize":"20000000","limits.objects":"7"}`)
	s.installChart()
	s.helm("uninstall moor")
	s.has("ConfigMap/_control_/moor-cm", "{.data}", `{"limits.objects":"7"}`)
	s.has("ConfigMap/_control_/moor-installation", "{.data.installationID}", s.name)
}

func TestInstallChartWidensNothingUnasked(t *testing.T) {
	s := beginEmpty(t)
	const record, settings, wide = "ConfigMap/_control_/moor-installation", "ConfigMap/_control_/moor-cm", "ClusterRole/moor:_control_"
	const limited, attached = "namespaces: [_name_]", "agent: {enabled: true, attach: true}"
	s.add(thing("v1", "ConfigMap", "argocd-cm", "metadata: {namespace: _control_}", "data: {installationID: _name_}"))
	s.installChart(limited, attached, "installationID: ''", "settings: {limits.objects: 7, limits.renderTime: 3m}")
	s.has(record, "{.data.installationID}", s.name)
	s.chartIsRefused("is limited to the namespaces _name_", attached)
	s.chartIsRefused("is in attach mode", limited)
	s.installChart(limited, "agent: {attach: false}", "settings: {limits.objects: 7, limits.renderTime: 3m}")

	s.helm("uninstall moor")
	s.installChart("settings: {limits.renderTime: 4m}")
	s.has(settings, "{.data}", `{"limits.objects":"7","limits.renderTime":"4m"}`)
	s.has(record, "{.data.namespaces}", s.name)
	s.exist("RoleBinding/moor:_control_")
	s.absent(wide)
	s.installChart("namespaces: []")
	s.exist(wide)
	s.has(settings, "{.data}", `{"limits.objects":"7"}`)
}

func TestInstallChartProxyAndAuthorities(t *testing.T) {
	s, ca, through := beginEmpty(t), certs.New(t), proxy.Start(t)
	through.RequireAuth("ada", gitPassword)
	s.behindProxy(ca)
	charts, images := chartserver.Start(t, ca.ServerConfig("helm.test")), registry.Start(t, ca.ServerConfig("oci.test", "127.0.0.1"))
	charts.Publish("web", "1.0.0", nil)
	images.PushChart("team", "db", "1.0.0", nil)
	s.installChart("proxy: "+through.URLWith("ada", gitPassword), "extraCAs: "+string(s.encode(certs.New(t).Cert+ca.Cert)))
	s.runInstalled()

	s.deploy(dependingOn(
		"name: web, version: 1.0.0, repository: '"+strings.Replace(charts.URL, "127.0.0.1", "helm.test", 1)+"'",
		"name: db, version: 1.0.0, repository: 'oci://"+strings.Replace(images.Host, "127.0.0.1", "oci.test", 1)+"/team'"))
	s.exist("ConfigMap/web", "ConfigMap/db")
	s.tellsNoOne(gitPassword)
}

func TestInstallChartPluginsAndMetrics(t *testing.T) {
	s := beginEmpty(t)
	s.installChart("plugins: [{name: tool, image: registry.invalid/tool, env: [{name: WORD, value: sidecar}], " +
		"spec: {version: v1, generate: {command: [sh, -ec, " + string(s.encode(printing("$WORD ${KUBECONFIG:-alone}"))) + "]}}}]")
	s.rollsOut("statefulset")
	pod, err := s.cluster.InstalledPod(s.Context(), s.control)
	s.must(err)
	container := func(name string) sandbox.Container {
		c, err := pod.Container(s.Context(), name, shared.binary)
		s.must(err)
		return c
	}
	command := func(args, env []string) *exec.Cmd { return &exec.Cmd{Path: args[0], Args: args, Env: env} }
	copier, tool := container("copy-moor"), container("plugin-tool")
	s.must(process.Run(s.Context(), command(copier.Args, copier.Env)))
	probe := func() bool { return process.Run(s.Context(), command(tool.Probe, tool.Env)) == nil }
	s.check(!probe(), "the probe passes before the sidecar runs")
	sidecar, err := process.Start(command(tool.Args, tool.Env))
	s.must(err)
	s.Cleanup(sidecar.Kill)
	s.eventually("the sidecar's probe passes", probe)
	moor, err := pod.StartMoor(s.Context(), shared.binary)
	s.must(err)
	s.replicas = append(s.replicas, moor)

	s.deploy(files{"app/any": "thing"}, namedPlugin)
	s.has("ConfigMap/a", value, "sidecar alone")
	request, err := http.NewRequestWithContext(s.Context(), http.MethodGet, "http://"+pod.Address("metrics")+"/metrics", http.NoBody)
	s.must(err)
	response, err := http.DefaultClient.Do(request)
	s.must(err)
	defer response.Body.Close()
	s.check(response.StatusCode == http.StatusOK, "the port of the metrics answers %s", response.Status)
}

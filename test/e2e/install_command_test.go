package e2e

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/test/sandbox"
)

const (
	// here sends a command to the story's control namespace, and lets it write.
	here         = " -n _control_ --yes"
	installFirst = "install --image registry.invalid/moor:v1.0.0"
	moorSet      = "StatefulSet/_control_/moor"
	moorAgent    = "Deployment/_control_/moor"
)

// unchanging checks that some commands store nothing.
func (d *desk) unchanging(commands func()) {
	d.Helper()
	before := len(d.commandWrites())
	commands()
	d.check(len(d.commandWrites()) == before, "the commands wrote: %+v", d.commandWrites()[before:])
}

func (d *desk) only(pattern string) string {
	d.Helper()
	found, err := filepath.Glob(filepath.Join(d.dir, pattern))
	if err != nil || len(found) != 1 {
		d.Fatalf("the files %s are %v, %v", pattern, found, err)
	}
	return found[0]
}

func TestInstallUpgradeAndUninstall(t *testing.T) {
	s := beginEmpty(t)
	d := s.desk()
	d.write(files{"values.yaml": "settings: {massDeletion.objects: 25}\nhighAvailability: true\nproxy: http://ada:" + planMarker + "@proxy.invalid:3128"})
	const first = installFirst + " -f values.yaml --no-proxy 127.0.0.1 --namespaces _name_"
	d.unchanging(func() {
		d.moor(exitChanged, first+" -n _control_ --dry-run", "+ create StatefulSet _control_/moor", "url: (hidden)", `the installationID is "_control_"`)
		d.moor(exitError, first+" -n _control_", "add --yes")
		d.moor(exitError, first+",_name_-typo"+here, `namespaces "_name_-typo" not found`)
		d.moor(exitError, "upgrade"+here, "has no release")
	})
	d.moor(exitSame, first+here+" --wait", "StatefulSet _control_/moor created", "Moor is ready")
	s.has(moorSet, "{.status.readyReplicas}", "2")
	moor := s.runInstalled()
	s.deploy(app(configMap("a")))
	s.edit(s.ref(), "metadata: {finalizers: ["+argo.ResourcesFinalizerName+"]}")
	s.add(secret("login", "metadata: {namespace: _control_, labels: {argocd.argoproj.io/secret-type: repo-creds}}", "stringData: {url: 'https://git.invalid', password: "+planMarker+"}"))
	// It looks like one of the release's, but no chart has made it.
	s.add(configMap("lookalike", "metadata: {namespace: _control_, labels: {app.kubernetes.io/name: moor, app.kubernetes.io/instance: moor, app.kubernetes.io/managed-by: Helm}}"))

	d.unchanging(func() {
		d.moor(exitError, first+here, "already; change it with moor upgrade")
		d.moor(exitSame, "upgrade"+here, "nothing to change")
		d.moor(exitError, "upgrade --set image.tag=v0.9.0"+here, "is older than", "--allow-downgrade")
		d.moor(exitError, "upgrade --set persistence.size=1Gi"+here, "cannot change its claims")
		d.moor(exitError, "upgrade --high-availability=false --recipient nokey"+here, "there is no backup")
	})
	d.moor(exitSame, "upgrade --set image.tag=v1.1.0 --high-availability=false --proxy="+here,
		`containers[name=moor].image: "registry.invalid/moor:v1.0.0" -> "registry.invalid/moor:v1.1.0"`, "spec.replicas: 2 -> 1",
		"- delete PodDisruptionBudget _control_/moor", "- delete Secret _control_/moor-proxy", "2 to delete", "Saved a backup")
	s.has(moorSet, image, "registry.invalid/moor:v1.1.0")
	s.has("ConfigMap/_control_/moor-cm", `{.data.massDeletion\.objects}`, "25")
	s.has("ConfigMap/_control_/moor-installation", "{.data.namespaces} {.data.installationID}", "_name_ _control_")
	s.absent("Secret/_control_/moor-proxy")
	crds, err := os.ReadFile(d.only("*.crds.yaml"))
	s.must(err)
	// A busy API server gives up on the largest CRD.
	s.eventually("the API server has judged the saved CRDs", func() bool {
		_, err = s.cluster.RunKubectl(s.Context(), crds, "apply", "--server-side", "--dry-run=server", "-f", "-")
		return err == nil || !strings.Contains(err.Error(), "(Timeout)")
	})
	s.must(err)
	s.remove("Secret/_control_/login")
	d.moor(exitChanged, "restore "+d.only("*.backup")+" --identity .config/moor/backup.key --dry-run", "Secret _control_/login")
	s.add(secret("login", "metadata: {namespace: _control_}"))

	s.appears("PersistentVolumeClaim/_control_/data-moor-0")
	moor.Kill()
	s.replicas, s.ended = nil, append(s.ended, moor)
	d.moor(exitSame, "uninstall"+here, "keep their finalizers", ": _name_\n", "these claims stay", "data-moor-0", "leave ConfigMap _control_/moor-cm")
	s.absent(moorSet, "Service/_control_/moor", "ServiceAccount/_control_/moor", "RoleBinding/moor:_control_")
	s.exist(s.ref(), "ConfigMap/a", "ConfigMap/_control_/moor-cm", "ConfigMap/_control_/lookalike", "Secret/_control_/login",
		"PersistentVolumeClaim/_control_/data-moor-0")
	for _, w := range s.commandWrites() {
		s.check(w.Verb != "delete" || w.Resource != "applications" && w.Resource != "namespaces" && w.Resource != "configmaps", "a command deleted %+v", w)
	}
	d.moor(exitError, "uninstall"+here, "has no release")

	// The next installation knows the apps' objects as its own.
	d.moor(exitSame, installFirst+here, `the installationID is "_control_"`, "it deploys only to _name_")
	s.runInstalled()
	s.ship(app(configMap("b")).and(without("a")))
	s.goes("ConfigMap/a")

	// It has the settings and the bounds of the last one, until it is told otherwise.
	d.moor(exitSame, "upgrade"+here, "nothing to change")
	d.moor(exitError, "upgrade --reset-values --image registry.invalid/moor:v1.0.0"+here, "is limited to the namespaces _name_")
	s.absent("ClusterRole/moor:_control_")
	d.moor(exitSame, "upgrade --set namespaces=null --no-backup"+here, "+ create ClusterRole moor:_control_")
	s.has("ConfigMap/_control_/moor-cm", `{.data.massDeletion\.objects}`, "25")
}

func TestInstallAndHelmFollowEachOther(t *testing.T) {
	s := beginEmpty(t)
	d := s.desk()
	folder, err := sandbox.Chart()
	s.must(err)
	const settings = "ConfigMap/_control_/moor-cm"
	// Without server-side apply, Helm 4 writes as Helm 3 does.
	s.must(s.tryChart([]string{"settings: {massDeletion.objects: 25, limits.renderTime: 3m}", "podLabels: {team: a}"}, "--server-side=false"))
	d.moor(exitSame, "upgrade"+here, "nothing to change")

	d.write(files{"less.yaml": "settings: {limits.renderTime: null}\npodLabels: {team: null}"})
	d.moor(exitSame, "upgrade -f less.yaml --high-availability --no-backup"+here, `- data["limits.renderTime"]: "3m"`)
	s.has(settings, "{.data}", `{"massDeletion.objects":"25"}`)
	s.has(moorSet, "{.spec.replicas}{.spec.template.metadata.labels.team}", "2")
	s.check(strings.Contains(s.helm("get values moor"), "highAvailability: true"), "helm does not know the values")

	s.helm("upgrade moor " + folder + " --reuse-values --set highAvailability=false,log.level=debug")
	s.has(moorSet, replicas, "1")
	s.check(s.runKubectl("get poddisruptionbudgets -n _control_ -o name") == "", "helm has not deleted what moor upgrade made")
	d.moor(exitSame, "upgrade --set log.format=json --no-backup"+here, "1 to update")
	s.check(strings.Contains(s.get(moorSet, "{..args}"), `"--log-level=debug","--log-format=json"`), "a value is lost: %s", s.get(moorSet, "{..args}"))

	s.helm("rollback moor 2")
	s.has(moorSet, replicas, "2")
	d.moor(exitSame, "upgrade"+here, "nothing to change")
	history := s.helm("history moor")
	s.check(strings.Count(history, "superseded") == 4 && strings.Count(history, "deployed") == 1, "the history is:\n%s", history)
	d.moor(exitSame, "uninstall"+here)
	s.check(s.helm("list --short") == "", "helm still lists a release")

	d.moor(exitSame, installFirst+here)
	s.helm("uninstall moor")
	s.absent(moorSet, "ClusterRole/moor:_control_")
	s.exist(settings)
}

func TestInstallRefusesWhatIsAnothers(t *testing.T) {
	s := beginEmpty(t)
	d := s.desk()
	s.add(service("moor", "metadata: {namespace: _control_}"))
	s.add(clusterRole("moor:_control_", "metadata: {annotations: {meta.helm.sh/release-name: cd, meta.helm.sh/release-namespace: ops}}"))
	s.add(thing("v1", "ServiceAccount", "moor", "metadata: {namespace: _control_}").mark("tracking-id", "platform:/ServiceAccount:_control_/moor"))
	d.unchanging(func() {
		d.moor(exitError, installFirst+here, "Service _control_/moor exists, and is not taken", "the release cd in namespace ops", "the app platform deploys it")
	})

	// Once an object is another's, it stays.
	for _, ref := range []string{"Service/_control_/moor", "ClusterRole/moor:_control_", "ServiceAccount/_control_/moor"} {
		s.remove(ref)
	}
	d.moor(exitSame, installFirst+here)
	s.edit("Service/_control_/moor", "metadata: {annotations: {meta.helm.sh/release-name: other}}")
	d.moor(exitError, installFirst+" --name second"+here, "a namespace holds one Moor")
	d.moor(exitSame, "uninstall"+here, "leave Service _control_/moor")
	s.exist("Service/_control_/moor")
	s.absent(moorSet)
}

func TestInstallKeepsTheImageThatAnAgentHasSet(t *testing.T) {
	s := beginEmpty(t)
	d := s.desk()
	token := d.agentToken()
	d.write(files{"token": token + "\r\n"})
	d.moor(exitSame, installFirst+" --registry mirror.invalid/team --agent-token-file token"+here, "token: (hidden)")
	s.has("Secret/_control_/moor-agent", "{.data.token}", base64.StdEncoding.EncodeToString([]byte(token)))
	upgraded := "mirror.invalid/team/moor@sha256:" + strings.Repeat("ab", 32)
	s.runKubectl("set image deployment/moor -n _control_ moor=" + upgraded)

	const again = "upgrade --image registry.invalid/moor:v1.0.0 --no-backup" + here
	d.unchanging(func() { d.moor(exitError, again, "ran before "+upgraded) })
	d.moor(exitSame, "upgrade --set log.level=debug"+here, "the image "+upgraded+" is kept", "has nothing to back up")
	s.has(moorAgent, image, upgraded)
	s.exist("Secret/_control_/moor-agent")
	d.unchanging(func() { d.moor(exitError, again, "ran before "+upgraded) })
	d.moor(exitSame, again+" --allow-downgrade")
	s.has(moorAgent, image, "mirror.invalid/team/moor:v1.0.0")
}

func TestInstallOneOfTwoMoorsBreaksAlone(t *testing.T) {
	prod := beginEmpty(t)
	dev := &story{T: t, stage: &stage{name: prod.name + "-dev", cluster: prod.cluster}, appName: prod.name, repo: prod.newRepo("-dev")}
	dev.prepare(restricted)
	dev.open()
	p, d := prod.desk(), dev.desk()
	p.moor(exitSame, installFirst+here)
	// The chart would not see this, since the two have roles of different kinds.
	d.moor(exitError, installFirst+" --namespaces _name_ --installation-id "+prod.control+here, "the Moor in namespace "+prod.control+" has the installationID")
	d.moor(exitSame, installFirst+here)
	prod.runInstalled()
	first := dev.runInstalled()
	// The two apps have one name, so only the installationID tells their objects apart.
	prod.deploy(app(configMap("a")))
	dev.deploy(app(configMap("a")))
	version := prod.get(moorSet, "{.metadata.generation}")
	goesOn := func(name string) {
		t.Helper()
		prod.ship(app(configMap(name)))
		prod.edit("ConfigMap/a", "data: {k: edited}")
		prod.gets("ConfigMap/a", value, "v")
		dev.exist("ConfigMap/a")
	}

	d.moor(exitSame, "upgrade --set image.tag=v1.1.0 --wait"+here, "Moor is ready")
	goesOn("upgraded")

	d.write(files{"broken.yaml": "podAnnotations: {sandbox.moorcd.io/outcome: fail}\nrbac: {rules: [{apiGroups: [''], resources: [events], verbs: [list]}]}"})
	d.moor(exitError, "upgrade -f broken.yaml --wait --timeout 2s"+here, "StatefulSet _control_/moor is not ready")
	dev.startSync()
	dev.edit("ConfigMap/a", "data: {k: edited}")
	dev.says("forbidden")
	goesOn("broken")

	d.moor(exitSame, "uninstall"+here)
	first.Kill()
	dev.replicas, dev.ended = nil, append(dev.ended, first)
	goesOn("uninstalled")
	prod.has(moorSet, "{.metadata.generation}", version)
	dev.exist(dev.ref())

	// Its objects still bear its id. A Moor that was killed has not given up its Lease.
	dev.runKubectl("delete lease moor -n _control_")
	p.moor(exitChanged, "upgrade -n _control_ --dry-run --installation-id "+dev.control, "a Moor that was uninstalled from namespace "+dev.control)
	dev.add(thing("v1", "ConfigMap", "argocd-cm", "metadata: {namespace: _control_}", "data: {installationID: _control_, application.resourceTrackingMethod: label}"))
	p.moor(exitSame, "upgrade"+here, "argocd-cm in namespace "+dev.control+" has application.resourceTrackingMethod: label")
}

func TestInstallNeedsOnlyItsNamespaces(t *testing.T) {
	s := beginEmpty(t)
	d := s.desk()
	s.add(thing("v1", "ServiceAccount", "owner"))
	s.add(clusterRole("_name_", "rules: [{apiGroups: ['*'], resources: ['*'], verbs: ['*']}]"))
	for _, namespace := range []string{s.name, s.control} {
		s.runKubectl("create rolebinding owner --clusterrole _name_ --serviceaccount _name_:owner -n " + namespace)
	}
	kubeconfig, err := clientcmd.LoadFromFile(s.cluster.Kubeconfig)
	s.must(err)
	kubeconfig.AuthInfos[sandbox.AdminUser].Impersonate = s.expand("system:serviceaccount:_name_:owner")
	d.kubeconfig = filepath.Join(d.dir, "kubeconfig")
	s.must(clientcmd.WriteToFile(*kubeconfig, d.kubeconfig))

	d.unchanging(func() { d.moor(exitError, installFirst+here, "clusterroles", "forbidden") })
	d.moor(exitSame, installFirst+" --namespaces _name_"+here, "you may not read it", "you may not look into other namespaces")
	s.add(project())
	d.moor(exitSame, "upgrade --high-availability"+here, "neither saved nor changed", "Saved a backup")
	d.moor(exitSame, "uninstall"+here)
	s.absent(moorSet)
}

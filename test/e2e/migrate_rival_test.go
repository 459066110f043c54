package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/test/sandbox"
	"github.com/moorcd/moor/test/sandbox/process"
)

func TestMigrateMoorWaitsWhileArgoCDRuns(t *testing.T) {
	s := beginAlone(t, "{}")
	const rival, scaleDown = "Deployment/_control_/cd", "kubectl -n _control_ scale --replicas=0 deployment/cd"
	s.deploy(app(configMap("a")))
	s.restart(func() {
		workload := deployment("cd", "metadata: {namespace: _control_}", "spec: {replicas: 1}").container("args: [/usr/local/bin/argocd-application-controller]")
		s.add(workload)
		s.gets(rival, "{.status.readyReplicas}", "1")
		s.prints(s.migrateCheck(0), "Argo CD is running, and Moor would wait. To hand over: "+scaleDown)

		s.commit(in("self", workload))
		s.sibling("self").create(manual, "source: {path: self}")
		s.prints(s.migrateCheck(2), "  warning: it deploys Argo CD's Deployment _control_/cd")
	})
	for waits := 1; waits <= 2; waits++ {
		// The Event is written only once the controllers have stopped.
		s.eventually("an Event says that Moor waits", func() bool { return strings.Count(s.events(), "Warning ArgoCDRunning") == waits })
		s.announces(scaleDown)
		s.check(strings.Count(s.log(), s.expand(scaleDown)) == waits, "the log does not say each time that Moor waits")
		before, err := s.cluster.Writes()
		s.must(err)
		s.edit("ConfigMap/a", "data: {k: edited}")
		s.edit(s.ref(), "metadata: {annotations: {argocd.argoproj.io/refresh: normal}}")
		// Renewing the Lease takes far longer than a heal.
		renewed := s.get("Lease/_control_/moor", "{.spec.renewTime}")
		s.eventually("the Lease is renewed", func() bool { return s.get("Lease/_control_/moor", "{.spec.renewTime}") != renewed })
		after, err := s.cluster.Writes()
		s.must(err)
		for _, w := range after[len(before):] {
			s.check(w.User != sandbox.MoorUser || !strings.HasPrefix(w.Namespace, s.name) || w.Resource == "leases" || w.Resource == "events", "Moor wrote beside Argo CD: %+v", w)
		}

		s.edit(rival, "spec: {replicas: 0}")
		s.gets("ConfigMap/a", value, "v")
		s.settle()
		s.edit(rival, "spec: {replicas: 1}")
	}
}

func TestMigrateMoorSaysThatItCannotSeeWorkloads(t *testing.T) {
	s := newStory(t)
	s.cluster, s.control = shared.cluster, s.name+"-control"
	s.add(thing("v1", "Namespace", s.control))
	s.open()
	const rbac = "rbac.authorization.k8s.io"
	s.add(clusterRole("_name_", "rules: [{apiGroups: ['', argoproj.io, moorcd.io, coordination.k8s.io], resources: ['*'], verbs: ['*']}]"))
	s.add(thing(rbac+"/v1", "RoleBinding", "moor", "metadata: {namespace: _control_}",
		"roleRef: {apiGroup: "+rbac+", kind: ClusterRole, name: _name_}", "subjects: [{kind: User, name: _name_}]"))
	s.commit(app(configMap("a")))
	s.create(manual)
	config := *s.cluster.Config
	config.Impersonate.UserName = s.name
	user, err := dynamic.NewForConfig(&config)
	s.must(err)
	s.eventually("the API server knows of the role and its binding", func() bool {
		_, err := user.Resource(argo.GroupVersion.WithResource("applications")).Namespace(s.control).List(s.Context(), metav1.ListOptions{})
		return err == nil
	})

	dir := t.TempDir()
	kubeconfig, err := clientcmd.LoadFromFile(s.cluster.Kubeconfig)
	s.must(err)
	kubeconfig.AuthInfos[sandbox.AdminUser].Impersonate = s.name
	file := filepath.Join(dir, "kubeconfig")
	s.must(clientcmd.WriteToFile(*kubeconfig, file))
	const lack = "without the right to list and watch statefulsets and deployments in namespace _control_"
	s.prints(s.migrateCheck(1, "--kubeconfig", file), "moor: cannot tell whether Argo CD is running "+lack)

	log, err := os.Create(filepath.Join(dir, "log"))
	s.must(err)
	defer log.Close()
	cmd := exec.Command(shared.binary, "run", "--kubeconfig", file, "-n", s.control, "--listen", "127.0.0.1:0", "--plaintext", "--data-dir", dir)
	cmd.Stderr = log
	moor, err := process.Start(cmd)
	s.must(err)
	defer moor.Kill()
	s.announces("Warning ArgoCDUnknown", lack)
	logged, err := os.ReadFile(log.Name())
	s.must(err)
	s.check(strings.Contains(string(logged), s.expand(lack)), "the log does not name the right:\n%s", logged)
	s.absent("AppProject/default")

	s.edit("ClusterRole/_name_", "rules: [{apiGroups: ['*'], resources: ['*'], verbs: ['*']}]")
	s.appears("AppProject/default")
}

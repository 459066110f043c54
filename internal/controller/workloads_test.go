package controller

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

func TestRecognisesArgoCDsControllers(t *testing.T) {
	for name, c := range map[string]struct {
		name, label, component, partOf, container string
		want                                      bool
	}{
		"stock":                    {"argocd-application-controller", "argocd-application-controller", "application-controller", "argocd", "", true},
		"stock sets":               {"argocd-applicationset-controller", "argocd-applicationset-controller", "applicationset-controller", "argocd", "", true},
		"only the name":            {name: "argocd-application-controller", want: true},
		"chart with a cut name":    {"a-long-release-name-applicat", "cd-application-controller", "application-controller", "argocd", "", true},
		"operator":                 {"openshift-gitops-application-controller", "openshift-gitops-application-controller", "application-controller", "argocd", "", true},
		"operator's sets":          {"gitops-applicationset-controller", "argocd-applicationset-controller", "controller", "argocd-applicationset", "", true},
		"renamed, by its argument": {name: "cd", container: "args: [/usr/local/bin/argocd-application-controller]", want: true},
		"renamed, in a shell":      {name: "cd", container: "command: [sh, -c, 'entrypoint.sh argocd-applicationset-controller --debug']", want: true},
		"repository server":        {"argocd-repo-server", "argocd-repo-server", "repo-server", "argocd", "args: [argocd-repo-server]", false},
		"notifications":            {"argocd-notifications-controller", "argocd-notifications-controller", "notifications-controller", "argocd", "", false},
		"another product":          {name: "application-controller", component: "application-controller", partOf: "kubeflow"},
		"named in a flag":          {name: "watcher", container: "args: [--target=statefulset/argocd-application-controller]"},
	} {
		t.Run(name, func(t *testing.T) {
			meta := metav1.ObjectMeta{Name: c.name, Labels: map[string]string{
				"app.kubernetes.io/name": c.label, "app.kubernetes.io/component": c.component, "app.kubernetes.io/part-of": c.partOf,
			}}
			for _, workload := range []any{&appsv1.StatefulSet{ObjectMeta: meta}, &appsv1.Deployment{ObjectMeta: meta}} {
				if err := yaml.Unmarshal([]byte("spec: {template: {spec: {containers: [{"+c.container+"}]}}}"), workload); err != nil {
					t.Fatal(err)
				}
				if _, got := rivalOf(workload); got != c.want {
					t.Errorf("%T: recognised: %t", workload, got)
				}
			}
		})
	}
}

func TestARivalRunsUntilItIsScaledToZero(t *testing.T) {
	var running []Rival
	for _, step := range []struct {
		what            string
		replicas, ready int32
		want            int
	}{
		{"never ready", 1, 0, 0},
		{"ready", 1, 1, 1},
		{"restarting", 1, 0, 1},
		{"ready again", 1, 1, 1},
		{"on its way out", 0, 1, 1},
		{"gone", 0, 0, 0},
	} {
		running = stillRunning([]Rival{{ObjectMeta: metav1.ObjectMeta{UID: "a"}, Replicas: step.replicas, Ready: step.ready}}, running)
		if len(running) != step.want {
			t.Errorf("%s: %d run, want %d", step.what, len(running), step.want)
		}
	}
}

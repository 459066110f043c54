package controller

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/yaml"
)

func TestRecognisesArgoCDsNotifier(t *testing.T) {
	for text, want := range map[string]bool{
		"metadata: {name: argocd-notifications-controller}":                                                    true,
		"metadata: {name: gitops-notifications-controller, labels: {app.kubernetes.io/part-of: argocd}}":       true,
		"spec: {template: {spec: {containers: [{args: [/usr/local/bin/argocd-notifications]}]}}}":              true,
		"metadata: {name: notifications-controller, labels: {app.kubernetes.io/part-of: another}}":             false,
		"metadata: {name: argocd-server}":                                                                      false,
		"spec: {template: {spec: {containers: [{args: [reloader, --watch=configmap/argocd-notifications]}]}}}": false,
	} {
		var workload appsv1.Deployment
		if err := yaml.Unmarshal([]byte(text), &workload); err != nil {
			t.Fatal(err)
		}
		if _, got := notifierOf(&workload); got != want {
			t.Errorf("%s: recognised: %t", text, got)
		}
	}
}

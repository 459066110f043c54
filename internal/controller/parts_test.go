package controller

import (
	"fmt"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/yaml"
)

func TestFindsArgoCDsPartsByTheirLabels(t *testing.T) {
	const stock = "part-of: argocd, "
	for name, c := range map[string]struct {
		// workloads has the labels of each, without app.kubernetes.io/.
		workloads map[string]string
		want      string
	}{
		"the stock manifests with HA Redis": {map[string]string{
			"a": stock + "component: application-controller", "b": stock + "component: repo-server", "c": stock + "component: server",
			"d": stock + "component: redis, name: argocd-redis-ha", "e": stock + "component: redis, name: argocd-redis-ha-haproxy",
		}, "a application-controller, b repo-server, c server, d redis, e redis"},
		"the Helm chart with HA Redis": {map[string]string{
			"a": stock + "component: application-controller, name: cd-application-controller, instance: gitops",
			"b": "app: redis-ha, release: gitops", "c": "app: redis-ha, release: shop",
		}, "a application-controller, b redis"},
		"names only": {map[string]string{
			"a": stock + "name: x-repo-server", "b": stock + "name: x-server", "c": stock + "name: x-applicationset-controller",
		}, "a repo-server, b server, c applicationset-controller"},
		"a controller that has lost its labels": {map[string]string{"argocd-application-controller": ""}, "argocd-application-controller application-controller"},
		"the other controller, likewise":        {map[string]string{"argocd-applicationset-controller": ""}, "argocd-applicationset-controller applicationset-controller"},
		"others":                                {map[string]string{"a": "component: redis", "b": "name: moor, component: server", "c": stock + "component: exporter"}, ""},
	} {
		var objects []any
		for workload, labels := range c.workloads {
			for _, key := range []string{"part-of:", "component:", "name:", "instance:"} {
				labels = strings.ReplaceAll(labels, key, "app.kubernetes.io/"+key)
			}
			var d appsv1.Deployment
			if err := yaml.Unmarshal(fmt.Appendf(nil, "metadata: {name: %s, labels: {%s}}", workload, labels), &d); err != nil {
				t.Fatal(err)
			}
			objects = append(objects, &d)
		}
		var got []string
		for _, part := range partsAmong(objects) {
			got = append(got, strings.TrimPrefix(part.Workload, "deployment/")+" "+part.Component)
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

package settings

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
)

type data = map[string]string

func mustParse(t *testing.T, argocd, moor data) *Settings {
	t.Helper()
	s, err := Parse(argocd, nil, moor)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestParse(t *testing.T) {
	exported := cmp.Options{cmpopts.IgnoreUnexported(Settings{}), cmp.AllowUnexported(Agent{}), cmpopts.IgnoreFields(Settings{}, "Customizations", "Unread", "Upgrades")}
	if diff := cmp.Diff(Defaults(), mustParse(t, nil, data{"limits.objects": " "}), exported); diff != "" {
		t.Error(diff)
	}
	got := mustParse(t, data{
		"timeout.reconciliation": "3m\n", "timeout.reconciliation.jitter": "0", "application.resourceTrackingMethod": "annotation+label",
		"application.instanceLabelKey": "example.com/app", "installationID": "one", "kustomize.buildOptions": "--enable-helm\n",
		"webhook.maxPayloadSizeMB": "2", "helm.valuesFileSchemes": "https, secrets", "ui.cssurl": "not Moor's",
	}, data{
		"limits.fileSize": "1Mi", "limits.outputSize": "2 MB", "limits.objects": "5", "limits.storeSize": "1.5GiB", "limits.artifactSize": "1Ki",
		"limits.renderTime": "10s", "limits.renderMemory": "4096", "massDeletion.objects": "0", "massDeletion.percent": "25%",
		"certificates.warnBefore": "2d",
	})
	want := &Settings{
		Reconciliation: 3 * time.Minute,
		Tracking:       manifest.Tracking{Method: manifest.TrackByBoth, LabelKey: "example.com/app", InstallationID: "one"},
		Limits: Limits{
			FileBytes: 1 << 20, OutputBytes: 2e6, Objects: 5, StoreBytes: 3 << 29, ArtifactBytes: 1024,
			RenderTime: 10 * time.Second, RenderMemory: 4096, WebhookBytes: 2 << 20, RequestBytes: 16 << 20,
		},
		ApplicationSets: defaultApplicationSets(), InClusterEnabled: true, ExpiryWarning: 48 * time.Hour,
		Serving: defaultServing(), Agent: defaultAgent(), MassDeletion: MassDeletion{Percent: 25}, KustomizeBuildOptions: "--enable-helm", ValuesFileSchemes: []string{"https", "secrets"},
	}
	if diff := cmp.Diff(want, got, exported); diff != "" {
		t.Error(diff)
	}
}

func TestDefaultJitterIsAtMostHalfThePeriod(t *testing.T) {
	for period, want := range map[string]time.Duration{"": time.Minute, "0": 0, "10s": 5 * time.Second, "1d": time.Minute} {
		if got := mustParse(t, data{"timeout.reconciliation": period}, nil).ReconciliationJitter; got != want {
			t.Errorf("period %q: jitter %s, want %s", period, got, want)
		}
	}
}

func TestParseErrors(t *testing.T) {
	const ignore = "resource.customizations.ignoreDifferences."
	for _, test := range []struct{ configMap, key, value, want string }{
		{"argocd-cm", "timeout.reconciliation", "180", `"180" is not a duration`},
		{"argocd-cm", "timeout.reconciliation.jitter", "-1s", "is not a duration"},
		{"argocd-cm", "application.resourceTrackingMethod", "labels", "is not annotation, label or annotation+label"},
		{"argocd-cm", "application.instanceLabelKey", "a b", "is not a valid label key"},
		{"argocd-cm", "webhook.maxPayloadSizeMB", "0", "is not a whole number from 1"},
		{"argocd-cm", "resource.exclusions", "- kind: [Pod]", `unknown field "kind"`},
		{"argocd-cm", "resource.exclusions", "- kinds: Pod", "kinds must be a list"},
		{"argocd-cm", "resource.exclusions", "- kinds: [Pod]\n-\n", "entry 2 is empty"},
		{"argocd-cm", "resource.inclusions", "- kinds: [Pod]\n- apiGroups: [*]", "line 2: invalid YAML"},
		{"argocd-cm", "resource.inclusions", "- apiGroups: ['[']", "is not a valid pattern"},
		{"argocd-cm", ignore + "a_b_C", "jsonPointers: [/a]", "must end in <group>_<Kind>"},
		{"argocd-cm", ignore + "all", "jqPathExpressions: ['.a[']", "jqPathExpressions"},
		{"argocd-cm", ignore + "all", "jqPathExpressions: ['.a | nothing']", "jqPathExpressions"},
		{"argocd-cm", ignore + "all", "jsonPointers: [spec/replicas]", "does not start with /"},
		{"argocd-cm", "exec.shells", ",", "names no shell"},
		{"argocd-cm", "resource.customizations", "Pod: {ignoreDifferences: {}}", "Pod: ignoreDifferences must be text"},
		{"argocd-cm", "application.sync.impersonation.enabled", "yes", `"yes" is not true or false`},
		{"argocd-cm", "resource.respectRBAC", "true", "is not normal or strict"},
		{"argocd-cm", "globalProjects", "- labelSelector: {}", "entry 1 has no projectName"},
		{"argocd-cm", "globalProjects", "- {projectName: all, selector: {}}", `unknown field "selector"`},
		{"argocd-cm", "globalProjects", "- {projectName: all, labelSelector: {matchExpressions: [{key: a, operator: in}]}}", "all: labelSelector"},
		{"argocd-cmd-params-cm", "application.namespaces", "a, /(/", `the pattern "/(/" cannot be read`},
		{"argocd-cmd-params-cm", "applicationsetcontroller.policy", "create", "is none of sync, create-only"},
		{"moor-cm", "limits.filesize", "1Mi", "unknown key; the keys are limits.fileSize"},
		{"moor-cm", "limits.fileSize", "0", "is not a size"},
		{"moor-cm", "limits.renderMemory", "2048m", "is not a size"},
		{"moor-cm", "limits.storeSize", "100E", "is not a size"},
		{"moor-cm", "limits.renderTime", "0s", "must be more than 0"},
		{"moor-cm", "massDeletion.percent", "101", "from 0 to 100"},
	} {
		all := map[string]data{test.configMap: {test.key: test.value}}
		_, err := Parse(all["argocd-cm"], all["argocd-cmd-params-cm"], all["moor-cm"])
		if err == nil || !strings.HasPrefix(err.Error(), "ConfigMap "+test.configMap+": "+test.key+": ") || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s = %q: got %v, want %q", test.key, test.value, err, test.want)
		}
	}
}

func TestParams(t *testing.T) {
	const policy, override = "applicationsetcontroller.policy", "applicationsetcontroller.enable.policy.override"
	for _, test := range []struct {
		params data
		want   bool
	}{{data{policy: ""}, true}, {data{policy: "sync"}, false}, {data{policy: "create-only", override: "true"}, true}} {
		if s, err := Parse(nil, test.params, nil); err != nil || s.ApplicationSets.PolicyOverride != test.want {
			t.Errorf("%v: a set's own policy should count: %t (%v)", test.params, test.want, err)
		}
	}
	s, err := Parse(data{"ui.cssurl": "a.css", "accounts.ci": "apiKey", "url": "x", "helm.valuesFileSchemes": ""}, data{"application.namespaces": "shop, team-*,\n/^(?!app-admin)app-/", "redis.server": "x"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for namespace, want := range map[string]bool{"shop": true, "shop2": false, "team-a": true, "app-web": true, "app-admin": false, "": false} {
		if s.ApplicationNamespaces.Match(namespace) != want {
			t.Errorf("namespace %q should match: %t", namespace, want)
		}
	}
	if diff := cmp.Diff(map[string][]string{ArgoCDConfigMap: {"ui.cssurl"}, ParamsConfigMap: {"redis.server"}}, s.Unread); diff != "" {
		t.Error(diff)
	}
}

func TestExcluded(t *testing.T) {
	const cluster = "https://prod.example.com"
	for name, test := range map[string]struct {
		argocd            data
		excluded, allowed string
	}{
		"defaults": {
			nil, "Event Event.events.k8s.io Lease.coordination.k8s.io PodMetrics.metrics.k8s.io TokenReview.authentication.k8s.io PolicyReport.wgpolicyk8s.io",
			"Pod Endpoints EndpointSlice.discovery.k8s.io Event.example.com Certificate.cert-manager.io",
		},
		"an empty key drops the defaults": {data{"resource.exclusions": ""}, "Event", "CiliumIdentity.cilium.io"},
		"exclusions": {
			data{"resource.exclusions": "  - apiGroups: ['*.example.com']\n    kinds: ['*']\n  - apiGroups: ['']\n    kinds: [Secret]\n    clusters: ['https://prod*']\n  - {kinds: [Pod], clusters: [other]}\n"},
			"A.x.example.com Secret", "A.example.com Secret.example.org Pod",
		},
		"inclusions": {
			data{"resource.inclusions": "- kinds: [Pod, Secret, Event]", "resource.exclusions": "- kinds: [Secret]"}, "ConfigMap Secret Event", "Pod",
		},
		"inclusions for another cluster": {data{"resource.inclusions": "- {kinds: [Pod], clusters: [other]}"}, "Event", "ConfigMap"},
	} {
		s := mustParse(t, test.argocd, nil)
		for want, kinds := range map[bool]string{true: test.excluded, false: test.allowed} {
			for kind := range strings.FieldsSeq(kinds) {
				if s.Excluded(schema.ParseGroupKind(kind), cluster) != want {
					t.Errorf("%s: Excluded(%s) = %t", name, kind, !want)
				}
			}
		}
	}
}

func TestIgnoreDifferences(t *testing.T) {
	got := mustParse(t, data{
		"resource.customizations.ignoreDifferences.all":             "managedFieldsManagers: [kube-controller-manager]",
		"resource.customizations.ignoreDifferences.apps_Deployment": "jsonPointers:\n- /spec/replicas\n",
		"resource.customizations.ignoreResourceUpdates.Pod":         "jsonPointers: [status]",
		"resource.customizations.ignoreDifferences.Service":         "jqPathExpressions: [.spec.ports]",
		"resource.customizations": `
apps/Deployment:
  ignoreDifferences: "jsonPointers: [/replaced]"
"*.example.com/*":
  ignoreDifferences: |
    jsonPointers: [/spec/a]
Pod:
  health.lua: return {}
`,
	}, nil).IgnoreDifferences()
	want := []argo.ResourceIgnoreDifferences{
		{Group: "*.example.com", Kind: "*", JSONPointers: []string{"/spec/a"}},
		{Group: "*", Kind: "*", ManagedFieldsManagers: []string{"kube-controller-manager"}},
		{Kind: "Service", JQPathExpressions: []string{".spec.ports"}},
		{Group: "apps", Kind: "Deployment", JSONPointers: []string{"/spec/replicas"}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

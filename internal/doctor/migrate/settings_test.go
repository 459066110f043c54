package migrate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/internal/controller"
	"github.com/moorcd/moor/internal/settings"
)

func TestReviewSettings(t *testing.T) {
	type data = map[string]string
	configMap := func(name string, values data) corev1.ConfigMap {
		return corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}, Data: values}
	}
	secret := func(name, kind string, values data) corev1.Secret {
		s := corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: data{settings.SecretTypeLabel: kind}}, Data: map[string][]byte{}}
		for key, value := range values {
			s.Data[key] = []byte(value)
		}
		return s
	}
	configMaps := []corev1.ConfigMap{
		configMap("argocd-cm", data{
			"installationID": "a", "url": "", "helm.enable": " True\n", "kustomize.enable": "false", "dex.config": "s3cret", "novel": "x",
			"resource.customizations.ignoreResourceUpdates.all": "jsonPointers: [/status]",
			"ui.bannercontent": "Freeze", "ui.bannerurl": "ftp://s3cret@example.com", "ui.cssurl": "a.css",
		}),
		configMap("argocd-cmd-params-cm", data{
			"application.namespaces": "a", "controller.status.processors": "50", "server.log.level": "info", "controller.sync.timeout.seconds": "60",
		}),
		configMap("argocd-rbac-cm", data{"policy.csv": "g, ada, role:admin\ng, bob", "policy.default": ""}),
		configMap("argocd-tls-certs-cm", data{"git.example.com": "not PEM"}),
		configMap("argocd-gpg-keys-cm", data{"4AEE18F83AFDEB23": "not a key"}),
		configMap("unrelated", data{"a": "b"}),
	}
	secrets := []corev1.Secret{
		secret("argocd-secret", "", data{"server.secretkey": "s3cret", "webhook.github.secret": "s3cret", "accounts.ada.password": "s3cret"}),
		secret("large", "repository", data{"url": "https://git.example.com/a.git", "project": "shop", "enableLfs": "true", "password": "s3cret"}),
		secret("cloud", "repo-creds", data{"url": "https://git.example.com/", "gcpServiceAccountKey": "s3cret"}),
		secret("nowhere", "repository", data{"password": "s3cret"}),
		secret("far", "cluster", data{"server": "https://far.example.com", "config": `{"bearerToken": "s3cret"`, "shard": "1"}),
		secret("push", "repository-write", data{"url": "https://git.example.com/a.git"}),
	}
	rivals := []controller.Rival{{Kind: "Deployment", ObjectMeta: metav1.ObjectMeta{Name: "sets"}, Containers: []corev1.Container{{
		Command: []string{"argocd-applicationset-controller", "--policy", "create-only", "--token=s3cret", "--loglevel", "info"},
		Env:     []corev1.EnvVar{{Name: "ARGOCD_FROM_A_CONFIGMAP"}, {Name: "ARGOCD_EXEC_TIMEOUT", Value: "s3cret"}, {Name: "HOME", Value: "/"}},
	}}}}
	want := `bad value: ConfigMap argocd-cm dex.config
bad value: ConfigMap argocd-cm ui.bannerurl
bad value: ConfigMap argocd-gpg-keys-cm 4AEE18F83AFDEB23
bad value: ConfigMap argocd-rbac-cm policy.csv, line 2
bad value: ConfigMap argocd-tls-certs-cm git.example.com
bad value: Secret far
bad value: Secret nowhere url
not honoured: ConfigMap argocd-cm kustomize.enable
not honoured: ConfigMap argocd-cm novel
not honoured: ConfigMap argocd-cm ui.cssurl
not honoured: ConfigMap argocd-cmd-params-cm controller.sync.timeout.seconds
not honoured: Deployment sets --policy
not honoured: Deployment sets --token
not honoured: Deployment sets ARGOCD_EXEC_TIMEOUT
not honoured: Secret cloud gcpServiceAccountKey
not honoured: Secret large enableLfs
not honoured: Secret push
not needed: ConfigMap argocd-cm helm.enable
not needed: ConfigMap argocd-cm resource.customizations.ignoreResourceUpdates.all
not needed: ConfigMap argocd-cmd-params-cm server.log.level
not needed: ConfigMap argocd-cmd-params-cm controller.status.processors
not needed: Deployment sets --loglevel
not needed: Secret far shard
`
	review := func(wantFatal bool) {
		t.Helper()
		found, fatal := reviewSettings(configMaps, secrets, rivals)
		var got strings.Builder
		for _, s := range found {
			fmt.Fprintln(&got, strings.TrimSpace(fmt.Sprint(s.Verdict, ": ", s.In, " ", s.Key)))
		}
		if d := cmp.Diff(want, got.String()); d != "" || fatal != wantFatal {
			t.Errorf("fatal: %t; (-want +got):\n%s", fatal, d)
		}
		if text := (&Report{Settings: found}).conclude().Text(); strings.Contains(text, "s3cret") || strings.Contains(text, "Ready") {
			t.Errorf("the report holds a secret, or says ready:\n%s", text)
		}
	}
	review(false)

	configMaps[0].Data["timeout.reconciliation"] = "soon"
	want = "bad value: ConfigMap argocd-cm timeout.reconciliation\n" + want
	review(true)
}

func TestCompareOptionsThatCompareStatusAreNotHonoured(t *testing.T) {
	for value, want := range map[string]Verdict{
		"ignoreAggregatedRoles: true":                                    NotNeeded,
		"ignoreResourceStatusField: all":                                 NotNeeded,
		"# ignoreResourceStatusField: none\nignoreAggregatedRoles: true": NotNeeded,
		"ignoreAggregatedRoles: true\nignoreResourceStatusField: none\n": NotHonoured,
		"ignoreResourceStatusField: crd":                                 NotHonoured,
		"ignoreResourceStatusField: off":                                 NotHonoured,
		"ignoreResourceStatusField: 'off'":                               NotHonoured,
		"none":                                                           BadValue,
	} {
		configMap := corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "argocd-cm"}, Data: map[string]string{"resource.compareoptions": value}}
		if found, _ := reviewSettings([]corev1.ConfigMap{configMap}, nil, nil); len(found) != 1 || found[0].Verdict != want {
			t.Errorf("%q gives %v, want %s", value, found, want)
		}
	}
}

func TestOthersTextStaysOnItsLine(t *testing.T) {
	report := &Report{Apps: []App{{Name: "shop", Error: "bad\nReady: \x1b[2J"}}}
	want := "App shop: does not render\n  error: bad Ready: [2J\n\nDifferences in 1 of 1 app and 0 of 0 ApplicationSets; 0 settings not honoured, 0 bad values.\n"
	if d := cmp.Diff(want, report.conclude().Text()); d != "" {
		t.Errorf("(-want +got):\n%s", d)
	}
}

func TestKeysOfATemplateThatArgoCDIgnoresAreNamed(t *testing.T) {
	for kind, want := range map[string]int{settings.RepoCredsSecret: 2, settings.RepositorySecret: 0} {
		found, _ := reviewSettings(nil, []corev1.Secret{{
			ObjectMeta: metav1.ObjectMeta{Name: "team", Labels: map[string]string{settings.SecretTypeLabel: kind}},
			Data:       map[string][]byte{"url": []byte("https://git.example.com/team"), "project": []byte("shop"), "insecure": []byte("true")},
		}}, nil)
		if len(found) != want {
			t.Errorf("%s: got %+v", kind, found)
		}
	}
}

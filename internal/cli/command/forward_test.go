package command

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAForwardedLoginsTokenGoesOnlyToThePodsThatGaveIt(t *testing.T) {
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	t.Setenv("KUBECONFIG", kubeconfig)
	t.Setenv("MOOR_NAMESPACE", "")
	err := os.WriteFile(kubeconfig, []byte(`
current-context: dev
clusters: [{name: dev, cluster: {server: "https://dev.invalid"}}, {name: prod, cluster: {server: "https://prod.invalid"}}]
contexts: [{name: dev, context: {cluster: dev}}, {name: prod, context: {cluster: prod}}]`), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	config := &Config{}
	prod, dev := Pod{"https://prod.invalid", "gitops", "moor"}, Pod{"https://dev.invalid", "gitops", "moor"}
	config.Put("prod", Server{Address: prod.address(), Pod: &prod}, User{Token: "of prod"})
	config.Put("dev", Server{Address: dev.address(), Pod: &dev}, User{Token: "saved"})
	for _, c := range []struct {
		where where
		want  string
	}{
		{where{}, `&{https://dev.invalid gitops moor} "saved"`},
		{where{portForward: true, kubeconfig: kubeconfig}, `&{https://dev.invalid gitops moor} "saved"`},
		{where{podNamespace: "shop"}, `&{https://dev.invalid shop moor} ""`},
		{where{portForward: true, kubeContext: "prod"}, `&{https://prod.invalid gitops moor} "of prod"`},
		{where{portForward: true, pod: "other", either: "shop", token: "given"}, `&{https://dev.invalid argocd other} "given"`},
		{where{kubeContext: "prod"}, "the login dev is for namespace gitops of https://dev.invalid"},
		{where{context: "prod"}, "the login prod is for namespace gitops of https://prod.invalid"},
		{where{portForward: true, server: "moor.example.com"}, "two places"},
		{where{server: "port-forward", token: "given"}, "does not say for which cluster"},
	} {
		target, err := c.where.target(config, func(string) string { return "" })
		if got := fmt.Sprintf("%v %q %v", target.Server.Pod, target.Token, err); !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s, want %s", c.where, got, c.want)
		}
	}
}

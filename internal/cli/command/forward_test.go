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
	config.Put(forwardAddress, Server{Address: forwardAddress, Pod: &Pod{"https://dev.invalid", "gitops", "moor"}}, User{Token: "saved"})
	for _, c := range []struct {
		where where
		want  string
	}{
		{where{}, `&{https://dev.invalid gitops moor} "saved"`},
		{where{portForward: true, kubeconfig: kubeconfig}, `&{https://dev.invalid gitops moor} "saved"`},
		{where{podNamespace: "shop"}, `&{https://dev.invalid shop moor} ""`},
		{where{portForward: true, pod: "other"}, `&{https://dev.invalid gitops other} ""`},
		{where{portForward: true, kubeContext: "prod"}, `&{https://prod.invalid argocd moor} ""`},
		{where{portForward: true, kubeContext: "prod", token: "given"}, `&{https://prod.invalid argocd moor} "given"`},
		{where{kubeContext: "prod"}, "this command would go to namespace argocd of https://prod.invalid"},
	} {
		target, err := c.where.target(config, func(string) string { return "" })
		if got := fmt.Sprintf("%v %q %v", target.Server.Pod, target.Token, err); !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s, want %s", c.where, got, c.want)
		}
	}
}

package command

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
)

func TestTarget(t *testing.T) {
	config := &Config{path: filepath.Join(t.TempDir(), "new", "config")}
	config.Put("dev", Server{Address: "dev:8080", Plaintext: true}, User{Token: "dev-token"})
	config.Put("prod", Server{Address: "prod", RootPath: "cd"}, User{Token: "prod-token"})
	if err := config.Save(); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(config.path); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("the file of logins: %v, %v", info, err)
	}
	for name, c := range map[string]struct{ args, variable, want string }{
		"the current login":              {"", "", "https://prod/cd prod-token"},
		"another login":                  {"--argocd-context dev", "", "http://dev:8080 dev-token"},
		"a login beats the variable":     {"--argocd-context dev", "ARGOCD_SERVER=other", "http://dev:8080 dev-token"},
		"a server with a login":          {"--server dev:8080", "", "http://dev:8080 dev-token"},
		"a stranger gets no token":       {"--server other", "", "https://other"},
		"nor one with a login named":     {"--server other --argocd-context dev", "", "https://other"},
		"nor one in a variable":          {"", "ARGOCD_SERVER=other", "https://other"},
		"a URL":                          {"--server http://other:1/x/", "", "http://other:1/x"},
		"a token with a line break":      {"", "ARGOCD_AUTH_TOKEN=ci\n", "https://prod/cd ci"},
		"options":                        {"", `ARGOCD_OPTS=--grpc-web --plaintext --server 'other' -H "A: b c"`, "http://other  b c"},
		"a flag beats the options":       {"--server flag", "ARGOCD_OPTS=--server=other", "https://flag"},
		"a kubeconfig beats a variable":  {"--kubeconfig k", "ARGOCD_SERVER=other", "core"},
		"a context beside a login":       {"--kube-context test", "", "would go to prod"},
		"a namespace beside a variable":  {"--control-namespace test", "ARGOCD_SERVER=other", "would go to other"},
		"a context beside a server":      {"--kube-context test --server other", "", "https://other"},
		"a context with --core":          {"--kube-context test --core", "", "core"},
		"a token with no server":         {"--config nowhere", "ARGOCD_AUTH_TOKEN=ci", "a token, but no server"},
		"no login":                       {"--config nowhere", "", "core"},
		"an unknown login":               {"--argocd-context x", "", `has no context "x", only: dev, prod`},
		"a password in the address":      {"--server https://a:b@c", "", "with no user"},
		"an unknown option":              {"", "MOOR_OPTS=--what", "MOOR_OPTS: unknown flag: --what"},
		"an option that is not finished": {"", "MOOR_OPTS=-H 'A: b", "is not closed"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, variable := range []string{"SERVER", "AUTH_TOKEN", "OPTS"} {
				t.Setenv("MOOR_"+variable, "")
				t.Setenv("ARGOCD_"+variable, "")
			}
			if name, value, ok := strings.Cut(c.variable, "="); ok {
				t.Setenv(name, value)
			}
			client := &Client{}
			if err := client.Bind(&cobra.Command{}).ParseFlags(append([]string{"--config", config.path}, strings.Fields(c.args)...)); err != nil {
				t.Fatal(err)
			}
			target, err := client.Target()
			got := strings.TrimSpace(fmt.Sprint(target.Server.URL(), " ", target.Token, " ", target.Headers.Get("A")))
			if target.Server.Core {
				got = "core"
			}
			if err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %q, %v; want %q", got, err, c.want)
			}
		})
	}
}

func TestReorder(t *testing.T) {
	for given, want := range map[string]string{
		"--grpc-web --server s app list -o json": "app --grpc-web --server s list -o json",
		"app --grpc-web list":                    "app --grpc-web list",
		"--help app":                             "--help app",
		"--insecure":                             "--insecure",
	} {
		if diff := cmp.Diff(strings.Fields(want), Reorder(strings.Fields(given))); diff != "" {
			t.Errorf("%s:\n%s", given, diff)
		}
	}
}

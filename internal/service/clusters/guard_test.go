package clusters

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/remotes"
	"github.com/moorcd/moor/internal/settings"
)

func TestJudge(t *testing.T) {
	type cluster = settings.Cluster
	var (
		prod = cluster{Secret: "prod", Name: "prod", Server: "https://prod"}
		own  = cluster{Secret: "own", Name: "own", Server: "https://own", Project: "team", Namespaces: []string{"team"}}
		with = func(c cluster, edit func(*cluster)) cluster { edit(&c); return c }
		exec = with(own, func(c *cluster) { c.Config.Exec = &settings.ClusterExec{Command: "login"} })
		home = with(own, func(c *cluster) { c.Server = argo.KubernetesInternalAPIServerAddr })
		twin = with(own, func(c *cluster) { c.Server = prod.Server })
		name = func(name string) cluster { return with(own, func(c *cluster) { c.Name = name }) }
		wide = func(c cluster) cluster { c.Namespaces = nil; return c }

		tenant  = func(_ access.Resource, _, object string) bool { return strings.HasPrefix(object, "team/") }
		notProd = func(_ access.Resource, _, object string) bool { return object != prod.Server }
		admin   = func(access.Resource, string, string) bool { return true }
	)
	const ok, denied, taken = rpc.OK, rpc.PermissionDenied, rpc.AlreadyExists
	for title, c := range map[string]struct {
		action        string
		before, after cluster
		tenant, admin rpc.Code
	}{
		"a cluster of its own":           {access.Create, cluster{}, own, ok, ok},
		"more namespaces":                {access.Update, own, wide(own), ok, ok},
		"a program":                      {access.Create, cluster{}, exec, denied, ok},
		"a program, later":               {access.Update, own, exec, denied, ok},
		"AWS":                            {access.Update, own, with(own, func(c *cluster) { c.Config.AWS = &settings.ClusterAWS{} }), denied, ok},
		"a proxy for a program's login":  {access.Update, exec, with(exec, func(c *cluster) { c.Config.ProxyURL = "http://proxy" }), denied, ok},
		"more namespaces for a program":  {access.Update, exec, wide(exec), denied, ok},
		"a label beside a program":       {access.Update, exec, with(exec, func(c *cluster) { c.Labels = map[string]string{"a": "b"} }), ok, ok},
		"the local cluster":              {access.Create, cluster{}, home, denied, ok},
		"more of the local cluster":      {access.Update, home, wide(home), denied, ok},
		"another's server":               {access.Create, cluster{}, twin, denied, ok},
		"another's name":                 {access.Update, own, name("prod"), taken, taken},
		"the local cluster's name":       {access.Create, cluster{}, name("in-cluster"), taken, taken},
		"a name that others' apps use":   {access.Update, own, name("planned"), denied, ok},
		"a name that its own apps use":   {access.Update, own, name("ours"), ok, ok},
		"a server that others' apps use": {access.Create, cluster{}, with(own, func(c *cluster) { c.Server = "https://planned" }), denied, ok},
		"removing its own":               {access.Delete, own, cluster{}, ok, ok},
		"removing the local one's":       {access.Delete, home, cluster{}, denied, ok},
		"removing one before a shared":   {access.Delete, twin, cluster{}, denied, ok},
	} {
		ch := change{c.action, c.before, c.after, settings.Clusters{prod}, map[destination]int64{
			{name: "planned", project: "other"}: 1, {server: "https://planned/", project: "other"}: 1, {name: "ours", project: "team"}: 1,
		}}
		got := []rpc.Code{rpc.CodeOf(ch.judge(tenant)), rpc.CodeOf(ch.judge(notProd)), rpc.CodeOf(ch.judge(admin))}
		if diff := cmp.Diff([]rpc.Code{c.tenant, c.tenant, c.admin}, got); diff != "" {
			t.Errorf("%s: %s", title, diff)
		}
	}
}

func TestSecretNamesAreArgoCDs(t *testing.T) {
	for server, want := range map[string]string{
		"https://Prod.example.com:6443": "cluster-prod.example.com-1972210825", "https://[2001:db8::1]:6443": "cluster-2001-db8--1-839939757",
		"team/prod": "", "https://ci:s3cret@prod": "", "https://prod/?a": "", "": "",
	} {
		if secret, err := newSecret(server); want == "" && (err == nil || strings.Contains(err.Error(), "s3cret")) || want != "" && (err != nil || secret.Name != want) {
			t.Errorf("%s: got %v, %v", server, secret, err)
		}
	}
}

func TestAReplyHoldsNoLoginAndCanBeSentBack(t *testing.T) {
	const hidden = "s3cret"
	secret, err := newSecret("https://prod")
	if err != nil {
		t.Fatal(err)
	}
	secret.Data["note"] = []byte(hidden)
	secret.Annotations["kubectl.kubernetes.io/last-applied-configuration"] = hidden
	secret.Annotations["kapp.k14s.io/original"] = `{"stringData":{"config":"s3cret"}}`
	secret.Annotations["argocd.argoproj.io/tracking-id"] = "clusters:/Secret:argocd/prod"
	err = overlay(secret, rpc.Cluster{Shard: new(int64(0)), Labels: map[string]string{"a": "b", settings.SecretTypeLabel: "repository"}, Config: rpc.ClusterConfig{
		Username: hidden, Password: hidden, BearerToken: hidden, ProxyURL: "http://s3cret@proxy",
		TLS:  rpc.ClusterTLS{CertData: []byte(hidden), KeyData: []byte(hidden)},
		Exec: &rpc.ClusterExec{Command: hidden, Args: []string{hidden}, Env: map[string]string{"A": hidden}, Config: &runtime.RawExtension{Raw: []byte(`"s3cret"`)}},
	}})
	stored := parse(remotes.Parse(secret))
	if err != nil || stored.Err != nil || stored.Config.Exec.Env["A"] != hidden || string(stored.Config.TLS.KeyData) != hidden {
		t.Fatalf("the login is not stored: %v, %v", err, stored.Err)
	}
	shown := reply(stored, secret.Data)
	if text, _ := json.Marshal(shown); strings.Contains(string(text), hidden) || strings.Contains(string(text), "czNjcmV0") {
		t.Errorf("got %s", text)
	}

	before := secret.DeepCopy()
	if err := write(secret, shown, replacing(shown, reply(stored, nil))...); err != nil || !cmp.Equal(before, secret) {
		t.Errorf("%v: %s", err, cmp.Diff(before, secret))
	}
	if err := write(secret, &rpc.Cluster{}, "labels", "annotations"); err != nil || len(secret.Labels) != 1 || !cmp.Equal(before.Annotations, secret.Annotations) {
		t.Errorf("%v: %v and %v are left", err, secret.Labels, secret.Annotations)
	}
	// With a new route, the stored login must go.
	shown.Config.ProxyURL = "http://elsewhere"
	if err := write(secret, shown, replacing(shown, reply(stored, nil))...); err != nil || strings.Contains(string(secret.Data["config"]), hidden) {
		t.Errorf("%v: %s", err, secret.Data["config"])
	}
}

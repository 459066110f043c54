package settings

import (
	"bytes"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
)

const localServer = "https://kubernetes.default.svc"

// clusterSecret takes keys and values in turn.
func clusterSecret(name string, data ...string) Secret {
	secret := Secret{Name: name, Labels: map[string]string{SecretTypeLabel: ClusterSecret}, Data: map[string][]byte{}}
	for pair := range slices.Chunk(data, 2) {
		secret.Data[pair[0]] = []byte(pair[1])
	}
	return secret
}

func oneCluster(data ...string) Cluster {
	return ParseClusters([]Secret{clusterSecret("prod", append([]string{"server", "https://a.test"}, data...)...)})[0]
}

func TestParseClusters(t *testing.T) {
	secret := clusterSecret("s", "name", "prod\n", "server", "https://a.test:6443/\n", "project", "shop", "namespaces", "b, a,,b", "clusterResources", "true",
		"shard", "1", "config", `{"bearerToken": "t", "tlsClientConfig": {"caData": "Y2\nE="}, "awsAuthConfig": {"clusterName": "c", "roleArn": "r"}, "later": 1}`)
	secret.Annotations = map[string]string{
		"team": "a", "kubectl.kubernetes.io/last-applied-configuration": "hunter2",
		"objectset.rio.cattle.io/applied": "hunter2", "kapp.k14s.io/original": `{"kind": "Secret", "stringData": {"config": "hunter2"}}`,
	}
	clusters := ParseClusters([]Secret{{Name: "other"}, secret})
	c := clusters[0]
	got := fmt.Sprintf("%d %v %s %s %v %v %v %s %s %v %v", len(clusters), c, c.Secret, c.Project, c.Namespaces, c.ClusterResources, c.Annotations,
		c.Config.BearerToken, c.Config.TLS.CAData, *c.Config.AWS, c.Err)
	if want := "1 prod (https://a.test:6443) s shop [a b] true map[team:a] t ca {c r } <nil>"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestABadClusterSecretNamesTheKeyAndNoValue(t *testing.T) {
	for _, c := range [][3]string{
		{"server", "", "is missing"},
		{"server", "ftp://hunter2", "is not an address"},
		{"server", "https://a:hunter2@a.test", "has a login in it"},
		{"namespaces", "a,hunter2*", "entry 2 is not"},
		{"config", `{"bearerToken": hunter2}`, "is not JSON: the mistake is at byte 17"},
		{"config", `"hunter2"`, "must be a JSON object"},
		{"config", `{"tlsClientConfig": {"keyData": "hunter2!"}}`, "base64"},
		{"config", `{"tlsClientConfig": {"insecure": "hunter2"}}`, "tlsClientConfig.insecure must be true or false"},
		{"config", `{"execProviderConfig": {"command": "a", "args": "hunter2"}}`, "execProviderConfig.args must be a list"},
		{"config", `{"execProviderConfig": {}}`, "execProviderConfig.command is missing"},
		{"config", `{"awsAuthConfig": {}}`, "awsAuthConfig.clusterName is missing"},
		{"config", `{"proxyUrl": "ftp://a:hunter2@b"}`, "proxyUrl is not"},
	} {
		cluster := oneCluster(c[0], c[1])
		got := fmt.Sprint(cluster.Err, cluster)
		if !strings.HasPrefix(got, "cluster Secret prod: "+c[0]+": ") || !strings.Contains(got, c[2]) || strings.Contains(got, "hunter2") {
			t.Errorf("%s: got %s", c[1], got)
		}
	}
}

func TestAClusterPrintsNoLogin(t *testing.T) {
	c := oneCluster("config", `{"password": "hunter2", "tlsClientConfig": {"serverName": "hunter2"}, "execProviderConfig": {"command": "hunter2"}}`)
	var out bytes.Buffer
	for _, value := range []any{c, &c, Clusters{c}, c.Config, c.Config.TLS, c.Config.Exec} {
		_, _ = fmt.Fprintf(&out, "%v %+[1]v %#[1]v %[1]s\n", value)
		slog.New(slog.NewTextHandler(&out, nil)).Info("", "value", value)
	}
	if strings.Contains(out.String(), "hunter2") {
		t.Error(out.String())
	}
}

func TestFindCluster(t *testing.T) {
	clusters := ParseClusters([]Secret{
		clusterSecret("a-shop", "name", "a", "server", "https://a.test", "project", "shop"),
		clusterSecret("a-bank", "name", "a", "server", "https://a.test", "project", "bank", "config", "{"),
		clusterSecret("a-shared", "name", "a", "server", "https://a.test/"),
		clusterSecret("a-broken", "name", "a", "server", "https://a.test", "config", "{"),
		clusterSecret("scoped", "name", "scoped", "server", "https://b.test", "project", "shop"),
		clusterSecret("twin-1", "name", "twin", "server", "https://c.test"),
		clusterSecret("twin-2", "name", "twin", "server", "https://d.test", "config", "{"),
		clusterSecret("nowhere", "name", "nowhere"),
	})
	renamed := ParseClusters([]Secret{clusterSecret("home", "name", "hub", "server", localServer+"/")})
	for _, c := range []struct {
		in                          Clusters
		server, name, project, want string
	}{
		{clusters, "https://a.test/", "", "other", "found a-shared"},
		{clusters, "", "a", "shop", "found a-shop"},
		{clusters, "https://a.test", "", "bank", "cluster Secret a-bank: config"},
		{clusters, "", "scoped", "other", "found scoped"},
		{clusters, "", "twin", "", `"twin" is ambiguous: Secrets twin-1, twin-2`},
		{clusters, "https://c.test", "", "", "found twin-1"},
		{clusters, "", "nowhere", "", "server: is missing"},
		{clusters, "/", "", "", "no cluster has the server"},
		{clusters, "https://u:hunter2@e.test", "", "", "no cluster has the server"},
		{clusters, "", "e", "", `no cluster has the name "e"`},
		{clusters, "https://a.test", "a", "", "both a server and a name"},
		{clusters, "", "", "", "neither a server nor a name"},
		{nil, localServer + "/", "", "", "found  in-cluster"},
		{nil, "", "in-cluster", "", "found  in-cluster"},
		{renamed, localServer, "", "", "found home hub"},
		{renamed, "", "hub", "", "found home hub"},
		{renamed, "", "in-cluster", "", "found home hub"},
	} {
		found, err := c.in.Find(c.server, c.name, c.project)
		got := "found " + found.Secret + " " + found.Name
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) || strings.Contains(got, "hunter2") {
			t.Errorf("%q %q in project %q: got %s, want %s", c.server, c.name, c.project, got, c.want)
		}
	}
	if all := clusters.WithLocal(); len(all) != len(clusters)+1 || !all[len(clusters)].Local() || len(renamed.WithLocal()) != 1 {
		t.Errorf("with the local cluster: %v and %v", all, renamed.WithLocal())
	}
}

func TestWhatChangesAConnection(t *testing.T) {
	base := []string{"namespaces", "a,b", "config", `{"bearerToken": "a"}`}
	for change, want := range map[[2]string]bool{
		{"name", "new"}: false, {"project", "new"}: false, {"namespaces", "b, a"}: false, {"config", `{ "bearerToken":"a" }`}: false,
		{"server", "https://b.test"}: true, {"namespaces", "a"}: true, {"clusterResources", "true"}: true, {"config", `{"bearerToken": "b"}`}: true,
	} {
		changed := oneCluster(slices.Concat(base, change[:])...)
		changed.Labels = map[string]string{"env": "prod"}
		if got := changed.Connection() != oneCluster(base...).Connection(); got != want {
			t.Errorf("%v: changed: %v", change, got)
		}
	}
}

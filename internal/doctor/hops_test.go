package doctor_test

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/moorcd/moor/internal/doctor"
	"github.com/moorcd/moor/test/certs"
	"github.com/moorcd/moor/test/chartserver"
	"github.com/moorcd/moor/test/gitserver"
	"github.com/moorcd/moor/test/proxy"
	"github.com/moorcd/moor/test/registry"
	"github.com/moorcd/moor/test/sandbox"
)

func (p *patient) git() (*gitserver.Server, *gitserver.Repo) {
	server := must(gitserver.Start(p.TempDir()))
	p.Cleanup(func() { _ = server.Close() })
	repo := must(server.Repo("shop"))
	must(repo.Commit(gitserver.Files{"README": "hello"}))
	return server, repo
}

// refusing returns an address at which nothing listens.
func refusing() string { return must(sandbox.FreeAddress()) }

func named(address, name string) string { return strings.Replace(address, "127.0.0.1", name, 1) }

// ending returns a certificate for 127.0.0.1 that has lasted a year and has some time left.
func ending(ca *certs.CA, left time.Duration) certs.Pair {
	pair := ca.Server()
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "ending"}, IPAddresses: pair.TLS.Leaf.IPAddresses, NotBefore: time.Now().AddDate(-1, 0, 0), NotAfter: time.Now().Add(left),
	}
	signed := must(x509.CreateCertificate(rand.Reader, template, ca.TLS.Leaf, pair.TLS.Leaf.PublicKey, ca.TLS.PrivateKey))
	pair.Cert = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}))
	pair.TLS = must(tls.X509KeyPair([]byte(pair.Cert), []byte(pair.Key)))
	return pair
}

func TestARepositoryIsMendedHopByHop(t *testing.T) {
	t.Parallel()
	p, ca := admit(t, "repository"), certs.New(t)
	server, repo := p.git()
	repo.RequireAuth("ci", "right-password")
	address := named(repo.At(gitserver.ServeTLS(t, server, ca.MutualConfig("hops.test"))), "hops.test")
	p.secret("shop", "repository", files{"url": "https://" + named(refusing(), "hops.test") + "/shop.git", "username": "ci", "password": "wrong-password"})

	p.finds(doctor.Failed, "(Secret shop)", " name failed", "no such host", "DNS")
	records.Store("hops.test", true)
	p.follow(p.finds(doctor.Failed, "name ok, connection failed", "connection refused"), files{"url.txt": address + "\n"})
	p.follow(p.finds(doctor.Failed, "connection ok, TLS failed", "unknown authority", "moor cert add-tls hops.test"), files{"ca.pem": ca.Cert})
	pair := ca.Client()
	p.follow(p.finds(doctor.Failed, "TLS failed", "wants a client certificate"), files{"tlsClientCertData.txt": pair.Cert, "tlsClientCertKey.txt": pair.Key})
	p.cures(p.finds(doctor.Failed, "TLS ok, credentials failed", "HTTP 401", "Secret shop"), files{"username.txt": "ci\n", "password.txt": "right-password\n"})
	p.finds(doctor.OK, "name ok, connection ok, TLS ok, credentials ok")
}

func TestAProxyLooksUpTheName(t *testing.T) {
	t.Parallel()
	p, ca := admit(t, "repository"), certs.New(t)
	server, repo := p.git()
	plain, secured := proxy.Start(t), proxy.StartTLS(t, ca.ServerConfig())
	plain.RequireAuth("ann", "proxy-password")
	p.configMap("argocd-tls-certs-cm", files{"behind.test": ca.Cert})
	data := files{"url": named(repo.At(gitserver.ServeTLS(t, server, ca.ServerConfig("behind.test"))), "behind.test")}
	for address, words := range map[string][]string{
		named(plain.URL, "no-proxy.test"): {" name failed", "no-proxy.test", "proxy.txt"},
		"http://" + refusing():            {"name ok, proxy failed", "connection refused"},
		secured.URL:                       {"name ok, proxy failed", "unknown authority"},
		"ftp://ann:bad-password@x.test":   {"not an http, https or socks5 URL", "proxy.txt"},
	} {
		data["proxy"] = address
		p.secret("shop", "repository", data)
		p.finds(doctor.Failed, words...)
	}
	data["proxy"] = plain.URLWith("ann", "bad-password")
	p.secret("shop", "repository", data)
	p.cures(p.finds(doctor.Failed, "name ok, proxy failed", "HTTP 407"), files{"proxy.txt": plain.URLWith("ann", "proxy-password")})
	p.finds(doctor.OK, "name ok, proxy ok, TLS ok, credentials ok")
}

func TestSSHNeedsAHostKeyAndAKey(t *testing.T) {
	t.Parallel()
	p := admit(t, "repository")
	server, repo := p.git()
	host, user := gitserver.NewSSHKey(t), gitserver.NewSSHKey(t)
	base := server.ServeSSH(t, gitserver.SSH{User: user, HostKeys: []ssh.Signer{host}})
	p.secret("shop", "repository", files{"url": "ssh://git@no-ssh.test/shop.git", "sshPrivateKey": gitserver.NewSSHKey(t).Private})
	p.follow(p.finds(doctor.Failed, " name failed", "ssh://no-ssh.test:22"), files{"url.txt": repo.At(base)})
	p.finds(doctor.Failed, "connection ok, host key failed", "is unknown", ssh.FingerprintSHA256(host.PublicKey()))
	p.configMap("argocd-ssh-known-hosts-cm", files{"ssh_known_hosts": gitserver.HostName(base) + " " + user.Public + "\n"})
	p.follow(p.finds(doctor.Failed, "host key failed", "has changed"), files{"known_hosts": gitserver.HostName(base) + " " + host.Public})
	p.follow(p.finds(doctor.Failed, "host key ok, credentials failed", "refused the SSH key"), files{"sshPrivateKey.txt": user.Public})
	p.cures(p.finds(doctor.Failed, " setup failed", "is not a private key"), files{"sshPrivateKey.txt": user.Private})
}

func TestTheRepositoriesOfAppsAreTriedToo(t *testing.T) {
	t.Parallel()
	p := admit(t, "repository")
	server, _ := p.git()
	// A shell that read this name would fail.
	odd := must(server.Repo("it's;false;$(false)"))
	must(odd.Commit(gitserver.Files{"README": "hello"}))
	odd.RequireAuth("ci", "git-password")
	p.app("shop", `path: ., repoURL: "`+odd.URL+`"`)
	p.app("twin", `path: ., repoURL: "`+odd.URL+`"`)
	p.cures(p.finds(doctor.Failed, "(app shop)", "credentials failed", "moor repo add"), files{"username.txt": "ci\n", "password.txt": "git-password\n"})
	if _, report := p.examine(); len(report.Checks) != 2 {
		t.Errorf("one repository is tried more than once:\n%s", report.Text())
	}

	charts := chartserver.Start(t, nil)
	charts.Publish("queue", "1.0.0", nil)
	charts.RequireAuth("ci", "helm-password")
	p.secret("template", "repo-creds", files{"url": charts.URL, "type": "helm", "username": "ci", "password": "stale-password"})
	p.app("queue", "chart: queue, repoURL: "+charts.URL+"/typo")
	p.follow(p.finds(doctor.Failed, "(app queue)", "credentials failed", "patch secret template"), files{"username.txt": "ci", "password.txt": "helm-password"})
	p.cures(p.finds(doctor.Failed, "connection ok, answer failed", "HTTP 404"), nil, p.editor("/typo", ""))
}

func TestRegistries(t *testing.T) {
	t.Parallel()
	p, ca := admit(t, "repository"), certs.New(t)
	plain := registry.Start(t, nil)
	plain.RequireBasic("ci", "oci-password")
	p.secret("images", "repository", files{"url": "oci://" + plain.Host + "/team", "type": "oci", "username": "ci", "password": "stale-password"})
	p.follow(p.finds(doctor.Failed, "TLS failed", "has no TLS"), nil)
	p.cures(p.finds(doctor.Failed, "connection ok, credentials failed", "HTTP 401"), files{"username.txt": "ci", "password.txt": "oci-password"})

	private := registry.Start(t, ca.ServerConfig())
	private.PushChart("team", "queue", "1.0.0", nil)
	private.RequireBasic("ci", "oci-password")
	p.configMap("argocd-tls-certs-cm", files{"127.0.0.1": "garbage"})
	p.app("queue", "chart: queue, repoURL: '"+private.Host+"/team'")
	p.follow(p.finds(doctor.Failed, "(app queue)", " setup failed", "holds no certificate"), files{"ca.pem": ca.Cert})
	p.cures(p.finds(doctor.Failed, "TLS ok, credentials failed", "moor repo add"), files{"username.txt": "ci", "password.txt": "oci-password"})
}

func TestAServerThatHangsHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	p := admit(t, "repository")
	silent := chartserver.Listen(t, nil, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	// It accepts connections, and never reads them.
	deaf := must(net.Listen("tcp", "127.0.0.1:0"))
	defer deaf.Close()
	_, repo := p.git()
	p.secret("silent", "repository", files{"url": silent.URL + "/shop.git"})
	p.secret("deaf", "repository", files{"url": "https://" + deaf.Addr().String(), "type": "helm"})
	p.secret("well", "repository", files{"url": repo.URL})
	p.secret("odd", "repository", files{"url": "ftp://x.test/\x1b[2J\nshop"})
	_, report := p.examine()
	p.in(report, doctor.Failed, "Secret silent", "connection ok, answer failed", "no answer within 10s")
	p.in(report, doctor.Failed, "Secret deaf", "connection ok, TLS failed", "no answer within 10s")
	p.in(report, doctor.Failed, "ftp://x.test/ [2J shop (Secret odd)", "must start with https://")
	p.in(report, doctor.OK, "Secret well")
}

func TestCertificatesNearTheirEnd(t *testing.T) {
	t.Parallel()
	p, ca := admit(t, "repository"), certs.New(t)
	server, repo := p.git()
	p.configMap("argocd-tls-certs-cm", files{"127.0.0.1": ca.Cert})
	serve := func(name string, pair certs.Pair) {
		p.secret(name, "repository", files{"url": repo.At(gitserver.ServeTLS(t, server, &tls.Config{Certificates: []tls.Certificate{pair.TLS}}))})
	}
	serve("soon", ending(ca, 48*time.Hour))
	serve("over", ending(ca, -time.Hour))
	serve("other", ca.Server("other.test"))
	_, report := p.examine()
	p.in(report, doctor.OK, "Secret soon")
	p.in(report, doctor.Warning, "certificate server 127.0.0.1:", `"CN=ending" in use expires at`, "openssl s_client")
	p.in(report, doctor.Failed, "Secret over", "TLS failed", "expired", "renew its certificate")
	p.in(report, doctor.Failed, "Secret other", "TLS failed", "a name that the certificate lists")

	p = admit(t, "certificate")
	old, lasting := ending(ca, time.Hour), ending(ca, 365*24*time.Hour)
	p.configMap("argocd-tls-certs-cm", files{"git.test": old.Cert})
	p.secret("shop", "repository", files{"url": repo.URL, "tlsClientCertData": old.Cert, "tlsClientCertKey": old.Key})
	_, report = p.examine()
	p.follow(p.in(report, doctor.Warning, "ConfigMap argocd-tls-certs-cm", "git.test expires"), files{"ca.pem": lasting.Cert})
	p.cures(p.in(report, doctor.Warning, "Secret shop", "tlsClientCertData expires"), files{"tlsClientCertData.txt": lasting.Cert, "tlsClientCertKey.txt": lasting.Key})
}

type object = map[string]any

func TestAClusterIsMendedHopByHop(t *testing.T) {
	t.Parallel()
	p, gate := admit(t, "cluster"), proxy.Start(t)
	gate.RequireAuth("ann", "proxy-password")
	config := object{"bearerToken": "stale-token", "tlsClientConfig": object{"caData": []byte(certs.New(t).Cert)}}
	with := func(key string, value any) files {
		config[key] = value
		return files{"config.txt": inJSON(config)}
	}
	p.secret("prod", "cluster", files{"server": "https://no-cluster.test", "config": "{"})
	p.follow(p.finds(doctor.Failed, "Secret prod", "config: is not JSON"), with("proxyUrl", ""))
	p.follow(p.finds(doctor.Failed, " name failed", "no such host"), files{"server.txt": "https://" + refusing()})
	p.follow(p.finds(doctor.Failed, "name ok, connection failed", "connection refused"), files{"server.txt": cluster.Config.Host})
	untrusted := p.finds(doctor.Failed, "connection ok, TLS failed", "unknown authority", "caData")
	config["proxyUrl"] = gate.URL
	p.follow(untrusted, with("tlsClientConfig", object{"caData": cluster.Config.CAData}))
	p.follow(p.finds(doctor.Failed, "name ok, proxy failed", "Proxy Authentication Required"), with("proxyUrl", gate.URLWith("ann", "proxy-password")))
	p.cures(p.finds(doctor.Failed, "proxy ok, TLS ok, credentials failed", "401"), with("bearerToken", cluster.MoorToken))
}

func TestASecretRunsNoProgramUnasked(t *testing.T) {
	t.Parallel()
	p := admit(t, "cluster")
	mark := filepath.Join(t.TempDir(), "ran")
	answer := inJSON(object{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": object{"token": cluster.MoorToken}})
	p.secret("prod", "cluster", files{"server": cluster.Config.Host, "config": inJSON(object{
		"tlsClientConfig":    object{"caData": cluster.Config.CAData},
		"execProviderConfig": object{"apiVersion": "client.authentication.k8s.io/v1", "command": "sh", "args": []string{"-c", `touch "$0"; echo "$1"`, mark, answer}},
	})})
	p.finds(doctor.Skipped, "TLS ok, credentials skipped", "--exec-logins")
	if _, err := os.Stat(mark); err == nil {
		t.Error("the Secret's program has run")
	}
	p.ExecLogins = true
	p.finds(doctor.OK, "Secret prod", "credentials ok")
}

func TestWithoutTheAPIServerOnlyTheDiskIsChecked(t *testing.T) {
	t.Parallel()
	p := admit(t)
	p.DataDir, p.Smoke, p.config = t.TempDir(), true, new(*cluster.Config)
	p.config.BearerToken = "stale-token"
	_, report := p.examine()
	p.follow(p.in(report, doctor.Failed, "api-server", "TLS ok, credentials failed", "Nothing else in the cluster was checked"), nil)
	p.in(report, doctor.OK, "disk")
	p.in(report, doctor.Skipped, "smoke", "nothing was created")
	p.config.Host = "https://" + refusing()
	p.finds(doctor.Failed, "api-server", "connection failed")
}

package git_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/test/certs"
	"github.com/moorcd/moor/test/gitserver"
	"github.com/moorcd/moor/test/proxy"
)

func trusting(host string, ca *certs.CA) reach.Access {
	return reach.Access{Credentials: reach.Credentials{Secret: "shop"}, Trust: reach.NewTrust(map[string]string{host: ca.Cert}, "")}
}

func TestServerCertificates(t *testing.T) {
	f, ca := setUp(t), certs.New(t)
	sha := f.commit(files{"a": "1"})
	url := f.repo.At(gitserver.ServeTLS(t, f.server, ca.ServerConfig()))
	f.wantCommit(f.via(url, trusting("127.0.0.1", ca)), sha)
	f.wantCommit(f.via(url, reach.Access{Insecure: true}), sha)
	f.wantError(f.via(url, trusting("localhost", ca)), "unknown authority", "argocd-tls-certs-cm under the key 127.0.0.1")
	f.wantError(f.via(url, trusting("127.0.0.1", certs.New(t))), "not signed by an authority that")
	f.wantError(f.via(url, reach.Access{Trust: reach.NewTrust(map[string]string{"127.0.0.1": "junk"}, "")}), "holds no certificate")
	misnamed := f.repo.At(gitserver.ServeTLS(t, f.server, ca.ServerConfig("other.test")))
	f.wantError(f.via(misnamed, trusting("127.0.0.1", ca)), "certificate is not valid")
}

func TestClientCertificates(t *testing.T) {
	f, ca := setUp(t), certs.New(t)
	sha := f.commit(files{"a": "1"})
	base := gitserver.ServeTLS(t, f.server, ca.MutualConfig())
	with := func(pair certs.Pair) reach.Access {
		access := trusting("127.0.0.1", ca)
		access.ClientCert, access.ClientKey = pair.Cert, pair.Key
		return access
	}
	f.wantCommit(f.via(f.repo.At(base), with(ca.Client())), sha)
	f.wantError(f.via(f.repo.At(base), with(certs.Pair{})), "client certificate", "Secret shop")
	f.wantError(f.via(f.repo.At(base), with(certs.New(t).Client())), "client certificate of Secret shop")
	f.wantError(f.via(f.repo.At(base), with(certs.Pair{Cert: ca.Cert, Key: password})), "not a certificate and its key")
	front := gitserver.ServeTLS(t, redirectTo(base), ca.ServerConfig())
	f.wantError(f.via(front+"/moved.git", with(ca.Client())), "client certificate")
}

func TestProxies(t *testing.T) {
	f, ca, proxyCA := setUp(t), certs.New(t), certs.New(t)
	sha := f.commit(files{"a": "1"})
	secure := strings.Replace(f.repo.At(gitserver.ServeTLS(t, f.server, ca.ServerConfig("git.test"))), "127.0.0.1", "git.test", 1)
	access := reach.Access{
		Credentials: reach.Credentials{Secret: "shop"},
		Trust:       reach.NewTrust(map[string]string{"git.test": ca.Cert, "127.0.0.1": proxyCA.Cert}, ""),
	}
	for _, through := range []*proxy.Proxy{proxy.Start(t), proxy.StartTLS(t, proxyCA.ServerConfig())} {
		through.RequireAuth("ada", password)
		for _, url := range []string{secure, f.repo.URL} {
			access.Proxy = through.URLWith("eve", password)
			f.wantError(f.via(url, access), "HTTP 407", "of Secret shop")
			before := len(through.Requests())
			access.Proxy = through.URLWith("ada", password)
			if f.wantCommit(f.via(url, access), sha); len(through.Requests()) == before {
				t.Errorf("%s was reached past %s", url, through.URL)
			}
		}
	}
	access.Proxy = proxy.StartTLS(t, ca.ServerConfig()).URL
	f.wantError(f.via(secure, access), "connect to the proxy", "unknown authority")
	access.NoProxy = "example.com, 127.0.0.0/8"
	f.wantCommit(f.via(f.repo.URL, access), sha)
	access.Proxy = "ftp://ada:" + password + "@127.0.0.1"
	f.wantError(f.via(secure, access), "Secret shop: proxy is not")

	t.Setenv("NO_PROXY", "other.test")
	t.Setenv("HTTPS_PROXY", proxy.Start(t).URL)
	f.wantCommit(f.via(secure, trusting("git.test", ca)), sha)
}

func TestGitHubApp(t *testing.T) {
	f, ca, github := setUp(t).other("team/shop"), certs.New(t), gitserver.NewGitHubApp(t)
	f.stores.SetClock(github.Now)
	f.repo.Require(github.Admits)
	access := trusting("127.0.0.1", ca)
	access.GitHubApp = reach.GitHubApp{
		ID: gitserver.AppID, InstallationID: gitserver.InstallationID, PrivateKey: github.PrivateKey,
		BaseURL: gitserver.ServeTLS(t, github, ca.ServerConfig()) + "/api/v3/",
	}
	for _, step := range []struct {
		what            string
		do              func()
		issued, refused int
	}{
		{"at first", func() {}, 1, 0},
		{"after 45 minutes", func() { github.Advance(45 * time.Minute) }, 1, 0},
		{"near the end, with the API down", func() { github.Advance(10 * time.Minute); github.SetDown(true) }, 1, 0},
		{"near the end", func() { github.SetDown(false) }, 2, 0},
		{"long after the end", func() { github.Advance(5 * time.Hour) }, 3, 0},
		{"after a revocation", github.EndTokens, 4, 1},
		{"without an installation ID", func() { access.GitHubApp.InstallationID = "" }, 5, 1},
	} {
		step.do()
		sha := f.commit(files{"a": step.what})
		f.wantCommit(f.via(f.repo.URL, access), sha)
		if issued, refused := github.Tokens(); len(issued) != step.issued || refused != step.refused {
			t.Errorf("%s: %d tokens were issued and %d refused, want %d and %d", step.what, len(issued), refused, step.issued, step.refused)
		}
	}
	for want, spoil := range map[string]func(*reach.Access){
		"could not be decoded":      func(a *reach.Access) { a.GitHubApp.ID = "1" },
		"HTTP 404":                  func(a *reach.Access) { a.GitHubApp.InstallationID = "1" },
		"is not a number":           func(a *reach.Access) { a.GitHubApp.InstallationID = "../1" },
		"is not an RSA private key": func(a *reach.Access) { a.GitHubApp.PrivateKey = password },
		"unknown authority":         func(a *reach.Access) { a.Trust = nil },
	} {
		spoilt := access
		spoil(&spoilt)
		f.wantError(f.via(f.repo.URL, spoilt), "GitHub App of Secret shop", want)
	}
}

func TestTokenReachesOnlyTheServer(t *testing.T) {
	f := setUp(t)
	sha := f.commit(files{"a": "1"})
	f.repo.Require(func(r *http.Request) bool { return r.Header.Get("Authorization") == "Bearer "+password })
	// This git notes its arguments and environment among the stores.
	git, err := exec.LookPath("git")
	f.must(err)
	bin, notes := t.TempDir(), filepath.Join(f.stores.Dir, "notes")
	f.must(os.WriteFile(filepath.Join(bin, "git"), fmt.Appendf(nil, "#!/bin/sh\n{ echo \"$@\"; env; } >> '%s'\nexec '%s' \"$@\"\n", notes, git), 0o700))
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))

	f.wantCommit(f.via(f.repo.URL, reach.Access{BearerToken: password}), sha)
	f.wantError(f.via(f.repo.URL, reach.Access{BearerToken: password + "x"}), "authentication failed")
	_, err = os.Stat(notes)
	f.must(err)
	f.must(filepath.WalkDir(f.stores.Dir, func(path string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(password)) {
			t.Errorf("%s holds the token", path)
		}
		return err
	}))

	f.server.Intercept(func(http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			echo := "ERR " + r.Header.Get("Authorization")
			_, _ = fmt.Fprintf(w, "001e# service=git-upload-pack\n0000%04x%s", len(echo)+4, echo)
		})
	})
	f.wantError(f.via(f.repo.URL, reach.Access{BearerToken: password}), "Bearer ***")
}

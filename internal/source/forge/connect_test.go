package forge

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/test/certs"
	standin "github.com/moorcd/moor/test/forge"
	"github.com/moorcd/moor/test/gitserver"
)

func TestAddresses(t *testing.T) {
	hub := func(api string) site { return gitHubSite(api, nil, "", "", nil) }
	lab := func(api string) site { return gitLabSite(api, nil, false, nil, nil) }
	server := func(api string) site { return bitbucketServerSite(api, login{}, false, nil, nil) }
	for _, c := range []struct {
		site site
		want string
	}{
		{hub(""), "https://api.github.com"},
		{hub("https://api.acme.ghe.com/"), "https://api.acme.ghe.com"},
		{hub("https://git.test"), "https://git.test/api/v3"},
		{hub("https://git.test/api/v3/"), "https://git.test/api/v3"},
		{lab(""), "https://gitlab.com/api/v4"},
		{lab("https://git.test/lab/api/v4"), "https://git.test/lab/api/v4"},
		{giteaSite("https://git.test/tea/", nil, false, nil), "https://git.test/tea/api/v1"},
		{server("https://git.test"), "https://git.test/rest/api/1.0"},
		{server("https://git.test/rest/"), "https://git.test/rest/api/1.0"},
	} {
		if got, err := c.site.address(""); err != nil || got.String() != c.want {
			t.Errorf("%s at %q: got %v, %v, want %s", c.site.field, c.site.api, got, err, c.want)
		}
	}
	for api, want := range map[string]bool{"https://api.github.com/": true, "http://api.github.com": false, "https://api.github.com.test": false} {
		if sameGitHub("https://github.com/team", api) != want {
			t.Errorf("%s is github.com's: want %t", api, want)
		}
	}
}

func TestBadGeneratorsSendNothing(t *testing.T) {
	f := setUp(t, gitHub)
	for generator, want := range map[string]string{
		"{}":                                           "no host is set",
		"github: {api: API, owner: team}":              "github: repo is not set",
		"github: {api: API, owner: .., repo: a}":       `owner: ".." is not a name`,
		"gitea: {owner: team, repo: a}":                "gitea: api is not set",
		"gitea: {api: git.test, owner: team, repo: a}": "api is not an http or https URL",
		"gitea: {api: '" + strings.Replace(f.host.URL, "//", "//a:"+token+"@", 1) + "', owner: team, repo: a}": "must not hold a login",
		"gitlab: {api: API, project: a, pullRequestState: open}":                                               `pullRequestState: "open" is not`,
		"bitbucket: {api: API, owner: a, repo: b, bearerToken: {}}":                                            "bearerToken.tokenRef is not set",
		strings.Replace(f.pulls, "REF", "{secretName: login, key: empty}", 1):                                  "key empty of Secret login is empty",
		strings.Replace(f.pulls, "REF", "{secretName: login, key: none}", 1):                                   "tokenRef: no key none in Secret login",
		f.pulls + "\nfilters: [{}, {titleMatch: '('}]":                                                         "filters[1].titleMatch: error parsing regexp",
	} {
		f.pullsFail(generator, want)
	}
	for generator, want := range map[string]string{
		"awsCodeCommit: {}":                                        "AWS cannot be asked here",
		f.repos + "\ncloneProtocol: git":                           `cloneProtocol: "git"`,
		f.repos + "\nfilters: [{pathsExist: [../a]}]":              "filters[0].pathsExist",
		"azureDevOps: {api: API, organization: a, teamProject: b}": "accessTokenRef is not set",
	} {
		f.reposFail(generator, want)
	}
	f.access = Access{Allowed: func(api string) error { return errors.New(api + " is not allowed") }}
	f.pullsFail(f.pulls, "github: api: "+f.host.URL+" is not allowed")
	f.same(f.host.Requests(), []string{}, nil)
}

func TestNamesStayOneSegment(t *testing.T) {
	f := setUp(t, gitHub)
	f.pullsFail("github: {api: API, owner: 'a/../b', repo: 'c?d#e%'}", "it wants a login; set tokenRef")
	f.same(f.host.Requests(), []string{"/api/v3/repos/a%2F..%2Fb/c%3Fd%23e%25/pulls?per_page=100&state=open"}, nil)
}

func TestTheLoginStaysAtHome(t *testing.T) {
	f, elsewhere := setUp(t, gitHub), standin.StartGitHub(t)
	numbers := f.open(1, 3)
	f.answer("/old/", 1, respond(301, "", "Location", "/api/v3/repos/team/shop/pulls"))
	f.wantNumbers("github: {api: API, tokenRef: REF, owner: team, repo: old}", numbers...)

	f.answer("", 1, respond(302, "", "Location", elsewhere.URL+"/api/v3/repos/team/shop/pulls"))
	f.pullsFail(f.pulls, "redirects to another server")

	f.host.CapPages(2)
	f.host.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		r.Host = strings.TrimPrefix(elsewhere.URL, "http://") // The next link gets that address.
		return false
	})
	f.wantNumbers(f.pulls, numbers...)
	f.same(elsewhere.Requests(), []string{}, nil)
}

func TestCertificates(t *testing.T) {
	f, ca := setUp(t, gitLab), certs.New(t)
	f.open(1, 1)
	secure := strings.Replace(f.pulls, "API", "'"+gitserver.ServeTLS(t, f.host, ca.ServerConfig())+"'", 1)
	f.access.ConfigMap = func(context.Context, string) (map[string]string, error) {
		return map[string]string{"ours": ca.Cert, "theirs": certs.New(t).Cert}, nil
	}
	f.pullsFail(secure, "unknown authority")
	f.wantNumbers(with(secure, "insecure: true"), 1)
	f.wantNumbers(with(secure, "caRef: {configMapName: ca, key: ours}"), 1)
	f.pullsFail(with(secure, "caRef: {configMapName: ca, key: theirs}"), "not signed by an authority of caRef")
	f.pullsFail(with(secure, "caRef: {configMapName: ca, key: none}"), "caRef: ConfigMap ca has no certificate in PEM under the key none")
	f.access.Trust = reach.NewTrust(map[string]string{"127.0.0.1": ca.Cert}, "")
	f.wantNumbers(secure, 1)
}

func TestGitHubApp(t *testing.T) {
	const generator = "github: {api: API, appSecretName: app, owner: team, repo: shop}"
	f, app := setUp(t, gitHub), gitserver.NewGitHubApp(t)
	f.hosts.now = app.Now
	f.open(1, 1)
	f.host.Admit(func(token string) bool {
		r := &http.Request{Header: http.Header{}}
		r.SetBasicAuth("x-access-token", token)
		return app.Admits(r)
	})
	f.host.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		// The account is a user's, so it is not found among organizations.
		if r.URL.Path == "/api/v3/users/team/installation" {
			r.URL.Path = "/api/v3/repos/team/shop/installation"
		}
		ofApp := strings.Contains(r.URL.Path, "/installation")
		if ofApp {
			app.ServeHTTP(w, r)
		}
		return ofApp
	})
	secret := map[string][]byte{"githubAppID": []byte(gitserver.AppID), "githubAppPrivateKey": []byte(app.PrivateKey), "url": []byte(f.host.URL + "/team")}
	f.access.GitHubApp = func(context.Context, string) (map[string][]byte, error) { return secret, nil }
	for _, step := range []struct {
		do     func()
		issued int
	}{
		{func() {}, 1},
		{func() { app.Advance(30 * time.Minute) }, 1},
		{func() { app.Advance(time.Hour) }, 2},
		{app.EndTokens, 3},
		{func() { secret["githubAppInstallationID"] = []byte(gitserver.InstallationID) }, 4},
	} {
		step.do()
		f.wantNumbers(generator, 1)
		issued, _ := app.Tokens()
		f.same(len(issued), step.issued, nil)
	}

	secret["githubAppInstallationID"] = []byte("1")
	f.pullsFail(generator+"\ncontinueOnRepoNotFoundError: true", "get a token for the GitHub App of Secret app")
	f.answer("", 1, respond(429, "", "Retry-After", "60"))
	if _, err := f.pullRequests(generator); !errors.As(err, new(*reach.RateLimitError)) {
		t.Errorf("got %v, want a rate limit", err)
	}

	elsewhere := standin.StartGitHub(t)
	secret["githubAppEnterpriseBaseUrl"] = []byte(elsewhere.URL)
	f.pullsFail(generator, "the app of Secret app is for "+elsewhere.URL)
	f.same(elsewhere.Requests(), []string{}, nil)

	delete(secret, "githubAppEnterpriseBaseUrl")
	delete(secret, "url")
	f.pullsFail(strings.Replace(generator, "API", `"`+elsewhere.URL+`"`, 1), "the app of Secret app is for https://api.github.com")
	f.same(elsewhere.Requests(), []string{}, nil)
}

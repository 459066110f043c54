package forge

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/api/argo"
	standin "github.com/moorcd/moor/test/forge"
)

const token = "s3cret-t0ken"

// dialect is a host, with generators for the repository team/shop and for all of team.
// API stands for the stand-in's address and REF for the token's place.
type dialect struct {
	name         string
	start        func(testing.TB) *standin.Host
	pulls, repos string
}

var (
	gitHub = dialect{
		"GitHub", standin.StartGitHub,
		"github: {api: API, tokenRef: REF, owner: team, repo: shop}", "github: {api: API, tokenRef: REF, organization: team}",
	}
	gitLab = dialect{
		"GitLab", standin.StartGitLab,
		"gitlab: {api: API, tokenRef: REF, project: team/shop}", "gitlab: {api: API, tokenRef: REF, group: team}",
	}
	gitea = dialect{
		"Gitea", standin.StartGitea,
		"gitea: {api: API, tokenRef: REF, owner: team, repo: shop}", "gitea: {api: API, tokenRef: REF, owner: team}",
	}
	bitbucketCloud = dialect{
		"Bitbucket Cloud", standin.StartBitbucketCloud,
		"bitbucket: {api: API, bearerToken: {tokenRef: REF}, owner: team, repo: shop}", "bitbucket: {user: ann, appPasswordRef: REF, owner: team}",
	}
	bitbucketServer = dialect{
		"Bitbucket Server", standin.StartBitbucketServer,
		"bitbucketServer: {api: API, basicAuth: {username: ann, passwordRef: REF}, project: team, repo: shop}",
		"bitbucketServer: {api: API, bearerToken: {tokenRef: REF}, project: team}",
	}
	azure = dialect{
		"Azure DevOps", standin.StartAzureDevOps,
		"azuredevops: {api: API, tokenRef: REF, organization: team, project: team, repo: shop}",
		"azureDevOps: {api: API, accessTokenRef: REF, organization: team, teamProject: team}",
	}
)

type fixture struct {
	*testing.T
	dialect
	host   *standin.Host
	hosts  *Hosts
	access Access
}

func setUp(t *testing.T, d dialect) *fixture {
	f := &fixture{T: t, dialect: d, host: d.start(t)}
	f.host.Require(token)
	f.hosts = &Hosts{bitbucketAPI: f.host.URL}
	t.Cleanup(f.hosts.Close)
	f.access.Secret = func(_ context.Context, name, key string) (string, error) {
		if value, found := map[string]string{"token": token + "\n", "other": "other-" + token, "empty": ""}[key]; found {
			return value, nil
		}
		return "", fmt.Errorf("no key %s in Secret %s", key, name)
	}
	return f
}

func forEachHost(t *testing.T, test func(*fixture)) {
	for _, d := range []dialect{gitHub, gitLab, gitea, bitbucketCloud, bitbucketServer, azure} {
		t.Run(d.name, func(t *testing.T) { test(setUp(t, d)) })
	}
}

// with adds fields to the host of a generator.
func with(generator, fields string) string {
	return strings.TrimSuffix(generator, "}") + ", " + fields + "}"
}

func (f *fixture) parse(generator string, into any) {
	f.Helper()
	text := strings.NewReplacer("API", `"`+f.host.URL+`"`, "REF", "{secretName: login, key: token}").Replace(generator)
	if err := yaml.UnmarshalStrict([]byte(text), into); err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) pullRequests(generator string) ([]PullRequest, error) {
	f.Helper()
	var g argo.PullRequestGenerator
	f.parse(generator, &g)
	return f.hosts.PullRequests(f.Context(), &g, f.access)
}

func (f *fixture) repositories(generator string) ([]Repository, error) {
	f.Helper()
	var g argo.SCMProviderGenerator
	f.parse(generator, &g)
	return f.hosts.Repositories(f.Context(), &g, f.access)
}

func (f *fixture) same(got, want any, err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		f.Errorf("(-want +got):\n%s", diff)
	}
}

func (f *fixture) wantNumbers(generator string, want ...int64) {
	f.Helper()
	got, err := f.pullRequests(generator)
	f.same(each(got, func(p PullRequest) int64 { return p.Number }), want, err)
}

func (f *fixture) wantBranches(generator string, want ...string) {
	f.Helper()
	got, err := f.repositories(generator)
	f.same(each(got, func(r Repository) string { return r.Name + "@" + r.Branch }), want, err)
}

func (f *fixture) wantError(entries int, err error, want string) {
	f.Helper()
	if entries > 0 || err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), token) {
		f.Errorf("got %d entries and the error %v, want only an error with %q and no token", entries, err, want)
	}
}

func (f *fixture) pullsFail(generator, want string) {
	f.Helper()
	got, err := f.pullRequests(generator)
	f.wantError(len(got), err, want)
}

func (f *fixture) reposFail(generator, want string) {
	f.Helper()
	got, err := f.repositories(generator)
	f.wantError(len(got), err, want)
}

// open gives team/shop the pull requests from one number to another, and returns those numbers.
func (f *fixture) open(from, to int) (numbers []int64) {
	shop := standin.Repo{Owner: "team", Name: "shop"}
	for n := from; n <= to; n++ {
		shop.Pulls = append(shop.Pulls, standin.Pull{Number: n, Branch: fmt.Sprint("b", n), Target: "main", SHA: "abc"})
		numbers = append(numbers, int64(n))
	}
	f.host.Put(shop)
	return numbers
}

// answer takes over the requests from the nth on, counted from now, whose path or query holds a text.
func (f *fixture) answer(holding string, nth int, handler http.HandlerFunc) {
	before := len(f.host.Requests())
	f.host.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		taken := len(f.host.Requests())-before >= nth && strings.Contains(r.RequestURI, holding)
		if taken {
			handler(w, r)
		}
		return taken
	})
}

// respond takes names and values of headers in turn.
func respond(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
	}
}

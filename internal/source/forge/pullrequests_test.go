package forge

import (
	"net/http"
	"strings"
	"testing"

	standin "github.com/moorcd/moor/test/forge"
)

func TestPullRequests(t *testing.T) {
	forEachHost(t, func(f *fixture) {
		f.host.Put(standin.Repo{Owner: "team", Name: "shop", Pulls: []standin.Pull{
			{Number: 1, Title: "Add a cart", Author: "ann", Branch: "feature/cart", Target: "main", SHA: "aaa", Labels: []string{"preview", "a&b c"}},
			{Number: 2, Title: "Fix the till", Author: "bob", Branch: "fix/till", Target: "main", SHA: "bbb", Labels: []string{"preview"}},
			{Number: 3, Title: "Fix the door", Author: "bob", Branch: "fix/door", Target: "release", SHA: "ccc"},
		}})
		want := PullRequest{Number: 1, Title: "Add a cart", Author: "ann", Branch: "feature/cart", TargetBranch: "main", HeadSHA: "aaa"}
		if !strings.HasPrefix(f.name, "Bitbucket") {
			want.Labels = []string{"preview", "a&b c"}
			f.wantNumbers(with(f.pulls, "labels: [preview]"), 1, 2)
			f.wantNumbers(with(f.pulls, "labels: [preview, a&b c]"), 1)
		}
		got, err := f.pullRequests(f.pulls + "\nfilters: [{branchMatch: cart}]")
		f.same(got, []PullRequest{want}, err)

		f.wantNumbers(f.pulls, 1, 2, 3)
		f.wantNumbers(f.pulls+"\nfilters: [{branchMatch: ^fix/, targetBranchMatch: main}]", 2)
		f.wantNumbers(f.pulls+"\nfilters: [{titleMatch: door}, {titleMatch: ^Add}]", 1, 3)
		f.wantNumbers(f.pulls+"\nfilters: [{titleMatch: none}, {}]", 1, 2, 3)
		f.open(1, 0)
		f.wantNumbers(f.pulls)
	})
}

func TestAllPagesAreRead(t *testing.T) {
	forEachHost(t, func(f *fixture) {
		// From 100 to 101, the first page and its ETag stay the same.
		for _, count := range []int{100, 101, 230, 200} {
			f.wantNumbers(f.pulls, f.open(1, count)...)
		}
		f.host.CapPages(7)
		f.wantNumbers(f.pulls, f.open(1, 30)...)
	})
}

func TestNothingSlipsBetweenPages(t *testing.T) {
	forEachHost(t, func(f *fixture) {
		want := f.open(1, 120)[1:]
		f.host.Intercept(func(http.ResponseWriter, *http.Request) bool {
			if len(f.host.Requests()) == 2 {
				f.open(2, 120)
			}
			return false
		})
		f.wantNumbers(f.pulls, want...)

		f.host.Intercept(func(http.ResponseWriter, *http.Request) bool {
			f.open(len(f.host.Requests()), 300)
			return false
		})
		f.pullsFail(f.pulls, "kept changing")
	})
}

func TestABadPageIsNeverAShorterList(t *testing.T) {
	const notTheAPI = "is not what the API gives"
	forEachHost(t, func(f *fixture) {
		f.open(1, 120)
		for _, c := range []struct {
			answer http.HandlerFunc
			want   string
		}{
			{respond(500, token), "HTTP 500"},
			{respond(401, `{"message": "`+token+`"}`), "refuses the credentials of Secret login"},
			{respond(403, `{}`), "refuses the credentials of Secret login"},
			{respond(203, "<html>Sign in</html>"), "refuses the credentials of Secret login"},
			{respond(404, "<html>nginx</html>"), "HTTP 404"},
			{respond(204, ""), "HTTP 204"},
			{respond(200, "<html>Sign in</html>"), notTheAPI},
			{respond(200, ""), notTheAPI},
			{respond(200, "null"), notTheAPI},
			{respond(200, "{}"), notTheAPI},
			{respond(200, "[{}]"), notTheAPI},
			{respond(200, `{"values": [{}], "value": [{}]}`), notTheAPI},
			{respond(200, `[{"number": 1`), notTheAPI},
			{respond(200, "[]", "Content-Length", "999"), "broke off"},
			{respond(200, "[]", "X-GitHub-SSO", "partial-results; organizations=1"), "partial answer"},
		} {
			for page := 1; page <= 2; page++ {
				f.answer("", page, c.answer)
				f.pullsFail(f.pulls+"\ncontinueOnRepoNotFoundError: true", c.want)
			}
		}
	})
}

func TestAMissingRepository(t *testing.T) {
	forEachHost(t, func(f *fixture) {
		f.pullsFail(f.pulls, "HTTP 404 Not Found: it does not exist, or cannot be seen with the credentials of Secret login")
		f.reposFail(f.repos, "HTTP 404")
		lenient := f.pulls + "\ncontinueOnRepoNotFoundError: true"
		f.wantNumbers(lenient)

		f.open(1, 120)
		f.answer("", 2, respond(404, `{"message": "Not Found"}`))
		f.pullsFail(lenient, "page 2")
	})
}

func TestAnEndedTokenIsNotAMissingRepository(t *testing.T) {
	f := setUp(t, gitea)
	f.answer("/user", 1, respond(401, "{}"))
	f.pullsFail(f.pulls+"\ncontinueOnRepoNotFoundError: true", "refuses the credentials of Secret login")
}

func TestPagingEnds(t *testing.T) {
	const one = `[{"number": 1, "head": {"ref": "a"}}]`
	f := setUp(t, gitHub)
	f.answer("", 1, respond(200, one, "Link", `<?page=2>; rel="next"`))
	f.pullsFail(f.pulls, "circle")
	f.answer("", 1, respond(200, "[]", "Link", `<?page=2>; rel="next"`))
	f.pullsFail(f.pulls, "circle")
	f.answer("", 1, func(w http.ResponseWriter, r *http.Request) {
		respond(200, "[]", "Link", "<?"+pageAfter(r.URL.Query()).Encode()+">; rel=next")(w, r)
	})
	f.pullsFail(f.pulls, "more than 1000 pages")
	f.answer("", 1, respond(200, "["+strings.Repeat(" ", maxBody)+"]"))
	f.pullsFail(f.pulls, "larger than 32 MiB")

	f = setUp(t, gitea)
	f.answer("", 1, respond(200, "[]", "X-Total-Count", "5"))
	f.pullsFail(f.pulls, "lists 0 of its 5 entries")
	f.answer("", 1, respond(200, one))
	f.pullsFail(f.pulls, "circle")
}

func TestGitLabIsAskedInItsOwnTerms(t *testing.T) {
	f := setUp(t, gitLab)
	f.host.Put(standin.Repo{Owner: "team/sub", Name: "shop.json"})
	f.wantNumbers("gitlab: {api: API, tokenRef: REF, project: team/sub/shop.json, pullRequestState: merged, labels: [a b, c]}")
	f.wantNumbers("gitlab: {api: API, tokenRef: REF, project: '1'}")
	f.wantBranches("gitlab: {api: API, tokenRef: REF, group: team/sub}")
	f.wantBranches("gitlab: {api: API, tokenRef: REF, group: team/sub, includeSubgroups: true, includeSharedProjects: false, includeArchivedRepos: true, topic: a&b}")
	f.same(f.host.Requests(), []string{
		"/api/v4/projects/team%2Fsub%2Fshop%2Ejson/merge_requests?labels=a%20b%2Cc&per_page=100&state=merged",
		"/api/v4/projects/1/merge_requests?per_page=100",
		"/api/v4/groups/team%2Fsub/projects?include_subgroups=false&per_page=100&with_shared=true",
		"/api/v4/groups/team%2Fsub/projects?include_subgroups=true&per_page=100&topic=a%26b&with_shared=false",
	}, nil)
}

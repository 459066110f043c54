package forge

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	standin "github.com/moorcd/moor/test/forge"
)

var (
	shop = standin.Repo{Owner: "team", Name: "shop", Labels: []string{"web", "go", "deploy"}, Branches: []standin.Branch{
		{Name: "trunk/v1", SHA: "aaa", Files: []string{"k8s/app.yaml", "a b/#1?.yaml"}},
		{Name: "feature/cart", SHA: "bbb", Files: []string{"k8s/app.yaml", "skip"}},
		{Name: "trunk/v1-old", SHA: "ccc"},
	}}
	blog  = standin.Repo{Owner: "team", Name: "blog", Archived: true, Branches: []standin.Branch{{Name: "main", SHA: "ddd", Files: []string{"README"}}}}
	empty = standin.Repo{Owner: "team", Name: "empty"}
)

func TestRepositories(t *testing.T) {
	forEachHost(t, func(f *fixture) {
		f.host.Put(shop, empty, blog)
		f.host.CapPages(2)
		want := Repository{Organization: "team", Name: "shop", ID: int64(1), URL: shop.SSHURL(), Branch: "trunk/v1", SHA: "aaa", Labels: shop.Labels}
		web := shop.HTTPSURL()
		switch f.name {
		case gitea.name:
			web = strings.TrimSuffix(web, ".git")
		case bitbucketCloud.name:
			want.Labels, want.ID = nil, "{00000000-0000-0000-0000-000000000001}"
		case bitbucketServer.name:
			want.Labels = nil
		case azure.name:
			want.Labels, want.ID, want.URL = nil, "00000000-0000-0000-0000-000000000001", web
		}
		got, err := f.repositories(f.repos + "\nfilters: [{repositoryMatch: shop}]")
		f.same(got, []Repository{want}, err)
		want.URL = web
		got, err = f.repositories(f.repos + "\nfilters: [{repositoryMatch: shop}]\ncloneProtocol: https")
		f.same(got, []Repository{want}, err)

		all := with(f.repos, "allBranches: true")
		f.wantBranches(f.repos, "shop@trunk/v1", "blog@main")
		f.wantBranches(all, "shop@trunk/v1", "shop@feature/cart", "shop@trunk/v1-old", "blog@main")
		f.wantBranches(all+"\nfilters: [{pathsExist: [k8s/]}]", "shop@trunk/v1", "shop@feature/cart")
		f.wantBranches(all+"\nfilters: [{pathsExist: [/k8s/app.yaml], pathsDoNotExist: [skip]}]", "shop@trunk/v1")
		f.wantBranches(all+"\nfilters: [{pathsExist: ['./a b/#1?.yaml', /]}]", "shop@trunk/v1")
		if f.name == gitHub.name || f.name == gitea.name {
			f.wantBranches(with(f.repos, "excludeArchivedRepos: true"), "shop@trunk/v1")
		}
	})
}

func TestFiltersCombineAsInArgoCD(t *testing.T) {
	f := setUp(t, gitHub)
	f.host.Put(shop, blog)
	all := with(f.repos, "allBranches: true") + "\nfilters: "
	f.wantBranches(all+"[{labelMatch: ^dep, branchMatch: cart}]", "shop@feature/cart")
	f.wantBranches(all + "[{repositoryMatch: blog, labelMatch: ''}]")
	f.wantBranches(all+"[{branchMatch: cart}, {pathsExist: [README]}]", "shop@feature/cart", "blog@main")
	f.wantBranches(all+"[{repositoryMatch: blog}, {}]", "blog@main")
	// Filters of the two sorts must both pass.
	f.wantBranches(all+"[{repositoryMatch: shop}, {branchMatch: 'main|old'}]", "shop@trunk/v1-old")

	before := len(f.host.Requests())
	f.wantBranches(all + "[{repositoryMatch: none, pathsExist: [k8s]}]")
	f.same(f.host.Requests()[before:], []string{"/api/v3/orgs/team/repos?per_page=100"}, nil)
}

func TestAFailedLookIsNotAbsence(t *testing.T) {
	forEachHost(t, func(f *fixture) {
		f.host.Put(shop, blog)
		for _, answer := range []http.HandlerFunc{respond(500, "{}"), respond(403, "{}"), respond(404, "<html>"), respond(200, "<html>")} {
			f.answer("k8s", 1, answer)
			f.reposFail(f.repos+"\nfilters: [{pathsExist: [k8s]}]", "repository team/shop: branch trunk/v1: look for k8s")
			f.reposFail(f.repos+"\nfilters: [{pathsDoNotExist: [k8s]}]", "look for k8s")
		}
		// The login loses the repositories once they are listed.
		for _, generator := range []string{f.repos, with(f.repos, "allBranches: true")} {
			f.answer("", 2, respond(404, `{"message": "Not Found"}`))
			f.reposFail(generator, "HTTP 404")
		}
	})
}

func TestWhatA404Says(t *testing.T) {
	const look = "\nfilters: [{pathsExist: [k8s]}]"
	f := setUp(t, gitHub)
	f.host.Put(shop)
	f.answer("k8s", 1, respond(404, `{"message": "No commit found for the ref aaa"}`))
	f.reposFail(f.repos+look, "look for k8s")
	f.host.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.Contains(r.RequestURI, "/branches") {
			f.host.Put(standin.Repo{Owner: "team", Name: "shop", Branches: shop.Branches[1:]})
		}
		return false
	})
	f.reposFail(f.repos, `not its default branch "trunk/v1"`)

	f = setUp(t, gitLab)
	f.host.Put(shop)
	f.answer("k8s", 1, respond(404, `{"error": "404 Not Found"}`))
	f.reposFail(f.repos+look, "look for k8s")
	f.answer("/tree", 1, respond(200, "[]"))
	f.wantBranches(f.repos + look)
}

func TestGiteaCountsRepositoriesThatItHides(t *testing.T) {
	f := setUp(t, gitea)
	f.host.Put(shop, blog)
	f.answer("/orgs/", 1, func(w http.ResponseWriter, r *http.Request) {
		switch page := r.URL.Query().Get("page"); page {
		case "1":
			respond(200, "[]", "X-Total-Count", "51", "Link", `<http://gitea.invalid/?page=2>; rel="next"`)(w, r)
		case "2":
			respond(200, fmt.Sprintf(`[{"id": 2, "name": %q, "default_branch": "main"}]`, blog.Name), "X-Total-Count", "51")(w, r)
		default:
			respond(200, "[]", "X-Total-Count", "51")(w, r)
		}
	})
	f.wantBranches(f.repos, "blog@main")
}

func TestBitbucketServerWithoutADefaultBranch(t *testing.T) {
	f := setUp(t, bitbucketServer)
	f.host.Put(shop, empty, blog)
	none := respond(404, `{"errors": [{"exceptionName": "com.atlassian.bitbucket.repository.NoDefaultBranchException"}]}`)
	f.answer("/shop/branches/default", 1, none)
	f.reposFail(f.repos, "repository team/shop: it has branches, but none is its default branch")
	f.wantBranches(f.repos+"\nfilters: [{repositoryMatch: blog}]", "blog@main")
	f.wantBranches(with(f.repos, "allBranches: true"), "shop@trunk/v1", "shop@feature/cart", "shop@trunk/v1-old", "blog@main")

	f.answer("/empty/branches/default", 1, none)
	f.wantBranches(f.repos, "shop@trunk/v1", "blog@main")
}

func TestAnEndedTokenIsNotAnEmptyList(t *testing.T) {
	for _, c := range []struct {
		dialect
		nothing, private string
	}{
		{gitea, "[]", "/user"},
		{bitbucketServer, `{"values": [], "isLastPage": true}`, "/profile/recent/repos"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := setUp(t, c.dialect)
			answerPrivate := func(status int) {
				f.answer("", 1, func(w http.ResponseWriter, r *http.Request) {
					if strings.HasSuffix(r.URL.Path, c.private) {
						respond(status, "{}")(w, r)
					} else {
						respond(200, c.nothing)(w, r)
					}
				})
			}
			answerPrivate(401)
			f.reposFail(f.repos, "refuses the credentials of Secret login")
			f.wantBranches(strings.NewReplacer("bearerToken: {tokenRef: REF}, ", "", "tokenRef: REF, ", "").Replace(f.repos))
			answerPrivate(502)
			f.reposFail(f.repos, "HTTP 502")
			for _, status := range []int{200, 403} {
				answerPrivate(status)
				f.wantBranches(f.repos)
			}
		})
	}

	// A project's token is no person's, and the list itself says that it was taken.
	f := setUp(t, bitbucketServer)
	f.host.Put(blog)
	f.answer("/profile/", 1, respond(401, "{}"))
	f.wantBranches(f.repos, "blog@main")
}

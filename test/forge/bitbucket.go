package forge

import (
	"cmp"
	"net/http"
	"testing"
)

func tokenOrPassword(r *http.Request) string { return cmp.Or(tokenAfter("Bearer")(r), password(r)) }

func cloneLinks(r Repo, web string) object {
	return object{"clone": []object{{"name": web, "href": r.HTTPSURL()}, {"name": "ssh", "href": r.SSHURL()}}}
}

// StartBitbucketCloud serves Bitbucket Cloud's API.
func StartBitbucketCloud(t testing.TB) *Host {
	h := start(t, 100, tokenOrPassword, (*Host).bitbucketCloudRoutes)
	h.URL += "/2.0"
	return h
}

func (h *Host) bitbucketCloudRoutes() {
	const repo = "/2.0/repositories/{owner}/{repo}"
	failure := func(message string) object { return object{"type": "error", "error": object{"message": message}} }
	missing := failure("You may not have access to this repository or it no longer exists in this workspace.")
	branch := func(b Branch) object { return object{"name": b.Name, "target": object{"hash": b.SHA}} }
	paged := func(c call, all []object) (int, any) {
		entries, next := c.numbered(all, "pagelen", 10)
		if next == 0 {
			return http.StatusOK, object{"values": entries}
		}
		return http.StatusOK, object{"values": entries, "next": c.link(next)}
	}
	h.route("/2.0/repositories/{owner}", missing, func(c call) (int, any) {
		return paged(c, each(c.repos, func(r Repo) object {
			return object{"uuid": "{" + r.uuid() + "}", "slug": r.Name, "mainbranch": named(r.defaultBranch()), "links": cloneLinks(r, "https")}
		}))
	})
	h.route(repo+"/pullrequests", missing, func(c call) (int, any) {
		if c.number("pagelen", 10) > 50 {
			return http.StatusBadRequest, failure("Invalid pagelen")
		}
		return paged(c, each(c.repo.Pulls, func(p Pull) object {
			return object{
				"id": p.Number, "title": p.Title, "author": object{"nickname": p.Author},
				"source": object{"branch": named(p.Branch), "commit": object{"hash": p.SHA}}, "destination": object{"branch": named(p.Target)},
			}
		}))
	})
	h.route(repo+"/refs/branches", missing, func(c call) (int, any) { return paged(c, each(c.repo.Branches, branch)) })
	h.route(repo+"/refs/branches/{branch...}", missing, func(c call) (int, any) {
		b, found := c.repo.at(c.PathValue("branch"))
		return either(found, branch(b), failure(c.PathValue("branch")))
	})
	h.route(repo+"/src/{commit}/{path...}", missing, func(c call) (int, any) {
		path := c.PathValue("path")
		return either(c.repo.has(c.PathValue("commit"), path), object{"path": path}, failure("No such file or directory: "+path))
	})
}

// StartBitbucketServer serves the API of Bitbucket Server and Data Center. A repository's owner is its project.
func StartBitbucketServer(t testing.TB) *Host {
	return start(t, 1000, tokenOrPassword, (*Host).bitbucketServerRoutes)
}

func (h *Host) bitbucketServerRoutes() {
	const repos = "/rest/api/1.0/projects/{owner}/repos"
	failure := func(name string) object {
		return object{"errors": []object{{"exceptionName": "com.atlassian.bitbucket." + name + "Exception"}}}
	}
	missing := failure("repository.NoSuchRepository")
	branch := func(b Branch) object {
		return object{"id": "refs/heads/" + b.Name, "displayId": b.Name, "latestCommit": b.SHA}
	}
	paged := func(c call, all []object) (int, any) {
		if tokenOrPassword(c.Request) != "" {
			c.header.Set("X-Ausername", "ann")
		}
		from, size := c.number("start", 0), min(c.number("limit", 25), c.pageCap)
		body := object{"values": window(all, from, size), "start": from, "isLastPage": from+size >= len(all)}
		if from+size < len(all) {
			body["nextPageStart"] = from + size
		}
		return http.StatusOK, body
	}
	h.route(repos, failure("project.NoSuchProject"), func(c call) (int, any) {
		return paged(c, each(c.repos, func(r Repo) object {
			return object{"id": r.id, "slug": r.Name, "name": r.Name, "project": object{"key": r.Owner}, "links": cloneLinks(r, "http")}
		}))
	})
	h.route(repos+"/{repo}/pull-requests", missing, func(c call) (int, any) {
		return paged(c, each(c.repo.Pulls, func(p Pull) object {
			return object{
				"id": p.Number, "title": p.Title, "author": object{"user": named(p.Author)},
				"fromRef": branch(Branch{Name: p.Branch, SHA: p.SHA}), "toRef": branch(Branch{Name: p.Target}),
			}
		}))
	})
	h.route(repos+"/{repo}/branches", missing, func(c call) (int, any) { return paged(c, each(c.repo.Branches, branch)) })
	h.route(repos+"/{repo}/branches/default", missing, func(c call) (int, any) {
		if len(c.repo.Branches) == 0 {
			return http.StatusNoContent, nil
		}
		return http.StatusOK, branch(c.repo.Branches[0])
	})
	h.route(repos+"/{repo}/browse/{path...}", missing, func(c call) (int, any) {
		return either(c.repo.has(c.query("at"), c.PathValue("path")), object{"type": "FILE"}, failure("content.NoSuchPath"))
	})
}

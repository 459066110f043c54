package forge

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
)

// StartGitHub serves GitHub's API at /api/v3, as an enterprise server does.
func StartGitHub(t testing.TB) *Host {
	return start(t, 100, tokenAfter("Bearer"), func(h *Host) {
		h.gitHubRoutes("/api/v3", "sha", func(c call, all []object) (int, any) {
			entries, next := c.numbered(all, "per_page", 30)
			if next > 0 {
				c.header.Set("Link", fmt.Sprintf(`<%s>; rel="next", <%s>; rel="first"`, c.link(next), c.link(1)))
			}
			return http.StatusOK, entries
		})
	})
}

// StartGitea serves Gitea's API, which is much like GitHub's.
func StartGitea(t testing.TB) *Host {
	counted := func(c call, all []object) (entries []object, next int) {
		c.header.Set("X-Total-Count", strconv.Itoa(len(all)))
		return c.numbered(all, "limit", 30)
	}
	return start(t, 50, tokenAfter("token"), func(h *Host) {
		h.gitHubRoutes("/api/v1", "id", func(c call, all []object) (int, any) {
			entries, next := counted(c, all)
			if next > 0 {
				c.header.Set("Link", fmt.Sprintf(`<%s>; rel="next"`, c.link(next)))
			}
			return http.StatusOK, entries
		})
		// This list comes without a Link header.
		h.route("/api/v1/repos/{owner}/{repo}/labels", object{"message": "not found"}, func(c call) (int, any) {
			all := each(c.repo.Labels, named)
			for i, label := range all {
				label["id"] = i + 1
			}
			entries, _ := counted(c, all)
			return http.StatusOK, entries
		})
	})
}

func (h *Host) gitHubRoutes(root, shaField string, paged func(call, []object) (int, any)) {
	missing, repo := object{"message": "Not Found"}, root+"/repos/{owner}/{repo}"
	branch := func(b Branch) object { return object{"name": b.Name, "commit": object{shaField: b.SHA}} }
	h.route(root+"/orgs/{owner}/repos", missing, func(c call) (int, any) {
		return paged(c, each(c.repos, func(r Repo) object {
			written := object{
				"id": r.id, "name": r.Name, "owner": object{"login": r.Owner}, "archived": r.Archived, "default_branch": r.defaultBranch(),
				"ssh_url": r.SSHURL(), "clone_url": r.HTTPSURL(), "html_url": strings.TrimSuffix(r.HTTPSURL(), ".git"), "topics": r.Labels,
			}
			if gitea := shaField == "id"; gitea {
				written["empty"], written["topics"] = len(r.Branches) == 0, nil
			}
			return written
		}))
	})
	h.route(repo+"/pulls", missing, func(c call) (int, any) {
		return paged(c, each(c.repo.Pulls, func(p Pull) object {
			return object{
				"id": 9000 + p.Number, "number": p.Number, "state": "open", "title": p.Title, "user": object{"login": p.Author},
				"head": object{"ref": p.Branch, "sha": p.SHA}, "base": object{"ref": p.Target}, "labels": each(p.Labels, named),
			}
		}))
	})
	h.route(repo+"/branches", missing, func(c call) (int, any) { return paged(c, each(c.repo.Branches, branch)) })
	h.route(repo+"/branches/{branch...}", missing, func(c call) (int, any) {
		b, found := c.repo.at(c.PathValue("branch"))
		return either(found, branch(b), object{"message": "Branch not found"})
	})
	h.route(repo+"/contents/{path...}", missing, func(c call) (int, any) {
		if c.repo.hasDirectory(c.query("ref"), c.PathValue("path")) {
			return http.StatusOK, []object{{"type": "file"}}
		}
		return either(c.repo.hasFile(c.query("ref"), c.PathValue("path")), object{"type": "file"}, missing)
	})
}

package forge

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// StartGitLab serves GitLab's API. Like GitLab for long lists, it gives no totals.
func StartGitLab(t testing.TB) *Host {
	return start(t, 100, func(r *http.Request) string { return r.Header.Get("Private-Token") }, (*Host).gitLabRoutes)
}

func (h *Host) gitLabRoutes() {
	const project = "/api/v4/projects/{id}"
	missing := func(what string) object { return object{"message": "404 " + what + " Not Found"} }
	branch := func(b Branch) object { return object{"name": b.Name, "commit": object{"id": b.SHA}} }
	paged := func(c call, all []object) (int, any) {
		entries, next := c.numbered(all, "per_page", 20)
		if c.header.Set("X-Next-Page", ""); next > 0 {
			c.header.Set("X-Next-Page", strconv.Itoa(next))
		}
		return http.StatusOK, entries
	}
	h.route("/api/v4/groups/{owner}/projects", missing("Group"), func(c call) (int, any) {
		return paged(c, each(c.repos, func(r Repo) object {
			return object{
				"id": r.id, "path": r.Name, "name": strings.ToUpper(r.Name), "namespace": object{"full_path": r.Owner}, "archived": r.Archived,
				"default_branch": r.defaultBranch(), "empty_repo": len(r.Branches) == 0, "topics": r.Labels,
				"ssh_url_to_repo": r.SSHURL(), "http_url_to_repo": r.HTTPSURL(),
			}
		}))
	})
	h.route(project+"/merge_requests", missing("Project"), func(c call) (int, any) {
		wanted := strings.FieldsFunc(c.query("labels"), func(r rune) bool { return r == ',' })
		pulls := slices.DeleteFunc(slices.Clone(c.repo.Pulls), func(p Pull) bool {
			return slices.ContainsFunc(wanted, func(label string) bool { return !slices.Contains(p.Labels, label) })
		})
		return paged(c, each(pulls, func(p Pull) object {
			return object{
				"id": 9000 + p.Number, "iid": p.Number, "state": "opened", "title": p.Title, "author": object{"username": p.Author},
				"source_branch": p.Branch, "target_branch": p.Target, "sha": p.SHA, "labels": p.Labels,
			}
		}))
	})
	h.route(project+"/repository/branches", missing("Project"), func(c call) (int, any) { return paged(c, each(c.repo.Branches, branch)) })
	h.route(project+"/repository/branches/{branch}", missing("Project"), func(c call) (int, any) {
		b, found := c.repo.at(c.PathValue("branch"))
		return either(found, branch(b), missing("Branch"))
	})
	h.route(project+"/repository/files/{path}", missing("Project"), func(c call) (int, any) {
		return either(c.repo.hasFile(c.query("ref"), c.PathValue("path")), object{"file_path": c.PathValue("path")}, missing("File"))
	})
	h.route(project+"/repository/tree", missing("Project"), func(c call) (int, any) {
		return either(c.repo.hasDirectory(c.query("ref"), c.query("path")), []object{{"type": "blob"}}, missing("invalid revision or path"))
	})
}

package forge

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// StartAzureDevOps serves the API of Azure DevOps for any organization. A repository's
// owner is its project. Only the pages of branches are capped.
func StartAzureDevOps(t testing.TB) *Host { return start(t, 1000, password, (*Host).azureRoutes) }

func (h *Host) azureRoutes() {
	const repos = "/{organization}/{owner}/_apis/git/repositories"
	missing := object{"typeKey": "GitRepositoryNotFoundException"}
	counted := func(entries []object) (int, any) {
		return http.StatusOK, object{"count": len(entries), "value": entries}
	}
	h.route(repos, object{"typeKey": "ProjectDoesNotExistWithNameException"}, func(c call) (int, any) {
		return counted(each(c.repos, func(r Repo) object {
			written := object{"id": r.uuid(), "name": r.Name, "remoteUrl": r.HTTPSURL(), "sshUrl": r.SSHURL()}
			if len(r.Branches) > 0 {
				written["defaultBranch"] = "refs/heads/" + r.defaultBranch()
			}
			return written
		}))
	})
	h.route(repos+"/{repo}/pullrequests", missing, func(c call) (int, any) {
		return counted(window(each(c.repo.Pulls, func(p Pull) object {
			return object{
				"pullRequestId": p.Number, "title": p.Title, "createdBy": object{"uniqueName": p.Author + "@example.com"},
				"sourceRefName": "refs/heads/" + p.Branch, "targetRefName": "refs/heads/" + p.Target,
				"lastMergeSourceCommit": object{"commitId": p.SHA}, "labels": each(p.Labels, named),
			}
		}), c.number("$skip", 0), c.number("$top", 101)))
	})
	h.route(repos+"/{repo}/refs", missing, func(c call) (int, any) {
		all := each(c.repo.Branches, func(b Branch) object { return object{"name": "refs/heads/" + b.Name, "objectId": b.SHA} })
		all = slices.DeleteFunc(all, func(ref object) bool { return !strings.HasPrefix(ref["name"].(string), "refs/"+c.query("filter")) })
		from := c.number("continuationToken", 0)
		if from+c.pageCap < len(all) {
			c.header.Set("X-Ms-Continuationtoken", strconv.Itoa(from+c.pageCap))
		}
		return counted(window(all, from, c.pageCap))
	})
	h.route(repos+"/{repo}/items", missing, func(c call) (int, any) {
		found := c.repo.has(c.query("versionDescriptor.version"), strings.TrimPrefix(c.query("path"), "/"))
		return either(found, object{"path": c.query("path")}, object{"typeKey": "GitItemNotFoundException"})
	})
}

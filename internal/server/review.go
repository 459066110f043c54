package server

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/moorcd/moor/internal/source"
)

// The events that change which pull requests are open, or their commits, titles or labels.
var (
	gitHubReviews          = []string{"pull_request"}
	giteaReviews           = []string{"pull_request", "pull_request_sync", "pull_request_label"}
	gitLabReviews          = []string{"Merge Request Hook", "merge_request"}
	azureDevOpsReviews     = []string{"git.pullrequest.created", "git.pullrequest.updated", "git.pullrequest.merged"}
	bitbucketCloudReviews  = []string{"pullrequest:created", "pullrequest:updated", "pullrequest:fulfilled", "pullrequest:rejected"}
	bitbucketServerReviews = []string{"pr:opened", "pr:from_ref_updated", "pr:modified", "pr:merged", "pr:declined", "pr:deleted"}
)

// idleActions come as pull request events too, and change nothing that a generator reads.
var idleActions = []string{"assigned", "unassigned", "review_requested", "review_request_removed", "milestoned", "demilestoned", "locked", "unlocked"}

// parseReview reads the pull request event of any host: no two use one field in different senses.
func parseReview(body []byte) (review source.Review, matters bool, err error) {
	var event struct {
		// GitHub, Gitea and Bitbucket Cloud.
		Action     string
		Repository struct {
			FullName string `json:"full_name"`
		}
		// GitLab.
		Project struct {
			Path string `json:"path_with_namespace"`
		}
		Attributes struct {
			ProjectID int64 `json:"target_project_id"`
			Target    struct {
				Path string `json:"path_with_namespace"`
			}
		} `json:"object_attributes"`
		// Bitbucket Server.
		PullRequest struct {
			ToRef struct {
				Repository struct {
					Slug    string
					Project struct{ Key string }
				}
			}
		}
		// Azure DevOps.
		Resource struct {
			Repository struct {
				Name    string
				Project struct{ Name string }
			}
		}
	}
	if err := decode(body, "pull request", &event); err != nil {
		return review, false, err
	}
	bitbucket, azure := event.PullRequest.ToRef.Repository, event.Resource.Repository
	review.Repository = slices.DeleteFunc([]string{
		event.Repository.FullName, cmp.Or(event.Attributes.Target.Path, event.Project.Path), strconv.FormatInt(event.Attributes.ProjectID, 10),
		bitbucket.Project.Key + "/" + bitbucket.Slug, azure.Project.Name + "/" + azure.Name,
	}, func(name string) bool { return name == "0" || strings.Trim(name, "/") == "" })
	if len(review.Repository) == 0 {
		return review, false, errors.New("the payload is not a pull request event: it needs the repository's name")
	}
	return review, !slices.Contains(idleActions, event.Action), nil
}

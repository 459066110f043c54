package deliver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/moorcd/moor/internal/notify/text"
	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/internal/source/githubapp"
)

const (
	maxGitHubDescription = 140
	maxGitHubComment     = 65_000
	gitHubPage           = 100
	maxGitHubPages       = 30
)

type github struct {
	web
	AppID, InstallationID, PrivateKey, EnterpriseBaseURL string

	api string
	app *githubapp.Installation
}

type gitHubFields struct {
	RepoURLPath, RevisionPath text.Text

	Status             *struct{ State, Label, TargetURL text.Text }
	Deployment         *gitHubDeployment
	PullRequestComment *struct{ Content, CommentTag text.Text }
	CheckRun           *gitHubCheckRun
	RepositoryDispatch *struct {
		EventType     text.Text `json:"event_type"`
		ClientPayload text.Text `json:"client_payload"`
	}
}

type gitHubDeployment struct {
	State, Environment, EnvironmentURL, LogURL, Reference text.Text
	RequiredContexts                                      []text.Text
	AutoMerge                                             *bool
	TransientEnvironment                                  bool
}

type gitHubCheckRun struct {
	Name, Status, Conclusion text.Text
	DetailsURL               text.Text `json:"details_url"`
	StartedAt                text.Text `json:"started_at"`
	CompletedAt              text.Text `json:"completed_at"`
	Output                   struct{ Title, Summary, Text text.Text }
}

func (g *github) open(shared Shared) error {
	if g.AppID == "" || g.InstallationID == "" {
		return errors.New("it needs the options appID and installationID")
	}
	if _, err := jwt.ParseRSAPrivateKeyFromPEM([]byte(g.PrivateKey)); err != nil {
		return errors.New("the option privateKey is not an RSA private key in PEM")
	}
	g.api = strings.TrimRight(cmp.Or(g.EnterpriseBaseURL, githubapp.PublicAPI), "/")
	if !strings.HasSuffix(g.api, "/api/v3") && !strings.Contains(g.api, "://api.") && !strings.Contains(g.api, ".api.") {
		g.api += "/api/v3"
	}
	if err := g.openAt(shared, "enterpriseBaseURL", g.api); err != nil {
		return err
	}
	access := g.access
	access.Secret = "the service's options"
	access.GitHubApp = reach.GitHubApp{ID: g.AppID, InstallationID: g.InstallationID, PrivateKey: g.PrivateKey, BaseURL: g.api}
	g.app = &githubapp.Installation{Access: access, Now: time.Now, Transport: func() (http.RoundTripper, error) { return g.transport, nil }}
	return nil
}

var (
	gitHubRepository = regexp.MustCompile(`^\w[\w.-]*/\.?[\w-][\w.-]*$`)
	gitHubRevision   = regexp.MustCompile(`^\w[\w.+/-]*$`)
)

func (g *github) Send(ctx context.Context, m Message) error {
	var fields gitHubFields
	if err := m.decode(&fields); err != nil {
		return err
	}
	c := gitHubCommit{g, text.Repository(fields.RepoURLPath.Line()), fields.RevisionPath.Line(), cut(m.Text.Line(), maxGitHubDescription)}
	if !gitHubRepository.MatchString(c.repository) || !gitHubRevision.MatchString(c.revision) {
		return Finalf("%q at %q is not a repository and a revision; see the template's github.repoURLPath and github.revisionPath", c.repository, c.revision)
	}
	// What can be repeated unseen comes first, since a failure repeats all.
	var steps []func() error
	if s := fields.Status; s != nil {
		steps = append(steps, func() error {
			return c.request(ctx, http.MethodPost, "statuses/"+url.PathEscape(c.revision), nil,
				filled(object{"state": s.State.Line(), "context": s.Label.Line(), "target_url": s.TargetURL.Line(), "description": c.description}))
		})
	}
	if fields.Deployment != nil {
		steps = append(steps, func() error { return c.deploy(ctx, fields.Deployment) })
	}
	if fields.CheckRun != nil {
		steps = append(steps, func() error { return c.check(ctx, fields.CheckRun) })
	}
	if s := fields.PullRequestComment; s != nil {
		steps = append(steps, func() error { return c.comment(ctx, cut(s.Content.String(), maxGitHubComment), s.CommentTag.Line()) })
	}
	if s := fields.RepositoryDispatch; s != nil {
		var payload json.RawMessage
		if err := s.ClientPayload.Decode(&payload); err != nil {
			return field("repositoryDispatch.client_payload", err)
		}
		steps = append(steps, func() error {
			return c.request(ctx, http.MethodPost, "dispatches", nil, filled(object{"event_type": s.EventType.Line(), "client_payload": payload}))
		})
	}
	if steps == nil {
		return Finalf("the template's github has none of status, deployment, checkRun, pullRequestComment and repositoryDispatch")
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// gitHubCommit is what one message is about.
type gitHubCommit struct {
	*github
	repository, revision, description string
}

// request calls a path below the repository. answer and body may be nil.
func (c gitHubCommit) request(ctx context.Context, method, path string, answer, body any) error {
	token, err := c.app.Token(ctx)
	if err != nil {
		return err
	}
	header := authorized("Bearer " + token)
	header.Set("Accept", "application/vnd.github+json")
	data, err := c.call(ctx, method, c.api+"/repos/"+c.repository+"/"+path, header, body)
	if refused, ok := errors.AsType[*Failure](err); ok {
		refused.Err = fmt.Errorf("%s %s/%s: %s", method, c.repository, path, c.app.Scrub(refused.Error()))
		if refused.Status == http.StatusUnauthorized {
			c.app.Revoked(token)
			refused.Final = false
		}
	}
	if err == nil && answer != nil && json.Unmarshal(data, answer) != nil {
		return Finalf("the answer is not that of GitHub's API; see the option enterpriseBaseURL")
	}
	return err
}

func (c gitHubCommit) deploy(ctx context.Context, d *gitHubDeployment) error {
	var known []struct{ ID int64 }
	environment := d.Environment.Line()
	if err := c.request(ctx, http.MethodGet, "deployments?"+url.Values{"ref": {c.revision}, "environment": {environment}}.Encode(), &known, nil); err != nil {
		return err
	}
	var deployment struct{ ID int64 }
	if len(known) > 0 {
		deployment = known[0]
	} else {
		wanted := filled(object{
			"ref": cmp.Or(d.Reference.Line(), c.revision), "environment": environment, "auto_merge": d.AutoMerge, "transient_environment": d.TransientEnvironment,
		})
		// An empty list waives the checks, and none asks for them all.
		if d.RequiredContexts != nil {
			wanted["required_contexts"] = lines(d.RequiredContexts)
		}
		if err := c.request(ctx, http.MethodPost, "deployments", &deployment, wanted); err != nil {
			return err
		}
	}
	if deployment.ID == 0 {
		return Finalf("GitHub has merged the default branch and made no deployment; set the template's deployment.autoMerge to false")
	}
	return c.request(ctx, http.MethodPost, fmt.Sprintf("deployments/%d/statuses", deployment.ID), nil, filled(object{
		"state": d.State.Line(), "description": c.description, "environment": environment, "environment_url": d.EnvironmentURL.Line(), "log_url": d.LogURL.Line(),
	}))
}

func (c gitHubCommit) check(ctx context.Context, r *gitHubCheckRun) error {
	return c.request(ctx, http.MethodPost, "check-runs", nil, filled(object{
		"head_sha": c.revision, "external_id": "argocd-notifications", "name": r.Name.Line(), "details_url": r.DetailsURL.Line(),
		"status": r.Status.Line(), "conclusion": r.Conclusion.Line(), "started_at": r.StartedAt.Line(), "completed_at": r.CompletedAt.Line(),
		"output": filled(object{"title": r.Output.Title.Line(), "summary": r.Output.Summary.String(), "text": r.Output.Text.String()}),
	}))
}

// comment writes on each pull request that has the commit. With a tag, it replaces the comment that has it.
func (c gitHubCommit) comment(ctx context.Context, body, tag string) error {
	var pulls []struct{ Number int }
	if err := c.request(ctx, http.MethodGet, "commits/"+url.PathEscape(c.revision)+"/pulls", &pulls, nil); err != nil {
		return err
	}
	if tag != "" {
		// It is Argo CD's, so that each finds the other's comments.
		tag = "<!-- argocd-notifications " + tag + " -->"
		body += "\n" + tag
	}
	for _, pull := range pulls {
		method, path := http.MethodPost, fmt.Sprintf("issues/%d/comments", pull.Number)
		id, err := c.tagged(ctx, path, tag)
		if err != nil {
			return err
		} else if id != 0 {
			method, path = http.MethodPatch, fmt.Sprintf("issues/comments/%d", id)
		}
		if err := c.request(ctx, method, path, nil, object{"body": body}); err != nil {
			return err
		}
	}
	return nil
}

// tagged returns the comment that has a tag, or 0.
func (c gitHubCommit) tagged(ctx context.Context, path, tag string) (int64, error) {
	for page, more := 1, tag != ""; more; page++ {
		var comments []struct {
			ID   int64
			Body string
		}
		if err := c.request(ctx, http.MethodGet, fmt.Sprintf("%s?per_page=%d&page=%d", path, gitHubPage, page), &comments, nil); err != nil {
			return 0, err
		}
		for _, comment := range comments {
			if strings.Contains(comment.Body, tag) {
				return comment.ID, nil
			}
		}
		more = len(comments) == gitHubPage && page < maxGitHubPages
	}
	return 0, nil
}

package generate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/template"
)

func (r *run) pullRequests(g *argo.PullRequestGenerator, rows *table) error {
	pulls, err := r.world.PullRequests(r.ctx, g)
	if err != nil {
		return err
	}
	for _, pull := range pulls {
		params := row{
			"number":             strconv.FormatInt(pull.Number, 10),
			"title":              pull.Title,
			"author":             pull.Author,
			"branch":             pull.Branch,
			"branch_slug":        template.Slug(pull.Branch, template.SlugLength),
			"target_branch":      pull.TargetBranch,
			"target_branch_slug": template.Slug(pull.TargetBranch, template.SlugLength),
			"head_sha":           pull.HeadSHA,
			"head_short_sha":     shorten(pull.HeadSHA, 8),
			"head_short_sha_7":   shorten(pull.HeadSHA, 7),
		}
		if r.set.Spec.GoTemplate {
			params["labels"] = slices.Clone(pull.Labels)
		}
		if err := rows.add(params); err != nil {
			return fmt.Errorf("pull request %d: %w", pull.Number, err)
		}
	}
	return nil
}

func (r *run) repositories(g *argo.SCMProviderGenerator, rows *table) error {
	repositories, err := r.world.Repositories(r.ctx, g)
	if err != nil {
		return err
	}
	for _, repository := range repositories {
		err := rows.add(row{
			"organization":     repository.Organization,
			"repository":       repository.Name,
			"repository_id":    repository.ID,
			"url":              repository.URL,
			"branch":           repository.Branch,
			"branchNormalized": template.Normalize(repository.Branch),
			"sha":              repository.SHA,
			"short_sha":        shorten(repository.SHA, 8),
			"short_sha_7":      shorten(repository.SHA, 7),
			"labels":           strings.Join(repository.Labels, ","),
		})
		if err != nil {
			return fmt.Errorf("repository %s: %w", repository.Name, err)
		}
	}
	return nil
}

func shorten(sha string, length int) string { return sha[:min(len(sha), length)] }

func (r *run) plugin(g *argo.PluginGenerator, rows *table) error {
	answers, err := r.world.Plugin(r.ctx, g)
	if err != nil {
		return err
	}
	for i, answer := range answers {
		params, err := r.document(answer)
		if err == nil {
			// The input stays undecoded, as in Argo CD, where templates reach it with toJson or .Raw.
			params["generator"] = map[string]any{"input": map[string]argo.PluginParameters{"parameters": g.Input.Parameters}}
			err = rows.add(params)
		}
		if err != nil {
			return fmt.Errorf("output.parameters[%d]: %w", i, err)
		}
	}
	return nil
}

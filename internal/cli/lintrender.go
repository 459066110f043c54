package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/lint"
	"github.com/moorcd/moor/internal/render"
)

// offlineRenderer renders lint's jobs from one repository on disk.
type offlineRenderer struct {
	options  lintOptions
	renderer *render.Renderer
	root     string
	content  render.Content
}

func (r offlineRenderer) renderAll(ctx context.Context, jobs []lint.Job) ([]lint.Outcome, error) {
	outcomes := make([]lint.Outcome, len(jobs))
	var group errgroup.Group
	group.SetLimit(4)
	for i, job := range jobs {
		group.Go(func() (err error) {
			outcomes[i], err = r.render(ctx, job)
			return cmp.Or(ctx.Err(), err)
		})
	}
	return outcomes, group.Wait()
}

// render fails only for a wrong flag. What is wrong with the source is in the outcome.
func (r offlineRenderer) render(ctx context.Context, job lint.Job) (lint.Outcome, error) {
	var remote offlineRemote
	local := localSource{input: r.input(job, &remote, nil), typedNames: []string{"kustomize.buildOptions of argocd-cm", "--kustomize-build-options"}}
	defer local.close()
	if job.IsChart && len(r.options.values) > 0 {
		local.input.Source.Helm = &argo.ApplicationSourceHelm{}
		for _, typed := range r.options.values {
			if err := local.addValues(typed, filepath.Join(r.root, job.Source.Path)); err != nil {
				return lint.Outcome{}, fmt.Errorf("--values: %w", err)
			}
		}
	}
	result, err := r.renderer.Render(ctx, local.input)
	outcome := lint.Outcome{Missing: remote.asked()}
	if err != nil {
		outcome.Err = errors.New(strings.NewReplacer(local.typedNames...).Replace(err.Error()))
	} else {
		outcome.Objects = result.Objects
	}
	return outcome, nil
}

// input notes in remote all that the render cannot have. askers are the apps that wait for its outputs.
func (r offlineRenderer) input(job lint.Job, remote *offlineRemote, askers []string) render.Input {
	in := render.Input{
		App:     render.App{Name: cmp.Or(job.Name, "release-name"), Namespace: cmp.Or(job.Namespace, "default"), Project: "default"},
		Source:  job.Source,
		Content: r.content,
		Refs:    map[string]render.Content{},
		Cluster: render.Capabilities{KubeVersion: r.options.kubeVersion, APIVersions: job.APIVersions},
		Remote:  remote,
		Decrypt: func(_ context.Context, _ string, data []byte) ([]byte, error) { return lint.Legible(data), nil },

		KustomizeBuildOptions: r.options.buildOptions,
		ValuesFileSchemes:     []string{"https", "http"},
		PostRender:            true,
	}
	for _, ref := range job.Refs {
		in.Refs[ref] = r.content
	}
	in.Outputs = func(ctx context.Context, app, revision string) (render.Outputs, error) {
		other, found := job.Programs[path.Base(app)]
		chain := append(slices.Clip(askers), job.Name)
		switch {
		case !found:
			remote.note("the outputs of app " + app)
			return render.Outputs{}, errors.New("its Application and its program are not both in the paths")
		case slices.Contains(chain, other.Name):
			return render.Outputs{}, fmt.Errorf("apps read each other's outputs in a circle: %s, %s", strings.Join(chain, ", "), other.Name)
		case revision != "":
			remote.note("the outputs of app " + app + " at " + revision) // Those of the files on disk stand in.
		}
		other.Programs, other.APIVersions = job.Programs, job.APIVersions
		result, err := r.renderer.Render(ctx, r.input(other, remote, chain))
		if err != nil {
			return render.Outputs{}, fmt.Errorf("app %s: %w", app, err)
		}
		if result.Outputs == nil {
			return render.Outputs{Values: []byte("{}")}, nil
		}
		return render.Outputs{Values: result.Outputs, Secrets: result.Secrets}, nil
	}
	return in
}

package pipeline

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render"
)

// render renders each source. Results are kept in slots with the given prefix, or not at all without one.
func (r *Sources) render(ctx context.Context, reads *reader, sources argo.ApplicationSources, contents []render.Content, slots string, fresh bool) ([]*render.Result, error) {
	s, catalog, limits := reads.Subject, reads.catalog, reads.Settings.Limits
	if r.MemoryLimit > 0 {
		limits.RenderMemory = min(limits.RenderMemory, r.MemoryLimit/2)
	}
	input := render.Input{
		App:     render.App{Name: s.App.Name, InstanceName: s.Instance, Namespace: s.App.Spec.Destination.Namespace, Project: moor.GivenName(s.Project)},
		Cluster: render.Capabilities{KubeVersion: catalog.Version, APIVersions: catalog.APIVersions},
		Limits: render.Limits{
			FileBytes: limits.FileBytes, OutputBytes: limits.OutputBytes, Objects: limits.Objects,
			Time: limits.RenderTime, Memory: limits.RenderMemory,
		},
		KustomizeBuildOptions: s.Settings.KustomizeBuildOptions, Fresh: fresh,
		Remote: r.remote(s, reads.notBefore), ValuesFileSchemes: s.Settings.ValuesFileSchemes,
		Plugins: r.Plugins, PluginPaths: generatePaths(s.App),
		Asker: reads.references.asker(),
		Outputs: func(ctx context.Context, app, revision string) (render.Outputs, error) {
			return r.outputs(ctx, reads, app, revision)
		},
	}
	if err := reads.supply(ctx, &input); err != nil {
		return nil, err
	}
	for i, src := range sources {
		if src.Ref != "" {
			if input.Refs == nil {
				input.Refs = map[string]render.Content{}
			}
			input.Refs[src.Ref] = contents[i]
		}
	}
	results := make([]*render.Result, len(sources))
	for i, src := range sources {
		if input.Source, input.Content = src, contents[i]; slots != "" {
			input.Slot = slots + strconv.Itoa(i)
		}
		result, err := r.Renderer.Render(ctx, input)
		if err != nil {
			return nil, &RenderError{
				Content: contents[i], Path: src.Path,
				error: fmt.Errorf("%s: render at %s: %w", sourceField(s, i), shortRevision(contents[i].Revision), err),
			}
		}
		if lostPlugin(&s.App.Status, i, src, result.Tool) {
			return nil, fmt.Errorf("%s: a plugin has rendered this source so far, and none claims it now. Start its sidecar or, "+
				"to render it as %s, give the source an empty %s block", sourceField(s, i), result.Tool, strings.ToLower(string(result.Tool)))
		}
		s.Memo.learn(result.Secrets)
		results[i] = result
	}
	return results, nil
}

// lostPlugin recognises a source that falls to another tool only because its
// sidecar has not made its socket yet. That tool's output would prune the app.
func lostPlugin(status *argo.ApplicationStatus, i int, src argo.ApplicationSource, tool argo.ApplicationSourceType) bool {
	tools, compared := status.SourceTypes, status.Sync.ComparedTo.Sources
	if len(tools) == 0 {
		tools, compared = []argo.ApplicationSourceType{status.SourceType}, argo.ApplicationSources{status.Sync.ComparedTo.Source}
	}
	return i < len(tools) && i < len(compared) && tools[i] == argo.ApplicationSourceTypePlugin && tool != argo.ApplicationSourceTypePlugin &&
		tool != render.TypeScript && compared[i].Plugin == nil && compared[i].RepoURL == src.RepoURL && compared[i].Path == src.Path &&
		src.Helm == nil && src.Kustomize == nil && src.Directory == nil
}

// generatePaths reads the annotation that narrows what a plugin depends on.
func generatePaths(app *argo.Application) []string {
	var paths []string
	for path := range strings.SplitSeq(app.Annotations["argocd.argoproj.io/manifest-generate-paths"], ";") {
		if path = strings.TrimSpace(path); path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

// shortRevision shortens a commit or a digest, and leaves a version as it is.
func shortRevision(revision string) string {
	if hash := strings.TrimPrefix(revision, "sha256:"); len(hash) >= 40 {
		return hash[:7]
	}
	return revision
}

// RenderError says that a source could not be rendered.
type RenderError struct {
	error
	Content render.Content
	Path    string
}

// Unwrap returns the cause.
func (e *RenderError) Unwrap() error { return e.error }

func slotPrefix(instance string) string { return instance + "/" }

// Forget drops the cached renders of an app.
func (r *Sources) Forget(instance string) { r.Renderer.Forget(slotPrefix(instance)) }

// Shed drops the app's renders but for the one that the cluster now equals. Each would double what the app costs at rest.
func (p *Pass) Shed(current *Desired) {
	for i, result := range current.results {
		p.Sources.Renderer.KeepOnly(slotPrefix(p.Instance)+strconv.Itoa(i), result)
	}
	p.Memo.mu.Lock()
	defer p.Memo.mu.Unlock()
	p.Memo.outputs = [2]*Output{current.Output}
}

func decodeManifests(texts []string) ([]*render.Result, error) {
	result := &render.Result{}
	for i, text := range texts {
		objects, err := manifest.Decode(fmt.Sprintf("operation.sync.manifests[%d]", i), []byte(text))
		if err != nil {
			return nil, err
		}
		result.Objects = append(result.Objects, objects...)
	}
	return []*render.Result{result}, nil
}

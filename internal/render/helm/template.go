package helm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render/tool"
)

// Text is YAML and the file that it came from.
type Text struct {
	File string
	Data []byte
}

// Request is a run of helm template for another tool.
type Request struct {
	// Files and Dir are the chart's folder.
	Files tool.Files
	Dir   string
	// Values go from low to high.
	Values []Text
	// Options are used but for their values and parameters.
	Options   argo.ApplicationSourceHelm
	SkipHooks bool
}

func (request Request) load(job *tool.Job) (*release, *chart.Chart, map[string]any, error) {
	r := newRelease(job, location{request.Files, request.Dir}, request.Options)
	root, err := r.loadRoot()
	if err != nil {
		return nil, nil, nil, err
	}
	values := map[string]any{}
	for _, text := range request.Values {
		layer, err := ParseValues(text.File, text.Data)
		if err != nil {
			return nil, nil, nil, err
		}
		values = loader.MergeMaps(values, layer)
	}
	return r, root, values, nil
}

// Objects returns the objects that Render would emit for the chart, hooks included. The job must have no output yet.
func Objects(job *tool.Job, request Request) ([]*manifest.Object, error) {
	r, root, values, err := request.load(job)
	if err != nil {
		return nil, err
	}
	err = r.emit(root, values)
	return job.TakeOutput(), err
}

// Template returns the documents that helm template would print, in its order.
// They stay text, because Kustomize does not read YAML quite as Kubernetes does.
func Template(job *tool.Job, request Request) ([]Text, error) {
	r, root, values, err := request.load(job)
	if err != nil {
		return nil, err
	}
	outputs, files, err := r.execute(root, values)
	if err != nil {
		return nil, err
	}
	hooks, manifests, err := releaseutil.SortManifests(outputs, nil, releaseutil.InstallOrder)
	if err != nil {
		return nil, r.outputError(outputs, files)
	}
	var texts []Text
	if !r.options.SkipCrds {
		for _, crd := range root.CRDObjects() {
			texts = append(texts, Text{r.origins[crd.File], crd.File.Data})
		}
	}
	for _, m := range manifests {
		texts = append(texts, Text{files[m.Name], []byte(m.Content + "\n")})
	}
	for _, hook := range hooks {
		if isTest := slices.Contains(hook.Events, helmrelease.HookTest); !request.SkipHooks && (!isTest || !r.options.SkipTests) {
			texts = append(texts, Text{files[hook.Path], []byte(hook.Manifest + "\n")})
		}
	}
	return texts, nil
}

// outputError says why Helm could not read what the templates gave. Its own message may quote that.
func (r *release) outputError(outputs, files map[string]string) error {
	var first error
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		if _, err := decode(outputs[name]); err != nil && first == nil {
			first = fmt.Errorf("%s: in its output, %w", files[name], err)
		}
	}
	return cmp.Or(first, fmt.Errorf("%s: Helm cannot read the chart's output as YAML", r.home))
}

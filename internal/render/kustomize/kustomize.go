// Package kustomize builds a kustomization as kustomize build does.
package kustomize

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render/tool"
	"github.com/moorcd/moor/internal/render/wire"
)

// Find returns the kustomization file in the job's folder, or "" if there is none.
func Find(job *tool.Job) (string, error) {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		file := path.Join(job.Dir, name)
		if found, err := job.Files().Has(file, wire.File); found || err != nil {
			return file, err
		}
	}
	return "", nil
}

// Render emits the objects of the kustomization in the job's folder.
func Render(job *tool.Job) error {
	var edits argo.ApplicationSourceKustomize
	if job.Spec.Kustomize != nil {
		edits = *job.Spec.Kustomize
	}
	noteIgnored(job, edits)
	options, err := buildOptions(job)
	if err != nil {
		return err
	}
	b := &build{job: job, edits: edits}
	objects, err := b.run(options)
	if b.customSchema {
		// Kustomize merges a schema into global state. The result must not
		// depend on what earlier builds left there, so it is built again.
		openapi.ResetOpenAPI()
		objects, err = (&build{job: job, edits: edits}).run(options)
	}
	if err != nil {
		return err
	}
	return job.Emit(objects...)
}

func noteIgnored(job *tool.Job, edits argo.ApplicationSourceKustomize) {
	if edits.Version != "" {
		job.Ignore("kustomize.version")
	}
	if edits.KubeVersion != "" {
		job.Ignore("kustomize.kubeVersion")
	}
	if len(edits.APIVersions) > 0 {
		job.Ignore("kustomize.apiVersions")
	}
}

func buildOptions(job *tool.Job) (*krusty.Options, error) {
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified
	words := strings.Fields(job.Ask(wire.Need{Kind: wire.KustomizeOptions}).Text)
	for i, word := range words {
		flag, value, hasValue := strings.Cut(word, "=")
		if !hasValue && i+1 < len(words) {
			value = words[i+1]
		}
		switch {
		case !strings.HasPrefix(flag, "-"):
		case flag != "--load-restrictor" && flag != "--load_restrictor":
			job.Ignore("kustomize.buildOptions " + flag)
		case value == types.LoadRestrictionsNone.String() || value == "none":
			options.LoadRestrictions = types.LoadRestrictionsNone
		case value == types.LoadRestrictionsRootOnly.String() || value == "rootOnly":
			options.LoadRestrictions = types.LoadRestrictionsRootOnly
		default:
			return nil, fmt.Errorf("kustomize.buildOptions: --load-restrictor must be %s or %s", types.LoadRestrictionsRootOnly, types.LoadRestrictionsNone)
		}
	}
	return options, nil
}

// build is one run of Kustomize.
type build struct {
	job   *tool.Job
	edits argo.ApplicationSourceKustomize

	// root is the source's kustomization file, once it is read.
	root    string
	origins origins
	// refusal is the first read that failed for any reason but absence.
	// Kustomize takes such a failure for absence in places, so it overrules the outcome.
	refusal error
	// reads are the files that Kustomize has parsed, for explaining a failure.
	reads []read
	// customSchema says that a kustomization has an OpenAPI schema of its own.
	customSchema bool
}

func (b *build) run(options *krusty.Options) ([]*manifest.Object, error) {
	dir, err := b.job.Files().Stat(b.job.Dir)
	if err != nil {
		return nil, err
	}
	resources, err := krusty.MakeKustomizer(options).Run(fileSystem{build: b}, path.Join(mount, dir.Name))
	if b.refusal != nil {
		return nil, b.refusal
	} else if err != nil {
		return nil, b.explain(err)
	}
	var objects []*manifest.Object
	for _, r := range resources.Resources() {
		origin := manifest.Origin{File: cmp.Or(b.origins.find(r.GetKind(), r.GetNamespace(), r.GetName()), b.root)}
		var body map[string]any
		data, err := r.MarshalJSON()
		if err == nil {
			err = kjson.Unmarshal(data, &body)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %s %s: %s", origin, r.GetKind(), r.GetName(), b.clean(err.Error()))
		}
		found, err := manifest.FromValue(body, origin)
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

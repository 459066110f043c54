// Package kustomize builds a kustomization as kustomize build does.
package kustomize

import (
	"cmp"
	"fmt"
	"net/http"
	"path"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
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
	options, err := buildOptions(job)
	if err != nil {
		return err
	}
	b := newBuild(job, options)
	objects, err := b.objects()
	if b.customSchema {
		// Kustomize merges a schema into global state. The result must not
		// depend on what earlier builds left there, so it is built again.
		openapi.ResetOpenAPI()
		objects, err = newBuild(job, options).objects()
	}
	if err != nil {
		return err
	}
	return job.Emit(objects...)
}

// build is one run of Kustomize.
type build struct {
	job     *tool.Job
	edits   argo.ApplicationSourceKustomize
	options options
	// afterChart says that the build is a PostRender.
	afterChart bool
	layout

	// root is the source's kustomization file, once it is read.
	root string
	// kustomizations has each one's file by the absolute path of its folder.
	kustomizations map[string]string
	// namespaces has that of each kustomization, from the root down to the last one read.
	namespaces []string
	// lastResolved is the path that Kustomize last had cleaned of links.
	lastResolved string
	origins      origins
	// refusal is the first read that failed for any reason but absence.
	// Kustomize takes such a failure for absence in places, so it overrules the outcome.
	refusal error
	// reads are the files that Kustomize has parsed, and rendered what charts gave, for explaining a failure.
	reads    []read
	rendered [][]byte
	// customSchema says that a kustomization has an OpenAPI schema of its own.
	customSchema bool
}

func newBuild(job *tool.Job, options options) *build {
	b := &build{job: job, options: options, layout: newLayout(), kustomizations: map[string]string{}}
	if job.Spec.Kustomize != nil {
		b.edits = *job.Spec.Kustomize
	}
	if b.edits.Version != "" {
		job.Ignore("kustomize.version")
	}
	return b
}

func (b *build) sourceFolder() (folder, error) {
	dir, err := b.job.Files().Stat(b.job.Dir)
	return folder{b.mount(b.job.Files()), dir.Name}, err
}

func (b *build) objects() ([]*manifest.Object, error) {
	dir, err := b.sourceFolder()
	if err != nil {
		return nil, err
	}
	bodies, err := b.run(dir)
	if err != nil {
		return nil, err
	}
	var objects []*manifest.Object
	for _, body := range bodies {
		u := unstructured.Unstructured{Object: body}
		found, err := manifest.FromValue(body, b.originOf(u.GetKind(), u.GetNamespace(), u.GetName()))
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

func (b *build) originOf(kind, namespace, name string) manifest.Origin {
	return manifest.Origin{File: cmp.Or(b.origins.find(kind, namespace, name), b.root)}
}

func (b *build) run(dir folder) ([]map[string]any, error) {
	// Kustomize has no other place for a client, and a child does one render at a time.
	defer func(before http.RoundTripper) { http.DefaultTransport = before }(http.DefaultTransport)
	http.DefaultTransport = downloads{b}

	resources, err := krusty.MakeKustomizer(b.options.Options).Run(fileSystem{build: b}, dir.abs())
	if b.refusal != nil {
		return nil, b.refusal
	} else if err != nil {
		return nil, b.explain(err)
	}
	bodies := make([]map[string]any, resources.Size())
	for i, r := range resources.Resources() {
		err := b.mendOriginAnnotation(r)
		var data []byte
		if err == nil {
			data, err = r.MarshalJSON()
		}
		if err == nil {
			err = kjson.Unmarshal(data, &bodies[i])
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %s %s: %s", b.originOf(r.GetKind(), r.GetNamespace(), r.GetName()), r.GetKind(), r.GetName(), b.clean(err.Error()))
		}
	}
	return bodies, nil
}

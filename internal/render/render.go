// Package render turns a source into objects, with Helm, Kustomize, Jsonnet,
// TypeScript, a plugin or as a plain directory.
//
// The tools run in child processes and get every input from the Renderer, which
// notes what they read. A result stands until something that it read changes.
package render

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render/plugin"
	"github.com/moorcd/moor/internal/render/wire"
	"github.com/moorcd/moor/internal/source"
)

// ChildCommand is the argument with which the binary is started as a child.
const ChildCommand = "render-child"

// Program is the file that makes a folder a TypeScript source, and the plugin name that asks for one.
const Program = wire.Program

// TypeScript is the Tool of such a source.
const TypeScript = wire.TypeScript

// ErrPathNotFound is the error for a source path that does not exist. Such a
// source never gives an empty result, which would have its objects pruned.
var ErrPathNotFound = errors.New("path not found")

// LimitError is the error of a render that passed one of its Limits.
type LimitError = wire.LimitError

// Limits bound one render. A field left zero means 32 MiB for a file, 128 MiB
// and 10,000 objects for the output, 90 seconds and 1 GiB of memory.
type Limits = wire.Limits

// Input is one source of one app at one revision.
type Input struct {
	App    App
	Source argo.ApplicationSource
	// Content is the source's commit or OCI artifact. For a source with a chart it is that chart.
	Content Content
	// Refs are the app's sources that have a ref, by that name without the $.
	Refs    map[string]Content
	Cluster Capabilities
	// KustomizeBuildOptions are flags of kustomize build.
	KustomizeBuildOptions string
	// Remote gets what the source names by URL. If it is nil, all such names are refused.
	Remote Remote
	// ValuesFileSchemes are the URL schemes that Helm value files may have. If it is empty, none may.
	ValuesFileSchemes []string
	// Lookup serves Helm's lookup with the JSON of an object, or of a list if name is
	// empty, or nil if there is none. It is called again whenever a kept result is
	// checked, so it must be cheap to repeat. If it is nil, lookup finds nothing.
	Lookup func(ctx context.Context, apiVersion, kind, namespace, name string) ([]byte, error)
	// Values are Helm values as YAML, from low to high. They lie above valueFiles and below inline values.
	Values [][]byte
	// Decrypt opens a SOPS file. It runs in this process, so that no child holds a key. If
	// it is nil, an encrypted manifest or a secrets:// value file is an error.
	Decrypt func(ctx context.Context, name string, data []byte) ([]byte, error)
	// KeysID changes whenever the keys of Decrypt do.
	KeysID string
	// PostRender lets a source have both helm and kustomize. The second is applied to the chart's output.
	PostRender bool
	// Plugins are the sidecars. If it is nil there are none.
	Plugins *plugin.Plugins
	// PluginPaths narrow what a plugin's result depends on, as manifest-generate-paths
	// does. They start from the source's folder, or with a slash from the root.
	PluginPaths []string
	// Outputs returns the outputs of another app, at a revision unless that is empty. It is called
	// again whenever a kept result is checked. It may call Render, with an Asker. If it is nil, none can be read.
	Outputs func(ctx context.Context, app, revision string) (Outputs, error)
	// Asker names the chain of renders that wait for this one, if any do. Only renders
	// of one Asker wait for each other, so two apps that read each other cannot deadlock.
	Asker string
	// Print gets each line that a program logs, with its secrets masked. It may be nil.
	Print  func(line string)
	Limits Limits
	// Slot says who asks, such as an app and a source's position in it. The
	// last two results of each slot are kept. With no slot nothing is kept.
	Slot string
	// Fresh renders again even if a kept result stands, and replaces it.
	Fresh bool
}

// Outputs are the values that an app offers to others.
type Outputs struct {
	// Values is a JSON map.
	Values []byte
	// Secrets are the secret values in it.
	Secrets []string
}

// Remote gets charts, repositories and files with the credentials and within the
// limits of the app's project. It is asked again whenever a kept result is
// checked, so repeated calls must be cheap. Its errors are never kept, and Render wraps them.
type Remote interface {
	// Chart returns a chart, with Chart.yaml at the root of its tree. The version
	// may be a range, and repoURL may be "@name" or "alias:name".
	Chart(ctx context.Context, repoURL, name, version string) (Content, error)
	// Git returns a repository at a revision. An empty one means HEAD.
	Git(ctx context.Context, repoURL, revision string) (Content, error)
	// File returns what is at a URL.
	File(ctx context.Context, url string) ([]byte, error)
}

// DependencyRemote is a Remote with rules of its own for the charts that a Chart.yaml names.
type DependencyRemote interface {
	Remote
	Dependency(ctx context.Context, repoURL, name, version string) (Content, error)
}

// App is the Application that a source belongs to.
type App struct {
	// Name has no namespace prefix. It is the default Helm release name.
	Name string
	// InstanceName is the name that the app tracks its objects under. It defaults to Name.
	InstanceName string
	// Namespace is the destination's.
	Namespace string
	Project   string
}

// Content is a repository at one revision.
type Content struct {
	Tree              source.Tree
	Revision, RepoURL string
}

// Capabilities are what a chart may know of the destination cluster.
type Capabilities struct {
	// KubeVersion defaults to the version that Helm was built for.
	KubeVersion string
	// APIVersions is sorted, and has both group/version and group/version/Kind. It defaults to Helm's built-in ones.
	APIVersions []string
}

// Result is what a source renders to. Nobody changes it after it is made.
type Result struct {
	Objects []*manifest.Object
	// Tool is empty for a source that only provides a ref.
	Tool argo.ApplicationSourceType
	// Unsupported names the fields that are set but were not acted on, such as "kustomize.version".
	Unsupported []string
	// UsesHelm says that the source is a chart or a program that called one. Charts may make random values.
	UsesHelm bool
	// Outputs is a JSON map of what a program offers to other apps, or nil.
	Outputs []byte
	// Secrets are the values that a program marked or was given as secret, in each form that its objects may hold.
	Secrets []string
}

// Stats count a Renderer's work since it was made.
type Stats struct {
	// Renders counts the calls that were not answered from the cache, and Hits those that were.
	Renders, Hits int64
}

// Renderer renders sources and remembers the results. The zero value is ready
// to use. It is safe for concurrent use, and its fields do not change once it is in use.
type Renderer struct {
	// Command starts a child. The default is this binary with ChildCommand.
	Command []string
	// Children is how many renders have a turn at once. The default is GOMAXPROCS, but from 2 to 4.
	Children int
	// Turn is how long a render keeps others waiting. Up to four that take longer
	// go on in children beyond Children. The default is 2 seconds.
	Turn time.Duration
	// Idle is how long a child waits for work, unless it is the last one. The default is 2 seconds.
	Idle time.Duration
	// Small has the children spend more CPU to take less memory.
	Small bool

	pool          pool
	cache         cache
	renders, hits atomic.Int64
}

// Render returns the objects of a source.
//
// While nothing that an earlier render for the slot read has changed, it
// returns the same pointer, or the same error, without reading a file. A render
// that passed a limit or crashed is not tried again for a minute, unless what
// it had read changes. A failure to read the tree is never remembered, nor is
// an error of Remote, Lookup, Outputs, Decrypt or a plugin, which the error wraps.
func (r *Renderer) Render(ctx context.Context, in Input) (*Result, error) {
	in.setDefaults()
	task, err := newTask(&in, in.Source)
	if err != nil {
		return nil, err
	}
	run := func() *record {
		r.renders.Add(1)
		return r.run(ctx, &in, task)
	}
	if in.Slot == "" {
		made := run()
		return made.result, made.err
	}
	found, hit, err := r.cache.get(ctx, in, keyOf(task), run)
	if err != nil {
		return nil, err
	}
	if hit {
		r.hits.Add(1)
	}
	return found.result, found.err
}

// Warm starts a child in the background, unless there is one, so that the first render does not wait for it.
func (r *Renderer) Warm() { r.processes().warm() }

// KeepOnly drops what is kept for a slot beside one of its results.
func (r *Renderer) KeepOnly(slot string, result *Result) { r.cache.keepOnly(slot, result) }

// Forget drops what is kept for the slots whose names start with slotPrefix.
func (r *Renderer) Forget(slotPrefix string) { r.cache.forget(slotPrefix) }

// Stats returns the counts so far.
func (r *Renderer) Stats() Stats {
	return Stats{Renders: r.renders.Load(), Hits: r.hits.Load()}
}

// Close ends the children and waits for them. Renders that need one fail from then on.
func (r *Renderer) Close() { r.processes().close() }

func (r *Renderer) processes() *pool {
	r.pool.configure(r.Command, r.Small, r.Children, r.Idle, r.Turn)
	return &r.pool
}

func (in *Input) setDefaults() {
	in.App.InstanceName = cmp.Or(in.App.InstanceName, in.App.Name)
	in.Limits = Limits{
		FileBytes:   cmp.Or(in.Limits.FileBytes, 32<<20),
		OutputBytes: cmp.Or(in.Limits.OutputBytes, 128<<20),
		Objects:     cmp.Or(in.Limits.Objects, 10_000),
		Time:        cmp.Or(in.Limits.Time, 90*time.Second),
		Memory:      cmp.Or(in.Limits.Memory, 1<<30),
	}
}

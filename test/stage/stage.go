// Package stage sets up the world that the demo shows and the browser tests run in:
// a sandbox, a Git server and a Moor with the apps of examples/, each in a state worth looking at.
package stage

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/moorcd/moor/test/gitserver"
	"github.com/moorcd/moor/test/sandbox"
	"github.com/moorcd/moor/test/sandbox/programs"
)

// ControlNamespace is that of the world's main Moor.
const ControlNamespace = "argocd"

// Options say what a world has beyond the examples.
type Options struct {
	// ForSpecs adds what only the browser tests need: an OpenID Connect provider, which takes Node.js,
	// a Moor under a path prefix, a Moor that holds after a restore, and a port that controls the world.
	ForSpecs bool
	// Progress is told about each step.
	Progress io.Writer
}

// World is what has been started so far. Nothing of it outlives the process.
type World struct {
	// Main is the Moor that has the examples.
	Main *Installation
	// WorkTree is a clone of the examples' repository, in which each commit is pushed at once.
	WorkTree string

	options Options
	binary  string
	// fleetCluster has the agents, and restoredCluster the Moor that holds. Both are API servers alone.
	cluster, fleetCluster, restoredCluster *sandbox.Cluster

	git      *gitserver.Server
	examples *gitserver.Repo

	prefixed   *Installation
	restored   *restored
	provider   string
	controlURL string

	mu            sync.Mutex
	installations []*Installation
	stops         []func()
}

// New returns a world in which nothing runs yet. The caller must Stop it, even if Start or Populate fails.
func New(options Options) *World { return &World{options: options} }

// Start returns once the main Moor takes a sign-in. It has no apps until Populate.
func (w *World) Start(ctx context.Context) error {
	if _, err := programs.Get(ctx, w.options.Progress, programs.Kubernetes(), programs.Etcd(), programs.Kwok()); err != nil {
		return err
	}
	err := programs.Step(w.options.Progress, "Building Moor, and starting Kubernetes on loopback", func() error {
		return together(ctx, w.build,
			w.startCluster(&w.cluster, sandbox.Options{Logs: true}),
			w.startCluster(&w.fleetCluster, sandbox.Options{APIServerOnly: true}),
			w.forSpecs(w.startCluster(&w.restoredCluster, sandbox.Options{APIServerOnly: true})))
	})
	if err != nil {
		return err
	}
	return programs.Step(w.options.Progress, "Starting Moor and a Git server", func() error {
		return together(ctx, w.startGit, w.startMain)
	})
}

// Populate returns once each app and agent is in the state that it is there to show.
func (w *World) Populate(ctx context.Context) error {
	return programs.Step(w.options.Progress, "Deploying the examples", func() error {
		return together(ctx, w.deployExamples, w.startFleet,
			w.forSpecs(w.startProvider), w.forSpecs(w.startPrefixed), w.forSpecs(w.startRestored), w.forSpecs(w.startControl), w.forSpecs(w.startRunner))
	})
}

// Stop ends all programs and removes their data.
func (w *World) Stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, stop := range slices.Backward(w.stops) {
		stop()
	}
	w.stops = nil
}

// Logs returns the end of each Moor's log.
func (w *World) Logs() string {
	var all strings.Builder
	for _, i := range w.Installations() {
		all.WriteString("The end of the log of " + i.title + ":\n" + programs.Tail(i.Moor.Log()) + "\n")
	}
	return all.String()
}

// Installations returns each Moor that has been started, agents included.
func (w *World) Installations() []*Installation {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.installations)
}

type step = func(context.Context) error

// together runs steps side by side, and ends the others when one fails.
func together(ctx context.Context, steps ...step) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, s := range steps {
		group.Go(func() error { return s(ctx) })
	}
	return group.Wait()
}

// inTurn runs steps until one fails.
func inTurn(ctx context.Context, steps ...step) error {
	for _, s := range steps {
		if err := s(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (w *World) forSpecs(s step) step {
	if w.options.ForSpecs {
		return s
	}
	return func(context.Context) error { return nil }
}

func (w *World) onStop(stop func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stops = append(w.stops, stop)
}

func (w *World) file(name string) string { return filepath.Join(w.cluster.Dir, name) }

func (w *World) build(ctx context.Context) (err error) {
	w.binary, err = sandbox.MoorBinary(ctx)
	return err
}

func (w *World) startCluster(into **sandbox.Cluster, options sandbox.Options) step {
	return func(ctx context.Context) (err error) {
		options.Progress = w.options.Progress
		if *into, err = sandbox.Start(ctx, options); err == nil {
			w.onStop((*into).Stop)
		}
		return err
	}
}

func (w *World) startMain(ctx context.Context) (err error) {
	if err := w.cluster.InstallMoor(ctx, w.binary); err != nil {
		return err
	}
	w.Main, err = w.install(ctx, setup{title: "Moor", cluster: w.cluster, namespace: ControlNamespace, settings: data{"exec.enabled": "true"}})
	return err
}

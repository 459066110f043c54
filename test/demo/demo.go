package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/moorcd/moor/test/gitserver"
	"github.com/moorcd/moor/test/sandbox"
	"github.com/moorcd/moor/test/sandbox/programs"
)

const (
	controlNamespace = "argocd"
	// exampleURL is what the example Applications say in place of a real repository.
	exampleURL = "https://git.example.com/examples.git"
	patience   = 2 * time.Minute
)

// controlObjects make Moor poll far more often than it does by default, so that a commit shows at once.
const controlObjects = `
apiVersion: v1
kind: Namespace
metadata: {name: argocd}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
  namespace: argocd
  labels: {app.kubernetes.io/part-of: argocd}
data:
  timeout.reconciliation: 2s
  timeout.reconciliation.jitter: 0s
`

// demo is what has been started so far.
type demo struct {
	out      io.Writer
	binary   string
	cluster  *sandbox.Cluster
	git      *gitserver.Server
	workTree string
	moor     *sandbox.Moor
}

func (d *demo) printf(format string, args ...any) { _, _ = fmt.Fprintf(d.out, format, args...) }

func (d *demo) start(ctx context.Context) error {
	if _, err := programs.Get(ctx, d.out, programs.Kubernetes(), programs.Etcd(), programs.Kwok()); err != nil {
		return err
	}
	for _, step := range []struct {
		title string
		run   func(context.Context) error
	}{
		{"Building Moor", d.build},
		{"Starting Kubernetes on loopback", d.startCluster},
		{"Serving the examples from a Git repository", d.startGit},
		{"Starting Moor", d.startMoor},
		{"Creating the Applications", d.createApps},
	} {
		if err := programs.Step(d.out, step.title, func() error { return step.run(ctx) }); err != nil {
			return err
		}
	}
	return d.awaitApps(ctx)
}

func (d *demo) stop() {
	if d.moor != nil {
		d.moor.Kill()
	}
	if d.git != nil {
		_ = d.git.Close()
	}
	if d.cluster != nil {
		d.cluster.Stop()
	}
}

func (d *demo) build(ctx context.Context) (err error) {
	d.binary, err = sandbox.MoorBinary(ctx)
	return err
}

func (d *demo) startCluster(ctx context.Context) (err error) {
	d.cluster, err = sandbox.Start(ctx, sandbox.Options{Progress: d.out})
	return err
}

// startGit serves the examples and makes a clone in which each commit is pushed at once.
func (d *demo) startGit(ctx context.Context) (err error) {
	if d.git, err = gitserver.Start(filepath.Join(d.cluster.Dir, "git")); err != nil {
		return err
	}
	repo, err := d.git.Repo("examples")
	if err != nil {
		return err
	}
	files, err := readExamples(repo.URL)
	if err != nil {
		return err
	}
	if _, err := repo.Commit(files); err != nil {
		return err
	}
	d.workTree = filepath.Join(d.cluster.Dir, "examples")
	hooks := filepath.Join(d.workTree, ".git", "demo-hooks")
	err = programs.Run(ctx, exec.Command("git", "clone", "--quiet", "--origin=origin", "--config=core.hooksPath="+hooks,
		"--config=user.name=Moor demo", "--config=user.email=demo@example.com", "--config=commit.gpgSign=false", repo.Dir, d.workTree))
	if err != nil {
		return err
	}
	if err := os.Mkdir(hooks, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(hooks, "post-commit"), []byte("#!/bin/sh\nexec git push --quiet --force origin HEAD\n"), 0o755)
}

func readExamples(repoURL string) (gitserver.Files, error) {
	root, err := programs.Root()
	if err != nil {
		return nil, err
	}
	examples := os.DirFS(filepath.Join(root, "examples"))
	files := gitserver.Files{}
	return files, fs.WalkDir(examples, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(examples, path)
		files[path] = string(bytes.ReplaceAll(text, []byte(exampleURL), []byte(repoURL)))
		return err
	})
}

func (d *demo) startMoor(ctx context.Context) (err error) {
	if err := d.cluster.Apply(ctx, []byte(controlObjects)); err != nil {
		return err
	}
	if err := d.cluster.InstallMoor(ctx, d.binary); err != nil {
		return err
	}
	d.moor, err = d.cluster.StartMoor(ctx, d.binary, controlNamespace)
	return err
}

func (d *demo) createApps(ctx context.Context) error {
	_, err := d.cluster.RunKubectl(ctx, nil, "apply", "--filename", filepath.Join(d.workTree, "applications"))
	return err
}

// awaitApps shows each change of an app's state until all are Synced and Healthy, with no sync running.
func (d *demo) awaitApps(ctx context.Context) error {
	const columns = `{range .items[*]}{.metadata.name} {.status.sync.status} {.status.health.status} ` +
		`{.status.operationState.phase}{"\n"}{end}`
	states := map[string]string{}
	return d.until(ctx, "the apps are Synced and Healthy", func() (bool, error) {
		table, err := d.cluster.RunKubectl(ctx, nil, "get", "applications", "--namespace", controlNamespace, "--output=jsonpath="+columns)
		for line := range strings.Lines(table) {
			fields := strings.Fields(line)
			name, state := fields[0], strings.Join(fields[1:], ", ")
			if state != states[name] {
				d.printf("  %-10s %s\n", name, state)
			}
			states[name] = state
		}
		distinct := slices.Compact(slices.Collect(maps.Values(states)))
		return slices.Equal(distinct, []string{"Synced, Healthy, Succeeded"}), err
	})
}

func (d *demo) until(ctx context.Context, what string, done func() (bool, error)) error {
	limit := time.After(patience)
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-d.moor.Done():
			return fmt.Errorf("moor run ended before %s", what)
		case <-limit:
			return fmt.Errorf("after %s it is still not so that %s", patience, what)
		case <-time.After(500 * time.Millisecond):
		}
	}
}

package programs

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/moorcd/moor/test/sandbox/process"
)

// route is one way to get a set.
type route struct {
	folder      string // in the cache
	title       string
	unavailable error
	// fetch puts the programs somewhere in scratch and tells where each one is.
	fetch func(ctx context.Context, scratch string) (file func(name string) string, err error)
}

var errNoConda = errors.New("none of micromamba, mamba and conda is on PATH")

func condaRoute(set Set) route {
	r := route{folder: set.Name + "-v" + set.condaVersion + "-conda", unavailable: errNoConda}
	var conda string
	for _, name := range []string{"micromamba", "mamba", "conda"} {
		if _, err := exec.LookPath(name); err == nil {
			conda, r.unavailable = name, nil
			break
		}
	}
	r.title = fmt.Sprintf("Getting %s v%s from conda-forge with %s", set.Name, set.condaVersion, conda)
	r.fetch = func(ctx context.Context, scratch string) (func(string) string, error) {
		prefix := filepath.Join(scratch, "env")
		args := []string{"create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"}
		for _, name := range set.condaPackages {
			args = append(args, name+"="+set.condaVersion)
		}
		return func(name string) string { return filepath.Join(prefix, "bin", name) }, Run(ctx, exec.Command(conda, args...))
	}
	return r
}

func goRoute(set Set, root, version string) route {
	ldflags := "-s -w"
	if set.stamp != nil {
		ldflags += " " + set.stamp(version)
	}
	return route{
		folder: set.Name + "-" + version + "-go",
		title:  fmt.Sprintf("Building %s %s, which takes %s on two cores and is done only once", set.Name, version, set.cost),
		fetch: func(ctx context.Context, scratch string) (func(string) string, error) {
			out := filepath.Join(scratch, "bin")
			// Debug information and inlining are what a cold build can best do without.
			// The standard library keeps its inlining, so the programs stay quick.
			cmd := exec.Command("go", "build", "-buildvcs=false", "-gcflags=all=-dwarf=false -l", "-gcflags=std=-dwarf=false",
				"-ldflags="+ldflags, "-o", out+string(filepath.Separator), "tool")
			cmd.Dir = filepath.Join(root, "tools", set.Name)
			cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOWORK=off", "GOGC=200", "GOTMPDIR="+scratch)
			return func(name string) string { return filepath.Join(out, cmp.Or(set.renamed[name], name)) }, Run(ctx, cmd)
		},
	}
}

// Run runs a command quietly. If it fails, the error holds the end of its output.
func Run(ctx context.Context, cmd *exec.Cmd) error {
	var output bytes.Buffer
	cmd.Stderr = &output
	if cmd.Stdout == nil {
		cmd.Stdout = &output
	}
	if err := process.Run(ctx, cmd); err != nil {
		return fmt.Errorf("%s: %w\n%s", filepath.Base(cmd.Path), err, Tail(output.String()))
	}
	return nil
}

// Tail returns the last lines of a program's output.
func Tail(output string) string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	return strings.Join(lines[max(0, len(lines)-20):], "\n")
}

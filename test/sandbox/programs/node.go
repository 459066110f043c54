package programs

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
)

const (
	nodeCondaVersion = "26.10.0"
	// nodeIsRecent succeeds on the versions that ESLint supports.
	nodeIsRecent = `const [a, b] = process.versions.node.split(".").map(Number);
		process.exit(a >= 24 || a == 22 && b >= 13 || a == 20 && b >= 19 ? 0 : 1)`
)

// ErrNoNode says that the checks of TypeScript cannot run on this machine.
var ErrNoNode = errors.New("PATH has neither Node.js (20.19, 22.13, 24 or later) with npm, nor micromamba, mamba or conda to get it")

// NodeTools are the npm packages that a folder of tools pins.
type NodeTools struct{ node, modules string }

// Command returns a command that runs tsc or eslint.
func (n NodeTools) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(n.node, append([]string{filepath.Join(n.modules, ".bin", program)}, args...)...)
	// ESLint's configuration finds its plugins by this.
	cmd.Env = append(os.Environ(), "NODE_PATH="+n.modules)
	return cmd
}

// TypeScript returns tsc and ESLint, fetching them and Node.js if need be. Any number of processes may call it at once.
func TypeScript(ctx context.Context, progress io.Writer) (NodeTools, error) {
	return NodePackages(ctx, progress, "typescript", "Getting tsc and ESLint from npm")
}

// Module returns a command that runs the text of an ES module, which can import the packages.
func (n NodeTools) Module(source string, args ...string) *exec.Cmd {
	cmd := exec.Command(n.node, append([]string{"--input-type=module", "--eval", source, "--"}, args...)...)
	cmd.Dir = filepath.Dir(n.modules)
	return cmd
}

// NodePackages returns the npm packages that a folder of tools pins. title is shown while they are fetched.
func NodePackages(ctx context.Context, progress io.Writer, name, title string) (NodeTools, error) {
	s, err := openStore(progress)
	if err != nil {
		return NodeTools{}, err
	}
	bin, err := s.node(ctx)
	if err != nil {
		return NodeTools{}, err
	}
	pins := os.DirFS(filepath.Join(s.root, "tools", name))
	lock, err := os.ReadFile(filepath.Join(s.root, "tools", name, "package-lock.json"))
	if err != nil {
		return NodeTools{}, err
	}
	digest := sha256.Sum256(lock)
	dir, err := s.folder(ctx, fmt.Sprintf("%s-%x", name, digest[:6]), title, func(scratch string) error {
		if err := os.CopyFS(scratch, pins); err != nil {
			return err
		}
		cmd := exec.Command(filepath.Join(bin, "npm"), "ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund")
		cmd.Dir, cmd.Env = scratch, append(os.Environ(), "PATH="+bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
		return Run(ctx, cmd)
	})
	return NodeTools{node: filepath.Join(bin, "node"), modules: filepath.Join(dir, "node_modules")}, err
}

// node returns the folder that holds node and npm.
func (s store) node(ctx context.Context) (string, error) {
	if npm, err := exec.LookPath("npm"); err == nil && s.forced != "conda" {
		if bin := filepath.Dir(npm); Run(ctx, exec.Command(filepath.Join(bin, "node"), "--eval", nodeIsRecent)) == nil {
			return bin, nil
		}
	}
	r := condaRoute(Set{Name: "nodejs", condaPackages: []string{"nodejs"}, condaVersion: nodeCondaVersion})
	if r.unavailable != nil && !s.filled(r.folder) {
		return "", ErrNoNode
	}
	// Node.js needs its libraries, so the whole environment is kept.
	dir, err := s.folder(ctx, r.folder, r.title, func(scratch string) error {
		_, err := r.fetch(ctx, scratch)
		return err
	})
	return filepath.Join(dir, "env", "bin"), err
}

// folder returns a folder of the cache, which fill writes if it is not there yet.
func (s store) folder(ctx context.Context, name, title string, fill func(dir string) error) (string, error) {
	dir := filepath.Join(s.dir, name)
	if s.filled(name) {
		return dir, nil
	}
	unlock, err := s.lock(ctx, Set{Name: name})
	if err != nil {
		return "", err
	}
	defer unlock()
	if s.filled(name) {
		return dir, nil
	}
	if err := cmp.Or(os.RemoveAll(dir), os.MkdirAll(dir, 0o755)); err != nil {
		return "", err
	}
	if err := Step(s.progress, title, func() error { return fill(dir) }); err != nil {
		return "", err
	}
	return dir, os.WriteFile(filepath.Join(dir, filledMark), nil, 0o644)
}

// filledMark is written last. A conda environment names its own folder, and so cannot be made elsewhere and moved.
const filledMark = "complete"

func (s store) filled(name string) bool {
	_, err := os.Stat(filepath.Join(s.dir, name, filledMark))
	return err == nil
}

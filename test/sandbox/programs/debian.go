package programs

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
)

// ErrNoApt says that a set is not on PATH, and cannot be fetched on this machine.
var ErrNoApt = errors.New("it is not on PATH, and there is no apt-get to fetch it")

// debianRoute unpacks a package without installing it, so it needs no root and starts no service.
func debianRoute(set Set) route {
	r := route{folder: set.Name + "-debian", title: "Getting " + set.Name + " with apt-get"}
	if _, err := exec.LookPath("apt-get"); err != nil {
		r.unavailable = ErrNoApt
	}
	r.fetch = func(ctx context.Context, scratch string) (func(string) string, error) {
		lists, root := filepath.Join(scratch, "lists"), filepath.Join(scratch, "root")
		if err := os.MkdirAll(filepath.Join(lists, "partial"), 0o755); err != nil {
			return nil, err
		}
		for _, action := range [][]string{{"update"}, {"download", set.debianPackage}} {
			cmd := exec.Command("apt-get", append([]string{"-o", "Dir::State::Lists=" + lists, "-o", "Dir::Cache=" + scratch}, action...)...)
			cmd.Dir = scratch
			if err := Run(ctx, cmd); err != nil {
				return nil, err
			}
		}
		files, _ := filepath.Glob(filepath.Join(scratch, "*.deb"))
		if len(files) != 1 {
			return nil, errors.New("apt-get has not left one package")
		}
		return func(name string) string { return filepath.Join(root, "usr", "bin", name) }, Run(ctx, exec.Command("dpkg-deb", "--extract", files[0], root))
	}
	return r
}

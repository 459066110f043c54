package plugin

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/source"
	"github.com/moorcd/moor/internal/source/git"
)

const maxLinks = 40

var errStrayLink = errors.New("a symbolic link that is absolute, leaves the repository or has .. after a name")

// packer writes a tree as a tar archive.
//
// What a plugin cannot be given is an error where the plugin is known to read, and left
// out elsewhere, so that one team's stray link does not stop a whole monorepo.
type packer struct {
	tree source.Tree
	// dir is the app's folder, with links resolved.
	dir     string
	reads   []string
	limits  Limits
	archive *tar.Writer
	omitted []error
}

func newPacker(job Job, limits Limits) (*packer, error) {
	dir, err := resolve(job.Tree, path.Clean(job.Dir))
	return &packer{tree: job.Tree, dir: dir, reads: job.Reads, limits: limits}, err
}

// resolve returns the name that has no link in it.
func resolve(tree source.Tree, name string) (string, error) {
	resolved, rest := ".", strings.Split(name, "/")
	for links := 0; len(rest) > 0; {
		next := path.Join(resolved, rest[0])
		rest = rest[1:]
		info, err := tree.Lstat(next)
		if err != nil {
			return "", err
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			resolved = next
			continue
		}
		target, err := tree.ReadLink(next)
		if err != nil {
			return "", err
		}
		if links++; links > maxLinks || !staysInside(next, target) {
			return "", fmt.Errorf("%s is %w", next, errStrayLink)
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return resolved, nil
}

// staysInside reports whether a link is safe whatever its target's names turn out
// to be. That holds if it goes up first, through real folders, and then only down.
func staysInside(name, target string) bool {
	steps := slices.DeleteFunc(strings.Split(target, "/"), func(step string) bool { return step == "" || step == "." })
	for depth := strings.Count(name, "/"); depth > 0 && len(steps) > 0 && steps[0] == ".."; depth-- {
		steps = steps[1:]
	}
	return target != "" && !path.IsAbs(target) && !slices.Contains(steps, "..")
}

func (p *packer) pack(sink io.Writer) error {
	p.archive = tar.NewWriter(sink)
	if err := p.folder("."); err != nil {
		return err
	}
	return p.archive.Close()
}

func (p *packer) folder(name string) error {
	entries, err := p.tree.ReadDir(name)
	switch unavailable := errors.Is(err, git.ErrSubmodule); {
	case unavailable && p.reads == nil && !overlap(name, p.dir):
		// It may have been there for the last run. Output that lacks it would have objects pruned, and be kept after it is back.
		return fmt.Errorf("%w; if the plugin does not read it, list what it does read in the annotation argocd.argoproj.io/manifest-generate-paths", err)
	case unavailable:
		return p.omit(name, err)
	case err != nil:
		return err
	}
	if err := p.archive.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: name}); err != nil {
		return err
	}
	for _, entry := range entries {
		switch child := path.Join(name, entry.Name()); {
		case strings.EqualFold(entry.Name(), ".git"):
		case !fs.ValidPath(entry.Name()) || path.Dir(child) != name || child == name:
			err = p.omit(name+"/"+entry.Name(), fmt.Errorf("%s has an entry with the invalid name %q", name, entry.Name()))
		case entry.IsDir():
			err = p.folder(child)
		case entry.Type()&fs.ModeSymlink != 0:
			err = p.link(child)
		case entry.Type().IsRegular():
			err = p.file(child, entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *packer) link(name string) error {
	target, err := p.tree.ReadLink(name)
	if err != nil {
		return p.omit(name, err)
	}
	if !staysInside(name, target) {
		return p.omit(name, fmt.Errorf("%s is %w", name, errStrayLink))
	}
	return p.archive.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: target})
}

func (p *packer) file(name string, entry fs.DirEntry) error {
	info, err := entry.Info()
	if err != nil {
		return err
	}
	if info.Size() > p.limits.FileBytes {
		return p.omit(name, p.limits.FileError(name))
	}
	data, err := p.tree.ReadFile(name)
	if errors.Is(err, git.ErrLFS) {
		return p.omit(name, err)
	} else if err != nil {
		return err
	}
	if err := p.archive.WriteHeader(&tar.Header{Typeflag: tar.TypeReg, Name: name, Mode: int64(info.Mode().Perm()), Size: int64(len(data))}); err != nil {
		return err
	}
	_, err = p.archive.Write(data)
	return err
}

// omit leaves name out, or returns why if the plugin would miss it.
func (p *packer) omit(name string, why error) error {
	if overlap(name, p.dir) || slices.ContainsFunc(p.reads, func(read string) bool { return overlap(name, read) }) {
		return why
	}
	p.omitted = append(p.omitted, why)
	return nil
}

// overlap reports whether two paths are the same, or one is inside the other.
func overlap(a, b string) bool {
	return a == "." || b == "." || strings.HasPrefix(a+"/", b+"/") || strings.HasPrefix(b, a+"/")
}

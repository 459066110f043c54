package debian

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/moorcd/moor/release/tree"
)

// Package is the content of a .deb file.
type Package struct {
	// Control is the text that describes it.
	Control string
	// SHA256 is that of the .deb file, in hexadecimal.
	SHA256 string
	Files  tree.Tree
}

// Field returns the first line of a field of the control text, or "".
func (p *Package) Field(name string) string {
	for line := range strings.Lines(p.Control) {
		if value, is := strings.CutPrefix(line, name+":"); is {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// Name returns what apt calls the package.
func (p *Package) Name() string { return p.Field("Package") }

// Read returns the packages in a folder, by name. They must all be for the architecture.
func Read(ctx context.Context, dir, arch string) ([]*Package, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return path.Ext(entry.Name()) != ".deb" })
	if len(entries) == 0 {
		return nil, fmt.Errorf("%s holds no .deb file; remove it to have them fetched", dir)
	}
	packages := make([]*Package, len(entries))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, entry := range entries {
		group.Go(func() (err error) {
			packages[i], err = read(ctx, filepath.Join(dir, entry.Name()))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	slices.SortFunc(packages, func(a, b *Package) int { return cmp.Compare(a.Name(), b.Name()) })
	for i, p := range packages {
		if built := p.Field("Architecture"); built != arch && built != "all" {
			return nil, fmt.Errorf("%s: %s is for %s, not %s", dir, p.Name(), built, arch)
		}
		if i > 0 && p.Name() == packages[i-1].Name() {
			return nil, fmt.Errorf("%s holds %s twice", dir, p.Name())
		}
	}
	return packages, nil
}

func read(ctx context.Context, file string) (*Package, error) {
	whole, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	control, err := output(ctx, "dpkg-deb", "--field", "--", file)
	if err != nil {
		return nil, err
	}
	data, err := output(ctx, "dpkg-deb", "--fsys-tarfile", "--", file)
	if err != nil {
		return nil, err
	}
	files, err := unpack(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return &Package{Control: string(control), SHA256: fmt.Sprintf("%x", sha256.Sum256(whole)), Files: files}, nil
}

// unpack drops owners and the setuid and setgid bits.
func unpack(data []byte) (tree.Tree, error) {
	files := tree.Tree{}
	for archive := tar.NewReader(bytes.NewReader(data)); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		} else if err != nil {
			return nil, err
		}
		switch name := merged(header.Name); header.Typeflag {
		case tar.TypeSymlink:
			// Where the link's own folder moves, a relative target would point elsewhere.
			target := header.Linkname
			if !path.IsAbs(target) && name != clean(header.Name) && strings.Contains(target, "/") {
				target = "/" + merged(path.Join(path.Dir(header.Name), target))
			}
			files[name] = tree.Link(target)
		case tar.TypeLink:
			files[name] = files[merged(header.Linkname)]
		case tar.TypeReg:
			content := make([]byte, header.Size)
			if _, err := io.ReadFull(archive, content); err != nil {
				return nil, err
			}
			files[name] = tree.File{Mode: fs.FileMode(header.Mode).Perm(), Content: content}
		}
	}
}

// mergedFolders are links into /usr, though some packages still put files in them.
var mergedFolders = []string{"bin", "lib", "lib64", "sbin"}

func clean(name string) string { return path.Clean("/" + name)[1:] }

// merged returns where a file is once /usr is merged.
func merged(name string) string {
	name = clean(name)
	if top, _, deeper := strings.Cut(name, "/"); deeper && slices.Contains(mergedFolders, top) {
		return "usr/" + name
	}
	return name
}

package main

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/moorcd/moor/internal/signature/image"
	"github.com/moorcd/moor/release/debian"
	"github.com/moorcd/moor/release/tree"
)

const (
	user        = 65532
	programPath = "usr/local/bin/moor"
	dataPath    = "var/lib/moor"
	osRelease   = "usr/lib/os-release"
)

// debianPackages hold the files of the image, or depend on those that do.
var debianPackages = []string{"git", "openssh-client", "ca-certificates", "base-files"}

// system returns all files of the image but Moor's own, and the packages that they come from.
func system(packages []*debian.Package, p *program) (tree.Tree, []*debian.Package, error) {
	selection := debian.Select(packages)
	err := cmp.Or(
		selection.Take("usr/bin/git", "usr/lib/git-core/git-remote-http", "usr/lib/git-core/git-remote-https", "usr/bin/ssh"),
		// Scanners learn the distribution from the first three. Copyright files refer to the last.
		selection.Take("etc/os-release", osRelease, "etc/debian_version", "usr/share/common-licenses/*"),
		selection.Join("etc/ssl/certs/ca-certificates.crt", "usr/share/ca-certificates/mozilla/*.crt"),
		selection.TakeLibraries("moor", p.content),
	)
	if err != nil {
		return nil, nil, err
	}
	files := selection.Tree()
	maps.Copy(files, tree.Tree{
		// Debian has a second copy here, with which git runs its own commands.
		"usr/lib/git-core/git": tree.Link("../../bin/git"),
		// ssh refuses to run as a user with no entry.
		"etc/passwd":        tree.Text(fmt.Appendf(nil, "root:x:0:0::/:/usr/sbin/nologin\nmoor:x:%d:%[1]d::/tmp:/usr/sbin/nologin\n", user)),
		"etc/group":         tree.Text(fmt.Appendf(nil, "root:x:0:\nmoor:x:%d:\n", user)),
		"etc/nsswitch.conf": tree.Text([]byte("passwd: files\ngroup: files\nhosts: files dns\n")),
		"tmp":               {Mode: fs.ModeDir | fs.ModeSticky | 0o777},
		dataPath:            {Mode: fs.ModeDir | 0o770, Owner: user},
	})
	return files, selection.Packages(), nil
}

// assemble returns the image of a program, with a layer for each tree.
func assemble(p *program, layers ...tree.Tree) (v1.Image, error) {
	labels := map[string]string{
		"org.opencontainers.image.title":       "moor",
		"org.opencontainers.image.description": "Keeps Kubernetes clusters equal to what Git says",
		"org.opencontainers.image.revision":    p.setting("vcs.revision"),
		image.VersionLabel:                     p.version,
		image.FIPSLabel:                        p.fips(),
	}
	maps.DeleteFunc(labels, func(_, value string) bool { return value == "" })
	created, err := time.Parse(time.RFC3339, p.setting("vcs.time"))
	if err != nil {
		created = tree.Time
	}
	img := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	img, err = mutate.ConfigFile(img, &v1.ConfigFile{
		OS: p.setting("GOOS"), Architecture: p.setting("GOARCH"), Created: v1.Time{Time: created}, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{
			// By number, or the kubelet cannot tell that it is not root.
			User:       fmt.Sprintf("%d:%[1]d", user),
			Entrypoint: []string{"/" + programPath},
			Cmd:        []string{"run", "--listen=:8080", "--data-dir=/" + dataPath},
			// A volume on /tmp starts empty, so no folder in it can be the home.
			Env:          []string{"PATH=/usr/local/bin:/usr/bin", "HOME=/tmp", "TMPDIR=/tmp"},
			WorkingDir:   "/",
			ExposedPorts: map[string]struct{}{"8080/tcp": {}},
			Labels:       labels,
		},
	})
	if err != nil {
		return nil, err
	}
	for _, files := range layers {
		layer, err := layerOf(files)
		if err != nil {
			return nil, err
		}
		if img, err = mutate.Append(img, mutate.Addendum{Layer: layer, History: v1.History{Created: v1.Time{Time: created}}}); err != nil {
			return nil, err
		}
	}
	return img, nil
}

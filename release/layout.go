package main

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path"
	"path/filepath"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/moorcd/moor/release/tree"
)

func layerOf(files tree.Tree) (v1.Layer, error) {
	packed, err := files.TarGzip()
	if err != nil {
		return nil, err
	}
	return tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(packed)), nil }, tarball.WithMediaType(types.OCILayer))
}

// layoutTar returns an OCI layout that holds an index, as a tar archive.
// It also has the file by which docker load finds the first image.
func layoutTar(index v1.ImageIndex, first v1.Image, repository, tag string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "moor-layout-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	written, err := layout.Write(dir, empty.Index)
	if err != nil {
		return nil, err
	}
	names := map[string]string{"org.opencontainers.image.ref.name": tag, "io.containerd.image.name": repository + ":" + tag}
	if err := written.AppendIndex(index, layout.WithAnnotations(names)); err != nil {
		return nil, err
	}
	forDocker, err := dockerManifest(first, repository+":"+tag)
	if err != nil {
		return nil, err
	}
	files := tree.Tree{"manifest.json": tree.Text(forDocker)}
	err = filepath.WalkDir(dir, func(name string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(name)
		files[filepath.ToSlash(name[len(dir)+1:])] = tree.Text(content)
		return err
	})
	if err != nil {
		return nil, err
	}
	return files.Tar()
}

func dockerManifest(img v1.Image, name string) ([]byte, error) {
	manifest, err := img.Manifest()
	if err != nil {
		return nil, err
	}
	blob := func(of v1.Descriptor) string { return path.Join("blobs", of.Digest.Algorithm, of.Digest.Hex) }
	entry := tarball.Descriptor{Config: blob(manifest.Config), RepoTags: []string{name}}
	for _, layer := range manifest.Layers {
		entry.Layers = append(entry.Layers, blob(layer))
	}
	return json.Marshal(tarball.Manifest{entry})
}

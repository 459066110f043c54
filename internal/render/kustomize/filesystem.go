package kustomize

import (
	"errors"
	"fmt"
	"io/fs"
	"path"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/moorcd/moor/internal/render/tool"
	"github.com/moorcd/moor/internal/render/wire"
)

// fileSystem is a build's layout as Kustomize reads it. A build calls no method
// but CleanedAbs and ReadFile; the others are left to the nil interface.
type fileSystem struct {
	filesys.FileSystem
	build *build
}

// CleanedAbs splits a path, with its links followed, into a folder and the file in it, if it names one.
func (f fileSystem) CleanedAbs(abs string) (filesys.ConfirmedDir, string, error) {
	abs = path.Clean(abs)
	f.build.lastResolved = abs
	if _, isVirtual := f.build.virtual[abs]; isVirtual {
		return filesys.ConfirmedDir(path.Dir(abs)), path.Base(abs), nil
	}
	m, name, err := f.find(abs)
	if err != nil {
		return "", "", err
	}
	entry, err := m.files.Stat(name)
	if err != nil {
		return "", "", f.build.fail(err)
	}
	target := path.Join(m.path, entry.Name)
	if entry.Type == wire.Folder {
		return filesys.ConfirmedDir(target), "", nil
	}
	return filesys.ConfirmedDir(path.Dir(target)), path.Base(target), nil
}

// ReadFile returns a file in the form that suits what Kustomize wants it for.
func (f fileSystem) ReadFile(abs string) ([]byte, error) {
	abs = path.Clean(abs)
	file, isVirtual := f.build.virtual[abs]
	switch {
	case file.absent:
		return nil, fs.ErrNotExist
	case file.rendered:
		return file.data, nil
	case !isVirtual:
		m, name, err := f.find(abs)
		if err != nil {
			return nil, err
		}
		file.label = m.files.Describe(name)
		if file.data, err = m.files.ReadFile(name); err != nil {
			// Kustomize tries each resource as a file first.
			if isFolder, _ := m.files.Has(name, wire.Folder); isFolder {
				return nil, fmt.Errorf("'%s' must resolve to a file", abs)
			}
			return nil, f.build.fail(err)
		}
	}
	use := currentUse()
	data, err := f.build.prepare(file.label, file.data, use)
	if err == nil && use == kustomization {
		if f.build.options.LoadRestrictions == types.LoadRestrictionsRootOnly {
			// Kustomize has followed links, so only the path that it began with is in the kustomization's folder.
			abs = f.build.lastResolved
		}
		m, name := f.build.find(path.Dir(abs))
		data, err = f.build.admit(folder{m, name}, file.label, data)
		if err != nil && f.build.refusal == nil {
			f.build.refusal = err // Even if it is about a file that is absent.
		}
	}
	return data, f.build.fail(err)
}

func (f fileSystem) find(abs string) (*mount, string, error) {
	m, name := f.build.find(abs)
	if m == nil {
		return nil, "", f.build.fail(fmt.Errorf("%s: the build refers to %s, which is outside the repository", f.build.root, f.build.describe(abs)))
	}
	return m, name, nil
}

// prepare decrypts and recodes a file as its use demands. What goes into a ConfigMap is never decrypted.
func (b *build) prepare(file string, data []byte, use use) ([]byte, error) {
	var err error
	switch use {
	case resource:
		data, err = b.job.PlainObjects(file, data)
	case parsed, secretEnvironment, secretEmbedded:
		data, err = b.job.Plain(file, data)
	}
	if err != nil || use == embedded || use == secretEmbedded {
		return data, err
	}
	if data, err = tool.Text(file, data); err != nil {
		return nil, err
	}
	b.reads = append(b.reads, read{file, data, use})
	if use == resource {
		b.origins.addResources(file, data)
	}
	return data, nil
}

func (b *build) fail(err error) error {
	if err != nil && b.refusal == nil && !errors.Is(err, fs.ErrNotExist) {
		b.refusal = err
	}
	return err
}

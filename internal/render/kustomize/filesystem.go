package kustomize

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"runtime"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/moorcd/moor/internal/render/tool"
	"github.com/moorcd/moor/internal/render/wire"
)

// mount is where Kustomize sees the repository. It is not the root, where a
// path with too many ".." would come to rest instead of being refused.
const mount = "/.moor/repository"

// fileSystem is the repository as a build reads it. A build calls no method
// but CleanedAbs and ReadFile; the others are left to the nil interface.
type fileSystem struct {
	filesys.FileSystem
	build *build
}

// CleanedAbs splits a path, with its links followed, into a folder and the file in it, if it names one.
func (f fileSystem) CleanedAbs(abs string) (filesys.ConfirmedDir, string, error) {
	name, err := f.name(abs)
	if err != nil {
		return "", "", err
	}
	entry, err := f.build.job.Files().Stat(name)
	if err != nil {
		return "", "", f.fail(err)
	}
	target := path.Join(mount, entry.Name)
	if entry.Type == wire.Folder {
		return filesys.ConfirmedDir(target), "", nil
	}
	return filesys.ConfirmedDir(path.Dir(target)), path.Base(target), nil
}

// ReadFile returns a file in the form that suits what Kustomize wants it for.
func (f fileSystem) ReadFile(abs string) ([]byte, error) {
	name, err := f.name(abs)
	if err != nil {
		return nil, err
	}
	data, err := f.build.job.Files().ReadFile(name)
	if err != nil {
		// Kustomize tries each resource as a file first.
		if isFolder, _ := f.build.job.Files().Has(name, wire.Folder); isFolder {
			return nil, fmt.Errorf("'%s' must resolve to a file", abs)
		}
		return nil, f.fail(err)
	}
	use := currentUse()
	if use == embedded {
		return data, nil
	}
	if data, err = tool.Text(name, data); err != nil {
		return nil, f.fail(err)
	}
	f.build.reads = append(f.build.reads, read{name, data, use})
	switch use {
	case kustomization:
		data, err = f.build.admit(name, data)
	case resource:
		f.build.origins.addResources(name, data)
		err = checkPlugins(name, data)
	}
	return data, f.fail(err)
}

func (f fileSystem) name(abs string) (string, error) {
	name, inside := strings.CutPrefix(path.Clean(abs)+"/", mount+"/")
	if !inside {
		outside := strings.Replace(abs, path.Dir(mount), "..", 1)
		return "", f.fail(fmt.Errorf("%s: the build refers to %s, which is outside the repository", f.build.root, outside))
	}
	return path.Clean("./" + name), nil
}

func (f fileSystem) fail(err error) error {
	if err != nil && f.build.refusal == nil && !errors.Is(err, fs.ErrNotExist) {
		f.build.refusal = err
	}
	return err
}

// use is what Kustomize reads a file for.
type use int

const (
	// parsed is a patch or other YAML.
	parsed use = iota
	// resource is a file of objects, or of plugins' configurations.
	resource
	kustomization
	// environment is a generator's file of NAME=value lines.
	environment
	// embedded is a generator's file, whose exact bytes become a value.
	embedded
)

type read struct {
	file string
	text []byte
	use  use
}

// currentUse tells from the call stack why a file is being read. Kustomize
// offers no other sign, and names are none: one file may be both a resource and
// a ConfigMap's content, and a link can give a kustomization any name. Tests
// cover each case, so a library that renames these functions fails them.
func currentUse() use {
	callers := make([]uintptr, 6)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		switch strings.TrimPrefix(frame.Function, "sigs.k8s.io/kustomize/api/") {
		case "internal/target.LoadKustFile":
			return kustomization
		case "internal/target.(*KustTarget).accumulateFile":
			return resource
		case "kv.(*loader).keyValuesFromEnvFiles":
			return environment
		case "kv.(*loader).keyValuesFromFileSources":
			return embedded
		}
	}
	return parsed
}

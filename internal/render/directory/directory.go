// Package directory renders a folder of YAML, JSON and Jsonnet files.
package directory

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/gobwas/glob"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render/jsonnet"
	"github.com/moorcd/moor/internal/render/tool"
	"github.com/moorcd/moor/internal/render/wire"
)

// skipMarker, anywhere in a file, keeps it from being rendered.
const skipMarker = "+argocd:skip-file-rendering"

// Render emits the objects of the job's folder, file by file in order of name.
func Render(job *tool.Job) error {
	w := walker{job: job}
	if job.Spec.Directory != nil {
		w.options = *job.Spec.Directory
	}
	var err error
	if w.include, err = compile("directory.include", w.options.Include); err != nil {
		return err
	}
	if w.exclude, err = compile("directory.exclude", w.options.Exclude); err != nil {
		return err
	}
	return w.walk(".")
}

// compile returns nil for no pattern. A bad pattern is an error: were it to match nothing, all would be pruned.
func compile(field, pattern string) (*glob.Pattern, error) {
	if pattern == "" {
		return nil, nil
	}
	compiled, err := glob.Compile(pattern)
	if err != nil || strings.Count(pattern, "{") > strings.Count(pattern, "}") {
		return nil, fmt.Errorf("%s: %q is not a valid pattern", field, pattern)
	}
	return compiled, nil
}

type walker struct {
	job              *tool.Job
	options          argo.ApplicationSourceDirectory
	include, exclude *glob.Pattern
}

// walk renders a folder, given relative to the source's. Links to folders are not followed.
func (w walker) walk(dir string) error {
	entries, err := w.job.Files().ReadDir(path.Join(w.job.Dir, dir))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name)
		switch {
		case entry.Type == wire.Folder && w.options.Recurse:
			err = w.walk(name)
		case entry.Type == wire.File && w.wants(name):
			err = w.render(path.Join(w.job.Dir, name))
		case entry.Type == wire.Link && w.wants(name):
			err = w.follow(path.Join(w.job.Dir, name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w walker) wants(name string) bool {
	switch path.Ext(name) {
	case ".yaml", ".yml", ".json", ".jsonnet":
		return (w.exclude == nil || !w.exclude.Match(name)) && (w.include == nil || w.include.Match(name))
	}
	return false
}

// follow renders the file that a link leads to. A link to nothing is an error: skipping it would have its objects pruned.
func (w walker) follow(link string) error {
	target, err := w.job.Files().Stat(link)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: the symbolic link leads to nothing; mend it, remove it or list it in directory.exclude", link)
	} else if target.Type != wire.File {
		return err
	}
	return w.render(link)
}

func (w walker) render(file string) error {
	data, err := w.job.Files().ReadFile(file)
	if err != nil || isSkipped(data) {
		return err
	}
	var objects []*manifest.Object
	switch {
	case path.Ext(file) == ".jsonnet":
		objects, err = jsonnet.Evaluate(w.job, w.options.Jsonnet, file)
	case tool.MayHideObjects(data):
		if data, err = w.job.PlainObjects(file, data); err != nil || isSkipped(data) {
			return err
		}
		fallthrough
	default:
		objects, err = manifest.DecodeIfManifest(file, data)
	}
	if err != nil {
		return err
	}
	return w.job.Emit(objects...)
}

func isSkipped(data []byte) bool {
	if text, err := manifest.Text(data); err == nil {
		data = text
	}
	return bytes.Contains(data, []byte(skipMarker))
}

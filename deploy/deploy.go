// Package deploy holds the manifests that are built into the binary.
package deploy

import (
	"embed"
	"io/fs"
	"path"
	"strings"
	"sync"
	"testing/fstest"
)

//go:generate sh ../tools/controller-gen/generate.sh

// CRDs holds crds/*.yaml: one CustomResourceDefinition in each file, generated from the types in api/.
//
//go:embed crds/*.yaml
var CRDs embed.FS

// Chart is the Helm chart, with Chart.yaml at its root. It has the files that Helm finds in the folder chart.
var Chart fs.FS = lazy(sync.OnceValues(joinChart))

// ControlRules is the chart's list of what Moor does in its control namespace.
//
//go:embed chart/control-rules.yaml
var ControlRules []byte

//go:embed chart/*.yaml chart/*.json all:chart/templates
var chart embed.FS

// lazy is put together on first use, since few commands need it.
type lazy func() (fs.FS, error)

func (l lazy) Open(name string) (fs.File, error) {
	files, err := l()
	if err != nil {
		return nil, err
	}
	return files.Open(name)
}

// joinChart puts the CRDs where the chart has a link to them, which cannot be embedded.
func joinChart() (fs.FS, error) {
	joined := fstest.MapFS{}
	for folder, files := range map[string]embed.FS{".": chart, "definitions": CRDs} {
		err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			_, below, _ := strings.Cut(name, "/")
			data, err := files.ReadFile(name)
			joined[path.Join(folder, below)] = &fstest.MapFile{Data: data, Mode: 0o444}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return joined, nil
}

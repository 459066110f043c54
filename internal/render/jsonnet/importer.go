package jsonnet

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	gojsonnet "github.com/google/go-jsonnet"
	"github.com/google/go-jsonnet/ast"
	"github.com/google/go-jsonnet/toolutils"

	"github.com/moorcd/moor/internal/render/tool"
)

// rooted starts the name of the file to evaluate, which alone is given from the
// repository's root. No import can start so.
const rooted = "\x00"

// importer reads imports from the repository: next to the importing file, else
// from the libs, last one first, else from the source's folder.
type importer struct {
	files  tool.Files
	search []string
	// embedded has the operands of importstr and importbin, which get a file's
	// exact bytes, while import gets it as text however it was saved.
	embedded map[use]bool
	// loaded is needed because the library wants the very same Contents each time.
	loaded map[string]gojsonnet.Contents
}

// use is a path as a file writes it. The code of variables has no file.
type use struct{ file, path string }

func newImporter(job *tool.Job, libs []string) *importer {
	search := []string{job.Dir}
	for _, lib := range libs {
		search = append(search, tool.Join(".", lib))
	}
	slices.Reverse(search)
	return &importer{files: job.Files(), search: search, embedded: map[use]bool{}, loaded: map[string]gojsonnet.Contents{}}
}

// Import implements the library's Importer.
func (i *importer) Import(from, imported string) (gojsonnet.Contents, string, error) {
	if file, isMain := strings.CutPrefix(imported, rooted); isMain {
		return i.load(file, false)
	}
	if path.IsAbs(imported) {
		return gojsonnet.Contents{}, "", fmt.Errorf("import %q is outside the repository", imported)
	}
	search := i.search
	if _, isFile := i.loaded[from]; isFile {
		search = append([]string{path.Dir(from)}, search...)
	} else {
		from = ""
	}
	var outside error
	for _, dir := range search {
		name := path.Join(dir, imported)
		if strings.HasPrefix(name, "../") {
			outside = fmt.Errorf("import %q is not found, or is outside the repository", imported)
			continue
		}
		contents, foundAt, err := i.load(name, i.embedded[use{from, imported}])
		if !errors.Is(err, fs.ErrNotExist) {
			return contents, foundAt, err
		}
	}
	if outside != nil {
		return gojsonnet.Contents{}, "", outside
	}
	return gojsonnet.Contents{}, "", fmt.Errorf("import %q is not found next to the file, in directory.jsonnet.libs or in the source's folder", imported)
}

func (i *importer) load(file string, exact bool) (gojsonnet.Contents, string, error) {
	foundAt := file
	if exact {
		foundAt = path.Dir(file) + "/./" + path.Base(file)
	}
	if contents, found := i.loaded[foundAt]; found {
		return contents, foundAt, nil
	}
	read := i.files.ReadText
	if exact {
		read = i.files.ReadFile
	}
	data, err := read(file)
	if err != nil {
		return gojsonnet.Contents{}, "", err
	}
	i.loaded[foundAt] = gojsonnet.MakeContentsRaw(data)
	i.noteEmbedded(foundAt, string(data))
	return i.loaded[foundAt], foundAt, nil
}

// noteEmbedded finds the files that code embeds. The library does not say why it wants a file.
func (i *importer) noteEmbedded(file, code string) {
	if !strings.Contains(code, "importstr") && !strings.Contains(code, "importbin") {
		return
	}
	root, err := gojsonnet.SnippetToAST(file, code)
	if err != nil {
		return // The evaluation reports it.
	}
	for nodes := []ast.Node{root}; len(nodes) > 0; nodes = append(nodes[1:], toolutils.Children(nodes[0])...) {
		switch node := nodes[0].(type) {
		case *ast.ImportStr:
			i.embedded[use{file, node.File.Value}] = true
		case *ast.ImportBin:
			i.embedded[use{file, node.File.Value}] = true
		}
	}
}

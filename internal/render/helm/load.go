package helm

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/ignore"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render/tool"
	"github.com/moorcd/moor/internal/render/wire"
)

const utf8Mark = "\xef\xbb\xbf"

// maxUnpacked bounds a packed subchart once it is unpacked.
const maxUnpacked = 512 << 20

// location is a file or a folder in the source's repository, in that of a ref, or in a remote one.
type location struct {
	files tool.Files
	name  string
}

func (l location) join(names ...string) location {
	return location{l.files, path.Join(l.name, path.Join(names...))}
}

func (l location) String() string { return l.files.Describe(l.name) }

// loadFolder loads the chart in a folder, without the files in its .helmignore.
func (r *release) loadFolder(dir location) (*chart.Chart, error) {
	rules, ignoreFile := ignore.Empty(), dir.join(ignore.HelmIgnore)
	if text, err := dir.files.ReadText(ignoreFile.name); err == nil {
		if rules, err = ignore.Parse(bytes.NewReader(text)); err != nil {
			return nil, fmt.Errorf("%s: %w", ignoreFile, err)
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	rules.AddDefaults()
	return r.load(dir, rules)
}

func (r *release) load(dir location, rules *ignore.Rules) (*chart.Chart, error) {
	if found, err := dir.files.Has(dir.join(chartutil.ChartfileName).name, wire.File); err != nil {
		return nil, err
	} else if !found {
		return nil, fmt.Errorf("%s has no Chart.yaml, so it is not a Helm chart", dir)
	}
	w := chartWalker{files: dir.files, root: dir.name, rules: rules}
	if err := w.walk(".", nil); err != nil {
		return nil, err
	}
	r.stray = cmp.Or(r.stray, w.stray)
	return r.assemble(dir, w.found)
}

// chartWalker reads the files of a chart that .helmignore lets through, following links.
type chartWalker struct {
	files tool.Files
	root  string
	rules *ignore.Rules
	found []*archive.BufferedFile
	// stray is the error of a link that cannot be followed and that only .Files could show.
	stray error
}

// walk reads a folder of the chart. Followed has the folders that links on the way led to.
func (w *chartWalker) walk(dir string, followed []string) error {
	entries, err := w.files.ReadDir(path.Join(w.root, dir))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := w.visit(path.Join(dir, entry.Name), entry.Type, followed); err != nil {
			return err
		}
	}
	return nil
}

func (w *chartWalker) visit(name string, kind wire.Type, followed []string) error {
	file := path.Join(w.root, name)
	if w.rules.Ignore(name, fileInfo{isDir: kind == wire.Folder}) {
		return nil
	}
	switch kind {
	case wire.Folder:
		return w.walk(name, followed)
	case wire.Link:
		return w.follow(name, followed)
	}
	data, err := w.files.ReadFile(file)
	w.found = append(w.found, &archive.BufferedFile{Name: name, Data: bytes.TrimPrefix(data, []byte(utf8Mark))})
	return err
}

func (w *chartWalker) follow(name string, followed []string) error {
	file := path.Join(w.root, name)
	target, err := w.files.Stat(file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = fmt.Errorf("%s: the symbolic link leads to nothing; remove it or list it in .helmignore", w.files.Describe(file))
	case err == nil && slices.Contains(followed, target.Name):
		err = fmt.Errorf("%s: symbolic links lead round in a circle", w.files.Describe(file))
	case err == nil:
		return w.visit(name, target.Type, append(slices.Clip(followed), target.Name))
	}
	switch {
	case w.rules.Ignore(name, fileInfo{isDir: true}):
	case isChartPart(name):
		return err
	case w.stray == nil:
		w.stray = err
	}
	return nil
}

// isChartPart reports whether Helm itself may use what is at name, and not only offer it through .Files.
func isChartPart(name string) bool {
	steps := strings.Split(name, "/")
	for len(steps) > 2 && steps[0] == "charts" {
		steps = steps[2:]
	}
	return slices.Contains(append(parsedFiles(), chartutil.SchemafileName, "templates", "crds", "charts"), steps[0])
}

// fileInfo is as much as the ignore rules ask of a file.
type fileInfo struct {
	fs.FileInfo
	isDir bool
}

func (i fileInfo) IsDir() bool { return i.isDir }

// assemble makes a chart of the files found at dir. Helm could find the
// subcharts itself, but would lose where they came from, and shuffle them.
func (r *release) assemble(dir location, files []*archive.BufferedFile) (*chart.Chart, error) {
	var own []*archive.BufferedFile
	subcharts := map[string][]*archive.BufferedFile{}
	for _, f := range files {
		below, isSub := strings.CutPrefix(f.Name, "charts/")
		if isSub && path.Ext(f.Name) != ".prov" {
			name, rest, _ := strings.Cut(below, "/")
			subcharts[name] = append(subcharts[name], &archive.BufferedFile{Name: rest, Data: f.Data})
			continue
		}
		if err := normalise(dir.join(f.Name).String(), f); err != nil {
			return nil, err
		}
		own = append(own, f)
	}
	c, err := loader.LoadFiles(own)
	if err != nil {
		return nil, loadError(dir, own, err)
	}
	for _, f := range slices.Concat(c.Templates, c.Files) {
		r.origins[f] = dir.join(f.Name).String()
	}
	if len(c.Schema) > 0 {
		r.schemas[&c.Schema[0]] = dir.join(chartutil.SchemafileName).String()
	}
	for _, name := range slices.Sorted(maps.Keys(subcharts)) {
		if err := r.addSubchart(c, dir.join("charts", name), subcharts[name]); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// addSubchart adds one entry of charts/. A file there has an empty name.
func (r *release) addSubchart(parent *chart.Chart, dir location, files []*archive.BufferedFile) error {
	if strings.IndexAny(path.Base(dir.name), "_.") == 0 {
		return nil
	}
	if files[0].Name == "" {
		if path.Ext(dir.name) != ".tgz" {
			return fmt.Errorf("%s: charts/ may hold only chart folders and .tgz archives", dir)
		}
		archive.MaxDecompressedChartSize = maxUnpacked
		var err error
		if files, err = archive.LoadArchiveFiles(bytes.NewReader(files[0].Data)); err != nil {
			return fmt.Errorf("%s: unpack the chart: %w", dir, err)
		}
	}
	sub, err := r.assemble(dir, files)
	if err == nil {
		parent.AddDependency(sub)
	}
	return err
}

// normalise turns a file that Helm parses into plain UTF-8. Any other keeps its
// bytes for .Files. A template keeps its line ends, which reach checksums and
// encoded values.
func normalise(file string, f *archive.BufferedFile) (err error) {
	isWide := bytes.IndexByte(f.Data, 0) >= 0
	switch {
	case slices.Contains(parsedFiles(), f.Name), f.Name == chartutil.SchemafileName:
		f.Data, err = tool.Text(file, f.Data)
	case strings.HasPrefix(f.Name, "templates/") && isWide:
		if text, err := manifest.Text(f.Data); err == nil {
			f.Data = text
		}
	}
	return err
}

func parsedFiles() []string {
	return []string{chartutil.ChartfileName, chartutil.ValuesfileName, "Chart.lock", "requirements.yaml", "requirements.lock"}
}

// loadError finds the file and line that Helm's loader complains of.
func loadError(dir location, files []*archive.BufferedFile, err error) error {
	for _, f := range files {
		if !slices.Contains(parsedFiles(), f.Name) || !strings.HasPrefix(err.Error(), "cannot load "+f.Name) {
			continue
		}
		file := dir.join(f.Name).String()
		if _, syntax := manifest.Documents(file, f.Data); syntax != nil || f.Name == chartutil.ValuesfileName {
			return valuesError(file, f.Data)
		}
		return fmt.Errorf("%s: %w", file, tool.FieldError(err))
	}
	return fmt.Errorf("%s: %w", dir.join(chartutil.ChartfileName), err)
}

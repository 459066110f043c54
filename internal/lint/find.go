package lint

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
)

var (
	kustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}
	// resourceLists are the fields of a kustomization that name what it builds on.
	resourceLists = []string{"resources", "bases", "components"}
)

// tool says how a source is rendered.
type tool int

// They are in the order of rendering, so that an Application is known before the chart that it sets values for.
const (
	kustomize tool = iota
	typescript
	helm
	jsonnet
)

// source is a folder that renders as a whole, or a Jsonnet file.
type source struct {
	tool tool
	dir  string
	// main is the file that makes it a source.
	main string
	// files are those in which its objects may be written, nearest first.
	files []string
	// isPart says that it cannot be rendered alone: a component or a library chart.
	isPart bool
}

// inventory is what the paths hold.
type inventory struct {
	sources []*source
	// loose are the YAML and JSON files that no source reads.
	loose []string
}

func isData(file string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(file))
}

// ancestors returns the folders that hold a name, nearest first.
func ancestors(name string) (dirs []string) {
	for name != "." {
		name = path.Dir(name)
		dirs = append(dirs, name)
	}
	return dirs
}

// isExcluded reports whether a pattern matches a name or one of its folders. One with no slash matches at any depth.
func isExcluded(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		if pattern = strings.TrimSuffix(pattern, "/"); !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		pattern = strings.TrimPrefix(path.Clean(pattern), "/")
		return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern+"/**", name)
	})
}

// list returns the files at or below a path, less those that Git ignores. Links to folders are not followed.
func (t *tree) list(top string, exclude []string) (files []string, err error) {
	var ignored []gitignore.Pattern
	readIgnores := func(dir string) {
		var domain []string
		if dir != "." {
			domain = strings.Split(dir, "/")
		}
		for _, line := range t.file(path.Join(dir, ".gitignore")).lines {
			if strings.TrimSpace(line) != "" && line[0] != '#' {
				ignored = append(ignored, gitignore.ParsePattern(line, domain))
			}
		}
	}
	for _, dir := range slices.Backward(ancestors(top)) {
		readIgnores(dir)
	}
	isIgnored := func(name string, isDir bool) bool {
		return gitignore.NewMatcher(ignored).Match(strings.Split(name, "/"), isDir)
	}
	if top != "." && isIgnored(top, true) {
		ignored = nil // It was asked for.
	}
	err = fs.WalkDir(t.fs, top, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		skip := isExcluded(exclude, name) || name != top && (entry.Name() == ".git" || entry.Name() == "node_modules" || isIgnored(name, entry.IsDir()))
		switch {
		case skip && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir():
			readIgnores(name)
		case !skip:
			files = append(files, name)
		}
		return nil
	})
	if failed, is := errors.AsType[*fs.PathError](err); is {
		err = fmt.Errorf("read %s: %w", failed.Path, failed.Err)
	}
	return files, err
}

// kustomizationIn returns the kustomization file of a folder, or "".
func (t *tree) kustomizationIn(dir string) string {
	for _, name := range kustomizationNames {
		file := path.Join(dir, name)
		// Flux has a kind of the same name.
		if t.isFile(file) && !strings.HasPrefix(textAt(t.file(file).first(), "apiVersion"), "kustomize.toolkit.") {
			return file
		}
	}
	return ""
}

// kustomization follows what a kustomization names, through its local bases.
func (t *tree) kustomization(main string) *source {
	s := &source{tool: kustomize, dir: path.Dir(main), main: main, files: []string{main}, isPart: textAt(t.file(main).first(), "kind") == "Component"}
	seen := map[string]bool{main: true}
	add := func(files ...string) {
		for _, file := range files {
			if file != "" && !seen[file] {
				seen[file], s.files = true, append(s.files, file)
			}
		}
	}
	for i := 0; i < len(s.files); i++ {
		if !slices.Contains(kustomizationNames, path.Base(s.files[i])) {
			continue
		}
		dir, k := path.Dir(s.files[i]), t.file(s.files[i]).first()
		walk(nil, k, func(at fieldPath, value any) {
			entry := scalar(value)
			if _, file, isNamed := strings.Cut(entry, "="); isNamed && at.back(1) == "files" {
				entry = file
			}
			switch name := path.Join(dir, entry); {
			case entry == "" || at.has("literals"):
			case t.isFile(name):
				add(name)
			case len(at) == 2 && (at.has(resourceLists...) || at.has("generators", "transformers", "validators")):
				add(t.kustomizationIn(name))
			case len(at) == 3 && at.has("helmCharts") && at.back(0) == "name":
				home := cmp.Or(textAt(k, "helmGlobals", "chartHome"), "charts")
				if chart := path.Join(dir, home, entry); t.isFile(path.Join(chart, "Chart.yaml")) {
					add(path.Join(chart, "Chart.yaml"), path.Join(chart, "values.yaml"))
				}
			}
		})
	}
	return s
}

// chartOf returns the folder of the outermost chart that a file is a part of, or "".
func (t *tree) chartOf(file string) string {
	for _, dir := range slices.Backward(ancestors(file)) {
		first, _, isDeeper := strings.Cut(strings.TrimPrefix(file, dir+"/"), "/")
		isPart := isDeeper && slices.Contains([]string{"templates", "charts", "crds"}, first) ||
			!isDeeper && (isValues(first) || slices.Contains([]string{"Chart.yaml", "Chart.lock", "requirements.yaml"}, first))
		if isPart && t.isFile(path.Join(dir, "Chart.yaml")) {
			return dir
		}
	}
	return ""
}

func isValues(file string) bool {
	return isData(file) && strings.Contains(path.Base(file), "values") && !strings.HasSuffix(file, ".schema.json")
}

// find sorts the files below the paths into sources. A file of a chart or a kustomization stands for all of it.
func (t *tree) find(paths, exclude []string) (inventory, error) {
	var files []string
	for _, top := range paths {
		found, err := t.list(top, exclude)
		if err != nil {
			return inventory{}, err
		}
		files = append(files, found...)
	}
	slices.Sort(files)
	files = slices.Compact(files)

	var inv inventory
	claimed := map[string]bool{}
	add := func(s *source) {
		inv.sources = append(inv.sources, s)
		for _, file := range s.files {
			claimed[file] = true
		}
	}
	for _, s := range t.topKustomizations(files) {
		if !claimed[s.main] {
			add(s)
		}
	}
	outer := map[string]*source{}
	for _, file := range files {
		for _, dir := range ancestors(file) {
			if claimed[file] {
				break
			}
			if _, known := outer[dir]; !known {
				if outer[dir] = nil; t.kustomizationIn(dir) != "" {
					outer[dir] = t.kustomization(t.kustomizationIn(dir))
				}
			}
			if s := outer[dir]; s != nil && slices.Contains(s.files, file) {
				add(s)
			}
		}
	}
	started := map[string]bool{}
	for _, file := range files {
		s := &source{dir: path.Dir(file), main: file}
		switch chart := t.chartOf(file); {
		case claimed[file]:
			continue
		case chart != "":
			s.tool, s.dir, s.main = helm, chart, path.Join(chart, "Chart.yaml")
			s.isPart = textAt(t.file(s.main).first(), "type") == "library"
		case path.Base(file) == programFile:
			s.tool = typescript
		case path.Ext(file) == ".jsonnet" && !slices.Contains(strings.Split(file, "/"), "vendor"):
			s.tool = jsonnet
		case isData(file) || slices.Contains(paths, file):
			inv.loose = append(inv.loose, file)
			continue
		default:
			continue
		}
		if claimed[s.main] || started[s.main] {
			continue
		}
		started[s.main] = true
		var err error
		if s.files, err = t.list(s.dir, nil); err != nil {
			return inventory{}, err
		}
		if s.tool == typescript {
			s.files = append(t.imports(s.main), slices.DeleteFunc(s.files, func(name string) bool { return !isData(name) })...)
		}
		inv.sources = append(inv.sources, s)
	}
	return inv, nil
}

// topKustomizations returns those among the files, the ones that no other builds on first.
// A base is checked through its overlays, which may set its images and protect its objects.
func (t *tree) topKustomizations(files []string) []*source {
	var all []*source
	used := map[string]int{}
	for _, file := range files {
		if slices.Contains(kustomizationNames, path.Base(file)) && t.kustomizationIn(path.Dir(file)) == file {
			s := t.kustomization(file)
			all = append(all, s)
			for _, part := range s.files[1:] {
				used[part]++
			}
		}
	}
	rank := func(s *source) int {
		if s.isPart {
			return len(all) + used[s.main]
		}
		return used[s.main]
	}
	slices.SortStableFunc(all, func(a, b *source) int { return rank(a) - rank(b) })
	return all
}

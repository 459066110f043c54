package debian

import (
	"bytes"
	"debug/elf"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/moorcd/moor/release/tree"
)

// mostLinks is how many symbolic links Linux follows in a path.
const mostLinks = 40

// Selection is the part of some packages that goes into an image.
type Selection struct {
	packages []*Package
	owners   map[string]*Package
	// libraries holds the path of each file that the dynamic loader finds with no cache, by its name.
	libraries map[string]string

	taken tree.Tree
	used  map[*Package]bool
}

// Select starts with nothing taken.
func Select(packages []*Package) *Selection {
	s := &Selection{packages: packages, owners: map[string]*Package{}, libraries: map[string]string{}, taken: tree.Tree{}, used: map[*Package]bool{}}
	for _, p := range packages {
		for name := range p.Files {
			s.owners[name] = p
			if found, _ := path.Match("usr/lib/*-linux-gnu/*", name); found {
				s.libraries[path.Base(name)] = name
			}
		}
	}
	return s
}

// Take adds the files that match each pattern, what they link to, and the libraries that they need.
func (s *Selection) Take(patterns ...string) error {
	for _, pattern := range patterns {
		names, err := s.match(pattern)
		if err != nil {
			return err
		}
		for _, name := range names {
			if err := s.take(name, 0); err != nil {
				return err
			}
		}
	}
	return nil
}

// Join adds one file that is made of all the text files that match a pattern.
func (s *Selection) Join(name, pattern string) error {
	parts, err := s.match(pattern)
	if err != nil {
		return err
	}
	var whole []byte
	for _, part := range parts {
		owner := s.owners[part]
		whole = fmt.Appendf(whole, "%s\n", bytes.TrimSpace(owner.Files[part].Content))
		if err := s.use(owner); err != nil {
			return err
		}
	}
	s.taken[name] = tree.Text(whole)
	return nil
}

func (s *Selection) match(pattern string) ([]string, error) {
	var names []string
	for name := range s.owners {
		if matches, _ := path.Match(pattern, name); matches {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("no package has /%s", pattern)
	}
	slices.Sort(names)
	return names, nil
}

// take adds a file, which may lie behind a link to a folder.
func (s *Selection) take(name string, links int) error {
	if links > mostLinks {
		return fmt.Errorf("/%s is a loop of links", name)
	}
	found := name
	for ; s.owners[found] == nil; found = path.Dir(found) {
		if found == "." {
			return fmt.Errorf("no package has /%s", name)
		}
	}
	owner := s.owners[found]
	file := owner.Files[found]
	_, known := s.taken[found]
	s.taken[found] = file
	if err := s.use(owner); err != nil {
		return err
	}
	switch target := string(file.Content); {
	case file.Mode.Type() == fs.ModeSymlink:
		if !path.IsAbs(target) {
			target = path.Join(path.Dir(found), target)
		}
		return s.take(merged(target+name[len(found):]), links+1)
	case found != name:
		return fmt.Errorf("no package has /%s", name)
	case known:
		return nil
	}
	return s.TakeLibraries("/"+name, file.Content)
}

// use brings a package's copyright file with the first of its files.
func (s *Selection) use(p *Package) error {
	if s.used[p] {
		return nil
	}
	s.used[p] = true
	return s.take("usr/share/doc/"+p.Name()+"/copyright", 0)
}

// TakeLibraries adds the loader and the libraries that a file needs, if it is a program or library at all.
func (s *Selection) TakeLibraries(name string, content []byte) error {
	if !bytes.HasPrefix(content, []byte(elf.ELFMAG)) {
		return nil
	}
	needs, err := s.needsOf(content)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	for _, need := range needs {
		if err := s.take(need, 0); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func (s *Selection) needsOf(content []byte) (paths []string, err error) {
	file, err := elf.NewFile(bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP {
			loader, err := io.ReadAll(segment.Open())
			if err != nil {
				return nil, err
			}
			paths = append(paths, merged(strings.TrimRight(string(loader), "\x00")))
		}
	}
	libraries, err := file.ImportedLibraries()
	for _, library := range libraries {
		if s.libraries[library] == "" {
			return nil, fmt.Errorf("no package has the library %s", library)
		}
		paths = append(paths, s.libraries[library])
	}
	return paths, err
}

// Packages returns those of which something is taken.
func (s *Selection) Packages() []*Package {
	return slices.DeleteFunc(slices.Clone(s.packages), func(p *Package) bool { return !s.used[p] })
}

// Tree returns the files, and dpkg's record of their packages, which is what scanners read.
func (s *Selection) Tree() tree.Tree {
	files := maps.Clone(s.taken)
	for name := range s.taken {
		for _, folder := range mergedFolders {
			if strings.HasPrefix(name, "usr/"+folder+"/") {
				files[folder] = tree.Link("usr/" + folder)
			}
		}
	}
	var status []byte
	for _, p := range s.Packages() {
		first, rest, _ := strings.Cut(strings.TrimSpace(p.Control), "\n")
		status = fmt.Appendf(status, "%s\nStatus: install ok installed\n%s\n\n", first, rest)
	}
	files["var/lib/dpkg/status"] = tree.Text(status)
	return files
}

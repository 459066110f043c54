package policy

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

// ReadFiles reads one policy: the file root, or the .rego files in and below the folder root, hidden ones aside.
// Name is root as the user knows it; it names the policy and starts the names of its files.
func ReadFiles(fsys fs.FS, root, name string) ([]Module, error) {
	var modules []Module
	err := fs.WalkDir(fsys, root, func(file string, entry fs.DirEntry, err error) error {
		hidden := err == nil && file != root && strings.HasPrefix(entry.Name(), ".")
		switch {
		case err != nil:
			return err
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden, entry.IsDir(), file != root && path.Ext(file) != ".rego":
			return nil
		}
		source, err := fs.ReadFile(fsys, file)
		if root != "." {
			file = strings.TrimPrefix(file, root)
		}
		modules = append(modules, Module{Policy: name, File: path.Join(name, file), Source: string(source)})
		return err
	})
	if err == nil && len(modules) == 0 {
		err = errors.New("the folder holds no .rego file")
	}
	var onPath *fs.PathError
	if errors.As(err, &onPath) && onPath.Path == root {
		err = onPath.Err
	}
	if err != nil {
		return nil, fmt.Errorf("policy %s: %w", name, err)
	}
	return modules, nil
}

func (m Module) isTest() bool { return strings.HasSuffix(m.File, "_test.rego") }

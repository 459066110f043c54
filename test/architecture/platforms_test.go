package architecture

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// listed is what go list says of a package.
type listed struct {
	ImportPath, Dir                  string
	Standard                         bool
	GoFiles, IgnoredGoFiles, Imports []string
	ImportMap                        map[string]string
}

// portable reports whether a package's functions compile everywhere once they do here, as far as its own files show.
func (p listed) portable() bool {
	system := func(pkg string) bool { return under(pkg, "syscall", "golang.org/x/sys") }
	return p.Standard || !strings.HasPrefix(p.ImportPath, module) && len(p.IgnoredGoFiles) == 0 && !slices.ContainsFunc(p.Imports, system)
}

// platform holds the packages of moor that have been checked for one operating system.
type platform struct {
	files   *token.FileSet
	checked map[string]*types.Package
}

type importerFunc func(path string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }

func (on platform) check(p listed, syntax ...*ast.File) (errs []error) {
	config := types.Config{
		IgnoreFuncBodies: p.portable(),
		Error:            func(err error) { errs = append(errs, err) },
		Importer: importerFunc(func(path string) (*types.Package, error) {
			if mapped, is := p.ImportMap[path]; is {
				path = mapped
			}
			return on.checked[path], nil
		}),
	}
	on.checked[p.ImportPath], _ = config.Check(p.ImportPath, on.files, syntax, nil)
	return errs
}

// A real build for another system takes minutes. Checking the types finds the same mistakes in seconds.
func TestMoorCompilesForEachSystemOfARelease(t *testing.T) {
	files, parsed := token.NewFileSet(), map[string]*ast.File{}
	for system, missing := range map[string]string{"windows": "Kill", "darwin": "Unshare"} {
		list := exec.Command("go", "list", "-deps", "-json=ImportPath,Dir,Standard,GoFiles,IgnoredGoFiles,Imports,ImportMap",
			"-tags=kustomize_disable_go_plugin_support", "../../cmd/moor")
		list.Env, list.Stderr = append(os.Environ(), "GOOS="+system, "CGO_ENABLED=0"), t.Output()
		output, err := list.Output()
		if err != nil {
			t.Fatalf("%s: go list: %v", system, err)
		}
		on := platform{files: files, checked: map[string]*types.Package{"unsafe": types.Unsafe}}
		for packages := json.NewDecoder(bytes.NewReader(output)); packages.More(); {
			var p listed
			if err := packages.Decode(&p); err != nil {
				t.Fatal(err)
			}
			if p.ImportPath == "unsafe" {
				continue
			}
			var syntax []*ast.File
			for _, name := range p.GoFiles {
				if name = filepath.Join(p.Dir, name); parsed[name] == nil {
					if parsed[name], err = parser.ParseFile(files, name, nil, parser.SkipObjectResolution); err != nil {
						t.Fatal(err)
					}
				}
				syntax = append(syntax, parsed[name])
			}
			for _, err := range on.check(p, syntax...) {
				t.Errorf("%s: %v", system, err)
			}
		}
		breach, _ := parser.ParseFile(files, "a.go", `package p; import "syscall"; func f() { _, _ = syscall.Getpid, syscall.`+missing+` }`, 0)
		if errs := on.check(listed{ImportPath: module + "internal/a"}, breach); len(errs) != 1 || on.checked[module+"cmd/moor"] == nil {
			t.Errorf("%s: moor was not checked, or the use of syscall.%s gives %v", system, missing, errs)
		}
	}
}

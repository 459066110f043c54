// Package architecture holds Moor's code to its layout. It reads source files and builds nothing.
package architecture

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
)

const module = "github.com/moorcd/moor/"

// file is a Go file or the root go.mod.
type file struct {
	name, dir string
	text      string
	// syntax is empty for go.mod.
	syntax *ast.File
	// imports maps each path, less Moor's module, to the name that the file knows it by.
	imports map[string]string
}

// shipped reports whether the file may end up in the binary.
func (f *file) shipped() bool {
	return f.name != "go.mod" && !strings.HasSuffix(f.name, "_test.go") && !under(f.dir, "test", "examples", "release")
}

// under reports whether a path is one of roots or lies below one.
func under(name string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return strings.HasPrefix(name+"/", root+"/") })
}

// uses returns the names that a file takes from a package.
func (f *file) uses(pkg string) (names []string) {
	local, imported := f.imports[pkg]
	if local == "." {
		return []string{"."}
	}
	ast.Inspect(f.syntax, func(n ast.Node) bool {
		if selector, ok := n.(*ast.SelectorExpr); ok && imported {
			if x, ok := selector.X.(*ast.Ident); ok && x.Name == local {
				names = append(names, selector.Sel.Name)
			}
		}
		return true
	})
	return names
}

// walk visits each node with the name of the function that holds it, or "".
func (f *file) walk(visit func(function string, n ast.Node)) {
	for _, declaration := range f.syntax.Decls {
		function := ""
		if d, ok := declaration.(*ast.FuncDecl); ok {
			function = d.Name.Name
		}
		ast.Inspect(declaration, func(n ast.Node) bool {
			visit(function, n)
			return true
		})
	}
}

var majorVersion = regexp.MustCompile(`/v[2-9]$`)

func parse(name, text string) (f *file, err error) {
	f = &file{name: name, dir: path.Dir(name), text: text, syntax: &ast.File{Name: &ast.Ident{}}, imports: map[string]string{}}
	if name == "go.mod" {
		return f, nil
	}
	if f.syntax, err = parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution); err != nil {
		return nil, err
	}
	for _, spec := range f.syntax.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		local := path.Base(majorVersion.ReplaceAllString(imported, ""))
		if spec.Name != nil {
			local = spec.Name.Name
		}
		f.imports[strings.TrimPrefix(imported, module)] = local
	}
	return f, nil
}

// read returns the files of the main module.
func read(t *testing.T, root fs.FS) (files []*file) {
	t.Helper()
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (name == "tools" || strings.ContainsAny(entry.Name()[:1], "._") || entry.Name() == "testdata" || entry.Name() == "node_modules"):
			return fs.SkipDir
		case entry.IsDir() || name != "go.mod" && path.Ext(name) != ".go":
			return nil
		}
		text, err := fs.ReadFile(root, name)
		if err != nil {
			return err
		}
		f, err := parse(name, string(text))
		files = append(files, f)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// rule objects to what a file does wrong.
type rule func(f *file, object func(format string, args ...any))

func (r rule) objections(files []*file) (list []string) {
	for _, f := range files {
		r(f, func(format string, args ...any) { list = append(list, f.name+" "+fmt.Sprintf(format, args...)) })
	}
	return list
}

// holds checks that the project keeps a rule, and that each breach, given as "file: code", is caught.
func holds(t *testing.T, r rule, breaches ...string) {
	t.Helper()
	project := read(t, os.DirFS("../.."))
	if !slices.ContainsFunc(project, func(f *file) bool { return f.name == "cmd/moor/main.go" }) {
		t.Fatal("the project's files were not found")
	}
	for _, objection := range r.objections(project) {
		t.Error(objection)
	}
	for _, breach := range breaches {
		name, code, _ := strings.Cut(breach, ": ")
		code = "package p\n" + strings.ReplaceAll(code, `"~/`, `"`+module)
		if len(r.objections(read(t, fstest.MapFS{name: {Data: []byte(code)}}))) == 0 {
			t.Errorf("the rule lets this pass: %s", breach)
		}
	}
}

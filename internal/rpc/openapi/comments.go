package main

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
)

const module = "github.com/moorcd/moor/"

// comments reads doc comments from the module's source. Types of other modules have none.
type comments struct {
	root string
	// packages has each package's comments, by TYPE. or TYPE.FIELD.
	packages map[string]map[string]string
	err      error
}

// on returns the comment on a field of a type or, if field is empty, on the type.
func (c *comments) on(t reflect.Type, field string) string {
	dir, own := strings.CutPrefix(t.PkgPath(), module)
	if !own {
		return ""
	}
	if c.packages == nil {
		c.packages = map[string]map[string]string{}
	}
	if c.packages[dir] == nil {
		c.packages[dir] = c.read(dir)
	}
	return c.packages[dir][t.Name()+"."+field]
}

func (c *comments) read(dir string) map[string]string {
	found := map[string]string{}
	names, _ := filepath.Glob(filepath.Join(c.root, dir, "*.go")) // None is an error below.
	if len(names) == 0 {
		c.err = errors.Join(c.err, errors.New("no source in "+filepath.Join(c.root, dir)))
	}
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		if err != nil {
			c.err = errors.Join(c.err, err)
			continue
		}
		for _, declaration := range file.Decls {
			if group, ok := declaration.(*ast.GenDecl); ok && group.Tok == token.TYPE {
				for _, spec := range group.Specs {
					note(found, group, spec.(*ast.TypeSpec))
				}
			}
		}
	}
	return found
}

func note(found map[string]string, group *ast.GenDecl, spec *ast.TypeSpec) {
	doc := spec.Doc
	if doc == nil {
		doc = group.Doc
	}
	found[spec.Name.Name+"."] = prose(doc)
	if fields, ok := spec.Type.(*ast.StructType); ok {
		for _, field := range fields.Fields.List {
			for _, name := range field.Names {
				found[spec.Name.Name+"."+name.Name] = prose(field.Doc)
			}
		}
	}
}

// prose drops the markers that are meant for controller-gen.
func prose(doc *ast.CommentGroup) string {
	lines := slices.DeleteFunc(strings.Split(doc.Text(), "\n"), func(line string) bool { return line == "" || line[0] == '+' })
	return strings.Join(lines, " ")
}

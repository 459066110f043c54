package typescript

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/parser"
	"github.com/go-sourcemap/sourcemap"

	"github.com/moorcd/moor/internal/manifest"
)

const (
	// scriptName is the bundle's name in stack traces.
	scriptName = "moor-bundle.js"
	// originGlobal holds the symbol under which an object knows where it was written.
	originGlobal = "__origin"
)

// bundle is a compiled program, and the way back from its lines to those of the repository.
type bundle struct {
	entry   string
	code    *goja.Program
	script  *file.File
	sources *sourcemap.Consumer
}

func newBundle(entry, script string, sourceMap []byte) (*bundle, error) {
	sources, err := sourcemap.Parse("", sourceMap)
	if err != nil {
		return nil, fmt.Errorf("%s: read the source map: %w", entry, err)
	}
	b := &bundle{entry: entry, script: file.NewFile(scriptName, script, 1), sources: sources}
	tree, err := goja.Parse(scriptName, script, parser.WithDisableSourceMaps)
	if err == nil {
		markLiterals(reflect.ValueOf(tree.Body), map[*ast.ObjectLiteral]bool{})
		b.code, err = goja.CompileAST(tree, true)
	}
	if syntax, is := errors.AsType[*goja.CompilerSyntaxError](err); is {
		return nil, fmt.Errorf("%s: %s", b.orEntry(b.atOffset(syntax.Offset)), syntax.Message)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", entry, err)
	}
	return b, nil
}

// at returns the place in the repository of a place in the script, or none for the SDK's code.
func (b *bundle) at(position file.Position) manifest.Origin {
	source, _, line, _, _ := b.sources.Source(position.Line, position.Column-1)
	if name, found := strings.CutPrefix(source, inRepository+":"); found {
		return manifest.Origin{File: name, Line: line}
	}
	return manifest.Origin{}
}

func (b *bundle) atOffset(offset int) manifest.Origin {
	if offset <= 0 || offset >= len(b.script.Source()) {
		return manifest.Origin{}
	}
	return b.at(b.script.Position(offset))
}

func (b *bundle) orEntry(origin manifest.Origin) manifest.Origin {
	return cmp.Or(origin, manifest.Origin{File: b.entry})
}

// markLiterals makes the object literals below a node note their offset. goja has no visitor for its tree.
func markLiterals(node reflect.Value, marked map[*ast.ObjectLiteral]bool) {
	switch node.Kind() {
	case reflect.Interface:
		markLiterals(node.Elem(), marked)
	case reflect.Pointer:
		if literal, is := reflect.TypeAssert[*ast.ObjectLiteral](node); is && literal != nil && !marked[literal] {
			marked[literal] = true
			mark(literal)
		}
		markLiterals(node.Elem(), marked)
	case reflect.Slice:
		for i := range node.Len() {
			markLiterals(node.Index(i), marked)
		}
	case reflect.Struct:
		for i := range node.NumField() {
			// A DeclarationList repeats parts of the body.
			if field := node.Type().Field(i); field.IsExported() && field.Name != "DeclarationList" {
				markLiterals(node.Field(i), marked)
			}
		}
	}
}

// mark adds [__origin]: offset to a literal that may be a Kubernetes object. JSON leaves a symbol
// out and ... copies it. It goes first, so a copy keeps the line of what it was copied from.
func mark(literal *ast.ObjectLiteral) {
	if !slices.ContainsFunc(literal.Value, namesObject) {
		return
	}
	literal.Value = slices.Insert(literal.Value, 0, ast.Property(&ast.PropertyKeyed{
		Key:   &ast.Identifier{Name: originGlobal, Idx: literal.LeftBrace},
		Value: &ast.NumberLiteral{Idx: literal.LeftBrace, Value: int64(literal.LeftBrace) - 1},
		Kind:  ast.PropertyKindValue, Computed: true,
	}))
}

func namesObject(property ast.Property) bool {
	var name string
	switch p := property.(type) {
	case *ast.PropertyShort:
		name = p.Name.Name.String()
	case *ast.PropertyKeyed:
		if key, is := p.Key.(*ast.StringLiteral); is {
			name = key.Value.String()
		}
	}
	return name == "apiVersion" || name == "kind" || name == "metadata"
}
